#include "formula/symbolic.hpp"

#include <algorithm>

#include "formula/syntax.hpp"
#include "ir/algebra.hpp"
#include "ir/lower/lower.hpp"
#include "proof/decide/goal.hpp"

namespace backsolve::formula {
namespace {

std::vector<ir::Part> targets_of(const ir::Transition& transition) {
  return transition.splits ? transition.parts : std::vector{ir::Part{ir::one, transition.next}};
}

}  // namespace

std::optional<ir::Model> model_of(const Context& context, const Scope& scope) {
  const lang::Rules& rules = *context.rules;
  std::vector<std::optional<Value>> parameters = scope.fixed.values;
  parameters.resize(rules.first_state);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    if (parameters[slot] || scope.is_free(slot)) continue;
    if (const std::optional<Int> number = literal_of(*rules.variables[slot].initial)) parameters[slot] = *number;
  }
  if (!scope.free.empty() && scope.free.front() >= rules.first_state) {
    std::ranges::copy(eval::instantiate(context.rules, scope.fixed, context.budget)->fixed, parameters.begin());
  }
  auto lowered = ir::lower(context.rules, parameters, {}, context.budget);
  auto* model = std::get_if<ir::Model>(&lowered);
  return model != nullptr ? std::optional(std::move(*model)) : std::nullopt;
}

std::optional<ir::Term> term_of(ir::Model& model, const lang::Expr& expr, Budget& budget) {
  const auto lowered = ir::lower(model, phrase_of(*model.rules, expr), budget);
  const auto* checked = std::get_if<ir::Checked>(&lowered);
  return checked ? std::optional(checked->value) : std::nullopt;
}

std::optional<SymbolicCertificate> SymbolicCertificate::of(ir::Model& model, const CertificateTree& certificate,
                                                           Budget& budget) {
  const FormulaTree& formula = certificate.formula;
  const auto unless = [](const lang::Expr& condition, Winner winner, lang::Expr otherwise) {
    return make_operation(lang::Op::choose,
                          {condition, lang::make_number(static_cast<Int>(winner)), std::move(otherwise)});
  };
  lang::Expr label = lang::make_number(static_cast<Int>(other(formula.player)));
  if (formula.draw) label = unless(*formula.draw, Winner::draw, label);
  if (formula.when) label = unless(*formula.when, win_for(formula.player), label);
  const auto value = term_of(model, formula.value.value_or(label), budget);
  const auto invariant = term_of(model, certificate.invariant, budget);
  if (!value || !invariant) return std::nullopt;
  SymbolicCertificate symbolic(model, certificate.quantity);
  symbolic.value_ = *value;
  symbolic.invariant_ = model.terms.truth(*invariant);
  return symbolic;
}

ir::Term SymbolicCertificate::at(ir::Term term, const std::vector<ir::Term>& cells, ir::Term turn) const {
  ir::Substitution substitution(model_->terms);
  for (std::size_t index = 0; index < cells.size(); ++index) substitution.set(model_->cells[index].term, cells[index]);
  substitution.set(model_->turn, turn);
  return substitution(term);
}

ir::Term SymbolicCertificate::sign_of(ir::Term score) const {
  ir::Terms& terms = model_->terms;
  const ir::Term positive = terms.less(ir::zero, score);
  return terms.subtract(positive, terms.less(score, ir::zero));
}

ir::Term SymbolicCertificate::first_wins(ir::Term number, ir::Term turn) const {
  return model_->terms.less(ir::zero, model_->terms.add(number, turn));
}

ir::Term SymbolicCertificate::mover_wins() const {
  ir::Terms& terms = model_->terms;
  if (quantity_ == Quantity::canonical)
    return terms.negation(terms.equal(first_wins(value_, model_->turn), model_->turn));
  if (quantity_ == Quantity::grundy) return terms.truth(value_);
  if (quantity_ == Quantity::outcome) return terms.equal(value_, model_->mover.value);
  const ir::Term sign = sign_of(value_);
  return terms.equal(sign, terms.select(model_->mover.value, terms.constant(-1), ir::one));
}

ir::Term SymbolicCertificate::leaves_invariant(const ir::Transition& transition) const {
  ir::Terms& terms = model_->terms;
  ir::Term leaves = ir::zero;
  for (const ir::Part& part : targets_of(transition)) {
    const ir::Term outside = terms.negation(at(invariant_, part.cells, transition.next_turn));
    leaves = terms.either(leaves, terms.both(part.when, outside));
  }
  return leaves;
}

ir::Term SymbolicCertificate::value_after(const ir::Transition& transition) const {
  ir::Terms& terms = model_->terms;
  const ir::Op join = quantity_ == Quantity::canonical ? ir::Op::add : ir::Op::bit_xor;
  ir::Term next = ir::zero;
  for (const ir::Part& part : targets_of(transition)) {
    const ir::Term value = terms.select(part.when, at(value_, part.cells, transition.next_turn), ir::zero);
    next = next == ir::zero ? value : terms.make(join, next, value);
  }
  return next;
}

ir::Term SymbolicCertificate::reaches(const ir::Transition& transition, ir::Term grundy) const {
  ir::Terms& terms = model_->terms;
  const ir::Term is_reached = terms.equal(value_after(transition), grundy);
  return terms.both(transition.guard, terms.either(is_reached, leaves_invariant(transition)));
}

ir::Term SymbolicCertificate::keeps(const ir::Transition& transition, Quantity asked) const {
  ir::Terms& terms = model_->terms;
  const ir::Term next = value_after(transition);
  ir::Term kept = ir::zero;
  if (quantity_ == Quantity::grundy) {
    const ir::Term is_lost = terms.equal(value_, ir::zero);
    kept = terms.either(is_lost, terms.equal(next, ir::zero));
  } else if (quantity_ == Quantity::canonical) {
    kept = terms.equal(first_wins(value_, model_->turn), first_wins(next, transition.next_turn));
  } else if (quantity_ == Quantity::score && asked == Quantity::outcome) {
    const ir::Term sign = sign_of(value_);
    kept = terms.equal(sign, sign_of(terms.add(next, transition.gain)));
  } else {
    kept = terms.equal(value_, terms.add(next, transition.gain));
  }
  return terms.both(transition.guard, terms.either(kept, leaves_invariant(transition)));
}

ir::Term has_move(ir::Model& model) {
  ir::Term offered = ir::zero;
  for (const ir::Transition& transition : model.transitions) {
    const ir::Term inside = proof::within_bounds(model.terms, transition);
    offered = model.terms.either(offered, model.terms.both(inside, transition.guard));
  }
  return offered;
}

}  // namespace backsolve::formula
