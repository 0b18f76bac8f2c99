#include "formula/learn/fit/clause_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace backsolve::learn {
namespace {

constexpr int clause_overhead = 10;  // favours one general clause over several cheap ones
constexpr int literal_overhead = 4;
constexpr int cheapest_literal = 4;
constexpr std::size_t most_literals = 7;
constexpr int longest_list = 40;
constexpr int longest_exclusion = 6;

struct RowCounts {
  int wanted = 0;
  int unwanted = 0;

  RowCounts operator+(RowCounts other) const { return {wanted + other.wanted, unwanted + other.unwanted}; }
  RowCounts operator-(RowCounts other) const { return {wanted - other.wanted, unwanted - other.unwanted}; }
  bool operator==(const RowCounts&) const = default;
};

// The rows on which a term has one value.
struct Bin {
  Number value = 0;
  RowCounts count;
};

enum class TestKind : std::uint8_t {
  range,
  unequal,
  pure,      // the values that only wanted rows have
  seen,      // those that some wanted row has
  enriched,  // those with more than their share of wanted rows
  clean,     // all but those that some unwanted row has
};

// A literal, before it is spelt out.
struct TestChoice {
  std::size_t entry = 0;
  TestKind kind = TestKind::range;
  Number low = 0;
  Number high = 0;
  RowCounts count;
  int cost = 0;
  double merit = 0;

  std::size_t group() const { return kind == TestKind::range && low == high ? 0 : 1; }  // an equation wins ties
};

// A clause and the rows that it admits.
struct PartialClause {
  Clause clause;
  Rows wanted;
  Rows unwanted;

  RowCounts count() const { return {static_cast<int>(wanted.size()), static_cast<int>(unwanted.size())}; }
};

bool is_listed(TestKind kind, RowCounts bin, RowCounts total) {
  switch (kind) {
    case TestKind::pure:
      return bin.unwanted == 0;
    case TestKind::seen:
      return bin.wanted > 0;
    case TestKind::enriched:
      return Int{bin.wanted} * total.unwanted > Int{bin.unwanted} * total.wanted;
    case TestKind::clean:
      return bin.unwanted > 0;
    case TestKind::range:
    case TestKind::unequal:
      break;
  }
  return false;
}

double merit_of(int wanted, int cost) { return static_cast<double>(wanted) / (cost + clause_overhead); }

class ClauseSearch {
 public:
  ClauseSearch(Workset& workset, const ClauseGoal& goal, Work& work) : workset_(workset), goal_(goal), work_(work) {
    logarithms_.push_back(0);
    for (std::size_t n = 1; n <= goal.wanted.size() + goal.unwanted.size(); ++n) {
      logarithms_.push_back(static_cast<float>(std::log2(static_cast<double>(n))));
    }
  }

  std::optional<Clause> run() {
    if (goal_.unwanted.empty()) return Clause{};
    const PartialClause root = partial_of({});
    const std::vector<TestChoice> openings = best_of(survey(root));
    for (const TestChoice& opening : openings) descend(extended(root, opening));
    for (double before = 0; best_ && best_merit_ > before;) {
      before = best_merit_;
      swap_literals(Clause(*best_));
    }
    return best_;
  }

 private:
  // A range that admits all the wanted rows may need a case for each of its values, so equations get their own turn.
  std::vector<TestChoice> best_of(std::vector<TestChoice> choices) const {
    std::stable_sort(choices.begin(), choices.end(),
                     [](const TestChoice& a, const TestChoice& b) { return a.merit > b.merit; });
    std::array<int, 2> room{goal_.whole ? 1 : 3, goal_.whole ? 2 : 4};
    std::vector<TestChoice> best;
    for (const TestChoice& choice : choices) {
      const auto is_alike = [&](const TestChoice& other) { return other.count == choice.count; };
      if (std::none_of(best.begin(), best.end(), is_alike) && room[choice.group()]-- > 0) best.push_back(choice);
    }
    return best;
  }

  PartialClause partial_of(Clause clause) {
    Rows wanted = passing(clause, workset_.columns(), goal_.wanted);
    Rows unwanted = passing(clause, workset_.columns(), goal_.unwanted);
    return {std::move(clause), std::move(wanted), std::move(unwanted)};
  }

  PartialClause extended(const PartialClause& partial, const TestChoice& choice) {
    const TermTest literal = spell(partial, choice);
    PartialClause next{partial.clause, passing(literal, workset_.columns(), partial.wanted),
                       passing(literal, workset_.columns(), partial.unwanted)};
    next.clause.push_back(literal);
    return next;
  }

