// A program that answers each query from a table.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/syntax.hpp"
#include "solution/placement.hpp"
#include "solution/plan.hpp"
#include "solution/tables/layout.hpp"
#include "write/code/tidy.hpp"

namespace backsolve::solution {
namespace {

const LookUp& look_up_for(Op query, const TableCode& code) {
  return query == Op::remoteness ? code.remoteness : query == Op::endless ? code.is_endless : code.look_up;
}

// Gives a variable to each value below that slot that is more than a variable or a number.
Block name_values(Position& position, Slot end) {
  Block block;
  for (Slot slot = position.rules().first_parameter; slot < end; ++slot) {
    const Expr value = position.values.at(slot);
    if (!code::is_trivial(value))
      block.push_back(code::assign(position.rename(slot, slot < position.rules().first_state ? "" : "first_"), value));
  }
  return block;
}

TableCode fill_by(Technique technique, const TableJob& job) {
  switch (technique) {
    case Technique::loops:
      return fill_by_loops(job);
    case Technique::memoised_search:
      return fill_by_search(job);
    case Technique::retrograde_analysis:
      return fill_by_retrograde(job);
    case Technique::dijkstra:
      return fill_by_dijkstra(job);
    case Technique::splitting:
      return fill_by_splitting(job);
    case Technique::formula:
      break;
  }
  throw Error(Fault::system, "a formula fills no table");
}

class TableProgram {
 public:
  TableProgram(const Problem& problem, TablePlan table, Technique technique)
      : problem_(problem),
        plan_{std::make_unique<code::Program>(problem.rules->players), technique, Status::exact, std::move(table)},
        table_(*plan_.table),
        writer_(*plan_.program, *problem.rules, problem.constants) {}

  Plan write() && {
    Block main = writer_.write([&](Op query, const Position& position) {
      return answer_from(query, table_.entry,
                         table_.sharing == Sharing::none ? call(query, position) : look_up_shared(query, position),
                         position);
    });
    if (shared_) place_shared_table(main);
    writer_.finish(std::move(main));
    plan_.program->remarks = {remark()};
    std::vector<std::string> changes;
    for (const Subject::Step& step : table_.subject.steps) changes.push_back(step.reduction->summary);
    if (!changes.empty()) plan_.program->remarks.push_back("Reduction: " + join(changes, "; ") + ".");
    // A jump looks twice as far as play goes, which may square a number that the rules meet.
    if (std::ranges::count(table_.subject.steps, "forced play", &Subject::Step::pass) > 0)
      plan_.program->least_bits = 128;
    tidy(*plan_.program);
    return std::move(plan_);
  }

 private:
  // Only a query promises that its values can be worked out, and suit the rules. A search does no more than work them
  // out until one is asked.
  void place_shared_table(Block& main) {
    const Block plain = main;
    code::Meter ranges = run_on_intervals(plain);
    ranges.settle(*plan_.program);
    if (place_setup(main, shared_->setup, shared_->marker.slot, inputs_, ranges)) return;
    const bool is_harmless =
        std::ranges::all_of(given_, [](const Expr& it) { return code::Facts().cannot_fail(it); }) &&
        (plan_.technique == Technique::memoised_search ||
         (table_.sharing == Sharing::parameters && parameters_fit_wherever_filled(plain, ranges)));
    if (!is_harmless) throw Unfit{"a shared table would be filled for values that no query asks about"};
  }

  code::Meter run_on_intervals(Block main) {
    writer_.finish(std::move(main));
    code::Meter meter(*plan_.program, problem_.budget);
    meter.run(*plan_.program->main);
    return meter;
  }

  // A call stands in place of the table's setup.
  bool parameters_fit_wherever_filled(Block main, code::Meter& ranges) {
    const Expr probe = plan_.program->add("probe");
    place_setup(main, {code::perform(code::make_call(probe, given_))}, shared_->marker.slot, inputs_, ranges);
    const code::Meter meter = run_on_intervals(std::move(main));
    return std::ranges::equal(
        meter.totals().calls.at(probe.slot).arguments, table_.space.parameters,
        [](const code::Extent& given, const auto& it) { return hull(given, it.second) == it.second; });
  }

