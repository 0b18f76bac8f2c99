// The trusted parts of a proof over lists, against the interpreter: the rules as terms, and the facts about them.
#include <gtest/gtest.h>

#include "eval/interpreter.hpp"
#include "formula/learn/check/sampler.hpp"
#include "proof/lists/guess/potentials.hpp"
#include "proof/lists/guess/side.hpp"
#include "proof/lists/lists.hpp"
#include "proof/lists/random_lists.hpp"

namespace backsolve::proof::lists {
namespace {

struct Translated {
  explicit Translated(const std::string& text)
      : posed(text),
        starts{posed.scope.fixed, posed.scope.free, posed.scope.given},
        theory(posed.budget),
        game(posed.context.rules, starts, theory, posed.budget),
        side(game, Player::first),
        evaluate(theory, posed.budget) {
    formula::StartSampler sampler(posed.context, posed.scope);
    for (int draw = 0; draw < 12; ++draw) {
      if (const auto start = sampler.draw(0, {5, draw % 2 == 0 ? 2 : 6})) drawn.push_back(*start);
    }
  }

  Point point_at(const formula::Start& start) const {
    Point point;
    for (const auto& [slot, unknown] : game.unknowns) point.set(theory, unknown, start.point()[slot]);
    return point;
  }

  // The lengths of `a` and the numbers from -1 to 7 cover every binder but a `product`.
  std::vector<Value> random_arguments(const formula::Start& start, Random& random) const {
    std::vector<Value> values;
    for (const Unknown& argument : side.arguments[0]) {
      const ir::Interval range = theory.terms.range(argument.number);
      std::vector<Int> picks(start.position.state[0].size());
      for (Int& pick : picks) pick = random.between(0, 1);
      const Int number = std::clamp(random.between(-1, 4), range.low, range.high);
      values.push_back(argument.value.list ? Value::list_of(picks) : Value(number));
    }
    return values;
  }

  test::ListGame posed;
  Starts starts;
  Theory theory;
  Game game;
  Side side;
  PointEvaluator evaluate;
  std::vector<formula::Start> drawn;
};

// The flags of a subset become its items.
std::vector<Value> as_played(Translated& it, std::vector<Value> arguments) {
  const Step& step = it.side.steps[0];
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!step.are_flags[i]) continue;
    const auto& [places, extent, keeps, item, order, seam] = *step.domains[i].list;
    std::vector<Int> items;
    for (Int place = 0; place < it.evaluate(extent); ++place) {
      if (arguments[i].int_at(static_cast<std::size_t>(place)) == 0 || it.evaluate.at(keeps, places.place, place) == 0)
        continue;
      items.push_back(it.evaluate.at(item.number, places.place, place));
    }
    arguments[i] = Value::list_of(items);
  }
  return arguments;
}

// Whether the move was offered.
bool compare_move(Translated& it, const formula::Start& start, const std::vector<Value>& arguments) {
  const Step& step = it.side.steps[0];
  Point point = it.point_at(start);
  for (std::size_t i = 0; i < arguments.size(); ++i) point.set(it.theory, it.side.arguments[0][i], arguments[i]);
  it.evaluate.move_to(point);
  EXPECT_EQ(it.evaluate(it.side.is_legal), 1);
  std::optional<eval::Successor> next;
  try {
    next = eval::Interpreter(start.instance, it.posed.budget).try_move(start.position, 0, as_played(it, arguments));
  } catch (const Error& error) {
    EXPECT_EQ(it.evaluate(step.fault), 1) << error.message;
    return false;
  }
  EXPECT_EQ(it.evaluate(step.offered), Int{next.has_value()});
  if (!next) return false;
  for (const auto& [slot, value] : step.after.frame) {
    EXPECT_EQ(it.evaluate.value_of(value), next->position.state[slot - it.game.rules.first_state]);
  }
  EXPECT_EQ(it.evaluate(step.after.turn), static_cast<Int>(next->position.turn));
  return true;
}

void compare_ending(Translated& it, const formula::Start& start) {
  eval::Interpreter interpreter(start.instance, it.posed.budget);
  const Point point = it.point_at(start);
  it.evaluate.move_to(point);
  try {
    const Ending& ending = interpreter.moves(start.position).empty() ? it.side.without_moves : it.side.with_moves;
    const std::optional<eval::Outcome> outcome = interpreter.ending(start.position);
    ASSERT_EQ(it.evaluate(ending.holds), Int{outcome.has_value()});
    EXPECT_TRUE(!outcome || it.evaluate(ending.winner) == static_cast<Int>(outcome->winner));
  } catch (const Error& error) {
    ASSERT_EQ(error.fault, Fault::rules);
  }
}