  void descend(PartialClause partial) {
    while (partial.clause.size() < most_literals) {
      const int least_cost = cost_of(partial.clause) + cheapest_literal;
      // A literal that later ones make needless is dropped, so the clause is given that much benefit of the doubt.
      if (least_cost > goal_.most_cost ||
          merit_of(partial.count().wanted, least_cost - cheapest_literal) <= best_merit_) {
        return;
      }
      const std::vector<TestChoice> choices = survey(partial);
      if (choices.empty()) return;
      partial = extended(partial,
                         *std::max_element(choices.begin(), choices.end(),
                                           [](const TestChoice& a, const TestChoice& b) { return a.merit < b.merit; }));
    }
  }

  void swap_literals(const Clause& clause) {
    for (std::size_t i = 0; i < clause.size() && clause.size() > 1; ++i) {
      Clause rest = clause;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      survey(partial_of(std::move(rest)));
    }
  }

  // Keeps a clause that admits no unwanted row if, without its needless literals, it is the best so far.
  void offer(Clause clause) {
    for (std::size_t i = 0; i < clause.size();) {
      Clause rest = clause;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      if (passing(rest, workset_.columns(), goal_.unwanted).empty()) {
        clause = std::move(rest);
      } else {
        ++i;
      }
    }
    const int cost = cost_of(clause);
    const double merit = merit_of(static_cast<int>(passing(clause, workset_.columns(), goal_.wanted).size()), cost);
    if (cost > goal_.most_cost || merit <= best_merit_) return;
    best_merit_ = merit;
    best_ = std::move(clause);
  }

  // Offers the best literal that completes the clause, and gives each term's best that only narrows it.
  std::vector<TestChoice> survey(const PartialClause& partial) {
    total_ = partial.count();
    partial_cost_ = cost_of(partial.clause);
    closing_ = {};
    std::vector<TestChoice> choices;
    for (std::size_t entry = 0; entry < workset_.entries().size(); ++entry) {
      if (partial_cost_ + workset_.entries()[entry].term->cost > goal_.most_cost) break;
      tally(entry, partial);
      narrowing_ = {};
      weigh_comparisons(entry);
      weigh_lists(entry);
      for (const TestChoice& choice : narrowing_) {
        if (choice.merit > 0) choices.push_back(choice);
      }
    }
    if (closing_.merit > 0) offer(extended(partial, closing_).clause);
    return choices;
  }

  // Fills `bins_`, ascending, leaving out the rows where the term is undefined.
  void tally(std::size_t entry, const PartialClause& partial) {
    const Column& column = *workset_.entries()[entry].column;
    const std::size_t rows = partial.wanted.size() + partial.unwanted.size();
    const auto width = static_cast<std::size_t>(std::max<Int>(Int{column.high} - column.low + 2, 1));
    bins_.clear();
    if (width > 16 * rows + 64) {
      tally_by_sorting(column, partial);
      return;
    }
    counts_.assign(width, {});
    const Number* values = column.values.data();
    const Number base = column.low - 1;
    for (const Row row : partial.wanted) ++counts_[static_cast<std::size_t>(std::max(values[row], base) - base)].wanted;
    for (const Row row : partial.unwanted) {
      ++counts_[static_cast<std::size_t>(std::max(values[row], base) - base)].unwanted;
    }
    for (std::size_t i = 1; i < width; ++i) {
      if (counts_[i] != RowCounts{}) bins_.push_back({base + static_cast<Number>(i), counts_[i]});
    }
    work_.spend(2 * (rows + width) + 30 * bins_.size() + 80);
  }

  void tally_by_sorting(const Column& column, const PartialClause& partial) {
    std::vector<Bin> singles;
    for (const Row row : partial.wanted) singles.push_back({column.values[row], {1, 0}});
    for (const Row row : partial.unwanted) singles.push_back({column.values[row], {0, 1}});
    std::sort(singles.begin(), singles.end(), [](const Bin& a, const Bin& b) { return a.value < b.value; });
    for (const Bin& single : singles) {
      if (single.value == undefined) continue;
      if (bins_.empty() || bins_.back().value != single.value) bins_.push_back({single.value});
      bins_.back().count = bins_.back().count + single.count;
    }
    work_.spend(50 * singles.size());
  }

