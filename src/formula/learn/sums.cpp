#include "formula/learn/sums.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "formula/symbolic.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"
#include "reduce/algebra/walk.hpp"
#include "reduce/passes/composite.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

// Whether the rules, a type, a default or `given` reads the parameter.
bool matters(const lang::Rules& rules, const Scope& scope, lang::Slot parameter) {
  bool is_read = false;
  const auto look = [&](const Expr& expr) { is_read |= reduce::reads(expr, parameter); };
  for_each_rule(rules, look);
  look(scope.given);
  for (lang::Variable variable : rules.variables) {
    if (variable.initial) look(*variable.initial);
    reduce::edit_each_bound(variable.type, look);
  }
  return is_read;
}

// An ending such as `sum(piles) == 0` changes nothing only if an item of 0 has no move anyway.
bool is_stuck_at_zero(const ItemGame& game, Budget& budget) {
  std::optional<ir::Model> model = model_of({game.rules, budget}, game.scope);
  if (!model) return false;
  ir::Terms& terms = model->terms;
  const ir::Term is_zero = terms.both(model->assumption, terms.equal(model->cells[0].term, ir::zero));
  const ir::Term statement = terms.negation(terms.both(is_zero, has_move(*model)));
  return proof::decide(terms, statement, budget).status == Status::proved;
}

// The game whose scope has every item that the whole's may hold.
ItemGame with_scope(const lang::Rules& rules, const Scope& whole, std::shared_ptr<const lang::Rules> item,
                    std::vector<lang::Slot> lists, Quantity quantity = Quantity::grundy) {
  ItemGame game{.rules = std::move(item), .columns = std::move(lists)};
  Scope& scope = game.scope;
  const reduce::Slots columns(game.columns.begin(), game.columns.end());
  scope = {.fixed = {whole.fixed.values}, .free = game.columns, .quantity = quantity};
  for (const lang::Slot slot : whole.free) {
    if (slot < rules.first_state && !columns.contains(slot)) scope.free.push_back(slot);
  }
  std::ranges::sort(scope.free);
  for (const lang::Slot slot : columns) scope.fixed.values[slot].reset();
  const Expr of_parameters = given_of_parameters(rules, whole);
  std::vector<Expr> kept;
  for (const Expr* conjunct : conjuncts(of_parameters)) {
    if (!reduce::reads_any(*conjunct, columns)) kept.push_back(*conjunct);
  }
  scope.given = lang::conjoin(kept);
  // What only set the list's length or its default has no more say, and any value stands for all.
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    if (rules.variables[slot].shape.depth > 0) continue;
    const lang::Bounds& bounds = rules.variables[slot].type.items;
    const std::optional<Int> least = bounds.low ? literal_of(*bounds.low) : std::nullopt;
    const bool is_idle = least && (!bounds.high || literal_of(*bounds.high)) && !matters(*game.rules, scope, slot);
    if (is_idle && std::erase(scope.free, slot) > 0) scope.fixed.values[slot] = *least;
  }
  return game;
}

// The value of each item or record, as a list.
Expr values_of_items(const lang::Rules& rules, const ItemGame& game, const Expr& each) {
  const Expr list = make_variable(rules, rules.first_state);
  if (game.columns.size() == 1) {
    const auto value_of_item = [&](const Expr& local) { return substitute(each, list.slot, local); };
    return is_variable(each, list.slot) ? list : make_comprehension(list, value_of_item);
  }
  return make_comprehension(reduce::make_indices(list), [&](const Expr& index) {
    Expr value = each;
    for (const lang::Slot slot : game.columns) {
      value = substitute(std::move(value), slot, make_operation(Op::index, {make_variable(rules, slot), index}));
    }
    return value;
  });
}

// The exclusive or of the values of a list's items, where that is made of `+`, `*` and items that are written out.
// Equal items cancel in pairs, so the list is not built.
std::optional<Expr> xor_of_repeats(const Expr& list, const lang::ItemMap& value_of) {
  const std::vector<Expr>& operands = list.operands;
  if (list.op == Op::repeat) {
    const auto [items, times] = reduce::list_and_times(list);
    const std::optional<Expr> once = xor_of_repeats(items, value_of);
    if (!once) return std::nullopt;
    const Expr is_odd = (Tree(times) % 2 == 1).expr;
    return make_operation(Op::choose, {is_odd, *once, lang::make_number(0)});
  }
  if ((list.op != Op::join && list.op != Op::list) || operands.empty()) return std::nullopt;
  std::optional<Expr> total;
  for (const Expr& operand : operands) {
    const std::optional<Expr> value = list.op == Op::list ? value_of(operand) : xor_of_repeats(operand, value_of);
    if (!value) return std::nullopt;
    total = total ? make_operation(Op::bit_xor, {*total, *value}) : *value;
  }
  return total;
}

// A formula for the starts reads no state variable that has its default there.
Expr at_defaults(const lang::Rules& rules, const Scope& scope, const ItemGame& game, const Expr& each,
                 const Expr& whole) {
  const auto is_given = [&](lang::Slot slot) { return slot < rules.first_state || scope.is_free(slot); };
  if (std::ranges::all_of(reduce::free_slots(whole), is_given)) return whole;
  const reduce::Substitution values = reduce::start_values(rules, scope.fixed, scope.free);
  const auto value_of = [&](const Expr& item) { return substitute(each, rules.first_state, item); };
  const auto repeated = game.columns.size() == 1 ? xor_of_repeats(values[rules.first_state], value_of) : std::nullopt;
  return without_places(reduce::with_values(repeated.value_or(whole), values));
}

}  // namespace

