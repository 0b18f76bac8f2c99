#include "symmetry/bit_blaster.hpp"

#include <algorithm>
#include <bit>

#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"

namespace backsolve::symmetry {
namespace {

using ir::Op;
using ir::Term;

constexpr std::size_t many_variables = 12;
constexpr std::size_t most_cases = 512;
constexpr std::size_t most_case_combinations = 1 << 14;

// The order of levels: free variables, then each narrow variable whole, then the wide ones interleaved, so that sums
// and comparisons of those stay small.
constexpr std::uint32_t first_narrow_level = 1 << 28;
constexpr std::uint32_t first_wide_level = 2 << 28;
constexpr std::size_t widest_narrow = 7;
constexpr std::size_t most_variables = 1 << 20;

// A few coordinates are compared with each other far more than they are tested alone.
constexpr std::size_t widest_narrow_of_few = 3;

std::uint32_t level_of(std::size_t variable, std::size_t bit, bool is_narrow) {
  return static_cast<std::uint32_t>(is_narrow ? first_narrow_level + (variable + 1) * widest_narrow - bit
                                              : first_wide_level + (64 - bit) * most_variables + variable);
}

Bdd bit_of(const std::vector<Bdd>& bits, std::size_t place) { return bits[std::min(place, bits.size() - 1)]; }

std::size_t signed_width(Int number) {
  return static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(number < 0 ? ~number : number))) + 1;
}

std::vector<Bdd> bits_of(Int number) {
  std::vector<Bdd> bits(signed_width(number));
  for (std::size_t place = 0; place < bits.size(); ++place) bits[place] = static_cast<Bdd>(number >> place & 1);
  return bits;
}

std::vector<Bdd> trimmed(std::vector<Bdd> bits) {
  while (bits.size() > 1 && bits.back() == bits[bits.size() - 2]) bits.pop_back();
  return bits;
}

std::vector<Bdd> shifted_left(std::vector<Bdd> bits, Int places) {
  bits.insert(bits.begin(), static_cast<std::size_t>(places), Bdd::never);
  return bits;
}

std::vector<Bdd> shifted_right(std::vector<Bdd> bits, Int places) {
  bits.erase(bits.begin(), bits.begin() + std::min<Int>(places, std::ssize(bits) - 1));
  return bits;
}

}  // namespace

Bdd BitBlaster::condition(Term term) {
  // Terms can be thousands deep, so the stack is explicit.
  std::vector<Term> stack;
  if (!blasted_.contains(term)) stack.push_back(term);
  while (!stack.empty()) {
    const Term next = stack.back();
    const std::size_t height = stack.size();
    if (!blasted_.contains(next)) {
      const std::vector<Term> operands = operands_of(next);
      manager_.spend(8 + 4 * std::ssize(operands));
      std::copy_if(operands.begin(), operands.end(), std::back_inserter(stack),
                   [&](Term operand) { return !blasted_.contains(operand); });
      if (stack.size() == height) blast(next, operands);
    }
    if (stack.size() == height) stack.pop_back();
  }
  const Bits& bits = blasted_.at(term).bits;
  return bits.empty() ? unknown({0, 1}).front() : ~is_equal(bits, bits_of(0));
}

void BitBlaster::read(const Minterm& assignment, std::vector<Int>& point) const {
  for (std::size_t variable = 0; variable < point.size(); ++variable) {
    const auto found = blasted_.find(terms_.variables()[variable].term);
    if (found == blasted_.end() || found->second.bits.empty()) continue;
    std::uint64_t value = 0;
    for (std::size_t place = 0; place < 64; ++place) {
      value |= std::uint64_t{manager_.holds(bit_of(found->second.bits, place), assignment)} << place;
    }
    point[variable] = static_cast<Int>(value);
  }
}

std::vector<Term> BitBlaster::operands_of(Term term) const {
  const ir::Node& node = terms_[term];
  if (node.op == Op::logical_and) return ir::conjuncts(terms_, term);
  if (node.op == Op::logical_or) return ir::disjuncts(terms_, term);
  return {node.inputs().begin(), node.inputs().end()};
}

void BitBlaster::blast(Term term, const std::vector<Term>& operands) {
  const ir::Node& node = terms_[term];
  Blasted result;
  if (node.op == Op::variable) result.support = {term};
  for (const Term operand : operands) {
    for (const Term variable : blasted_.at(operand).support) {
      const bool is_new = std::find(result.support.begin(), result.support.end(), variable) == result.support.end();
      if (is_new && result.support.size() < many_variables) result.support.push_back(variable);
    }
  }
  if (node.op == Op::number) {
    result.bits = bits_of(node.number);
  } else if (node.op == Op::variable) {
    result.bits = of_variable(term);
  } else if (node.op == Op::logical_and || node.op == Op::logical_or) {
    result.bits = of_connective(node.op, operands, result.support.size() == many_variables);
  } else if (node.range.is_bounded()) {
    std::vector<Bits> inputs;
    for (const Term operand : operands) inputs.push_back(blasted_.at(operand).bits);
    const bool is_spelt_out = std::find(inputs.begin(), inputs.end(), Bits{}) == inputs.end();
    result.bits = is_spelt_out ? of_operation(node, inputs) : Bits{};
    if (result.bits.empty()) result.bits = unknown(node.range);
  }
  result.bits = trimmed(std::move(result.bits));
  blasted_.emplace(term, std::move(result));
}

