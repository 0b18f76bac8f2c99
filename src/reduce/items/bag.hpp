// The passes for a list whose order never matters: a bag of items, of which one or two may be marked.
#pragma once

#include "reduce/analysis/intervals.hpp"
#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The integers that a simplified type admits, ascending. Empty unless they are few.
std::vector<Int> values_of(const lang::Type& type);

// The items that a list of simplified rules starts with, as far as its default and the `contest` block say.
Interval starting_items(const Rules& rules, Slot list);

// Narrows the type of such a list to the few values that its default or the `contest` block gives it, where no move
// can take an item beyond them.
PassResult small_items_pass(const Rules& rules);

// Where a move looks an item of such a list up by its value, picks it by index: the value may then become its class.
PassResult picks_pass(const Rules& rules);

// Holds one list whose type admits few values as the count of each.
PassResult counts_pass(const Rules& rules);

// Gives the rules a symmetry that sorts each such list, and takes the marks along.
PassResult sorting_pass(const Rules& rules);

// What the pass for small items does to one flat list of simplified rules. Gives the condition on a position.
Expr narrow_items(Rules& rules, Slot list);

}  // namespace backsolve::reduce
