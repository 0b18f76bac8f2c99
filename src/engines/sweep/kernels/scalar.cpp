// Turns the planes into loops over their moves, and estimates their cost.
#include "engines/sweep/kernels/scalar.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "analysis/forms.hpp"
#include "analysis/rewrite.hpp"
#include "ir/evaluator.hpp"
#include "jit/emitter.hpp"

namespace backsolve::sweep {
namespace {

using ir::Term;

constexpr double most_compiled_steps = 12'000;
constexpr double most_sieved_values = 1 << 26;
constexpr double fewest_marked_values = 24;  // of the binders of a move, at an average position

double magnitude_of(ir::Interval range) {
  return std::max(-static_cast<double>(range.low), static_cast<double>(range.high));
}

class LoopPlanner {
 public:
  LoopPlanner(Frame& frame, Scalar& scalar)
      : frame_(frame), terms_(frame.terms()), scalar_(scalar), grid_(scalar.grid) {}

  bool choose_coding(KeyKind kind);
  void write(bool with_marks);
  void price();

 private:
  std::size_t group_of(std::size_t plane) const { return grid_.planes[plane].group; }
  double most_moves() const;
  analysis::PlaneEndings keyed(std::size_t group, const analysis::PlaneEndings& verdict);
  Link link(std::size_t plane, const analysis::PlaneMove& move);
  std::optional<analysis::PlaneMove> reversed(std::size_t plane, const analysis::PlaneMove& move);
  void find_filter(std::size_t group, Link& link);
  void narrow(analysis::PlaneMove& move);
  void price_loop(std::size_t plane, const std::vector<ir::Binder>& binders, std::initializer_list<Term> body,
                  double share);
  double price_filter(const Link& link);

