#include "solution/tables/space.hpp"

#include <algorithm>
#include <cmath>

#include "base/effort.hpp"
#include "base/text.hpp"
#include "formula/syntax.hpp"
#include "ir/lower/lower.hpp"
#include "proof/proof.hpp"
#include "write/code/meter.hpp"

namespace backsolve::solution {
namespace {

using code::Extent;
using code::Interval;

constexpr int rounds_before_widening = 32;  // enough for a variable that doubles
constexpr int narrowing_rounds = 2;
constexpr Slice::Checks effort_for_an_end = steps_in(1.5);
constexpr Real most_positions = 2e9;

Expr literal_at(Real end) { return code::number(static_cast<Int>(end)); }

void assume_within(code::Facts& facts, const Expr& value, Interval range) {
  if (range.is_empty() || value.shape.depth > 0) return;
  if (range.low > code::int64_range.low)
    facts.assume(make_operation(Op::greater_equal, {value, literal_at(range.low)}));
  if (range.high < code::int64_range.high)
    facts.assume(make_operation(Op::less_equal, {value, literal_at(range.high)}));
}

Interval widened(Interval old, Interval next) {
  return old.is_empty() ? next
                        : Interval{next.low < old.low ? -code::infinity : old.low,
                                   next.high > old.high ? code::infinity : old.high};
}

// Writes the moves once, with a call in place of each look at the table, and studies that.
class SpaceFinder {
 public:
  SpaceFinder(const std::shared_ptr<const lang::Rules>& rules, const std::vector<Value>& constants, Entry entry,
              const Extents& starts, Budget& budget)
      : rules_(rules),
        starts_(starts),
        budget_(budget),
        program_(rules->players),
        position_(program_, *rules, constants) {
    for (Slot slot = rules->first_parameter; slot < rules->first_local; ++slot) {
      position_.rename(slot);
      if (slot < rules->first_state) space_.parameters[slot] = starts.at(slot);
      if (slot >= rules->first_state) space_.axes.push_back({slot, starts.at(slot)});
    }
    position_.values[lang::turn_slot] = code::player(0);
    if (depends_on_turn(*rules, entry)) {
      position_.rename(lang::turn_slot);
      space_.axes.push_back({lang::turn_slot, {{0, 1}}});
    }
    probe_ = program_.add("probe");
    program_[probe_].promised = Extent{{0, 0}};
    const Endings endings(position_, entry);
    const auto end = [](const Expr& value) { return Block{code::give(value)}; };
    const Block body =
        endings.write(end, facts_at(position_, space_), [&](const Position& now, const code::Facts& facts) {
          Block block = moves_of(now, facts, [&](const Successor& it) { return record(it); });
          block.push_back(code::give(endings.if_stuck(now)));
          return block;
        });
    function_ = code::function(program_.add("moves"), {}, body, "");
    program_[function_.target].is_exact = true;
  }

  Space find(SpaceNeeds needs) {
    for (Axis& axis : space_.axes) {
      const Expr& now = position_.values.at(axis.slot);
      const bool is_changed_list = now.shape.depth > 0 && std::ranges::any_of(steps_, [&](const Step& it) {
                                     return it.next.values.at(axis.slot) != now;
                                   });
      axis.never_rises = !is_changed_list && always(axis, Op::less_equal, steps_);
      axis.never_falls = !is_changed_list && always(axis, Op::greater_equal, steps_);
    }
    find_box();
    for (Axis& axis : space_.axes) measure(axis, needs.box);
    if (needs.box && space_.positions > most_positions) {
      const std::string count =
          space_.positions > 1e300 ? "over 1e+300" : format_count(static_cast<double>(space_.positions));
      throw Unfit{"it could have " + count + " positions", Unfit::Cause::cost};
    }
    const std::vector<Step> unordered = find_order();
    code::Meter meter = run();
    code::Facts facts = facts_at(position_, space_);
    for (const Axis& axis : space_.axes) assume_within(facts, position_.values.at(axis.slot), axis.extent.items);
    space_.is_safe = meter.totals().exact.is_within(code::int64_range) && facts.cannot_fail(function_.body);
    space_.moves = meter.totals().calls.contains(probe_.slot) ? meter.totals().calls.at(probe_.slot).count : 0;
    space_.is_acyclic = space_.is_ordered || has_rising_item(unordered) || (needs.end_of_play && is_shown_to_end());
    space_.longest_play = longest_play(meter);
    return space_;
  }

