// The interpreter's symmetry maps, and the representative of a class.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "eval/context.hpp"
#include "eval/interpreter.hpp"
#include "eval/machine.hpp"

namespace backsolve::eval {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;

// A strongly connected component that no edge leaves: the first that Tarjan's walk from node 0 completes. Every engine
// takes this one, so that their counts agree where the maps lead to several.
std::vector<bool> sink_component(const Edges& edges) {
  struct Frame {
    std::size_t node = 0;
    std::size_t lowest = 1;
    std::size_t next_edge = 0;
  };
  std::vector<std::size_t> order(edges.size());  // from 1; 0 for a node not yet met
  std::size_t met = order[0] = 1;
  std::vector<Frame> path(1);
  while (true) {
    Frame& frame = path.back();
    if (frame.next_edge < edges[frame.node].size()) {
      const std::size_t next = edges[frame.node][frame.next_edge++];
      if (order[next] != 0) {
        frame.lowest = std::min(frame.lowest, order[next]);
      } else {
        order[next] = ++met;
        path.push_back({next, met});
      }
      continue;
    }
    const std::size_t lowest = frame.lowest;
    if (lowest == order[frame.node]) break;
    path.pop_back();
    path.back().lowest = std::min(path.back().lowest, lowest);
  }
  std::vector<bool> component;
  for (const std::size_t place : order) component.push_back(place >= path.back().lowest);
  return component;
}

void for_each_binding(Machine& machine, const std::vector<lang::Expr>& binders, std::size_t binder,
                      FunctionRef<void()> visit) {
  if (binder == binders.size()) return visit();
  machine.walk(binders[binder].operands[0], [&](const Value& item) {
    machine.bind(binders[binder], item);
    for_each_binding(machine, binders, binder + 1, visit);
    return true;
  });
}

}  // namespace

std::vector<Representative> Interpreter::images(const Position& position, std::size_t map) {
  const lang::Symmetry& symmetry = rules().symmetries[map];
  std::vector<Representative> found;
  const auto apply_map = [&] {
    machine_->run(symmetry.body);
    Position image{.turn = symmetry.assigns_turn ? machine_->turn() : position.turn};
    for (lang::Slot slot = rules().first_state; slot < rules().first_local; ++slot) {
      image.state.push_back(machine_->at(slot));
    }
    const bool swapped = image.turn != position.turn;
    found.push_back({std::move(image), swapped});
    load(position);
  };
  load(position);
  at_position(rules(), position, [&] { for_each_binding(*machine_, symmetry.binders, 0, apply_map); });
  for (const Representative& image : found) {
    if (is_legal(image.position)) continue;
    fail(symmetry.span,
         fmt::format("this map leads from {} to {}, which is illegal", describe_briefly(rules(), position),
                     describe_briefly(rules(), image.position)),
         "correct the map, or pass --no-symmetry");
  }
  return found;
}

Representative Interpreter::representative(const Position& position, Maps maps) {
  if (maps == Maps::none || rules().symmetries.empty()) return {position};
  std::vector<Representative> members{{position}};
  std::map<Position, std::size_t> numbers{{position, 0}};
  Edges edges;
  for (std::size_t member = 0; member < members.size(); ++member) {
    edges.emplace_back();
    for (std::size_t map = 0; map < rules().symmetries.size(); ++map) {
      if (maps == Maps::keeping_turn && rules().symmetries[map].assigns_turn) continue;
      machine_->tick(8);
      for (Representative& image : images(members[member].position, map)) {
        const auto [entry, is_new] = numbers.try_emplace(image.position, members.size());
        edges[member].push_back(entry->second);
        if (is_new) members.push_back({std::move(image.position), image.swapped != members[member].swapped});
      }
    }
  }
  const std::vector<bool> is_sink = sink_component(edges);
  const auto least =
      std::find_if(numbers.begin(), numbers.end(), [&](const auto& entry) { return is_sink[entry.second]; });
  return std::move(members[least->second]);
}

}  // namespace backsolve::eval
