#include "reduce/algebra/effects.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_effect_nodes = 2000;

// Here `Effect::next` holds the locals too.
class SymbolicRunner {
 public:
  explicit SymbolicRunner(const Rules& rules) : rules_(rules) {}

  bool run(const Block& block, Effect& effect) const {
    return std::ranges::all_of(block, [&](const Statement& statement) { return run(statement, effect); });
  }

 private:
  bool run(const Statement& statement, Effect& effect) const {
    std::vector<Expr> values;
    for (const Expr& value : statement.values) {
      values.push_back(substitute_all(without_defs(value), effect.next));
      if (size_of(values.back()) > most_effect_nodes) return false;
    }
    if (statement.action == Action::assign || statement.action == Action::update) {
      return assign(statement, std::move(values), effect);
    }
    if (statement.action == Action::branch) return branch(statement, values[0], effect);
    if (statement.action == Action::require) {
      effect.conditions.push_back(values[0]);
    } else if (statement.action == Action::gain) {
      effect.gain = is_number(effect.gain, 0) ? values[0] : make_node(Op::add, effect.gain, values[0]);
    } else if (statement.action == Action::again) {
      effect.again = make_truth(true);
    } else {
      return false;
    }
    return true;
  }

  static bool assign(const Statement& statement, std::vector<Expr> values, Effect& effect) {
    const std::vector<Expr>& targets = statement.targets;
    if (values.size() != targets.size()) {
      const Expr row = std::exchange(values, {})[0];
      for (std::size_t at = 0; at < targets.size(); ++at) values.push_back(make_node(Op::index, row, at));
    }
    for (std::size_t at = 0; at < targets.size(); ++at) {
      const Expr& root = root_of(targets[at]);
      if (root.op != Op::variable || (&root != &targets[at] && root.shape.depth > 1)) return false;
      const Expr old = substitute_all(without_defs(targets[at]), effect.next);
      Expr value = std::move(values[at]);
      if (statement.action == Action::update) value = make_node(statement.op, old, value);
      if (&root != &targets[at]) value = with_item(old.operands[0], old.operands[1], value);
      if (value.span.source == nullptr) value.span = statement.span;
      if (size_of(value) > most_effect_nodes) return false;
      effect.next[root.slot] = std::move(value);
    }
    return true;
  }

  static Expr with_item(const Expr& list, const Expr& place, const Expr& item) {
    const Expr head = make_simple(Op::slice, {list, make_number(0), place});
    const Expr tail = make_simple(Op::slice, {list, make_simple(Op::add, place, 1)});
    return make_simple(Op::join, {make_simple(Op::join, {head, make_node(Op::list, item)}), tail});
  }

  bool branch(const Statement& statement, const Expr& condition, Effect& effect) const {
    Effect yes{{}, effect.gain, effect.again, effect.next};
    Effect no = yes;
    if (!run(statement.body, yes) || !run(statement.otherwise, no)) return false;
    bool is_short = true;
    const auto either = [&](const Expr& one, const Expr& other) {
      is_short = is_short && size_of(one) + size_of(other) <= most_effect_nodes;
      return one == other ? one : make_node(Op::choose, condition, one, other);
    };
    if (!yes.conditions.empty() || !no.conditions.empty()) {
      effect.conditions.push_back(either(conjoin(yes.conditions), conjoin(no.conditions)));
    }
    effect.gain = either(yes.gain, no.gain);
    effect.again = either(yes.again, no.again);
    for (const Effect* side : {&yes, &no}) {
      for (const auto& [slot, value] : side->next) {
        if (slot >= rules_.first_local && !effect.next.contains(slot)) continue;
        const Expr variable = make_variable(rules_, slot);
        effect.next[slot] = either(substitute_all(variable, yes.next), substitute_all(variable, no.next));
      }
    }
    return is_short;
  }

  const Rules& rules_;
};

