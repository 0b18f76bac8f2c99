#include "engines/native/move_runner.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "lang/parse/parse.hpp"
#include "support/random_game.hpp"

namespace backsolve::native {
namespace {

using test::Family;
using test::RandomGame;

std::string or_error(const std::function<std::string()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    return error.describe();
  }
}

std::string spell_ending(const eval::Outcome& outcome) {
  return fmt::format("ends {} {}", static_cast<int>(outcome.winner), outcome.payoff);
}

// Both sides of a comparison, each as text.
struct Twins {
  explicit Twins(const std::shared_ptr<const eval::Instance>& instance, std::any* memo = nullptr)
      : interpreter(instance, budget),
        program(compile(instance, eval::Maps::all, memo, budget)),
        runner(program, budget) {}

  std::string spell_step(const std::optional<eval::Position>& position, const PackedStep& step) const {
    if (!position) return "nothing; ";
    return fmt::format("{} {} {} {}{}", describe(interpreter.rules(), *position), static_cast<int>(position->turn),
                       step.swapped, step.gain, step.ends_move ? "; " : " + ");
  }

  std::string spell_class(const eval::Position& position, PackedStep step) {
    const eval::Representative found = interpreter.representative(position, eval::Maps::all);
    step.swapped = found.swapped;
    return spell_step(found.position, step);
  }

  // With zeros after it, as the search keeps it.
  std::vector<Word> key_of(const eval::Position& position) const {
    std::vector<Word> key = program->codec.pack(position);
    key.push_back(0);
    return key;
  }

  std::optional<eval::Position> position_of(Packed packed) const {
    return packed.empty() ? std::nullopt : std::optional(program->codec.unpack(packed));
  }

  std::string interpreted(const eval::Position& position) {
    if (const auto outcome = interpreter.ending(position)) return spell_ending(*outcome);
    std::string text = fmt::format("{} moves: ", static_cast<int>(interpreter.mover(position)));
    for (const eval::Successor& move : interpreter.moves(position)) {
      interpreter.check_measure(position, move);
      if (move.splits && move.parts.empty()) text += spell_step(std::nullopt, {});
      if (!move.splits) text += spell_class(move.position, {.gain = move.gain});
      for (const eval::Position& part : move.parts) {
        text += spell_class(part, {.ends_move = &part == &move.parts.back()});
      }
    }
    return text;
  }

  std::string compiled(const eval::Position& position) {
    if (const auto outcome = runner.expand(key_of(position))) return spell_ending(*outcome);
    std::string text = fmt::format("{} moves: ", static_cast<int>(runner.mover()));
    const PackedSteps& steps = runner.steps();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      text += spell_step(position_of(steps.position(i)), steps[i]);
    }
    return text;
  }

  std::string interpreted_class(const eval::Position& position) { return spell_class(position, {}); }

  std::string compiled_class(const eval::Position& position) {
    const std::vector<Word> key = key_of(position);
    const MoveRunner::Class found = runner.representative(key);
    return spell_step(position_of(found.position), {.swapped = found.swapped});
  }

  std::string complaint(const eval::Position& position) {
    const auto of = [&](auto side) { return or_error([&] { return (this->*side)(position); }); };
    const std::string expected = of(&Twins::interpreted) + of(&Twins::interpreted_class);
    const std::string got = of(&Twins::compiled) + of(&Twins::compiled_class);
    if (got == expected) return "";
    return fmt::format("at {}\nexpected {}\ngot {}", describe(interpreter.rules(), position), expected, got);
  }

  std::string complaint(const RandomGame& game) {
    for (std::size_t index = 0; index < game.positions.size(); index += 1 + game.positions.size() / 200) {
      if (std::string text = complaint(game.positions[index]); !text.empty()) return text;
    }
    return "";
  }

  Budget budget;
  eval::Interpreter interpreter;
  std::shared_ptr<const CompiledRules> program;
  MoveRunner runner;
};

// Without faults, the compiled code must do all the work itself.
std::string compare_twins(const RandomGame& game, bool may_hand_over) {
  Twins twins(game.instance);
  const std::string complaint = twins.complaint(game);
  return complaint.empty() && !may_hand_over && twins.runner.handed_over() > 0 ? "it handed over" : complaint;
}

class MoveRunnerTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!jit::available()) GTEST_SKIP() << "backsolve was built without LLVM";
  }
};

TEST_F(MoveRunnerTest, AgreesWithTheInterpreterOnRandomGames) {
  for (const Family family : {Family::integers, Family::boards, Family::heaps, Family::lists}) {
    EXPECT_EQ(find_failure(family, 12, [](const RandomGame& game) { return compare_twins(game, false); }), "");
  }
  EXPECT_EQ(find_failure(Family::expressions, 40, [](const RandomGame& game) { return compare_twins(game, true); }),
            "");
}

