// A list that moves only shorten at its ends, by dropping items or by merging them into their sum, is told by a stretch
// of the list that play began with. This pass makes that list a parameter and the stretch's ends the state, so a
// position costs the same at any length.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The moves and their order stay as they are.
PassResult window_pass(const Rules& rules);

}  // namespace backsolve::reduce
