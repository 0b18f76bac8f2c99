// What `solution` writes, and what it refuses.
#include <algorithm>

#include "solution/batch.hpp"
#include "support/formula_phrases.hpp"

namespace backsolve::test {
namespace {

Submission submission_for(const Game& game, Language language = Language::cpp, Options options = {}) {
  Solver solver(game, std::move(options));
  return write_submission(solver, language);
}

std::string refusal_of(const std::string& rules) {
  try {
    submission_for(Game::parse(rules));
  } catch (const Error& error) {
    return fmt::format("{}: {}", error.fault == Fault::limit ? "limit" : "usage",
                       error.notes.empty() ? error.message : error.notes.back());
  }
  return "none";
}

constexpr const char* squares = "state n: nat\nmove take(k in 1..isqrt(n)) { n -= k * k }\n";

// Each form of reading and printing, and lists that must not share their items.
constexpr const char* every_statement = R"(
param k: 1.. = 2
state n: 0..20 = 3
move take(s in 1..k) { n -= s }
contest {
  read t: 0..3, who: player, letter: char
  read word: text, rows: int[2][], blank: "ab"[t - t], grid: "#."[2][3]
  print who, letter, word, rows, blank, grid, name(1 - who), t > 1, [who, nobody]
  write word[1:], "é\"\\??/", rows, '\n'
  let near = [[]] * 3
  near[1] += [t]
  let copy = near
  copy[1][0] = 7; copy += copy
  for row in copy { copy[0] += [len(row) > 0] }
  let a, b = 5, -7
  a, b = b, a / b + a % b
  a *= 3
  print near, copy, a, b, ["no", "yes"][wins()], min(rows), word < "b"
  repeat {
    read m: 0..21
    if m == 21 { stop } else if m % 2 == 0 { n = m } else { turn = Second }
    print winner(), grundy(k = m + 1), winning_moves()
  }
}
)";

constexpr const char* awkward_names = R"(
# a comment that ends a comment */ \
players class, Zoë
const EOF = 2
param vector, N: 1..3
state int_, new, é, lambda, best, read_int: 0..2
move while(std in 1..EOF, __x in 0..0) if std <= vector + __x { new -= std; é = (é + N) % 3 }
move print { lambda -= 1; best, read_int = read_int, best }
contest {
  read vector, N, int_, new, é, lambda, best, read_int
  let main, errno, cout, range, y1 = 1, 2, 3, 4, 5
  print winner(), main + errno + cout + range + y1, "*/ \" \\", remoteness()
}
)";

TEST(Programs, PrintWhatTheInterpreterDoes) {
  Batch batch;
  batch.add_formula(Game::load("stones"), "4\n0 0 2\n1 2 3\n0 1 1\n3 0 4\n");
  batch.add_table(Game::load("pearls"), "4 2 1\nBWBD\n0 1 2 2 1 2\n1 1 1 1 2\n");
  batch.add_table(Game::parse(every_statement), "2 Second ü añb 2 -1 4 0 #.# ..#\n4 7 12 21 5");
  batch.add_table(Game::parse(awkward_names), "2 1 0 2 1 2 0 1");
  batch.add_table(
      Game::parse(std::string(squares) + "contest { read q: 1..9; for _ in 1..q { read n: 0..999; print wins() } }"),
      "3 34 35 999");
  batch.add_table(Game::parse("state a: nat[]\nmove take(i in 0..<len(a), k in 1..isqrt(a[i])) { a[i] -= k * k }\n"
                              "contest { read a: (0..500)[1..1e5]; print winner(), grundy() }"),
                  "3 4 9 6");
  batch.add_formula(Game::parse(Game::load("kayles").text() + "contest { repeat { read n: 0..1e18; print grundy() } }"),
                    "0 5 27 70 83 100");
  batch.add_formula(
      Game::parse(Game::load("wythoff").text() + "contest { repeat { read a, b: 0..1e18; print winner() } }"),
      "3 5 4 7 4 6 20 12");
  batch.add_table(Game::parse("state a: nat[]\nmove left if len(a) > 0 { gain a[0]; a = a[1:] }\n"
                              "move right if len(a) > 0 { gain a[len(a) - 1]; a = a[:len(a) - 1] }\n"
                              "contest { read a: (1..1e9)[1..2000]; print score() }"),
                  "5 3 9 1 2 8");
  batch.add_table(Game::parse("state row: bool[]\nmove knock(i in 0..len(row) - 2) if row[i] and row[i + 1] { row[i] = "
                              "0; row[i + 1] = 0 }\n"
                              "contest { read t: 1..9; for _ in 1..t { read row: bool[1..500]; print grundy() } }"),
                  "3  4 1 1 1 1  9 1 1 1 0 1 1 1 1 1  7 1 1 1 1 1 1 1");
  std::string phrases;
  for (const char* phrase : sample_phrases) phrases += fmt::format("print {}\n", phrase);
  batch.add_formula(
      Game::parse(fmt::format("{}contest {{ repeat {{ read x, y: -99..99, a: (-99..99)[3]\nprint winner()\n{}}} }}",
                              phrase_rules, phrases)),
      "0 1 2 3 4  -7 13 0 -1 5  13 -2 4 4 -9");
  batch.expect_right();
}