 private:
  // To one part of what a move leaves.
  struct Step {
    Position next;
    code::Facts facts;
  };

  Block record(const Successor& successor) {
    budget_.check(0);
    Block block{code::give(successor.gain)};
    for (const Position& part : successor.parts) {
      steps_.push_back({part, successor.facts});
      std::vector<Expr> values;
      for (const Axis& axis : space_.axes) values.push_back(part.values.at(axis.slot));
      block.push_back(code::give(code::make_call(probe_, std::move(values))));
    }
    return block;
  }

  bool shows(const Step& step, const Axis& axis, Op relation, Int change = 0) const {
    const Expr& next = step.next.values.at(axis.slot);
    const Expr& now = position_.values.at(axis.slot);
    const auto size = [](const Expr& it) { return it.shape.depth > 0 ? code::length_of(it) : it; };
    return step.facts.shows(make_operation(relation, {size(next), make_operation(Op::add, size(now), change)}));
  }

  bool always(const Axis& axis, Op relation, const std::vector<Step>& steps, Int change = 0) const {
    budget_.check(0);
    return std::ranges::all_of(steps, [&](const Step& step) { return shows(step, axis, relation, change); });
  }

  code::Meter run() const {
    code::Meter meter(program_, budget_);
    for (const auto& [slot, extent] : space_.parameters) meter.set(position_.values.at(slot).slot, extent);
    for (const Axis& axis : space_.axes) meter.set(position_.values.at(axis.slot).slot, axis.extent);
    meter.call(function_, {});
    return meter;
  }

  // False if the starts, and all that one move makes of the box, are inside it already.
  bool step_box(bool widens, bool narrows) {
    code::Meter meter = run();
    const auto calls = meter.totals().calls.find(probe_.slot);
    if (calls == meter.totals().calls.end()) return false;
    bool has_grown = false;
    for (std::size_t at = 0; at < space_.axes.size(); ++at) {
      Axis& axis = space_.axes[at];
      if (axis.slot == lang::turn_slot) continue;
      const Extent& start = starts_.at(axis.slot);
      Extent next = hull(narrows ? start : axis.extent, calls->second.arguments[at]);
      if (widens) next.items = widened(axis.extent.items, next.items);
      for (std::size_t level = 0; widens && level < next.lengths.size(); ++level) {
        next.lengths[level] = widened(axis.extent.lengths[level], next.lengths[level]);
      }
      next = meet(next, meter.measure(position_(rules_->variables[axis.slot].type)));
      next.items = meet(next.items, {axis.never_falls ? start.items.low : -code::infinity,
                                     axis.never_rises ? start.items.high : code::infinity});
      has_grown |= next != axis.extent;
      axis.extent = std::move(next);
    }
    return has_grown;
  }

  void find_box() {
    for (int round = 0; step_box(round >= rounds_before_widening, false);) ++round;
    for (int round = 0; round < narrowing_rounds; ++round) step_box(false, true);
  }

