// The rules as terms: any position, the starts, and what an ending or a move makes of a position.
#pragma once

#include <tuple>

#include "proof/lists/theory/starts.hpp"
#include "proof/lists/theory/translator.hpp"

namespace backsolve::proof::lists {

inline Term term_for(Player player) { return player == Player::first ? ir::zero : ir::one; }

// An integer or a list about which nothing is assumed but a range.
struct Unknown {
  Symbolic value;
  Term number = ir::zero;            // the integer, or the length of the list
  std::vector<std::size_t> columns;  // of `Theory::lists`: one for a list, and one for each place in a short row

  // Of `Theory::lists`, for other rows: their items, and their keys.
  std::optional<std::size_t> cells;
  std::size_t keys = 0;
};

struct Checked {
  Term value = ir::zero;
  Term fault = ir::zero;
};

struct Ending {
  Term holds = ir::zero;
  Term winner = ir::zero;  // a `Winner`
  Term payoff = ir::zero;
  Term fault = ir::zero;
};

struct Step {
  std::size_t move = 0;
  std::vector<Symbolic> arguments;
  std::vector<Symbolic> domains;  // for each argument, the list that it is taken from; none for a `product` or a part
  std::vector<bool> are_flags;    // it says, for each place of that list, whether a subset has the item
  Term offered = ir::zero;
  Term fault = ir::zero;
  Term gain = ir::zero;  // the mover's
  Position after;
};

class Game {
 public:
  // A caller that builds its own positions needs no unknown state, and has no `any_position`.
  Game(const std::shared_ptr<const lang::Rules>& played, const Starts& starts, Theory& theory, Budget& budget,
       bool has_unknown_state = true);

  const lang::Rules& rules;
  std::map<lang::Slot, Unknown> unknowns;  // the free parameters, and the whole state

  // Each gives a position, and the condition under which it is legal and that player's turn. With `mover`, the second
  // player also takes the positions where it has no value.
  std::pair<Position, Term> any_position(Player mover);
  std::pair<Position, Term> start(Player mover);  // the condition is 0 if no start has that turn

  // Its range and choices hold every integer that the type does. It has no name or length yet.
  UnknownList items_of(const lang::Type& type);

  Checked number(const lang::Expr& expr, const Position& position);
  Checked truth(const lang::Expr& expr, const Position& position);

  Ending ending(const Position& position, bool is_stuck);
  Ending early_ending(const Position& position);  // by those that come before any that reads `stuck`

  // The position's `turn` is a constant.
  Step play(const Position& position, std::size_t move, const std::vector<Symbolic>& arguments);
  Step play_any(const Position& position, std::size_t move, std::vector<Unknown>& arguments);

 private:
  Translator translator_at(const Position& position) const { return {theory_, constants_, position}; }
  ir::Interval range_of(const lang::Bounds& bounds, ir::Interval range);
  Unknown unknown_list(const UnknownList& items, std::optional<Int> width);
  Unknown unknown_rows(UnknownList cells, std::optional<ir::Interval> widths);
  Unknown unknown_of(const lang::Variable& variable);
  std::vector<Unknown> unknowns_for(const lang::Expr& binder, Translator& translator);
  Symbolic initial_value(lang::Slot slot, const Position& position);
  Term assumed(const lang::Expr& condition, const Position& position);
  void work_out_turn(Position& position);
  Checked legality(const Position& position, const Position& before);
  std::pair<Position, Term> with_mover(Position position, Player mover, Term premise);
  Ending first_ending(const Position& position, std::size_t count, bool is_stuck);
  void bind_subset(const lang::Expr& binder, Translator& translator, Step& step);
  void bind_item(const lang::Expr& binder, Translator& translator, Step& step);
  Step play(const Position& position, std::size_t move,
            FunctionRef<void(const lang::Expr&, Translator&, Step&)> choose);

  const Starts& starts_;
  Theory& theory_;
  ir::Terms& terms_;
  Algebra algebra_;
  std::vector<Value> constants_;
  Position parameters_;
  Term has_parameters_ = ir::one;  // they are in their types
  // By binder, range and the length of a `product`, so that the players share them.
  std::map<std::tuple<lang::Slot, Int, Int, Term>, Unknown> arguments_;
};

// One player's turn: any position, any start, and any move.
struct Turn {
  Turn(Game& game, Player player);

  Player mover;
  Position position;
  Term is_legal = ir::zero;
  Position start;
  Term is_start = ir::zero;

  Ending early;          // it holds before any move is looked at
  Ending with_moves;     // where some move is offered
  Ending without_moves;  // always holds

  // By kind of move.
  std::vector<Step> steps;
  std::vector<std::vector<Unknown>> arguments;
};

}  // namespace backsolve::proof::lists
