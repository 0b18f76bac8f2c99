// Formulas and moves that come from reduced rules, and are given in the terms of the rules as written.
#include <gtest/gtest.h>

#include "backsolve/formula.hpp"
#include "solver/long_lists.hpp"
#include "support/games.hpp"
#include "support/labels.hpp"

namespace backsolve::test {
namespace {

constexpr const char* row_of_piles = R"(players Alice, Bob
param x, y, z: nat
state piles: nat[] = [1] * x + [2] * y + [3] * z
state last: int = -1
move take(i in 0..<len(piles)) if piles[i] > 0 and (turn == Bob or i != last) {
  piles[i] -= 1
  if turn == Alice { last = i }
}
Alice wins if sum(piles) == 0
Bob wins if stuck
)";

constexpr const char* odd_total = R"(state a: nat[]
state total: nat = 0
move take(i in 1..len(a), k in 1..2) { total += k * a[i - 1]; a = remove(a, i - 1); require total % 2 == 0 or k == 1 }
turn wins if total % 2 == 1
)";

Solver solver_for(const std::string& text) {
  return Solver(Game::parse(text, "test.game"), {.limits = {.threads = 1}});
}

TEST(ReducedEngines, LabelEveryPositionAsTheInterpreterDoes) {
  // clang-format off
  const Grammar bags{
      {"game", {"state a: @type[] = [2, 1, 3, 2]\nstate last: int = -1\nstate t: nat = 0\n@move\n@move\n@ending"}},
      {"type", {"(0..3)", "nat", "(0..99)"}},
      {"move", {"move @id(i in 0..<len(a), c in 1..a[i]) if i != last { let v = a[i] - c; t += c; a[i] = v; last = i }",
                "move @id(i in 0..<len(a)) if a[i] > 0 { a[i] -= 1; if a[i] == 0 { a = remove(a, i); last = -1 } else { t += 1 } }",
                "move @id if last >= 0 and a[last] > 0 { a = [x / 2 for x in a]; again }"}},
      {"ending", {"", "turn wins if t % 4 == 3", "draw if sum(a) == 2 and max(a) == 2"}}};
  // clang-format on
  const auto check = [](const RandomGame& game) -> std::string {
    const auto labels_from = [&](EngineKind engine) {
      return labels_with({.limits = {.threads = 1}, .engine = engine}, game, Quantity::outcome);
    };
    const std::vector<Label> truth = labels_from(EngineKind::interpreter);
    if (labels_from(EngineKind::search) != truth) return "the search differs";
    return labels_from(EngineKind::automatic) != truth ? "the schedule's choice differs" : "";
  };
  EXPECT_EQ(find_failure({bags}, 10, check), "");
}

TEST(ReducedFormula, IsProvedInTheParametersOfADefault) {
  Solver solver = solver_for(row_of_piles);
  const auto none = setup_with(solver.game(), {});
  const Formula formula = find_formula(solver, none, {});
  ASSERT_EQ(formula.evidence.status, Status::proved);
  Solver plain(solver.game(), {.engine = EngineKind::interpreter});
  const std::string claim = solver.game().name_of(win_for(formula.player)) + " wins iff " + *formula.when;
  const auto ranges = setup_with(solver.game(), {"x=0..2", "y=0..2", "z=0..3"});
  const std::vector<std::uint8_t> errors = claim_errors(plain, ranges, plain.table(ranges), claim);
  EXPECT_EQ(errors, std::vector<std::uint8_t>(36));
  EXPECT_EQ(prove_claim(solver, none, claim, {}).evidence.status, Status::proved);
}

TEST(ReducedFormula, ReadsTheItemsOfAFreeList) {
  Solver solver = solver_for(odd_total);
  const Formula formula = find_formula(solver, setup_with(solver.game(), {}), {});
  EXPECT_EQ(formula.evidence.status, Status::proved);
  EXPECT_EQ(formula.variables, std::vector<std::string>{"a"});
  EXPECT_NE(formula.when.value_or("").find(" in a)"), std::string::npos);
}

constexpr const char* row_of_seats = R"(param n: nat
state free: bool[n] = [true] * n
move sit(i in 0..<n) if all(free[j] for j in max(i - 1, 0)..min(i + 1, n - 1)) { free[i] = false }
)";

// Dawson's chess has period 34, and its first losses are 0, 4, 8, 14 and 20.
TEST(ReducedFormula, OfARowHasThePeriodOfItsHeap) {
  Solver solver = solver_for(row_of_seats);
  const Formula formula = find_formula(solver, setup_with(solver.game(), {}), {});
  ASSERT_EQ(formula.evidence.status, Status::proved);
  EXPECT_NE(formula.when.value_or("").find("% 34"), std::string::npos);
  Solver plain(solver.game(), {.engine = EngineKind::interpreter});
  const std::string claim = solver.game().name_of(win_for(formula.player)) + " wins iff " + *formula.when;
  const auto ranges = setup_with(solver.game(), {"n=0..14"});
  EXPECT_EQ(claim_errors(plain, ranges, plain.table(ranges), claim), std::vector<std::uint8_t>(15));
}

