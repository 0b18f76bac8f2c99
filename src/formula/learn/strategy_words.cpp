#include "formula/learn/strategy_words.hpp"

#include <algorithm>

#include "formula/syntax.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

constexpr std::size_t most_terms = 14;
constexpr std::size_t most_tests = 30;
constexpr Int largest_modulus = 12;  // whose every remainder is a test

class WordList {
 public:
  explicit WordList(const lang::Rules& rules) : rules_(rules) {}

  void add(const Expr& word) {
    const reduce::Slots slots = reduce::free_slots(word);
    if (word.shape.depth > 0 || slots.empty() || *slots.rbegin() >= rules_.first_local) return;
    if (std::ranges::find(words, word) == words.end()) words.push_back(word);
  }

  void keep_simplest(std::size_t most) {
    std::ranges::stable_sort(words, {}, [](const Expr& word) { return reduce::size_of(word); });
    words.resize(std::min(words.size(), most));
  }

  std::vector<Expr> words;

 private:
  const lang::Rules& rules_;
};

Expr negation_of(const Expr& test) {
  const std::optional<Op> opposite = negated_comparison(test.op);
  return opposite ? make_operation(*opposite, test.operands) : make_not(test);
}

// For a remainder `t % m` that is compared with c, how far t is past that: `(t - c) % m`.
void add_distances(const Expr& test, WordList& amounts) {
  const Expr& remainder = test.operands[0];
  if (remainder.op != Op::modulo) return;
  const Expr& other = test.operands[1];
  const std::size_t count = other.op == Op::literal ? other.literal.size() : other.op == Op::number ? 1 : 0;
  for (std::size_t index = 0; index < std::min<std::size_t>(count, 4); ++index) {
    const Int rest = other.op == Op::literal ? other.literal.int_at(index) : other.number;
    amounts.add(
        make_operation(Op::modulo, {lang::make_sum({{1, remainder.operands[0]}}, -rest), remainder.operands[1]}));
  }
}

}  // namespace

StrategyWords strategy_words(const lang::Rules& rules, const ClosedForm& form) {
  WordList terms(rules), tests(rules), amounts(rules);
  std::vector<Expr> state;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (rules.variables[slot].shape.depth == 0) state.push_back(make_variable(rules, slot));
  }
  for (const Expr& variable : state) terms.add(variable);
  for (const FormulaTree* formula : {&form.formula, &form.certificate->formula}) {
    for (const Expr* part : formula->parts()) {
      for_each_node(*part, [&](const Expr& node) {
        const bool is_test = is_comparison(node.op) || node.op == Op::contains;
        if (is_test || node.op == Op::is_prime) tests.add(node);
        if (is_test) add_distances(node, amounts);
        if (!is_condition(node)) terms.add(node);
        const Int modulus = node.op == Op::modulo ? literal_of(node.operands[1]).value_or(0) : 0;
        for (Int rest = 0; modulus > 2 && modulus <= largest_modulus && rest < modulus; ++rest)
          tests.add(make_operation(Op::equal, node, rest));
      });
    }
  }
  for (const lang::Move& move : rules.moves) {
    for (const Expr& binder : move.binders) {
      if (binder.operands[0].op == Op::range) terms.add(binder.operands[0].operands[1]);
    }
  }
  terms.keep_simplest(most_terms);
  for (const Expr& term : terms.words) amounts.add(term);
  for (const Expr& term : terms.words) {
    for (const Int change : {-1, 1, -2}) amounts.add(lang::make_sum({{1, term}}, change));
    amounts.add(make_operation(Op::divide, term, 2));
    for (const Expr& other : terms.words) {
      if (other != term) amounts.add(make_operation(Op::subtract, {term, other}));
    }
  }
  for (const Expr& one : state) {
    for (const Expr& other : state) {
      if (other == one) continue;
      tests.add(make_operation(Op::less, {one, other}));
      for (const Int parts : {2, 3}) {
        for (Int more = 0; more < parts; ++more) {
          amounts.add(make_operation(Op::divide, lang::make_sum({{1, one}, {-1, other}}, more), parts));
        }
      }
    }
    tests.add(make_operation(Op::equal, one, 0));
    tests.add(make_operation(Op::equal, one, 1));
    tests.add(make_operation(Op::equal, make_operation(Op::modulo, one, 2), 0));
  }
  tests.keep_simplest(most_tests);
  StrategyWords words{std::move(amounts.words)};
  for (const Expr& test : tests.words) words.conditions.insert(words.conditions.end(), {test, negation_of(test)});
  return words;
}

}  // namespace backsolve::formula
