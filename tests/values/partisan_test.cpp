// Canonical forms and partisan sums, against plain retrograde analysis of random games.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "backsolve/play.hpp"
#include "backsolve/render.hpp"
#include "backsolve/values.hpp"
#include "base/random.hpp"
#include "engines/partisan/local_forms.hpp"
#include "engines/partisan/partisan.hpp"
#include "ir/lower/lower.hpp"
#include "support/games.hpp"

namespace backsolve::test {
namespace {

constexpr Quantity canonical = Quantity::canonical;

std::string value_of(const Game& game, const std::vector<std::string>& settings, const Options& options = {}) {
  return Solver(game, options).solve(setup_with(game, settings), canonical).canonical->text;
}

// A heap game with `part`, and the same game with its heaps in a list and the players in either role.
struct HeapGames {
  explicit HeapGames(std::uint64_t seed) {
    Random random = Random::from_seed(seed);
    std::string with_parts = "players L, R\nstate n: nat\n";
    std::string as_list = "players L, R\nstate a, b: nat[]\n";
    for (Int move = random.between(2, 5); move > 0; --move) {
      const Int taken = random.between(1, 3);
      const Int modulus = random.between(2, 9);
      const bool splits = random.one_in(2);
      const char* const mover = move % 2 == 0 ? "L" : "R";
      with_parts += fmt::format("move m{0}(k in 0..{4}) by {1} if n >= {2} and n % {3} != 1 ", move, mover, taken,
                                modulus, splits ? "n / 3" : "0");
      with_parts += splits ? fmt::format("{{ part {{ n = k }}; part {{ n -= k + {} }} }}\n", taken)
                           : fmt::format("{{ n -= {} }}\n", taken);
      for (const char* name : {"a", "b"}) {
        as_list += fmt::format(
            "move {0}{1}(i in 0..<len({0}), k in 0..{5}) if (turn == {2}) == {6} and {0}[i] >= {3} and "
            "{0}[i] % {4} != 1 {{ {0} = sort(remove({0}, i) + [{7}{0}[i] - k - {3}]) }}\n",
            name, move, mover, taken, modulus, splits ? fmt::format("{}[i] / 3", name) : "0", *name == 'a',
            splits ? "k, " : "");
      }
    }
    parts = Game::parse(with_parts);
    list = Game::parse(as_list);
  }

  std::optional<Game> parts;
  std::optional<Game> list;  // the heaps of `b` are the negatives of those of `a`
};

TEST(Partisan, OutcomesOfSumsAndDifferencesAreThoseOfTheWholeGame) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    const HeapGames games(seed);
    SCOPED_TRACE(games.parts->text());
    Solver by_values(*games.parts);
    Solver whole(*games.list, {.engine = EngineKind::interpreter, .interactive = true});
    for (Int x = 0; x <= 7; ++x) {
      const Int y = (x * 3 + static_cast<Int>(seed)) % 6;
      const backsolve::Setup one = backsolve::Setup(*games.parts).set("n", Value(x));
      backsolve::Setup another = backsolve::Setup(*games.parts).set("n", Value(y));
      const Relation relation = compare(by_values, {one}, {another}).relation;
      for (const std::string turn : {"turn=L", "turn=R"}) {
        const auto winner = [&](const std::string& a, const std::string& b) {
          return whole.solve(setup_with(*games.list, {"a=" + a, "b=" + b, turn})).label.winner;
        };
        ASSERT_EQ(by_values.solve_sum({one, another.assign(turn)}).label.winner,
                  winner(fmt::format("[{},{}]", x, y), "[]"));
        const bool mover_loses =
            relation == Relation::equal || relation == (turn == "turn=L" ? Relation::less : Relation::greater);
        const Winner of_difference = winner(fmt::format("[{}]", x), fmt::format("[{}]", y));
        ASSERT_EQ(of_difference == Winner::first, mover_loses != (turn == "turn=L"));
      }
    }
  }
}

TEST(Partisan, TheValueOfASumIsTheSumOfTheValues) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    const HeapGames games(seed);
    Solver solver(*games.parts);
    const std::vector<Summand> terms{setup_with(*games.parts, {"n=6"}), value_of(*games.parts, {"n=5"})};
    ASSERT_EQ(solve_partisan_sum(solver, terms).canonical->text, value_of(*games.list, {"a=[5,6]", "b=[]"})) << seed;
    ASSERT_EQ(value_of(*games.list, {"a=[6]", "b=[6]"}), "0") << seed;
  }
}

TEST(Partisan, CompiledMovesGiveTheInterpretersValues) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const HeapGames games(seed);
    const auto agree = [](const Game& game, const std::vector<std::string>& settings) {
      return value_of(game, settings, {.engine = EngineKind::partisan}) ==
             value_of(game, settings, {.engine = EngineKind::interpreter});
    };
    EXPECT_TRUE(agree(*games.parts, {"n=12"})) << seed;
    EXPECT_TRUE(agree(*games.list, {"a=[4,5]", "b=[3]"})) << seed;
  }
}

