// Chooses the axes of a grid, the tiers in which each plane is needed, and the loops over them.
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "analysis/forms.hpp"
#include "analysis/rewrite.hpp"
#include "engines/sweep/kernels/frame.hpp"

namespace backsolve::sweep {
namespace {

using analysis::dot;
using analysis::System;

constexpr Wide largest_dimension = Wide{1} << 44;
constexpr Wide largest_sum = Wide{1} << 58;
constexpr double most_cells = 0x1p52;  // in a slab
constexpr std::size_t most_probes = 48;

Wide size_of(Wide number) { return number < 0 ? -number : number; }

// A point of the loops, spread evenly as `index` counts up, and the product of the lengths of the loops round it.
struct LoopSample {
  analysis::Coefficients point{};
  double weight = 1;
  double outer_weight = 1;  // without the innermost loop
};

LoopSample sample_loops(const std::vector<System>& loops, std::size_t index, std::size_t count) {
  constexpr std::array<double, max_axes> primes{1, 5, 2, 3, 7, 11, 13, 17, 19};
  LoopSample sample;
  for (std::size_t axis = 0; axis < loops.size(); ++axis) {
    const analysis::Extent extent = loops[axis].extent(axis, sample.point);
    const Wide length = std::max<Wide>(extent.high.value_or(0) - extent.low.value_or(0) + 1, 0);
    const double step = axis == 0 ? 1 / static_cast<double>(count) : std::sqrt(primes[axis]);
    const double fraction = std::fmod((static_cast<double>(index) + 0.5) * step, 1);
    sample.point[axis] = extent.low.value_or(0) + static_cast<Wide>(fraction * static_cast<double>(length));
    sample.outer_weight = sample.weight;
    sample.weight *= static_cast<double>(length);
  }
  return sample;
}

// One step along an axis, and the form that counts such steps.
struct BasisVector {
  Form direction;
  Form form;
};

class GridPlanner {
 public:
  explicit GridPlanner(Frame& frame) : frame_(frame), region_(frame.region), grid_(frame.grid) {}

  bool is_small_enough() const;
  void choose_axes(std::optional<std::size_t> lane);
  void find_phases(const std::vector<analysis::StartBox>& starts);
  void settle_period(bool for_any_start);
  bool measure_axes();
  bool add_groups();

 private:
  IndexRange span_of(const Form& form) const;
  Int level_of(std::size_t plane) const { return static_cast<Int>(dot(grid_.measure, grid_.planes[plane].values)); }
  void meet_tier(std::size_t plane, Int tier);
  std::optional<System> system_of(const Form& origin, IndexRange rounds) const;
  bool add_group(Int first_tier, Int level);