TEST(ListTerms, MeanWhatTheInterpreterDoes) {
  int offered = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(150); ++seed) {
    Random random(seed);
    const std::string text = test::random_list_rules(random);
    SCOPED_TRACE(text);
    Translated it(text);
    for (const formula::Start& start : it.drawn) {
      compare_ending(it, start);
      for (int move = 0; move < 5; ++move) offered += compare_move(it, start, it.random_arguments(start, random));
    }
  }
  EXPECT_GT(offered, 1000);
}

int compare_moves(Translated& it, Random& random) {
  int offered = 0;
  for (const formula::Start& start : it.drawn) {
    for (int move = 0; move < 8; ++move) offered += compare_move(it, start, it.random_arguments(start, random));
  }
  return offered;
}

TEST(ListTerms, MeanWhatTheInterpreterDoesWithRows) {
  int offered = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(60); ++seed) {
    Random random(seed);
    const std::string text = test::random_rules_of_rows(random);
    SCOPED_TRACE(text);
    Translated it(text);
    offered += compare_moves(it, random);
  }
  EXPECT_GT(offered, 300);
}

TEST(ListTerms, MeanWhatTheInterpreterDoesWithSubsets) {
  for (const std::string move : {
           "(some in subsets(0..<len(a))) { for j in some { a[j] -= 1 } }",
           "(some in subsets([j for j in 0..<len(a) if a[j] > 0])) { a = [a[j] + (j in some) for j in 0..<len(a)] }",
           "(some in subsets(sort(a))) if sum(some) % 2 == 0 { a = [len(some), max(some + [0])] }",
           "(k in 0..3, some in combinations(a, k)) { a += [sum(some)] }",
           "((i, j) in combinations([j for j in 0..<len(a) if a[j] != 1], 2)) { a[i] += a[j] }",
       }) {
    SCOPED_TRACE(move);
    Translated it("state a: nat[]\nmove play" + move);
    Random random(1);
    EXPECT_GT(compare_moves(it, random), 0);
  }
}

// The guard has sorted the list, and the move sorts nothing else.
TEST(ListTerms, SortFilteredAndJoinedListsByTheWhole) {
  for (const auto& [whole, after] : std::vector<std::pair<std::string, std::string>>{
           {"a", "[v - k for v in a if v > k]"},
           {"a", "[v for v in a if v <= a[i]]"},
           {"a", "[v for v in remove(a, i) if v != k]"},
           {"a + [v % 2 for v in a]", "remove(a, i) + [v % 2 for v in a]"},
           {"a + [v % 2 for v in a]", "a + remove([v % 2 for v in a], i)"},
           {"a + [v % 2 for v in a]", "remove(a, i) + remove([v % 2 for v in a], k)"},
       }) {
    SCOPED_TRACE(after);
    Translated it("state a: int[]\nmove play(i in 0..<len(a), k in 0..3) if sort(" + whole + ")[0] != 7 { a = sort(" +
                  after + "); a[0] += 0 }");
    Random random(1);
    EXPECT_GT(compare_moves(it, random), 0);
    EXPECT_EQ(it.theory.sortings.size(), 1U);
  }
}

// Each is sorted after a move, as the list before the move less a few items and with a few more.
TEST(ListTerms, SortWhatAMoveHasEdited) {
  const std::vector<std::string> edits{"a = remove(a, i)",         "a[i] = k",
                                       "a = a[:i] + a[i + 2:]",    "a = a[:i] + [k, a[i] - k] + a[i + 1:]",
                                       "a = [k] + a + [i]",        "a = remove(remove(a, i), k)",
                                       "a[i], a[k] = a[k] + 1, 0", "a = remove(a, i) + [k, k]"};
  for (const std::string& edit : edits) {
    for (const std::string view : {"a", "[v % 3 for v in a]", "[-v for v in a if v != 1]"}) {
      SCOPED_TRACE(edit + " " + view);
      Translated it("state a: int[]\nmove play(i in 0..<len(a), k in 0..3) { " + edit + "; a = sort(" + view + ") }");
      it.game.number(it.posed.parse("sort(" + view + ")[0]"), it.side.position);
      Random random(1);
      compare_moves(it, random);
      EXPECT_TRUE(it.theory.sortings.size() == 1 || edit.starts_with("a = [k]")) << it.theory.sortings.size();
    }
  }
}

