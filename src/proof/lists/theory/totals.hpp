// Writes a sum or an exclusive or as the items at a few places, and prefixes of the unknown lists. A total before a
// move and the same after it then share their prefixes, which stand for all that the move left alone.
#pragma once

#include "proof/lists/theory/theory.hpp"

namespace backsolve::proof::lists {

// A term that always equals the total.
Term expansion_of(Theory& theory, const Symbol& total);

// Ascending terms whose exclusive or is the term, with every exclusive or among them written out.
std::vector<Term> members_of(Theory& theory, Term term);

// A place where `keeps` holds, if there is any; and the condition under which a total promises one.
struct Promise {
  Term condition;
  Stretch interval;
  Term keeps;
};

// A total above 0 has an item above 0, and one below has one below.
std::vector<Promise> promises_of(Theory& theory, Term total);

// A count above 1 has an item after its first.
Promise promise_of_second(Theory& theory, Term total);

// Where a mask lowers an exclusive or, its top bit is set there, and so in some item, which the mask lowers too.
Promise promise_to_lower(Theory& theory, Term total, Term mask);

// If the condition holds at the length of some list, there is a least length at which it does.
Promise promise_of_shortest(Theory& theory, Term condition, Term length);

// An item that a body reads at `offset + place`, or else at `offset - place`.
struct Read {
  std::size_t list = 0;
  Term offset = ir::zero;
  bool is_reversed = false;
  std::size_t axis = 0;    // 1 where the place is its column
  Term extent = ir::zero;  // of the list, or of the row
};
std::vector<Read> items_read(Theory& theory, Term body, Term place);

// A body in which each comparison and cell has a parameter for all that does not read the place, and the values of
// those. Bodies with one pattern are equal where the values are.
struct Pattern {
  Term body = ir::zero;
  std::vector<Term> values;
};
Pattern pattern_of(Theory& theory, Term body, Term place);

// The body where its place is even, or odd. It still reads the place elsewhere than in a remainder by 2.
Term at_parity(Theory& theory, Term body, Term place, Int parity);

}  // namespace backsolve::proof::lists
