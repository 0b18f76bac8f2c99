// Reads labels along the axes and diagonals of the examples, and finds where they repeat.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formula/learn/fit/condition.hpp"
#include "formula/learn/fit/examples.hpp"

namespace backsolve::learn {

// A feature with at most this many values picks a case. One with more is long: formulas must carry on along it.
inline constexpr Int most_cases = 9;

struct Repetition {
  std::size_t start = 0;  // items[i] == items[i + period] from here on
  std::size_t period = 1;
};

// The shortest period that holds over the last half of the items, and at least twice.
std::optional<Repetition> repetition_of(std::span<const Int> items);

// A period that breaks at thresholds, each of which is `base` times the last plus `offset`.
struct GrowingStretches {
  Int period = 1;
  Int threshold = 0;  // one of them, as an index
  Int base = 2;
  Int offset = 0;
};

// From the last two breaks of the period that breaks least.
std::optional<GrowingStretches> growing_stretches_of(std::span<const Int> items);

// Rows that differ only by steps of one along a direction.
struct Line {
  Number first = 0;  // the value of the direction's feature in `rows[0]`
  Rows rows;
};

struct Direction {
  FormulaTerm along;                // a feature
  std::vector<FormulaTerm> across;  // these are constant on a line, and tell the lines apart
  std::vector<Line> lines;
};

// The axes and diagonals of the long features; none where there are too many for a line to be long.
std::vector<Direction> directions_of(const std::vector<FormulaTerm>& features, TermColumns& columns);

// The periods that most lines have, commonest first.
std::vector<Int> common_periods(const std::vector<Direction>& directions, const std::vector<Int>& labels);

// Clauses that hold where `wanted` is 1 and not where it is 0, if few lines have a 1 and each of those repeats.
// Rows from `training` on lie in the wider box: a line that ends before them is finite.
std::optional<std::vector<Clause>> periodic_clauses(const Direction& direction, const std::vector<Int>& wanted,
                                                    std::size_t training, TermColumns& columns);

}  // namespace backsolve::learn
