// Canonical forms of a placement game, whose moves fall apart into regions that do not meet.
#pragma once

#include <memory>

#include "base/step_counter.hpp"
#include "engines/partisan/forms/forms.hpp"
#include "engines/search/boards/placement_rules.hpp"

namespace backsolve::partisan {

// A position is each player's set of moves, and only regions are kept. Stays usable after the budget throws.
class RegionForms {
 public:
  // Null unless the model is that of a placement game.
  static std::unique_ptr<RegionForms> of(std::shared_ptr<const ir::Model> model, Forms& forms);
  RegionForms(std::shared_ptr<const ir::Model> model, search::PlacementRules rules, Forms& forms);

  // Nothing where a list has another length than the model's.
  std::optional<Form> value_of(const eval::Position& position);

 private:
  using MoveSets = std::array<search::Word, 2>;  // by player

  MoveSets region_in(MoveSets moves) const;
  MoveSets key_of(MoveSets region) const;
  Form of_sum(MoveSets moves, std::size_t depth);
  Form of_region(MoveSets region, std::size_t depth);

  std::shared_ptr<const ir::Model> model_;
  search::PlacementRules rules_;
  Forms& forms_;
  std::array<std::array<search::SetMap, 2>, 2> neighbours_;  // of one player's moves, among the other's or his own
  search::KeyMap values_;
  std::array<Options, 2 * search::most_members> options_;  // by depth, which is at most the number of moves
  StepCounter work_;
};

}  // namespace backsolve::partisan