TEST(Programs, KeepARowAsItWasAndEvaluateOnlyWhatIsChosen) {
  Batch batch;
  batch.add_table(Game::parse(R"(
state n: 0..9
move take { n -= 1 }
def pronic(x) = x * x + x
contest {
  read n
  let grid, last = [[1, 2], [3, n]], [0]
  for row in grid { last = row }
  grid[1][0] = 9
  print last, winner(), n != 5 ? name(pronic(7 / (n - 5) + n + 1) % 2) : "none"
})"),
                  "5");
  batch.expect_right();
}

TEST(Programs, StopAnyAndAllEarly) {
  Batch batch;
  batch.add_table(Game::parse(R"(
state n: 0..9
move take { n -= 1 }
def shares(xs) = [6 / x for x in xs]
contest { read n; print wins(), any(n == 0, 6 / n), all([n, 6 / n]), any([n + 2]), any(n < 5 ? shares([n + 1, n]) : []) })"),
                  "0");
  batch.expect_right();
}

TEST(Programs, EndLoopsAtTheLimitsOfTheIntegers) {
  Batch batch;
  batch.add_table(Game::parse(R"(
state n: 0..9
move take { n -= 1 }
contest {
  read n
  read high: 9..9223372036854775807
  for up in high - 2..high { print up, wins() }
  print [down % 10 for down in reverse(-high - 1..1 - high)]
})"),
                  "3 9223372036854775807");
  batch.expect_right();
}

// The rules divide by k, which is 0 only where nothing is asked.
TEST(Programs, FillNoTableForValuesThatAreNotAskedAbout) {
  const std::string rules = "param k: 1..\nstate n: nat\nmove take(s in 1..3) if (n + s) % k != 1 { n -= s }\n";
  Batch batch;
  for (const char* queries :
       {"for _ in 1..2 { read n: 0..50; if k > 0 { print remoteness() } }", "for i in 1..k { print winner(n = i) }",
        "read n: 0..50; print k > 0 ? wins() + remoteness() : 0"}) {
    const Game game = Game::parse(fmt::format("{}contest {{ repeat {{ read k: 0..5; {} }} }}", rules, queries));
    batch.add_table(game, "0 4 3  0 3 5");
  }
  batch.expect_right();
  const Game valid = Game::parse(rules + "contest { read k: 1..5, q: 0..999; for i in 1..q { print wins(n = i) } }");
  EXPECT_EQ(table_for(valid).table->sharing, solution::Sharing::parameters);
}

// The default divides by d, which is 0 only where nothing is asked.
TEST(Programs, WorkOutNoDefaultThatIsNotAskedAbout) {
  const auto game_for = [](const char* least) {
    return Game::parse(
        fmt::format("param d: nat\nparam top: nat = 6 / d\nstate n: nat\nmove take(s in 1..top) {{ n -= s }}\n"
                    "contest {{ repeat {{ read d: {}..3; for i in 1..d {{ print grundy(n = i + 3) }} }} }}",
                    least));
  };
  Batch batch;
  batch.add_table(game_for("0"), "2 0 3");
  batch.expect_right();
  EXPECT_EQ(table_for(game_for("1")).table->sharing, solution::Sharing::parameters);
}

TEST(Programs, MindWhatIsEmpty) {
  Batch batch;
  // A word, while its length has its default.
  batch.add_table(
      Game::parse("param k: nat = 0\nstate n: 0..9\nmove take { n -= 1 }\n"
                  "contest { read n; if n > 4 { read k: 1..2 }; read s: \"ab\"[k], z: 5..9; print wins(), s, z }"),
      "1 7");
  // A binder's range.
  const Game no_moves = Game::parse(
      "state n: 0..9\nstate a: bool[1] = [0]\nmove take(i in 1..n) if n != 3 { n -= 1 }\ncontest { read n; print "
      "wins() }");
  batch.add_table(no_moves, "0");
  // The rows of a list whose length changes.
  const Game rows = Game::parse(
      "param w: 0..2\nstate g: bool[0..3][w]\nmove take(k in 1..2) if len(g) >= k { g = g[k:] }\n"
      "contest { read w; read g; print grundy() }");
  EXPECT_THROW(table_for(rows), solution::Unfit);
  batch.add(rows, "0 2", hashed_table_for(rows));
  batch.expect_right();
}

