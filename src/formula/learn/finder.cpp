#include "formula/learn/finder.hpp"

#include "formula/formula_labeller.hpp"
#include "formula/learn/check/checker.hpp"
#include "formula/learn/integers/integer_scopes.hpp"
#include "formula/learn/known_result.hpp"
#include "formula/learn/lists/list_learner.hpp"
#include "formula/learn/lists/short_lengths.hpp"
#include "formula/learn/mex_pairs.hpp"
#include "formula/learn/mirror.hpp"
#include "formula/learn/periodic.hpp"
#include "formula/learn/reduced_game.hpp"
#include "formula/learn/sizes.hpp"
#include "formula/learn/sums.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t short_period = 32;  // values, up to which an expression may say it better
constexpr Slice::Checks effort_on_reduced_rules = steps_in(15);
constexpr Slice::Checks effort_on_a_record = steps_in(7);  // the list learner must get its turn

// For a scope that the integer learner takes. Only a report needs a period: the heap engine answers from its own.
ClosedForm find_over_integers(const Context& context, const Scope& scope, Aim aim) {
  const bool splits = context.rules->has_parts;
  const bool wants_period = aim == Aim::report && (splits || scope.quantity == Quantity::grundy);
  std::optional<ClosedForm> periodic = wants_period ? find_periodic(context, scope) : std::nullopt;
  if (periodic && (splits || periodic->periodicity->values.size() > short_period)) return std::move(*periodic);
  ClosedForm form = check_far_out(context, learn_integers(context, scope), Comparer::Kind::formula);
  if (!periodic) return form;
  if (form.evidence.status != Status::proved) return std::move(*periodic);
  form.periodicity = std::move(periodic->periodicity);
  return form;
}

void spell_out_period(const lang::Rules& rules, ClosedForm& form) {
  if (!form.periodicity || !form.formula.parts().empty()) return;
  const std::optional<lang::Expr>& low = rules.variables[rules.first_state].type.items.low;
  form.formula.value = expression_of(rules, *form.periodicity, low ? literal_of(*low).value_or(0) : 0);
}

std::optional<ClosedForm> find_sum_of(const std::optional<ItemGame>& game, const Context& context, const Scope& scope,
                                      Aim aim, std::optional<Slice::Checks> effort) {
  if (!game) return std::nullopt;
  const Context inner{game->rules, context.budget};
  ClosedForm item;
  const auto find = [&] {
    if (!integer_learner_refusal(inner, game->scope)) item = find_over_integers(inner, game->scope, aim);
  };
  try {
    if (effort) {
      within_effort(context.budget, *effort, find);
    } else {
      find();
    }
  } catch (const Error& error) {
    // An item that can repeat has no Grundy value, and yet the list has a winner.
    if (error.fault != Fault::rules) throw;
  }
  if (!item.is_found()) return std::nullopt;
  spell_out_period(*game->rules, item);
  return sum_of_items(*context.rules, scope, *game, item);
}

std::optional<ClosedForm> find_sum(const Context& context, const Scope& scope, Aim aim) {
  if (const std::optional<ItemGame> heap = item_game(context, scope)) return find_sum_of(heap, context, scope, aim, {});
  return find_sum_of(record_game(context, scope), context, scope, aim, effort_on_a_record);
}

// Only the integer learner labels positions with numbers, and nothing else tests a formula for them.
ClosedForm learn_numbers(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim = {}) {
  if (const std::optional<std::string> refusal = integer_learner_refusal(context, scope)) {
    return nothing_found(scope,
                         "a formula for values needs a few integers, or a list of independent items: " + *refusal);
  }
  ClosedForm form = learn_integers(context, scope, claim);
  if (form.evidence.status == Status::checked) form.evidence.reach += "; it was not tested one move deep";
  return form;
}

