// A scan of a parameter for the items with some key becomes a look-up in a hash table of its items.
#pragma once

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// For binders, comprehensions and loops. The order of the items stays as it is.
PassResult index_pass(const Rules& rules);

// For `x in xs`.
PassResult membership_pass(const Rules& rules);

// The maker of their tables. From the items and the keys of each: the items with a key of each remainder, in their
// order.
std::optional<Value> buckets_of(const Value& items_and_keys);

}  // namespace backsolve::reduce
