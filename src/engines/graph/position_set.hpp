// Numbers whole positions of one game in the order in which they are first seen.
#pragma once

#include <string>
#include <string_view>

#include "base/step_counter.hpp"
#include "engines/graph/position_index.hpp"
#include "eval/position.hpp"

namespace backsolve::graph {

class PositionSet {
 public:
  // `what` names the memory in a limit's error.
  PositionSet(const lang::Rules& rules, Budget& budget, std::string_view what)
      : rules_(rules), index_(0, budget, what), work_(budget, key_bytes_a_step) {}

  NodeIndex size() const { return index_.size(); }
  NodeIndex find(const eval::Position& position) { return index_.find(key_of(position)); }  // or `no_node`
  NodeIndex insert(const eval::Position& position) { return index_.insert(key_of(position)); }
  void truncate(NodeIndex size) { index_.truncate(size); }

  eval::Position at(NodeIndex node) const {
    return eval::decode(rules_, {index_.at(node).data(), index_.at(node).size()});
  }

 private:
  static constexpr std::size_t key_bytes_a_step = 16'384;
  static constexpr std::size_t shortest_long_key = 256;  // a shorter one costs less than the move that made it

  const std::string& key_of(const eval::Position& position) {
    key_.clear();
    eval::encode(position, key_);
    if (key_.size() >= shortest_long_key) work_.add(key_.size());
    return key_;
  }

  const lang::Rules& rules_;
  PositionIndex<char> index_;
  StepCounter work_;
  std::string key_;
};

}  // namespace backsolve::graph
