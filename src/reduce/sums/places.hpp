// A row along which one move is played at places that pass a test. If it rules out only its own place and those next to
// it, and opens none, all that matters is which places are open.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The position becomes a flag for each place, which `row_pass` takes. The move cuts the row into parts, or marks cells.
PassResult place_pass(const Rules& rules);

}  // namespace backsolve::reduce
