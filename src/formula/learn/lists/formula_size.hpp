// How long a formula over words is. Of two that fit, the smaller is plainer, and less likely to fit by accident.
#pragma once

#include "formula/learn/fit/examples.hpp"
#include "formula/learn/words/words.hpp"

namespace backsolve::formula {

inline constexpr int size_of_a_test = 4;  // beside its word

// In nodes, of which a word has as many as it costs.
int size_of(const FormulaTree& formula, const learn::Examples& words, Vocabulary vocabulary);

}  // namespace backsolve::formula
