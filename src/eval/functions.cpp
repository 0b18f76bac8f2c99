// The built-in functions.
#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/list_budget.hpp"
#include "base/text.hpp"
#include "eval/machine.hpp"

namespace backsolve::eval {

using lang::Expr;
using lang::Op;

Value arranged(Op op, const Value& list, std::size_t index) {
  constexpr std::size_t long_list = 1 << 16;
  const bool holds_lists = list.holds_lists();
  const auto row = [&](Int place) -> const Value& { return list.list_at(static_cast<std::size_t>(place)); };
  ListBudget::allocate(list.size() * (sizeof(Int) + (holds_lists ? sizeof(Value) : 0)));
  std::vector<Int> items(list.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = holds_lists ? static_cast<Int>(i) : list.int_at(i);
  const bool is_long = items.size() >= long_list;
  const auto precedes = [&](Int left, Int right) {
    if (is_long) ListBudget::visit(1);
    return holds_lists ? row(left) < row(right) : left < right;
  };
  items.resize(about(op).arrange(items, index, holds_lists || is_long ? lang::ItemOrder(precedes) : std::nullopt));
  if (!holds_lists) return Value::list_of(std::move(items));
  std::vector<Value> rows;
  rows.reserve(items.size());
  for (const Int place : items) rows.push_back(row(place));
  return Value::list_of(std::move(rows));
}

Int Machine::length(const Expr& expr) {
  const Expr& source = unwrap(expr.operands[0]);
  if (const std::optional<Range> range = range_of(source)) {
    if (range->low > range->high) return 0;
    return apply(Op::add, apply(Op::subtract, range->high, range->low, expr.span), 1, expr.span);
  }
  Value spare;
  return static_cast<Int>(borrow(source, spare).size());
}

Int Machine::total(const Expr& expr) {
  const lang::Folding& folding = about(expr.op).folding;
  Int result = *folding.first;
  stream(expr.operands[0], [&](const Value& item) {
    result = apply(*folding.step, result, folding.takes_truth ? item.number() != 0 : item.number(), expr.span);
    return !folding.is_decided(result != 0);
  });
  return result;
}

Value Machine::fold(const Expr& expr) {
  const Expr& each = expr.operands[1];
  frame_[expr.binds[0]] = value(expr.operands[0]);
  walk(each.operands[0], [&](const Value& item) {
    bind(each, item);
    frame_[expr.binds[0]] = value(expr.operands[2]);
    return true;
  });
  return frame_[expr.binds[0]];
}

Value Machine::extreme(const Expr& expr) {
  const bool least = expr.op == Op::min || expr.op == Op::list_min;
  const ListBudget lists(budget_);
  std::optional<Value> best;
  const auto consider = [&](const Value& item) {
    if (!best || (least ? item < *best : item > *best)) best = item;
    return true;
  };
  if (expr.op == Op::min || expr.op == Op::max) {
    for (const Expr& operand : expr.operands) consider(value(operand));
  } else if (const Expr& source = unwrap(expr.operands[0]); const std::optional<Range> range = range_of(source)) {
    if (range->low <= range->high) best = least ? range->low : range->high;
  } else {
    stream(source, consider);
  }
  if (!best) {
    fail(expr.span, fmt::format("`{}` of an empty list has no value", least ? "min" : "max"),
         "join a fallback on, as in `[0] + xs`");
  }
  return *best;
}

Value Machine::list_function(const Expr& expr) {
  const Expr& first = expr.operands[0];
  switch (expr.op) {
    case Op::name: {
      const Int number = integer(first);
      const bool is_draw = number == static_cast<Int>(Winner::draw);
      if (!is_draw) require_player(number, first.span, "the argument of `name`");
      return characters_of(rules_.name_of(static_cast<Winner>(number)));
    }
    case Op::product:
      return product(value(first));
    case Op::remove: {
      const Value list = value(first);
      const std::size_t index = checked_index(integer(expr.operands[1]), list.size(), expr.span);
      Value rest = list.slice(0, index);
      append(rest, list.slice(index + 1, list.size()));
      return rest;
    }
    case Op::min:
    case Op::max:
    case Op::list_min:
    case Op::list_max:
      return extreme(expr);
    default:
      break;
  }
  if (about(expr.op).items != nullptr) {
    const Int number = integer(first);
    require_domain(expr.op, number, expr.span);
    tick(number < 1 << 20 ? 8 : 64);  // to factorise it
    return Value::list_of(about(expr.op).items(number));
  }
  if (about(expr.op).arrange == nullptr) misplaced(expr.op);
  const Value list = value(first);
  tick(list.size());
  return arranged(expr.op, list,
                  takes_index(expr.op) ? checked_index(integer(expr.operands[1]), list.size(), expr.span) : 0);
}

Value Machine::product(const Value& lists) {
  constexpr double bytes_for_a_list = 150;
  double count = 1;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    count = std::min(count, 1e100) * static_cast<double>(lists.list_at(i).size());
  }
  budget_.require_room(count * (bytes_for_a_list + static_cast<double>(lists.size())), "a `product` of lists");
  Value result = Value::empty_list();
  std::vector<std::size_t> picks(lists.size());
  for (auto left = static_cast<std::size_t>(count); left > 0; --left) {
    tick(picks.size() + 1);
    Value row = Value::empty_list();
    for (std::size_t i = 0; i < picks.size(); ++i) row.push_back(lists.list_at(i).at(picks[i]));
    result.push_back(std::move(row));
    for (std::size_t i = picks.size(); i-- > 0 && ++picks[i] == lists.list_at(i).size();) picks[i] = 0;
  }
  return result;
}

}  // namespace backsolve::eval
