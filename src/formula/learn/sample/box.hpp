// Boxes of small positions, which widen in stages, and the labelled samples that are taken from them.
#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "formula/learn/fit/examples.hpp"
#include "formula/learn/sample/problem.hpp"

namespace backsolve::learn {

// Smallest first, so that the last `held` lie well outside the rest.
struct Sample {
  std::vector<Point> points;
  std::vector<Int> labels;
  std::size_t held = 0;
  bool is_whole = false;  // there is no other such point

  void add(const Point& point, Int label);
};

// The sample over the variables at these indices.
Examples examples_of(const Problem& problem, const Sample& sample, const std::vector<std::size_t>& variables);

class SampleBox {
 public:
  // May change the variables that are not axes of the box.
  using Filter = FunctionRef<bool(Point&)>;

  // Its centre is as near to 0 as the variables' ranges allow.
  SampleBox(const Problem& problem, const std::vector<std::size_t>& variables);
  SampleBox around(const Point& centre) const;

  const Point& centre() const { return centre_; }
  std::vector<std::size_t> long_variables() const;
  int stages() const;
  Int radius(int stage) const;
  Int distance(const Point& point) const;

  // Whether `points` gives every point within the radius, and whether there is none beyond it.
  bool is_listed(Int radius, std::size_t most) const { return volume(radius) <= static_cast<double>(most); }
  bool is_whole(Int radius) const;
  Int listed_radius(Int radius, std::size_t most) const;  // within which `points` gives every one; -1 for none

  // Those that pass the filter, nearest first. Where there may be over `most`: the nearest, and others drawn at random.
  std::vector<Point> points(Int radius, std::size_t most, Filter filter) const;

 private:
  struct Axis {
    std::size_t index = 0;
    ir::Interval range;
    std::vector<Int> choices;
    Int pace = 0;  // the distance of one step; 0 for an axis so short that it is always taken whole
  };

  ir::Interval span(const Axis& axis, Int radius) const;
  double volume(Int radius) const;
  void list(Int radius, Filter filter, std::vector<Point>& points) const;
  void draw(Int radius, std::size_t count, Filter filter, std::vector<Point>& points) const;

  std::vector<Axis> axes_;
  Point centre_;
  std::size_t dimensions_ = 0;  // the long axes
  Int first_radius_ = 0;
};

}  // namespace backsolve::learn
