#include "reduce/analysis/intervals.hpp"

#include <algorithm>

#include "reduce/algebra/walk.hpp"

namespace backsolve::reduce {
namespace {

constexpr Interval no_integers{no_high, no_low};
constexpr std::size_t most_known_items = 16;

Interval negated(Interval range) { return ir::interval_of(Op::subtract, {0, 0}, range); }
Interval shifted(Interval range, Int step) { return ir::interval_of(Op::add, range, {step, step}); }

Interval of_arithmetic(Op op, Interval left, Interval right) {
  if (left.low > left.high || right.low > right.high) return {};
  return op == Op::negate ? negated(left) : ir::interval_of(op, left, right);
}

// The operators whose result holds only integers of their first operand.
bool selects_items(Op op) {
  using enum Op;
  const auto ops = {index, slice, sort, reverse, remove, product, list_min, list_max, each};
  return std::ranges::count(ops, op) > 0;
}

bool rearranges(const Expr& value, Slot list) {
  if (value.op == Op::join || value.op == Op::choose) {
    return rearranges(value.operands.end()[-2], list) && rearranges(value.operands.back(), list);
  }
  const bool keeps_items = selects_items(value.op) && value.shape.depth == value.operands[0].shape.depth;
  return keeps_items ? rearranges(value.operands[0], list) : is_variable(value, list);
}

// The values of x for which `x op y` can hold, or can fail, for some y in `other`.
Interval satisfying(Op op, bool holds, Interval other) {
  const Interval below{no_low, other.high}, above{other.low, no_high};
  if (op == Op::equal || op == Op::not_equal) return holds == (op == Op::equal) ? other : Interval{};
  const bool is_strict = holds == (op == Op::less || op == Op::greater);
  const bool is_below = holds == (op == Op::less || op == Op::less_equal);
  const Int step = is_strict ? (is_below ? -1 : 1) : 0;
  return shifted(is_below ? below : above, step);
}

}  // namespace

Intervals::Intervals(const Rules& rules) : rules_(rules) {
  Known legal;
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    const Interval initial = variable.initial ? visit(*variable.initial, legal) : Interval{};
    Interval range = slot < rules.first_parameter ? initial : Interval{};
    if (variable.type.items.low) range.low = visit(*variable.type.items.low, legal).low;
    if (variable.type.items.high) range.high = visit(*variable.type.items.high, legal).high;
    if (!variable.type.choices.empty()) range = ir::interval_of(Value::list_of(variable.type.choices));
    legal.variables[slot] = range;
  }
  for (const Expr& condition : rules.legal) visit(condition, legal);
  if (rules.mover) visit(*rules.mover, legal);
  for (const lang::Ending& ending : rules.endings) {
    visit(ending.condition, legal);
    visit(ending.value, legal);
  }
  for (const Move& move : rules.moves) {
    Known known = legal;
    for (const Expr& binder : move.binders) visit(binder, known);
    if (move.by) visit(*move.by, known);
    if (move.guard) {
      visit(*move.guard, known);
      assume(*move.guard, true, known);
    }
    run(move.body, known);
    if (!move.splits) arrive(known);
  }
}

Interval Intervals::of(const Expr& expr) const {
  const auto found = ranges_.find(&expr);
  return found == ranges_.end() ? Interval{} : found->second;
}

bool Intervals::keeps_low(Slot slot) const {
  const std::optional<Expr>& low = rules_.variables[slot].type.items.low;
  if (!low || !arrivals_.contains(slot) || is_only_rearranged(rules_, slot)) return true;
  return low->op == Op::number && arrivals_.at(slot).low >= low->number;
}

bool Intervals::keeps_high(Slot slot) const {
  const std::optional<Expr>& high = rules_.variables[slot].type.items.high;
  if (!high || !arrivals_.contains(slot) || is_only_rearranged(rules_, slot)) return true;
  return high->op == Op::number && arrivals_.at(slot).high <= high->number;
}

Interval Intervals::visit(const Expr& expr, Known& known) {
  Interval range = visit_node(expr, known);
  if (expr.op == Op::index) {
    for (const auto& [item, bounds] : known.items) range = *item == expr ? meet(range, bounds) : range;
  }
  return ranges_[&expr] = is_flag(expr.op) ? Interval{0, 1} : range;
}

