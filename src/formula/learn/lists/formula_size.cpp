#include "formula/learn/lists/formula_size.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>

#include "reduce/algebra/linear.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

constexpr Int largest_usual_number = 4;
constexpr int size_of_an_exception = 5;
constexpr int dearest_usual_word = 5;

// `(2 * x + y) % 4` reads only the parity of `x`. It is two tests in one, which is shorter and no plainer.
bool hides_a_remainder(const Expr& expr) {
  if (expr.op != Op::modulo || expr.operands[1].op != Op::number) return false;
  const auto shares_a_factor = [&](const auto& term) { return std::gcd(term.first, expr.operands[1].number) > 1; };
  return std::ranges::any_of(reduce::weighted_sum(expr.operands[0]).terms, shares_a_factor);
}

class SizeMeter {
 public:
  SizeMeter(const learn::Examples& words, Vocabulary vocabulary) : words_(words), vocabulary_(vocabulary) {}

  int size_of(const FormulaTree& formula) {
    int size = 0;
    for (const Expr* part : formula.parts()) size += size_of(*part);
    return size;
  }

 private:
  // A proof has to carry a word at each use. Without one, the risk is of an accident: there are many dear words, and
  // few that were used before.
  int size_of(const learn::Feature& word) {
    if (vocabulary_ == Vocabulary::provable) return word.cost;
    return used_.insert(&word).second ? word.cost + std::max(word.cost - dearest_usual_word, 0) : 1;
  }

  // A number that the rules do not explain most likely ends a list of the exceptions so far.
  int surcharge_on(Int number) const {
    const auto is_near = [&](Int constant) { return std::abs(std::abs(number) - constant) <= 1; };
    const bool is_usual = std::abs(number) <= largest_usual_number || std::ranges::any_of(words_.constants, is_near);
    return is_usual ? 0 : size_of_an_exception;
  }

  int size_of(const Expr& expr) {
    const auto word = std::ranges::find(words_.features, expr, &learn::Feature::expr);
    if (word != words_.features.end()) return size_of(*word);
    if (expr.op == Op::number) return 1 + surcharge_on(expr.number);
    // A condition is printed without its comparison to 0 or 1.
    if (is_comparison(expr.op) && is_condition(expr.operands[0]) && expr.operands[1].op == Op::number) {
      return size_of(expr.operands[0]);
    }
    int size = expr.op == Op::literal ? 0 : 1;
    if (hides_a_remainder(expr)) size += size_of_a_test;
    for (std::size_t at = 0; expr.op == Op::literal && at < expr.literal.size(); ++at) {
      size += 2 + (expr.shape.depth == 1 ? surcharge_on(expr.literal.int_at(at)) : 0);
    }
    for (const Expr& operand : expr.operands) size += size_of(operand);
    return size;
  }

  const learn::Examples& words_;
  Vocabulary vocabulary_;
  std::set<const learn::Feature*> used_;
};

}  // namespace

int size_of(const FormulaTree& formula, const learn::Examples& words, Vocabulary vocabulary) {
  return SizeMeter(words, vocabulary).size_of(formula);
}

}  // namespace backsolve::formula
