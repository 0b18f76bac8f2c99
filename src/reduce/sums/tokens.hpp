// A list that counts the tokens at each place, where a move takes one token and puts others elsewhere. No token bears
// on another, so each is a game of its own. Coins that are turned over are tokens that are counted modulo 2.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// The position becomes a list of places: each once if its count is odd, and else twice. That keeps the Grundy value
// provided that no token can come back to a place, which an engine for Grundy values sees, since every place is there.
PassResult token_pass(const Rules& rules);

}  // namespace backsolve::reduce