  float surprise(RowCounts count) const {
    const auto wanted = static_cast<std::size_t>(count.wanted);
    return logarithms_[wanted + static_cast<std::size_t>(count.unwanted)] - logarithms_[wanted];
  }

  void weigh(TestChoice choice) {
    const RowCounts count = choice.count;
    if (count.wanted < (goal_.whole ? total_.wanted : 1) || count.unwanted == total_.unwanted) return;
    const bool closes = count.unwanted == 0;
    choice.merit = closes ? merit_of(count.wanted, partial_cost_ + choice.cost)
                          : static_cast<double>(count.wanted) * (surprise(total_) - surprise(count)) /
                                (choice.cost + literal_overhead);
    TestChoice& best = closes ? closing_ : narrowing_[choice.group()];
    if (choice.merit > best.merit) best = choice;
  }

  void weigh_comparisons(std::size_t entry) {
    const FormulaTerm& term = workset_.entries()[entry].term;
    const int cost_at_zero = comparison_cost(term, 0);
    const auto cost = [&](Number bound) { return bound == 0 ? cost_at_zero : term->cost + 2 + cost_of(bound); };
    RowCounts defined;
    for (const Bin& bin : bins_) defined = defined + bin.count;
    RowCounts below;
    RowCounts before_first;
    std::optional<Number> first;
    for (const auto& [value, count] : bins_) {
      if (count.wanted > 0) {
        weigh({entry, TestKind::range, value, value, count, cost(value)});
        weigh({entry, TestKind::range, -largest_number, value, below + count, cost(value == -1 ? 0 : value)});
        weigh({entry, TestKind::range, value, largest_number, defined - below, cost(value == 1 ? 0 : value)});
        if (!first) before_first = below;
        first = first.value_or(value);
        if (below.wanted + count.wanted == defined.wanted) {
          weigh({entry, TestKind::range, *first, value, below + count - before_first,
                 term->cost + 3 + cost_of(*first) + cost_of(value)});
        }
      }
      if (count.unwanted > 0) weigh({entry, TestKind::unequal, value, value, defined - count, cost(value)});
      below = below + count;
    }
  }

  void weigh_lists(std::size_t entry) {
    const FormulaTerm& term = workset_.entries()[entry].term;
    const auto modulus = static_cast<int>(modulus_of(term));
    for (const TestKind kind : {TestKind::pure, TestKind::seen, TestKind::enriched, TestKind::clean}) {
      if (kind == TestKind::enriched && modulus == 0) continue;
      const int longest = modulus != 0 ? modulus : kind == TestKind::pure ? longest_list : longest_exclusion;
      RowCounts listed;
      RowCounts rest;
      int items = 0;
      int cost = 0;
      for (std::size_t i = 0; i < bins_.size() && items <= longest; ++i) {
        if (!is_listed(kind, bins_[i].count, total_)) {
          rest = rest + bins_[i].count;
          continue;
        }
        listed = listed + bins_[i].count;
        ++items;
        cost += 1 + cost_of(bins_[i].value);
      }
      if (items < 2 || items > longest) continue;
      if (modulus != 0 && 2 * items > modulus) cost = cost * (modulus - items) / items;
      weigh({entry, kind, 0, 0, kind == TestKind::clean ? rest : listed, term->cost + 2 + cost});
    }
  }

  TermTest spell(const PartialClause& partial, const TestChoice& choice) {
    const FormulaTerm& term = workset_.entries()[choice.entry].term;
    if (choice.kind == TestKind::range) return between(term, choice.low, choice.high);
    if (choice.kind == TestKind::unequal) return among(term, {choice.low}, true);
    tally(choice.entry, partial);
    std::vector<Number> values;
    for (const Bin& bin : bins_) {
      if (is_listed(choice.kind, bin.count, partial.count())) values.push_back(bin.value);
    }
    return among(term, std::move(values), choice.kind == TestKind::clean);
  }

  Workset& workset_;
  const ClauseGoal& goal_;
  Work& work_;
  std::vector<float> logarithms_;
  std::optional<Clause> best_;
  double best_merit_ = 0;

  // Of the survey under way.
  RowCounts total_;
  int partial_cost_ = 0;
  TestChoice closing_;
  std::array<TestChoice, 2> narrowing_;  // by group
  std::vector<RowCounts> counts_;
  std::vector<Bin> bins_;
};

}  // namespace

std::optional<Clause> search_clause(Workset& workset, const ClauseGoal& goal, Work& work) {
  return ClauseSearch(workset, goal, work).run();
}

}  // namespace backsolve::learn
