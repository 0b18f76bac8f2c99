#include "guess/trial.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace backsolve::guess {
namespace {

constexpr int most_widenings = 3;
constexpr std::size_t large_constants_to_try = 3;
constexpr Int near_a_constant = 100;

std::vector<Int> numbers_in(std::string_view text) {
  std::vector<Int> numbers;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_word = i == 0 || std::string_view(" ([-").find(text[i - 1]) != std::string_view::npos;
    Int number = 0;
    if (starts_word && std::from_chars(text.data() + i, text.data() + text.size(), number).ec == std::errc{}) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

}  // namespace

Trial try_widely(Problem& problem, Sampler& starts, const Law& law, int stage, std::uint64_t steps) {
  const Box& box = starts.box();
  Trial trial;
  Int radius = box.radius(stage);
  for (int widening = 0; widening < most_widenings && !trial.is_whole; ++widening) {
    radius *= box.long_variables().size() == 1 ? 10 : 3;
    Sample fresh;
    const bool is_labelled = starts.probe(radius, steps, fresh);
    if (const std::optional<std::size_t> row = first_misfit(problem, law, fresh)) {
      trial.misfit = trial.sample.points.size() + *row;
    }
    for (std::size_t row = 0; row < fresh.points.size(); ++row) trial.sample.add(fresh.points[row], fresh.labels[row]);
    if (!fresh.points.empty()) trial.reach = std::max(trial.reach, box.distance(fresh.points.back()));
    trial.is_whole = is_labelled && box.is_whole(radius);
    if (trial.misfit || !is_labelled) break;
  }
  return trial;
}

bool outruns(const Trial& trial, const Law& law, const Problem& problem, const Box& box) {
  // Exceptions along one axis often grow geometrically.
  const Int margin = box.long_variables().size() == 1 ? 20 : 2;
  const std::vector<Int> numbers = numbers_in(law.formula.when + " " + law.formula.draw + " " + law.formula.value);
  return std::all_of(numbers.begin(), numbers.end(), [&](Int number) {
    const auto near = std::lower_bound(problem.constants.begin(), problem.constants.end(), number - near_a_constant);
    const bool is_of_the_rules = near != problem.constants.end() && *near - near_a_constant <= number;
    return is_of_the_rules || number <= trial.reach / margin;
  });
}

void study_large_constants(const Problem& problem, Sampler& starts, int stage) {
  const auto first = std::upper_bound(problem.constants.begin(), problem.constants.end(), starts.box().radius(stage));
  const std::size_t count = std::min(large_constants_to_try, static_cast<std::size_t>(problem.constants.end() - first));
  for (const Int number : std::span(first, count)) {
    for (const std::size_t index : starts.box().long_variables()) {
      Point point = starts.box().centre();
      point[index] = number;
      if (problem.variable(index).range.contains(number) && !starts.study(point, stage)) return;
    }
  }
}

}  // namespace backsolve::guess
