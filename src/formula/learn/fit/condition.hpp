// Conditions as an `or` of `and`s of tests on terms: their length, their truth on rows and their tree.
#pragma once

#include <cstdint>
#include <vector>

#include "formula/learn/fit/term.hpp"

namespace backsolve::learn {

// A test of one term, which fails where the term is undefined.
struct TermTest {
  enum class Kind : std::uint8_t { between, among, except };

  FormulaTerm term;
  Kind kind = Kind::between;
  Number low = -largest_number;  // of `between`; an end at `largest_number` is open
  Number high = largest_number;
  std::vector<Number> values;  // of the other two: ascending
  bool guarded = false;        // it is an error unless the literals before it hold

  bool holds(Number value) const;
};

// These two give the shortest spelling, such as `x % 4 != 0` for `x % 4 in [1, 2, 3]`.
TermTest between(FormulaTerm term, Number low, Number high);
TermTest among(FormulaTerm term, std::vector<Number> values, bool negated = false);

using Clause = std::vector<TermTest>;

struct Condition {
  std::vector<Clause> clauses;
  bool negated = false;
};

// Each counts the `and` or `or` that joins it to the rest.
int comparison_cost(const FormulaTerm& term, Number bound);
int cost_of(const TermTest& literal);
int cost_of(const Clause& clause);
int cost_of(const std::vector<Clause>& clauses);

Rows all_rows(std::size_t count);
Rows passing(const TermTest& literal, TermColumns& columns, Rows rows);
Rows passing(const Clause& clause, TermColumns& columns, Rows rows);
std::vector<bool> truth_of(const Condition& condition, TermColumns& columns);

// Orders the literals, and adds what keeps each from being an error on these rows. The tree relies on it.
void add_guards(Condition& condition, TermColumns& columns);

// Holds where `condition` does not. A lone comparison is turned round, and anything else has `negated` flipped.
Condition negation(Condition condition);

// A test that several clauses share is factored out.
lang::Expr tree_of(const Condition& condition);

}  // namespace backsolve::learn
