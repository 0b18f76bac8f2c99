// For a board whose moves only rule each other out. The game is then the graph of which move rules out which, its
// connected pieces are the parts of a sum, and a piece is solved once wherever it lies.
#include <algorithm>

#include "reduce/algebra/linear.hpp"
#include "solution/tables/layout.hpp"

namespace backsolve::solution {
namespace {

using code::append;
using code::assign;
using code::extend;
using code::item_of;
using code::length_of;
using code::make;
using code::number;
using Clauses = std::vector<Expr>;  // of a comprehension

[[noreturn]] void refuse_splitting() { throw Unfit{"its moves do more than rule each other out"}; }

// Shows that a move only puts one mark on some cells, and is on offer exactly until one of some others is marked.
class MoveCells {
 public:
  // `mark` is set by the first move that is read.
  MoveCells(Position position, code::Facts facts, Int width, std::optional<Int>& mark)
      : now_(std::move(position)),
        board_(now_.values.at(now_.rules().first_state)),
        facts_(std::move(facts)),
        width_(width),
        mark_(mark) {}

  // Appends the two lists of cells for each value of the binders that is on offer.
  Block list(const lang::Move& move, const Expr& needs, const Expr& marks) {
    Clauses binders;
    for (const Expr& binder : move.binders) facts_.bind(binders.emplace_back(each(binder)));
    if (!move.guard) refuse_splitting();
    const Expr guard = imported(*move.guard);
    add_marks(move.body, {});
    if (!mark_) refuse_splitting();
    add_needs(guard, true, {});
    const auto rules_out_itself = [&](const Expr& cells) {
      return is_never_empty(cells) && std::ranges::count(needs_, cells) > 0;
    };
    if (std::ranges::none_of(marks_, rules_out_itself)) refuse_splitting();
    Block block = code::branch(guard, {append(needs, joined(needs_)), append(marks, joined(marks_))});
    for (auto it = binders.rbegin(); it != binders.rend(); ++it)
      block = {{.kind = code::Kind::loop, .values = {*it}, .body = std::move(block)}};
    return block;
  }

 private:
  Expr imported(const Expr& expr) { return now_(reduce::without_defs(expr)); }
  Expr each(const Expr& clause) { return fixed(now_.each(reduce::without_defs(clause))); }

  bool is_on_board(const Expr& expr) const { return is_variable(lang::root_of(expr), board_.slot); }

  // Lengths never change.
  bool reads_cells(const Expr& expr) const {
    const auto reads = [&](const Expr& it) { return reads_cells(it); };
    if (expr.op != Op::len || !is_on_board(expr.operands[0]))
      return is_variable(expr, board_.slot) || std::ranges::any_of(expr.operands, reads);
    return expr.operands[0].op == Op::index && reads(expr.operands[0].operands[1]);
  }

  Expr fixed(Expr expr) const {
    if (reads_cells(expr)) refuse_splitting();
    return expr;
  }

  static Clauses with(Clauses clauses, Expr clause) {
    clauses.push_back(std::move(clause));
    return clauses;
  }

  static Expr joined(const std::vector<Expr>& lists) {
    Expr all = lists[0];
    for (const Expr& list : std::span(lists).subspan(1)) all = make_operation(Op::join, {all, list});
    return all;
  }

  static Expr listed(const Clauses& clauses, const Expr& item) {
    if (clauses.empty() || clauses[0].op == Op::each)
      return make_operation(clauses.empty() ? Op::list : Op::comprehension, with(clauses, item));
    const Expr rest = listed({clauses.begin() + 1, clauses.end()}, item);
    return make_operation(Op::choose, {code::simplified(clauses[0].operands[0]), rest, code::empty_list(rest.shape)});
  }

  // Each of these two gives a list of the numbers of cells.
  Expr cells_at(const Expr& cell, const Clauses& clauses) const {
    Expr place = fixed(cell.operands[1]);
    if (const Expr& row = cell.operands[0]; row.op == Op::index)
      place = make(Op::add, {make(Op::multiply, {fixed(row.operands[1]), number(width_)}), place});
    place.shape = {};
    return listed(clauses, place);
  }

  Expr cells_between(const Expr& from, const Expr& to, const Clauses& clauses) const {
    const Expr cell = now_.program().add("cell");
    const Expr all = code::make_each(cell, make_operation(Op::range_below, {fixed(from), fixed(to)}));
    return listed(with(clauses, all), cell);
  }

  bool is_never_empty(const Expr& cells) const {
    if (cells.op != Op::comprehension) return cells.op == Op::list;
    const Expr& range = cells.operands[0].operands[0];
    return cells.operands.size() == 2 && is_range(range) &&
           facts_.shows(make_operation(range.op == Op::range ? Op::less_equal : Op::less, range.operands));
  }

  void set_mark(const Expr& value) {
    if (value.op != Op::number || mark_.value_or(value.number) != value.number) refuse_splitting();
    mark_ = value.number;
  }

