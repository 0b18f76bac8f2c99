#include "formula/learn/lists/fitting.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formula/learn/check/comparer.hpp"
#include "formula/learn/fit/formulate.hpp"
#include "formula/learn/lists/formula_size.hpp"
#include "formula/learn/lists/pieces.hpp"
#include "formula/learn/lists/screen.hpp"
#include "formula/learn/lists/tidy.hpp"
#include "formula/learn/lists/weights.hpp"
#include "formula/learn/words/generator.hpp"

namespace backsolve::formula {
namespace {

constexpr int plain_cost = 3;  // of the words that the fitter searches all at once
constexpr std::size_t most_plain = 24;
constexpr std::size_t most_hints = 4;   // words that explain much of a number
constexpr std::size_t most_rows = 960;  // at which the words are worked out, but for those that refute a formula
constexpr std::size_t smallest_rows = 240;
constexpr std::size_t most_misfits_learned = 40;  // from one formula
constexpr int most_restarts = 4;
constexpr int largest_hopeful = 40;  // of a formula that is worth a restart
constexpr std::size_t most_weighed_rows = 600;
constexpr std::size_t most_words_for_cases = 1200;
constexpr int largest_sum = 48;  // with its cases. A larger one more likely fits by accident
constexpr Int shortest_held = 4;
constexpr int dearest_always_tried = 6;
constexpr int dearest_word = 8;
constexpr int size_for_a_word = 3;  // dearer words are tried while the formula is this many times their cost
constexpr std::uint64_t quick_steps = 300'000'000;
constexpr std::uint64_t fitting_steps = 1'000'000'000;

using lang::Expr;
using lang::Op;

// Most words are undefined on an empty list, which gets a case of its own.
std::vector<const Start*> with_items(const Context& context, const Scope& scope, const std::vector<Start>& starts) {
  std::vector<lang::Slot> lists = free_lists(*context.rules, scope);
  // One that play fills is empty at every start, and those are most of what there is to learn from.
  std::erase_if(lists, [&](lang::Slot slot) {
    const std::optional<Expr>& initial = context.rules->variables[slot].initial;
    return initial && (initial->op == Op::list ? initial->operands.empty()
                                               : initial->op == Op::literal && initial->literal.size() == 0);
  });
  std::vector<const Start*> filled;
  for (const Start& start : starts) {
    const auto is_empty = [&](lang::Slot slot) { return start.given.values[slot]->size() == 0; };
    if (std::none_of(lists.begin(), lists.end(), is_empty)) filled.push_back(&start);
  }
  return filled;
}

void add_spread(const std::vector<const Start*>& starts, std::size_t most, std::set<const Start*>& rows) {
  const std::size_t count = std::min(starts.size(), most);
  for (std::size_t at = 0; at < count; ++at) rows.insert(starts[at * starts.size() / count]);
}

// The smallest, and an even spread of each winner's. Fewer rows leave room for more words.
std::set<const Start*> first_rows(const std::vector<const Start*>& starts) {
  if (starts.size() <= most_rows) return {starts.begin(), starts.end()};
  std::set<const Start*> rows(starts.begin(), starts.begin() + smallest_rows);
  std::map<Winner, std::vector<const Start*>> by_winner;
  for (const Start* start : std::span(starts).subspan(smallest_rows)) by_winner[start->label.winner].push_back(start);
  std::vector<std::vector<const Start*>> groups;
  for (auto& [winner, group] : by_winner) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, {}, [](const auto& group) { return group.size(); });
  for (std::size_t at = 0; at < groups.size(); ++at) {
    add_spread(groups[at], (most_rows - rows.size()) / (groups.size() - at), rows);
  }
  return rows;
}

class ListFitter {
 public:
  ListFitter(const Context& context, const Scope& scope, const std::vector<Start>& training,
             const std::vector<Start>& others, Vocabulary vocabulary)
      : context_(context),
        rules_(*context.rules),
        scope_(scope),
        training_(training),
        others_(others),
        vocabulary_(vocabulary),
        filled_(with_items(context, scope, training)),
        next_rows_(first_rows(filled_)) {}

  // It starts again whenever starts that were left out refute a short formula.
  std::optional<FormulaTree> run() {
    for (; !filled_.empty() && restarts_ <= most_restarts && next_rows_.size() > rows_.size(); ++restarts_) {
      rows_.assign(next_rows_.begin(), next_rows_.end());
      searched_.clear();
      fit();
    }
    return best_;
  }

 private:
  bool must_restart() const { return next_rows_.size() > rows_.size(); }

  // A few cheap words may fit by accident where one dearer word is right. A proof would show that up.
  bool is_short_enough_before(int cost) const {
    if (!best_) return false;
    if (vocabulary_ == Vocabulary::whole && cost <= dearest_always_tried) return best_size_ <= cost + size_of_a_test;
    return best_size_ <= size_for_a_word * std::max(cost, plain_cost + 1);
  }

