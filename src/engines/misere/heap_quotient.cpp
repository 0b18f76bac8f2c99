#include "engines/misere/heap_quotient.hpp"

#include <fmt/core.h>

#include <set>

namespace backsolve::misere {
namespace {

constexpr Int most_heaps_covered = 4 * Int{OutcomeDiagram::most_levels};  // with those that have no move

}  // namespace

HeapQuotient::HeapQuotient(heaps::HeapRules shape, Budget& budget)
    : shape_(std::move(shape)), budget_(budget), theorem_(heaps::theorem_for(shape_)), diagram_(budget) {
  for (const ir::Transition& transition : shape_.model.transitions) walkers_.emplace_back(shape_, transition);
}

std::vector<std::vector<Level>> HeapQuotient::options_of(Int heap) {
  if (!shape_.is_open_at(heap)) return {};
  std::set<std::vector<Level>> options;
  const auto add = [&](std::span<const Int> parts) {
    std::vector<Level> option;
    for (const Int part : parts) option.push_back(levels_[static_cast<std::size_t>(part)]);
    std::erase(option, 0);
    std::sort(option.begin(), option.end());
    options.insert(std::move(option));
    return true;
  };
  for (heaps::MoveWalker& walker : walkers_) walker.walk_parts(heap, add, budget_);
  return {options.begin(), options.end()};
}

void HeapQuotient::add_heap() {
  if (diagram_.levels() == OutcomeDiagram::most_levels || size() == most_heaps_covered) {
    throw Error(Fault::limit, fmt::format("the misère quotient shows no period up to a heap of {}", size() - 1),
                "ask about a smaller heap");
  }
  budget_.report("heaps", levels_.size());
  budget_.check();
  std::vector<std::vector<Level>> options = options_of(size());
  const bool has_move = !options.empty();
  if (has_move) diagram_.add_heap(std::move(options));
  levels_.push_back(has_move ? diagram_.levels() : 0);
  if (theorem_) look_for_period();
}

void HeapQuotient::look_for_period() {
  std::vector<heaps::Grundy> images;
  for (Int heap = 0; heap < size(); ++heap) images.push_back(static_cast<heaps::Grundy>(times(identity(), heap)));
  const heaps::GrundyPeriod best = heaps::best_repetition(*theorem_, images);
  if (best.proof <= size()) period_ = best;
}

Element HeapQuotient::times(Element element, Int heap) {
  if (heap >= size()) heap = period_->first_like(heap);
  const Level level = levels_[static_cast<std::size_t>(heap)];
  return level == 0 ? element : diagram_.shift(element, level);
}

}  // namespace backsolve::misere
