// Making inputs, and checking them.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "workbench/blocks.hpp"

namespace backsolve::test {
namespace {

using testing::HasSubstr;

std::vector<Int> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<Int>(stream), {}};
}

std::string answers_to(Solver& solver, const std::string& input) {
  std::string output;
  run_contest(solver, ContestInput::from_text(input), [&](std::string_view text) { output += text; });
  return output;
}

const std::string many_heaps = "read t: 1..500\nfor _ in 1..t { read n: 0..1e18; print winner() }";

TEST(Gen, EveryKindIsValidForEveryShapeOfBlock) {
  for (const std::string block : {
           "read m: 1..50, c: -5..5\nread a: (-1e18..1e18)[m]",
           "read h, w: 1..9\nread grid: \".#\"[h][w]\nread rows: nat[0..3][0..3], last: player",
           "read m: 0..40\nread p: permutation(1..m)\nread d: distinct (5..44)[m]",
           "read m: 1..60\nread edges: tree(0..<m)\nread pairs: distinct (1..8)[m][2]",
           "read m: 1..30, k: 0..60\nread edges: graph(1..m)[k]\nread arcs: dag(0..<m)[0..40]",
           "read m: 1..60\nread p: parents(1..m)\nread rows: (1..m, 'a'..'c')[m]\nread (x, y): (text, bool)[2]",
           "read t: 1..99\nfor _ in 1..t { read m: 2..300 total <= 400, s: text total <= 500; print 1 }",
           "read t: 1..99\nlet sum = 0\nfor _ in 1..t { read m: 1..300; sum += m; require sum <= 300; print 1 }",
           "read m: 1..200\nread p: (1..m)[m]\nrequire sort(p) == 1..m",
           "read s: \"01\"[1..200], a: nat[1..200]\nrequire s == reverse(s) and a == sort(a)",
           "read s: ('a'..'b')[3..200]\nrequire all(s[i - 1] != s[i] for i in 1..<len(s))",
           "read s: \"RBP\"[1..200]\nrequire s[len(s) - 1] == 'P' and 'P' not in s[:len(s) - 1]",
           "read t: 1..200\nfor _ in 1..t { read a, b: 1..3, c: a..<b; require a + c != 3; print 1 }",
           "read h, w: 1..1e5\nrequire h * w <= 500\nread cells: bool[h][w]",
           "read word: text, letter: char, k: int\nrequire k > 1000",
           "read n: 0..9\nif wins() { read k: 1..2 }",
           "read m: 0..9\nn = m\nread k: 0..grundy()",
           "read m: int\nread a: bool[m]\nrequire m < 50",
           "read m: 2..5\nfor _ in 1..<m { read u, v: 1..m; m = 9 }",
           "",
       }) {
    Solver solver = solver_for(block + "\nprint winner(n = 1)");
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      const std::string input = generate_input(solver, seed);
      ASSERT_EQ(complaint(solver, input), "valid") << block << "\nseed " << seed << "\n" << input.substr(0, 300);
      ASSERT_THAT(answers_to(solver, input), testing::EndsWith("A\n")) << block;
    }
  }
}

TEST(Gen, UndoesAllOfARoundThatIsRefused) {
  for (const auto& [block, declarations] : {
           std::pair{"for _ in 1..9 { turn = opponent; read n: 0..9; print wins() }", "legal if n % 2 == turn"},
           {"for _ in 1..9 { read c: bool; if c { read top }; read n: 0..top; require c == 0 or n == 3 }",
            "param top: 1..9 = 1"},
           {"let s = 0\nfor _ in 1..9 { read m: 1..3; for i in 1..m { read x: s..s; require i < 3; s += 1 } }", ""},
       }) {
    Solver solver = solver_for(block, declarations);
    for (std::uint64_t seed = 1; seed <= 8; ++seed)
      EXPECT_EQ(complaint(solver, generate_input(solver, seed)), "valid") << block << "\nseed " << seed;
  }
}

TEST(Gen, PutsNothingAfterARepeatThatEndsTheInput) {
  for (const char* round : {"read x: 0..9", "i += 1; if i > 2 { stop }; read x: 0..9"}) {
    Solver solver = solver_for(std::string("let i = 0\nrepeat { ") + round + " }\nread n: 0..9");
    EXPECT_THROW(generate_input(solver, 6), Error) << round;
  }
}

TEST(Gen, GivesTheSameBytesEverywhere) {
  Solver solver = solver_for("read m: 3..3, n: 0..1e9\nread p: permutation(1..m), s: \"xy\"[4]\nprint winner()");
  EXPECT_EQ(generate_input(solver, 1), "3 0\n1 2 3 xxxx\n");
  EXPECT_EQ(generate_input(solver, 6), "3 0\n2 1 3 xxxx\n");
  EXPECT_NE(generate_input(solver, 6), generate_input(solver, 14));
}

