#include "reduce/sums/rows.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"
#include "reduce/items/bag.hpp"
#include "reduce/sums/cell_ranges.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_row_binders = 4;

// A move on a row of `Row::length` free cells.
struct RowMove {
  Move move;      // with no body, and a guard that reads no cell
  Expr from, to;  // what it uses up
  Int free = 0;
  Expr before, after;  // how far beyond the ends of the row the cells that must be free may lie
};

// Throws an Obstacle, or OtherKind.
class RowMoveReader {
 public:
  RowMoveReader(const Rules& rules, const Row& row, const Move& move)
      : rules_(rules), row_(row), move_(move), facts_(rules) {}

  RowMove read() && {
    demand(move_.binders.size() <= most_row_binders && move_.by.value_or(Expr{}).op == Op::number);
    for (const Expr& each : move_.binders) add_binder(each);
    const GuardedBlock guarded = as_guarded_block(rules_, move_);
    for (const Expr& condition : guarded.conditions) add_conditions(condition);
    const std::vector<CellRange> tested = ranges_in(tests_), written = ranges_in(outcomes_of(guarded.changes));
    const CellRange needed = joined(tested), used = joined(written);
    const auto is_free = [&](const CellRange& range) { return range.value == needed.value; };
    demand(std::ranges::all_of(tested, is_free) && std::ranges::none_of(written, is_free));
    std::vector<CellRange> all = tested;
    all.insert(all.end(), written.begin(), written.end());
    const CellRange inside = part_inside(all);
    const auto gap = [](const Expr& from, const Expr& to) {
      return weighted_sum(make_node(Op::subtract, to, from)).expression();
    };
    RowMove found{move_, used.from, used.to, needed.value, gap(needed.from, inside.from), gap(inside.to, needed.to)};
    // With no margin, the cell next to a run is not free already, or is not there.
    const Int spill = is_number(found.before, 0) && is_number(found.after, 0) ? 1 : 0;
    const Expr stays_near = conjoin(
        {make_ordered(make_node(Op::subtract, inside.from, spill), used.from, make_node(Op::subtract, inside.to, 1)),
         make_ordered(make_node(Op::add, inside.from, 1), used.to, make_node(Op::add, inside.to, spill)),
         make_node(Op::less, used.from, used.to),
         make_ordered(needed.from, inside.from, make_node(Op::subtract, inside.to, 1)),
         make_node(Op::less_equal, inside.to, needed.to)});
    if (!facts_.shows(stays_near) || !is_fixed(rules_, found.before) || !is_fixed(rules_, found.after)) {
      throw Obstacle{"it may reach across a cell that is not free", move_.span};
    }
    if (!is_the_same_everywhere({needed.from, needed.to, used.from, used.to, inside.from, inside.to}, inside)) {
      throw Obstacle{"it may not be the same all along the row", move_.span};
    }
    found.move.guard = conjoin(guards_);
    found.move.body.clear();
    return found;
  }

 private:
  void add_binder(const Expr& each) {
    const Expr& source = each.operands[0];
    demand(!reads(source, row_.cells.slot) && (is_range(source) || is_fixed(rules_, source)));
    const Expr local = make_variable(rules_, each.binds[0]);
    if (is_range(source)) {
      bounds_.push_back(make_in_range(local, source));
      places_.push_back(local);
      facts_.assume(bounds_.back());
    } else if (source.op == Op::literal && source.shape.depth == 1 && source.literal.size() > 0) {
      choices_.push_back(make_node(Op::greater_equal, local, ir::interval_of(source.literal).low));
      facts_.assume(choices_.back());
    }
  }

  void add_conditions(const Expr& condition) {
    for (const Expr& part : conjuncts_of(condition)) {
      (reads(part, row_.cells.slot) ? tests_ : guards_).push_back(part);
      if (!reads(part, row_.cells.slot)) facts_.assume(part);
    }
  }

