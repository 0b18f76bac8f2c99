// Programs for seeded random games against the interpreter.
#include "base/random.hpp"
#include "base/text.hpp"
#include "solution/batch.hpp"
#include "support/random_game.hpp"
#include "support/random_scale.hpp"
#include "workbench/inputs/generator.hpp"

namespace backsolve::test {
namespace {

// Asks about the start alone, or about several of the positions that it reaches.
std::string block_for(const RandomGame& game, std::uint64_t seed) {
  const lang::Rules& rules = game.rules();
  const auto has = [&](Quantity quantity) { return std::ranges::count(game.quantities, quantity) > 0; };
  std::vector<std::string> queries{"winner", rules.scored ? "score" : "wins"};
  if (has(Quantity::grundy) && seed % 3 == 0) queries.emplace_back("grundy");
  if (has(Quantity::remoteness) && seed % 5 == 1) queries.emplace_back("remoteness");
  if (rules.mover) std::erase(queries, "wins");
  std::string block = "\ncontest {\n";
  for (std::size_t at = 0; at < game.positions.size();
       at += seed % 2 == 0 ? game.positions.size() : game.positions.size() / 5 + 1) {
    const eval::Position& position = game.positions[at];
    std::vector<std::string> settings;
    for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
      const lang::Variable& variable = rules.variables[slot];
      settings.push_back(variable.name + " = " +
                         eval::describe(rules, position.state[slot - rules.first_state], variable.shape));
    }
    if (!rules.mover) settings.push_back(fmt::format("turn = {}", static_cast<int>(position.turn)));
    for (const std::string& query : queries) block += fmt::format("  print {}({})\n", query, join(settings, ", "));
  }
  return block + "}\n";
}

TEST(SlowRandomPrograms, PrintWhatTheInterpreterDoes) {
  const std::uint64_t seeds = scaled(12);
  Batch batch;
  std::set<std::pair<Technique, bool>> techniques;
  for (const Family family : {Family::integers, Family::boards, Family::heaps, Family::lists, Family::expressions}) {
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const RandomGame random = random_game(family, seed);
      if (random.has_fault) continue;
      const Game game = Game::parse(random.text + block_for(random, seed));
      SCOPED_TRACE(game.text());
      try {
        const solution::Plan plan = seed % 4 < 3 && seed % 5 != 1 ? table_for(game) : hashed_table_for(game);
        if (plan.bytes > 1e7) continue;
        techniques.emplace(plan.technique, plan.table->is_hashed);
        batch.add(game, "", plan);
      } catch (const solution::Unfit&) {
        continue;
      }
    }
  }
  EXPECT_GE(batch.cases.size(), 2 * seeds);
  EXPECT_EQ(techniques.size(), 5U);
  batch.expect_right();
}

// Each `<<a|b>>` becomes one of its choices.
std::string drawn_from(std::string grammar, Random& rng) {
  for (std::size_t begin = 0; (begin = grammar.rfind("<<")) != std::string::npos;) {
    const std::size_t end = grammar.find(">>", begin);
    std::vector<std::string> choices{""};
    for (const char letter : grammar.substr(begin + 2, end - begin - 2)) {
      if (letter == '|') choices.emplace_back();
      if (letter != '|') choices.back() += letter;
    }
    grammar.replace(begin, end + 2 - begin, choices[rng.below(choices.size())]);
  }
  return grammar;
}

struct Method {
  Technique technique;
  const char* reduction;  // in the program's text
  const char* grammar;
};

