// A random game's labels, as the solver gives them. Link `backsolve_solver`.
#pragma once

#include <vector>

#include "solver/oracle.hpp"
#include "support/random_game.hpp"

namespace backsolve::test {

// One for each of `game.positions`.
inline std::vector<Label> labels_with(const Options& options, const RandomGame& game, Quantity quantity) {
  solver::Oracle oracle(game.instance->rules, options);
  const eval::Given given;
  oracle.begin(solver::Asker::many);
  oracle.select(given);
  return oracle.label(game.positions, quantity);
}

}  // namespace backsolve::test
