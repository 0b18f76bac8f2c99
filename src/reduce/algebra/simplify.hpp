// Rewrites expressions into plainer ones with the same value, so that passes need not know each wording.
#pragma once

#include "reduce/algebra/expressions.hpp"

namespace backsolve::reduce {

// The value is the same wherever the old expression has one. It folds numbers, writes out defs whose arguments are
// names or numbers, gathers added numbers, and takes folds through `+`, `*` and comprehensions of lists.
Expr simplify(Expr expr);

// These take operands that are simplified already.
Expr simplify_top(Expr expr);
Expr make_simple(Op op, std::vector<Expr> operands);
Expr make_simple(Op op, Expr left, Int right);

// Simplifies types and the rules of play, with integer constants written out. An update of an integer becomes an
// assignment. Slots stay as they are.
Rules simplified_rules(Rules rules);

// An expression as `core + offset`. A number has no core.
struct Offset {
  const Expr* core = nullptr;
  Int offset = 0;
};
Offset split_offset(const Expr& expr);
// `left - right`, where they have the same core or none.
std::optional<Int> offset_between(const Expr& left, const Expr& right);

// False only if it always has a value, short of overflow.
bool may_fault(const Expr& expr);

}  // namespace backsolve::reduce
