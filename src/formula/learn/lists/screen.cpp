#include "formula/learn/lists/screen.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>

#include "formula/learn/lists/row_bits.hpp"

namespace backsolve::formula {
namespace {

// By how many are chosen: every set of that many of the cheapest tests is tried with one more of any cost.
constexpr std::array<std::size_t, 5> tests_tried_in_full{0, 1000, 50, 0, 0};
constexpr std::size_t beam_width = 12;
constexpr std::size_t most_compared = 40;         // features, where the comparison is not the only test
constexpr std::size_t most_summed = 6;            // likewise, where they have weights or are three
constexpr std::size_t most_closely_tested = 150;  // by more bounds and remainders
constexpr std::size_t most_left_sides = 1500;     // where the comparison is the only test
constexpr std::size_t most_ended_by_sums = 2;     // partitions of the beam
constexpr double bits_for_a_test = 30;  // of the labels' entropy: with fewer, one of thousands would fit by chance

struct FeatureTest {
  RowBits rows;
  SumTest test;
  int cost = 0;
};

// The rows that some tests do not tell apart.
struct Cell {
  RowBits wanted, unwanted;
};

// In bits, for all the rows together.
double entropy_of(int wanted, int unwanted) {
  const double all = wanted + unwanted;
  return wanted == 0 || unwanted == 0 ? 0 : wanted * std::log2(all / wanted) + unwanted * std::log2(all / unwanted);
}

struct Partition {
  std::vector<const FeatureTest*> tests;
  std::vector<Cell> cells;  // those that hold both labels

  int cost() const {
    int cost = 0;
    for (const FeatureTest* test : tests) cost += test->cost;
    return cost;
  }

  Partition with(const FeatureTest& test) const {
    Partition finer{tests, {}};
    finer.tests.push_back(&test);
    for (const Cell& cell : cells) {
      for (const std::uint64_t flip : {std::uint64_t{0}, ~std::uint64_t{0}}) {
        Cell part = cell;
        for (std::size_t word = 0; word < test.rows.size(); ++word) {
          part.wanted[word] &= test.rows[word] ^ flip;
          part.unwanted[word] &= test.rows[word] ^ flip;
        }
        if (size_of(part.wanted) > 0 && size_of(part.unwanted) > 0) finer.cells.push_back(std::move(part));
      }
    }
    return finer;
  }

  bool is_decided_by(const FeatureTest& test) const {
    for (const Cell& cell : cells) {
      std::uint64_t against = 0, against_negation = 0;
      for (std::size_t word = 0; word < test.rows.size(); ++word) {
        against |= (cell.wanted[word] & ~test.rows[word]) | (cell.unwanted[word] & test.rows[word]);
        against_negation |= (cell.wanted[word] & test.rows[word]) | (cell.unwanted[word] & ~test.rows[word]);
        if (against != 0 && against_negation != 0) return false;
      }
    }
    return true;
  }
};

// The two labels by turns, the largest rows first, so that a test which does not decide is soon seen to fail.
std::vector<std::size_t> rows_by_turns(const std::vector<Int>& labels) {
  std::array<std::vector<std::size_t>, 2> sides;
  for (std::size_t row = labels.size(); row-- > 0;) sides[labels[row] != 0 ? 1 : 0].push_back(row);
  std::vector<std::size_t> rows;
  for (std::size_t at = 0; rows.size() < labels.size(); ++at) {
    for (const std::vector<std::size_t>& side : sides) {
      if (at < side.size()) rows.push_back(side[at]);
    }
  }
  return rows;
}

class Screen {
 public:
  Screen(const learn::Examples& examples, Budget& budget) : examples_(examples), budget_(budget) {
    whole_.cells.push_back({rows_where([&](std::size_t row) { return examples.labels[row] != 0; }),
                            rows_where([&](std::size_t row) { return examples.labels[row] == 0; })});
    for (std::size_t rows = 1; rows <= examples.labels.size(); ++rows) {
      rows_times_log_.push_back(static_cast<double>(rows) * std::log2(static_cast<double>(rows)));
    }
    for (std::size_t feature = 0; feature < examples.features.size(); ++feature) add_tests_of(feature);
    std::stable_sort(tests_.begin(), tests_.end(), [](const auto& a, const auto& b) { return a.cost < b.cost; });
  }

