// Where a main function fills a table that its queries share.
#pragma once

#include <set>

#include "solution/tables/moves.hpp"
#include "write/code/meter.hpp"

namespace backsolve::solution {

// Puts `setup` before the statements that mention `marker`, outside every loop that leaves `inputs` alone. Throws Unfit
// if they change between the look-ups of one statement. False if a setup may then run with no look-up after it.
// `ranges` is settled on the block, and tells which loops are sure to have a round.
bool place_setup(Block& block, const Block& setup, Slot marker, const std::set<Slot>& inputs, code::Meter& ranges);

}  // namespace backsolve::solution
