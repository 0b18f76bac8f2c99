#include "formula/learn/integers/invariant.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/arithmetic.hpp"
#include "formula/learn/fit/condition.hpp"
#include "formula/learn/sample/box.hpp"
#include "formula/learn/sample/move_generator.hpp"
#include "formula/learn/sample/point_labeller.hpp"
#include "formula/syntax.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t most_paired = 6;
constexpr std::size_t most_summed = 16;
constexpr std::size_t few_starts = 250;
constexpr std::size_t most_reached = 20'000;
constexpr std::uint64_t steps_to_reach = 40'000'000;
constexpr int most_weakenings = 40;
constexpr Number small_bound = 3;  // a bound that moves is dropped, unless it stays this small
constexpr Int largest_congruence = 64;

// What is known of one linear form.
struct Hull {
  Number low = -largest_number;
  Number high = largest_number;
  Int example = 0;
  Int modulus = 1;  // every value is congruent to the example; 0 if all are equal

  void widen(const Hull& other) {
    if (other.low < low) low = std::abs(other.low) <= small_bound ? other.low : -largest_number;
    if (other.high > high) high = std::abs(other.high) <= small_bound ? other.high : largest_number;
    modulus = std::gcd(std::gcd(modulus, other.modulus), other.example - example);
  }
};

Hull hull_of(const Column& column) {
  if (column.partial) return {};
  Hull hull{column.low, column.high, column.values[0], 0};
  for (const Number value : column.values) {
    if (hull.modulus != 1) hull.modulus = std::gcd(hull.modulus, value - hull.example);
  }
  return hull;
}

std::vector<TermTest> facts_of(const FormulaTerm& form, const Hull& hull) {
  if (hull.low == hull.high) return {between(form, hull.low, hull.high)};
  std::vector<TermTest> facts;
  if (hull.low > -largest_number) facts.push_back(between(form, hull.low, largest_number));
  if (hull.high < largest_number) facts.push_back(between(form, -largest_number, hull.high));
  if (hull.modulus > 1 && hull.modulus <= largest_congruence) {
    facts.push_back(
        among(remainder_of(form, hull.modulus), {static_cast<Number>(floor_modulo(hull.example, hull.modulus))}));
  }
  return facts;
}

class InvariantInference {
 public:
  InvariantInference(Problem& problem, Slices& slices, const std::vector<Point>& legal)
      : problem_(problem),
        slices_(slices),
        work_(problem.budget(), 0),
        generator_(problem, work_),
        legal_(columns_by_slice(legal)) {
    for (const std::size_t index : slices.variables()) {
      forms_.push_back(feature(forms_.size(), problem.expression_of(index), 1));
    }
    const std::size_t count = forms_.size();
    std::vector<Summand> all;
    for (std::size_t i = 0; i < count; ++i) {
      all.push_back({1, forms_[i]});
      for (std::size_t j = 0; j < i && count <= most_paired; ++j) {
        for (const Int sign : {-1, 1}) forms_.push_back(linear({{1, forms_[j]}, {sign, forms_[i]}}));
      }
    }
    if (count > 2 && count <= most_summed) forms_.push_back(linear(all));
    for (const lang::Expr* conjunct : formula::conjuncts(problem.given)) {
      const std::optional<ir::Checked> lowered = is_true(*conjunct) ? std::nullopt : problem.lower(*conjunct);
      if (!lowered) continue;
      ir::Terms& terms = problem.model.terms;
      given_.emplace_back(*conjunct, ir::Evaluator(terms, std::array{lowered->value, lowered->faults.error}));
    }
  }

  lang::Expr run(const std::vector<Point>& starts) {
    for (const std::size_t count : {few_starts, 8 * few_starts}) {
      absorb(reached_from(
          {starts.begin(), starts.begin() + static_cast<std::ptrdiff_t>(std::min(count, starts.size()))}, true));
    }
    for (int round = 0; round < most_weakenings; ++round) {
      const std::optional<lang::Expr> invariant = formula::as_printed(problem_.rules(), condition(), true);
      const std::optional<ir::Checked> lowered =
          !invariant || is_true(*invariant) ? std::nullopt : problem_.lower(*invariant);
      if (!lowered) break;
      // The prover looks at the invariant first, and then soon refutes a formula by which both players win.
      const proof::Certificate certificate{
          problem_.working, problem_.start, lowered->value, {ir::one, ir::one}, problem_.model.terms.constant(-1)};
      const proof::Result result = proof::prove(problem_.model, certificate, work_.budget(), proof::Effort::brief);
      if (!result.counterexample ||
          (result.requirement != proof::Requirement::start && result.requirement != proof::Requirement::invariant)) {
        return *invariant;
      }
      const Point point = problem_.position_in(*result.counterexample);
      absorb(result.requirement == proof::Requirement::start ? std::vector<Point>{point}
                                                             : reached_from({point}, false));
    }
    return lang::make_truth(true);
  }

