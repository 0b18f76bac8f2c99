// Lists that describe trees. Random lists almost never do, and a formula for trees is false of other graphs.
#pragma once

#include <optional>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "eval/instance.hpp"

namespace backsolve::formula {

struct TreeForm {
  enum class Kind : std::uint8_t {
    neighbours,  // a row for each node, with each edge in both directions
    edges,       // a pair of nodes for each edge
    distances,   // a row for each node, with its distance from every node
  };
  Kind kind = Kind::neighbours;
  Int first_node = 0;  // 0 or 1; where it is 1, row 0 of `neighbours` is empty
};

// For a list of lists of integers. Each costs a few passes over it. Under three rows, no one form can be told.
bool is_tree(const Value& rows, TreeForm form);
std::optional<TreeForm> tree_form_of(const Value& rows);

// A tree in about that many rows: a path, a star or anything between.
Value random_tree(TreeForm form, Int rows, Random& rng);

// The same, where each node from 1 on is joined to the earlier one that `parent_of` gives. That makes every shape.
Value tree_of_parents(TreeForm form, Int rows, FunctionRef<Int(Int)> parent_of);

}  // namespace backsolve::formula
