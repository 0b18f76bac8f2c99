// Rows that split into heaps, lists of heaps and equal parts, against the interpreter on the rules as written.
#include <gtest/gtest.h>

#include "reduce/twin.hpp"

namespace backsolve::test {
namespace {

// clang-format off
Grammar rows() {
  return {
      {"game", {"@head\n@plain\n@plain", "@head\n@plain", "@head\n@spaced", "@head\n@spaced\n@spaced", "@head\n@plain\nturn wins if stuck",
                "@head\n@plain\nmove @id(i in 0..n - 2) by Second if a[i] and a[i + 1] { a[i] = 0 }",
                "state a: text = \"++++-+++++\"\nmove m(i in 0..len(a) - 2) if a[i:i + 2] == \"++\" { a = a[:i] + \"--\" + a[i + 2:] }"}},
      {"head", {"param n: nat = 7\nparam k: 1.. = @size\nstate a: bool[n] = @start\ndef used(j) = 0 <= j < n and not a[j]"}},
      {"size", {"1", "2", "3"}},
      {"start", {"[true] * n", "[1, 1, 0, 1, 1, 1, 1]", "[1, 1, 1, 1, 1, 0, 1]", "[0, 1, 1, 1, 1, 1, 1]"}},
      {"plain", {"move @id(i in 0..<n) if a[i] { a[i] = false }",
                 "move @id(i in 1..len(a)) { require a[i - 1] == 1; a[i - 1] = 0 }",
                 "move @id(i in 0..<n) if i + 1 < n and a[i] and a[i + 1] != 0 { a[i], a[i + 1] = 0, 0 }",
                 "move @id(i in 1..n - 2) if a[i - 1] and a[i] and a[i + 1] { a[i] = 0 }",
                 "move @id(c in 1..2, i in 0..n - c) if all(a[i:i + c]) { for j in i..<i + c { a[j] = 0 } }",
                 "move @id(c in [1, 3], i in 0..n - c) if 0 not in a[i:i + c] { a = a[:i] + [0] * c + a[i + c:] }",
                 "move @id(i in 0..n - k) if sum(a[i:i + k]) == k { for j in 0..<k { a[i + j] = 0 } }",
                 "move @id(i in 0..n - k) if a[i:i + k] == [1] * k { let last = i + k - 1; a[last] = 0 }",
                 "move @id(i in 0..<n, j in i..min(i + k, n - 1)) if all(a[p] for p in i..j) { for p in i..j { a[p] = 0 } }",
                 "move @id(i in 0..<n) if a[i] { for j in max(i - 1, 0)..min(i + 1, n - 1) { a[j] = 0 } }",
                 "move @id(i in 0..<n) if a[i] { a[i] = 0; if i > 0 { a[i - 1] = 0 } }"}},
      {"spaced", {"move @id(i in 0..<n) if a[i] and (i == 0 or a[i - 1]) and (i == n - 1 or a[i + 1]) { a[i] = 0 }",
                  "move @id(i in 0..<n) if not (used(i - 1) or used(i) or used(i + 1)) { a[i] = 0 }",
                  "move @id(i in 0..<n) if all(a[j] for j in 0..<n if abs(i - j) <= 1) { a[i] = 0 }",
                  "move @id(i in 0..n - 2) if not any(not a[j] for j in max(0, i - 1)..min(n - 1, i + 2)) { a[i] = 0; a[i + 1] = 0 }"}}};
}

// Each breaks the condition in one place.
Grammar rows_that_do_not_split() {
  Grammar near = rows();
  near["game"] = {"@head\n@plain\n@miss", "@head\n@miss"};
  near["miss"] = {"move @id(i in 1..<n) if a[i] { a[i] = 0 }", "move @id(i in 0..<n) if a[i] and i % 2 == 0 { a[i] = 0 }",
                  "move @id(i in 0..n - 3) if a[i] and a[i + 2] { a[i] = 0 }", "move @id(i in 0..n - 2) if a[i] and not a[i + 1] { a[i] = 0 }",
                  "move @id(i in 0..<n) if a[i] { for j in i..min(i + 2, n - 1) { a[j] = 0 } }",
                  "move @id(i in 0..<n) if a[i] and a[(i + 1) % n] { a[i] = 0 }", "move @id(i in 0..<n) if a[i] and sum(a) > 2 { a[i] = 0 }",
                  "move @id(i in 0..<n) if a[i] and i <= k { a[i] = 0 }", "move @id(i in 0..<n) if a[i] and (i <= 1 or a[i - 1]) { a[i] = 0 }",
                  "move @id(i in 0..<n) if a[i] { a[i] = 0 }\n@spaced", "move @id(i in 0..<n) if a[i] { a[i] = 0 }\nopponent wins if sum(a) == 2",
                  "move @id(i in 0..<n) if a[i] and (i == 0 or a[i - 1]) { a[i] = 0; if i + 1 < n { a[i + 1] = 0 } }"};
  return near;
}

Grammar places() {
  return {
      {"game", {"@word\nmove cut(i in 1..len(s) - 2) if @around { @cut }", "@word\nmove cut(i in 0..<len(s)) if @nested { @cut }",
                "@word\nmove cut(i in 0..<len(s)) { require i + 1 < len(s) and @pair; @halves }",
                "@word\nmove cut(i in 0..len(s) - 2) if @pair { @halves }", "@flags\n@mark", "@flags\n@mark\nturn wins if stuck",
                "@word\nmove mark(i in 0..len(s) - 2) if s[i:i + 2] == \"ab\" or s[i:i + 2] == \"ba\" { s[i], s[i + 1] = 'x', 'x' }"}},
      {"word", {"state s: text = @letters"}},
      {"letters", {"\"aaaaaaaaa\"", "\"abababbaba\"", "\"abaabbabab\"", "\"aabaaaacaca\""}},
      {"around", {"s[i - 1] == s[i + 1]", "s[i - 1] <= s[i] and s[i + 1] != 'c'", "s[i - 1:i + 2] == reverse(s[i - 1:i + 2])",
                  "count(x == 'a' for x in s[i - 1:i + 2]) >= 2"}},
      {"nested", {"any(s[i - k:i] == reverse(s[i + 1:i + k + 1]) for k in 1..min(i, len(s) - 1 - i))",
                  "any(s[i - k:i + k + 1] == reverse(s[i - k:i + k + 1]) for k in 1..min(i, len(s) - 1 - i))"}},
      {"cut", {"part { s = s[:i] }; part { s = s[i + 1:] }", "part { s = s[i + 1:] }; part { s = s[i:i + 1] }; part { s = s[:i] }",
               "let j = i + 1; part { s = s[:j] }; part { s = s[j:] }", "part { s = s[:i + 1] }; part { s = s[i:] }"}},
      {"pair", {"s[i] == s[i + 1]", "s[i] != s[i + 1]", "s[i:i + 2] != \"bb\""}},
      {"halves", {"part { s = s[:i] }; part { s = s[i + 2:] }", "part { s = s[:i] }; part { s = s[i + 1:] }",
                    "part { s = s[:i + 1] }; part { s = s[i + 1:] }"}},
      {"flags", {"param w: text = @letters\nparam n: nat = len(w)\nstate used: bool[n] = [false] * n"}},
      {"mark", {"move mark(i in 0..n - 2) if not used[i] and not used[i + 1] and @fixed { used[i] = true; used[i + 1] = true }",
                "move mark(i in 0..n - 2) if not any(used[j] for j in i..i + 1) and @fixed { used[i + 1] = true }",
                "move mark(i in 0..<n) if @fixed and not used[i] and (i == 0 or not used[i - 1]) and (i == n - 1 or not used[i + 1]) { used[i] = true }"}},
      {"fixed", {"w[i] == 'a'", "i % 4 != 2", "w[i] == w[n - 1 - i]"}}};
}

Grammar places_that_meet() {
  Grammar near = places();
  near["game"] = {"@word\nmove cut(i in 1..len(s) - 2) if @around and @uneven { @cut }", "@word\nmove cut(i in 1..len(s) - 2) if @around { @badcut }",
                  "@word\nmove cut(i in 0..<len(s)) if @unnested { part { s = s[:i] }; part { s = s[i + 1:] } }", "@flags\n@badmark",
                  "state s: char[2..] = @letters\nmove cut(i in 1..len(s) - 2) if @around { @cut }"};
  near["uneven"] = {"i % 2 == 0", "s[0] == 'a'", "len(s) > 4", "2 * i < len(s)", "(i == 1 or s[i - 2] == 'a')"};
  near["badcut"] = {"s = s[:i] + s[i + 1:]", "part { s = s[:i - 1] }; part { s = s[i + 1:] }", "part { s = s[:i] }",
                     "part { s = s[:i] }; part { s = s[:i] }; part { s = s[i + 1:] }", "part { s = s[:i] }; part { s = reverse(s[i + 1:]) }",
                     "part { s = s[:i] }; part { s = s[i + 1:] }; if len(s) > 3 { part { s = s[i - 1:i + 2] } }"};
  near["unnested"] = {"any(s[i - k:i] == s[i + 1:i + k + 1] for k in 1..min(i, len(s) - 1 - i))",
                        "any(s[i - k:i] != reverse(s[i + 1:i + k + 1]) for k in 1..min(i, len(s) - 1 - i))",
                        "any(s[i - k:i] == reverse(s[i + 1:i + k + 1]) for k in 2..min(i, len(s) - 1 - i))",
                        "any(s[i - k] == s[i + k] for k in 1..min(i, len(s) - 1 - i))"};
  near["badmark"] = {"move mark(i in 0..n - 3) if not used[i] and not used[i + 2] and @fixed { used[i] = true }",
                      "move mark(i in 0..n - 2) if not used[i] and (used[i + 1] or @fixed) { used[i] = true }",
                      "move mark(i in 0..n - 3) if not any(used[i:i + 3]) and @fixed { used[i] = true; used[i + 1] = true; used[i + 2] = true }",
                      "move mark(i in 0..<n) if not used[i] and not used[(i + 1) % n] and @fixed { used[i] = true }",
                      "move mark(i in 0..<n) if not used[i] and sum(used) < 3 and @fixed { used[i] = true }"};
  return near;
}

Grammar shrinking_sets() {
  return {
      {"game", {"state a: nat[] = @start\n@move", "state a: nat[] = @start\n@move\n@move",
                "state a: nat[][2] = [[1, 3], [2, 5], [4, 6], [2, 5], [6, 7], [1, 2]]\n@pairs"}},
      {"start", {"1..8", "[4, 2, 4, 6, 3, 2, 9]"}},
      {"move", {"move @id(x in a) { a = [y for y in a if x % y != 0] }", "move @id(x in a) if x > 2 { a = [y for y in a if abs(x - y) > 1] }",
                "move @id(i in 0..<len(a)) { let x = a[i]; require x != 3; a = [y for y in a if gcd(x, y) == 1 and y != x] }"}},
      {"pairs", {"move @id((l, r) in a) { a = [p for p in a if p[1] <= l or r <= p[0]] }",
                    "move @id(p in a) { a = [[l, r] for l, r in a if r < p[0] or p[1] < l] }"}}};
}

Grammar other_sets() {
  Grammar near = shrinking_sets();
  near["game"] = {"state a: nat[] = @start\n@move\n@miss", "state a: nat[2..] = @start\n@move"};
  near["miss"] = {"move @id(x in a) { a = [y - 1 for y in a if y > x] }", "move @id(x in a) { a = [y for y in a if y > x + len(a)] }",
                  "move @id(i in 0..<len(a)) { a = [y for y in a if y > a[i] + i] }", "move @id(i in 1..<len(a)) { a = [y for y in a if y > a[i]] }",
                  "move @id(x in a) if x == max(a) { a = [y for y in a if y != x] }", "opponent wins if len(a) == 2"};
  return near;
}

Grammar heap_lists() {
  return {
      {"game", {"state a: (1..)[] = @start\n@hidden\n@plain\n@ending", "state a: (1..)[] = @start\n@plain\n@final"}},
      {"start", {"[6, 4, 3]", "[2, 8, 2]", "[5, 1, 6]"}},
      {"plain", {"move @id(i in 0..<len(a), d in divisors(a[i])) if d != a[i] { a[i] = d }", "move @id(i in 0..<len(a)) { a[i] -= 2 }"}},
      {"hidden", {"move @id(i in 1..len(a), c in 1..2) { a[i - 1] -= c }", "move @id(i in 0..<len(a)) { a[i] -= 3; a = sort(a) }",
                  "move @id(v in a, c in 1..<v) if c % 2 == 1 { a[index(a, v)] = c }",
                  "move @id(i in [j for j in 0..<len(a) if a[j] > 2], c in 2..<a[i]) { a[i] = c }",
                  "move @id(i in 0..<len(a)) { a = [j == i ? a[j] / 2 : a[j] for j in 0..<len(a)] }",
                  "move @id(i in 1..len(a)) if a[i - 1] > 4 { a = sort(a[:i - 1] + [2, a[i - 1] - 3] + a[i:]) }"}},
      {"ending", {"", "", "@final"}},
      {"final", {"opponent wins if all(x == 1 for x in a)", "opponent wins if max(a) < 2", "opponent wins if not any(a[p] > 1 for p in 0..<len(a))"}}};
}

Grammar tied_heaps() {
  Grammar near = heap_lists();
  near["game"] = {"state a: (1..)[] = @start\n@hidden\n@miss"};
  near["miss"] = {"move @id(i in 1..<len(a)) { a[i - 1] -= 1 }", "move @id { a[index(a, max(a))] -= 1 }",
                  "move @id(i in 1..len(a)) { a = sort(a); a[i - 1] -= i }", "opponent wins if any(x == 1 for x in a)",
                  "move @id(i in 0..<len(a)) { a[i] -= 1 }\nopponent wins if max(a) <= 2"};
  return near;
}

Grammar copies() {
  return {
      {"game", {"state n: nat = @count\nstate m: 1.. = @size\n@move\n@move", "state n: 1.. = @count\nstate m: 1.. = @size\n@last\n@last",
                "state m: 1.. = @size\nmove cut(p in 2..m) if m % p == 0 { for _ in 1..p { part { m = m / p - @less } } }"}},
      {"count", {"1", "2", "5"}},
      {"size", {"8", "9", "12"}},
      {"less", {"0", "1"}},
      {"move", {"move @id(p in 2..m) if n > 0 and m % p == 0 { part { n -= 1 }; @parts }", "move @id(p in 2..3) { @parts; part { n = n - 1 } }",
                "move @id(p in 2..3) if n >= 1 { if n > 1 { part { n -= 1 } }; @parts }"}},
      {"last", {"move @id(p in 2..4) { if n >= 2 { part { n -= 1 } }; @parts }"}},
      {"parts", {"part { n = p; m /= p }", "part { n, m = 1, m - p }", "part { m /= 2; n = p - 2 }; part { n = 1; m /= 3 }",
                 "if m > 4 { part { n = m / 2; m = 2 } }"}}};
}

Grammar unequal_copies() {
  Grammar near = copies();
  near["game"] = {"state n: nat = @count\nstate m: 1.. = @size\n@move\n@miss",
                  "state m: 1.. = @size\nmove cut(p in 2..<m) { for q in 1..p { part { m = q } } }"};
  near["miss"] = {"move @id { part { n -= 2 }; part { n = 1; m /= 2 } }", "move @id { part { n -= 1 }; part { m /= 2 } }",
                  "move @id if n > 1 { part { n -= 1 } }", "move @id { m /= 2; part { n -= 1 } }",
                  "move @id { part { n -= 1 }; part { n = n / 2; m /= 2 } }", "move @id { if n > 1 { part { n -= 1 } }; part { n = 1; m /= 2 } }",
                  "move @id(p in 1..n) { part { n -= 1 }; part { n = 1; m -= p } }", "legal if n != 3"};
  return near;
}
// clang-format on

TEST(Rows, KeepEveryLabel) { EXPECT_EQ(twin_failure({"rows"}, {rows()}, 60), ""); }
TEST(Rows, AreLeftWhereRunsMeet) { EXPECT_EQ(near_miss_failure({"rows"}, {rows_that_do_not_split()}, 50), ""); }

TEST(Rows, NameTheMoveThatBlocksThem) {
  EXPECT_EQ(note_on({"rows"}, "state a: bool[] = [1, 1]\nmove m(i in 1..<len(a)) if a[i] { a[i] = 0 }"),
            "blocked by `move m(i in 1..<len(a)) if a[i]` on line 2: it may not be the same all along the row");
}

// Written out, the local would double in size at each line.
TEST(Rows, AreLeftWhereALocalIsTooLongToWriteOut) {
  std::string rules = "state a: bool[] = [1, 1]\nmove m(i in 0..<len(a)) if a[i] {\nlet s = i\n";
  for (int line = 0; line < 40; ++line) rules += "s = s * s % 1009\n";
  EXPECT_EQ(note_on({"rows"}, rules + "require s != 5\na[i] = 0 }"), "");
}

TEST(Places, KeepEveryLabel) { EXPECT_EQ(twin_failure({"places"}, {places()}, 70), ""); }
TEST(Places, BecomeRows) { EXPECT_EQ(twin_failure({"places", "rows"}, {places()}, 25), ""); }
TEST(Places, AreLeftWhereTheyMeet) { EXPECT_EQ(near_miss_failure({"places"}, {places_that_meet()}, 90), ""); }

TEST(ShrinkingSets, KeepEveryLabel) { EXPECT_EQ(twin_failure({"shrinking set"}, {shrinking_sets()}, 25), ""); }
TEST(ShrinkingSets, AreLeftWhereItemsAreTied) {
  EXPECT_EQ(near_miss_failure({"shrinking set"}, {other_sets()}, 30), "");
}

TEST(HeapLists, KeepEveryLabel) { EXPECT_EQ(twin_failure({"heap list"}, {heap_lists()}, 30), ""); }
TEST(HeapLists, AreLeftWhereItemsAreTied) { EXPECT_EQ(near_miss_failure({"heap list"}, {tied_heaps()}, 20), ""); }

TEST(Copies, KeepEveryLabel) { EXPECT_EQ(twin_failure({"copies"}, {copies()}, 45), ""); }
TEST(Copies, AreLeftWhereTheyDiffer) { EXPECT_EQ(near_miss_failure({"copies"}, {unequal_copies()}, 40), ""); }

}  // namespace
}  // namespace backsolve::test