// Each move marks two cells, and needs those to be blank and a third not to be the mover's.
TEST(Partisan, RegionsGiveTheInterpretersValues) {
  Random random = Random::from_seed(2);
  for (int game = 0; game < 30; ++game) {
    std::string rules = "state a: (0..2)[9] = [0] * 9\n";
    for (const int mark : {1, 2}) {
      const Int gap = random.between(0, 3);
      rules += fmt::format(
          "move m{0}(i in 0..<9 - {1}) by {2} if a[i] == 0 and a[i + {1}] == 0 and a[(i + {3}) % 9] != {0} "
          "{{ a[i] = {0}; a[i + {1}] = {0} }}\n",
          mark, gap, mark == 1 ? "First" : "Second", random.between(0, 8));
    }
    const Game placement = Game::parse(rules);
    ASSERT_EQ(value_of(placement, {}, {.engine = EngineKind::partisan}),
              value_of(placement, {}, {.engine = EngineKind::interpreter}))
        << rules;
  }
}

// Stones step, hop or capture, perhaps only beside some item, and each move leaves fewer stones or brings one forward.
TEST(Partisan, RegionsOfLocalMovesGiveTheInterpretersValues) {
  Random random = Random::from_seed(3);
  for (int game = 0; game < 30; ++game) {
    std::string rules = "state a: (0..2)[10]\n";
    for (int move = 0; move < 4; ++move) {
      const Int reach = random.between(1, 2);
      const Int met = random.between(0, 2);
      const Int beside = random.between(0, 3);
      rules += fmt::format(
          "move m{0}(i in 0..<10 - {1}) by {2} if a[i] == {3} and a[i + {1}] == {4} and (i == 0 or a[i - 1] != {5}) "
          "{{ a[i] = 0; a[i + {1}] = {6} }}\n",
          move, reach, move % 2 == 0 ? "First" : "Second", move % 2 + 1, met, beside, random.between(0, 2));
    }
    Budget budget;
    const auto instance = eval::instantiate(Game::parse(rules).rules(), {}, budget);
    const auto model = std::make_shared<const ir::Model>(std::get<ir::Model>(ir::lower(*instance, {}, budget)));
    partisan::Forms forms(budget);
    partisan::LocalForms by_regions(model, search::LocalMoves::of(*model, budget).value(), forms);
    partisan::Engine whole(instance, eval::Maps::none, partisan::MoveMethod::interpreted, forms);
    for (int board = 0; board < 6; ++board) {
      std::vector<Int> cells(10);
      for (Int& cell : cells) cell = random.between(0, 2);
      const eval::Position position{{Value::list_of(cells)}};
      ASSERT_EQ(by_regions.value_of(position), whole.value_of(position)) << rules;
    }
  }
}

// As one position it reaches far more than the memory holds.
TEST(Partisan, ABoardOfManyRegionsIsTheirSum) {
  const Game game = Game::load("clobber");
  const std::string row = R"("xoxoxo.xoxoxo.xoxoxo")";
  const std::string gap = R"("....................")";
  const std::string rest = R"("xoxoxo.xoxoxo.xo....")";
  const backsolve::Setup part = setup_with(game, {R"(board=["xoxoxo"])"});
  Solver solver(game, {.limits = {.memory = 512 << 20}});
  const backsolve::Setup whole = setup_with(game, {fmt::format("board=[{},{},{}]", row, gap, rest)});
  EXPECT_EQ(compare(solver, {whole}, {part, part, part, part, part, "*"}).relation, Relation::equal);
}

TEST(Partisan, ALongFormIsWholeOrMeetsTheLimit) {
  // The text of each form holds that of the one before it twice, while the forms stay few.
  const Game game = Game::parse(
      "state n: nat\nstate k: int = 0\nmove up by First { k += n; n -= 1 }\nmove down by Second { k -= n; n -= 1 }\n"
      "move spend by First if n == 0 and k > 0 { k -= 1 }\nmove repay by Second if n == 0 and k < 0 { k += 1 }");
  const std::string whole = value_of(game, {"n=17"});
  EXPECT_GT(whole.size(), 1U << 16);
  EXPECT_EQ(whole.back(), '}');
  EXPECT_EQ(value_of(game, {"n=17"}, {.brief_forms = true}), whole.substr(0, 1000) + "...");
  EXPECT_EQ(value_of(game, {"n=28"}, {.brief_forms = true}).size(), 1003U);
  EXPECT_EQ(error_from([&] { value_of(game, {"n=28"}, {.limits = {.memory = 256 << 20}}); }).fault, Fault::limit);
}

TEST(Partisan, AListOfIndependentItemsIsTheirSum) {
  const Game cakes = Game::parse(R"(
    param b, d: 1..
    state a: (1..)[][2] = [[b, d], [3, 2]]
    move cut(i in 0..<len(a), k in 1..<a[i][turn]) {
      let rest = a[i]
      rest[turn] -= k
      a[i][turn] = k
      a += [rest]
    })");
  EXPECT_EQ(value_of(cakes, {"b=2", "d=2"}), value_of(cakes, {"b=2", "d=2"}, {.engine = EngineKind::interpreter}));
  Solver solver(cakes);
  for (const auto& [b, winner] : {std::pair("b=32", Winner::first), std::pair("b=31", Winner::second)}) {
    const Solution solution = solver.solve(setup_with(cakes, {b, "d=20"}));
    EXPECT_EQ(solution.label.winner, winner);
    EXPECT_EQ(solution.method.engine, EngineKind::partisan);
  }
}

