// Values as pieces: a few terms that between them equal every label, and a condition for each.
#include <algorithm>
#include <map>
#include <set>

#include "base/arithmetic.hpp"
#include "formula/learn/fit/fitter.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t most_pieces = 8;
constexpr std::size_t rows_to_match = 300;
constexpr Int largest_radix = 8;
constexpr int short_value = 24;     // at this cost, a value is not taken apart into digits
constexpr int piece_overhead = 16;  // about what the condition of a further piece costs

struct TermMatch {
  FormulaTerm term;
  double merit = 0;
};

// Rows of a workset, and their labels.
struct LabelledRows {
  Rows places;
  std::vector<Int> labels;
};

// Tries `slope * term + offset`, with the offsets that fit a few of the rows.
void match_line(const Workset::Entry& entry, Int slope, const LabelledRows& wanted, TermMatch& best) {
  const auto offset_at = [&](std::size_t i) {
    return wanted.labels[i] - slope * entry.column->values[wanted.places[i]];
  };
  const std::size_t count = wanted.places.size();
  for (const Int offset :
       std::set{offset_at(count - 1), offset_at(count * 3 / 4), offset_at(count / 2), offset_at(count / 3)}) {
    if (std::abs(offset) >= largest_number) continue;
    int hits = 0;
    for (std::size_t i = 0; i < count; ++i) hits += offset_at(i) == offset ? 1 : 0;
    const int cost = slope == 0 ? 1 : entry.term->cost + (slope == 1 ? 0 : 2) + (offset == 0 ? 0 : 2);
    const double merit = static_cast<double>(hits) * hits / (cost + piece_overhead);
    if (merit > best.merit) best = {linear({{slope, entry.term}}, offset), merit};
  }
}

// Tries a look-up by a remainder, with the last label seen for each.
void match_table(const Workset::Entry& entry, const LabelledRows& wanted, TermMatch& best) {
  const auto size = static_cast<std::size_t>(modulus_of(entry.term));
  if (size == 0 || entry.column->partial || 4 * size > wanted.places.size()) return;
  const auto index_at = [&](std::size_t i) { return static_cast<std::size_t>(entry.column->values[wanted.places[i]]); };
  std::vector<Int> items(size, 0);
  for (std::size_t i = 0; i < wanted.places.size(); ++i) items[index_at(i)] = wanted.labels[i];
  int hits = 0;
  for (std::size_t i = 0; i < wanted.places.size(); ++i) hits += items[index_at(i)] == wanted.labels[i] ? 1 : 0;
  FormulaTerm term = table(std::move(items), entry.term);
  const double merit = static_cast<double>(hits) * hits / (term->cost + piece_overhead);
  if (merit > best.merit) best = {std::move(term), merit};
}

bool is_table(const FormulaTerm& term) { return term->op == Op::index; }

// One constant for each label, the commonest first; nothing if there are many.
std::optional<std::vector<FormulaTerm>> constant_terms(const std::vector<Int>& labels) {
  std::map<Int, std::size_t> counts;
  for (const Int label : labels) ++counts[label];
  if (counts.size() > most_pieces) return std::nullopt;
  std::vector<FormulaTerm> terms;
  for (const auto& [label, count] : counts) terms.push_back(constant(label));
  std::stable_sort(terms.begin(), terms.end(), [&](const FormulaTerm& a, const FormulaTerm& b) {
    return counts[a->constant] > counts[b->constant];
  });
  return terms;
}

std::vector<Int> values_of(const Piecewise& pieces, TermColumns& columns) {
  const std::vector<Number>& otherwise = columns.of(pieces.back().term).values;
  std::vector<Int> values(otherwise.begin(), otherwise.end());
  for (auto piece = pieces.rbegin() + 1; piece != pieces.rend(); ++piece) {
    const std::vector<bool> truth = truth_of(piece->condition, columns);
    const std::vector<Number>& chosen = columns.of(piece->term).values;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (truth[row]) values[row] = chosen[row];
    }
  }
  return values;
}

}  // namespace

