// Lists that lose or merge their ends, and totals over stretches of a list.
#include <gtest/gtest.h>

#include "reduce/twin.hpp"

namespace backsolve::test {
namespace {

// clang-format off
const Grammar merging_lists{
    {"game", {"state a: @type = [(i * i + @step * i) % 7 for i in 0..<24]\ndef n = len(a)\n@front\n@more\n@ending",
              "state a: int[] = [i * i % 7 - @step for i in 0..<24]\ndef n = len(a)\n@back\nmove @id if n > 0 { gain @read; a = a[1:] }"}},
    {"type", {"int[]", "nat[1..]", "nat[3..]"}},
    {"step", {"1", "2", "3"}},
    {"read", {"a[0]", "a[n - 1]", "a[n / 2]", "sum(a)", "max(a)", "sum(a[n / 2:])", "count(x > 2 for x in a[:n / 2])"}},
    {"front", {"move @id(k in 2..min(n, 4)) { gain sum(a[:k]); a = [sum(a[:k])] + a[k:] }",
               "move @id(k in 1..min(n - 1, 3)) { let s = sum(a[i] for i in 0..k); gain s - @read; a = a[k + 1:]; a = [s] + a }",
               "move @id(k in 2..min(n, 3)) { let s = 0; for i in 0..<k { s += a[i] }; gain s; a = [s] + a[k:n] }",
               "move @id if n > 1 { a = [a[1] + a[0]] + a[2:]; gain @read }"}},
    {"back", {"move @id(k in max(n - 3, 0)..n - 2) { gain @read; a = a[:k] + [sum(a[k:])] }",
              "move @id if n > 1 { gain @read; a = a[:n - 2] + [a[n - 2] + a[n - 1]] }"}},
    {"more", {"", "@front", "@back", "move @id if n > 0 { gain @read; a = a[:n - 1] }"}},
    {"ending", {"", "payoff sum(a) if stuck", "payoff @read if n == 4"}}};

const Grammar almost_merging_lists{
    {"game", {"state a: int[] = 1..24\nmove m(k in 2..min(len(a), 2)) { a = @wrong }",
              "state a: (0..30)[] = 1..24\nmove m if len(a) > 1 { a = [a[0] + a[1]] + a[2:] }",
              "state a: int[] = 1..24\nmove m if len(a) > 1 { a = [a[0] + a[1]] + a[2:] }\nmove d if len(a) > 0 { a = a[1:] }"}},
    {"wrong", {"[sum(a[:k]) + 1] + a[k:]", "[sum(a[1:k])] + a[k:]", "[max(a[:k])] + a[k:]", "a[k:] + [sum(a[:k])]",
               "[a[0] + a[0]] + a[2:]", "[a[0] - a[1]] + a[2:]", "[sum(x * 2 for x in a[:k])] + a[k:]", "[sum(a[:k - 1])] + a[k:]"}}};

const Grammar totals{
    {"game", {"param a: int[] = [(i * i + @step * i) % 7 - 2 for i in 0..<20]\nstate i: 0..20 = 0\nmove m(k in @least..min(20 - i, 6)) if k > 0 { @gain; i += k }",
              "state a: int[] = [t * t % 7 - @step for t in 0..<24]\nconst i = 0\nmove m(k in 1..min(len(a), 6)) { @gain; a = a[k:] }"}},
    {"step", {"1", "2", "3"}},
    {"least", {"0", "1"}},
    {"gain", {"gain @total", "gain @total - @total", "for j in i..<i + k { gain a[j] }", "for x in a[i:i + k] { if x > 0 { gain x } }"}},
    {"total", {"sum(a[i:i + k])", "xor(a[i + k:])", "count(a[:i + k])", "any(x > @step for x in a[i:i + k])", "all(a[i + j] for j in 0..<k)",
               "sum(a[j - 1] * a[j - 1] for j in i + 1..i + k if a[j - 1] != 2)", "len([x for x in a[i:i + k] if x < 0])", "(@step in a[i:i + k])"}}};

const Grammar almost_totals{
    {"game", {"param a: int[] = 1..20\nstate i: 0..20 = 0\nstate b: int[] = 1..20\nmove m(k in 1..20 - i) { gain @total; i += k }"}},
    {"total", {"sum(x * k for x in a[i:i + k])", "sum(a[j] * j for j in i..<i + k)", "sum(b[i:i + k])", "max(a[i:i + k])",
               "count(x > turn for x in a[i:i + k])", "(k in a[i:i + k])", "sum(x * 2 ** 58 for x in a[i:i + k / 20])"}}};
// clang-format on

TEST(Window, KeepsTheScoresOfAListThatMergesItsEnds) { EXPECT_EQ(twin_failure({"window"}, {merging_lists}, 60), ""); }

TEST(Window, TakesTheLastOfTwoValuesInOneAssignment) {
  const Grammar assigned_twice{
      {"game",
       {"state a: int[] = [i * i % 7 - 2 for i in 0..<24]\nmove m if len(a) > 1 { gain a[0]; a, a = @values }"}},
      {"values", {"a[:len(a) - 1], a[1:]", "a[2:], a[:len(a) - 1]"}}};
  EXPECT_EQ(twin_failure({"window"}, {assigned_twice}, 6), "");
}

TEST(Window, LeavesAnyOtherMerge) { EXPECT_EQ(near_miss_failure({"window"}, {almost_merging_lists}, 60), ""); }

TEST(Window, SaysWhatBlocksIt) {
  EXPECT_EQ(note_on({"window"}, "state a: nat[] = 1..30\nmove m { a = a[1:] }\nmove s { a[0] -= 1 }"),
            "blocked by `a[0] -= 1` on line 3: it does more to the list than drop or add up items at its ends");
}

TEST(PrefixSums, KeepTheScores) { EXPECT_EQ(twin_failure({"window", "prefix sums"}, {totals}, 80), ""); }

TEST(PrefixSums, LeaveATotalThatNoTableHolds) {
  EXPECT_EQ(near_miss_failure({"prefix sums"}, {almost_totals}, 40), "");
}

}  // namespace
}  // namespace backsolve::test
