#include "formula/learn/mex_pairs.hpp"

#include "engines/graph/graph.hpp"
#include "eval/interpreter.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "formula/symbolic.hpp"
#include "proof/mex_pairs.hpp"

namespace backsolve::formula {
namespace {

constexpr Int largest_first_partner = 24;
constexpr Slice::Checks effort_to_find_a_partner{300};

// Where the heaps are A(n) and B(n). Nothing if a `def` hides a function that says so.
std::optional<lang::Expr> at_mex_pair(const lang::Rules& rules, Int s, Int t) {
  const std::vector<Tree> heaps{make_variable(rules, rules.first_state), make_variable(rules, rules.first_state + 1)};
  const Tree least = call(lang::Op::min, heaps);
  const Tree excess = call(lang::Op::max, heaps) - s * least;
  const std::optional<Tree> term = prelude_call(rules, "mex_sequence", {t == 1 ? excess : excess / t, s, t});
  if (!term) return std::nullopt;
  const Tree is_indexed = t == 1 ? excess >= 0 : excess >= 0 && excess % t == 0;
  const lang::Expr test = (is_indexed && least == *term).expr;
  return as_printed(rules, test, true) == test ? std::optional(test) : std::nullopt;
}

// B(1), which is s + t, if the losses with a heap of 1 or 2 are as they must be; else 0.
Int first_partner(const Context& context, Scope scope) try {
  const lang::Slot first = context.rules->first_state;
  scope.fixed.values[first] = scope.fixed.values[first + 1] = 0;
  const auto instance = eval::instantiate(context.rules, scope.fixed, context.budget);
  eval::Interpreter interpreter(instance, context.budget);
  const engine::Offer offer =
      graph::offer({.instance = instance, .purpose = engine::Purpose::many, .budget = &context.budget});
  const std::unique_ptr<engine::Engine> table = std::get<engine::Plan>(offer).start();
  const auto is_lost = [&](Int a, Int b) {
    const eval::Position position{{a, b}};
    return interpreter.is_legal(position) && table->label({&position, 1}).front().winner == Winner::second;
  };
  Int found = 0;
  within_effort(context.budget, effort_to_find_a_partner, [&] {
    Int partner = 0;
    while (partner < largest_first_partner && !is_lost(1, partner)) ++partner;
    if (partner > 2 && is_lost(partner, 1) && is_lost(2, 2 * partner)) found = partner;
  });
  return found;
} catch (const Error& error) {
  if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
  return 0;
}

}  // namespace

std::optional<ClosedForm> find_mex_pairs(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  const bool is_on_two = rules.first_local == rules.first_state + 2 && free_lists(rules, scope).empty() &&
                         scope.free == std::vector{rules.first_state, rules.first_state + 1};
  if (!is_on_two || scope.quantity != Quantity::outcome || rules.no_grundy || rules.has_parts) return std::nullopt;
  const Int partner = first_partner(context, scope);
  if (partner == 0) return std::nullopt;
  const std::optional<ir::Model> model = model_of(context, scope);
  for (Int s = 2; model && s < partner; ++s) {
    const std::optional<lang::Expr> is_lost = at_mex_pair(rules, s, partner - s);
    if (!is_lost || !proof::loses_at_mex_pairs(*model, s, partner - s, context.budget)) continue;
    ClosedForm form{.scope = scope, .formula = {other(scope.turn()), *is_lost}, .evidence = {.status = Status::proved}};
    Scope whole = scope;
    whole.given = lang::make_truth(true);
    form.certificate = mirrored(rules, whole, form.formula);
    return form;
  }
  return std::nullopt;
}

}  // namespace backsolve::formula
