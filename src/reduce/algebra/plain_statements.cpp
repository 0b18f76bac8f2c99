#include "reduce/algebra/plain_statements.hpp"

#include <algorithm>
#include <span>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/algebra/stretches.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_local_nodes = 64;

bool is_plain_assignment(const Statement& statement) {
  return is_single_assignment(statement) && statement.targets[0].op == Op::variable;
}

std::size_t mentions(const Block& block, Slot slot) {
  std::size_t count = 0;
  for_each_expr(block, [&](const Expr& expr) {
    for_each_node(expr, [&](const Expr& node) { count += is_variable(node, slot) ? 1 : 0; });
  });
  return count;
}

bool assigns_any(const Statement& statement, const Slots& slots) {
  return std::ranges::any_of(assigned_slots({statement}), [&](Slot slot) { return slots.contains(slot); });
}

// It evaluates all that it reads before it changes anything.
bool reads_first(const Statement& statement) { return statement.targets.size() == 1; }

void put_in_place(Statement& statement, Slot slot, const Expr& value) {
  Block one{std::move(statement)};
  edit_each_expr(one, [&](Expr& expr) { expr = simplify(substitute(std::move(expr), slot, value)); });
  statement = std::move(one[0]);
}

// `let b = a; b[i] -= 1; a = b` changes `a` itself, if nothing looks at it meanwhile.
bool work_in_place(Block& block, std::size_t at) {
  const Expr copy = block[at].targets[0], original = block[at].values[0];
  if (original.op != Op::variable) return false;
  const auto first = block.begin() + static_cast<std::ptrdiff_t>(at);
  bool differs = false;
  auto last = first + 1;
  for (; last != block.end() && !assigns_any(*last, {original.slot}); ++last) {
    const bool changes = assigns_any(*last, {copy.slot});
    const bool looks = reads(Block{*last}, original.slot) || has_action({*last}, Action::part);
    if (looks && (differs || (changes && !reads_first(*last)))) return false;
    differs = differs || changes;
  }
  if (last == block.end() || !is_plain_assignment(*last) || (differs && reads(last->values[0], original.slot))) {
    return false;
  }
  if (reads(Block(last + 1, block.end()), copy.slot)) return false;
  for (auto it = first + 1; it <= last; ++it) put_in_place(*it, copy.slot, original);
  if (last->values[0] == original) block.erase(last);
  block.erase(first);
  return true;
}

class StatementReworder {
 public:
  StatementReworder(const Rules& rules, const Block& whole) : rules_(rules), whole_(whole) {}

  bool reword(Block& block, Inequalities facts, bool is_in_loop) {
    bool has_changed = false;
    for (std::size_t at = 0; at < block.size();) {
      if (unroll_pops(block, at, facts) || merge_at_once(block[at], facts) || negate_refusal(block[at]) ||
          drop_local(block, at, is_in_loop)) {
        has_changed = true;
        continue;
      }
      Statement& statement = block[at++];
      if (changes_position(rules_, {statement})) facts = {};
      for (Block* inner : {&statement.body, &statement.otherwise}) {
        has_changed |= reword(*inner, facts, is_in_loop || statement.action == Action::loop);
      }
    }
    return has_changed;
  }

 private:
  // Integers keep their names outside loops, where passes see through them.
  bool drop_local(Block& block, std::size_t at, bool is_in_loop) const {
    if (!is_plain_assignment(block[at])) return false;
    const Expr& name = block[at].targets[0];
    if (name.slot < rules_.first_local || (name.shape.depth == 0 && !is_in_loop)) return false;
    const Block rest(block.begin() + static_cast<std::ptrdiff_t>(at), block.end());
    if (mentions(rest, name.slot) != mentions(whole_, name.slot) || reads(block[at].values[0], name.slot)) return false;
    return write_out_local(block, at) || work_in_place(block, at);
  }

  // `if c { require false }`.
  static bool negate_refusal(Statement& branch) {
    if (branch.action != Action::branch || !branch.otherwise.empty() || branch.body.size() != 1) return false;
    if (branch.body[0].action != Action::require || !is_number(branch.body[0].values[0], 0)) return false;
    const lang::Span span = branch.span;
    branch = make_requirement(make_not(branch.values[0]));
    branch.span = span;
    return true;
  }

  // A loop that does nothing but merge the two items at one end of a list, at least once.
  static bool merge_at_once(Statement& loop, const Inequalities& facts) {
    if (loop.action != Action::loop || loop.body.size() != 1 || !is_plain_assignment(loop.body[0])) return false;
    const Expr list = loop.body[0].targets[0], length = make_node(Op::len, list), &range = loop.values[0].operands[0];
    if (list.shape.depth != 1 || !is_range(range) || !facts.shows_ordered(range.operands[0], last_of_range(range)))
      return false;
    ListChanges changes;
    const std::optional<Stretch> kept = stretch_of(loop.body[0].values[0], list, changes);
    if (!kept || loop.body[0].values[0].op != Op::join) return false;
    const bool is_front = changes.front.merges;
    if (difference_of(is_front ? kept->from : length, is_front ? make_number(0) : kept->to) != 1) return false;
    const Expr merged = make_node(Op::add, size_of_range(range), 1);
    const Expr cut = facts.simplified(is_front ? merged : make_node(Op::subtract, length, merged));
    const Expr head = make_node(Op::slice, list, 0, cut), tail = make_node(Op::slice, list, cut);
    const Expr total = make_node(Op::list, make_node(Op::sum, is_front ? head : tail));
    const lang::Span span = loop.span;
    loop = make_assignment(list, make_node(Op::join, is_front ? total : head, is_front ? tail : total));
    loop.span = span;
    return true;
  }

