#include "formula/learn/integers/integer_scopes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/learn/integers/integer_learner.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr Int least_far_limit = 1000;  // the samples reach past a smaller one

bool has_exact_type(const lang::Variable& variable) {
  const std::vector<lang::Dimension>& dimensions = variable.type.dimensions;
  return std::all_of(dimensions.begin(), dimensions.end(), [](const auto& it) { return it.exact; });
}

// Nothing where it is refused.
std::optional<learn::Problem> problem_of(const Context& context, const Scope& scope) {
  auto posed = learn::Problem::pose(context, scope);
  auto* problem = std::get_if<learn::Problem>(&posed);
  return problem != nullptr ? std::optional(std::move(*problem)) : std::nullopt;
}

void add_lengths(const lang::Expr& list, const Value& shape, std::vector<lang::Expr>& conditions) {
  conditions.push_back(has_length(list, static_cast<Int>(shape.size())));
  for (std::size_t index = 0; shape.holds_lists() && index < shape.size(); ++index) {
    add_lengths(make_operation(lang::Op::index, list, static_cast<Int>(index)), shape.at(index), conditions);
  }
}

// A list whose type leaves its length open was lowered at the length of its value or default, and is proved at no
// other.
void add_open_lengths(const ir::Model& model, std::vector<lang::Expr>& conditions) {
  const lang::Rules& rules = *model.rules;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (!has_exact_type(rules.variables[slot])) {
      add_lengths(make_variable(rules, slot), model.bindings[slot].value, conditions);
    }
  }
}

// Whether the expression changes with a free variable, perhaps through the defaults of others.
bool varies(const lang::Rules& rules, const Scope& scope, const lang::Expr& expr) {
  const reduce::Slots slots = reduce::free_slots(expr);
  return std::any_of(slots.begin(), slots.end(), [&](lang::Slot slot) {
    if (slot < rules.first_parameter || slot >= rules.first_local) return false;
    return scope.is_free(slot) || (!scope.fixed.values[slot] && varies(rules, scope, *rules.variables[slot].initial));
  });
}

// A list that has one size in each game, but not the same in all the games of the scope.
std::optional<lang::Slot> list_sized_by_free_variable(const lang::Rules& rules, const Scope& scope) {
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    const lang::Variable& list = rules.variables[slot];
    const bool is_default = !scope.is_free(slot) && !scope.fixed.values[slot];
    for (const lang::Dimension& dimension : list.type.dimensions) {
      const bool is_sized = dimension.exact ? varies(rules, scope, *dimension.length.low)
                                            : is_default && varies(rules, scope, *list.initial);
      if (is_sized) return slot;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> integer_learner_refusal(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  const auto state = std::span(rules.variables).first(rules.first_local).subspan(rules.first_state);
  if (!std::all_of(state.begin(), state.end(), has_exact_type) && !is_built_in(rules, lang::Op::len)) {
    return "the rules define their own `len`";
  }
  const auto posed = learn::Problem::pose(context, scope);
  const auto* refusal = std::get_if<engine::Refusal>(&posed);
  if (refusal == nullptr) return std::nullopt;
  const std::optional<lang::Slot> list = list_sized_by_free_variable(rules, scope);
  if (!list || !learn::pinned_lengths(rules, scope).empty()) return refusal->reason;
  return fmt::format("a formula would have to cover every size of `{}`, and the prover takes one size at a time",
                     name_of(rules, *list));
}

void check_defaults(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    if (scope.is_free(slot) || scope.fixed.values[slot] || reduce::free_slots(*rules.variables[slot].initial).empty())
      continue;
    if (std::optional<learn::Problem> problem = problem_of(context, scope)) problem->check_defaults();
    return;
  }
}

std::vector<lang::Expr> limits_that_matter(const Context& context, const Scope& scope, std::vector<lang::Expr> limits) {
  const auto number_of = [](const lang::Expr& limit) {
    return limit.op == lang::Op::less_equal ? literal_of(limit.operands[1]).value_or(0) : 0;
  };
  std::erase_if(limits, [&](const lang::Expr& limit) { return number_of(limit) < least_far_limit; });
  if (limits.empty() || !free_lists(*context.rules, scope).empty()) return {};
  const std::optional<learn::Problem> problem = problem_of(context, scope);
  const Int largest = problem && !problem->constants.empty() ? problem->constants.back() : 0;
  std::erase_if(limits, [&](const lang::Expr& limit) { return number_of(limit) > largest; });
  return limits;
}

ClosedForm learn_integers(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim,
                          proof::Effort most_effort) {
  const lang::Rules& rules = *context.rules;
  auto posed = learn::Problem::pose(context, scope);
  if (const auto* refusal = std::get_if<engine::Refusal>(&posed)) return nothing_found(scope, refusal->reason);
  learn::Finding finding = learn::find(std::get<learn::Problem>(posed), claim, most_effort);
  ClosedForm form{.scope = scope,
                  .formula = claim.value_or(finding.formula),
                  .evidence = {.status = finding.status, .reason = finding.reason},
                  .theorem = finding.theorem,
                  .counterexample = std::move(finding.counterexample),
                  .first_losses = std::move(finding.first_losses)};
  if (finding.status == Status::proved) {
    std::vector<lang::Expr> conditions;
    for (const auto& [slot, length] : learn::pinned_lengths(rules, scope)) {
      conditions.push_back(has_length(make_variable(rules, slot), length));
    }
    add_open_lengths(finding.theorem->model, conditions);
    conditions.push_back(finding.certificate.invariant);
    form.certificate = finding.certificate;
    form.certificate->invariant = conjoin(conditions);
  } else if (finding.status == Status::checked) {
    form.evidence.positions = finding.matched;
    form.evidence.reach = "numbers up to " + format_count(static_cast<double>(finding.reach));
    form.evidence.reach += finding.smallest > 0 ? fmt::format("; the {} smallest starts are among them",
                                                              format_count(static_cast<double>(finding.smallest)))
                                                : "; the smallest starts could not be listed";
    if (finding.matched_all) form.evidence = {.status = Status::proved};
    if (!claim) form.certificate = mirrored(rules, scope, form.formula);
  }
  return form;
}

Scope with_length(const lang::Rules& rules, Scope scope, Int length) {
  std::vector<lang::Expr> conditions{scope.given};
  for (const lang::Slot slot : free_lists(rules, scope)) {
    if (!rules.variables[slot].type.dimensions[0].exact) {
      conditions.push_back(has_length(make_variable(rules, slot), length));
    }
  }
  scope.given = conjoin(conditions);
  for (const lang::Slot slot : length_setters(rules)) {
    if (std::erase(scope.free, slot) > 0) scope.fixed.values[slot] = length;
  }
  return scope;
}

}  // namespace backsolve::formula
