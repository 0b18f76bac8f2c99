#include "formula/learn/integers/trial.hpp"
#include "formula/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace backsolve::learn {
namespace {

constexpr int most_widenings = 3;
constexpr std::size_t most_studies = 64;
constexpr Int near_a_constant = 100;
constexpr Int near_a_studied_constant = 2;
constexpr Int overflow_guard = Int{1} << 62;  // a constant from here on only keeps arithmetic within 64 bits
constexpr std::size_t least_for_a_variable = 8;
constexpr std::size_t least_on_the_other_side = 3;

// A number of the formula that the rules do not explain, and that the starts do not go far beyond.
std::optional<Int> listed_exception(const Problem& problem, const SampleBox& box, const Candidate& candidate,
                                    Int reach) {
  // Exceptions along one axis often grow geometrically.
  const Int margin = box.long_variables().size() == 1 ? 20 : 2;
  std::vector<Int> numbers;
  for (const lang::Expr* part : candidate.formula.parts())
    formula::collect_literals(*part, lang::Flavour::integer, {}, numbers);
  for (const Int signed_number : numbers) {
    const Int number = size_of({&signed_number, 1});
    const auto is_near = [&](Int constant) {
      return std::abs(number - constant) <= std::min(near_a_constant, constant / 4 + 2);
    };
    const bool is_of_the_rules = std::any_of(problem.constants.begin(), problem.constants.end(), is_near);
    if (!is_of_the_rules && number > reach / margin) return number;
  }
  return std::nullopt;
}

}  // namespace

Trial try_widely(Problem& problem, BoxSampler& starts, const Candidate& candidate, int stage, std::uint64_t steps) {
  const SampleBox& box = starts.box();
  Trial trial;
  Int radius = box.radius(stage);
  for (int widening = 0; widening < most_widenings && !trial.is_whole; ++widening) {
    radius *= box.long_variables().size() == 1 ? 10 : 3;
    Sample fresh;
    const bool is_labelled = starts.probe(radius, steps, fresh);
    if (const std::optional<std::size_t> row = first_misfit(problem, candidate, fresh)) {
      trial.misfit = trial.sample.points.size() + *row;
    }
    for (std::size_t row = 0; row < fresh.points.size(); ++row) trial.sample.add(fresh.points[row], fresh.labels[row]);
    if (!fresh.points.empty()) trial.reach = std::max(trial.reach, box.distance(fresh.points.back()));
    trial.is_whole = is_labelled && box.is_whole(radius);
    if (trial.misfit || !is_labelled) break;
  }
  return trial;
}

std::optional<std::string> insufficiency(const Problem& problem, const SampleBox& box, const Candidate& candidate,
                                         const Sample& sample, const Trial& trial) {
  std::map<Point, Int> labels;
  for (const Sample* part : {&sample, &trial.sample}) {
    for (std::size_t row = 0; row < part->points.size(); ++row) labels[part->points[row]] = part->labels[row];
  }
  std::map<Int, std::size_t> tally;
  std::size_t commonest = 0;
  for (const auto& [point, label] : labels) commonest = std::max(commonest, ++tally[label]);
  if (labels.size() < least_for_a_variable * problem.free.size()) {
    return "too few starts could be solved to trust a formula";
  }
  if (labels.size() - commonest < least_on_the_other_side) {
    return "nearly all the starts that could be solved end alike, so they cannot test a formula";
  }
  const std::optional<Int> number = listed_exception(problem, box, candidate, trial.reach);
  if (!number) return std::nullopt;
  return fmt::format("what fits makes a case of the number {}, and no start far enough past it can be tried", *number);
}

std::optional<Int> study_large_constants(const Problem& problem, BoxSampler& starts) {
  const SampleBox& box = starts.box();
  std::size_t studies = 0;
  Int last = -overflow_guard;
  for (const Int size : problem.constants) {
    if (size >= overflow_guard || size <= last + near_a_studied_constant) continue;
    last = size;
    for (const std::size_t index : box.long_variables()) {
      for (const Int number : {size, -size}) {
        Point point = box.centre();
        point[index] = number;
        // The end of a variable's own range is no rule of play.
        const ir::Interval range = problem.variable(index).range;
        if (number <= range.low || number >= range.high - 1 || box.distance(point) <= starts.listed_radius()) continue;
        if (++studies > most_studies || !starts.study_now(point)) return number;
      }
    }
  }
  return std::nullopt;
}

}  // namespace backsolve::learn
