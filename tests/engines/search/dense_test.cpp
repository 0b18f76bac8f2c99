// Dense tables and their un-moves against the interpreter, on seeded random games and through the search.
#include <gmock/gmock.h>

#include <map>
#include <mutex>

#include "base/effort.hpp"
#include "engines/search/dense/dense_solver.hpp"
#include "engines/search/dense/ranking.hpp"
#include "engines/search/job_needs.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/map_check.hpp"
#include "engines/search/setting.hpp"
#include "jit/jit.hpp"
#include "support/random_game.hpp"

namespace backsolve::search {
namespace {

using test::RandomGame;

// clang-format off
// Moves that forget, capture, wrap round, read tables and test their results.
std::vector<test::Grammar> cyclic_grammars() {
  const test::Grammar numbers{
      {"game", {"const T = [3, 0, 4, 4, 1, 5, 2, 8, 6]\nstate x, y: 0..8 = @digit\nstate c: \"ADZ\" = 'A'\n"
                "state spare: 0..100 = 0\n@move\n@move\n@move\n@ending\n@last\n@legal"}},
      {"digit", {"0", "1", "2", "3"}},
      {"var", {"x", "y"}},
      {"named", {"First", "Second"}},
      {"by", {"", "", "", " by @named"}},
      {"test", {"x != y", "@var % 3 != 1", "x + y > @digit", "c != 'D'", "T[@var] > @digit"}},
      {"move", {"move @id@by { @change@tail }", "move @id@by if @test { @change; @change@tail }",
                "move @id(k in 1..@var + 20)@by { @var -= k@tail }", "move @id(k in 0..8) if k != x { x = k@tail }",
                "move @id(d in [1, -1]) { x += d; if y == x { y = 8 }@tail }"}},
      {"change", {"@var -= 1", "@var += 2", "x = (x + 4) % 9", "y = T[y]", "x, y = y, x", "y = 0", "x = x / 2", "y = 8 - y",
                  "x = 2 * x + 1", "c = c == 'A' ? 'Z' : c == 'Z' ? 'D' : 'A'", "c = 'D'", "x = min(x + 3, 8)",
                  "if @test { @change } else { @change }", "x, y = x + y, y - 1", "y = (x + y) % 9"}},
      {"tail", {"", "", "", "; again", "; require @test", "; if @test { again }"}},
      {"ending", {"", "opponent wins if @var == 7", "@named wins if x + y == 9", "draw if @var == 5"}},
      {"last", {"", "draw if stuck", "turn wins if stuck", "@named wins if endless"}},
      {"legal", {"", "", "legal if x + y != 11"}}};
  const test::Grammar pieces{
      {"game", {"const N = 7\nstate at: (0..N)[3] = [0, 3, 5]\ndef gap(a, b) = min((a - b) % N, (b - a) % N)\n"
                "def attacked(p) = any(i % 2 != p and at[i] < N and gap(at[i], at[p]) * @near == 2 and\n"
                "  (i == 1 or at[2 - i] == N or gap(at[2 - i], at[p]) * gap(at[2 - i], at[i]) != @near) for i in 0..2)\n"
                "move go(i in 0..2, d in @steps) if i % 2 == turn and at[i] < N {\n  let to = (at[i] + d) % N\n"
                "  for j in 0..2 { if j != i and at[j] == to { require j == 2 and i == 1; at[j] = N } }\n"
                "  at[i] = to\n  require not attacked(turn)\n}\n@last\n@turning\n@mirror"}},
      {"near", {"1", "2"}},
      {"steps", {"[1, -1]", "[1, -1, 2, -2]", "[1, -1, 3, -3]"}},
      {"last", {"", "draw if stuck and not attacked(turn)", "Second wins if endless\ndraw if at[2] == N"}},
      {"turning", {"", "symmetry { at = [s == N ? N : (s + 1) % N for s in at] }"}},
      {"mirror", {"", "symmetry { at = [s == N ? N : N - 1 - s for s in at] }"}}};
  return {numbers, numbers, pieces};
}
// clang-format on

const char* const rook_ending = R"(
  param n: 3..
  state kx, ky: 0..<n = 0
  state rx, ry: 0..<n = 1
  state bx, by: 0..<n = 2
  def near(a, b, c, d) = abs(a - c) <= 1 and abs(b - d) <= 1
  def between(a, m, b) = min(a, b) < m < max(a, b)
  def taken = rx == bx and ry == by
  def check = not taken and ((rx == bx and not (kx == rx and between(ry, ky, by))) or
                             (ry == by and not (ky == ry and between(rx, kx, bx))))
  legal if not near(kx, ky, bx, by) and not (kx == rx and ky == ry) and (turn == Second ? not taken : not check)
  move king(dx in -1..1, dy in -1..1) by First if dx != 0 or dy != 0 { kx += dx; ky += dy }
  move across(x in 0..<n) by First if x != rx and not (ky == ry and between(rx, kx, x)) { rx = x }
  move along(y in 0..<n) by First if y != ry and not (kx == rx and between(ry, ky, y)) { ry = y }
  move flee(dx in -1..1, dy in -1..1) by Second if dx != 0 or dy != 0 { bx += dx; by += dy }
  draw if taken
  First wins if stuck and turn == Second and check
  draw if stuck
)";

// Packed keys for a game, and the dense table's view of them.
class DenseTrial {
 public:
  DenseTrial(const std::shared_ptr<const eval::Instance>& instance, const eval::Position& start, Quantity quantity,
             unsigned threads)
      : budget({.threads = threads, .memory = 1 << 30}),
        quantity_(quantity),
        encoding_(ValueEncoding::of(eval::working_domain(*instance->rules, quantity), *instance->rules).value()) {
    const KernelOptions options = options_for({.instance = instance, .maps = eval::Maps::all, .budget = &budget});
    auto lowered = model_for(options, start);
    if (lowered.index() != 0) return;
    kernel = packed_kernel(options, std::make_shared<const ir::Model>(std::get<ir::Model>(std::move(lowered))));
    if (!DenseTable::may_fit(*kernel, encoding_, budget, false)) return;
    context.emplace(*kernel, encoding_, alone_, budget);
    starts.push_back(0);
    context->scratches[0].expander->pack(start, starts.data());
  }

