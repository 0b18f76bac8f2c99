// Seeded random numbers that are the same with every compiler and on every machine.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "backsolve/value.hpp"

namespace backsolve::formula {

// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // Both ends are included, and are less than 2^63 apart.
  Int between(Int low, Int high) { return low + static_cast<Int>(next() % static_cast<std::uint64_t>(high - low + 1)); }
  bool one_in(unsigned count) { return next() % count == 0; }

  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[next() % left]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace backsolve::formula
