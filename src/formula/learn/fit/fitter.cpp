#include "formula/learn/fit/fitter.hpp"

#include <algorithm>

namespace backsolve::learn {
namespace {

constexpr int short_enough = 12;            // no richer vocabulary is tried below this cost
constexpr std::size_t columns_in_use = 60;  // about how many terms get evaluated on every row

constexpr std::size_t lopsided = 12;  // where under one row in so many has a label, the others need a long formula

// A search that may spend little on a formula soon fails, so each vocabulary is first tried for a short one.
struct Pass {
  Richness tier;
  int longest;
};
constexpr int short_formula = 40;

// With many features even a plain formula is long, and the rich vocabulary is slow to search.
constexpr int many_features = 4;
constexpr std::array<Pass, 3> passes_for(bool is_wide) {
  return {{{Richness::linear, is_wide ? 3 * short_formula : short_formula},
           {Richness::rich, 160},
           {Richness::linear, 1000}}};
}

Examples rows_where(const Examples& examples, const Column& column, Number value) {
  Examples part{.features = examples.features, .constants = examples.constants};
  part.columns.resize(examples.columns.size());
  for (std::size_t row = 0; row < examples.labels.size(); ++row) {
    if (column.values[row] != value) continue;
    for (std::size_t i = 0; i < part.columns.size(); ++i) part.columns[i].push_back(examples.columns[i][row]);
    part.labels.push_back(examples.labels[row]);
    part.held += row + examples.held >= examples.labels.size() ? 1 : 0;
  }
  return part;
}

// The rows with the label against the others, or the other way round.
CoverTarget target_of(const std::vector<Int>& labels, Int label, bool negated) {
  CoverTarget target;
  for (Row row = 0; row < labels.size(); ++row) {
    ((labels[row] == label) != negated ? target.wanted : target.unwanted).push_back(row);
  }
  return target;
}

}  // namespace

Fitter::Fitter(const Examples& examples, Richness richest, bool for_values, Work& work)
    : examples_(examples),
      richest_(richest),
      for_values_(for_values),
      work_(work),
      training_(examples.labels.size() - examples.held),
      memory_(work.budget(), "the examples for a formula", examples.labels.size() * columns_in_use * sizeof(Number)),
      columns_(examples.columns, all_rows(examples.labels.size())) {
  for (std::size_t i = 0; i < examples.features.size(); ++i) {
    const FormulaTerm term = feature(i, examples.features[i].expr, examples.features[i].cost);
    const Column& column = columns_.of(term);
    if (column.low < column.high && !column.partial) features_.push_back(term);
  }
  // A feature that is left out does not count as an overflow.
  columns_ = TermColumns(examples.columns, all_rows(examples.labels.size()));
  directions_ = directions_of(features_, columns_);
  periods_ = common_periods(directions_, examples.labels);
  work.spend(100 * examples.labels.size());
}

Workset& Fitter::workset(Richness tier) {
  std::unique_ptr<Workset>& workset = worksets_[static_cast<std::size_t>(tier)];
  if (!workset) {
    const VocabularyInput input{examples_, columns_, features_, periods_, for_values_};
    workset = std::make_unique<Workset>(examples_, vocabulary(input, tier), work_);
  }
  return *workset;
}

std::optional<Condition> Fitter::condition(Int label, int most_cost) {
  std::optional<Condition> found = separate(target_of(examples_.labels, label, false), most_cost, richest_);
  if (!found) found = by_cases(label, most_cost);
  if (columns_.overflowed()) return std::nullopt;
  return found;
}

std::optional<Condition> Fitter::separate(const CoverTarget& target, int most_cost, Richness richest) {
  if (target.wanted.empty() || target.unwanted.empty()) return Condition{.negated = !target.wanted.empty()};
  const std::array<CoverTarget, 2> sides{target, CoverTarget{target.unwanted, target.wanted}};
  const auto cover = [&](bool negated, Richness tier) {
    return Cover(sides[negated ? 1 : 0], training_, columns_, workset(tier), work_);
  };
  std::optional<Condition> best = along_lines(sides);
  if (best) work_.attempt(work_.left(), [&] { cover(best->negated, Richness::linear).shorten(best->clauses); });
  if (best && cost_of(best->clauses) > most_cost) best.reset();
  const bool is_periodic = best && directions_.size() == 1;
  const bool wanted_is_rare = target.wanted.size() <= target.unwanted.size();
  const bool is_lopsided =
      lopsided * std::min(target.wanted.size(), target.unwanted.size()) < target.wanted.size() + target.unwanted.size();

  // What is harder to prove must be clearly shorter.
  const auto weight_of = [](Richness tier) { return tier == Richness::rich ? 4 : 3; };
  int weight = best ? cost_of(best->clauses) * weight_of(Richness::linear) : std::numeric_limits<int>::max();
  std::array<int, 2> tried{};  // the longest, by tier
  const auto is_long = [&](const FormulaTerm& term) {
    return columns_.of(term).high - columns_.of(term).low >= most_cases - 1;
  };
  const bool is_wide = features_.size() <= 2 * many_features &&
                       std::count_if(features_.begin(), features_.end(), is_long) >= many_features;
  for (const auto& [tier, longest] : passes_for(is_wide)) {
    if (tier > richest ||
        (tier == Richness::rich && best && (is_periodic || is_wide || cost_of(best->clauses) <= short_enough))) {
      continue;
    }
    const int tried_before = std::exchange(tried[static_cast<std::size_t>(tier)], longest);
    for (const bool negated : {!wanted_is_rare, wanted_is_rare}) {
      const bool is_common = is_lopsided && negated == wanted_is_rare;
      const int bound = std::min({most_cost, is_common ? short_formula : longest, (weight - 1) / weight_of(tier)});
      if (bound <= tried_before) continue;
      work_.attempt(work_.left() / 2, [&, t = tier] {
        std::optional<std::vector<Clause>> clauses = cover(negated, t).learn(bound);
        if (!clauses) return;
        weight = cost_of(*clauses) * weight_of(t);
        best = Condition{std::move(*clauses), negated};
      });
    }
  }
  if (!best) return best;
  add_guards(*best, columns_);
  return best->negated ? negation({.clauses = std::move(best->clauses)}) : best;
}

std::optional<Condition> Fitter::along_lines(const std::array<CoverTarget, 2>& sides) {
  std::optional<Condition> best;
  for (const bool negated : {false, true}) {
    const CoverTarget& side = sides[negated ? 1 : 0];
    std::vector<Int> wanted(columns_.size(), 0);
    for (const Row row : side.wanted) wanted[row] = 1;
    for (const Direction& direction : directions_) {
      std::optional<std::vector<Clause>> clauses = periodic_clauses(direction, wanted, training_, columns_);
      if (!clauses || (best && cost_of(*clauses) >= cost_of(best->clauses))) continue;
      const std::vector<bool> truth = truth_of({*clauses}, columns_);
      if (std::equal(truth.begin(), truth.end(), wanted.begin())) best = Condition{std::move(*clauses), negated};
    }
  }
  return best;
}

// Fits each value of the feature with the fewest apart from the others.
std::optional<Condition> Fitter::by_cases(Int label, int most_cost) {
  const auto width = [&](const FormulaTerm& term) { return columns_.of(term).high - columns_.of(term).low + 1; };
  const auto split = std::min_element(features_.begin(), features_.end(),
                                      [&](const FormulaTerm& a, const FormulaTerm& b) { return width(a) < width(b); });
  if (directions_.size() < 2 || width(*split) >= most_cases) return std::nullopt;
  const auto labelled = static_cast<std::size_t>(std::count(examples_.labels.begin(), examples_.labels.end(), label));
  Condition whole{.negated = 2 * labelled > examples_.labels.size()};
  const Column& column = columns_.of(*split);
  for (Number value = column.high; value >= column.low; --value) {
    const Examples part = rows_where(examples_, column, value);
    const CoverTarget target = target_of(part.labels, label, whole.negated);
    if (target.wanted.empty()) continue;
    Fitter fitter(part, richest_, false, work_);
    std::optional<std::vector<Clause>> clauses;
    for (const Richness tier : {Richness::linear, Richness::rich}) {
      if (clauses || tier > richest_) break;
      clauses = Cover(target, fitter.training_, fitter.columns_, fitter.workset(tier), work_)
                    .learn(most_cost - cost_of(whole.clauses));
    }
    if (!clauses) return std::nullopt;
    for (Clause& clause : *clauses) clause.push_back(among(*split, {value}));
    whole.clauses.insert(whole.clauses.begin(), clauses->begin(), clauses->end());
  }
  add_guards(whole, columns_);
  return whole;
}

}  // namespace backsolve::learn
