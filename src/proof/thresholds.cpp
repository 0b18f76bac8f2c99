#include "proof/thresholds.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "ir/algebra.hpp"

namespace backsolve::proof {

using ir::Term;

namespace {

constexpr std::size_t least_split_size = 400;  // in terms
constexpr std::size_t least_thresholds = 6;
constexpr std::size_t most_thresholds = 64;
constexpr std::size_t least_shrinking = 3;

// A comparison that holds from `least` on, or else below it.
struct Threshold {
  Term comparison = ir::zero;
  Int least = 0;
  bool holds_above = true;
};

// By the sum that is compared, whose first coefficient is positive.
std::map<Term, std::vector<Threshold>> thresholds_in(ir::Terms& terms, const std::vector<Term>& all) {
  std::map<Term, std::vector<Threshold>> found;
  for (const Term term : all) {
    if (terms[term].op != ir::Op::less_equal) continue;
    std::optional<ir::Linear> form = ir::as_inequality(terms, term);
    if (!form || form->summands.empty() || !ir::is_affine(terms, *form)) continue;
    const bool holds_above = form->summands[0].coefficient > 0;
    if (!holds_above) form = ir::combine({-1, {}}, -1, *form);
    if (!form || form->constant == std::numeric_limits<Int>::min()) continue;
    found[ir::term_of(terms, {0, form->summands})].push_back({term, -form->constant, holds_above});
  }
  return found;
}

}  // namespace

std::vector<Term> cases_of(ir::Terms& terms, Term condition) {
  const std::vector<Term> all = ir::reachable(terms, {&condition, 1});
  if (all.size() < least_split_size) return {condition};
  const std::map<Term, std::vector<Threshold>> by_sum = thresholds_in(terms, all);
  const auto richest = std::ranges::max_element(by_sum, {}, [](const auto& it) { return it.second.size(); });
  if (richest == by_sum.end()) return {condition};
  const auto& [sum, thresholds] = *richest;
  std::set<std::optional<Int>> lows{std::nullopt};
  for (const Threshold& threshold : thresholds) lows.insert(threshold.least);
  if (lows.size() <= least_thresholds || lows.size() > most_thresholds) return {condition};

  std::vector<Term> cases;
  for (auto low = lows.begin(); low != lows.end(); ++low) {
    ir::Substitution settled(terms);
    for (const auto& [comparison, least, holds_above] : thresholds) {
      settled.set(comparison, (*low >= least) == holds_above ? ir::one : ir::zero);
    }
    Term here = settled(condition);
    if (least_shrinking * ir::reachable(terms, {&here, 1}).size() > all.size()) return {condition};
    if (*low) here = terms.both(terms.less_equal(terms.constant(**low), sum), here);
    if (std::next(low) != lows.end()) here = terms.both(terms.less(sum, terms.constant(**std::next(low))), here);
    if (here != ir::zero) cases.push_back(here);
  }
  return cases;
}

}  // namespace backsolve::proof