TEST(Programs, ListUnnamedArgumentsAndJoinToOnePlace) {
  Batch batch;
  batch.add_table(
      Game::parse("state n: 0..9\nmove take(k in 1..2, _ in 1..2) { n -= k }\ncontest { read n; let z = [[0], [1]]\n"
                  "z[len(z[1]) % 2] += [7, 8, 9]; print z[0], 0, z[1], winning_moves() }"),
      "4");
  batch.expect_right();
}

// A program cannot fall back where a graph turns out not to be a forest, and may index lists of two depths.
TEST(Programs, TakeOnlyReductionsThatTheyCanWrite) {
  Batch batch;
  const Game trail = Game::parse(
      "param n: 1..\nparam edges: tree(1..n)\nparam near: nat[][] = neighbours(edges, n)\nstate at: 1..n\n"
      "state seen: bool[n + 1] = [v == at for v in 0..n]\nmove go(v in near[at]) if not seen[v] { at = v; seen[v] = "
      "true }\n"
      "contest { read n: 1..5; read edges; read at; print winner() }");
  batch.add(trail, "4  1 2 2 3 2 4  1", hashed_table_for(trail));
  const Game indexed = Game::parse(
      "param ones: nat[]\nparam pairs: nat[][2]\nstate n: 0..5\nmove take(k in 1..2) if n in ones or [n, k] in pairs { "
      "n -= k }\n"
      "contest { read ones: (0..5)[0..20], pairs: (0..5)[0..20][2], n; print winner() }");
  batch.add(indexed, "1 3  1 2 2  3", hashed_table_for(indexed));
  batch.expect_right();
}

// As on a compiler with no `__int128`.
TEST(Programs, FillTablesWithWideIntegers) {
  const Game game = Game::parse(squares + std::string("contest { read n: 0..99; print wins() }"));
  const solution::Plan plan = table_for(game);
  plan.program->least_bits = 160;
  Batch batch;
  batch.add(game, "34", plan);
  batch.expect_right();
}

// Only a game with a cycle needs every gain to favour the winner of endless play.
TEST(Programs, AllowAnyGainsWhereNoPositionRepeats) {
  Batch batch;
  for (const char* player : {"A", "B"}) {
    const Game game = Game::parse(
        fmt::format("players A, B\nstate n: 0..9\nmove take(k in 1..3) {{ n -= k; gain n * k % 5 - 1 }}\n"
                    "{} wins if endless\ncontest {{ for i in 0..9 {{ print endless(n = i), score(n = i) }} }}",
                    player));
    const solution::Plan plan = hashed_table_for(game);
    EXPECT_EQ(plan.technique, Technique::dijkstra);
    batch.add(game, "", plan);
  }
  batch.expect_right();
}

// From 2 up the winner goes by parity, but each block also asks about 0.
TEST(Programs, RestOnNoBoundThatFollowsAQuery) {
  const std::string rules = "state n: nat = 0\nmove take if n > 2 { n -= 1 }\ndraw if n == 0\n";
  Batch batch;
  batch.add_formula(Game::parse(rules + "contest { print winner(); read n: 2..1e18; print winner() }"), "5");
  batch.add_formula(
      Game::parse(rules + "contest { repeat { read n: 0..1e18; print winner(); if n == 0 { stop }; require n > 1 } }"),
      "5 4 0");
  batch.expect_right();
}

// The block requires `n` to be large only while `start` is, and then asks about another `start`.
TEST(Programs, RestOnNoBoundOfADefaultThatAQueryChanges) {
  Batch batch;
  batch.add_formula(
      Game::parse("state start: nat\nstate n: nat = start\nmove take if n > 2 { n -= 1 }\ndraw if n == 0\n"
                  "contest { read start: 0..1e18; require n > 1; print winner(), winner(start = 0) }"),
      "5");
  batch.expect_right();
}

TEST(Programs, AreShort) {
  const solution::Plan pearls = table_for(Game::load("pearls"));
  EXPECT_EQ(pearls.technique, Technique::loops);
  EXPECT_LT(pearls.bytes, 3000);
  Budget budget;
  for (const Language language : {Language::cpp, Language::python}) {
    EXPECT_LE(std::ranges::count(submission_for(Game::load("stones"), language).source, '\n'), 40);
    EXPECT_LE(std::ranges::count(submission_of(pearls, language, budget).source, '\n'), 90);
  }
}

