// Finding formulas and answering from them, through the public interface.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "backsolve/formula.hpp"
#include "base/text.hpp"
#include "formula/learn/strategy.hpp"
#include "support/paths.hpp"

namespace backsolve {
namespace {

constexpr const char* take_up_to = "param k: 1..\nstate n: nat\nmove take(s in 1..k) { n -= s }\n";
constexpr const char* heaps_of = "state a: nat[]\nmove take(i in 0..<len(a), s in 1..{}) {{ a[i] -= s }}\n{}\n";

Game heap_list(const std::string& most, const std::string& rest = "") {
  return Game::parse(fmt::format(fmt::runtime(heaps_of), most, rest));
}

Setup settings_of(const Game& game, const std::vector<std::string>& settings) {
  Setup setup(game);
  for (const std::string& setting : settings) setup.assign(setting);
  return setup;
}

Formula formula_of(const Game& game, const std::vector<std::string>& settings = {}, const FormulaRequest& request = {},
                   const Options& options = {}) {
  Solver solver(game, options);
  return find_formula(solver, settings_of(game, settings), request);
}

Judgement judge(const Game& game, const std::string& claim, const std::string& given = "") {
  Solver solver(game);
  return prove_claim(solver, Setup(game), claim, {.given = given});
}

Solution solve_by(EngineKind engine, const Game& game, const std::vector<std::string>& settings, Options options = {}) {
  options.engine = engine;
  return Solver(game, options).solve(settings_of(game, settings));
}

TEST(FindFormula, ProvesAVariableModulusAndItsStrategy) {
  const Game game = Game::parse(take_up_to);
  const Formula formula = formula_of(game);
  EXPECT_EQ(formula.when, "n % (k + 1) != 0");
  EXPECT_EQ(formula.evidence.status, Status::proved);
  EXPECT_EQ(formula_of(game, {"k=3"}).strategy, "take(n % 4)");
  EXPECT_EQ(formula_of(Game::parse(std::string(take_up_to) + "turn wins if stuck"), {"k=3"}).strategy,
            "take((n - 1) % 4)");
}

// `step(n % 3)` keeps the win, but climbs back to where the other player was.
TEST(FindFormula, GivesNoStrategyThatGoesRoundInCircles) {
  const Formula formula = formula_of(Game::parse(
      "state n: nat\ndef r = n % 3\n"
      "move step(k in 1..3) if r == 0 ? k < 3 : k == 3 or k == r { n += r == 0 ? -k : k == 3 ? -r : 3 - k }"));
  EXPECT_EQ(formula.evidence.status, Status::proved);
  EXPECT_TRUE(formula.rules.empty());
}

TEST(FindFormula, GivesAStrategyWhereTheRangeOfAMoveMayOverflow) {
  const Game game = Game::parse("param k: 1..\nstate n: nat\nmove take(s in 1..k + 1) { n -= s }");
  EXPECT_EQ(formula_of(game).strategy, "take(n % (k + 2))");
}

// A formula that a table proves covers only its starts.
TEST(FindFormula, GivesNoStrategyWherePlayLeavesTheCoveredPositions) {
  const Game game = Game::parse("state n: nat\nmove take(s in 1..3) { n -= s }");
  Budget budget;
  const auto tree = [&](const std::string& text) { return formula::parse(*game.rules(), text); };
  const auto strategy_where = [&](const std::string& covered) {
    formula::ClosedForm form{.formula = {.when = tree("n % 4 != 0")}, .evidence = {.status = Status::proved}};
    form.certificate = {Quantity::outcome, {.when = tree("(n % 4 != 0) == (turn == First)")}, tree(covered)};
    return formula::find_strategy({game.rules(), budget}, form);
  };
  EXPECT_EQ(strategy_where("n <= 4").at(0).arguments.at(0), tree("n % 4"));
  EXPECT_TRUE(strategy_where("n == 9").empty());
  EXPECT_TRUE(strategy_where("n == 8 or n == 9").empty());
}

TEST(FindFormula, ProvesNoLengthAtWhichSomeStartIsDrawn) {
  const Game game =
      Game::parse("state a: nat[1..2]\nmove pass if false { }\nFirst wins if a[0] == 0\ndraw if a[0] - 3000 == 4331");
  EXPECT_EQ(judge(game, "First wins iff a[0] == 0").evidence.proved_part, "1 <= len(a) <= 2");
  EXPECT_EQ(formula_of(game).evidence.proved_part, "");
}

TEST(FindFormula, FitsAScoreWhereNoNumberVaries) {
  const Game game = Game::parse("state n: nat\nmove take { n -= 1; gain 2 }");
  EXPECT_EQ(formula_of(game, {"n=3"}, {.given = "n > 0"}).value, "2");
}

TEST(FindFormula, NamesAnItemApartFromThePlayers) {
  const Game game = heap_list("f(2)", "players x, y\ndef f(x) = x");
  EXPECT_EQ(formula_of(game).when, "xor(x1 % 3 for x1 in a) != 0");
}

TEST(FindFormula, ProvesASumForEveryLength) {
  EXPECT_EQ(to_text(heap_list("a[i]"), formula_of(heap_list("a[i]"))),
            "First wins iff xor(a) != 0\nproved for all a\n"
            "to win, play take(i, a[i] - (a[i] ^ xor(a))) for any i with (a[i] ^ xor(a)) < a[i]\n");
  const Formula values = formula_of(heap_list("3", "opponent wins if sum(a) == 0"), {}, {.quantity = Quantity::grundy});
  EXPECT_EQ(values.value, "xor(x % 4 for x in a)");
  EXPECT_EQ(values.evidence.status, Status::proved);
}

TEST(FindFormula, ProvesASumOfRecords) {
  const std::string take = "move take(i in 0..<len(a), k in 1..cap[i]) { a[i] -= k }\n";
  const Game capped = Game::parse("param cap: (1..)[]\nstate a: nat[len(cap)]\n" + take);
  const Formula formula = formula_of(capped);
  EXPECT_EQ(formula.when, "xor(a[i] % (cap[i] + 1) for i in 0..<len(a)) != 0");
  EXPECT_EQ(formula.evidence.status, Status::proved);
  EXPECT_EQ(solve_by(EngineKind::formula, capped, {"cap=[2, 4]", "a=[1e18, 11]"}).label.winner, Winner::second);
  const Formula of_rows =
      formula_of(Game::parse("state p: nat[][2]\nmove go(i in 0..<len(p), d in 0..1) { p[i][d] -= 1 }"));
  EXPECT_EQ(of_rows.evidence.status, Status::proved);
}

TEST(FindFormula, CancelsTheRepeatedItemsOfADefault) {
  const Game game = Game::parse(
      "param n, m, k: 1..\nstate a: nat[] = [m] * n + [k]\nmove take(i in 0..<len(a), s in 1..3) { a[i] -= s }");
  const Formula formula = formula_of(game);
  EXPECT_EQ(formula.when, "((n % 2 == 1 ? m % 4 : 0) ^ (k % 4)) != 0");
  EXPECT_EQ(formula.evidence.status, Status::proved);
}

TEST(FindFormula, DoesNotSumItemsThatAnEndingTiesTogether) {
  const Game game =
      Game::parse("state a: (0..1)[]\nmove fill(i in 0..<len(a)) { a[i] += 1 }\nopponent wins if sum(a) == 0");
  const Judgement judgement = judge(game, "First wins iff xor(1 - x for x in a) != 0");
  EXPECT_EQ(judgement.evidence.status, Status::refuted);
}

TEST(FindFormula, JudgesAListWhoseItemsCanRepeat) {
  const Game game = Game::parse("state a: bool[]\nmove wait(i in 0..<len(a)) if a[i] { }");
  EXPECT_EQ(judge(game, "draw iff false").counterexample.value().texts[0], "[1]");
}

TEST(SlowFindFormula, ProvesMisereNimForEveryLengthAndAnswersWithIt) {
  const Game game = heap_list("a[i]", "turn wins if stuck");
  const test::Scratch scratch;
  const Options options{.cache_directory = scratch.path()};
  EXPECT_EQ(formula_of(game, {}, {}, options).evidence.status, Status::proved);
  EXPECT_FALSE(std::filesystem::is_empty(scratch.path()));
  const Solution solution = solve_by(EngineKind::formula, game, {"a=[1] * 1001 + [7]"}, options);
  EXPECT_EQ(solution.method.status, Status::proved);
  EXPECT_EQ(solution.best_moves, std::vector<std::string>{"take(1001, 7)"});
}

// No proof over lists compares them by size.
TEST(SlowFindFormula, ChecksListsOnFreshStartsWhereThereIsNoProof) {
  const Game game = heap_list("a[i]", "turn wins if stuck and a >= []");
  const Formula formula = formula_of(game);
  ASSERT_EQ(formula.evidence.status, Status::checked) << formula.evidence.reason;
  EXPECT_GT(formula.evidence.fresh, 100U);
  EXPECT_NE(formula.evidence.reach.find("one move deep"), std::string::npos);
  const Options trusting{.trust_checked = true};
  EXPECT_EQ(solve_by(EngineKind::formula, game, {"a=[1] * 1001"}, trusting).label.winner, Winner::second);
}

// The mover loses where the heaps pair up. Only tiny starts can be labelled, and there a xor of 0 says nearly the same.
TEST(SlowFindFormula, OffersNoListFormulaThatFailsOnARareSmallCase) {
  const Game game = Game::parse(R"(
    state a: nat[]
    move play(i in 0..<len(a), give in product([0..<max(a[i], 1) for _ in a]), keep in 0..<a[i]) if give[i] == 0 and
        keep + sum(give) < a[i] and all(give[j] == 0 or a[j] > 0 for j in 0..<len(a)) {
      a = [j == i ? keep : a[j] + give[j] for j in 0..<len(a)]
    }
    symmetry { a = sort(a) })");
  EXPECT_EQ(formula_of(game).when, "sum((-1) ** i * sort(a)[i] for i in 0..<len(a)) != 0");
}

TEST(FindFormula, DistrustsAListFormulaBelowAConstantOfTheRules) {
  const Game game = Game::parse("state a: nat[1..]\nmove drop { a = a[1:] }\nturn wins if len(a) == 7 * 43");
  const Formula formula = formula_of(game);
  EXPECT_EQ(formula.evidence.status, Status::unknown);
  EXPECT_NE(formula.evidence.reason.find("301"), std::string::npos) << formula.evidence.reason;
  EXPECT_FALSE(formula.first_losses.empty());
}

TEST(FindFormula, DoesNotPinALengthThatAMoveChanges) {
  // With every list held to two items there would be no move at all, and the claim would hold.
  const Game game = Game::parse("state a: nat[1..]\nmove drop { a = a[1:] }");
  EXPECT_EQ(judge(game, "Second wins iff true", "len(a) == 2").evidence.status, Status::refuted);
  const Game beside_another = Game::parse(
      "param m: nat = 1\nstate b: bool[m]\nstate a: bool[]\n"
      "move drop(i in 0..<len(b)) if b[i] and len(a) > 0 { a = a[1:] }");
  EXPECT_EQ(judge(beside_another, "Second wins iff true", "len(a) == 1").evidence.status, Status::refuted);
}

TEST(FindFormula, ReportsAStartThatCannotBePlayed) {
  const Game game = Game::parse("state n: nat\nstate m: 1.. = 9 / (n - 7) * 0 + 1\nmove take(s in 1..3) { n -= s }");
  const auto fault_of = [](const Game& faulty) -> std::string {
    try {
      formula_of(faulty);
      return "none";
    } catch (const Error& error) {
      return error.message;
    }
  };
  EXPECT_TRUE(fault_of(game).ends_with(", at n=7")) << fault_of(game);
  EXPECT_THROW(judge(game, "First wins iff n % 4 != 0"), Error);
  EXPECT_EQ(formula_of(game, {}, {.given = "n != 7"}).evidence.status, Status::proved);
  EXPECT_EQ(solve_by(EngineKind::formula, game, {"n=1e18"}).label.winner, Winner::second);
  EXPECT_TRUE(fault_of(heap_list("k", "param k: 1..\nparam j: int = 6 / (k - 1)")).ends_with(", at k=1"));
  EXPECT_EQ(fault_of(heap_list("3", "opponent wins if max(a) == 0")),
            "`max` of an empty list has no value, at a=[] turn=First");
}

TEST(SlowFindFormula, DoesNotTakeADefForTheFunctionThatItHides) {
  EXPECT_THROW(solve_by(EngineKind::formula, heap_list("a[i]", "def xor(t) = 0"), {"a=[1e18, 5, 1, 1, 1, 1]"}), Error);
  const Game game = Game::parse("def len(t) = 1\nstate n: nat\nstate a: bool[] = [0]\nmove take { n -= 1 + count(a) }");
  Solver solver(game, {.engine = EngineKind::formula});
  EXPECT_EQ(solver.solve(settings_of(game, {"n=4"})).label.winner, Winner::second);
}

TEST(FindFormula, GivesThePeriodOfHeapsThatSplit) {
  const Game game =
      Game::parse("state n: nat\nmove knock(k in 1..2, i in 0..n - k) { part { n = i }; part { n -= k + i } }");
  const Formula formula = formula_of(game, {}, {.quantity = Quantity::grundy});
  ASSERT_TRUE(formula.periodicity);
  EXPECT_EQ(formula.periodicity->preperiod, 71);
  EXPECT_EQ(formula.periodicity->period, 12);
  EXPECT_EQ(formula_of(game).when, "n == 0");
}

TEST(SlowFindFormula, NeverProvesAnOpenProblem) {
  const Game game = Game::parse("state n: 1..\nmove split(i in 1..(n - 1) / 2) { part { n = i }; part { n -= i } }");
  const Formula formula = formula_of(game, {}, {.quantity = Quantity::grundy}, {.limits = {.timeout = 1}});
  EXPECT_EQ(formula.evidence.status, Status::unknown);
}

TEST(ProveClaim, ShowsASmallestCounterexampleAndTheMove) {
  const Game game = Game::parse(take_up_to, "take.game");
  EXPECT_EQ(judge(game, "Second wins iff n % 3 == 0", "k == 2").evidence.status, Status::proved);
  EXPECT_EQ(to_text(game, judge(game, "Second wins iff n % 2 == 0")),
            "refuted at k=2 n=2\nthe claim says that Second wins, but First wins: First plays take(2)\n"
            "to replay it: backsolve solve take.game k=2 n=2 --line\n");
}

TEST(ProveClaim, IsAboutUnboundedIntegers) {
  const Game game = Game::parse("state n: 0..90\nmove take { n -= 1 }");
  const auto verdict = [&](const std::string& more, const std::string& given = "") {
    const Judgement judgement = judge(game, "First wins iff n % 2 == 1 and " + more, given);
    return judgement.counterexample ? judgement.counterexample->texts[0]
                                    : std::string(name_of(judgement.evidence.status));
  };
  EXPECT_EQ(verdict("2 ** n / 64 < 2 ** 62"), "69");
  EXPECT_EQ(verdict("2 ** n / 64 < 2 ** 62 and any(divisors(n))"), "69");
  EXPECT_EQ(verdict("n < 70", "2 ** n / 64 > 0"), "71");
  EXPECT_EQ(verdict("n < 10", "2 ** n < 1000"), "proved");
  EXPECT_EQ(verdict("2 ** (n * n) > 0 and any(divisors(n))", "n < 60"), "proved");
}

TEST(ProveClaim, ProvesNothingOfStartsThatOverflow) {
  for (const std::string rule : {"legal if 2 ** n > 0", "state m: nat = 2 ** n % 7"}) {
    const Game game = Game::parse("state n: 0..70\nmove take { n -= 1 }\n" + rule);
    EXPECT_EQ(judge(game, "First wins iff n % 2 == 1 and n < 65 and len(divisors(n + 1))").evidence.status,
              Status::checked);
  }
}

TEST(ProveClaim, TriesAMoveWhoseArgumentIsTheGreatestNumber) {
  const Game game = Game::parse(
      "const M = 9223372036854775807\nstate n: 0..5\n"
      "move t(k in M - n * n * n..M) if popcount(k) == 63 and is_prime(n) { n = 0 }");
  EXPECT_EQ(judge(game, "Second wins iff true").evidence.status, Status::refuted);
}

TEST(SlowProveClaim, JudgesLists) {
  const Game game = heap_list("a[i]");
  EXPECT_EQ(judge(game, "Second wins iff xor(a) == 0").evidence.status, Status::proved);
  EXPECT_EQ(judge(game, "First wins iff sum(a) % 2 == 1").counterexample.value().texts[0], "[2]");
  EXPECT_EQ(judge(game, "First wins iff xor(a) != 0 and a != [5, 40]").counterexample.value().texts[0], "[5, 40]");
}

TEST(ProveClaim, RefusesWhatIsNoClaim) {
  const Game game = Game::parse(take_up_to);
  for (const char* claim : {"", "First wins", "First wins iff", "Third wins iff n", "First wins if n", "draw iff m",
                            "draw iff 0 / n", "draw iff [n]"}) {
    try {
      judge(game, claim);
      ADD_FAILURE() << claim;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault, Fault::usage) << claim;
    }
  }
}

TEST(ProveClaim, MarksTheCellsOfATable) {
  const Game game = Game::parse(take_up_to);
  Solver solver(game);
  const auto ranges = settings_of(game, {"k=2", "n=0..4"});
  EXPECT_EQ(claim_errors(solver, ranges, solver.table(ranges), "First wins iff n % 2"),
            (std::vector<std::uint8_t>{0, 0, 1, 1, 1}));
}

TEST(Answers, AgreeWithTheInterpreterOnEveryBestMove) {
  const Game game = Game::load(test::source_path("games/wythoff.game"));
  Solver by_formula(game, {.engine = EngineKind::formula});
  Solver by_table(game, {.engine = EngineKind::interpreter, .interactive = true});
  for (Int cell = 0; cell < 144; ++cell) {
    const auto setup =
        settings_of(game, {}).set("a", Value(cell / 12)).set("b", Value(cell % 12)).set("turn", Value(cell % 5 % 2));
    const Solution expected = by_table.solve(setup);
    const Solution got = by_formula.solve(setup);
    EXPECT_EQ(got.label, expected.label);
    EXPECT_EQ(got.best_moves, expected.best_moves);
  }
}

TEST(Answers, SolveForMovesThatAreTooManyToTry) {
  const Solution nim = solve_by(EngineKind::formula, heap_list("a[i]"), {"a=[2**60, 2**59 + 2**60, 2**60]"});
  EXPECT_EQ(nim.best_moves, (std::vector<std::string>{"take(0, 576460752303423488)", "take(1, 1729382256910270464)",
                                                      "take(2, 576460752303423488)"}));
  EXPECT_FALSE(nim.more_moves);
  const Solution far = solve_by(EngineKind::formula, Game::parse(take_up_to), {"k=1e12", "n=5e12"});
  EXPECT_EQ(far.best_moves, std::vector<std::string>{"take(999999999996)"});
  EXPECT_EQ(far.method.status, Status::proved);
}

TEST(Answers, FindAMoveThatTheProverCannotSolveFor) {
  const Game game = Game::load(test::source_path("games/wythoff.game"));
  // Fibonacci numbers 84 and 85 are a lost pair.
  const Solution solution =
      solve_by(EngineKind::formula, game, {"a=259695496911122585", "b=160500643816367088 + 6e17"});
  EXPECT_EQ(solution.best_moves, std::vector<std::string>{"right(600000000000000000)"});
}

TEST(SlowAnswers, HoldAListToTheLengthOfItsDefault) {
  const std::string rules = "state n: nat\nmove take(s in 1..len({}) + 1) {{ n -= s }}\nstate a: {}";
  for (const auto& [list, type, longer] : {std::array{"a", "bool[] = [0]", "a=[0, 0]"},  //
                                           std::array{"a[0]", "bool[][] = [[0]]", "a=[[0, 0]]"}}) {
    const Game game = Game::parse(fmt::format(fmt::runtime(rules), list, type));
    Solver solver(game, {.engine = EngineKind::formula});
    EXPECT_EQ(solver.solve(settings_of(game, {"n=4"})).label.winner, Winner::first);
    try {
      EXPECT_EQ(solver.solve(settings_of(game, {"n=4", longer})).label.winner, Winner::second);
    } catch (const Error& error) {
      EXPECT_EQ(error.fault, Fault::limit) << error.message;
    }
  }
}

TEST(Answers, FreeALargeDefault) {
  const Game game = Game::parse("state n: nat = 1e18 + 2\nmove take(s in 1..3) { n -= s }");
  EXPECT_EQ(solve_by(EngineKind::formula, game, {}).best_moves, std::vector<std::string>{"take(2)"});
  EXPECT_EQ(formula_of(game, {"n=8"}).player, Player::second);
}

TEST(Answers, NeedTrustForWhatIsOnlyChecked) {
  const Game game = Game::parse(
      "param n: 1..\nstate a: bool[n] = [true] * n\nmove off(i in 0..<n) if a[i] and a > [] { a[i] = 0 }\n"
      "turn wins if stuck\nsymmetry { a = sort(a) }");
  EXPECT_THROW(solve_by(EngineKind::formula, game, {"n=501"}), Error);
  std::string warning;
  Options options{.trust_checked = true};
  options.limits.on_warning = [&](std::string_view text) { warning = text; };
  const Solution solution = solve_by(EngineKind::formula, game, {"n=501"}, options);
  EXPECT_EQ(solution.label.winner, Winner::second);
  EXPECT_EQ(solution.method.status, Status::checked);
  EXPECT_NE(warning.find("not proved"), std::string::npos);
  EXPECT_NE(warning.find(" wins iff n % 2"), std::string::npos) << warning;
}

TEST(FormulaCache, IgnoresEveryDamagedEntry) {
  const test::Scratch scratch;
  const Options options{.cache_directory = scratch.path()};
  const Game game = Game::parse("state n: nat\nmove take(s in 1..3) { n -= s }");
  ASSERT_EQ(formula_of(game, {}, {}, options).when, "n % 4 != 0");
  const std::string path = std::filesystem::directory_iterator(scratch.path())->path();
  const std::string entry = read_file(path, 1 << 20);
  std::string edited = entry;
  edited.replace(edited.find("n % 4"), 5, "n % 5");
  for (const std::string& damaged : {edited, entry.substr(0, entry.size() / 2), entry + "\n", std::string()}) {
    std::ofstream(path, std::ios::binary) << damaged;
    EXPECT_EQ(solve_by(EngineKind::formula, game, {"n=1e18 + 5"}, options).best_moves,
              std::vector<std::string>{"take(1)"});
    EXPECT_EQ(read_file(path, 1 << 20), entry);
  }
  // Other rules do not find the entry, even under its own name.
  const Game changed = Game::parse("state n: nat\nmove take(s in 1..2) { n -= s }");
  ASSERT_EQ(formula_of(changed, {}, {}, options).when, "n % 3 != 0");
  for (const auto& file : std::filesystem::directory_iterator(scratch.path())) std::ofstream(file.path()) << entry;
  EXPECT_EQ(formula_of(changed, {}, {}, options).when, "n % 3 != 0");
}

}  // namespace
}  // namespace backsolve
