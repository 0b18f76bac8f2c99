#include "proof/decide/algebra.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

Term conjunction(ir::Terms& terms, std::span<const Term> conditions) {
  Term all = ir::one;
  for (const Term condition : conditions) all = terms.both(all, condition);
  return all;
}

Term implication(ir::Terms& terms, Term premise, Term conclusion) {
  return terms.either(terms.negation(premise), conclusion);
}

Term lowered_measure(ir::Terms& terms, Term before, Term after, Int floor, Term rest) {
  const Term is_high = terms.less_equal(terms.constant(floor), before);
  const Term stays = terms.both(terms.less_equal(after, before), rest);
  return terms.either(terms.both(is_high, terms.less(after, before)), stays);
}

std::optional<ir::Linear> compared_form(const ir::Terms& terms, Term term) {
  return terms[term].op == Op::equal ? ir::as_equation(terms, term) : ir::as_inequality(terms, term);
}

bool is_nonlinear(const ir::Terms& terms, Term term) {
  const ir::Node& node = terms[term];
  const bool scales = node.op == Op::multiply || node.op == Op::divide || node.op == Op::modulo;
  return scales && !terms.constant_of(node.operands[1]);
}

Term Shift::solved_for(ir::Terms& terms, Term value) const {
  return terms.multiply(terms.subtract(value, rest), terms.constant(sign));
}

std::optional<Shift> as_shift(ir::Terms& terms, Term term, Term unknown) {
  const Int sign = ir::linear_form(terms, term).coefficient_of(unknown);
  if (sign != 1 && sign != -1) return std::nullopt;
  return Shift{sign, terms.subtract(term, terms.multiply(unknown, terms.constant(sign)))};
}

ir::Substitution at_position(ir::Model& model, std::span<const Term> cells, Term turn) {
  ir::Substitution at(model.terms);
  for (std::size_t cell = 0; cell < model.cells.size(); ++cell) at.set(model.cells[cell].term, cells[cell]);
  at.set(model.turn, turn);
  return at;
}

}  // namespace backsolve::proof
