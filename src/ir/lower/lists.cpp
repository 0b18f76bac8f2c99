#include "ir/lower/lists.hpp"

#include <algorithm>

#include "ir/intervals.hpp"

namespace backsolve::ir {
namespace {

constexpr std::size_t longest_chain = 4;  // a constant list up to this long is read by `select`s, not by a `load`
constexpr std::size_t most_items_scanned = 4096;
constexpr std::size_t most_indices = 3;
constexpr std::size_t highest_choice = 1024;

// Whether the list and those inside it have no more items than `allowance`, from which they are taken.
bool is_within(const Value& list, std::size_t& allowance) {
  if (list.size() > allowance) return false;
  allowance -= list.size();
  for (std::size_t i = 0; list.holds_lists() && i < list.size(); ++i) {
    if (!is_within(list.list_at(i), allowance)) return false;
  }
  return true;
}

Interval range_in(const ConstantTable& table) {
  std::size_t allowance = most_items_scanned;
  if (table.range.is_bounded() && !is_within(table.items, allowance)) return table.range;
  const Interval range = interval_of(table.items);
  return range.low <= range.high ? range : Interval{0, 0};
}

bool is_same(const Symbolic& left, const Symbolic& right) {
  if (const Entries* entries = as<Entries>(left)) return entries == as<Entries>(right);
  const Stored* stored = as<Stored>(left);
  return stored != nullptr && stored == as<Stored>(right);
}

std::size_t height_of(const Symbolic& list) {
  const Conditional* choice = as<Conditional>(list);
  return choice != nullptr ? choice->height : 0;
}

}  // namespace

List list_of(Entries entries) {
  std::erase_if(entries, [](const Entry& entry) { return entry.present == zero; });
  return std::make_shared<const Entries>(std::move(entries));
}

bool is_dense(const Entries& entries) {
  return std::all_of(entries.begin(), entries.end(), [](const Entry& entry) { return entry.present == one; });
}

Symbolic placeholder(int depth) { return depth <= 0 ? Symbolic{zero} : Symbolic{list_of({})}; }

Symbolic Lists::constant(ConstantTable table, int depth) {
  if (!table.items.is_list()) return terms_.constant(table.items.number());
  const Value items = table.items;
  return std::make_shared<const Stored>(
      Stored{std::make_shared<const ConstantTable>(std::move(table)), {}, items, depth});
}

Term Lists::number(const Symbolic& value) const {
  const Term* term = std::get_if<Term>(&value);
  if (term == nullptr) trace_.refuse("reads an item of a list that is always empty");
  return *term;
}

std::size_t Lists::table_of(const Stored& stored) {
  const std::vector<ConstantTable>& tables = terms_.tables();
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (tables[i].items.is_same(stored.table->items)) return i;
  }
  return terms_.table({stored.table->name, stored.table->items, range_in(*stored.table)});
}

std::size_t Lists::most_items(Term length) {
  const bool is_known = terms_.constant_of(length).has_value();
  const auto most = count_up_to({1, terms_.range(length).high}, is_known ? greatest_int : longest_uncertain_list);
  if (!most) trace_.refuse("walks a list whose length has no small bound");
  trace_.step(*most);
  return *most;
}

List Lists::with_length(std::vector<Symbolic> items, Term length) {
  Entries entries;
  for (std::size_t i = 0; i < items.size(); ++i) {
    entries.push_back({terms_.less(count(i), length), std::move(items[i])});
  }
  return list_of(std::move(entries));
}

List Lists::spell_out(const Symbolic& list) {
  if (const List* entries = std::get_if<List>(&list)) {
    trace_.step((*entries)->size() / 8);
    return *entries;
  }
  if (const NumberRange* run = std::get_if<NumberRange>(&list)) return spell_out(*run);
  if (const Conditional* choice = as<Conditional>(list)) {
    const List then = spell_out(choice->then);
    return std::get<List>(merge(choice->condition, then, spell_out(choice->otherwise)));
  }
  const Stored* stored = as<Stored>(list);
  if (stored == nullptr) return list_of({});  // only an item of an empty list has the wrong depth
  const Term size = length(list);
  std::vector<Symbolic> items(most_items(size));
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = stored_item(*stored, count(i));
  return with_length(std::move(items), size);
}

