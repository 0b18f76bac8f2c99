#include "write/code/extent.hpp"

#include <algorithm>
#include <cmath>

namespace backsolve::code {
namespace {

using lang::Op;

constexpr Real largest_finite = 0x1p16000L;

// An end that has overflowed must not make the interval look empty.
Interval spanning(std::initializer_list<Real> ends) {
  return {std::min(std::min(ends), largest_finite), std::max(std::max(ends), -largest_finite)};
}

Real end_product(Real one, Real other) { return one == 0 || other == 0 ? 0 : one * other; }

Interval product_of(Interval a, Interval b) {
  return spanning(
      {end_product(a.low, b.low), end_product(a.low, b.high), end_product(a.high, b.low), end_product(a.high, b.high)});
}

// Rounding may carry a quotient up to the next integer, which is harmless only at the upper end.
Interval quotient_of(Interval a, Interval b) {
  if (b.low < 1) return a.low >= 0 && b.low >= 0 ? Interval{0, a.high} : Interval{-a.magnitude(), a.magnitude()};
  const Real low = a.low < 0 ? std::floor(a.low / b.low) - 1 : std::max<Real>(0, std::ceil(a.low / b.high) - 1);
  return {low, a.high < 0 ? -1 : std::floor(a.high / b.low)};
}

Interval remainder_of(Interval a, Interval b) {
  if (b.low < 0) return {b.low + 1, std::max<Real>(0, b.high - 1)};
  return {0, std::max<Real>(0, a.low >= 0 ? std::min(a.high, b.high - 1) : b.high - 1)};
}

Interval power_of(Interval base, Interval exponent) {
  const Real rounding = base.magnitude() > 2 ? 1 + 0x1p-60L : 1;
  const Real most =
      std::floor(std::pow(std::max<Real>(1, base.magnitude()), std::max<Real>(0, exponent.high)) * rounding);
  return {base.low >= 1 ? 1 : base.low >= 0 ? 0 : -most, most};
}

// The least power of two that is above the number.
Real power_above(Real number) {
  return std::isinf(number) ? number : number < 1 ? 1 : std::ldexp(Real{1}, std::ilogb(number) + 1);
}

// Of numbers small enough to be exact.
bool is_sure(Op condition, Interval a, Interval b) {
  if (a.is_empty() || b.is_empty() || !hull(a, b).is_within(int64_range)) return false;
  if (condition == Op::logical_and) return a.low > 0 && b.low > 0;
  if (condition == Op::logical_or) return a.low > 0 || b.low > 0;
  if (condition == Op::greater || condition == Op::greater_equal) std::swap(a, b);
  if (condition == Op::less || condition == Op::greater) return a.high < b.low;
  if (condition == Op::less_equal || condition == Op::greater_equal) return a.high <= b.low;
  return condition == Op::equal && a == b && a.count() == 1;
}

Interval bits_of(Op op, Interval a, Interval b) {
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0)) {
    return {0, std::min(a.low >= 0 ? a.high : infinity, b.low >= 0 ? b.high : infinity)};
  }
  const Interval both = hull(a, b);
  const Real limit = power_above(std::max(both.high, -both.low - 1));
  return {both.low >= 0 ? 0 : -limit, limit - 1};
}

}  // namespace

Real Interval::magnitude() const { return is_empty() ? 0 : std::max(-low, high); }

Interval hull(Interval one, Interval other) {
  if (one.is_empty() || other.is_empty()) return one.is_empty() ? other : one;
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

Interval meet(Interval one, Interval other) {
  const Interval both{std::max(one.low, other.low), std::min(one.high, other.high)};
  return both.is_empty() ? no_numbers : both;
}

Interval apply(Op op, Interval a, Interval b) {
  if (is_flag(op)) return {is_sure(op, a, b) ? 1.0L : 0.0L, 1};
  if (a.is_empty() || b.is_empty()) return no_numbers;
  // clang-format off
  switch (op) {
    case Op::add:         return spanning({a.low + b.low, a.high + b.high});
    case Op::subtract:    return spanning({a.low - b.high, a.high - b.low});
    case Op::negate:      return {-a.high, -a.low};
    case Op::complement:  return {-a.high - 1, -a.low - 1};
    case Op::multiply:    return product_of(a, b);
    case Op::divide:      return quotient_of(a, b);
    case Op::modulo:      return remainder_of(a, b);
    case Op::power:       return power_of(a, b);
    case Op::shift_left:  return product_of(a, power_of({2, 2}, {0, std::min<Real>(b.high, 63)}));
    case Op::shift_right: return hull(a, {0, 0});
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:     return bits_of(op, a, b);
    case Op::min:         return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max:         return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::abs:         return {0, a.magnitude()};
    case Op::gcd:         return {a.low > 0 || b.low > 0 ? 1.0L : 0.0L, hull(a, b).magnitude()};
    case Op::isqrt:       return {0, std::floor(std::sqrt(a.magnitude()))};
    case Op::popcount:
    case Op::digit_count:
    case Op::bit_length:  return {0, std::log2(power_above(a.magnitude()))};
    default:              break;
  }
  // clang-format on
  // A function that fits gives no more than the natural number that it takes.
  const bool is_bounded = about(op).yield != lang::Yield::any && about(op).arity == 1 && about(op).domain.low == 0;
  return is_bounded ? Interval{0, a.magnitude()} : Interval{};
}

Extent Extent::of(const Value& value, int depth) {
  if (depth == 0) return {{static_cast<Real>(value.number()), static_cast<Real>(value.number())}};
  Extent items{no_numbers, std::vector(static_cast<std::size_t>(depth - 1), no_numbers)};
  for (std::size_t index = 0; index < value.size(); ++index) items = hull(items, of(value.at(index), depth - 1));
  return items.listed({static_cast<Real>(value.size()), static_cast<Real>(value.size())});
}

Extent Extent::listed(Interval length) const {
  Extent list = *this;
  list.lengths.insert(list.lengths.begin(), {std::clamp(length.low, any_length.low, any_length.high),
                                             std::clamp(length.high, any_length.low, any_length.high)});
  return list;
}

Real Extent::size() const {
  Real size = 1;
  for (const Interval length : lengths) size *= std::max<Real>(1, length.high);
  return size;
}

Extent hull(Extent one, const Extent& other) {
  one.items = hull(one.items, other.items);
  for (std::size_t at = 0; at < one.lengths.size(); ++at) one.lengths[at] = hull(one.lengths[at], other.lengths.at(at));
  return one;
}

Extent meet(Extent one, const Extent& other) {
  one.items = meet(one.items, other.items);
  for (std::size_t at = 0; at < one.lengths.size(); ++at) one.lengths[at] = meet(one.lengths[at], other.lengths.at(at));
  return one;
}

Extent grown(const Extent& start, const Extent& growth, Real times) {
  if (start.lengths.empty()) {
    return {hull(start.items, apply(Op::add, start.items, apply(Op::multiply, growth.items, {0, times})))};
  }
  const Interval added = apply(Op::multiply, growth.lengths[0], {0, times});
  return hull(start, growth).item().listed(apply(Op::add, start.lengths[0], added));
}

}  // namespace backsolve::code
