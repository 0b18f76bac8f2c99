#include "formula/learn/check/sufficiency.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t least_for_a_number = 8;  // starts, for each free variable
constexpr std::size_t least_for_a_list = 30;
constexpr std::size_t least_on_the_other_side = 3;
constexpr Int least_length = 4;
constexpr Int least_common_length = 2;
constexpr Int least_magnitude = 3;
constexpr Int largest_plain_number = 4;  // cases this small are part of nearly every formula
constexpr Int margin_of_an_exception = 20;
constexpr Int margin_of_a_bound = 2;
constexpr Int largest_compared = Int{1} << 62;

// Whether the expression may count items or moves, so that it grows with a length and not with a magnitude.
bool counts(const lang::Rules& rules, const Scope& scope, const lang::Expr& expr) {
  const std::vector<lang::Slot> setters = length_setters(rules);
  const auto is_count = [&](const lang::Expr& node) {
    if (node.op != lang::Op::variable) return node.op == lang::Op::len || node.op == lang::Op::count;
    const bool is_counter =
        node.slot >= rules.first_state && node.slot < rules.first_local && !scope.is_free(node.slot);
    return is_counter || std::ranges::count(setters, node.slot) > 0;
  };
  return find_node(expr, is_count) != nullptr;
}

// By slot, the constants and the parameters that are not free.
std::vector<Value> known_numbers(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  std::vector<Value> fixed = eval::constants_of(context.rules, context.budget);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    const std::optional<lang::Expr>& initial = rules.variables[slot].initial;
    const auto by_default = initial && !scope.is_free(slot) ? literal_of(*initial) : std::nullopt;
    fixed.push_back(scope.fixed.values[slot].value_or(by_default.value_or(0)));
  }
  return fixed;
}

// Without their signs.
std::vector<Int> numbers_within(const Context& context, const std::vector<Value>& fixed, const lang::Expr& expr) {
  const lang::Rules& rules = *context.rules;
  std::vector<Int> numbers;
  collect_literals(expr, lang::Flavour::integer, fixed, numbers);
  // A constant such as `10 ** 6` is larger than its literals.
  for_each_node(expr, [&](const lang::Expr& node) {
    if (!is_arithmetic(node.op) || !reads_only_before(node, rules.first_parameter)) return;
    numbers.push_back(evaluate_exactly(rules, node, {fixed}, context.budget).value_or(0).number());
  });
  for (Int& number : numbers) number = std::abs(std::clamp(number, -largest_compared, largest_compared));
  return numbers;
}

// Past it the game may be another.
std::optional<Int> unreached_constant(const Context& context, const Scope& scope, Size reach) {
  const lang::Rules& rules = *context.rules;
  const std::vector<Value> fixed = known_numbers(context, scope);
  std::optional<Int> unreached;
  const auto require_within = [&](const lang::Expr& expr, Int most) {
    for (const Int number : numbers_within(context, fixed, expr)) {
      if (number >= most) unreached = number;
    }
  };
  for_each_rule(rules, [&](const lang::Expr& rule) {
    require_within(rule, std::max(reach.length, reach.magnitude));
    for_each_node(rule, [&](const lang::Expr& node) {
      if (reach.length > 0 && is_comparison(node.op) && counts(rules, scope, node)) require_within(node, reach.length);
    });
  });
  return unreached;
}

// A number that the formula tests for, that the rules do not explain, and that the starts do not go far beyond. Further
// out there are probably more like it.
std::optional<Int> listed_exception(const Context& context, const ClosedForm& form, Size reach) {
  const lang::Rules& rules = *context.rules;
  const std::vector<Value> fixed = known_numbers(context, form.scope);
  const std::vector<Int> explained = numbers_of_rules(context, form.scope);
  std::optional<Int> listed;
  const auto inspect = [&](const lang::Expr& test) {
    if (!is_comparison(test.op) && test.op != lang::Op::contains) return;
    const bool is_periodic = test.operands[0].op == lang::Op::modulo || test.operands[1].op == lang::Op::modulo;
    const bool is_equation =
        test.op == lang::Op::equal || test.op == lang::Op::not_equal || test.op == lang::Op::contains;
    bool adds_items = false;
    std::vector<Int> of_items;  // they belong to a term, such as the xor of remainders, and are no case of it
    for_each_node(test, [&](const lang::Expr& node) {
      adds_items |= node.op == lang::Op::sum;
      if (node.op == lang::Op::comprehension) collect_literals(node, lang::Flavour::integer, fixed, of_items);
    });
    const bool is_exception = is_equation && !is_periodic;
    const bool grows_with_length =
        reach.length > 0 && (counts(rules, form.scope, test) || (is_exception && adds_items));
    const Int seen = grows_with_length ? reach.length : std::max(reach.length, reach.magnitude);
    for (const Int number : numbers_within(context, fixed, test)) {
      const auto is_near = [&](Int other) { return std::abs(other - number) <= 1; };
      const bool is_excused = number <= largest_plain_number ||
                              std::any_of(explained.begin(), explained.end(), is_near) ||
                              std::find(of_items.begin(), of_items.end(), number) != of_items.end();
      if (!is_excused && number > seen / (is_exception ? margin_of_an_exception : margin_of_a_bound)) listed = number;
    }
  };
  for (const lang::Expr* part : form.formula.parts()) for_each_node(*part, inspect);
  return listed;
}