// Over constants where there are not many more of those, and else over offsets from the low end.
List Lists::spell_out(const NumberRange& run) {
  trace_.note_index(run.low);
  trace_.note_index(run.high);
  const Term size = length(NumberRange{run.low, run.high});
  const Interval all{terms_.range(run.low).low, terms_.range(run.high).high};
  const std::size_t offsets = most_items(size);
  const auto constants = terms_.constant_of(size) ? std::nullopt : count_up_to(all, 2 * offsets);
  const Term first = constants ? terms_.constant(all.low) : run.low;
  Entries entries;
  for (std::size_t i = 0; i < constants.value_or(offsets); ++i) {
    const Term value = terms_.add(first, count(i));
    const Term above = terms_.less_equal(run.low, value);
    Term present = terms_.both(above, terms_.less_equal(value, run.high));
    if (run.only_divisors) present = terms_.both(present, terms_.negation(terms_.make(Op::modulo, run.high, value)));
    entries.push_back({present, value});
  }
  return list_of(std::move(entries));
}

// How many items come before each entry, and then how many there are.
std::vector<Term> Lists::places_of(const Entries& entries) {
  trace_.step(entries.size());
  std::vector<Term> places{zero};
  for (const Entry& entry : entries) {
    if (entry.present != one) trace_.step(places.size() / 8);
    places.push_back(terms_.add(places.back(), entry.present));
  }
  return places;
}

Term Lists::length(const Symbolic& list) {
  if (const NumberRange* run = std::get_if<NumberRange>(&list); run != nullptr && !run->only_divisors) {
    return terms_.make(Op::max, terms_.add(terms_.subtract(run->high, run->low), one), zero);
  }
  if (const Conditional* choice = as<Conditional>(list)) {
    trace_.step();
    const Term then = length(choice->then);
    return terms_.select(choice->condition, then, length(choice->otherwise));
  }
  if (const Stored* stored = as<Stored>(list)) {
    if (stored->known) return count(stored->known->size());
    const Interval lengths = lengths_in(stored->table->items, stored->indices.size());
    if (is_point(lengths)) return terms_.constant(lengths.low);
    return terms_.make(Op::length, stored->indices, static_cast<Int>(table_of(*stored)));
  }
  const List entries = spell_out(list);
  return is_dense(*entries) ? count(entries->size()) : places_of(*entries).back();
}

void Lists::check_index(const Symbolic& list, Term index) {
  trace_.require_inside(index, zero, terms_.subtract(length(list), one));
}

Symbolic Lists::stored_item(const Stored& stored, Term index) {
  const std::optional<Int> place = terms_.constant_of(index);
  std::optional<Value> known;
  if (stored.known && place) {
    if (static_cast<std::size_t>(*place) >= stored.known->size()) return placeholder(stored.depth - 1);
    known = stored.known->at(static_cast<std::size_t>(*place));
    if (!known->is_list()) return terms_.constant(known->number());
  }
  Stored inner{stored.table, stored.indices, known, stored.depth - 1};
  inner.indices.push_back(index);
  if (!known && inner.depth <= 0) return terms_.make(Op::load, inner.indices, static_cast<Int>(table_of(stored)));
  if (inner.indices.size() < most_indices) return std::make_shared<const Stored>(std::move(inner));
  if (!known) trace_.refuse("reads a table more than three deep");
  return constant({{}, *known, stored.table->range}, inner.depth);
}

// `places` is empty for a dense list.
Symbolic Lists::entry_at(const Entries& entries, const std::vector<Term>& places, Term index, int depth) {
  trace_.step(entries.size());
  std::optional<Symbolic> result;
  for (std::size_t i = entries.size(); i-- > 0;) {
    const Term here = terms_.both(entries[i].present, terms_.equal(index, places.empty() ? count(i) : places[i]));
    if (here != zero) result = result ? merge(here, entries[i].value, *result) : entries[i].value;
  }
  return result ? *result : entries.empty() ? placeholder(depth) : entries.back().value;
}

