// Code that numbers the positions and lists the moves into each, for methods that work back from the ends of a game.
#pragma once

#include "solution/tables/layout.hpp"

namespace backsolve::solution {

class MoveGraph {
 public:
  // What a method adds to the listing of the position whose number is `at`.
  struct Hooks {
    Block before;
    std::function<Block(const Expr& value)> at_end;  // of the game
    // `to` is the number of the position that the move leads to.
    std::function<Block(const Successor&, const Expr& turn, const Expr& to)> at_move;
    Block after;
    Block at_new_position;
  };

  explicit MoveGraph(const TableJob& job);

  // It is declared in `setup`, and is to get an item for each position.
  Expr add_column(const std::string& name, const code::Extent& item, lang::Flavour flavour = lang::Flavour::integer);
  Expr add_number(const std::string& name, code::Interval range);
  void list_moves(const Hooks& hooks);
  // Runs the body at each index of a list, which may grow meanwhile.
  void walk(const Expr& list, const Expr& index, Block body);

  LookUp look_up_in(const Expr& column) const;
  TableCode finish(LookUp look_up) &&;

  code::Interval numbers;  // of the positions
  Block setup;
  Expr at, sources, movers, moves_left;

 private:
  Block add(const Position& position, const Expr& cell, const Hooks& hooks) const;
  Block expand(const Position& position, const Hooks& hooks);

  const TableJob& job_;
  code::Program& program_;
  TableLayout layout_;
  std::vector<Expr> values_;   // for each axis, a column
  std::optional<Expr> start_;  // where nothing else is looked up
};

}  // namespace backsolve::solution
