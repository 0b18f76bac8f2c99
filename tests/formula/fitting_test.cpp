// The quick ways to fit many features.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "formula/learn/lists/pieces.hpp"
#include "formula/learn/lists/screen.hpp"
#include "formula/learn/lists/weights.hpp"

namespace backsolve::formula {
namespace {

using Row = std::vector<Int>;

learn::Examples random_examples(Int (*label_of_row)(const Row&)) {
  learn::Examples examples;
  for (lang::Slot slot = 0; slot < 8; ++slot) examples.features.push_back({{.op = lang::Op::variable, .slot = slot}});
  examples.columns.resize(examples.features.size());
  Random rng(1);
  for (int count = 0; count < 500; ++count) {
    Row row;
    for (std::vector<Int>& column : examples.columns) row.push_back(column.emplace_back(rng.between(0, 9)));
    examples.labels.push_back(label_of_row(row));
  }
  return examples;
}

std::set<std::size_t> deciders_of(Int (*label_of_row)(const Row&)) {
  Budget budget;
  const Screening found = screen(random_examples(label_of_row), budget);
  return found.decides ? std::set(found.features.begin(), found.features.end()) : std::set<std::size_t>{};
}

TEST(Screen, FindsTheFewFeaturesThatDecide) {
  using Set = std::set<std::size_t>;
  EXPECT_EQ(deciders_of([](const Row& x) { return x[5] % 2; }), Set{5});
  EXPECT_EQ(deciders_of([](const Row& x) { return Int{x[1] < x[6]} ^ x[3] % 2; }), (Set{1, 3, 6}));
  EXPECT_EQ(deciders_of([](const Row& x) { return x[0] > 1 ? x[2] % 2 : Int{x[7] == 0}; }), (Set{0, 2, 7}));
  EXPECT_EQ(deciders_of([](const Row& x) { return Int{x[0] > 1 && x[1] % 2 == 0 && x[2] > 0 && x[4] < x[5]}; }),
            (Set{0, 1, 2, 4, 5}));
  EXPECT_EQ(deciders_of([](const Row& x) { return (x[0] + x[1] + x[2] + x[3]) % 3 / 2; }), Set{});
}

TEST(Screen, ComparesSumsOfFeatures) {
  using Set = std::set<std::size_t>;
  EXPECT_EQ(deciders_of([](const Row& x) { return Int{x[7] + x[1] > x[2] + x[4] + 2}; }), (Set{1, 2, 4, 7}));
  EXPECT_EQ(deciders_of([](const Row& x) { return Int{x[7] + x[6] == x[5] + 1}; }), (Set{5, 6, 7}));
  EXPECT_EQ(deciders_of([](const Row& x) { return Int{x[6] % 2 == 1 && x[6] > 2 * x[7]}; }), (Set{6, 7}));
}

TEST(SumTests, SayWhatTheyHold) {
  const learn::Examples examples = random_examples([](const Row&) { return Int{0}; });
  const lang::Expr x = examples.features[0].expr, y = examples.features[1].expr;
  const SumTest test{.sum = {{{0, 1}, {1, -2}}}, .bound = -1};
  EXPECT_EQ(test.expr(examples), make_operation(lang::Op::greater_equal, {x, lang::make_sum({{2, y}})}));
  EXPECT_TRUE(test.holds_at(0));
  EXPECT_FALSE(test.holds_at(-1));
}

std::vector<std::size_t> rows_of(const learn::Examples& examples) {
  std::vector<std::size_t> rows(examples.labels.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

TEST(Weights, MayShareADivisor) {
  learn::Examples examples = random_examples([](const Row& x) { return x[0] + x[1]; });
  for (Int& number : examples.columns[0]) number *= 2;
  Budget budget;
  const lang::Expr sum = lang::make_sum({{1, examples.features[0].expr}, {2, examples.features[1].expr}});
  EXPECT_EQ(fit_pieces(examples, rows_of(examples), budget), make_operation(lang::Op::divide, sum, 2));
}

TEST(Extremes, AreOfAFewShortSums) {
  Budget budget;
  const learn::Examples least = random_examples([](const Row& x) { return std::min(x[2] + x[5], 2 * x[3] + 1); });
  const auto word = [&](std::size_t at) { return least.features[at].expr; };
  const std::optional<lang::Expr> found = fit_extremes(least, rows_of(least), budget);
  ASSERT_TRUE(found);
  EXPECT_EQ(found->op, lang::Op::min);
  EXPECT_TRUE(std::ranges::is_permutation(
      found->operands, std::vector{lang::make_sum({{1, word(2)}, {1, word(5)}}), lang::make_sum({{2, word(3)}}, 1)}));
  const learn::Examples neither = random_examples([](const Row& x) { return x[0] * x[1] % 7; });
  EXPECT_FALSE(fit_extremes(neither, rows_of(neither), budget));
}

TEST(Weights, AreMendedByTheRowsThatWereLeftOut) {
  learn::Examples examples = random_examples([](const Row& x) { return x[0] + x[1]; });
  examples.columns[2] = examples.columns[1];
  ++examples.columns[1][1];
  Budget budget;
  const std::optional<WordSum> sum = fit_weights(examples, rows_of(examples), 64, budget).sum;
  ASSERT_TRUE(sum);
  EXPECT_EQ(sum->weights, (std::map<std::size_t, Int>{{0, 1}, {2, 1}}));
}

}  // namespace
}  // namespace backsolve::formula
