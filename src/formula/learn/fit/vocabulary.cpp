#include "formula/learn/fit/vocabulary.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "formula/learn/fit/derived_words.hpp"
#include "formula/learn/fit/periods.hpp"
#include "formula/learn/fit/rays.hpp"

namespace backsolve::learn {
namespace {

using TermList = std::vector<FormulaTerm>;

constexpr std::size_t most_terms = 3000;
constexpr std::size_t most_mixed = 12;  // features that are combined with each other
constexpr Int largest_modulus = 2000;

// Each way to pick `count` of the terms, in order.
std::vector<TermList> subsets(const TermList& terms, int count) {
  std::vector<TermList> result;
  for (unsigned mask = 0; mask < 1U << terms.size(); ++mask) {
    if (std::popcount(mask) != count) continue;
    TermList& subset = result.emplace_back();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if ((mask >> i & 1U) != 0) subset.push_back(terms[i]);
    }
  }
  return result;
}

// The sums of all the terms with coprime coefficients up to `largest`, the first positive, at most `scaled` not 1 or
// -1.
TermList combinations(const TermList& terms, Int largest, int scaled) {
  TermList result;
  std::vector<Summand> summands;
  for (const FormulaTerm& term : terms) summands.push_back({-largest, term});
  summands[0].coefficient = 1;
  while (summands[0].coefficient <= largest) {
    Int divisor = 0;
    int large = 0;
    for (const Summand& summand : summands) {
      divisor = std::gcd(divisor, summand.coefficient);
      large += std::abs(summand.coefficient) > 1 ? 1 : 0;
    }
    if (divisor == 1 && large <= scaled) result.push_back(linear(summands));
    std::size_t i = summands.size() - 1;
    for (; i > 0 && summands[i].coefficient == largest; --i) summands[i].coefficient = -largest;
    summands[i].coefficient += summands[i].coefficient == -1 ? 2 : 1;
  }
  return result;
}

FormulaTerm sum_of(const TermList& terms) {
  std::vector<Summand> summands;
  for (const FormulaTerm& term : terms) summands.push_back({1, term});
  return linear(summands);
}

template <typename Function>
TermList each_of(const TermList& terms, Function function) {
  TermList result;
  for (const FormulaTerm& term : terms) result.push_back(function(term));
  return result;
}

class VocabularyBuilder {
 public:
  explicit VocabularyBuilder(const VocabularyInput& input) : input_(input) {
    for (const FormulaTerm& term : input.features) {
      const Feature& about = input.examples.features[static_cast<std::size_t>(term->constant)];
      if (!about.combines || mixed_.size() == most_mixed) continue;
      mixed_.push_back(term);
      (about.parameter ? parameters_ : heaps_).push_back(term);
      (is_long(term) ? long_ : short_).push_back(term);
    }
    pairs_ = subsets(mixed_, 2);
    choose_moduli();
    if (long_.size() == 2) rays_ = ray_terms(long_[0], long_[1], input.columns, input.examples.labels);
  }

  void add_linear() {
    for (const FormulaTerm& term : input_.features)
      add_with_remainders(term, input_.features.size() <= 4 ? 12 : 6, true);
    add_sums();
    add_extremes();
    for (const FormulaTerm& term : rays_.rational) add(term);
  }

  void add_rich() {
    // The prover cannot mix these with the others.
    for (const FormulaTerm& term : rays_.irrational) add(term);
    if (!rays_.irrational.empty() && rays_.rational.empty()) return;
    add_exclusive_ors();
    if (heaps_.size() > 3) add_binary_columns();
    add_variable_moduli();
    for (const FormulaTerm& term : mixed_.size() <= 4 ? input_.features : TermList{}) add_functions_of(term);
    for (const TermList& pair : subsets(mixed_.size() <= 4 ? long_ : TermList{}, 2)) add_functions_of(pair[0], pair[1]);
    if (input_.features.size() != 1) return;
    add_leading_digits(input_.features[0]);
    add_digit_counts(input_.features[0]);
  }