  Frame& frame_;
  ir::Terms& terms_;
  Scalar& scalar_;
  Grid& grid_;
  double code_size_ = 0;  // in steps
};

double LoopPlanner::most_moves() const {
  double most = 0;
  for (const analysis::Plane& plane : frame_.planes.planes) {
    double moves = 0;
    for (const analysis::PlaneMove& move : plane.moves) {
      double values = 1;
      for (const ir::Binder& binder : move.binders) {
        values *= static_cast<double>(
            std::max<Wide>(Wide{terms_.range(binder.high).high} - terms_.range(binder.low).low, 0) + 1);
      }
      moves += values;
    }
    most = std::max(most, moves);
  }
  return most;
}

// No game is longer than there are tiers, and that bounds every key.
bool LoopPlanner::choose_coding(KeyKind kind) {
  const Int tiers = grid_.rounds() * static_cast<Int>(grid_.groups.size());
  Coding coding{kind, kind == KeyKind::remoteness ? tiers + 1 : 1};
  auto largest = static_cast<double>(coding.horizon);
  if (kind == KeyKind::grundy) {
    largest = std::min(static_cast<double>(tiers), most_moves());
    scalar_.greatest_grundy = static_cast<Int>(largest);
  } else if (kind == KeyKind::score) {
    double gain = 0;
    for (const analysis::Plane& plane : frame_.planes.planes) {
      for (const analysis::PlaneMove& move : plane.moves) gain = std::max(gain, magnitude_of(terms_.range(move.gain)));
      for (const analysis::PlaneEndings& it : {plane.at_once, plane.stuck, plane.moving}) {
        largest = std::max(largest, magnitude_of(terms_.range(it.result)));
      }
    }
    largest += gain * static_cast<double>(tiers);
  }
  if (largest > 0x1p62) return false;
  coding.cell_bits = jit::bits_for({0, static_cast<Int>(largest) + 1});
  coding.swaps = frame_.planes.swaps;
  grid_.set_coding(coding);
  return true;
}

analysis::PlaneEndings LoopPlanner::keyed(std::size_t group, const analysis::PlaneEndings& verdict) {
  const Coding& coding = grid_.coding;
  Term key = coding.kind == KeyKind::grundy ? ir::zero : verdict.result;
  if (coding.kind == KeyKind::outcome || coding.kind == KeyKind::remoteness) {
    const Term not_first = terms_.select(terms_.equal(key, ir::one), terms_.constant(-coding.horizon), ir::zero);
    key = terms_.select(terms_.equal(key, ir::zero), terms_.constant(coding.horizon), not_first);
  }
  return {frame_.placed(group, verdict.ends), frame_.placed(group, key), frame_.placed(group, verdict.fault)};
}

Link LoopPlanner::link(std::size_t plane, const analysis::PlaneMove& move) {
  const std::size_t group = group_of(plane);
  std::vector<Term> at = frame_.shift(plane, move.target, move.changes);
  const auto within = [&](std::size_t axis) {
    const ir::Interval range = terms_.range(at[axis]);
    return IndexRange{range.low, range.high}.meet({1 - grid_.sizes[axis], grid_.sizes[axis] - 1});
  };
  Int& depth = scalar_.reach.depths[move.target];
  depth = std::max(depth, 1 - within(0).first);
  scalar_.reach.widen(std::min<Int>(within(1).first, 0));
  scalar_.reach.widen(std::max<Int>(within(1).last, 0));
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    at[axis] = analysis::normalise(terms_, terms_.add(frame_.axes[axis], frame_.placed(group, at[axis])));
  }
  const Term cell = analysis::weighted_sum(terms_, {grid_.strides.data(), at.size()}, at);
  Link result{move.target, frame_.placed(group, move.binders), frame_.placed(group, move.guard), at[0],
              cell,        frame_.placed(group, move.gain)};
  find_filter(group, result);
  return result;
}

// Listing pays where each value of the binder would be tried many times over.
void LoopPlanner::find_filter(std::size_t group, Link& link) {
  if (link.binders.empty()) return;
  const Term variable = link.binders.back().variable;
  const ir::Interval range = terms_.range(variable);
  const double values = 2 * magnitude_of(range);
  if (values > most_sieved_values || frame_.count_values(group, link.binders) < 4 * values) return;
  for (const Term condition : ir::conjuncts(terms_, std::exchange(link.guard, ir::one))) {
    Term& side = ir::variables_in(terms_, {&condition, 1}) == std::vector{variable} ? link.filter : link.guard;
    side = terms_.both(side, condition);
  }
}

// Moves each condition that is linear in its last binder from the guard to the bounds of that binder.
void LoopPlanner::narrow(analysis::PlaneMove& move) {
  for (const Term condition : ir::conjuncts(terms_, std::exchange(move.guard, ir::one))) {
    const auto binder = std::find_if(move.binders.rbegin(), move.binders.rend(), [&](const ir::Binder& it) {
      return ir::depends_on(terms_, condition, it.variable);
    });
    auto form = ir::as_inequality(terms_, condition);
    const bool is_small = binder != move.binders.rend() && form && ir::is_affine(terms_, *form) &&
                          ir::range_of(terms_, *form).within(analysis::safe_range);
    const Int factor = is_small ? form->coefficient_of(binder->variable) : 0;
    if (factor == 0) {
      move.guard = terms_.both(move.guard, condition);
      continue;
    }
    std::erase(form->summands, ir::Linear::Summand{binder->variable, factor});
    Term& end = factor > 0 ? binder->low : binder->high;
    end = terms_.make(factor > 0 ? ir::Op::max : ir::Op::min, end,
                      analysis::threshold(terms_, factor, ir::term_of(terms_, *form)));
  }
}

// The move as seen from where it lands, if what it changes depends on its binders alone.
std::optional<analysis::PlaneMove> LoopPlanner::reversed(std::size_t plane, const analysis::PlaneMove& move) {
  const std::vector<Term>& variables = frame_.planes.variables;
  const auto reads_position = [&](Term term) { return analysis::reads_any(terms_, term, variables); };
  const double values = frame_.count_values(group_of(plane), frame_.placed(group_of(plane), move.binders));
  if (!frame_.planes.planes[plane].stuck_loses || values < fewest_marked_values * frame_.positions(group_of(plane))) {
    return std::nullopt;
  }
  analysis::PlaneMove back{plane, move.binders};
  ir::Substitution undo(terms_);
  std::vector<Term> source = variables;
  for (std::size_t variable = 0; variable < variables.size(); ++variable) {
    const Term change = move.changes[variable];
    if (reads_position(change) || magnitude_of(terms_.range(change)) > 0x1p36) return std::nullopt;
    back.changes.push_back(terms_.subtract(ir::zero, change));
    source[variable] = frame_.region.is_dimension(variable) ? terms_.subtract(variables[variable], change)
                                                            : terms_.constant(grid_.planes[plane].values[variable]);
    undo.set(variables[variable], source[variable]);
  }
  std::vector<analysis::Bound> bounds = frame_.region.bounds;
  bounds.push_back({frame_.region.measure, frame_.region.top});
  const analysis::Plane& rules = frame_.planes.planes[plane];
  const Term plays = terms_.both(rules.legal, terms_.negation(rules.at_once.ends));
  back.guard = terms_.both(analysis::is_inside(terms_, bounds, source), undo(terms_.both(plays, move.guard)));
  for (ir::Binder& binder : back.binders) {
    const ir::Interval all{terms_.range(binder.low).low, terms_.range(binder.high).high};
    if (magnitude_of(all) > 0x1p36 || !all.within(terms_.range(binder.variable))) return std::nullopt;
    const Term allowed = terms_.both(terms_.less_equal(undo(binder.low), binder.variable),
                                     terms_.less_equal(binder.variable, undo(binder.high)));
    back.guard = terms_.both(back.guard, allowed);
    binder = {binder.variable, terms_.constant(all.low), terms_.constant(all.high)};
  }
  back.guard = analysis::normalise(terms_, back.guard);
  narrow(back);
  return back;
}

void LoopPlanner::write(bool with_marks) {
  const std::vector<analysis::Plane>& planes = frame_.planes.planes;
  scalar_.plane_loops.resize(planes.size());
  scalar_.reach.depths.assign(planes.size(), 1);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const analysis::Plane& plane = planes[index];
    const std::size_t group = group_of(index);
    grid_.groups[group].layers.push_back(index);
    PlaneLoop& plane_loop = scalar_.plane_loops[index];
    plane_loop.legal = frame_.placed(group, plane.legal);
    plane_loop.maximises = frame_.placed(group, terms_.equal(plane.mover, ir::zero));
    plane_loop.at_once = keyed(group, plane.at_once);
    plane_loop.stuck = keyed(group, plane.stuck);
    plane_loop.moving = keyed(group, plane.moving);
    for (const analysis::Hazard& hazard : plane.hazards) {
      plane_loop.hazards.push_back({frame_.placed(group, hazard.binders), frame_.placed(group, hazard.holds)});
    }
    for (const analysis::PlaneMove& move : plane.moves) {
      if (const auto back = with_marks ? reversed(index, move) : std::nullopt) {
        scalar_.plane_loops[move.target].marks.push_back(link(move.target, *back));
        scalar_.has_marks = true;
      } else {
        plane_loop.moves.push_back(link(index, move));
      }
    }
    std::stable_partition(plane_loop.moves.begin(), plane_loop.moves.end(),
                          [](const Link& it) { return it.binders.empty(); });
  }
  if (scalar_.has_marks) scalar_.reach.depths.assign(planes.size(), grid_.rounds());
}

