// The rules that bring products, divisions, quadratic forms and Fibonacci digits to the automata.
#include "proof/decide/abstraction.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "ir/evaluator.hpp"
#include "proof/claims.hpp"
#include "proof/decide/instances.hpp"
#include "proof/decide/quadratic.hpp"
#include "proof/thresholds.hpp"

namespace backsolve::test {
namespace {

using ir::Term;

class Plane : public testing::Test {
 protected:
  Term term(const std::string& text) { return game_.phrase(text).value; }
  ir::Terms& terms() { return game_.model.terms; }

  // The first point near the origin at which the two differ; empty if there is none.
  std::string difference(Term left, Term right) {
    ir::Evaluator evaluator(terms(), std::array{left, right});
    std::vector<Int> point(terms().variables().size());
    for (point[0] = -20; point[0] <= 130; ++point[0]) {
      for (point[1] = -20; point[1] <= 130; ++point[1]) {
        evaluator.run(point);
        if (evaluator[0] != evaluator[1]) return fmt::format("x={} y={}", point[0], point[1]);
      }
    }
    return "";
  }

 private:
  LoweredClaim game_{{.rules = "state x, y, z: int", .mover_wins = "0"}};
};

TEST_F(Plane, FactsAboutAtomsAreTrue) {
  for (const char* text : {"x * y", "x / y", "x % y", "x / (x & -x)", "x % (x - y)", "(y + 1) / (-1 - y & y + 1)"}) {
    const Term facts = proof::facts_about(terms(), term(text), true);
    EXPECT_NE(facts, ir::one) << text;
    EXPECT_EQ(difference(facts, ir::one), "") << text;
  }
  const Term between = proof::facts_between(terms(), term("x / (x & -x)"), term("y / (y & -y)"));
  EXPECT_NE(between, ir::one);
  EXPECT_EQ(difference(between, ir::one), "");
}

TEST_F(Plane, OnlyTheLowestBitGivesAnOddPart) {
  EXPECT_EQ(proof::odd_part_of(terms(), term("(x + 1) / (x + 1 & -x - 1)")), term("x + 1"));
  for (const char* text : {"x / (y & -y)", "x / (x & 1 - x)", "x / (x | -x)", "x % (x & -x)", "x / (x & -y)"}) {
    EXPECT_EQ(proof::odd_part_of(terms(), term(text)), std::nullopt) << text;
  }
}

TEST_F(Plane, CancellingKeepsTheValue) {
  for (const char* text : {"x / y * y", "(x / y - 1) * y", "y * (x + 3 * (x / y))", "x % (x & -x)",
                           "x % (x / (x & -x))", "x / (x / (x & -x))"}) {
    const Term cancelled = proof::with_divisions_cancelled(terms(), term(text));
    EXPECT_NE(cancelled, term(text)) << text;
    EXPECT_EQ(difference(cancelled, term(text)), "") << text;
  }
  for (const char* text : {"x / y * x", "y % (x & -x)", "y / (x / (x & -x))"}) {
    EXPECT_EQ(proof::with_divisions_cancelled(terms(), term(text)), term(text)) << text;
  }
}

TEST_F(Plane, SomeNumberIsScaledUp) {
  ir::Evaluator holds(terms(), std::array{proof::is_scaled_up(terms(), term("z"), term("x"), term("y"))});
  std::vector<Int> point(terms().variables().size());
  for (point[0] = -3; point[0] <= 40; ++point[0]) {
    for (point[1] = -3; point[1] <= 70; ++point[1]) {
      Int ways = 0;
      for (point[2] = 1; point[2] <= 70; ++point[2]) {
        holds.run(point);
        ways += holds[0];
      }
      const bool can_be = point[0] % 2 == 1 && point[0] <= point[1];
      ASSERT_EQ(ways, can_be ? 1 : 70) << point[0] << " " << point[1];
    }
  }
}

TEST_F(Plane, QuadraticFormsKeepTheirSigns) {
  int rewritten = 0;
  for (Int code = 0; code < 7 * 7 * 7; code += 2) {
    const std::string form =
        fmt::format("{} * x * x + {} * x * y + {} * y * y", code % 7 - 3, code / 7 % 7 - 3, code / 49 - 3);
    const Term test = term(form + std::array{" > 0", " >= 0", " < 0", " == 0", " > 1"}[code % 5]);
    const Term plain = proof::without_quadratic_forms(terms(), test);
    if (plain == test) continue;
    ++rewritten;
    EXPECT_EQ(difference(plain, test), "") << form;
  }
  EXPECT_GT(rewritten, 20);
  const Term squares = term("(2 * max(x, y) - min(x, y)) ** 2 > 5 * min(x, y) ** 2");
  EXPECT_NE(proof::without_quadratic_forms(terms(), squares), squares);
  EXPECT_EQ(difference(proof::without_quadratic_forms(terms(), squares), squares), "");
}

TEST_F(Plane, CasesCoverAConditionOnce) {
  const std::string digits = "[(x - y) / 2 ** i % 2 for i in 0..14 if 2 ** i <= x - y]";
  const Term whole = term(digits + " == reverse(" + digits + ") or x - y < -7");
  const std::vector<Term> cases = proof::cases_of(terms(), whole);
  EXPECT_GT(cases.size(), 14U);
  Term holding = ir::zero;
  for (const Term each : cases) holding = terms().add(holding, each);
  EXPECT_EQ(difference(holding, whole), "");
}

// Each text has a `{}`, which takes nothing, and then each flaw.
void expect_proved_only_as_it_is(const TextClaim& claim, const std::vector<std::string>& flaws_in_rules,
                                 const std::vector<std::string>& flaws_in_formula) {
  const auto status_with = [&](const std::string& in_rules, const std::string& in_formula, proof::Effort effort) {
    TextClaim filled = claim;
    filled.rules.replace(filled.rules.find("{}"), 2, in_rules);
    std::string& formula = filled.grundy.empty() ? filled.mover_wins : filled.grundy;
    formula.replace(formula.find("{}"), 2, in_formula);
    return LoweredClaim(filled).prove(effort).status;
  };
  EXPECT_EQ(status_with("", "", proof::Effort::brief), Status::proved);
  for (const std::string& flaw : flaws_in_rules) {
    EXPECT_NE(status_with(flaw, "", proof::Effort::brief), Status::proved) << flaw;
  }
  for (const std::string& flaw : flaws_in_formula) {
    EXPECT_NE(status_with("", flaw, proof::Effort::brief), Status::proved) << flaw;
  }
}

// The flaws lie beyond the positions that the prover tries at random.
TEST(Abstraction, ProvesAnOddPartAndNothingNearIt) {
  expect_proved_only_as_it_is(
      {.rules = "state n: nat; move take(k in 1..n / 2{}) { n -= k }", .grundy = "(n + 1) / (n + 1 & -n - 1) / 2{}"},
      {" + (n > 500)", " - (n > 500)", " - (n == 1000)"}, {" + (n == 1000)", " - (n == 1001)"});
}

TEST(Abstraction, ProvesEuclidsGameAndNothingNearIt) {
  expect_proved_only_as_it_is(
      {.rules = R"(state a, b: nat; opponent wins if a == 0 or b == 0
                                 move left(t in 1..a / b{}) { a -= t * b }
                                 move right(t in 1..b / a) { b -= t * a })",
       .mover_wins = "a > 0 and b > 0 and (a == b or a * a > a * b + b * b or b * b > a * b + a * a{})"},
      {" - (a > 900)"}, {" or a == 233 and b == 145"});
}

TEST(Abstraction, ProvesAGameOfDivisorsAndNothingNearIt) {
  expect_proved_only_as_it_is({.rules = "state n: 1..; move take(d in divisors(n)) if 1 < d < n{} { n -= d }",
                               .mover_wins = "n % 2 == 0 and (popcount(n) > 1 or bit_length(n) % 2 == 1){}"},
                              {" and d != 503", " and d != 512"}, {" or n == 2048", " or n == 1001", " and n != 1006"});
}

TEST(DecimalDigits, ProveAGameOfPalindromesAndNothingNearIt) {
  expect_proved_only_as_it_is({.rules = R"(state s: 0..1e9
                                 def ds(x) = [x / 10 ** i % 10 for i in 0..9 if 10 ** i <= x]
                                 move take(x in 1..s) if ds(x) == reverse(ds(x)){} { s -= x })",
                               .mover_wins = "s % 10 != 0{}"},
                              {" or x == 1e8", " or x == 99999990"}, {" or s == 1e9"});
}

TEST(FibonacciDigits, ProveFibonacciNimAndNothingNearIt) {
  expect_proved_only_as_it_is(
      {.rules = "state n, most: nat; move take(k in 1..min(n, most)) { n -= k; most = 2 * k{} }",
       .mover_wins = "n > 0 and least_fibonacci(n) <= most{}"},
      {" + (k == 987) * 700", " + (k == 610) * 400"}, {" - (n == 987)", " + (n > 5000)"});
}

}  // namespace
}  // namespace backsolve::test
