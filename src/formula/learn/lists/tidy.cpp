#include "formula/learn/lists/tidy.hpp"

#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

Expr negation_of(Expr expr) {
  if (expr.op == Op::logical_not && is_condition(expr.operands[0])) return expr.operands[0];
  if (expr.op == Op::any && expr.operands[0].op == Op::comprehension &&
      expr.operands[0].operands.back().op == Op::not_equal) {
    expr.op = Op::all;
    expr.operands[0].operands.back().op = Op::equal;
    return expr;
  }
  if (expr.op == Op::logical_and || expr.op == Op::logical_or) {
    for (Expr& operand : expr.operands) operand = negation_of(std::move(operand));
    return make_operation(expr.op == Op::logical_and ? Op::logical_or : Op::logical_and, std::move(expr.operands));
  }
  const std::optional<Op> opposite = negated_comparison(expr.op);
  return opposite ? make_operation(*opposite, std::move(expr.operands)) : make_not(std::move(expr));
}

// For `t op c` and a `t` that is never negative: true if that says `t != 0`, and false if it says `t == 0`.
std::optional<bool> says_nonzero(Op op, Int bound, bool is_truth_value) {
  const auto holds = [&](Int value) {
    Int result = 0;
    return apply_checked(op, value, bound, result) && result != 0;
  };
  const bool is_steady = is_truth_value || (holds(1) == holds(2) && bound <= 1);
  return holds(0) != holds(1) && is_steady ? std::optional(holds(1)) : std::nullopt;
}

Expr tidy_comparison(Expr expr) {
  Expr& left = expr.operands[0];
  const std::optional<Int> bound = literal_of(expr.operands[1]);
  if (bound == 0 && left.op == Op::subtract) return make_operation(expr.op, left.operands);
  if (!bound || (left.op != Op::count && !is_condition(left))) return expr;
  const std::optional<bool> is_nonzero = says_nonzero(expr.op, *bound, left.op != Op::count);
  if (!is_nonzero) return expr;
  if (left.op == Op::count) left.op = Op::any;
  return *is_nonzero ? left : negation_of(left);
}

// Of two differences that are each other's negation, a greatest is their `abs`.
Expr tidy_greatest(Expr expr) {
  std::vector<Expr>& terms = expr.operands;
  for (std::size_t at = 0; at < terms.size(); ++at) {
    if (terms[at].op != Op::subtract) continue;
    const Expr opposite = make_operation(Op::subtract, {terms[at].operands[1], terms[at].operands[0]});
    const auto other = std::find(terms.begin() + static_cast<std::ptrdiff_t>(at) + 1, terms.end(), opposite);
    if (other == terms.end()) continue;
    terms.erase(other);
    terms[at] = make_operation(Op::abs, {terms[at]});
  }
  return terms.size() == 1 ? terms[0] : expr;
}

Expr tidy(Expr expr) {
  for (Expr& operand : expr.operands) operand = tidy(std::move(operand));
  if (is_comparison(expr.op)) return tidy_comparison(std::move(expr));
  if (expr.op == Op::modulo && is_condition(expr.operands[0]) && literal_of(expr.operands[1]) > 1) {
    return expr.operands[0];
  }
  // Of a list that is written out.
  if ((expr.op == Op::list_min || expr.op == Op::list_max) && expr.operands[0].op == Op::list &&
      expr.operands[0].operands.size() > 1) {
    return make_operation(expr.op == Op::list_min ? Op::min : Op::max, expr.operands[0].operands);
  }
  if (expr.op == Op::max) return tidy_greatest(std::move(expr));
  if (expr.op == Op::logical_not) return negation_of(expr.operands[0]);
  while (expr.op == Op::len && (expr.operands[0].op == Op::sort || expr.operands[0].op == Op::reverse)) {
    expr.operands[0] = Expr(expr.operands[0].operands[0]);
  }
  if (expr.op != Op::logical_or || expr.operands[0].op != Op::logical_and || expr.operands[1].op != Op::logical_and) {
    return expr;
  }
  // Two conditions that hold together or fail together.
  const std::vector<Expr>& first = expr.operands[0].operands;
  const std::vector<Expr>& second = expr.operands[1].operands;
  const auto are_opposed = [&](const Expr& one, const Expr& other) {
    const bool are_parities = one.op == Op::equal && other.op == Op::equal && one.operands[0].op == Op::modulo &&
                              literal_of(one.operands[0].operands[1]) == 2 && one.operands[0] == other.operands[0] &&
                              literal_of(one.operands[1]).value_or(2) + literal_of(other.operands[1]).value_or(2) == 1;
    return is_condition(one) && (are_parities || negation_of(one) == other);
  };
  return are_opposed(first[0], second[0]) && are_opposed(first[1], second[1]) ? make_operation(Op::equal, first) : expr;
}

}  // namespace

FormulaTree tidied(FormulaTree formula) {
  if (formula.when && !formula.draw && formula.when->op == Op::logical_not) {
    formula.when = Expr(formula.when->operands[0]);
    formula.player = other(formula.player);
  }
  return rewritten(std::move(formula), &tidy);
}

}  // namespace backsolve::formula
