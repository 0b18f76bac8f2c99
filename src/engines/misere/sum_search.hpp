// The outcome of a misère sum by a search over whole sums. It takes any impartial game, and is the quotient's slow
// twin.
#pragma once

#include <span>

#include "base/step_counter.hpp"
#include "engines/graph/position_set.hpp"
#include "engines/search/core/buffer.hpp"
#include "eval/interpreter.hpp"

namespace backsolve::misere {

// Depth first, with a stack of its own. Stays usable after the budget throws, and keeps its work.
class SumSearch {
 public:
  SumSearch(std::shared_ptr<const eval::Instance> instance, Budget& budget);

  // Whether the player to move wins the sum of these legal positions.
  bool is_won(std::span<const eval::Position> parts);

 private:
  enum class Verdict : std::uint8_t { unknown, on_path, lost, won };
  // The options of a part lie in `options_`: for each, how many parts it has, and then those.
  struct Part {
    bool has_ended = false;
    bool is_listed = false;
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Frame {
    graph::NodeIndex sum = 0;
    std::size_t part = 0;    // the one that is being moved in
    std::size_t offset = 0;  // among its options
  };

  eval::Position position_of(Int part) const { return positions_.at(static_cast<graph::NodeIndex>(part)); }
  void add_part(eval::Position position, std::vector<Int>& sum);
  Part listed(Int part);
  graph::NodeIndex index_of(std::vector<Int>& sum);
  std::optional<graph::NodeIndex> open_option(Frame& frame);
  void walk(graph::NodeIndex root);

  StepCounter work_;
  eval::Interpreter interpreter_;
  eval::Interpreter inspector_;  // looks at successors while the other is still walking the moves
  graph::PositionSet positions_;
  search::Buffer<Part> parts_;
  search::Buffer<Int> options_;
  graph::PositionIndex<Int> sums_;  // sorted parts, without those that have ended
  search::Buffer<Verdict> verdicts_;
  search::Buffer<Frame> frames_;
  std::vector<Int> sum_;
};

}  // namespace backsolve::misere
