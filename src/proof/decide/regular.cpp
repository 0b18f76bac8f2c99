#include "proof/decide/regular.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "ir/intervals.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

namespace {

// One for each quadratic field, with the fewest digits.
constexpr std::array<NumberSystem, 10> beatty_systems{
    {{1, 1}, {2, 1}, {3, 1}, {4, -1}, {5, -1}, {5, 1}, {6, 1}, {7, 1}, {8, -1}, {8, 1}}};
constexpr Int largest_base = 16;
constexpr Int small_bound = 1024;          // a variable's bounds up to here prune every automaton that reads it
constexpr std::size_t small_width = 256;   // a term with no more values is tabulated rather than calculated with
constexpr std::size_t table_width = 8192;  // the most values that are tabulated
constexpr Int max_cleared_divisor = 32;
constexpr ir::Interval usual_window{-2, 64};  // where a function of an unbounded operand is known
constexpr std::uint64_t max_remembered_bytes = std::uint64_t{128} << 20;

// isqrt(d * t * t), where sqrt(d) = (whole + multiple / g) / divisor for the g of `system`.
struct Beatty {
  ir::Linear t;
  NumberSystem system;
  Int whole = 0;
  Int multiple = 0;
  Int divisor = 1;
};

// Multiplies `constant` and adds to `factors`, which have coprime coefficients. False unless all is small.
bool factorise(const ir::Terms& terms, Term term, Int& constant, std::vector<ir::Linear>& factors, int depth = 0) {
  constexpr Int limit = 1 << 20;
  ir::Linear form = ir::linear_form(terms, term);
  const auto is_large = [](Int number) { return number < -limit || number > limit; };
  if (depth > 4 || is_large(form.constant)) return false;
  Int content = std::abs(form.constant);
  for (const ir::Linear::Summand& summand : form.summands) {
    if (is_large(summand.coefficient)) return false;
    content = std::gcd(content, summand.coefficient);
  }
  if (form.summands.empty() ? form.constant < 0 : form.summands[0].coefficient < 0) content = -content;
  constant *= content;
  if (constant == 0 || is_large(constant)) return false;
  if (form.summands.empty()) return true;
  form.constant /= content;
  for (ir::Linear::Summand& summand : form.summands) summand.coefficient /= content;
  if (form.constant == 0 && form.summands.size() == 1) {
    const ir::Node& node = terms[form.summands[0].atom];
    const bool is_square = node.op == Op::power && terms.constant_of(node.operands[1]) == 2;
    if (is_square || node.op == Op::multiply) {
      return factorise(terms, node.operands[0], constant, factors, depth + 1) &&
             factorise(terms, node.operands[is_square ? 0 : 1], constant, factors, depth + 1);
    }
  }
  factors.push_back(std::move(form));
  return true;
}

std::optional<Beatty> as_beatty(const ir::Terms& terms, const ir::Node& node) {
  Int d = 1;
  std::vector<ir::Linear> factors;
  if (node.op != Op::isqrt || !factorise(terms, node.operands[0], d, factors)) return std::nullopt;
  if (d < 0 || factors.size() != 2 || factors[0] != factors[1]) return std::nullopt;
  for (const NumberSystem system : beatty_systems) {
    const Int twice = 2 * system.sign;
    const Int discriminant = system.k * system.k + 2 * twice;  // its root is k + twice / g
    const Int root = integer_sqrt(d * discriminant);
    if (root * root != d * discriminant) continue;
    const Int common = std::gcd(root * std::gcd(system.k, Int{2}), discriminant);
    return Beatty{factors[0], system, root * system.k / common, root * twice / common, discriminant / common};
  }
  return std::nullopt;
}

// A comparison as `dividend / divisor + rest` against 0.
struct Rounded {
  Term dividend = ir::zero;
  Int divisor = 1;
  ir::Linear rest;
  bool is_flipped = false;  // a `less_equal` holds where the sum is at least 0, not at most
};

std::optional<Rounded> as_rounded(const ir::Terms& terms, const ir::Node& node) {
  if (node.op != Op::equal && node.op != Op::less_equal) return std::nullopt;
  const std::optional<ir::Linear> gap =
      ir::combine(ir::linear_form(terms, node.operands[0]), -1, ir::linear_form(terms, node.operands[1]));
  if (!gap) return std::nullopt;
  for (const auto& [atom, coefficient] : gap->summands) {
    const ir::Node& quotient = terms[atom];
    if (quotient.op != Op::divide || (coefficient != 1 && coefficient != -1)) continue;
    const Int divisor = terms.constant_of(quotient.operands[1]).value_or(0);
    if (divisor < 2 || divisor > max_cleared_divisor || ir::count_up_to(quotient.range, small_width)) continue;
    const std::optional<ir::Linear> rest = ir::combine({0, {{atom, -1}}}, coefficient, *gap);
    if (rest) return Rounded{quotient.operands[0], divisor, *rest, coefficient < 0};
  }
  return std::nullopt;
}

// The system whose digits the term counts, if it counts any.
std::optional<NumberSystem> system_counted(const ir::Terms& terms, const ir::Node& node) {
  if (node.op == Op::popcount || node.op == Op::bit_length) return binary_system;
  const Int base = node.op == Op::digit_count ? terms.constant_of(node.operands[1]).value_or(0) : 0;
  return 2 <= base && base <= largest_base ? std::optional(NumberSystem{base, 0}) : std::nullopt;
}

// Whether operand `index` counts digits, and is only compared with a small constant or reduced modulo one.
bool counts_digits(const ir::Terms& terms, const ir::Node& node, std::size_t index) {
  if (node.op != Op::equal && node.op != Op::less_equal && (node.op != Op::modulo || index != 0)) return false;
  const std::optional<Int> other = terms.constant_of(node.operands[1 - index]);
  return system_counted(terms, terms[node.operands[index]]) && other && (node.op == Op::modulo ? 1 : 0) <= *other &&
         *other <= Int{small_width};
}

}  // namespace

