#include "formula/learn/words/words.hpp"

#include <algorithm>
#include <array>

#include "formula/syntax.hpp"

namespace backsolve::formula {

using lang::Op;

bool has_provable_words(const lang::Expr& expr) {
  constexpr std::array beyond{Op::divisors, Op::fold, Op::is_prime, Op::popcount, Op::bit_length, Op::bit_and};
  const auto clauses = [](const lang::Expr& list, Op kind) {
    return std::ranges::count(list.operands, kind, &lang::Expr::op);
  };
  // The prover knows these without their defs.
  if (expr.callee == "mex" || expr.callee == "prefix_sums") return has_provable_words(expr.operands[0]);
  if (expr.callee == "run_lengths") return false;
  if (std::ranges::count(beyond, expr.op) > 0 || clauses(expr, Op::each) > 1) return false;
  if (expr.op == Op::divide && !literal_of(expr.operands[1])) return false;
  if ((expr.op == Op::index || expr.op == Op::slice) && clauses(expr.operands[0], Op::filter) > 0) return false;
  return std::ranges::all_of(expr.operands, [](const lang::Expr& operand) { return has_provable_words(operand); });
}

bool has_provable_words(const FormulaTree& formula) {
  return std::ranges::all_of(formula.parts(), [](const lang::Expr* part) { return has_provable_words(*part); });
}

bool holds_flags(const Tree& list, const GameTerms& game) {
  if (list.expr.op != Op::variable) return false;
  const lang::Bounds& bounds = game.rules.variables[list.expr.slot].type.items;
  return bounds.low && bounds.high && literal_of(*bounds.low) == 0 && literal_of(*bounds.high) == 1;
}

}  // namespace backsolve::formula
