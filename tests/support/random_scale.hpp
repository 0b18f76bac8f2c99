// How many random games to try.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace backsolve::test {

// The environment's BACKSOLVE_RANDOM_SCALE multiplies the count.
inline std::uint64_t scaled(std::uint64_t count) {
  const char* scale = std::getenv("BACKSOLVE_RANDOM_SCALE");
  return scale == nullptr ? count : count * std::stoull(scale);
}

}  // namespace backsolve::test