NumberSystem system_for(const ir::Terms& terms, std::span<const Term> roots) {
  for (const Term term : ir::reachable(terms, roots)) {
    if (const std::optional<Beatty> beatty = as_beatty(terms, terms[term])) return beatty->system;
    if (terms[term].op == Op::least_fibonacci) return fibonacci_system;
    const NumberSystem counted = system_counted(terms, terms[term]).value_or(binary_system);
    if (counted != binary_system) return counted;
  }
  return binary_system;
}

RegularProver::RegularProver(const ir::Terms& terms, Budget& budget, NumberSystem system)
    : terms_(terms), budget_(budget), memory_(budget, "the automata of the proof"), pieces_(budget, system) {}

// Tracks hold natural numbers, so a variable that can be far below 0 is the difference of two.
const LinearForm& RegularProver::form_of(Term variable) {
  const auto [place, is_new] = forms_.try_emplace(variable);
  LinearForm& form = place->second;
  if (!is_new) return form;
  form = LinearForm::of(pieces_.new_track());
  const Int low = terms_.variables()[terms_.variable_index(variable)].range.low;
  if (low < -small_bound) {
    form.summands.push_back({pieces_.new_track(), false, -1});
  } else {
    form.constant = std::min<Int>(low, 0);
  }
  return form;
}

// Where the variable is among its choices, and inside those of its bounds that are no greater than this.
Automaton RegularProver::domain_of(Term variable, Int greatest_bound) {
  const ir::Variable& declared = terms_.variables()[terms_.variable_index(variable)];
  const LinearForm form = form_of(variable);
  const Automaton value = pieces_.of(form);
  Automaton inside = Automaton::always(declared.choices.empty() ? yes : no);
  for (const Int choice : declared.choices) {
    inside = pieces_.either(inside, pieces_.is_zero(pieces_.sum(value, -1, pieces_.constant(choice))));
  }
  const bool is_difference = form.summands.size() == 2;
  if (is_difference) {
    inside = pieces_.both(inside, pieces_.either(pieces_.is_zero(pieces_.of(LinearForm::of(form.summands[0].track))),
                                                 pieces_.is_zero(pieces_.of(LinearForm::of(form.summands[1].track)))));
  }
  const ir::Interval range = declared.range;
  if (range.has_low() && (is_difference || range.low > 0) && std::abs(range.low) <= greatest_bound) {
    inside = pieces_.both(inside, pieces_.at_most(pieces_.constant(range.low), value));
  }
  if (range.has_high() && -greatest_bound <= range.high && range.high <= greatest_bound) {
    inside = pieces_.both(inside, pieces_.at_most(value, pieces_.constant(range.high)));
  }
  return inside;
}

