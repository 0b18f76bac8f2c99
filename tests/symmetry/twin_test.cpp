// The proofs of maps against the interpreter, on random games.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/effort.hpp"
#include "base/random.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "ir/lower/lower.hpp"
#include "proof/decide/goal.hpp"
#include "support/labels.hpp"
#include "symmetry/bit_blaster.hpp"
#include "verify/verify.hpp"

namespace backsolve::test {
namespace {

// Where a diagram says that a term has one value and no other, the evaluator must give that value.
std::string blasting_differs(const RandomGame& game, int& compared) {
  Budget budget;
  auto lowered = ir::lower(*game.instance, {.like = game.start()}, budget);
  auto* model = std::get_if<ir::Model>(&lowered);
  if (model == nullptr) return "";
  ir::Terms& terms = model->terms;
  std::vector<ir::Term> roots;
  for (const ir::Transition& transition : model->transitions) roots.push_back(transition.guard);
  for (const ir::Ending& ending : model->endings) roots.push_back(ending.condition);
  std::int64_t steps = 5'000'000;
  symmetry::BddManager manager(budget, steps);
  symmetry::BitBlaster blaster(terms, manager, symmetry::BitBlaster::Connectives::exact, terms.size() % 2 == 0);
  proof::Assignment point;
  ir::flatten(*model, game.positions.back(), point);
  const proof::Assignment origin = proof::origin(terms);
  std::copy(origin.begin() + std::ssize(model->cells), origin.end(), point.begin() + std::ssize(model->cells));
  try {
    symmetry::Bdd here = symmetry::Bdd::always;
    for (const ir::Term variable : ir::variables_in(terms, roots)) {
      const ir::Term is_set = terms.equal(variable, terms.constant(point[terms.variable_index(variable)]));
      here = manager.both(here, blaster.condition(is_set));
    }
    for (const ir::Term term : ir::reachable(terms, roots)) {
      if (!proof::stays_exact(terms, {&term, 1}, point)) continue;
      const ir::Term is_right = terms.equal(term, terms.constant(ir::evaluate(terms, term, point)));
      const symmetry::Bdd right = manager.both(here, blaster.condition(is_right));
      if (right == symmetry::Bdd::never || (right != here && !blaster.abstracted_arithmetic())) {
        return "the diagram is wrong for " + ir::describe(terms, term);
      }
      compared += right == here ? 1 : 0;
    }
  } catch (const symmetry::DiagramTooLarge&) {
  }
  return "";
}

TEST(BitBlaster, AgreesWithTheEvaluator) {
  int compared = 0;
  EXPECT_EQ(find_failure(Family::expressions, 80, [&](const RandomGame& it) { return blasting_differs(it, compared); }),
            "");
  EXPECT_GT(compared, 1000);
}

// A line that may break the game's maps at one position, or a map that may be false.
std::string damage(const RandomGame& game, Random& rng) {
  const lang::Rules& rules = game.rules();
  const std::size_t variable = rng.below(game.start().state.size());
  const lang::Variable& declared = rules.variables[rules.first_state + variable];
  const eval::Position& chosen = game.positions[rng.below(game.positions.size())];
  const std::string is_there =
      fmt::format("{} == {}", declared.name, eval::describe(rules, chosen.state[variable], declared.shape));
  if (!rules.symmetries.empty() && rng.one_in(2)) {
    const char* winner = rules.no_grundy ? "turn wins" : "opponent wins";
    return rng.one_in(2) ? fmt::format("legal if not ({})", is_there)
                         : fmt::format("{} if {}", rules.scored ? "payoff 7" : winner, is_there);
  }
  const std::string& other = rules.variables[rules.first_state].name;
  const std::vector<std::string_view> of_lists{"{0} = sort({0})", "{0} = reverse({0})", "{0} = {0}[1:] + {0}[:1]",
                                               "{0} = reverse({0}); turn = opponent", "if {2} {{ {0} = sort({0}) }}"};
  const std::vector<std::string_view> of_numbers{"{0}, {1} = {1}, {0}", "turn = opponent", "if {2} {{ {0} /= 2 }}",
                                                 "if {0} > {1} {{ {0}, {1} = {1}, {0} }}"};
  const std::vector<std::string_view>& bodies = declared.shape.depth > 0 ? of_lists : of_numbers;
  return "symmetry { " + fmt::format(fmt::runtime(bodies[rng.below(bodies.size())]), declared.name, other, is_there) +
         " }";
}

struct Tally {
  int proved = 0;
  int refuted = 0;
};

std::string gives_a_wrong_value(const RandomGame& sound, Tally& tally) {
  Random rng(sound.text.size());
  const std::string line = damage(sound, rng);
  const std::optional<RandomGame> game = load_random_game(sound.text + "\n" + line);
  if (!game || game->has_fault) return "";
  Budget budget;
  eval::Interpreter interpreter(game->instance, budget);
  bool is_false = false;
  const eval::Maps maps = game->rules().endless_winner ? eval::Maps::keeping_turn : eval::Maps::all;
  try {
    // A false map may lead to infinitely many positions.
    if (!within_effort(budget, Slice::Checks{500},
                       [&] { verify::check_maps(interpreter, game->start(), maps, budget); })) {
      return "";
    }
  } catch (const Error&) {
    is_false = true;
  }
  try {
    symmetry::MapProver prover(game->instance->rules, budget);
    const bool is_proved = prover.verdict(interpreter, game->start(), eval::Maps::all).proved == eval::Maps::all;
    if (is_proved && is_false) return "a false map is proved, after " + line;
    tally.proved += is_proved ? 1 : 0;
    const Quantity quantity = game->quantities.back();
    const std::vector<Label> labels = labels_with({.engine = EngineKind::interpreter}, *game, quantity);
    if (labels != labels_with({.engine = EngineKind::interpreter, .symmetry = false}, *game, quantity)) {
      return "a value is wrong, after " + line;
    }
  } catch (const Error& error) {
    if (!is_false) return fmt::format("a true map is refuted, after {}: {}", line, error.message);
    ++tally.refuted;
  }
  return "";
}

TEST(SlowBrokenMaps, NeverGiveAWrongValue) {
  Tally tally;
  for (const Family family : {Family::boards, Family::lists, Family::integers}) {
    EXPECT_EQ(find_failure(family, 100, [&](const RandomGame& it) { return gives_a_wrong_value(it, tally); }), "");
  }
  EXPECT_GT(tally.proved, 30);
  EXPECT_GT(tally.refuted, 30);
}

}  // namespace
}  // namespace backsolve::test
