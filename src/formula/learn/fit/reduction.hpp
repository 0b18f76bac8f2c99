// Makes examples with many features smaller, before any formula is sought.
#pragma once

#include "formula/learn/fit/examples.hpp"
#include "formula/learn/fit/work.hpp"

namespace backsolve::learn {

// Drops each feature that the labels plainly do not depend on, and replaces two by their difference or sum where that
// is all that matters. Of rows that become equal it keeps the first. A formula for the result fits the examples.
Examples reduced(Examples examples, Work& work);

// The same examples, with a quotient in place of each feature of which only that matters. Nothing if there is none.
std::optional<Examples> coarsened(const Examples& examples, Work& work);

}  // namespace backsolve::learn