  void add_marks(const lang::Block& block, const Clauses& clauses) {
    for (const lang::Statement& statement : block) {
      if (statement.action == lang::Action::loop) {
        add_marks(statement.body, with(clauses, each(statement.values[0])));
      } else if (statement.action == lang::Action::branch) {
        const Expr test = fixed(imported(statement.values[0]));
        add_marks(statement.body, with(clauses, make_operation(Op::filter, {test})));
        add_marks(statement.otherwise, with(clauses, make_operation(Op::filter, {make_not(test)})));
      } else if (statement.action == lang::Action::assign && statement.targets.size() == statement.values.size()) {
        for (std::size_t at = 0; at < statement.targets.size(); ++at) add_store(statement, at, clauses);
      } else {
        refuse_splitting();
      }
    }
  }

  void add_store(const lang::Statement& statement, std::size_t at, const Clauses& clauses) {
    if (lang::root_of(statement.targets[at]).slot != now_.rules().first_state) refuse_splitting();
    const Expr target = imported(statement.targets[at]);
    const Expr value = imported(statement.values[at]);
    if (target.shape.depth == 0) {
      set_mark(value);
      return marks_.push_back(cells_at(target, clauses));
    }
    // `s = s[:i] + "_" * k + s[i + k:]`, which would undo another store of the same statement.
    if (board_.shape.depth != 1 || statement.targets.size() > 1 || value.op != Op::join ||
        value.operands[0].op != Op::join)
      refuse_splitting();
    const Expr &head = value.operands[0].operands[0], &middle = value.operands[0].operands[1],
               &tail = value.operands[1];
    const auto is_slice = [&](const Expr& it, std::size_t ends) {
      return it.op == Op::slice && it.operands.size() == ends + 1 && it.operands[0] == board_;
    };
    const Expr& marks = middle.op == Op::repeat ? middle.operands[0] : middle;
    if (!is_slice(head, 2) || !is_number(head.operands[1], 0) || !is_slice(tail, 1) || marks.op != Op::literal)
      refuse_splitting();
    for (std::size_t item = 0; item < marks.literal.size(); ++item) set_mark(number(marks.literal.int_at(item)));
    const Expr count = make(Op::multiply, {middle.op == Op::repeat ? middle.operands[1] : number(1),
                                           number(static_cast<Int>(marks.literal.size()))});
    if (reduce::difference_of(tail.operands[1], make_operation(Op::add, {head.operands[2], count})) != 0)
      refuse_splitting();
    marks_.push_back(cells_between(head.operands[2], tail.operands[1], clauses));
  }

  // With the mark in place of the one cell that it reads, which is put in `cell`.
  Expr once_marked(Expr test, std::optional<Expr>& cell) const {
    if (test.op == Op::index && test.shape.depth == 0 && is_on_board(test)) {
      if (cell.value_or(test) != test) refuse_splitting();
      cell = test;
      return number(*mark_);
    }
    if (!reads_cells(test)) return test;
    if (!is_arithmetic(test.op)) refuse_splitting();
    for (Expr& operand : test.operands) operand = once_marked(operand, cell);
    return code::simplified(std::move(test));
  }

  // The condition has that truth value only until one of the cells is marked.
  void add_needs(const Expr& condition, bool holds, const Clauses& clauses) {
    const std::vector<Expr>& operands = condition.operands;
    const Op op = condition.op;
    if (!reads_cells(condition)) return;
    if (op == Op::logical_not) return add_needs(operands[0], !holds, clauses);
    if (op == (holds ? Op::logical_and : Op::logical_or)) {
      add_needs(operands[0], holds, clauses);
      return add_needs(operands[1], holds, clauses);
    }
    if (op == Op::logical_and || op == Op::logical_or) {
      const Expr matters = fixed(holds ? make_not(operands[0]) : operands[0]);
      return add_needs(operands[1], holds, with(clauses, make_operation(Op::filter, {matters})));
    }
    if (op == (holds ? Op::all : Op::any) && operands[0].op == Op::comprehension) {
      Clauses inner = clauses;
      for (const Expr& clause : std::span(operands[0].operands).first(operands[0].operands.size() - 1))
        inner.push_back(fixed(clause));
      return add_needs(operands[0].operands.back(), holds, inner);
    }
    if (op == (holds ? Op::equal : Op::not_equal) && operands[0].op == Op::slice && operands[0].operands.size() == 3 &&
        operands[0].operands[0] == board_ && board_.shape.depth == 1) {
      const Expr letter = now_.program().add("letter");
      const Expr lacks_mark = make(Op::comprehension, {code::make_each(letter, fixed(operands[1])),
                                                       make_operation(Op::not_equal, letter, *mark_)});
      if (!facts_.shows(make_operation(Op::all, {lacks_mark}))) refuse_splitting();
      return needs_.push_back(cells_between(operands[0].operands[1], operands[0].operands[2], clauses));
    }
    std::optional<Expr> cell;
    const Expr marked = once_marked(condition, cell);
    if (!facts_.shows(holds ? make(Op::logical_not, {marked}) : marked)) refuse_splitting();
    needs_.push_back(cells_at(cell.value(), clauses));
  }

