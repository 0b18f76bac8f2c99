// A block is given up for what its loops and its later queries would cost, and only for that.
#include "backsolve/contest.hpp"
#include "support/games.hpp"

namespace backsolve::test {
namespace {

const std::string subtraction = "state n: nat\nmove take(k in 1..2) { n -= k }\n";

std::string output_of(const std::string& rules, Options options = {}) {
  Solver solver(Game::parse(rules), std::move(options));
  std::string printed;
  run_contest(solver, ContestInput::from_text(""), [&printed](std::string_view piece) { printed += piece; });
  return printed;
}

std::string verdict_on(const std::string& rules) {
  const Error error = error_from([&] { output_of(rules); });
  EXPECT_EQ(error.fault, Fault::limit);
  return error.message;
}

// Each round counts many steps, and takes little time.
const std::string slow_round = "s += len(w[1:]) + len(w[2:]) + len(w[3:])";
const std::string opening = "contest { let s = 0; let w = [0] * 1100\n";

TEST(Pace, GivesUpLoopsThatWouldTakeDays) {
  const std::string reason =
      verdict_on(subtraction + opening + "for i in 1..1e7 { for j in i..1e7 { " + slow_round + " } } }");
  EXPECT_NE(reason.find("the 10,000,000 rounds of `i in 1..1e7` on line 4 would take about"), std::string::npos)
      << reason;
}

TEST(Pace, GivesUpVeryManyQuickQueries) {
  const std::string reason =
      verdict_on(subtraction + opening + "print count(wins(n = x % 5 + len(w[1:])) for x in 1..1e18) }");
  EXPECT_NE(reason.find("rounds of `x in 1..1e18`"), std::string::npos) << reason;
}

TEST(Pace, GivesUpAStartThatIsTooLargeToBuild) {
  const std::string reason = verdict_on(R"(
    param a: nat[] = 1..1e5
    state seen: nat[][] = [[i == j for j in 0..<len(a)] for i in 0..<len(a)]
    move look(i in 0..<len(a)) { seen[i][0] -= 1 }
    contest { print winner() })");
  EXPECT_NE(reason.find("the start alone has about"), std::string::npos) << reason;
}

TEST(Pace, RunsALoopThatMayStop) {
  EXPECT_EQ(
      output_of(subtraction + opening + "for i in 1..1e18 { " + slow_round + "; if i == 9000 { print i; stop } } }"),
      "9000\n");
  EXPECT_EQ(output_of(subtraction + opening + "print any(wins(n = len(w[1:])) and x == 30000 for x in 1..1e18) }"),
            "1\n");
}

TEST(Pace, RunsALoopWhoseFirstRoundsAreItsLongest) {
  const std::string sieve = "for d in 1..1e6 { for j in 1..9000 / d / d { " + slow_round + " } }; print 1 }";
  EXPECT_EQ(output_of(subtraction + opening + sieve), "1\n");
}

TEST(SlowPace, GivesUpALongQueryForOneThatIsSureToFollow) {
  const std::string reason = verdict_on(R"(
    state marks: nat
    state free: bool[90][90] = [[true] * 90] * 90
    state picks: nat[] = []
    move mark(r in 0..<90, c in 0..<90) if marks > 0 and free[r][c] { free[r][c] = false; marks -= 1 }
    move pick(r in 0..<90, c in 0..<90) if marks == 0 and free[r][c] { picks += [r * c % 83] }
    payoff abs(picks[0] - picks[1]) if len(picks) == 2
    contest { print [score(marks = k) for k in 0..4000] })");
  EXPECT_NE(reason.find("for a later query"), std::string::npos) << reason;
}

}  // namespace
}  // namespace backsolve::test