// The terms whose automata `translate` reads.
std::vector<Term> RegularProver::inputs_of(Term term) const {
  const ir::Node& node = terms_[term];
  std::vector<Term> inputs(node.inputs().begin(), node.inputs().end());
  if (const std::optional<Beatty> beatty = as_beatty(terms_, node)) {
    inputs.clear();
    for (const ir::Linear::Summand& summand : beatty->t.summands) inputs.push_back(summand.atom);
  }
  if (const std::optional<Rounded> rounded = as_rounded(terms_, node)) {
    inputs = {rounded->dividend};
    for (const ir::Linear::Summand& summand : rounded->rest.summands) inputs.push_back(summand.atom);
    return inputs;
  }
  for (std::size_t index = 0; node.arity == 2 && index < 2; ++index) {
    if (counts_digits(terms_, node, index)) inputs[index] = terms_[inputs[index]].operands[0];
  }
  return inputs;
}

void RegularProver::count_memory(const Automaton& kept) {
  memory_.resize(memory_.bytes() + sizeof(Automaton) +
                 (kept.next.capacity() + kept.outputs.capacity()) * sizeof(State));
}

const Automaton& RegularProver::automaton_of(Term root) {
  for (std::vector<Term> pending{root}; !pending.empty();) {
    const Term term = pending.back();
    if (automata_.contains(term)) {
      pending.pop_back();
      continue;
    }
    for (const Term input : inputs_of(term)) {
      if (!automata_.contains(input)) pending.push_back(input);
    }
    if (pending.back() != term) continue;
    Automaton automaton = translate(term);
    count_memory(automaton);
    automata_.emplace(term, std::move(automaton));
  }
  return automata_.at(root);
}

Automaton RegularProver::translate(Term term) {
  const ir::Node& node = terms_[term];
  const auto operand = [&](std::size_t index) -> const Automaton& { return automaton_of(node.operands[index]); };
  switch (node.op) {
    case Op::number:
      return pieces_.constant(node.number);
    case Op::variable:
      return pieces_.restrict(pieces_.of(form_of(term)), domain_of(term, small_bound));
    case Op::add:
    case Op::subtract:
      return pieces_.sum(operand(0), node.op == Op::add ? 1 : -1, operand(1));
    case Op::equal:
    case Op::less_equal:
      return comparison(node);
    case Op::logical_not:
      return pieces_.negation(condition(node.operands[0]));
    case Op::logical_and:
      return pieces_.both(condition(node.operands[0]), condition(node.operands[1]));
    case Op::logical_or:
      return pieces_.either(condition(node.operands[0]), condition(node.operands[1]));
    case Op::choose:
      return pieces_.select(condition(node.operands[0]), operand(1), operand(2));
    case Op::min:
      return pieces_.select(pieces_.at_most(operand(0), operand(1)), operand(0), operand(1));
    case Op::max:
      return pieces_.select(pieces_.at_most(operand(0), operand(1)), operand(1), operand(0));
    case Op::abs:
      return pieces_.absolute(operand(0));
    case Op::multiply:
    case Op::divide:
    case Op::modulo:
    case Op::shift_left:
    case Op::shift_right:
      return counts_digits(terms_, node, 0) ? beside_constant(node, 0) : scaling(node);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return bitwise(node);
    case Op::is_prime:
      return primality(node);
    case Op::isqrt:
      return square_root(node);
    case Op::least_fibonacci:
      return pieces_.numeration().system() == fibonacci_system ? pieces_.lowest_digit(operand(0)) : by_table(node);
    default:
      return by_table(node);
  }
}

Automaton RegularProver::value_of(const ir::Linear& form) {
  Automaton value = pieces_.constant(form.constant);
  for (const auto& [atom, coefficient] : form.summands) value = pieces_.sum(value, coefficient, automaton_of(atom));
  return value;
}

// Multiplying through by a divisor saves the track of its quotient.
Automaton RegularProver::comparison(const ir::Node& node) {
  const std::optional<Rounded> rounded = as_rounded(terms_, node);
  if (!rounded) {
    const Automaton gap = pieces_.sum(beside_constant(node, 0), -1, beside_constant(node, 1));
    return node.op == Op::equal ? pieces_.is_zero(gap) : pieces_.at_most(gap, pieces_.constant(0));
  }
  const Automaton scaled = pieces_.sum(automaton_of(rounded->dividend), rounded->divisor, value_of(rounded->rest));
  if (node.op == Op::equal) return pieces_.is_between(scaled, 0, rounded->divisor - 1);
  return rounded->is_flipped ? pieces_.at_most(pieces_.constant(0), scaled)
                             : pieces_.at_most(scaled, pieces_.constant(rounded->divisor - 1));
}

