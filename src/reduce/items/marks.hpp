// Brings the ways to run over a list's indices, and to remember one, into the form that a bag takes.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// A mark that is a list of at most one index, a list of flags, or an integer with any value for none, becomes an index
// or the number below the first. A range up to what the list's length is at the start runs up to its length. This is
// done only where the order of the list then no longer matters.
PassResult marks_pass(const Rules& rules);

}  // namespace backsolve::reduce
