// Finds tests of every outcome, and close pairs whose outcomes differ, from the solver's labels alone.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/dice.hpp"
#include "workbench/draft.hpp"
#include "workbench/examiner.hpp"

namespace backsolve::workbench {

class Contrast {
 public:
  // `count` tests are wanted.
  Contrast(Drafter& drafter, Solver& solver, Effort effort, std::size_t count)
      : drafter_(drafter), solver_(solver), effort_(effort), count_(count) {}

  // Keeps the test, the one that a best move leads to, and those around a change of outcome along one of its numbers.
  void explore(const Draft& test, Dice& dice);

  // Whether some test took more than the effort.
  bool has_missed() const { return has_missed_; }

  // An equal number with each outcome, as far as they last. `first` says which outcome leads.
  std::vector<Draft> pick(std::uint64_t first) const;

 private:
  std::optional<Marking> marking_of(const std::optional<Draft>& test);
  std::optional<Marking> keep(const std::optional<Draft>& test);
  void follow_best_move(const Draft& test, const Marking& marking);
  void cross_boundary(const Draft& test, Int outcome, Dice& dice);

  Drafter& drafter_;
  Solver& solver_;
  Effort effort_;
  std::size_t count_;
  bool has_missed_ = false;
  std::set<std::string> seen_;
  std::map<Int, std::vector<Draft>> by_outcome_;
};

}  // namespace backsolve::workbench
