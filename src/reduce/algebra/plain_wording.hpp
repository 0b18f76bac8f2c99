// Rewrites roundabout ways to say a thing into the one that the passes look for.
#pragma once

#include <optional>

#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {

// The same game, with the same variables and the same moves, which may lose arguments that others determine.
// Nothing if no wording is roundabout.
std::optional<Rules> in_plain_wording(const Rules& rules);

// `n / d * d == n` and `gcd(n, d) == d` become `n % d == 0`, and likewise with `!=`. Anything else stays as it is.
Expr with_plain_remainder(Expr condition, const Inequalities& facts);

}  // namespace backsolve::reduce
