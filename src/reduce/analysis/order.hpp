// Shows from the text of the rules that the order of a list never matters, whatever its length and the parameters.
#pragma once

#include <set>
#include <variant>
#include <vector>

#include "reduce/analysis/wording.hpp"

namespace backsolve::reduce {

// What a variable that holds an index holds when it marks no item.
inline constexpr Int no_index = -1;

// Every permutation of the list's items is a bisimulation, if each mark follows its item: indices only pick, replace or
// remove an item and tell it from another, and the whole list is read only by functions that ignore order.
struct Unordered {
  Slot list = 0;
  std::vector<Slot> marks;      // the state variables that hold an index, or `no_index`
  IndexOffsets offsets;         // as `unify_wording` gives them
  std::set<Slot> indices;       // the marks, and the locals that hold an index
  std::set<Slot> bags;          // the list, and the locals that are permuted along with it
  bool keeps_arguments = true;  // in the unified wording, each move has those that it had
};

// `rules` are simplified. Their wording is unified where the result is no obstacle; else they are left as they are.
std::variant<Obstacle, Unordered> show_unordered(Rules& rules, Slot list);

}  // namespace backsolve::reduce
