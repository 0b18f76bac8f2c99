#include "proof/lists/theory/symbolic.hpp"

#include "proof/lists/theory/sorting.hpp"

namespace backsolve::proof::lists {

Symbolic list_of(Sequence sequence) { return {.list = std::make_shared<const Sequence>(std::move(sequence))}; }

Sequence Algebra::in_order(const Sequence& list) {
  return list.order == Order::ascending ? sorted(theory_, list).value_or(list) : list;
}

Sequence Algebra::indexed(const Symbolic& list) {
  Sequence items = in_order(*list.list);
  if (items.keeps != ir::one) throw Unsupported{"a place in a filtered list"};
  if (items.order != Order::by_place) throw Unsupported{"a place in this sorted list"};
  return items;
}

Symbolic Algebra::constant(const Value& value, int depth) {
  if (depth == 0) return {terms_.constant(value.number())};
  if (value.size() > most_written_items) throw Unsupported{"a long constant list"};
  std::vector<Symbolic> items;
  for (std::size_t index = 0; index < value.size(); ++index) items.push_back(constant(value.at(index), depth - 1));
  return written(items, depth);
}

Symbolic Algebra::written(const std::vector<Symbolic>& items, int depth) {
  if (items.size() > most_written_items) throw Unsupported{"a long list that is written out"};
  return tabulated(terms_.constant(std::ssize(items)), [&](Term place) {
    Symbolic item = !items.empty() ? items.back() : depth > 1 ? written({}, depth - 1) : Symbolic{};
    for (Int index = std::ssize(items) - 2; index >= 0; --index) {
      item = select(terms_.equal(place, terms_.constant(index)), items[static_cast<std::size_t>(index)], item);
    }
    return item;
  });
}

Symbolic Algebra::tabulated(Term length, FunctionRef<Symbolic(Term)> item_at) {
  const Term place = theory_.new_place();
  return list_of({.places = {place, ir::zero, length}, .extent = length, .item = item_at(place)});
}

Symbolic Algebra::range(Term low, Term high) {
  Sequence range =
      *tabulated(terms_.subtract(high, low), [&](Term place) { return Symbolic{terms_.add(low, place)}; }).list;
  range.extent = terms_.make(Op::max, range.extent, ir::zero);
  return list_of(std::move(range));
}

Symbolic Algebra::with(const Symbolic& value, Term variable, Term replacement) {
  if (!value.list) return {theory_.at(value.number, variable, replacement)};
  Sequence list = *value.list;
  for (Term* term : {&list.places.high, &list.extent, &list.keeps}) *term = theory_.at(*term, variable, replacement);
  list.item = with(list.item, variable, replacement);
  if (list.seam) list.seam = theory_.at(*list.seam, variable, replacement);
  Symbolic result = list_of(std::move(list));
  if (value.key) result.key = theory_.at(*value.key, variable, replacement);
  return result;
}

Symbolic Algebra::select(Term condition, const Symbolic& then, const Symbolic& otherwise) {
  if (condition == ir::one || then == otherwise) return then;
  if (condition == ir::zero) return otherwise;
  if (!then.list) return {terms_.select(condition, then.number, otherwise.number)};
  const bool are_alike = then.list->order == otherwise.list->order;
  const Sequence left = are_alike ? *then.list : in_order(*then.list);
  const Sequence right = are_alike ? *otherwise.list : in_order(*otherwise.list);
  const Term place = theory_.new_place();
  Symbolic result = list_of(
      {{place, ir::zero, terms_.select(condition, left.places.high, right.places.high)},
       terms_.select(condition, left.extent, right.extent),
       select(condition, with({left.keeps}, left.places.place, place), with({right.keeps}, right.places.place, place))
           .number,
       select(condition, with(left.item, left.places.place, place), with(right.item, right.places.place, place)),
       left.order == right.order ? left.order : Order::unknown});
  if (then.key && otherwise.key) result.key = terms_.select(condition, *then.key, *otherwise.key);
  return result;
}

Term Algebra::equal(const Symbolic& left, const Symbolic& right) {
  if (!left.list) return terms_.equal(left.number, right.number);
  if (left.key && right.key) return terms_.equal(*left.key, *right.key);
  const Term left_length = indexed(left).extent;
  const Term right_length = indexed(right).extent;
  const Stretch places{theory_.new_place(), ir::zero, terms_.constant_of(left_length) ? left_length : right_length};
  const Symbolic left_item = at(left, places.place);
  const Term are_alike = theory_.all(places, equal(left_item, at(right, places.place)));
  return terms_.both(terms_.equal(left_length, right_length), are_alike);
}

Term Algebra::length(const Symbolic& list) {
  const Sequence& items = *list.list;
  return items.keeps == ir::one ? items.extent : theory_.total(Op::add, items.places, items.keeps);
}

Symbolic Algebra::at(const Symbolic& list, Term index) {
  const Sequence items = indexed(list);
  return with(items.item, items.places.place, index);
}

Symbolic Algebra::stored(const Symbolic& list, std::span<const Term> indices, const Symbolic& item, Term where) {
  if (indices.empty()) return select(where, item, list);
  return tabulated(indexed(list).extent, [&](Term place) {
    const Symbolic old = at(list, place);
    return stored(old, indices.subspan(1), item, terms_.both(where, terms_.equal(place, indices[0])));
  });
}

Symbolic Algebra::without(const Symbolic& list, Term index, Term length) {
  Sequence rest = *tabulated(length, [&](Term place) {
                     const Symbolic before = at(list, place);
                     return select(terms_.less(place, index), before, at(list, theory_.shifted(place, 1)));
                   }).list;
  rest.seam = index;
  return list_of(std::move(rest));
}

Symbolic Algebra::joined(const Symbolic& left, const Symbolic& right) {
  const Sequence head = in_order(*left.list);
  const Sequence tail = in_order(*right.list);
  const Term place = theory_.new_place();
  const Term in_head = terms_.less(place, head.extent);
  const auto either = [&](const Symbolic& of_head, const Symbolic& of_tail) {
    const Symbolic early = with(of_head, head.places.place, place);
    return select(in_head, early, with(of_tail, tail.places.place, terms_.subtract(place, head.extent)));
  };
  const Term extent = terms_.add(head.extent, tail.extent);
  return list_of({{place, ir::zero, extent},
                  extent,
                  either({head.keeps}, {tail.keeps}).number,
                  either(head.item, tail.item),
                  head.order == Order::by_place && tail.order == Order::by_place ? Order::by_place : Order::unknown,
                  head.extent});
}

Symbolic Algebra::repeated(const Symbolic& list, Term count) {
  const Term period = indexed(list).extent;
  if (terms_.constant_of(period).value_or(0) < 1) throw Unsupported{"repeating a list whose length varies"};
  return tabulated(terms_.multiply(count, period),
                   [&](Term place) { return at(list, terms_.make(Op::modulo, place, period)); });
}

// Inside a fold it is a count, since a move changes a count by a few terms.
Term Algebra::contains(const Symbolic& list, const Symbolic& item) {
  const Sequence& items = *list.list;
  const Term is_it = terms_.both(items.keeps, equal(items.item, item));
  const Term is_found = theory_.any(items.places, is_it);
  if (!theory_.is_open(item.key.value_or(item.number))) return is_found;
  if (is_found != terms_.less(theory_.first(items.places, is_it), items.places.high)) return is_found;
  return terms_.less(ir::zero, theory_.total(Op::add, items.places, is_it));
}

std::optional<Term> Algebra::offset_of(const Sequence& list) {
  const Term offset = terms_.subtract(list.item.number, list.places.place);
  if (list.item.list || list.order != Order::by_place || theory_.reads(offset, list.places.place)) return std::nullopt;
  return offset;
}

Term Algebra::is_empty(const Symbolic& list) {
  return terms_.negation(theory_.any(list.list->places, list.list->keeps));
}

Term Algebra::extreme(Op op, const Sequence& list) {
  const auto item_at = [&](Term place) { return theory_.at(list.item.number, list.places.place, place); };
  const Int count = list.keeps == ir::one ? terms_.constant_of(list.extent).value_or(0) : 0;
  if (count < 1 || count > static_cast<Int>(most_written_items)) {
    const Term score = op == Op::max ? list.item.number : terms_.subtract(ir::zero, list.item.number);
    return item_at(theory_.best(list.places, list.keeps, score));
  }
  Term extreme = item_at(ir::zero);
  for (Int index = 1; index < count; ++index) extreme = terms_.make(op, extreme, item_at(terms_.constant(index)));
  return extreme;
}

Term Algebra::aggregate(Op op, const Symbolic& list) {
  const Sequence& items = *list.list;
  if (items.item.list) throw Unsupported{"comparing lists by size"};
  const Term item = items.item.number;
  if (op == Op::list_min || op == Op::list_max) return extreme(op == Op::list_min ? Op::min : Op::max, items);
  if (op == Op::all) return theory_.all(items.places, implication(terms_, items.keeps, terms_.truth(item)));
  if (op == Op::any) return theory_.any(items.places, terms_.both(items.keeps, terms_.truth(item)));
  if (op == Op::count) return theory_.total(Op::add, items.places, terms_.both(items.keeps, terms_.truth(item)));
  if (op != Op::sum && op != Op::list_xor) misplaced(op);
  return theory_.total(op == Op::sum ? Op::add : Op::bit_xor, items.places, terms_.select(items.keeps, item, ir::zero));
}

}  // namespace backsolve::proof::lists
