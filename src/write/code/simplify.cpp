// The rewritings that keep a program's expressions short. They leave the rules' own wording alone where they can.
#include <algorithm>

#include "reduce/algebra/linear.hpp"
#include "write/code/program.hpp"

namespace backsolve::code {
namespace {

constexpr std::size_t most_compared_items = 4;

Expr as_truth(Expr expr) { return is_condition(expr) ? expr : make(Op::not_equal, {std::move(expr), number(0)}); }

std::optional<Expr> simplified_logic(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const Expr& first = operands[0];
  if (expr.op == Op::choose) {
    return first.op == Op::number ? std::optional(operands[first.number != 0 ? 1 : 2]) : std::nullopt;
  }
  if (expr.op == Op::logical_not) {
    if (is_comparison(first.op)) return make_operation(*negated_comparison(first.op), first.operands);
    return first.op == Op::logical_not ? std::optional(as_truth(first.operands[0])) : std::nullopt;
  }
  const bool neutral = expr.op == Op::logical_and;
  for (std::size_t side = 0; side < 2; ++side) {
    if (operands[side].op != Op::number) continue;
    return (operands[side].number != 0) == neutral ? as_truth(operands[1 - side]) : lang::make_truth(!neutral);
  }
  return std::nullopt;
}

// `x + 0`, `0 - x`, terms that cancel, and two constants in a row.
std::optional<Expr> simplified_sum(const Expr& expr) {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  if (is_number(left, 0)) return expr.op == Op::add ? right : make_operation(Op::negate, {right});
  if (is_number(right, 0)) return left;
  if (!is_costly(expr)) {
    const Expr gathered = reduce::weighted_sum(expr).expression();
    if (size_of(gathered) + 1 < size_of(expr)) return gathered;
  }
  const auto is_small = [](const Expr& it) { return it.op == Op::number && it.number > -1000 && it.number < 1000; };
  const auto offset_of = [](const Expr& sum) { return sum.operands[1].number * (sum.op == Op::add ? 1 : -1); };
  if (!is_small(right)) return std::nullopt;
  const bool is_nested = (left.op == Op::add || left.op == Op::subtract) && is_small(left.operands[1]);
  return lang::make_sum({{1, is_nested ? left.operands[0] : left}},
                        offset_of(expr) + (is_nested ? offset_of(left) : 0));
}

// `(c ? 1 : 0) == 1` is c.
std::optional<Expr> simplified_test(const Expr& expr) {
  const Expr& choice = expr.operands[0];
  const auto is_constant = [](const Expr& it) { return it.op == Op::number; };
  if (choice.op != Op::choose || !is_constant(expr.operands[1]) || !is_constant(choice.operands[1]) ||
      !is_constant(choice.operands[2])) {
    return std::nullopt;
  }
  const auto holds_of = [&](const Expr& side) { return make(expr.op, {side, expr.operands[1]}).number != 0; };
  if (holds_of(choice.operands[1]) == holds_of(choice.operands[2])) return std::nullopt;
  return holds_of(choice.operands[1]) ? as_truth(choice.operands[0]) : make(Op::logical_not, {choice.operands[0]});
}

// `s[i:i + 2] == "ab"` needs no list.
std::optional<Expr> compared_by_items(const Expr& slice, const Expr& list) {
  if (slice.operands.size() != 3 || slice.shape.depth != 1 || std::ranges::any_of(slice.operands, is_costly))
    return std::nullopt;
  std::vector<Expr> items = list.op == Op::list ? list.operands : std::vector<Expr>{};
  for (std::size_t at = 0; list.op == Op::literal && at < list.literal.size(); ++at)
    items.push_back(lang::make_number(list.literal.int_at(at), list.shape.flavour));
  if (items.empty() || items.size() > most_compared_items ||
      reduce::difference_of(slice.operands[2], slice.operands[1]) != std::ssize(items)) {
    return std::nullopt;
  }
  std::vector<Expr> tests;
  for (const Expr& item : items) {
    const Expr place = make(Op::add, {slice.operands[1], number(std::ssize(tests))});
    tests.push_back(make_operation(Op::equal, {item_of(slice.operands[0], place), item}));
  }
  return lang::conjoin(tests);
}

std::optional<Expr> simpler(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const bool is_constant = std::ranges::all_of(operands, [](const Expr& it) { return it.op == Op::number; });
  Int result = 0;
  if (is_constant && is_arithmetic(expr.op) && operands.size() <= 2 &&
      apply_checked(expr.op, operands[0].number, operands.back().number, result)) {
    return number(result);
  }
  const Op op = expr.op;
  if (op == Op::choose || op == Op::logical_not || op == Op::logical_and || op == Op::logical_or) {
    return simplified_logic(expr);
  }
  if (op == Op::add || op == Op::subtract) return simplified_sum(expr);
  if (op == Op::equal && operands[0].op == Op::slice) return compared_by_items(operands[0], operands[1]);
  if (is_comparison(op)) return simplified_test(expr);
  if (op == Op::multiply && (is_number(operands[0], 0) || is_number(operands[1], 1))) return operands[0];
  return op == Op::bit_xor && is_number(operands[0], 0) ? std::optional(operands[1]) : std::nullopt;
}

}  // namespace

Expr simplified(Expr expr) {
  std::optional<Expr> result = simpler(expr);
  if (!result) return expr;
  result->shape.flavour = expr.shape.flavour;
  return std::move(*result);
}

Expr make(Op op, std::vector<Expr> operands) { return simplified(make_operation(op, std::move(operands))); }

}  // namespace backsolve::code
