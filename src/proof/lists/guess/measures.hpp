// Guesses why play ends. Nothing here is trusted.
#pragma once

#include "proof/lists/guess/side.hpp"

namespace backsolve::proof::lists {

// The floor of every part, for `lowered_measure`.
inline constexpr Int lowest_measure = -1;

// Expressions that every move among the sides' examples lowers, in dictionary order. None has been tried before: each
// is added to `tried`.
std::optional<std::vector<lang::Expr>> guess_measure(Game& game, PointEvaluator& evaluate,
                                                     const std::vector<Side>& sides, std::vector<lang::Expr>& tried);

}  // namespace backsolve::proof::lists
