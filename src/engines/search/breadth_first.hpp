// Outcomes and remoteness in a game that may have no end of positions, from those nearest to the question.
#pragma once

#include "backsolve/error.hpp"
#include "engines/search/core/transposition_table.hpp"
#include "engines/search/core/value_encoding.hpp"

namespace backsolve::search {

// Labels what it has listed twice by retrograde analysis: as if each unlisted position were won at once by the first
// player, and then by the second. A value that is the same both times is exact. It then lists twice as much, but only
// beyond the positions that are still open. One whose moves overflow stays unlisted.
class BreadthFirstSearch {
 public:
  BreadthFirstSearch(const MoveKernel& kernel, ValueEncoding encoding, Budget& budget);

  // Makes these keys known, unless that takes more moves than `most`.
  void solve(std::span<const Word> keys, std::size_t most);
  std::optional<Int> known(const Word* key) const;

 private:
  class Graph;

  const MoveKernel& kernel_;
  const ValueEncoding encoding_;
  Budget& budget_;
  TranspositionTable codes_;
  std::unique_ptr<Expander> expander_ = kernel_.expander();  // may hold a copy of the parameters, so it is made once
};

}  // namespace backsolve::search