// For a list of independent items in a partisan game. It is found only if every item's value is a number.
std::optional<ClosedForm> find_sum_of_numbers(const Context& context, const Scope& scope) {
  if (!has_formulas(*context.rules, Quantity::canonical)) return std::nullopt;
  const std::optional<ItemGame> game = item_game(context, scope, Quantity::canonical);
  if (!game) return std::nullopt;
  const Context inner{game->rules, context.budget};
  try {
    if (integer_learner_refusal(inner, game->scope)) return std::nullopt;
    const ClosedForm item = learn_numbers(inner, game->scope);
    if (item.is_found()) return sum_of_items(*context.rules, scope, *game, item);
    return nothing_found(scope, "for one item, " + item.evidence.reason);
  } catch (const Error& error) {
    // An item alone reaches positions that the list may not.
    if (error.fault != Fault::rules) throw;
    return std::nullopt;
  }
}

// What a theorem proves of the whole scope. Where only a sum of numbers can answer, it is given however sure it is.
std::optional<ClosedForm> find_by_theorem(const Context& context, const Scope& scope) {
  std::optional<ClosedForm> sum = find_sum_of_numbers(context, scope);
  if (sum && (sum->evidence.status == Status::proved || needs_numbers(*context.rules, scope.quantity))) return sum;
  std::optional<ClosedForm> mirror = find_by_mirror(context, scope);
  return mirror ? mirror : find_mex_pairs(context, scope);
}

// Whether the claim is the formula of a sum, in one of the ways to say that it is 0 or is not.
bool restates(const lang::Rules& rules, const FormulaTree& claim, const ClosedForm& sum) {
  const auto says = [&](lang::Op relation) {
    return as_printed(rules, *claim.when, true) ==
           as_printed(rules, make_operation(relation, *sum.certificate->formula.value, 0), true);
  };
  if (!as_printed(rules, claim)) return false;
  if (claim.value) return as_printed(rules, *claim.value, false) == as_printed(rules, *sum.formula.value, false);
  if (!claim.when) return false;
  return claim.player != sum.formula.player ? says(lang::Op::equal)
                                            : says(lang::Op::not_equal) || says(lang::Op::greater);
}

// The reduced rules are a few integers, or else a sum of items.
ClosedForm find_in_reduced(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim) {
  if (integer_learner_refusal(context, scope)) {
    std::optional<ClosedForm> sum = find_sum(context, scope, claim ? Aim::answers : Aim::report);
    return sum && (!claim || restates(*context.rules, *claim, *sum)) ? std::move(*sum) : ClosedForm{};
  }
  if (std::optional<ClosedForm> periodic =
          context.rules->has_parts && !claim ? find_periodic(context, scope) : std::nullopt) {
    spell_out_period(*context.rules, *periodic);
    return std::move(*periodic);
  }
  return check_far_out(context, learn_integers(context, scope, claim),
                       claim ? Comparer::Kind::claim : Comparer::Kind::formula);
}

// Nothing unless the reduced rules give a formula, or bear the claim out.
std::optional<ClosedForm> find_and_lift(const Context& context, const Scope& scope, const FormulaTree* claim,
                                        reduce::MovePasses move_passes) {
  std::optional<ClosedForm> form;
  const auto work = [&] {
    const std::optional<ReducedGame> game = ReducedGame::of(context, scope, move_passes);
    const std::optional<FormulaTree> lowered = game && claim != nullptr ? game->lowered(*claim) : std::nullopt;
    if (!game || (claim != nullptr && !lowered)) return;
    form = game->lifted(find_in_reduced(game->context(), game->scope(), lowered));
  };
  try {
    within_effort(context.budget, effort_on_reduced_rules, work);
  } catch (const Error& error) {
    // The fault may be at a position that is the image of no start.
    if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
  }
  if (form && claim != nullptr) form->formula = *claim;
  return form;
}

// Window and binders may leave rules that the integer learner takes, where it refuses those as written.
ClosedForm or_with_move_passes(const Context& context, const Scope& scope, ClosedForm form, const FormulaTree* claim) {
  const Status status = form.evidence.status;
  if (status == Status::proved || status == Status::refuted || !integer_learner_refusal(context, scope)) return form;
  std::optional<ClosedForm> other = find_and_lift(context, scope, claim, reduce::MovePasses::taken);
  return other && (other->evidence.status == Status::proved || !form.is_found()) ? std::move(*other) : std::move(form);
}

