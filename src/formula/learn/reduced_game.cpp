#include "formula/learn/reduced_game.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formula/exact.hpp"
#include "formula/learn/integers/integer_scopes.hpp"
#include "formula/learn/sums.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;
using lang::Slot;

constexpr std::size_t most_reduced_variables = 7;  // past which the integer learner finds nothing in good time

// Narrows `range` by a conjunct `all(x <= 3 and x >= 0 for x in list)`. False if it says anything else.
bool narrow_items(const Expr& conjunct, Slot list, eval::Range& range) {
  const Expr* map = conjunct.op == Op::all ? conjunct.operands.data() : nullptr;
  if (map == nullptr || !reduce::is_map(*map) || !is_variable(map->operands[0].operands[0], list)) return false;
  bool is_whole = true;
  for (const Expr* test : conjuncts(map->operands[1])) {
    const bool is_order = is_comparison(test->op) && test->op != Op::equal && test->op != Op::not_equal;
    const bool is_mirrored = is_order && is_variable(test->operands[1], map->operands[0].binds[0]);
    const bool is_bound = is_mirrored || (is_order && is_variable(test->operands[0], map->operands[0].binds[0]));
    const std::optional<Int> bound = is_bound ? literal_of(test->operands[is_mirrored ? 0 : 1]) : std::nullopt;
    is_whole &= bound.has_value();
    if (!bound || *bound == eval::Range{}.low || *bound == eval::Range{}.high) continue;
    const Int strict = test->op == Op::less || test->op == Op::greater ? 1 : 0;
    if ((test->op == Op::less || test->op == Op::less_equal) != is_mirrored) {
      range.high = std::min(range.high, *bound - strict);
    } else {
      range.low = std::max(range.low, *bound + strict);
    }
  }
  return is_whole;
}

// Whether the scope's condition and the types show that a condition on its free variables holds.
bool is_implied(const lang::Rules& rules, const Scope& scope, const Expr& condition) {
  const std::vector<const Expr*> known = conjuncts(scope.given);
  const auto bounds_items = [&](const Expr& wanted, Slot list) {
    const lang::Bounds& typed = rules.variables[list].type.items;
    eval::Range needed, shown;
    if (typed.low) shown.low = literal_of(*typed.low).value_or(shown.low);
    if (typed.high) shown.high = literal_of(*typed.high).value_or(shown.high);
    for (const Expr* conjunct : known) narrow_items(*conjunct, list, shown);
    return narrow_items(wanted, list, needed) && needed.low <= shown.low && shown.high <= needed.high;
  };
  return std::ranges::all_of(conjuncts(condition), [&](const Expr* wanted) {
    return is_true(*wanted) || std::ranges::any_of(known, [&](const Expr* it) { return *it == *wanted; }) ||
           std::ranges::any_of(free_lists(rules, scope), [&](Slot list) { return bounds_items(*wanted, list); });
  });
}

// A `def` of the rules may hide a function that the expression calls.
bool calls_only_built_ins(const lang::Rules& rules, const Expr& expr) {
  bool holds = true;
  for_each_node(expr, [&](const Expr& node) {
    const std::string name(node.callee.empty() ? about(node.op).name : node.callee);
    if ((!is_call(node.op) && node.callee.empty()) || !print::has_word(rules.source->text, name)) return;
    Expr call = node;
    for (std::size_t at = 0; at < (node.callee.empty() ? call.operands.size() : call.binds.size()); ++at) {
      call.operands[at] = call.operands[at].shape.depth > 0 ? lang::make_list({1}) : lang::make_number(1);
    }
    const std::optional<Expr> read = as_printed(rules, call, false);
    holds &= read && read->op == node.op && read->callee == node.callee;
  });
  return holds;
}

// The number, where it is the length of a list and the scope's condition gives that.
Expr pinned(Expr start, const Scope& scope) {
  for (const Expr* conjunct : conjuncts(scope.given)) {
    const bool gives_it = start.op == Op::len && conjunct->op == Op::equal && conjunct->operands[0] == start;
    if (gives_it && conjunct->operands[1].op == Op::number) return conjunct->operands[1];
  }
  return start;
}

FormulaTree put_values(FormulaTree formula, const reduce::Substitution& values) {
  return rewritten(std::move(formula),
                   [&](const Expr& part) { return without_places(reduce::with_values(part, values)); });
}

}  // namespace

