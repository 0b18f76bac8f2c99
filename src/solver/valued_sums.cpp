#include "solver/valued_sums.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "engines/misere/misere.hpp"
#include "solver/schedule/item_sums.hpp"
#include "solver/sums.hpp"
#include "solver/values/canonical_value.hpp"

namespace backsolve::solver {
namespace {

constexpr std::size_t most_plies_by_a_quotient = 300;
constexpr double default_quotient_seconds = 20;

// Sets `mover` where a term gives the turn.
std::vector<Component> components_of(Session& session, const std::vector<Summand>& terms, Player& mover) {
  std::vector<Component> sum;
  for (const Summand& term : terms) {
    if (const auto* text = std::get_if<std::string>(&term)) {
      sum.push_back({.form = form_of_text(session.sum_values(), *text)});
      continue;
    }
    const Setup& setup = std::get<Setup>(term);
    const eval::Given given = given_of(setup);
    const auto instance = eval::instantiate(setup.game().rules(), given, session.budget());
    sum.push_back({instance, eval::Interpreter(instance, session.budget()).start(given)});
    mover = given.turn.value_or(mover);
  }
  return sum;
}

// `take(1)`, `to 1/2` in a written value, or `2: take(1)` where there are several terms.
std::string move_name(Session& session, const std::vector<Component>& sum, const ComponentMove& move) {
  const Component& term = sum[move.term];
  const std::string name = term.instance ? eval::describe(*term.instance->rules, move.successor)
                                         : "to " + brief_text(session.sum_values(), move.left.front().form);
  return sum.size() == 1 ? name : fmt::format("{}: {}", move.term + 1, name);
}

std::string sum_text(Session& session, const std::vector<Component>& sum) {
  std::vector<std::string> texts;
  for (const Component& term : sum) {
    texts.push_back(term.instance ? describe_term(*term.instance->rules, term.position)
                                  : brief_text(session.sum_values(), term.form));
  }
  return sum.empty() ? "nothing" : join(texts, " + ");
}

}  // namespace

MoveAnalysis analyse_valued(Session& session, const eval::Position& position, Quantity asked,
                            const eval::ValueDomain& domain, std::size_t most, bool all) {
  const std::array sum{Component{session.instance(), position}};
  SumAnalysis found = session.sum_values().analyse(sum, position.turn, domain, most, all);
  MoveAnalysis analysis{.label = eval::as_asked(asked, found.label), .ended = found.has_ended(), .more = found.more};
  for (ComponentMove& move : found.moves) {
    analysis.moves.push_back(
        {std::move(move.successor), eval::as_asked(asked, move.label), domain.keeps(found.label, move.label)});
  }
  return analysis;
}

Solution solve_valued_sum(Solver& solver, const std::vector<Summand>& terms, const eval::ValueDomain& domain,
                          bool with_line) {
  Session& session = solver.session();
  session.begin(Workload::many);
  Player mover = Player::first;
  const std::vector<Component> sum = components_of(session, terms, mover);
  const SumAnalysis analysis = session.sum_values().analyse(sum, mover, domain, most_best_moves);
  Solution solution{.quantity = domain.quantity,
                    .label = analysis.label,
                    .mover = mover,
                    .ended = analysis.has_ended(),
                    .more_moves = analysis.more};
  for (const ComponentMove& move : analysis.moves) solution.best_moves.push_back(move_name(session, sum, move));
  if (domain == eval::canonical_forms)
    solution.canonical = canonical_value(session.sum_values(), analysis.label.number);
  if (with_line) play_valued_sum(session, sum, mover, domain, solution);
  solution.method = session.method();
  return solution;
}

void play_valued_sum(Session& session, std::vector<Component> sum, Player mover, const eval::ValueDomain& domain,
                     Solution& solution) {
  for (LineOfPlay line(solution, session.budget());; mover = other(mover)) {
    const SumAnalysis analysis = session.sum_values().analyse(sum, mover, domain, 1);
    solution.line_is_cut = !analysis.has_ended();
    if (analysis.moves.empty() || line.size() >= most_plies(session, most_plies_by_a_quotient)) return;
    const ComponentMove& move = analysis.moves.front();
    const std::string name = move_name(session, sum, move);
    sum.insert(sum.erase(sum.begin() + static_cast<std::ptrdiff_t>(move.term)), move.left.begin(), move.left.end());
    line.add({mover, name, sum_text(session, sum)});
  }
}

Solution as_nimber(Session& session, Solution solution) {
  solution.quantity = Quantity::canonical;
  solution.label.number = form_of_nimber(session.sum_values(), solution.label.number);
  solution.canonical = canonical_value(session.sum_values(), solution.label.number);
  return solution;
}

}  // namespace backsolve::solver