  TermList finish() {
    std::stable_sort(terms_.begin(), terms_.end(),
                     [](const FormulaTerm& a, const FormulaTerm& b) { return a->cost < b->cost; });
    terms_.resize(std::min(terms_.size(), most_terms));
    return std::move(terms_);
  }

 private:
  Int width(const FormulaTerm& term) const {
    return Int{input_.columns.of(term).high} - input_.columns.of(term).low + 1;
  }
  bool is_long(const FormulaTerm& term) const { return width(term) > most_cases; }

  void add(const FormulaTerm& term) { terms_.push_back(term); }

  void choose_moduli() {
    for (const Int period : input_.periods) {
      moduli_.insert(period);
      if (period % 2 == 0 && period > 2) moduli_.insert(period / 2);
    }
    std::set<Int> sizes;
    for (const Int number : input_.examples.constants) {
      if (number > 0 && number < largest_modulus) sizes.insert(number);
    }
    if (sizes.empty()) return;
    const Int largest = *sizes.rbegin();
    const Int next = sizes.size() > 1 ? *std::next(sizes.rbegin()) : largest;
    moduli_.insert({largest, largest + 1, largest + next, largest + *sizes.begin()});
    moduli_.erase(1);
  }

  // The term, and its remainders by every modulus up to `small` and perhaps by those that the game suggests.
  void add_with_remainders(const FormulaTerm& term, Int small, bool suggested) {
    add(term);
    for (Int modulus = 2; modulus <= small; ++modulus) add(remainder_of(term, modulus));
    for (const Int modulus : moduli_) {
      if (suggested && modulus > small) add(remainder_of(term, modulus));
    }
    if (!input_.for_values || term->cost > 5) return;
    std::set<Int> divisors{2, 3, 4};
    if (suggested) divisors.insert(moduli_.begin(), moduli_.end());
    for (const Int divisor : divisors) {
      for (const Int offset : std::set<Int>{-1, 0, 1, divisor - 1}) {
        add(apply(Op::divide, plus(term, offset), constant(divisor)));
      }
    }
  }

  void add_sums() {
    const std::size_t count = mixed_.size();
    for (const TermList& pair : pairs_) {
      const Int steepest = long_.size() <= 2 && count <= 3 ? (is_long(pair[0]) && is_long(pair[1]) ? 7 : 4)
                           : count <= 4                    ? 3
                                                           : 2;
      for (const FormulaTerm& sum : combinations(pair, count <= 8 ? steepest : 1, 2)) {
        const bool plain = std::abs(sum->numbers[0] * sum->numbers[1]) == 1;
        const bool gentle = count <= 3 && std::abs(sum->numbers[0] * sum->numbers[1]) <= 3;
        add_with_remainders(sum, plain ? (count <= 3 ? 8 : 4) : gentle ? 7 : 1, plain && count <= 4);
      }
    }
    for (const TermList& triple : count <= 8 ? subsets(mixed_, 3) : std::vector<TermList>{}) {
      for (const FormulaTerm& sum : combinations(triple, 1, 0))
        add_with_remainders(sum, count <= 4 ? 4 : 2, count == 3);
      for (const FormulaTerm& sum : combinations(triple, count == 3 ? 3 : count <= 6 ? 2 : 1, count <= 4 ? 2 : 1))
        add(sum);
    }
    for (const TermList& four : count <= 6 ? subsets(mixed_, 4) : std::vector<TermList>{}) {
      for (const FormulaTerm& sum : combinations(four, 1, 0)) add_with_remainders(sum, count == 4 ? 3 : 1, false);
      // One distance against twice another: a race between two pieces, each of which moves every other turn.
      for (const auto& [a, b, c] : {std::array{1, 2, 3}, {2, 1, 3}, {3, 1, 2}}) {
        const TermList distances{minus(four[0], four[a]), minus(four[b], four[c])};
        for (const FormulaTerm& sum : combinations(distances, 2, 1)) add(sum);
      }
    }
    if (heaps_.size() > 3) add_with_remainders(sum_of(heaps_), 6, true);
  }