  // The assignments of a block, as the conditions that they make true.
  std::vector<Expr> outcomes_of(const Block& block) const {
    std::vector<Expr> outcomes;
    for (const Statement& statement : block) {
      const Action action = statement.action;
      const bool is_control = action == Action::loop || (action == Action::branch && statement.otherwise.empty());
      demand(is_control ? !reads(statement.values[0], row_.cells.slot) : is_paired_assignment(statement));
      for (std::size_t at = 0; at < statement.targets.size(); ++at) {
        outcomes.push_back(outcome_of(statement.targets[at], statement.values[at]));
      }
      for (const Expr& inner : outcomes_of(statement.body)) {
        outcomes.push_back(action == Action::loop
                               ? make_node(Op::all, make_node(Op::comprehension, statement.values[0], inner))
                               : make_node(Op::logical_or, make_not(statement.values[0]), inner));
      }
    }
    return outcomes;
  }

  Expr outcome_of(const Expr& target, const Expr& value) const {
    if (target.op == Op::index && value.op == Op::number) return make_node(Op::equal, target, value);
    const std::vector<const Expr*> pieces = joined_pieces(value);
    const auto is_slice = [&](const Expr* piece) { return piece->op == Op::slice && piece->operands[0] == target; };
    demand(target == row_.cells && pieces.size() == 3 && is_slice(pieces[0]) && is_slice(pieces[2]));
    demand(is_number(pieces[0]->operands[1], 0) &&
           (pieces[2]->operands.size() == 2 || pieces[2]->operands[2] == row_.length));
    return make_node(Op::equal, make_node(Op::slice, target, end_of_slice(*pieces[0]), pieces[2]->operands[1]),
                     *pieces[1]);
  }

  std::vector<CellRange> ranges_in(const std::vector<Expr>& conditions) const {
    const lang::Type& type = rules_.variables[row_.cells.slot].type;
    std::vector<CellRange> ranges;
    for (const Expr& condition : conditions) {
      const std::optional<CellRange> range = cell_range_in(condition, row_, facts_);
      demand(range && facts_.shows_ordered(range->from, range->to) && facts_.shows_admitted(range->value, type));
      ranges.push_back(*range);
    }
    demand(!ranges.empty());
    return ranges;
  }

  Expr extreme(Op op, const Expr& one, const Expr& other) const {
    const bool is_less = facts_.shows_ordered(one, other);
    demand(is_less || facts_.shows_ordered(other, one));
    return is_less == (op == Op::min) ? one : other;
  }

  CellRange joined(std::vector<CellRange> ranges) const {
    CellRange whole = ranges.back();
    for (ranges.pop_back(); !ranges.empty();) {
      const auto next = std::ranges::find_if(ranges, [&](const CellRange& it) {
        return facts_.shows_ordered(it.from, whole.to) && facts_.shows_ordered(whole.from, it.to);
      });
      if (next == ranges.end()) throw Obstacle{"the cells that it needs or uses may not be in a row", move_.span};
      whole.from = extreme(Op::min, whole.from, next->from);
      whole.to = extreme(Op::max, whole.to, next->to);
      ranges.erase(next);
    }
    return whole;
  }

  // What must lie within the row, or else the move is an error.
  CellRange part_inside(const std::vector<CellRange>& ranges) const {
    std::optional<Expr> from, to;
    for (const CellRange& range : ranges) {
      if (!range.may_pass_start) from = extreme(Op::min, from.value_or(range.from), range.from);
      if (!range.may_pass_end) to = extreme(Op::max, to.value_or(range.to), range.to);
    }
    demand(from && to);
    return {*from, *to};
  }

