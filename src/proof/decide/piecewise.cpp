#include "proof/decide/piecewise.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/intervals.hpp"

namespace backsolve::proof {
namespace {

constexpr Output vacant = yes + 1;  // a piece that is still to be filled in

// A comparison has a state for each number up to its constant, so a greater one is spelt out on a track.
constexpr Int max_plain_constant = 128;

bool add_product(Int& total, Int factor, Int number) {
  Int product = 0;
  return !__builtin_mul_overflow(factor, number, &product) && !__builtin_add_overflow(total, product, &total);
}

}  // namespace

PiecewiseLinear::PiecewiseLinear(Budget& budget, NumberSystem system)
    : numeration_(budget, system), automata_(numeration_.automata()), forms_(vacant + 1) {
  forms_[yes].constant = 1;
  outputs_ = {{forms_[no], no}, {forms_[yes], yes}};
}

Track PiecewiseLinear::new_track() {
  is_helper_.push_back(false);
  return static_cast<Track>(is_helper_.size() - 1);
}

Output PiecewiseLinear::output_for(const LinearForm& form) {
  const auto [place, is_new] = outputs_.try_emplace(form, static_cast<Output>(forms_.size()));
  if (is_new) forms_.push_back(form);
  return place->second;
}

Output PiecewiseLinear::output_for(Output left, Int factor, Output right) {
  if (left == unsure || right == unsure) return unsure;
  LinearForm form = forms_[left];
  if (!add_product(form.constant, factor, forms_[right].constant)) return unsure;
  for (const LinearForm::Summand& added : forms_[right].summands) {
    auto place = std::find_if(form.summands.begin(), form.summands.end(), [&](const LinearForm::Summand& summand) {
      return summand.track == added.track && summand.lowered == added.lowered;
    });
    if (place == form.summands.end()) place = form.summands.insert(place, {added.track, added.lowered, 0});
    if (!add_product(place->coefficient, factor, added.coefficient)) return unsure;
  }
  std::erase_if(form.summands, [](const LinearForm::Summand& summand) { return summand.coefficient == 0; });
  std::sort(form.summands.begin(), form.summands.end());
  return output_for(form);
}

std::optional<Int> PiecewiseLinear::constant_of(Output output) const {
  if (output == outside || output == unsure || !forms_[output].summands.empty()) return std::nullopt;
  return forms_[output].constant;
}

Labelling PiecewiseLinear::as_constant() {
  return [this](Int number) { return output_for(number); };
}

bool PiecewiseLinear::is_tabulated(const Automaton& value) const {
  return std::all_of(value.outputs.begin(), value.outputs.end(),
                     [&](Output output) { return forms_[output].summands.empty(); });
}

// As `AutomatonBuilder::combine`, for a rule that is worth remembering.
Automaton PiecewiseLinear::merge(const Automaton& left, const Automaton& right,
                                 const std::function<Output(Output, Output)>& rule) {
  std::unordered_map<std::uint64_t, Output> known;
  return drop_helpers(automata_.combine(left, right, [&](Output first, Output second) {
    const auto [place, is_new] = known.try_emplace(std::uint64_t{first} << 32 | second);
    if (is_new) place->second = rule(first, second);
    return place->second;
  }));
}

// Drops the helper tracks that no piece reads.
Automaton PiecewiseLinear::drop_helpers(Automaton value) {
  std::vector<Track> idle = value.tracks;
  std::erase_if(idle, [&](Track track) { return !is_helper_[track]; });
  if (idle.empty()) return value;
  for (const Output output : value.distinct_outputs()) {
    for (const LinearForm::Summand& summand : forms_[output].summands) std::erase(idle, summand.track);
  }
  for (const Track track : idle) value = automata_.project(value, track);
  return value;
}

// Replaces each piece that is not a constant by a tabulated value.
Automaton PiecewiseLinear::replace_forms(Automaton value, const std::function<Automaton(const LinearForm&)>& piece) {
  for (const Output output : value.distinct_outputs()) {
    const LinearForm form = forms_[output];
    if (form.summands.empty()) continue;
    if (value.tracks.empty()) return piece(form);
    value =
        automata_.combine(value, piece(form), [&](Output old, Output fresh) { return old == output ? fresh : old; });
  }
  return drop_helpers(std::move(value));
}

Automaton PiecewiseLinear::clamp(LinearForm form, Int low, Int high, const Labelling& label) {
  if (-max_plain_constant <= form.constant && form.constant <= max_plain_constant) {
    return numeration_.clamp(form, low, high, label);
  }
  if (form.constant == ir::least_int) return Automaton::always(unsure);
  const Track track = new_track();
  const Automaton spelt = numeration_.only(track, std::abs(form.constant));
  form.summands.push_back({track, false, form.constant < 0 ? -1 : 1});
  form.constant = 0;
  return automata_.project(restrict(numeration_.clamp(form, low, high, label), spelt), track);
}

// Labels the value, or low - 1 or high + 1 for any beyond, with constants.
Automaton PiecewiseLinear::classify(const Automaton& value, Int low, Int high, const Labelling& label) {
  Automaton constants_done = automata_.relabel(value, [&](Output output) {
    const std::optional<Int> number = constant_of(output);
    return number ? label(std::clamp(*number, low - 1, high + 1)) : output;
  });
  return replace_forms(std::move(constants_done),
                       [&](const LinearForm& form) { return clamp(form, low, high, label); });
}

Automaton PiecewiseLinear::sum(const Automaton& left, Int factor, const Automaton& right) {
  return merge(left, right, [&](Output first, Output second) { return output_for(first, factor, second); });
}

Automaton PiecewiseLinear::product(const Automaton& left, const Automaton& right) {
  return merge(left, right, [&](Output first, Output second) {
    if (const std::optional<Int> factor = constant_of(first)) return output_for(no, *factor, second);
    if (const std::optional<Int> factor = constant_of(second)) return output_for(no, *factor, first);
    return unsure;
  });
}

// Puts a value that is never negative, over a positive divisor and rounded down, on a track.
PiecewiseLinear::OnTrack PiecewiseLinear::on_track(const Automaton& natural, Int divisor) {
  std::vector<Output> pieces = natural.distinct_outputs();
  std::erase(pieces, outside);
  if (divisor == 1 && pieces.size() == 1 && !forms_[pieces[0]].summands.empty()) {
    const Track track = forms_[pieces[0]].summands[0].track;
    if (forms_[pieces[0]] == LinearForm::of(track)) return {natural, track};
  }
  const Track track = new_track();
  const Output piece = output_for(LinearForm::of(track));
  const Automaton fits = is_between(sum(natural, -divisor, Automaton::always(piece)), 0, divisor - 1);
  // An overflow is `unsure` whatever the track holds, so it hides no input.
  Automaton value = automata_.relabel(fits, [&](Output fit) { return fit == yes ? piece : fit == no ? outside : fit; });
  is_helper_[track] = true;
  return {std::move(value), track};
}

// -1 - value where the condition holds. It takes the negative integers to the natural ones, and commutes with division
// by a positive number and with exclusive or.
Automaton PiecewiseLinear::complement_where(const Automaton& condition, const Automaton& value) {
  if (!condition.gives(yes) && !condition.gives(unsure)) return value;
  return select(condition, sum(constant(-1), -1, value), value);
}

Automaton PiecewiseLinear::quotient(const Automaton& value, Int divisor) {
  if (divisor == ir::least_int) return Automaton::always(unsure);
  if (divisor == 0) return constant(0);
  if (divisor < 0) return quotient(negative(value), -divisor);
  if (divisor == 1) return value;
  const Automaton is_negative = at_most(value, constant(-1));
  return complement_where(is_negative, on_track(complement_where(is_negative, value), divisor).value);
}

Automaton PiecewiseLinear::remainder(const Automaton& value, Int divisor) {
  if (divisor == ir::least_int) return Automaton::always(unsure);
  if (divisor == 0) return constant(0);
  if (divisor < 0) return negative(remainder(negative(value), -divisor));
  Automaton constants_done = automata_.relabel(value, [&](Output output) {
    const std::optional<Int> number = constant_of(output);
    return number ? output_for(floor_modulo(*number, divisor)) : output;
  });
  return replace_forms(std::move(constants_done),
                       [&](const LinearForm& form) { return numeration_.remainder(form, divisor, as_constant()); });
}

Automaton PiecewiseLinear::absolute(const Automaton& value) {
  return select(at_most(value, constant(-1)), negative(value), value);
}

Automaton PiecewiseLinear::is_between(const Automaton& value, Int low, Int high) {
  return classify(value, low, high, [&](Int number) { return low <= number && number <= high ? yes : no; });
}

Automaton PiecewiseLinear::at_most(const Automaton& left, const Automaton& right) {
  return classify(sum(left, -1, right), 1, 0, [](Int difference) { return difference <= 0 ? yes : no; });
}

Automaton PiecewiseLinear::truth(const Automaton& value) {
  return *std::max_element(value.outputs.begin(), value.outputs.end()) <= yes ? value : negation(is_zero(value));
}

Automaton PiecewiseLinear::negation(const Automaton& condition) {
  return automata_.relabel(condition, [](Output output) { return no + yes - output; });
}

Automaton PiecewiseLinear::both(const Automaton& left, const Automaton& right) {
  if (right.tracks.empty() && right.outputs[0] == yes) return left;
  return automata_.combine(left, right, [](Output first, Output second) { return std::min(first, second); });
}

Automaton PiecewiseLinear::either(const Automaton& left, const Automaton& right) {
  return automata_.combine(left, right, [](Output first, Output second) { return std::max(first, second); });
}

Automaton PiecewiseLinear::select(const Automaton& condition, const Automaton& then, const Automaton& otherwise) {
  const Automaton half = automata_.combine(condition, then, [](Output holds, Output piece) {
    return holds == yes ? piece : holds == no ? vacant : unsure;
  });
  return drop_helpers(
      automata_.combine(half, otherwise, [](Output first, Output second) { return first == vacant ? second : first; }));
}

Automaton PiecewiseLinear::restrict(const Automaton& value, const Automaton& condition) {
  return automata_.combine(value, condition, [](Output piece, Output holds) {
    return holds == yes ? piece : holds == no ? outside : unsure;
  });
}

Automaton PiecewiseLinear::tabulate(const Automaton& value, ir::Interval window) {
  if (is_tabulated(value)) return value;
  const Int width = window.high - window.low;
  return classify(sum(value, -1, constant(window.low)), 0, width, [&](Int offset) {
    return 0 <= offset && offset <= width ? output_for(window.low + offset) : unsure;
  });
}

Automaton PiecewiseLinear::apply(const std::vector<Automaton>& values,
                                 const std::function<std::optional<Int>(std::span<const Int>)>& function) {
  // Until the last value joins, an output from `vacant` on numbers a list of arguments.
  std::vector<std::vector<Int>> lists(1);
  Automaton result = Automaton::always(vacant);
  for (const Automaton& value : values) {
    std::unordered_map<std::uint64_t, Output> known;
    result = automata_.combine(result, value, [&](Output list, Output piece) {
      const std::optional<Int> number = constant_of(piece);
      if (list == unsure || !number) return unsure;
      const auto [place, is_new] = known.try_emplace(std::uint64_t{list} << 32 | piece);
      if (!is_new) return place->second;
      std::vector<Int> arguments = lists[list - vacant];
      arguments.push_back(*number);
      if (arguments.size() == values.size()) {
        const std::optional<Int> image = function(arguments);
        return place->second = image ? output_for(*image) : unsure;
      }
      lists.push_back(std::move(arguments));
      return place->second = vacant + static_cast<Output>(lists.size() - 1);
    });
  }
  return result;
}

Automaton PiecewiseLinear::by_cases(const Automaton& value, const std::function<Automaton(Int)>& piece) {
  if (value.tracks.empty() && constant_of(value.outputs[0])) return piece(*constant_of(value.outputs[0]));
  Automaton result = Automaton::always(unsure);
  for (const Output output : value.distinct_outputs()) {
    const std::optional<Int> number = constant_of(output);
    if (!number) continue;
    const Automaton here = automata_.relabel(value, [&](Output other) { return other == output ? yes : no; });
    result = select(here, piece(*number), result);
  }
  return result;
}

Automaton PiecewiseLinear::exclusive_or(const Automaton& left, const Automaton& right) {
  const Automaton left_negative = at_most(left, constant(-1));
  const Automaton right_negative = at_most(right, constant(-1));
  const OnTrack first = on_track(complement_where(left_negative, left), 1);
  const OnTrack second = on_track(complement_where(right_negative, right), 1);
  const Track track = new_track();
  const Output piece = output_for(LinearForm::of(track));
  Automaton result =
      automata_.relabel(numeration_.exclusive_or(first.track, second.track, track), [&](Output) { return piece; });
  for (const OnTrack* operand : {&first, &second}) {
    result = automata_.combine(result, operand->value,
                               [](Output so_far, Output read) { return read == unsure ? unsure : so_far; });
  }
  is_helper_[track] = true;
  return complement_where(negation(is_zero(sum(left_negative, -1, right_negative))), drop_helpers(std::move(result)));
}

Automaton PiecewiseLinear::count(const Automaton& value, bool ones, const std::function<Int(Int)>& advance) {
  const OnTrack number = on_track(select(at_most(value, constant(-1)), constant(0), value), 1);
  return merge(number.value, numeration_.count(number.track, ones, advance, as_constant()),
               [](Output read, Output counted) { return read == unsure ? unsure : counted; });
}

Automaton PiecewiseLinear::lowest_digit(const Automaton& value) {
  const OnTrack number = on_track(select(at_most(value, constant(-1)), constant(0), value), 1);
  const Track track = new_track();
  const Output piece = output_for(LinearForm::of(track));
  const Automaton result = automata_.combine(numeration_.lowest_digit(number.track, track), number.value,
                                             [&](Output, Output read) { return read == unsure ? unsure : piece; });
  is_helper_[track] = true;
  return drop_helpers(result);
}

Automaton PiecewiseLinear::over_mean(const Automaton& value) {
  const OnTrack number = on_track(value, 1);
  const Automaton rounded = numeration_.rounding(
      number.track, [&](Int excess) { return output_for(LinearForm{-excess, {{number.track, true, 1}}}); });
  return merge(number.value, rounded, [](Output read, Output piece) { return read == unsure ? unsure : piece; });
}

}  // namespace backsolve::proof
