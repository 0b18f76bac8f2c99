// Rewrites rules so that an unordered list of few values is one integer for each value: how many items have it.
#pragma once

#include "reduce/analysis/order.hpp"
#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// `rules` are those that `show_unordered` left, and `values` are all that the list's type admits, ascending. A mark
// becomes the value of its item. A move becomes one for each value that its indices can pick.
PassResult count_values(const Rules& rules, const Unordered& list, const std::vector<Int>& values);

// The index that a mark holds, as an expression about the rules before their wording was unified.
Expr index_in(const Rules& rules, const Unordered& list, Slot mark);

// Of those rules too: every mark holds an index or `no_index`.
Expr marks_are_valid(const Rules& rules, const Unordered& list);

}  // namespace backsolve::reduce
