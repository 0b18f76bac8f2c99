#include "engines/sweep/design.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/rewrite.hpp"
#include "base/text.hpp"
#include "cluster/world.hpp"
#include "engines/sweep/kernels/circuit.hpp"
#include "engines/sweep/kernels/scalar.hpp"
#include "ir/lower/lower.hpp"
#include "jit/jit.hpp"

namespace backsolve::sweep {
namespace {

using Method = Tuning::Method;
using Steps = std::vector<std::vector<analysis::Step>>;

constexpr double hopeless_volume = 1e17;
constexpr double least_shared_seconds = 12e-6;  // of one thread's or rank's part of a tier
constexpr double least_band_bytes = 16384;

analysis::StartBox point_of(std::span<const Int> variables) {
  analysis::StartBox box;
  box.reserve(variables.size());
  for (const Int value : variables) box.push_back({value, value});
  return box;
}

void clip_to_types(std::vector<analysis::StartBox>& boxes, const ir::Terms& terms) {
  std::erase_if(boxes, [&](analysis::StartBox& box) {
    for (std::size_t variable = 0; variable < box.size(); ++variable) {
      const ir::Interval type = terms.variables()[variable].range;
      box[variable] = {std::max(box[variable].low, type.low), std::min(box[variable].high, type.high)};
    }
    return std::any_of(box.begin(), box.end(), [](ir::Interval range) { return range.low > range.high; });
  });
}

// Nothing if some move has no shape, or if choices are made in two dimensions.
std::optional<Steps> shape_moves(Frame& frame, std::optional<std::size_t>& chosen, Budget& budget) {
  Steps steps;
  for (std::size_t plane = 0; plane < frame.planes.planes.size(); ++plane) {
    auto shaped = analysis::steps_of(frame.planes, plane, frame.region, budget);
    if (!shaped) return std::nullopt;
    for (const analysis::Step& step : *shaped) {
      if (step.shape != analysis::StepShape::choice) continue;
      if (chosen.value_or(step.dimension) != step.dimension) return std::nullopt;
      chosen = step.dimension;
    }
    steps.push_back(std::move(*shaped));
  }
  return steps;
}

double compiled_seconds(const Cost& cost) { return jit::load_seconds + cost.compiling + cost.compiled; }
double least_seconds(const Cost& cost) { return cost.preparing + std::min(cost.interpreted, compiled_seconds(cost)); }

// Wide enough to be worth a message or a block, and to be much wider than what its neighbours read of it.
Int band_of(const SweepProgram& program, const Tuning& tuning) {
  const Grid& grid = program.grid;
  if (!program.is_divisible) return grid.sizes[1];
  const auto breadth = static_cast<double>(grid.sizes[1]);
  const double tiers = static_cast<double>(grid.rounds()) * static_cast<double>(grid.groups.size());
  const double parts = std::max(static_cast<double>(grid.slab_bytes()) / least_band_bytes,
                                program.cost.compiled / tiers / least_shared_seconds);
  Int band = tuning.divides_finely ? 3 : static_cast<Int>(std::min(breadth, breadth / parts + 1));
  const Int halo = std::max(-program.reach.sideways.first, program.reach.sideways.last);
  if (16 * halo < grid.sizes[1] && !tuning.divides_finely) {
    band = std::max(band, std::clamp(grid.sizes[1] / 24, 4 * halo, 128 * halo));
  }
  return (band + grid.grain() - 1) / grid.grain() * grid.grain();
}

class Designer {
 public:
  Designer(const engine::Job& job, const Tuning& tuning) : job_(job), tuning_(tuning), budget_(*job.budget) {}

  Designed design(Starts starts);

 private:
  bool allows(Method method) const { return tuning_.method == Method::cheapest || tuning_.method == method; }
  std::optional<engine::Refusal> analyse(Starts& starts);
  void consider(std::unique_ptr<SweepProgram> program);
  void price();

