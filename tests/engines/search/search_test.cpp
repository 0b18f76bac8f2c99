// What small random games do not reach: large tiers, wide keys, false guesses, limits and interruptions.
#include <gmock/gmock.h>

#include "base/function_ref.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/setting.hpp"
#include "jit/jit.hpp"
#include "support/paths.hpp"

namespace backsolve::search {
namespace {

using testing::HasSubstr;

Error error_of(FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  return {Fault::system, "there was no error"};
}

const Route plain_census{.purpose = Purpose::census, .quantity = Quantity::remoteness, .maps = eval::Maps::none};

// The counts are John Tromp's.
TEST(Search, CountsLargeTiersOnManyThreads) {
  Route route = plain_census;
  route.threads = 4;
  EXPECT_THAT(Setting(catalogue_text("connect4"), {{"w", 4}, {"h", 4}}).trial(route).census(), HasSubstr("of 161029:"));
  EXPECT_THAT(Setting(catalogue_text("connect4"), {{"w", 4}, {"h", 5}}).trial(route).census(),
              HasSubstr("of 1706255:"));
}

TEST(Search, LabelsCyclesAlikeOnAnyNumberOfThreads) {
  const Setting game(catalogue_text("dodgem"), {{"n", 4}});
  Route route = plain_census;
  const std::string alone = game.trial(route).census();
  route.threads = 4;
  EXPECT_EQ(game.trial(route).census(), alone);
}

TEST(Search, RanksOfSeveralThreadsShareLargeTiers) {
  Route route = plain_census;
  route.threads = 3;
  Setting(catalogue_text("connect4"), {{"w", 4}, {"h", 4}}).expect_census_of_lone_process(3, route);
  Setting(catalogue_text("dodgem"), {{"n", 4}}).expect_census_of_lone_process(2, route);
}

TEST(Search, ReducesKeysOfSeveralWordsByAGroup) {
  Setting(R"(
    state board: ".XO"[36] = ['X'] + ['.'] * 34 + ['O']
    move step(i in 0..<36, d in [1, -1, 6, -6]) if board[i] == "XO"[turn] {
      require 0 <= i + d < 36 and abs(i % 6 - (i + d) % 6) < 2
      board[i], board[i + d] = '.', board[i]
    }
    symmetry { board = [board[c * 6 + r] for r in 0..5 for c in 0..5] }
    symmetry { board = reverse(board) }
  )")
      .expect_census_of_interpreter(Quantity::remoteness);
}

TEST(Search, FollowsMapsThatFormNoGroup) {
  Setting(R"(
    state left, right: (0..4)[3] = [4, 2, 3]
    move take(i in 0..2, k in 1..2) { left[i] -= k }
    move pick(i in 0..2, k in 1..2) { right[i] -= k }
    symmetry { left = sort(left) }
    symmetry { right = sort(right) }
    symmetry { left, right = right, left }
  )")
      .expect_census_of_interpreter(Quantity::grundy);
}

TEST(Search, WidensKeysThatAPositionOutgrows) {
  const Setting game(R"(
    state a, b, c, d: int = 1
    move grow(k in [1000, -3000]) { a, b, c, d = a * k, a, b, c }
    opponent wins if abs(a) > 1e14
  )");
  game.expect_census_of_interpreter(Quantity::remoteness);
  game.expect_census_of_lone_process(3, plain_census);
  const Route route{.purpose = Purpose::once, .quantity = Quantity::remoteness};
  EXPECT_EQ(game.trial(route).label(), game.trial(route, graph::offer).label());
}

// Only one line of play in a million reaches the move that raises `n`.
TEST(Search, RecoversFromAFalseMeasure) {
  const Setting game(R"(
    state n: 0..30 = 30
    state is_straight: bool = true
    move step(k in 0..1) { n -= 1; is_straight = is_straight and k == 0 }
    move leap if is_straight and n == 10 { n = 29; is_straight = false }
  )");
  game.expect_census_of_interpreter(Quantity::remoteness);
  game.expect_census_of_lone_process(3, plain_census);
  const test::Scratch scratch;
  Route stored = plain_census;
  stored.store = scratch.path() + "/store";
  EXPECT_EQ(game.trial(stored).census(), game.trial(plain_census).census());
}

TEST(Search, GoesDeepWithoutRecursion) {
  const Setting game("state n: nat = 200000\nmove take { n -= 1 }");
  EXPECT_EQ(game.trial({.purpose = Purpose::once, .quantity = Quantity::remoteness}).label(), "1/200000 ");
}

TEST(Search, AnswersOneQuestionWithoutListingTheGame) {
  const Setting game(catalogue_text("connect4"), {{"w", 5}, {"h", 4}});
  EXPECT_EQ(game.trial({.purpose = Purpose::once, .memory = 8 << 20}).label(), "2/0 ");
}

TEST(Search, GoesOnWhenItsTableFillsMemory) {
  const Setting game(catalogue_text("kalah"), {{"pits", 5}, {"seeds", 3}});
  Route route{.purpose = Purpose::once, .quantity = Quantity::score};
  const std::string expected = game.trial(route).label();
  route.memory = 1 << 20;
  EXPECT_EQ(game.trial(route).label(), expected);
}

TEST(Search, ReducesByEachFactorOfALargeGroup) {
  const Setting game(R"(
    state rings: bool[3][5] = [[0] * 5] * 3
    move mark(k in 0..2, i in 0..4) if not rings[k][i] and not (rings[k][(i + 1) % 5] and rings[k][(i + 4) % 5]) {
      rings[k][i] = 1
    }
    turn wins if stuck
    symmetry { rings = sort(rings) }
    symmetry (k in 0..2) { rings[k] = rings[k][1:] + rings[k][:1] }
    symmetry (k in 0..2) { rings[k] = reverse(rings[k]) }
  )");
  const std::vector<eval::Position> positions = game.sample(1);
  EXPECT_EQ(game.trial({.quantity = Quantity::remoteness}).labels(positions),
            game.trial({.quantity = Quantity::remoteness, .maps = eval::Maps::none}).labels(positions));
}

TEST(SlowSearch, CountsEachClassOfALargeGroupOnce) {
  const std::string rules = R"(
    state rings: (0..2)[3][3] = [[0] * 3] * 3
    move mark(k in 0..2, i in 0..2) if rings[k][i] == 0 and count(rings[k]) < 2 { rings[k][i] = turn + 1 }
    move turn_over(k in 0..2, i in 0..2) if rings[k][i] == opponent + 1 { rings[k][i] = turn + 1 }
    opponent wins if all(count(ring) == 2 for ring in rings)
    symmetry (k in 0..2) { rings[k] = rings[k][1:] + rings[k][:1] }
  )";
  const std::string sort = "symmetry { rings = sort(rings) }\n";
  for (const std::string& maps : {sort, std::string("symmetry { rings = reverse(sort(rings)) }"),
                                  sort + "symmetry { rings = [reverse(ring) for ring in rings] }",
                                  sort + "symmetry { rings[0] = reverse(rings[0]) }",
                                  std::string("symmetry (k in 0..2) { rings[k] = reverse(rings[k]) }\n"
                                              "symmetry { rings = rings[1:] + rings[:1] }")}) {
    SCOPED_TRACE(maps);
    Setting(rules + maps).expect_census_of_interpreter(Quantity::remoteness);
  }
}

// The losses are from Winning Ways, where 92 has remoteness 11.
TEST(Search, AnswersWhereNumbersCanGrowInEitherOrderOfMoves) {
  const std::string put = "move put { n += isqrt(n) ** 2 }\n";
  const std::string take = "move take { n -= isqrt(n) ** 2 }\n";
  for (const std::string& moves : {put + take, take + put}) {
    const std::string text = "state n: nat\nopponent wins if n == 0\n" + moves;
    for (const Int loss : {5, 20, 29}) EXPECT_EQ(Setting(text, {{"n", loss}}).trial({}).label(), "1/0 ");
    EXPECT_EQ(Setting(text, {{"n", 92}}).trial({.quantity = Quantity::remoteness}).label(), "0/11 ");
  }
}

TEST(Search, AnswersThoughItsFirstLineOfPlayNeverEnds) {
  const Setting game(R"(
    state n: nat = 0
    state is_armed: bool = false
    move wander if not is_armed { n += 1 }
    move arm if n == 0 and not is_armed { is_armed = true; again }
    move strike if is_armed and n == 0 { n = 1 }
  )");
  EXPECT_EQ(game.trial({.quantity = Quantity::remoteness, .memory = 64 << 20}).label(), "0/2 ");
}

TEST(Search, StopsAtTheMemoryLimitWithTheCountSoFar) {
  const Setting game("state x, y: nat = 0\nmove right { x += 1 }\nmove up { y += 1 }");
  const Error error = error_of([&] { game.trial({.purpose = Purpose::census, .memory = 8 << 20}).census(); });
  EXPECT_EQ(error.fault, Fault::limit);
  EXPECT_THAT(error.message, testing::ContainsRegex("memory limit .* after [0-9,]+ positions"));
}

TEST(Search, CanBeStoppedInsideOneLongLoopOfMoves) {
  const Setting game("state n: nat = 1e17\nmove take(k in 1..n) if (k % 7) * (k % 7) % 7 == 3 { n -= k }");
  Trial trial = game.trial({.purpose = Purpose::once});
  const Slice slice(trial.budget, Slice::Checks{200});
  EXPECT_THROW(trial.label(), SliceOver);
}

TEST(Search, CountsTheRoundsOfManyShortLoops) {
  const Setting game("state n: nat = 9000\nmove take(k in 1..n) if k * k * k % 1000003 == 1 { n -= k }");
  Trial trial = game.trial({.purpose = Purpose::once});
  const Slice slice(trial.budget, Slice::Checks{1000});
  EXPECT_THROW(trial.label(), SliceOver);
}

TEST(Search, CountsTheMovesOfOneWidePositionAsItListsThem) {
  const Setting game("state n: nat = 1e17\nmove take(k in 1..n) { n -= k }");
  Trial trial = game.trial({.purpose = Purpose::once, .memory = 256 << 20});
  const Slice slice(trial.budget, Slice::Checks{2000});
  EXPECT_THROW(trial.label(), SliceOver);
}

TEST(Search, DoesNotCompileAnUnrolledLoopOfThousandsOfRounds) {
  const auto is_unrolled = [](const std::string& rounds) {
    const Setting game("state n: 0..9999 = 5\nmove take if all(n % (i + 7) != 3 for i in 1.." + rounds +
                       ") { n -= 1 }");
    Budget budget;
    return model_for({.instance = game.instance, .budget = &budget}, game.start).index() == 0;
  };
  EXPECT_EQ(is_unrolled("100"), jit::available());
  EXPECT_FALSE(is_unrolled("2000"));
}

TEST(Search, RaisesTheInterpretersErrors) {
  for (const char* text :
       {"state n: 0..9 = 9\nmove take { n -= 1 + 0 * (6 / (n - 4)) }", "state n: nat = 3\nmove grow { n *= 1e9 }",
        "state n: 0..9 = 5\nmove turn_back { n = (n + 9) % 10 }\nmeasure n"}) {
    const Setting game(text);
    const Error error = error_of([&] { game.trial(plain_census).census(); });
    EXPECT_EQ(error.fault, Fault::rules);
    EXPECT_EQ(error.describe(), error_of([&] { game.trial(plain_census, graph::offer).census(); }).describe());
  }
}

TEST(Search, ShowsTheCycleOfAScoredGame) {
  const Setting game("state side: 0..2 = 0\nmove cross { side = side % 2 + 1; gain 1; again }");
  for (const Purpose purpose : {Purpose::once, Purpose::many}) {
    const Error error = error_of([&] { game.trial({purpose, purpose == Purpose::many, Quantity::score}).label(); });
    EXPECT_THAT(error.message, testing::ContainsRegex("side=1.* -> side=2.* -> side=1"));
  }
}

// Each slice is a little longer than the last, so the stops fall in every pass.
TEST(Search, GoesOnAfterEverySlice) {
  const Setting game(catalogue_text("quixo"), {{"n", 3}});
  Trial trial = game.trial(plain_census);
  std::string census;
  std::int64_t slices = 0;
  while (census.empty()) {
    try {
      const Slice slice(trial.budget, Slice::Checks{++slices});
      census = trial.census();
    } catch (const SliceOver&) {
    }
  }
  EXPECT_GT(slices, 10);
  EXPECT_EQ(census, game.trial(plain_census).census());
}

TEST(Search, ResumesAStoreOnAnotherNumberOfRanks) {
  for (const Setting& game :
       {Setting(catalogue_text("quixo"), {{"n", 3}}), Setting(catalogue_text("connect4"), {{"w", 4}, {"h", 4}})}) {
    for (const std::int64_t checks : {70, 200}) {
      const test::Scratch scratch;
      Route stored = plain_census;
      stored.store = scratch.path() + "/store";
      {
        Trial trial = game.trial(stored);
        const Slice slice(trial.budget, Slice::Checks{checks});
        EXPECT_THROW(trial.census(), SliceOver);
      }
      game.expect_census_of_lone_process(2, stored);
    }
  }
}

TEST(Search, WidensItsTableForLargeScores) {
  for (const char* unit : {"1", "70000", "1000000000000"}) {
    const Setting game(
        fmt::format("state n: 0..40 = 40\nmove take(k in 1..3) {{ n -= k; gain (n * k % 7) * {} }}", unit));
    const std::vector<eval::Position> positions = game.sample(1, 2);
    const Route route{.quantity = Quantity::score};
    EXPECT_EQ(game.trial(route).labels(positions), game.trial(route, graph::offer).labels(positions));
  }
}

}  // namespace
}  // namespace backsolve::search
