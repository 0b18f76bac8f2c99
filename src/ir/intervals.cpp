#include "ir/intervals.hpp"

#include <bit>

#include "ir/evaluator.hpp"

namespace backsolve::ir {
namespace {

// Anything at least this large stands for "no bound". Sums of a few thousand of them still fit in a Wide.
constexpr Wide infinity = Wide{1} << 100;
constexpr std::size_t most_rows_scanned = 1 << 16;
constexpr Int longest_list = Int{1} << 48;

Wide low_of(Interval range) { return range.has_low() ? Wide{range.low} : -infinity; }
Wide high_of(Interval range) { return range.has_high() ? Wide{range.high} : infinity; }
Wide magnitude(Wide number) { return number < 0 ? -number : number; }
Wide reach_of(Interval range) { return std::max(magnitude(low_of(range)), magnitude(high_of(range))); }

Interval between(Wide low, Wide high) {
  const auto clamp = [](Wide end) { return static_cast<Int>(std::clamp<Wide>(end, least_int, greatest_int)); };
  return {clamp(low), clamp(high)};
}

Wide times(Wide left, Wide right) {
  if (left == 0 || right == 0) return 0;
  const Wide unbounded = (left < 0) == (right < 0) ? infinity : -infinity;
  if (magnitude(left) >= infinity || magnitude(right) >= infinity) return unbounded;
  return magnitude(left * right) >= infinity ? unbounded : left * right;
}

Interval product_of(Interval left, Interval right) {
  const auto [low, high] = std::minmax({times(low_of(left), low_of(right)), times(low_of(left), high_of(right)),
                                        times(high_of(left), low_of(right)), times(high_of(left), high_of(right))});
  return between(low, high);
}

Interval quotient_of(Interval dividend, Interval divisor) {
  if (divisor.low < 0) return between(-reach_of(dividend), reach_of(dividend));
  const Wide least = std::max<Int>(divisor.low, 1);
  const Wide most = std::max<Wide>(high_of(divisor), 1);
  const Wide low = dividend.has_low() ? floor_divide<Wide>(dividend.low, dividend.low < 0 ? least : most) : -infinity;
  const Wide high =
      dividend.has_high() ? floor_divide<Wide>(dividend.high, dividend.high < 0 ? most : least) : infinity;
  return divisor.low == 0 ? hull(between(low, high), {0, 0}) : between(low, high);
}

Interval remainder_of(Interval dividend, Interval divisor) {
  Interval range = between(std::min<Wide>(low_of(divisor) + 1, 0), std::max<Wide>(high_of(divisor) - 1, 0));
  if (dividend.low >= 0) range.high = std::min(range.high, dividend.high);
  return range;
}

Interval power_of(Interval base, Interval exponent) {
  Wide reach = infinity;
  if (reach_of(base) <= 1) {
    reach = 1;
  } else if (base.is_bounded() && exponent.has_high()) {
    const auto power = checked_power(static_cast<Int>(reach_of(base)), std::max<Int>(exponent.high, 0));
    if (power) reach = *power;
  }
  if (base.low < 0) return between(-reach, reach);
  return between(base.low >= 1 && exponent.low >= 0 ? 1 : 0, reach);
}

Interval bits_of(Op op, Interval left, Interval right) {
  if (op == Op::bit_and) {
    if (left.low < 0 && right.low < 0) return {};
    return {0, std::min(left.low < 0 ? greatest_int : left.high, right.low < 0 ? greatest_int : right.high)};
  }
  if (left.low < 0 || right.low < 0) return {};
  const auto width = std::bit_width(static_cast<std::uint64_t>(std::max(left.high, right.high)));
  return between(op == Op::bit_or ? std::max(left.low, right.low) : 0, (Wide{1} << width) - 1);
}

Interval shift_of(Op op, Interval number, Interval shift) {
  const Interval factor = between(Wide{1} << std::clamp<Int>(shift.low, 0, 63),  //
                                  Wide{1} << std::clamp<Int>(shift.high, 0, 63));
  const Interval range = op == Op::shift_left ? product_of(number, factor) : quotient_of(number, factor);
  return shift.within({0, 63}) ? range : hull(range, {0, 0});
}

// What the table of operators promises.
Interval promised_by(Op op, Interval operand) {
  switch (about(op).yield) {
    case lang::Yield::flag:
      return {0, 1};
    case lang::Yield::rising:
      return {apply(op, operand.low), operand.has_high() ? apply(op, operand.high) : greatest_int};
    case lang::Yield::fits:
    case lang::Yield::any:
      break;
  }
  return {};
}

Interval look_up_of(const Terms& terms, const Node& node) {
  const ConstantTable& table = terms.tables()[static_cast<std::size_t>(node.number)];
  const Interval range = node.op == Op::load ? table.range : lengths_in(table.items, node.arity);
  for (std::size_t depth = 0; depth < node.arity; ++depth) {
    const Int shortest = depth == 0 ? static_cast<Int>(table.items.size()) : lengths_in(table.items, depth).low;
    if (!terms.range(node.operands[depth]).within({0, shortest - 1})) return hull(range, {0, 0});
  }
  return range;
}

Wide bound(const Terms& terms, const Linear& form, Ends ends, bool upper) {
  Wide total = form.constant;
  for (const auto& [atom, coefficient] : form.summands) {
    const Interval range = terms.range(atom);
    const bool takes_high = upper == (coefficient > 0);
    const Wide end = ends == Ends::machine ? Wide{takes_high ? range.high : range.low}
                                           : (takes_high ? high_of(range) : low_of(range));
    const Wide part = times(coefficient, end);
    if (magnitude(part) >= infinity) return upper ? infinity : -infinity;
    total += part;
  }
  return total;
}

}  // namespace

std::optional<Int> negatable(Wide number) {
  if (magnitude(number) > greatest_int) return std::nullopt;
  return static_cast<Int>(number);
}

std::optional<std::size_t> count_up_to(Interval range, std::size_t most) {
  const Wide count = std::max<Wide>(high_of(range) - low_of(range) + 1, 0);
  if (count > most) return std::nullopt;
  return static_cast<std::size_t>(count);
}

Interval interval_of(Op op, Interval left, Interval right) {
  switch (op) {
    case Op::add:
      return between(low_of(left) + low_of(right), high_of(left) + high_of(right));
    case Op::subtract:
      return between(low_of(left) - high_of(right), high_of(left) - low_of(right));
    case Op::multiply:
      return product_of(left, right);
    case Op::divide:
      return quotient_of(left, right);
    case Op::modulo:
      return remainder_of(left, right);
    case Op::power:
      return power_of(left, right);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return bits_of(op, left, right);
    case Op::shift_left:
    case Op::shift_right:
      return shift_of(op, left, right);
    case Op::min:
      return {std::min(left.low, right.low), std::min(left.high, right.high)};
    case Op::max:
      return {std::max(left.low, right.low), std::max(left.high, right.high)};
    case Op::gcd:
      return between(left.contains(0) && right.contains(0) ? 0 : 1, std::max(reach_of(left), reach_of(right)));
    case Op::abs:
      return between(std::max<Wide>({0, low_of(left), -high_of(left)}), reach_of(left));
    case Op::popcount:
      return {Int{left.low > 0}, promised_by(Op::bit_length, left).high};
    case Op::digit_count:
      return {0, promised_by(Op::bit_length, left).high};
    case Op::least_fibonacci:
      return {Int{left.low > 0}, std::max<Int>(left.high, 0)};
    default:
      return promised_by(op, left);
  }
}

Interval interval_of(const Terms& terms, const Node& node) {
  if (node.op == Op::number) return {node.number, node.number};
  if (node.op == Op::load || node.op == Op::length) return look_up_of(terms, node);
  const auto [left, right, third] = node.operands;
  if (node.op == Op::choose) return hull(terms.range(right), terms.range(third));
  const Interval range = interval_of(node.op, terms.range(left), terms.range(right));
  return node.op == Op::multiply && left == right ? meet(range, {0, greatest_int}) : range;
}

Interval interval_of(const Value& value) {
  if (!value.is_list()) return {value.number(), value.number()};
  Interval range{greatest_int, least_int};
  for (std::size_t i = 0; i < value.size(); ++i) {
    range =
        hull(range, value.holds_lists() ? interval_of(value.list_at(i)) : Interval{value.int_at(i), value.int_at(i)});
  }
  return range;
}

Wide lower_bound(const Terms& terms, const Linear& form, Ends ends) { return bound(terms, form, ends, false); }

Wide upper_bound(const Terms& terms, const Linear& form, Ends ends) { return bound(terms, form, ends, true); }

Interval range_of(const Terms& terms, const Linear& form) {
  return between(lower_bound(terms, form, Ends::unbounded), upper_bound(terms, form, Ends::unbounded));
}

bool fits(const Terms& terms, const Linear& form) {
  return lower_bound(terms, form, Ends::machine) >= least_int &&
         upper_bound(terms, form, Ends::machine) <= greatest_int;
}

// Sums, products and shifts are largest and least at a corner.
bool may_overflow(Op op, Interval left, Interval right) {
  if (is_call(op)) return true;
  if (op == Op::shift_left) right = {std::clamp<Int>(right.low, 0, 63), std::clamp<Int>(right.high, 0, 63)};
  if (op == Op::power) return !power_of(left, right).is_bounded();
  return overflows(op, left.low, right.low) || overflows(op, left.low, right.high) ||
         overflows(op, left.high, right.low) || overflows(op, left.high, right.high);
}

Interval lengths_in(const Value& table, std::size_t depth) {
  if (!table.holds_lists() || table.size() == 0) return {0, 0};
  if (table.size() > most_rows_scanned) return {0, longest_list};
  Interval lengths{greatest_int, 0};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Value& row = table.list_at(i);
    const auto size = static_cast<Int>(row.size());
    lengths = hull(lengths, depth == 1 ? Interval{size, size} : lengths_in(row, 1));
  }
  return lengths;
}

}  // namespace backsolve::ir
