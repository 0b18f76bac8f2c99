#include "workbench/inputs/legality.hpp"

#include <algorithm>

#include "eval/structure.hpp"
#include "eval/types.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::workbench {

bool LegalityCheck::fits_unbuilt(const lang::Expr& list, const eval::Domain& domain, std::size_t level) {
  const std::optional<Wide> length = length_if_items_fit(list, domain, level);
  return length && domain.lengths[level].low <= *length && *length <= domain.lengths[level].high;
}

std::optional<Wide> LegalityCheck::length_if_items_fit(const lang::Expr& list, const eval::Domain& domain,
                                                       std::size_t level) {
  const lang::Expr& expr = lang::without_def(list);
  const std::vector<lang::Expr>& operands = expr.operands;
  if (expr.op == lang::Op::repeat) {
    const auto [part, times] = reduce::list_and_times(expr);
    const Int count = machine_->integer(times);
    const std::optional<Wide> length = length_if_items_fit(part, domain, level);
    if (!length || count < 0 || *length > eval::Range{}.high) return std::nullopt;
    return std::min(*length * count, Wide{eval::Range{}.high} + 1);
  }
  if (expr.op == lang::Op::join) {
    const std::optional<Wide> left = length_if_items_fit(operands[0], domain, level);
    const std::optional<Wide> right = length_if_items_fit(operands[1], domain, level);
    return left && right ? std::optional(*left + *right) : std::nullopt;
  }
  if ((expr.op == lang::Op::range || expr.op == lang::Op::range_below) && domain.choices.empty()) {
    const Wide low = machine_->integer(operands[0]);
    const Wide high = Wide{machine_->integer(operands[1])} - (expr.op == lang::Op::range_below ? 1 : 0);
    if (high < low) return 0;
    return domain.items.low <= low && high <= domain.items.high ? std::optional(high - low + 1) : std::nullopt;
  }
  if (expr.op == lang::Op::list && level + 1 < domain.lengths.size()) {
    const auto fits = [&](const lang::Expr& item) { return fits_unbuilt(item, domain, level + 1); };
    return std::ranges::all_of(operands, fits) ? std::optional<Wide>(operands.size()) : std::nullopt;
  }
  eval::Domain of_any_length = domain;
  of_any_length.lengths.assign(domain.lengths.begin() + static_cast<std::ptrdiff_t>(level), domain.lengths.end());
  of_any_length.lengths.front() = {};
  const Value items = machine_->value(expr);
  machine_->tick(items.size());
  return of_any_length.contains(items) ? std::optional<Wide>(items.size()) : std::nullopt;
}

void LegalityCheck::check_variable(lang::Slot slot, const std::optional<Value>& value) {
  const lang::Variable& variable = rules_.variables[slot];
  if (!value && !variable.initial) throw eval::missing_error(variable);
  const eval::Domain domain = machine_->domain(variable.type);
  if (!value && variable.shape.depth > 0 && fits_unbuilt(*variable.initial, domain, 0)) return;
  const Value actual = value ? *value : machine_->value(*variable.initial);
  if (actual.is_list()) machine_->tick(actual.size());
  if (!domain.contains(actual)) throw eval::misfit_error(rules_, variable, domain, actual, !value);
  eval::require_structure(rules_, variable, domain, actual, !value);
}

Value LegalityCheck::answer(const lang::Expr& query, const eval::Given& given) {
  for (lang::Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) {
    if (!given.values[slot] && machine_->is_set(slot)) machine_.emplace(rules_, machine_->budget());
  }
  if (machine_->pinned_turn != given.turn && passed_.size() > rules_.first_state) passed_.resize(rules_.first_state);
  machine_->pinned_turn = given.turn;
  passed_.resize(std::max<std::size_t>(passed_.size(), rules_.first_parameter));
  for (lang::Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) {
    const std::optional<Value>& value = given.values[slot];
    if (value) machine_->assign(slot, *value);
    // A type reads only earlier variables, so an unchanged start of the list need not be checked again.
    if (slot < passed_.size() && (value ? passed_[slot] && value->is_same(*passed_[slot]) : !passed_[slot])) continue;
    passed_.resize(slot);
    check_variable(slot, value);
    passed_.push_back(value);
  }
  for (const lang::Expr& rule : rules_.legal) {
    if (machine_->integer(rule) != 0) continue;
    throw Error(Fault::usage, lang::place_of(rule.span), "the start is illegal: it breaks this `legal if`",
                "start from a position where it holds");
  }
  if (query.op == lang::Op::winner) return static_cast<Int>(other(given.turn.value_or(Player::first)));
  if (query.op == lang::Op::gains) return Value::list_of(std::vector<Int>(2));
  return query.shape.depth > 0 ? Value::empty_list() : Value(0);
}

}  // namespace backsolve::workbench
