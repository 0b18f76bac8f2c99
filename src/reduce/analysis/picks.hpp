// Rewrites ways to pick items that seem to depend on their order, and do not, into picks of any index.
// The rules are simplified. The game is the same provided that the order of the items never matters in what results,
// and that none is marked. Moves do not keep their arguments. Each function says whether it changed anything.
#pragma once

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// `index(a, x)`, the first item of some value, becomes any item of that value.
bool pick_by_index(Rules& rules, Slot list);

// Two indices `i < j` become any two, where the move or the fold treats them alike. A list that has lost or changed
// the two is written with no regard to which stood first.
bool pick_any_pair(Rules& rules, Slot list);

}  // namespace backsolve::reduce
