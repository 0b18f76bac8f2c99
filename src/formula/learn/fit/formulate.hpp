// Fits a whole formula to examples: who wins and where it is a draw, or a value.
#pragma once

#include <optional>

#include "formula/formula_tree.hpp"
#include "formula/learn/fit/examples.hpp"
#include "formula/learn/fit/vocabulary.hpp"
#include "formula/learn/fit/work.hpp"

namespace backsolve::learn {

// For an outcome, each label is a `Winner`. Nothing if no formula is short enough, or `steps` of work find none.
std::optional<formula::FormulaTree> formulate(const Examples& examples, Quantity quantity, Richness richest,
                                              std::uint64_t steps, Budget& budget);

}  // namespace backsolve::learn
