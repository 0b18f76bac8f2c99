#include "formula/learn/lists/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace backsolve::formula {
namespace {

constexpr double largest_weight = 16;
constexpr Int largest_divisor = 4;    // what one player gets alone is half of the total and the difference
constexpr int cost_of_a_summand = 2;  // beside that of its feature
constexpr std::size_t most_summands = 6;
constexpr std::size_t most_sizes = 10;
constexpr std::size_t most_picks = 32;  // a feature picked in error gets no weight in the end
constexpr int most_weighings = 3;
constexpr std::size_t most_misfits = 32;
constexpr double tolerance = 1e-4;

using Reals = std::vector<double>;
using Weights = std::map<std::size_t, double>;  // by feature

// The values by row, and the weight of each pick in them; the first pick is the constant 1.
struct Combination {
  Reals values;
  std::vector<double> weights = std::vector<double>(most_picks + 1);

  double dot(const Reals& column) const {
    return std::transform_reduce(values.begin(), values.end(), column.begin(), 0.0);
  }

  void project_out(const Combination& unit) {
    const double share = unit.dot(values);
    for (std::size_t row = 0; row < values.size(); ++row) values[row] -= share * unit.values[row];
    for (std::size_t pick = 0; pick < weights.size(); ++pick) weights[pick] -= share * unit.weights[pick];
  }
};

class LeastSquares {
 public:
  LeastSquares(const learn::Examples& examples, const std::vector<std::size_t>& rows)
      : examples_(examples), rows_(rows), rest_{column_of(examples.labels)} {
    for (const std::vector<Int>& column : examples.columns) {
      columns_.push_back(column_of(column));
      squares_.push_back(Combination{columns_.back()}.dot(columns_.back()));
    }
    unexplained_ = squares_;
    extend(Reals(rows.size(), 1));
  }

  Weighing run(Budget& budget) {
    // Sizes go first, whatever they gain: many other words only mimic them.
    for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
      const bool has_room = picks_.size() < std::min(most_sizes, rows_.size() / 8);
      if (has_room && examples_.features[feature].combines && !is_explained(feature)) pick(feature);
    }
    Weighing found;
    while (rest_.dot(rest_.values) > tolerance) {
      budget.check();
      const std::optional<std::size_t> best = best_feature();
      if (!best || picks_.size() >= std::min(most_picks, rows_.size() / 4)) return found;
      found.features.push_back(*best);
      pick(*best);
    }
    const Weights weights = cheapened(weights_in(rest_));
    for (Int divisor = 1; divisor <= largest_divisor && !found.sum; ++divisor) found.sum = sum_over(divisor, weights);
    return found;
  }

 private:
  Reals column_of(const std::vector<Int>& whole) const {
    Reals column;
    for (const std::size_t row : rows_) column.push_back(static_cast<double>(whole[row]));
    return column;
  }

  bool is_explained(std::size_t feature) const { return unexplained_[feature] < tolerance + 1e-10 * squares_[feature]; }

  void extend(const Reals& column) {
    Combination unit{column};
    unit.weights[basis_.size()] = 1;
    for (const Combination& known : basis_) unit.project_out(known);
    const double norm = std::sqrt(unit.dot(unit.values));
    for (std::vector<double>* numbers : {&unit.values, &unit.weights}) {
      for (double& number : *numbers) number /= norm;
    }
    rest_.project_out(unit);
    for (std::size_t at = 0; at < columns_.size(); ++at) unexplained_[at] -= std::pow(unit.dot(columns_[at]), 2);
    basis_.push_back(std::move(unit));
  }

  void pick(std::size_t feature) {
    picks_.push_back(feature);
    extend(columns_[feature]);
  }

