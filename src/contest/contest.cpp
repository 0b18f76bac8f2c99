#include "backsolve/contest.hpp"

#include "contest/queries.hpp"
#include "contest/reader.hpp"

namespace backsolve {
namespace {

// Ends the block at its first query.
class FirstQuery final : public contest::Answers {
 public:
  struct Reached {
    eval::Given given;
  };
  Value answer(const lang::Expr& /*query*/, const eval::Given& given) override { throw Reached{given}; }
};

}  // namespace

Method run_contest(Solver& solver, ContestInput input, const std::function<void(std::string_view)>& write) {
  const lang::Rules& rules = *solver.game().rules();
  solver::Oracle& oracle = solver.oracle();
  oracle.begin(solver::Asker::contest);
  contest::Reader reader(rules, std::move(input), oracle.budget());
  contest::OracleAnswers answers(rules, oracle);
  contest::run_block(rules, reader, answers, write, oracle.budget());
  reader.finish();
  return oracle.method();
}

Setup first_query(const Game& game, ContestInput input, const Limits& limits) {
  const lang::Rules& rules = *game.rules();
  Budget budget(limits);
  contest::Reader reader(rules, std::move(input), budget);
  FirstQuery first;
  try {
    contest::run_block(rules, reader, first, [](std::string_view) {}, budget);
  } catch (const FirstQuery::Reached& reached) {
    return contest::setup_of(game, reached.given);
  }
  throw Error(Fault::usage, "the `contest` block makes no query on this input, so it names no position",
              "give the values as `name=value`");
}

}  // namespace backsolve