ReducedGame::ReducedGame(const Context& context, Scope scope, reduce::Reduction reduction)
    : outer_(context),
      inner_{reduction.rules, context.budget},
      outer_scope_(std::move(scope)),
      inner_scope_{.quantity = outer_scope_.quantity},
      reduction_(std::move(reduction)) {
  const lang::Rules& rules = *inner_.rules;
  const reduce::Substitution values = reduce::start_values(*outer_.rules, outer_scope_.fixed, outer_scope_.free);
  inner_scope_.fixed = {std::vector<std::optional<Value>>(rules.first_local), outer_scope_.fixed.turn};
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const Expr& start =
        starts_.emplace_back(pinned(reduce::with_values(reduction_.images[slot], values), outer_scope_));
    if (slot < rules.first_parameter) continue;
    if (reduce::free_slots(start).empty())
      inner_scope_.fixed.values[slot] = evaluate_exactly(*outer_.rules, start, {}, context.budget);
    if (!inner_scope_.fixed.values[slot]) inner_scope_.free.push_back(slot);
  }
  if (outer_scope_.is_free(lang::turn_slot)) inner_scope_.free.push_back(lang::turn_slot);
  std::vector<Expr> kept;
  for (const Expr* conjunct : conjuncts(outer_scope_.given)) {
    if (Expr copy = reduce::with_values(*conjunct, values); lower(copy)) kept.push_back(std::move(copy));
  }
  inner_scope_.given = conjoin(kept);
}

std::optional<ReducedGame> ReducedGame::of(const Context& context, const Scope& scope, reduce::MovePasses move_passes) {
  const lang::Rules& rules = *context.rules;
  const reduce::Substitution values = reduce::start_values(rules, scope.fixed, scope.free);
  const auto has_images = [&](const reduce::Reduction& candidate) {
    return is_implied(rules, scope, reduce::with_values(candidate.condition, values));
  };
  std::optional<reduce::Reduction> reduction = reduce::reduce_symbolically(context.rules, has_images, move_passes);
  if (!reduction) return std::nullopt;
  ReducedGame game(context, scope, std::move(*reduction));
  const std::size_t variables = game.scope().free.size();
  if (variables == 0 || variables > most_reduced_variables) return std::nullopt;
  if (integer_learner_refusal(game.context(), game.scope()) && !game.is_new_sum()) return std::nullopt;
  return game;
}

bool ReducedGame::is_new_sum() const { return item_game(inner_, inner_scope_) && !item_game(outer_, outer_scope_); }

// The expression is in the scope's free variables. Each part that is the image of a start becomes that variable.
bool ReducedGame::lower(Expr& expr) const {
  for (const Slot slot : inner_scope_.free) {
    const reduce::Offset image = slot == lang::turn_slot ? reduce::Offset{} : reduce::split_offset(starts_[slot]);
    if (image.core == nullptr || expr != *image.core) continue;
    expr = make_variable(*inner_.rules, slot);
    if (image.offset != 0) expr = reduce::make_simple(Op::subtract, expr, image.offset);
    return true;
  }
  if (expr.op == Op::variable) return expr.slot >= outer_.rules->first_local;
  return std::ranges::all_of(expr.operands, [&](Expr& operand) { return lower(operand); });
}

std::optional<FormulaTree> ReducedGame::lowered(const FormulaTree& claim) const {
  FormulaTree copy = put_values(claim, reduce::start_values(*outer_.rules, outer_scope_.fixed, outer_scope_.free));
  for (auto* part : {&copy.when, &copy.draw, &copy.value}) {
    if (*part && !lower(**part)) return std::nullopt;
  }
  return copy;
}

std::optional<CertificateTree> ReducedGame::lifted(const CertificateTree& certificate) const {
  const lang::Rules& rules = *inner_.rules;
  for (Slot slot = 0; slot < rules.first_state; ++slot) {
    if (reduce::reads_position(*outer_.rules, reduction_.images[slot])) return std::nullopt;
  }
  const Expr invariant = lang::conjoin({given_of_parameters(rules, inner_scope_), certificate.invariant});
  return CertificateTree{certificate.quantity, put_values(certificate.formula, reduction_.images),
                         lang::without_places(lang::conjoin({reduce::with_values(reduction_.condition, {}),
                                                             reduce::with_values(invariant, reduction_.images)}))};
}

std::optional<ClosedForm> ReducedGame::lifted(const ClosedForm& form) const {
  const lang::Rules& rules = *outer_.rules;
  if (!form.is_found() || form.formula.parts().empty()) return std::nullopt;
  const FormulaTree built = put_values(form.formula, starts_);
  const auto is_printable = [&](const Expr* part) { return calls_only_built_ins(rules, *part); };
  const auto formula = std::ranges::all_of(built.parts(), is_printable) ? as_printed(rules, built) : std::nullopt;
  if (!formula) return std::nullopt;
  ClosedForm outer{.scope = outer_scope_, .formula = *formula, .evidence = form.evidence, .theorem = form.theorem};
  // A move may lead from a position to one that is the sum of several images, and has none of its own.
  const bool splits_anew = inner_.rules->has_parts && !rules.has_parts;
  if (form.certificate && !splits_anew) outer.certificate = lifted(*form.certificate);
  outer.theorem_note = fmt::format("Below, the rules are reduced: {}.", reduction_.summary);
  for (Slot slot = inner_.rules->first_state; slot < inner_.rules->first_local; ++slot) {
    outer.theorem_note += fmt::format("\n  {} is {}", inner_.rules->name_in(slot),
                                      print::expression_text(rules, reduce::with_values(reduction_.images[slot], {})));
  }
  return outer;
}

}  // namespace backsolve::formula