  const engine::Job& job_;
  const Tuning& tuning_;
  Budget& budget_;
  std::shared_ptr<Design> design_ = std::make_shared<Design>();
};

// Leaves the planes empty where the region is hopelessly large.
std::optional<engine::Refusal> Designer::analyse(Starts& starts) {
  auto lowered =
      ir::lower(*job_.instance, {.like = starts.like, .paired_divisors = true, .max_terms = 40'000}, budget_);
  if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return engine::Refusal{unsupported->reason};
  ir::Model& model = std::get<ir::Model>(lowered);
  clip_to_types(starts.boxes, model.terms);
  if (starts.boxes.empty()) return engine::Refusal{"no start is legal"};
  const ir::Term fault = model.terms.either(model.legal.faults.error, model.legal.faults.overflow);
  design_->types = model.terms.variables();
  design_->legality = ir::Evaluator(model.terms, std::array{model.legal.value, fault});
  design_->is_always_legal = model.legal.value == ir::one && fault == ir::zero;

  auto region = analysis::find_region(model, starts.boxes, budget_);
  if (const auto* unfit = std::get_if<analysis::Unfit>(&region)) return engine::Refusal{unfit->reason};
  Frame& frame = design_->frame;
  frame.region = std::get<analysis::Region>(std::move(region));
  design_->positions = volume_of(frame.region);
  if (design_->positions > hopeless_volume) return std::nullopt;
  const auto is_safe = [](const analysis::Extent& range) {
    return *range.low > analysis::safe_range.low && *range.high < analysis::safe_range.high;
  };
  if (!std::all_of(frame.region.ranges.begin(), frame.region.ranges.end(), is_safe)) {
    return engine::Refusal{"its numbers are too large"};
  }
  auto planes = analysis::cut_into_planes(model, frame.region, starts.boxes, budget_);
  if (const auto* unfit = std::get_if<analysis::Unfit>(&planes)) return engine::Refusal{unfit->reason};
  frame.planes = std::get<analysis::Planes>(std::move(planes));
  return std::nullopt;
}

void Designer::consider(std::unique_ptr<SweepProgram> program) {
  std::unique_ptr<SweepProgram>& best = design_->program;
  if (program && (!best || least_seconds(program->cost) < least_seconds(best->cost))) best = std::move(program);
}

void Designer::price() {
  Design& design = *design_;
  SweepProgram& program = *design.program;
  const Grid& grid = program.grid;
  const Cost& cost = program.cost;
  program.grid.band = band_of(program, tuning_);
  design.positions = 0;
  for (const GridPlane& plane : grid.planes) design.positions += design.frame.positions(plane.group);

  const double tiers = static_cast<double>(grid.rounds()) * static_cast<double>(grid.groups.size());
  const double ranks = std::min<double>(ranks_of(job_), static_cast<double>(grid.bands()));
  const auto workers_for = [&](double work) {
    const double most = program.is_divisible && grid.sizes[1] > 1 ? budget_.threads() : 1;
    const double worth = work < 0.005 ? 1 : work / ranks / tiers / least_shared_seconds;
    return static_cast<unsigned>(tuning_.divides_finely ? most : std::clamp(worth, 1.0, most));
  };
  const double compiling = jit::load_seconds + cost.compiling;
  const bool pays = compiling + cost.compiled / ranks / workers_for(cost.compiled) <
                    cost.interpreted / ranks / workers_for(cost.interpreted);
  const bool has_room = budget_.memory_limit() > 2 * jit::load_bytes;
  design.compiles = tuning_.compiles.value_or(pays && has_room) && std::isfinite(compiling) && jit::available();
  design.work = design.compiles ? cost.compiled : cost.interpreted;
  design.workers = workers_for(design.work);
  design.seconds = cost.preparing + (design.compiles ? compiling : 0) + design.work / ranks / design.workers +
                   3e-10 * design.bytes(Keep::live_tiers);
}

Designed Designer::design(Starts starts) {
  const lang::Rules& rules = *job_.instance->rules;
  if (rules.has_parts) return engine::Refusal{"a move splits the position into parts"};
  if (starts.boxes.front().size() > analysis::max_cells + 1) {
    return engine::Refusal{fmt::format("a position has more than {} integers", analysis::max_cells)};
  }
  if (auto refusal = analyse(starts)) return *refusal;
  Frame& frame = design_->frame;
  design_->seconds = 1e-10 * design_->positions;
  if (frame.planes.planes.empty()) return design_;

  const KeyKind kind = key_kind_for(eval::working_domain(rules, job_.quantity)).value();
  const bool suits_bits = kind == KeyKind::outcome && !frame.planes.has_faults && allows(Method::bits);
  std::optional<std::size_t> chosen;
  const std::optional<Steps> steps = suits_bits ? shape_moves(frame, chosen, budget_) : std::nullopt;
  if (!lay_out(frame, starts.boxes, {steps ? chosen : std::nullopt, !job_.store.empty()})) {
    return design_->positions > 1e13 ? Designed(design_) : engine::Refusal{"its numbers are too large"};
  }
  frame.grid.lengths = lengths_of(starts.like);
  if (steps) consider(wire_up(frame, *steps, budget_));
  if (allows(Method::loop)) consider(plan_loops(frame, kind, false));
  // A mark lies in a tier that is not finished, where neither a store nor another rank would see it.
  if (allows(Method::marks) && job_.store.empty() && ranks_of(job_) == 1) consider(plan_loops(frame, kind, true));
  if (!design_->program) return engine::Refusal{rules.scored ? "a score may not fit in 64 bits" : "no method fits"};
  price();
  return design_;
}

std::string describe_form(const Form& form, const std::vector<ir::Variable>& types) {
  std::string text;
  for (std::size_t variable = 0; variable < form.size(); ++variable) {
    append_summand(text, form[variable], types[variable].name);
  }
  return text.empty() ? "0" : text;
}

std::string describe_bound(analysis::Bound bound, const std::vector<ir::Variable>& types) {
  const bool is_lower = std::all_of(bound.form.begin(), bound.form.end(), [](Int weight) { return weight <= 0; });
  for (Int& weight : bound.form) weight = is_lower ? -weight : weight;
  return fmt::format("{} {} {}", describe_form(bound.form, types),
                     is_lower ? ">=" : "<=", is_lower ? -bound.most : bound.most);
}

}  // namespace

unsigned ranks_of(const engine::Job& job) { return job.world != nullptr ? job.world->size() : 1; }

Starts starts_of(std::span<const eval::Position> positions, const lang::Rules& rules) {
  Starts starts{positions.front()};
  const std::vector<Int> like = lengths_of(starts.like);
  std::vector<Int> variables;
  std::vector<Int> lengths;
  for (const eval::Position& position : positions) {
    variables.clear();
    lengths.clear();
    flatten(position, !rules.not_impartial, variables, lengths);
    if (lengths == like) starts.boxes.push_back(point_of(variables));
  }
  return starts;
}

Starts starts_of(const engine::Box& box, const lang::Rules& rules) {
  Starts starts = starts_of({&box.corner, 1}, rules);
  for (const engine::Box::Axis& axis : box.axes) {
    starts.boxes[0][variable_of(box.corner, axis.variable)] = {axis.low, axis.high};
  }
  return starts;
}

std::size_t variable_of(const eval::Position& position, std::size_t state) {
  std::vector<Int> variables;
  std::vector<Int> lengths;
  flatten({{position.state.begin(), position.state.begin() + static_cast<Int>(state)}}, true, variables, lengths);
  return variables.size() - 1;
}

double Design::share(unsigned ranks) const {
  const auto bands = static_cast<double>(grid().bands());
  const double halo = static_cast<double>(program->reach.sideways.size() - 1) / static_cast<double>(grid().band);
  return std::min(1.0, std::ceil(bands / ranks) / bands * (1 + halo));
}

double Design::bytes(Keep keep) const {
  if (!program) {
    Wide longest = 1;
    for (const analysis::Extent& range : frame.region.ranges) longest = std::max(longest, *range.high - *range.low);
    return positions / static_cast<double>(longest) / 4;
  }
  return TierWindow::bytes(grid(), program->reach, keep) + program->cost.bytes + workers * program->cost.worker_bytes;
}

std::vector<Fact> Design::facts() const {
  std::vector<std::string> bounds;
  for (const analysis::Bound& bound : frame.region.bounds) bounds.push_back(describe_bound(bound, types));
  std::vector<Fact> facts{{"measure", describe_form(frame.region.measure, types)}};
  if (!bounds.empty()) facts.push_back({"bounds", join(bounds, ", ")});
  if (!program) return facts;
  const auto count = [](auto number) { return format_count(static_cast<double>(number)); };
  const Int lanes = grid().sizes[grid().lane_axis()];
  const Int deepest = *std::max_element(program->reach.depths.begin(), program->reach.depths.end());
  const auto groups = static_cast<Int>(grid().groups.size());
  facts.push_back({"tiers", fmt::format("{}, of which {} are live", count(grid().rounds() * groups),
                                        count(std::min(deepest, grid().rounds()) * groups))});
  facts.push_back({"planes", count(grid().planes.size())});
  if (lanes > 1) {
    facts.push_back(
        {"rows", fmt::format("along {}, up to {} long", describe_form(grid().forms.back(), types), count(lanes))});
  }
  facts.push_back({"kernel", fmt::format("{}; {}, on {}", program->summary, compiles ? "compiled" : "not compiled",
                                         counted(workers, "thread"))});
  return facts;
}

Designed design_for(const engine::Job& job, Starts starts, const Tuning& tuning) {
  return Designer(job, tuning).design(std::move(starts));
}

}  // namespace backsolve::sweep
