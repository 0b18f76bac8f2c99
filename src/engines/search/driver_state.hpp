// What the two files of the search's driver share.
#pragma once

#include <algorithm>

#include "engines/search/breadth_first.hpp"
#include "engines/search/dense/dense_solver.hpp"
#include "engines/search/driver.hpp"

namespace backsolve::search {

// A solve by tiers in memory, which the same question can take up again after a stop.
struct SearchDriver::Pending {
  std::vector<Word> starts;
  Tiering tiering;
  MemoryTierStore tier_store;
};

// All that depends on the width of a key.
struct SearchDriver::Keyed {
  std::unique_ptr<MoveKernel> kernel;
  std::unique_ptr<Expander> expander;
  std::unique_ptr<AlphaBeta> alpha_beta;
  std::unique_ptr<BreadthFirstSearch> breadth_first;
  std::unique_ptr<PassContext> context;
  std::unique_ptr<TranspositionTable> known;
  std::optional<Measure> measure;
  std::unique_ptr<Pending> pending;
  std::unique_ptr<DenseSolver> dense;
  std::unique_ptr<TierArchive> archive;
};

struct SearchDriver::Question {
  unsigned words = 1;  // of a key
  std::vector<Word> keys;
  std::vector<bool> swapped;
  std::vector<std::optional<Int>> values;
  std::array<std::uint64_t, 3> by_winner{};   // of all that the keys reach, for a census
  const PassContext::Visit* visit = nullptr;  // is shown all of that by tiers

  const Word* key(std::size_t at) const { return &keys[at * words]; }
  bool is_answered() const { return std::find(values.begin(), values.end(), std::nullopt) == values.end(); }
};

}  // namespace backsolve::search
