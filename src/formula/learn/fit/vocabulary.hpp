// The terms that a formula may use, made from the features, the game's constants and what the labels suggest.
#pragma once

#include <cstdint>
#include <vector>

#include "formula/learn/fit/examples.hpp"
#include "formula/learn/fit/term.hpp"

namespace backsolve::learn {

enum class Richness : std::uint8_t {
  linear,  // sums, remainders by constants, `abs`, `min` and `max`: what the prover decides outright
  rich,    // also bits, variable moduli, products, roots and divisors
};

struct VocabularyInput {
  const Examples& examples;
  TermColumns& columns;
  const std::vector<FormulaTerm>& features;  // those that vary
  const std::vector<Int>& periods;
  bool for_values = false;  // a term may have to equal the label, so quotients are worth having
};

// Cheapest first: at most a few thousand, however many features there are. Some may be equal on every row.
std::vector<FormulaTerm> vocabulary(const VocabularyInput& input, Richness tier);

}  // namespace backsolve::learn