// The arguments need not be those of a move: facts hold whatever the unknowns are. Gives how many there were.
std::size_t check_facts(const std::string& text, const std::string& fold, Random& random, bool is_thorough) {
  SCOPED_TRACE(text + fold);
  Translated it(text);
  std::vector<Point> points;
  for (const formula::Start& start : it.drawn) {
    Point& point = points.emplace_back(it.point_at(start));
    const std::vector<Value> arguments = it.random_arguments(start, random);
    for (std::size_t i = 0; i < arguments.size(); ++i) point.set(it.theory, it.side.arguments[0][i], arguments[i]);
  }
  if (points.empty()) return 0;
  std::vector<Term> stated;
  try {
    FoldFacts facts(it.theory);
    for (const Position* position : {&it.side.position, &it.side.steps[0].after}) {
      facts.define(it.game.number(it.posed.parse(fold), *position).value);
    }
    facts.add(guess_potentials(it.theory, it.evaluate, facts.symbols(), {{&points.back()}}, is_thorough));
    facts.add_promises();
    facts.instantiate();
    // Some of those on offer, at random, name the places of the next.
    std::vector<std::size_t> accepted(std::min<std::size_t>(facts.offers().size(), 8));
    for (std::size_t& index : accepted) index = random.below(facts.offers().size());
    facts.accept(accepted);
    facts.instantiate();
    stated = facts.stated();
    for (const Offer& offer : facts.offers()) stated.push_back(offer.fact);
  } catch (const Unsupported&) {
    return 0;
  }
  for (const Point& point : points) {
    it.evaluate.move_to(point);
    const auto broken = std::ranges::find_if(stated, [&](Term fact) { return it.evaluate(fact) != 1; });
    EXPECT_TRUE(broken == stated.end()) << ir::describe(it.theory.terms, *broken);
  }
  return stated.size();
}

TEST(ListFacts, HoldAtEveryPoint) {
  std::size_t checked = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(40); ++seed) {
    Random random(seed);
    const std::string text = test::random_list_rules(random);
    const std::string fold = test::random_fold(random);
    checked += check_facts(text, fold, random, seed % 4 == 0);
  }
  EXPECT_GT(checked, 1000U);
}

TEST(ListFacts, HoldOfRows) {
  std::size_t checked = 0;
  for (std::uint64_t seed = 0; seed < test::scaled(40); ++seed) {
    Random random(seed);
    const std::string text = test::random_rules_of_rows(random);
    const std::string fold = test::random_fold_of_rows(random);
    checked += check_facts(text, fold, random, seed % 4 == 0);
  }
  EXPECT_GT(checked, 1000U);
}

TEST(ListFacts, HoldOfCountsByValue) {
  Random random(1);
  for (const std::string edit : {"a += [k]", "a = remove(a, i)", "a[i] = k", "a = [v for v in a if v != k]"}) {
    for (const std::string fold : {"count(v not in a for v in 0..m)", "count(count(w == v for w in a) % 2 for v in a)",
                                   "count(v == m for v in a) + (m in a) + sort(a)[0]",
                                   "count(v > m for v in a) + count(v <= a[0] for v in a) + sort(a)[0]"}) {
      const std::string text =
          "state a: nat[]\nstate m: 0..4\nmove play(i in 0..<len(a), k in 0..3) { " + edit + " }\n";
      EXPECT_GT(check_facts(text, fold, random, false), 0U);
    }
  }
}

TEST(ListTerms, RefuseWhatTheyCannotSayExactly) {
  const auto refusal_of = [](const std::string& body) {
    test::ListGame posed("state a: nat[]\nmove play(i in 0..<len(a)) { " + body + " }");
    return refusal(posed.context.rules, {posed.scope.fixed, posed.scope.free, posed.scope.given}, posed.budget)
        .value_or("none");
  };
  EXPECT_EQ(refusal_of("a = sort(remove(a, i))"), "none");
  EXPECT_EQ(refusal_of("a = [lcm(gcd(a), 2)]"), "a proof for every length cannot take `gcd`");
  for (const std::string body :
       {"a = [sort(v % (w + 1) for v in a)[i] for w in a]", "a = [[v for v in a if v > 0][i]]",
        "for j in a { a[j] = 0 }", "for j in a { again }", "for j in 1..<len(a) { a[j] = a[j - 1] }",
        "let t = 0; for j in 0..<len(a) { t += a[j] * t }; a = [t]", "a = [v + w for v in a for w in a]", "a = a * 2",
        "a = [gcd(a)]", "require a < [1]", "part { a = a[:i] }"}) {
    EXPECT_NE(refusal_of(body), "none") << body;
  }
}

}  // namespace
}  // namespace backsolve::proof::lists