TEST(Gen, ListsTheSmallestTestsInOrder) {
  Solver solver = solver_for("read t: 1..5\nfor _ in 1..t { read n: 1..9, c: -1..1; print winner() }");
  EXPECT_EQ(generate_input(solver, 1, InputKind::smallest), "5\n1 0\n1 1\n2 0\n1 -1\n2 1\n");
  EXPECT_THAT(generate_input(solver, 2, InputKind::smallest), testing::StartsWith("5\n3 0\n"));
}

TEST(Gen, SharesOutcomesFairlyEvenWhereOneIsRare) {
  Solver solver(Game::parse(R"(state n: nat
    move take(k in 1..9) { n -= k }
    contest { read t: 1..10; for _ in 1..t { read n: 1..1e9; print wins() } })"));
  const std::vector<Int> wins = numbers_in(answers_to(solver, generate_input(solver, 1, InputKind::small)));
  ASSERT_EQ(wins.size(), 10U);
  EXPECT_GE(std::count(wins.begin(), wins.end(), 0), 3);
  EXPECT_GE(std::count(wins.begin(), wins.end(), 1), 3);
}

TEST(Gen, ReachesTheLimitsAndTheCorners) {
  Solver solver = solver_for(many_heaps);
  EXPECT_THAT(numbers_in(generate_input(solver, 1, InputKind::corners)),
              testing::IsSupersetOf<Int>({0, Int{1} << 31, 1'000'000'000'000'000'000}));
  EXPECT_EQ(numbers_in(generate_input(solver, 1, InputKind::many)).size(), 501U);

  Solver lists = solver_for("read t: 1..1e3\nfor _ in 1..t { read m: 1..5e3 total <= 5e3; read a: bool[m]; print 1 }");
  EXPECT_EQ(numbers_in(generate_input(lists, 1, InputKind::limits)).size(), 5002U);
  EXPECT_EQ(numbers_in(generate_input(lists, 2, InputKind::limits)).size(), 5101U);
}

TEST(Gen, MakesTreesOfLoopsThatLookLikeThem) {
  Solver loose = solver_for("read m: 2..300\nfor _ in 1..<m { read u, v: 1..m; require u < v }\nprint winner(n = 1)");
  Solver strict = solver_for("read m: 2..300\nread edges: tree(1..m)");
  for (std::uint64_t seed = 1; seed <= 16; ++seed) EXPECT_EQ(complaint(strict, generate_input(loose, seed)), "valid");
}

TEST(Gen, EndsARepeatWithItsLastLine) {
  Solver solver = solver_for("repeat { read n: 0..20; if n == 0 { stop }; print winner() }");
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const std::vector<Int> numbers = numbers_in(generate_input(solver, seed));
    EXPECT_EQ(std::find(numbers.begin(), numbers.end(), 0), numbers.end() - 1) << seed;
  }
}

TEST(Gen, LeavesOutALastLineThatWouldBeInvalid) {
  for (const std::string block : {
           "repeat { read a: distinct (0..9)[2]; if a[0] == 0 { stop }; print winner(n = a[1]) }",
           "repeat { read n: 2..9; for _ in 1..<n { read u, v: 1..n }; if n == 9 { stop }; print winner() }",
       }) {
    Solver solver = solver_for(block);
    for (const std::uint64_t seed : {1, 2})
      EXPECT_EQ(complaint(solver, generate_input(solver, seed)), "valid") << block;
  }
}

TEST(Gen, AsksOnlyAboutLegalPositions) {
  Solver solver = solver_for("read t: 1..200\nfor _ in 1..t { read n: -3..9; print winner() }", "legal if n != 4");
  const std::vector<Int> numbers = numbers_in(generate_input(solver, 1, InputKind::many));
  EXPECT_EQ(std::set<Int>(numbers.begin() + 1, numbers.end()), (std::set<Int>{0, 1, 2, 3, 5, 6, 7, 8, 9}));
}

TEST(Gen, NamesTheConstraintThatItCannotMeet) {
  Solver solver = solver_for("read t: 1..9\nfor _ in 1..t {\nread n: 0..1e9\nrequire n * n == 2\nprint 1 }");
  for (const std::uint64_t seed : {1, 2, 7}) {
    const Error error = error_from([&] { generate_input(solver, seed); });
    EXPECT_EQ(error.message, "no input that was tried meets this constraint");
    EXPECT_EQ(error.place->excerpt, "require n * n == 2");
  }
  Solver bare(Game::parse("state n: nat\nmove take { n -= 1 }"));
  EXPECT_THAT(error_from([&] { generate_input(bare, 1); }).message, HasSubstr("no `contest` block"));
}

TEST(Gen, GivesNoInputRatherThanAnIllegalOneWhereCheckingIsCostly) {
  Solver solver = solver_for("read k: 1..9\nn = -len([k] * 200000)\nprint winner()");
  EXPECT_THAT(error_from([&] { generate_input(solver, 5); }).describe(), HasSubstr("the start is illegal"));
}

