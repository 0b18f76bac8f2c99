// Says why a value is outside its type.
#pragma once

#include <string>

#include "eval/instance.hpp"

namespace backsolve::eval {

// `3`, `1..3`, `0..`, `'a'..'z'`.
std::string describe(const lang::Rules& rules, Range range, lang::Flavour flavour = lang::Flavour::integer);

// The items that a domain admits: a range, or `"RB"`.
std::string describe_items(const lang::Rules& rules, const Domain& domain, lang::Flavour flavour);

// The errors for a parameter or state variable with no value, and with one outside its type.
Error missing_error(const lang::Variable& variable);
Error misfit_error(const lang::Rules& rules, const lang::Variable& variable, const Domain& domain, const Value& value,
                   bool is_default);

}  // namespace backsolve::eval
