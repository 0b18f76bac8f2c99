// A list of heaps that are played independently, whose wording hides that from `item_rules`.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Counts indices from 0, picks by index, and leaves out a sorting after each move and an ending that holds only where
// no item has a move.
PassResult heap_list_pass(const Rules& rules);

}  // namespace backsolve::reduce
