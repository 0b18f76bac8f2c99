// Decides whether a formula that is not proved may be called `checked`, and words how far it was tried. It knows
// nothing of how the formula was found.
#pragma once

#include <optional>
#include <vector>

#include "formula/learn/check/boundary_starts.hpp"
#include "formula/learn/check/comparer.hpp"

namespace backsolve::formula {

class Checker {
 public:
  Checker(const Context& context, const Scope& scope);  // both outlive it

  // Each labels starts that no earlier call gave, the smallest first, and counts them among the evidence.
  std::vector<Start> smallest_few();     // a few random small ones
  std::vector<Start> near();             // enough random ones to learn from
  std::vector<Start> boundary_starts();  // every smallest start, and regular lists; only the first call gives any
  std::vector<Start> far();              // costlier random ones, and those at the edges

  // For a formula that matches every start so far, of which `taught` took part in finding it: `checked` with its
  // evidence, or `unknown` with the reason, or `refuted` if it is a claim.
  ClosedForm verdict(const FormulaTree& formula, Comparer::Kind kind, std::size_t taught);

  // A claim that is wrong at a labelled start, with a counterexample that nothing simple makes smaller.
  ClosedForm refutation(const FormulaTree& claim, Start failure);

 private:
  std::vector<Start> keep(std::vector<Start> starts);
  std::optional<Start> simpler_failure(const Start& failure, Comparer& comparer);

  const Context& context_;
  const Scope& scope_;
  StartLabeller labeller_;
  std::vector<Start> labelled_;  // the smallest first
  std::optional<Smallest> smallest_;
};

// For a formula over integers that the integer learner has checked against its tables: the form with the test one move
// deep added to its evidence, or `unknown`. Any other form is handed back.
ClosedForm check_far_out(const Context& context, ClosedForm form, Comparer::Kind kind);

}  // namespace backsolve::formula
