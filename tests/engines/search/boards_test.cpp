// The searches for games with a shape against tiers, which cut nothing, on seeded random games of their shapes and near
// them.
#include <numeric>

#include "base/text.hpp"
#include "engines/search/family_check.hpp"
#include "engines/search/setting.hpp"
#include "support/random_scale.hpp"

namespace backsolve::search {
namespace {

std::string any_of(Random& random, const std::vector<std::string>& choices) {
  return choices[random.below(choices.size())];
}

std::vector<std::size_t> some_cells(Random& random, std::size_t cells, std::size_t count) {
  std::vector<std::size_t> chosen(cells);
  std::iota(chosen.begin(), chosen.end(), std::size_t{0});
  random.shuffle(chosen);
  chosen.resize(count);
  return chosen;
}

// Stacks of uneven heights, and lines anywhere. Some games have `again`, or a line that loses or draws.
std::string random_line_game(Random& random) {
  const bool has_gravity = !random.one_in(3);
  std::string text;
  std::size_t cells = 0;
  for (const std::size_t least = has_gravity ? 10 : 8; cells < least;) {
    const std::size_t height = has_gravity ? 1 + random.below(4) : 1;
    text += fmt::format(
        "move drop{0} if b[{1}] == '.' {{ b[{0} + count(b[i] != '.' for i in {0}..<{1})] = \"XO\"[turn]{2} }}\n", cells,
        cells + height - 1, random.one_in(60) ? "; again" : "");
    cells += height;
  }
  text += fmt::format("state b: \".XO\"[{0}] = ['.'] * {0}\n", cells);
  const bool is_breaker = random.one_in(6);
  for (const int player : {0, 1}) {
    std::vector<std::string> lines{"false"};
    for (std::size_t count = is_breaker && player == 1 ? 0 : 2 + random.below(9); count > 0; --count) {
      std::vector<std::string> tests;
      for (const std::size_t cell : some_cells(random, cells, 2 + (random.below(5) + 2) / 3)) {
        tests.push_back(fmt::format("b[{}] == \"XO\"[{}]", cell, player));
      }
      lines.push_back(join(tests, " and "));
    }
    const std::string verdict = random.one_in(20) ? any_of(random, {"draw", "turn wins"})
                                : player == 0     ? "First wins"
                                                  : "Second wins";
    text += fmt::format("{} if {}\n", verdict, join(lines, " or "));
  }
  text += any_of(random, {"draw", "draw", "draw", "Second wins", "turn wins", "opponent wins"});
  const std::string full =
      any_of(random, {"stuck", "all(cell != '.' for cell in b)", "count(cell == '.' for cell in b) == 0",
                      "count(cell != '.' for cell in b) >= len(b)"});
  return text + " if " +
         (random.one_in(12) ? any_of(random, {"count(cell == '.' for cell in b) <= 1", "'.' not in b[1:]"}) : full);
}

// Pieces on a grid, or on any cells. Some need free cells that they do not take, and some games have `again` or a draw.
std::string random_placement_game(Random& random) {
  const std::size_t width = 3 + random.below(2);
  const std::size_t cells = width * 4;
  const bool is_impartial = random.one_in(3);
  const bool is_grid = random.one_in(2);
  std::string text = fmt::format("state b: bool[{0}] = [0] * {0}\n", cells);
  for (std::size_t move = 0; move < 2 * cells; ++move) {
    const std::size_t cell = move / 2;
    std::vector<std::size_t> taken{cell, cell + (move % 2 == 0 ? 1 : width)};
    if (!is_grid) taken = some_cells(random, cells, 1 + (random.below(6) + 3) / 4);
    if (taken.back() >= cells || random.one_in(8)) continue;
    std::string guard = !is_grid && random.one_in(5) ? fmt::format("not b[{}]", random.below(cells)) : "true";
    if (random.one_in(4))
      guard += fmt::format(" and b[{}] {} b[{}] == 0", taken[0], random.one_in(2) ? "+" : "-", taken.back());
    if (random.one_in(300)) guard += fmt::format(" and b[{}] == b[{}]", random.below(cells), random.below(cells));
    std::string body = random.one_in(300) ? "again; " : "";
    for (const std::size_t each : taken) {
      guard += fmt::format(" and not b[{}]", each);
      body += fmt::format("b[{}] = 1; ", each);
    }
    const std::string owner = is_impartial ? "" : move % 2 == 0 ? "by First" : "by Second";
    text += fmt::format("move put{} {} if {} {{ {} }}\n", move, owner, guard, body);
  }
  return text + (random.one_in(5) ? any_of(random, {"turn wins if stuck", "turn wins if stuck", "draw if stuck"}) : "");
}

// A game of lines or of chains whose moves note the result, in one of several ways. Some ways make it no line game.
std::string random_noted_game(Random& random) {
  const std::size_t height = random.one_in(3) ? 2 : 1;
  const std::size_t cells = 8;
  std::vector<std::string> lines;
  for (std::size_t count = 2 + random.below(5); count > 0; --count) {
    const std::vector<std::size_t> on = some_cells(random, cells, 5);
    const std::string line =
        any_of(random, {"own({0}) and own({1}) and own({2})", "own({0}) and (own({1}) or own({2}) and own({3}))",
                        "own({0}) + own({1}) + own({2}) + own({3}) + own({4}) >= 3",
                        "b[{0}] == b[{1}] and own({0}) and own({2})"});
    const std::string flaw = any_of(random, {" and not own({4})", " and at != {0}", " and b[{4}] != '.'"});
    lines.push_back(
        fmt::format(fmt::runtime(line + (random.one_in(25) ? flaw : "")), on[0], on[1], on[2], on[3], on[4]));
  }
  const auto [note, ending] = std::array<std::pair<const char*, const char*>, 5>{
      {{"noted = made(at)", "opponent wins if noted"},
       {"if made(at) { noted = turn + 1 }", "First wins if noted == 1\nSecond wins if noted == 2"},
       {"noted = noted or made(at)", "opponent wins if noted != 0"},
       {"noted = made(at)", "turn wins if noted"},
       {"noted = min(noted + made(at), 2)",
        "opponent wins if noted == 2"}}}[random.below(12) / 3 + random.below(8) / 7];
  return fmt::format(R"(state b: ".XO"[{0}] = ['.'] * {0}
    state noted: 0..2 = 0
    def own(i) = b[i] == "XO"[turn]
    def made(at) = {2}
    move drop(c in 0..<{0} / {1}) if b[c * {1} + {1} - 1] == '.' {{
      let at = c * {1} + count(b[c * {1} + k] != '.' for k in 0..<{1} - 1)
      b[at] = "XO"[turn]; {3}
    }}
    {4}
    {5} if stuck)",
                     cells, height, join(lines, " or "), note, ending,
                     any_of(random, {"draw", "draw", "turn wins", "Second wins"}));
}

// Stones that jump, push or take along a row. In some games a move earns another.
std::string random_row_game(Random& random) {
  const std::size_t length = 8 + random.below(4);
  std::string start;
  while (start.size() < length) start += ".xxoo"[random.below(5)];
  std::string text = fmt::format("state b: \".xo\"[{}] = \"{}\"\n", length, start);
  const std::array<std::pair<std::string, std::string>, 7> kinds{
      {{"AB", ".A"}, {"AB.", "..A"}, {"AA", "A."}, {"AB", "A."}, {"A.B", ".A."}, {"BAB", "..A"}, {"AAB", ".BA"}}};
  for (std::size_t move = 0, count = 3 + random.below(3); move < count; ++move) {
    const auto& [before, after] = kinds[random.below(kinds.size())];
    const bool is_leftward = random.one_in(2);
    const auto stone = [](char kind) { return kind == 'A' ? "\"xo\"[turn]" : kind == 'B' ? "\"ox\"[turn]" : "'.'"; };
    std::string guard = "true";
    std::string body = random.one_in(40) ? "again; " : "";
    for (std::size_t at = 0; at < before.size(); ++at) {
      const std::size_t offset = is_leftward ? before.size() - 1 - at : at;
      guard += fmt::format(" and b[i + {}] == {}", offset, stone(before[at]));
      body += fmt::format("b[i + {}] = {}; ", offset, stone(after[at]));
    }
    text += fmt::format("move play{}(i in 0..{}) {} if {} {{ {} }}\n", move, length - before.size(),
                        any_of(random, {"", "", "", "by First", "by Second"}), guard, body);
  }
  return text + (random.one_in(4) ? any_of(random, {"turn wins if stuck", "turn wins if stuck", "draw if stuck"}) : "");
}

// Gives whether the game had a shape.
bool expect_labels_of_tiers(const Setting& game, Quantity quantity, std::uint64_t seed) {
  const std::vector<eval::Position> positions = game.sample(seed);
  Trial found = game.trial({.quantity = quantity});
  Trial expected = game.trial({.exhaustive = true, .quantity = quantity});
  if (found.has_shape) {
    expected.label();
    EXPECT_EQ(complaint_about_families(game.instance, std::span(positions).first(20), quantity, found, expected), "");
    EXPECT_EQ(found.labels(positions), expected.labels(positions));
    for (const eval::Position& position : game.sample(seed + 1, 5)) {
      const std::optional<Label> known = found.engine().known(position);
      EXPECT_TRUE(!known || known == expected.engine().known(position));
    }
  }
  return found.has_shape;
}

void expect_labels_of_tiers(std::string (*make)(Random&), Quantity finer) {
  const std::size_t games = test::scaled(30);
  std::size_t with_shape = 0;
  for (std::uint64_t seed = 0; seed < games && !testing::Test::HasFailure(); ++seed) {
    Random random = Random::from_seed(seed);
    const std::string text = make(random);
    SCOPED_TRACE(text);
    const Setting game(text);
    const bool has_finer = !eval::domain_of(finer).obstacle(*game.instance->rules);
    with_shape += expect_labels_of_tiers(game, has_finer && random.one_in(2) ? finer : Quantity::outcome, seed);
  }
  EXPECT_GT(with_shape, games / 2);
  EXPECT_LT(with_shape, games);
}

TEST(BoardsTwin, LineGames) { expect_labels_of_tiers(random_line_game, Quantity::remoteness); }

TEST(BoardsTwin, PlacementGames) { expect_labels_of_tiers(random_placement_game, Quantity::grundy); }

TEST(BoardsTwin, MovesThatNoteTheResult) { expect_labels_of_tiers(random_noted_game, Quantity::remoteness); }

TEST(BoardsTwin, RowsThatFallApart) { expect_labels_of_tiers(random_row_game, Quantity::outcome); }

TEST(BoardsTwin, ChainsFoundByAFloodFill) {
  const Setting game(R"(
    state b: (0..2)[3][3] = [[0] * 3] * 3
    state done: bool = false
    move put(r in 0..2, c in 0..2) if b[r][c] == 0 {
      b[r][c] = turn + 1
      let seen = [[b[i][j] == turn + 1 and [i, j][turn] == 0 for j in 0..2] for i in 0..2]
      for _ in 1..4 {
        seen = [[b[i][j] == turn + 1 and any(seen[x][y] for x in 0..2 for y in 0..2 if abs(x - i) + abs(y - j) <= 1)
                 for j in 0..2] for i in 0..2]
      }
      done = any(turn == First ? seen[2][k] : seen[k][2] for k in 0..2)
    }
    opponent wins if done
    draw if stuck
  )");
  EXPECT_TRUE(expect_labels_of_tiers(game, Quantity::remoteness, 1));
  eval::Position marked = game.start;
  marked.state[1] = 1;
  EXPECT_EQ(game.trial({}).labels({&marked, 1}), game.trial({}, graph::offer).labels({&marked, 1}));
}

TEST(Boards, LeavesARowThatCanGoRoundToTheGeneralSearch) {
  const Setting game(R"(
    state b: ".xo"[6] = "x..o.o"
    move slide(i in 0..5, d in [-1, 1]) if 0 <= i + d < 6 and b[i] == "xo"[turn] and b[i + d] == '.' {
      b[i + d] = b[i]; b[i] = '.'
    }
  )");
  EXPECT_EQ(game.trial({}).label(), game.trial({}, graph::offer).label());
}

TEST(BoardsTwin, GamesWithSymmetry) {
  EXPECT_TRUE(
      expect_labels_of_tiers(Setting(catalogue_text("connect4"), {{"w", 4}, {"h", 4}}), Quantity::remoteness, 1));
  EXPECT_TRUE(expect_labels_of_tiers(Setting(catalogue_text("tictactoe")), Quantity::remoteness, 1));
  EXPECT_TRUE(
      expect_labels_of_tiers(Setting(catalogue_text("domineering"), {{"w", 5}, {"h", 5}}), Quantity::outcome, 1));
}

TEST(BoardsTwin, StacksThatKeepTheirHeights) {
  const Setting game(R"(
    state grid: (0..2)[4][3] = [[0] * 3] * 4
    state height: (0..3)[4] = [0] * 4
    move drop(c in 0..3) if height[c] < 3 { grid[c][height[c]] = turn + 1; height[c] += 1 }
    opponent wins if any(grid[c][r] != 0 and grid[c][r] == grid[c + 1][r] == grid[c + 2][r] for c in 0..1 for r in 0..2)
    draw if stuck
  )");
  EXPECT_TRUE(expect_labels_of_tiers(game, Quantity::remoteness, 1));
}

TEST(Boards, LeavesAPositionThatPlayCannotReachToTheGeneralSearch) {
  const Setting game(catalogue_text("connect4"), {{"w", 4}, {"h", 3}});
  eval::Position floating = game.start;
  floating.state[0].mutable_list_at(1).set(1, Int{'X'});
  floating.state[0].mutable_list_at(1).set(2, Int{'O'});
  const Route route{.quantity = Quantity::remoteness};
  EXPECT_EQ(game.trial(route).labels({&floating, 1}), game.trial(route, graph::offer).labels({&floating, 1}));
}

TEST(Boards, GivesOneAnswerOnAnyThreadsAndInAnyMemory) {
  for (const auto& [game, quantity] :
       {std::pair(Setting(catalogue_text("connect4"), {{"w", 6}, {"h", 4}}), Quantity::remoteness),
        {Setting(catalogue_text("domineering"), {{"w", 6}, {"h", 7}}), Quantity::outcome}}) {
    const std::vector<eval::Position> positions = game.sample(1, 1);
    const std::string expected = game.trial({.quantity = quantity}).labels(positions);
    EXPECT_EQ(game.trial({.quantity = quantity, .threads = 3}).labels(positions), expected);
    EXPECT_EQ(game.trial({.quantity = quantity, .memory = 1200 << 10}).labels(positions), expected);
  }
}

}  // namespace
}  // namespace backsolve::search
