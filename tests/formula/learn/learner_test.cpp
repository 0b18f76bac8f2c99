#include "formula/learn/fit/formulate.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "lang/parse/parse.hpp"
#include "print/printer.hpp"

namespace backsolve::learn {
namespace {

using Labelling = std::function<Int(Int, Int)>;

const lang::Rules& rules() {
  static const auto parsed = lang::parse_rules("state x, y: int\nmove pass { }", "rules");
  return *parsed;
}

// Over x in 0..<width and y in 0..<height, smallest first, with the outer third held back.
Examples grid(Int width, Int height, const Labelling& label) {
  Examples examples{.features = {{make_variable(rules(), 0)}, {make_variable(rules(), 1)}}, .columns = {{}, {}}};
  for (Int size = 0; size < width; ++size) {
    for (Int x = 0; x <= size; ++x) {
      for (Int y = x == size ? 0 : size; y <= size && y < height; ++y) {
        examples.columns[0].push_back(x);
        examples.columns[1].push_back(y);
        examples.labels.push_back(label(x, y));
        examples.held += 3 * size > 2 * width ? 1 : 0;
      }
    }
  }
  return examples;
}

constexpr std::uint64_t steps = 2'000'000'000;

// Where the label is not 0.
std::string condition_for(Examples examples) {
  for (Int& label : examples.labels) label = static_cast<Int>(label != 0 ? Winner::first : Winner::second);
  Budget budget;
  const auto found = formulate(examples, Quantity::outcome, Richness::rich, steps, budget);
  return found ? print::condition_text(rules(), found->wins(Player::first)) : "nothing";
}

std::string value_for(const Examples& examples) {
  Budget budget;
  const auto found = formulate(examples, Quantity::grundy, Richness::rich, steps, budget);
  return found ? print::expression_text(rules(), *found->value) : "nothing";
}

TEST(Learner, SpellsConditionsAsAPersonWould) {
  EXPECT_EQ(condition_for(grid(90, 1, [](Int x, Int) { return x % 4 > 0; })), "x % 4 != 0");
  EXPECT_EQ(condition_for(grid(30, 30, [](Int x, Int y) { return y > x; })), "x < y");
  EXPECT_EQ(condition_for(grid(30, 30, [](Int x, Int y) { return std::abs(x - y) < 3; })), "abs(x - y) <= 2");
  EXPECT_EQ(condition_for(grid(30, 30, [](Int, Int) { return 1; })), "true");
}

TEST(Learner, FindsALongPeriodAndItsExceptions) {
  const Examples examples = grid(400, 1, [](Int x, Int) { return x % 37 == 5 || x == 11; });
  EXPECT_EQ(condition_for(examples), "x % 37 == 5 or x == 11");
}

TEST(Learner, FollowsASteepRay) {
  EXPECT_EQ(condition_for(grid(100, 100, [](Int x, Int y) { return y == 11 * x; })), "y == 11 * x");
}

TEST(Learner, RefusesAListThatGrowsWithTheBox) {
  const Examples examples = grid(400, 1, [](Int x, Int) { return x * x * x % 401 < 40; });
  EXPECT_EQ(condition_for(examples), "nothing");
}

TEST(Learner, FitsOnlyAConstantWithoutFeatures) {
  EXPECT_EQ(condition_for({.labels = {0, 1, 1, 0}}), "nothing");
  EXPECT_EQ(condition_for({.labels = {1, 1, 1, 1}}), "true");
  EXPECT_EQ(value_for({.labels = {0, 1, 2, 0}}), "nothing");
  EXPECT_EQ(value_for({.labels = {2, 2, 2, 2}}), "2");
}

TEST(Learner, FitsValues) {
  EXPECT_EQ(value_for(grid(30, 30, [](Int x, Int y) { return x ^ y; })), "x ^ y");
  EXPECT_EQ(value_for(grid(30, 30, [](Int x, Int y) { return std::min(x, y) + 1; })), "min(x, y) + 1");
  EXPECT_EQ(value_for(grid(90, 1, [](Int x, Int) { return x % 5 * (x % 5) % 7; })), "[0, 1, 4, 2, 2][x % 5]");
}

TEST(Learner, TakesNoTableThatMatchesByAccident) {
  const auto value = [](Int x, Int y) { return y == 0 && x % 3 != 2 ? -2 : x % 3 == 0 ? y : y + 1; };
  EXPECT_EQ(value_for(grid(30, 4, value)), "y == 0 and x % 3 != 2 ? -2 : x % 3 == 0 ? y : y + 1");
}

TEST(Learner, LeavesOutAFeatureThatIsTooLarge) {
  Examples examples = grid(30, 30, [](Int x, Int) { return x % 3 == 0; });
  for (Int& y : examples.columns[1]) y <<= 40;
  EXPECT_EQ(condition_for(examples), "x % 3 == 0");
}

}  // namespace
}  // namespace backsolve::learn
