// Canonical forms of a board whose moves change a few cells, as in Clobber, region by region.
#pragma once

#include <memory>

#include "base/step_counter.hpp"
#include "engines/partisan/forms/forms.hpp"
#include "engines/search/sums/local_moves.hpp"

namespace backsolve::partisan {

class LocalForms {
 public:
  // Null unless the moves are local, and a few random games from the position split off regions of some size.
  static std::unique_ptr<LocalForms> of(std::shared_ptr<const ir::Model> model, const eval::Position& like,
                                        Forms& forms);
  LocalForms(std::shared_ptr<const ir::Model> model, search::LocalMoves local, Forms& forms);

  // Thrown where play is long enough that it may repeat a position.
  struct TooDeep {};
  // Nothing where the position has other lengths than the model.
  std::optional<Form> value_of(const eval::Position& position);

 private:
  using Contents = search::Contents;
  using MoveList = search::MoveList;
  using Region = search::Region;

  Form of_board(const Contents& board, const MoveList& moves, std::size_t depth);
  Form of_region(const Region& region, std::size_t depth);
  bool often_splits(const Contents& start) const;

  std::shared_ptr<const ir::Model> model_;
  search::LocalMoves local_;
  MoveList all_;
  Forms& forms_;
  search::KeyMap values_;
  StepCounter work_;
};

}  // namespace backsolve::partisan
