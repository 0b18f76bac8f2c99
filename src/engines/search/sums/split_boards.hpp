// Says who wins a board whose moves change a few cells, as the sum of its regions. Play ends when the mover is stuck.
#pragma once

#include <memory>

#include "base/step_counter.hpp"
#include "engines/search/core/key_map.hpp"
#include "engines/search/sums/game_trees.hpp"
#include "engines/search/sums/local_moves.hpp"

namespace backsolve::search {

// It writes out the whole tree of each region, so it serves where regions are few, as along a row. Stays usable after
// the budget throws.
class SplitBoards {
 public:
  struct Position {
    GameTrees::Sum sum;
    Player mover = Player::first;
  };

  SplitBoards(std::shared_ptr<const LocalMoves> local, bool is_misere, std::shared_ptr<const ir::Model> model,
              Budget& budget);

  // Nothing unless each position is one of the game's. Nothing ever again once the regions have proved too many, or
  // play in one may go on too long.
  std::optional<std::vector<Position>> sums_of(std::span<const eval::Position> positions);

  std::optional<Label> known(const Position& position) const;

  // Each fills in labels that are missing, as soon as it has them. `label_best` takes a position and then all its
  // successors, and labels it and, where it is won, a winning one.
  void label_all(std::span<const Position> positions, std::span<std::optional<Label>> labels);
  void label_best(std::span<const Position> family, std::span<std::optional<Label>> labels);

 private:
  struct TooLarge {};  // a cycle shows as play that is too long

  GameTrees::Sum sum_of(const Contents& board, const MoveList& moves, std::size_t depth);
  GameTrees::Sum value_of(const Region& region, std::size_t depth);

  std::shared_ptr<const LocalMoves> local_;
  std::shared_ptr<const ir::Model> model_;
  StepCounter work_;
  MoveList all_;
  KeyMap by_contents_;  // each region's tree; 0 for one that is worth nothing
  GameTrees trees_;
  bool has_given_up_ = false;
};

}  // namespace backsolve::search
