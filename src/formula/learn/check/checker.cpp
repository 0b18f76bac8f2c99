#include "formula/learn/check/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "formula/learn/check/lookahead.hpp"
#include "formula/learn/check/sufficiency.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_smallest = 2000;
constexpr std::size_t least_fresh = 5;
constexpr std::size_t most_costly_fresh = 40;
constexpr std::size_t smallest_to_play_from = 200;
constexpr std::size_t most_numbers_to_visit = 6;
constexpr Size largest_looked_ahead{32, 32};
constexpr Int largest_power = Int{1} << 40;

std::string figure(std::integral auto number) { return format_count(static_cast<double>(number)); }

// The longest lists and the largest numbers seldom come together, so each is given with the other's extent there.
std::string describe_sizes(const std::vector<Size>& sizes) {
  Size longest, largest;
  for (const Size size : sizes) {
    if (std::tie(size.length, size.magnitude) > std::tie(longest.length, longest.magnitude)) longest = size;
    if (std::tie(size.magnitude, size.length) > std::tie(largest.magnitude, largest.length)) largest = size;
  }
  const std::string lengths = "lengths up to " + figure(longest.length);
  const std::string numbers = "numbers up to " + figure(largest.magnitude);
  if (longest.length == 0 || largest.magnitude == 0) return longest.length == 0 ? numbers : lengths;
  if (longest.magnitude == largest.magnitude) return lengths + " and " + numbers;
  return fmt::format("{} (numbers to {} there) and {} (lengths to {} there)", lengths, figure(longest.magnitude),
                     numbers, figure(largest.length));
}

// The largest are the least likely to have been met by chance.
std::vector<Pattern> patterns_of_rules(const Context& context, const Scope& scope) {
  std::vector<Int> numbers = numbers_of_rules(context, scope);
  std::erase_if(numbers, [](Int number) { return number <= 2 || number > largest_power; });
  return patterns_around(std::span(numbers).last(std::min(numbers.size(), most_numbers_to_visit)));
}

void extend(std::vector<Pattern>& patterns, const std::vector<Pattern>& more) {
  patterns.insert(patterns.end(), more.begin(), more.end());
}

// Says in the evidence how far the test went, or why it could not be made. Gives the start at which it fails.
std::optional<Start> test_one_move_deep(const Context& context, ClosedForm& form, Comparer::Kind kind,
                                        StartLabeller& start_labeller, std::span<const Start> labelled,
                                        std::span<const Pattern> patterns) {
  const auto is_drawn = [](const Start& start) { return start.label.winner == Winner::draw; };
  if (kind == Comparer::Kind::claim &&
      (!form.formula.when || std::any_of(labelled.begin(), labelled.end(), is_drawn))) {
    form.evidence.reach += "; not tried one move deep, since the claim leaves two results open";
    return std::nullopt;
  }
  Lookahead found = look_ahead(context, form, start_labeller, labelled, patterns);
  form.evidence.reach += found.confirmed.empty()
                             ? "; not confirmed one move deep, since it does not tell what a move is worth"
                             : fmt::format("; and one move deep at {}, with {}", figure(found.confirmed.size()),
                                           describe_sizes(found.confirmed));
  return std::move(found.failure);
}

ClosedForm contradicted(const Scope& scope, Comparer::Kind kind, const Start& failure) {
  return nothing_found(
      scope, fmt::format("{} the small starts, but fails within a few moves of one with {}",
                         kind == Comparer::Kind::claim ? "it fits" : "a formula fits", describe_sizes({failure.size})));
}

// Each value that is one step simpler: an item fewer, or one number nearer to 0.
std::vector<Value> simpler_than(const Value& value) {
  if (!value.is_list()) {
    const Int number = value.number();
    return number == 0 ? std::vector<Value>{} : std::vector<Value>{number / 2, number + (number > 0 ? -1 : 1)};
  }
  std::vector<Value> simpler;
  for (std::size_t index = 0; index < value.size(); ++index) {
    simpler.push_back(value.slice(0, index));
    simpler.back().append(value.slice(index + 1, value.size()));
    for (Value& item : simpler_than(value.at(index))) {
      simpler.push_back(value);
      simpler.back().set(index, std::move(item));
    }
  }
  return simpler;
}

}  // namespace

Checker::Checker(const Context& context, const Scope& scope)
    : context_(context), scope_(scope), labeller_(context, scope) {}

std::vector<Start> Checker::keep(std::vector<Start> starts) {
  std::sort(starts.begin(), starts.end(), is_smaller);
  const auto middle = labelled_.insert(labelled_.end(), starts.begin(), starts.end());
  std::inplace_merge(labelled_.begin(), middle, labelled_.end(), is_smaller);
  return starts;
}

std::vector<Start> Checker::smallest_few() { return keep(labeller_.smallest_few()); }
std::vector<Start> Checker::near() { return keep(labeller_.near()); }

std::vector<Start> Checker::boundary_starts() {
  if (smallest_) return {};
  std::vector<Start> found;
  smallest_ = label_smallest(context_, labeller_, most_smallest, found);
  label_regular(context_, labeller_, found);
  return keep(std::move(found));
}

