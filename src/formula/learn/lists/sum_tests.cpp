#include "formula/learn/lists/sum_tests.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace backsolve::formula {
namespace {

constexpr std::size_t words_added_alone = 40;
constexpr std::size_t words_added_in_pairs = 12;
constexpr std::size_t words_added_in_threes = 6;
constexpr std::size_t probes_a_side = 16;
constexpr Int largest_bound = 3;

// The least and the greatest of a sum, over some rows.
template <typename Number>
struct Extent {
  Number low = Number{1} << (8 * sizeof(Number) - 2);
  Number high = -low;

  void add(Number value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  bool overlaps(const Extent& other) const { return low <= other.high && other.low <= high; }
};

// What is added to a word of weight 1 or 2, the cheapest first.
struct Addend {
  WordSum sum;
  Int word_weight = 1;
  int cost = 0;
  std::array<Int, 2 * probes_a_side> probed{};  // by turns in the two sets
};

std::vector<Addend> addends_of(const learn::Examples& words, std::vector<std::size_t> added) {
  for (std::size_t word = 0; word < std::min(words.columns.size(), words_added_alone); ++word) {
    if (std::ranges::count(added, word) == 0) added.push_back(word);
  }
  std::vector<Addend> addends(1);
  for (std::size_t first = 0; first < added.size(); ++first) {
    for (const Int a : {1, -1}) {
      WordSum one{{{added[first], a}}};
      addends.push_back({one});
      if (first >= words_added_in_pairs) continue;
      addends.insert(addends.end(), {{{{{added[first], 2 * a}}}}, {one, 2}});
      for (std::size_t second = 0; second < 2 * first; ++second) {
        WordSum two = one;
        two.weights[added[second / 2]] = second % 2 == 0 ? 1 : -1;
        addends.push_back({two});
        for (std::size_t third = 0; third < second / 2 * 2 && first < words_added_in_threes; ++third) {
          addends.push_back({two});
          addends.back().sum.weights[added[third / 2]] = third % 2 == 0 ? 1 : -1;
        }
      }
    }
  }
  for (Addend& addend : addends) addend.cost = SumTest{addend.sum}.cost(words);
  std::ranges::stable_sort(addends, {}, &Addend::cost);
  return addends;
}

std::optional<SumTest> test_of(WordSum sum, const learn::Examples& words, Sides sides) {
  const auto [one, other] = sides;
  Extent<Wide> lower, upper;
  for (std::size_t at = 0; at < std::max(one.size(), other.size()); ++at) {
    if (at < one.size()) lower.add(sum.total(words, one[one.size() - 1 - at]));
    if (at < other.size()) upper.add(sum.total(words, other[other.size() - 1 - at]));
    if (lower.overlaps(upper)) return std::nullopt;
  }
  if (lower.low > upper.low) std::swap(lower, upper);
  const Wide bound = std::clamp<Wide>(0, lower.high, upper.low - 1);
  if (bound > largest_bound || bound < -largest_bound) return std::nullopt;
  return SumTest{.sum = std::move(sum), .bound = static_cast<Int>(bound)};
}

// The sum is one small number in all the rows of one side, and never that in the other's.
std::optional<SumTest> equation_of(WordSum sum, const learn::Examples& words, std::span<const std::size_t> equal,
                                   std::span<const std::size_t> unequal) {
  const Wide value = sum.total(words, equal.back());
  const auto is_met = [&](std::size_t row) { return sum.total(words, row) == value; };
  if (value > largest_bound || value < -largest_bound) return std::nullopt;
  if (!std::all_of(equal.rbegin(), equal.rend(), is_met) || std::ranges::any_of(unequal, is_met)) return std::nullopt;
  return SumTest{std::move(sum), lang::Op::equal, static_cast<Int>(value)};
}

// One sum at the probes, which lie in the two sides by turns.
struct Sifting {
  bool is_ordered = true;
  std::array<bool, 2> is_constant{true, true};  // by side, at a value that the other side lacks

