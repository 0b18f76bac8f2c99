#include "formula/learn/fit/term.hpp"

#include <algorithm>
#include <numeric>

namespace backsolve::learn {
namespace {

constexpr Int no_value = std::numeric_limits<Int>::min();

FormulaTerm make(TermNode node) { return std::make_shared<const TermNode>(std::move(node)); }

// What the operation adds to the length of its operands.
int own_cost(Op op) { return op == Op::is_prime ? 2 : is_call(op) || op == Op::bit_xor || op == Op::bit_and ? 3 : 1; }

// What is added goes before what is taken away.
lang::Expr linear_tree(const TermNode& node) {
  std::vector<std::pair<Int, lang::Expr>> terms;
  for (std::size_t i = 0; i < node.operands.size(); ++i) terms.emplace_back(node.numbers[i], tree_of(node.operands[i]));
  const auto taken = std::stable_partition(terms.begin(), terms.end(), [](const auto& it) { return it.first > 0; });
  if (taken != terms.begin() || node.constant <= 0) return make_sum(terms, node.constant);
  terms.emplace(terms.begin(), 1, lang::make_number(node.constant));
  return make_sum(terms);
}

Int value_of(const TermNode& node, Number left, Number right) {
  if (node.word != nullptr) return left < node.word->least ? no_value : node.word->value(left, node.constant);
  const auto place = static_cast<std::size_t>(left);
  if (node.op == Op::index) return place < node.numbers.size() ? node.numbers[place] : no_value;
  Int result = 0;
  return apply_checked(node.op, left, right, result) ? result : no_value;
}

}  // namespace

int cost_of(Int number) { return 1 + (number > 12 || number < -12 ? 1 : 0) + (number > 99 || number < -99 ? 1 : 0); }

FormulaTerm feature(std::size_t index, lang::Expr expr, int cost) {
  return make({.op = Op::variable, .constant = static_cast<Int>(index), .expr = std::move(expr), .cost = cost});
}

FormulaTerm constant(Int number) { return make({.constant = number, .cost = cost_of(number)}); }

FormulaTerm linear(const std::vector<Summand>& summands, Int offset) {
  TermNode node{.constant = offset, .cost = -1};
  const auto add = [&](Int coefficient, const FormulaTerm& term) {
    if (coefficient == 0) return;
    node.operands.push_back(term);
    node.numbers.push_back(coefficient);
    node.cost +=
        1 + term->cost + (std::abs(coefficient) > 1 ? static_cast<int>(std::min<Int>(std::abs(coefficient), 4)) : 0);
  };
  for (const auto& [coefficient, term] : summands) {
    if (term->op != Op::sum) {
      add(coefficient, term);
      continue;
    }
    node.constant += coefficient * term->constant;
    for (std::size_t i = 0; i < term->operands.size(); ++i) add(coefficient * term->numbers[i], term->operands[i]);
  }
  if (node.constant == 0 && node.numbers == std::vector<Int>{1}) return node.operands[0];
  if (node.constant != 0 || node.operands.empty()) node.cost += 1 + cost_of(node.constant);
  return make(std::move(node));
}

FormulaTerm plus(const FormulaTerm& term, Int offset) { return linear({{1, term}}, offset); }

FormulaTerm minus(const FormulaTerm& left, const FormulaTerm& right) { return linear({{1, left}, {-1, right}}); }

FormulaTerm apply(Op op, FormulaTerm operand) {
  const int cost = own_cost(op) + operand->cost;
  return make({.op = op, .operands = {std::move(operand)}, .cost = cost});
}

FormulaTerm apply(Op op, FormulaTerm left, FormulaTerm right) {
  const int cost = (left->op == op ? 1 : own_cost(op)) + left->cost + right->cost;
  return make({.op = op, .operands = {std::move(left), std::move(right)}, .cost = cost});
}

FormulaTerm fold(Op op, const std::vector<FormulaTerm>& operands) {
  return std::accumulate(operands.begin() + 1, operands.end(), operands.front(),
                         [op](const FormulaTerm& left, const FormulaTerm& right) { return apply(op, left, right); });
}

FormulaTerm remainder_of(FormulaTerm term, Int modulus) {
  return apply(Op::modulo, std::move(term), constant(modulus));
}

FormulaTerm square(FormulaTerm operand) { return apply(Op::power, std::move(operand), constant(2)); }

FormulaTerm apply(const DerivedWord& word, FormulaTerm operand, Int constant) {
  const int cost = word.cost + operand->cost;
  return make({.op = Op::let, .operands = {std::move(operand)}, .constant = constant, .word = &word, .cost = cost});
}

FormulaTerm table(std::vector<Int> items, FormulaTerm index) {
  const int cost = 2 + 2 * static_cast<int>(items.size()) + index->cost;
  return make({.op = Op::index, .operands = {std::move(index)}, .numbers = std::move(items), .cost = cost});
}

Int modulus_of(const FormulaTerm& term) {
  if (term->op != Op::modulo) return 0;
  const TermNode& divisor = *term->operands[1];
  return divisor.op == Op::sum && divisor.operands.empty() ? divisor.constant : 0;
}

lang::Expr tree_of(const FormulaTerm& term) {
  if (term->op == Op::variable) return term->expr;
  if (term->op == Op::sum) return linear_tree(*term);
  std::vector<lang::Expr> operands;
  for (const FormulaTerm& operand : term->operands) operands.push_back(tree_of(operand));
  if (term->word != nullptr) return term->word->tree(operands[0], term->constant);
  if (term->op == Op::index) operands.insert(operands.begin(), lang::make_list(term->numbers));
  if (family_of(term->op) != lang::Family::extreme || operands[0].op != term->op)
    return make_operation(term->op, std::move(operands));
  operands[0].operands.push_back(operands[1]);
  return operands[0];
}

void Column::push_back(Number value) {
  values.push_back(value);
  if (value == undefined) {
    partial = true;
  } else {
    low = std::min(low, value);
    high = std::max(high, value);
  }
}

TermColumns::TermColumns(const std::vector<std::vector<Int>>& features, std::span<const Row> rows)
    : size_(rows.size()) {
  for (const std::vector<Int>& values : features) {
    std::vector<Int>& chosen = features_.emplace_back();
    chosen.reserve(rows.size());
    for (const Row row : rows) chosen.push_back(values[row]);
  }
}

const Column& TermColumns::of(const FormulaTerm& term) {
  if (const auto found = known_.find(term); found != known_.end()) return found->second;
  return known_.emplace(term, evaluate(*term)).first->second;
}

void TermColumns::forget(const FormulaTerm& term) { known_.erase(term); }

void TermColumns::append(TermColumns more) {
  size_ += more.size_;
  for (std::size_t i = 0; i < features_.size(); ++i) {
    features_[i].insert(features_[i].end(), more.features_[i].begin(), more.features_[i].end());
  }
  for (auto& [term, column] : known_) {
    for (const Number value : more.of(term).values) column.push_back(value);
  }
}

Column TermColumns::evaluate(const TermNode& node) {
  std::vector<Int> wide(size_, node.constant);
  if (node.op == Op::variable) {
    wide = features_[static_cast<std::size_t>(node.constant)];
  } else if (node.op == Op::sum) {
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const std::vector<Number>& values = of(node.operands[i]).values;
      for (std::size_t row = 0; row < size_; ++row) {
        const bool defined = values[row] != undefined && wide[row] != no_value;
        wide[row] = defined ? wide[row] + node.numbers[i] * values[row] : no_value;
      }
    }
  } else {
    const std::vector<Number>& left = of(node.operands.front()).values;
    const std::vector<Number>& right = of(node.operands.back()).values;
    for (std::size_t row = 0; row < size_; ++row) {
      const bool defined = left[row] != undefined && right[row] != undefined;
      wide[row] = defined ? value_of(node, left[row], right[row]) : no_value;
    }
  }
  Column column;
  column.values.reserve(size_);
  for (const Int value : wide) {
    const bool fits = -largest_number < value && value < largest_number;
    overflowed_ |= !fits && value != no_value;
    column.push_back(fits ? static_cast<Number>(value) : undefined);
  }
  return column;
}

}  // namespace backsolve::learn
