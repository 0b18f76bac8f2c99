#include "formula/learn/check/sampler.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "eval/interpreter.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr Int short_length = 3;
constexpr Int longest_drawn = 4096;
constexpr Int largest_drawn = Int{1} << 40;

void add_size(const Value& value, bool is_number, Start& start) {
  if (value.is_list()) {
    start.size.length = std::max(start.size.length, static_cast<Int>(value.size()));
    start.weight += static_cast<Int>(value.size());
    for (std::size_t index = 0; index < value.size(); ++index) add_size(value.at(index), is_number, start);
  } else if (is_number) {
    const Int magnitude = std::abs(std::clamp(value.number(), -largest_drawn, largest_drawn));
    start.size.magnitude = std::max(start.size.magnitude, magnitude);
    start.weight += magnitude;
  }
}

Int chosen(Choose choose, const Choice& choice) {
  return std::max(choice.range.low, std::min(choose(choice), choice.range.high));
}

}  // namespace

bool is_smaller(const Start& left, const Start& right) {
  return std::tie(left.weight, left.given.values, left.given.turn) <
         std::tie(right.weight, right.given.values, right.given.turn);
}

StartSampler::StartSampler(const Context& context, const Scope& scope)
    : context_(context), scope_(scope), frame_(eval::constants_of(context.rules, context.budget)) {
  const lang::Rules& rules = *context.rules;
  characters_ = literals_of(rules, lang::Flavour::character, frame_);
  for (const char other : std::string_view("abcdefghijklmnopqrstuvwxyz")) {
    if (std::find(characters_.begin(), characters_.end(), other) == characters_.end()) characters_.push_back(other);
  }
  frame_.resize(rules.first_local);
  setters_ = free_length_setters(rules, scope);
  if (!is_true(scope.given)) given_.emplace(rules, scope.given);
}

// By its type, and by a part of the scope's condition such as `len(a) >= 13`.
eval::Range StartSampler::lengths_allowed(lang::Slot slot, std::size_t level) const {
  eval::Range lengths = range_of(context_.rules->variables[slot].type.dimensions[level].length);
  for (const lang::Expr* part : conjuncts(scope_.given)) {
    const bool is_bound = level == 0 && part->op == lang::Op::greater_equal && part->operands[0].op == lang::Op::len &&
                          is_variable(part->operands[0].operands[0], slot);
    if (is_bound) lengths.low = std::max(lengths.low, literal_of(part->operands[1]).value_or(0));
  }
  const lang::Expr size = make_operation(lang::Op::len, {make_variable(*context_.rules, slot)});
  const std::optional<Value> forced = level == 0 ? forced_value(size, slot) : std::nullopt;
  return forced ? eval::Range{forced->number(), forced->number()} : lengths;
}

eval::Range StartSampler::range_of(const lang::Bounds& bounds) const {
  const auto value = [&](const std::optional<lang::Expr>& bound, Int open) {
    const auto number = bound ? evaluate_exactly(*context_.rules, *bound, {frame_}, context_.budget) : std::nullopt;
    return std::clamp(number.value_or(open).number(), -largest_drawn, largest_drawn);
  };
  return {value(bounds.low, -largest_drawn), value(bounds.high, largest_drawn)};
}

// Within `magnitude` of the number of the range that is nearest to 0.
Int StartSampler::draw_in(eval::Range range, Int magnitude) {
  if (range.low >= range.high) return range.low;
  const Int centre = std::clamp<Int>(0, range.low, range.high);
  return rng_.between(std::max(range.low, centre - magnitude), std::min(range.high, centre + magnitude));
}

bool StartSampler::sets_length(lang::Slot slot) const {
  return std::find(setters_.begin(), setters_.end(), slot) != setters_.end();
}

const std::vector<Int>& StartSampler::choices_of(const lang::Type& type) const {
  const bool is_any_character = type.flavour == lang::Flavour::character && !type.items.low;
  return type.choices.empty() && is_any_character ? characters_ : type.choices;
}

