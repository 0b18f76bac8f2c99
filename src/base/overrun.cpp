#include "base/overrun.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace backsolve {
namespace {

constexpr double least_seconds_between_looks = 0.002;
constexpr double most_seconds_between_looks = 0.02;
constexpr double bytes_a_second = 4e9;  // the fastest that a job takes memory in small pieces

// The program's own data, with that of its libraries, and a stack and an arena for each thread.
constexpr std::uint64_t own_bytes = 3 << 20;
constexpr std::uint64_t own_bytes_a_thread = 256 << 10;

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#elif defined(__has_feature)
constexpr bool is_sanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
constexpr bool is_sanitized = false;
#endif

}  // namespace

// A sanitizer keeps freed memory for a while.
std::uint64_t memory_allowance(const Limits& limits) {
  return limits.memory / 20 + own_bytes + own_bytes_a_thread * limits.threads + (is_sanitized ? 512 << 20 : 0);
}

double seconds_to_next_look(double room) {
  return std::clamp(room / bytes_a_second, least_seconds_between_looks, most_seconds_between_looks);
}

Error time_limit_reached(double seconds) {
  return {Fault::limit, fmt::format("the time limit of {:g} s was reached", seconds),
          "raise --timeout, or ask about a smaller position"};
}

Error memory_limit_reached(std::uint64_t bytes) {
  return Error(Fault::limit,
               fmt::format("the memory limit of {} was reached", format_bytes(static_cast<double>(bytes))),
               "raise --memory, or ask about a smaller position")
      .caused_by(Error::Cause::memory);
}

}  // namespace backsolve