  TableCode fill(Position position, bool has_start, Op query) {
    Block setup =
        name_values(position, has_start ? table_.subject.rules->first_local : table_.subject.rules->first_state);
    const TableJob job{
        table_.space,    table_.entry, position, has_start, query == Op::winning_moves, problem_.asks(Op::remoteness),
        table_.is_hashed};
    TableCode code = fill_by(plan_.technique, job);
    code.setup.insert(code.setup.begin(), setup.begin(), setup.end());
    table_.keeps_two_rows |= code.keeps_two_rows;
    plan_.bytes = code.list_bytes;
    return code;
  }

  Expr look_up_shared(Op query, const Position& position) {
    const Position image = image_of(problem_, table_.subject, position);
    const bool has_start = table_.sharing == Sharing::position;
    std::vector<Expr> given;
    for (Slot slot = image.rules().first_parameter;
         slot < (has_start ? image.rules().first_local : image.rules().first_state); ++slot)
      given.push_back(image.values.at(slot));
    if (has_start) given.push_back(image.values.at(lang::turn_slot));
    if (query == Op::winning_moves || (shared_ && given != given_)) throw Unfit{"each query needs a table of its own"};
    if (!shared_) {
      given_ = given;
      for (const Expr& value : given) {
        for (const Slot slot : reduce::free_slots(value)) inputs_.insert(slot);
      }
      shared_ = fill(image, has_start, query);
    }
    return entry_of(table_.subject, image, look_up_for(query, *shared_));
  }

  Expr call(Op query, const Position& position) {
    const Op kind = query == Op::remoteness || query == Op::endless || query == Op::winning_moves ? query : Op::winner;
    if (!functions_.contains(kind)) functions_[kind] = define(kind);
    std::vector<Expr> arguments;
    for (const Slot slot : functions_[kind].second) arguments.push_back(position.values.at(slot));
    return code::make_call(functions_[kind].first, std::move(arguments));
  }

  bool is_axis(std::string_view name) const {
    const auto name_of = [&](const Axis& it) { return table_.subject.rules->name_in(it.slot); };
    return plan_.technique != Technique::splitting && std::ranges::count(table_.space.axes, name, name_of) > 0;
  }

  // A function of the user's position that fills a table for it alone, and the variables that it takes.
  std::pair<Expr, std::vector<Slot>> define(Op kind) {
    const lang::Rules& rules = *problem_.rules;
    code::Program& program = *plan_.program;
    Position start(program, rules, problem_.constants);
    std::vector<Slot> slots;
    for (Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) slots.push_back(slot);
    start.values[lang::turn_slot] = code::player(0);
    if (depends_on_turn(rules, table_.entry)) slots.push_back(lang::turn_slot);
    for (const Slot slot : slots) start.rename(slot, is_axis(rules.name_in(slot)) ? "start_" : "");
    Position image = image_of(problem_, table_.subject, start);
    Block body = name_values(image, table_.subject.is_item ? 0 : image.rules().first_local);
    const TableCode code = fill(image, !table_.subject.is_item, kind);
    code::extend(body, code.setup);
    Expr result = entry_of(table_.subject, image, look_up_for(kind, code));
    if (kind == Op::winning_moves) result = list_winning_moves(image, code.look_up, body);
    body.push_back(code::give(result));
    std::erase_if(slots, [&](Slot slot) {
      return std::ranges::none_of(
          body, [&](const code::Statement& it) { return code::mentions(it, start.values.at(slot).slot); });
    });
    std::vector<Expr> parameters;
    for (const Slot slot : slots) parameters.push_back(start.values.at(slot));
    const Expr name = program.add(
        kind == Op::winner ? std::string("find_") + name_for(table_.entry) : "find_" + std::string(about(kind).name),
        result.shape);
    program.functions.push_back(code::function(name, std::move(parameters), std::move(body), ""));
    return {name, slots};
  }