std::optional<ClosedForm> find_reduced(const Context& context, const Scope& scope, const FormulaTree* claim = nullptr) {
  std::optional<ClosedForm> form = find_and_lift(context, scope, claim, reduce::MovePasses::left_out);
  // Short of a proof, the rules as written may yet give one.
  if (!form || form->evidence.status == Status::proved) return form;
  if (!integer_learner_refusal(context, scope)) return std::nullopt;
  if (claim != nullptr || free_lists(*context.rules, scope).empty()) return form;
  ClosedForm of_lists = learn_proved_lists(context, scope);
  return of_lists.evidence.status == Status::proved ? of_lists : form;
}

}  // namespace

void check_starts(const Context& context, const Scope& scope) {
  const std::optional<ItemGame> game = item_game(context, scope);
  if (!game) return check_defaults(context, scope);
  check_defaults({game->rules, context.budget}, game->scope);
  // The game of one item has no ending such as `max(a) == 0`, which fails on an empty list.
  if (const std::optional<Start> shortest = StartSampler(context, scope).draw(0, {})) {
    eval::Interpreter(shortest->instance, context.budget).ending(shortest->position);
  }
}

ClosedForm find_closed_form(const Context& context, const Scope& scope, Aim aim) {
  if (std::optional<ClosedForm> known = find_by_theorem(context, scope)) {
    return known->is_found() ? restated(context, std::move(*known)) : std::move(*known);
  }
  if (needs_numbers(*context.rules, scope.quantity)) return learn_numbers(context, scope);
  std::optional<ClosedForm> sum = find_sum(context, scope, aim);
  if (sum && sum->evidence.status == Status::proved) return std::move(*sum);
  if (std::optional<ClosedForm> reduced = find_reduced(context, scope)) return std::move(*reduced);
  const std::optional<std::string> refusal = integer_learner_refusal(context, scope);
  if (!refusal) {
    ClosedForm form = find_over_integers(context, scope, aim);
    return form.is_found() || !sum ? std::move(form) : std::move(*sum);
  }
  if (!sum) sum = find_sum_of(repeated_item_game(context, scope), context, scope, aim, effort_on_a_record);
  if (sum) return std::move(*sum);
  const bool needs_proof = aim == Aim::proved_answers;
  ClosedForm form = needs_proof           ? learn_proved_lists(context, scope)
                    : aim == Aim::answers ? learn_trusted_lists(context, scope)
                                          : learn_lists(context, scope);
  form = or_with_move_passes(context, scope, std::move(form), nullptr);
  if (form.evidence.status == Status::proved) return form;
  if (!form.is_found()) return needs_proof ? form : find_by_sizes(context, scope).value_or(form);
  if (free_lists(*context.rules, scope).empty()) form.evidence.reason = *refusal;
  try_short_lengths(context, as_claim(form.formula), aim == Aim::report, form);
  if (form.evidence.status != Status::refuted) return form;
  return nothing_found(scope, "what fits the starts that were tried is false of a larger one");
}

ClosedForm judge_claim(const Context& context, const Scope& scope, const FormulaTree& claim) {
  const bool is_of_numbers = needs_numbers(*context.rules, scope.quantity);
  if (std::optional<ClosedForm> known = find_by_theorem(context, scope); known && known->is_found()) {
    ClosedForm form = judged_by(context, std::move(*known), claim);
    if (form.evidence.status != Status::unknown || is_of_numbers) return form;
  }
  if (is_of_numbers) return learn_numbers(context, scope, claim);
  if (std::optional<ClosedForm> reduced = find_reduced(context, scope, &claim)) return std::move(*reduced);
  if (!integer_learner_refusal(context, scope))
    return check_far_out(context, learn_integers(context, scope, claim), Comparer::Kind::claim);
  std::optional<ClosedForm> sum = find_sum(context, scope, Aim::answers);
  if (sum && sum->evidence.status == Status::proved && restates(*context.rules, claim, *sum)) return std::move(*sum);
  ClosedForm form = or_with_move_passes(context, scope, learn_lists(context, scope, claim), &claim);
  if (form.evidence.status == Status::proved) return form;
  if (form.evidence.status == Status::unknown) form = find_by_sizes(context, scope, claim).value_or(form);
  if (form.evidence.status != Status::refuted) try_short_lengths(context, claim, true, form);
  return form;
}

}  // namespace backsolve::formula
