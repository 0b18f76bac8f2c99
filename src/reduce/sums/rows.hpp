// A row of cells, where a move needs some free cells in a row and uses some of them up. No move reaches
// across a cell that is not free, and moves are the same all along the row, so each run of free cells is a heap.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The position becomes a list of heaps.
PassResult row_pass(const Rules& rules);

// A row whose cells are all free becomes one heap, which moves split with `part`.
PassResult whole_row_pass(const Rules& rules);

}  // namespace backsolve::reduce