// A code past the last value stands for the first, so that every assignment is inside the variable's type.
BitBlaster::Bits BitBlaster::of_variable(Term term) {
  const std::size_t index = terms_.variable_index(term);
  const ir::Variable& variable = terms_.variables()[index];
  Int last = std::ssize(variable.choices) - 1;
  if (!variable.range.is_bounded() || index >= most_variables ||
      (last < 0 && __builtin_sub_overflow(variable.range.high, variable.range.low, &last))) {
    return {};
  }
  const std::size_t width = signed_width(last) - 1;
  Bits code(width + 1, Bdd::never);
  const bool is_narrow = width <= (has_few_cells_ ? widest_narrow_of_few : widest_narrow);
  for (std::size_t bit = 0; bit < width; ++bit) code[bit] = manager_.variable(level_of(index, bit, is_narrow));
  if (variable.choices.empty()) {
    return add(select(is_less(bits_of(last), code), bits_of(0), code), bits_of(variable.range.low));
  }
  Bits bits = bits_of(variable.choices.front());
  for (Int choice = 1; choice <= last; ++choice) {
    bits = select(is_equal(code, bits_of(choice)), bits_of(variable.choices[static_cast<std::size_t>(choice)]), bits);
  }
  return bits;
}

BitBlaster::Bits BitBlaster::of_connective(Op op, const std::vector<Term>& operands, bool is_wide) {
  const auto as_conjunct = [op](Bdd function) { return op == Op::logical_and ? function : ~function; };
  std::vector<Bdd> conjuncts;
  for (const Term operand : operands) conjuncts.push_back(as_conjunct(condition(operand)));
  std::sort(conjuncts.begin(), conjuncts.end());
  conjuncts.erase(std::unique(conjuncts.begin(), conjuncts.end()), conjuncts.end());
  std::erase(conjuncts, Bdd::always);
  Bdd all = Bdd::always;
  if (is_wide && connectives_ == Connectives::abstracted && conjuncts.size() > 1 && conjuncts[0] != Bdd::never) {
    const auto [entry, is_new] = by_operands_.try_emplace(conjuncts);
    if (is_new) entry->second = manager_.variable(free_levels_++);
    all = entry->second;
  } else {
    for (const Bdd conjunct : conjuncts) all = manager_.both(all, conjunct);
  }
  return {as_conjunct(all), Bdd::never};
}

BitBlaster::Bits BitBlaster::of_operation(const ir::Node& node, const std::vector<Bits>& operands) {
  const Bits& left = operands.front();
  const Bits& right = operands.back();
  if (node.op == Op::add || node.op == Op::subtract) return add(left, right, node.op == Op::subtract);
  if (node.op == Op::bit_and || node.op == Op::bit_or || node.op == Op::bit_xor) return bitwise(node.op, left, right);
  if (node.op == Op::equal) return {is_equal(left, right), Bdd::never};
  if (node.op == Op::less_equal) return {~is_less(right, left), Bdd::never};
  if (node.op == Op::logical_not) return {is_equal(left, bits_of(0)), Bdd::never};
  if (node.op == Op::choose) return select(~is_equal(left, bits_of(0)), operands[1], right);
  if (node.op == Op::min) return select(is_less(left, right), left, right);
  if (node.op == Op::max) return select(is_less(left, right), right, left);
  if (node.op == Op::abs) return select(left.back(), add(bits_of(0), left, true), left);
  if (node.op == Op::popcount) {
    Bits count = bits_of(0);
    for (const Bdd bit : left) count = trimmed(add(count, {bit, Bdd::never}));
    return select(left.back(), bits_of(0), count);
  }
  if (node.op == Op::overflows) return {};
  const std::optional<Cases> cases = operands.size() == 2 ? cases_of(right) : std::nullopt;
  if (!cases) return by_cases(node, operands);
  Bits bits = bits_of(0);
  for (const auto& [value, where] : *cases) {
    const Bits there = by_constant(node, left, value);
    if (there.empty()) return by_cases(node, operands);
    bits = select(where, there, bits);
  }
  return bits;
}

// Empty unless the operation is a matter of shifts and sums.
BitBlaster::Bits BitBlaster::by_constant(const ir::Node& node, const Bits& left, Int right) {
  const bool is_power_of_two = right > 0 && std::has_single_bit(static_cast<std::uint64_t>(right));
  if (node.op == Op::shift_left || node.op == Op::shift_right) {
    if (right < 0 || right > 63) return bits_of(0);
    return node.op == Op::shift_left ? shifted_left(left, right) : shifted_right(left, right);
  }
  if (node.op == Op::divide && is_power_of_two) {
    return shifted_right(left, std::countr_zero(static_cast<std::uint64_t>(right)));
  }
  if (node.op == Op::modulo && is_power_of_two) return bitwise(Op::bit_and, left, bits_of(right - 1));
  if (node.op != Op::multiply) return {};
  const Bits factor = bits_of(right);
  Bits product = bits_of(0);
  for (Int place = 0; place < std::ssize(factor); ++place) {
    const bool is_sign = place + 1 == std::ssize(factor);
    if ((right >> place & 1) != 0) product = trimmed(add(product, shifted_left(left, place), is_sign));
  }
  return product;
}