  void add_extremes() {
    std::vector<TermList> groups = mixed_.size() <= 4 ? pairs_ : std::vector<TermList>{};
    if (heaps_.size() > 2) groups.push_back(heaps_);
    for (const TermList& group : groups) {
      const FormulaTerm least = fold(Op::min, group);
      const FormulaTerm most = fold(Op::max, group);
      const FormulaTerm spread = group.size() == 2 ? apply(Op::abs, minus(group[0], group[1])) : minus(most, least);
      for (const FormulaTerm& term : {least, most, spread}) add_with_remainders(term, 4, true);
      if (group.size() > 2) add(linear({{2, most}, {-1, sum_of(group)}}));
      for (Int slope = 2; slope <= (group.size() == long_.size() ? 7 : 2); ++slope) {
        add(linear({{1, most}, {-slope, least}}));
      }
      for (const FormulaTerm& other : mixed_) {
        if (group.size() == 2 && std::find(group.begin(), group.end(), other) != group.end()) continue;
        add(minus(least, other));
        add(minus(most, other));
      }
    }
  }

  // The sum of independent games whose values are these terms. Misère play often differs only where none is over 1.
  void add_nim_sum(const TermList& values) {
    const FormulaTerm sum = fold(Op::bit_xor, values);
    const FormulaTerm largest = fold(Op::max, values);
    add(sum);
    add(largest);
    add(minus(sum, apply(Op::less_equal, largest, constant(1))));
  }

  void add_exclusive_ors() {
    std::vector<TermList> groups;
    for (int count = 2; count < static_cast<int>(heaps_.size()) && heaps_.size() <= 5; ++count) {
      for (TermList& group : subsets(heaps_, count)) groups.push_back(std::move(group));
    }
    if (heaps_.size() > 1) groups.push_back(heaps_);
    std::set<Int> moduli = moduli_;
    moduli.insert({2, 3, 4});
    for (const TermList& group : groups) {
      for (const Int offset : {0, -1, 1})
        add_nim_sum(each_of(group, [&](const FormulaTerm& t) { return plus(t, offset); }));
      if (group.size() + 1 < heaps_.size()) continue;
      for (const Int modulus : moduli) {
        add_nim_sum(each_of(group, [&](const FormulaTerm& t) {
          return width(t) <= modulus && input_.columns.of(t).low == 0 ? t : remainder_of(t, modulus);
        }));
        add_nim_sum(each_of(group, [&](const FormulaTerm& t) { return apply(Op::divide, t, constant(modulus)); }));
      }
    }
    // Gaps between neighbours, counted from the last, as when pieces cannot pass each other.
    for (const Int offset : {0, -1}) {
      for (TermList order : {heaps_, TermList(heaps_.rbegin(), heaps_.rend())}) {
        TermList gaps;
        for (; order.size() > 1; order.resize(order.size() - 2)) {
          gaps.push_back(plus(minus(order.back(), order[order.size() - 2]), offset));
        }
        gaps.insert(gaps.end(), order.begin(), order.end());
        if (gaps.size() > 1) add_nim_sum(gaps);
      }
    }
  }

  // Between them, these say how many ones every column of binary digits has, if it has any.
  void add_binary_columns() {
    const FormulaTerm used = fold(Op::bit_or, heaps_);
    add(fold(Op::bit_and, heaps_));
    add(minus(fold(Op::bit_xor, heaps_), used));
    for (Int ones = 1; ones < std::ssize(heaps_); ++ones) add(linear({{1, sum_of(heaps_)}, {-ones, used}}));
  }

  void add_variable_moduli() {
    const TermList& sources = !parameters_.empty() ? parameters_ : mixed_.size() <= 3 ? mixed_ : short_;
    if (sources.size() > 3) return;
    for (const FormulaTerm& source : sources) {
      for (const auto& [factor, offset] : {std::pair{1, 0}, {1, 1}, {1, -1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}}) {
        add_remainders_by(linear({{factor, source}}, offset), {source});
      }
    }
    for (const TermList& pair : subsets(sources, 2)) {
      for (const Int offset : {0, 1}) add_remainders_by(plus(sum_of(pair), offset), pair);
    }
  }

