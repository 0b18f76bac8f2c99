// The misère quotient of a one-heap game: worked out heap by heap, until a period is proved.
//
// The periodicity theorem of Plambeck and Siegel is that of Guy and Smith, with the images in a partial quotient for
// Grundy values. A heap whose options have the images of an earlier heap's has its image too, and adds no element.
#pragma once

#include <optional>
#include <vector>

#include "engines/heaps/walker.hpp"
#include "engines/misere/diagram.hpp"

namespace backsolve::misere {

// An element is the set of sums that make a P-position together with it. Its name lasts until a heap is added.
using Element = SumSet;

// Stays usable after the budget throws, and keeps its work.
class HeapQuotient {
 public:
  HeapQuotient(heaps::HeapRules shape, Budget& budget);

  const heaps::HeapRules& shape() const { return shape_; }
  bool may_repeat() const { return theorem_.has_value(); }                      // provably
  const std::optional<heaps::GrundyPeriod>& period() const { return period_; }  // once it is proved

  Int size() const { return std::ssize(levels_); }  // the heaps from 0 up to this are covered
  bool covers(Int heap) const { return heap < size() || period_; }
  void add_heap();

  Element identity() const { return diagram_.p_positions(); }
  Element times(Element element, Int heap);  // a covered one
  bool is_p_position(Element element) const { return diagram_.has_empty_sum(element); }

 private:
  std::vector<std::vector<Level>> options_of(Int heap);
  void look_for_period();

  heaps::HeapRules shape_;
  Budget& budget_;
  std::optional<heaps::PeriodTheorem> theorem_;
  std::vector<heaps::MoveWalker> walkers_;
  OutcomeDiagram diagram_;
  std::vector<Level> levels_;  // by heap; 0 for one that has no move
  std::optional<heaps::GrundyPeriod> period_;
};

}  // namespace backsolve::misere
