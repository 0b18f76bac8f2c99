// Bounds on the integers of the rules of play, under any parameters and from any legal position.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "ir/intervals.hpp"
#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// An end at the least or greatest Int is open. The range of a list holds all the integers in it.
using ir::Interval;
inline constexpr Int no_low = Interval{}.low;
inline constexpr Int no_high = Interval{}.high;

class Intervals {
 public:
  // `rules` are simplified, and must stay as they are.
  explicit Intervals(const Rules& rules);

  // Of a node of those rules, or of a variable's default.
  Interval of(const Expr& expr) const;

  // Whether no move can take the integers of a state variable past that bound of its type.
  bool keeps_low(Slot slot) const;
  bool keeps_high(Slot slot) const;

 private:
  struct Known {
    std::map<Slot, Interval> variables;
    std::vector<std::pair<const Expr*, Interval>> items;  // what conditions have said of `a[i]`
  };

  Interval visit(const Expr& expr, Known& known);
  Interval visit_node(const Expr& expr, Known& known);
  void assume(const Expr& condition, bool holds, Known& known) const;
  void run(const Block& block, Known& known);
  void assign(const Statement& statement, Known& known);
  void arrive(const Known& known);

  const Rules& rules_;
  std::unordered_map<const Expr*, Interval> ranges_;
  std::map<Slot, Interval> arrivals_;  // of the state, after a move and before its type is checked
};

// Whether moves only drop or reorder the items of that list.
bool is_only_rearranged(const Rules& rules, Slot slot);

}  // namespace backsolve::reduce