// Any operation, from its value at each combination of its operands' values. Empty where those are too many.
BitBlaster::Bits BitBlaster::by_cases(const ir::Node& node, const std::vector<Bits>& operands) {
  std::vector<std::pair<std::vector<Int>, Bdd>> combinations{{{}, Bdd::always}};
  for (const Bits& operand : operands) {
    const std::optional<Cases> cases = cases_of(operand);
    if (!cases || cases->size() * combinations.size() > most_case_combinations) return {};
    manager_.spend(4 * std::ssize(*cases) * std::ssize(combinations));
    for (const auto& [values, where] : std::exchange(combinations, {})) {
      for (const auto& [value, taken] : *cases) {
        const Bdd together = manager_.both(where, taken);
        if (together == Bdd::never) continue;
        combinations.emplace_back(values, together).first.push_back(value);
      }
    }
  }
  const bool reads_table = node.op == Op::load || node.op == Op::length;
  Bits bits = bits_of(0);
  for (const auto& [values, where] : combinations) {
    const Int value = reads_table
                          ? ir::look_up(node.op, terms_.tables()[static_cast<std::size_t>(node.number)].items, values)
                          : ir::apply(node.op, values.front(), values.back());
    bits = select(where, bits_of(value), bits);
  }
  return bits;
}

BitBlaster::Bits BitBlaster::unknown(ir::Interval range) {
  abstracted_arithmetic_ = true;
  Bits bits(std::max(signed_width(range.low), signed_width(range.high)), Bdd::never);
  for (std::size_t bit = bits.size() - (range.low < 0 ? 0 : 1); bit-- > 0;) {
    bits[bit] = manager_.variable(free_levels_++);
  }
  return bits;
}

BitBlaster::Bits BitBlaster::add(const Bits& left, const Bits& right, bool subtracts) {
  Bits sum(std::max(left.size(), right.size()) + 1);
  Bdd carry = subtracts ? Bdd::always : Bdd::never;
  for (std::size_t place = 0; place < sum.size(); ++place) {
    const Bdd first = bit_of(left, place);
    const Bdd half = manager_.differ(first, subtracts ? ~bit_of(right, place) : bit_of(right, place));
    sum[place] = manager_.differ(half, carry);
    carry = manager_.select(half, carry, first);
  }
  return sum;
}

BitBlaster::Bits BitBlaster::select(Bdd condition, const Bits& then, const Bits& otherwise) {
  Bits bits(std::max(then.size(), otherwise.size()));
  for (std::size_t place = 0; place < bits.size(); ++place) {
    bits[place] = manager_.select(condition, bit_of(then, place), bit_of(otherwise, place));
  }
  return bits;
}

BitBlaster::Bits BitBlaster::bitwise(Op op, const Bits& left, const Bits& right) {
  Bits bits(std::max(left.size(), right.size()));
  for (std::size_t place = 0; place < bits.size(); ++place) {
    const Bdd first = bit_of(left, place);
    const Bdd second = bit_of(right, place);
    bits[place] = op == Op::bit_and  ? manager_.both(first, second)
                  : op == Op::bit_or ? manager_.either(first, second)
                                     : manager_.differ(first, second);
  }
  return bits;
}

Bdd BitBlaster::is_less(const Bits& left, const Bits& right) {
  const std::size_t width = std::max(left.size(), right.size());
  Bdd less = Bdd::never;
  for (std::size_t place = 0; place < width; ++place) {
    const Bdd differs = manager_.differ(bit_of(left, place), bit_of(right, place));
    less = manager_.select(differs, bit_of(place + 1 == width ? left : right, place), less);
  }
  return less;
}

Bdd BitBlaster::is_equal(const Bits& left, const Bits& right) {
  Bdd equal = Bdd::always;
  for (std::size_t place = 0; place < std::max(left.size(), right.size()); ++place) {
    equal = manager_.both(equal, ~manager_.differ(bit_of(left, place), bit_of(right, place)));
  }
  return equal;
}

std::optional<BitBlaster::Cases> BitBlaster::cases_of(const Bits& bits) {
  Cases cases;
  if (bits.back() != Bdd::always) cases.emplace_back(0, ~bits.back());
  if (bits.back() != Bdd::never) cases.emplace_back(-1, bits.back());
  for (std::size_t place = bits.size() - 1; place-- > 0;) {
    for (const auto& [value, where] : std::exchange(cases, {})) {
      for (const Int bit : {0, 1}) {
        const Bdd narrower = manager_.both(where, bit != 0 ? bits[place] : ~bits[place]);
        if (narrower != Bdd::never) cases.emplace_back(2 * value + bit, narrower);
      }
    }
    if (cases.size() > most_cases) return std::nullopt;
  }
  return cases;
}

}  // namespace backsolve::symmetry
