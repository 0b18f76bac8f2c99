// A move that reaches a whole interval of one variable's values becomes a walk along it, a step a move, by one player.
// Walks from different positions merge, so a position costs a few moves in place of the interval's length.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// It keeps who wins and the score, but not remoteness or Grundy values.
PassResult range_pass(const Rules& rules);

}  // namespace backsolve::reduce
