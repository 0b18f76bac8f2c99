#include "engines/search/keys/variable_length_keys.hpp"

#include <fmt/core.h>

#include <mutex>

#include "engines/native/move_runner.hpp"
#include "eval/value_domain.hpp"

namespace backsolve::search {
namespace {

// A key is what `native::Codec` packs, so its lowest bit is the turn and its first word is never `absent`.
class VariableLengthKernel final : public MoveKernel {
 public:
  explicit VariableLengthKernel(const KernelOptions& options)
      : options_(options),
        rules_(*options.instance->rules),
        codec_(options.instance->domains),
        drops_turn_(options.may_drop_turn && !rules_.not_impartial) {}

  KeyShape shape() const override { return {options_.words}; }
  std::unique_ptr<Expander> expander() const override { return std::make_unique<VariableLengthExpander>(*this); }
  eval::Position unpack(const Word* key) const override { return codec_.unpack(key_at(key, 0)); }
  Player turn_at(const Word* key) const override { return native::turn_of(key_at(key, 0)); }

  std::string description() const override {
    return drops_turn_ ? "spelled out in bits, without the turn" : "spelled out in bits";
  }

  std::vector<std::string> features() const override {
    std::vector<std::string> names;
    for (lang::Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) {
      const lang::Variable& variable = rules_.variables[slot];
      names.push_back(fmt::format("len({})", variable.name));
      names.push_back(variable.shape.depth > 0 ? fmt::format("sum({})", variable.name) : variable.name);
    }
    return names;
  }

  MeasureFunction measure_function(const std::vector<Int>& weights) const override {
    return [this, weights](const Word* keys, std::size_t count, Int* numbers) {
      for (std::size_t index = 0; index < count; ++index) numbers[index] = codec_.weigh(key_at(keys, index), weights);
    };
  }

 private:
  class VariableLengthExpander final : public Expander {
   public:
    explicit VariableLengthExpander(const VariableLengthKernel& kernel)
        : kernel_(kernel), runner_(kernel.program(), *kernel.options_.budget) {}

    void expand(const Word* keys, std::size_t count, std::size_t enough, Moves& moves) override {
      moves.clear();
      for (std::size_t index = 0; index < count && (index == 0 || moves.successors() < enough); ++index) {
        const std::optional<eval::Outcome> outcome = runner_.expand(kernel_.key_at(keys, index));
        moves.marks.push_back(outcome ? std::uint8_t{Moves::ended} : add_successors(moves));
        moves.ends.push_back(moves.successors());
        moves.results.push_back(outcome ? result_of(*outcome) : 0);
      }
    }

    void judge(const Word* /*keys*/, std::size_t count, Int* results) override {
      std::fill_n(results, count, unjudged);
    }

    bool pack(const eval::Position& position, Word* key) override {
      const std::vector<Word> packed = kernel_.codec_.pack(position);
      const auto [least, swapped] = runner_.representative(packed);
      return encode(least, key) != swapped;
    }

   private:
    Int result_of(const eval::Outcome& outcome) const {
      return kernel_.rules_.scored ? outcome.payoff : eval::sign_of(outcome.winner);
    }

    // Gives the position's mark.
    std::uint8_t add_successors(Moves& moves) {
      const native::PackedSteps& steps = runner_.steps();
      std::uint8_t mark = runner_.mover() == Player::second ? Moves::second_moves : 0;
      for (std::size_t index = 0; index < steps.size(); ++index) {
        if (steps.position(index).empty()) {
          mark |= Moves::empties;
          continue;
        }
        const bool lost_turn = encode(steps.position(index), moves.keys.extend(kernel_.options_.words));
        std::uint8_t link = lost_turn != steps[index].swapped ? Moves::swapped : 0;
        if (index > 0 && !steps[index - 1].ends_move) link |= Moves::joined;
        moves.links.push_back(link);
        if (kernel_.rules_.scored) moves.gains.push_back(steps[index].gain);
        if (moves.wants_tags) moves.tags.push_back(static_cast<std::uint16_t>(steps[index].tag % Moves::tag_count));
      }
      return mark;
    }

    // Gives whether the key has another turn than the position.
    bool encode(native::Packed least, Word* key) const {
      const unsigned words = kernel_.options_.words;
      if (least.size() > words) throw RestartReason::narrow_keys;
      for (unsigned word = 0; word < words; ++word) key[word] = word < least.size() ? least[word] : 0;
      if (kernel_.drops_turn_) key[0] &= ~Word{1};
      return kernel_.turn_at(key) != native::turn_of(least);
    }

    const VariableLengthKernel& kernel_;
    native::MoveRunner runner_;
  };

  native::Packed key_at(const Word* keys, std::size_t index) const {
    return {keys + index * options_.words, options_.words};
  }

  // Compiled at its first use, since a kernel is also made for an offer that may not be taken.
  std::shared_ptr<const native::CompiledRules> program() const {
    const std::lock_guard lock(mutex_);
    if (!program_) program_ = native::compile(options_.instance, options_.maps, options_.memo, *options_.budget);
    return program_;
  }

  KernelOptions options_;
  const lang::Rules& rules_;
  native::Codec codec_;
  bool drops_turn_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const native::CompiledRules> program_;
};

}  // namespace

std::unique_ptr<MoveKernel> variable_length_kernel(const KernelOptions& options) {
  return std::make_unique<VariableLengthKernel>(options);
}

}  // namespace backsolve::search
