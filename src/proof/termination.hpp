// Finds why play ends: a measure that every move lowers or, with cycles, a ranking that the winner can keep lowering.
// The search is not trusted. What it finds counts only once its obligations are proved.
#pragma once

#include <optional>
#include <vector>

#include "proof/decider.hpp"
#include "proof/obligations.hpp"

namespace backsolve::proof {

struct Termination {
  Descent descent;
  std::vector<Obligation> obligations;  // all proved
};

std::optional<Termination> prove_measure(Play& play, Decider& decider, Effort effort);

// By a measure, or else by rankings.
std::optional<Termination> prove_termination(Play& play, Decider& decider, Effort effort);

}  // namespace backsolve::proof
