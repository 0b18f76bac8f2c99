#include "formula/learn/lists/extremes.hpp"

#include <algorithm>
#include <set>

#include "formula/learn/lists/row_bits.hpp"
#include "formula/learn/lists/weights.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_bounds_joined = 4;
constexpr std::size_t most_added_words = 12;
constexpr std::size_t most_full_passes = 5000;
constexpr std::size_t most_openings = 12;
constexpr std::size_t probed_rows = 64;
constexpr int least_probes_met = 4;
constexpr int least_own_rows = 8;  // with fewer, a bound is only a list of exceptions
constexpr int cost_of_a_term = 2;  // beside that of its word
constexpr Int largest_offset = 2;

// A sum that never passes the label.
struct LabelBound {
  WordSum sum;
  RowBits missed;  // where it falls short
  int cost = 0;
};

class ExtremeFitter {
 public:
  // With a `side` of 1 the label is the greatest, and with -1 the least.
  ExtremeFitter(const learn::Examples& words, std::span<const std::size_t> rows, Int side, Budget& budget)
      : words_(words), rows_(rows), side_(side), budget_(budget) {
    for (std::size_t at = 0; at < probed_rows; ++at)
      probes_.push_back(rows[at * 37 % probed_rows * rows.size() / probed_rows]);
    offer({});
    for (std::size_t word = 0; word < words.columns.size() && passes_ < most_full_passes; ++word) add_bounds_with(word);
  }

  std::optional<lang::Expr> run() {
    std::ranges::stable_sort(bounds_, {}, [](const LabelBound& it) { return size_of(it.missed); });
    std::vector<const LabelBound*> best;
    for (std::size_t first = 0; first < std::min(bounds_.size(), most_openings); ++first) {
      const std::vector<const LabelBound*> cover = cover_from(bounds_[first]);
      if (cover.size() > 1 && (best.empty() || cost_of(cover) < cost_of(best))) best = cover;
    }
    if (best.empty()) return std::nullopt;
    std::vector<lang::Expr> sums;
    for (const LabelBound* bound : best) sums.push_back(bound->sum.expr(words_));
    return make_operation(side_ > 0 ? lang::Op::max : lang::Op::min, std::move(sums));
  }

 private:
  static int cost_of(const std::vector<const LabelBound*>& cover) {
    int cost = 0;
    for (const LabelBound* bound : cover) cost += bound->cost;
    return cost;
  }

  void add_bounds_with(std::size_t word) {
    if (word % 8 == 0) budget_.check();
    for (const Int weight : {1, -1, 2, -2}) {
      if (is_promising(word, weight, word, 0)) offer({{{word, weight}}});
      for (std::size_t other = 0; other < std::min(word, most_added_words); ++other) {
        for (const Int added : {1, -1, 2, -2}) {
          if (is_promising(word, weight, other, added)) offer({{{word, weight}, {other, added}}});
        }
      }
    }
  }

  bool is_promising(std::size_t word, Int weight, std::size_t other, Int added) const {
    Wide least = largest_offset;
    int met = 0;
    for (const std::size_t row : probes_) {
      const Wide sum = Wide{weight} * words_.columns[word][row] + Wide{added} * words_.columns[other][row];
      const Wide gap = side_ * (words_.labels[row] - sum);
      if (gap < -largest_offset) return false;
      if (gap < least) std::tie(least, met) = std::pair(gap, 0);
      met += gap == least ? 1 : 0;
    }
    return met >= least_probes_met;
  }

  void offer(WordSum sum) {
    if (++passes_ % 16 == 0) budget_.check();
    std::vector<Wide> gaps;
    gaps.reserve(rows_.size());
    for (const std::size_t row : rows_) gaps.push_back(side_ > 0 ? words_.labels[row] : -Wide{words_.labels[row]});
    for (const auto& [word, weight] : sum.weights) {
      const std::vector<Int>& column = words_.columns[word];
      for (std::size_t at = 0; at < gaps.size(); ++at) gaps[at] -= Wide{side_ * weight} * column[rows_[at]];
    }
    const Wide least = std::ranges::min(gaps);
    if (least < -largest_offset || least > largest_offset) return;
    sum.constant = side_ * static_cast<Int>(least);
    LabelBound bound{sum, rows_where(gaps.size(), [&](std::size_t at) { return gaps[at] != least; }),
                     least == 0 ? 0 : 1};
    for (const auto& [word, weight] : sum.weights) bound.cost += words_.features[word].cost + cost_of_a_term;
    if (seen_.insert(bound.missed).second) bounds_.push_back(std::move(bound));
  }

  // Each next bound meets the most labels that are left. Empty where a few do not meet them all.
  std::vector<const LabelBound*> cover_from(const LabelBound& first) const {
    std::vector<const LabelBound*> cover{&first};
    RowBits left = first.missed;
    while (size_of(left) > 0) {
      if (cover.size() == most_bounds_joined || size_of(left) < least_own_rows) return {};
      budget_.check();
      const LabelBound& next = *std::ranges::min_element(
          bounds_, {}, [&](const LabelBound& it) { return std::pair(size_of_both(left, it.missed), it.cost); });
      for (std::size_t at = 0; at < left.size(); ++at) left[at] &= next.missed[at];
      cover.push_back(&next);
    }
    return cover;
  }

  const learn::Examples& words_;
  std::span<const std::size_t> rows_;
  Int side_;
  Budget& budget_;
  std::vector<std::size_t> probes_;
  std::vector<LabelBound> bounds_;
  std::set<RowBits> seen_;
  std::size_t passes_ = 0;
};

}  // namespace

std::optional<lang::Expr> fit_extreme(const learn::Examples& words, std::span<const std::size_t> rows, Budget& budget) {
  if (rows.empty()) return std::nullopt;
  const std::optional<lang::Expr> greatest = ExtremeFitter(words, rows, 1, budget).run();
  return greatest ? greatest : ExtremeFitter(words, rows, -1, budget).run();
}

}  // namespace backsolve::formula
