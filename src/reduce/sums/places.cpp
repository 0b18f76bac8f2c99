#include "reduce/sums/places.hpp"

#include <algorithm>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"
#include "reduce/sums/items.hpp"
#include "reduce/sums/rows.hpp"
#include "reduce/sums/short_slices.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int farthest_cell = 16;

// From the place of a move, with both ends included.
struct Offsets {
  Int first = farthest_cell;
  Int last = -farthest_cell;

  void add(Int offset) { *this = {std::min(first, offset), std::max(last, offset)}; }
};

// Throws an Obstacle, or OtherKind.
class PlaceReader {
 public:
  explicit PlaceReader(const Rules& rules)
      : rules_(rules),
        move_(rules.moves[0]),
        cells_(make_variable(rules, rules.first_state)),
        length_(make_node(Op::len, cells_)),
        place_(make_variable(rules, move_.binders[0].binds[0])),
        range_(move_.binders[0].operands[0]) {
    demand(is_range(range_) && is_fixed(rules, with_part_replaced(range_, length_, {})));
    GuardedBlock guarded = as_guarded_block(rules, move_);
    for (const Expr& condition : guarded.conditions) {
      std::ranges::move(conjuncts_of(simplify(item_by_item(condition))), std::back_inserter(conditions_));
    }
    changes_ = std::move(guarded.changes);
  }

  // The places that a move rules out.
  Offsets closed() const {
    const Offsets closed = move_.splits ? closed_by_cut() : closed_by_marks();
    demand(closed.first <= 0 && closed.last >= 0);
    if (closed.first < -1 || closed.last > 1) throw Obstacle{"it may bear on a place two away", move_.span};
    return closed;
  }

  Expr flags() const {
    const Expr flag = make_node(Op::choose, conjoin(conditions_), 1, 0);
    return make_node(Op::comprehension, make_each(place_, range_), flag);
  }

 private:
  Expr is_in_range() const { return make_in_range(place_, range_); }
  bool is_cell(const Expr& expr) const { return expr.op == Op::index && expr.operands[0] == cells_; }

  Int offset_of(const Expr& index) const {
    const std::optional<Int> offset = difference_of(index, place_);
    demand(offset && std::abs(*offset) <= farthest_cell);
    return *offset;
  }

  // Adds the cells that it reads, and puts 0 in their stead.
  Expr without_cells(Expr expr, Offsets& read) const {
    if (is_cell(expr)) return read.add(offset_of(expr.operands[1])), Expr{};
    for (Expr& operand : expr.operands) operand = without_cells(std::move(operand), read);
    return expr;
  }

  // The cells that must be in the row for a place to be open. Its test reads no others, and not where they lie.
  Offsets cells_needed() const {
    Offsets read, needed;
    std::vector<Expr> conditions = conjuncts_of(is_in_range());
    conditions.insert(conditions.end(), conditions_.begin(), conditions_.end());
    for (const Expr& condition : conditions) {
      if (is_fixed(rules_, without_cells(condition, read))) continue;
      const std::vector<WeightedSum> slacks = slacks_of(condition);
      if (slacks.empty()) throw Obstacle{"it may not be the same all along the row", condition.span};
      for (const WeightedSum& slack : slacks) {
        if (difference_of(slack.expression(), place_)) {
          needed.first = std::min(needed.first, offset_of(slack.expression()));
        } else {
          needed.last = std::max(needed.last, offset_of(make_node(Op::subtract, length_, slack.expression())) - 1);
        }
      }
    }
    demand(needed.first <= std::min(read.first, needed.last) && needed.last >= read.last);
    return needed;
  }

  // The parts are one beginning of the row, one end, and pieces that are too short for a move.
  Offsets closed_by_cut() const {
    demand(is_number(rules_.variables[cells_.slot].type.dimensions[0].length.low.value_or(Expr{}), 0));
    const Offsets needed = cells_needed();
    const auto edge = [&](const Expr& index) {
      const Int offset = offset_of(index);
      demand(offset >= needed.first && offset <= needed.last + 1);
      return offset;
    };
    std::vector<Int> firsts, lasts;
    for (const Statement& part : changes_) {
      const bool sets_row = part.action == Action::part && part.body.size() == 1 &&
                            part.body[0].action == Action::assign && part.body[0].targets == std::vector{cells_};
      const Expr piece = sets_row ? part.body[0].values[0] : Expr{};
      demand(piece.op == Op::slice && piece.operands[0] == cells_);
      const Expr &from = piece.operands[1], to = end_of_slice(piece);
      if (is_number(from, 0)) {
        firsts.push_back(edge(to) - needed.last);
      } else if (to == length_) {
        lasts.push_back(edge(from) - needed.first - 1);
      } else {
        demand(edge(from) <= edge(to) && edge(to) - edge(from) <= needed.last - needed.first);
      }
    }
    demand(firsts.size() == 1 && lasts.size() == 1);
    return {firsts[0], lasts[0]};
  }