bool RegularProver::is_small(Term term) {
  return ir::count_up_to(terms_.range(term), small_width) || pieces_.is_tabulated(automaton_of(term));
}

Automaton RegularProver::tabulated(Term term) {
  const ir::Interval range = terms_.range(term);
  return pieces_.tabulate(automaton_of(term), ir::count_up_to(range, table_width) ? range : usual_window);
}

Automaton RegularProver::by_table(const ir::Node& node) {
  std::vector<Automaton> operands;
  for (const Term input : node.inputs()) operands.push_back(tabulated(input));
  return pieces_.apply(operands, [&](std::span<const Int> numbers) -> std::optional<Int> {
    if (node.op == Op::load || node.op == Op::length) {
      return ir::look_up(node.op, terms_.tables()[static_cast<std::size_t>(node.number)].items, numbers);
    }
    const Int left = numbers.front();
    const Int right = numbers.size() == 2 ? numbers.back() : 0;
    if (node.op == Op::overflows || ir::overflows(node.op, left, right)) return std::nullopt;
    if (std::min(left, right) == ir::least_int) return std::nullopt;
    return ir::apply(node.op, left, right);
  });
}

// Multiplying or dividing, which is linear for each value of one operand.
Automaton RegularProver::scaling(const ir::Node& node) {
  const Automaton& left = automaton_of(node.operands[0]);
  const Automaton& right = automaton_of(node.operands[1]);
  if (node.op == Op::multiply) {
    if (pieces_.is_tabulated(left) || pieces_.is_tabulated(right)) return pieces_.product(left, right);
    if (is_small(node.operands[0])) return pieces_.product(tabulated(node.operands[0]), right);
    return pieces_.product(left, is_small(node.operands[1]) ? tabulated(node.operands[1]) : right);
  }
  if (!is_small(node.operands[1])) return Automaton::always(unsure);
  if (pieces_.is_tabulated(left)) return by_table(node);
  return pieces_.by_cases(tabulated(node.operands[1]), [&](Int number) {
    if (node.op == Op::divide) return pieces_.quotient(left, number);
    if (node.op == Op::modulo) return pieces_.remainder(left, number);
    if (number < 0 || number > 62) return Automaton::always(unsure);
    const Int power = Int{1} << number;
    return node.op == Op::shift_left ? pieces_.product(left, pieces_.constant(power)) : pieces_.quotient(left, power);
  });
}

Automaton RegularProver::bitwise(const ir::Node& node) {
  const bool is_binary = pieces_.numeration().system() == binary_system;
  if (!is_binary || (is_small(node.operands[0]) && is_small(node.operands[1]))) return by_table(node);
  const Automaton& left = automaton_of(node.operands[0]);
  const Automaton& right = automaton_of(node.operands[1]);
  Automaton differing = pieces_.exclusive_or(left, right);
  if (node.op == Op::bit_xor) return differing;
  return pieces_.quotient(pieces_.sum(pieces_.sum(left, 1, right), node.op == Op::bit_or ? 1 : -1, differing), 2);
}

// An operand. A count of digits is not regular, but as much of it as matters beside a constant is.
Automaton RegularProver::beside_constant(const ir::Node& node, std::size_t index) {
  const Term operand = node.operands[index];
  if (!counts_digits(terms_, node, index)) return automaton_of(operand);
  if (pieces_.numeration().system() != system_counted(terms_, terms_[operand])) return Automaton::always(unsure);
  const Int other = *terms_.constant_of(node.operands[1 - index]);
  return pieces_.count(automaton_of(terms_[operand].operands[0]), terms_[operand].op == Op::popcount, [&](Int count) {
    return node.op == Op::modulo ? (count + 1) % other : std::min(count, other) + 1;
  });
}

// Beyond the table, all that is known is that a prime is positive and has no small factor.
Automaton RegularProver::primality(const ir::Node& node) {
  const Automaton& number = automaton_of(node.operands[0]);
  Automaton possible = pieces_.at_most(pieces_.constant(2), number);
  for (const Int prime : {2, 3, 5}) {
    possible = pieces_.both(possible, pieces_.either(pieces_.at_most(number, pieces_.constant(prime)),
                                                     pieces_.truth(pieces_.remainder(number, prime))));
  }
  return pieces_.both(possible, by_table(node));
}