 private:
  std::map<Slices::Key, TermColumns> columns_by_slice(const std::vector<Point>& points) {
    std::map<Slices::Key, Sample> samples;
    for (const Point& point : points) samples[slices_.key_of(point)].add(point, 0);
    std::map<Slices::Key, TermColumns> columns;
    for (const auto& [key, sample] : samples) {
      const Examples examples = examples_of(problem_, sample, slices_.variables());
      columns.try_emplace(key, examples.columns, all_rows(examples.labels.size()));
    }
    return columns;
  }

  // The points and their successors and, with `onward`, all that those reach, within limits.
  std::vector<Point> reached_from(const std::vector<Point>& points, bool onward) {
    work_.allow(steps_to_reach);
    graph::PositionIndex<Int> seen(problem_.width(), work_.budget(), "the positions that a formula is learned from");
    std::vector<Point> reached;
    const auto add = [&](const Point& point) {
      if (seen.insert(point) < reached.size()) return;
      work_.spend(cost_to_insert(point.size()));
      reached.push_back(point);
    };
    const auto note = [&](const PointMove& step) {
      for (const Point& target : step.targets) add(target);
      return seen.size() < most_reached;
    };
    try {
      for (const Point& point : points) add(point);
      for (graph::NodeIndex node = 0; node < (onward ? seen.size() : points.size()) && seen.size() < most_reached;
           ++node) {
        const Point point(seen.at(node).begin(), seen.at(node).end());
        if (!generator_.ending(point)) generator_.for_each_move(point, note);
      }
    } catch (const GiveUp&) {  // the prover finds what is missed
    } catch (const RuleFault&) {
    }
    return reached;
  }

  void absorb(const std::vector<Point>& points) {
    for (auto& [key, columns] : columns_by_slice(points)) {
      const auto [place, is_new] = hulls_.try_emplace(key);
      for (std::size_t i = 0; i < forms_.size(); ++i) {
        const Hull hull = hull_of(columns.of(forms_[i]));
        if (is_new) place->second.push_back(hull);
        place->second[i].widen(hull);
      }
    }
    for (const Point& point : points) {
      for (auto conjunct = given_.begin(); conjunct != given_.end();) {
        ir::Evaluator& test = conjunct->second;
        test.run(point);
        conjunct = test[0] != 0 && test[1] == 0 ? conjunct + 1 : given_.erase(conjunct);
      }
    }
  }

  Clause useful_facts(const std::vector<Hull>& hulls, TermColumns& columns) const {
    Clause clause;
    Rows rows = all_rows(columns.size());
    for (std::size_t i = 0; i < forms_.size(); ++i) {
      for (const TermTest& fact : facts_of(forms_[i], hulls[i])) {
        const std::size_t before = rows.size();
        rows = passing(fact, columns, std::move(rows));
        if (rows.size() < before) clause.push_back(fact);
      }
    }
    return clause;
  }

  lang::Expr condition() {
    std::vector<lang::Expr> demands;
    for (const auto& [conjunct, test] : given_) demands.push_back(conjunct);
    for (auto& [key, columns] : legal_) {
      const lang::Expr elsewhere = key.empty() ? lang::make_truth(false) : make_not(slices_.condition_of(key));
      const auto hulls = hulls_.find(key);
      if (hulls == hulls_.end()) {
        demands.push_back(elsewhere);
      } else if (const Clause facts = useful_facts(hulls->second, columns); !facts.empty()) {
        demands.push_back(lang::disjoin({elsewhere, tree_of(Condition{{facts}})}));
      }
    }
    return conjoin(demands);
  }

  Problem& problem_;
  Slices& slices_;
  Work work_;
  MoveGenerator generator_;
  std::map<Slices::Key, TermColumns> legal_;
  std::vector<FormulaTerm> forms_;
  std::map<Slices::Key, std::vector<Hull>> hulls_;           // for each form
  std::vector<std::pair<lang::Expr, ir::Evaluator>> given_;  // the conjuncts that have held throughout
};

}  // namespace

lang::Expr infer_invariant(Problem& problem, Slices& slices, const std::vector<Point>& starts,
                           const std::vector<Point>& legal) {
  return InvariantInference(problem, slices, legal).run(starts);
}

}  // namespace backsolve::learn