int cost_of(const Piecewise& pieces) {
  int cost = 0;
  for (const Piece& piece : pieces) cost += cost_of(piece.condition.clauses) + piece.term->cost + 1;
  return cost;
}

lang::Expr tree_of(const Piecewise& pieces) {
  lang::Expr tree = tree_of(pieces.back().term);
  for (auto piece = pieces.rbegin() + 1; piece != pieces.rend(); ++piece) {
    tree = make_operation(lang::Op::choose, {tree_of(piece->condition), tree_of(piece->term), std::move(tree)});
  }
  return tree;
}

std::optional<Piecewise> Fitter::value(int most_cost) {
  const auto is_huge = [](Int label) { return label <= -largest_number || label >= largest_number; };
  if (std::any_of(examples_.labels.begin(), examples_.labels.end(), is_huge)) return std::nullopt;
  std::optional<Piecewise> best;
  const auto keep = [&](std::optional<Piecewise> pieces) {
    if (!pieces || cost_of(*pieces) > most_cost) return;
    most_cost = cost_of(*pieces) - 1;
    best = std::move(pieces);
  };
  keep(periodic_value());
  const bool is_periodic = best.has_value();
  for (const Richness tier : {Richness::linear, Richness::rich}) {
    if (tier > richest_ || (tier == Richness::rich && is_periodic)) break;
    if (tier == Richness::rich && best) most_cost = most_cost * 3 / 4;
    if (tier == Richness::rich && most_cost > short_value) keep(value_by_digits());
    const auto fit_with = [&](Tables tables) {
      const auto terms = matching_terms(examples_.labels, most_pieces, tier, tables);
      if (terms) keep(choose_among(*terms, most_cost, tier));
      return terms && terms->size() > 1 && std::ranges::any_of(*terms, is_table);
    };
    // A table that matches only some rows may do so by accident, and leave a list of exceptions for the rest.
    if (fit_with(Tables::tried) && !is_periodic) work_.attempt(work_.left() / 2, [&] { fit_with(Tables::left_out); });
    if (const auto terms = constant_terms(examples_.labels)) keep(choose_among(*terms, most_cost, tier));
  }
  if (columns_.overflowed()) return std::nullopt;
  return best;
}

// With one feature: a table of the first values, and a table of one period. Each period may add a saltus to the last.
std::optional<Piecewise> Fitter::periodic_value() {
  if (features_.size() != 1 || directions_.empty()) return std::nullopt;
  const Line& line = directions_[0].lines[0];
  std::vector<Int> items, rises;
  for (const Row row : line.rows) items.push_back(examples_.labels[row]);
  for (std::size_t i = 1; i < items.size(); ++i) rises.push_back(items[i] - items[i - 1]);
  std::optional<Repetition> repetition = repetition_of(items);
  if (!repetition) repetition = repetition_of(rises);
  if (!repetition) return std::nullopt;
  const auto period = static_cast<Int>(repetition->period);
  const Int saltus = items[repetition->start + repetition->period] - items[repetition->start];
  const Number start = line.first + static_cast<Number>(repetition->start);
  std::vector<Int> cycle(repetition->period);
  for (Int i = 0; i < period; ++i) {
    cycle[static_cast<std::size_t>(floor_modulo(start + i, period))] =
        items[repetition->start + static_cast<std::size_t>(i)] - saltus * floor_divide(start + i, period);
  }
  const FormulaTerm within = period == 1 ? constant(cycle[0]) : table(cycle, remainder_of(features_[0], period));
  const FormulaTerm periods = period == 1 ? features_[0] : apply(Op::divide, features_[0], constant(period));
  items.resize(repetition->start);
  Piecewise pieces;
  if (!items.empty()) {
    pieces.push_back(
        {{{{between(features_[0], -largest_number, start - 1)}}}, table(items, plus(features_[0], -line.first))});
  }
  pieces.push_back({{}, saltus == 0 ? within : linear({{saltus, periods}, {1, within}})});
  if (values_of(pieces, columns_) != examples_.labels) return std::nullopt;
  return pieces;
}

