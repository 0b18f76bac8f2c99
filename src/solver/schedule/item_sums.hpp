// A list whose items are played independently is their sum, in partisan games and in misère play too.
#pragma once

#include <memory>
#include <vector>

#include "engines/engine.hpp"

namespace backsolve::solver {

// The game of one item; null unless the position is such a list.
std::shared_ptr<const eval::Instance> item_instance_of(const eval::Instance& whole, Budget& budget);
std::vector<eval::Position> items_of(const eval::Position& position);

// For outcomes, by the partisan or the misère engine. Its seconds are what the items would take if their values stayed
// simple, so they are worth a trial and no more.
engine::Offer item_sums_offer(const engine::Job& job, EngineKind kind);

}  // namespace backsolve::solver
