// Where each position has its cell, and loops that visit all those of a box.
#pragma once

#include "solution/tables/table.hpp"

namespace backsolve::solution {

class TableLayout {
 public:
  // With `keeps_two_rows`, the first axis is held modulo 2. Where the job is hashed, a cell is a number that is only
  // read: the count of the positions that were met before.
  TableLayout(const TableJob& job, const std::string& name, code::Interval range, bool keeps_two_rows = false);

  const Expr& table() const { return table_; }
  code::Statement declare(Expr blank) const;
  Expr cell(const Position& position) const;
  // The same, with the number of each list worked out once, in `before`.
  Expr cell(const Position& position, Block& before) const;

  // The job's parameters, and a new variable for each axis.
  Position any_position() const;
  std::vector<Expr> values_at(const Position& position) const;  // of the axes
  // Runs the body with those variables at each position, after all that follow it if there is an order.
  Block at_each(const Position& position, Block body) const;

 private:
  struct Dimension {
    Axis axis;
    Expr low, high;  // as tight as the types and the start make them
    Int offset = 0;
    bool is_rolling = false;
  };

  Dimension dimension_of(const Axis& axis) const;
  Expr index_in(const Dimension& dimension, const Position& position) const;

  const Space* space_;
  Position start_;
  bool has_start_;
  bool is_hashed_;
  std::vector<Dimension> dimensions_;  // in the order of the table's indices
  Expr table_;
};

// A table that numbers keys such as these, in the order in which they are met.
Expr add_numbering(code::Program& program);
code::Statement declare_numbering(const Expr& numbering, const std::vector<lang::Shape>& key);
inline constexpr Real most_keys = 1e9;  // more than memory holds

bool has_only_integers(const Space& space);

}  // namespace backsolve::solution
