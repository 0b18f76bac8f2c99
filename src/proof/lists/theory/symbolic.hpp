// The values of the rules language as terms. A list is a length and a term for the item at any place.
// Where an operation would be an error, its result is arbitrary: the caller shows that it is not one.
#pragma once

#include <memory>

#include "base/function_ref.hpp"
#include "proof/lists/theory/theory.hpp"

namespace backsolve::proof::lists {

struct Sequence;

struct Symbolic {
  Term number = ir::zero;
  std::shared_ptr<const Sequence> list;  // null for an integer

  // Of a list that is a whole unknown row: how many different unknown rows come before it in dictionary order. Two such
  // lists compare as these do.
  std::optional<Term> key;

  friend bool operator==(const Symbolic&, const Symbolic&) = default;
};

// How a list holds the items of its places.
enum class Order : std::uint8_t { by_place, ascending, unknown };

// The items at the places from 0 that `keeps` holds at. Only these fields read `places.place`.
struct Sequence {
  Stretch places;          // for a range whose ends have crossed, it ends below 0
  Term extent = ir::zero;  // how many places there are
  Term keeps = ir::one;
  Symbolic item;
  Order order = Order::by_place;
  std::optional<Term> seam;  // from 0 to the extent: where two lists were joined, or an item was removed
};

inline constexpr std::size_t most_written_items = 64;

class Algebra {
 public:
  explicit Algebra(Theory& theory) : theory_(theory), terms_(theory.terms) {}

  Symbolic constant(const Value& value, int depth);
  Symbolic written(const std::vector<Symbolic>& items, int depth);
  Symbolic tabulated(Term length, FunctionRef<Symbolic(Term)> item_at);
  Symbolic range(Term low, Term high);  // without `high`

  Symbolic with(const Symbolic& value, Term variable, Term replacement);
  Symbolic select(Term condition, const Symbolic& then, const Symbolic& otherwise);
  Term equal(const Symbolic& left, const Symbolic& right);

  // The same list, with its items in the order of their places if that can be said.
  Sequence in_order(const Sequence& list);
  Sequence indexed(const Symbolic& list);  // throws unless each place then holds the item of that index

  Term length(const Symbolic& list);
  Symbolic at(const Symbolic& list, Term index);
  Symbolic stored(const Symbolic& list, std::span<const Term> indices, const Symbolic& item, Term where = ir::one);
  Symbolic without(const Symbolic& list, Term index, Term length);  // the first `length` of the other items
  Symbolic joined(const Symbolic& left, const Symbolic& right);
  Symbolic repeated(const Symbolic& list, Term count);
  Term contains(const Symbolic& list, const Symbolic& item);
  std::optional<Term> offset_of(const Sequence& list);  // of every item from its place, as in a range

  // `sum`, `xor`, `count`, `any`, `all`, `min` or `max`, of integers.
  Term aggregate(Op op, const Symbolic& list);
  Term is_empty(const Symbolic& list);

 private:
  Term extreme(Op op, const Sequence& list);

  Theory& theory_;
  ir::Terms& terms_;
};

Symbolic list_of(Sequence sequence);

}  // namespace backsolve::proof::lists
