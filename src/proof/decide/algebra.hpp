// Ways to build and read terms that the provers share.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>

#include "ir/algebra.hpp"
#include "ir/model.hpp"

namespace backsolve::proof {

ir::Term conjunction(ir::Terms& terms, std::span<const ir::Term> conditions);
inline ir::Term conjunction(ir::Terms& terms, std::initializer_list<ir::Term> conditions) {
  return conjunction(terms, std::span(conditions));
}
ir::Term implication(ir::Terms& terms, ir::Term premise, ir::Term conclusion);

// A measure in dictionary order is lowered where its first part falls, or does not rise and the `rest` is lowered. A
// fall counts only from `floor` or above, so there cannot be one for ever.
ir::Term lowered_measure(ir::Terms& terms, ir::Term before, ir::Term after, Int floor, ir::Term rest);

// The form that is 0 where an `equal` holds, or at least 0 where an inequality does. Nothing for any other term.
std::optional<ir::Linear> compared_form(const ir::Terms& terms, ir::Term term);

// A product, quotient or remainder whose second operand is no constant.
bool is_nonlinear(const ir::Terms& terms, ir::Term term);

// A term as `sign * unknown + rest`. The rest may still read the unknown, inside a term that is not linear.
struct Shift {
  Int sign = 1;
  ir::Term rest = ir::zero;

  ir::Term solved_for(ir::Terms& terms, ir::Term value) const;  // the unknown at which the term has that value
};
std::optional<Shift> as_shift(ir::Terms& terms, ir::Term term, ir::Term unknown);

// Takes the model's terms to the position with those cells and that turn.
ir::Substitution at_position(ir::Model& model, std::span<const ir::Term> cells, ir::Term turn);

inline Int nearest_to_zero(ir::Interval range) { return std::max(range.low, std::min<Int>(0, range.high)); }

}  // namespace backsolve::proof
