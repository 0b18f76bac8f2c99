#include "reduce/items/item_tests.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/intervals.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_item_tests = 3;

// Rewrites each condition on one item and the parameters as a look at one bit of the item.
class ItemTestFinder {
 public:
  ItemTestFinder(Rules& rules, Slot list) : rules_(rules), list_(list) {}

  // False where an item is read in some other way.
  bool run() {
    for (Move& move : rules_.moves) {
      edit_head(move, 0, [this](Expr& expr) { rewrite(expr); });
      edit_each_statement(move.body, [this](Statement& statement) { rewrite(statement); });
    }
    for (Expr& condition : rules_.legal) rewrite(condition);
    if (rules_.mover) rewrite(*rules_.mover);
    for (lang::Ending& ending : rules_.endings) {
      rewrite(ending.condition);
      rewrite(ending.value);
    }
    return holds_ && !tests.empty() && tests.size() <= most_item_tests;
  }

  std::vector<Expr> tests;  // of the item in `argument_slot`

 private:
  bool is_some_items(const Expr& expr) const {
    const bool is_part = expr.op == Op::slice || expr.op == Op::remove || expr.op == Op::reverse;
    if (expr.op == Op::join) return is_some_items(expr.operands[0]) && is_some_items(expr.operands[1]);
    return is_part ? is_some_items(expr.operands[0]) : is_variable(expr, list_);
  }

  bool is_item(const Expr& expr) const {
    if (expr.op == Op::variable) return items_.contains(expr.slot);
    return expr.op == Op::index && is_some_items(expr.operands[0]);
  }

  // Only the places in a part of the list, or of an item, need rewriting.
  void rewrite_places(Expr& expr) {
    for (Expr& operand : expr.operands) operand.shape.depth > 0 ? rewrite_places(operand) : rewrite(operand);
  }

  // Puts the argument in place of the first item that it meets, and of all that are the same.
  void take_item(Expr& expr, std::optional<Expr>& item) const {
    if (is_item(expr) && expr == item.value_or(expr)) {
      item = std::exchange(expr, make_local(argument_slot));
    }
    for (Expr& operand : expr.operands) take_item(operand, item);
  }

  bool rewrite_test(Expr& expr) {
    if (!is_condition(expr)) return false;
    Expr test = expr;
    std::optional<Expr> item;
    take_item(test, item);
    const auto is_free_here = [&](Slot slot) { return free_slots(expr).contains(slot); };
    if (!item || !is_fixed(rules_, test, {argument_slot}) || may_fault(test) ||
        !std::ranges::all_of(free_slots(*item), is_free_here)) {
      return false;
    }
    const auto bit = std::ranges::find(tests, test) - tests.begin();
    if (bit == std::ssize(tests)) tests.push_back(std::move(test));
    rewrite_places(*item);
    const Int mask = Int{1} << std::min<Int>(bit, most_item_tests);
    expr = make_operation(Op::not_equal, make_operation(Op::bit_and, std::move(*item), mask), 0);
    return true;
  }

  void rewrite(Expr& expr) {
    if (!holds_ || rewrite_test(expr)) return;
    if ((expr.op == Op::len || (expr.op == Op::each && !expr.unpack)) && is_some_items(expr.operands[0])) {
      items_.insert(expr.binds.begin(), expr.binds.end());
      return rewrite_places(expr);
    }
    holds_ = !is_item(expr) && !is_variable(expr, list_);
    for (Expr& operand : expr.operands) rewrite(operand);
  }

  void rewrite(Statement& statement) {
    for (std::size_t at = 0; at < statement.values.size(); ++at) {
      Expr& value = statement.values[at];
      const bool is_new_list = is_paired_assignment(statement) && is_variable(statement.targets[at], list_);
      (is_new_list && is_some_items(value)) ? rewrite_places(value) : rewrite(value);
    }
    for (Expr& target : statement.targets) {
      if (!is_variable(target, list_)) rewrite(target);
    }
  }

  Rules& rules_;
  Slot list_;
  Slots items_;  // the locals that take the list's items
  bool holds_ = true;
};

// Whether the type admits more integers than that.
bool admits_more_than(const lang::Type& type, Int count) {
  if (!type.choices.empty()) return std::ssize(type.choices) > count;
  const lang::Bounds& items = type.items;
  if (!items.low || !items.high || items.low->op != Op::number || items.high->op != Op::number) return true;
  return items.high->number / 2 - items.low->number / 2 > count / 2;
}

}  // namespace

PassResult item_tests_pass(const Rules& old) {
  for (const Slot list : changing_flat_lists(old)) {
    if (!is_only_rearranged(old, list)) continue;
    Rules rules = simplified_rules(old);
    ItemTestFinder finder(rules, list);
    if (!finder.run()) continue;
    const Int classes = Int{1} << finder.tests.size();
    Draft draft(rules);
    if (!admits_more_than(rules.variables[list].type, classes) || !draft.drop_hints_about({list})) continue;
    const auto results_for = [&](const Expr& item) {
      std::vector<std::pair<Int, Expr>> bits;
      for (const Expr& test : finder.tests)
        bits.emplace_back(Int{1} << bits.size(), substitute(test, argument_slot, item));
      return lang::make_sum(bits);
    };
    draft.set_image(list, make_comprehension(make_variable(rules, list), results_for));
    lang::Variable& variable = draft.rules.variables[list];
    variable.type = {.items = {make_number(0), make_number(classes - 1)}, .dimensions = variable.type.dimensions};
    variable.shape.flavour = lang::Flavour::integer;
    draft.remove_unread_parameters();
    Reduction reduction = std::move(draft).finish("an item of " + quoted_name(old, list) + " matters only through " +
                                                  counted(finder.tests.size(), "condition"));
    reduction.origins = same_moves_over_ranges(old);
    return reduction;
  }
  return {};
}

}  // namespace backsolve::reduce