  Frame& frame_;
  const analysis::Region& region_;
  Grid& grid_;
  Form climb_;     // the step that adds `grain_` to the measure; 0 where the measure reads no dimension
  Int grain_ = 1;  // the least that the dimensions can change the measure by
  std::vector<std::optional<Int>> tiers_;  // by plane: one of its tiers
};

bool GridPlanner::is_small_enough() const {
  Wide total = 0;
  for (std::size_t variable = 0; variable < region_.ranges.size(); ++variable) {
    const Wide size = std::max(size_of(*region_.ranges[variable].low), size_of(*region_.ranges[variable].high));
    if (region_.is_dimension(variable) && size > largest_dimension) return false;
    total += size * std::abs(region_.measure[variable]);
  }
  return total < largest_sum;
}

IndexRange GridPlanner::span_of(const Form& form) const {
  Wide first = 0;
  Wide last = 0;
  for (const std::size_t variable : region_.dimensions) {
    const IndexRange range = grid_.ranges[variable];
    first += Wide{form[variable]} * (form[variable] > 0 ? range.first : range.last);
    last += Wide{form[variable]} * (form[variable] > 0 ? range.last : range.first);
  }
  return {static_cast<Int>(std::max(first, -largest_sum)), static_cast<Int>(std::min(last, largest_sum))};
}

// Euclid's algorithm on the measure leaves one direction that changes it, and the others lie within a tier.
// The longest dimension is the one that the tier fixes, and the longest that is left makes the rows.
void GridPlanner::choose_axes(std::optional<std::size_t> lane) {
  const std::size_t size = grid_.measure.size();
  std::vector<BasisVector> basis;
  for (const std::size_t variable : region_.dimensions) {
    basis.push_back({analysis::unit_form(size, variable, 1), analysis::unit_form(size, variable, 1)});
  }
  const auto slope = [&](const BasisVector& it) { return static_cast<Int>(dot(grid_.measure, it.direction)); };
  const auto is_level = [&](const BasisVector& it) { return slope(it) == 0; };
  climb_ = Form(size);
  while (!std::all_of(basis.begin(), basis.end(), is_level)) {
    const auto rank = [&](const BasisVector& it) {
      return std::tuple(is_level(it), std::abs(slope(it)), -span_of(it.form).size());
    };
    std::stable_sort(basis.begin(), basis.end(),
                     [&](const BasisVector& a, const BasisVector& b) { return rank(a) < rank(b); });
    BasisVector& pivot = basis.front();
    for (BasisVector& it : std::span(basis).subspan(1)) {
      const Int quotient = slope(it) / slope(pivot);
      for (std::size_t variable = 0; variable < size; ++variable) {
        it.direction[variable] -= quotient * pivot.direction[variable];
        pivot.form[variable] += quotient * it.form[variable];
      }
    }
    if (!std::all_of(basis.begin() + 1, basis.end(), is_level)) continue;
    grain_ = std::abs(slope(pivot));
    for (std::size_t it = 0; it < size; ++it) climb_[it] = pivot.direction[it] * (slope(pivot) / grain_);
    basis.erase(basis.begin());
  }
  const auto length = [&](const BasisVector& it) {
    return std::pair(lane && it.form[*lane] != 0, span_of(it.form).size());
  };
  std::stable_sort(basis.begin(), basis.end(),
                   [&](const BasisVector& a, const BasisVector& b) { return length(a) < length(b); });
  if (basis.empty()) basis.push_back({Form(size), Form(size)});
  std::reverse(basis.begin(), basis.end() - 1);
  basis.insert(basis.begin(), {climb_, Form(size)});
  for (const BasisVector& it : basis) {
    frame_.directions.push_back(it.direction);
    grid_.forms.push_back(it.form);
  }
}

void GridPlanner::meet_tier(std::size_t plane, Int tier) {
  if (tiers_[plane]) grid_.period = std::gcd(grid_.period, tier - *tiers_[plane]);
  tiers_[plane] = tiers_[plane].value_or(tier);
}

// Where each move lowers the measure by 1 and passes the turn, the parity of a tier says who moves. In general the
// tiers of one plane that the starts reach differ by multiples of a period.
void GridPlanner::find_phases(const std::vector<analysis::StartBox>& starts) {
  const std::vector<analysis::Plane>& planes = frame_.planes.planes;
  grid_.period = 0;
  tiers_.resize(planes.size());
  for (const analysis::StartBox& start : starts) {
    Int tier = 0;
    for (const std::size_t variable : region_.dimensions) {
      tier += grid_.measure[variable] *
              std::clamp(start[variable].low, grid_.ranges[variable].first, grid_.ranges[variable].last);
      if (start[variable].low != start[variable].high) grid_.period = std::gcd(grid_.period, grid_.measure[variable]);
    }
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
      if (analysis::meets(region_, planes[plane], start)) meet_tier(plane, tier + level_of(plane));
    }
  }
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    for (const analysis::PlaneMove& move : planes[plane].moves) {
      const ir::Term change = analysis::weighted_sum(frame_.terms(), grid_.measure, move.changes);
      const ir::Linear form = ir::linear_form(frame_.terms(), change);
      const auto is_small = [](Int number) { return size_of(number) < largest_dimension; };
      for (const auto& [atom, weight] : form.summands) {
        grid_.period = std::gcd(grid_.period, is_small(weight) ? weight : grain_);
      }
      if (!is_small(form.constant)) grid_.period = std::gcd(grid_.period, grain_);
      const Int fall = (is_small(form.constant) ? form.constant : 0) + level_of(move.target) - level_of(plane);
      meet_tier(move.target, tiers_[plane].value() + fall);
    }
  }
}

