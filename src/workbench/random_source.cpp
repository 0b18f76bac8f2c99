#include "workbench/random_source.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/arithmetic.hpp"

namespace backsolve::workbench {
namespace {

constexpr Int items_in_an_input = 4'000'000;
constexpr Int open_end = 1'000'000'000;  // how far a range with no end is taken
constexpr Int open_length = 1000;
constexpr Int most_repeats = 1000;
constexpr int patient_attempts = 50;  // after these, numbers and lengths shrink, since small ones meet more constraints

enum class Pattern : std::uint8_t {
  constant,
  few_values,
  ascending,
  descending,
  palindrome,
  distinct,
  unequal_neighbours,
  one_marker,  // one value appears once, most often at an end
  balanced,    // two values, nested like brackets
  uniform,
};

Int clamped(Wide number, eval::Range range) {
  return static_cast<Int>(std::clamp<Wide>(number, range.low, range.high));
}

// A number of the range other than `avoided`, where there is one.
Int other_than(Dice& dice, eval::Range range, Int avoided) {
  if (range.low == range.high) return avoided;
  const Int number = dice.between(range.low, range.high - 1);
  return number < avoided ? number : number + 1;
}

void place_marker(Dice& dice, eval::Range range, std::vector<Int>& items) {
  const Int marker = dice.between(range.low, range.high);
  for (Int& item : items) item = other_than(dice, range, marker);
  const std::size_t anywhere = dice.below(items.size());
  items[std::array{items.size() - 1, items.size() - 1, std::size_t{0}, anywhere}[dice.below(4)]] = marker;
}

void nest_brackets(Dice& dice, eval::Range range, std::vector<Int>& items) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const bool opens = depth == 0 || (depth < items.size() - i && dice.one_in(2));
    items[i] = opens ? range.low : range.high;
    depth = opens ? depth + 1 : depth - 1;
  }
}

// Listed characters are drawn as indices.
Value spelt(std::vector<Int> items, const eval::Domain& domain) {
  if (!domain.choices.empty()) {
    for (Int& item : items) item = domain.choices[static_cast<std::size_t>(item)];
  }
  return Value::list_of(std::move(items));
}

}  // namespace

Int RandomSource::eased(Int most, Int least) const {
  const int steps = std::max(0, setbacks_ - patient_attempts);
  return steps == 0 ? most : std::min(most, std::max(least, std::min<Int>(most / 2, 1 << 16) >> (steps / 4)));
}

eval::Range RandomSource::window(const eval::Domain& domain) const {
  if (!domain.choices.empty()) return {0, static_cast<Int>(domain.choices.size()) - 1};
  eval::Range range = domain.items;
  const Wide centre = simplest(range);
  if (range.low == eval::Range{}.low) range.low = clamped(centre - open_end, range);
  if (range.high == eval::Range{}.high) range.high = clamped(centre + open_end, range);
  const Int reach = eased(recipe_.reach, 6);
  return {clamped(centre - reach, range), clamped(centre + reach, range)};
}

// Boundaries between outcomes tend to lie where one number is close to another, or to a sum or multiple of others.
std::optional<Int> RandomSource::relative(eval::Range range) {
  if (recent_.empty()) return std::nullopt;
  const Wide left = recent_[dice_.below(recent_.size())];
  const Wide right = recent_[dice_.below(recent_.size())];
  const Wide factor = dice_.between(2, 4);
  const Wide wrap = factor << 31;  // invisible in 32 bits, or nearly
  const Wide base = std::array{
      left, left, left, left + right, left - right, left * factor, left / factor, left + wrap}[dice_.below(8)];
  const Wide number = base + (dice_.one_in(3) ? 0 : dice_.between(-2, 2));
  return number == clamped(number, range) ? std::optional(static_cast<Int>(number)) : std::nullopt;
}

Int RandomSource::corner(eval::Range range) {
  const Int power = Int{1} << (dice_.one_in(2) ? dice_.between(31, 32) : dice_.between(1, 62));
  const Int base = std::array{range.low, range.low, range.high, range.high, simplest(range), power}[dice_.below(6)];
  return clamped(Wide{base} + (dice_.one_in(2) ? 0 : dice_.between(-2, 2)), range);
}

