// Binders that a guard narrows, and scans that become look-ups.
#include <gtest/gtest.h>

#include "reduce/twin.hpp"

namespace backsolve::test {
namespace {

// clang-format off
const Grammar narrowed_binders{
    {"game", {"param a: int[] = [(i * i + @small) % 7 - 2 for i in 0..<30]\nstate i: 0..<30 = 29\nmove m(j in @range) if @stride { i = j }\n@other",
              "state i: 0..60 = 60\nmove m(d in @small..@top) if @divides { i -= d }\n@other",
              "param a: int[] = [(i * i + @small) % 7 - 2 for i in 0..<30]\nstate i: 0..<30 = 29\n@wording\n@other"}},
    {"wording", {"move m(j in 0..<i) if @near { i = j }", "move m(j in [t for t in 0..<i if (i - t) % @modulus == 0]) { i = j }",
                 "move m(j in 0..<i) { let gap = i - j; let step = a[i] + 3; i = j; require gap % step == 0 }"}},
    {"near", {"abs(i - j) == a[i]", "abs(j - i) <= a[i] + @small", "j + @small == i - a[i]", "i > 2 and j == 40 / i", "@small > abs(i - 4 - j)", "j == i - 1 or (i > 3 and i / 2 == j)",
              "i - j in [1, 4]", "abs(j - 9) in [a[i], @small]"}},
    {"small", {"1", "2", "3"}},
    {"range", {"0..<i", "i - 12..i - 1", "@small..<i"}},
    {"modulus", {"(a[i] + 3)", "9", "(-1 - i % 3)", "(i / 4 + 1)"}},
    {"stride", {"abs(i - j) % @modulus == 0", "(j + @small) % @modulus == a[i]", "not ((i - j) % @modulus)", "j % $modulus == i % $modulus",
                "a[i] != 0 and 0 == j % a[i]", "not (j % @modulus != 1 or j == 4)", "j % @modulus == 1 and j != 3"}},
    {"top", {"i", "i - 1", "i / 2"}},
    {"divides", {"i % d == 0", "d != 4 and not (i % d)", "0 == i % d and i / d != 3"}},
    {"other", {"", "move o { i -= @small }"}}};

// The stride reads `n`, and the body reads the binder after it has changed `n`.
const Grammar strides_read_late{
    {"game", {"state n: 1.. = @start\nmove m(d in 1..n) if (d - 20) % (n % @period + 9) == 0 { @body }"}},
    {"start", {"72", "55", "90"}},
    {"period", {"5", "3"}},
    {"body", {"n -= d; n -= d", "n -= d; n = min(d, n)", "for _ in 1..2 { n -= d }", "n -= 1; if n > d { n -= d }"}}};

const Grammar almost_narrowed_binders{
    {"game", {"state i: 0..40 = 40\nmove m(j in 1..<i) if @guard { i -= j }", "state i: 0..40 = 40\nmove m(d in @range) if d != 0 and i % d == 0 { i -= abs(d) }"}},
    {"guard", {"j % (i + 1) == 0 or j == 1", "j % (i / 4 + 1) != 0", "j * j % (i + 1) == 1", "abs(j - 9) % (i + 1) == 2", "i % j == 1", "j % (i + 1) == j / 2",
               "j == j * j", "2 * j == i", "abs(j - 5) >= 2", "j == 1 or j > 7", "j in [1, j / 2]", "abs(j * j - i) <= 3"}},
    {"range", {"-2..i", "1..i + 1", "1..5"}}};

const Grammar scans{
    {"game", {"@edges\nstate at: -1..9 = 0\nstate left: 0..4 = 4\n@move\n@more",
              "param words: nat[][] = [[i % 2, i / 2 % 2, i % @modulus % 2, i / 5 % 2, i / 4 % 2][i % 3:] for i in 0..<20]\nstate said: nat[] = [1, 1]\n"
              "move m(w in words) if len(w) > @length and w[:2] == said[len(said) - 2:] { said = w }"}},
    {"length", {"1", "3"}},
    {"modulus", {"4", "7", "10"}},
    {"edges", {"param edges: int[][2] = [[i % @modulus - @shift, (i * i + 1) % @modulus] for i in 0..<20]"}},
    {"shift", {"0", "0", "1"}},
    {"more", {"", "@move"}},
    {"move", {"move @id((u, v) in edges) if u == at { at = v; left -= 1 }",
              "move @id(e in edges) if left > 0 and at in e { at = e[0] + e[1] - at; left -= 1 }",
              "move @id((u, v) in edges) { require (at == u and v != 2) or (left > 2 and v == at); at = u + v - at; left -= 1 }",
              "move @id(j in 0..<len(edges)) if edges[j][1] * 1000 == at * 1000 { at = edges[j][0]; left -= 1 }",
              "move @id(to in 0..9) if any(u == at and v == to for (u, v) in edges) { at = to; left -= 1 }",
              "move @id { at = sum(v for (u, v) in edges if u == at) % 9; left -= 1 }",
              "move @id { let next = 0; for u, v in edges { if u == at { next = (2 * next + v) % 9 } }; at = next; left -= 1 }"}}};

const Grammar almost_scans{
    {"game", {"param edges: int[][2] = [[i % 5, i * i % 7] for i in 0..<20]\nstate at: 0..9 = 0\nstate left: 0..3 = 3\n@move"}},
    {"move", {"move m((u, v) in edges) if @guard { at = v; left -= 1 }",
              "move m { for u, v in edges { if u == at { at = v } }; left -= 1 }",
              "move m((u, v) in edges) { at = v; require u == at; left -= 1 }",
              "move m if all(u == at for (u, v) in edges) or left > 0 { left -= 1 }"}},
    {"guard", {"u == at or v == 1", "u == at or v == left", "u + left == at", "u != at", "u == v + at", "u <= at"}}};

const Grammar memberships{
    {"game", {"param edges: int[][2] = [[i % 5, i * i % @modulus] for i in 0..<20]\nparam banned: int[] = [i * i % 23 - @modulus for i in 0..<20]\n"
              "state at: 0..9 = 0\nstate left: 0..6 = 6\nmove m(v in 0..9) if @guard { at = v; left -= 1 }"}},
    {"modulus", {"4", "7", "10"}},
    {"guard", {"[at, v] in edges", "[v, at] in edges or [at, v] in edges", "v - at not in banned", "[v] not in edges and v * left in banned"}}};
// clang-format on

TEST(Binders, KeepTheirValuesWhileTheBodyChangesThePosition) {
  EXPECT_EQ(twin_failure({"binders"}, {strides_read_late}, 24), "");
}

TEST(Binders, KeepEveryLabel) { EXPECT_EQ(twin_failure({"binders"}, {narrowed_binders}, 150), ""); }

TEST(Binders, LeaveAGuardThatPicksOtherValues) {
  EXPECT_EQ(near_miss_failure({"binders"}, {almost_narrowed_binders}, 60), "");
}

TEST(Index, KeepsEveryLabel) { EXPECT_EQ(twin_failure({"index"}, {scans}, 120), ""); }

TEST(Index, LeavesAScanWithNoOneKey) { EXPECT_EQ(near_miss_failure({"index"}, {almost_scans}, 60), ""); }

TEST(Membership, KeepsEveryLabel) { EXPECT_EQ(twin_failure({"membership"}, {memberships}, 20), ""); }

TEST(Membership, LeavesAListThatMayChange) {
  EXPECT_EQ(note_on({"membership"}, "state a: nat[] = 1..30\nmove m(v in 0..40) if v not in a { a += [v] }"), "");
}

}  // namespace
}  // namespace backsolve::test
