// Grundy values of an impartial placement game in normal play, whose moves fall apart into regions that do not meet.
#pragma once

#include "base/step_counter.hpp"
#include "engines/search/boards/bounds_table.hpp"
#include "engines/search/boards/placement_rules.hpp"

namespace backsolve::search {

// Only the smaller regions of a sum need their values. Of the largest it is enough to ask whether it has one given
// value, and that allows cut-offs (Lemoine and Viennot). Positions are sets of moves.
class RegionSums {
 public:
  RegionSums(const PlacementRules& rules, BoundsTable& table, Budget& budget);

  bool has_value(Word moves, int value);
  int value_of(Word moves);
  ValueBounds known(Word moves) const;

 private:
  Word region_in(Word moves) const;
  BoardKey key_of(Word region) const;
  ValueBounds known_of_region(Word region) const;
  ValueBounds bounds_up_to(Word region, int value);
  bool has_option(Word region, int value);

  const PlacementRules& rules_;
  BoundsTable& table_;
  StepCounter work_;
  SetMap neighbours_;
  std::uint64_t regions_ = 0;
};

}  // namespace backsolve::search
