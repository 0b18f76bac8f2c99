// Game trees, each kept once, and a search for the winner of a sum of them.
#pragma once

#include <string>

#include "backsolve/terms.hpp"
#include "base/step_counter.hpp"
#include "engines/graph/position_index.hpp"
#include "engines/search/boards/bounds_table.hpp"

namespace backsolve::search {

// Parts with the same tree are one, wherever they lie and however they are turned. In normal play a sum leaves out a
// small part that is worth zero, and a part together with its negative. Left is the first player.
class GameTrees {
 public:
  using Tree = char16_t;
  using Sum = std::u16string;  // ascending; a string, since most are short enough to need no allocation
  using Options = std::array<std::vector<Sum>, 2>;  // by player

  static constexpr std::size_t most_trees = 65'000;

  GameTrees(bool is_misere, Budget& budget);

  // The game with these options: a tree, or else no part at all. Adds at most two trees.
  Sum make(Options options);
  void add(Sum& sum, std::u16string_view parts) const;

  // At least the length of any play.
  std::size_t height_of(std::u16string_view sum) const;

  bool mover_wins(const Sum& sum, Player mover);
  std::optional<bool> known(const Sum& sum, Player mover) const;

 private:
  struct Node {
    Tree negative = 0;
    std::size_t height = 0;
    std::vector<Sum> right_options;
  };

  Sum negated(Sum sum) const;
  Tree intern(Options& options);
  void drop_dominated(std::vector<Sum>& options, Player player);
  bool left_wins(const Sum& sum);
  bool has_winning_move(const Sum& sum);
  std::optional<BoardKey> key_of(const Sum& sum) const;

  bool is_misere_;
  Budget& budget_;
  StepCounter work_;
  graph::PositionIndex<Int> trees_;       // by their options
  graph::PositionIndex<char> long_sums_;  // numbers those that do not fit in a key
  std::vector<Node> nodes_;
  Reservation memory_;
  ThreadPool pool_{1};
  BoundsTable table_;
  std::uint64_t sums_ = 0;
};

}  // namespace backsolve::search
