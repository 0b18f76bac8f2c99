// The functions of one integer that a term may use, and that are no operator of the language.
#pragma once

#include "formula/learn/fit/term.hpp"

namespace backsolve::learn {

extern const DerivedWord least_factor, divisor_count, prime_factor_count, prime_count;
extern const DerivedWord leading_digit;  // its constant is the base

}  // namespace backsolve::learn
