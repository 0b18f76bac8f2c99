#include "reduce/items/bag.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"
#include "reduce/items/counts.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int most_values = 32;
constexpr Int largest_value = Int{1} << 32;
constexpr std::size_t most_marks = 2;

bool is_few(Interval range) {
  return range.low <= range.high && range.low > -largest_value && range.high < largest_value &&
         range.high - range.low < most_values;
}

Interval numbers_in(const lang::Bounds& bounds) {
  const auto end = [](const std::optional<Expr>& bound, Int open) {
    return bound && bound->op == Op::number ? bound->number : open;
  };
  return {end(bounds.low, no_low), end(bounds.high, no_high)};
}

// The state variables that are lists, and that moves change.
Slots changing_lists(const Rules& rules) {
  Slots lists = changing_state(rules);
  std::erase_if(lists, [&](Slot slot) { return rules.variables[slot].shape.depth == 0; });
  return lists;
}

std::variant<Obstacle, Unordered> show_bag(Rules& rules, Slot list) {
  Rules unified = rules;
  auto shown = show_unordered(unified, list);
  const auto* found = std::get_if<Unordered>(&shown);
  if (found != nullptr && found->marks.size() > most_marks) {
    return Obstacle{"more than two variables mark an item", rules.variables[found->marks.back()].span};
  }
  rules = std::move(unified);
  return shown;
}

// Gives the range that the type is narrowed to. A lower bound that a move could pass stays as the type has it.
std::optional<Interval> narrow(Rules& rules, Slot list) {
  const lang::Bounds declared = rules.variables[list].type.items;
  const Interval typed = numbers_in(declared), starting = starting_items(rules, list);
  const auto is_plain = [](const std::optional<Expr>& bound) { return !bound || bound->op == Op::number; };
  if (!is_plain(declared.low) || !is_plain(declared.high) || starting.high >= typed.high) return std::nullopt;
  for (const Int low : {std::max(starting.low, typed.low), typed.low, Int{0}}) {
    if (low < typed.low || low > std::max(starting.low, typed.low) || !is_few({low, starting.high})) continue;
    rules.variables[list].type.items = {make_number(low), make_number(starting.high)};
    const Intervals intervals(rules);
    if (intervals.keeps_high(list) && (low == typed.low || intervals.keeps_low(list)))
      return Interval{low, starting.high};
  }
  rules.variables[list].type.items = declared;
  return std::nullopt;
}

Expr items_fit(const Expr& list, Interval range) {
  const auto fits = [&](const Expr& item) {
    return conjoin({make_node(Op::greater_equal, item, range.low), make_node(Op::less_equal, item, range.high)});
  };
  return make_node(Op::all, make_comprehension(list, fits));
}

// After the sort a mark is at the first item of its value, or at the next where an earlier mark is there.
lang::Symmetry sorting_map(const Rules& rules, const Unordered& list) {
  const Expr whole = make_variable(rules, list.list);
  Statement all = make_assignment(whole, make_node(Op::sort, whole));
  for (const Slot slot : list.marks) {
    const Expr mark = make_variable(rules, slot), item = make_node(Op::index, whole, mark);
    const auto is_less = [&](const Expr& other) { return make_node(Op::less, other, item); };
    Expr place = make_node(Op::count, make_comprehension(whole, is_less));
    if (slot != list.marks[0]) {
      const Expr first = make_variable(rules, list.marks[0]);
      const Expr follows = conjoin({make_node(Op::greater_equal, first, 0), make_node(Op::not_equal, first, mark),
                                    make_node(Op::equal, make_node(Op::index, whole, first), item)});
      place = make_operation(Op::add, {std::move(place), follows});
    }
    all.targets.push_back(mark);
    all.values.push_back(make_operation(Op::choose, {make_node(Op::less, mark, 0), mark, std::move(place)}));
  }
  all.span = rules.variables[list.list].span;
  return {.body = {all}, .span = all.span};
}

}  // namespace

std::vector<Int> values_of(const lang::Type& type) {
  std::set<Int> values(type.choices.begin(), type.choices.end());
  const Interval range = numbers_in(type.items);
  for (Int value = range.low; is_few(range) && value <= range.high; ++value) values.insert(value);
  return std::ssize(values) <= most_values ? std::vector(values.begin(), values.end()) : std::vector<Int>{};
}

