// Tests of a weighted sum of words, and the search for one that parts two sets of rows.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "formula/learn/lists/weights.hpp"

namespace backsolve::formula {

// The sum, or its remainder, is above the bound or equals it.
struct SumTest {
  WordSum sum;
  lang::Op relation = lang::Op::greater;
  Int bound = 0;
  Int modulus = 0;

  bool holds_at(Wide total) const {
    if (modulus != 0) total = (static_cast<Int>(total) % modulus + modulus) % modulus;
    return relation == lang::Op::greater ? total > bound : total == bound;
  }
  lang::Expr expr(const learn::Examples& words) const;  // with no negative weight on either side
  int cost(const learn::Examples& words) const;
};

// The cheapest test that holds in all of one side's rows and none of the other's, and costs less than `dearest`. Its
// sum has any one word, and up to three that are cheap or `favoured`. Costs a look at a few rows for each of some
// hundred sums with each word.
using Sides = std::array<std::span<const std::size_t>, 2>;
std::optional<SumTest> separating_test(const learn::Examples& words, std::vector<std::size_t> favoured, Sides sides,
                                       int dearest, Budget& budget);

}  // namespace backsolve::formula
