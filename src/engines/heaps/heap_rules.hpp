// The moves of a one-heap game, sorted by how their Grundy values are best worked out.
#pragma once

#include <variant>
#include <vector>

#include "engines/engine.hpp"
#include "ir/model.hpp"

namespace backsolve::heaps {

// No table is longer, so the rules need be free of overflow only up to here.
inline constexpr Int most_heaps = Int{1} << 31;

// Moves to each single heap from `low` to `high`.
struct RangeMove {
  ir::Term guard = ir::one;
  ir::Term low = ir::zero;
  ir::Term high = ir::zero;
};

// Moves to each pair of heaps, both at least `least`, that add up to the heap less `taken`.
struct Split {
  ir::Term guard = ir::one;
  Int taken = 0;
  Int least = 1;
  bool unequal = false;  // but for two equal heaps
};

// Every move leads to smaller heaps, and none has a fault. In every transition here the result is in `parts`.
struct HeapRules {
  ir::Model model;             // its transitions are all the moves
  ir::Term heap = ir::zero;    // the variable
  ir::Interval sizes;          // from 0 or more
  ir::Term is_open = ir::one;  // the heap is legal, and no ending holds that would with a move on offer

  // The same moves again, in three kinds. Guards and bounds read only the heap.
  std::vector<RangeMove> windows;
  std::vector<Split> splits;
  std::vector<ir::Transition> steps;  // whatever else there is, to be tried one by one

  bool is_open_at(Int size) const;  // costs a walk over `is_open`
};

// Of an impartial game, whoever wins where it ends.
std::variant<HeapRules, engine::Refusal> moves_of_heap(const eval::Instance& instance, Budget& budget);

// The same, for a game that has Grundy values.
std::variant<HeapRules, engine::Refusal> shape_of(const eval::Instance& instance, Budget& budget);

}  // namespace backsolve::heaps
