#include "formula/learn/fit/periods.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/arithmetic.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t most_long_features = 3;
constexpr std::size_t most_rows = 60'000;
constexpr std::size_t most_lines = 40;
constexpr std::size_t longest_period = 2000;

// A line ends at its first gap.
std::vector<Line> lines_of(const Direction& direction, TermColumns& columns) {
  struct Place {
    std::uint64_t line;  // a hash: two lines that collide only spoil a guess
    Number step;
    Row row;
    auto operator<=>(const Place&) const = default;
  };
  const std::vector<Number>& steps = columns.of(direction.along).values;
  std::vector<Place> places;
  for (Row row = 0; row < std::min(columns.size(), most_rows); ++row) places.push_back({0, steps[row], row});
  for (const FormulaTerm& term : direction.across) {
    const Column& column = columns.of(term);
    for (Place& place : places) {
      place.line = place.line * 1'000'003 + static_cast<std::uint64_t>(Int{column.values[place.row]} - column.low);
    }
  }
  std::sort(places.begin(), places.end());
  std::vector<Line> lines;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i == 0 || places[i].line != places[i - 1].line) lines.push_back({.first = places[i].step});
    Line& line = lines.back();
    if (places[i].step == line.first + static_cast<Int>(line.rows.size())) line.rows.push_back(places[i].row);
  }
  return lines;
}

std::vector<Int> labels_on(const Line& line, const std::vector<Int>& labels) {
  std::vector<Int> items;
  for (const Row row : line.rows) items.push_back(labels[row]);
  return items;
}

// The repeating part of a line as one clause. Clears the items that it covers.
Clause repeating_clause(const FormulaTerm& along, Number first, std::vector<Int>& items, Repetition repetition) {
  const auto period = static_cast<Number>(repetition.period);
  const auto at = [&](std::size_t i) { return first + static_cast<Number>(i); };
  std::vector<Number> residues;
  for (std::size_t i = repetition.start; i < repetition.start + repetition.period; ++i) {
    if (items[i] != 0) residues.push_back(floor_modulo(at(i), period));
  }
  std::sort(residues.begin(), residues.end());
  Clause clause;
  if (period > 1) clause.push_back(among(remainder_of(along, period), residues));

  const auto in_pattern = [&](std::size_t i) {
    return std::binary_search(residues.begin(), residues.end(), floor_modulo(at(i), period));
  };
  std::vector<Number> holes;
  for (std::size_t i = 0; i < repetition.start; ++i) {
    if (in_pattern(i) && items[i] == 0) holes.push_back(at(i));
  }
  const auto kept = [&](std::size_t i) { return in_pattern(i) && items[i] != 0 && at(i) < holes.back(); };
  const Rows indices = all_rows(repetition.start);
  const bool by_threshold =
      !holes.empty() && static_cast<std::size_t>(std::count_if(indices.begin(), indices.end(), kept)) < holes.size();
  if (!holes.empty()) {
    clause.push_back(by_threshold ? between(along, holes.back() + 1, largest_number) : among(along, holes, true));
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (in_pattern(i) && (!by_threshold || at(i) > holes.back())) items[i] = 0;
  }
  return clause;
}

}  // namespace

std::optional<Repetition> repetition_of(std::span<const Int> items) {
  for (std::size_t period = 1; period <= std::min(items.size() * 2 / 5, longest_period); ++period) {
    std::size_t start = items.size() - period;
    while (start > 0 && items[start - 1] == items[start - 1 + period]) --start;
    if (items.size() - start >= std::max(items.size() / 2, 2 * period)) return Repetition{start, period};
  }
  return std::nullopt;
}

