// Linear reasoning about the expressions of a program, with lists of any length. It errs only by not showing.
#pragma once

#include <map>
#include <utility>

#include "write/code/program.hpp"

namespace backsolve::code {

// What is known at one place. The variables that it speaks of must not change afterwards.
class Facts {
 public:
  void declare(Slot slot, lang::Type type) { types_[slot] = std::move(type); }
  void assume(const Expr& condition, bool holds = true);
  void define(const Expr& variable, const Expr& value);
  void bind(const Expr& each);

  // With each integer that was defined written out.
  Expr expanded(Expr expr) const { return reduce::substitute_all(std::move(expr), definitions_); }
  bool shows(const Expr& condition) const;
  // No index is outside its list, and no operand outside its domain. Overflow is not looked at.
  bool cannot_fail(const Expr& expr) const;
  bool cannot_fail(const Block& block) const { return cannot_fail(block, slots_changed(block)); }

 private:
  // The sum of the weighted atoms and the constant is at least 0.
  struct Linear {
    std::vector<std::pair<Expr, Wide>> terms;
    Wide constant = 0;

    void add(const Expr& expr, Wide weight);
    void add_atom(const Expr& atom, Wide weight);
    Wide weight_of(const Expr& atom) const;
  };
  class Search;

  static Linear difference(const Expr& greater, const Expr& less, Int margin = 0);
  // Of the lengths at that level of a list, or of its integers where the level is its depth.
  lang::Bounds bounds_of(const Expr& expr, std::size_t level) const;
  bool root_cannot_fail(const Expr& expr) const;
  bool cannot_fail(const Block& block, const std::set<Slot>& changing) const;

  std::map<Slot, lang::Type> types_;
  std::map<Slot, Expr> definitions_;
  std::vector<Linear> known_;
};

}  // namespace backsolve::code
