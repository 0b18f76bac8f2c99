// What a `contest` block promises about the positions that it asks about.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "formula/tree_forms.hpp"
#include "lang/rules.hpp"

namespace backsolve::formula {

// A condition on parameters and state variables, from a `read` type or a `require` line.
struct ContestBound {
  enum class Kind : std::uint8_t {
    shape,   // a small lower bound, a relation or a requirement, which a formula often needs
    length,  // a list is as long as another variable says
    limit,   // an upper bound, or anything else with a large number, which a formula seldom needs
  };
  lang::Expr condition;
  Kind kind = Kind::shape;
  bool is_certain = false;  // it holds at every query; if not, it is a hint, to be tested at each
};

struct ContestInputs {
  std::vector<ContestBound> bounds;
  std::vector<lang::Slot> set;  // the variables that the block gives values, ascending, so `turn_slot` is last
  std::optional<std::pair<lang::Slot, TreeForm>> tree;  // a list that is a tree at every query
};

// Empty for rules without a block.
ContestInputs contest_inputs(const lang::Rules& rules);

}  // namespace backsolve::formula
