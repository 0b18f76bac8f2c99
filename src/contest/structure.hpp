// Finds what keeps a list from being `distinct`, a `permutation` or a `tree`.
#pragma once

#include <optional>

#include "lang/rules.hpp"

namespace backsolve::contest {

// An item that comes twice, or an edge that closes a cycle. A tree's vertices count from `first`, and there is one more
// of them than there are edges. A plain value has no flaw.
std::optional<Value> flaw_in(const Value& value, lang::Structure structure, Int first);

}  // namespace backsolve::contest
