#include "formula/formula_labeller.hpp"

#include <array>

#include "formula/syntax.hpp"
#include "formula/tree_forms.hpp"

namespace backsolve::formula {
namespace {

bool has_values(const std::vector<std::pair<lang::Slot, Value>>& pins, const Environment& point) {
  for (const auto& [slot, value] : pins) {
    const Value& actual = point[slot];
    if (!actual.is_same(value) && actual != value) return false;
  }
  return true;
}

bool all_hold(std::vector<Expression>& conditions, const Environment& point, Budget& budget) {
  for (Expression& condition : conditions) {
    if (!condition.holds(point, budget)) return false;
  }
  return true;
}

}  // namespace

FormulaLabeller::FormulaLabeller(const lang::Rules& rules, const ClosedForm& form, Budget& budget)
    : rules_(&rules),
      budget_(&budget),
      tree_(form.scope.tree),
      tree_form_(form.scope.tree_form),
      starts_(region_of(form.scope, form.scope.quantity, form.formula, rules.first_local)) {
  const Scope& scope = form.scope;
  if (!scope.is_free(lang::turn_slot) && !rules.mover) starts_.turn = scope.turn();
  if (!is_true(scope.given)) starts_.conditions.emplace_back(rules, scope.given);
  if (!form.certificate) return;
  reached_ = region_of(scope, form.certificate->quantity, form.certificate->formula, rules.first_state);
  for (const lang::Expr& condition : {given_of_parameters(rules, scope), form.certificate->invariant}) {
    if (!is_true(condition)) reached_->conditions.emplace_back(rules, condition);
  }
}

// Holds each variable below slot `end` to its value or default, unless it is free.
FormulaLabeller::Region FormulaLabeller::region_of(const Scope& scope, Quantity quantity, const FormulaTree& formula,
                                                   lang::Slot end) const {
  Region region{.quantity = quantity, .player = formula.player};
  for (lang::Slot slot = rules_->first_parameter; slot < end; ++slot) {
    if (scope.is_free(slot)) continue;
    if (scope.fixed.values[slot]) {
      region.pins.emplace_back(slot, *scope.fixed.values[slot]);
      continue;
    }
    const bool is_state = slot >= rules_->first_state;
    const lang::Expr& initial = *rules_->variables[slot].initial;
    if (const std::optional<Int> number = literal_of(initial)) {
      (is_state ? region.default_pins : region.pins).emplace_back(slot, *number);
    } else {
      lang::Expr is_default = make_operation(lang::Op::equal, {make_variable(*rules_, slot), initial});
      (is_state ? region.default_conditions : region.conditions).emplace_back(*rules_, std::move(is_default));
    }
  }
  if (quantity != Quantity::outcome) {
    region.value.emplace(*rules_, formula.value.value());
    return region;
  }
  region.when.emplace(*rules_, formula.when.value());
  if (formula.draw) region.draw.emplace(*rules_, *formula.draw);
  return region;
}

bool FormulaLabeller::meets_conditions(Region& region, const Environment& point) {
  return region.turn.value_or(point.turn) == point.turn && has_values(region.pins, point) &&
         all_hold(region.conditions, point, *budget_) && (!tree_ || is_tree(point[*tree_], tree_form_));
}

bool FormulaLabeller::covers(Region& region, const Environment& point) {
  return has_values(region.default_pins, point) && meets_conditions(region, point) &&
         all_hold(region.default_conditions, point, *budget_);
}

std::optional<Label> FormulaLabeller::read(Region& region, const Environment& point, Quantity asked) {
  if (region.value) {
    const std::optional<Int> number = region.value->value(point, *budget_);
    if (!number) return std::nullopt;
    return eval::as_asked(asked, eval::domain_of(region.quantity).of_number(*number, point.turn).value());
  }
  const std::optional<Int> wins = region.when->value(point, *budget_);
  if (!wins) return std::nullopt;
  if (region.draw && *wins == 0) {
    const std::optional<Int> drawn = region.draw->value(point, *budget_);
    if (drawn != 0) return drawn ? std::optional(Label{Winner::draw}) : std::nullopt;
  }
  return Label{win_for(*wins != 0 ? region.player : other(region.player))};
}

void FormulaLabeller::label_starts(Columns& points, Winner* winners) {
  const Environment& shared = points.shared;
  if (starts_.turn.value_or(shared.turn) != shared.turn || (tree_ && !is_tree(shared[*tree_], tree_form_)))
    points.rows = 0;
  for (const auto* pins : {&starts_.pins, &starts_.default_pins}) {
    for (const auto& [slot, value] : *pins) {
      if (const Int* column = points.by_slot[slot]) {
        points.keep_while(column, [pinned = value.number()](Int actual) { return actual == pinned; });
      } else if (shared[slot] != value) {
        points.rows = 0;
      }
    }
  }
  for (Expression& condition : starts_.conditions) condition.keep_while(points);
  for (Expression& condition : starts_.default_conditions) condition.keep_while(points);
  if (starts_.value) {
    const eval::ValueDomain& domain = eval::domain_of(starts_.quantity);
    const Int* const numbers = starts_.value->values(points);
    for (std::size_t row = 0; row < points.rows; ++row) {
      winners[row] = domain.of_number(numbers[row], shared.turn).value().winner;
    }
    return;
  }
  const Int* const wins = starts_.when->values(points);
  const Int* const drawn = starts_.draw ? starts_.draw->values(points) : nullptr;
  const std::array by_truth{win_for(other(starts_.player)), win_for(starts_.player)};
  for (std::size_t row = 0, rows = points.rows; row < rows; ++row) {
    const bool is_draw = drawn != nullptr && wins[row] == 0 && drawn[row] != 0;
    winners[row] = is_draw ? Winner::draw : by_truth[std::size_t{wins[row] != 0}];
  }
}

std::optional<Label> FormulaLabeller::label_unbuilt(const Environment& point, Quantity quantity) {
  return starts_.tells(quantity) && meets_conditions(starts_, point) ? read(starts_, point, quantity) : std::nullopt;
}

std::optional<Label> label_of_move(FormulaLabeller& labeller, const eval::Instance& instance,
                                   const eval::Successor& successor, Quantity quantity, Player mover) {
  if (!successor.splits && !instance.rules->scored)
    return labeller.label(point_of(instance, successor.position), quantity);
  const eval::ValueDomain& domain = eval::working_domain(*instance.rules, quantity);
  std::vector<Label> next;
  for (const eval::Position& part : successor.splits ? std::span(successor.parts) : std::span(&successor.position, 1)) {
    const std::optional<Label> label = labeller.label(point_of(instance, part), domain.quantity);
    if (!label) return std::nullopt;
    next.push_back(*label);
  }
  if (domain == eval::canonical_forms) {
    Int sum = 0;
    for (const Label& part : next) {
      if (__builtin_add_overflow(sum, part.number, &sum)) return std::nullopt;
    }
    return domain.of_number(sum, other(mover));
  }
  try {
    return domain.of_move(next, successor.gain, mover, {});
  } catch (const Error&) {  // an overflow
    return std::nullopt;
  }
}

}  // namespace backsolve::formula
