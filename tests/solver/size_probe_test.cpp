#include "solver/schedule/size_probe.hpp"

#include <gtest/gtest.h>

#include "backsolve/game.hpp"

namespace backsolve::solver {
namespace {

SizeEstimate size_of_game(const std::string& text) {
  Budget budget;
  const auto instance = eval::instantiate(Game::parse(text).rules(), {}, budget);
  return probe_size(instance, eval::Interpreter(instance, budget).start({}), budget);
}

std::string placing_on(int cells) {
  return "state a: nat[] = [0] * " + std::to_string(cells) +
         "\nmove put(i in 0..<len(a), c in [79, 88]) if a[i] == 0 { a[i] = c }";
}

TEST(SlowSizeProbe, TellsALargeBoardFromOneThatASearchMayFinish) {
  EXPECT_TRUE(size_of_game(placing_on(100)).is_hopeless(false));
  EXPECT_FALSE(size_of_game(placing_on(36)).is_hopeless(false));
}

TEST(SlowSizeProbe, SeesThatLargeNumbersMayReachFewPositions) {
  EXPECT_FALSE(size_of_game("state n: nat = 1e18\nmove cut(d in 2..5) if n > 0 { n /= d }").is_hopeless(true));
  const SizeEstimate slow = size_of_game("state n: nat = 1e18\nmove take(k in 1..3) { n -= k }");
  EXPECT_TRUE(slow.is_deep);
  EXPECT_TRUE(slow.is_hopeless(true));
}

TEST(SlowSizeProbe, TellsALongGameFromOneThatNoSearchCanHold) {
  const std::string take = "\nmove take(k in 1..3) { n -= k }\n";
  EXPECT_FALSE(size_of_game("state n: nat = 1e7" + take).is_hopeless(false));
  EXPECT_TRUE(size_of_game("state n: nat = 1e18" + take).is_hopeless(false));
  // Random play soon leaves the long line.
  EXPECT_TRUE(size_of_game("state n: nat = 1e18" + take + "move fall if n > 9 { n %= 9 }").is_hopeless(false));
  EXPECT_FALSE(size_of_game("state n: nat = 1e18" + take + "turn wins if n < 1e18 - 1e7").is_hopeless(false));
}

TEST(SlowSizeProbe, DoesNotTakeALargeNumberForALongGame) {
  EXPECT_EQ(size_of_game("state n: nat = 0\nmove add(k in 1..2) { n += k }").longest_game, 0);
  const std::string fuel = "state fuel: nat = 1e18\n";
  EXPECT_FALSE(size_of_game(fuel + "state at: 0..1e6 = 0\nmove go { at += 1; fuel -= 1 }").is_hopeless(false));
  const std::string pop = "state a: nat[] = 1..500\nmove pop if len(a) > 0 { a = a[1:]; fuel -= 1 }";
  EXPECT_FALSE(size_of_game(fuel + pop).is_hopeless(false));
}

TEST(SlowSizeProbe, SeesThatNothingCutsOffOnePlayersManyChoices) {
  const std::string eat =
      "\nstate time: nat = 1e18\nmove eat(k in 0..1e6) if at > 0 { gain k; time -= k * (at * 7919 + 1e6); at -= 1; "
      "again }";
  EXPECT_TRUE(size_of_game("state at: nat = 4" + eat).is_hopeless(false));
  EXPECT_FALSE(size_of_game("state at: nat = 1" + eat).is_hopeless(false));
}

TEST(SlowSizeProbe, SeesPositionsWithTooManyMoves) {
  EXPECT_TRUE(size_of_game("state n: nat = 1e18\nmove take(k in 1..n) { n -= k }").is_wide);
}

TEST(SlowSizeProbe, SamplesTheMovesOfALongList) {
  const std::string list = "state a: nat[] = 1..400\nstate over: bool = false\nturn wins if over\n";
  const std::string take = "move take(i in 0..<len(a), j in 0..<len(a)) if i != j { a[i] += 1; a[j] /= 2 }\n";
  EXPECT_TRUE(size_of_game(list + take).is_hopeless(false));
  EXPECT_TRUE(size_of_game(list + take + "move stop(i in 0..<len(a) * len(a)) { over = true }").is_hopeless(false));
  EXPECT_FALSE(size_of_game("state at: 0..1e5 = 0\nmove go(k in 1..1e5) { at += k }").is_hopeless(false));
}

TEST(SlowSizeProbe, DoesNotTakeACycleForDepth) {
  EXPECT_FALSE(size_of_game("state n: nat = 0\nmove turn_round { n = (n + 1) % 5 }").is_hopeless(true));
}

}  // namespace
}  // namespace backsolve::solver
