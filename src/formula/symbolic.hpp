// A certificate as terms of a lowered game, to ask the prover which moves keep a result.
#pragma once

#include <optional>

#include "formula/scope.hpp"
#include "ir/model.hpp"

namespace backsolve::formula {

class SymbolicCertificate {
 public:
  // Nothing where the formula cannot be lowered. `model` outlives it.
  static std::optional<SymbolicCertificate> of(ir::Model& model, const CertificateTree& certificate, Budget& budget);

  ir::Term value() const { return value_; }
  ir::Term invariant() const { return invariant_; }
  ir::Term mover_wins() const;

  // The move is offered, and keeps the winner, or the score where that is asked for. A move out of the invariant
  // counts too, since nothing is known against it.
  ir::Term keeps(const ir::Transition& transition, Quantity asked) const;
  // The move is offered, and leaves that Grundy value or leaves the invariant.
  ir::Term reaches(const ir::Transition& transition, ir::Term grundy) const;
  ir::Term leaves_invariant(const ir::Transition& transition) const;

 private:
  SymbolicCertificate(ir::Model& model, Quantity quantity) : model_(&model), quantity_(quantity) {}

  ir::Term at(ir::Term term, const std::vector<ir::Term>& cells, ir::Term turn) const;
  ir::Term value_after(const ir::Transition& transition) const;
  ir::Term sign_of(ir::Term score) const;
  ir::Term first_wins(ir::Term number, ir::Term turn) const;

  ir::Model* model_;
  Quantity quantity_;
  ir::Term invariant_ = ir::one;
  ir::Term value_ = ir::zero;  // the Grundy value, score or numerator, or else the Winner
};

// The rules with the parameters that are not free folded in. Nothing where they cannot be lowered.
std::optional<ir::Model> model_of(const Context& context, const Scope& scope);

// Some move is offered. Its binders are left free.
ir::Term has_move(ir::Model& model);

// Nothing where it cannot be lowered.
std::optional<ir::Term> term_of(ir::Model& model, const lang::Expr& expr, Budget& budget);

}  // namespace backsolve::formula
