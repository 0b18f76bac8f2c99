// Finds how much of each variable the rules of play can tell: perhaps only a remainder, or how it compares with
// numbers.
#pragma once

#include <map>
#include <optional>

#include "reduce/analysis/intervals.hpp"

namespace backsolve::reduce {

// Two integers are alike if they are equal, or if both are at least `threshold` and they differ by a multiple of the
// modulus. Two lists are alike if their items are.
struct Congruence {
  Int threshold = no_low;
  Int modulus = 1;
  std::optional<Slot> factor;  // a positive parameter, by which the modulus is multiplied

  bool is_equality() const { return threshold == no_high; }
  friend bool operator==(const Congruence&, const Congruence&) = default;
};

// By slot; a variable that is left out is never read. From legal positions whose variables are alike, the same moves
// are offered, they gain the same and lead to positions that are alike, and the endings agree. `rules` are simplified.
std::map<Slot, Congruence> find_congruences(const Rules& rules, const Intervals& intervals);

}  // namespace backsolve::reduce
