// The P-positions among all sums of some heaps in misère play, as a decision diagram.
//
// A set of sums of the first n heaps is a sequence of sets of sums of the first n - 1: one for each number of copies of
// heap n. Where the quotient is finite, the sequences repeat. Each is kept once, so equal sets have equal names, and
// the distinct shifts of the set of P-positions are the elements of the quotient. Nothing is guessed.
#pragma once

#include <map>
#include <vector>

#include "base/function_ref.hpp"
#include "base/step_counter.hpp"
#include "engines/graph/position_index.hpp"
#include "engines/search/core/key_map.hpp"

namespace backsolve::misere {

using Level = std::uint32_t;                            // a heap, counting from 1 those that have a move
enum class SumSet : std::uint32_t { none, empty_sum };  // the first at any level; the second at level 0

// Stays usable after the budget throws, and keeps its work.
class OutcomeDiagram {
 public:
  // Operations recurse once for each level.
  static constexpr Level most_levels = 2500;

  explicit OutcomeDiagram(Budget& budget);

  Level levels() const { return static_cast<Level>(roots_.size() - 1); }
  SumSet p_positions() const { return roots_.back(); }

  // Each option is a sum of earlier heaps, and there is at least one. If the quotient becomes infinite, this ends only
  // when the budget throws; it may then be called again with the same options.
  void add_heap(std::vector<std::vector<Level>> options);

  // The sums that are in the set once the heap is added to them.
  SumSet shift(SumSet set, Level heap);
  bool has_empty_sum(SumSet set) const;

 private:
  // A sequence that repeats from `preperiod` on.
  struct Lasso {
    std::size_t preperiod = 0;
    std::size_t period = 1;

    std::size_t size() const { return preperiod + period; }
  };
  struct Heap {
    std::vector<std::vector<Level>> options;
    SumSet only_empty_sum = SumSet::empty_sum;
    std::vector<SumSet> solutions;                        // all that `solve` has made at this level
    std::map<SumSet, std::vector<SumSet>> option_shifts;  // of sets one level down
  };

  std::span<const Int> node(SumSet set) const { return nodes_.at(static_cast<graph::NodeIndex>(set) - 2); }
  Level level_of(SumSet set) const { return static_cast<Level>(node(set)[0]); }
  Lasso lasso_of(SumSet set, Lasso also) const;  // one that fits both
  SumSet child(SumSet set, std::size_t copies) const;
  SumSet join(Level level, Lasso lasso, FunctionRef<SumSet(std::size_t copies)> child_for);

  bool are_disjoint(SumSet one, SumSet another);
  SumSet minus(SumSet set, SumSet removed);
  const std::vector<SumSet>& option_shifts(Level level, SumSet set);
  SumSet unexplained(Level level, SumSet set);
  bool solves(Level level, SumSet set, const std::vector<SumSet>& excluded);
  SumSet solve(Level level, std::vector<SumSet> excluded);

  StepCounter work_;
  Reservation memory_;
  std::vector<Heap> heaps_;          // by level
  std::vector<SumSet> roots_;        // the P-positions, by level
  graph::PositionIndex<Int> nodes_;  // the level, the preperiod, and then the children
  search::KeyMap shifts_;
  search::KeyMap differences_;
  search::KeyMap disjoint_;
  search::KeyMap unexplained_;
  std::vector<Int> unfinished_;  // the nodes that `join` is making, outermost first
};

}  // namespace backsolve::misere
