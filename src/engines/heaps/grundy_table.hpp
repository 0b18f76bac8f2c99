// The Grundy values of a one-heap game: worked out heap by heap, until a period is proved.
#pragma once

#include <optional>
#include <vector>

#include "engines/heaps/sparse.hpp"
#include "engines/heaps/walker.hpp"

namespace backsolve::heaps {

// Stays usable after the budget throws, and keeps its work.
class GrundyTable {
 public:
  GrundyTable(HeapRules shape, Budget& budget);

  const HeapRules& shape() const { return shape_; }
  bool may_repeat() const { return theorem_.has_value(); }                       // provably
  const std::optional<GrundyPeriod>& repetition() const { return repetition_; }  // once it is proved

  // Works until the heap is covered, or for about `effort` nanoseconds by a count that is the same on every machine.
  void extend(Int heap, std::optional<double> effort = {});
  bool covers(Int heap) const { return heap < size() || repetition_; }
  Int size() const { return std::ssize(values_); }

  // What it would take to reach the heap if no period turned up, going by the cost of the latest heaps.
  double seconds_to(Int heap) const;
  static double bytes_for(Int heap);

  // Of a heap that is covered. 0 for one that is not legal.
  Grundy operator()(Int heap) const {
    if (heap >= size()) heap = repetition_->first_like(heap);
    return values_[static_cast<std::size_t>(heap)];
  }

  bool is_open(Int heap);  // as `HeapRules::is_open`

 private:
  // The values of a run of heaps, whose ends move a little from one heap to the next.
  struct Run {
    Int begin = 0;
    Int end = 0;
    std::vector<std::uint32_t> counts;  // by value
    Grundy gap = 0;                     // every smaller value is present
  };

  Grundy next_value();
  void slide(Run& run, Int begin, Int end);
  Grundy mex_without_splits();
  void make_room();
  void look_for_period();
  double effort_spent() const;

  HeapRules shape_;
  Budget& budget_;
  std::optional<PeriodTheorem> theorem_;
  ir::Evaluator program_;  // `is_open`, the windows, the splits' guards, then the steps that have no binder
  std::vector<std::size_t> step_parts_;
  std::vector<MoveWalker> walkers_;
  std::vector<Run> runs_;  // by window
  SparseSpace sparse_;
  OptionValues options_;
  std::vector<const Run*> open_runs_;  // these two are of the heap in hand
  std::vector<const Split*> splits_;

  Reservation memory_;
  std::vector<Grundy> values_;
  Grundy greatest_ = 0;
  std::uint64_t slides_ = 0;
  std::array<double, 2> efforts_{};  // spent when the size was last a power of two, and the time before
  Int next_look_ = 0;
  std::optional<GrundyPeriod> repetition_;
};

}  // namespace backsolve::heaps
