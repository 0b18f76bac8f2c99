// How large a value can be: an interval for its integers, and one for its lengths at each depth.
#pragma once

#include <limits>
#include <vector>

#include "backsolve/value.hpp"
#include "lang/operators.hpp"

namespace backsolve::code {

// Exact for every 64-bit integer. Beyond those only the magnitude matters.
using Real = long double;

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();

// Empty where `low > high`, as for the items of `[]`.
struct Interval {
  Real low = -infinity;
  Real high = infinity;

  bool is_empty() const { return low > high; }
  bool is_within(Interval outer) const { return is_empty() || (outer.low <= low && high <= outer.high); }
  Real count() const { return is_empty() ? 0 : high - low + 1; }
  Real magnitude() const;
  friend bool operator==(Interval, Interval) = default;
};

inline constexpr Interval no_numbers{infinity, -infinity};
inline constexpr Interval int32_range{-0x1p31L, 0x1p31L - 1};
inline constexpr Interval int64_range{-0x1p63L, 0x1p63L - 1};
inline constexpr Interval any_length{0, 0x1p40L};

Interval hull(Interval one, Interval other);
Interval meet(Interval one, Interval other);
// Of an operator on integers, where it has a value. One with a single operand ignores `right`.
Interval apply(lang::Op op, Interval left, Interval right);

struct Extent {
  Interval items;
  std::vector<Interval> lengths;  // outermost first

  static Extent of(const Value& value, int depth);
  static Extent unknown(int depth) { return {{}, std::vector(static_cast<std::size_t>(depth), any_length)}; }

  Extent item() const { return {items, {lengths.begin() + 1, lengths.end()}}; }
  Extent listed(Interval length) const;
  Real size() const;  // the most integers that it holds
  friend bool operator==(const Extent&, const Extent&) = default;
};

// Both have one depth.
Extent hull(Extent one, const Extent& other);
Extent meet(Extent one, const Extent& other);
// After `growth` has been added to a number, or joined to a list, up to that many times.
Extent grown(const Extent& start, const Extent& growth, Real times);

}  // namespace backsolve::code