std::optional<GrowingStretches> growing_stretches_of(std::span<const Int> items) {
  constexpr std::size_t longest_short_period = 24;
  constexpr Int largest_base = 16;
  GrowingStretches found;
  std::vector<Int> thresholds;
  std::size_t fewest = items.size() / 4;
  for (std::size_t period = 1; period <= longest_short_period; ++period) {
    std::vector<Int> begins;  // of each run of breaks
    std::size_t breaks = 0;
    for (std::size_t i = period, last = 0; i < items.size(); ++i) {
      if (items[i] == items[i - period]) continue;
      if (breaks++ == 0 || i > last + period) begins.push_back(static_cast<Int>(i));
      last = i;
    }
    if (breaks >= fewest) continue;
    fewest = breaks;
    found.period = static_cast<Int>(period);
    thresholds = std::move(begins);
  }
  if (thresholds.size() < 2) return std::nullopt;
  found.threshold = thresholds[thresholds.size() - 2];
  found.base = (thresholds.back() + found.threshold / 2) / found.threshold;
  found.offset = thresholds.back() - found.base * found.threshold;
  return 2 <= found.base && found.base <= largest_base ? std::optional(found) : std::nullopt;
}

std::vector<Direction> directions_of(const std::vector<FormulaTerm>& features, TermColumns& columns) {
  std::vector<FormulaTerm> long_features;
  for (const FormulaTerm& term : features) {
    if (columns.of(term).high - columns.of(term).low >= most_cases) long_features.push_back(term);
  }
  std::vector<Direction> directions;
  if (long_features.size() > most_long_features) return directions;
  for (std::size_t i = 0; i < long_features.size(); ++i) {
    for (std::size_t j = i; j < long_features.size(); ++j) {
      Direction direction{.along = long_features[i]};
      for (const FormulaTerm& term : features) {
        if (term != direction.along) {
          direction.across.push_back(term == long_features[j] ? minus(direction.along, term) : term);
        }
      }
      direction.lines = lines_of(direction, columns);
      directions.push_back(std::move(direction));
    }
  }
  return directions;
}

std::vector<Int> common_periods(const std::vector<Direction>& directions, const std::vector<Int>& labels) {
  constexpr std::size_t shortest_line = 12;
  constexpr std::size_t most_periods = 6;
  std::map<Int, std::size_t> weights;
  for (const Direction& direction : directions) {
    for (const Line& line : direction.lines) {
      if (line.rows.size() < shortest_line) continue;
      const std::optional<Repetition> repetition = repetition_of(labels_on(line, labels));
      if (repetition && repetition->period > 1) weights[static_cast<Int>(repetition->period)] += line.rows.size();
    }
  }
  std::vector<Int> periods;
  for (const auto& [period, weight] : weights) periods.push_back(period);
  std::stable_sort(periods.begin(), periods.end(), [&](Int left, Int right) { return weights[left] > weights[right]; });
  periods.resize(std::min(periods.size(), most_periods));
  return periods;
}

std::optional<std::vector<Clause>> periodic_clauses(const Direction& direction, const std::vector<Int>& wanted,
                                                    std::size_t training, TermColumns& columns) {
  std::vector<Clause> clauses;
  std::size_t lines_used = 0;
  for (const Line& line : direction.lines) {
    std::vector<Int> items = labels_on(line, wanted);
    if (std::find(items.begin(), items.end(), 1) == items.end()) continue;
    const bool is_old = std::any_of(line.rows.begin(), line.rows.end(), [&](Row row) { return row < training; });
    if (++lines_used > most_lines || !is_old) return std::nullopt;
    Clause place;
    for (const FormulaTerm& term : direction.across)
      place.push_back(among(term, {columns.of(term).values[line.rows[0]]}));

    const std::optional<Repetition> repetition = repetition_of(items);
    if (!repetition && line.rows.back() >= training) return std::nullopt;
    if (repetition && (repetition->period > 1 || items.back() != 0)) {
      Clause clause = repeating_clause(direction.along, line.first, items, *repetition);
      clause.insert(clause.begin(), place.begin(), place.end());
      clauses.push_back(std::move(clause));
    }
    std::vector<Number> exceptions;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i] != 0) exceptions.push_back(line.first + static_cast<Number>(i));
    }
    if (exceptions.empty()) continue;
    place.push_back(among(direction.along, std::move(exceptions)));
    clauses.push_back(std::move(place));
  }
  return clauses;
}

}  // namespace backsolve::learn