std::vector<Start> Checker::far() {
  std::vector<Start> found = labeller_.far();
  // A lone start at a far number of the rules must not pass for having reached it.
  const Size reach{std::max(reach_of(found).length, reach_of(labelled_).length),
                   std::max(reach_of(found).magnitude, reach_of(labelled_).magnitude)};
  std::vector<Pattern> edges = patterns_of_rules(context_, scope_);
  std::erase_if(edges, [&](const Pattern& it) {
    return it.length > std::max<Int>(reach.length, 3) || it.value > reach.magnitude;
  });
  label_patterns(context_, labeller_, edges, found);
  label_patterns(context_, labeller_, patterns_past(reach_of(found)), found);
  // Where nearly every start within easy reach has been used, the next smallest are the cheapest fresh ones.
  within_effort(context_.budget, {8000}, [&] {
    for (Start start : std::vector(labeller_.too_costly())) {
      if (found.size() < most_costly_fresh) labeller_.add(std::move(start), {1500}, found);
    }
  });
  return keep(std::move(found));
}

ClosedForm Checker::verdict(const FormulaTree& formula, Comparer::Kind kind, std::size_t taught) {
  const Smallest smallest = smallest_.value();
  ClosedForm form{.scope = scope_,
                  .formula = formula,
                  .evidence = {.status = Status::checked,
                               .positions = labelled_.size(),
                               .fresh = labelled_.size() - taught,
                               .reason = "none was found for lists of every length"}};
  std::vector<Size> sizes;
  for (const Start& start : labelled_) sizes.push_back(start.size);
  form.evidence.reach = describe_sizes(sizes);
  if (kind == Comparer::Kind::formula) form.certificate = mirrored(*context_.rules, scope_, formula);
  if (smallest.is_all && !labelled_.empty()) {
    form.evidence.reach += "; there is no other start";
    return form;
  }
  form.evidence.reach += smallest.count > 0
                             ? fmt::format("; the {} smallest starts are among them", figure(smallest.count))
                             : "; the smallest starts could not be listed";
  std::vector<Pattern> patterns = regular_patterns(largest_looked_ahead);
  extend(patterns, patterns_past(reach_of(labelled_)));
  extend(patterns, patterns_of_rules(context_, scope_));
  std::optional<std::string> lack = insufficiency(context_, form, labeller_, labelled_);
  if (!lack && form.evidence.fresh < least_fresh) lack = "too few fresh starts are small enough to try a formula on";
  // A claim may yet be refuted, which tells more.
  if (lack && kind == Comparer::Kind::formula) return nothing_found(scope_, *lack);
  std::optional<Start> failure = test_one_move_deep(context_, form, kind, labeller_, labelled_, patterns);
  if (!failure) return lack ? nothing_found(scope_, *lack) : form;
  if (kind == Comparer::Kind::claim && labeller_.label(*failure) &&
      Comparer(context_, scope_.quantity, formula, kind).agrees(*failure) == false) {
    return refutation(formula, std::move(*failure));
  }
  return contradicted(scope_, kind, *failure);
}

std::optional<Start> Checker::simpler_failure(const Start& failure, Comparer& comparer) {
  for (const lang::Slot slot : scope_.free) {
    for (Value& value : slot == lang::turn_slot ? std::vector<Value>{} : simpler_than(*failure.given.values[slot])) {
      eval::Given given = failure.given;
      given.values[slot] = std::move(value);
      std::optional<Start> start = labeller_.sampler().start_at(std::move(given));
      if (start && is_smaller(*start, failure) && labeller_.label(*start) && comparer.agrees(*start) == false) {
        return start;
      }
    }
  }
  return std::nullopt;
}

ClosedForm Checker::refutation(const FormulaTree& claim, Start failure) {
  Comparer comparer(context_, scope_.quantity, claim, Comparer::Kind::claim);
  // Each step tries every simpler start, and a large one may have many that are too costly.
  within_effort(context_.budget, {20'000}, [&] {
    while (std::optional<Start> simpler = simpler_failure(failure, comparer)) failure = std::move(*simpler);
  });
  return {.scope = scope_, .formula = claim, .evidence = {.status = Status::refuted}, .counterexample = failure.given};
}

ClosedForm check_far_out(const Context& context, ClosedForm form, Comparer::Kind kind) {
  if (form.evidence.status != Status::checked) return form;
  const Scope scope = form.scope;
  StartLabeller start_labeller(context, scope);
  std::vector<Start> small;
  label_smallest(context, start_labeller, smallest_to_play_from, small);
  std::vector<Int> powers;
  for (const Int base : {2, 10}) {
    for (Int power = base; power < largest_power; power *= base) powers.push_back(power);
  }
  std::vector<Pattern> patterns = patterns_of_rules(context, scope);
  extend(patterns, patterns_around(powers));
  const std::optional<Start> failure = test_one_move_deep(context, form, kind, start_labeller, small, patterns);
  return failure ? contradicted(scope, kind, *failure) : form;
}

}  // namespace backsolve::formula
