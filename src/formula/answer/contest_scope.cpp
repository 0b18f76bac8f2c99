#include "formula/answer/contest_scope.hpp"

#include <algorithm>

#include "eval/interpreter.hpp"
#include "formula/formula_labeller.hpp"
#include "formula/learn/integers/integer_scopes.hpp"
#include "formula/learn/sums.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr Slice::Checks effort_to_restate{60'000};

Scope narrowed(Scope scope, std::vector<lang::Expr> conditions) {
  conditions.insert(conditions.begin(), scope.given);
  scope.given = conjoin(conditions);
  return scope;
}

// Unknown where the rules or the formula are at fault in that scope, or it has no start.
ClosedForm unless_at_fault(FunctionRef<ClosedForm()> work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.fault != Fault::usage && error.fault != Fault::rules) throw;
  }
  return {};
}

bool is_proved(const ClosedForm& form) { return form.evidence.status == Status::proved; }

}  // namespace

ContestScope::ContestScope(const Context& context, Scope asked, const ContestInputs& inputs)
    : context_(context), unbounded_(std::move(asked)) {
  for (const lang::Slot slot : inputs.set) {
    const bool is_fixed = slot == lang::turn_slot ? unbounded_.fixed.turn || context.rules->mover
                                                  : unbounded_.fixed.values[slot].has_value();
    if (is_fixed || unbounded_.is_free(slot)) continue;
    unbounded_.free.insert(std::ranges::upper_bound(unbounded_.free, slot), slot);
  }
  if (unbounded_.fixed.turn == Player::first) unbounded_.fixed.turn.reset();
  std::vector<lang::Expr> shapes;
  for (const auto& [condition, kind, is_certain] : inputs.bounds) {
    if (is_certain &&
        std::ranges::any_of(reduce::free_slots(condition), [&](auto slot) { return unbounded_.is_free(slot); })) {
      (kind == ContestBound::Kind::limit ? limits_ : shapes).push_back(condition);
    }
  }
  bounded_ = narrowed(unbounded_, shapes);
  if (inputs.tree && bounded_.is_free(inputs.tree->first)) std::tie(bounded_.tree, bounded_.tree_form) = *inputs.tree;
}

lang::Expr ContestScope::bounds_in(const Scope& scope) const {
  const std::vector<const lang::Expr*> asked = conjuncts(unbounded_.given);
  std::vector<lang::Expr> bounds;
  for (const lang::Expr* bound : conjuncts(scope.given)) {
    if (std::ranges::none_of(asked, [&](const lang::Expr* it) { return *it == *bound; })) bounds.push_back(*bound);
  }
  return conjoin(bounds);
}

std::vector<lang::Expr> ContestScope::limits_broken_at(const eval::Given& start) const {
  std::vector<lang::Expr> broken = limits_;
  if (broken.empty()) return broken;
  const auto instance = eval::instantiate(context_.rules, start, context_.budget);
  const eval::Position position = eval::Interpreter(instance, context_.budget).start(start);
  std::erase_if(broken, [&](const lang::Expr& limit) {
    return Expression(*context_.rules, limit).holds(point_of(*instance, position), context_.budget);
  });
  return broken;
}

// Settings or `--given` may leave no start inside the bounds. The user then means those outside.
ClosedForm ContestScope::in_bounds(Find work) const {
  const Scope scope = narrowed(bounded_, limits_that_matter(context_, bounded_, limits_));
  try {
    return work(scope);
  } catch (const Error& error) {
    if (error.fault != Fault::usage || !has_bounds(scope)) throw;
  }
  return work(unbounded_);
}

// Restates a form without the bounds, if it is as sure there. A limit stays, since it was taken for a reason.
void ContestScope::widen(const FormulaTree& claim, Judge judge, ClosedForm& form) const {
  std::vector<lang::Expr> taken;
  for (const lang::Expr* bound : conjuncts(form.scope.given)) {
    if (std::ranges::count(limits_, *bound) > 0) taken.push_back(*bound);
  }
  const Scope scope = narrowed(unbounded_, taken);
  if (key_of(*context_.rules, scope) == key_of(*context_.rules, form.scope)) return;
  ClosedForm wider;
  work_in_slice(context_.budget, effort_to_restate,
                [&] { wider = unless_at_fault([&] { return judge(scope, claim); }); });
  if (!wider.is_found() || (is_proved(form) && !is_proved(wider))) return;
  wider.formula = std::move(form.formula);
  wider.periodicity = std::move(form.periodicity);
  form = std::move(wider);
}

void ContestScope::find(Find find, Judge judge, ClosedForm& form) const {
  // A sum of items is found for every item, and a bound must not take a game from the prover.
  const bool goes_unbounded_first =
      has_bounds(bounded_) && (item_game(context_, unbounded_) || (integer_learner_refusal(context_, bounded_) &&
                                                                   !integer_learner_refusal(context_, unbounded_)));
  if (goes_unbounded_first) form = unless_at_fault([&] { return find(unbounded_); });
  if (goes_unbounded_first && form.is_found()) return;
  form = in_bounds(find);
  if (form.periodicity && !form.formula.value) {
    form.scope = unbounded_;  // a period is proved for every heap
  } else if (form.is_found()) {
    widen(as_claim(form.formula), judge, form);
  }
}

void ContestScope::judge(const FormulaTree& claim, Judge judge, ClosedForm& form) const {
  ClosedForm judged = in_bounds([&](const Scope& scope) { return judge(scope, claim); });
  while (judged.counterexample) {
    const Scope limited = narrowed(judged.scope, limits_broken_at(*judged.counterexample));
    if (limited.given == judged.scope.given) break;
    ClosedForm next = unless_at_fault([&] { return judge(limited, claim); });
    if (next.scope.free.empty()) break;
    judged = std::move(next);
  }
  form = std::move(judged);
  if (form.is_found()) widen(claim, judge, form);
}

}  // namespace backsolve::formula
