// Several reductions as one, which is said in the terms of the user's rules and needs no position to be built.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// Whether the passes that only make moves cheaper are taken too. One of them must then apply.
enum class MovePasses : std::uint8_t { left_out, taken };

// The passes that serve formulas, each taken if `accepts` what it and those before it come to. Nothing if none is.
// The result's rules have a source of their own, which declares their variables, so that phrases about them parse.
std::optional<Reduction> reduce_symbolically(const std::shared_ptr<const Rules>& rules,
                                             const std::function<bool(const Reduction&)>& accepts,
                                             MovePasses move_passes = MovePasses::left_out);

// By slot, what to put in place of each variable. Those past the end stay.
using Substitution = std::vector<Expr>;

// The result is simplified, and its locals are its own.
Expr with_values(const Expr& expr, const Substitution& values);

// The variables at a start: each is as `given` has it, or stays as it is where it is free, or else is its default.
Substitution start_values(const Rules& rules, const eval::Given& given, const std::vector<Slot>& free);

// Whether the variables that took their defaults fit their types, and every `legal if` holds.
Expr is_legal_start(const Rules& rules, const eval::Given& given, const std::vector<Slot>& free);

// Whether evaluating it may build a list that is longer than its text.
bool builds_lists(const Expr& expr);

}  // namespace backsolve::reduce
