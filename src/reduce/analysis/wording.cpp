#include "reduce/analysis/wording.hpp"

#include <algorithm>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

bool is_length_of(const Expr& expr, Slot list) { return expr.op == Op::len && is_variable(expr.operands[0], list); }

Expr lowered_by(const Expr& value, Int offset) {
  if (value.op != Op::choose) return make_simple(Op::subtract, value, offset);
  const std::vector<Expr>& operands = value.operands;
  return make_simple(Op::choose, {operands[0], lowered_by(operands[1], offset), lowered_by(operands[2], offset)});
}

class WordingUnifier {
 public:
  WordingUnifier(Rules& rules, Slot list)
      : rules_(rules), list_(list), whole_(make_variable(rules, list)), length_(make_node(Op::len, whole_)) {}

  IndexOffsets run() && {
    // In the course of a move that rebuilds the list, its length may not be that of its type.
    const bool keeps_length = !is_ever_rebuilt(rules_, list_);
    for (Move& move : rules_.moves) {
      for (Expr& binder : move.binders) unify_ranges(binder, true);
      if (move.guard) unify_ranges(*move.guard, true);
      edit_each_expr(move.body, [&](Expr& expr) { unify_ranges(expr, keeps_length); });
    }
    for (Expr& condition : rules_.legal) unify_ranges(condition, true);
    for (lang::Ending& ending : rules_.endings) {
      unify_ranges(ending.condition, true);
      unify_ranges(ending.value, true);
    }
    for (std::size_t known = 0; std::exchange(known, offsets_.size()) != offsets_.size();) find_marks();
    shift();
    for (Move& move : rules_.moves) {
      move.body = with_loops_summed(std::move(move.body));
      unify_statements(move.body);
    }
    edit_each_rule(rules_, [&](Expr& expr) { unify_removals(expr); });
    return std::move(offsets_);
  }

 private:
  // How far the expression is above the list's length.
  std::optional<Int> excess_of(const Expr& end, bool has_its_type) const {
    if (const std::optional<Int> excess = offset_between(end, length_)) return excess;
    const lang::Dimension& outer = rules_.variables[list_].type.dimensions.front();
    return outer.exact && has_its_type ? offset_between(end, *outer.length.low) : std::nullopt;
  }

  void unify_ranges(Expr& expr, bool has_its_type) {
    for (Expr& operand : expr.operands) unify_ranges(operand, has_its_type);
    if (expr.op != Op::each || expr.unpack || !is_range(expr.operands[0])) return;
    Expr& range = expr.operands[0];
    const Offset first = split_offset(range.operands[0]);
    const std::optional<Int> excess = excess_of(range.operands[1], has_its_type);
    if (first.core != nullptr || excess != first.offset - (range.op == Op::range ? 1 : 0)) return;
    // Where the length comes from the type, `1..n` may as well be an amount.
    const bool is_by_type = !reads(range, list_);
    if (is_by_type && !picks_items(expr.binds[0])) return;
    offsets_[expr.binds[0]] = first.offset;
    range.op = Op::range_below;
    range.operands = {make_number(0), length_};
  }

  bool picks_items(Slot local) const {
    bool picks = false;
    for_each_node(rules_, [&](const Expr& node) {
      const bool is_pick = node.op == Op::index || node.op == Op::remove || node.op == Op::slice;
      picks |= is_pick && is_variable(node.operands[0], list_) && reads(node, local);
    });
    return picks;
  }

  // A state variable that takes an index, is compared with one, or picks an item.
  void find_marks() {
    const auto mark = [&](const Expr& side, Int offset) {
      const Offset own = split_offset(side);
      if (own.core == nullptr || own.core->op != Op::variable || own.core->shape.depth > 0) return;
      const Slot slot = own.core->slot;
      if (slot >= rules_.first_state && slot < rules_.first_local) offsets_.try_emplace(slot, offset - own.offset);
    };
    const auto relate = [&](const auto& self, const Expr& side, const Expr& index) -> void {
      for (std::size_t at = 1; index.op == Op::choose && at < 3; ++at) self(self, side, index.operands[at]);
      const Offset known = split_offset(index);
      if (known.core == nullptr || known.core->op != Op::variable || !offsets_.contains(known.core->slot)) return;
      mark(side, offsets_[known.core->slot] + known.offset);
    };
    for_each_statement(rules_, [&](const Statement& it) {
      if (it.targets.size() != it.values.size()) return;
      for (std::size_t at = 0; at < it.targets.size(); ++at) relate(relate, it.targets[at], it.values[at]);
    });
    for_each_node(rules_, [&](const Expr& node) {
      if (node.op == Op::index && is_variable(node.operands[0], list_)) mark(node.operands[1], 0);
      if (node.op != Op::equal && node.op != Op::not_equal) return;
      relate(relate, node.operands[0], node.operands[1]);
      relate(relate, node.operands[1], node.operands[0]);
    });
  }

  void shift_read(Expr& expr) const {
    const auto found = expr.op == Op::variable ? offsets_.find(expr.slot) : offsets_.end();
    if (found != offsets_.end() && found->second != 0) expr = make_node(Op::add, expr, found->second);
  }

  // Each target has been rewritten as a read, to `x + offset`.
  static void shift_writes(Statement& statement) {
    for (std::size_t at = 0; at < statement.targets.size(); ++at) {
      const Offset target = split_offset(statement.targets[at]);
      if (target.offset == 0) continue;
      statement.values[at] = lowered_by(statement.values[at], target.offset);
      statement.targets[at] = Expr(*target.core);
    }
  }