Automaton RegularProver::square_root(const ir::Node& node) {
  const std::optional<Beatty> beatty = as_beatty(terms_, node);
  if (!beatty) return by_table(node);
  if (beatty->system != pieces_.numeration().system()) return Automaton::always(unsure);
  const Automaton t = pieces_.absolute(value_of(beatty->t));
  Automaton fraction = pieces_.over_mean(pieces_.product(t, pieces_.constant(std::abs(beatty->multiple))));
  // Only 0 is a whole number of times g, so any other negative rounds down by one more.
  if (beatty->multiple < 0) fraction = pieces_.negative(pieces_.sum(fraction, 1, pieces_.truth(t)));
  return pieces_.quotient(pieces_.sum(fraction, beatty->whole, t), beatty->divisor);
}

// Where some values of the binders meet the condition.
Automaton RegularProver::for_some(const std::vector<Term>& binders, Automaton condition) {
  for (auto binder = binders.rbegin(); binder != binders.rend(); ++binder) {
    condition = pieces_.both(condition, domain_of(*binder, ir::greatest_int));
    for (const LinearForm::Summand& summand : form_of(*binder).summands) {
      condition = pieces_.numeration().automata().project(condition, summand.track);
    }
  }
  return condition;
}

const Automaton& RegularProver::automaton_of(const Existential& choice) {
  const std::pair key{choice.condition, choice.binders};
  if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
  Automaton result = for_some(choice.binders, condition(choice.condition));
  count_memory(result);
  return choices_.emplace(key, std::move(result)).first->second;
}

// Where the goal fails.
Automaton RegularProver::failures(const Goal& goal) {
  Automaton failing = condition(goal.premise);
  const auto is_empty = [&] { return !failing.gives(yes) && !failing.gives(unsure); };
  if (is_empty()) return failing;
  Automaton given = Automaton::always(no);
  // Dropping a binder can multiply the states, and does so less where the premise is rare. With more than two digits
  // it is the extra tracks that cost.
  const bool is_premise_first = goal.wanted.empty() && pieces_.numeration().system() == binary_system;
  for (const Existential& choice : goal.given) {
    given = pieces_.either(given, is_premise_first
                                      ? for_some(choice.binders, pieces_.both(failing, condition(choice.condition)))
                                      : pieces_.both(failing, automaton_of(choice)));
  }
  failing = std::move(given);
  for (const Existential& choice : goal.wanted) {
    if (!is_empty()) failing = pieces_.both(failing, pieces_.negation(automaton_of(choice)));
  }
  for (const Term variable : free_variables(terms_, goal)) {
    if (!is_empty()) failing = pieces_.both(failing, domain_of(variable, ir::greatest_int));
  }
  return failing;
}

Assignment RegularProver::point_of(const Automaton& automaton, const std::vector<Int>& numbers) const {
  Assignment point = origin(terms_);
  for (const auto& [variable, form] : forms_) {
    if (!automaton.reads(form.summands[0].track)) continue;
    Int value = form.constant;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      for (const LinearForm::Summand& summand : form.summands) {
        if (summand.track == automaton.tracks[index]) value += summand.coefficient * numbers[index];
      }
    }
    point[terms_.variable_index(variable)] = value;
  }
  return point;
}

RegularProver::Verdict RegularProver::decide(const Goal& goal, std::uint64_t steps) {
  budget_.check();
  if (memory_.bytes() > max_remembered_bytes) {
    automata_.clear();
    choices_.clear();
    memory_.resize(0);
  }
  pieces_.numeration().automata().allow(steps);
  Automaton failing;
  try {
    failing = failures(goal);
  } catch (const OutOfSteps&) {
    return {.is_final = false};
  }
  const bool is_sure = !failing.gives(unsure);
  if (is_sure && !failing.gives(yes)) return {{Status::proved, {}}};
  const std::optional<std::vector<Int>> numbers = pieces_.numeration().least(failing, yes);
  if (!numbers) return {.is_final = false};
  return {{Status::refuted, point_of(failing, *numbers)}, is_sure};
}

}  // namespace backsolve::proof