Int RandomSource::number(eval::Range range) {
  const Lean lean = dice_.one_in(setbacks_ > 0 ? 2 : 6) ? Lean::even : recipe_.lean;
  if (lean == Lean::greatest) return clamped(Wide{range.high} - (dice_.one_in(2) ? 0 : dice_.between(0, 3)), range);
  if (const std::optional<Int> near = dice_.one_in(3) ? relative(range) : std::nullopt) return *near;
  if (lean == Lean::corners || dice_.one_in(10)) return corner(range);
  if (lean == Lean::even) return dice_.between(range.low, range.high);
  const Int centre = simplest(range);
  const bool is_below = range.high == centre || (range.low < centre && dice_.one_in(2));
  return is_below ? centre - dice_.any_magnitude(centre - range.low)
                  : centre + dice_.any_magnitude(range.high - centre);
}

Int RandomSource::length(eval::Range lengths, Int room) {
  if (lengths.low == lengths.high) return lengths.low;
  if (lengths.high == eval::Range{}.high) room = std::min(room, open_length);
  const Int most = clamped(std::min<Wide>(room, Wide{simplest(lengths)} + eased(recipe_.size, 3)), lengths);
  if (recipe_.lean == Lean::greatest && setbacks_ < patient_attempts / 2) return most;
  const Int least = clamped(0, {lengths.low, most});
  if (recipe_.lean == Lean::corners && dice_.one_in(2)) return dice_.one_in(2) ? least : most;
  return recipe_.lean == Lean::any_magnitude ? least + dice_.any_magnitude(most - least) : dice_.between(least, most);
}

// A shuffle of the range that stops after `length` items, and keeps only the places that it has disturbed.
std::vector<Int> RandomSource::distinct_row(eval::Range range, std::size_t length) {
  std::vector<Int> items(length);
  std::unordered_map<Int, Int> moved;
  const auto at = [&moved](Int place) { return moved.try_emplace(place, place).first->second; };
  for (std::size_t i = 0; i < length; ++i) {
    const Int next = range.low + static_cast<Int>(i);
    const Int place = dice_.between(next, range.high);
    items[i] = at(place);
    const Int displaced = at(next);
    moved[place] = displaced;
  }
  return items;
}

std::vector<Int> RandomSource::row(eval::Range range, std::size_t length) {
  using enum Pattern;
  const bool is_plain = length < 2 || dice_.one_in(setbacks_ > 0 ? 10 : 2);
  const Pattern pattern = is_plain ? uniform : static_cast<Pattern>(dice_.below(static_cast<std::size_t>(uniform)));
  if (pattern == distinct && Wide{range.high} - range.low + 1 >= static_cast<Int>(length)) {
    return distinct_row(range, length);
  }
  std::vector<Int> items(length);
  const bool is_even = recipe_.lean == Lean::even || recipe_.lean == Lean::greatest;
  for (Int& item : items) item = is_even && length > 1 ? dice_.between(range.low, range.high) : number(range);
  if (pattern == constant) std::fill(items.begin(), items.end(), number(range));
  if (pattern == ascending || pattern == descending) std::sort(items.begin(), items.end());
  if (pattern == descending) std::reverse(items.begin(), items.end());
  if (pattern == one_marker || (pattern == distinct && dice_.one_in(2))) place_marker(dice_, range, items);
  if (pattern == balanced) nest_brackets(dice_, range, items);
  for (std::size_t i = 1; i < length; ++i) {
    if (pattern == few_values && i > 2) items[i] = items[dice_.below(3)];
    if (pattern == palindrome) items[length - i] = items[i - 1];
    if (pattern == unequal_neighbours) items[i] = other_than(dice_, range, items[i - 1]);
  }
  return items;
}

Value RandomSource::list(const eval::Domain& domain, std::size_t level, Int room) {
  const Int count = length(domain.lengths[level], room);
  if (count == 0) return Value::empty_list();
  if (level + 1 == domain.lengths.size()) return spelt(row(window(domain), static_cast<std::size_t>(count)), domain);
  Value rows = Value::empty_list();
  for (Int i = 0; i < count; ++i) rows.push_back(list(domain, level + 1, room / count));
  return rows;
}