  std::optional<std::size_t> best_feature() const {
    std::optional<std::size_t> best;
    double most = 0;
    for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
      if (is_explained(feature)) continue;
      const double gain = std::pow(rest_.dot(columns_[feature]), 2) / unexplained_[feature];
      const double merit = gain / (100 + examples_.features[feature].cost);
      if (merit > most * (1 + tolerance)) std::tie(most, best) = std::pair(merit, feature);
    }
    return best;
  }

  // Of the picks, in what has been projected out.
  Weights weights_in(const Combination& rest) const {
    Weights weights;
    for (std::size_t at = 0; at < picks_.size(); ++at) {
      if (std::abs(rest.weights[at + 1]) > tolerance) weights[picks_[at]] = -rest.weights[at + 1];
    }
    return weights;
  }

  // Sums that are constant: one for each other feature that the picks explain.
  std::vector<Weights> relations() const {
    std::vector<Weights> found;
    for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
      if (!is_explained(feature) || std::ranges::count(picks_, feature) > 0) continue;
      Combination rest{columns_[feature]};
      for (const Combination& unit : basis_) rest.project_out(unit);
      found.emplace_back(weights_in(rest))[feature] = -1;
    }
    return found;
  }

  int cost_of(const Weights& sum) const {
    int cost = 0;
    for (const auto& [feature, weight] : sum) cost += examples_.features[feature].cost + cost_of_a_summand;
    return cost;
  }

  // Adds multiples of the relations for as long as that makes the sum cheaper.
  Weights cheapened(Weights weights) const {
    const std::vector<Weights> known = relations();
    for (Weights best = weights;; weights = best) {
      for (const Weights& relation : known) {
        for (const auto& [dropped, share] : relation) {
          if (!weights.contains(dropped)) continue;
          Weights other = weights;
          for (const auto& [feature, weight] : relation) other[feature] -= weight * weights[dropped] / share;
          std::erase_if(other, [](const auto& summand) { return std::abs(summand.second) < tolerance; });
          if (cost_of(other) < cost_of(best)) best = std::move(other);
        }
      }
      if (cost_of(best) == cost_of(weights)) return weights;
    }
  }

  // If each weight is small and whole once multiplied by `divisor`.
  std::optional<WordSum> sum_over(Int divisor, const Weights& weights) const {
    WordSum sum{.divisor = divisor};
    Wide constant = Wide{divisor} * examples_.labels[rows_[0]];
    for (const auto& [feature, share] : weights) {
      const double weight = share * static_cast<double>(divisor);
      if (std::abs(weight) > largest_weight || std::abs(weight - std::round(weight)) > tolerance) return std::nullopt;
      sum.weights[feature] = std::lround(weight);
      constant -= Wide{sum.weights[feature]} * examples_.columns[feature][rows_[0]];
    }
    if (weights.size() > most_summands || std::abs(static_cast<double>(constant)) > largest_weight) return std::nullopt;
    sum.constant = static_cast<Int>(constant);
    return sum;
  }

  const learn::Examples& examples_;
  const std::vector<std::size_t>& rows_;
  Combination rest_;  // of the labels
  std::vector<Reals> columns_;
  std::vector<double> squares_, unexplained_;  // by feature: of its length, and of its distance from the picks' span
  std::vector<std::size_t> picks_;
  std::vector<Combination> basis_;
};

}  // namespace

Wide WordSum::total(const learn::Examples& examples, std::size_t row) const {
  Wide total = constant;
  for (const auto& [feature, weight] : weights) total += Wide{weight} * examples.columns[feature][row];
  return total;
}

bool WordSum::fits(const learn::Examples& examples, std::size_t row) const {
  return total(examples, row) == Wide{divisor} * examples.labels[row];
}

lang::Expr WordSum::expr(const learn::Examples& examples) const {
  std::vector<std::pair<Int, lang::Expr>> terms;
  for (const auto& [feature, weight] : weights) terms.emplace_back(weight, examples.features[feature].expr);
  std::ranges::stable_partition(terms, [](const auto& term) { return term.first > 0; });
  const lang::Expr sum = make_sum(terms, constant);
  return divisor == 1 ? sum : make_operation(lang::Op::divide, sum, divisor);
}

Weighing fit_weights(const learn::Examples& examples, std::span<const std::size_t> rows, std::size_t most,
                     Budget& budget) {
  std::vector<std::size_t> some(std::min(rows.size(), most));
  for (std::size_t at = 0; at < some.size(); ++at) some[at] = rows[at * rows.size() / some.size()];
  Weighing found;
  for (int attempt = 0; attempt < most_weighings; ++attempt) {
    found = LeastSquares(examples, some).run(budget);
    const std::size_t known = some.size();
    for (const std::size_t row : rows) {
      if (found.sum && !found.sum->fits(examples, row) && some.size() < known + most_misfits) some.push_back(row);
    }
    if (some.size() == known) break;
    found.sum.reset();
  }
  return found;
}

}  // namespace backsolve::formula