Interval starting_items(const Rules& rules, Slot list) {
  std::optional<Interval> all;
  const auto add = [&](Interval range) { all = hull(all.value_or(range), range); };
  if (rules.variables[list].initial) add(Intervals(rules).of(*rules.variables[list].initial));
  for_each_statement(rules.contest.value_or(Block{}), [&](const Statement& statement) {
    for (const lang::Reading& reading : statement.readings) {
      if (reading.slot == list) add(numbers_in(reading.type.items));
    }
  });
  return all.value_or(Interval{});
}

Expr narrow_items(Rules& rules, Slot list) {
  const std::optional<Interval> range = rules.variables[list].type.choices.empty() ? narrow(rules, list) : std::nullopt;
  return range ? items_fit(make_variable(rules, list), *range) : make_truth(true);
}

PassResult small_items_pass(const Rules& old) {
  const Slots lists = changing_flat_lists(old);
  if (lists.empty()) return {};
  Rules rules = simplified_rules(old);
  Draft draft(old);
  std::vector<Expr> conditions;
  std::vector<std::string> bounds;
  for (const Slot list : lists) {
    const lang::Variable& variable = old.variables[list];
    if (!variable.type.choices.empty()) continue;
    const std::optional<Interval> range = narrow(rules, list);
    if (Rules unified = rules; !range || is_blocked(show_bag(unified, list))) continue;
    draft.rules.variables[list].type.items = rules.variables[list].type.items;
    conditions.push_back(items_fit(make_variable(old, list), *range));
    bounds.push_back(fmt::format("the items of `{}` stay within {}..{}", variable.name, range->low, range->high));
    if (!draft.drop_hints_about({list})) return {};
  }
  if (conditions.empty()) return {};
  Reduction reduction = std::move(draft).finish(join(bounds, "; "));
  reduction.condition = conjoin(conditions);
  reduction.origins = same_moves(old);
  return reduction;
}

PassResult picks_pass(const Rules& old) {
  bool searches = false;
  for_each_node(old, [&](const Expr& node) { searches |= node.callee == "index"; });
  for (const Slot list : searches ? changing_lists(old) : Slots{}) {
    Draft draft(simplified_rules(old));
    const auto shown = show_bag(draft.rules, list);
    if (is_blocked(shown) || std::get<Unordered>(shown).keeps_arguments || !draft.drop_hints_about({list})) continue;
    return std::move(draft).finish("any item of " + quoted_name(old, list) + " stands for the first of its value");
  }
  return {};
}

PassResult counts_pass(const Rules& old) {
  PassResult result;
  for (const Slot list : changing_flat_lists(old)) {
    Rules rules = simplified_rules(old);
    const std::vector<Int> values = values_of(rules.variables[list].type);
    if (values.empty()) continue;
    const auto shown = show_bag(rules, list);
    const auto* bag = std::get_if<Unordered>(&shown);
    PassResult made = bag != nullptr ? count_values(rules, *bag, values) : std::get<Obstacle>(shown);
    if (auto* reduction = std::get_if<Reduction>(&made)) {
      // A list with fewer items than values, and which cannot grow, is smaller as it is.
      const bool may_grow = is_ever_rebuilt(rules, list) && !is_only_rearranged(rules, list);
      reduction->suits = [=, place = list - rules.first_state](const eval::Instance&, const eval::Position& start,
                                                               Quantity) {
        return may_grow || start.state[place].size() >= values.size();
      };
      return made;
    }
    if (is_nothing(result)) result = std::move(made);
  }
  return result;
}

PassResult sorting_pass(const Rules& old) {
  const Slots lists = changing_lists(old);
  if (lists.empty() || !old.symmetries.empty()) return {};
  Rules rules = simplified_rules(old);
  PassResult blocked;
  std::vector<Unordered> bags;
  for (const Slot list : lists) {
    auto shown = show_bag(rules, list);
    if (auto* bag = std::get_if<Unordered>(&shown)) bags.push_back(std::move(*bag));
    if (is_blocked(shown) && is_nothing(blocked)) blocked = std::get<Obstacle>(shown);
  }
  if (bags.empty()) return blocked;
  Draft draft(rules);
  draft.rules.measure.reset();
  std::vector<Expr> conditions;
  std::vector<std::string> names;
  for (const Unordered& bag : bags) {
    draft.rules.symmetries.push_back(sorting_map(rules, bag));
    for (const Slot mark : bag.marks) draft.set_image(mark, index_in(rules, bag, mark));
    conditions.push_back(marks_are_valid(rules, bag));
    names.push_back(quoted_name(rules, bag.list));
  }
  Reduction reduction =
      std::move(draft).finish("positions that differ only in the order of " + join(names, " or ") + " count as one");
  reduction.condition = conjoin(conditions);
  return reduction;
}

}  // namespace backsolve::reduce
