// Leaves out of the position what cannot change the result of play.
#pragma once

#include "reduce/draft.hpp"

namespace backsolve::reduce {

// Drops the state variables that are read only to work out one another, and whose types can rule out no move.
PassResult forgetting_pass(const Rules& rules);

// Removes those of `candidates` that are read only so, along with their assignments, and gives them.
Slots forget_unread(Draft& draft, Slots candidates);

}  // namespace backsolve::reduce
