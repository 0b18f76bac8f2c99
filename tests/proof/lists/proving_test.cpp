// What is proved for lists of every length, and what must not be.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "formula/learn/check/comparer.hpp"
#include "formula/learn/lists/certifier.hpp"
#include "formula/learn/lists/list_learner.hpp"
#include "formula/syntax.hpp"
#include "proof/lists/random_lists.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

namespace backsolve::formula {
namespace {

using test::ListGame;

const std::string nim = "state a: nat[1..]\nmove take(i in 0..<len(a), k in 1..a[i]) { a[i] -= k }\n";
const std::string misere_nim = nim + "turn wins if stuck\n";
const std::string misere_wins = "max(a) <= 1 ? xor(a) == 0 : xor(a) != 0";
const std::string one_by_one = "state a: nat[]\nmove take(i in 0..<len(a)) { a[i] -= 1 }\n";

const std::string cell_by_cell = "state g: nat[][]\nmove take(r in 0..<len(g), c in 0..<len(g[r])) { g[r][c] -= 1 }\n";
const std::string odd_cells = "sum(v for row in g for v in row) % 2 == 1";

const std::string has_no_ties = "legal if all(sort(a)[i - 1] < sort(a)[i] for i in 1..<len(a))\n";
const std::string new_words = "state a, said: \"xy\"[][]\nmove say(w in a) if w not in said { said += [w] }\n";
const std::string odd_new_words = "count(w not in said for w in a) % 2 == 1";

const std::string take_any = "state a: nat[]\nmove take(i in 0..<len(a)) { gain a[i]; a = remove(a, i) }\n";
const std::string alternating_sum = "sum((-1) ** i * reverse(sort(a))[i] for i in 0..<len(a))";

// In games that treat the players alike. `formula` is where the first player wins, or the value.
struct TrueListClaim {
  std::string name;
  std::string rules;
  std::string formula;
  Quantity quantity = Quantity::outcome;
  std::string draw = "false";
};

const std::vector<TrueListClaim> true_list_claims{
    {"misere_nim", misere_nim, misere_wins},
    {"grundy_values", nim, "xor(a)", Quantity::grundy},
    {"any_subset",
     "state a: nat[]\nmove take(pick in product([[0, 1]] * len(a))) if any(pick) {\n"
     "for i in 0..<len(a) { a[i] -= pick[i] } }",
     "any(v % 2 == 1 for v in a)"},
    {"cuts", "state a: (1..)[]\nmove cut(i in 0..<len(a), k in 1..<a[i]) { a = remove(a, i) + [k, a[i] - k] }",
     "(sum(a) - len(a)) % 2 == 1"},
    {"unlike_neighbours",
     "state s: \"xy\"[]\nmove drop(i in 1..<len(s)) if s[i] != s[i - 1] { s = s[:i - 1] + s[i + 1:] }",
     "min(count(c == 'x' for c in s), count(c == 'y' for c in s)) % 2 == 1"},
    {"silver_dollar", nim + "legal if all(a[i] < a[i + 1] for i in 0..<len(a) - 1)",
     "xor(a[i] - (i > 0 ? a[i - 1] + 1 : 0) for i in 0..<len(a) if (len(a) - i) % 2 == 1) != 0"},
    {"staircase", "state a: nat[]\nmove down(i in 0..<len(a), k in 1..a[i]) { a[i] -= k; if i > 0 { a[i - 1] += k } }",
     "xor(a[i] for i in 0..<len(a) if i % 2 == 0) != 0"},
    {"draws", one_by_one + "draw if stuck and len(a) % 3 == 0", "len(a) % 3 != 0 and sum(a) % 2 == 1",
     Quantity::outcome, "len(a) % 3 == 0"},
    {"score", "state a: nat[]\nmove take(i in 0..<len(a)) { gain a[i]; a = remove(a, i); again }", "sum(a)",
     Quantity::score},
    {"greedy", take_any, alternating_sum, Quantity::score},
    {"greatest_must_fall", "state a: nat[1..]\nmove cap(i in 0..<len(a)) if a[i] == max(a) { a[i] -= 1 }",
     "sum(sort(a)[1:]) % 2 != sort(a)[0] % 2"},
    {"ties", "state a: nat[1..]\nmove drop(i in 0..<len(a)) if a[i] == max(a) > min(a) { a = remove(a, i) }",
     "(len(a) - count(v == min(a) for v in a)) % 2 == 1"},
    {"alternating_word",
     "state s: \"xyz\"[2..]\nlegal if all(s[i - 1] != s[i] for i in 1..<len(s))\n"
     "move drop(i in 1..len(s) - 2) { s = remove(s, i) }",
     "(len(s) + (s[0] == s[len(s) - 1])) % 2 == 1"},
    {"cells", cell_by_cell, odd_cells},
    {"empty_columns",
     "state g: bool[1..][5..]\nlegal if all(len(row) == len(g[0]) for row in g)\n"
     "move mark(r in 0..<len(g), c in 0..<len(g[0])) if not any(row[c] for row in g) { g[r][c] = true }",
     "count(not any(row[c] for row in g) for c in 0..<len(g[0])) % 2 == 1"},
    {"subsets",
     "state a: nat[]\nmove take(some in subsets(0..<len(a))) if len(some) > 0 { for i in some { a[i] -= 1 } }",
     "any(v % 2 == 1 for v in a)"},
    {"new_words", new_words + has_no_ties, odd_new_words},
    {"missing_number", "state a: nat[]\nparam m: nat\nmove add(x in 1..m) if x not in a { a += [x] }",
     "count(x not in a for x in 1..m) % 2 == 1"},
    {"two_lists",
     "state a, b: nat[]\nmove left(i in 0..<len(a)) { gain a[i]; a = remove(a, i) }\n"
     "move right(i in 0..<len(b)) { gain b[i]; b = remove(b, i) }",
     "sum((-1) ** i * reverse(sort(a + b))[i] for i in 0..<len(a) + len(b))", Quantity::score},
    {"mex", "state a: nat[]\nmove drop(i in 0..<len(a)) { a = remove(a, i) }\nturn wins if mex(a) == 0",
     "0 not in a or len(a) % 2 == 0"},
};

std::optional<ClosedForm> proof_of(ListGame& game, const std::string& formula, const std::string& draw = "false") {
  const FormulaTree claim = game.scope.quantity == Quantity::outcome
                                ? FormulaTree{Player::first, game.parse(formula), game.parse(draw)}
                                : FormulaTree{.value = game.parse(formula)};
  return Certifier(game.context, game.scope).by_itself(claim);
}

bool is_proved(const std::string& rules, const std::string& formula, Quantity quantity = Quantity::outcome) {
  ListGame game(rules, quantity);
  return proof_of(game, formula).has_value();
}

class TrueOfLists : public testing::TestWithParam<std::size_t> {};

TEST_P(TrueOfLists, IsProvedAndCvc5Agrees) {
  const TrueListClaim& claim = true_list_claims[GetParam()];
  ListGame game(claim.rules, claim.quantity);
  const std::optional<ClosedForm> form = proof_of(game, claim.formula, claim.draw);
  ASSERT_TRUE(form);
  const std::string script = proof::lists::export_proof(*form->list_proof, "a claim\n(assert false)", game.budget);
  EXPECT_EQ(script.find("\n(assert false)"), std::string::npos);
  std::string expected;
  for (std::size_t at = 0; (at = script.find("\n(check-sat)", at + 1)) != std::string::npos;) expected += "unsat\n";
  const test::Scratch scratch;
  const test::Ran ran =
      test::run_command({"cvc5", "--incremental", "--tlimit=120000", scratch.write("proof.smt2", script)});
  EXPECT_GT(expected.size(), 12U);
  EXPECT_EQ(ran.out + ran.err, expected);
}

// No example is long enough to tell, so only the steps of the proof can.
TEST_P(TrueOfLists, IsNotProvedOnceItIsWrongAtOneLength) {
  const TrueListClaim& claim = true_list_claims[GetParam()];
  const std::string list = claim.rules.substr(6, 1);
  const std::string wrong = claim.quantity == Quantity::outcome ? "(" + claim.formula + ") != (len(" + list + ") == 40)"
                                                                : claim.formula + " + (len(" + list + ") == 40)";
  ListGame game(claim.rules, claim.quantity);
  EXPECT_FALSE(proof_of(game, wrong, claim.draw));
}

INSTANTIATE_TEST_SUITE_P(ListProof, TrueOfLists, testing::Range(std::size_t{0}, true_list_claims.size()),
                         [](const auto& tested) { return true_list_claims[tested.param].name; });

TEST(ListProof, NeverPassesOverAPlantedRule) {
  const std::string parity = "sum(a) % 2 == 1";
  ASSERT_TRUE(is_proved(one_by_one, parity));
  for (const std::string planted : {
           "turn wins if stuck and len(a) == 40",
           "draw if any(v == 1000003 for v in a)",
           "opponent wins if len(a) > 39 and a[39] == 7",
           "legal if len(a) < 40 or sum(a) != 76",
           "move two(i in 0..<len(a)) if i == 40 { a[i] -= 2 }",
           "move two(i in 0..<len(a)) if a[i] == 1000003 { a[i] -= 2 }",
           "move wait if count(v == 5 for v in a) == 40 { }",
           "move up(i in 0..<len(a)) if i == 40 and sum(a) % 2 == 0 { a[i] += 1 }",
           "move fail if len(a) == 40 and a[40] == 0 and false { }",
           "draw if 1 / (xor(a) - 1000003) == 5",
       }) {
    EXPECT_FALSE(is_proved(one_by_one + planted, parity)) << planted;
  }
}

TEST(ListProof, NeverPassesOverAFarFlawInAStatementOrABinder) {
  const std::string two = "move two(i in 40..<len(a)) { a[i] -= 2 }";
  for (const std::string& planted : std::vector<std::string>{
           "move none(k in 5..3) { }\n" + two,
           "param never: (5..3)[]\n" + two,
           "move two(i in 40..<len(a)) by First { a[i] -= 2 }",
           "move free(i in 40..<len(a)) { a[i] -= 1; again }",
           "move each if len(a) == 40 { for i in 0..<len(a) { a[i] -= 1 } }",
           "move pairs if len(a) > 40 { for i in 40..<len(a) { a[i] -= 1; a[i - 1] -= 1 } }",
           "move tail if len(a) > 40 { for i in 39..<len(a) { require i < 41; a[i] -= 1 } }",
           "move both(i in 40..<len(a), j in 40..<len(a)) { a[i], a[j] = a[i] - 1, a[j] - 1 }",
           "move some(picked in combinations(40..<len(a), 2)) { for i in picked { a[i] -= 1 } }",
           "move last(i in 40..<len(a)) { a = sort(remove(a, i) + [a[i] - 2]) }",
           "move cut(d in divisors(len(a) + 1)) if d == 41 { a[0] -= 2 }",
           "move far if mex(a) == 40 and index(a, 39) == 0 { a[0] -= 2 }",
       }) {
    EXPECT_FALSE(is_proved(one_by_one + planted, "sum(a) % 2 == 1")) << planted;
  }
}

TEST(ListProof, NeverPassesOverAFarFlawInRows) {
  for (const std::string planted : {
           "turn wins if stuck and len(g) > 40 and len(g[40]) == 3",
           "move two(r in 0..<len(g)) if len(g[r]) > 40 { g[r][40] -= 2 }",
           "move two(r in 1..<len(g)) if r == 40 and g[r] == g[0] and len(g[r]) > 0 { g[r][0] -= 2 }",
           "legal if all(sum(row) != 1000003 for row in g)",
       }) {
    EXPECT_FALSE(is_proved(cell_by_cell + planted, odd_cells)) << planted;
  }
  const std::string one_tie = "legal if all(sort(a)[i - 1] < sort(a)[i] or i == 40 for i in 1..<len(a))";
  EXPECT_FALSE(is_proved(new_words + one_tie, odd_new_words));
}

TEST(ListProof, SaysWhyAStepIsNotShown) {
  ListGame game(one_by_one + "move two(i in 0..<len(a)) if i == 40 { a[i] -= 2 }");
  Certifier certifier(game.context, game.scope);
  ASSERT_FALSE(certifier.by_itself({Player::first, game.parse("sum(a) % 2 == 1")}));
  EXPECT_EQ(certifier.obstacle(),
            "it was not shown that `two` does no better than it says (that is false at some position which meets the "
            "invariant)");
}

TEST(ListProof, ProvesNoMutatedFormula) {
  for (const std::string& mutant : std::vector<std::string>{
           "xor(a) != 0", "max(a) <= 2 ? xor(a) == 0 : xor(a) != 0", "max(a) <= 1 ? len(a) % 2 == 0 : xor(a) != 0",
           "max(a) <= 1 ? xor(a) == 0 : xor(v % 1024 for v in a) != 0",
           "max(a[:min(len(a), 40)]) <= 1 ? xor(a) == 0 : xor(a) != 0", "xor(a) != 1000003 and (" + misere_wins + ")",
           "a[min(len(a), 40) / 40 * len(a)] >= 0 and (" + misere_wins + ")"}) {
    EXPECT_FALSE(is_proved(misere_nim, mutant)) << mutant;
  }
  EXPECT_FALSE(is_proved(nim, "xor(a) % 1024", Quantity::grundy));
}

TEST(ListProof, NeverPassesOverAFarFlawInASortedList) {
  for (const std::string planted : {
           "move skip(i in 0..<len(a)) if len(a) == 40 { gain a[i] + 1; a = remove(a, i) }",
           "move pair(i in 1..<len(a)) if a[i] == 1000003 { gain a[i] + a[0]; a = remove(a, i)[1:] }",
           "legal if len(a) != 40 or sort(a)[20] != sort(a)[21]",
       }) {
    EXPECT_FALSE(is_proved(take_any + planted, alternating_sum, Quantity::score)) << planted;
  }
  for (const std::string mutant : {"sum((-1) ** i * reverse(sort(a))[i] for i in 0..<min(len(a), 40))",
                                   "sum((-1) ** i * reverse(sort(v % 1024 for v in a))[i] for i in 0..<len(a))",
                                   "sum((-1) ** i * reverse(len(a) == 40 ? a : sort(a))[i] for i in 0..<len(a))"}) {
    EXPECT_FALSE(is_proved(take_any, mutant, Quantity::score)) << mutant;
  }
}

TEST(ListProof, LearnsAScoreByCases) {
  ListGame game("state a: nat[1..]\nstate k: nat\nmove clear(i in 0..<len(a)) if k > 0 { gain a[i]; k -= 1 }",
                Quantity::score);
  const ClosedForm form = learn_proved_lists(game.context, game.scope);
  ASSERT_EQ(form.evidence.status, Status::proved) << form.evidence.reason;
  EXPECT_EQ(form.formula.value->op, lang::Op::choose);
}

TEST(ListProof, LearnsWhatHoldsAfterAnItemIsMarked) {
  ListGame game(
      "state a: nat[1..]\nstate last: int = -1\nmove take(i in 0..<len(a)) if i != last { a[i] -= 1; last = i }");
  const ClosedForm form = learn_proved_lists(game.context, game.scope);
  ASSERT_EQ(form.evidence.status, Status::proved) << form.evidence.reason;
  EXPECT_EQ(reduce::free_slots(*form.formula.when).size(), 1U);
  EXPECT_EQ(reduce::free_slots(*form.certificate->formula.when).size(), 3U);
}

TEST(ListProof, LearnsWhatIsLeftOfTwoSets) {
  ListGame game(
      "param a, b: nat[]\nstate used: nat[] = []\nmove say(v in (turn == First ? a : b)) if v not in used { used += "
      "[v] }");
  game.scope.given = game.parse(
      "all(sort(a)[i - 1] < sort(a)[i] for i in 1..<len(a)) and all(sort(b)[i - 1] < sort(b)[i] for i in 1..<len(b))");
  const ClosedForm form = learn_proved_lists(game.context, game.scope);
  EXPECT_EQ(form.evidence.status, Status::proved) << form.evidence.reason;
}

TEST(ListProof, NamesTheWordThatItCannotTake) {
  ListGame game(one_by_one);
  Certifier certifier(game.context, game.scope);
  ASSERT_FALSE(certifier.by_fitting({Player::first, game.parse("gcd(a) == 1")}, true, {}));
  EXPECT_TRUE(certifier.obstacle().starts_with("a proof for every length cannot take `gcd`")) << certifier.obstacle();
}

// Some have a rule that no list of the examples is long enough to meet.
std::string random_finite_rules(Random& random) {
  static const std::vector<std::string> moves{
      "(i in 0..<len(a)) { a[i] -= 1 }",
      "(i in 0..<len(a), k in 1..a[i]) { a[i] -= k }",
      "(i in 0..<len(a)) { a = remove(a, i) }",
      "(i in 0..<len(a)) if a[i] % 2 == 1 { a = remove(a, i) }",
      "(i in 0..<len(a)) if a[i] == max(a) { a[i] -= 1 }",
      "(i in 1..<len(a)) { a = a[:i - 1] + [a[i - 1] + a[i]] + a[i + 1:] }",
      "(i in 0..<len(a)) if a[i] > 0 { a[i] = 0 }",
      "(k in 1..2) if k <= len(a) { a = a[k:] }",
  };
  static const std::vector<std::string> extras{"",
                                               "",
                                               "turn wins if stuck",
                                               "turn wins if len(a) == 9 and a[8] == 1",
                                               "move late if len(a) > 8 and a[8] > 0 { a[8] = 0; again }",
                                               "legal if len(a) < 9 or a[0] != a[8]"};
  const std::string& move = test::one_of(random, moves);
  return "state a: nat[]\nmove play" + move + "\n" + test::one_of(random, extras);
}

void expect_agreement_on_long_lists(ListGame& game, const ClosedForm& form) {
  StartLabeller labeller(game.context, game.scope);
  Comparer comparer(game.context, game.scope.quantity, form.formula, Comparer::Kind::formula);
  for (int draw = 0; draw < 4; ++draw) {
    std::optional<Start> start = labeller.sampler().draw(9, {10, game.context.rules->scored ? 5 : 1});
    EXPECT_TRUE(!start || !labeller.label(*start) || comparer.agrees(*start) == true)
        << game.context.rules->source->text;
  }
}

TEST(ListProof, AgreesWithTheInterpreterOnSortedScoresAtGreaterLengths) {
  const std::vector<std::string> gains{"{}", "{} % 3", "-{}", "min({}, 2)"};
  const std::vector<std::string> extras{"", "", "require len(a) != 9 or i > 0", "if len(a) == 9 and i == 8 { again }",
                                        "if count(v == a[i] for v in a) > 8 { gain 1 }"};
  int proved = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(6); ++seed) {
    Random random(seed);
    const auto gain = fmt::runtime(test::one_of(random, gains));
    ListGame game(fmt::format("state a: nat[]\nmove take(i in 0..<len(a)) {{ {}\ngain {}; a = remove(a, i) }}",
                              test::one_of(random, extras), fmt::format(gain, "a[i]")),
                  Quantity::score);
    const std::optional<ClosedForm> form = proof_of(
        game,
        fmt::format("sum((-1) ** i * reverse(sort({} for v in a))[i] for i in 0..<len(a))", fmt::format(gain, "v")));
    if (!form) continue;
    ++proved;
    expect_agreement_on_long_lists(game, *form);
  }
  EXPECT_GT(proved, 0);
}

TEST(ListProof, AgreesWithTheInterpreterOnSetsAndRowsAtGreaterLengths) {
  // Each has a place for a guard.
  const std::vector<std::pair<std::string, std::string>> games{
      {"state a: nat[][0..1]\nmove take(i in 0..<len(a), c in 0..<len(a[i])) if {} {{ a[i][c] -= 1 }}",
       "sum(sum(row) for row in a) % 2 == 1"},
      {"state a: nat[]\nmove take((i, j) in combinations(0..<len(a), 2)) if {} {{ a = remove(a, j) }}",
       "len(a) > 0 and len(a) % 2 == 0"},
      {"state a: nat[]\nmove add(i in 0..<20) if i % 4 == 0 and i not in a and ({}) {{ a += [i] }}",
       "count(x % 4 == 0 and x not in a for x in 0..<20) % 2 == 1"},
  };
  const std::vector<std::string> guards{"true", "i >= 0", "len(a) < 9 or i > 0"};
  int proved = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(6); ++seed) {
    Random random(seed);
    const auto& [rules, formula] = games[seed % games.size()];
    ListGame game(fmt::format(fmt::runtime(rules), test::one_of(random, guards)));
    const std::optional<ClosedForm> form = proof_of(game, formula);
    if (!form) continue;
    ++proved;
    expect_agreement_on_long_lists(game, *form);
  }
  EXPECT_GT(proved, 1);
}