  Screening run(Sums sums) {
    const double bits = entropy_of(size_of(whole_.cells[0].wanted), size_of(whole_.cells[0].unwanted));
    if (bits == 0) return {.decides = true};
    const double bits_for_one = std::min(bits_for_a_test, 2 * std::log2(static_cast<double>(tests_.size() + 2)));
    std::vector<Partition> beam{whole_};
    for (std::size_t chosen = 0; chosen < tests_tried_in_full.size(); ++chosen) {
      if (chosen > 0 && bits < bits_for_one * static_cast<double>(chosen + 1)) break;
      const bool was_found = found_.decides;  // one more test may allow cheaper ones
      for (const Partition& partition : beam) complete(partition);
      if (chosen > 0) complete_all(whole_, chosen, std::min(tests_tried_in_full[chosen], tests_.size()));
      if (chosen == 0 && !found_.decides) compare_all(0);
      for (std::size_t at = 0; at < std::min(beam.size(), most_ended_by_sums) && sums == Sums::of_any_word; ++at) {
        complete_by_sum(beam[at]);
      }
      if (was_found || tests_.empty()) break;
      beam = refined(beam);
    }
    if (bits >= 3 * bits_for_a_test) compare_all(1);
    if (found_.decides) return found_;
    for (const FeatureTest* test : beam[0].tests) add_found(test->test);
    return found_;
  }

 private:
  template <typename Holds>
  RowBits rows_where(Holds holds) const {
    return formula::rows_where(examples_.labels.size(), holds);
  }

  // Leaves out a test that parts the rows as an earlier one does, or not at all.
  template <typename Holds>
  void add(SumTest test, Holds holds) {
    const bool at_first = holds(0);
    RowBits rows = rows_where([&](std::size_t row) { return holds(row) != at_first; });
    if (size_of(rows) == 0 || !seen_.insert(rows).second) return;
    const int cost = test.cost(examples_);
    tests_.push_back({std::move(rows), std::move(test), cost});
  }

  void add_bounds(const WordSum& sum, std::initializer_list<Int> above, std::initializer_list<Int> equal) {
    std::vector<Int> totals;
    for (std::size_t row = 0; row < examples_.labels.size() && sum.weights.size() > 1; ++row) {
      totals.push_back(static_cast<Int>(sum.total(examples_, row)));
    }
    const std::vector<Int>& column = totals.empty() ? examples_.columns[sum.weights.begin()->first] : totals;
    for (const Int bound : equal) add({sum, lang::Op::equal, bound}, [&](auto row) { return column[row] == bound; });
    for (const Int bound : above) add({sum, lang::Op::greater, bound}, [&](auto row) { return column[row] > bound; });
  }

  void add_tests_of(std::size_t feature) {
    using lang::Op;
    if (feature % 4 == 0) budget_.check();
    const std::vector<Int>& column = examples_.columns[feature];
    const WordSum alone{{{feature, 1}}};
    add({alone, Op::equal, 0, 2}, [&](std::size_t row) { return column[row] % 2 == 0; });
    add_bounds(alone, {0, 1, -1}, {0});
    if (feature >= most_closely_tested) return;
    add_bounds(alone, {2}, {1});
    for (const SumTest& test : std::initializer_list<SumTest>{{alone, Op::equal, 0, 3},
                                                              {alone, Op::greater, 1, 4},
                                                              {alone, Op::equal, 0, 4},
                                                              {alone, Op::equal, 3, 4}}) {
      add(test, [&](std::size_t row) { return test.holds_at(column[row]); });
    }
    for (std::size_t other = 0; other < feature && feature < most_compared; ++other) {
      add_bounds({{{other, 1}, {feature, -1}}}, {0, -1}, {0});
      if (feature >= most_summed) continue;
      add_bounds({{{other, 1}, {feature, -1}}}, {1, -2}, {});
      add_bounds({{{other, 2}, {feature, -1}}}, {0, -1}, {});
      add_bounds({{{other, 1}, {feature, -2}}}, {0, -1}, {});
      for (std::size_t third = 0; third < other; ++third) {
        for (const std::size_t greater : {third, other, feature}) {
          WordSum sum{{{third, -1}, {other, -1}, {feature, -1}}};
          sum.weights[greater] = 1;
          add_bounds(sum, {0, -1, 1}, {});
        }
      }
    }
  }

  // Whether the order of the two decides, along with these bits of the lesser.
  bool order_decides(const std::vector<Int>& one, const std::vector<Int>& other, Int mask) const {
    std::array<unsigned, 6> labels{};  // a bit for each that was met, by the order
    return std::ranges::none_of(mixed_rows_, [&](std::size_t row) {
      const Int order = Int{one[row] >= other[row]} + Int{one[row] > other[row]};
      unsigned& met = labels[static_cast<std::size_t>(2 * order + (std::min(one[row], other[row]) & mask))];
      met |= examples_.labels[row] != 0 ? 1 : 2;
      return met == 3;
    });
  }

  // Looks for two such features of any cost.
  void compare_all(Int mask) {
    for (std::size_t feature = 0; feature < examples_.columns.size() && !found_.decides; ++feature) {
      budget_.check();
      for (std::size_t other = 0; other < std::min(feature, most_left_sides) && !found_.decides; ++other) {
        if (!order_decides(examples_.columns[other], examples_.columns[feature], mask)) continue;
        found_ = {.features = {other, feature}, .decides = true};
        found_cost_ = examples_.features[other].cost + examples_.features[feature].cost;
      }
    }
  }