  void fit() {
    WordGenerator generator(context_, scope_, rows_, vocabulary_);
    learn::Examples plain = generator.words_up_to(plain_cost);
    plain.features.resize(std::min(plain.features.size(), most_plain));
    plain.columns.resize(plain.features.size());
    if (!best_) search(plain, quick_steps);
    std::set<std::size_t> hints;
    for (int cost = plain_cost; cost <= dearest_word; ++cost) {
      if (must_restart() || is_short_enough_before(cost)) return;
      hints = try_words(generator.words_up_to(cost));
      if (generator.is_full() || is_exact_sum_) break;
    }
    if (best_ || must_restart()) return;
    if (vocabulary_ == Vocabulary::provable) {
      // A long sum is hard to prove, so it comes last.
      if (scope_.quantity == Quantity::outcome) try_tests(generator.words_up_to(0), Sums::of_any_word);
      return;
    }
    search(plain);
    const learn::Examples& words = generator.words_up_to(0);
    if (!best_) search(picked(words, hints));
    std::erase_if(hints, [&](std::size_t word) { return word < plain.features.size(); });
    if (!best_ && scope_.quantity != Quantity::outcome) search(picked(words, hints, plain));
  }

  void label(learn::Examples& examples, FunctionRef<Int(const Label&)> label_of) const {
    examples.labels.clear();
    for (const Start* row : rows_) examples.labels.push_back(label_of(row->label));
  }

  // Adds those words to `few`, where each may be combined with the others.
  static learn::Examples picked(const learn::Examples& words, const std::set<std::size_t>& picks,
                                learn::Examples few = {}) {
    few.constants = words.constants;
    few.held = words.held;
    for (const std::size_t word : picks) {
      few.features.emplace_back(words.features[word]).combines = true;
      few.columns.push_back(words.columns[word]);
    }
    return few;
  }

  // Only the words and their differences. On short lists, weights such as 3 against 4 often fit by accident.
  static learn::Examples with_differences(learn::Examples few) {
    const std::size_t count = few.features.size();
    for (std::size_t left = 0; left < count; ++left) {
      few.features[left].combines = false;
      for (std::size_t right = 0; right < left; ++right) {
        const Expr difference = make_operation(Op::subtract, {few.features[left].expr, few.features[right].expr});
        few.features.push_back({difference, false, false, few.features[left].cost + few.features[right].cost});
        std::vector<Int> column = few.columns[left];
        std::ranges::transform(column, few.columns[right], column.begin(), std::minus());
        few.columns.push_back(std::move(column));
      }
    }
    return few;
  }

  // Each test as a word of its own, which is 0 or 1.
  static learn::Examples as_words(const learn::Examples& words, const std::vector<SumTest>& tests) {
    learn::Examples few{.held = words.held};
    for (const SumTest& test : tests) {
      few.features.push_back({test.expr(words), false, false, test.cost(words)});
      std::vector<Int>& column = few.columns.emplace_back();
      for (std::size_t row = 0; row < words.labels.size(); ++row) {
        column.push_back(Int{test.holds_at(test.sum.total(words, row))});
      }
    }
    return few;
  }

  void search(learn::Examples examples, std::uint64_t steps = fitting_steps, const learn::Examples* words = nullptr) {
    if (must_restart()) return;
    const bool is_outcome = scope_.quantity == Quantity::outcome;
    label(examples, [&](const Label& it) { return is_outcome ? static_cast<Int>(it.winner) : it.number; });
    consider(learn::formulate(examples, scope_.quantity, learn::Richness::rich, steps, context_.budget),
             words ? *words : examples);
  }

  Screening screened(learn::Examples& examples, Sums sums) const {
    Screening both{.decides = true};
    for (const Winner winner : {win_for(scope_.turn()), Winner::draw}) {
      label(examples, [&](const Label& it) { return Int{it.winner == winner}; });
      const Screening one = screen(examples, context_.budget, sums);
      both.features.insert(both.features.end(), one.features.begin(), one.features.end());
      both.tests.insert(both.tests.end(), one.tests.begin(), one.tests.end());
      both.decides &= one.decides;
    }
    return both;
  }

