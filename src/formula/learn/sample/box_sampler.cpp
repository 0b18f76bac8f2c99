#include "formula/learn/sample/box_sampler.hpp"

#include <algorithm>

#include "formula/learn/fit/term.hpp"

namespace backsolve::learn {
namespace {

constexpr std::uint64_t first_stage_steps = 500'000'000;
constexpr std::uint64_t study_steps = 1'500'000'000;

constexpr std::size_t studied_rows = 1200;
constexpr std::size_t probed_rows = 16'000;

std::size_t rows_of_stage(int stage) {
  return std::size_t{45'000} + 15'000 * static_cast<std::size_t>(std::min(stage, 3));
}

Int outcome_of(const Problem& problem, const Point& point, Int number) {
  const auto mover = static_cast<Player>(point[problem.turn_index()]);
  return static_cast<Int>(eval::domain_of(problem.working).of_number(number, mover).value().winner);
}

}  // namespace

BoxSampler::BoxSampler(Problem& problem, PointLabeller& table, Work& work, SampleBox box,
                       std::function<bool(Point&)> filter, bool are_starts)
    : problem_(problem),
      table_(table),
      work_(work),
      box_(std::move(box)),
      filter_(std::move(filter)),
      are_starts_(are_starts) {}

std::optional<Int> BoxSampler::label(const Point& point) {
  try {
    const Int label = table_.label(point);
    return are_starts_ && problem_.asked != problem_.working ? outcome_of(problem_, point, label) : label;
  } catch (const RuleFault& fault) {
    if (are_starts_ && !fault.is_overflow) problem_.raise_fault(fault.point, false);
  } catch (const Repetitive&) {
    if (are_starts_ && problem_.working == Quantity::canonical) throw;
    if (are_starts_) problem_.raise_fault(point, true);
  } catch (const NoNumber&) {
    if (are_starts_) throw;
  }
  work_.spend(20'000);  // for the exception
  return std::nullopt;
}

// False if the work ran out first.
bool BoxSampler::label_all(const std::vector<Point>& points, std::uint64_t steps, Sample& sample) {
  work_.allow(steps);
  try {
    for (const Point& point : points) {
      if (const std::optional<Int> found = label(point)) sample.add(point, *found);
    }
    return true;
  } catch (const GiveUp&) {
    return false;
  }
}

Sample BoxSampler::sample(int stage) {
  const Int radius = box_.radius(stage);
  const std::vector<Point> points = box_.points(radius, rows_of_stage(stage), filter_);
  work_.budget().report("positions to learn from", points.size());
  Sample boxed;
  const bool is_labelled =
      label_all(points, first_stage_steps * static_cast<std::uint64_t>(std::min(stage, 3) + 1), boxed);
  const bool is_listed = box_.is_listed(radius, rows_of_stage(stage));
  const bool is_whole = is_listed && box_.is_whole(radius) && boxed.points.size() == points.size();
  is_whole_ = is_whole;

  // The outer shell may be unfinished. Where the positions end before the box does, none is held back.
  const Int last = boxed.points.empty() ? 0 : box_.distance(boxed.points.back());
  const Int reach = is_labelled || last == 0 ? last : last - 1;
  listed_radius_ = std::min(is_labelled ? radius : reach, box_.listed_radius(radius, rows_of_stage(stage)));
  const Int training = is_whole ? reach : (is_labelled ? radius : reach) * 2 / 3;
  Sample sample{.is_whole = is_whole};
  const auto add_between = [&](const Sample& from, Int low, Int high) {
    for (std::size_t row = 0; row < from.points.size(); ++row) {
      const Int distance = box_.distance(from.points[row]);
      if (low < distance && distance <= high) sample.add(from.points[row], from.labels[row]);
    }
  };
  add_between(boxed, -1, training);
  add_between(studied_, is_listed ? reach : -1, std::numeric_limits<Int>::max());
  const std::size_t before = sample.points.size();
  add_between(boxed, training, reach);
  sample.held = before == 0 ? 0 : sample.points.size() - before;
  return sample;
}

bool BoxSampler::study(const Point& point, int stage) {
  const bool comes_next = box_.distance(point) <= box_.radius(stage + 1) && !is_exhausted(stage) &&
                          box_.is_listed(box_.radius(stage + 1), rows_of_stage(stage + 1));
  return comes_next || study_now(point);
}

bool BoxSampler::study_now(const Point& point) {
  if (size_of(point) >= largest_number) return false;
  Int radius = box_.radius(0);
  const SampleBox near = box_.around(point);
  while (radius > 1 && !near.is_listed(radius, studied_rows)) radius = radius * 3 / 4;
  std::vector<Point> points = near.points(radius, studied_rows, filter_);
  std::stable_sort(points.begin(), points.end(),
                   [&](const Point& left, const Point& right) { return box_.distance(left) < box_.distance(right); });
  return label_all(points, study_steps, studied_);
}

bool BoxSampler::probe(Int radius, std::uint64_t steps, Sample& sample) {
  return label_all(box_.points(radius, probed_rows, filter_), steps, sample);
}

}  // namespace backsolve::learn
