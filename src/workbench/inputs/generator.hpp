// The kinds of input that `gen` and `stress` make.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsolve/workbench.hpp"
#include "workbench/inputs/expected_output.hpp"
#include "workbench/inputs/random_source.hpp"

namespace backsolve::workbench {

struct InputChoice {
  InputKind kind;
  std::uint64_t ordinal;
};

// Seeds go round the kinds, the quick ones first. A package also takes in the kind that needs a formula.
InputChoice choice_for_seed(std::uint64_t seed, bool with_boundary);

class InputGenerator {
 public:
  // Begins the solver's job.
  explicit InputGenerator(Solver& solver);

  // `ordinal` counts the inputs of one kind from 0. Nothing only for a `boundary` that takes over `seconds` to find.
  std::optional<std::string> make(InputKind kind, std::uint64_t ordinal, double seconds);

  // Smaller than the profile says, where that is too much work to check. Throws the constraint that could not be met.
  Draft random(std::uint64_t seed, InputProfile profile);

  // Inputs of one test each: an equal share of each outcome, with close pairs. Large ones are at the real limits, and
  // there are none of them if the rules take over `seconds` to answer one.
  std::vector<Draft> boundary_tests(bool is_large, std::uint64_t ordinal, std::size_t count, double seconds);

  // Inputs of one test each, joined into one input. It holds fewer of them where the block allows no more.
  std::string join(std::span<const Draft> tests);
  std::size_t tests_per_input();  // the most that are joined

  Drafter& drafter() { return drafter_; }

 private:
  std::string smallest(std::uint64_t ordinal);

  Solver& solver_;
  Drafter drafter_;
  std::size_t tests_per_input_ = 0;  // 0 until it is asked for
};

}  // namespace backsolve::workbench
