#include "formula/learn/lists/pieces.hpp"

#include <algorithm>

#include "formula/learn/lists/extremes.hpp"
#include "formula/learn/lists/weights.hpp"
#include "formula/learn/words/tree_builder.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_cases = 4;
constexpr std::size_t least_case_rows = 32;
constexpr std::size_t most_case_rows = 160;
constexpr std::size_t most_tested_words = 4;

using Rows = std::vector<std::size_t>;

struct CaseTest {
  Tree condition;
  std::vector<bool> holds;  // by row
};

// Of the words that are variables or lengths: small values, parities and their order.
std::vector<CaseTest> case_tests(const learn::Examples& words) {
  using lang::Op;
  std::vector<CaseTest> tests;
  std::vector<std::size_t> tested;
  const auto add = [&](Op op, Op opposite, const Tree& left, const Tree& right, FunctionRef<bool(std::size_t)> holds) {
    std::vector<bool> rows;
    for (std::size_t row = 0; row < words.labels.size(); ++row) rows.push_back(holds(row));
    tests.push_back({call(op, {left, right}), rows});
    rows.flip();
    tests.push_back({call(opposite, {left, right}), std::move(rows)});
  };
  for (std::size_t word = 0; word < words.features.size() && tested.size() < most_tested_words; ++word) {
    const Tree value = words.features[word].expr;
    const std::vector<Int>& column = words.columns[word];
    if (value.expr.op != Op::variable && value.expr.op != Op::len) continue;
    for (const Int small : {0, 1, 2}) {
      if (value.expr.op == Op::len && small > 1) break;  // few lengths could be left to tell the other case
      add(Op::greater, Op::less_equal, value, small, [&](std::size_t row) { return column[row] > small; });
    }
    add(Op::equal, Op::not_equal, value % 2, 0, [&](std::size_t row) { return column[row] % 2 == 0; });
    for (const std::size_t other : tested) {
      const Tree earlier = words.features[other].expr;
      const std::vector<Int>& left = words.columns[other];
      add(Op::greater, Op::less_equal, earlier, value, [&](std::size_t row) { return left[row] > column[row]; });
      add(Op::less, Op::greater_equal, earlier, value, [&](std::size_t row) { return left[row] < column[row]; });
    }
    tested.push_back(word);
  }
  return tests;
}

class CaseFitter {
 public:
  CaseFitter(const learn::Examples& words, Budget& budget)
      : words_(words), budget_(budget), tests_(case_tests(words)) {}

  // The largest case that has a sum comes first. A sum that was found for some rows may serve for many more.
  std::optional<lang::Expr> fit(const Rows& rows, std::size_t cases) {
    if (const std::optional<lang::Expr> sum = sum_at(rows, true); sum || cases == 1) return sum;
    std::vector<std::pair<Rows, const CaseTest*>> parts;
    for (const CaseTest& test : tests_) {
      Rows part;
      std::ranges::copy_if(rows, std::back_inserter(part), [&](std::size_t row) { return test.holds[row]; });
      const bool is_new = std::ranges::none_of(parts, [&](const auto& it) { return it.first == part; });
      if (is_new && part.size() >= least_case_rows && part.size() < rows.size()) parts.emplace_back(part, &test);
    }
    std::ranges::stable_sort(parts, std::greater(), [](const auto& it) { return it.first.size(); });
    for (const auto& [part, test] : parts) sum_at(part, true);
    if (const std::optional<lang::Expr> sum = sum_at(rows, false)) return sum;
    for (const auto& [part, test] : parts) {
      const std::optional<lang::Expr> sum = sum_at(part, false);
      if (!sum) continue;
      Rows rest;
      std::ranges::set_difference(rows, part, std::back_inserter(rest));
      const std::optional<lang::Expr> otherwise = fit(rest, cases - 1);
      if (!otherwise) break;
      return call(lang::Op::choose, {test->condition, *sum, *otherwise}).expr;
    }
    return std::nullopt;
  }

  // The greatest or least of a few sums. Which sums may depend on who moves last, and so on the parity of a length.
  std::optional<lang::Expr> fit_extremes(const Rows& rows) {
    if (const std::optional<lang::Expr> whole = fit_extreme(words_, rows, budget_)) return whole;
    const auto parity = std::ranges::find_if(tests_, [](const CaseTest& it) {
      const lang::Expr& left = it.condition.expr.operands[0];
      return left.op == lang::Op::modulo && left.operands[0].op == lang::Op::len;
    });
    if (parity == tests_.end()) return std::nullopt;
    std::vector<Tree> cases{parity->condition};
    for (const bool holds : {true, false}) {
      Rows part;
      std::ranges::copy_if(rows, std::back_inserter(part),
                           [&](std::size_t row) { return parity->holds[row] == holds; });
      if (part.size() < least_case_rows) return std::nullopt;
      std::optional<lang::Expr> value = sum_at(part, true);
      if (!value) value = fit_extreme(words_, part, budget_);
      if (!value) return std::nullopt;
      cases.emplace_back(std::move(*value));
    }
    return call(lang::Op::choose, std::move(cases)).expr;
  }

 private:
  std::optional<lang::Expr> sum_at(const Rows& rows, bool may_search) {
    for (const WordSum& sum : sums_) {
      if (std::ranges::all_of(rows, [&](std::size_t row) { return sum.fits(words_, row); })) return sum.expr(words_);
    }
    const auto sum = may_search ? fit_weights(words_, rows, most_case_rows, budget_).sum : std::nullopt;
    if (!sum) return std::nullopt;
    return sums_.emplace_back(*sum).expr(words_);
  }

  const learn::Examples& words_;
  Budget& budget_;
  std::vector<CaseTest> tests_;
  std::vector<WordSum> sums_;
};

}  // namespace

std::optional<lang::Expr> fit_pieces(const learn::Examples& words, std::span<const std::size_t> rows, Budget& budget) {
  return CaseFitter(words, budget).fit({rows.begin(), rows.end()}, most_cases);
}

std::optional<lang::Expr> fit_extremes(const learn::Examples& words, std::span<const std::size_t> rows,
                                       Budget& budget) {
  return CaseFitter(words, budget).fit_extremes({rows.begin(), rows.end()});
}

}  // namespace backsolve::formula
