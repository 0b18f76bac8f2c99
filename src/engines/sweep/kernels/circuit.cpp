// Wires the steps and endings of each plane into a circuit, and estimates its cost.
#include "engines/sweep/kernels/circuit.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>
#include <limits>
#include <tuple>

#include "analysis/forms.hpp"
#include "analysis/rewrite.hpp"
#include "ir/binders.hpp"

namespace backsolve::sweep {
namespace {

using analysis::Step;
using analysis::StepShape;

constexpr std::size_t most_compiled_gates = 3000;
constexpr Int most_choices = 256;

// The successors that are looked for: those whose bit in one of their layers is set, or clear, or any at all.
struct Wanted {
  enum class Bit : std::uint8_t { set, clear, any };
  Bit bit = Bit::any;
  std::size_t layer = 0;  // 1 for the layer of draws

  friend auto operator<=>(const Wanted&, const Wanted&) = default;
};

Form moved(Form offset, const Form& direction, Int steps) {
  for (std::size_t variable = 0; variable < offset.size(); ++variable) offset[variable] += steps * direction[variable];
  return offset;
}

class CircuitBuilder {
 public:
  CircuitBuilder(Frame& frame, const std::vector<std::vector<Step>>& steps, Circuit& circuit)
      : frame_(frame), terms_(frame.terms()), steps_(steps), circuit_(circuit), net_(circuit.netlist) {}

  bool wire(Budget& budget);
  double list_items() const { return list_items_; }

 private:
  std::size_t group_of(std::size_t plane) const { return frame_.grid.planes[plane].group; }
  Wire mask(std::size_t plane, ir::Term condition) { return mask_of(frame_, group_of(plane), condition, net_); }
  std::size_t add_layer(std::size_t plane);
  Wire read(std::size_t from, std::size_t to, std::size_t layer, const Form& offset);
  Wire read_inside(std::size_t from, std::size_t to, std::size_t layer, const Form& offset);
  Wire is_wanted(std::size_t from, std::size_t to, const Form& offset, Wanted wanted);
  std::size_t running_or(const Step& ray, Wanted wanted, Int length);
  Wire along_ray(std::size_t plane, const Step& ray, Wanted wanted);
  Wire by_choice(std::size_t plane, const Step& step, Wanted wanted, ir::Term among);
  Wire by_lists(std::size_t group, ListChoice choice, ir::Term when, Wire set);
  Wire has_move(std::size_t plane, Wanted wanted, ir::Term among = ir::one);
  Wire label(std::size_t plane, std::size_t layer);