void GridPlanner::settle_period(bool for_any_start) {
  const Int shortest = grain_ * (for_any_start ? 5 : 1);
  if (grid_.period < shortest || grid_.period % grain_ != 0 || grid_.period > (Int{1} << 30)) grid_.period = grain_;
  for (Int& step : frame_.directions[0]) step *= grid_.period / grain_;
}

bool GridPlanner::measure_axes() {
  double cells = 1;
  for (std::size_t axis = 1; axis < grid_.axes(); ++axis) {
    const IndexRange span = span_of(grid_.forms[axis]);
    if (std::max(-span.first, span.last) > largest_dimension) return false;
    grid_.offsets[axis] = span.first;
    grid_.sizes[axis] = span.size();
    cells *= static_cast<double>(span.size());
  }
  Int lowest = static_cast<Int>(region_.top);
  for (std::size_t plane = 0; plane < tiers_.size(); ++plane) {
    lowest = std::min(lowest, span_of(grid_.measure).first + level_of(plane));
  }
  grid_.sizes[0] = (static_cast<Int>(region_.top) - lowest) / grid_.period + 1;
  for (std::size_t plane = 0; plane < tiers_.size(); ++plane) {
    grid_.planes[plane].first_tier = lowest + floor_modulo(*tiers_[plane] - lowest, grid_.period);
  }
  for (std::size_t axis = 0; axis < grid_.axes(); ++axis) {
    frame_.axes.push_back(frame_.terms().variable("axis", {0, grid_.sizes[axis] - 1}));
  }
  return cells < most_cells;
}

std::optional<System> GridPlanner::system_of(const Form& origin, IndexRange rounds) const {
  System system;
  bool is_whole = true;
  for (std::size_t axis = 0; axis < grid_.axes(); ++axis) {
    const IndexRange span = axis == 0 ? rounds : IndexRange{0, grid_.sizes[axis] - 1};
    analysis::Coefficients unit{};
    unit[axis] = 1;
    is_whole &= system.add(unit, -span.first);
    unit[axis] = -1;
    is_whole &= system.add(unit, span.last);
  }
  for (const analysis::Bound& bound : region_.bounds) {
    analysis::Coefficients weights{};
    for (std::size_t axis = 0; axis < grid_.axes(); ++axis) weights[axis] = -dot(bound.form, frame_.directions[axis]);
    is_whole &= system.add(weights, bound.most - dot(bound.form, origin));
  }
  return is_whole ? std::optional(system) : std::nullopt;
}

std::optional<Loop> loop_of(const System& system, std::size_t axis, const Coordinates& sizes) {
  Loop loop;
  for (const analysis::Inequality& inequality : system.inequalities()) {
    const Int own = inequality.coefficients[axis];
    const Int sign = own > 0 ? -1 : 1;
    Limit limit{.divisor = std::abs(own)};
    Wide size = size_of(inequality.constant);
    for (std::size_t earlier = 0; earlier < axis; ++earlier) {
      limit.weights[earlier] = sign * inequality.coefficients[earlier];
      size += size_of(limit.weights[earlier]) * sizes[earlier];
    }
    if (size > 8 * largest_sum) return std::nullopt;
    limit.constant = sign * static_cast<Int>(inequality.constant) + (own > 0 ? own - 1 : 0);
    (own > 0 ? loop.lows : loop.highs).push_back(limit);
  }
  return loop;
}

