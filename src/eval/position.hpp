// Positions, and what a move or an ending makes of one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backsolve/terms.hpp"
#include "backsolve/value.hpp"
#include "lang/rules.hpp"

namespace backsolve::eval {

struct Position {
  std::vector<Value> state;     // state[i] is the variable in slot `first_state + i`
  Player turn = Player::first;  // always `first` in a game with `mover`: ask the interpreter who moves

  friend bool operator==(const Position&, const Position&) = default;
  friend std::strong_ordering operator<=>(const Position&, const Position&) = default;
};

struct Successor {
  std::size_t move = 0;  // an index into `Rules::moves`
  std::vector<Value> arguments;
  Position position;            // unless `splits`
  bool splits = false;          // the move leads to the sum of `parts`, perhaps none
  std::vector<Position> parts;  // each with the opponent to move
  Int gain = 0;                 // what the move adds to the score: the second player's gains are negative
};

constexpr Winner winner_by_score(Int score) {
  return score > 0 ? Winner::first : score < 0 ? Winner::second : Winner::draw;
}

struct Outcome {
  Winner winner = Winner::draw;
  Int payoff = 0;
};

// The position that stands for a symmetry class.
struct Representative {
  Position position;
  bool swapped = false;  // the players have changed roles: its winner is the other one, and its score negated
};

// Appends bytes that are equal exactly when the positions of one game are.
void encode(const Position& position, std::string& bytes);
Position decode(const lang::Rules& rules, std::string_view bytes);

// As an expression of the rules language: `3`, `Bob`, `'a'`, `"RRB"`, `[1, 2]`.
std::string describe(const lang::Rules& rules, const Value& value, lang::Shape shape);
// As settings: `x=1 piles=[3,4] turn=Bob`.
std::string describe(const lang::Rules& rules, const Position& position);
// `pass`, `take(0, 3)`.
std::string describe(const lang::Rules& rules, const Successor& successor);

}  // namespace backsolve::eval
