// Terms about lists of any length. What integer terms cannot say is a symbol: a variable that stands for an item of an
// unknown list, or for a fold over a range of places. Every symbol has a value, whatever its arguments are.
#pragma once

#include <compare>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/budget.hpp"
#include "proof/decide/algebra.hpp"

namespace backsolve::proof::lists {

using ir::Op;
using ir::Term;

// Thrown for what cannot be said exactly.
struct Unsupported {
  std::string what;  // a noun, such as "a loop that carries a value"
};

// The places from `low` up to, but not including, `high`. The terms that go with it read `place`.
struct Stretch {
  Term place = ir::zero;
  Term low = ir::zero;
  Term high = ir::zero;
};

struct Symbol {
  enum class Kind : std::uint8_t {
    item,   // of `list`, at an index, or a row and a column. Outside the list it is anything in the items' range
    best,   // the first place of the interval that `bodies[0]` keeps and where `bodies[1]` is greatest; or else its end
    total,  // the sum or exclusive or of the body over the interval
    prefix,        // the same as a function of its end alone: 0 at 0, and each place adds its body, also below 0
    exclusive_or,  // of the arguments
  };
  Kind kind = Kind::item;
  Op op = Op::add;  // or `bit_xor`
  std::size_t list = 0;
  std::vector<Term> arguments;  // the two ends, for an interval
  Term place = ir::zero;        // bound in the bodies
  std::vector<Term> bodies;

  Stretch interval() const { return {place, arguments[0], arguments[1]}; }
  friend std::strong_ordering operator<=>(const Symbol&, const Symbol&) = default;
};

// The items at the places that `keeps` holds at, in no order.
struct Bag {
  Stretch places;  // from 0
  Term keeps = ir::one;
  Term item = ir::zero;
};

// A bag in ascending order, in which ties keep theirs. The last three fields are of `Theory::lists`.
struct Sorting {
  Bag bag;
  Term count = ir::zero;
  std::size_t items = 0;    // by rank. Outside, it is the item at the nearer end, so it never falls
  std::size_t origins = 0;  // the place that has each rank
  std::size_t ranks = 0;    // by place; the count, at one that has no item
};

struct UnknownList {
  std::string name;
  Term length = ir::zero;
  ir::Interval range;  // of its items
  std::vector<Int> choices;
  std::optional<std::size_t> sorting;  // of `Theory::sortings`: the one that it is part of

  bool has_rows = false;
  Term width = ir::zero;              // of every row, unless there are
  std::optional<std::size_t> widths;  // of `Theory::lists`
};

// Ends a walk that enters a symbol once for each way to it, since those may double with each fold around it.
class Visits {
 public:
  void count();  // throws Unsupported

 private:
  std::size_t count_ = 0;
};

// Equal symbols are one variable.
class Theory {
 public:
  explicit Theory(Budget& budget);

  ir::Terms terms;
  std::vector<UnknownList> lists;
  std::deque<Sorting> sortings;

  Term new_place();                   // a variable to be bound
  Term parameter(std::size_t index);  // a variable that stands for any term
  const Symbol* symbol_of(Term term) const;
  Symbol opened(const Symbol& symbol);  // with a new place, which captures nothing that is put in its bodies

  Term item(std::size_t list, Term index);
  Term cell(std::size_t list, Term row, Term column);
  Term width_of(std::size_t list, Term row);
  Term best(Stretch interval, Term keeps, Term score);
  Term first(Stretch interval, Term keeps) { return best(interval, keeps, ir::zero); }
  Term any(Stretch interval, Term condition);
  Term all(Stretch interval, Term condition) { return terms.negation(any(interval, terms.negation(condition))); }
  Term total(Op op, Stretch interval, Term body);
  Term prefix(Op op, Term place, Term body, Term end);
  Term exclusive_or(std::vector<Term> members);
  const Sorting& sorting_of(Bag bag);  // it reads no place but its own

  Term product(Term left, Term right, int depth = 0);  // multiplied out, so that like terms cancel
  Term join(Op op, Term left, Term right);             // by `add` or `bit_xor`
  Term separate(Op op, Term whole, Term part);         // the inverse
  Term contains(Stretch interval, Term place);
  Term shifted(Term term, Int offset) { return terms.add(term, terms.constant(offset)); }

  // The variables that a term reads, inside its symbols too, apart from the symbols themselves and what they bind.
  const std::vector<Term>& unknowns_in(Term term);
  bool reads(Term term, Term variable);
  std::size_t folds_around(Term term, Term place);  // how deep in folds it reads the place, or more
  bool is_open(Term term);                          // it reads a place that it does not bind

  // Replaces terms that read `variable`, all at once and inside symbols too.
  Term rewritten(Term term, Term variable, std::unordered_map<Term, Term> images);
  Term at(Term term, Term variable, Term value) { return rewritten(term, variable, {{variable, value}}); }

  // A comparison of `place` with a term that does not read it.
  struct Breakpoint {
    enum class Test : std::uint8_t { equal, at_most, above };
    Term comparison;
    Test test;
    Term point;
  };
  std::vector<Breakpoint> breakpoints(Term body, Term place);  // inside its folds too

  // The same of any term in the place. Nothing if the condition is no such comparison.
  std::optional<Breakpoint> comparison_of(Term condition, Term compared, Term place);

  // Thresholds that lie close together, as one. Their comparisons have one value each below `turn`, and another from
  // `width` places after it.
  struct Cut {
    Term turn = ir::zero;
    Int width = 0;
    std::unordered_map<Term, Term> below, above;
  };
  Cut cut_near(Term point, const std::vector<Breakpoint>& thresholds);

  // The value of `variable` that makes the form 0, if it has that variable once and with a weight of 1 or -1.
  std::optional<Term> root_of(const ir::Linear& form, Term variable);

 private:
  Term intern(Symbol symbol, ir::Interval range);
  Term rewrite(Term term, Term variable, std::unordered_map<Term, Term>& images);
  Term rebuilt(const Symbol& symbol);
  void add_breakpoints(Term body, Term place, std::vector<Term> bound, std::vector<Breakpoint>& found, Visits& visits);
  std::optional<std::vector<Term>> spelt_out(Stretch interval, Term body);

  Budget& budget_;
  std::vector<Term> common_places_;  // that symbols bind, by how deep the folds inside them read their place
  Term bag_place_;                   // that of every sorting
  std::vector<Term> parameters_;
  std::vector<bool> is_place_;
  std::map<Symbol, Term> variables_;
  std::unordered_map<Term, const Symbol*> symbols_;
  std::deque<std::vector<Term>> unknowns_;  // by term
};

}  // namespace backsolve::proof::lists
