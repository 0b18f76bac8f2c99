#include "proof/decide/numeration.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <queue>
#include <utility>

#include "base/arithmetic.hpp"

namespace backsolve::proof {
namespace {

// Keeps every state of `explore` inside 32 bits.
constexpr Int max_coefficient = Int{1} << 20;
constexpr Int max_modulus = Int{1} << 13;  // it has a state for each remainder, where Z3 does not mind its size
constexpr Int beyond = std::numeric_limits<std::int32_t>::max();

void require_small(Int number) {
  if (number < -max_coefficient || number > max_coefficient) throw OutOfSteps{};
}

}  // namespace

// What the digits read so far are worth if they end here, and what they would be worth one place lower. The second is
// 0 in a base. Automata that work out no value use the two as they like.
struct Numeration::Prefix {
  Int value = 0;
  Int lower = 0;
};

// What a letter does to the tracks that need a small digit next; a bit for each track.
struct Numeration::Spelling {
  std::uint32_t owes = 0;    // the greatest digit must be followed by a small one
  std::uint32_t delays = 0;  // this digit neither pays one nor breaks it
  std::uint32_t breaks = 0;
};

Numeration::Numeration(Budget& budget, NumberSystem system)
    : system_(system), automata_(budget, static_cast<unsigned>(system.sign > 0 ? system.k + 1 : system.k)) {}

Numeration::Prefix Numeration::append(Prefix prefix, Prefix digits) const {
  if (system_.sign == 0) return {system_.k * prefix.value + digits.value, 0};
  return {system_.k * prefix.value + system_.sign * prefix.lower + digits.value,
          prefix.value + system_.sign * digits.lower};
}

std::vector<Numeration::Spelling> Numeration::spellings_of(const Automaton& automaton) const {
  std::vector<Spelling> spellings(automaton.letters);
  const unsigned top = automata_.digits() - 1;
  for (std::size_t index = 0; system_.sign != 0 && index < automaton.tracks.size(); ++index) {
    const std::vector<unsigned> digits = automata_.digits_on(automaton, automaton.tracks[index]);
    for (std::size_t letter = 0; letter < automaton.letters; ++letter) {
      const unsigned digit = digits[letter];
      if (digit == top) spellings[letter].owes |= 1U << index;
      if (system_.sign < 0 && digit == top - 1) spellings[letter].delays |= 1U << index;
      if (system_.sign < 0 ? digit == top : digit != 0) spellings[letter].breaks |= 1U << index;
    }
  }
  return spellings;
}

// Walks from the zero prefix. `step` gives nothing where all that follows is `outside`, as ill-formed numbers are.
template <typename Step, typename Label>
Automaton Numeration::explore(Automaton result, const Step& step, const Label& label) {
  const std::vector<Spelling> spellings = spellings_of(result);
  Interner states;
  const auto number = [&](std::optional<Prefix> prefix, std::uint32_t owing) {
    if (!prefix) return states.number({});
    if (std::max(std::abs(prefix->value), std::abs(prefix->lower)) > beyond) throw OutOfSteps{};
    return states.number(
        std::array{static_cast<std::uint32_t>(prefix->value), static_cast<std::uint32_t>(prefix->lower), owing});
  };
  number(Prefix{}, 0);
  for (State state = 0; state < states.size(); ++state) {
    automata_.spend(3 * result.letters, result, states);
    if (states[state].empty()) {
      result.outputs.push_back(outside);
      result.next.insert(result.next.end(), result.letters, state);
      continue;
    }
    const Prefix prefix{static_cast<std::int32_t>(states[state][0]), static_cast<std::int32_t>(states[state][1])};
    const std::uint32_t owing = states[state][2];
    result.outputs.push_back(owing != 0 && system_.sign > 0 ? outside : label(prefix));
    for (std::size_t letter = 0; letter < result.letters; ++letter) {
      const auto [owes, delays, breaks] = spellings[letter];
      result.next.push_back((owing & breaks) != 0 ? number({}, 0)
                                                  : number(step(prefix, letter), owes | (owing & delays)));
    }
  }
  return automata_.minimise(result);
}

Automaton Numeration::blank_for(const LinearForm& form) const {
  std::vector<Track> tracks;
  for (const LinearForm::Summand& summand : form.summands) tracks.push_back(summand.track);
  return automata_.blank(std::move(tracks));
}

std::vector<Numeration::Prefix> Numeration::worth_of_letters(const Automaton& automaton, const LinearForm& form) const {
  std::vector<Prefix> worth(automaton.letters);
  for (const LinearForm::Summand& summand : form.summands) {
    require_small(summand.coefficient);
    const std::vector<unsigned> digits = automata_.digits_on(automaton, summand.track);
    for (std::size_t letter = 0; letter < worth.size(); ++letter) {
      (summand.lowered ? worth[letter].lower : worth[letter].value) += summand.coefficient * digits[letter];
    }
  }
  return worth;
}

Automaton Numeration::clamp(const LinearForm& form, Int low, Int high, const Labelling& label) {
  for (const Int number : {form.constant, low, high}) require_small(number);
  Automaton blank = blank_for(form);
  const std::vector<Prefix> worth = worth_of_letters(blank, form);
  Int rise = 0;
  Int fall = 0;
  for (const LinearForm::Summand& summand : form.summands) {
    (summand.coefficient > 0 ? rise : fall) += std::abs(summand.coefficient);
  }
  // The digits still to come are worth less than one unit of the prefix on each track. So if the prefix is past an end
  // after that is taken off, both here and one place up, the recurrence of the places keeps it there for ever.
  // Where that recurrence subtracts, the prefix must also be moving away.
  const Int above = std::max<Int>(high + 1 - form.constant, 0);
  const Int below = std::min<Int>(low - 1 - form.constant, 0);
  const auto step = [&](Prefix prefix, std::size_t letter) -> Prefix {
    if (std::abs(prefix.value) == beyond) return prefix;
    const Prefix next = append(prefix, worth[letter]);
    const Prefix least{next.value - fall, next.lower};
    const Prefix most{next.value + rise, next.lower};
    if (least.value >= above && append(least, {}).value >= (system_.sign < 0 ? least.value : above)) return {beyond, 0};
    if (most.value <= below && append(most, {}).value <= (system_.sign < 0 ? most.value : below)) return {-beyond, 0};
    return next;
  };
  return explore(std::move(blank), step,
                 [&](Prefix prefix) { return label(std::clamp(prefix.value + form.constant, low - 1, high + 1)); });
}

Automaton Numeration::remainder(const LinearForm& form, Int modulus, const Labelling& label) {
  if (modulus > max_modulus) throw OutOfSteps{};
  LinearForm reduced = form;
  reduced.constant = floor_modulo(form.constant, modulus);
  for (LinearForm::Summand& summand : reduced.summands)
    summand.coefficient = floor_modulo(summand.coefficient, modulus);
  Automaton blank = blank_for(reduced);
  const std::vector<Prefix> worth = worth_of_letters(blank, reduced);
  const auto step = [&](Prefix prefix, std::size_t letter) {
    const Prefix next = append(prefix, worth[letter]);
    return Prefix{floor_modulo(next.value, modulus), floor_modulo(next.lower, modulus)};
  };
  return explore(std::move(blank), step,
                 [&](Prefix prefix) { return label((prefix.value + reduced.constant) % modulus); });
}

Automaton Numeration::only(Track track, Int number) {
  std::vector<Wide> places{1, system_.k};
  while (places.back() <= number) {
    places.push_back(system_.k * places.back() + system_.sign * places[places.size() - 2]);
  }
  std::vector<std::size_t> digits;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    if (!digits.empty() || number >= *place) digits.push_back(static_cast<std::size_t>(number / *place));
    number = static_cast<Int>(number % *place);
  }
  const auto length = static_cast<Int>(digits.size());
  const auto step = [&](Prefix matched, std::size_t digit) -> std::optional<Prefix> {
    if (matched.value == 0 && digit == 0) return matched;
    if (matched.value == length || digits[static_cast<std::size_t>(matched.value)] != digit) return std::nullopt;
    return Prefix{matched.value + 1, 0};
  };
  return explore(automata_.blank({track}), step,
                 [&](Prefix matched) { return matched.value == length ? yes : outside; });
}

