// Finds a sum of a few features, with small whole weights and perhaps a small divisor, that equals some labels.
// Scores are often such sums.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "formula/learn/fit/examples.hpp"

namespace backsolve::formula {

struct WordSum {
  std::map<std::size_t, Int> weights;  // by feature
  Int constant = 0;
  Int divisor = 1;

  Wide total(const learn::Examples& examples, std::size_t row) const;  // before the division
  bool fits(const learn::Examples& examples, std::size_t row) const;
  lang::Expr expr(const learn::Examples& examples) const;
};

struct Weighing {
  std::vector<std::size_t> features;  // those that explain the labels best, the best first
  std::optional<WordSum> sum;
};

// By orthogonal least squares, which prefers cheap features. It works on up to `most` of the rows, and on those of the
// others that go against what it finds. Costs a few dozen passes over them.
Weighing fit_weights(const learn::Examples& examples, std::span<const std::size_t> rows, std::size_t most,
                     Budget& budget);

}  // namespace backsolve::formula
