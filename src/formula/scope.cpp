#include "formula/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"

namespace backsolve::formula {

bool Scope::is_free(lang::Slot slot) const { return std::binary_search(free.begin(), free.end(), slot); }

ClosedForm nothing_found(Scope scope, std::string reason) {
  return {.scope = std::move(scope), .evidence = {.reason = std::move(reason)}};
}

std::string name_of(const lang::Rules& rules, lang::Slot slot) { return std::string(rules.name_in(slot)); }

std::string name_of_value(Quantity quantity, Int denominator) {
  return (denominator == 1 ? "" : fmt::format("{} * ", denominator)).append(backsolve::name_of(quantity));
}

std::vector<std::string> free_names(const lang::Rules& rules, const Scope& scope) {
  std::vector<std::string> names;
  for (const lang::Slot slot : scope.free) names.push_back(name_of(rules, slot));
  return names;
}

std::vector<lang::Slot> free_lists(const lang::Rules& rules, const Scope& scope) {
  std::vector<lang::Slot> lists;
  for (const lang::Slot slot : scope.free) {
    if (slot != lang::turn_slot && rules.variables[slot].shape.depth > 0) lists.push_back(slot);
  }
  return lists;
}

std::vector<lang::Slot> free_length_setters(const lang::Rules& rules, const Scope& scope) {
  std::vector<lang::Slot> setters = length_setters(rules);
  std::erase_if(setters, [&](lang::Slot slot) { return !scope.is_free(slot); });
  return setters;
}

// A default reads only earlier variables.
lang::Expr with_start_values(const lang::Rules& rules, const Scope& scope, lang::Slot first, lang::Expr expr) {
  for (lang::Slot slot = rules.first_local; slot-- > first;) {
    if (scope.is_free(slot)) continue;
    const lang::Shape shape = rules.variables[slot].shape;
    const std::optional<Value>& value = scope.fixed.values[slot];
    expr = substitute(std::move(expr), slot,
                      !value             ? without_places(*rules.variables[slot].initial)
                      : value->is_list() ? lang::Expr{.op = lang::Op::literal, .shape = shape, .literal = *value}
                                         : lang::make_number(value->number(), shape.flavour));
  }
  return expr;
}

lang::Expr has_length(lang::Expr list, Int length) {
  return make_operation(lang::Op::equal, make_operation(lang::Op::len, {std::move(list)}), length);
}

lang::Expr is_turn_of(const lang::Rules& rules, Player player) {
  const lang::Expr name = lang::make_number(static_cast<Int>(player), lang::Flavour::player);
  return make_operation(lang::Op::equal, {make_variable(rules, lang::turn_slot), name});
}

std::string describe(const lang::Rules& rules, const Scope& scope, const std::string& given) {
  const std::string starts = scope.free.empty() ? "the one start" : "all " + join(free_names(rules, scope), ", ");
  return given.empty() ? starts : starts + " where " + given;
}

std::string key_of(const lang::Rules& rules, const Scope& scope) {
  std::string key = fmt::format("{} turn={}", backsolve::name_of(scope.quantity), static_cast<int>(scope.turn()));
  for (lang::Slot slot = 0; slot < scope.fixed.values.size(); ++slot) {
    if (!scope.fixed.values[slot]) continue;
    const lang::Shape numbers{.depth = rules.variables[slot].shape.depth};
    key += fmt::format(" {}={}", name_of(rules, slot), eval::describe(rules, *scope.fixed.values[slot], numbers));
  }
  if (scope.tree) {
    key +=
        fmt::format(" tree={},{},{}", *scope.tree, static_cast<int>(scope.tree_form.kind), scope.tree_form.first_node);
  }
  return key + " for " + describe(rules, scope, is_true(scope.given) ? "" : print::condition_text(rules, scope.given));
}

lang::Expr given_of_parameters(const lang::Rules& rules, const Scope& scope) {
  std::vector<lang::Expr> kept;
  for (const lang::Expr* conjunct : conjuncts(scope.given)) {
    if (reads_only_before(*conjunct, rules.first_state)) kept.push_back(*conjunct);
  }
  return conjoin(kept);
}

std::optional<CertificateTree> mirrored(const lang::Rules& rules, const Scope& scope, const FormulaTree& formula) {
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (!scope.is_free(slot)) return std::nullopt;
  }
  if (scope.is_free(lang::turn_slot) || rules.mover) return CertificateTree{scope.quantity, formula, scope.given};
  if (!treats_players_alike(rules)) return std::nullopt;
  const auto ignores_turn = [](const lang::Expr* part) { return reads_only_before(*part, lang::turn_slot); };
  if (!std::ranges::all_of(formula.parts(), ignores_turn) || !ignores_turn(&scope.given)) return std::nullopt;
  const auto by_turn = [&](const lang::Expr& at_start, const lang::Expr& otherwise) {
    return make_operation(lang::Op::choose, {is_turn_of(rules, scope.turn()), at_start, otherwise});
  };
  const FormulaTree mirror = swapped(formula, scope.quantity);
  FormulaTree both = formula;
  if (scope.quantity == Quantity::outcome) both.when = by_turn(*formula.when, mirror.wins(formula.player));
  if (scope.quantity == Quantity::score) both.value = by_turn(*formula.value, *mirror.value);
  return CertificateTree{scope.quantity, both, scope.given};
}

}  // namespace backsolve::formula
