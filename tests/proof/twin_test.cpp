// The provers against the interpreter: on random expressions, and on the tables of random games.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "backsolve/error.hpp"
#include "base/arithmetic.hpp"
#include "engines/graph/graph.hpp"
#include "eval/interpreter.hpp"
#include "ir/evaluator.hpp"
#include "ir/lower/lower.hpp"
#include "lang/parse/parse.hpp"
#include "proof/claims.hpp"
#include "proof/decide/regular.hpp"
#include "proof/decide/smt.hpp"
#include "support/random_game.hpp"
#include "support/random_scale.hpp"

namespace backsolve::test {
namespace {

using ir::Term;
using proof::Goal;

// Random expressions over x, y and z. A pattern has `@` for an expression and `#` for a constant.
class Expressions {
 public:
  Expressions(std::uint64_t seed, std::vector<std::string> patterns) : random_(seed), patterns_(std::move(patterns)) {}

  Int between(Int low, Int high) {
    return low + static_cast<Int>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }

  std::string make(int depth) {
    if (depth == 0) return std::string(1, "xxyyz"[between(0, 4)]);
    std::string text = "(";
    for (const char part : patterns_[random_() % patterns_.size()]) {
      text += part == '@'   ? make(static_cast<int>(between(0, depth - 1)))
              : part == '#' ? fmt::format("({})", between(0, 9) == 0 ? between(-300, 300) : between(-7, 7))
                            : std::string(1, part);
    }
    return text + ")";
  }

 private:
  std::mt19937_64 random_;
  std::vector<std::string> patterns_;
};

std::vector<std::string> linear_and(std::vector<std::string> patterns) {
  for (const char* pattern : {"@ + @", "@ - @", "@ + #", "# * @", "@ / #", "@ % #", "abs(@)", "min(@, @)", "max(@, #)",
                              "@ < @", "@ == @", "@ >= #", "@ > # ? @ : @", "@ and @", "not @"}) {
    patterns.emplace_back(pattern);
  }
  return patterns;
}

const std::vector<std::string> on_bits{
    "@ ^ @", "@ & @", "@ | @", "~@", "@ >> 2", "@ << 1", "popcount(@) == 2", "bit_length(@) % 3", "@ % 7 ^ @ % 12"};
const std::vector<std::string> curved{
    "@ * @",     "@ / @",    "@ % @",         "@ % z",       "@ / z",
    "gcd(@, @)", "isqrt(@)", "is_prime(@)",   "popcount(@)", "bit_length(@)",
    "@ ** 2",    "2 ** z",   "@ << z",        "@ >> z",      "[4, -1, 7][@ % 4]",
    "@ ^ @",     "@ & @",    "@ % 9 | @ % 5", "@ % # ^ z",   "[[1], [2, 3]][@ % 2][z]"};

// One expression at one position, and the goal that its term and its errors are there what the interpreter says.
struct Sample {
  Sample(Expressions& source, int depth, Int reach)
      : text(source.make(depth)), claim({.rules = "state x: int; state y: nat; state z: -3..5", .mover_wins = "0"}) {
    const std::vector<Int> cells{source.between(-reach, reach), source.between(0, reach), source.between(-3, 5)};
    ir::Terms& terms = claim.model.terms;
    const ir::Checked lowered = claim.phrase(text);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      here = terms.both(here, terms.equal(claim.model.cells[cell].term, terms.constant(cells[cell])));
    }
    const auto& rules = claim.model.rules;
    eval::Interpreter interpreter(eval::instantiate(rules, {}, claim.budget), claim.budget);
    try {
      const Value value = interpreter.evaluate(lang::parse_phrase(*rules, text, "", lang::PhraseScope::position),
                                               ir::position_of(claim.model, cells, Player::first));
      agrees =
          terms.both(terms.negation(lowered.faults.error), terms.equal(lowered.value, terms.constant(value.number())));
    } catch (const Error&) {
      if (ir::evaluate(terms, lowered.faults.overflow, cells) == 0) agrees = lowered.faults.error;
    }
    text += fmt::format(" at x={} y={} z={}", cells[0], cells[1], cells[2]);
  }

  Goal that_it_agrees() { return {claim.model.terms.both(here, claim.model.terms.negation(agrees))}; }
  Goal that_it_differs() { return {claim.model.terms.both(here, agrees)}; }

