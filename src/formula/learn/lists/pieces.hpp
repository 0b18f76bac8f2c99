// Finds a value by cases: a test of the game's integers for each, and a weighted sum of words for what it gives.
#pragma once

#include <optional>
#include <span>

#include "formula/learn/fit/examples.hpp"

namespace backsolve::formula {

// Costs a few thousand passes over a sample of the rows.
std::optional<lang::Expr> fit_pieces(const learn::Examples& words, std::span<const std::size_t> rows, Budget& budget);

// The same with the greatest or least of a few sums for a case, and only the parity of a length for a test.
std::optional<lang::Expr> fit_extremes(const learn::Examples& words, std::span<const std::size_t> rows, Budget& budget);

}  // namespace backsolve::formula
