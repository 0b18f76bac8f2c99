#include "reduce/items/totals.hpp"

#include <algorithm>

#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/intervals.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

class TotalWriter {
 public:
  TotalWriter(const Rules& rules, Slot list) : old_(rules), list_(make_variable(rules, list)), draft_(rules) {}

  PassResult write() && {
    edit_each_rule(draft_.rules, [this](Expr& expr) { edit_each_node(expr, [this](Expr& it) { read_total(it); }); });
    for (Move& move : draft_.rules.moves) edit_each_statement(move.body, [this](Statement& it) { add_to_totals(it); });
    if (totals_.empty() || reads(draft_.rules, list_.slot) || !draft_.drop_hints_about({list_.slot})) return {};
    draft_.remove(list_.slot);
    Reduction reduction = std::move(draft_).finish("of " + quoted_name(old_, list_.slot) + ", only totals are held");
    reduction.origins = same_moves(old_);
    return reduction;
  }

 private:
  void read_total(Expr& expr) {
    if ((expr.op != Op::len && expr.op != Op::sum && expr.op != Op::list_xor) || expr.operands[0] != list_) return;
    if (!totals_.contains(expr.op)) {
      const lang::Variable& list = old_.variables[list_.slot];
      const bool is_natural = expr.op == Op::len || admits_none_below(list.type.items, 0);
      const lang::Type type = integer_type(is_natural ? std::optional(make_number(0)) : std::nullopt, {});
      totals_[expr.op] = draft_.add_state(std::string(about(expr.op).name) + "_of_" + list.name, type, expr);
    }
    expr = totals_[expr.op];
  }

  // Nothing unless the statement only adds items, at either end.
  std::optional<Expr> added_by(const Statement& statement) const {
    if (statement.targets != std::vector{list_}) return std::nullopt;
    const Expr& value = statement.values[0];
    if (statement.action == Action::update) return statement.op == Op::join ? std::optional(value) : std::nullopt;
    if (value.op != Op::join || std::ranges::count(value.operands, list_) == 0) return std::nullopt;
    return value.operands[value.operands[0] == list_ ? 1 : 0];
  }

  void add_to_totals(Statement& statement) const {
    const std::optional<Expr> added = added_by(statement);
    if (!added) return;
    statement = {.span = statement.span};
    for (const auto& [op, total] : totals_) {
      statement.targets.push_back(total);
      statement.values.push_back(
          make_simple(op == Op::list_xor ? Op::bit_xor : Op::add, {total, make_simple(op, {*added})}));
    }
  }

  const Rules& old_;
  Expr list_;
  Draft draft_;
  std::map<Op, Expr> totals_;
};

}  // namespace

PassResult totals_pass(const Rules& old) {
  for (const Slot slot : changing_flat_lists(old)) {
    const lang::Type& type = old.variables[slot].type;
    if (type.dimensions[0].length.high || !type.choices.empty()) continue;
    Rules rules = simplified_rules(old);
    PassResult made = TotalWriter(rules, slot).write();
    if (is_nothing(made)) continue;
    if (const Intervals intervals(rules); intervals.keeps_low(slot) && intervals.keeps_high(slot)) return made;
  }
  return {};
}

}  // namespace backsolve::reduce
