// A vocabulary evaluated on a few thousand of the rows, which grow by those that a guess gets wrong.
#pragma once

#include <vector>

#include "formula/learn/fit/examples.hpp"
#include "formula/learn/fit/term.hpp"
#include "formula/learn/fit/work.hpp"

namespace backsolve::learn {

// At most `count` of the rows: the first few, which are the smallest, and the rest drawn evenly.
Rows spread(const Rows& rows, std::size_t count);

class Workset {
 public:
  struct Entry {
    FormulaTerm term;
    const Column* column = nullptr;
  };

  // Of terms that agree on the rows taken, keeps the first.
  Workset(const Examples& examples, const std::vector<FormulaTerm>& vocabulary, Work& work);

  // Takes in at most `most` of these rows of the examples. False if it had them all.
  bool add(Rows rows, std::size_t most);

  // The places in `columns()` of those of the rows that it has.
  Rows places_of(const Rows& rows) const;

  const std::vector<Entry>& entries() const { return entries_; }
  TermColumns& columns() { return columns_; }

 private:
  const Examples& examples_;
  Work& work_;
  Rows rows_;    // by place
  Rows places_;  // by row
  Reservation memory_;
  TermColumns columns_;
  std::vector<Entry> entries_;
};

}  // namespace backsolve::learn