TEST_F(MoveRunnerTest, KeepsListsApart) {
  const std::vector<std::string> bodies{
      "a[0] = 1; let c = a; a[1] = 2; b = [c, a]",
      "a[0] = 2; for x in a { a[1] = 0; a[2] = x }",
      "a[0] = 1; b[0] = a; a[0] = 2; b[1] = a[1:]; a[2] = 1",
      "b[0][0] = 2; a = b[0]; b[0][1] = 1; a[2] = 2; b[1] = b[0]; b[1][0] = 0",
      "a[1] = 2; a += [1]; let c = a; a[3] = 0; a = a[1:]; b[1] = c",
      "a[0] = 1; a[1], b[0] = 2, a; a[0], a[2] = b[0][1:]",
      "let c = [0, 1]; c[0] = 2; b = [c] * 2; c[1] = 2; b[0][1] = 0; b[1] += c; b[1] *= 2",
      "a[k] = 2; a = max(a, b[0]); b[1] = min(b); a[0] = 1",
      "b = [[(i + j) % 3 for i in 0..100 for j in k..k + 1 if i != j], sort(a + reverse(a))]",
      "b = sort(product([[2, 0], remove([1, 2, 0], k)]))[k:k + 2]; require [0, 1] in b or a < b[0]",
      "let c = [x for x in 0..20000]; a[k] = len(c + c + c) % 3; b[0] = [len(name(k)) % 3]",
      "part { a[0] = 1; a[1] = 2; b[0][k] = 2 }; a[2] = 1; part { a[k] += 1 }; require k < 2",
  };
  for (const std::string& body : bodies) {
    const std::optional<RandomGame> game = test::load_random_game(
        "state a: (0..2)[] = [0, 0, 0]\nstate b: (0..2)[2][] = [[0, 1, 0], [1]]\nstate left: 0..1 = 1\n"
        "move go(k in 0..2) if left > 0 { left = 0; " +
        body + " }");
    ASSERT_TRUE(game && !game->has_fault) << body;
    EXPECT_EQ(compare_twins(*game, false), "") << body;
  }
}

TEST_F(MoveRunnerTest, SortsAsTheMapsWould) {
  const std::string rules =
      "state a: nat[] = [3, 1, 2]\nstate b: nat[][] = [[2, 1], [1, 2], []]\n"
      "move one(i in 0..<len(a)) { a[i] -= 1 }\nmove other(r in 0..2, i in 0..<len(b[r])) { b[r][i] -= 1 }\n";
  for (const char* maps : {"symmetry { a = sort(a); b = sort(b) }",
                           "symmetry { a = sort(a) }\nsymmetry { b = sort(b) }", "symmetry { b[0] = sort(b[0]) }",
                           "symmetry { a = sort(b[0]) }", "symmetry { a = sort(a) }\nlegal if a[0] > 0"}) {
    EXPECT_EQ(compare_twins(test::load_random_game(rules + maps).value(), true), "") << maps;
  }
}

TEST_F(MoveRunnerTest, ChoosesTheSameSinkWhereMapsLeadToSeveral) {
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    std::string text = "state n: 0..59 = 0\nmove go { n += 1 }\n";
    for (int map = 0; map < 2; ++map) {
      text += "symmetry { n = [0";
      for (unsigned n = 1; n < 60; ++n) {
        text += fmt::format(", {}", random() % 3 == 0 ? n : n / 10 * 10 + random() % 10);
      }
      text += "][n] }\n";
    }
    EXPECT_EQ(compare_twins(test::load_random_game(text).value(), false), "") << text;
  }
}

std::shared_ptr<const eval::Instance> instance_of(const std::shared_ptr<const lang::Rules>& rules,
                                                  const eval::Given& given = {}) {
  Budget budget;
  return eval::instantiate(rules, given, budget);
}

TEST_F(MoveRunnerTest, LeavesFaultsAndVastListsToTheInterpreter) {
  const std::vector<std::string> games{
      "move go { n -= 1 }\nmeasure 5 - n",
      "move go { n = [1, 2][n] }",
      "move go { part { n = -1 }; n /= n - 3 }",
      "move go { n -= 1 }\nsymmetry { n -= 1 }",
      "move go { n = len(0..1e15) % 2 }",
      "move go { n -= 1 }\nsymmetry { n = (n + 1) % 600 }",
      "move go(k in [1, 0]) { n /= k }\nSecond wins if not stuck",
  };
  for (const std::string& text : games) {
    Twins twins(instance_of(lang::parse_rules("state n: nat = 3\n" + text, "test")));
    EXPECT_EQ(twins.complaint(twins.interpreter.start({})), "") << text;
    EXPECT_GT(twins.runner.handed_over(), 0U) << text;
  }
}

TEST_F(MoveRunnerTest, StopsAtTheTimeLimit) {
  Budget budget(Limits{.timeout = 0.01});
  const auto instance =
      instance_of(lang::parse_rules("state n: nat\nmove go(k in 1..1e18) if k < 0 { n = 0 }", "test"));
  const auto program = compile(instance, eval::Maps::all, nullptr, budget);
  MoveRunner runner(program, budget);
  EXPECT_NE(or_error([&] { return spell_ending(*runner.expand(program->codec.pack({{Value(1)}}))); }).find("time"),
            std::string::npos);
}

TEST_F(MoveRunnerTest, CompilesTwiceAtMostForManyParameters) {
  const auto rules = lang::parse_rules(
      "param most: nat\nparam more: nat[] = [most * 2]\nstate n: 0..most + 20 = 20\n"
      "move take(k in (1..most) + more) { n -= k }\nmove add { n += 3 }",
      "test");
  std::any memo;
  std::vector<EntryPoint*> entries;
  for (const Int most : {2, 2, 3, 4, 2}) {
    const auto instance = instance_of(rules, {{Value(most)}});
    Twins twins(instance, &memo);
    EXPECT_EQ(twins.complaint(twins.interpreter.start({})), "");
    entries.push_back(compile(instance, eval::Maps::all, &memo, twins.budget)->expand);
  }
  EXPECT_EQ(entries[0], entries[1]);
  EXPECT_EQ(entries[2], entries[4]);
}

}  // namespace
}  // namespace backsolve::native
