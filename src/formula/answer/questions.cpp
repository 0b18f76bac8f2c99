#include "formula/answer/questions.hpp"

#include <algorithm>

#include "formula/answer/constraints.hpp"
#include "formula/learn/integers/integer_scopes.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "formula/syntax.hpp"
#include "reduce/algebra/expressions.hpp"
#include "reduce/items/bag.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_fixed_items = 32;
constexpr std::size_t most_items_of_one_length = 5;
constexpr Int small_parameter = 64;
constexpr Int largest_fixed_parameter = 10'000;

bool is_set(const eval::Given& given, lang::Slot slot) { return slot < given.values.size() && given.values[slot]; }

bool is_within(const Value& value, Int most) {
  if (!value.is_list()) return value.number() >= -most && value.number() <= most;
  if (value.size() > most_fixed_items) return false;
  for (std::size_t index = 0; index < value.size(); ++index) {
    if (!is_within(value.at(index), most)) return false;
  }
  return true;
}

enum class Fixing : std::uint8_t { lists, all };

// Nothing where a parameter is too large for a sample to show its effect.
std::optional<Scope> fix_parameters(const lang::Rules& rules, Scope scope, const Environment& point, Fixing fixing,
                                    Int most) {
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    if (!scope.is_free(slot) || (fixing == Fixing::lists && !point[slot].is_list())) continue;
    if (!is_within(point[slot], most)) return std::nullopt;
    std::erase(scope.free, slot);
    scope.fixed.values[slot] = point[slot];
  }
  return scope;
}

// The part of the scope whose lists are as long as the point's, where those are few items.
std::optional<Scope> fix_lengths(const lang::Rules& rules, Scope scope, const Environment& point) {
  std::size_t items = 0;
  for (const lang::Slot slot : free_lists(rules, scope)) {
    if (rules.variables[slot].type.dimensions[0].exact) continue;
    items += point[slot].size();
    scope.given =
        lang::conjoin({scope.given, has_length(make_variable(rules, slot), static_cast<Int>(point[slot].size()))});
  }
  return items > 0 && items <= most_items_of_one_length ? std::optional(scope) : std::nullopt;
}

// The part of the scope where each long list is as far from a parameter in length as the point's is, which is by one at
// most. Rules that run to `n` over a list of any length would fail in the rest.
std::optional<Scope> tie_lengths(const lang::Rules& rules, Scope scope, const Environment& point) {
  std::vector<lang::Expr> ties;
  for (const lang::Slot list : free_lists(rules, scope)) {
    const auto length = static_cast<Int>(point[list].size());
    if (rules.variables[list].type.dimensions[0].exact || point[list].size() <= most_fixed_items) continue;
    for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
      const Int number = point[slot].number();
      if (!scope.is_free(slot) || point[slot].is_list() || number < length - 1 || number > length + 1) continue;
      ties.push_back(
          make_operation(lang::Op::equal, {make_operation(lang::Op::len, {make_variable(rules, list)}),
                                           lang::make_sum({{1, make_variable(rules, slot)}}, length - number)}));
    }
  }
  scope.given = lang::conjoin({scope.given, conjoin(ties)});
  return ties.empty() ? std::nullopt : std::optional(scope);
}

// The part of the scope where no row is empty or opens with 0, if that is so of the point's. Rules over the digits of
// numbers take it for granted.
std::optional<Scope> with_rows_of_digits(const Context& context, Scope scope, const Environment& point) {
  using lang::Op;
  const lang::Rules& rules = *context.rules;
  const auto is_numeral = [](const lang::Expr& row) { return (length(row) > 0 && at(row, 0) != 0).expr; };
  for (const lang::Slot slot : free_lists(rules, scope)) {
    const lang::Type& type = rules.variables[slot].type;
    if (type.dimensions.size() != 2 || type.dimensions[1].exact || !type.items.high || scope.tree) continue;
    const lang::Expr test = make_operation(Op::all, {make_comprehension(make_variable(rules, slot), is_numeral)});
    if (type.flavour != lang::Flavour::integer || !Expression(rules, test).holds(point, context.budget)) continue;
    scope.given = lang::conjoin({scope.given, test});
    return scope;
  }
  return std::nullopt;
}

// The part of the scope whose free lists have the few values that their defaults or the `contest` block give them.
std::optional<Scope> with_small_items(const lang::Rules& rules, Scope scope) {
  if (free_lists(rules, scope).empty()) return std::nullopt;
  const reduce::PassResult result = reduce::small_items_pass(rules);
  const auto* narrowed = std::get_if<reduce::Reduction>(&result);
  if (narrowed == nullptr) return std::nullopt;
  scope.given = narrowed->condition;
  return scope;
}

double size_of(const lang::Rules& rules, const lang::Expr& expr, const Environment& point, Budget& budget) {
  const auto size = [&](const lang::Expr& part) { return size_of(rules, part, point, budget); };
  const auto number = [&](const lang::Expr& part) {
    return static_cast<double>(evaluate_exactly(rules, part, point, budget).value_or(0).number());
  };
  const auto& operands = expr.operands;
  if (is_range(expr)) return std::max(0.0, number(operands[1]) - number(operands[0]));
  if (expr.op == lang::Op::repeat) {
    const auto [list, times] = reduce::list_and_times(expr);
    return size(list) * number(times);
  }
  const bool multiplies = expr.op == lang::Op::comprehension;
  if (!multiplies && expr.op != lang::Op::list && expr.op != lang::Op::join && expr.op != lang::Op::each) return 1;
  double total = multiplies ? 1 : 0;
  for (const lang::Expr& operand : operands) total = multiplies ? total * size(operand) : total + size(operand);
  return total;
}

}  // namespace

