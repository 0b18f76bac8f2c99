#include "formula/sampled.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/fitting.hpp"
#include "formula/survey.hpp"
#include "formula/trials.hpp"

namespace backsolve::formula {
namespace {

constexpr int most_rounds = 3;
constexpr std::size_t least_fresh = 5;
constexpr std::size_t most_losses = 10;
constexpr Int largest_taught = 256;

void append(std::vector<Start>& starts, const std::vector<Start>& more) {
  starts.insert(starts.end(), more.begin(), more.end());
  std::sort(starts.begin(), starts.end(), is_smaller);
}

std::string describe_reach(Size reach) {
  std::vector<std::string> parts;
  if (reach.length > 0) parts.push_back("lengths up to " + format_count(static_cast<double>(reach.length)));
  if (reach.magnitude > 0) parts.push_back("numbers up to " + format_count(static_cast<double>(reach.magnitude)));
  return join(parts, " and ");
}

Evidence checked_on(std::size_t earlier, const std::vector<Start>& fresh) {
  return {.status = Status::checked,
          .positions = earlier + fresh.size(),
          .fresh = fresh.size(),
          .reach = describe_reach(reach_of(fresh)),
          .reason = "the prover takes integers, and lists of one length at a time"};
}

// The formula has matched fresh starts. Looks for any other reason to doubt it.
ClosedForm vouch_for(const Context& context, ClosedForm form, Survey& survey, const std::vector<Start>& fresh) {
  const Scope& scope = form.scope;
  if (fresh.size() < least_fresh) return nothing_found(scope, "too few starts are small enough to try a formula on");
  if (const std::optional<Int> constant = unreached_constant(context, scope, reach_of(fresh))) {
    return nothing_found(scope,
                         fmt::format("the rules use the number {}, and no start that large can be tried", *constant));
  }
  form.certificate = mirrored(*context.rules, scope, form.formula);
  const std::optional<Consistency> far = try_far_moves(context, form, survey.sampler());
  if (!far) return nothing_found(scope, "what fits the small starts fails on a larger one");
  if (far->positions > 0) {
    form.evidence.reach +=
        fmt::format("; and one move deep at {} more, with {}", far->positions, describe_reach(far->reach));
  }
  return form;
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

std::optional<Start> simpler_failure(const Scope& scope, const Start& failure, Survey& survey, Comparer& comparer) {
  for (const lang::Slot slot : scope.free) {
    for (Value& value : slot == lang::turn_slot ? std::vector<Value>{} : simpler_than(*failure.given.values[slot])) {
      eval::Given given = failure.given;
      given.values[slot] = std::move(value);
      std::optional<Start> start = survey.sampler().start_at(std::move(given));
      if (start && is_smaller(*start, failure) && survey.label(*start) && comparer.agrees(*start) == false) {
        return start;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

ClosedForm learn_from_samples(const Context& context, const Scope& scope) {
  Survey survey(context, scope);
  std::vector<Start> taught = survey.near();
  std::vector<Start> others;
  if (taught.empty()) return nothing_found(scope, "no start is small enough to learn from");
  for (int round = 0; round < most_rounds; ++round) {
    const std::optional<guess::Formula> formula = fit_formula(context, scope, taught, others);
    if (!formula) break;
    std::vector<Start> fresh = survey.far();
    Comparer comparer(context, scope.quantity, *formula, Comparer::Kind::formula);
    if (comparer.agrees_with_all(fresh)) {
      ClosedForm form{
          .scope = scope, .formula = *formula, .evidence = checked_on(taught.size() + others.size(), fresh)};
      return vouch_for(context, std::move(form), survey, fresh);
    }
    const auto large = std::stable_partition(fresh.begin(), fresh.end(),
                                             [](const Start& start) { return start.size.magnitude <= largest_taught; });
    append(others, {large, fresh.end()});
    append(taught, {fresh.begin(), large});
  }
  return nothing_found(scope, fmt::format("nothing short fits the {} starts that were tried",
                                          format_count(static_cast<double>(taught.size() + others.size()))));
}

ClosedForm test_on_samples(const Context& context, const Scope& scope, const guess::Formula& claim) {
  Survey survey(context, scope);
  Comparer comparer(context, scope.quantity, claim, Comparer::Kind::claim);
  std::vector<Start> starts;
  for (const auto draw : {&Survey::glance, &Survey::near, &Survey::far}) {
    append(starts, (survey.*draw)());
    for (Start failure : starts) {
      if (comparer.agrees(failure) == true) continue;
      while (std::optional<Start> simpler = simpler_failure(scope, failure, survey, comparer)) {
        failure = std::move(*simpler);
      }
      return {
          .scope = scope, .formula = claim, .evidence = {.status = Status::refuted}, .counterexample = failure.given};
    }
  }
  if (starts.empty()) return nothing_found(scope, "no start is small enough to try");
  return {.scope = scope, .formula = claim, .evidence = checked_on(0, starts)};
}

std::vector<eval::Given> smallest_losses(const Context& context, const Scope& scope) {
  std::vector<eval::Given> losses;
  for (const Start& start : Survey(context, scope).glance()) {
    eval::Interpreter interpreter(start.instance, context.budget);
    if (context.rules->mover && interpreter.ending(start.position)) continue;
    const bool is_lost = start.label.winner == win_for(other(interpreter.mover(start.position)));
    if (is_lost && losses.size() < most_losses) losses.push_back(start.given);
  }
  return losses;
}

}  // namespace backsolve::formula