  void add_found(const SumTest& test) {
    for (const auto& [feature, weight] : test.sum.weights) found_.features.push_back(feature);
    found_.tests.push_back(test);
  }

  void keep(const Partition& partition, const SumTest& last) {
    found_ = {.decides = true};
    found_cost_ = partition.cost() + last.cost(examples_);
    add_found(last);
    for (const FeatureTest* test : partition.tests) add_found(test->test);
  }

  // Keeps the partition with the cheapest test that then decides, unless a cheaper set is known.
  void complete(const Partition& partition) {
    const int cost = partition.cost();
    for (const FeatureTest& last : tests_) {
      if (++tried_ % 16'384 == 0) budget_.check();
      if (found_.decides && cost + last.cost >= found_cost_) return;
      if (partition.is_decided_by(last)) keep(partition, last.test);
    }
  }

  // Likewise with a sum that is too dear to be among the tests.
  void complete_by_sum(const Partition& partition) {
    if (partition.cells.size() != 1) return;
    const std::size_t count = examples_.labels.size();
    std::vector<std::size_t> wanted, unwanted;
    for (std::size_t row = 0; row < count; ++row) {
      if (has_row(partition.cells[0].wanted, count, row)) wanted.push_back(row);
      if (has_row(partition.cells[0].unwanted, count, row)) unwanted.push_back(row);
    }
    if (entropy_of(static_cast<int>(wanted.size()), static_cast<int>(unwanted.size())) < 2 * bits_for_a_test) return;
    const int dearest = found_.decides ? found_cost_ - partition.cost() : std::numeric_limits<int>::max();
    std::vector<std::size_t> tested;
    for (const FeatureTest* test : partition.tests) tested.push_back(test->test.sum.weights.rbegin()->first);
    if (const auto last = separating_test(examples_, tested, {wanted, unwanted}, dearest, budget_))
      keep(partition, *last);
  }

  // The same after each way to add `more` of the first `count` tests.
  void complete_all(const Partition& partition, std::size_t more, std::size_t count) {
    if (more == 0) return complete(partition);
    for (std::size_t at = 0; at < count; ++at) complete_all(partition.with(tests_[at]), more - 1, at);
  }

  double quick_entropy(int wanted, int unwanted) const {
    const auto at = [&](int rows) { return rows_times_log_[static_cast<std::size_t>(rows)]; };
    return at(wanted + unwanted) - at(wanted) - at(unwanted);
  }

  // The partitions by one more test that leave the least doubt for their cost.
  std::vector<Partition> refined(const std::vector<Partition>& beam) const {
    std::vector<std::tuple<double, std::size_t, std::size_t>> ranked;
    for (std::size_t from = 0; from < beam.size(); ++from) {
      budget_.check();
      std::vector<double> doubt(tests_.size());
      for (const Cell& cell : beam[from].cells) {
        const int wanted = size_of(cell.wanted), unwanted = size_of(cell.unwanted);
        for (std::size_t at = 0; at < tests_.size(); ++at) {
          const int hits = size_of_both(cell.wanted, tests_[at].rows);
          const int misses = size_of_both(cell.unwanted, tests_[at].rows);
          doubt[at] += quick_entropy(hits, misses) + quick_entropy(wanted - hits, unwanted - misses);
        }
      }
      const int cost = beam[from].cost();
      for (std::size_t at = 0; at < tests_.size(); ++at) {
        ranked.emplace_back((doubt[at] + 1) * (1 + (cost + tests_[at].cost) / 32.0), from, at);
      }
    }
    const auto kept = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(ranked.size(), 40 * beam_width));
    std::partial_sort(ranked.begin(), kept, ranked.end());
    ranked.erase(kept, ranked.end());
    // Equal doubt most likely comes of the same tests in another order.
    const auto is_same = [](const auto& a, const auto& b) { return std::get<0>(b) - std::get<0>(a) < 1e-6; };
    ranked.erase(std::unique(ranked.begin(), ranked.end(), is_same), ranked.end());
    ranked.resize(std::min(ranked.size(), beam_width));
    std::vector<Partition> finer;
    for (const auto& [doubt, from, at] : ranked) finer.push_back(beam[from].with(tests_[at]));
    return finer;
  }

  const learn::Examples& examples_;
  Budget& budget_;
  std::vector<std::size_t> mixed_rows_ = rows_by_turns(examples_.labels);
  Partition whole_;
  std::vector<FeatureTest> tests_;  // the cheapest first
  std::set<RowBits> seen_;
  std::vector<double> rows_times_log_{0};
  Screening found_;
  int found_cost_ = 0;
  std::size_t tried_ = 0;
};

}  // namespace

Screening screen(const learn::Examples& examples, Budget& budget, Sums sums) {
  return Screen(examples, budget).run(sums);
}

}  // namespace backsolve::formula
