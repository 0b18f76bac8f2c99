// Labelled samples of one set of positions, the starts or all that an induction covers, from boxes that widen.
#pragma once

#include <functional>
#include <optional>

#include "formula/learn/sample/box.hpp"
#include "formula/learn/sample/point_labeller.hpp"

namespace backsolve::learn {

class BoxSampler {
 public:
  // With `are_starts`, labels are of `Problem::asked`, and a fault in the rules is raised as an Error.
  // Otherwise they are of `Problem::working`, and a position that leads to a fault is left out.
  BoxSampler(Problem& problem, PointLabeller& table, Work& work, SampleBox box, std::function<bool(Point&)> filter,
             bool are_starts);

  const SampleBox& box() const { return box_; }

  // The box of this stage, as far out as the work of the stage goes, and all that has been studied.
  Sample sample(int stage);
  bool is_exhausted(int stage) const { return is_whole_ || stage + 1 >= box_.stages(); }  // no later stage has more

  // Adds the surroundings of a point to all later samples. False if they are too far out to be labelled.
  bool study(const Point& point, int stage);  // leaves it to the next stage, if that will hold it
  bool study_now(const Point& point);

  // Labels points drawn from a box of this radius, nearest first. False if `steps` of work were not enough for all.
  bool probe(Int radius, std::uint64_t steps, Sample& sample);

  Int listed_radius() const { return listed_radius_; }  // within which the last sample has every point
  std::size_t studied() const { return studied_.points.size(); }

 private:
  std::optional<Int> label(const Point& point);
  bool label_all(const std::vector<Point>& points, std::uint64_t steps, Sample& sample);

  Problem& problem_;
  PointLabeller& table_;
  Work& work_;
  SampleBox box_;
  std::function<bool(Point&)> filter_;
  bool are_starts_;
  bool is_whole_ = false;
  Int listed_radius_ = -1;
  Sample studied_;
};

}  // namespace backsolve::learn
