// What digits are worth, and the automata for the basic facts about numbers written with them.
#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <vector>

#include "backsolve/value.hpp"
#include "proof/decide/automata.hpp"

namespace backsolve::proof {

// constant + the sum of coefficient * number.
struct LinearForm {
  struct Summand {
    Track track = 0;
    bool lowered = false;  // each digit counts at the next place down: only in a quadratic system
    Int coefficient = 0;
    friend auto operator<=>(const Summand&, const Summand&) = default;
  };
  Int constant = 0;
  std::vector<Summand> summands;  // ascending, and no coefficient is 0

  static LinearForm of(Track track) { return {0, {{track, false, 1}}}; }
  friend auto operator<=>(const LinearForm&, const LinearForm&) = default;
};

using Labelling = std::function<Output(Int)>;

// Binary or another base, or a *quadratic* system, in which multiplying by an irrational g is nearly a shift, which is
// what makes Beatty sequences regular. A number is written greedily, in places that are worth 1, k and so on: each is k
// times the last, plus `sign` times the one before. By that sign:
// - 0: the base k.
// - 1, for the metallic mean g = k + 1/g (Ostrowski). Digits go up to k, and a k has a 0 after it.
// - -1, with k > 2, for g = k - 1/g (Fraenkel). Digits go up to k - 1, and between two of those there is a digit
//   below k - 2.
struct NumberSystem {
  Int k = 2;
  Int sign = 0;
  friend auto operator<=>(const NumberSystem&, const NumberSystem&) = default;
};
inline constexpr NumberSystem binary_system{2, 0};
inline constexpr NumberSystem fibonacci_system{1, 1};

class Numeration {
 public:
  Numeration(Budget& budget, NumberSystem system);

  NumberSystem system() const { return system_; }
  AutomatonBuilder& automata() { return automata_; }

  // Labels the form's value, or low - 1 or high + 1 for any beyond. Has about a state for each number up to the sum of
  // the coefficients, the constant and the ends.
  Automaton clamp(const LinearForm& form, Int low, Int high, const Labelling& label);
  Automaton remainder(const LinearForm& form, Int modulus, const Labelling& label);  // modulus > 0
  // `yes` at the number, and `outside` elsewhere.
  Automaton only(Track track, Int number);

  // For binary. `yes` where `result` is the exclusive or of the others, and `outside` elsewhere.
  Automaton exclusive_or(Track left, Track right, Track result);
  // For a base. Counts the digits that are not 0, or else all the digits from the first one on: `advance` takes each
  // count to the next.
  Automaton count(Track track, bool ones, const std::function<Int(Int)>& advance, const Labelling& label);

  // For a quadratic system. Labels 1 where the lowered number is n/g rounded up, and 0 where it is rounded down.
  Automaton rounding(Track track, const Labelling& label);

  // `yes` where `result` has only the lowest of the number's digits that are not 0, and `outside` elsewhere.
  Automaton lowest_digit(Track number, Track result);

  // Numbers for the tracks with that output, if there are any that fit an Int. In binary their sum is the least.
  std::optional<std::vector<Int>> least(const Automaton& automaton, Output output) const;

 private:
  struct Prefix;
  template <typename Step, typename Label>
  Automaton explore(Automaton result, const Step& step, const Label& label);
  Automaton blank_for(const LinearForm& form) const;
  struct Spelling;
  std::vector<Spelling> spellings_of(const Automaton& automaton) const;
  std::vector<Prefix> worth_of_letters(const Automaton& automaton, const LinearForm& form) const;
  Prefix append(Prefix prefix, Prefix digits) const;

  NumberSystem system_;
  AutomatonBuilder automata_;
};

}  // namespace backsolve::proof