Automaton Numeration::exclusive_or(Track left, Track right, Track result) {
  Automaton blank = automata_.blank({left, right, result});
  const std::array bits{automata_.digits_on(blank, left), automata_.digits_on(blank, right),
                        automata_.digits_on(blank, result)};
  const auto step = [&](Prefix prefix, std::size_t letter) -> std::optional<Prefix> {
    if ((bits[0][letter] ^ bits[1][letter]) != bits[2][letter]) return std::nullopt;
    return prefix;
  };
  return explore(std::move(blank), step, [](Prefix) { return yes; });
}

Automaton Numeration::count(Track track, bool ones, const std::function<Int(Int)>& advance, const Labelling& label) {
  const auto step = [&](Prefix counted, std::size_t bit) {
    const bool started = counted.lower != 0;
    return bit != 0 || (started && !ones) ? Prefix{advance(counted.value), 1} : counted;
  };
  return explore(automata_.blank({track}), step, [&](Prefix counted) { return label(counted.value); });
}

// n/g less the lowered number is the sum of digit(i) * (-1)^i / g^(i+1). That is strictly between -1 and 1, and has the
// sign of its first term that is not 0. Where the places subtract, the signs do not alternate and it is never negative.
Automaton Numeration::rounding(Track track, const Labelling& label) {
  const auto step = [](Prefix odd_zeros, std::size_t digit) {
    const bool started = odd_zeros.lower != 0;
    if (digit != 0) return Prefix{0, 1};
    return started ? Prefix{1 - odd_zeros.value, 1} : odd_zeros;
  };
  return explore(automata_.blank({track}), step,
                 [&](Prefix odd_zeros) { return label(system_.sign > 0 ? odd_zeros.value : 0); });
}