  Position now_;
  Expr board_;
  code::Facts facts_;
  Int width_;
  std::optional<Int>& mark_;
  std::vector<Expr> needs_, marks_;
};

Expr grundy_without(code::Program& program, const Expr& grundy, const Expr& graph, const Expr& gone) {
  const Expr piece = program.add("piece", {.depth = 2});
  return make(Op::list_xor,
              {make(Op::comprehension, {code::make_each(piece, make_call(code::Library::pieces_of, {graph, gone})),
                                        code::make_call(grundy, {piece})})});
}

// A memoised function of a connected graph, whose row u has the moves that u rules out.
Block define_grundy(code::Program& program, const Expr& grundy) {
  const Expr numbers = add_numbering(program);
  const Expr memo = program.add("memo", {.depth = 1}), options = program.add("options", {.depth = 1});
  const Expr graph = program.add("graph", {.depth = 2}), gone = program.add("gone", {.depth = 1});
  const Expr id = program.add("place");
  program[grundy].promised = code::Extent{range_of(Entry::grundy)};
  Block body{assign(id, code::make_call(numbers, {graph}))};
  extend(body, code::branch(make(Op::less, {id, length_of(memo)}), {code::give(item_of(memo, id))}));
  extend(body, {append(memo, number(0)), assign(options, code::empty_list(options.shape)),
                code::loop(gone, graph, {append(options, grundy_without(program, grundy, graph, gone))}),
                assign(item_of(memo, id), make_call(code::Library::mex, {options})), code::give(item_of(memo, id))});
  code::Statement function =
      code::function(grundy, {graph}, std::move(body), "Row u of a graph has the moves that move u rules out.");
  function.most = static_cast<double>(most_keys);
  return {declare_numbering(numbers, {graph.shape}), assign(memo, code::empty_list(memo.shape)), std::move(function)};
}

}  // namespace

TableCode fill_by_splitting(const TableJob& job) {
  const lang::Rules& rules = job.position.rules();
  code::Program& program = job.position.program();
  const bool is_plain = !rules.no_grundy && !rules.has_parts && rules.legal.empty() && rules.endings.size() == 1;
  if (!is_plain || job.space.axes.size() != 1 || !job.has_start || job.needs_successors) refuse_splitting();
  const std::vector<code::Interval>& lengths = job.space.axes[0].extent.lengths;
  if (lengths.empty() || lengths.size() > 2 || (lengths.size() == 2 && lengths[1].high > code::int32_range.high))
    refuse_splitting();
  const auto width = static_cast<Int>(lengths.size() == 2 ? lengths[1].high : 1);

  const Expr needs = program.add("needs", {.depth = 2}), marks = program.add("marks", {.depth = 2});
  Block setup{code::comment("For each move on offer, the cells that it needs unmarked and those that it marks."),
              assign(needs, code::empty_list(needs.shape)), assign(marks, code::empty_list(marks.shape))};
  const code::Facts facts = facts_at(job.position, job.space);
  std::optional<Int> mark;
  for (const lang::Move& move : rules.moves)
    extend(setup, MoveCells(job.position, facts, width, mark).list(move, needs, marks));
  lang::Type cell_type = Position(job.position)(rules.variables[rules.first_state].type);
  cell_type.dimensions.clear();
  const bool is_choice = cell_type.choices.empty() || std::ranges::count(cell_type.choices, mark) > 0;
  cell_type.choices.clear();
  if (!mark || !is_choice || !facts.shows(has_type(program, number(*mark), cell_type))) refuse_splitting();

  const Expr row = program.add("marked", {.depth = 1}), other = program.add("v"), cell = program.add("cell");
  const Expr clashes =
      make(Op::any,
           {make(Op::comprehension, {code::make_each(cell, item_of(needs, other)), make(Op::contains, {cell, row})})});
  const Expr ruled_out = make(Op::comprehension, {code::make_each(other, reduce::make_indices(needs)),
                                                  make_operation(Op::filter, {clashes}), other});
  const Expr whole = program.add("rules_out", {.depth = 2});
  setup.push_back(assign(whole, make(Op::comprehension, {code::make_each(row, marks), ruled_out})));
  const Expr grundy = program.add("grundy");
  extend(setup, define_grundy(program, grundy));
  return {.setup = std::move(setup), .marker = whole, .look_up = [grundy, whole](const Position& it) {
            return grundy_without(it.program(), grundy, whole, code::empty_list({.depth = 1}));
          }};
}

}  // namespace backsolve::solution