  void add_remainders_by(const FormulaTerm& modulus, const TermList& parts) {
    TermList dividends;
    for (const FormulaTerm& term : heaps_.empty() ? mixed_ : heaps_) {
      if (std::find(parts.begin(), parts.end(), term) == parts.end()) dividends.push_back(term);
    }
    if (dividends.empty()) return;
    const auto reduce = [&](const FormulaTerm& term) { return apply(Op::modulo, term, modulus); };
    if (dividends.size() > 1) {
      add_nim_sum(each_of(dividends, reduce));
      for (const FormulaTerm& part : parts) {
        add_nim_sum(each_of(dividends, [&](const FormulaTerm& t) { return apply(Op::divide, reduce(t), part); }));
      }
      add(reduce(sum_of(dividends)));
    }
    if (dividends.size() > 3) return;
    for (const TermList& pair : subsets(dividends, 2)) {
      for (const Int offset : {0, 1, -1}) add(reduce(plus(minus(pair[0], pair[1]), offset)));
    }
    if (dividends.size() == 2) add_bands(fold(Op::min, dividends), modulus, sum_of(dividends));
    for (const FormulaTerm& dividend : dividends) {
      const FormulaTerm rest = reduce(dividend);
      add_with_remainders(rest, 4, false);
      add_with_remainders(apply(Op::divide, dividend, modulus), 2, false);
      add(reduce(plus(dividend, -1)));
      for (const FormulaTerm& part : parts) {
        add(minus(rest, part));
        add_with_remainders(apply(Op::divide, rest, part), 2, false);
      }
      for (const FormulaTerm& bound : parameters_) {
        if (std::find(parts.begin(), parts.end(), bound) == parts.end()) add(minus(rest, bound));
      }
    }
  }

  // Bands of some width, in which the colours of a chessboard may change places.
  void add_bands(const FormulaTerm& across, const FormulaTerm& width, const FormulaTerm& colour) {
    const FormulaTerm band = apply(Op::divide, across, width);
    add(apply(Op::modulo, across, width));
    add(remainder_of(band, 2));
    add(remainder_of(linear({{1, colour}, {1, band}}), 2));
  }

  static FormulaTerm lowest_bit(const FormulaTerm& term) { return apply(Op::bit_and, term, linear({{-1, term}})); }
  static FormulaTerm highest_bit(const FormulaTerm& term) {
    return apply(Op::power, constant(2), plus(apply(Op::bit_length, term), -1));
  }
  static FormulaTerm largest_factor(const FormulaTerm& term) {
    return apply(Op::divide, term, apply(least_factor, term));
  }

  void add_halvings_of(const FormulaTerm& term) {
    add_with_remainders(apply(Op::bit_length, lowest_bit(term)), 2, false);
  }

  void add_functions_of(const FormulaTerm& term) {
    if (!is_long(term)) return;
    for (const Int offset : {0, 1, -1}) {
      const FormulaTerm shifted = plus(term, offset);
      add_with_remainders(apply(Op::popcount, shifted), 2, false);
      add_with_remainders(apply(Op::bit_length, shifted), 2, false);
      add_halvings_of(shifted);
      add(apply(Op::is_prime, shifted));
      const FormulaTerm odd_part = apply(Op::divide, shifted, lowest_bit(shifted));
      add(odd_part);
      if (input_.for_values) add(apply(Op::divide, odd_part, constant(2)));
    }
    const FormulaTerm root = apply(Op::isqrt, term);
    add_with_remainders(root, 2, false);
    add(minus(term, square(root)));
    add(lowest_bit(term));
    if (input_.for_values) add(minus(term, highest_bit(term)));
    add(minus(apply(Op::least_fibonacci, term), term));
    add(apply(least_factor, term));
    add(largest_factor(term));
    add(apply(Op::is_prime, largest_factor(term)));
    add(apply(Op::is_prime, apply(Op::divide, term, constant(2))));
    add_with_remainders(apply(divisor_count, term), 2, false);
    if (!input_.for_values || input_.features.size() > 2) return;
    add(apply(prime_factor_count, term));
    add(apply(prime_factor_count, apply(Op::divide, term, lowest_bit(term))));
    add(apply(prime_count, apply(least_factor, term)));
  }