  std::string text;
  LoweredClaim claim;
  Term here = ir::one;
  Term agrees = ir::one;
};

// Gives the share of samples that the automata settle.
double compare_automata(const std::vector<std::string>& patterns, std::uint64_t count, Int reach) {
  std::uint64_t settled = 0;
  for (std::uint64_t seed = 0; seed < scaled(count); ++seed) {
    Expressions source(seed, patterns);
    Sample sample(source, 3, seed % 2 == 0 ? 12 : reach);
    const Goal agrees = sample.that_it_agrees();
    const Goal differs = sample.that_it_differs();
    const ir::Terms& terms = sample.claim.model.terms;
    proof::RegularProver prover(terms, sample.claim.budget, proof::system_for(terms, proof::conditions_in(agrees)));
    const Status status = prover.decide(agrees, 2'000'000).answer.status;
    EXPECT_NE(status, Status::refuted) << sample.text;
    if (status != Status::proved) continue;
    EXPECT_NE(prover.decide(differs, 2'000'000).answer.status, Status::proved) << sample.text;
    ++settled;
  }
  return static_cast<double>(settled) / static_cast<double>(scaled(count));
}

TEST(ProofTwin, AutomataAgreeOnLinearTermsAndBits) { EXPECT_GT(compare_automata(linear_and(on_bits), 300, 5000), 0.7); }

TEST(ProofTwin, AutomataAgreeOnTheDigitsOfABase) {
  EXPECT_GT(compare_automata(linear_and({"digit_count(@, 3) % 2", "digit_count(@, 3) <= 4"}), 100, 5000), 0.7);
  EXPECT_GT(
      compare_automata(linear_and({"digit_count(y, 10) % 3", "digit_count(@, z)", "bit_length(y) % 2"}), 60, 5000),
      0.3);
}

TEST(ProofTwin, AutomataAgreeOnFibonacciDigits) {
  EXPECT_GT(compare_automata(linear_and({"least_fibonacci(@)", "least_fibonacci(y) - @"}), 100, 5000), 0.7);
}

TEST(ProofTwin, AutomataAgreeOnOtherFunctions) { EXPECT_GT(compare_automata(linear_and(curved), 200, 100), 0.5); }

TEST(ProofTwin, AutomataAgreeOnBeattySequences) {
  for (const int square : {5, 45, 2, 8, 13, 3, 12, 21}) {
    const std::vector<std::string> patterns{
        fmt::format("isqrt({} * y * y) - x", square), fmt::format("isqrt({} * (y + #) ** 2) / #", square),
        fmt::format("isqrt({} * x ** 2) % #", square), fmt::format("isqrt({} * (y / 2) ** 2) < @", square)};
    EXPECT_GT(compare_automata(patterns, 10, 300), 0.1) << square;
  }
}

// With many digits, only the plainest terms are quick.
TEST(ProofTwin, AutomataKnowTheRootsOfEveryField) {
  for (const int square : {2, 3, 5, 10, 13, 15, 17, 21, 29, 53}) {
    LoweredClaim claim({.rules = "state y: nat", .mover_wins = "0"});
    std::string statement = "true";
    for (const Int y : {0, 1, 2, 7, 8, 55, 57, 63, 64, 999, 123'456'789}) {
      statement += fmt::format(" and (y != {} or isqrt({} * y * y) == {})", y, square, integer_sqrt(square * y * y));
    }
    const Goal goal{claim.phrase("not (" + statement + ")").value};
    const ir::Terms& terms = claim.model.terms;
    proof::RegularProver prover(terms, claim.budget, proof::system_for(terms, proof::conditions_in(goal)));
    EXPECT_EQ(prover.decide(goal, 200'000'000).answer.status, Status::proved) << square;
  }
}

TEST(ProofTwin, SmtLibAgreesOnEveryFunction) {
  Budget budget;
  proof::Z3Session z3(budget);
  std::uint64_t settled = 0;
  for (std::uint64_t seed = 0; seed < scaled(150); ++seed) {
    Expressions source(seed, linear_and(curved));
    Sample sample(source, 2, 40);
    for (const bool agrees : {true, false}) {
      const proof::NegatedGoal negated_goal =
          proof::SmtWriter(sample.claim.model.terms)
              .negated_goal(agrees ? sample.that_it_agrees() : sample.that_it_differs());
      const std::string script =
          negated_goal.commands + negated_goal.facts + proof::ProductFacts().assertions(negated_goal.products);
      using Word = proof::Z3Session::Word;
      const Word word = z3.check(proof::preamble(script, proof::Meaning::whole) + script, {}, 20'000,
                                 proof::Z3Session::Arithmetic::usual)
                            .word;
      EXPECT_NE(word, agrees ? Word::sat : Word::unsat) << sample.text;
      settled += agrees && word == Word::unsat;
    }
  }
  EXPECT_GT(settled, scaled(115));
}

// "For all y and z there is an x", by automata, by Z3's rules for x, and by trying every value.
TEST(ProofTwin, BothProversAgreeOnChoices) {
  std::array<int, 2> outcomes{};
  for (std::uint64_t seed = 0; seed < scaled(60); ++seed) {
    Expressions source(seed, linear_and({"@ % z", "@ * z"}));
    const std::string text = source.make(2) + (seed % 2 == 0 ? " == " : " > ") + source.make(2);
    LoweredClaim claim({.rules = "state x: -20..20; state y: 0..9; state z: 1..3", .mover_wins = "0"});
    const ir::Terms& terms = claim.model.terms;
    const Goal goal{.wanted = {{{claim.model.cells[0].term}, claim.phrase(text).value}}};
    const auto has_choice = [&](Int y, Int z) {
      ir::Evaluator condition(terms, {&goal.wanted[0].condition, 1});
      bool found = false;
      for (Int x = -20; x <= 20 && !found; ++x) {
        condition.run(std::array{x, y, z});
        found = condition[0] != 0;
      }
      return found;
    };
    bool holds = true;
    for (Int code = 0; code < 30; ++code) holds &= has_choice(code / 3, code % 3 + 1);
    for (const proof::Answer& answer :
         {proof::RegularProver(terms, claim.budget, proof::binary_system).decide(goal, 2'000'000).answer,
          proof::SmtProver(claim.model.terms, claim.budget).decide(goal, 200'000)}) {
      if (answer.status == Status::unknown) continue;
      EXPECT_EQ(answer.status == Status::proved, holds) << text;
      EXPECT_TRUE(holds || !has_choice(answer.point.at(1), answer.point.at(2))) << text;
      ++outcomes[holds];
    }
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 20);
}

// All that the position reaches, itself first. Nothing if that is over `most`.
std::vector<eval::Position> closure_of(eval::Interpreter& interpreter, const eval::Position& start, std::size_t most) {
  std::vector<eval::Position> found{start};
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (interpreter.ending(found[index])) continue;
    for (const eval::Successor& move : interpreter.moves(found[index])) {
      for (const eval::Position& next : move.splits ? move.parts : std::vector{move.position}) {
        if (std::find(found.begin(), found.end(), next) == found.end()) found.push_back(next);
      }
      if (found.size() > most) return {};
    }
  }
  return found;
}

// A part of the game that no move leaves, and whose table makes a short formula.
std::vector<eval::Position> endgame_of(const RandomGame& game, Budget& budget) {
  eval::Interpreter interpreter(game.instance, budget);
  std::vector<eval::Position> largest;
  for (std::size_t index = 0; index < game.positions.size(); index += game.positions.size() / 12 + 1) {
    std::vector<eval::Position> closure = closure_of(interpreter, game.positions[index], 24);
    if (closure.size() > largest.size()) largest = std::move(closure);
  }
  return largest;
}

// The certificate that lists the positions with their labels.
proof::Certificate table_of(ir::Model& model, const std::vector<eval::Position>& positions, Quantity quantity,
                            const std::vector<Label>& labels) {
  ir::Terms& terms = model.terms;
  proof::Certificate table{.quantity = quantity, .invariant = ir::zero};
  for (std::size_t index = 0; index < labels.size(); ++index) {
    std::vector<Int> values;
    ir::flatten(model, positions[index], values);
    Term here = terms.equal(model.turn, terms.constant(values[model.cells.size()]));
    for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
      here = terms.both(here, terms.equal(model.cells[cell].term, terms.constant(values[cell])));
    }
    if (index == 0) table.start = here;
    table.invariant = terms.either(table.invariant, here);
    table.value = terms.select(here, terms.constant(labels[index].number), table.value);
    const auto winner = static_cast<std::size_t>(labels[index].winner);
    if (winner < 2) table.wins[winner] = terms.either(table.wins[winner], here);
  }
  return table;
}

// The true table is never refuted, and with one label changed it is never proved.
std::string check_tables(const RandomGame& game, int& proved) {
  Budget budget;
  auto lowered = ir::lower(*game.instance, {.like = game.start()}, budget);
  ir::Model* model = std::get_if<ir::Model>(&lowered);
  if (model == nullptr || game.has_fault || model->cells.size() > 5) return "";
  const std::vector<eval::Position> positions = endgame_of(game, budget);
  if (positions.empty()) return "";
  for (const Quantity quantity : game.quantities) {
    if (quantity == Quantity::remoteness) continue;
    const engine::Job job{.instance = game.instance,
                          .quantity = quantity,
                          .purpose = engine::Purpose::many,
                          .starts = positions,
                          .maps = eval::Maps::none,
                          .budget = &budget};
    const std::vector<Label> labels = std::get<engine::Plan>(graph::offer(job)).start()->label(positions);
    const auto prove = [&](const std::vector<Label>& claimed) {
      return proof::prove(*model, table_of(*model, positions, quantity, claimed), budget, proof::Effort::brief);
    };
    const proof::Result truth = prove(labels);
    if (truth.status == Status::refuted) {
      return fmt::format("the true {} is refuted: {}", name_of(quantity), truth.reason);
    }
    proved += truth.status == Status::proved;
    for (std::size_t index = 0; index < labels.size(); index += labels.size() / 4 + 1) {
      std::vector<Label> wrong = labels;
      wrong[index] = {static_cast<Winner>((static_cast<std::size_t>(labels[index].winner) + 1 + index % 2) % 3),
                      labels[index].number + (index % 2 == 0 ? 1 : -1)};
      if (prove(wrong).status == Status::proved) return fmt::format("a wrong {} is proved", name_of(quantity));
    }
  }
  return "";
}

TEST(ProofTwin, TablesOfRandomGames) {
  for (const Family family : {Family::integers, Family::boards, Family::heaps, Family::lists}) {
    int proved = 0;
    EXPECT_EQ(find_failure(family, 20, [&](const RandomGame& game) { return check_tables(game, proved); }), "");
    EXPECT_GT(proved, 3) << static_cast<int>(family);
  }
}

}  // namespace
}  // namespace backsolve::test