  // Whether raising some binders by one moves all the `ends` along by one, and the conditions say only what that leaves
  // as it is, and that `inside` lies within the row.
  bool is_the_same_everywhere(const std::vector<Expr>& ends, const CellRange& inside) const {
    const Expr fits =
        conjoin({make_node(Op::less_equal, 0, inside.from), make_node(Op::less_equal, inside.to, row_.length)});
    std::vector<Expr> conditions;
    for (const Expr& part : conjuncts_of(conjoin({conjoin(bounds_), conjoin(guards_)}))) {
      const std::vector<WeightedSum> slacks = slacks_of(part);
      for (const WeightedSum& slack : slacks) conditions.push_back(make_node(Op::greater_equal, slack.expression(), 0));
      if (slacks.empty()) conditions.push_back(part);
    }
    for (unsigned raised = 1; raised < 1U << places_.size() && facts_.shows(fits); ++raised) {
      std::map<Slot, Expr> next;
      for (std::size_t at = 0; at < places_.size(); ++at) {
        if ((raised >> at & 1) != 0) next[places_[at].slot] = make_node(Op::add, places_[at], 1);
      }
      const auto rises_by = [&](const Expr& expr, Int amount) {
        return !reads(expr, row_.length.slot) && difference_of(substitute_all(expr, next), expr) == amount;
      };
      const auto stays = [&](const Expr& it) {
        const bool compares = is_comparison(it.op) && it.operands[0].shape.depth == 0;
        return rises_by(compares ? make_node(Op::subtract, it.operands[0], it.operands[1]) : it, 0);
      };
      Inequalities known(rules_);
      known.assume(conjoin({fits, conjoin(choices_)}));
      for (const Expr& condition : conditions) {
        if (stays(condition)) known.assume(condition);
      }
      if (std::ranges::all_of(ends, [&](const Expr& end) { return rises_by(end, 1); }) &&
          std::ranges::all_of(conditions, [&](const Expr& it) { return stays(it) || known.shows(it); })) {
        return true;
      }
    }
    return false;
  }

  const Rules& rules_;
  const Row& row_;
  const Move& move_;
  Inequalities facts_;
  std::vector<Expr> places_, bounds_;  // the binders that run over ranges, and those ranges
  std::vector<Expr> choices_;          // what is known of the other binders
  std::vector<Expr> guards_, tests_;
};

// Cells beyond the ends that a move may need count as free cells of the first and last runs.
class RowWriter {
 public:
  explicit RowWriter(const Rules& old) : draft_(simplified_rules(old)), cells_(make_variable(old, old.first_state)) {
    Rules& rules = draft_.rules;
    row_ = {cells_, draft_.add_local("length"), values_of(rules.variables[cells_.slot].type)};
    const lang::Dimension outer = rules.variables[cells_.slot].type.dimensions[0];
    edit_each_rule(rules, [&](Expr& expr) {
      expr = with_part_replaced(without_defs(std::move(expr)), make_node(Op::len, cells_), row_.length);
      if (outer.exact && outer.length.low->op == Op::variable)
        expr = substitute(expr, outer.length.low->slot, row_.length);
      expr = simplify(std::move(expr));
    });
    for (const Move& move : rules.moves) {
      moves_.push_back(RowMoveReader(rules, row_, move).read());
      const RowMove &first = moves_.front(), &last = moves_.back();
      if (first.free != last.free || first.before != last.before || first.after != last.after) {
        throw Obstacle{"it meets the ends of the row otherwise than the first move does", move.span};
      }
    }
  }

  Reduction as_heap() && {
    const Expr heap = draft_.add_state("run", integer_type(make_number(0), {}), whole_run());
    write_moves(heap, [&](Move& move, const Expr& left, const Expr& right) {
      for (const Expr& size : {left, right})
        move.body.push_back({.action = Action::part, .body = {make_assignment(heap, size)}});
      move.splits = draft_.rules.has_parts = true;
    });
    Expr condition = is_all_free();
    Reduction reduction = std::move(*this).finish();
    reduction.condition = std::move(condition);
    return reduction;
  }

  Reduction as_list() && {
    const Expr runs = draft_.add_state("runs", list_type(make_number(0), {}), all_runs()),
               which = draft_.add_local("run");
    write_moves(make_node(Op::index, runs, which), [&](Move& move, const Expr& left, const Expr& right) {
      move.binders.insert(move.binders.begin(), make_each(which, make_indices(runs)));
      const Expr parts = draft_.add_local("parts", runs.shape);
      move.body = {make_assignment(parts, make_node(Op::list, left, right)),
                   make_assignment(runs, make_node(Op::join, make_node(Op::remove, runs, which), parts))};
    });
    return std::move(*this).finish();
  }