  void add_functions_of(const FormulaTerm& left, const FormulaTerm& right) {
    const FormulaTerm product = apply(Op::multiply, left, right);
    const FormulaTerm divisor = apply(Op::gcd, left, right);
    add_with_remainders(product, 2, false);
    add_with_remainders(divisor, 2, false);
    add_with_remainders(apply(Op::divide, apply(Op::max, left, right), divisor), 2, false);
    add(apply(Op::bit_and, left, right));
    add_halvings_of(minus(left, right));
    add(minus(lowest_bit(left), lowest_bit(right)));
    add(minus(apply(Op::bit_length, left), apply(Op::bit_length, right)));
    for (const auto& [one, other] : {std::pair{left, right}, {right, left}}) {
      const FormulaTerm squared = square(one);
      add(minus(lowest_bit(one), other));
      if (input_.for_values) add(apply(Op::divide, one, highest_bit(other)));
      add(minus(apply(Op::least_fibonacci, one), other));
      add(minus(largest_factor(one), other));
      add(minus(squared, other));
      add(linear({{1, squared}, {-1, product}, {-1, square(other)}}));
    }
    for (const Int modulus : moduli_) add(minus(remainder_of(left, modulus), remainder_of(right, modulus)));
  }

  // Bases that the moves may multiply up to: a constant, or the least times the greatest.
  void add_leading_digits(const FormulaTerm& term) {
    std::set<Int> bases;
    for (const Int number : input_.examples.constants) {
      if (number > 1 && number < 100) bases.insert(number);
    }
    if (bases.empty() || bases.size() > 8) return;
    bases.insert(*bases.begin() * *bases.rbegin());
    for (const Int base : bases) {
      for (const Int offset : {0, -1}) add(apply(leading_digit, plus(term, offset), base));
    }
  }

  // The thresholds that a number has passed, where each shifts a period. Some linear function of them is geometric.
  void add_digit_counts(const FormulaTerm& term) {
    const Column& column = input_.columns.of(term);
    std::map<Int, Int> labels;
    for (std::size_t row = 0; row < column.values.size(); ++row)
      labels[column.values[row]] = input_.examples.labels[row];
    std::vector<Int> items;
    while (labels.contains(column.low + std::ssize(items))) items.push_back(labels[column.low + std::ssize(items)]);
    const std::optional<GrowingStretches> stretches = growing_stretches_of(items);
    if (!stretches) return;
    const auto [period, threshold, base, offset] = *stretches;
    const Int common = std::gcd(base - 1, offset);
    const Int slope = (base - 1) / common;
    Int first = slope * threshold + offset / common;
    if (first <= 0) return;
    while (first % base == 0) first /= base;
    const FormulaTerm scaled = linear({{slope, term}}, offset / common - slope * column.low);
    const FormulaTerm count =
        apply(Op::digit_count, first == 1 ? scaled : apply(Op::divide, scaled, constant(first)), constant(base));
    for (const Int modulus : {2, 3}) add(remainder_of(count, modulus));
    for (const Int sign : period > 1 ? std::vector<Int>{-1, 1} : std::vector<Int>{}) {
      add(remainder_of(linear({{1, term}, {sign, remainder_of(count, period)}}), period));
    }
  }

  const VocabularyInput& input_;
  TermList mixed_;
  TermList parameters_;  // these two split `mixed_`
  TermList heaps_;
  TermList long_;  // and so do these
  TermList short_;
  std::vector<TermList> pairs_;
  std::set<Int> moduli_;
  RayTerms rays_;
  TermList terms_;
};

}  // namespace

std::vector<FormulaTerm> vocabulary(const VocabularyInput& input, Richness tier) {
  VocabularyBuilder builder(input);
  builder.add_linear();
  if (tier == Richness::rich) builder.add_rich();
  return builder.finish();
}

}  // namespace backsolve::learn
