#include "formula/learn/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "engines/graph/graph.hpp"
#include "engines/heaps/heaps.hpp"
#include "engines/search/search.hpp"
#include "formula/learn/check/comparer.hpp"
#include "formula/learn/check/sufficiency.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "symmetry/symmetry.hpp"

namespace backsolve::formula {
namespace {

constexpr Int largest_side = 24;
constexpr std::size_t most_sides = 3;
constexpr std::size_t least_sizes_for_a_side = 4;
constexpr std::size_t least_sizes_for_a_result = 2;
constexpr Int largest_size_modulus = 4;
// Of the octal games with three digits, some have one winner from 5 to 21, and the other at 22.
constexpr Int largest_exception = 4;
constexpr Int margin_of_exceptions = 10;
constexpr Int least_side_for_one_winner = 16;
constexpr Int least_common_side = 4;
constexpr Slice::Checks effort_to_interpret{300};
constexpr Slice::Checks effort_to_split{3000};
constexpr Slice::Checks effort_before_packing{1000};  // which compiles the rules for each size
constexpr Slice::Checks effort_to_search{20'000};
constexpr Slice::Checks effort_for_all_sizes{40'000};

using Sides = std::vector<Int>;

// The smallest board first.
std::vector<Sides> all_sides(std::size_t count, Int longest) {
  std::vector<Sides> all{{}};
  for (std::size_t side = 0; side < count; ++side) {
    for (Sides sides : std::exchange(all, {})) {
      for (sides.push_back(0); sides.back() <= longest; ++sides.back()) all.push_back(sides);
    }
  }
  std::ranges::stable_sort(all, {}, [](const Sides& sides) {
    Int cells = 1;
    for (const Int side : sides) cells *= side + 1;
    return cells;
  });
  return all;
}

Sides sides_of(const Scope& scope, const Start& start) {
  Sides sides;
  for (const lang::Slot slot : scope.free) sides.push_back(start.given.values[slot]->number());
  return sides;
}

// No test, remainders of a side or of the sides together, and whether two are equal. A modulus needs two periods.
std::vector<lang::Expr> tests_of_sides(const lang::Rules& rules, const Scope& scope, std::size_t sizes) {
  std::vector<lang::Expr> terms, tests{lang::make_truth(true)};
  for (const lang::Slot slot : scope.free) terms.push_back(make_variable(rules, slot));
  if (scope.free.size() == 2) tests.push_back(make_operation(lang::Op::equal, terms));
  for (const lang::Op op : {lang::Op::add, lang::Op::multiply, lang::Op::min, lang::Op::max}) {
    lang::Expr together = terms[0];
    for (std::size_t side = 1; side < scope.free.size(); ++side) together = make_operation(op, {together, terms[side]});
    if (scope.free.size() > 1) terms.push_back(together);
  }
  for (Int modulus = 2; modulus <= largest_size_modulus; ++modulus) {
    if (sizes < 2 * static_cast<std::size_t>(modulus) * scope.free.size()) break;
    for (const lang::Expr& term : terms) {
      for (Int rest = 0; rest < modulus; ++rest) tests.push_back((Tree(term) % modulus == rest).expr);
    }
  }
  return tests;
}

struct SizeFormula {
  FormulaTree formula;
  Int last_exception = 0;  // the longest side of one
};

lang::Expr is_among(const lang::Rules& rules, const Scope& scope, const std::vector<Sides>& boards) {
  std::vector<lang::Expr> cases;
  Sides firsts;
  for (const Sides& sides : boards) {
    std::vector<lang::Expr> tests;
    for (const lang::Slot slot : scope.free) {
      tests.push_back(make_operation(lang::Op::equal, make_variable(rules, slot), sides[tests.size()]));
    }
    cases.push_back(lang::conjoin(tests));
    firsts.push_back(sides[0]);
  }
  if (scope.free.size() > 1 || boards.empty()) return lang::disjoin(cases);
  return make_membership(make_variable(rules, scope.free[0]), firsts);
}

// The formula, with the small boards that it gets wrong as cases of their own.
std::optional<SizeFormula> with_exceptions(const Context& context, const Scope& scope, const std::vector<Start>& solved,
                                           FormulaTree formula) {
  Comparer comparer(context, Quantity::outcome, formula, Comparer::Kind::formula);
  std::vector<Sides> won, lost;
  Int last = 0;
  for (const Start& start : solved) {
    if (comparer.agrees(start) == true) continue;
    last = std::max({last, start.size.length, Int{1}});
    if (last > largest_exception || formula.draw || start.label.winner == Winner::draw) return std::nullopt;
    (start.label.winner == win_for(formula.player) ? won : lost).push_back(sides_of(scope, start));
  }
  const lang::Rules& rules = *context.rules;
  if (lang::is_true(*formula.when) && !lost.empty())
    return SizeFormula{{other(formula.player), is_among(rules, scope, lost)}, last};
  if (!lost.empty()) formula.when = lang::conjoin({*formula.when, make_not(is_among(rules, scope, lost))});
  formula.when = lang::disjoin({*formula.when, is_among(rules, scope, won)});
  return SizeFormula{std::move(formula), last};
}

// The first of those whose exceptions end soonest.
std::optional<SizeFormula> fit_sides(const Context& context, const Scope& scope, const std::vector<Start>& solved) {
  std::optional<SizeFormula> best;
  for (const lang::Expr& test : tests_of_sides(*context.rules, scope, solved.size())) {
    for (const Player player : {Player::first, Player::second}) {
      for (const FormulaTree& formula : {FormulaTree{player, test}, FormulaTree{player, test, make_not(test)}}) {
        std::optional<SizeFormula> fitted = with_exceptions(context, scope, solved, formula);
        if (fitted && (!best || fitted->last_exception < best->last_exception)) best = std::move(fitted);
      }
    }
  }
  return best;
}

// Whether each side alone goes far past the exceptions, and all together some way.
bool go_far_past(Int last_exception, const Scope& scope, const std::vector<Start>& solved) {
  Sides longest(scope.free.size());
  Int common = 0;
  for (const Start& start : solved) {
    const Sides sides = sides_of(scope, start);
    // A board with no cells may be as long as it likes.
    if (std::ranges::min(sides) <= (sides.size() > 1 ? last_exception : 0)) continue;
    std::ranges::transform(longest, sides, longest.begin(), std::ranges::max);
    common = std::max(common, std::ranges::min(sides));
  }
  return std::ranges::min(longest) >= std::max(least_side_for_one_winner, margin_of_exceptions * last_exception) &&
         common >= std::max(least_common_side, 2 * last_exception);
}

// Enough sizes, and no number in the rules that they do not reach. Where there are exceptions, or no two results, they
// must go much further.
bool are_telling(const Context& context, const Scope& scope, const std::vector<Start>& solved, Int last_exception) {
  std::map<Winner, std::size_t> counts;
  for (const Start& start : solved) ++counts[start.label.winner];
  std::erase_if(counts, [](const auto& count) { return count.second < least_sizes_for_a_result; });
  const std::vector<Int> numbers = numbers_of_rules(context, scope);
  return solved.size() >= least_sizes_for_a_side * scope.free.size() &&
         ((counts.size() >= 2 && last_exception == 0) || go_far_past(last_exception, scope, solved)) &&
         (numbers.empty() || numbers.back() < reach_of(solved).length);
}

}  // namespace

bool are_all_sides(const lang::Rules& rules, const Scope& scope) {
  return !scope.free.empty() && scope.free == free_length_setters(rules, scope);
}

void for_each_size(const Context& context, const Scope& scope, Int longest, FunctionRef<bool(Start&)> solves) {
  StartSampler sampler(context, scope);
  std::vector<Sides> too_costly;
  within_effort(context.budget, effort_for_all_sizes, [&] {
    for (const Sides& sides : all_sides(scope.free.size(), longest)) {
      const auto fits_inside = [&](const Sides& other) { return std::ranges::equal(other, sides, std::less_equal()); };
      if (std::ranges::any_of(too_costly, fits_inside)) continue;
      eval::Given given = scope.fixed;
      for (std::size_t side = 0; side < sides.size(); ++side) given.values[scope.free[side]] = sides[side];
      std::optional<Start> start = sampler.start_at(std::move(given));
      if (start && !solves(*start)) too_costly.push_back(sides);
    }
  });
}

bool solve_board(const Context& context, Start& start, std::any* memo) {
  engine::Job job{.instance = start.instance,
                  .starts = {start.position},
                  .maps = symmetry::evident_maps(*context.rules),
                  .budget = &context.budget};
  const auto solves = [&](const engine::Offer& offer, Slice::Checks effort) {
    const auto* plan = std::get_if<engine::Plan>(&offer);
    try {
      return plan != nullptr &&
             within_effort(context.budget, effort, [&] { start.label = plan->start()->label(job.starts).front(); });
    } catch (const engine::Refusal&) {
      return false;
    }
  };
  if (solves(graph::offer(job), effort_to_interpret) || solves(heaps::offer(job), effort_to_split)) return true;
  job.memo = memo;
  if (memo != nullptr && solves(search::variable_length_offer(job), effort_before_packing)) return true;
  job.memo = nullptr;
  const engine::Offer packed = search::packed_offer(job);
  job.memo = memo;
  return solves(std::holds_alternative<engine::Plan>(packed) ? packed : search::variable_length_offer(job),
                effort_to_search);
}

std::optional<ClosedForm> find_by_sizes(const Context& context, const Scope& scope,
                                        const std::optional<FormulaTree>& claim) {
  const lang::Rules& rules = *context.rules;
  if (scope.quantity != Quantity::outcome || scope.free.size() > most_sides || !are_all_sides(rules, scope)) {
    return std::nullopt;
  }
  std::vector<Start> solved;
  std::any memo;
  Int done = -1;
  const auto solve_up_to = [&](Int longest) {
    for_each_size(context, scope, longest, [&](Start& start) {
      if (start.size.length <= done) return true;
      if (!solve_board(context, start, &memo)) return false;
      solved.push_back(std::move(start));
      return true;
    });
    done = longest;
    return fit_sides(context, scope, solved);
  };
  std::optional<SizeFormula> fitted = solve_up_to(largest_side);
  const Int wanted = fitted ? margin_of_exceptions * fitted->last_exception : 0;
  if (scope.free.size() == 1 && reach_of(solved).length == done && wanted > done) fitted = solve_up_to(wanted);
  if (claim) {
    Comparer comparer(context, Quantity::outcome, *claim, Comparer::Kind::claim);
    const auto wrong = std::ranges::find_if(solved, [&](const Start& start) { return comparer.agrees(start) != true; });
    if (wrong != solved.end()) {
      return ClosedForm{
          .scope = scope, .formula = *claim, .evidence = {.status = Status::refuted}, .counterexample = wrong->given};
    }
  }
  if (!fitted && !claim) return std::nullopt;
  const std::optional<FormulaTree> formula = claim ? claim : as_printed(rules, fitted->formula);
  if (!formula || !are_telling(context, scope, solved, fitted ? fitted->last_exception : 0)) return std::nullopt;
  return ClosedForm{
      .scope = scope,
      .formula = *formula,
      .evidence = {.status = Status::checked,
                   .positions = solved.size(),
                   .reach = fmt::format("{} up to {}, which is every size that could be solved",
                                        join(free_names(rules, scope), " and "), reach_of(solved).length),
                   .reason = "no mirror strategy was proved, and the prover otherwise takes one size at a time"}};
}

}  // namespace backsolve::formula
