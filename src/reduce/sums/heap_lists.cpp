#include "reduce/sums/heap_lists.hpp"

#include "base/effort.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/plain_wording.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/picks.hpp"
#include "reduce/analysis/wording.hpp"
#include "reduce/draft.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int most_final_heaps = 8;
constexpr Slice::Checks effort_on_final_heaps{10};

void drop_last_sorting(Block& body, const Expr& list) {
  if (body.empty() || body.back().action != Action::assign || body.back().targets != std::vector{list}) return;
  Expr& value = body.back().values[0];
  while (value.op == Op::sort || value.op == Op::reverse) value = Expr(value.operands[0]);
  if (value == list) body.pop_back();
}

// What a condition says of each item, which `item` stands for.
Expr demand_on_items(const Expr& condition, const Expr& list, const Expr& item) {
  const bool is_negated = condition.op == Op::logical_not;
  const Expr& fold = is_negated ? condition.operands[0] : condition;
  if (fold.op == (is_negated ? Op::any : Op::all) && is_map_in_place(fold.operands[0], list.slot)) {
    const std::vector<Expr>& clauses = fold.operands[0].operands;
    const Expr local = make_local(clauses[0].binds[0]);
    const Expr own = clauses[0].operands[0] == list ? local : make_node(Op::index, list, local);
    const Expr test = with_part_replaced(clauses[1], own, item);
    return is_negated ? make_not(test) : test;
  }
  const bool is_cap = (fold.op == Op::equal || fold.op == Op::less || fold.op == Op::less_equal) && !is_negated &&
                      fold.operands[0] == make_node(Op::list_max, list);
  return is_cap ? make_node(fold.op == Op::less ? Op::less : Op::less_equal, item, fold.operands[1]) : Expr{};
}

// Whether the condition holds only where each item is one of a few least, none of which has a move.
bool leaves_no_move(const Expr& condition, const Expr& list, const Rules& of_item) {
  Draft draft(of_item);
  draft.remove_unread_parameters();
  const std::shared_ptr<const Rules> rules = std::move(draft).finish("").rules;
  const Expr item = make_variable(of_item, list.slot);
  const std::optional<Expr>& least = of_item.variables[list.slot].type.items.low;
  if (rules->first_state > rules->first_parameter || !least || least->op != Op::number) return false;
  Inequalities facts;
  facts.assume(demand_on_items(condition, list, item));
  Budget budget;
  bool holds = false;
  try {
    within_effort(budget, effort_on_final_heaps, [&] {
      eval::Interpreter interpreter(eval::instantiate(rules, {}, budget), budget);
      for (Int above = 0; above < most_final_heaps && !holds; ++above) {
        const Expr heap = make_simple(Op::add, *least, above);
        if (heap.op != Op::number || !interpreter.ending({{heap.number}})) return;
        holds = facts.shows_ordered(item, heap);
      }
    });
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
  }
  return holds;
}

}  // namespace

PassResult heap_list_pass(const Rules& old) {
  if (!has_sums(old) || old.first_local != old.first_state + 1) return {};
  const Expr list = make_variable(old, old.first_state);
  if (list.shape.depth != 1 || !is_blocked(rules_of_an_item(old))) return {};
  Rules rules = simplified_rules(in_plain_wording(old).value_or(old));
  pick_by_index(rules, list.slot);
  unify_wording(rules, list.slot);
  for (Move& move : rules.moves) drop_last_sorting(move.body, list);
  const std::vector<lang::Ending> endings = rules.endings;
  std::erase_if(rules.endings, ends_early);
  const ItemRules item = rules_of_an_item(rules);
  if (is_blocked(item)) return {};
  for (const lang::Ending& ending : endings) {
    if (!ends_early(ending) || (!old.no_grundy && leaves_no_move(ending.condition, list, *std::get<0>(item)))) continue;
    rules.endings.insert(rules.endings.begin(), ending);
  }
  if (is_blocked(rules_of_an_item(rules))) return {};
  rules.measure.reset();
  return Draft(rules).finish("each item of " + quoted_name(old, list.slot) + " is a game of its own");
}

}  // namespace backsolve::reduce
