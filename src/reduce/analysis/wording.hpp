// Brings the ways to pick, mark and remove the items of a list into one wording.
#pragma once

#include <map>

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// The variables that seem to hold an index of the list, each with what it held beyond that index: 1 where the rules
// counted from 1.
using IndexOffsets = std::map<Slot, Int>;

// Rewrites simplified rules so that all indices are `0..<len(a)`, an index is counted from 0, a list without an item is
// `remove(a, i)`, and a loop that only adds, or that maps the items, is a comprehension. Apart from the offsets, the
// game is the same provided that the order of the items never matters in what results.
IndexOffsets unify_wording(Rules& rules, Slot list);

bool is_all_indices(const Expr& range, Slot list);

// Whether the value has one item for each of the list's, in the same place.
bool is_map_in_place(const Expr& value, Slot list);

// Whether a move may change the list's length, or the places of its items.
bool is_ever_rebuilt(const Rules& rules, Slot list);

}  // namespace backsolve::reduce
