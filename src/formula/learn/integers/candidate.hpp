// A formula with the terms that it lowers to.
#pragma once

#include <optional>

#include "formula/learn/fit/vocabulary.hpp"
#include "formula/learn/sample/box.hpp"

namespace backsolve::learn {

struct Candidate {
  formula::FormulaTree formula;
  bool is_claim = false;    // it says nothing of draws unless it names them
  bool is_lowered = false;  // if not, it has no terms, and can be tried but not proved
  std::optional<ir::Term> when;
  std::optional<ir::Term> draw;
  std::optional<ir::Term> value;
  ir::Faults faults;
};

Candidate candidate_of(Problem& problem, const formula::FormulaTree& formula, bool is_claim = false);
// For a formula of our own, as it is printed. Nothing where that text is no expression.
std::optional<Candidate> own_candidate_of(Problem& problem, const formula::FormulaTree& formula);

enum class ProofChance : std::uint8_t {
  none,  // it is not lowered, or holds only for 64-bit numbers
  slim,  // it has products or functions that the prover knows little of
  fair,
};

// Of a proof.
ProofChance proof_chance_of(const ir::Terms& terms, const Candidate& candidate);

// Holds where the candidate raises no error and gives this label: a `Winner`, or a value.
ir::Term agreement(ir::Terms& terms, const Candidate& candidate, ir::Term label);

// The first row that the candidate gets wrong. One in which it overflows counts only if its exact value can be told.
std::optional<std::size_t> first_misfit(Problem& problem, const Candidate& candidate, const Sample& sample);
// Removes the points that would not count, and gives their number.
std::size_t erase_untried(const Problem& problem, const Candidate& candidate, std::vector<Point>& points);

// How a candidate is to be learned.
struct FitOptions {
  std::vector<std::size_t> variables;  // those that it may read
  Quantity quantity = Quantity::outcome;
  Richness richest = Richness::rich;
  std::uint64_t steps = 0;
};

std::optional<Candidate> learn_candidate(Problem& problem, const Sample& sample, const FitOptions& options);

}  // namespace backsolve::learn
