// Runs Z3 on SMT-LIB text, within a count of its own steps and the budget.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "backsolve/value.hpp"
#include "base/budget.hpp"

namespace backsolve::proof {

std::string z3_version();

class Z3Session {
 public:
  explicit Z3Session(Budget& budget);  // cheap: Z3 starts at the first question
  Z3Session(const Z3Session&) = delete;
  Z3Session& operator=(const Z3Session&) = delete;
  ~Z3Session();

  enum class Arithmetic : std::uint8_t { usual, older };  // each solves some questions on which the other is stuck
  enum class Word : std::uint8_t { unsat, sat, unknown };
  struct Reply {
    Word word = Word::unknown;  // also where a model does not fit 64 bits
    std::vector<Int> values;    // of the constants asked for, if `sat`
    std::uint64_t steps = 0;    // spent
  };
  // A call in which Z3 stalls without counting steps is `unknown`, and is charged more than all its steps.
  Reply check(const std::string& assertions, const std::vector<std::string>& constants, std::uint64_t steps,
              Arithmetic arithmetic);

 private:
  struct Context;
  Budget& budget_;
  std::unique_ptr<Context> context_;
};

}  // namespace backsolve::proof