std::string reason_against(solution::Plan (*plan_for)(const Game&), const std::string& rules) {
  try {
    plan_for(Game::parse(rules));
  } catch (const solution::Unfit& unfit) {
    return unfit.reason;
  }
  return "none";
}

TEST(Programs, SayWhenTheirCostIsNoBound) {
  const Game game = Game::parse(
      "state n: nat\nmove cut(k in 2..3) if n > 0 { n /= k }\ncontest { read n: 0..1e18; print remoteness() }");
  const Submission tried = submission_for(game);
  EXPECT_FALSE(tried.is_bounded);
  EXPECT_NE(tried.source.find("generated inputs"), std::string::npos) << tried.source;
  EXPECT_TRUE(
      submission_for(Game::parse(squares + std::string("contest { read n: 0..99; print remoteness() }"))).is_bounded);
}

// The first move of each leads through every smaller number, and the last soon ends the game.
TEST(SlowPrograms, TryTheLastMovesFirstWhereTheFirstGoTooDeep) {
  Batch batch;
  for (const char* moves : {"move one { n -= 1 }\nmove cut(d in divisors(n)) if 1 < d < n { n /= d }",
                            "move take(k in 1..n - 1 - (n % 5 == 0)) { n -= k }"}) {
    const Game game = Game::parse(fmt::format(
        "state n: 1..\n{}\ncontest {{ read t: 1..9; for _ in 1..t {{ read n: 1..1e7; print winner() }} }}", moves));
    const solution::Plan plan = hashed_table_for(game);
    EXPECT_EQ(plan.technique, Technique::memoised_search);
    batch.add(game, "9  1 2 3 5 16 17 34 35 289", plan);
  }
  batch.expect_right();
}

TEST(Programs, AreRefusedWhereNoneFits) {
  const std::string asks = "; print remoteness() }";
  EXPECT_EQ(refusal_of(squares), "usage: `rules` has no `contest` block");
  EXPECT_EQ(reason_against(table_for, squares + ("contest { read n: 0..1e12" + asks)),
            "it could have 2,000,000,000,002 positions");
  EXPECT_EQ(reason_against(table_for, squares + ("contest { read n: 0..1e6" + asks)).substr(0, 13), "it could take");
  EXPECT_EQ(reason_against(table_for,
                           "state n: int\nmove up { n += 1 }\nturn wins if n % 7 == 0\ncontest { read n: 0..9" + asks),
            "no bound is known for `n`");
  EXPECT_EQ(reason_against(hashed_table_for, squares + std::string("contest { read n: 0..1e12; print grundy() }")),
            "on a generated input a search goes over 400 moves deep");
  EXPECT_EQ(refusal_of("state n: 1..\nmove up { n *= 3 }\ncontest { read n: 1..9" + asks),
            "limit: by a search: on a generated input the rules have a fault");
  EXPECT_EQ(refusal_of(squares + std::string("contest { print winner() }")), "usage: `n` has no value at this query");
  EXPECT_EQ(
      reason_against(table_for, squares + std::string("draw if n == 3\ncontest { read n: 0..9; print endless() }")),
      "`endless` has no answer where both `draw if` and endless play draw");
  EXPECT_EQ(reason_against(table_for, squares + ("contest { read n: 0..9; read a: int[grundy()]" + asks)),
            "the type of what is read depends on a query");
  EXPECT_EQ(refusal_of("state n: nat\nmove cut(k in 1..<n) { part { n = k }; part { n -= k } }\nturn wins if stuck\n"
                       "contest { read n: 0..9; print wins() }"),
            "limit: by a table: none is written for partisan or misère sums");
}

// There is always a move by Goldbach's conjecture, which no prover will settle.
TEST(SlowPrograms, RestOnACheckedFormulaOnlyIfTold) {
  const Game game = Game::parse(
      "state n: nat\nmove take if n < 2 or any(is_prime(p) and is_prime(2 * n - p) for p in 2..n) { n -= 1 }\n"
      "contest { read n: 0..1e12; print winner() }");
  const Submission trusted = submission_for(game, Language::cpp, {.trust_checked = true});
  EXPECT_EQ(trusted.status, Status::checked);
  EXPECT_TRUE(trusted.source.starts_with("// Method: a closed form that is NOT PROVED.")) << trusted.source;
  EXPECT_THROW(submission_for(game), Error);
}

}  // namespace
}  // namespace backsolve::test
