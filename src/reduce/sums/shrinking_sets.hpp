// A list from which each move picks an item, and then keeps only those that pass a test.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The list of the start becomes a parameter, and the position a flag for each of its items: a board, which may split.
PassResult shrinking_set_pass(const Rules& rules);

}  // namespace backsolve::reduce
