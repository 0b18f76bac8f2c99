#include "engines/partisan/option_source.hpp"

#include "engines/graph/position_set.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/keys/variable_length_keys.hpp"

namespace backsolve::partisan {
namespace {

// A key is the number of a position.
class InterpretedOptions final : public OptionSource {
 public:
  explicit InterpretedOptions(const search::KernelOptions& options)
      : slow_(options), positions_(*options.instance->rules, *options.budget, "the list of positions") {}

  unsigned words() const override { return 1; }

  void pack(const eval::Position& position, Word* key) override {
    eval::Position found = slow_.representative(position).position;
    found.turn = Player::first;
    *key = positions_.insert(found);
  }

  eval::Position unpack(const Word* key) const override { return positions_.at(static_cast<graph::NodeIndex>(*key)); }

  void expand(const Word* key, search::Moves& moves) override {
    const auto encode = [this](const eval::Position& successor, search::Moves& out) {
      pack(successor, out.keys.extend(1));
      out.links.push_back(0);
    };
    moves.clear();
    eval::Position position = unpack(key);
    slow_.append(position, encode, moves);
    position.turn = Player::second;
    slow_.append(position, encode, moves);
  }

 private:
  search::SlowExpander slow_;
  graph::PositionSet positions_;
};

class CompiledOptions final : public OptionSource {
 public:
  CompiledOptions(const search::KernelOptions& options, std::shared_ptr<const ir::Model> model)
      : kernel_(model ? search::packed_kernel(options, std::move(model)) : search::variable_length_kernel(options)),
        expander_(kernel_->expander()),
        words_(kernel_->shape().words),
        both_(2 * std::size_t{words_}) {
    // Every kernel keeps the turn in one bit of the first word.
    for (both_[0] = 1; kernel_->turn_at(both_.data()) == Player::first;) both_[0] <<= 1;
    turn_bit_ = both_[0];
  }

  unsigned words() const override { return words_; }

  void pack(const eval::Position& position, Word* key) override {
    expander_->pack(position, key);
    *key &= ~turn_bit_;
  }

  eval::Position unpack(const Word* key) const override { return kernel_->unpack(key); }

  void expand(const Word* key, search::Moves& moves) override {
    for (unsigned word = 0; word < words_; ++word) both_[word] = both_[words_ + word] = key[word];
    both_[words_] |= turn_bit_;
    expander_->expand(both_.data(), 2, std::numeric_limits<std::uint32_t>::max(), moves);
    for (std::size_t move = 0; move < moves.successors(); ++move) moves.keys[move * words_] &= ~turn_bit_;
  }

 private:
  std::unique_ptr<search::MoveKernel> kernel_;
  std::unique_ptr<search::Expander> expander_;
  unsigned words_;
  std::vector<Word> both_;
  Word turn_bit_ = 0;
};

}  // namespace

std::unique_ptr<OptionSource> interpreted_options(const search::KernelOptions& options) {
  return std::make_unique<InterpretedOptions>(options);
}

std::unique_ptr<OptionSource> compiled_options(const search::KernelOptions& options,
                                               std::shared_ptr<const ir::Model> model) {
  return std::make_unique<CompiledOptions>(options, std::move(model));
}

}  // namespace backsolve::partisan
