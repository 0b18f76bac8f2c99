// Has the prover list the values of one transition's binders that meet a condition, in dictionary order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "base/function_ref.hpp"
#include "ir/model.hpp"

namespace backsolve::formula {

// It is not known which move comes next.
struct Unsettled {};

class BinderSolver {
 public:
  BinderSolver(ir::Terms& terms, std::size_t most, Budget& budget) : terms_(terms), most_(most), budget_(budget) {}

  // `condition` and `arguments` read only the binders. Gives the arguments for each solution. Throws Unsettled.
  std::vector<std::vector<Int>> solve(ir::Term condition, const ir::Transition& transition,
                                      const std::vector<ir::Term>& arguments);

 private:
  bool extend(ir::Term condition, std::span<const ir::Binder> binders, std::vector<Int>& values,
              FunctionRef<bool()> visit);
  std::optional<std::vector<Int>> example(ir::Term condition);
  std::optional<Int> least(ir::Term condition, ir::Term variable, std::optional<Int> after);

  ir::Terms& terms_;
  std::size_t most_;
  Budget& budget_;
  std::size_t questions_ = 0;
};

}  // namespace backsolve::formula
