// Counts work that is far smaller than a step against a budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/budget.hpp"

namespace backsolve {

// For one thread. It checks the budget each time that a step's worth has gathered, and throws as that does.
class StepCounter {
 public:
  StepCounter(Budget& budget, std::size_t units_a_step) : budget_(budget), units_a_step_(units_a_step) {}

  void add(std::size_t units = 1) {
    if ((units_ += units) >= units_a_step_) check();
  }

  // The same, and reports progress before each check.
  void add(std::size_t units, std::string_view activity, std::uint64_t done) {
    if ((units_ += units) < units_a_step_) return;
    budget_.report(activity, done);
    check();
  }

 private:
  void check() { budget_.check(static_cast<std::int64_t>(std::exchange(units_, 0) / units_a_step_)); }

  Budget& budget_;
  std::size_t units_a_step_;
  std::size_t units_ = 0;
};

}  // namespace backsolve
