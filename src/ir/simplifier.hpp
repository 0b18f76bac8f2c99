// The rewriting behind `Terms::make`. Every rule holds over unbounded integers, and none makes an operand of anything
// but a sum, a product or an `equal` that could leave 64 bits where the given operands do not.
#pragma once

#include <optional>

#include "ir/algebra.hpp"

namespace backsolve::ir {

// Whether the term can stand as a condition: it is 0 or 1 even where its operands have wrapped.
bool is_flag(const Terms& terms, Term term);

// A condition or its opposite, with no `logical_not` at the top.
struct Literal {
  Term term = one;
  bool holds = true;

  Literal operator!() const { return {term, !holds}; }
  friend bool operator==(Literal, Literal) = default;
};

Literal literal_of(const Terms& terms, Term condition, bool holds = true);
bool is_conjunction(const Terms& terms, Literal literal);  // an `and` that holds, or an `or` that does not
bool is_disjunction(const Terms& terms, Literal literal);
Literal operand_of(const Terms& terms, Literal compound, std::size_t side);
std::optional<Linear> as_inequality(const Terms& terms, Literal literal);

class Simplifier {
 public:
  explicit Simplifier(Terms& terms) : terms_(terms) {}

  Term make(Op op, std::span<const Term> operands, Int number = 0);
  Term truth(Term term);
  Term build(const Linear& form);

 private:
  static constexpr int deepest_rewrite = 64;

  Term plain(Op op, std::initializer_list<Term> operands, Int number = 0);
  Term binary(Op op, Term left, Term right);
  // Terms can be thousands deep, so a rule that rewrites an operand's own operands must ask first.
  bool may_descend() const { return depth_ < deepest_rewrite; }
  Term settled(Term term);
  std::optional<Term> into_arms(Op op, Term left, Term right);

  // arithmetic.cpp
  Term arithmetic(Op op, Term left, Term right);
  Term sum(Op op, Term left, Term right);
  Term product(Term left, Term right);
  Term division(Op op, Term dividend, Term divisor);
  Term power(Term base, Term exponent);
  Term bitwise(Op op, Term left, Term right);
  Term extreme(Op op, Term left, Term right);
  Term function(Op op, Term operand);
  Term look_up(Op op, std::span<const Term> indices, Int table);
  Term overflow(Op op, Term left, Term right);

  // logic.cpp
  Term negation(Term flag);
  Term connect(Op op, Term left, Term right);
  Term select(Term condition, Term then, Term otherwise);
  Term equal(Term left, Term right);
  Term atom_equals(Term atom, Int number);
  Term less_equal(Term left, Term right);
  Term atom_at_most(Term atom, Int bound);
  std::optional<Term> at_least_zero(const Linear& form);
  std::optional<Term> as_divisibility(const Linear& form);

  Terms& terms_;
  int depth_ = 0;  // of calls of `binary`
};

}  // namespace backsolve::ir