// `share` is the part of the binders' values that is expected to be tried.
void LoopPlanner::price_loop(std::size_t plane, const std::vector<ir::Binder>& binders,
                             std::initializer_list<Term> body, double share) {
  const Weight weight = weight_of(terms_, body);
  const double runs = 1e-9 * frame_.count_values(group_of(plane), binders) * (binders.empty() ? 1 : share);
  scalar_.cost.interpreted += runs * (6 + 2 * weight.steps + weight.slow_nanoseconds);
  scalar_.cost.compiled += runs * (0.3 + 0.1 * weight.steps + weight.slow_nanoseconds);
  code_size_ += 3 + weight.steps + 10 * static_cast<double>(binders.size());
}

// Gives the part of the values that pass, judged by a few.
double LoopPlanner::price_filter(const Link& link) {
  if (link.filter == ir::one) return 1;
  constexpr int samples = 200;
  const Term variable = link.binders.back().variable;
  const ir::Interval range = terms_.range(variable);
  const auto values = static_cast<double>(range.high - range.low + 1);
  const Weight weight = weight_of(terms_, {link.filter});
  scalar_.cost.preparing += 1e-9 * values * (10 + 2 * weight.steps + weight.slow_nanoseconds);
  scalar_.cost.bytes += 16 * values;
  ir::Evaluator passes(terms_, {&link.filter, 1});
  std::vector<Int> variables(terms_.variables().size());
  double passed = 0.1;
  for (int sample = 1; sample <= samples; ++sample) {
    variables[terms_.variable_index(variable)] =
        range.low + static_cast<Int>(std::fmod(sample * std::sqrt(2.0), 1) * values);
    passes.run(variables);
    passed += passes[0] != 0 ? 1 : 0;
  }
  return passed / samples;
}