Int StartSampler::draw_item(const lang::Type& type, Int magnitude) {
  const std::vector<Int>& choices = choices_of(type);
  if (choices.empty()) return draw_in(range_of(type.items), magnitude);
  const Int last = static_cast<Int>(choices.size()) - 1;
  return choices[static_cast<std::size_t>(rng_.between(0, std::min(last, magnitude)))];
}

// Independent items alone would seldom be equal, in order or symmetric, which is where formulas have their cases.
Value StartSampler::draw_flat(const lang::Type& type, Int length, Int magnitude) {
  std::vector<Int> items;
  const Int style = rng_.between(0, 7);
  const std::vector<Int> few{draw_item(type, magnitude), draw_item(type, style == 0 ? 1 : magnitude)};
  for (Int index = 0; index < length; ++index) {
    if (style <= 1) {
      items.push_back(rng_.one_in(style == 0 ? 4 : 2) ? few[0] : few[1]);
    } else {
      items.push_back(draw_item(type, style <= 3 ? rng_.between(0, magnitude) : magnitude));
    }
  }
  if (style == 4 && length <= magnitude && type.flavour == lang::Flavour::integer && rng_.one_in(2)) {
    std::iota(items.begin(), items.end(), rng_.between(0, 1));
    rng_.shuffle(items);
  }
  if (rng_.one_in(8)) std::sort(items.begin(), items.end());
  if (rng_.one_in(6)) std::copy_n(items.begin(), items.size() / 2, items.rbegin());
  return Value::list_of(std::move(items));
}

Value StartSampler::draw_list(lang::Slot slot, std::size_t level, Int length, Int magnitude) {
  const lang::Type& type = context_.rules->variables[slot].type;
  const eval::Range lengths = lengths_allowed(slot, level);
  // Where no list is short, lengths count from the least that there is.
  const Int wanted = level == 0 ? length + std::max<Int>(lengths.low - short_length, 0) : rng_.between(0, length);
  const Int count = std::clamp<Int>(std::max(lengths.low, std::min(wanted, lengths.high)), 0, longest_drawn);
  if (scope_.tree == slot) return random_tree(scope_.tree_form, count, rng_);
  if (level + 1 == type.dimensions.size()) return draw_flat(type, count, magnitude);
  Value rows = Value::empty_list();
  for (Int index = 0; index < count; ++index) {
    context_.budget.check();
    rows.push_back(draw_list(slot, level + 1, length, magnitude));
  }
  return rows;
}

// Two lists that are drawn apart seldom share more than an item or two. So one may take most of an earlier one's.
Value StartSampler::echoing(lang::Slot slot, Value list) {
  const std::vector<lang::Variable>& variables = context_.rules->variables;
  for (const lang::Slot earlier : free_lists(*context_.rules, scope_)) {
    if (earlier >= slot || scope_.tree || variables[earlier].shape.depth != variables[slot].shape.depth ||
        variables[earlier].shape.flavour != variables[slot].shape.flavour || !rng_.one_in(4)) {
      continue;
    }
    for (std::size_t index = 0; index < std::min(list.size(), frame_[earlier].size()); ++index) {
      if (!rng_.one_in(5)) list.set(index, frame_[earlier].at(index));
    }
  }
  return list;
}

// By a part of the scope's condition that equates the term with something that reads only variables before `end`, as
// chance seldom does.
std::optional<Value> StartSampler::forced_value(const lang::Expr& term, lang::Slot end) const {
  for (const lang::Expr* part : conjuncts(scope_.given)) {
    if (part->op != lang::Op::equal || part->operands[0] != term) continue;
    const reduce::Slots read = reduce::free_slots(part->operands[1]);
    if (read.empty() || *read.rbegin() >= end) continue;
    return evaluate_exactly(*context_.rules, part->operands[1], {frame_}, context_.budget);
  }
  return std::nullopt;
}