  void measure(Axis& axis, bool needs_box) {
    if (axis.extent.items.is_empty()) axis.extent.items = {0, 0};
    const std::string name(rules_->name_in(axis.slot));
    std::string obstacle;
    for (std::size_t level = 0; level < axis.extent.lengths.size(); ++level) {
      const bool is_fixed =
          rules_->variables[axis.slot].type.dimensions[level].exact || axis.extent.lengths[level].count() <= 1;
      if (level == 0) axis.has_one_length = is_fixed;
      if (level > 0 && !is_fixed) obstacle = "the rows of `" + name + "` have no one length";
      // A list is told from others by its integers, and empty rows have none.
      if (level > 0 && is_fixed && !axis.has_one_length && axis.extent.lengths[level].low < 1)
        obstacle = "the rows of `" + name + "` may be empty";
    }
    if (axis.extent.items.magnitude() >= code::int64_range.high) obstacle = "no bound is known for `" + name + "`";
    if (needs_box && !obstacle.empty()) throw Unfit{obstacle};
    space_.positions *= obstacle.empty() ? axis.count() : code::infinity;
  }

  // Taking an axis that no move goes back on never spoils the rest, so the one that settles most moves is taken. Gives
  // the steps that none settles.
  std::vector<Step> find_order() {
    std::vector<Step> open = steps_;
    std::vector<Axis> ordered, rest = space_.axes;
    std::vector<bool> rises;
    while (!open.empty()) {
      std::tuple<std::ptrdiff_t, std::size_t, bool> best{0, 0, false};
      for (std::size_t at = 0; at < rest.size(); ++at) {
        for (const bool up : {false, true}) {
          if (!always(rest[at], up ? Op::greater_equal : Op::less_equal, open)) continue;
          const auto settled = std::ranges::count_if(
              open, [&](const Step& it) { return shows(it, rest[at], up ? Op::greater : Op::less); });
          if (settled > std::get<0>(best)) best = {settled, at, up};
        }
      }
      const auto [settled, at, up] = best;
      if (settled == 0) break;
      ordered.push_back(rest[at]);
      rises.push_back(up);
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at));
      std::erase_if(open,
                    [&](const Step& it) { return shows(it, ordered.back(), rises.back() ? Op::greater : Op::less); });
    }
    space_.is_ordered = open.empty();
    space_.ordering_axes = ordered.size();
    space_.steps_by_one =
        space_.is_ordered && !ordered.empty() && always(ordered[0], Op::equal, steps_, rises[0] ? 1 : -1);
    ordered.insert(ordered.end(), rest.begin(), rest.end());
    rises.resize(ordered.size());
    space_.axes = std::move(ordered);
    space_.rises = std::move(rises);
    return open;
  }

  // Whether the steps all raise, or all lower, an item that the rules look at, such as `height[at]`.
  bool has_rising_item(const std::vector<Step>& steps) const {
    bool found = false;
    const auto consider = [&](const Expr& item) {
      if (found || item.op != Op::index || item.shape.depth > 0) return;
      const reduce::Slots slots = reduce::free_slots(item);
      if (slots.empty() || *slots.rbegin() >= rules_->first_local || *slots.rbegin() < rules_->first_state) return;
      for (const Op relation : {Op::less, Op::greater}) {
        found |= std::ranges::all_of(steps, [&](const Step& step) {
          return step.facts.shows(
              make_operation(relation, {step.facts.expanded(Position(step.next)(item)), Position(position_)(item)}));
        });
      }
    };
    formula::for_each_rule(*rules_, [&](const Expr& rule) { formula::for_each_node(rule, consider); });
    return found;
  }

  bool is_shown_to_end() const {
    bool ends = false;
    within_effort(budget_, effort_for_an_end, [&] {
      const auto lowered = ir::lower(rules_, {}, {}, budget_);
      const auto* model = std::get_if<ir::Model>(&lowered);
      ends = model != nullptr && proof::always_ends(*model, ir::one, budget_, proof::Effort::brief);
    });
    return ends;
  }

