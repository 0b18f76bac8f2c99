// Solver::tiers: the round in which retrograde analysis reaches each cell of a table.
#include <algorithm>

#include "engines/graph/position_set.hpp"
#include "engines/graph/region.hpp"
#include "solver/cell_walk.hpp"

namespace backsolve {
namespace {

using graph::NodeIndex;

// The length of the longest play from each position of one instance, depth first with a stack of its own.
class LongestPlays {
 public:
  explicit LongestPlays(solver::Session& session)
      : session_(session),
        instance_(session.instance()),
        positions_(*instance_->rules, session.budget(), "the tiers"),
        memory_(session.budget(), "the tiers"),
        work_(session.budget(), positions_a_step) {}

  bool is_current() const { return instance_ == session_.instance(); }

  // Nothing if play from there can go round in a cycle.
  std::optional<Int> from(const eval::Position& start) {
    const NodeIndex root = node_of(start);
    if (lengths_[root] == unseen) open(root);
    while (!stack_.empty()) {
      Frame& frame = stack_.back();
      if (frame.next.empty()) {
        lengths_[frame.node] = frame.longest;
        stack_.pop_back();
      } else if (const Int below = lengths_[frame.next.back()]; below == unseen) {
        open(frame.next.back());
      } else if (below == on_stack) {
        return std::nullopt;
      } else {
        frame.longest = std::max(frame.longest, below + 1);
        frame.next.pop_back();
      }
    }
    return lengths_[root];
  }

 private:
  static constexpr Int unseen = -1;
  static constexpr Int on_stack = -2;
  static constexpr std::size_t positions_a_step = 256;

  struct Frame {
    NodeIndex node = 0;
    Int longest = 0;
    std::vector<NodeIndex> next;
  };

  NodeIndex node_of(const eval::Position& position) {
    const NodeIndex node = positions_.insert(position);
    if (node < lengths_.size()) return node;
    graph::make_room(lengths_, 1, memory_);
    lengths_.push_back(unseen);
    return node;
  }

  void open(NodeIndex node) {
    work_.add(1, "positions", lengths_.size());
    const eval::Position position = positions_.at(node);
    Frame frame{node};
    lengths_[node] = on_stack;
    if (!session_.interpreter().ending(position)) {
      frame.longest = 1;
      session_.interpreter().for_each_move(position, [&](const eval::Successor& move) {
        for (const eval::Position& part : move.splits ? std::span(move.parts) : std::span(&move.position, 1)) {
          const NodeIndex next = node_of(part);
          frame.longest = std::max(frame.longest, lengths_[next] + 1);
          if (lengths_[next] < 0) frame.next.push_back(next);
        }
        return true;
      });
    }
    stack_.push_back(std::move(frame));
  }

  solver::Session& session_;
  std::shared_ptr<const eval::Instance> instance_;
  graph::PositionSet positions_;
  Reservation memory_;
  StepCounter work_;
  std::vector<Int> lengths_;
  std::vector<Frame> stack_;
};

}  // namespace

std::vector<Int> Solver::tiers(const Setup& ranges, const Table& labelled) {
  session_->begin(solver::Workload::once);
  std::vector<Int> tiers(labelled.cells.size());
  std::optional<LongestPlays> plays;
  bool has_cycle = false;
  solver::for_each_cell(*session_, ranges, labelled, [&](std::size_t cell, const eval::Position& position) {
    if (has_cycle) return;
    if (!plays || !plays->is_current()) plays.emplace(*session_);
    const std::optional<Int> length = plays->from(position);
    has_cycle = !length;
    tiers[cell] = length.value_or(0);
  });
  plays.reset();
  return has_cycle ? table(ranges, Quantity::remoteness).cells.numbers : tiers;
}

}  // namespace backsolve