 private:
  Expr margins() const { return make_simple(Op::add, {moves_[0].before, moves_[0].after}); }
  Expr whole_run() const { return make_simple(Op::add, {make_node(Op::len, cells_), margins()}); }
  Expr is_free(const Expr& cell) const {
    return make_node(Op::equal, cell, make_number(moves_[0].free, cells_.shape.flavour));
  }
  Expr is_all_free() const {
    return make_node(Op::all, make_comprehension(cells_, [&](const Expr& cell) { return is_free(cell); }));
  }

  // The gaps between the cells that are not free.
  Expr all_runs() const {
    const Expr length = make_node(Op::len, cells_);
    const auto is_used = [&](const Expr& at) { return make_not(is_free(make_node(Op::index, cells_, at))); };
    const Expr used = make_selection(make_indices(cells_), is_used);
    const Expr first = make_node(Op::list, make_simple(Op::subtract, {make_number(-1), moves_[0].before}));
    const Expr last = make_node(Op::list, make_simple(Op::add, {length, moves_[0].after}));
    Expr gaps = make_comprehension(
        make_node(Op::list, make_node(Op::join, make_node(Op::join, first, used), last)), [](const Expr& cuts) {
          return make_comprehension(make_node(Op::range_below, 1, make_node(Op::len, cuts)), [&](const Expr& at) {
            const Expr previous = make_node(Op::index, cuts, make_node(Op::subtract, at, 1));
            return make_node(Op::subtract, make_node(Op::subtract, make_node(Op::index, cuts, at), previous), 1);
          });
        });
    const std::vector<Expr>& inner = gaps.operands[1].operands;
    return make_node(Op::comprehension, gaps.operands[0], inner[0], inner[1]);
  }

  void write_moves(const Expr& run, FunctionRef<void(Move&, const Expr&, const Expr&)> split) {
    const auto in_run = [&](const Expr& expr) {
      return simplify(substitute(expr, row_.length.slot, make_simple(Op::subtract, {run, margins()})));
    };
    draft_.rules.moves.clear();
    for (const RowMove& each : moves_) {
      Move move = each.move;
      Inequalities facts(draft_.rules);
      for (Expr& binder : move.binders) binder = in_run(binder);
      move.guard = in_run(*move.guard);
      const Expr left = make_node(Op::add, each.from, each.before);
      const Expr right = make_node(Op::subtract, run, make_node(Op::add, each.to, each.before));
      split(move, facts.simplified(make_node(Op::max, left, 0)), facts.simplified(make_node(Op::max, right, 0)));
      draft_.rules.moves.push_back(std::move(move));
    }
  }

  Reduction finish() && {
    const std::string name = draft_.rules.variables[cells_.slot].name;
    draft_.drop_hints();
    draft_.remove(cells_.slot);
    draft_.remove_unread_parameters();
    return std::move(draft_).finish("each run of free cells of `" + name + "` is a heap");
  }

  Draft draft_;
  Expr cells_;
  Row row_;
  std::vector<RowMove> moves_;
};

PassResult split_row(const Rules& rules, Reduction (RowWriter::*write)() &&) {
  if (!has_sums(rules) || rules.has_parts || !plays_out_one_variable(rules) ||
      rules.variables[rules.first_state].shape.depth != 1) {
    return {};
  }
  return attempt([&] { return (RowWriter(rules).*write)(); });
}

}  // namespace

PassResult row_pass(const Rules& rules) { return split_row(rules, &RowWriter::as_list); }
PassResult whole_row_pass(const Rules& rules) {
  return rules.no_grundy ? PassResult() : split_row(rules, &RowWriter::as_heap);
}

}  // namespace backsolve::reduce