  Expr list_winning_moves(const Position& start, const LookUp& look_up, Block& body) const {
    const lang::Rules& rules = start.rules();
    const bool may_repeat = std::ranges::any_of(rules.moves, [](const lang::Move& move) {
      return std::ranges::any_of(move.binders, [](const Expr& it) { return !is_range(it.operands[0]); });
    });
    if (rules.scored || table_.subject.is_item || (may_repeat && rules.moves.size() > 1))
      throw Unfit{"`winning_moves` is not written for such moves"};
    Expr found = start.program().add("found", {.depth = 2});
    const auto note = [&](const Position& now, const code::Facts& facts) {
      return moves_of(now, facts, [&](const Successor& it) {
        if (std::ranges::any_of(it.arguments, [](const Expr& argument) { return argument.shape.depth > 0; }))
          throw Unfit{"a move's argument is a list"};
        // The writers take `_` for a variable that is never read.
        for (const Expr& argument : it.arguments) {
          if (std::string& name = start.program()[argument].name; name == "_") name = "argument";
        }
        const Expr arguments =
            it.arguments.empty() ? code::empty_list({.depth = 1}) : make_operation(Op::list, it.arguments);
        const Expr is_new =
            may_repeat ? make_not(make_operation(Op::contains, {arguments, found})) : lang::make_truth(true);
        return code::branch(lang::conjoin({wins_by(it, now.values.at(lang::turn_slot), table_.entry, look_up), is_new}),
                            {code::append(found, arguments)});
      });
    };
    body.push_back(code::assign(found, code::empty_list(found.shape)));
    code::extend(
        body,
        Endings(start, table_.entry).write([](const Expr&) { return Block{}; }, facts_at(start, table_.space), note));
    return found;
  }

  std::string remark() const {
    const lang::Rules& rules = *table_.subject.rules;
    std::vector<std::string> names;
    for (const Axis& axis : table_.space.axes) names.emplace_back(rules.name_in(axis.slot));
    const std::string position =
        table_.subject.is_item ? "one item of " + names.at(0) : "each position (" + join(names, ", ") + ")";
    const std::string meaning = meaning_of(rules, table_.entry);
    if (plan_.technique == Technique::memoised_search)
      return fmt::format("Method: a memoised search that finds, for {}, {}.", position, meaning);
    if (plan_.technique == Technique::splitting) {
      return "Method: moves only rule each other out, so groups of moves that do not clash are separate games. A "
             "memoised search finds the Grundy value of each group, once for each shape.";
    }
    if (plan_.technique == Technique::dijkstra) {
      return fmt::format(
          "Method: Dijkstra's algorithm, run back from the ends of the game. It finds, for {}, {}. Where it finds "
          "none, play is endless.",
          position, meaning);
    }
    if (plan_.technique == Technique::retrograde_analysis) {
      return fmt::format("Method: retrograde analysis, which finds, for {}, {}.{}", position, meaning,
                         table_.space.is_acyclic ? "" : " Play may go round in a cycle.");
    }
    return fmt::format(
        "Method: a table that holds, for {}, {}. It is filled so that each move leads to a cell that is done{}.",
        position, meaning, table_.keeps_two_rows ? ", and only two rows are kept" : "");
  }

  const Problem& problem_;
  Plan plan_;
  TablePlan& table_;
  MainWriter writer_;
  std::map<Op, std::pair<Expr, std::vector<Slot>>> functions_;
  std::optional<TableCode> shared_;
  std::vector<Expr> given_;  // what the shared table depends on
  std::set<Slot> inputs_;    // the variables that those read
};

}  // namespace

Plan write_table_program(const Problem& problem, TablePlan table, Technique technique) {
  return TableProgram(problem, std::move(table), technique).write();
}

}  // namespace backsolve::solution
