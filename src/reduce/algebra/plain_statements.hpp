// Rewrites the statements of a move without copies of lists, and without loops that take a list apart.
#pragma once

#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {

// The block is simplified, and the facts hold where it begins. False if nothing changes.
bool reword_statements(const Rules& rules, Block& block, const Inequalities& facts);

// Puts the value of the `let` at that place for its name, and drops it. False unless both stay as they are until the
// name is last read. Nothing after the block may read the name.
bool write_out_local(Block& block, std::size_t at);

}  // namespace backsolve::reduce