// Whether some list, or all of them at once, or every number is tiny in the starts that were labelled, though it need
// not be.
bool are_tiny(StartLabeller& start_labeller, std::span<const Start> matched) {
  const auto extents_of = [&](std::span<const Start> starts) {
    std::vector<Int> most;
    for (const Start& start : starts) {
      std::vector<Int> extents = start_labeller.sampler().lengths_of(start);
      const Int common = extents.empty() ? 0 : *std::min_element(extents.begin(), extents.end());
      for (Int& length : extents) length = std::min(length, least_length);
      extents.push_back(std::min(common, least_common_length));
      extents.push_back(std::min(start.size.magnitude, least_magnitude));
      most.resize(extents.size());
      for (std::size_t at = 0; at < most.size(); ++at) most[at] = std::max(most[at], extents[at]);
    }
    return most;
  };
  const std::vector<Int> possible = extents_of(start_labeller.too_costly());
  return !std::equal(possible.begin(), possible.end(), extents_of(matched).begin(), std::less_equal());
}

// The smaller half is left out, by size and then by length: a result that occurs only there is an exception, and tells
// nothing of large starts.
bool are_one_sided(Quantity quantity, std::span<const Start> matched) {
  std::vector<std::pair<Int, Int>> results;  // with the length before each
  for (const Start& start : matched) {
    results.emplace_back(start.size.length,
                         quantity == Quantity::outcome ? static_cast<Int>(start.label.winner) : start.label.number);
  }
  const auto is_larger_half_alike = [&] {
    const auto larger = std::span(results).subspan(results.size() / 2);
    std::map<Int, std::size_t> tally;
    std::size_t commonest = 0;
    for (const auto& [length, result] : larger) commonest = std::max(commonest, ++tally[result]);
    return larger.size() - commonest < std::min(least_on_the_other_side, larger.size() / 3);
  };
  if (!is_larger_half_alike()) return false;
  std::stable_sort(results.begin(), results.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  return is_larger_half_alike();
}

}  // namespace

Size reach_of(std::span<const Start> starts) {
  Size reach;
  for (const Start& start : starts) {
    reach = {std::max(reach.length, start.size.length), std::max(reach.magnitude, start.size.magnitude)};
  }
  return reach;
}

std::vector<Int> numbers_of_rules(const Context& context, const Scope& scope) {
  const std::vector<Value> fixed = known_numbers(context, scope);
  std::vector<Int> all;
  for_each_rule(*context.rules, [&](const lang::Expr& rule) {
    const std::vector<Int> numbers = numbers_within(context, fixed, rule);
    all.insert(all.end(), numbers.begin(), numbers.end());
  });
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::optional<std::string> insufficiency(const Context& context, const ClosedForm& form, StartLabeller& start_labeller,
                                         std::span<const Start> matched) {
  const Scope& scope = form.scope;
  const std::size_t lists = free_lists(*context.rules, scope).size();
  const std::string starts = counted(static_cast<double>(matched.size()), "start");
  if (matched.size() <
      std::max<std::size_t>(1, lists * least_for_a_list + (scope.free.size() - lists) * least_for_a_number)) {
    return fmt::format("only {} could be solved, which is too few to trust a formula", starts);
  }
  if (are_tiny(start_labeller, matched))
    return "only tiny starts can be solved, which is too little to trust a formula";
  const Size reach = reach_of(matched);
  if (const std::optional<Int> constant = unreached_constant(context, scope, reach)) {
    return fmt::format("the rules use the number {}, and no start that large can be tried", *constant);
  }
  if (const std::optional<Int> number = listed_exception(context, form, reach)) {
    return fmt::format("what fits makes a case of the number {}, and no start far enough past it can be tried",
                       *number);
  }
  if (are_one_sided(scope.quantity, matched)) {
    return fmt::format("all but the smallest of the {} that could be solved end alike, so they cannot test a formula",
                       starts);
  }
  return std::nullopt;
}

}  // namespace backsolve::formula