  // Whether lists only lose items, and their items only fall or only rise.
  bool lists_are_monotone(code::Meter& meter) const {
    meter.settle(program_);
    bool may_rise = false, may_fall = false;
    code::for_each_statement(function_.body, [&](const code::Statement& it) {
      if (lang::root_of(it.target).shape.depth == 0) return;
      const Expr& value = it.values[0];
      const Interval stored = meter.measure(value).items;
      const Interval held = meter.measure(it.target).items;
      const bool is_cut = (value.op == Op::remove || value.op == Op::slice) && value.operands[0].op == Op::variable;
      if (it.target.op == Op::variable && it.kind == code::Kind::assign && (value.op == Op::variable || is_cut)) return;
      const bool is_item = value.shape.depth == 0;
      const bool sets = it.kind == code::Kind::assign;
      may_rise |= !is_item || (sets ? stored.high > held.low : it.op != Op::subtract || stored.low < 0);
      may_fall |= !is_item || (sets ? stored.low < held.high : it.op != Op::add || stored.low < 0);
    });
    const auto lists = std::ranges::count_if(space_.axes, [](const Axis& it) { return !it.extent.lengths.empty(); });
    return lists == 1 && (!may_rise || !may_fall);
  }

  // Where no position repeats.
  Real longest_play(code::Meter& meter) const {
    const bool are_lists_monotone = lists_are_monotone(meter);
    Real progress = 1, others = 1;
    for (const Axis& axis : space_.axes) {
      const bool is_monotone = axis.extent.lengths.empty() ? axis.never_rises || axis.never_falls : are_lists_monotone;
      if (is_monotone) progress += axis.extent.size() * axis.extent.items.count();
      if (!is_monotone) others *= axis.count();
    }
    Real ranks = space_.is_ordered ? 1 : code::infinity;
    for (const Axis& axis : std::span(space_.axes).first(space_.ordering_axes))
      ranks *= axis.extent.lengths.empty() ? axis.count() : axis.extent.lengths[0].high + 1;
    return std::min({space_.positions, ranks, progress * others});
  }

  std::shared_ptr<const lang::Rules> rules_;
  const Extents& starts_;
  Budget& budget_;
  code::Program program_;
  Position position_;
  Expr probe_;
  code::Statement function_;
  std::vector<Step> steps_;
  Space space_;
};

}  // namespace

// A list of any length has a digit from 1 up for each item.
Real Axis::count() const {
  const Real digits = extent.items.count();
  const Real longest = std::pow(digits, extent.size());
  return extent.lengths.empty() || has_one_length ? longest : digits > 1 ? 2 * longest : extent.size() + 1;
}

code::Facts facts_at(Position position, const Space& space) {
  code::Facts facts;
  const lang::Rules& rules = position.rules();
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const Expr& value = position.values.at(slot);
    if (value.op != Op::variable) continue;
    const std::optional<Value>& constant = position.program()[value].constant;
    lang::Type type = constant ? lang::Type{.dimensions = std::vector<lang::Dimension>(value.shape.depth)}
                               : position(rules.variables[slot].type);
    const auto limits = space.parameters.find(slot);
    if (constant || limits != space.parameters.end()) {
      const Extent extent = constant ? Extent::of(*constant, value.shape.depth) : limits->second;
      const auto tighten = [](lang::Bounds& bounds, Interval range) {
        if (range.is_empty()) return;
        if (!bounds.low || bounds.low->op == Op::number) bounds.low = literal_at(range.low);
        if (!bounds.high || bounds.high->op == Op::number) bounds.high = literal_at(range.high);
      };
      tighten(type.items, extent.items);
      for (std::size_t at = 0; at < extent.lengths.size(); ++at)
        tighten(type.dimensions[at].length, extent.lengths[at]);
    }
    facts.declare(value.slot, std::move(type));
  }
  if (const Expr& turn = position.values.at(lang::turn_slot); turn.op == Op::variable) {
    facts.declare(turn.slot, {.items = {code::number(0), code::number(1)}});
  }
  return facts;
}

Space space_of(const std::shared_ptr<const lang::Rules>& rules, const std::vector<Value>& constants, Entry entry,
               const Extents& starts, SpaceNeeds needs, Budget& budget) {
  return SpaceFinder(rules, constants, entry, starts, budget).find(needs);
}

}  // namespace backsolve::solution
