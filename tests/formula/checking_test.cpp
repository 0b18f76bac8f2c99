// What a formula must survive to be called `checked`.
#include <gtest/gtest.h>

#include <algorithm>

#include "backsolve/formula.hpp"
#include "formula/answer/questions.hpp"
#include "formula/learn/check/checker.hpp"
#include "formula/learn/check/sufficiency.hpp"

namespace backsolve::formula {
namespace {

const std::string one_at_a_time = "state a: nat[1..]\nmove take(i in 0..<len(a)) { a[i] -= 1 }\n";
const std::string counted_cards = "state a: nat[]\nstate moves: nat = 0\n";
const std::string sharing = "state n: 1..\nmove share(k in 2..9) if n > 1 { n = (n + k - 1) / k }\n";

// A game with the scope that `formula` takes when nothing is set.
struct Posed {
  explicit Posed(const std::string& text)
      : context{Game::parse(text).rules(), budget}, scope(ScopeChooser(context).plain_scope(Quantity::outcome)) {}

  Budget budget;
  Context context;
  Scope scope;
};

Formula formula_for(const std::string& text) {
  const Game game = Game::parse(text);
  Solver solver(game, {.limits = {.timeout = 600}});
  return find_formula(solver, Setup(game));
}

Judgement judgement_of(const std::string& text, const std::string& claim) {
  const Game game = Game::parse(text);
  Solver solver(game, {.limits = {.timeout = 600}});
  return prove_claim(solver, Setup(game), claim);
}

// With the smallest starts as all the evidence.
std::string lack_of(const std::string& text, const std::string& when, std::size_t starts) {
  Posed posed(text);
  StartLabeller survey(posed.context, posed.scope);
  std::vector<Start> found;
  label_smallest(posed.context, survey, starts, found);
  const ClosedForm form{.scope = posed.scope, .formula = {.when = parse(*posed.context.rules, when)}};
  return insufficiency(posed.context, form, survey, found).value_or("none");
}

std::string failure_of_solving(const std::string& text, const std::vector<std::string>& settings) {
  const Game game = Game::parse(text);
  Setup setup(game);
  for (const std::string& setting : settings) setup.assign(setting);
  try {
    Solver(game, {.engine = EngineKind::formula}).solve(setup);
  } catch (const Error& error) {
    return error.message;
  }
  return "none";
}

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST(SmallestStarts, AreEachListedOnce) {
  Posed posed("param k: -1..1\nstate a: (0..2)[0..3]\nmove drop if len(a) > 0 { a = a[1:] }");
  StartLabeller survey(posed.context, posed.scope);
  std::vector<Start> found;
  const Smallest smallest = label_smallest(posed.context, survey, 1000, found);
  EXPECT_TRUE(smallest.is_all);
  EXPECT_EQ(smallest.count, 3U * (1 + 3 + 9 + 27));
  EXPECT_EQ(found.size(), smallest.count);
  EXPECT_TRUE(std::is_sorted(found.begin(), found.end(), [](auto& a, auto& b) { return a.weight < b.weight; }));
}

TEST(CheckedClaim, FailsAtASmallestStart) {
  const std::string piles = R"(
    players Alice, Bob
    param x, y, z: nat
    state piles: (0..3)[] = [1] * x + [2] * y + [3] * z
    state last: int = -1
    move take(i in 0..<len(piles)) if piles[i] > 0 and (turn == Bob or i != last) {
      piles[i] -= 1
      if turn == Alice { last = i }
    }
    Alice wins if sum(piles) == 0
    Bob wins if stuck)";
  EXPECT_EQ(judgement_of(piles, "Alice wins iff true").counterexample.value().texts,
            (std::vector<std::string>{"0", "0", "1"}));
  EXPECT_NE(formula_for(piles).when, "true");
}

TEST(SlowCheckedClaim, FailsAtAListThatIsAllEqualOrSorted) {
  for (const std::string rule : {"opponent wins if len(a) > 4 and all(v == len(a) for v in a)",
                                 "turn wins if len(a) > 6 and all(a[i] == i + 1 for i in 0..<len(a))"}) {
    const Status status = judgement_of(one_at_a_time + rule, "First wins iff sum(a) % 2 == 1").evidence.status;
    EXPECT_TRUE(status == Status::refuted || status == Status::unknown) << rule;
  }
}

TEST(SlowCheckedFormula, IsNotOfferedWhereExceptionsComeLate) {
  for (const std::string& text : {
           one_at_a_time + "opponent wins if len(a) > 2 and all(v == len(a) for v in a)",
           counted_cards + "move take(k in 1..len(a), i in 0..len(a) - k) if is_prime(k) "
                           "{ a = a[:i] + a[i + k:]; moves += 1 }",
           counted_cards + "move take(k in 1..isqrt(len(a)), i in 0..len(a) - k * k) "
                           "{ a = a[:i] + a[i + k * k:]; moves += 1 }",
       }) {
    EXPECT_EQ(formula_for(text).evidence.status, Status::unknown) << text;
  }
}

TEST(SlowCheckedFormula, IsTriedOneMoveDeepThoughAVariableHasADefault) {
  const std::string cards =
      counted_cards + "move take(k in 1..2) if k <= len(a) and a > [] { a = a[k:]; moves += 1 }\n";
  const Formula formula = formula_for(cards);
  EXPECT_EQ(formula.evidence.status, Status::checked) << formula.evidence.reason;
  EXPECT_MENTIONS(formula.evidence.reach, "; and one move deep at ");
  EXPECT_MENTIONS(formula.evidence.reach, "the 2,000 smallest starts");
  // No list that long is labelled.
  const Formula late = formula_for(cards + "move pass if isqrt(isqrt(len(a) / 2)) > 2 and len(a) % 3 == 0 { a = [] }");
  EXPECT_MENTIONS(late.evidence.reason, "fails within a few moves");
}

TEST(CheckedClaim, SaysWhenItCannotBeTriedOneMoveDeep) {
  const Judgement judgement =
      judgement_of("state a: bool[]\nmove pass if a < [] { }\ndraw if len(a) % 2 == 1", "draw iff len(a) % 2 == 1");
  EXPECT_EQ(judgement.evidence.status, Status::checked) << judgement.evidence.reason;
  EXPECT_MENTIONS(judgement.evidence.reach, "not tried one move deep");
}

TEST(Sufficiency, RejectsFewOneSidedAndListedExceptions) {
  EXPECT_EQ(lack_of(one_at_a_time, "sum(a) % 2 == 1", 500), "none");
  EXPECT_MENTIONS(lack_of(one_at_a_time, "sum(a) % 2 == 1", 12), "too few");
  EXPECT_MENTIONS(lack_of(one_at_a_time, "sum(a) % 2 == 1 or len(a) in [1, 6]", 500), "a case of the number 6");
  EXPECT_MENTIONS(lack_of("state a: nat[]\nmove all if len(a) > 0 { a = [] }", "len(a) > 0", 500), "end alike");
}

TEST(SlowSufficiency, RejectsAScoreOfTinyBoards) {
  const Formula formula = formula_for(R"(
    param a, b: nat[1..]
    state r, c: nat = 0
    state seen: (0..100)[][] = [[i == 0 and j == 0 for j in 0..<len(b)] for i in 0..<len(a)]
    state over: bool = false
    move to_row(i in 0..<len(a)) if i != r { r = i; seen[r][c] += 1 }
    move to_column(j in 0..<len(b)) if j != c { c = j; seen[r][c] += 1 }
    move finish { over = true }
    payoff -(a[r] + b[c]) if over)");
  EXPECT_EQ(formula.evidence.status, Status::unknown) << formula.value.value_or("");
}

TEST(SlowCheckedOverIntegers, StatesItsReachAndMeetsEveryNumberOfTheRules) {
  const Formula formula = formula_for(sharing);
  EXPECT_EQ(formula.evidence.status, Status::checked) << formula.evidence.reason;
  EXPECT_MENTIONS(formula.evidence.reach, "smallest starts are among them; and one move deep at ");
  EXPECT_EQ(formula_for(sharing + "turn wins if n == 2e11 and is_prime(n + 41)").evidence.status, Status::unknown);
}

TEST(CheckedOverIntegers, FailsOneMoveDeepBeyondEveryTable) {
  const Judgement judgement = judgement_of(
      "state n: nat\nmove take(k in 1..2) { n -= k }\n"
      "opponent wins if is_prime(n) and bit_length(n) > 28",
      "First wins iff n % 3 != 0");
  EXPECT_EQ(judgement.evidence.status, Status::unknown) << judgement.evidence.reach;
}

TEST(CheckedOverIntegers, IsNotOneSided) {
  const Judgement judgement = judgement_of(
      "state n: nat\nmove all if is_prime(n) or not is_prime(n * n) and n > 0 { n = 0 }", "First wins iff n > 0");
  EXPECT_MENTIONS(judgement.evidence.reason, "end alike");
}

TEST(FormulaAdvice, NamesNoFlagThatWouldNotHelpAndNoFixedBoardAsOpen) {
  const std::string message = failure_of_solving(
      "param w, h: 1..\nstate b: bool[w][h] = [[0] * h] * w\n"
      "move put(i in 0..<w, j in 0..<h) if not b[i][j] { b[i][j] = 1 }\nturn wins if all(b[0]) and gcd(b[0]) == 1",
      {"w=7", "h=6"});
  EXPECT_MENTIONS(message, "cannot take `gcd`");
  EXPECT_EQ(message.find("--trust-checked"), std::string::npos) << message;
  EXPECT_EQ(message.find("not fixed"), std::string::npos) << message;
}

TEST(FormulaAdvice, SuggestsTrustWhereACheckedFormulaWouldAnswer) {
  EXPECT_MENTIONS(failure_of_solving(sharing, {"n=1e15"}), "--trust-checked lets it answer");
}

}  // namespace
}  // namespace backsolve::formula