Scope ScopeChooser::plain_scope(Quantity quantity) const {
  const lang::Rules& rules = *context_.rules;
  Scope scope{.quantity = quantity};
  scope.fixed.values.resize(rules.first_local);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    if (!rules.variables[slot].initial) scope.free.push_back(slot);
  }
  return scope;
}

Scope ScopeChooser::widest_scope(const Environment& point, const eval::Given& given, Quantity quantity,
                                 bool is_built) const {
  const lang::Rules& rules = *context_.rules;
  Scope scope = plain_scope(quantity);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    const std::optional<lang::Expr>& initial = rules.variables[slot].initial;
    if (!initial) continue;
    // No sample reaches a large default, such as that of `state n: nat = 1e18`.
    const bool is_constant = initial->shape.depth == 0 && reads_only_before(*initial, rules.first_parameter);
    const bool is_large = is_built && is_constant && !is_within(point[slot], small_parameter);
    if (is_set(given, slot) || is_large ||
        (is_built && evaluate_exactly(rules, *initial, point, context_.budget) != point[slot])) {
      scope.free.push_back(slot);
    }
  }
  std::sort(scope.free.begin(), scope.free.end());
  if (point.turn != Player::first) scope.fixed.turn = point.turn;
  return scope;
}

std::vector<ScopeChooser::Constraint> ScopeChooser::constraints_of_contest() const {
  const lang::Rules& rules = *context_.rules;
  std::vector<Constraint> constraints;
  const auto add = [&](const lang::Expr& condition, bool is_limit) {
    constraints.push_back({condition, Expression(rules, condition), *reduce::free_slots(condition).rbegin(), is_limit});
  };
  std::vector<lang::Expr> limits;
  for (const auto& [condition, kind, is_certain] : contest_inputs(rules).bounds) {
    if (kind == ContestBound::Kind::shape) add(condition, false);
    if (kind == ContestBound::Kind::limit) limits.push_back(condition);
  }
  try {
    for (const lang::Expr& limit : limits_that_matter(context_, plain_scope(Quantity::outcome), limits))
      add(limit, true);
  } catch (const Error& error) {
    // A default that the block replaces may be at fault.
    if (error.fault != Fault::usage && error.fault != Fault::rules) throw;
  }
  return constraints;
}

// Those that hold here, and that are limits or read only slots below `end`.
lang::Expr ScopeChooser::constraints_at(const Environment& point, const Scope& scope, lang::Slot end) {
  if (!constraints_) constraints_ = constraints_of_contest();
  std::vector<lang::Expr> holding;
  for (Constraint& constraint : *constraints_) {
    const bool is_wanted = (constraint.is_limit || constraint.last_read < end) && scope.is_free(constraint.last_read);
    if (is_wanted && constraint.test.holds(point, context_.budget)) holding.push_back(constraint.condition);
  }
  return conjoin(holding);
}

std::vector<Scope> ScopeChooser::scopes_for(const Environment& point, const eval::Given& given, Quantity quantity,
                                            bool from_contest, bool is_built) {
  const lang::Rules& rules = *context_.rules;
  Scope widest = widest_scope(point, given, quantity, is_built);
  std::vector<Scope> scopes;
  const auto add = [&](std::optional<Scope> scope) {
    if (!scope || scope->free.empty()) return;
    // A condition on a few integers of the state does not survive a move, so it cannot help a proof.
    const bool takes_all = is_built && !free_lists(rules, *scope).empty();
    const lang::Expr hints = from_contest
                                 ? constraints_at(point, *scope, takes_all ? rules.first_local : rules.first_state)
                                 : lang::make_truth(true);
    scope->given = lang::conjoin({hints, scope->given});
    const auto is_same = [&](const Scope& other) { return key_of(rules, other) == key_of(rules, *scope); };
    if (std::none_of(scopes.begin(), scopes.end(), is_same)) scopes.push_back(std::move(*scope));
  };
  // Small items let a bag be counted.
  if (const std::optional<Scope> small = is_built ? with_small_items(rules, widest) : std::nullopt) {
    if (Expression(rules, small->given).holds(point, context_.budget)) add(small);
  }
  // A lone question is best served by its own small parameters, while a contest's may change with every test.
  if (!from_contest && is_built) add(fix_parameters(rules, widest, point, Fixing::all, small_parameter));
  const std::optional<Scope> numeric = fix_parameters(rules, widest, point, Fixing::lists, largest_fixed_parameter);
  add(numeric);
  if (is_built) add(fix_parameters(rules, widest, point, Fixing::all, largest_fixed_parameter));
  for (const lang::Slot slot : free_lists(rules, widest)) {
    const std::optional<TreeForm> form =
        rules.variables[slot].shape.depth == 2 ? tree_form_of(point[slot]) : std::nullopt;
    if (form) std::tie(widest.tree, widest.tree_form) = std::pair(slot, *form);
  }
  if (!numeric || from_contest) add(widest);
  if (from_contest && is_built) add(tie_lengths(rules, widest, point));
  if (from_contest && is_built) add(with_rows_of_digits(context_, widest, point));
  if (numeric && is_built) add(fix_lengths(rules, *numeric, point));
  return scopes;
}

double default_size(const lang::Rules& rules, const Environment& point, const eval::Given& given, Budget& budget) {
  double total = 0;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const std::optional<lang::Expr>& initial = rules.variables[slot].initial;
    if (initial && !is_set(given, slot)) total += size_of(rules, *initial, point, budget);
  }
  return total;
}

}  // namespace backsolve::formula