Symbolic Lists::item(const Symbolic& list, Term index, int depth) {
  if (const NumberRange* run = std::get_if<NumberRange>(&list); run != nullptr && !run->only_divisors) {
    return terms_.add(run->low, index);
  }
  if (const Conditional* choice = as<Conditional>(list)) {
    trace_.step();
    const Symbolic then = item(choice->then, index, depth);
    return merge(choice->condition, then, item(choice->otherwise, index, depth));
  }
  const std::optional<Int> place = terms_.constant_of(index);
  const Stored* stored = as<Stored>(list);
  if (stored != nullptr && (place || !stored->known || stored->depth > 1 || stored->known->size() > longest_chain)) {
    return stored_item(*stored, index);
  }
  const List entries = spell_out(list);
  const bool dense = is_dense(*entries);
  if (dense && place && static_cast<std::size_t>(*place) < entries->size()) {
    return (*entries)[static_cast<std::size_t>(*place)].value;
  }
  const std::optional<Value> known = value_of(list);
  if (known && entries->size() > longest_chain) return item(constant({{}, *known, {}}, depth + 1), index, depth);
  if (!known) trace_.note_index(index);
  return entry_at(*entries, dense ? std::vector<Term>{} : places_of(*entries), index, depth);
}

std::vector<Symbolic> Lists::leading(const Symbolic& list, std::size_t count) {
  const List entries = spell_out(list);
  const bool dense = is_dense(*entries);
  const std::vector<Term> places = dense ? std::vector<Term>{} : places_of(*entries);
  std::vector<Symbolic> items;
  for (std::size_t i = 0; i < std::min(count, entries->size()); ++i) {
    items.push_back(dense ? (*entries)[i].value : entry_at(*entries, places, this->count(i), 0));
  }
  return items;
}

std::optional<Value> Lists::value_of(const Symbolic& value) {
  if (const Term* term = std::get_if<Term>(&value)) return terms_.constant_of(*term);
  if (const Stored* stored = as<Stored>(value)) return stored->known;
  const Entries* entries = as<Entries>(value);
  if (entries == nullptr) return std::nullopt;
  Value list = Value::empty_list();
  for (const Entry& entry : *entries) {
    const std::optional<Value> known = entry.present == one ? value_of(entry.value) : std::nullopt;
    if (!known) return std::nullopt;
    list.push_back(*known);
  }
  return list;
}

Symbolic Lists::merge(Term condition, const Symbolic& then, const Symbolic& otherwise) {
  if (condition == one || is_same(then, otherwise)) return then;
  if (condition == zero) return otherwise;
  const Term* first = std::get_if<Term>(&then);
  const Term* second = std::get_if<Term>(&otherwise);
  if (first != nullptr && second != nullptr) return terms_.select(condition, *first, *second);
  // A number meets a list only where it is a local that has not been set.
  if (first != nullptr || second != nullptr) return first != nullptr ? otherwise : then;

  const auto is_short = [this](const Symbolic& list) {
    return std::holds_alternative<List>(list) || terms_.range(length(list)).high <= Int{longest_uncertain_list};
  };
  const bool has_entries = std::holds_alternative<List>(then) || std::holds_alternative<List>(otherwise);
  if (!has_entries || !is_short(then) || !is_short(otherwise)) {
    const std::size_t height = 1 + std::max(height_of(then), height_of(otherwise));
    if (height > highest_choice) trace_.refuse("chooses among too many lists");
    return std::make_shared<const Conditional>(Conditional{condition, then, otherwise, height});
  }
  const List left = spell_out(then);
  const List right = spell_out(otherwise);
  Entries entries(std::max(left->size(), right->size()));
  trace_.step(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry a = i < left->size() ? (*left)[i] : Entry{zero, (*right)[i].value};
    const Entry b = i < right->size() ? (*right)[i] : Entry{zero, a.value};
    entries[i] = {terms_.select(condition, a.present, b.present), merge(condition, a.value, b.value)};
  }
  return list_of(std::move(entries));
}

}  // namespace backsolve::ir
