// Rules that a pass is rewriting. Slots keep their old meaning until `finish` puts the variables in order.
#pragma once

#include <map>
#include <string>

#include "base/function_ref.hpp"
#include "reduce/algebra/expressions.hpp"
#include "reduce/reduction.hpp"

namespace backsolve::reduce {

class Draft {
 public:
  explicit Draft(Rules old);

  // Edit these freely, but for the list of variables. Locals that `lang::make_comprehension` builds need no entry.
  // The pass must drop the hints, `symmetries` and `measure`, or rewrite them, if it changes a variable that they read.
  Rules rules;

  // Each gives the expression that reads the variable. An image is about a position of the old rules. The type may read
  // the parameters that were there before. A name that is taken gets a number after it.
  Expr add_parameter(const std::string& name, lang::Type type, Expr image);
  Expr add_state(const std::string& name, lang::Type type, Expr image);
  Expr add_local(const std::string& name, lang::Shape shape = {});
  // A parameter that is a list of that depth, made from an image that reads no position.
  Expr add_table(const std::string& name, std::size_t depth, Expr image, TableMaker maker);

  // For a variable that stays, but whose value is no longer the old one.
  void set_image(Slot slot, Expr image) { images_[slot] = std::move(image); }
  // Nothing may read it any more.
  void remove(Slot slot) { removed_.insert(slot); }

  // Also those that only the types of such parameters read.
  void remove_unread_parameters();
  // For a pass that changes these variables: drops the measure and the symmetries that use them. False where a symmetry
  // that is dropped moves other variables too, and so may save more than the pass does.
  bool drop_hints_about(const Slots& changed);
  void drop_hints();

  // The variables that were added come after the others of their role.
  Reduction finish(std::string summary) &&;

 private:
  Expr add(lang::Variable variable);
  void edit_all(FunctionRef<void(Expr&)> edit);
  Slot declare_if_built(const Expr& binder, std::size_t at);

  std::map<Slot, Expr> images_;
  std::map<Slot, TableMaker> tables_;
  Slots removed_;
};

// Thrown where the rules turn out to hold nothing of a pass's kind.
struct OtherKind {};

inline void demand(bool holds) {
  if (!holds) throw OtherKind{};
}

// For work that may throw that, or an Obstacle.
PassResult attempt(FunctionRef<PassResult()> work);

// For a pass that keeps every move and its arguments.
std::vector<MoveOrigin> same_moves(const Rules& rules);
// For one that recodes items, and so keeps the arguments only where every binder runs over a range.
std::vector<MoveOrigin> same_moves_over_ranges(const Rules& rules);

// A variable's name, as a summary or a reason has it.
inline std::string quoted_name(const Rules& rules, Slot slot) { return "`" + rules.variables[slot].name + "`"; }

// `low..high`, where an end that is left out is open.
lang::Type integer_type(std::optional<Expr> low, std::optional<Expr> high);
// A list of any length, of those.
lang::Type list_type(std::optional<Expr> low, std::optional<Expr> high);

}  // namespace backsolve::reduce
