// Where one label is rare and keeps close to rays through a plane, finds their slopes and gives terms that follow them.
#pragma once

#include <vector>

#include "formula/learn/fit/term.hpp"

namespace backsolve::learn {

struct RayTerms {
  std::vector<FormulaTerm> rational;    // such as `y - 8 * x`
  std::vector<FormulaTerm> irrational;  // such as `min(x, y) - (abs(x - y) + isqrt(5 * (x - y) ** 2)) / 2`
};

// Each term stays near 0 along a ray. A ray with a quadratic slope gets a term for each small shift of it.
RayTerms ray_terms(const FormulaTerm& x, const FormulaTerm& y, TermColumns& columns, const std::vector<Int>& labels);

}  // namespace backsolve::learn
