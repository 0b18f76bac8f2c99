// Finds what keeps a list from being `distinct`, a `permutation` or a `tree`.
#pragma once

#include <optional>

#include "backsolve/value.hpp"

namespace backsolve::contest {

std::optional<Value> repeated_item(const Value& list);

// There is one more vertex than there are edges, and the vertices count from `first`.
std::optional<Value> edge_closing_a_cycle(const Value& edges, Int first);

}  // namespace backsolve::contest
