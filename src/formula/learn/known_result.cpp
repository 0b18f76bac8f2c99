#include "formula/learn/known_result.hpp"

#include <algorithm>

#include "formula/learn/check/sampler.hpp"
#include "formula/learn/integers/integer_scopes.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::formula {
namespace {

constexpr Slice::Checks effort_to_shorten = steps_in(3);

// Works out items and sums of lists that are written out.
lang::Expr with_lists_opened(lang::Expr expr) {
  for (lang::Expr& operand : expr.operands) operand = with_lists_opened(std::move(operand));
  if (expr.op == lang::Op::index && expr.operands[0].op == lang::Op::list) {
    const auto place = static_cast<std::size_t>(literal_of(expr.operands[1]).value_or(-1));
    if (place < expr.operands[0].operands.size()) return expr.operands[0].operands[place];
  }
  if (expr.op != lang::Op::sum) return expr;
  const lang::Expr& items = expr.operands[0];
  const bool is_mapped = reduce::is_map(items);
  const lang::Expr& list = is_mapped ? items.operands[0].operands[0] : items;
  if (list.op != lang::Op::list) return expr;
  std::vector<std::pair<Int, lang::Expr>> terms;
  for (const lang::Expr& item : list.operands) {
    terms.emplace_back(
        1, is_mapped ? with_lists_opened(substitute(items.operands[1], items.operands[0].binds[0], item)) : item);
  }
  return make_sum(terms);
}

lang::Expr at_starts_of(const lang::Rules& rules, const Scope& scope, lang::Expr expr) {
  return with_lists_opened(with_start_values(rules, scope, rules.first_parameter, std::move(expr)));
}

// What the integer learner makes of a game that ends at once, and that the first player wins where the condition
// holds. Its starts include those of the scope.
ClosedForm learn_condition(const Context& context, Scope scope, const lang::Expr& condition,
                           const std::optional<FormulaTree>& claim) try {
  if (!free_lists(*context.rules, scope).empty()) return {};
  const auto rules = std::make_shared<lang::Rules>(*context.rules);
  const lang::Phrase phrase = phrase_of(*rules, condition);
  rules->variables.resize(std::max<std::size_t>(rules->variables.size(), phrase.frame_size));
  const auto player = [](Int number) { return lang::make_number(number, lang::Flavour::player); };
  rules->endings = {{.value = player(0), .condition = phrase.expr},
                    {.value = player(1), .condition = lang::make_truth(true)}};
  rules->moves.clear();
  rules->legal.clear();
  rules->symmetries.clear();
  rules->measure.reset();
  rules->has_parts = false;
  rules->not_impartial = rules->no_grundy = rules->no_canonical = lang::Obstacle{};
  scope.given = at_starts_of(*context.rules, scope, scope.given);
  scope.quantity = Quantity::outcome;
  for (lang::Slot slot = rules->first_state; slot < rules->first_local; ++slot) {
    if (scope.is_free(slot)) continue;
    const lang::Expr zero = lang::make_number(0);
    rules->variables[slot] = {rules->variables[slot].name, lang::Role::state, {}, {.items = {zero, zero}}, zero};
    scope.fixed.values[slot].reset();
  }
  const Context plain{rules, context.budget};
  return integer_learner_refusal(plain, scope) ? ClosedForm{} : learn_integers(plain, scope, claim);
} catch (const Error& error) {
  // The condition may have no value at a start that the game does not have.
  if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
  return {};
}

lang::Expr agreement_of(const FormulaTree& truth, const FormulaTree& claim) {
  const auto is_same = [](const lang::Expr& one, const lang::Expr& other) {
    return make_operation(lang::Op::equal, {make_not(one), make_not(other)});
  };
  if (claim.value) {
    return make_operation(lang::Op::equal, {lang::make_sum({{truth.denominator, *claim.value}}),
                                            lang::make_sum({{claim.denominator, *truth.value}})});
  }
  return lang::conjoin(
      {claim.when ? is_same(*claim.when, truth.wins(claim.player)) : lang::make_truth(true),
       claim.draw ? is_same(*claim.draw, truth.draw.value_or(lang::make_truth(false))) : lang::make_truth(true)});
}

FormulaTree at_starts_of(const lang::Rules& rules, const Scope& scope, FormulaTree formula) {
  return rewritten(std::move(formula), [&](lang::Expr part) { return at_starts_of(rules, scope, std::move(part)); });
}

}  // namespace

ClosedForm restated(const Context& context, ClosedForm form) {
  const lang::Rules& rules = *context.rules;
  const std::optional<FormulaTree> printed = as_printed(rules, at_starts_of(rules, form.scope, form.formula));
  if (!printed) return nothing_found(form.scope, "a `def` hides a function that the formula needs");
  form.formula = *printed;
  // The learner knows nothing of the prelude, so it could prove no other words for a call of it.
  const auto calls_prelude = [](const lang::Expr& node) { return !node.callee.empty(); };
  if (!form.formula.when || find_node(*form.formula.when, calls_prelude) != nullptr) return form;
  ClosedForm other;
  within_effort(context.budget, effort_to_shorten,
                [&] { other = learn_condition(context, form.scope, form.formula.wins(Player::first), {}); });
  const auto length = [&](const ClosedForm& it) { return print::condition_text(rules, *it.formula.when).size(); };
  if (other.evidence.status == Status::proved && length(other) < length(form)) form.formula = other.formula;
  return form;
}

ClosedForm judged_by(const Context& context, ClosedForm form, const FormulaTree& claim) {
  const lang::Rules& rules = *context.rules;
  const FormulaTree truth = at_starts_of(rules, form.scope, std::exchange(form.formula, claim));
  const FormulaTree said = at_starts_of(rules, form.scope, claim);
  if (const auto printed = as_printed(rules, said); printed && printed == as_printed(rules, truth)) return form;
  ClosedForm verdict =
      learn_condition(context, form.scope, agreement_of(truth, said), FormulaTree{.when = lang::make_truth(true)});
  if (verdict.evidence.status == Status::proved) return form;
  if (verdict.counterexample) {
    eval::Given start = form.scope.fixed;
    for (const lang::Slot slot : form.scope.free) {
      if (slot == lang::turn_slot) start.turn = verdict.counterexample->turn;
      if (slot != lang::turn_slot) start.values[slot] = verdict.counterexample->values[slot];
    }
    if (StartSampler(context, form.scope).start_at(start)) {
      return {.scope = form.scope, .formula = claim, .evidence = {.status = Status::refuted}, .counterexample = start};
    }
  }
  return nothing_found(form.scope,
                       "it could not be shown to agree with the formula that is proved, which `formula` prints");
}

}  // namespace backsolve::formula