namespace backsolve {

Solution solve_partisan_sum(Solver& solver, const std::vector<Summand>& terms, bool with_line) {
  std::vector<Setup> own;
  for (const Summand& term : terms) {
    const Setup* setup = std::get_if<Setup>(&term);
    if (setup != nullptr && setup->game().rules() == solver.game().rules()) own.push_back(*setup);
  }
  if (own.size() == terms.size() && solver.game().has(Quantity::grundy)) {
    return solver::as_nimber(solver.session(), solver.solve_sum(own, with_line));
  }
  return solver::solve_valued_sum(solver, terms, eval::canonical_forms, with_line);
}

Choices choices_in_sum(Solver& solver, const std::vector<Setup>& terms, Player mover, std::size_t most) {
  solver::Session& session = solver.session();
  const eval::ValueDomain& domain = solver.game().rules()->is_misere ? eval::misere_sums : eval::canonical_forms;
  session.begin(solver::Workload::many);
  Player ignored = mover;
  const std::vector<solver::Component> sum = solver::components_of(session, {terms.begin(), terms.end()}, ignored);
  const solver::SumAnalysis analysis = session.sum_values().analyse(sum, mover, domain, most, true);
  Choices choices{.quantity = domain.quantity, .label = analysis.label, .mover = mover, .ended = analysis.has_ended()};
  if (domain == eval::canonical_forms)
    choices.canonical = solver::brief_text(session.sum_values(), analysis.label.number);
  for (const solver::ComponentMove& move : analysis.moves) {
    std::vector<Setup> next = terms;
    auto place = next.erase(next.begin() + static_cast<std::ptrdiff_t>(move.term));
    for (const solver::Component& part : move.left) {
      place = next.insert(place, solver::setup_of(terms[move.term].game(), *part.instance, part.position)) + 1;
    }
    choices.choices.push_back({solver::move_name(session, sum, move),
                               std::move(next),
                               0,
                               {move.label.winner},
                               domain.keeps(analysis.label, move.label)});
  }
  choices.more_choices = analysis.more;
  choices.method = session.method();
  return choices;
}

Comparison compare(Solver& solver, const std::vector<Summand>& first, const std::vector<Summand>& second) {
  solver::Session& session = solver.session();
  solver::SumValues& values = session.sum_values();
  session.begin(solver::Workload::many);
  Player mover = Player::first;
  const std::array sums{solver::components_of(session, first, mover), solver::components_of(session, second, mover)};
  const std::array forms{values.label(sums[0], mover, eval::canonical_forms).number,
                         values.label(sums[1], mover, eval::canonical_forms).number};
  return {solver::relation_of(values, forms[0], forms[1]),
          {solver::canonical_value(values, forms[0]), solver::canonical_value(values, forms[1])},
          session.method()};
}

Quotient find_quotient(Solver& solver, const Setup& setup) {
  const lang::Rules& rules = *solver.game().rules();
  solver::Session& session = solver.session();
  session.sum_values().require(eval::misere_sums, rules);
  session.begin(solver::Workload::once);
  const eval::Given given = solver::given_of(setup);
  std::shared_ptr<const eval::Instance> instance = eval::instantiate(solver.game().rules(), given, session.budget());
  if (auto item = solver::item_instance_of(*instance, session.budget())) instance = std::move(item);
  std::optional<Int> last_heap;
  if (rules.first_state < rules.first_local && given.values[rules.first_state]) {
    const Value& heaps = *given.values[rules.first_state];
    if (heaps.is_list()) throw Error(Fault::usage, "a quotient is of every list of heaps", "leave the list out");
    last_heap = heaps.number();
  }
  const Slice::Checks effort =
      session.options().limits.timeout ? Slice::Checks::unlimited() : steps_in(solver::default_quotient_seconds);
  Quotient quotient = misere::find_quotient(*instance, last_heap, effort, session.budget());
  quotient.method.seconds = session.budget().seconds_spent();
  return quotient;
}

}  // namespace backsolve