// A term for the last digit of the labels, in some small radix, and one for the rest.
std::optional<Piecewise> Fitter::value_by_digits() {
  for (Int radix = 2; radix <= largest_radix; ++radix) {
    std::vector<Int> last, rest;
    for (const Int label : examples_.labels) {
      last.push_back(floor_modulo(label, radix));
      rest.push_back(floor_divide(label, radix));
    }
    const auto high = matching_terms(rest, 1, Richness::rich, Tables::tried);
    const auto low = high ? matching_terms(last, 1, Richness::rich, Tables::tried) : std::nullopt;
    if (low) return Piecewise{{{}, linear({{1, low->front()}, {radix, high->front()}})}};
  }
  return std::nullopt;
}

// At most `most`, greedily, so the first matches the most rows.
std::optional<std::vector<FormulaTerm>> Fitter::matching_terms(const std::vector<Int>& labels, std::size_t most,
                                                               Richness tier, Tables tables) {
  if (features_.empty()) return std::nullopt;
  Workset& sample = workset(tier);
  std::vector<FormulaTerm> terms;
  Rows left = all_rows(columns_.size());
  while (!left.empty()) {
    if (terms.size() == most || left.front() >= training_) return std::nullopt;
    const Rows chosen = spread(left, rows_to_match);
    sample.add(chosen, chosen.size());
    LabelledRows wanted{.places = sample.places_of(chosen)};
    for (const Row row : chosen) wanted.labels.push_back(labels[row]);
    TermMatch best;
    for (const Workset::Entry& entry : sample.entries()) {
      work_.spend(20 * chosen.size());
      if (&entry == &sample.entries().front()) match_line(entry, 0, wanted, best);
      for (const Int slope : {1, -1, 2, -2}) match_line(entry, slope, wanted, best);
      if (tables == Tables::tried) match_table(entry, wanted, best);
    }
    if (!best.term) return std::nullopt;
    const std::vector<Number>& values = columns_.of(best.term).values;
    std::erase_if(left, [&](Row row) { return values[row] == labels[row]; });
    terms.push_back(best.term);
  }
  return terms;
}

// The last term is tested for first, and the first is what is left.
std::optional<Piecewise> Fitter::choose_among(const std::vector<FormulaTerm>& terms, int most_cost, Richness richest) {
  Piecewise pieces;
  Rows left = all_rows(columns_.size());
  for (auto term = terms.rbegin(); term + 1 != terms.rend(); ++term) {
    const auto matches = [&](const FormulaTerm& candidate) {
      return [&, &values = columns_.of(candidate).values](Row row) { return values[row] == examples_.labels[row]; };
    };
    CoverTarget target{left, left};
    std::erase_if(target.unwanted, matches(*term));
    for (auto later = term + 1; later != terms.rend(); ++later) std::erase_if(target.wanted, matches(*later));
    if (target.wanted.empty()) continue;
    std::optional<Condition> condition = separate(target, most_cost - cost_of(pieces), richest);
    if (!condition) return std::nullopt;
    const std::vector<bool> truth = truth_of(*condition, columns_);
    std::erase_if(left, [&](Row row) { return truth[row]; });
    pieces.push_back({std::move(*condition), *term});
  }
  // The first term may have been picked for rows that a later one has taken.
  const auto is_like_the_first = [&](Row row) { return examples_.labels[row] == examples_.labels[left.front()]; };
  const bool is_constant = !pieces.empty() && !left.empty() && std::ranges::all_of(left, is_like_the_first);
  pieces.push_back({{}, is_constant ? constant(examples_.labels[left.front()]) : terms.front()});
  return pieces;
}

}  // namespace backsolve::learn