// Where the scope says which items the list has, as of a permutation: those, in the order of the ones drawn.
Value StartSampler::with_forced_items(lang::Slot slot, Value list) {
  frame_[slot] = list;
  const auto items = forced_value(make_operation(lang::Op::sort, {make_variable(*context_.rules, slot)}), slot + 1);
  if (!items || items->size() != list.size()) return list;
  std::vector<std::size_t> places(list.size());
  std::iota(places.begin(), places.end(), 0);
  rng_.shuffle(places);
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return list.at(place); });
  for (std::size_t rank = 0; rank < places.size(); ++rank) list.set(places[rank], items->at(rank));
  return list;
}

// The variables go in order, since the type of one may read those before it.
eval::Given StartSampler::fill(FunctionRef<Value(lang::Slot)> free_value) {
  const lang::Rules& rules = *context_.rules;
  eval::Given given = scope_.fixed;
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    if (scope_.is_free(slot)) {
      const std::optional<Value> forced = forced_value(make_variable(rules, slot), slot);
      given.values[slot] = frame_[slot] = forced ? *forced : free_value(slot);
      continue;
    }
    const bool is_needed = !given.values[slot] && slot < rules.first_state;
    const auto value = is_needed ? evaluate_exactly(rules, *rules.variables[slot].initial, {frame_}, context_.budget)
                                 : given.values[slot];
    frame_[slot] = value.value_or(Value::empty_list());
  }
  return given;
}

std::optional<Start> StartSampler::draw(Int shortest, Size size) {
  // Any one of them may be the longest.
  const Int lengths = setters_.empty() ? std::ssize(free_lists(*context_.rules, scope_)) : std::ssize(setters_);
  Int before_longest = lengths > 1 ? rng_.between(0, lengths - 1) : 0;
  const bool are_all_long = lengths > 1 && rng_.one_in(4);
  const auto next_length = [&] {
    return rng_.between(before_longest-- == 0 || are_all_long ? shortest : 0, size.length);
  };
  eval::Given given = fill([&](lang::Slot slot) -> Value {
    const lang::Variable& variable = context_.rules->variables[slot];
    if (variable.shape.depth > 0) {
      return with_forced_items(slot, echoing(slot, draw_list(slot, 0, next_length(), size.magnitude)));
    }
    if (sets_length(slot)) return next_length();
    // A number with a low ceiling is often an index, and then all of its values matter.
    const eval::Range range = range_of(variable.type.items);
    const Int most = range.high <= size.length + 1 ? std::max(range.high, size.magnitude) : size.magnitude;
    const Int reach = std::min(most, std::max<Int>(range.high - range.low, 0));
    return draw_item(variable.type, rng_.one_in(2) ? reach : rng_.between(0, reach));
  });
  if (scope_.is_free(lang::turn_slot)) given.turn = static_cast<Player>(rng_.between(0, 1));
  return start_at(std::move(given));
}

// The items from `first` to before `last`, of `count`.
std::vector<Int> StartSampler::build_items(const lang::Type& type, Int first, Int last, Int count,
                                           Choose choose) const {
  const std::vector<Int>& choices = choices_of(type);
  const eval::Range range =
      choices.empty() ? range_of(type.items) : eval::Range{0, static_cast<Int>(choices.size()) - 1};
  std::vector<Int> items;
  for (Int index = first; index < last; ++index) {
    const Int number = chosen(choose, {Choice::Kind::item, range, index, count});
    items.push_back(choices.empty() ? number : choices[static_cast<std::size_t>(number)]);
  }
  return items;
}

