#include "solution/trials.hpp"

#include <algorithm>
#include <cmath>

#include "write/trial/trial.hpp"

namespace backsolve::solution {
namespace {

using workbench::Bias;
using workbench::Fill;
using workbench::unlimited;

// In nodes of a program, each of a few nanoseconds.
constexpr std::int64_t work_for_an_input = 300'000'000;
constexpr std::int64_t work_for_a_problem = 1'200'000'000;
constexpr std::int64_t work_for_more_laps = 100'000'000;
constexpr std::int64_t work_for_a_byte = 20;  // of an input that is made
constexpr std::size_t most_laps = 3;

// Equal items, and so small numbers too, give many games their most moves.
constexpr workbench::InputProfile trial_profiles[] = {
    {.tests = 10, .size = 2000, .bias = Bias::corners},
    {.bias = Bias::greatest, .fill = Fill::least},
    {.bias = Bias::greatest, .fill = Fill::greatest},
    {.bias = Bias::greatest},
    {.reach = 3, .bias = Bias::greatest},
    {.tests = 10, .bias = Bias::even},
    {.tests = 100, .bias = Bias::any_magnitude},
    {.tests = unlimited, .bias = Bias::greatest},
};

Limits quiet_limits(const Budget& budget) {
  Limits limits = budget.limits();
  limits.on_warning = nullptr;
  limits.seconds_used = budget.seconds_spent();
  return limits;
}

}  // namespace

Trials::Trials(const Game& game, Budget& budget)
    : budget_(budget),
      solver_(game, {.limits = quiet_limits(budget), .engine = EngineKind::interpreter}),
      generator_(solver_),
      work_left_(work_for_a_problem) {}

const std::string& Trials::input(std::size_t index) try {
  if (index < inputs_.size()) return inputs_[index];
  std::string text = generator_.random(index, trial_profiles[index % std::size(trial_profiles)]).text;
  if (generator_.drafter().abandoned() > 0)
    throw Unfit{"the largest inputs are too much work to make", Unfit::Cause::cost};
  return inputs_.emplace_back(std::move(text));
} catch (const Error& error) {
  if (error.fault == Fault::limit || error.fault == Fault::cancelled) throw;
  throw Unfit{"no input could be made: " + error.message, Unfit::Cause::cost};
}

void Trials::cost_out(Plan& plan) {
  plan.steps = plan.bytes = 0;
  std::int64_t work = 0;
  const std::size_t lap = std::size(trial_profiles);
  for (std::size_t index = 0; index < lap || (index < most_laps * lap && work < work_for_more_laps); ++index) {
    const std::string& text = input(index);
    if (&*std::ranges::find(inputs_, text) != &text) continue;
    const code::Trial trial =
        run_trial(*plan.program, text, {std::min(work_for_an_input, work_left_), judge_bytes}, budget_);
    work_left_ -= trial.work;
    work += trial.work + work_for_a_byte * std::ssize(text);
    if (!trial.failure.empty())
      throw Unfit{"on a generated input " + trial.failure,
                  trial.is_too_deep ? Unfit::Cause::depth : Unfit::Cause::cost};
    plan.steps = std::max(plan.steps, trial.steps);
    plan.bytes = std::max(plan.bytes, trial.bytes);
    ++plan.inputs_tried;
    plan.longest_input = std::max(plan.longest_input, text.size());
    require_fit(plan);
  }
}

}  // namespace backsolve::solution
