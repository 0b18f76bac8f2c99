// Random values for a block's readings, in the patterns that break solutions and that constraints tend to ask for.
#pragma once

#include <limits>
#include <vector>

#include "base/dice.hpp"
#include "workbench/draft.hpp"

namespace backsolve::workbench {

inline constexpr Int unlimited = std::numeric_limits<Int>::max();

enum class Lean : std::uint8_t { even, any_magnitude, corners, greatest };

struct Recipe {
  Int tests = 1;          // as near to this as the block allows
  Int reach = unlimited;  // how far a number may be from the simplest in its range
  Int size = unlimited;   // how far a length may be above the simplest
  Lean lean = Lean::even;
  bool is_recorded = false;
};

class RandomSource final : public Source {
 public:
  RandomSource(std::uint64_t seed, Recipe recipe) : seed_(seed), recipe_(recipe), dice_(Dice::from_seed(seed)) {}

  Value draw(const Request& request) override;
  std::optional<Value> plan_tree(eval::Range vertices) override;
  bool wants_round(std::size_t rounds_done) override;
  void restart() override { *this = RandomSource(seed_, recipe_); }
  int attempts() const override { return 120; }
  bool is_recorded() const override { return recipe_.is_recorded; }

 private:
  Int number(eval::Range range);
  Int corner(eval::Range range);
  std::optional<Int> relative(eval::Range range);
  Int length(eval::Range lengths, Int room);
  eval::Range window(const eval::Domain& domain) const;
  Value list(const eval::Domain& domain, std::size_t level, Int room);
  Value distinct_list(const eval::Domain& domain, Int room);
  std::vector<Int> row(eval::Range range, std::size_t length);
  std::vector<Int> distinct_row(eval::Range range, std::size_t length);
  Int eased(Int most, Int least) const;

  std::uint64_t seed_;
  Recipe recipe_;
  Dice dice_;
  int setbacks_ = 0;
  std::vector<Int> recent_;  // the last few numbers
};

}  // namespace backsolve::workbench
