#include "base/step_counter.hpp"

#include <gtest/gtest.h>

namespace backsolve {
namespace {

TEST(StepCounter, CountsWholeStepsAndEndsASlice) {
  Budget budget;
  StepCounter work(budget, 10);
  work.add(9);
  EXPECT_EQ(budget.steps_spent(), 0);
  work.add();
  EXPECT_EQ(budget.steps_spent(), 1);
  work.add(35, "positions", 7);
  EXPECT_EQ(budget.steps_spent(), 4);

  const Slice slice(budget, Slice::Checks{1});
  work.add(10);
  EXPECT_THROW(work.add(10), SliceOver);
}

}  // namespace
}  // namespace backsolve