Interval Intervals::visit_node(const Expr& expr, Known& known) {
  const Op op = expr.op;
  if (op == Op::number) return {expr.number, expr.number};
  if (op == Op::literal) return ir::interval_of(expr.literal);
  if (op == Op::variable) return known.variables.contains(expr.slot) ? known.variables[expr.slot] : Interval{};
  if (op == Op::turn || op == Op::opponent || op == Op::stuck) return {0, 1};
  std::vector<Interval> ranges;
  for (const Expr& operand : expr.operands) {
    const std::size_t at = ranges.size();
    ranges.push_back(visit(operand, known));
    if (op == Op::let && at < expr.binds.size()) known.variables[expr.binds[at]] = ranges[at];
  }
  if (op == Op::each) {
    for (const Slot slot : expr.binds) known.variables[slot] = ranges[0];
  }
  if (selects_items(op)) return ranges[0];
  if (op == Op::let || op == Op::comprehension) return ranges.back();
  if (op == Op::repeat) return ranges[expr.operands[0].shape.depth > 0 ? 0 : 1];
  if (op == Op::range) return {ranges[0].low, ranges[1].high};
  if (op == Op::range_below) return {ranges[0].low, shifted(ranges[1], -1).high};
  if (op == Op::divisors) return {1, ranges[0].high};
  if (op == Op::len || op == Op::count) return {0};
  if (op == Op::sum || op == Op::list_xor) return ranges[0].low >= 0 ? Interval{0} : Interval{};
  const bool compares_lists = family_of(op) == lang::Family::extreme && expr.shape.depth > 0;
  if (op == Op::choose || op == Op::list || op == Op::join || compares_lists) {
    Interval all = no_integers;
    for (std::size_t at = op == Op::choose ? 1 : 0; at < ranges.size(); ++at) all = hull(all, ranges[at]);
    return all;
  }
  if (!is_arithmetic(op)) return {};
  Interval result = ranges.size() == 1 ? of_arithmetic(op, ranges[0], ranges[0]) : ranges[0];
  for (std::size_t at = 1; at < ranges.size(); ++at) result = of_arithmetic(op, result, ranges[at]);
  return result;
}

// The condition has just been visited.
void Intervals::assume(const Expr& condition, bool holds, Known& known) const {
  if (condition.op == Op::logical_not) return assume(condition.operands[0], !holds, known);
  if (condition.op == (holds ? Op::logical_and : Op::logical_or)) {
    for (const Expr& operand : condition.operands) assume(operand, holds, known);
  }
  const auto narrow = [&](const Expr& term, Interval range) {
    range = meet(range, of(term));
    if (term.op == Op::variable) known.variables[term.slot] = range;
    if (term.op == Op::index && known.items.size() < most_known_items) known.items.emplace_back(&term, range);
  };
  if (!is_comparison(condition.op) || condition.operands[0].shape.depth > 0) return;
  const Expr &left = condition.operands[0], &right = condition.operands[1];
  narrow(left, satisfying(condition.op, holds, of(right)));
  narrow(right, negated(satisfying(condition.op, holds, negated(of(left)))));
}

void Intervals::assign(const Statement& statement, Known& known) {
  std::vector<Interval> values;
  for (const Expr& value : statement.values) values.push_back(visit(value, known));
  values.resize(statement.targets.size(), values.front());
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Expr& target = statement.targets[at];
    visit(target, known);
    const Expr& root = root_of(target);
    const bool is_update = statement.action == Action::update;
    if (is_update && is_numeric(statement.op)) values[at] = {};
    const Interval range = is_update || &root != &target ? hull(of(root), values[at]) : values[at];
    if (root.op == Op::variable) known.variables[root.slot] = range;
    known.items.clear();
  }
}

void Intervals::run(const Block& block, Known& known) {
  for (const Statement& statement : block) {
    if (!statement.targets.empty()) {
      assign(statement, known);
      continue;
    }
    for (const Expr& value : statement.values) visit(value, known);
    if (statement.action == Action::require) assume(statement.values[0], true, known);
    if (statement.action == Action::loop) {
      for (const Slot slot : assigned_slots(statement.body)) known.variables[slot] = {};
      known.items.clear();
    }
    if (statement.body.empty() && statement.otherwise.empty() && statement.action != Action::part) continue;
    Known inside = known;
    if (statement.action == Action::branch) {
      assume(statement.values[0], true, inside);
      assume(statement.values[0], false, known);
    }
    run(statement.body, inside);
    if (statement.action == Action::part) arrive(inside);
    if (statement.action != Action::branch) continue;
    run(statement.otherwise, known);
    for (auto& [slot, range] : known.variables) {
      if (inside.variables.contains(slot)) range = hull(range, inside.variables[slot]);
    }
    known.items.clear();
  }
}

void Intervals::arrive(const Known& known) {
  for (Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) {
    Interval& all = arrivals_.try_emplace(slot, no_integers).first->second;
    all = hull(all, known.variables.at(slot));
  }
}

bool is_only_rearranged(const Rules& rules, Slot slot) {
  return std::ranges::all_of(changes_to(rules, slot), [slot](const Change& change) {
    return change.value != nullptr && rearranges(*change.value, slot);
  });
}

}  // namespace backsolve::reduce
