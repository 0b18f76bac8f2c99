// Where integers matter only through a remainder or a comparison, keeps one of each class.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Each such variable, or each item of such a list, becomes the least integer of its type that the rules cannot tell
// from it. The moves stay as they are, and then take what they have changed to the least of its class.
PassResult classes_pass(const Rules& rules);

}  // namespace backsolve::reduce
