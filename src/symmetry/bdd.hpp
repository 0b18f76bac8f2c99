// Reduced ordered binary decision diagrams with complement edges. Equal functions are equal `Bdd`s.
#pragma once

#include <cstdint>
#include <vector>

#include "base/budget.hpp"

namespace backsolve::symmetry {

// A node's index, doubled, with the low bit set for its complement.
enum class Bdd : std::uint32_t { never, always };

constexpr Bdd operator~(Bdd function) { return static_cast<Bdd>(static_cast<std::uint32_t>(function) ^ 1); }

// The levels of the variables that are true, ascending. Every other variable is false.
using Minterm = std::vector<std::uint32_t>;

// Thrown when the steps or the nodes run out. Both are counted, so it happens at the same point on every machine.
struct DiagramTooLarge {};

// Nodes are never freed.
class BddManager {
 public:
  // `steps_left` is counted down, and may be shared with other managers.
  BddManager(Budget& budget, std::int64_t& steps_left);

  Bdd variable(std::uint32_t level) { return node(level, Bdd::never, Bdd::always); }  // lower levels are tested first
  Bdd both(Bdd left, Bdd right) { return apply(Operation::both, left, right); }
  Bdd either(Bdd left, Bdd right) { return ~both(~left, ~right); }
  Bdd differ(Bdd left, Bdd right) { return apply(Operation::differ, left, right); }
  Bdd select(Bdd condition, Bdd then, Bdd otherwise);

  Minterm satisfy(Bdd function) const;  // of any function but `never`, with false wherever there is a choice
  bool holds(Bdd function, const Minterm& assignment) const;

  void spend(std::int64_t steps);

 private:
  enum class Operation : std::uint8_t { both, differ };
  struct Node {
    std::uint32_t level = 0;
    Bdd low = Bdd::never;  // never a complement
    Bdd high = Bdd::never;
    friend bool operator==(const Node&, const Node&) = default;
  };
  struct Computed {
    Bdd left = Bdd::never;
    Bdd right = Bdd::never;
    Bdd result = Bdd::never;
    Operation operation = Operation::both;
  };

  Node top(Bdd function) const;
  Bdd node(std::uint32_t level, Bdd low, Bdd high);
  std::uint32_t& bucket_of(const Node& wanted);
  void grow();
  Bdd apply(Operation operation, Bdd left, Bdd right);

  Budget& budget_;
  std::int64_t& steps_left_;
  Reservation reservation_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> buckets_;  // open addressing over `nodes_`
  std::vector<Computed> computed_;      // direct-mapped
};

}  // namespace backsolve::symmetry