void LoopPlanner::price() {
  for (std::size_t plane = 0; plane < scalar_.plane_loops.size(); ++plane) {
    const PlaneLoop& plane_loop = scalar_.plane_loops[plane];
    price_loop(plane, {},
               {plane_loop.legal, plane_loop.at_once.ends, plane_loop.at_once.result, plane_loop.at_once.fault}, 1);
    for (const analysis::Hazard& hazard : plane_loop.hazards) price_loop(plane, hazard.binders, {hazard.holds}, 1);
    for (const Link& it : plane_loop.moves) {
      price_loop(plane, it.binders, {it.guard, it.round, it.cell, it.gain},
                 price_filter(it) * (scalar_.stops_early() ? 0.3 : 1));
    }
    for (const Link& it : plane_loop.marks) {
      // The more moves there are, the rarer losses tend to be.
      const double passing = price_filter(it);
      const double moves =
          passing * frame_.count_values(group_of(plane), it.binders) / (1 + frame_.positions(group_of(plane)));
      price_loop(plane, it.binders, {it.guard, it.round, it.cell}, passing * std::pow(8 + moves, -0.4));
    }
    scalar_.cost.interpreted += 4e-8 * frame_.rows(group_of(plane));
    scalar_.cost.compiled += 1e-9 * frame_.rows(group_of(plane));
  }
  scalar_.cost.compiling =
      code_size_ > most_compiled_steps ? std::numeric_limits<double>::infinity() : 0.008 + 1e-4 * code_size_;
  scalar_.cost.worker_bytes = 8 * static_cast<double>(scalar_.greatest_grundy);
}

}  // namespace

std::unique_ptr<Scalar> plan_loops(Frame& frame, KeyKind kind, bool with_marks) {
  auto scalar = std::make_unique<Scalar>();
  scalar->grid = frame.grid;
  scalar->has_faults = frame.planes.has_faults;
  LoopPlanner planner(frame, *scalar);
  if (!planner.choose_coding(kind) || (with_marks && !(scalar->stops_early() && frame.planes.swaps))) return nullptr;
  planner.write(with_marks);
  if (with_marks && !scalar->has_marks) return nullptr;
  planner.price();
  scalar->is_divisible = !with_marks;
  scalar->summary = with_marks ? "a position at a time; each loss marks the positions that reach it"
                               : "a position at a time, by a loop over its moves";
  return scalar;
}

}  // namespace backsolve::sweep
