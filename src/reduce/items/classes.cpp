#include "reduce/items/classes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/congruence.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int largest_bound = Int{1} << 32;

// The least members of the classes are those below `first + period`.
struct Classes {
  Int first = 0;
  Expr period;
  bool has_lower = false;  // the type admits integers below `first`, each a class of its own

  Expr last() const { return make_simple(Op::add, period, first - 1); }

  Expr least_like(const Expr& value, bool may_be_lower) const {
    if (value.shape.depth > 0) {
      return make_comprehension(value, [&](const Expr& item) { return least_like(item, may_be_lower); });
    }
    const Expr above = make_simple(Op::subtract, value, first);
    Expr least = is_number(period, 1) ? make_number(first)
                                      : make_simple(Op::add, make_simple(Op::modulo, {above, period}), first);
    if (!may_be_lower) return least;
    return make_operation(Op::choose, {make_node(Op::less, value, first), value, std::move(least)});
  }
};

// Nothing where the type admits no two integers of one class.
std::optional<Classes> classes_of(const Rules& rules, Slot slot, const Congruence& congruence) {
  const lang::Bounds& bounds = rules.variables[slot].type.items;
  if (congruence.is_equality() || (bounds.low && std::abs(bounds.low->number / 2) > largest_bound)) return std::nullopt;
  const Int low = bounds.low ? bounds.low->number : no_low;
  const Int first = std::max(low, congruence.threshold);
  Classes classes{first == no_low ? 0 : first, make_number(congruence.modulus), first > low};
  if (congruence.factor)
    classes.period = make_simple(Op::multiply, {classes.period, make_variable(rules, *congruence.factor)});
  if (!bounds.high) return classes;
  // With no lower bound, the least member that is chosen could be above the upper one.
  if (bounds.high->op != Op::number || congruence.factor) return bounds.low ? std::optional(classes) : std::nullopt;
  return classes.last().number < bounds.high->number ? std::optional(classes) : std::nullopt;
}

void add_at_arrivals(Block& block, const Block& added, bool arrives) {
  for (Statement& statement : block) {
    add_at_arrivals(statement.body, added, statement.action == Action::part);
    add_at_arrivals(statement.otherwise, added, false);
  }
  if (arrives) block.insert(block.end(), added.begin(), added.end());
}

std::string summary_of(const Rules& rules, Slot slot, const Congruence& congruence, const Classes& classes) {
  std::string text = fmt::format("{}`{}` matters only", rules.variables[slot].shape.depth > 0 ? "an item of " : "",
                                 rules.variables[slot].name);
  if (is_number(classes.period, 1)) return text + fmt::format(" up to {}", classes.first);
  text += " modulo ";
  if (congruence.modulus > 1) text += std::to_string(congruence.modulus) + (congruence.factor ? " * " : "");
  if (congruence.factor) text += rules.variables[*congruence.factor].name;
  return classes.has_lower ? text + fmt::format(" from {} on", classes.first) : text;
}

}  // namespace

PassResult classes_pass(const Rules& old) {
  Rules rules = simplified_rules(old);
  const Intervals intervals(rules);
  std::map<Slot, Congruence> congruences = find_congruences(rules, intervals);
  Draft draft(old);
  Slots changed;
  std::vector<std::string> summaries;
  for (const Slot slot : changing_state(rules)) {
    const std::optional<Classes> classes = classes_of(rules, slot, congruences[slot]);
    if (!classes) continue;
    changed.insert(slot);
    summaries.push_back(summary_of(rules, slot, congruences[slot], *classes));
    const Expr variable = make_variable(rules, slot);
    draft.set_image(slot, classes->least_like(variable, classes->has_lower));
    lang::Bounds& bounds = draft.rules.variables[slot].type.items;
    bounds = {classes->has_lower ? bounds.low : make_number(classes->first), classes->last()};
    if (is_only_rearranged(rules, slot)) continue;
    // What has left the type must stay outside it.
    const Expr least = classes->least_like(variable, classes->has_lower || !intervals.keeps_low(slot));
    for (Move& move : draft.rules.moves) {
      if (assigned_slots(move.body).contains(slot))
        add_at_arrivals(move.body, {make_assignment(variable, least)}, !move.splits);
    }
  }
  if (changed.empty() || !draft.drop_hints_about(changed)) return {};
  draft.remove_unread_parameters();
  Reduction reduction = std::move(draft).finish(join(summaries, "; "));
  const auto keeps_arguments = [&](const Expr& binder) {
    return is_range(binder.operands[0]) ||
           std::ranges::none_of(changed, [&](Slot slot) { return reads(binder, slot); });
  };
  if (std::ranges::all_of(rules.moves,
                          [&](auto& move) { return std::ranges::all_of(move.binders, keeps_arguments); })) {
    reduction.origins = same_moves(old);
  }
  return reduction;
}

}  // namespace backsolve::reduce