  // Many sums of words agree on short lists, so the longest are held back to test one.
  std::vector<std::size_t> shorter_rows() const {
    std::vector<Int> lengths;
    for (const Start* row : rows_) lengths.push_back(row->size.length);
    std::ranges::sort(lengths);
    const Int held = std::max(lengths[lengths.size() * 7 / 8], shortest_held);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row]->size.length < held || held <= lengths[0]) rows.push_back(row);
    }
    return rows;
  }

  // By the ways that stay quick with any number of words. Gives those that came nearest.
  std::set<std::size_t> try_words(learn::Examples& words) {
    if (rules_.scored || scope_.quantity != Quantity::outcome) {
      label(words, [](const Label& it) { return it.number; });
      const std::vector<std::size_t> rows = shorter_rows();
      auto [nearest, weighted] = fit_weights(words, rows, most_weighed_rows, context_.budget);
      std::optional<Expr> sum = weighted ? std::optional(weighted->expr(words)) : std::nullopt;
      nearest.resize(std::min(nearest.size(), most_hints));
      const int size = best_size_;
      if (!sum && words.features.size() <= most_words_for_cases) sum = fit_pieces(words, rows, context_.budget);
      if (!sum) sum = fit_extremes(words, rows, context_.budget);
      if (sum && size_of(FormulaTree{.value = sum}, words, vocabulary_) <= largest_sum)
        consider(scope_.quantity == Quantity::outcome ? outcome_of_score(*sum) : FormulaTree{.value = sum}, words);
      is_exact_sum_ = best_size_ != size;
      if (is_exact_sum_ || must_restart() || scope_.quantity != Quantity::outcome)
        return {nearest.begin(), nearest.end()};
    }
    return try_tests(words, vocabulary_ == Vocabulary::provable ? Sums::of_cheap_words : Sums::of_any_word);
  }

  std::set<std::size_t> try_tests(learn::Examples& words, Sums sums) {
    const Screening screening = screened(words, sums);
    std::set<std::size_t> picks(screening.features.begin(), screening.features.end());
    if (!screening.decides || !searched_.insert(picks).second) return picks;
    const bool prefers_unit_weights = vocabulary_ == Vocabulary::provable;
    if (prefers_unit_weights) search(with_differences(picked(words, picks)), quick_steps);
    if (!screening.tests.empty()) search(as_words(words, screening.tests), quick_steps, &words);
    if (!prefers_unit_weights || !best_) search(picked(words, picks), quick_steps);
    return picks;
  }

  // The formula as it is, and then with each way to settle the empty lists apart.
  std::vector<FormulaTree> variants_of(const FormulaTree& formula) const {
    std::vector<FormulaTree> variants{formula};
    std::vector<Expr> filled;
    for (const lang::Slot slot : free_lists(rules_, scope_)) {
      filled.push_back(make_operation(Op::greater, make_operation(Op::len, {make_variable(rules_, slot)}), 0));
    }
    if (filled_.size() == training_.size()) return variants;
    const Expr any = conjoin(filled);
    const Expr none = filled.size() == 1 ? make_operation(Op::equal, any.operands) : make_not(any);
    if (formula.value) {
      variants.push_back(
          {.value = make_operation(Op::choose, {none, lang::make_number(training_[0].label.number), *formula.value})});
      return variants;
    }
    const auto guarded = [&](const std::optional<Expr>& part, bool holds) -> std::optional<Expr> {
      if (!part || is_number(*part, 0)) return holds ? none : part;
      return holds ? lang::disjoin({none, *part}) : lang::conjoin({any, *part});
    };
    for (const auto& [wins, draws] : {std::pair{false, false}, {true, false}, {false, true}}) {
      variants.push_back({formula.player, guarded(formula.when, wins), guarded(formula.draw, draws)});
    }
    return variants;
  }

  // Keeps the smallest formula that fits.
  void consider(const std::optional<FormulaTree>& formula, const learn::Examples& words) {
    if (!formula) return;
    const int size = size_of(*formula, words, vocabulary_);
    for (const FormulaTree& built : variants_of(tidied(*formula))) {
      const std::optional<FormulaTree> variant = as_printed(rules_, built);
      if (!variant || (best_ && size >= best_size_)) continue;
      Comparer comparer(context_, scope_.quantity, *variant, Comparer::Kind::formula);
      if (!comparer.agrees_with_all(training_) || !comparer.agrees_with_all(others_)) continue;
      best_ = variant;
      best_size_ = size;
    }
    if (size <= largest_hopeful && (!best_ || size < best_size_)) learn_from(*formula);
  }

  // The starts that it gets wrong will be among the rows.
  void learn_from(const FormulaTree& formula) {
    if (restarts_ == most_restarts || rows_.size() == filled_.size()) return;
    Comparer comparer(context_, scope_.quantity, formula, Comparer::Kind::formula);
    std::vector<const Start*> misfits;
    for (const Start* start : filled_) {
      if (!next_rows_.contains(start) && comparer.agrees(*start) != true) misfits.push_back(start);
    }
    add_spread(misfits, most_misfits_learned, next_rows_);
  }

  const Context& context_;
  const lang::Rules& rules_;
  const Scope& scope_;
  const std::vector<Start>& training_;
  const std::vector<Start>& others_;
  Vocabulary vocabulary_;
  std::vector<const Start*> filled_;  // those of `training_` with no empty list
  std::set<const Start*> next_rows_;  // in the order of `training_`
  std::vector<const Start*> rows_;
  int restarts_ = 0;
  std::set<std::set<std::size_t>> searched_;
  std::optional<FormulaTree> best_;
  int best_size_ = 0;
  bool is_exact_sum_ = false;  // so much agreement is no accident, however long the formula
};

}  // namespace

std::optional<FormulaTree> fit_formula(const Context& context, const Scope& scope, const std::vector<Start>& training,
                                       const std::vector<Start>& others, Vocabulary vocabulary) {
  return ListFitter(context, scope, training, others, vocabulary).run();
}

}  // namespace backsolve::formula
