// What the moves of a position are worth, and which of them are best.
#pragma once

#include <vector>

#include "solver/oracle.hpp"

namespace backsolve::solver {

struct ValuedMove {
  eval::Successor successor;
  Label label;  // of what it leads to, with the gain counted in a score
  bool best = false;
};

struct Advice {
  Label label;
  bool ended = false;
  std::vector<ValuedMove> moves;  // in the rules' order, each name once
  bool more = false;              // there are others, or there may be
};

// Nothing where the game is over and `mover` has no value there.
std::optional<Player> mover_at(eval::Interpreter& interpreter, const eval::Position& position);

// These are about a legal position of the oracle's current instance, and list at most `most` moves.

// The moves that keep the quantity's value. In a lost position that is all of them, unless remoteness is asked for.
Advice best_moves(Oracle& oracle, const eval::Position& position, Quantity quantity, std::size_t most);

Advice all_moves(Oracle& oracle, const eval::Position& position, Quantity quantity, std::size_t most);

// The moves to a position or sum with that Grundy value.
Advice moves_to_grundy(Oracle& oracle, const eval::Position& position, Int value, std::size_t most);

}  // namespace backsolve::solver
