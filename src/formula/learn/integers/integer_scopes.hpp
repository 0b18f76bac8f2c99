// Hands a scope to the integer learner, which takes integers and lists of one length.
#pragma once

#include <optional>

#include "formula/scope.hpp"

namespace backsolve::formula {

// Why the integer learner cannot take the scope. A `given` such as `len(piles) == 3` fixes a list's length for it.
std::optional<std::string> integer_learner_refusal(const Context& context, const Scope& scope);

// As `Problem::check_defaults`. Quick where no default reads a variable.
void check_defaults(const Context& context, const Scope& scope);

// Those of some bounds `variable <= number` at or beyond which the rules have a number, and so may change. A formula
// may hold only within them.
std::vector<lang::Expr> limits_that_matter(const Context& context, const Scope& scope, std::vector<lang::Expr> limits);

// Finds a formula, or judges the claim. The scope is one that is not refused.
ClosedForm learn_integers(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim = {},
                          proof::Effort most_effort = proof::Effort::thorough);

// The part of a scope in which every free list has that many items, and what sets the length of a list is that number.
Scope with_length(const lang::Rules& rules, Scope scope, Int length);

}  // namespace backsolve::formula