Automaton Numeration::lowest_digit(Track number, Track result) {
  enum Stage : Int { zeros, owed, kept };
  Automaton blank = automata_.blank({number, result});
  const std::array digits{automata_.digits_on(blank, number), automata_.digits_on(blank, result)};
  const auto step = [&](Prefix stage, std::size_t letter) -> std::optional<Prefix> {
    const unsigned digit = digits[0][letter];
    const unsigned copy = digits[1][letter];
    if (digit == 0 && copy == 0) return stage;
    if (stage.value == kept || (copy != 0 && copy != digit)) return std::nullopt;
    return Prefix{copy == 0 ? owed : kept, 0};
  };
  return explore(std::move(blank), step, [](Prefix stage) { return stage.value == owed ? outside : yes; });
}

// Dijkstra's method: a longer prefix is never worth less.
std::optional<std::vector<Int>> Numeration::least(const Automaton& automaton, Output output) const {
  std::vector<std::vector<unsigned>> digits;
  for (const Track track : automaton.tracks) digits.push_back(automata_.digits_on(automaton, track));
  constexpr Wide unreached = std::numeric_limits<Int>::max();
  std::vector<Wide> sums(automaton.outputs.size(), unreached);
  std::vector<std::vector<Prefix>> prefixes(sums.size());
  std::priority_queue<std::pair<Wide, State>, std::vector<std::pair<Wide, State>>, std::greater<>> queue;
  sums[0] = 0;
  prefixes[0].resize(digits.size());
  for (queue.emplace(0, 0); !queue.empty();) {
    const auto [sum, state] = queue.top();
    queue.pop();
    if (sum != sums[state]) continue;
    if (automaton.outputs[state] == output) {
      std::vector<Int> numbers;
      for (const Prefix prefix : prefixes[state]) numbers.push_back(prefix.value);
      return numbers;
    }
    Wide shifted = sum * system_.k;
    for (const Prefix prefix : prefixes[state]) shifted += system_.sign * prefix.lower;
    for (std::size_t letter = 0; letter < automaton.letters; ++letter) {
      const State next = automaton.row(state)[letter];
      Wide next_sum = shifted;
      for (const std::vector<unsigned>& on_track : digits) next_sum += on_track[letter];
      if (next_sum >= sums[next]) continue;
      sums[next] = next_sum;
      prefixes[next].resize(digits.size());
      for (std::size_t index = 0; index < digits.size(); ++index) {
        prefixes[next][index] = append(prefixes[state][index], {digits[index][letter], 0});
      }
      queue.emplace(next_sum, next);
    }
  }
  return std::nullopt;
}

}  // namespace backsolve::proof
