// Where the items of a list are only moved about and tested, keeps just the results of the tests.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Takes one list. A test is a condition on one item and the parameters, such as `a[i] >= k` or `is_prime(x)`.
PassResult item_tests_pass(const Rules& rules);

}  // namespace backsolve::reduce
