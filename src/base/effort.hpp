// Work that may be given up.
#pragma once

#include <optional>

#include "backsolve/error.hpp"
#include "base/budget.hpp"
#include "base/function_ref.hpp"

namespace backsolve {

struct SliceEnd {
  bool is_done = false;
  std::optional<Error> limit;  // the one that stopped the work, unless it was a slice
};

// Does the work inside a slice of seconds or of checks. Every limit is caught, even one that would stop any work.
template <typename Length>
SliceEnd work_in_slice(Budget& budget, Length length, FunctionRef<void()> work) {
  try {
    const Slice slice(budget, length);
    work();
    return {.is_done = true};
  } catch (const SliceOver&) {
    return {};
  } catch (const Error& error) {
    if (error.fault != Fault::limit) throw;
    return {.limit = error};
  }
}

// False if the slice ran out first, or memory did. A limit that would stop any work is thrown.
template <typename Length = Slice::Checks>
bool within_effort(Budget& budget, Length length, FunctionRef<void()> work) {
  if (work_in_slice(budget, length, work).is_done) return true;
  budget.check();
  return false;
}

}  // namespace backsolve