  // A loop that drops one item at an end of a list in each round, and reads only that item, reads them in place and
  // then drops them all.
  static bool unroll_pops(Block& block, std::size_t at, const Inequalities& facts) {
    const Statement& loop = block[at];
    if (loop.action != Action::loop || !is_range(loop.values[0].operands[0])) return false;
    for (std::size_t pop = 0; pop < loop.body.size(); ++pop) {
      std::optional<Block> unrolled = without_pop(loop, pop, facts);
      if (!unrolled) continue;
      block.insert(block.erase(block.begin() + static_cast<std::ptrdiff_t>(at)), unrolled->begin(), unrolled->end());
      return true;
    }
    return false;
  }

  static std::optional<Block> without_pop(Statement loop, std::size_t pop, const Inequalities& facts) {
    if (!is_plain_assignment(loop.body[pop]) || loop.body[pop].targets[0].shape.depth == 0) return std::nullopt;
    const Expr list = loop.body[pop].targets[0], length = make_node(Op::len, list);
    ListChanges changes;
    const std::optional<Stretch> kept = stretch_of(loop.body[pop].values[0], list, changes);
    if (!kept || changes.merges()) return std::nullopt;
    const std::optional<Int> front = difference_of(kept->from, make_number(0));
    const std::optional<Int> back = difference_of(length, kept->to);
    if (!(front == 1 && back == 0) && !(front == 0 && back == 1)) return std::nullopt;
    const auto after = loop.body.erase(loop.body.begin() + static_cast<std::ptrdiff_t>(pop));
    const Expr range = loop.values[0].operands[0];
    const Slots assigned = assigned_slots(loop.body);
    if (reads(Block(after, loop.body.end()), list.slot) || assigned.contains(list.slot) ||
        has_action(loop.body, Action::part) || reads_any(range, assigned)) {
      return std::nullopt;
    }

    const Expr end_item =
        make_node(Op::index, list, front == 1 ? make_number(0) : make_simple(Op::subtract, length, 1));
    const auto with_item = [&](const Expr& item) {
      Statement changed = loop;
      edit_each_expr(changed.body, [&](Expr& expr) { expr = with_part_replaced(std::move(expr), end_item, item); });
      return changed;
    };
    if (reads(with_item(make_number(0)).body, list.slot)) return std::nullopt;
    const Expr count = facts.simplified(make_node(Op::max, size_of_range(range), 0));
    const Expr counter = make_local(loop.values[0].binds[0]);
    const Expr round = make_node(Op::subtract, counter, range.operands[0]);
    const Expr rest = facts.simplified(make_node(Op::subtract, length, count));
    const auto reading = [&](const Expr& place) {
      return with_item(make_node(Op::index, list, facts.simplified(place)));
    };
    Block unrolled{reading(front == 1 ? round : make_node(Op::add, rest, round))};
    // From the back the items are read in reverse, which only a sum does not notice.
    const bool is_sum = with_loops_summed(unrolled)[0].action != Action::loop;
    if (back == 1 && (!is_sum || reads(loop.body, counter.slot))) {
      unrolled = {reading(make_node(Op::subtract, end_item.operands[1], round))};
    }
    if (loop.body.empty()) unrolled.clear();
    unrolled.push_back(
        make_assignment(list, front == 1 ? make_node(Op::slice, list, count) : make_node(Op::slice, list, 0, rest)));
    unrolled.back().span = loop.span;
    return unrolled;
  }

  const Rules& rules_;
  const Block& whole_;
};

}  // namespace

bool write_out_local(Block& block, std::size_t at) {
  const Slot name = block[at].targets[0].slot;
  const Expr value = block[at].values[0];
  const bool is_costly = find_node(value, [](const Expr& node) { return !node.binds.empty() || node.op == Op::sort; });
  if (size_of(value) > most_local_nodes || (is_costly && mentions(block, name) > 2)) return false;
  const Slots sources = free_slots(value);
  bool is_stale = false;
  for (const Statement& statement : std::span(block).subspan(at + 1)) {
    const bool changes = assigns_any(statement, sources);
    if (assigns_any(statement, {name})) return false;
    if ((is_stale || (changes && !reads_first(statement))) && reads(Block{statement}, name)) return false;
    is_stale = is_stale || changes;
  }
  for (Statement& statement : std::span(block).subspan(at + 1)) put_in_place(statement, name, value);
  block.erase(block.begin() + static_cast<std::ptrdiff_t>(at));
  return true;
}

bool reword_statements(const Rules& rules, Block& block, const Inequalities& facts) {
  return StatementReworder(rules, block).reword(block, facts, false);
}

}  // namespace backsolve::reduce
