// A formula with the terms that its own text lowers to, so that what is tried and proved is what is printed.
#pragma once

#include <optional>

#include "guess/box.hpp"
#include "guess/vocabulary.hpp"

namespace backsolve::guess {

struct Law {
  Formula formula;
  bool is_claim = false;    // it says nothing of draws unless it names them
  bool is_lowered = false;  // if not, it has no terms, and can be tried but not proved
  std::optional<ir::Term> when;
  std::optional<ir::Term> draw;
  std::optional<ir::Term> value;
  ir::Faults faults;
};

Law law_of(Problem& problem, const Formula& formula, bool is_claim = false);
// For a formula of our own. Nothing where it calls a function that a `def` of the rules hides, with other arguments.
std::optional<Law> own_law_of(Problem& problem, const Formula& formula);

enum class Prospect : std::uint8_t {
  none,  // it is not lowered, or holds only for 64-bit numbers
  slim,  // it has products or functions that the prover knows little of
  fair,
};

// Of a proof.
Prospect prospect_of(const ir::Terms& terms, const Law& law);

// The same with the players' roles changed.
Formula mirrored(const Formula& formula, Quantity quantity);

// Holds where the law raises no error and gives this label: a `Winner`, or a value.
ir::Term agreement(ir::Terms& terms, const Law& law, ir::Term label);

// The first row that the law gets wrong. One in which it overflows counts only if its exact value can be told.
std::optional<std::size_t> first_misfit(Problem& problem, const Law& law, const Sample& sample);
// Removes the points that would not count, and gives their number.
std::size_t erase_untried(const Problem& problem, const Law& law, std::vector<Point>& points);

// How a law is to be learned.
struct Lesson {
  std::vector<std::size_t> variables;  // those that it may read
  Quantity quantity = Quantity::outcome;
  Tier richest = Tier::rich;
  std::uint64_t steps = 0;
};

std::optional<Law> learn_law(Problem& problem, const Sample& sample, const Lesson& lesson);

}  // namespace backsolve::guess