TEST(Gen, PackagesInputsWithTheirAnswers) {
  Solver solver = solver_for("read t: 1..20\nfor _ in 1..t { read n: 0..99; print winner() }");
  std::vector<std::string> names;
  generate_package(solver, 1, 8, [&](const TestFile& file) {
    names.push_back(file.name);
    const std::vector<Int> numbers = numbers_in(file.input);
    std::string expected;
    for (std::size_t i = 1; i < numbers.size(); ++i) expected += numbers[i] % 3 == 0 ? "B\n" : "A\n";
    EXPECT_EQ(file.answer, expected);
  });
  EXPECT_THAT(names, testing::ElementsAre("001-smallest", "002-small", "003-small", "004-boundary", "005-corners",
                                          "006-random", "007-limits", "008-many"));
}

TEST(Gen, BoundaryTestsReachTheGreatestLength) {
  Solver solver = solver_for(
      "read t: 1..9\nfor _ in 1..t {\nread m: 1..5000 total <= 5000\nread a: (0..9)[m]\nprint winner(n = a[0])\n}");
  EXPECT_THAT(generate_input(solver, 2, InputKind::boundary), testing::StartsWith("1\n5000\n"));
}

TEST(Validate, IsStrictAboutEveryByte) {
  Solver solver = solver_for("read m: 0..3, n: 0..1e18\nread a: int[m]\nread turn\nprint winner()");
  for (const auto& [input, expected] : std::vector<std::pair<std::string, std::string>>{
           {"2 1000000000000000000\n-1 0\n1\n", "valid"},
           {"0 5\n\nB\n", "valid"},
           {"0 5\n0\n", "2:1: expected an empty line, and found `0`"},
           {"1 5\n7\n0", "3:2: expected a line end, and found the end of the file"},
           {"1 5\n7\n0\n\n", "4:1: expected the end of the file, and found an empty line"},
           {"1 5\n7\n0\n8\n", "4:1: expected the end of the file, and found `8`"},
           {"1 5\r\n7\r\n0\r\n", "1:4: expected a line end, and found a carriage return"},
           {"1 5 \n7\n0\n", "1:4: expected a line end, and found a space"},
           {"1  5\n7\n0\n", "1:3: expected `5`, and found a space"},
           {"1\t5\n7\n0\n", "1:2: expected a space, and found a tab"},
           {"1\n5\n7\n0\n", "1:2: expected a space, and found a line end"},
           {" 1 5\n7\n0\n", "1:1: expected `1`, and found a space"},
           {"1 05\n7\n0\n", "1:3: expected `5`, and found `05`"},
           {"1 +5\n7\n0\n", "1:3: expected `5`, and found `+5`"},
           {"1 5\n-0\n0\n", "2:1: expected `0`, and found `-0`"},
           {"4 5\n", "1:1: `m` is 4, outside 0..3"},
           {"\xef\xbb\xbf"
            "0 5\n\n0\n",
            "1:1: the file has a byte-order mark"},
       }) {
    EXPECT_EQ(complaint(solver, input), expected) << input;
  }
}

TEST(Validate, ChecksConstraintsAndPositionsAsRunDoes) {
  Solver solver = solver_for(R"(read t: 1..2
    for _ in 1..t {
      read n: -1..9 total <= 8
      read p: permutation(1..3), d: distinct nat[2]
      read edges: tree(1..3)
      require d[0] < 7
      print winner()
    })",
                             "legal if n != 4");
  const std::string good = "5\n3 1 2 0 9\n1 2\n3 2\n";
  EXPECT_EQ(complaint(solver, "1\n" + good), "valid");
  for (const auto& [input, expected] : std::vector<std::pair<std::string, std::string>>{
           {"2\n" + good + good, "total of `n`"},
           {"1\n5\n3 1 3 0 9\n1 2\n3 2\n", "`p` holds 3 twice"},
           {"1\n5\n3 1 2 6 6\n1 2\n3 2\n", "`d` holds 6 twice"},
           {"1\n5\n3 1 2 0 9\n1 2\n2 1\n", "`edges` is not a tree"},
           {"1\n5\n3 1 2 7 9\n1 2\n3 2\n", "breaks the constraint `d[0] < 7`"},
           {"1\n4\n3 1 2 0 9\n1 2\n3 2\n", "the start is illegal"},
           {"1\n-1\n3 1 2 0 9\n1 2\n3 2\n", "`n` is -1"},
       }) {
    EXPECT_THAT(complaint(solver, input), HasSubstr(expected));
    const Error error = error_from([&, &text = input] { answers_to(solver, text); });
    EXPECT_EQ(error.fault, Fault::input);
    EXPECT_THAT(error.message, HasSubstr(expected));
  }
}

}  // namespace
}  // namespace backsolve::test
