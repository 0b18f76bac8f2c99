// Interval arithmetic over unbounded integers, and over the same numbers where each is known to fit in 64 bits.
#pragma once

#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"

namespace backsolve::ir {

inline constexpr Int least_int = std::numeric_limits<Int>::min();
inline constexpr Int greatest_int = std::numeric_limits<Int>::max();

inline bool is_point(Interval range) { return range.low == range.high && range.is_bounded(); }
inline Interval meet(Interval a, Interval b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }
inline Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// The number, if both it and its negative fit in 64 bits.
std::optional<Int> negatable(Wide number);

// How many integers there are in it, if at most `most`.
std::optional<std::size_t> count_up_to(Interval range, std::size_t most);

// Of an operation on integers that terms have. One with a single operand ignores `right`.
Interval interval_of(Op op, Interval left, Interval right);
Interval interval_of(const Terms& terms, const Node& node);
// Of the integers in a value. Its ends are crossed where there are none.
Interval interval_of(const Value& value);

// What an open end of an atom's interval stands for. An atom that the rules have worked out fits in 64 bits.
enum class Ends : std::uint8_t { unbounded, machine };

// Far below the least Int where there is no bound.
Wide lower_bound(const Terms& terms, const Linear& form, Ends ends);
Wide upper_bound(const Terms& terms, const Linear& form, Ends ends);
bool fits(const Terms& terms, const Linear& form);  // in 64 bits, given that its atoms do
bool may_overflow(Op op, Interval left, Interval right);

// The lengths of the lists that `depth` indices, 1 or 2, can reach in a table.
Interval lengths_in(const Value& table, std::size_t depth);

}  // namespace backsolve::ir
