// Lists that stand side by side, so that an index picks one item of each: the values of stones, and which are used.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Makes them one list, whose items have a digit for each. It does so only where that list can then be held as counts.
PassResult zip_pass(const Rules& rules);

}  // namespace backsolve::reduce