std::optional<ItemGame> item_game(const Context& context, const Scope& scope, Quantity quantity) {
  const lang::Rules& rules = *context.rules;
  const bool is_xor = quantity == Quantity::grundy;
  if (is_xor && (!scope.is_free(rules.first_state) || scope.is_free(lang::turn_slot))) return std::nullopt;
  if (!is_built_in(rules, is_xor ? Op::list_xor : Op::sum)) return std::nullopt;
  auto derived = is_xor ? reduce::item_rules(rules) : reduce::rules_of_an_item(rules);
  if (derived.index() != 0) return std::nullopt;
  ItemGame game = with_scope(rules, scope, std::get<0>(std::move(derived)), {rules.first_state}, quantity);
  if (rules.endings.size() > 1 && !is_stuck_at_zero(game, context.budget)) return std::nullopt;
  return game;
}

std::optional<ItemGame> record_game(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  std::optional<reduce::RecordRules> records = reduce::record_rules(rules);
  if (!records || !records->has_one_length || scope.is_free(lang::turn_slot)) return std::nullopt;
  const bool is_one_heap = records->columns.size() == 1 && rules.variables[rules.first_state].shape.depth == 1;
  if (is_one_heap || !is_built_in(rules, Op::list_xor) || !is_built_in(rules, Op::len)) return std::nullopt;
  if (std::ranges::none_of(records->columns, [&](lang::Slot slot) { return scope.is_free(slot); })) return std::nullopt;
  return with_scope(rules, scope, std::move(records->rules), std::move(records->columns));
}

std::optional<ItemGame> repeated_item_game(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  std::optional<reduce::RecordRules> records = reduce::record_rules(rules);
  if (!records || records->columns.size() > 1 || scope.is_free(lang::turn_slot) || !is_built_in(rules, Op::list_xor))
    return std::nullopt;
  const Expr list = reduce::start_values(rules, scope.fixed, scope.free)[rules.first_state];
  if (!xor_of_repeats(list, [](const Expr&) { return Expr{}; })) return std::nullopt;
  return with_scope(rules, scope, std::move(records->rules), std::move(records->columns));
}

ClosedForm sum_of_items(const lang::Rules& rules, const Scope& scope, const ItemGame& game, const ClosedForm& item) {
  const Expr& each = *item.formula.value;
  const Quantity quantity = game.scope.quantity;
  const bool is_xor = quantity == Quantity::grundy;
  const FormulaTree whole{
      .value = make_operation(is_xor ? Op::list_xor : Op::sum, {values_of_items(rules, game, each)}),
      .denominator = item.formula.denominator};
  const Expr value = is_xor ? at_defaults(rules, scope, game, each, *whole.value) : *whole.value;
  std::vector<std::string> names;
  for (const lang::Slot slot : game.columns) names.push_back(name_of(rules, slot));
  const std::string text = print::expression_text(*game.rules, each);
  ClosedForm form{
      .scope = scope,
      .formula = {.value = value, .denominator = whole.denominator},
      .certificate = CertificateTree{quantity, whole},
      .evidence = item.evidence,
      .theorem = item.theorem,
      .theorem_note = fmt::format("Below, `{}` is one item, whose {}. Each move changes one item alone, so {}.",
                                  join(names, ", "), is_xor ? "Grundy value is " + text : "value is a number",
                                  is_xor ? "the Sprague-Grundy theorem gives the rest" : "the numbers add up")};
  if (scope.quantity != quantity) {
    const Expr is_first = scope.is_free(lang::turn_slot) ? is_turn_of(rules, Player::first)
                                                         : lang::make_truth(scope.turn() == Player::first);
    const Expr is_positive = make_operation(Op::greater, value, 0);
    const Expr is_natural = make_operation(Op::greater_equal, value, 0);
    form.formula = is_xor ? FormulaTree{scope.turn(), make_operation(Op::not_equal, value, 0)}
                   : is_first.op == Op::number
                       ? FormulaTree{.when = is_true(is_first) ? is_positive : is_natural}
                       : FormulaTree{.when = make_operation(Op::choose, {is_first, is_positive, is_natural})};
  }
  if (!form.evidence.reach.empty()) form.evidence.reach = "single items, " + form.evidence.reach;
  return form;
}

std::optional<CertificateTree> item_certificate(const lang::Rules& rules, const CertificateTree& certificate) {
  if (certificate.quantity != Quantity::grundy || !is_true(certificate.invariant)) return std::nullopt;
  const lang::Slot list = rules.first_state;
  const Expr& value = *certificate.formula.value;
  if (value.op != Op::list_xor) return std::nullopt;
  const Expr& items = value.operands[0];
  const bool is_mapped = reduce::is_map(items) && is_variable(items.operands[0].operands[0], list);
  int reads = 0;
  for_each_node(items, [&](const Expr& node) { reads += is_variable(node, list); });
  if (reads != 1 || (!is_mapped && !is_variable(items, list))) return std::nullopt;
  const Expr item{.op = Op::variable, .slot = list};
  const Expr each = is_mapped ? substitute(items.operands[1], items.operands[0].binds[0], item) : item;
  return CertificateTree{Quantity::grundy, {.value = each}};
}

}  // namespace backsolve::formula
