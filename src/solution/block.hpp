// The `contest` block as the main function of a program.
#pragma once

#include <set>

#include "solution/tables/moves.hpp"

namespace backsolve::solution {

// The expression that stands for a query, given the position that it asks about.
using Answer = std::function<Expr(Op query, const Position&)>;

std::set<Op> queries_of(const lang::Rules& rules);

class MainWriter {
 public:
  MainWriter(code::Program& program, const lang::Rules& rules, const std::vector<Value>& constants);

  // Throws Fault::usage where a query lacks a variable. The input is taken to be valid, so `require` is not tested.
  // `other` takes over every statement but assignments, branches and `for`.
  using Other = std::function<void(const lang::Statement&, Position& now, Block&)>;
  Block write(const Answer& answer, const Other& other = {});

  // Makes what `write` gave, with any changes, the program's main function.
  void finish(Block main);

 private:
  void set_defaults(Position& position) const;
  Expr ask(const Expr& query, const Answer& answer);
  void add(const lang::Statement& statement, Block& block);
  Expr reader_of(const lang::Type& type, std::size_t level);

  code::Program& program_;
  const lang::Rules& rules_;
  Position now_;
  std::set<Slot> assigned_;  // by the block, of the rules' parameters and state variables, and `turn_slot`
  std::set<Slot> positive_;  // variables with no default that are read as 1 or more
  std::set<Slot> others_;    // and those that are set in any other way
};

}  // namespace backsolve::solution