constexpr Method methods[] = {
    {Technique::splitting, "", R"(
state b: bool[]
move put(i in 0..<len(b) - 1) if not b[i] and <<not b[i + 1]|(i == 0 or b[i - 1] == 0)|not any(b[j] for j in max(i - 2, 0)..i)>> {
  b[i] = 1; <<|if i % 3 == 0 { b[i + 1] = 1 }|for j in i..i + 1 { b[j] = true }>>
}
<<move lone(i in 0..<len(b)) if i % 4 == 0 and not b[i] { b[i] = 1 }|move far(i in 3..<len(b)) if b[i] != 1 and not b[i - 3] { b[i] = 1 }>>
contest { read t: 9..9; for _ in 1..t { read b: bool[2..9]; print grundy() } })"},
    {Technique::splitting, "", R"(
param words: text[]
state s: text
move erase(w in words, i in 0..len(s) - len(w)) if s[i:i + len(w)] == w <<|and i != 2>> { s = s[:i] + "_" * len(w) + s[i + len(w):] }
contest { read t: 9..9; for _ in 1..t { read s: ('a'..'b')[5..8], words: ('a'..'b')[3][1..<<2|3>>]; print winner() } })"},
    {Technique::splitting, "", R"(
state g: bool[3][3]
move put(r in 0..2, c in 0..1) if <<not g[r][c] and not g[r][c + 1]|g[r][c] == 0 and not g[2 - r][c]>> { g[r][c] = 1; <<|g[r][c + 1] = 1>> }
move down(r in 0..1, c in 0..2) if not g[r][c] and not g[r + 1][c] { g[r][c], g[r + 1][c] = 1, 1 }
contest { read t: 9..9; for _ in 1..t { read g: bool[3][3]; print wins(), grundy() } })"},
    {Technique::dijkstra, "buckets_of", R"(
players A, B
param arcs: nat[][3]
state at: nat
move go((u, v, c) in arcs) if <<u == at { at = v|u == at or v == at { at = u + v - at>>; <<gain turn == A ? c : -c }
A|gain turn == B ? c % 2 : 0 }
B>> wins if endless
<<|payoff at - 2 if at % 3 == 0>>
contest { read t: 9..9; for _ in 1..t { read at: 0..5, arcs: (0..5)[1..9][3]; if endless() { print winner() } else { print score() } } })"},
    {Technique::retrograde_analysis, "", R"(
param next: nat[]
state at: 0..5
move go(k in 0..1) if next[at] + k < 6 { at = next[at] + k }
<<|Second wins if endless|turn wins if at == 3>>
contest { read t: 9..9; for _ in 1..t { read at: 0..5, next: (0..7)[6]; print winner(), endless() } })"},
    {Technique::loops, "running_", R"(
state a: int[1..]
move <<merge(k in 2..len(a)) { gain sum(a[:k]); a = [sum(a[:k])] + a[k:] }|take(k in 1..<len(a)) { gain <<sum(a[:k])|count(x % 2 for x in a[k:])>>; a = a[k:] }>>
contest { read t: 1..9; for _ in 1..t { read a: (-9..9)[2..1e5]; print score() } })"},
    {Technique::memoised_search, "", R"(
state b: bool[]
move put(i in 0..<len(b) - 1) if not b[i] and (i == 0 or b[i - 1] == 0) { b[i] = <<1|true>> }
contest { read t: 9..9; for _ in 1..t { read b: bool[2..9]; print grundy() } })"},
};

TEST(RandomPrograms, OfEachMethodPrintWhatTheInterpreterDoes) {
  Batch batch;
  for (std::uint64_t seed = 0; seed < scaled(3); ++seed) {
    Random rng = Random::from_seed(seed);
    for (const Method& method : methods) {
      const Game game = Game::parse(drawn_from(method.grammar, rng));
      SCOPED_TRACE(game.text());
      Solver solver(game);
      const std::string input = workbench::InputGenerator(solver).random(seed, {.tests = 9, .size = 8}).text;
      try {
        const solution::Plan plan = method.technique == Technique::loops ? table_for(game) : hashed_table_for(game);
        EXPECT_EQ(plan.technique, method.technique);
        batch.add(game, input, plan);
        EXPECT_NE(batch.cases.back().cpp.find(method.reduction), std::string::npos) << batch.cases.back().cpp;
      } catch (const solution::Unfit& unfit) {
        ADD_FAILURE() << unfit.reason;
      }
    }
  }
  batch.expect_right();
}

// In each, a move may come up later, or outlast a mark, or be played twice.
TEST(Splitting, IsOnlyForMovesThatRuleEachOtherOut) {
  for (const char* move :
       {"if not b[i] and b[i + 1] { b[i] = 1 }", "if not b[i] { b[i] = 1; b[i + 1] = 0 }",
        "if b[i] + b[i + 1] < 2 and not b[i] { b[i] = 1 }", "if not b[i] { b[i + 1] = 1 }",
        "if not b[i] { b[i] = 1; if b[0] { b[i + 1] = 1 } }", "if not b[i] { b[i] = 2 }",
        "if not b[i] and (not b[0] or not b[i + 1]) { b[i] = 1 }", "if not b[i] { for j in i..<i { b[j] = 1 } }",
        "if not b[i] and count(b) != 2 { b[i] = 1 }", "if not b[i] { b[i] = 1; require not b[i + 1] }"}) {
    const Game game = Game::parse(
        fmt::format("state b: bool[4]\nmove put(i in 0..2) {}\ncontest {{ read b; print winner() }}", move));
    EXPECT_NE(hashed_table_for(game).technique, Technique::splitting) << move;
  }
}

}  // namespace
}  // namespace backsolve::test
