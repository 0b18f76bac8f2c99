// Runs the rules language on symbolic values. It throws `Unsupported` for whatever it cannot follow exactly.
//
// A value is right wherever the interpreter raises no error in working it out. `fault` holds wherever it would raise
// one, overflow aside, and perhaps elsewhere: `any` and `all` do not stop early.
#pragma once

#include <map>
#include <optional>

#include "lang/rules.hpp"
#include "proof/lists/theory/symbolic.hpp"

namespace backsolve::proof::lists {

// Parameters and state.
struct Position {
  std::map<lang::Slot, Symbolic> frame;
  Term turn = ir::zero;
  Term turn_fault = ir::zero;  // working out the `mover` is an error
};

class Translator {
 public:
  Translator(Theory& theory, const std::vector<Value>& constants, Position start)
      : position(std::move(start)), theory_(theory), terms_(theory.terms), algebra_(theory), constants_(constants) {}

  Position position;
  std::optional<bool> stuck;
  Term path = ir::one;  // where the run gets this far
  Term fault = ir::zero;
  Term again = ir::zero;
  Term gain = ir::zero;

  Symbolic value(const lang::Expr& expr);
  Term number(const lang::Expr& expr) { return value(expr).number; }
  Term truth(const lang::Expr& expr) { return terms_.truth(number(expr)); }
  Term player(const lang::Expr& expr);
  Term is_member(const Symbolic& item, const lang::Expr& list);
  Term fits(const Symbolic& value, const lang::Type& type, std::size_t level = 0);

  void require(Term condition) { path = terms_.both(path, condition); }
  void bind(const lang::Expr& each, const Symbolic& item);
  void run(const lang::Block& block);

 private:
  // expressions.cpp
  void demand(Term condition) { fault = terms_.either(fault, terms_.both(path, terms_.negation(condition))); }
  void demand_index(Term index, const Symbolic& list);
  Term within(Term number, const lang::Bounds& bounds);
  Symbolic variable(const lang::Expr& expr);
  Symbolic value_where(Term condition, const lang::Expr& expr);
  Term apply(Op op, Term left, Term right);
  Term arithmetic(const lang::Expr& expr);
  Symbolic with_bindings(const lang::Expr& expr);
  Symbolic prelude_call(const lang::Expr& expr);
  Sequence with_new_place(Sequence list);
  void at_each_place(Stretch places, Term keeps, FunctionRef<void()> work);
  Symbolic comprehension(const lang::Expr& expr, std::size_t clause, std::optional<Op> fold);
  Term aggregate(const lang::Expr& expr);
  Symbolic slice(const lang::Expr& expr);
  Symbolic repeated(const Symbolic& left, const Symbolic& right);
  Symbolic list_function(const lang::Expr& expr);
  Symbolic first_item(const Symbolic& list);

  // statements.cpp
  void run(const lang::Statement& statement);
  void assign(const lang::Statement& statement);
  void update(const lang::Statement& statement);
  void store(const lang::Expr& target, const Symbolic& item);
  void branch(const lang::Statement& statement);
  void loop(const lang::Statement& statement);
  void loop_over_places(const lang::Statement& statement, Sequence list);
  Symbolic after_passes(const Symbolic& old, const Symbolic& passed, const Sequence& counter, std::size_t axis);

  Theory& theory_;
  ir::Terms& terms_;
  Algebra algebra_;
  const std::vector<Value>& constants_;  // by slot
};

}  // namespace backsolve::proof::lists
