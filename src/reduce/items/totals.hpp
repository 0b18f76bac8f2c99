// Holds a list that moves only add to as the totals that the rules read of it.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// For one list, which is read only by `len`, `sum` and `xor`, and whose type rules out no move.
PassResult totals_pass(const Rules& rules);

}  // namespace backsolve::reduce