  std::unique_ptr<DenseTable> table(const DenseOptions& options, std::size_t entry_bytes = 1) {
    return DenseTable::make(context.value(), starts, options, entry_bytes);
  }

  std::vector<Label> labels(DenseTable& table, std::span<const eval::Position> positions) {
    std::vector<Label> labels;
    for (const eval::Position& position : positions) {
      Word key = 0;
      const bool swapped = context.value().scratches[0].expander->pack(position, &key);
      labels.push_back(
          encoding_.label(encoding_.value_of_code(table.code_of(key).value()), swapped, position.turn, quantity_));
    }
    return labels;
  }

  Budget budget;
  std::unique_ptr<MoveKernel> kernel;

 private:
  Quantity quantity_;
  ValueEncoding encoding_;
  cluster::World alone_;

 public:
  std::optional<PassContext> context;  // unless no dense table takes the game
  std::vector<Word> starts;
};

std::map<Word, Word> contents_of(DenseTable& table) {
  std::mutex mutex;
  std::map<Word, Word> contents;
  table.read([&](Word, std::span<const Word> keys, const Word* codes, unsigned) {
    const std::lock_guard lock(mutex);
    for (const Word key : keys) contents[key] = *codes++;
  });
  return contents;
}

// Tries un-moves, passes and slices. Counts the games whose moves could be taken back.
std::string dense_complaint(const RandomGame& game, int& reversed) {
  if (game.has_fault || game.rules().scored) return "";
  const Quantity quantity = game.text.size() % 3 == 0 ? Quantity::outcome : Quantity::remoteness;
  DenseTrial trial(game.instance, game.start(), quantity, 1 + game.positions.size() % 3);
  if (!trial.context) return "";
  const std::vector<Label> expected =
      Trial(graph::offer, game.instance, game.start(), {.quantity = quantity}).engine().label(game.positions);
  const auto by_passes = trial.table({.is_last_resort = true, .takes_moves_back = false}, 2);
  if (by_passes->solve() != DenseResult::solved || trial.labels(*by_passes, game.positions) != expected) {
    return "passes differ";
  }
  const test::Scratch scratch;
  const store::TableFiles files(scratch.path() + "/store", *game.instance, {"search", "test"}, trial.budget);
  std::optional<store::WriteAccess> access;
  DenseOptions options;
  if (game.text.size() % 7 == 0) options.scratch.emplace(ScratchSpace{files, access.emplace(files, nullptr)});
  const auto by_unmoves = trial.table(options, 1 + game.text.size() % 2);
  const DenseResult result = by_unmoves->solve();
  if (result == DenseResult::unsuited || result == DenseResult::too_narrow) return "";
  ++reversed;
  if (result != DenseResult::solved) return "the un-moves are false";
  return contents_of(*by_unmoves) == contents_of(*by_passes) ? "" : "un-moves differ";
}

class Dense : public testing::Test {
 protected:
  void SetUp() override {
    if (!jit::available()) GTEST_SKIP() << "packed keys need LLVM";
  }
};

TEST_F(Dense, AgreesWithTheInterpreterOnBoards) {
  int reversed = 0;
  EXPECT_EQ(test::find_failure(test::Family::boards, 30, [&](auto& game) { return dense_complaint(game, reversed); }),
            "");
  EXPECT_GT(reversed, 15);
}

TEST_F(Dense, AgreesWithTheInterpreterOnMovesThatForget) {
  int reversed = 0;
  EXPECT_EQ(test::find_failure(cyclic_grammars(), 36, [&](auto& game) { return dense_complaint(game, reversed); }), "");
  EXPECT_GT(reversed, 20);
}

TEST_F(Dense, RanksKeysInOrder) {
  const std::vector<KeyDigit> digits{{0, 3}, {2, 1}, {2, 1500}, {13, 65}, {20, 2}};
  const Ranking ranking(digits);
  ASSERT_EQ(ranking.size(), 3U * 1500 * 65 * 2);
  for (Word index = 1; index < ranking.size(); index += 101) {
    Word key = ranking.unrank(index);
    ASSERT_LT(ranking.unrank(index - 1), key);
    ranking.rank(&key, 1, &key);
    ASSERT_EQ(key, index);
  }
}

// A jump by an odd number changes no outcome. So the map keeps outcomes, and not moves.
TEST_F(Dense, NoticesAMapThatDoesNotCommuteWithTheMoves) {
  const Setting game(R"(
    state side: 0..1 = 0
    state n: 0..9 = 9
    move take { n -= 1; side = 1 - side }
    move jump if side == 0 { n -= 3; side = 1 }
    symmetry { side = 1 - side }
  )");
  DenseTrial trial(game.instance, game.start, Quantity::outcome, 1);
  EXPECT_EQ(trial.table({})->solve(), DenseResult::false_unmoves);
  DenseSolver solver(trial.context.value(), false);
  ASSERT_TRUE(solver.solve(trial.starts, {.is_last_resort = true}));
  EXPECT_EQ(trial.labels(*solver.table(), {&game.start, 1}).front().winner, Winner::first);
}

TEST_F(Dense, ChecksMapsOnlyWherePlayComes) {
  const auto commutes = [](const std::string& rest) {
    const Setting game(R"(
      state x: 0..20 = 10
      state n: 0..30 = 30
      move step(d in [1, -1]) if 3 <= x + d <= 17 { x += d; n -= 1 }
      symmetry { x = 20 - x }
    )" + rest);
    Budget budget({.threads = 2});
    return maps_commute_from_start({.instance = game.instance, .starts = {game.start}, .budget = &budget});
  };
  EXPECT_TRUE(commutes("draw if x == 1"));
  EXPECT_TRUE(commutes("move again_left if x == 17 { x -= 1; n -= 1 }"));
  EXPECT_FALSE(commutes("draw if x == 17 and n == 1"));
  EXPECT_FALSE(commutes("First wins if x == 17\nSecond wins if x == 3"));
  EXPECT_FALSE(commutes("move wait if x == 17 and n == 1 { n = 0 }"));
  EXPECT_FALSE(commutes("legal if x != 17"));
}

TEST_F(Dense, WidensEntriesForLongGamesAndManyMoves) {
  for (const char* text : {"state n: 0..999 = 999\nmove take(k in 1..2) { n -= k }\nmove wait if n == 998 { }",
                           "state n: 0..300 = 300\nmove take(k in 1..n) { n -= k }"}) {
    const Setting game(text);
    DenseTrial trial(game.instance, game.start, Quantity::remoteness, 2);
    EXPECT_EQ(trial.table({})->solve(), DenseResult::too_narrow);
    DenseSolver solver(trial.context.value(), false);
    ASSERT_TRUE(solver.solve(trial.starts, {}));
    EXPECT_EQ(trial.labels(*solver.table(), {&game.start, 1}),
              game.trial({.quantity = Quantity::remoteness}, graph::offer).engine().label({&game.start, 1}));
  }
}

TEST_F(Dense, GoesOnAfterAStopAndInSlices) {
  const Setting game(rook_ending, {{"n", 6}});
  DenseTrial trial(game.instance, game.start, Quantity::remoteness, 3);
  const auto whole = trial.table({});
  ASSERT_EQ(whole->solve(), DenseResult::solved);
  const std::map<Word, Word> expected = contents_of(*whole);

  // Once it has found `fewest_moves`, the un-moves are compiled while the first pass goes on.
  for (const Word fewest_moves : {0, 100}) {
    const auto stopped = trial.table({.fewest_moves = fewest_moves});
    int stops = 0;
    while (!within_effort(trial.budget, Slice::Checks{4 + stops}, [&] { stopped->solve(); })) ++stops;
    EXPECT_GT(stops, 3);
    EXPECT_TRUE(contents_of(*stopped) == expected);
  }
  EXPECT_EQ(trial.table({.fewest_moves = Word{1} << 40})->solve(), DenseResult::too_small);

  const test::Scratch scratch;
  const store::TableFiles files(scratch.path() + "/store", *game.instance, {"search", "test"}, trial.budget);
  store::WriteAccess access(files, nullptr);
  auto sliced = trial.table({.scratch = ScratchSpace{files, access}});
  ASSERT_EQ(sliced->solve(), DenseResult::solved);
  EXPECT_TRUE(contents_of(*sliced) == expected);
  sliced.reset();
  EXPECT_THAT(files.list(), testing::IsEmpty());
}

// A lone process takes a dense table for these 5 million moves, and ranks take tiers. Mate in 16 is OEIS A225552.
TEST_F(Dense, CountsAndStoresAsTiersDo) {
  const Setting game(rook_ending, {{"n", 8}});
  Route route{.purpose = Purpose::census, .quantity = Quantity::remoteness, .threads = 2};
  EXPECT_EQ(game.trial(route).engine().count(game.start).by_remoteness.size(), 33U);
  const test::Scratch scratch;
  route.store = scratch.path() + "/store";
  const std::string expected = game.trial(route).census();
  route.store.clear();
  cluster::run_as_threads(2, [&](cluster::World& world) {
    Route shared = route;
    shared.world = &world;
    EXPECT_EQ(game.trial(shared).census(), expected);
  });
  const std::string label = game.trial({.quantity = Quantity::remoteness, .store = scratch.path() + "/store"}).label();
  EXPECT_EQ(game.trial({.quantity = Quantity::remoteness}).label(), label);
  EXPECT_THAT(expected, testing::StartsWith(label));
}

}  // namespace
}  // namespace backsolve::search
