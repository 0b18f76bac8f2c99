// Expressions as weighted sums, and what follows from inequalities between such sums.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "reduce/algebra/expressions.hpp"

namespace backsolve::reduce {

struct WeightedSum {
  std::vector<std::pair<Int, Expr>> terms;  // no weight is 0, and no two terms are equal
  Int constant = 0;

  Expr expression() const { return lang::make_sum(terms, constant); }
};

WeightedSum weighted_sum(const Expr& integer);

// `left - right`, where that is a number.
std::optional<Int> difference_of(const Expr& left, const Expr& right);

// `sign * variable + rest`, where the sign is 1 or -1 and the rest does not read the variable.
struct Affine {
  Int sign = 1;
  Expr rest;

  Expr variable_for(const Expr& value) const;  // at which the whole has that value
};
std::optional<Affine> affine_in(const Expr& integer, Slot variable);

// For `<`, `<=`, `>` or `>=` of integers: what is at least 0 exactly where it holds.
std::optional<Expr> slack_of(const Expr& condition);

// The same as several sums, where it bounds an `abs` or a `max` from above, or a `min` from below. Empty for any other
// condition.
std::vector<WeightedSum> slacks_of(const Expr& condition);

// The inequalities that make up one such as `abs(x) <= y`; or else the condition alone.
std::vector<Expr> without_abs(const Expr& condition);

Expr last_of_range(const Expr& range);
Expr size_of_range(const Expr& range);  // below 1 where it is empty
Expr make_in_range(const Expr& value, const Expr& range);

// Whether they are `list[:i]` and `list[i + 1:]`.
bool leave_out_an_item(const Expr& head, const Expr& tail);

// It may fail to see a truth, and never reports a falsehood. The integers are unbounded.
class Inequalities {
 public:
  Inequalities() = default;
  // What the types and `legal if` say of every position.
  explicit Inequalities(const Rules& rules);

  void assume(const Expr& condition);
  bool shows_ordered(const Expr& lesser, const Expr& greater) const;
  bool shows(const Expr& condition) const { return is_true(simplified(condition)); }
  bool shows_admitted(Int number, const lang::Type& type) const;

  // With like terms gathered, and without the comparisons, branches and extremes that are settled.
  Expr simplified(Expr expr) const;

 private:
  bool shows_natural(const WeightedSum& sum, int depth, int& steps) const;
  std::optional<bool> truth_of(const Expr& comparison) const;

  std::vector<WeightedSum> naturals_;
};

}  // namespace backsolve::reduce