TEST(Partisan, KeysWidenForLargeNumbers) {
  const Game game = Game::parse("state a, b: nat\nmove m by First { a /= 1000; b += a }\nlegal if a > 0");
  EXPECT_EQ(value_of(game, {"a=1e18", "b=1e18"}, {.engine = EngineKind::partisan}), "6");
}

TEST(Partisan, AWinningMoveIsFoundInASumOfGamesAndValues) {
  const Game cake = Game::load("cutcake");
  Solver solver(cake);
  const std::vector<Summand> terms{setup_with(cake, {"rows=2", "columns=4"}),
                                   setup_with(Game::load("hackenbush"), {"edges=RL"}), "{1|-2}"};
  const Solution solution = solve_partisan_sum(solver, terms, true);
  EXPECT_EQ(solution.canonical->text, "+-3/2");
  EXPECT_EQ(solution.best_moves, std::vector<std::string>{"3: to 1"});
  EXPECT_EQ(solution.line->back().mover, Player::first);
  EXPECT_FALSE(solution.line_is_cut);
}

TEST(Partisan, AMatchIsPlayedInTheParts) {
  const Game cake = Game::load("cutcake");
  Solver solver(cake);
  Match match(solver, setup_with(cake, {"rows=4", "columns=7"}));
  EXPECT_EQ(match.outlook().winner, Winner::second);
  while (!match.result()) match.play_best();
  EXPECT_EQ(match.result(), Winner::second);
}

TEST(Partisan, AGameWithNoSuchValueIsRefusedAtItsLine) {
  for (const std::string line : {"draw if n == 1", "move twice { n -= 1; again }", "move earn { n -= 1; gain 1 }",
                                 "turn wins if stuck", "First wins if n == 1", "mover n % 2", "legal if n > turn",
                                 "move back by Second if n == 2 { n += 1 }", "Second wins if endless"}) {
    const Game game = Game::parse("state n: nat = 3\nmove take by First { n -= 1 }\n" + line);
    const Error error = error_from([&] { value_of(game, {}); });
    EXPECT_NE(error.message.find("the game has no canonical forms"), std::string::npos) << error.message;
    EXPECT_EQ(error.place.value_or(Place{}).line, 3U) << line;
  }
}

// Each position has the same alternating play as its image, but another value.
TEST(Partisan, AMapThatReadsTheTurnIsNotUsed) {
  const Game game = Game::parse(R"(
    state a, b: 0..3
    move left by First { a -= 1 }
    move right by Second { b -= 1 }
    symmetry { if turn == First and a == 0 { b = 0 } })");
  EXPECT_EQ(value_of(game, {"a=0", "b=3"}), "-3");
}

TEST(Partisan, OtherEnginesRefuseASum) {
  const Game cake = Game::load("cutcake");
  const backsolve::Setup setup = setup_with(cake, {"rows=2", "columns=2"});
  for (const EngineKind engine :
       {EngineKind::sweep, EngineKind::search, EngineKind::heaps, EngineKind::formula, EngineKind::misere}) {
    EXPECT_EQ(error_from([&] { Solver(cake, {.engine = engine}).solve(setup); }).fault, Fault::usage);
  }
  EXPECT_EQ(error_from([&] { Solver(cake).solve(setup, Quantity::grundy); }).fault, Fault::usage);
}

TEST(Partisan, LongPlayNeedsNoStackAndEndlessPlayMeetsTheLimit) {
  const Game game = Game::parse("state n: int\nmove take by First if n != 0 { n -= 1 }");
  EXPECT_EQ(value_of(game, {"n=100000"}), "100000");
  EXPECT_EQ(error_from([&] { value_of(game, {"n=-1"}, {.limits = {.memory = 64 << 20}}); }).fault, Fault::limit);
}

TEST(Partisan, TablesAndPicturesHoldTheForms) {
  const Game game = Game::load("domineering");
  Solver solver(game);
  std::string csv;
  write_table(game, solver.table(setup_with(game, {"h=2", "w=1..3"}), canonical), {.format = TableFormat::csv},
              [&](std::string_view piece) { csv += piece; });
  EXPECT_EQ(csv, "w,canonical\n1,1\n2,'+-1\n3,{2|-1/2}\n");
  const Solution solution = solver.solve(setup_with(game, {"h=2", "w=3"}), canonical);
  EXPECT_NE(thermograph_svg(*solution.canonical).find(">mean 3/4, temperature 5/4<"), std::string::npos);
  EXPECT_NE(to_json(game, solution).find(R"("canonical":"{2|-1/2}","outcome_class":"N")"), std::string::npos);
}

}  // namespace
}  // namespace backsolve::test
