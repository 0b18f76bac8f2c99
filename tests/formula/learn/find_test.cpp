#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.hpp"
#include "engines/graph/graph.hpp"
#include "formula/learn/integers/integer_learner.hpp"
#include "formula/learn/sample/point_labeller.hpp"
#include "lang/parse/parse.hpp"
#include "print/printer.hpp"
#include "support/paths.hpp"

namespace backsolve::learn {
namespace {

const std::string take_three = "state n: nat\nmove take(k in 1..3) { n -= k }\n";
const std::string two_heaps = "state a, b: nat\nmove left(k in 1..a) { a -= k }\nmove right(k in 1..b) { b -= k }\n";

// The variables with neither a value nor a default are free.
struct LearningRequest {
  std::shared_ptr<const lang::Rules> rules;
  eval::Given fixed;
  Quantity quantity = Quantity::outcome;
  lang::Expr given = lang::make_truth(true);
  std::optional<formula::FormulaTree> claim;

  std::variant<Problem, engine::Refusal> pose(Budget& budget) const {
    formula::Scope scope{.fixed = fixed, .given = given, .quantity = quantity};
    for (lang::Slot slot = rules->first_parameter; slot < rules->first_local; ++slot) {
      if (!fixed.values[slot] && !rules->variables[slot].initial) scope.free.push_back(slot);
    }
    return Problem::pose({rules, budget}, scope);
  }
};

LearningRequest request_for(const std::string& text, Quantity quantity = Quantity::outcome) {
  LearningRequest request{.rules = lang::parse_rules(text, "test.game"), .quantity = quantity};
  request.fixed.values.resize(request.rules->first_local);
  return request;
}

Finding finding_for(const LearningRequest& request) {
  Budget budget;
  Problem problem = std::get<Problem>(request.pose(budget));
  return find(problem, request.claim, proof::Effort::thorough);
}

std::string summary(const LearningRequest& request) {
  const Finding finding = finding_for(request);
  const formula::FormulaTree& formula = finding.formula;
  const std::string status(name_of(finding.status));
  if (finding.status == Status::unknown) return status;
  if (formula.value) return status + ": " + print::expression_text(*request.rules, *formula.value);
  const std::string draw = formula.draw ? "; draw iff " + print::condition_text(*request.rules, *formula.draw) : "";
  return fmt::format("{}: {} iff {}{}", status, request.rules->players[static_cast<std::size_t>(formula.player)],
                     print::condition_text(*request.rules, *formula.when), draw);
}

std::string summary(const std::string& text, Quantity quantity = Quantity::outcome) {
  return summary(request_for(text, quantity));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Every start whose free variables are at most `widest`, against the interpreter's engine.
class WideTable {
 public:
  WideTable(const LearningRequest& request, Int widest)
      : request_(request), instance_(eval::instantiate(request.rules, {}, budget_)) {
    eval::Interpreter interpreter(instance_, budget_);
    std::vector<eval::Given> givens{request.fixed};
    for (lang::Slot slot = request.rules->first_state; slot < request.rules->first_local; ++slot) {
      if (request.rules->variables[slot].initial) continue;
      for (eval::Given given : std::exchange(givens, {})) {
        for (Int value = 0; value <= widest && instance_->domains[slot - request.rules->first_state].admits(value);
             ++value) {
          given.values[slot] = value;
          givens.push_back(given);
        }
      }
    }
    for (const eval::Given& given : givens) starts_.push_back(interpreter.start(given));
    const engine::Job job{.instance = instance_, .quantity = request.quantity, .starts = starts_, .budget = &budget_};
    labels_ = std::get<engine::Plan>(graph::offer(job)).start()->label(starts_);
  }

  // The first start at which the formula is wrong; empty if there is none.
  std::string fault_of(const formula::FormulaTree& formula) {
    eval::Interpreter interpreter(instance_, budget_);
    const auto phrase = [&](const std::optional<lang::Expr>& expr) {
      return phrase_of(*request_.rules, expr.value_or(lang::make_truth(false)));
    };
    const std::array phrases{phrase(formula.when), phrase(formula.draw), phrase(formula.value)};
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const auto value = [&](std::size_t part) { return interpreter.evaluate(phrases[part], starts_[i]).number(); };
      const bool is_right = request_.quantity != Quantity::outcome
                                ? value(2) == labels_[i].number
                                : (value(0) != 0) == (labels_[i].winner == win_for(formula.player)) &&
                                      (value(1) != 0) == (labels_[i].winner == Winner::draw);
      if (!is_right) return eval::describe(*request_.rules, starts_[i]);
    }
    return "";
  }

  // The same for the table that formulas are learned from.
  std::string fault_of_own_table() {
    Problem problem = std::get<Problem>(request_.pose(budget_));
    Work work(budget_, std::uint64_t{1} << 40);
    PointLabeller table(problem, work);
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      Point point;
      ir::flatten(problem.model, starts_[i], point);
      point.resize(problem.width());
      const Int wanted =
          request_.quantity == Quantity::outcome ? static_cast<Int>(labels_[i].winner) : labels_[i].number;
      if (table.label(point) != wanted) return eval::describe(*request_.rules, starts_[i]);
    }
    return "";
  }