bool GridPlanner::add_group(Int first_tier, Int level) {
  Form origin(climb_.size());
  for (const std::size_t variable : region_.dimensions) {
    Wide start = Wide{climb_[variable]} * ((first_tier - level) / grain_);
    for (std::size_t axis = 1; axis < grid_.axes(); ++axis) {
      start += Wide{frame_.directions[axis][variable]} * grid_.offsets[axis];
    }
    if (size_of(start) > largest_sum) return false;
    origin[variable] = static_cast<Int>(start);
  }
  IndexRange rounds{0, floor_divide(static_cast<Int>(region_.top) - first_tier, grid_.period)};
  if (dot(climb_, climb_) == 0) {
    rounds = rounds.meet({(level - first_tier) / grid_.period, (level - first_tier) / grid_.period});
  }
  const std::optional<System> system = system_of(origin, rounds);
  if (!system) return false;
  const std::vector<System> loops = system->nest(grid_.axes());
  PlaneGroup& group = grid_.groups.emplace_back();
  for (std::size_t axis = 0; axis < grid_.axes(); ++axis) {
    const std::optional<Loop> loop = loop_of(loops[axis], axis, grid_.sizes);
    if (!loop) return false;
    group.loops.push_back(*loop);
  }
  if (loops.front().is_contradictory()) group.loops[0].highs.push_back({.constant = -1});
  frame_.origins.push_back(origin);
  std::vector<Probe>& probes = frame_.probes.emplace_back();
  for (std::size_t index = 0; index < most_probes; ++index) {
    const LoopSample sample = sample_loops(loops, index, most_probes);
    if (sample.weight == 0) continue;
    probes.push_back({.positions = sample.weight / most_probes, .rows = sample.outer_weight / most_probes});
    std::copy_n(sample.point.begin(), max_axes, probes.back().at.begin());
  }
  return true;
}

bool GridPlanner::add_groups() {
  const auto kind_of = [&](std::size_t plane) { return std::pair(grid_.planes[plane].first_tier, level_of(plane)); };
  std::vector<std::pair<Int, Int>> kinds;
  for (std::size_t plane = 0; plane < grid_.planes.size(); ++plane) kinds.push_back(kind_of(plane));
  std::sort(kinds.begin(), kinds.end());
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  for (std::size_t plane = 0; plane < grid_.planes.size(); ++plane) {
    grid_.planes[plane].group = std::find(kinds.begin(), kinds.end(), kind_of(plane)) - kinds.begin();
  }
  return std::all_of(kinds.begin(), kinds.end(), [&](const auto& kind) { return add_group(kind.first, kind.second); });
}

}  // namespace

bool lay_out(Frame& frame, const std::vector<analysis::StartBox>& starts, const FrameOptions& options) {
  GridPlanner layout(frame);
  if (!layout.is_small_enough()) return false;
  Grid& grid = frame.grid;
  for (const analysis::Extent& range : frame.region.ranges) {
    grid.ranges.push_back({static_cast<Int>(*range.low), static_cast<Int>(*range.high)});
  }
  grid.dimensions = frame.region.dimensions;
  grid.measure = frame.region.measure;
  for (const analysis::Plane& plane : frame.planes.planes) grid.planes.push_back({plane.values});
  layout.choose_axes(options.lane);
  layout.find_phases(starts);
  layout.settle_period(options.for_any_start);
  return layout.measure_axes() && layout.add_groups();
}

double volume_of(const analysis::Region& region) {
  if (region.dimensions.empty()) return 1;
  std::vector<analysis::Bound> bounds;
  for (const analysis::Bound& bound : region.bounds) {
    bounds.push_back({{}, bound.most});
    for (const std::size_t variable : region.dimensions) bounds.back().form.push_back(bound.form[variable]);
  }
  const std::vector<System> loops = analysis::system_of(bounds).nest(region.dimensions.size());
  double volume = 0;
  for (std::size_t index = 0; index < most_probes; ++index) volume += sample_loops(loops, index, most_probes).weight;
  return volume / most_probes;
}

}  // namespace backsolve::sweep
