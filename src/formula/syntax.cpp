#include "formula/syntax.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

bool is_turn(const Expr& expr) { return expr.op == Op::turn || expr.op == Op::opponent; }

}  // namespace

std::vector<lang::Slot> length_setters(const lang::Rules& rules) {
  std::set<lang::Slot> setters;
  const auto add = [&](const Expr& size) {
    for (const lang::Slot slot : reduce::free_slots(size)) {
      const bool is_settable = slot >= rules.first_parameter && slot < rules.first_local;
      if (is_settable && rules.variables[slot].shape.depth == 0) setters.insert(slot);
    }
  };
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    for (const lang::Dimension& dimension : variable.type.dimensions) {
      if (dimension.length.low) add(*dimension.length.low);
    }
    if (!variable.initial || variable.shape.depth == 0) continue;
    for_each_node(*variable.initial, [&](const Expr& node) {
      if (is_range(node)) add(node);
      if (node.op == Op::repeat) add(reduce::list_and_times(node).second);
    });
  }
  return {setters.begin(), setters.end()};
}

bool reads_only_before(const Expr& expr, lang::Slot end) {
  const reduce::Slots slots = reduce::free_slots(expr);
  return slots.empty() || *slots.rbegin() < end;
}

std::vector<lang::Slot> argument_slots(const lang::Move& move) {
  std::vector<lang::Slot> slots;
  for (const Expr& binder : move.binders) slots.insert(slots.end(), binder.binds.begin(), binder.binds.end());
  return slots;
}

std::string move_text(const lang::Rules& rules, std::size_t move, const std::vector<Expr>& arguments) {
  std::vector<std::string> texts;
  for (const Expr& argument : arguments) texts.push_back(print::expression_text(rules, argument));
  return rules.moves[move].name + (texts.empty() ? "" : "(" + join(texts, ", ") + ")");
}

std::vector<const Expr*> conjuncts(const Expr& condition) {
  if (condition.op != Op::logical_and) return {&condition};
  std::vector<const Expr*> all = conjuncts(condition.operands[0]);
  for (const Expr* conjunct : conjuncts(condition.operands[1])) all.push_back(conjunct);
  return all;
}

std::optional<Int> literal_of(const Expr& expr) {
  if (expr.op == Op::number) return expr.number;
  const bool negated = expr.op == Op::negate && expr.operands[0].op == Op::number && expr.operands[0].number >= 0;
  return negated ? std::optional(-expr.operands[0].number) : std::nullopt;
}

void collect_integers(const Value& value, std::vector<Int>& integers) {
  if (!value.is_list()) return integers.push_back(value.number());
  for (std::size_t index = 0; index < value.size(); ++index) collect_integers(value.at(index), integers);
}

void collect_literals(const Expr& expr, lang::Flavour flavour, const std::vector<Value>& fixed,
                      std::vector<Int>& literals) {
  for_each_node(expr, [&](const Expr& node) {
    if (node.shape.flavour != flavour) return;
    if (node.op == Op::number) literals.push_back(node.number);
    if (node.op == Op::literal) collect_integers(node.literal, literals);
    if (node.op == Op::variable && node.slot < fixed.size()) collect_integers(fixed[node.slot], literals);
  });
}

std::vector<Int> literals_of(const lang::Rules& rules, lang::Flavour flavour, const std::vector<Value>& fixed) {
  std::vector<Int> literals;
  for_each_rule(rules, [&](const Expr& rule) { collect_literals(rule, flavour, fixed, literals); });
  std::sort(literals.begin(), literals.end());
  literals.erase(std::unique(literals.begin(), literals.end()), literals.end());
  return literals;
}

bool treats_players_alike(const lang::Rules& rules) {
  if (rules.mover || rules.endless_winner) return false;
  if (std::any_of(rules.moves.begin(), rules.moves.end(), [](const lang::Move& move) { return move.by; })) return false;
  int turns = 0;
  for_each_node(rules, [&](const Expr& it) { turns += is_turn(it); });
  for (const lang::Ending& ending : rules.endings) {
    if (ending.verdict == lang::Verdict::payoff && literal_of(ending.value) != 0) return false;
    if (ending.verdict == lang::Verdict::win && !is_turn(ending.value)) return false;
    if (ending.verdict == lang::Verdict::win) --turns;
  }
  return turns == 0;
}

}  // namespace backsolve::formula
