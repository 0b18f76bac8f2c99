// The moves of a position as code: a loop for each binder, a test for each condition, and the caller's code inside.
#pragma once

#include <functional>
#include <string>

#include "write/code/facts.hpp"
#include "write/code/importer.hpp"

namespace backsolve::solution {

using code::Block;
using lang::Expr;
using lang::Op;
using lang::Slot;

// A value for each parameter and state variable, and for `turn`.
using Position = code::Importer;

// Thrown where a method cannot be written for these rules.
struct Unfit {
  // The last two say that a program was costed: it is too slow or too large, or went too deep in a trial.
  enum class Cause : std::uint8_t { other, cost, depth };

  std::string reason;  // a clause, such as "`n` has no bound"
  Cause cause = Cause::other;
};

struct Successor {
  std::vector<Position> parts;  // one, unless the move splits
  Expr turn;                    // after the move, in a game without `mover`
  Expr gain;                    // the mover's
  std::vector<Expr> arguments;
  code::Facts facts;
  bool is_in_loop = false;  // over a binder
};

using Visit = std::function<Block(const Successor&)>;

// `visit` gives the code that runs for each move that is offered. A test that `facts` settle is left out.
Block moves_of(const Position& position, const code::Facts& facts, const Visit& visit);

// Gives `turn` its value, in a game with `mover`.
void work_out_turn(Position& position);

// The condition that a value has the lengths and items of a type, which is in the program's terms.
Expr has_type(code::Program& program, const Expr& value, const lang::Type& type);

}  // namespace backsolve::solution
