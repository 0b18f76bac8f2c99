// Finds a value that is the greatest, or the least, of a few short sums of words. So is a score where a player picks
// among a few plans.
#pragma once

#include <optional>
#include <span>

#include "formula/learn/fit/examples.hpp"

namespace backsolve::formula {

// Costs a look at a few rows for each pair of a word and a cheap one.
std::optional<lang::Expr> fit_extreme(const learn::Examples& words, std::span<const std::size_t> rows, Budget& budget);

}  // namespace backsolve::formula
