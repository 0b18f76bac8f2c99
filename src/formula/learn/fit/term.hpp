// The integer expressions that formulas are built from: kept as a person would write them, and evaluated by columns.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "lang/build.hpp"

namespace backsolve::learn {

using Number = std::int32_t;
inline constexpr Number undefined = std::numeric_limits<Number>::min();  // where evaluating would be an error
inline constexpr Number largest_number = 1 << 30;

using Row = std::uint32_t;
using Rows = std::vector<Row>;

using lang::Op;

// A function of one integer that is no operator of the language. `constant` tells its variants apart.
struct DerivedWord {
  int cost = 0;      // with the test that keeps it from being an error
  Number least = 0;  // below this it is undefined
  Int (*value)(Number operand, Int constant) = nullptr;
  lang::Expr (*tree)(const lang::Expr& operand, Int constant) = nullptr;
};

struct TermNode;
using FormulaTerm = std::shared_ptr<const TermNode>;

// Any operator on integers, or else:
// - `variable`: feature number `constant`, which stands for `expr`
// - `sum`: `constant` plus each operand times its item of `numbers`
// - `index`: the operand indexes `numbers`
// - `let`: `word` of the operand
struct TermNode {
  Op op = Op::sum;
  std::vector<FormulaTerm> operands;
  std::vector<Int> numbers;
  Int constant = 0;
  lang::Expr expr;
  const DerivedWord* word = nullptr;
  int cost = 0;  // about its length in tokens
};

struct Summand {
  Int coefficient = 1;
  FormulaTerm term;
};

FormulaTerm feature(std::size_t index, lang::Expr expr, int cost);
FormulaTerm constant(Int number);
FormulaTerm linear(const std::vector<Summand>& summands, Int offset = 0);  // linear summands are merged in
FormulaTerm plus(const FormulaTerm& term, Int offset);
FormulaTerm minus(const FormulaTerm& left, const FormulaTerm& right);
FormulaTerm apply(Op op, FormulaTerm operand);
FormulaTerm apply(Op op, FormulaTerm left, FormulaTerm right);
FormulaTerm fold(Op op, const std::vector<FormulaTerm>& operands);
FormulaTerm remainder_of(FormulaTerm term, Int modulus);
FormulaTerm square(FormulaTerm operand);
FormulaTerm apply(const DerivedWord& word, FormulaTerm operand, Int constant = 0);
FormulaTerm table(std::vector<Int> items, FormulaTerm index);

int cost_of(Int number);
Int modulus_of(const FormulaTerm& term);  // 0 unless it is a remainder by a constant

lang::Expr tree_of(const FormulaTerm& term);

struct Column {
  std::vector<Number> values;
  Number low = largest_number;  // of the values that are defined
  Number high = -largest_number;
  bool partial = false;  // some value is `undefined`

  void push_back(Number value);
};

// Some rows of the features, and each term that has been asked for on those rows.
class TermColumns {
 public:
  TermColumns(const std::vector<std::vector<Int>>& features, std::span<const Row> rows);

  const Column& of(const FormulaTerm& term);  // lasts as long as this does
  void forget(const FormulaTerm& term);
  void append(TermColumns more);

  std::size_t size() const { return size_; }
  // Whether a term was taken to be `undefined` only because it is too large.
  bool overflowed() const { return overflowed_; }

 private:
  Column evaluate(const TermNode& node);

  std::size_t size_ = 0;
  std::vector<std::vector<Int>> features_;
  std::unordered_map<FormulaTerm, Column> known_;
  bool overflowed_ = false;
};

}  // namespace backsolve::learn
