#include "engines/misere/sum_search.hpp"

#include "eval/context.hpp"

namespace backsolve::misere {
namespace {

constexpr std::string_view search_memory = "the sums that have been searched";
constexpr std::size_t parts_a_step = 8192;

}  // namespace

SumSearch::SumSearch(std::shared_ptr<const eval::Instance> instance, Budget& budget)
    : work_(budget, parts_a_step),
      interpreter_(instance, budget),
      inspector_(std::move(instance), budget),
      positions_(interpreter_.rules(), budget, search_memory),
      parts_(budget, search_memory),
      options_(budget, search_memory),
      sums_(0, budget, search_memory),
      verdicts_(budget, search_memory),
      frames_(budget, search_memory) {}

void SumSearch::add_part(eval::Position position, std::vector<Int>& sum) {
  position.turn = Player::first;
  graph::NodeIndex part = positions_.find(position);
  if (part == graph::no_node) {
    const Part found{.has_ended = inspector_.ending(position).has_value()};
    parts_.resize(positions_.size() + 1)[positions_.size()] = found;
    part = positions_.insert(position);
  }
  if (!parts_[part].has_ended) sum.push_back(part);
}

SumSearch::Part SumSearch::listed(Int part) {
  const auto index = static_cast<std::size_t>(part);
  if (parts_[index].is_listed) return parts_[index];
  const std::size_t begin = options_.size();
  std::vector<Int> option;
  interpreter_.for_each_move(position_of(part), [&](const eval::Successor& move) {
    option.clear();
    for (const eval::Position& next : move.splits ? std::span(move.parts) : std::span(&move.position, 1)) {
      add_part(next, option);
    }
    options_.push_back(std::ssize(option));
    options_.append(option.data(), option.size());
    return true;
  });
  return parts_[index] = {.is_listed = true, .begin = begin, .end = options_.size()};
}

graph::NodeIndex SumSearch::index_of(std::vector<Int>& sum) {
  work_.add(sum.size() + 4, "sums", sums_.size());
  std::sort(sum.begin(), sum.end());
  verdicts_.resize(sums_.size() + 1)[sums_.size()] = sum.empty() ? Verdict::won : Verdict::unknown;
  return sums_.insert(sum);
}

// The first option, from where the frame has got to, that is not known to be won by whoever moves next.
std::optional<graph::NodeIndex> SumSearch::open_option(Frame& frame) {
  for (; frame.part < sums_.at(frame.sum).size(); ++frame.part, frame.offset = 0) {
    const Int moved = sums_.at(frame.sum)[frame.part];
    if (frame.part > 0 && sums_.at(frame.sum)[frame.part - 1] == moved) continue;
    for (const Part part = listed(moved); part.begin + frame.offset < part.end;) {
      const Int* const option = &options_[part.begin + frame.offset];
      sum_.assign(sums_.at(frame.sum).begin(), sums_.at(frame.sum).end());
      sum_.erase(sum_.begin() + static_cast<std::ptrdiff_t>(frame.part));
      sum_.insert(sum_.end(), option + 1, option + 1 + *option);
      const graph::NodeIndex next = index_of(sum_);
      if (verdicts_[next] != Verdict::won) return next;
      frame.offset += 1 + static_cast<std::size_t>(*option);
    }
  }
  return std::nullopt;
}

void SumSearch::walk(graph::NodeIndex root) {
  for (frames_.push_back({root}); !frames_.empty();) {
    Frame& frame = frames_.back();
    verdicts_[frame.sum] = Verdict::on_path;
    const std::optional<graph::NodeIndex> next = open_option(frame);
    if (next && verdicts_[*next] == Verdict::on_path) {
      const eval::Position part = position_of(sums_.at(frame.sum)[frame.part]);
      throw Error(Fault::rules,
                  "a sum may not repeat a position, and play from this part can: " +
                      eval::describe_briefly(interpreter_.rules(), part),
                  "make every part smaller than the position that it comes from");
    }
    if (next && verdicts_[*next] == Verdict::unknown) {
      frames_.push_back({*next});
      continue;
    }
    verdicts_[frame.sum] = next ? Verdict::won : Verdict::lost;
    frames_.resize(frames_.size() - 1);
  }
}

bool SumSearch::is_won(std::span<const eval::Position> parts) {
  for (const Frame& frame : frames_) verdicts_[frame.sum] = Verdict::unknown;  // of a search that was cut short
  frames_.clear();
  std::vector<Int> sum;
  for (const eval::Position& part : parts) add_part(part, sum);
  const graph::NodeIndex root = index_of(sum);
  if (verdicts_[root] == Verdict::unknown) walk(root);
  return verdicts_[root] == Verdict::won;
}

}  // namespace backsolve::misere
