// Arithmetic on piecewise linear functions. Each is an automaton whose output names the linear form that holds there.
//
// What is not linear in the tracks, such as a quotient, gets a helper track, and the automaton is `outside` unless that
// track holds the right number. Some number is right for every input, so dropping the track later loses nothing.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/terms.hpp"
#include "proof/decide/numeration.hpp"

namespace backsolve::proof {

// `no` and `yes` are the constants 0 and 1. A value that is `unsure` makes all that depends on it `unsure`.
class PiecewiseLinear {
 public:
  PiecewiseLinear(Budget& budget, NumberSystem system);

  Numeration& numeration() { return numeration_; }
  Track new_track();

  Automaton of(const LinearForm& form) { return Automaton::always(output_for(form)); }
  Automaton constant(Int number) { return Automaton::always(output_for(number)); }
  bool is_tabulated(const Automaton& value) const;  // every piece is a constant

  Automaton sum(const Automaton& left, Int factor, const Automaton& right);  // left + factor * right
  Automaton negative(const Automaton& value) { return sum(constant(0), -1, value); }
  Automaton product(const Automaton& left, const Automaton& right);  // `unsure` where neither piece is a constant
  Automaton quotient(const Automaton& value, Int divisor);
  Automaton remainder(const Automaton& value, Int divisor);
  Automaton absolute(const Automaton& value);

  Automaton is_between(const Automaton& value, Int low, Int high);
  Automaton is_zero(const Automaton& value) { return is_between(value, 0, 0); }
  Automaton at_most(const Automaton& left, const Automaton& right);
  Automaton truth(const Automaton& value);

  // These take truth values as conditions.
  Automaton negation(const Automaton& condition);
  Automaton both(const Automaton& left, const Automaton& right);
  Automaton either(const Automaton& left, const Automaton& right);
  Automaton select(const Automaton& condition, const Automaton& then, const Automaton& otherwise);
  Automaton restrict(const Automaton& value, const Automaton& condition);  // `outside` where it does not hold

  // The value as constants. Where it is not one already, it is `unsure` beyond the window.
  Automaton tabulate(const Automaton& value, ir::Interval window);
  // A function of one to three tabulated values, which gives nothing where it is unsure.
  Automaton apply(const std::vector<Automaton>& values,
                  const std::function<std::optional<Int>(std::span<const Int>)>& function);
  // What `piece` makes of each constant of a tabulated value.
  Automaton by_cases(const Automaton& value, const std::function<Automaton(Int)>& piece);

  Automaton exclusive_or(const Automaton& left, const Automaton& right);  // for binary
  // For a base.
  Automaton count(const Automaton& value, bool ones, const std::function<Int(Int)>& advance);  // 0 for a negative
  // For a quadratic system: a value that is never negative, over its g, rounded down.
  Automaton over_mean(const Automaton& value);
  // What the lowest digit that is not 0 is worth; 0 for 0 and for a negative.
  Automaton lowest_digit(const Automaton& value);

 private:
  struct OnTrack {
    Automaton value;  // the track's number, or `unsure`
    Track track = 0;
  };

  Output output_for(const LinearForm& form);
  Output output_for(Int number) { return output_for(LinearForm{number, {}}); }
  Output output_for(Output left, Int factor, Output right);
  std::optional<Int> constant_of(Output output) const;
  Labelling as_constant();

  Automaton merge(const Automaton& left, const Automaton& right, const std::function<Output(Output, Output)>& rule);
  Automaton replace_forms(Automaton value, const std::function<Automaton(const LinearForm&)>& piece);
  Automaton classify(const Automaton& value, Int low, Int high, const Labelling& label);
  Automaton clamp(LinearForm form, Int low, Int high, const Labelling& label);
  Automaton drop_helpers(Automaton value);
  Automaton complement_where(const Automaton& condition, const Automaton& value);
  OnTrack on_track(const Automaton& natural, Int divisor);

  Numeration numeration_;
  AutomatonBuilder& automata_;
  std::vector<LinearForm> forms_;  // by output
  std::map<LinearForm, Output> outputs_;
  std::vector<bool> is_helper_;  // by track; set once the helper is defined
};

}  // namespace backsolve::proof
