// Compares expressions up to the order of operands that commute.
#pragma once

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// True only if the two have the same value wherever both have one.
bool is_same_but_for_order(const Expr& left, const Expr& right);

}  // namespace backsolve::reduce