  Sifting(const Addend& addend, std::span<const Int> word) {
    std::array<Extent<Int>, 2> extents;
    const auto sum_at = [&](std::size_t at) { return addend.word_weight * word[at] + addend.probed[at]; };
    const std::array firsts{sum_at(0), sum_at(1)};
    for (std::size_t at = 0; at < word.size() && passes(); ++at) {
      const Int sum = sum_at(at);
      const std::size_t side = at % 2;
      extents[side].add(sum);
      is_ordered = !extents[0].overlaps(extents[1]);
      is_constant[side] &= sum == firsts[side];
      is_constant[1 - side] &= sum != firsts[1 - side];
    }
  }

  bool passes() const { return is_ordered || is_constant[0] || is_constant[1]; }
};

}  // namespace

lang::Expr SumTest::expr(const learn::Examples& words) const {
  using lang::Op;
  if (modulus != 0) return make_operation(relation, make_operation(Op::modulo, sum.expr(words), modulus), bound);
  const bool is_loose = relation == Op::greater && bound < 0;
  WordSum left, right{.constant = is_loose ? bound + 1 : bound};
  for (const auto& [word, weight] : sum.weights) (weight > 0 ? left : right).weights[word] = std::abs(weight);
  return make_operation(is_loose ? Op::greater_equal : relation, {left.expr(words), right.expr(words)});
}

int SumTest::cost(const learn::Examples& words) const {
  int cost = modulus > 2 ? 1 : 0;
  for (const auto& [word, weight] : sum.weights) cost += words.features[word].cost + (std::abs(weight) > 1 ? 1 : 0);
  const bool is_plain = sum.weights.size() == 1 ? bound <= 1 || modulus != 0 : bound == 0 || bound == -1;
  return cost + (is_plain ? 0 : 1) + (sum.weights.size() > 2 ? 1 : 0);
}

std::optional<SumTest> separating_test(const learn::Examples& words, std::vector<std::size_t> favoured, Sides sides,
                                       int dearest, Budget& budget) {
  if (sides[0].empty() || sides[1].empty()) return std::nullopt;
  std::array<std::size_t, 2 * probes_a_side> probes{};
  for (std::size_t at = 0; at < probes.size(); ++at) {
    const std::span<const std::size_t> side = sides[at % 2];
    probes[at] = side[side.size() - 1 - at / 2 * 7 % probes_a_side * side.size() / probes_a_side];
  }
  // The probes only sift, so a number too large to add may be cut short.
  const auto probed = [](Wide number) { return static_cast<Int>(std::clamp<Wide>(number, INT32_MIN, INT32_MAX)); };
  std::vector<Addend> addends = addends_of(words, std::move(favoured));
  for (Addend& addend : addends) {
    std::ranges::transform(probes, addend.probed.begin(),
                           [&](auto row) { return probed(addend.sum.total(words, row)); });
  }
  std::optional<SumTest> best;
  for (std::size_t word = 0; word < words.columns.size(); ++word) {
    if (word % 8 == 0) budget.check();
    std::array<Int, probes.size()> values{};
    std::ranges::transform(probes, values.begin(), [&](auto row) { return probed(words.columns[word][row]); });
    for (const Addend& addend : addends) {
      if (addend.cost + words.features[word].cost >= dearest) break;
      const Sifting sifting(addend, values);
      if (!sifting.passes() || addend.sum.weights.contains(word)) continue;
      WordSum sum = addend.sum;
      sum.weights[word] = addend.word_weight;
      std::optional<SumTest> test = sifting.is_ordered ? test_of(sum, words, sides) : std::nullopt;
      for (std::size_t side = 0; side < 2 && !test; ++side) {
        if (sifting.is_constant[side]) test = equation_of(sum, words, sides[side], sides[1 - side]);
      }
      if (!test || test->cost(words) >= dearest) continue;
      dearest = test->cost(words);
      best = std::move(test);
    }
  }
  return best;
}

}  // namespace backsolve::formula