Value RandomSource::distinct_list(const eval::Domain& domain, Int room) {
  const Int count = length(domain.lengths[0], room);
  if (count == 0) return Value::empty_list();
  eval::Range range = window(domain);
  if (domain.choices.empty() && Wide{range.high} - range.low + 1 < count) {
    range.high = clamped(Wide{range.low} + count, domain.items);
    range.low = clamped(Wide{range.high} - count, domain.items);
  }
  if (domain.lengths.size() == 1) {
    std::vector<Int> items = distinct_row(range, static_cast<std::size_t>(count));
    if (dice_.one_in(5)) std::sort(items.begin(), items.end());
    if (dice_.one_in(2)) std::reverse(items.begin(), items.end());
    return spelt(std::move(items), domain);
  }
  // Rows are drawn until enough differ. After a run of repeats they are drawn evenly, from ever more of their type.
  RandomSource wider(dice_.roll(), recipe_);
  std::set<Value> seen;
  Value rows = Value::empty_list();
  for (std::size_t repeats = 0; static_cast<Int>(rows.size()) < count;) {
    const Value next = wider.list(domain, 1, repeats > 20 ? items_in_an_input : room / count);
    if (seen.insert(next).second) {
      rows.push_back(next);
    } else if (++repeats % 20 == 0) {
      const auto doubled = [](Int most) { return most > unlimited / 4 ? unlimited : 2 * most + 1; };
      wider.recipe_ = {.reach = doubled(wider.recipe_.reach), .size = std::min<Int>(doubled(wider.recipe_.size), 32)};
    }
  }
  return rows;
}

std::optional<Value> RandomSource::plan_tree(eval::Range vertices) {
  const auto count = static_cast<std::size_t>(vertices.high - vertices.low + 1);
  std::vector<Int> labels(count);
  for (std::size_t i = 0; i < count; ++i) labels[i] = vertices.low + static_cast<Int>(i);
  const bool is_tidy = dice_.one_in(setbacks_ > 0 ? 2 : 5);  // parents come first, and have the lower numbers
  if (!is_tidy) dice_.shuffle(labels);
  const std::size_t form = dice_.below(7);
  std::vector<Value> edges;
  for (std::size_t child = 1; child < count; ++child) {
    const std::size_t any = dice_.below(child);
    // A path, a star, a binary tree, a deep tree and a broom; or any parent.
    const std::array<std::size_t, 7> parents{
        child - 1, 0, (child - 1) / 2, child - 1 - any % 3, std::min(child - 1, count / 2), any, any};
    std::vector<Int> ends{labels[parents[form]], labels[child]};
    if (!is_tidy) dice_.shuffle(ends);
    edges.push_back(Value::list_of(std::move(ends)));
  }
  if (!is_tidy) dice_.shuffle(edges);
  return Value::list_of(std::move(edges));
}

Value RandomSource::draw(const Request& request) {
  setbacks_ = request.setbacks;
  const eval::Domain& domain = request.domain;
  const Int room = std::min(items_in_an_input / request.share, request.total_left.value_or(unlimited));
  const lang::Structure structure = request.reading.type.structure;
  if (structure == lang::Structure::tree) return *plan_tree(domain.items);
  if (structure != lang::Structure::plain) return distinct_list(domain, room);
  if (!domain.lengths.empty()) return list(domain, 0, room);
  if (!domain.choices.empty()) return domain.choices[dice_.below(domain.choices.size())];
  if (request.use == Use::tests) {
    const Int most = domain.items.high == eval::Range{}.high ? most_repeats : items_in_an_input / 4;
    return clamped(eased(std::min(recipe_.tests, most), 1), domain.items);
  }
  if (request.use == Use::size) return length(domain.items, std::min(room, items_in_an_input / 4));
  if (recent_.size() == 3) recent_.erase(recent_.begin());
  const Int next = number(window(domain));
  return recent_.emplace_back(next);
}

bool RandomSource::wants_round(std::size_t rounds_done) {
  return static_cast<Int>(rounds_done) < std::min(recipe_.tests, most_repeats);
}

}  // namespace backsolve::workbench
