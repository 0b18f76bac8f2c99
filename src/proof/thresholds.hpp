// Splits a long condition by the size of one number in it, as one about decimal digits splits by their count.
#pragma once

#include <vector>

#include "ir/terms.hpp"

namespace backsolve::proof {

// Conditions of which exactly one holds wherever this does, and none elsewhere. It is left whole unless it is long,
// compares one sum with many constants, and is much shorter between each two of those.
std::vector<ir::Term> cases_of(ir::Terms& terms, ir::Term condition);

}  // namespace backsolve::proof