TEST(ReducedFormula, OfAHeapListDoesNotDependOnHowItsItemsAreCounted) {
  Solver solver = solver_for("state a: nat[]\nmove take(i in 1..len(a), k in 1..2) { a[i - 1] -= k; a = sort(a) }");
  const Formula formula = find_formula(solver, setup_with(solver.game(), {}), {});
  EXPECT_EQ(formula.evidence.status, Status::proved);
  EXPECT_EQ(formula.when, "xor(x % 3 for x in a) != 0");
}

TEST(ReducedEngines, AddUpTheRunsOfAPartisanOrMisereRow) {
  const std::string row = "param n: nat\nstate a: bool[n] = [p % 7 != 6 for p in 0..<n]\n";
  const std::string pair = "(i in 0..n - 2) by Second if a[i] and a[i + 1] { a[i], a[i + 1] = 0, 0 }\n";
  const std::string partisan = row + "move one(i in 0..<n) by First if a[i] { a[i] = 0 }\nmove two" + pair;
  const std::string misere =
      row + "move two(i in 0..n - 2) if a[i] and a[i + 1] { a[i], a[i + 1] = 0, 0 }\nturn wins if stuck";
  for (const std::string& text : {partisan, misere}) {
    Solver solver = solver_for(text);
    const Solution solution = solver.solve(setup_with(solver.game(), {"n=140"}));
    EXPECT_EQ(solution.method.engine, text == misere ? EngineKind::misere : EngineKind::partisan);
  }
  Solver solver = solver_for(partisan), plain(solver.game(), {.engine = EngineKind::interpreter});
  const auto small = setup_with(solver.game(), {"n=11"});
  EXPECT_EQ(solver.solve(small, Quantity::canonical).canonical->text,
            plain.solve(small, Quantity::canonical).canonical->text);
}

TEST(SlowLongLists, HaveTheirMovesFoundWithoutBeingBuilt) {
  Solver solver = solver_for(row_of_piles);
  const Solution solution = solver.solve(setup_with(solver.game(), {"x=0", "y=1", "z=1000000000000"}));
  EXPECT_EQ(solution.label.winner, Winner::first);
  EXPECT_FALSE(solution.best_moves.empty());
}

// The labels of successors come from the rules as the engines take them, one successor at a time.
TEST(LongLists, HaveTheMovesThatTryingEachFinds) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> starts{
      {odd_total, {"a=[7, 4] + [5] * 2000 + [6, 8]"}},
      {row_of_piles, {"x=2", "y=1", "z=2", "piles=[3, 1, 1] + [0] * 2000 + [3, 2]", "last=1"}}};
  for (const auto& [text, settings] : starts) {
    Solver solver = solver_for(text);
    solver::Session& session = solver.session();
    session.begin(solver::Workload::many);
    const eval::Given given = solver::given_of(setup_with(solver.game(), settings));
    const eval::Position start = session.select(given).start(given);
    std::vector<eval::Successor> moves;
    session.interpreter().for_each_move(start, [&](const eval::Successor& move) {
      moves.push_back(move);
      return moves.size() < 8;
    });
    const auto counted = solver::moves_by_counts(session, start, Quantity::outcome, false, 8);
    ASSERT_TRUE(counted);
    ASSERT_EQ(counted->moves.size(), moves.size());
    for (std::size_t at = 0; at < moves.size(); ++at) {
      EXPECT_EQ(counted->moves[at].successor.position, moves[at].position);
      EXPECT_EQ(counted->moves[at].label.winner, session.label(moves[at].position, Quantity::outcome).winner);
    }
  }
}

TEST(SlowReducedFormulas, ComeFromWindowAndBindersWhereTheWrittenRulesGiveNoProof) {
  Solver divisors = solver_for("state n: 1..\nmove take(d in divisors(n)[:len(divisors(n)) - 1]) { n -= d }");
  const Formula parity = find_formula(divisors, setup_with(divisors.game(), {}), {});
  EXPECT_EQ(parity.when, "n % 2 == 0");
  EXPECT_EQ(parity.evidence.status, Status::proved);

  Solver ends = solver_for(R"(state a: nat[]
    move left if len(a) > 0 { gain a[0]; a = a[1:] }
    move right if len(a) > 0 { gain a[len(a) - 1]; a = a[:len(a) - 1] })");
  const auto status_of = [&](const std::string& claim) {
    return prove_claim(ends, setup_with(ends.game(), {}), claim, {.given = "len(a) == 3"}).evidence.status;
  };
  EXPECT_EQ(status_of("score = max(a[0] - abs(a[1] - a[2]), a[2] - abs(a[0] - a[1]))"), Status::proved);
  EXPECT_EQ(status_of("score = a[0] - abs(a[1] - a[2])"), Status::refuted);
}

TEST(SlowReducedFormulas, AnswerAnUnbuiltListWhoseLengthAnotherDefaultReads) {
  std::string text = row_of_piles;
  text.replace(text.find("= -1"), 4, "= len(piles)");
  Solver plain = solver_for(row_of_piles), reworded = solver_for(text);
  const auto winner_in = [](Solver& solver) {
    return solver.solve(setup_with(solver.game(), {"x=1e9", "y=1e9", "z=1e9"})).label.winner;
  };
  EXPECT_EQ(winner_in(reworded), winner_in(plain));
}

}  // namespace
}  // namespace backsolve::test