// Each line reads both folds of the line before it.
TEST(ListProof, EndsOnFoldsThatShareTheirParts) {
  std::string rules = "state a: nat[]\nmove drop(i in 0..<len(a)) {\nlet s = i\n";
  for (int line = 0; line < 30; ++line) rules += "s = count(v < s for v in a) + count(v > s for v in a)\n";
  EXPECT_TRUE(is_proved(rules + "a = remove(a, min(s, len(a) - 1)) }", "len(a) % 2 == 1"));
  EXPECT_FALSE(is_proved(rules + "require s > 5 or len(a) > 0\na = remove(a, i) }", "len(a) % 2 == 1"));
}

TEST(ListProof, AgreesWithTheInterpreterAtGreaterLengths) {
  const std::vector<std::string> guesses{"sum(a) % 2 == {}",
                                         "len(a) % 2 == {}",
                                         "count(a) % 2 == {}",
                                         "(xor(a) != 0) == {}",
                                         "(len(a) % 3 != 0) == {}",
                                         "len(a) % 3 != {}",
                                         "count(v % 2 for v in a) % 2 == {}",
                                         "max(len(a) - 1, 0) % 2 == {}"};
  int proved = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(10); ++seed) {
    Random random(seed);
    const std::string text = random_finite_rules(random);
    ListGame game(text);
    Certifier certifier(game.context, game.scope);
    std::optional<ClosedForm> form;
    for (std::size_t i = 0; i < 2 * guesses.size() && !form; ++i) {
      std::string guess = guesses[i / 2];
      form =
          certifier.by_itself({Player::first, game.parse(guess.replace(guess.find('{'), 2, i % 2 == 0 ? "1" : "0"))});
    }
    if (!form) continue;
    ++proved;
    expect_agreement_on_long_lists(game, *form);
  }
  EXPECT_GT(proved, 2);
}

}  // namespace
}  // namespace backsolve::formula
