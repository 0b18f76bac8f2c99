// Gives a goal to the automata, as it is and then abstracted, and then to Z3, with more steps at each level of effort.
#pragma once

#include <map>
#include <optional>

#include "proof/decide/abstraction.hpp"
#include "proof/decide/regular.hpp"
#include "proof/decide/smt.hpp"
#include "proof/proof.hpp"

namespace backsolve::proof {

class Decider {
 public:
  Decider(ir::Terms& terms, Budget& budget)
      : terms_(terms), budget_(budget), smt_(terms, budget), abstraction_(terms) {}

  // At that level alone, for a caller that tries all its goals at one level before the next.
  Answer attempt(const Goal& goal, Effort level);
  // At each level in turn.
  Answer decide(const Goal& goal, Effort effort);

  // The point with values for the choice's binders that meet its condition there, if any are found.
  std::optional<Assignment> make(const Existential& choice, Assignment point, Effort effort);

  // As `SmtProver::script_for`.
  Script script_for(const Goal& goal);

 private:
  RegularProver::Verdict by_automata(const Goal& goal, Effort level);
  Answer by_z3(const Goal& goal, Effort level);

  ir::Terms& terms_;
  Budget& budget_;
  std::map<NumberSystem, RegularProver> regular_;
  SmtProver smt_;
  Abstraction abstraction_;
};

// From `brief` up to this.
std::vector<Effort> levels_up_to(Effort effort);

}  // namespace backsolve::proof
