// Narrows a transition's binders from its guard, and unrolls those that are left with few values.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/facts.hpp"
#include "ir/model.hpp"

namespace backsolve::ir {

// One move is unrolled into no more than this many times `unroll` transitions, unless it has to be.
inline constexpr std::size_t unroll_factor = 16;

// What `Transition::faults` may take for granted.
Facts facts_of_play(Model& model);

// Appends to `model.transitions` what is left of this one: perhaps several, perhaps none. `copies` says into how many
// its move has been unrolled already.
void add_transition(Model& model, const Facts& play, Transition transition, std::size_t copies);

void rewrite(Substitution& image, std::vector<Term>& terms);
void rewrite(Substitution& image, Faults& faults);
// These two leave the binders' own variables.
void rewrite(Substitution& image, std::vector<Binder>& binders);
void rewrite(Substitution& image, Transition& transition);

}  // namespace backsolve::ir
