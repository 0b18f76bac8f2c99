// A `sum`, `xor`, `count`, `any` or `all` over a stretch of a list that never changes becomes two look-ups in a table.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

PassResult prefix_sum_pass(const Rules& rules);

// The makers of its tables.
std::optional<Value> running_sums(const Value& items);
std::optional<Value> running_xors(const Value& items);

}  // namespace backsolve::reduce
