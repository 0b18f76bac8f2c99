// Covers the wanted rows with clauses that admit no unwanted one, and shortens such a cover.
#pragma once

#include <optional>
#include <vector>

#include "formula/learn/fit/condition.hpp"
#include "formula/learn/fit/workset.hpp"

namespace backsolve::learn {

// Rows of the examples, ascending. One that is in neither list may go either way.
struct CoverTarget {
  Rows wanted;
  Rows unwanted;
};

// Clauses are sought on the workset and checked on all the rows.
class Cover {
 public:
  // Rows from `training` on lie in the wider box.
  Cover(const CoverTarget& target, std::size_t training, TermColumns& columns, Workset& workset, Work& work)
      : target_(target), training_(training), columns_(columns), workset_(workset), work_(work) {}

  // Nothing if it would cost much more than `most_cost`, or needs a case that only the wider box has.
  std::optional<std::vector<Clause>> learn(int most_cost);

  // Drops clauses, and replaces one or two by a cheaper one, for as long as that helps.
  void shorten(std::vector<Clause>& clauses);

 private:
  Rows admitted(const Clause& clause, const Rows& rows);
  Rows rejected(const Clause& clause, const Rows& rows);
  std::optional<Clause> search(const Rows& wanted, int most_cost, bool whole);
  bool lists_new_values(const Clause& clause);
  std::size_t held_among(const Rows& rows) const;
  void replace_clauses(std::vector<Clause>& clauses);

  const CoverTarget& target_;
  std::size_t training_;
  TermColumns& columns_;
  Workset& workset_;
  Work& work_;
};

}  // namespace backsolve::learn
