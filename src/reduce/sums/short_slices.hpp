// Writes a condition on a few neighbouring items of a list with each item named.
#pragma once

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// The value is the same wherever the old expression has one. Short slices and comprehensions are written out, and
// compared item by item. Where any of some nested slices is to match, only the innermost is tried.
Expr item_by_item(Expr expr);

}  // namespace backsolve::reduce
