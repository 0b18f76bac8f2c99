// Labelled rows of integers, to which a short expression is fitted. They tell nothing of games.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/budget.hpp"
#include "lang/build.hpp"

namespace backsolve::learn {

struct Feature {
  lang::Expr expr;
  bool combines = true;    // false: it is only compared with constants and reduced, never mixed with other features
  bool parameter = false;  // it stays the same during a game, so it may serve in a modulus
  int cost = 1;            // its length in tokens; of two features that fit, the cheaper is taken
};

// List the smallest rows first. Features that leave 30 bits are not used.
struct Examples {
  std::vector<Feature> features;
  std::vector<std::vector<Int>> columns;  // columns[feature][row]
  std::vector<Int> labels;                // by row
  std::vector<Int> constants;             // numbers of the rules, which are tried as moduli and bounds
  // How many of the last rows lie further out than the rest. An expression with a case for those alone is rejected.
  std::size_t held = 0;
};

}  // namespace backsolve::learn
