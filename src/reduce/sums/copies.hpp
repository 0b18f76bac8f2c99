// Equal parts of an impartial sum cancel in pairs.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Where a loop leaves the same part many times, or a variable counts the copies of a part, keeps only the parity.
PassResult copies_pass(const Rules& rules);

}  // namespace backsolve::reduce
