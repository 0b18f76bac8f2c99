// A program that answers each query from a closed form.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "formula/answer/cache.hpp"
#include "formula/answer/contest_scope.hpp"
#include "formula/formula_labeller.hpp"
#include "formula/learn/finder.hpp"
#include "formula/learn/periodic.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"
#include "solution/plan.hpp"
#include "solver/session.hpp"
#include "write/code/tidy.hpp"

namespace backsolve::solution {
namespace {

constexpr std::size_t longest_quoted_formula = 400;
constexpr double share_of_the_time = 0.8;  // that a time-out leaves; the rest is for writing

// The winner, the Grundy value or the score, as an expression of the rules.
Expr result_of(const lang::Rules& rules, const formula::ClosedForm& form) {
  const formula::FormulaTree& tree = form.formula;
  if (!tree.when) return tree.value ? *tree.value : formula::expression_of(rules, form.periodicity.value());
  const auto side = [](Player player) { return code::player(static_cast<Int>(player)); };
  Expr otherwise = side(other(tree.player));
  if (tree.draw) otherwise = code::make(Op::choose, {*tree.draw, code::player(2), otherwise});
  return code::make(Op::choose, {*tree.when, side(tree.player), otherwise});
}

std::string statement_of(const lang::Rules& rules, const formula::ClosedForm& form) {
  const formula::FormulaTree& tree = form.formula;
  if (!tree.when && !tree.value) {
    const Periodicity& period = *form.periodicity;
    return fmt::format("The Grundy values repeat with period {} from {} = {} on.", period.period, period.variable,
                       period.preperiod);
  }
  const std::string text =
      tree.when
          ? fmt::format("{} wins iff {}{}.", rules.name_of(win_for(tree.player)),
                        print::condition_text(rules, *tree.when),
                        tree.draw ? ", and it is a draw iff " + print::condition_text(rules, *tree.draw) : "")
          : fmt::format("{} is {}.",
                        form.scope.quantity == Quantity::grundy ? "The Grundy value" : rules.players[0] + "'s lead",
                        print::expression_text(rules, *tree.value));
  return text.size() <= longest_quoted_formula ? text : "";
}

std::string remark_on(const formula::ClosedForm& form) {
  if (form.evidence.status == Status::proved) return "Method: a closed form, which is proved for every valid input.";
  return fmt::format(
      "Method: a closed form that is NOT PROVED. It matches {} positions{}, and may be wrong beyond them.",
      format_count(static_cast<double>(form.evidence.positions)),
      form.evidence.reach.empty() ? "" : ", with " + form.evidence.reach);
}

}  // namespace

formula::ClosedForm find_contest_formula(Solver& solver, const Problem& problem, Slice::Checks effort,
                                         bool needs_proof) {
  const lang::Rules& rules = *problem.rules;
  const bool asks_score = problem.asks(Op::score) || (rules.scored && !rules.contest);
  formula::Scope asked{.quantity = problem.asks(Op::grundy) ? Quantity::grundy
                                   : asks_score             ? Quantity::score
                                                            : Quantity::outcome};
  asked.fixed.values.resize(rules.first_local);
  for (Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    if (!rules.variables[slot].initial) asked.free.push_back(slot);
  }
  const formula::Context context{problem.rules, problem.budget};
  const formula::ContestScope starts(context, asked, formula::contest_inputs(rules));
  const formula::Cache cache(solver.session().options().cache_directory, rules);
  const auto find = [&](const formula::Scope& scope) {
    formula::check_starts(context, scope);
    std::optional<formula::ClosedForm> form =
        needs_proof || scope.quantity == Quantity::grundy ? std::nullopt : cache.load(scope);
    if (!form) cache.store(*(form = formula::find_closed_form(context, scope, formula::Aim::report)));
    return std::move(*form);
  };
  const auto judge = [&](const formula::Scope& scope, const formula::FormulaTree& claim) {
    formula::check_starts(context, scope);
    return formula::judge_claim(context, scope, claim);
  };
  formula::ClosedForm form = formula::nothing_found(starts.bounded(), "none was found in the time that it was given");
  if (form.scope.free.empty()) return formula::nothing_found(form.scope, "there is only one start");
  if (!formula::has_formulas(rules, asked.quantity))
    return formula::nothing_found(form.scope, "this kind of game has none");
  if (problem.asks(Op::remoteness) || problem.asks(Op::winning_moves) || problem.asks(Op::endless)) {
    return formula::nothing_found(form.scope, "none gives `remoteness`, `endless` or `winning_moves`");
  }
  try {
    work_in_slice(problem.budget, share_of_the_time * problem.budget.seconds_left(), [&] {
      const Slice slice(problem.budget, effort);
      starts.find(find, judge, form);
    });
  } catch (const Error& error) {
    // A fault at a start that the block may never ask about leaves the tables to try.
    if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
    return formula::nothing_found(starts.bounded(), error.message);
  }
  return form;
}

Plan plan_from_formula(const Problem& problem, const formula::ClosedForm& form) {
  const lang::Rules& rules = *problem.rules;
  Plan plan{std::make_unique<code::Program>(rules.players)};
  code::Program& program = *plan.program;
  const Entry entry = form.formula.when                         ? Entry::winner
                      : form.scope.quantity == Quantity::grundy ? Entry::grundy
                                                                : Entry::score;
  const Expr result = result_of(rules, form);
  Position inside(program, rules, problem.constants);
  reduce::Slots inputs = reduce::free_slots(result);
  std::erase_if(inputs, [&](Slot slot) { return slot < rules.first_parameter; });
  std::vector<Expr> parameters;
  for (const Slot slot : inputs) parameters.push_back(inside.rename(slot));
  const Expr function = program.add(name_for(entry), {result.shape.flavour});
  program[function].is_exact = true;
  program.functions.push_back(
      code::function(function, parameters, {code::give(inside(result))}, statement_of(rules, form)));
  MainWriter writer(program, rules, problem.constants);
  writer.finish(writer.write([&](Op query, const Position& position) {
    std::vector<Expr> arguments;
    for (const Slot slot : inputs) arguments.push_back(position.values.at(slot));
    return answer_from(query, entry, code::make_call(function, std::move(arguments)), position);
  }));
  program.remarks = {remark_on(form)};
  plan.status = form.evidence.status;
  tidy(program);
  cost_out(plan, problem.budget);
  return plan;
}

}  // namespace backsolve::solution
