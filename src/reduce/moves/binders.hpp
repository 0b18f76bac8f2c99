// A guard that fixes a binder, or its remainder, or makes it a divisor: only those values are tried.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The positions stay as they are.
PassResult binder_pass(const Rules& rules);

// Only the last of the three, for an engine that reads the others from the rules as written. It also gets a binder for
// a stretch that must be one of some words, and a guard in place of a list of choices that is built from the position.
PassResult divisor_pass(const Rules& rules);

}  // namespace backsolve::reduce
