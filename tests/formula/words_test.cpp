// The generated vocabulary of formulas over lists.
#include <gtest/gtest.h>

#include <set>

#include "backsolve/formula.hpp"
#include "formula/answer/constraints.hpp"
#include "formula/answer/questions.hpp"
#include "formula/learn/check/comparer.hpp"
#include "formula/learn/lists/fitting.hpp"
#include "formula/learn/lists/formula_size.hpp"
#include "formula/learn/lists/rivals.hpp"
#include "formula/learn/words/generator.hpp"
#include "print/printer.hpp"

namespace backsolve::formula {
namespace {

// Random starts of a game, unlabelled, in which no list is empty.
struct RandomStarts {
  RandomStarts(const std::string& text, std::size_t count)
      : context{Game::parse(text).rules(), budget}, scope(ScopeChooser(context).plain_scope(Quantity::outcome)) {
    StartSampler sampler(context, scope);
    while (starts.size() < count) {
      if (std::optional<Start> start = sampler.draw(1, {7, 12})) starts.push_back(std::move(*start));
    }
    std::sort(starts.begin(), starts.end(), is_smaller);
  }

  Budget budget;
  Context context;
  Scope scope;
  std::vector<Start> starts;
};

// Every `stride`th word is printed, read again and evaluated at each start. Gives their texts.
std::set<std::string> checked_words(const std::string& text, int cost, std::size_t stride) {
  RandomStarts drawn(text, 16);
  const lang::Rules& rules = *drawn.context.rules;
  std::vector<const Start*> rows;
  for (const Start& start : drawn.starts) rows.push_back(&start);
  WordGenerator generator(drawn.context, drawn.scope, rows);
  const learn::Examples& words = generator.words_up_to(cost);
  EXPECT_TRUE(std::ranges::is_sorted(words.features, {}, &learn::Feature::cost));
  EXPECT_EQ(std::set(words.columns.begin(), words.columns.end()).size(), words.columns.size());
  std::set<std::string> texts;
  for (std::size_t word = 0; word < words.features.size(); word += stride) {
    const std::string printed = print::expression_text(rules, words.features[word].expr);
    Expression read(rules, parse(rules, printed));
    std::vector<Int> column;
    for (const Start* row : rows) column.push_back(read.value(row->point(), drawn.budget).value_or(INT64_MIN));
    EXPECT_EQ(column, words.columns[word]) << printed;
    texts.insert(printed);
  }
  return texts;
}

TEST(SlowWords, HaveTheValuesOfTheirText) {
  for (const std::string variables :
       {"state a: nat[1..]", "param k: 1..\nstate a: int[1..]", "state s: \"ab\"[1..]", "state a, b: (1..)[4]",
        "param n: 2..\nstate x: 0..<n\nstate rows: nat[n][2]", "state a, b: \"ab\"[1..][1..]",
        "state s: ('0'..'9')[1..]", "state rows: (0..2)[1..][1..]"}) {
    EXPECT_GT(checked_words(variables + "\nmove pass if false { }", 6, 3).size(), 20U) << variables;
  }
}

TEST(Words, UseTheConstantsAndGuardsOfTheGame) {
  const std::set<std::string> words = checked_words(
      "state a: nat[1..]\nmove take(i in 0..<len(a), k in 1..6) if k <= a[i] and a[i] * i > (turn == First ? 4 : 6) "
      "{ a[i] -= k }",
      4, 1);
  for (const std::string word : {"sum(v % 7 for v in a)", "count(a[i] * i > 4 for i in 0..<len(a))",
                                 "count(a[i] * i > 6 for i in 0..<len(a))"}) {
    EXPECT_TRUE(words.contains(word)) << word;
  }
}

TEST(Words, AreLentByTheRulesUnlessTheyAreSlow) {
  const std::set<std::string> words = checked_words(
      "state a: nat[1..]\nmove take(i in 0..<len(a)) { gain a[i] * a[i] % 7; a = remove(a, i) }\n"
      "payoff count(x % 5 == 3 for x in a) if count(x == y + 1 for x in a for y in a) > 9",
      3, 1);
  EXPECT_TRUE(words.contains("sum(a[i] * a[i] % 7 for i in 0..<len(a))"));
  EXPECT_TRUE(std::ranges::any_of(words, [](const std::string& it) { return it.find("% 5 == 3") != it.npos; }));
  EXPECT_TRUE(std::ranges::none_of(words, [](const std::string& it) { return it.find("+ 1 for") != it.npos; }));
}

TEST(Words, ForProofsAreOnlyThoseThatTheProverTakes) {
  const RandomStarts drawn("state a: nat[1..]\nmove pass if false { }", 0);
  EXPECT_TRUE(has_provable_words(parse(*drawn.context.rules, "mex(a) + max(prefix_sums(a))")));
  EXPECT_FALSE(has_provable_words(parse(*drawn.context.rules, "min(run_lengths(sort(a)))")));
}

TEST(Words, CallThePreludeUnlessADefHidesIt) {
  const std::string rules = "state a: nat[1..]\nmove pass if false { }\n";
  const std::set<std::string> words = checked_words(rules, 4, 1);
  EXPECT_TRUE(words.contains("gcd(a)") && words.contains("mex(a)"));
  EXPECT_FALSE(checked_words(rules + "def mex(xs) = 7", 4, 1).contains("mex(a)"));
}

TEST(Starts, MeetTheLengthsAndEquationsOfTheirScope) {
  RandomStarts drawn("state a, b: nat[]\nstate k: nat\nmove pass if false { }", 0);
  drawn.scope.given = parse(*drawn.context.rules, "len(a) >= 20 and k == 1000 * sum(a)");
  StartSampler sampler(drawn.context, drawn.scope);
  for (int draw = 0; draw < 20; ++draw) EXPECT_TRUE(sampler.draw(0, {4, 9}));
}

TEST(Starts, HaveEitherListLongerAndSomeThatShareMostItems) {
  const RandomStarts drawn("state a, b: nat[]\nmove pass if false { }", 300);
  for (const std::string condition :
       {"len(a) > len(b) + 3", "len(b) > len(a) + 3", "count(a[i] == b[i] > 2 for i in 0..<min(len(a), len(b))) > 3"}) {
    Expression test(*drawn.context.rules, parse(*drawn.context.rules, condition));
    Budget budget;
    EXPECT_GT(std::ranges::count_if(drawn.starts, [&](const Start& it) { return test.holds(it.point(), budget); }), 1)
        << condition;
  }
}

TEST(Starts, OfAContestFollowItsQueries) {
  const Game game = Game::parse(
      "state a: nat[]\nstate k: nat\nmove pass if false { }\n"
      "contest { read n: 0..9; read a: nat[n]; print wins(k = sum(a) + n) }");
  const lang::Expr wanted = parse(*game.rules(), "k == sum(a) + len(a)");
  EXPECT_EQ(std::ranges::count(contest_inputs(*game.rules()).bounds, wanted, &ContestBound::condition), 1);
}

TEST(Starts, OfAContestShareALengthAndArePermutations) {
  RandomStarts drawn(
      "state a, b: nat[]\nmove pass if false { }\n"
      "contest { read n: 1..99; read b: nat[n]; read a: permutation(1..n); print wins() }",
      0);
  const lang::Rules& rules = *drawn.context.rules;
  for (const ContestBound& bound : contest_inputs(rules).bounds) {
    drawn.scope.given = lang::conjoin({drawn.scope.given, bound.condition});
  }
  Expression is_wanted(rules, parse(rules, "len(a) == len(b) and all(i in a for i in 1..len(a))"));
  StartSampler sampler(drawn.context, drawn.scope);
  int long_ones = 0;
  for (int draw = 0; draw < 20; ++draw) {
    const std::optional<Start> start = sampler.draw(8, {12, 4});
    if (!start) continue;
    EXPECT_TRUE(is_wanted.holds(start->point(), drawn.budget));
    long_ones += start->size.length >= 8 ? 1 : 0;
  }
  EXPECT_GE(long_ones, 8);
}

// At lists of two items, the greatest is all that the first player can take.
TEST(Rivals, AreToldApartAtLongerLists) {
  RandomStarts drawn(
      "state a: nat[1..]\nstate k: int\nmove take(i in 0..<len(a)) { if turn == First { k -= a[i] }; a = remove(a, i) "
      "}\n"
      "First wins if k < a[0] * (turn == First) and len(a) == 1\nSecond wins if len(a) == 1",
      300);
  const FormulaTree formula{.when = parse(*drawn.context.rules, "max(a) > k")};
  std::erase_if(drawn.starts, [](const Start& start) { return start.size.length > 2; });
  const Contrast contrast = contrast_with_rivals(drawn.context, drawn.scope, formula, drawn.starts, {});
  EXPECT_FALSE(contrast.is_undecided);
  EXPECT_FALSE(
      Comparer(drawn.context, Quantity::outcome, formula, Comparer::Kind::formula).agrees_with_all(contrast.starts));
}

// Whether what is fitted to starts that the condition labels agrees with it at as many others.
bool is_recovered(const std::string& variables, const std::string& condition) {
  RandomStarts drawn(variables + "\nmove pass if false { }", 800);
  Expression wins(*drawn.context.rules, parse(*drawn.context.rules, condition));
  std::vector<Start> training;
  for (std::size_t at = 0; at < drawn.starts.size(); ++at) {
    Start& start = drawn.starts[at];
    start.label.winner = wins.holds(start.point(), drawn.budget) ? Winner::first : Winner::second;
    if (at % 2 == 0) training.push_back(start);
  }
  const std::optional<FormulaTree> found = fit_formula(drawn.context, drawn.scope, training, {}, Vocabulary::whole);
  return found &&
         Comparer(drawn.context, Quantity::outcome, *found, Comparer::Kind::formula).agrees_with_all(drawn.starts);
}

TEST(FormulaSize, PrefersTwoParitiesToOneRemainderThatHidesThem) {
  const RandomStarts drawn("state x, y: nat\nmove pass if false { }", 0);
  const lang::Rules& rules = *drawn.context.rules;
  const learn::Examples words{.features = {{parse(rules, "x")}, {parse(rules, "y")}}};
  const auto size = [&](const std::string& text) {
    return size_of(FormulaTree{.when = parse(rules, text)}, words, Vocabulary::whole);
  };
  EXPECT_LT(size("x % 2 == 0 and y % 2 == 0"), size("(2 * x - y) % 4 == 0"));
  EXPECT_GT(size("x % 2 == 0 and y % 2 == 0"), size("(2 * x - y) % 3 == 0"));
}

TEST(SlowWords, Compose) {
  EXPECT_TRUE(is_recovered("state a: nat[1..]", "sum(sort(a)[len(a) / 2:]) % 2 == 1"));
  EXPECT_TRUE(is_recovered("state a, b: nat[5]", "xor(abs(a[i] - b[i]) for i in 0..<5) > 1"));
  EXPECT_TRUE(is_recovered("state s: \"ab\"[1..]", "count(s[i] == 'a' for i in 0..<len(s) if i % 2 == 1) % 2 == 0"));
  EXPECT_TRUE(is_recovered("state a: nat[1..]\nstate k: nat", "sum(a) - max(a) > k + min(a)"));
}

}  // namespace
}  // namespace backsolve::formula