  void shift() {
    // A variable that takes its value by unpacking is left as it is, and is then no index.
    for_each_statement(rules_, [&](const Statement& statement) {
      if (statement.targets.size() == statement.values.size()) return;
      for (const Expr& target : statement.targets) offsets_.erase(root_of(target).slot);
    });
    if (std::ranges::all_of(offsets_, [](const auto& entry) { return entry.second == 0; })) return;
    edit_each_rule(rules_, [&](Expr& expr) {
      edit_each_node(expr, [this](Expr& node) { shift_read(node); });
      expr = simplify(std::move(expr));
    });
    for (Move& move : rules_.moves) edit_each_statement(move.body, &shift_writes);
    for (const auto& [slot, offset] : offsets_) {
      edit_each_bound(rules_.variables[slot].type, [by = offset](Expr& bound) { bound = lowered_by(bound, by); });
    }
  }

  // `for i in 0..<len(a) { a[i] = f(a[i]) }`, perhaps under one `if`.
  std::optional<Statement> without_loop(const Statement& loop) const {
    const Expr& each = loop.values[0];
    if (loop.body.size() != 1 || !is_all_indices(each.operands[0], list_)) return std::nullopt;
    const Statement* inner = loop.body.data();
    Expr condition = make_truth(true);
    if (inner->action == Action::branch && inner->body.size() == 1 && inner->otherwise.empty()) {
      condition = inner->values[0];
      inner = inner->body.data();
    }
    const Expr own = make_node(Op::index, whole_, make_variable(rules_, each.binds[0]));
    if (!is_single_assignment(*inner) || inner->targets[0] != own) return std::nullopt;
    const Expr item = make_simple(Op::choose, {condition, inner->values[0], own});
    const Expr zero = make_number(0);
    if (reads(with_part_replaced(with_part_replaced(item, own, zero), length_, zero), list_)) return std::nullopt;
    return make_assignment(whole_, make_node(Op::comprehension, each, item));
  }

  // `a[i] = a[len(a) - 1]; a = a[:len(a) - 1]` removes item i.
  void unify_swap_with_last(Block& block) const {
    const Expr last = make_simple(Op::subtract, length_, 1);
    for (std::size_t at = 0; at + 1 < block.size(); ++at) {
      const Statement& copy = block[at];
      Statement& cut = block[at + 1];
      if (!is_single_assignment(copy) || !is_single_assignment(cut) || cut.targets[0] != whole_) continue;
      const Expr& place = copy.targets[0];
      const bool drops_last = cut.values[0] == make_node(Op::slice, whole_, 0, last) ||
                              cut.values[0] == make_node(Op::remove, whole_, last);
      if (!drops_last || place.op != Op::index || place.operands[0] != whole_) continue;
      if (copy.values[0] != make_node(Op::index, whole_, last)) continue;
      cut.values[0] = make_node(Op::remove, whole_, place.operands[1]);
      block.erase(block.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }

  void unify_statements(Block& block) const {
    unify_swap_with_last(block);
    for (Statement& statement : block) {
      const lang::Span span = statement.span;
      if (statement.action == Action::update && is_variable(statement.targets[0], list_)) {
        statement = make_assignment(whole_, make_node(statement.op, whole_, statement.values[0]));
      } else if (statement.action == Action::loop) {
        if (std::optional<Statement> plain = without_loop(statement)) statement = std::move(*plain);
      }
      statement.span = span;
      unify_statements(statement.body);
      unify_statements(statement.otherwise);
    }
  }

  // `a[:i] + a[i + 1:]` is `remove(a, i)`. What stands between the two is moved after them.
  void unify_removals(Expr& expr) const {
    const std::vector<const Expr*> pieces = joined_pieces(expr);
    const auto is_slice = [&](const Expr* piece) {
      return piece->op == Op::slice && is_variable(piece->operands[0], list_);
    };
    std::vector<const Expr*> slices;
    std::ranges::copy_if(pieces, std::back_inserter(slices), is_slice);
    if (slices.size() == 2 && leave_out_an_item(*slices[0], *slices[1])) {
      const Expr *head = slices[0], *tail = slices[1];
      std::optional<Expr> joined;
      for (const Expr* piece : pieces) {
        if (piece == tail) continue;
        Expr next = piece == head ? make_node(Op::remove, whole_, end_of_slice(*head)) : *piece;
        joined = joined ? make_operation(Op::join, {std::move(*joined), std::move(next)}) : std::move(next);
      }
      joined->span = expr.span;
      expr = std::move(*joined);
    }
    for (Expr& operand : expr.operands) unify_removals(operand);
  }

  Rules& rules_;
  Slot list_;
  Expr whole_, length_;
  IndexOffsets offsets_;
};

}  // namespace

IndexOffsets unify_wording(Rules& rules, Slot list) { return WordingUnifier(rules, list).run(); }

bool is_all_indices(const Expr& range, Slot list) {
  return range.op == Op::range_below && is_number(range.operands[0], 0) && is_length_of(range.operands[1], list);
}

bool is_map_in_place(const Expr& value, Slot list) {
  if (value.op != Op::comprehension || value.operands.size() != 2) return false;
  const Expr& source = value.operands[0].operands[0];
  return is_variable(source, list) || is_all_indices(source, list);
}

bool is_ever_rebuilt(const Rules& rules, Slot list) {
  return std::ranges::any_of(changes_to(rules, list), [list](const Change& change) {
    const bool is_in_place =
        is_single_assignment(change.statement) && is_map_in_place(change.statement.values[0], list);
    return is_variable(change.target, list) && !is_in_place;
  });
}

}  // namespace backsolve::reduce
