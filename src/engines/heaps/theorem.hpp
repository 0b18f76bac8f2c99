// The theorem of Guy and Smith: once Grundy values have repeated for long enough, they repeat for ever.
//
// Let the moves of every heap from `threshold` on depend only on its remainder by `modulus`, and leave fixed heaps,
// heaps within `reach` of it, or any pair of a split. Let P be a multiple of the modulus, and G(x + P) = G(x) from e up
// to the end of the table. The next heap n then has the same options as n - P: take P from each heap within reach, and
// from the larger of each pair. That heap is past e + P once n >= e + P + reach, or 2 (e + P) + reach with splits.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engines/heaps/heap_rules.hpp"

namespace backsolve::heaps {

using Grundy = std::uint32_t;

struct PeriodTheorem {
  Int threshold = 0;
  Int modulus = 1;
  Int reach = 0;
  std::optional<Int> least_part;  // the greatest `least` of the splits, if there are any
  bool unequal = false;           // of any split
};

std::optional<PeriodTheorem> theorem_for(HeapRules& shape);

struct GrundyPeriod {
  Int preperiod = 0;
  Int period = 1;
  Int proof = 0;  // how many values would prove it

  // The first heap with the same place in the period as this one, which is past the preperiod.
  Int first_like(Int heap) const { return preperiod + (heap - preperiod) % period; }
};

// Of the ways in which the values end by repeating, the one with the shortest proof. Costs two passes over them.
GrundyPeriod best_repetition(const PeriodTheorem& theorem, std::span<const Grundy> values);

}  // namespace backsolve::heaps
