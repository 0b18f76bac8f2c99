// Tests of a formula over lists that go beyond what can be labelled.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "formula/sampler.hpp"

namespace backsolve::formula {

Size reach_of(std::span<const Start> starts);

// A number of the rules that no start of that reach is large enough to feel. Past it the game may be another.
std::optional<Int> unreached_constant(const Context& context, const Scope& scope, Size reach);

// Whether the formula agrees with itself one move on, at starts far too large to label. Gives how many were tried and
// how large they were, or nothing if it fails at one. None are tried unless it has a certificate.
struct Consistency {
  std::uint64_t positions = 0;
  Size reach;
};
std::optional<Consistency> try_far_moves(const Context& context, const ClosedForm& form, Sampler& sampler);

// Has the claim proved for each of the shortest lengths, for a few seconds, and records in the form for which. Where
// one is refuted, so is the form.
void prove_short_lengths(const Context& context, const guess::Formula& claim, ClosedForm& form);

}  // namespace backsolve::formula