// Of one statement of the loop, which assigns those slots.
std::optional<Statement> as_sum(const Statement& loop, const Statement& inner, const Slots& assigned) {
  std::vector<Expr> clauses{loop.values[0]};
  Statement step = inner;
  if (step.action == Action::branch && step.otherwise.empty() && step.body.size() == 1) {
    clauses.push_back(make_node(Op::filter, step.values[0]));
    step = inner.body[0];
  }
  const bool is_assignment = is_single_assignment(step);
  if (!is_assignment && step.action != Action::update && step.action != Action::gain) return std::nullopt;
  Expr* term = step.values.data();
  const Op op = step.action == Action::gain ? Op::add : is_assignment ? term->op : step.op;
  if (op != Op::add && op != Op::subtract && op != Op::bit_xor) return std::nullopt;
  if (is_assignment) {
    if (op != Op::subtract && term->operands[1] == step.targets[0]) std::swap(term->operands[0], term->operands[1]);
    if (term->operands[0] != step.targets[0]) return std::nullopt;
    term = &term->operands[1];
  }
  clauses.push_back(*term);
  *term = make_node(op == Op::bit_xor ? Op::list_xor : Op::sum, make_operation(Op::comprehension, std::move(clauses)));
  term->span = loop.span;
  const auto is_total = [](const Expr& target) { return target.op == Op::variable; };
  if (!std::ranges::all_of(step.targets, is_total) || reads_any(*term, assigned)) return std::nullopt;
  return step;
}

std::optional<Block> as_sums(const Statement& loop) {
  if (loop.action != Action::loop || loop.body.empty()) return std::nullopt;
  Block sums;
  Slots totals;
  for (const Statement& inner : loop.body) {
    std::optional<Statement> sum = as_sum(loop, inner, assigned_slots(loop.body));
    // Sums and exclusive ors into one total do not commute.
    if (!sum || (!sum->targets.empty() && !totals.insert(sum->targets[0].slot).second)) return std::nullopt;
    sums.push_back(std::move(*sum));
  }
  return sums;
}

// The first `xs[i + c]` in the expression.
const Expr* item_picked_by(const Expr& expr, Slot index, FunctionRef<bool(const Expr&)> is_wanted) {
  return find_node(expr, [&](const Expr& node) {
    const auto offset =
        node.op == Op::index && is_wanted(node.operands[0]) ? affine_in(node.operands[1], index) : std::nullopt;
    return offset && offset->sign == 1;
  });
}

}  // namespace

Block Effect::statements(const Rules& rules) const {
  Block block;
  for (const Expr& condition : conditions) block.push_back({.action = Action::require, .values = {condition}});
  if (!is_number(gain, 0)) block.push_back({.action = Action::gain, .values = {gain}});
  const Statement repeat{.action = Action::again};
  if (again.op != Op::number) block.push_back({.action = Action::branch, .values = {again}, .body = {repeat}});
  if (is_true(again)) block.push_back(repeat);
  if (!next.empty()) block.emplace_back();
  for (const auto& [slot, value] : next) {
    block.back().targets.push_back(make_variable(rules, slot));
    block.back().values.push_back(value);
  }
  return block;
}

std::optional<Effect> effect_of(const Rules& rules, const Block& block) {
  Effect effect;
  if (!SymbolicRunner(rules).run(with_loops_summed(block), effect)) return std::nullopt;
  std::erase_if(effect.next, [&](const auto& entry) { return entry.first >= rules.first_local; });
  return effect;
}

std::vector<Expr> conditions_on_binders(const Rules& rules, const Move& move) {
  Effect effect;
  if (move.guard) effect.conditions.push_back(without_defs(*move.guard));
  SymbolicRunner(rules).run(move.body, effect);
  std::vector<Expr> parts;
  for (const Expr& condition : effect.conditions) std::ranges::move(conjuncts_of(condition), std::back_inserter(parts));
  return parts;
}

GuardedBlock as_guarded_block(const Rules& rules, const Move& move) {
  GuardedBlock guarded;
  if (move.guard) guarded.conditions.push_back(*move.guard);
  std::map<Slot, Expr> locals;
  for (const Statement& written : move.body) {
    Block block{written};
    edit_each_expr(block, [&](Expr& expr) { expr = simplify(substitute_all(std::move(expr), locals)); });
    const bool is_let = is_single_assignment(written) && written.targets[0].op == Op::variable &&
                        written.targets[0].slot >= rules.first_local;
    if (is_let && guarded.changes.empty() && size_of(block[0].values[0]) <= most_effect_nodes) {
      locals[written.targets[0].slot] = block[0].values[0];
    } else if (written.action == Action::require && guarded.changes.empty()) {
      guarded.conditions.push_back(block[0].values[0]);
    } else {
      guarded.changes.push_back(block[0]);
    }
  }
  return guarded;
}