  // By offset, the numbers that the move writes.
  std::map<Int, Expr> marks(const Inequalities& facts) const {
    const lang::Type& type = rules_.variables[cells_.slot].type;
    std::map<Int, Expr> marks;
    for (const Statement& change : changes_) {
      demand(is_paired_assignment(change));
      for (std::size_t at = 0; at < change.targets.size(); ++at) {
        const Expr &cell = change.targets[at], &mark = change.values[at];
        demand(is_cell(cell) && mark.op == Op::number && facts.shows_admitted(mark.number, type) &&
               facts.shows(make_in_range(cell.operands[1], make_indices(cells_))));
        marks[offset_of(cell.operands[1])] = mark;
      }
    }
    return marks;
  }

  Expr with_marks(Expr expr, const std::map<Int, Expr>& marks) const {
    if (is_cell(expr) && marks.contains(offset_of(expr.operands[1]))) return marks.at(offset_of(expr.operands[1]));
    for (Expr& operand : expr.operands) operand = with_marks(std::move(operand), marks);
    return expr;
  }

  // Each place whose test may read a cell that is marked must then fail it.
  Offsets closed_by_marks() const {
    const Expr test = conjoin(conditions_);
    Offsets read;
    demand(is_fixed(rules_, with_part_replaced(without_cells(test, read), length_, {}), {place_.slot}));
    Inequalities facts(rules_);
    facts.assume(is_in_range());
    for (const Expr& condition : conditions_) {
      if (!reads(with_part_replaced(condition, length_, {}), cells_.slot)) facts.assume(condition);
    }
    const std::map<Int, Expr> written = marks(facts);
    demand(!written.empty() && read.first <= read.last);
    const Offsets closed{written.begin()->first - read.last, written.rbegin()->first - read.first};
    for (Int offset = closed.first; offset <= closed.last; ++offset) {
      const auto there = [&](const Expr& expr) {
        return substitute(expr, place_.slot, make_node(Op::add, place_, offset));
      };
      Inequalities of_both = facts;
      of_both.assume(there(is_in_range()));
      demand(is_number(simplify(of_both.simplified(simplify(with_marks(there(test), written)))), 0));
    }
    return closed;
  }

  const Rules& rules_;
  const Move& move_;
  Expr cells_, length_, place_, range_;
  std::vector<Expr> conditions_;
  Block changes_;
};

Reduction as_flags(const Rules& old, const PlaceReader& reader) {
  const Offsets closed = reader.closed();
  Draft draft(old);
  const lang::Type type = list_type(make_number(0), make_number(1));
  const Expr open = draft.add_state("open", type, reader.flags()), at = draft.add_local("place");
  const Expr length = make_node(Op::len, open), next = make_node(Op::add, at, 1);
  const auto close = [&](const Expr& place) {
    return make_assignment(make_node(Op::index, open, place), make_number(0));
  };
  Move& move = draft.rules.moves[0];
  move.binders = {make_each(at, make_node(Op::range_below, 0, length))};
  move.guard = make_node(Op::index, open, at);
  move.body = {close(at)};
  if (closed.first < 0)
    move.body.push_back(make_branch(make_node(Op::greater, at, 0), {close(make_node(Op::subtract, at, 1))}));
  if (closed.last > 0) move.body.push_back(make_branch(make_node(Op::less, next, length), {close(next)}));
  move.splits = draft.rules.has_parts = false;
  draft.drop_hints();
  draft.remove(old.first_state);
  draft.remove_unread_parameters();
  return std::move(draft).finish("all that matters of " + quoted_name(old, old.first_state) +
                                 " is at which places a move is open");
}

}  // namespace

PassResult place_pass(const Rules& old) {
  if (!has_sums(old) || old.not_impartial || old.moves.size() != 1 || old.moves[0].binders.size() != 1 ||
      !plays_out_one_variable(old) || old.variables[old.first_state].shape.depth != 1 ||
      std::holds_alternative<Reduction>(row_pass(old))) {
    return {};
  }
  const Rules rules = simplified_rules(without_defs(old));
  return attempt([&] { return as_flags(rules, PlaceReader(rules)); });
}

}  // namespace backsolve::reduce
