// Runs a program on one input, and counts the steps that it would take as C++. The meter bounds what may happen; this
// tells what does.
#pragma once

#include <cstdint>
#include <string>

#include "base/budget.hpp"
#include "write/code/program.hpp"

namespace backsolve::code {

struct Trial {
  Real steps = 0;
  Real bytes = 0;            // the most that its tables held
  std::int64_t work = 0;     // here, in nodes
  std::string failure;       // why it was given up, such as "a search goes over 400 moves deep"
  bool is_too_deep = false;  // which is then the failure
};

struct TrialLimits {
  std::int64_t work = 0;
  Real bytes = 0;
};

// `input` is valid. Of a long input with many tests only the first are run, and the counts are scaled up.
Trial run_trial(const Program& program, std::string_view input, TrialLimits limits, Budget& budget);

}  // namespace backsolve::code
