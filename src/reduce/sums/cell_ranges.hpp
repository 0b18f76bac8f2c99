// Reads a condition as saying that the cells of a stretch of a row all have one value.
#pragma once

#include <optional>

#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {

struct CellRange {
  Expr from, to;  // `to` is left out
  Int value = 0;
  bool may_pass_start = false;  // what lies beyond that end of the row is skipped, and is no error
  bool may_pass_end = false;
};

struct Row {
  Expr cells;
  Expr length;              // stands for `len(cells)` in the conditions
  std::vector<Int> values;  // that its type admits, where they are few
};

// The condition is simplified. `facts` hold wherever it is evaluated.
std::optional<CellRange> cell_range_in(const Expr& condition, const Row& row, const Inequalities& facts);

}  // namespace backsolve::reduce
