#include "symmetry/bdd.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace backsolve::symmetry {
namespace {

constexpr std::size_t most_nodes = 1 << 19;
constexpr std::uint32_t constant_level = std::numeric_limits<std::uint32_t>::max();

constexpr std::uint32_t raw(Bdd function) { return static_cast<std::uint32_t>(function); }
constexpr bool is_complement(Bdd function) { return (raw(function) & 1) != 0; }

constexpr std::size_t hash_of(std::uint64_t tag, Bdd left, Bdd right) {
  const std::uint64_t pair = std::uint64_t{raw(left)} << 32 | raw(right);
  const std::uint64_t mixed = (pair + tag * 0xbf58476d1ce4e5b9) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0x94d049bb133111eb >> 32;
}

}  // namespace

BddManager::BddManager(Budget& budget, std::int64_t& steps_left)
    : budget_(budget), steps_left_(steps_left), reservation_(budget, "the proof of a symmetry map") {
  nodes_.push_back({constant_level});
  grow();
}

void BddManager::spend(std::int64_t steps) {
  constexpr int steps_between_checks_log = 16;
  const std::int64_t before = std::exchange(steps_left_, steps_left_ - steps);
  if (steps_left_ < 0) throw DiagramTooLarge{};
  if (before >> steps_between_checks_log != steps_left_ >> steps_between_checks_log) budget_.check();
}

BddManager::Node BddManager::top(Bdd function) const {
  const Node& stored = nodes_[raw(function) / 2];
  return is_complement(function) ? Node{stored.level, ~stored.low, ~stored.high} : stored;
}

std::uint32_t& BddManager::bucket_of(const Node& wanted) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t place = hash_of(wanted.level, wanted.low, wanted.high) & mask;
  while (buckets_[place] != 0 && nodes_[buckets_[place]] != wanted) place = (place + 1) & mask;
  return buckets_[place];
}

void BddManager::grow() {
  const std::size_t capacity = std::max<std::size_t>(512, buckets_.size());
  if (capacity > most_nodes) throw DiagramTooLarge{};
  reservation_.resize(capacity * (sizeof(Node) + 2 * sizeof(std::uint32_t) + sizeof(Computed)));
  nodes_.reserve(capacity);
  buckets_.assign(2 * capacity, 0);
  computed_.assign(capacity, {});
  for (std::uint32_t index = 1; index < nodes_.size(); ++index) bucket_of(nodes_[index]) = index;
}

Bdd BddManager::node(std::uint32_t level, Bdd low, Bdd high) {
  if (low == high) return low;
  if (is_complement(low)) return ~node(level, ~low, ~high);
  if (2 * nodes_.size() >= buckets_.size()) grow();
  std::uint32_t& bucket = bucket_of({level, low, high});
  if (bucket == 0) {
    bucket = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back({level, low, high});
  }
  return static_cast<Bdd>(2 * bucket);
}

Bdd BddManager::apply(Operation operation, Bdd left, Bdd right) {
  if (left > right) std::swap(left, right);
  const bool is_and = operation == Operation::both;
  if (left == Bdd::never) return is_and ? Bdd::never : right;
  if (left == Bdd::always) return is_and ? right : ~right;
  if (left == right) return is_and ? left : Bdd::never;
  if (left == ~right) return is_and ? Bdd::never : Bdd::always;

  const std::size_t hash = hash_of(static_cast<std::uint64_t>(operation), left, right);
  const Computed& known = computed_[hash & (computed_.size() - 1)];
  if (known.left == left && known.right == right && known.operation == operation) return known.result;
  spend(1);
  Node first = top(left);
  Node second = top(right);
  const std::uint32_t level = std::min(first.level, second.level);
  if (first.level != level) first = {level, left, left};
  if (second.level != level) second = {level, right, right};
  const Bdd low = apply(operation, first.low, second.low);
  const Bdd high = apply(operation, first.high, second.high);
  const Bdd result = node(level, low, high);
  computed_[hash & (computed_.size() - 1)] = {left, right, result, operation};
  return result;
}

Bdd BddManager::select(Bdd condition, Bdd then, Bdd otherwise) {
  if (then == otherwise) return then;
  const Bdd taken = both(condition, then);
  return either(taken, both(~condition, otherwise));
}

Minterm BddManager::satisfy(Bdd function) const {
  Minterm assignment;
  while (function != Bdd::always) {
    const Node branches = top(function);
    if (branches.low == Bdd::never) assignment.push_back(branches.level);
    function = branches.low == Bdd::never ? branches.high : branches.low;
  }
  return assignment;
}

bool BddManager::holds(Bdd function, const Minterm& assignment) const {
  auto next = assignment.begin();
  while (function > Bdd::always) {
    const Node branches = top(function);
    while (next != assignment.end() && *next < branches.level) ++next;
    function = next != assignment.end() && *next == branches.level ? branches.high : branches.low;
  }
  return function == Bdd::always;
}

}  // namespace backsolve::symmetry
