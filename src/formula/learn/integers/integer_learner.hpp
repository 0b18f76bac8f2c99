// Guesses a closed form from labelled positions, has it proved, and learns from each counterexample. It takes games
// whose state and free parameters are integers, or lists of a fixed length.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/learn/sample/problem.hpp"

namespace backsolve::learn {

struct Finding {
  // `proved`; `checked`, where it matches `matched` positions, those of a wider box than it was learned from among
  // them; `refuted`, only for a claim; or `unknown`, where nothing fits.
  Status status = Status::unknown;
  std::string reason;  // why it is not proved

  formula::FormulaTree formula;          // for the starts
  formula::CertificateTree certificate;  // this and `theorem`: with `proved`
  std::shared_ptr<const formula::Theorem> theorem;
  std::uint64_t matched = 0;
  std::uint64_t smallest = 0;  // so many of those are the smallest starts, with no gap
  bool matched_all = false;    // with `checked`: there are no other starts, so the formula is right
  Int reach = 0;               // the largest size of a free variable among the starts that were matched

  std::optional<eval::Given> counterexample;  // with `refuted`: a smallest start that breaks the claim
  std::vector<eval::Given> first_losses;      // with `unknown`: the smallest starts that the mover loses
};

// A claim is judged in place of a formula of our own, and says nothing of the parts that it lacks. The search is
// bounded by work, so the same problem gives the same finding. Throws what `Budget::check` throws.
Finding find(Problem& problem, const std::optional<formula::FormulaTree>& claim, proof::Effort most_effort);

}  // namespace backsolve::learn
