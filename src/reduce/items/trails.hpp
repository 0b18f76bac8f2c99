// A token that may not return to a vertex, on a graph that is a forest, is kept only from the vertex that it just left.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Replaces the flags of the visited vertices by that one vertex. The graph is tested when its parameters are known.
PassResult trail_pass(const Rules& rules);

}  // namespace backsolve::reduce
