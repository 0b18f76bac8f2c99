// Decides goals with automata, after Büchi. That is complete for linear terms, constant divisors and the bitwise
// operations, or for linear terms and one family of Beatty sequences, `least_fibonacci` being of the golden one,
// or the digit counts of one base. Any other term is known only for small operands, and a goal that depends on it
// elsewhere is left unknown.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/algebra.hpp"
#include "proof/decide/goal.hpp"
#include "proof/decide/piecewise.hpp"

namespace backsolve::proof {

// The one that suits these terms.
NumberSystem system_for(const ir::Terms& terms, std::span<const ir::Term> roots);

// Remembers the automaton of each term from one goal to the next.
class RegularProver {
 public:
  RegularProver(const ir::Terms& terms, Budget& budget, NumberSystem system);

  struct Verdict {
    Answer answer;
    bool is_final = true;  // otherwise it is unknown, or there may be a smaller counterexample
  };
  Verdict decide(const Goal& goal, std::uint64_t steps);

 private:
  const LinearForm& form_of(ir::Term variable);
  Automaton domain_of(ir::Term variable, Int greatest_bound);
  std::vector<ir::Term> inputs_of(ir::Term term) const;
  const Automaton& automaton_of(ir::Term root);
  Automaton condition(ir::Term term) { return pieces_.truth(automaton_of(term)); }
  Automaton for_some(const std::vector<ir::Term>& binders, Automaton condition);
  const Automaton& automaton_of(const Existential& choice);
  void count_memory(const Automaton& kept);

  Automaton translate(ir::Term term);
  Automaton value_of(const ir::Linear& form);
  Automaton comparison(const ir::Node& node);
  Automaton tabulated(ir::Term term);
  bool is_small(ir::Term term);
  Automaton by_table(const ir::Node& node);
  Automaton scaling(const ir::Node& node);
  Automaton bitwise(const ir::Node& node);
  Automaton beside_constant(const ir::Node& node, std::size_t index);
  Automaton primality(const ir::Node& node);
  Automaton square_root(const ir::Node& node);

  Automaton failures(const Goal& goal);
  Assignment point_of(const Automaton& automaton, const std::vector<Int>& numbers) const;

  const ir::Terms& terms_;
  Budget& budget_;
  Reservation memory_;
  PiecewiseLinear pieces_;
  std::map<ir::Term, LinearForm> forms_;  // of variables
  std::unordered_map<ir::Term, Automaton> automata_;
  std::map<std::pair<ir::Term, std::vector<ir::Term>>, Automaton> choices_;
};

}  // namespace backsolve::proof