Value StartSampler::build_list(lang::Slot slot, std::size_t level, Int index, Choose choose) {
  const lang::Type& type = context_.rules->variables[slot].type;
  const eval::Range lengths = lengths_allowed(slot, level);
  const Int count =
      chosen(choose, {level == 0 ? Choice::Kind::length : Choice::Kind::width,
                      {std::clamp<Int>(lengths.low, 0, longest_drawn), std::min(lengths.high, longest_drawn)},
                      index});
  if (scope_.tree == slot) {
    return tree_of_parents(scope_.tree_form, count, [&](Int node) {
      return chosen(choose, {Choice::Kind::item, {0, node - 1}, node - 1, count});
    });
  }
  if (level + 1 == type.dimensions.size()) return Value::list_of(build_items(type, 0, count, count, choose));
  Value rows = Value::empty_list();
  for (Int row = 0; row < count; ++row) {
    if (row % 16 == 15) context_.budget.check();
    rows.push_back(build_list(slot, level + 1, row, choose));
  }
  return rows;
}

eval::Given StartSampler::build(Choose choose) {
  const auto all_numbers =
      static_cast<Int>(scope_.free.size() - setters_.size() - free_lists(*context_.rules, scope_).size() -
                       (scope_.is_free(lang::turn_slot) ? 1 : 0));
  Int lengths = 0;
  Int numbers = 0;
  eval::Given given = fill([&](lang::Slot slot) -> Value {
    const lang::Type& type = context_.rules->variables[slot].type;
    if (!type.dimensions.empty()) return build_list(slot, 0, lengths++, choose);
    if (sets_length(slot)) {
      const eval::Range range = range_of(type.items);
      return chosen(choose, {Choice::Kind::length, {range.low, std::min(range.high, longest_drawn)}, lengths++});
    }
    ++numbers;
    return build_items(type, numbers - 1, numbers, all_numbers, choose)[0];
  });
  if (scope_.is_free(lang::turn_slot)) {
    given.turn = static_cast<Player>(chosen(choose, {Choice::Kind::item, {0, 1}, numbers, numbers + 1}));
  }
  return given;
}

std::vector<Int> StartSampler::lengths_of(const Start& start) const {
  std::vector<Int> lengths;
  for (const lang::Slot slot : setters_) lengths.push_back(start.given.values[slot]->number());
  for (const lang::Slot slot : free_lists(*context_.rules, scope_)) {
    lengths.push_back(static_cast<Int>(start.given.values[slot]->size()));
  }
  return lengths;
}

void StartSampler::measure(Start& start) const {
  for (const lang::Slot slot : scope_.free) {
    if (slot == lang::turn_slot) continue;
    const Value& value = *start.given.values[slot];
    if (!sets_length(slot)) {
      add_size(value, context_.rules->variables[slot].shape.flavour != lang::Flavour::character, start);
    } else {
      start.size.length = std::max(start.size.length, value.number());
      start.weight += value.number();
    }
  }
}

std::optional<Start> StartSampler::start_at(eval::Given given) {
  const lang::Rules& rules = *context_.rules;
  Start start{.given = std::move(given)};
  if (scope_.tree && !is_tree(*start.given.values[*scope_.tree], scope_.tree_form)) return std::nullopt;
  try {
    start.instance = lone_instance_ ? lone_instance_ : eval::instantiate(context_.rules, start.given, context_.budget);
    if (scope_.free.empty() || scope_.free[0] >= rules.first_state) lone_instance_ = start.instance;
    eval::Interpreter interpreter(start.instance, context_.budget);
    interpreter.complete(start.given, start.position);
    if (!interpreter.is_legal(start.position)) return std::nullopt;
  } catch (const Error& error) {
    // A value outside its type, or a default or a `legal if` that has no value here.
    if (error.fault != Fault::usage && error.fault != Fault::rules) throw;
    return std::nullopt;
  }
  if (given_ && !given_->holds(start.point(), context_.budget)) return std::nullopt;
  measure(start);
  return start;
}

std::optional<Start> StartSampler::start_like(const Start& like, const eval::Position& position) {
  eval::Given given = like.given;
  for (std::size_t index = 0; index < position.state.size(); ++index) {
    const auto slot = static_cast<lang::Slot>(context_.rules->first_state + index);
    if (scope_.is_free(slot)) given.values[slot] = position.state[index];
  }
  return start_at(std::move(given));
}

}  // namespace backsolve::formula