Expr as_set_of_items(Expr list) {
  list = without_defs(std::move(list));
  if (list.op == Op::sort || list.op == Op::reverse) return as_set_of_items(list.operands[0]);
  if ((list.op != Op::slice && list.op != Op::remove) || list.operands[0].op != Op::divisors) return list;
  const Expr& all = list.operands[0];
  const auto below_end = [&](const Expr& place) { return difference_of(make_node(Op::len, all), place).value_or(-1); };
  const bool is_slice = list.op == Op::slice;
  const bool drops_first = is_number(list.operands[1], is_slice ? 1 : 0);
  const Int dropped_last = is_slice ? below_end(end_of_slice(list)) : drops_first ? 0 : below_end(list.operands[1]);
  const bool keeps_middle = is_slice ? drops_first || is_number(list.operands[1], 0) : drops_first || dropped_last == 1;
  if (!keeps_middle || dropped_last < 0 || dropped_last > 1) return list;
  const auto is_kept = [&](const Expr& divisor) {
    return conjoin({dropped_last == 1 ? make_node(Op::less, divisor, all.operands[0]) : make_truth(true),
                    drops_first ? make_node(Op::greater, divisor, 1) : make_truth(true)});
  };
  return make_selection(all, is_kept);
}

bool move_filters_to_guard(Move& move) {
  bool has_changed = false;
  if (move.by && move.by->op != Op::number) return false;
  for (std::size_t at = move.binders.size(); at-- > 0;) {
    Expr& each = move.binders[at];
    const Expr source = as_set_of_items(each.operands[0]);
    if (source.op == Op::divisors && source != without_defs(each.operands[0])) {
      each.operands[0] = source;
      has_changed = true;
    }
    if (each.unpack || !is_selection(source)) continue;
    const std::vector<Expr>& clauses = source.operands;
    const Expr binder = make_local(each.binds[0], clauses[2].shape);
    const Expr filter = substitute(clauses[1].operands[0], clauses[0].binds[0], binder);
    // The filter may be what keeps a later binder from a fault, unless it evaluates the same items first.
    const Expr first = conjuncts_of(filter).front();
    const auto is_safe = [&](const Expr& later) {
      Expr range = later.operands[0];
      for (const Expr& side : is_comparison(first.op) ? first.operands : std::vector{first}) {
        range = with_part_replaced(std::move(range), side, make_number(0));
      }
      return is_range(range) && std::ranges::none_of(range.operands, may_fault);
    };
    if (!std::ranges::all_of(std::span(move.binders).subspan(at + 1), is_safe)) continue;
    move.guard = conjoin({filter, guard_of(move)});
    each.operands[0] = clauses[0].operands[0];
    has_changed = true;
  }
  return has_changed;
}

Block with_loops_summed(Block block) {
  Block summed;
  for (Statement& statement : block) {
    statement.body = with_loops_summed(std::move(statement.body));
    statement.otherwise = with_loops_summed(std::move(statement.otherwise));
    std::optional<Block> sums = as_sums(statement);
    if (sums) std::ranges::move(*sums, std::back_inserter(summed));
    if (!sums) summed.push_back(std::move(statement));
  }
  return summed;
}

Expr with_slices(Expr expr, FunctionRef<bool(const Expr&)> is_wanted) {
  for (Expr& operand : expr.operands) operand = with_slices(std::move(operand), is_wanted);
  if (expr.op != Op::comprehension || !is_range(expr.operands[0].operands[0])) return expr;
  const std::vector<Expr>& clauses = expr.operands;
  const bool has_filter = clauses.size() == 3 && clauses[1].op == Op::filter;
  const Slot index = clauses[0].binds[0];
  // A filter may be what keeps the index inside the list, unless it reads the item itself.
  const Expr* const picked = clauses.size() == 2 || has_filter ? item_picked_by(clauses[1], index, is_wanted) : nullptr;
  if (picked == nullptr) return expr;
  const Expr& range = clauses[0].operands[0];
  const Expr offset = affine_in(picked->operands[1], index).value().rest;
  if (!std::ranges::includes(free_slots(expr), free_slots(make_node(Op::index, picked->operands[0], offset))))
    return expr;
  const Expr from = range.operands[0];
  const Expr to = make_node(Op::add, last_of_range(range), 1);
  const auto place = [&](const Expr& at) {
    return Inequalities().simplified(
        make_node(Op::choose, make_node(Op::less_equal, from, to), make_node(Op::add, at, offset), 0));
  };
  const auto in_terms_of = [&](const Expr& part) -> lang::ItemMap {
    return [picked, whole = &part](const Expr& item) { return with_part_replaced(*whole, *picked, item); };
  };
  Expr sliced =
      make_comprehension(make_node(Op::slice, picked->operands[0], place(from), place(to)), in_terms_of(clauses.back()),
                         has_filter ? in_terms_of(clauses[1].operands[0]) : lang::ItemMap());
  sliced.span = expr.span;
  return reads_any(sliced, {index}) ? std::move(expr) : std::move(sliced);
}

}  // namespace backsolve::reduce
