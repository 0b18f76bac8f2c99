#include "proof/lists/guess/points.hpp"

#include <algorithm>

#include "ir/evaluator.hpp"

namespace backsolve::proof::lists {
namespace {

constexpr std::uint64_t evaluations_a_step = 4096;
constexpr Int most_walked_places = 1 << 12;

void check_walk(Int low, Int high) {
  if (Wide{high} - low > most_walked_places) throw Unsupported{"a fold over a long range"};
}

}  // namespace

void Point::set(const Theory& theory, const Unknown& unknown, const Value& value) {
  if (theory.terms[unknown.number].op == Op::variable && theory.symbol_of(unknown.number) == nullptr) {
    numbers[unknown.number] = value.is_list() ? static_cast<Int>(value.size()) : value.number();
  }
  for (std::size_t column = 0; column < unknown.columns.size(); ++column) {
    std::vector<Int>& items = lists[unknown.columns[column]] = {};
    for (std::size_t i = 0; i < value.size(); ++i) {
      items.push_back(value.holds_lists() ? value.list_at(i).int_at(column) : value.int_at(i));
    }
  }
  if (unknown.value.key) keyed[*unknown.value.key] = unknown.columns[0];
  if (unknown.cells) {
    key_lists[*unknown.cells] = unknown.keys;
    std::vector<Int> widths;
    std::vector<std::vector<Int>>& all = rows[*unknown.cells] = {};
    for (std::size_t i = 0; i < value.size(); ++i) {
      const Value row = value.at(i);
      widths.push_back(static_cast<Int>(row.size()));
      all.emplace_back();
      for (std::size_t column = 0; column < row.size(); ++column) all.back().push_back(row.int_at(column));
    }
    if (const std::optional<std::size_t> list = theory.lists[*unknown.cells].widths) lists[*list] = std::move(widths);
  }
  if (unknown.cells || unknown.value.key) give_keys();
}

void Point::give_keys() {
  std::map<std::vector<Int>, Int> keys;
  for (const auto& [key, list] : keyed) keys[lists[list]];
  for (const auto& [list, all] : rows) {
    for (const std::vector<Int>& row : all) keys[row];
  }
  for (Int next = 0; auto& [row, key] : keys) key = next++;
  for (const auto& [key, list] : keyed) numbers[key] = keys[lists[list]];
  for (const auto& [list, all] : rows) {
    std::vector<Int>& own = lists[key_lists[list]] = {};
    for (const std::vector<Int>& row : all) own.push_back(keys[row]);
  }
}

void PointEvaluator::move_to(const Point& point) {
  point_ = &point;
  places_.clear();
  ranked_.clear();
  point_stamp_ = ++place_stamp_;
}

Int PointEvaluator::operator()(Term term) {
  const std::size_t index = ir::index_of(term);
  while (known_.size() <= index) {
    is_open_.push_back(theory_.is_open(static_cast<Term>(known_.size())));
    known_.emplace_back();
  }
  if (known_[index].stamp == (is_open_[index] ? place_stamp_ : point_stamp_)) return known_[index].value;
  if (++steps_ % evaluations_a_step == 0) budget_.check();
  const Int value = compute(term);
  known_[index] = {is_open_[index] ? place_stamp_ : point_stamp_, value};
  return value;
}

Int PointEvaluator::at(Term term, Term place, Int value) {
  places_.emplace_back(place, value);
  ++place_stamp_;
  const Int result = (*this)(term);
  places_.pop_back();
  ++place_stamp_;
  return result;
}

Value PointEvaluator::value_of(const Symbolic& value) {
  if (!value.list) return (*this)(value.number);
  const Sequence list = Algebra(theory_).indexed(value);
  const Int length = (*this)(list.extent);
  check_walk(0, length);
  Value items = Value::empty_list();
  for (Int index = 0; index < length; ++index) {
    places_.emplace_back(list.places.place, index);
    ++place_stamp_;
    items.push_back(value_of(list.item));
    places_.pop_back();
    ++place_stamp_;
  }
  return items;
}

Int PointEvaluator::compute(Term term) {
  const ir::Node& node = theory_.terms[term];
  const auto [first, second, third] = node.operands;
  if (node.op == Op::number) return node.number;
  if (node.op == Op::variable) return of_variable(term);
  const Int left = (*this)(first);
  if (node.op == Op::choose) return (*this)(left != 0 ? second : third);
  if (node.op == Op::logical_and) return left != 0 ? (*this)(second) : 0;
  if (node.op == Op::logical_or) return left != 0 ? 1 : (*this)(second);
  return ir::apply(node.op, left, node.arity > 1 ? (*this)(second) : 0);
}

Int PointEvaluator::of_variable(Term variable) {
  const auto bound = std::find_if(places_.rbegin(), places_.rend(), [&](auto& it) { return it.first == variable; });
  if (bound != places_.rend()) return bound->second;
  if (const Symbol* symbol = theory_.symbol_of(variable)) return of_symbol(*symbol);
  const auto found = point_->numbers.find(variable);
  return found != point_->numbers.end() ? found->second : nearest_to_zero(theory_.terms.range(variable));
}

const std::vector<std::pair<Int, Int>>& PointEvaluator::ranked(std::size_t sorting) {
  if (const auto known = ranked_.find(sorting); known != ranked_.end()) return known->second;
  const auto [places, keeps, item] = theory_.sortings[sorting].bag;
  const Int high = (*this)(places.high);
  check_walk(0, high);
  std::vector<std::pair<Int, Int>> items;
  for (Int place = 0; place < high; ++place) {
    if (at(keeps, places.place, place) != 0) items.emplace_back(at(item, places.place, place), place);
  }
  std::ranges::sort(items);
  return ranked_[sorting] = std::move(items);
}

Int PointEvaluator::item_of(std::size_t list, Int index) {
  const UnknownList& unknown = theory_.lists[list];
  const Int outside = nearest_to_zero(unknown.range);
  if (!unknown.sorting) {
    const auto items = point_->lists.find(list);
    const bool is_inside = items != point_->lists.end() && index >= 0 && index < std::ssize(items->second);
    return is_inside ? items->second[static_cast<std::size_t>(index)] : outside;
  }
  const Sorting& sorting = theory_.sortings[*unknown.sorting];
  const std::vector<std::pair<Int, Int>>& items = ranked(*unknown.sorting);
  if (items.empty()) return outside;
  if (list == sorting.ranks) return std::ranges::find(items, index, &std::pair<Int, Int>::second) - items.begin();
  const auto [item, origin] = items[static_cast<std::size_t>(std::clamp<Int>(index, 0, std::ssize(items) - 1))];
  return list == sorting.items ? item : origin;
}

Int PointEvaluator::cell_of(std::size_t list, Int row, Int column) {
  const auto all = point_->rows.find(list);
  if (all != point_->rows.end() && row >= 0 && row < std::ssize(all->second)) {
    const std::vector<Int>& items = all->second[static_cast<std::size_t>(row)];
    if (column >= 0 && column < std::ssize(items)) return items[static_cast<std::size_t>(column)];
  }
  return nearest_to_zero(theory_.lists[list].range);
}

Int PointEvaluator::of_symbol(const Symbol& symbol) {
  const Int first = (*this)(symbol.arguments[0]);
  switch (symbol.kind) {
    case Symbol::Kind::item:
      if (symbol.arguments.size() > 1) return cell_of(symbol.list, first, (*this)(symbol.arguments[1]));
      return item_of(symbol.list, first);
    case Symbol::Kind::best:
      return best_place(symbol);
    case Symbol::Kind::total:
      return total(symbol, first, (*this)(symbol.arguments[1]));
    case Symbol::Kind::prefix:
      if (first >= 0) return total(symbol, 0, first);
      return ir::apply(symbol.op == Op::add ? Op::subtract : Op::bit_xor, 0, total(symbol, first, 0));
    case Symbol::Kind::exclusive_or:
      break;
  }
  Int whole = 0;
  for (const Term argument : symbol.arguments) whole ^= (*this)(argument);
  return whole;
}

Int PointEvaluator::best_place(const Symbol& symbol) {
  const Int low = (*this)(symbol.arguments[0]);
  const Int high = (*this)(symbol.arguments[1]);
  check_walk(low, high);
  Int best = std::max(low, high);
  std::optional<Int> greatest;
  for (Int place = low; place < high; ++place) {
    if (at(symbol.bodies[0], symbol.place, place) == 0) continue;
    if (symbol.bodies[1] == ir::zero) return place;
    const Int score = at(symbol.bodies[1], symbol.place, place);
    if (!greatest || score > *greatest) std::tie(best, greatest) = std::pair(place, score);
  }
  return best;
}

Int PointEvaluator::total(const Symbol& symbol, Int low, Int high) {
  check_walk(low, high);
  Int whole = 0;
  for (Int place = low; place < high; ++place) {
    whole = ir::apply(symbol.op, whole, at(symbol.bodies[0], symbol.place, place));
  }
  return whole;
}

}  // namespace backsolve::proof::lists
