// Where one move must be played many times over, since every other loses at once or is not on offer, jumps ahead.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// For who wins a game of a few integers. A jump covers at least half of what is forced, and a move that is forced for
// ever stays where it is.
PassResult forced_play_pass(const Rules& rules);

}  // namespace backsolve::reduce
