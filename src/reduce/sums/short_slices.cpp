#include "reduce/sums/short_slices.hpp"

#include <algorithm>

#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

using Items = std::vector<Expr>;

constexpr Int longest_short_slice = 8;

std::optional<Items> numbers_between(const Expr& from, const Expr& to) {
  const Int count = difference_of(to, from).value_or(0);
  if (count < 1 || count > longest_short_slice) return std::nullopt;
  Items numbers;
  for (Int at = 0; at < count; ++at) numbers.push_back(weighted_sum(make_node(Op::add, from, at)).expression());
  return numbers;
}

// Nothing unless the list is flat, short and not empty.
std::optional<Items> items_in(const Expr& list) {
  if (list.shape.depth != 1) return std::nullopt;
  const Items& operands = list.operands;
  std::optional<Items> items;
  const auto mapped = [&](const lang::ItemMap& map) {
    if (items) std::ranges::transform(*items, items->begin(), map);
    return items;
  };
  if (is_range(list)) return numbers_between(operands[0], make_node(Op::add, last_of_range(list), 1));
  if (list.op == Op::list && !operands.empty()) return operands;
  if (list.op == Op::literal && list.literal.size() > 0) return written_items(list, longest_short_slice);
  if (list.op == Op::slice) {
    items = numbers_between(operands[1], end_of_slice(list));
    return mapped([&](const Expr& at) { return make_node(Op::index, operands[0], at); });
  }
  if (is_map(list)) {
    items = items_in(operands[0].operands[0]);
    return mapped([&](const Expr& item) { return substitute(operands[1], operands[0].binds[0], item); });
  }
  if (list.op == Op::reverse) items = items_in(operands[0]);
  if (items) std::ranges::reverse(*items);
  return items;
}

// How many items a slice, perhaps reversed, gains at its front and at its back as the local rises by one.
std::optional<std::pair<Int, Int>> growth_of(const Expr& list, const Expr& local) {
  if (list.op == Op::reverse) {
    const auto inner = growth_of(list.operands[0], local);
    return inner ? std::optional(std::pair(inner->second, inner->first)) : std::nullopt;
  }
  if (list.op != Op::slice || reads(list.operands[0], local.slot)) return std::nullopt;
  const auto next = [&](const Expr& end) { return substitute(end, local.slot, make_node(Op::add, local, 1)); };
  const Int front = difference_of(list.operands[1], next(list.operands[1])).value_or(-1);
  const Int back = difference_of(next(end_of_slice(list)), end_of_slice(list)).value_or(-1);
  return front >= 0 && back >= 0 ? std::optional(std::pair(front, back)) : std::nullopt;
}

// `any(xs(k) == ys(k) for k in low..high)`, where both slices grow alike: if they match, so do the least.
std::optional<Expr> innermost_match(const Expr& list) {
  if (!is_map(list) || !is_range(list.operands[0].operands[0])) return {};
  const Expr &range = list.operands[0].operands[0], &test = list.operands[1];
  const Expr local = make_local(list.operands[0].binds[0]);
  const auto growth = test.op == Op::equal ? growth_of(test.operands[0], local) : std::nullopt;
  if (!growth || growth != growth_of(test.operands[1], local)) return std::nullopt;
  const Expr least = substitute(test, local.slot, range.operands[0]);
  if (!items_in(least.operands[0]) || !items_in(least.operands[1])) return std::nullopt;
  return make_node(Op::logical_and, make_node(Op::less_equal, range.operands[0], last_of_range(range)), least);
}

}  // namespace

Expr item_by_item(Expr expr) {
  if (!expr.callee.empty()) return expr;
  if (auto match = expr.op == Op::any ? innermost_match(expr.operands[0]) : std::nullopt) return item_by_item(*match);
  for (Expr& operand : expr.operands) operand = item_by_item(std::move(operand));
  const std::optional<Items> items = expr.operands.empty() ? std::nullopt : items_in(expr.operands[0]);
  if (items && family_of(expr.op) == lang::Family::aggregate) expr.operands[0] = make_operation(Op::list, *items);
  const bool compares = items && (expr.op == Op::equal || expr.op == Op::not_equal);
  const std::optional<Items> others = compares ? items_in(expr.operands[1]) : std::nullopt;
  if (!others || others->size() != items->size()) return expr;
  Items matches;
  for (const Expr& item : *items) matches.push_back(make_node(Op::equal, item, (*others)[matches.size()]));
  return expr.op == Op::equal ? conjoin(matches) : make_not(conjoin(matches));
}

}  // namespace backsolve::reduce