 private:
  LearningRequest request_;
  Budget budget_;
  std::shared_ptr<const eval::Instance> instance_;
  std::vector<eval::Position> starts_;
  std::vector<Label> labels_;
};

TEST(Find, ProvesStonesAndItsVariants) {
  const std::string stones = read_file(test::source_path("games/stones.game"), lang::max_rules_bytes);
  const std::string without_legal = replaced(stones, "legal if", "# legal if");
  const std::string bob_barred = replaced(replaced(stones, "turn == Alice", "turn == Bob"), "by Bob", "by Alice");
  for (const std::string& text : {stones, without_legal, bob_barred}) {
    const LearningRequest request = request_for(text);
    const Finding finding = finding_for(request);
    ASSERT_EQ(finding.status, Status::proved) << finding.reason;
    EXPECT_EQ(WideTable(request, 9).fault_of(finding.formula), "");
    EXPECT_LE(print::condition_text(*request.rules, *finding.formula.when).size(),
              std::string("(z > x and (x + z) % 2 == 1) or (x == 0 and y == 0 and z == 2)").size());
    EXPECT_EQ(is_true(*finding.formula.when), text == bob_barred);
    if (text == without_legal) {
      EXPECT_FALSE(is_true(finding.certificate.invariant));
    }
  }
}

TEST(Find, ProvesFormulasWithFreeParameters) {
  const std::string up_to_k = "param k: 1..\nstate n: nat\nmove take(i in 1..k) { n -= i }";
  EXPECT_EQ(summary(up_to_k), "proved: First iff n % (k + 1) != 0");
  EXPECT_EQ(summary(up_to_k, Quantity::grundy), "proved: n % (k + 1)");
  LearningRequest request = request_for(up_to_k);
  request.fixed.values[*lang::find_variable(*request.rules, "k")] = 40;
  EXPECT_EQ(summary(request), "proved: First iff n % 41 != 0");
}

TEST(Find, ProvesExclusiveOrsPowersOfTwoAndRoots) {
  const std::string heaps = "state a: nat[3]\nmove take(i in 0..<3, k in 1..a[i]) { a[i] -= k }\n";
  EXPECT_EQ(summary(heaps), "proved: First iff (a[0] ^ a[1] ^ a[2]) != 0");
  EXPECT_EQ(summary(heaps + "turn wins if stuck"),
            "proved: First iff (a[0] ^ a[1] ^ a[2]) != (max(a[0], a[1], a[2]) <= 1)");
  EXPECT_EQ(summary("state n: nat\nmove take(k in 1..n / 2) { n -= k }"), "proved: First iff popcount(n + 1) != 1");
  EXPECT_EQ(summary(two_heaps + "move both(k in 1..min(a, b)) { a -= k; b -= k }"),
            "proved: First iff min(a, b) != (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2");
}

TEST(Find, ProvesASaltusDigitsAndOddParts) {
  EXPECT_EQ(summary("state n: nat\nmove take(k in 1..n) if k != 2 { n -= k }", Quantity::grundy),
            "proved: 2 * (n / 4) + [0, 1, 0, 1][n % 4]");
  EXPECT_EQ(
      summary(two_heaps + "move both(i in 0..2, j in 0..2) if 0 < i + j < 4 { a -= i; b -= j }", Quantity::grundy),
      "proved: (a + b) % 4 + 4 * ((a / 4) ^ (b / 4))");
  EXPECT_EQ(summary("state n: 1..\nmove take(k in 1..(n - 1) / 2) { n -= k }", Quantity::grundy),
            "proved: n / (n & -n) / 2");
  EXPECT_EQ(summary("state n: nat\nstate most: nat = max(n - 1, 0)\n"
                    "move take(k in 1..min(n, most)) { n -= k; most = 2 * k }"),
            "proved: First iff least_fibonacci(n) != n");
}

TEST(Find, ProvesCountsInBinaryColumns) {
  const LearningRequest moore = request_for(
      "state a, b, c, d: nat\nmove take(i in 0..3, j in i + 1..3, p in 0..[a, b, c, d][i], q in 0..[a, b, c, d][j]) "
      "if p + q > 0 {\n let h = [a, b, c, d]\n h[i] -= p\n h[j] -= q\n a, b, c, d = h\n}");
  const Finding finding = finding_for(moore);
  ASSERT_EQ(finding.status, Status::proved) << finding.reason;
  EXPECT_EQ(WideTable(moore, 4).fault_of(finding.formula), "");
}

TEST(Find, ProvesDrawsScoresAndSums) {
  EXPECT_EQ(summary("state n: nat\nmove take { n -= 1 }\nmove wait if n > 4 { }"),
            "proved: First iff n in [1, 3, 5]; draw iff n >= 6");
  EXPECT_EQ(summary("state n: nat\nmove take(k in 1..3) { n -= k; gain k }", Quantity::score),
            "proved: [0, 1, 2, 3, 2, 1][n % 6]");
  EXPECT_EQ(summary("state n: 1..\nmove cut(k in 1..<n) { part { n = k }; part { n -= k } }"),
            "proved: First iff n % 2 == 0");
}

TEST(Find, RanksCyclesAmongSmallPositionsByTheirRemoteness) {
  const LearningRequest request = request_for(
      "state n: nat\nmove take by First { n -= 7; again }\nmove climb if n < 6 { n += 2 }\nturn wins if stuck");
  const Finding finding = finding_for(request);
  ASSERT_EQ(finding.status, Status::proved) << finding.reason;
  EXPECT_EQ(WideTable(request, 100).fault_of(finding.formula), "");
}

TEST(Find, SpeaksOfTheStartsAlone) {
  EXPECT_EQ(summary("param goal: 1..\nstate sum: nat = 0\nmove add(k in 1..10) if sum + k <= goal { sum += k }"),
            "proved: First iff goal % 11 != 0");
  LearningRequest request = request_for(two_heaps);
  request.given = formula::parse(*request.rules, "a > b");
  EXPECT_EQ(summary(request), "proved: First iff true");
  request = request_for(two_heaps);
  request.fixed.values[*lang::find_variable(*request.rules, "a")] = 1'000'000'000;
  EXPECT_EQ(summary(request), "proved: First iff b != 1000000000");
  request = request_for(take_three);
  request.fixed.turn = Player::second;
  EXPECT_EQ(summary(request), "proved: First iff n % 4 == 0");
  request = request_for(take_three);
  request.given = formula::parse(*request.rules, "n >= 5000");
  EXPECT_EQ(summary(request), "proved: First iff n % 4 != 0");
}

TEST(Find, KeepsThePartOfAConditionThatSurvivesEveryMove) {
  LearningRequest request = request_for(take_three + "turn wins if n == 1e12");
  request.given = formula::parse(*request.rules, "n >= 1 and n <= 1e9");
  EXPECT_EQ(summary(request), "proved: First iff n % 4 != 0");
}

TEST(Find, FindsAFarExceptionOrProvesNothing) {
  EXPECT_EQ(summary(take_three + "opponent wins if n == 1000001"),
            "proved: Second iff (n <= 1000000 and n % 4 == 0) or (n >= 1000001 and n % 4 == 1)");
  const Finding finding = finding_for(request_for(take_three + "turn wins if n == 1e12"));
  EXPECT_EQ(finding.status, Status::unknown);
  EXPECT_NE(finding.reason.find("n=1000000000000"), std::string::npos) << finding.reason;
}

TEST(Find, OnlyChecksWhatItCannotProve) {
  const Finding finding =
      finding_for(request_for("state n: 1..\nmove share(k in 2..9) if n > 1 { n = (n + k - 1) / k }"));
  ASSERT_EQ(finding.status, Status::checked);
  EXPECT_GT(finding.reach, 1'000'000);
  EXPECT_GT(finding.matched, 10'000);
  EXPECT_EQ(finding.theorem, nullptr);
}

TEST(SlowFind, ChecksGrundyValuesThatCountPrimes) {
  const std::string found = summary("state n: 1..5e4\nmove cut(k in 1..<n) if n % k == 0 { n = k }", Quantity::grundy);
  EXPECT_EQ(found, "checked: len(prime_factors(n))");
}

TEST(Find, ListsTheFirstLossesWhenNothingFits) {
  const LearningRequest request = request_for("state n: nat\nmove take(k in 1..isqrt(n)) { n -= k * k }");
  const Finding finding = finding_for(request);
  ASSERT_EQ(finding.status, Status::unknown);
  std::vector<Int> losses;
  for (const eval::Given& given : finding.first_losses) {
    losses.push_back(given.values[request.rules->first_state]->number());
  }
  EXPECT_EQ(losses, (std::vector<Int>{0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34, 39}));
}

TEST(Find, JudgesClaims) {
  LearningRequest request = request_for(take_three);
  const auto counterexample_to = [&](const std::string& when) {
    request.claim = formula::FormulaTree{.player = Player::second, .when = formula::parse(*request.rules, when)};
    const Finding finding = finding_for(request);
    EXPECT_EQ(finding.status, finding.counterexample ? Status::refuted : Status::proved);
    return finding.counterexample ? finding.counterexample->values[request.rules->first_state]->number() : -1;
  };
  EXPECT_EQ(counterexample_to("n / 4 * 4 == n"), -1);
  EXPECT_EQ(counterexample_to("n % 2 == 0"), 2);
  EXPECT_EQ(counterexample_to("n % 4 == 0 and n < 1e15"), 1'000'000'000'000'000);
}

TEST(Find, ReportsFaultsAndRefusesListsOfAnyLength) {
  EXPECT_THROW(summary("state n: nat\nmove take if 10 / (n - 7) < 99 { n -= 1 }"), Error);
  EXPECT_THROW(summary("state n: nat\nmove wait { gain 1 }", Quantity::score), Error);
  LearningRequest request = request_for(take_three);
  request.given = formula::parse(*request.rules, "n < 0");
  EXPECT_THROW(finding_for(request), Error);
  Budget budget;
  const auto is_refused = [&](const std::string& text) {
    return std::holds_alternative<engine::Refusal>(request_for(text).pose(budget));
  };
  EXPECT_FALSE(is_refused(take_three));
  EXPECT_TRUE(is_refused("state a: nat[]\nmove take(i in 0..<len(a)) { a[i] -= 1 }"));
}

// One heap and a small variable, with every kind of move and ending.
std::string random_rules(std::mt19937& random, Quantity quantity) {
  const auto number = [&](unsigned low, unsigned high) { return low + random() % (high - low + 1); };
  const auto one_of = [&](const std::vector<std::string>& texts) { return texts[random() % texts.size()]; };
  const bool is_outcome = quantity == Quantity::outcome;
  std::string text = "state n: nat\nstate flag: 0..2" + one_of({"", " = 0"}) + "\n";
  for (auto move = number(2, 3); move > 0; --move) {
    const std::string by = quantity == Quantity::grundy ? "" : one_of({"", "", " by First", " by Second"});
    const std::string guard =
        one_of({"", "", " if flag != 1", " if n % 3 > 0", fmt::format(" if n > {}", number(5, 40))});
    const std::string effect =
        one_of({"", "; flag = (flag + 1) % 3", "; flag = 0", quantity == Quantity::grundy ? "" : "; again"});
    const std::string gain = quantity == Quantity::score ? fmt::format("; gain {}", number(0, 3)) : "";
    text += fmt::format("move m{}{}{} {{ n -= {}{}{} }}\n", move, by, guard, number(1, 7), effect, gain);
  }
  if (!is_outcome) return text;
  text += one_of({"", "", "move wait if n % 4 == 1 { }\n", "move climb if n < 6 { n += 2 }\n"});
  return text + one_of({"", "turn wins if stuck", "draw if n == 2", "Second wins if endless",
                        fmt::format("First wins if n == {}", number(100, 900))});
}

TEST(SlowFind, ProvedFormulasAgreeWithATableTenTimesWider) {
  std::mt19937 random(1);
  int proved = 0;
  for (int game = 0; game < 24; ++game) {
    const Quantity quantity = game % 8 == 0 ? Quantity::score : game % 8 == 1 ? Quantity::grundy : Quantity::outcome;
    const std::string text = random_rules(random, quantity);
    SCOPED_TRACE(text);
    const LearningRequest request = request_for(text, quantity);
    const Finding finding = finding_for(request);
    WideTable table(request, 10 * std::clamp<Int>(finding.reach, 100, 1000));
    EXPECT_EQ(table.fault_of_own_table(), "");
    if (finding.status != Status::proved) continue;
    ++proved;
    EXPECT_EQ(table.fault_of(finding.formula), "");
    if (game % 4 == 2) {
      EXPECT_EQ(finding_for(request).formula.when, finding.formula.when);
    }
  }
  EXPECT_GE(proved, 21);
}

TEST(Find, LabelsMovesWithSeveralBindersAsTheInterpreterDoes) {
  for (const std::string guard : {"k < l + 2 and l < 2 * k", "k % 2 == 1 and l != k", "2 * k == 3 * l"}) {
    const std::string text = two_heaps + "move both(k in 1..a, l in 1..b) if " + guard + " { a -= k; b -= l }\n";
    EXPECT_EQ(WideTable(request_for(text), 16).fault_of_own_table(), "");
    EXPECT_EQ(WideTable(request_for(text + "turn wins if stuck"), 16).fault_of_own_table(), "");
  }
}

}  // namespace
}  // namespace backsolve::learn