  Frame& frame_;
  ir::Terms& terms_;
  const std::vector<std::vector<Step>>& steps_;
  Circuit& circuit_;
  Netlist& net_;
  std::vector<std::size_t> owners_;  // by layer: its plane
  std::vector<Wire> outputs_;        // by layer
  std::map<std::tuple<std::size_t, Form, ir::Term, Wanted, Int>, std::size_t> rays_;
  double list_items_ = 0;
  bool is_possible_ = true;
};

std::size_t CircuitBuilder::add_layer(std::size_t plane) {
  circuit_.grid.groups[group_of(plane)].layers.push_back(owners_.size());
  owners_.push_back(plane);
  outputs_.push_back(no_lanes);
  circuit_.reach.depths.push_back(1);
  return owners_.size() - 1;
}

Wire CircuitBuilder::read(std::size_t from, std::size_t to, std::size_t layer, const Form& offset) {
  const std::optional<Coordinates> shift = frame_.shift(from, to, offset);
  if (!shift) return no_lanes;
  Reach& reach = circuit_.reach;
  reach.depths[layer] = std::max(reach.depths[layer], -(*shift)[0] + (group_of(from) >= group_of(to) ? 1 : 0));
  reach.margin = std::max(reach.margin, (std::abs(circuit_.grid.cell_of(*shift)) + 63) / 64 * 8);
  reach.widen((*shift)[1]);
  return net_.add({.kind = GateKind::read, .source = layer, .shift = *shift});
}

// For an offset that no guard keeps within the region.
Wire CircuitBuilder::read_inside(std::size_t from, std::size_t to, std::size_t layer, const Form& offset) {
  const Wire bits = read(from, to, layer, offset);
  if (bits == no_lanes) return no_lanes;
  std::vector<analysis::Bound> crossed;
  for (const analysis::Bound& bound : frame_.region.bounds) {
    const Wide rise = analysis::dot(bound.form, offset);
    if (rise > 0) crossed.push_back({bound.form, bound.most - rise});
  }
  return net_.both(mask(from, analysis::is_inside(terms_, crossed, frame_.planes.variables)), bits);
}

Wire CircuitBuilder::is_wanted(std::size_t from, std::size_t to, const Form& offset, Wanted wanted) {
  if (wanted.bit == Wanted::Bit::any) return all_lanes;
  const Wire bits = read(from, to, circuit_.grid.layer_of(to) + wanted.layer, offset);
  return wanted.bit == Wanted::Bit::set || bits == no_lanes ? bits : net_.negation(bits);
}

// A layer that says whether any of the `length` positions from here along the ray is wanted, or with 0, any at all.
// A bounded length is two shorter ones that may overlap, so it costs a layer for each doubling.
std::size_t CircuitBuilder::running_or(const Step& ray, Wanted wanted, Int length) {
  const auto key = std::tuple(ray.target, ray.direction, ray.landing, wanted, length);
  if (const auto known = rays_.find(key); known != rays_.end()) return known->second;
  const Form here(ray.direction.size());
  const auto half = static_cast<Int>(std::bit_ceil(static_cast<Word>(length)) / 2);
  const std::size_t shorter = length > 1 ? running_or(ray, wanted, half) : 0;
  const std::size_t layer = add_layer(ray.target);
  circuit_.helpers +=
      fmt::format("{} along {} for {}, {} {} where {}\n", ray.target, fmt::join(ray.direction, " "), length,
                  static_cast<int>(wanted.bit), wanted.layer, ir::describe(terms_, ray.landing));
  Wire near = no_lanes;
  Wire far = no_lanes;
  if (length > 1) {
    near = read(ray.target, ray.target, shorter, here);
    far = read_inside(ray.target, ray.target, shorter, moved(here, ray.direction, length - half));
  } else {
    const Wire lands = mask(ray.target, ray.landing);
    near = net_.both(lands, is_wanted(ray.target, ray.target, here, wanted));
    if (length == 0) far = read_inside(ray.target, ray.target, layer, ray.direction);
  }
  outputs_[layer] = net_.either(near, far);
  return rays_[key] = layer;
}

Wire CircuitBuilder::along_ray(std::size_t plane, const Step& ray, Wanted wanted) {
  // Positions that do not lower the measure are never offered.
  const Wide rise = frame_.rise(plane, ray.target, ray.offset);
  const Wide skipped = rise < 0 ? 0 : rise / -analysis::dot(frame_.grid.measure, ray.direction) + 1;
  if (ray.length && *ray.length <= skipped) return no_lanes;
  is_possible_ &= skipped < (Int{1} << 32);
  if (!is_possible_) return no_lanes;
  const Int length = ray.length ? *ray.length - static_cast<Int>(skipped) : 0;
  const bool is_bounded =
      length > 0 && frame_.shift(ray.target, ray.target, moved(Form(ray.offset.size()), ray.direction, length));
  const std::size_t layer = running_or(ray, wanted, is_bounded ? length : 0);
  return read_inside(plane, ray.target, layer, moved(ray.offset, ray.direction, static_cast<Int>(skipped)));
}

// What reads the lane alone goes into the lists, and what does not read it spares the look at them.
Wire CircuitBuilder::by_choice(std::size_t plane, const Step& step, Wanted wanted, ir::Term among) {
  const std::size_t group = group_of(plane);
  const std::span<const ir::Term> row(frame_.axes.data(), frame_.axes.size() - 1);
  const ir::Term lane = frame_.lane();
  ListChoice choice{.binders = frame_.placed(group, step.binders)};
  choice.target = analysis::normalise(terms_, terms_.add(lane, frame_.placed(group, step.change)));
  ir::Term when = ir::one;
  Wire lanes = all_lanes;
  for (const ir::Term condition : ir::conjuncts(terms_, terms_.both(step.guard, among))) {
    const ir::Term placed = frame_.placed(group, condition);
    if (analysis::reads_any(terms_, placed, analysis::variables_of(step.binders))) {
      choice.guard = terms_.both(choice.guard, placed);
    } else if (!analysis::reads_any(terms_, placed, row)) {
      choice.chooses = terms_.both(choice.chooses, placed);
    } else if (!ir::depends_on(terms_, placed, lane)) {
      when = terms_.both(when, placed);
    } else {
      lanes = net_.both(lanes, mask(plane, condition));
    }
  }
  is_possible_ &= frame_.directions.back() == analysis::unit_form(step.offset.size(), step.dimension, 1);
  const Wire set = is_wanted(plane, step.target, step.offset, wanted);
  return set == no_lanes ? no_lanes : net_.both(lanes, by_lists(group, std::move(choice), when, set));
}

// Where the lists differ from row to row by some term with a few values, each value gets lists of its own.
Wire CircuitBuilder::by_lists(std::size_t group, ListChoice choice, ir::Term when, Wire set) {
  const std::span<const ir::Term> row(frame_.axes.data(), frame_.axes.size() - 1);
  const std::vector<ir::Term> own = analysis::with(analysis::variables_of(choice.binders), frame_.lane());
  std::vector<ir::Term> parts{choice.guard, choice.target};
  for (const ir::Binder& binder : choice.binders) parts.insert(parts.end(), {binder.low, binder.high});
  parts = ir::reachable(terms_, parts);
  const auto varying = std::find_if(parts.rbegin(), parts.rend(), [&](ir::Term part) {
    return analysis::reads_any(terms_, part, row) && !analysis::reads_any(terms_, part, own);
  });
  if (varying == parts.rend()) {
    list_items_ += frame_.count_values(group, choice.binders) / std::max(frame_.positions(group), 1.0) *
                   static_cast<double>(frame_.grid.sizes[frame_.grid.lane_axis()]);
    net_.choices.push_back(std::move(choice));
    return net_.add({GateKind::choose, set, no_lanes, when, net_.choices.size() - 1});
  }
  const ir::Interval values = terms_.range(*varying);
  is_possible_ &= Wide{values.high} - values.low + net_.choices.size() < most_choices;
  Wire any = no_lanes;
  for (Int value = values.low; is_possible_ && value <= values.high; ++value) {
    ir::Substitution fix(terms_);
    fix.set(*varying, terms_.constant(value));
    ListChoice fixed{choice.chooses, choice.binders, fix(choice.guard), fix(choice.target)};
    ir::rewrite(fix, fixed.binders);
    const ir::Term has_value = terms_.both(when, terms_.equal(*varying, terms_.constant(value)));
    if (fixed.guard != ir::zero) any = net_.either(any, by_lists(group, std::move(fixed), has_value, set));
  }
  return any;
}

// Only the lanes where `among` holds need be right.
Wire CircuitBuilder::has_move(std::size_t plane, Wanted wanted, ir::Term among) {
  Wire any = no_lanes;
  for (const Step& step : steps_[plane]) {
    if (among == ir::zero) break;
    if (step.shape != StepShape::ray && frame_.rise(plane, step.target, step.offset) >= 0) continue;
    if (step.shape == StepShape::choice) {
      any = net_.either(any, by_choice(plane, step, wanted, among));
    } else if (const Wire guard = mask(plane, step.guard); guard != no_lanes) {
      const Wire leads = step.shape == StepShape::ray ? along_ray(plane, step, wanted)
                                                      : is_wanted(plane, step.target, step.offset, wanted);
      any = net_.either(any, net_.both(guard, leads));
    }
  }
  return any;
}

// The first player needs one move to a set bit, and the second one to a clear bit.
Wire CircuitBuilder::label(std::size_t plane, std::size_t layer) {
  const analysis::Plane& rules = frame_.planes.planes[plane];
  const auto verdict = [&](const analysis::PlaneEndings& it, Wire otherwise) {
    if (it.ends == ir::zero) return otherwise;
    const ir::Term is_set =
        layer == 0 ? terms_.equal(it.result, ir::zero) : terms_.negation(terms_.equal(it.result, ir::one));
    const Wire ends = mask(plane, it.ends);
    return net_.select(ends, mask(plane, is_set), otherwise);
  };
  const ir::Term first_moves = terms_.equal(rules.mover, ir::zero);
  const Wire gains = has_move(plane, {frame_.planes.swaps ? Wanted::Bit::clear : Wanted::Bit::set, layer}, first_moves);
  const Wire holds = net_.negation(has_move(plane, {Wanted::Bit::clear, layer}, terms_.negation(first_moves)));
  Wire played = net_.select(mask(plane, first_moves), gains, holds);
  if (!rules.stuck_loses) {
    const Wire moving = verdict(rules.moving, played);
    const Wire stuck = verdict(rules.stuck, no_lanes);
    played = net_.select(has_move(plane, {}), moving, stuck);
  }
  return verdict(rules.at_once, played);
}

bool CircuitBuilder::wire(Budget& budget) {
  const Grid& grid = circuit_.grid;
  const std::size_t each = grid.layer_of(1);
  const std::size_t labels = grid.layer_of(grid.planes.size());
  for (std::size_t layer = 0; layer < labels; ++layer) add_layer(layer / each);
  for (std::size_t layer = 0; layer < labels && is_possible_; ++layer) {
    budget.check();
    const Wire output = label(layer / each, layer % each);
    outputs_[layer] = output;
  }
  // A layer reads its own round only in earlier layers, so they are written in order.
  circuit_.orders.resize(grid.groups.size());
  for (std::size_t layer = 0; layer < outputs_.size(); ++layer) {
    const Wire write = net_.add({.kind = GateKind::write, .left = outputs_[layer], .source = layer});
    net_.schedule(write, circuit_.orders[group_of(owners_[layer])]);
  }
  return is_possible_;
}

void price_circuit(const Frame& frame, double list_items, Circuit& circuit) {
  const Netlist& netlist = circuit.netlist;
  const auto nanoseconds_for = [&](ir::Term term, double each_step) {
    const Weight weight = weight_of(frame.planes.terms, {term});
    return each_step * weight.steps + weight.slow_nanoseconds;
  };
  const auto row_bits = static_cast<double>(circuit.grid.row_cells());
  Cost& cost = circuit.cost;
  std::size_t all_gates = 0;
  double all_rows = 0;
  for (std::size_t group = 0; group < circuit.orders.size(); ++group) {
    const auto gates = static_cast<double>(circuit.orders[group].size());
    const double rows = frame.rows(group);
    const double words = frame.positions(group) / 64 + rows;
    cost.interpreted += 1e-9 * gates * (10 * rows + 0.25 * words) + 6e-8 * rows;
    cost.compiled += 1e-9 * gates * (0.3 * rows + 0.045 * words) + 2e-9 * rows;
    for (const Wire wire : circuit.orders[group]) {
      const Gate& gate = netlist.gates[wire];
      const bool is_each_lane = gate.kind == GateKind::each_lane;
      if (gate.term == ir::zero) continue;
      cost.interpreted += 1e-9 * nanoseconds_for(gate.term, 2) * (is_each_lane ? frame.positions(group) : rows);
      cost.compiled += 1e-9 * nanoseconds_for(gate.term, 0.15) * (is_each_lane ? 64 * words : rows);
    }
    cost.worker_bytes = std::max(cost.worker_bytes, gates * row_bits / 8);
    all_gates += circuit.orders[group].size();
    all_rows += rows;
  }
  const auto lists = static_cast<double>(netlist.choices.size()) * row_bits;
  // Rows of a graph tend to settle, and then few lists are looked at.
  const double choosing = 3e-10 * all_rows * std::min(0.1 * list_items, lists * (0.5 + row_bits / 4096));
  cost.interpreted += choosing;
  cost.compiled += choosing;
  cost.preparing = 2e-9 * list_items;
  cost.bytes = std::min(8 * list_items, lists * row_bits / 8) + 40 * lists;
  cost.worker_bytes += 5 * lists;
  for (const BitPattern& pattern : netlist.patterns) {
    cost.preparing += 1e-9 * nanoseconds_for(pattern.condition, 4) * static_cast<double>(pattern.values.size());
    cost.bytes += static_cast<double>(pattern.values.size() + pattern.slope) / 8;
  }
  const bool compiles = netlist.choices.empty() && all_gates <= most_compiled_gates;
  cost.compiling = compiles ? 0.008 + 2e-4 * static_cast<double>(all_gates) : std::numeric_limits<double>::infinity();
}

std::string summarise_steps(const std::vector<std::vector<Step>>& steps) {
  std::map<StepShape, std::size_t> counts;
  for (const std::vector<Step>& plane : steps) {
    for (const Step& step : plane) ++counts[step.shape];
  }
  return fmt::format("a row of bits at a time: {} shifted rows, {} running ORs, {} choices from lists",
                     counts[StepShape::offset], counts[StepShape::ray], counts[StepShape::choice]);
}

}  // namespace

std::unique_ptr<Circuit> wire_up(Frame& frame, const std::vector<std::vector<Step>>& steps, Budget& budget) {
  if (frame.grid.sizes[frame.grid.lane_axis()] > (Int{1} << 30)) return nullptr;
  auto circuit = std::make_unique<Circuit>();
  circuit->grid = frame.grid;
  circuit->grid.set_coding({.draw_layer = frame.planes.has_draws, .swaps = frame.planes.swaps});
  CircuitBuilder builder(frame, steps, *circuit);
  if (!builder.wire(budget)) return nullptr;
  price_circuit(frame, builder.list_items(), *circuit);
  circuit->is_divisible = circuit->netlist.choices.empty() || frame.grid.axes() > 2;
  const auto lanes = static_cast<double>(frame.grid.sizes[frame.grid.lane_axis()]);
  const auto reads_table = [&](const ListChoice& choice) { return analysis::looks_up(frame.terms(), choice.target); };
  circuit->fans_out = frame.grid.axes() == 2 && builder.list_items() >= 2 * lanes && frame.grid.rounds() > 64 &&
                      std::any_of(circuit->netlist.choices.begin(), circuit->netlist.choices.end(), reads_table);
  circuit->summary = summarise_steps(steps);
  return circuit;
}

}  // namespace backsolve::sweep
