#include "solution/tables/table.hpp"

#include <algorithm>

#include "solution/tables/layout.hpp"

namespace backsolve::solution {
namespace {

constexpr Real bytes_a_call = 200;

Expr new_result(code::Program& program, Entry entry) {
  Expr result = program.add("best", {entry == Entry::winner ? lang::Flavour::player : lang::Flavour::integer});
  program[result].promised = code::Extent{range_of(entry)};
  return result;
}

}  // namespace

TableCode fill_by_loops(const TableJob& job) {
  const Space& space = job.space;
  if (job.is_hashed || !has_only_integers(space) || !space.is_ordered)
    throw Unfit{"no order is known in which each move leads to an earlier position"};
  if (!space.is_safe) throw Unfit{"the rules may have no meaning at positions that play does not reach"};
  const bool rolls = space.steps_by_one && (space.axes[0].never_rises || space.axes[0].never_falls) && job.has_start &&
                     !job.needs_successors && space.axes.size() > 1;
  const TableLayout layout(job, name_for(job.entry), range_of(job.entry), rolls);
  const LookUp look_up = [layout](const Position& it) { return layout.cell(it); };
  const Position position = layout.any_position();
  const Expr result = new_result(position.program(), job.entry);
  Block body = recurrence(position, facts_at(position, space), job.entry, look_up, result);
  body.push_back(code::assign(layout.cell(position), result));
  Block setup{layout.declare(code::number(0))};
  code::extend(setup, layout.at_each(position, std::move(body)));
  return {.setup = std::move(setup), .marker = layout.table(), .look_up = look_up, .keeps_two_rows = rolls};
}

// The rules language refuses a scored game that repeats a position, and one with Grundy values too.
TableCode fill_by_search(const TableJob& job) {
  const Space& space = job.space;
  const lang::Rules& rules = job.position.rules();
  const bool must_end = (rules.scored && !rules.endless_winner) || job.entry == Entry::grundy;
  if (!space.is_acyclic && !must_end) throw Unfit{"a position may repeat"};
  code::Program& program = job.position.program();
  const Expr unknown = rules.scored ? no_score(program) : code::number(-1);
  const TableLayout layout(job, "memo", hull(range_of(job.entry), {-1, -1}));
  const Expr solve = program.add("solve");
  program[solve].promised = code::Extent{range_of(job.entry)};
  const LookUp look_up = [layout, solve](const Position& it) { return code::make_call(solve, layout.values_at(it)); };
  const Position position = layout.any_position();
  const Expr result = new_result(program, job.entry);
  Block setup{layout.declare(unknown)}, body;
  Expr cell = layout.cell(position, body);
  Expr is_known = code::make(Op::not_equal, {cell, unknown});
  Block reserve;
  if (job.is_hashed) {
    const Expr memo = program.add("memo", {.depth = 1});
    program[memo].promised = code::Extent{range_of(job.entry)}.listed({0, most_keys});
    setup.push_back(code::assign(memo, code::empty_list(memo.shape)));
    reserve = {code::append(memo, code::number(0))};
    is_known = make_operation(Op::less, {cell, code::length_of(memo)});
    cell = code::item_of(memo, cell);
  }
  const Finish finish = [&](const Expr& entry) { return Block{code::assign(cell, entry), code::give(entry)}; };
  // Each call finds its cell, and only the first for a position goes further.
  const Real steps_to_find = 4 * static_cast<Real>(space.axes.size()) + (has_only_integers(space) ? 0 : 40);
  code::extend(body, code::branch(is_known, {code::give(cell)}));
  body.back().waits = static_cast<double>(space.moves * steps_to_find);
  code::extend(body, reserve);
  code::extend(body, recurrence(position, facts_at(position, space), job.entry, look_up, result, finish));
  code::extend(body, finish(result));
  code::Statement function = code::function(solve, layout.values_at(position), std::move(body), "");
  Real reached = 1;
  for (const Axis& axis : space.axes)
    reached *= job.has_start && axis.never_rises && axis.never_falls ? 1 : axis.count();
  function.most = static_cast<double>(job.is_hashed ? most_keys : reached);
  setup.push_back(std::move(function));
  program.recursion = std::max(program.recursion, space.longest_play);
  return {.setup = std::move(setup),
          .marker = solve,
          .look_up = look_up,
          .list_bytes = space.longest_play > code::shallow_recursion ? bytes_a_call * space.longest_play : 0};
}

}  // namespace backsolve::solution
