#include "formula/learn/fit/condition.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace backsolve::learn {
namespace {

using lang::Expr;
using Kind = TermTest::Kind;

bool has_low(const TermTest& literal) { return literal.low != -largest_number; }
bool has_high(const TermTest& literal) { return literal.high != largest_number; }

bool is_difference(const FormulaTerm& term) {
  return term->op == Op::sum && std::any_of(term->numbers.begin(), term->numbers.end(), [](Int n) { return n < 0; });
}

// `term relation bound`, with negative summands moved to the right: `z > x` for `z - x >= 1`.
Expr comparison_tree(const FormulaTerm& term, Op relation, Int bound) {
  std::vector<Summand> left{{1, term}};
  std::vector<Summand> right;
  if (term->op == Op::sum) {
    left.clear();
    bound -= term->constant;
    for (std::size_t i = 0; i < term->operands.size(); ++i) {
      (term->numbers[i] > 0 ? left : right).push_back({std::abs(term->numbers[i]), term->operands[i]});
    }
  }
  if ((relation == Op::greater_equal && bound == 1) || (relation == Op::less_equal && bound == -1)) {
    relation = bound == 1 ? Op::greater : Op::less;
    bound = 0;
  }
  return make_operation(relation, {tree_of(linear(left)), tree_of(linear(right, bound))});
}

Expr between_tree(const TermTest& literal) {
  if (!has_low(literal)) return comparison_tree(literal.term, Op::less_equal, literal.high);
  if (!has_high(literal)) return comparison_tree(literal.term, Op::greater_equal, literal.low);
  const Expr term = tree_of(literal.term);
  if (literal.low == -literal.high)
    return make_operation(Op::less_equal, make_operation(Op::abs, {term}), literal.high);
  return lang::conjoin({make_operation(Op::less_equal, {lang::make_number(literal.low), term}),
                        make_operation(Op::less_equal, term, literal.high)});
}

Expr literal_tree(const TermTest& literal) {
  if (literal.kind == Kind::between) return between_tree(literal);
  const bool inside = literal.kind == Kind::among;
  const Expr term = tree_of(literal.term);
  if (literal.values.size() != 1) return make_membership(term, {literal.values.begin(), literal.values.end()}, inside);
  if (literal.term->op == Op::is_prime) return literal.holds(1) ? term : make_not(term);
  return comparison_tree(literal.term, inside ? Op::equal : Op::not_equal, literal.values[0]);
}

struct Factor {
  Expr tree;
  int cost = 0;
  bool movable = true;  // one that is guarded must stay behind those before it
};
using Product = std::vector<Factor>;

bool has_movable(const Product& product, const Expr& tree) {
  return std::any_of(product.begin(), product.end(), [&](const Factor& it) { return it.movable && it.tree == tree; });
}

// The literal whose factoring out saves the most, if any is shared.
std::optional<Expr> best_factor(const std::vector<Product>& products) {
  std::optional<Expr> best;
  std::ptrdiff_t most = 0;
  for (const Product& product : products) {
    for (const Factor& factor : product) {
      const auto uses =
          std::ranges::count_if(products, [&](const Product& it) { return has_movable(it, factor.tree); });
      if ((uses - 1) * factor.cost <= most) continue;
      most = (uses - 1) * factor.cost;
      best = factor.tree;
    }
  }
  return best;
}

Expr factorise(std::vector<Product> products) {
  std::vector<Expr> alternatives;
  while (const std::optional<Expr> factor = best_factor(products)) {
    const auto rest = std::stable_partition(products.begin(), products.end(),
                                            [&](const Product& product) { return has_movable(product, *factor); });
    std::vector<Product> sharing(products.begin(), rest);
    products.erase(products.begin(), rest);
    for (Product& product : sharing) std::erase_if(product, [&](const Factor& it) { return it.tree == *factor; });
    alternatives.push_back(lang::conjoin({*factor, factorise(std::move(sharing))}));
  }
  for (const Product& product : products) {
    std::vector<Expr> trees;
    for (const Factor& factor : product) trees.push_back(factor.tree);
    alternatives.push_back(conjoin(trees));
  }
  return disjoin(alternatives);
}

// What the term's own operation demands of its operands.
std::optional<TermTest> domain_of(const TermNode& node) {
  const lang::OperandDomain& domain = about(node.op).domain;
  if (domain.is_divisor) return among(node.operands.back(), {0}, true);
  if (node.word == nullptr && !domain.low) return std::nullopt;
  return between(node.operands.back(), node.word ? node.word->least : static_cast<Number>(*domain.low), largest_number);
}

// Adds literals to `clause`, which `rows` pass, until the term is defined on all that still do.
void guard(const FormulaTerm& term, TermColumns& columns, Clause& clause, Rows& rows) {
  if (!columns.of(term).partial) return;
  for (const FormulaTerm& operand : term->operands) guard(operand, columns, clause, rows);
  std::optional<TermTest> domain = domain_of(*term);
  if (!domain) return;
  const std::size_t before = rows.size();
  rows = passing(*domain, columns, std::move(rows));
  domain->guarded = columns.of(domain->term).partial;
  if (rows.size() < before) clause.push_back(*domain);
}

}  // namespace

bool TermTest::holds(Number value) const {
  if (value == undefined) return false;
  if (kind == Kind::between) return low <= value && value <= high;
  const bool listed = values.size() == 1 ? values[0] == value : std::binary_search(values.begin(), values.end(), value);
  return listed == (kind == Kind::among);
}

TermTest between(FormulaTerm term, Number low, Number high) {
  const auto modulus = static_cast<Number>(term->op == Op::is_prime ? 2 : modulus_of(term));
  if (modulus != 0) {
    low = std::max(low, 0);
    high = std::min(high, modulus - 1);
  }
  if (low == high) return {.term = std::move(term), .kind = Kind::among, .values = {low}};
  if (modulus != 0 && low == 1 && high == modulus - 1) {
    return {.term = std::move(term), .kind = Kind::except, .values = {0}};
  }
  if (modulus != 0 && low == 0) low = -largest_number;
  if (modulus != 0 && high == modulus - 1 && low > 0) high = largest_number;
  return {.term = std::move(term), .low = low, .high = high};
}

TermTest among(FormulaTerm term, std::vector<Number> values, bool negated) {
  const auto is_run = [](const std::vector<Number>& items) {
    return !items.empty() && items.back() - items.front() + 1 == static_cast<Number>(items.size());
  };
  if (const Int modulus = modulus_of(term); modulus != 0) {
    std::vector<Number> others;
    for (Number value = 0; value < modulus; ++value) {
      if (!std::binary_search(values.begin(), values.end(), value)) others.push_back(value);
    }
    if (negated) std::swap(values, others);
    negated = others.size() < values.size() && (!is_run(values) || others.size() == 1);
    if (negated) std::swap(values, others);
  }
  if (!negated && is_run(values)) return between(std::move(term), values.front(), values.back());
  return {.term = std::move(term), .kind = negated ? Kind::except : Kind::among, .values = std::move(values)};
}

int comparison_cost(const FormulaTerm& term, Number bound) {
  return term->cost + (bound == 0 && is_difference(term) ? 1 : 2 + cost_of(bound));
}

int cost_of(const TermTest& literal) {
  if (literal.kind == Kind::between) {
    if (has_low(literal) && has_high(literal)) {
      return literal.term->cost + 3 + cost_of(literal.low) + cost_of(literal.high);
    }
    // A strict comparison absorbs a step of one.
    const Number bound = has_low(literal) ? literal.low : literal.high;
    return comparison_cost(literal.term, bound == (has_low(literal) ? 1 : -1) ? 0 : bound);
  }
  if (literal.values.size() == 1) return comparison_cost(literal.term, literal.values[0]);
  int cost = literal.term->cost + 2;
  for (const Number value : literal.values) cost += 1 + cost_of(value);
  return cost;
}

int cost_of(const Clause& clause) {
  return std::accumulate(clause.begin(), clause.end(), 0,
                         [](int sum, const TermTest& literal) { return sum + cost_of(literal); });
}

int cost_of(const std::vector<Clause>& clauses) {
  return std::accumulate(clauses.begin(), clauses.end(), 0,
                         [](int sum, const Clause& clause) { return sum + cost_of(clause); });
}

Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

Rows passing(const TermTest& literal, TermColumns& columns, Rows rows) {
  const std::vector<Number>& values = columns.of(literal.term).values;
  std::erase_if(rows, [&](Row row) { return !literal.holds(values[row]); });
  return rows;
}

Rows passing(const Clause& clause, TermColumns& columns, Rows rows) {
  for (const TermTest& literal : clause) rows = passing(literal, columns, std::move(rows));
  return rows;
}

std::vector<bool> truth_of(const Condition& condition, TermColumns& columns) {
  std::vector<bool> truth(columns.size(), condition.negated);
  for (const Clause& clause : condition.clauses) {
    for (const Row row : passing(clause, columns, all_rows(columns.size()))) truth[row] = !condition.negated;
  }
  return truth;
}

void add_guards(Condition& condition, TermColumns& columns) {
  for (Clause& clause : condition.clauses) {
    for (TermTest& literal : clause) literal.guarded = columns.of(literal.term).partial;
    std::stable_sort(clause.begin(), clause.end(), [](const TermTest& left, const TermTest& right) {
      return std::tuple(left.guarded, left.term->cost, left.term->constant) <
             std::tuple(right.guarded, right.term->cost, right.term->constant);
    });
    Clause safe;
    Rows rows = all_rows(columns.size());
    for (const TermTest& literal : clause) {
      guard(literal.term, columns, safe, rows);
      rows = passing(literal, columns, std::move(rows));
      safe.push_back(literal);
    }
    clause = std::move(safe);
  }
}

Condition negation(Condition condition) {
  if (!condition.negated && condition.clauses.size() == 1 && condition.clauses[0].size() == 1) {
    TermTest& literal = condition.clauses[0][0];
    if (literal.kind != Kind::between) {
      literal = among(literal.term, literal.values, literal.kind == Kind::among);
      return condition;
    }
    if (!has_low(literal) || !has_high(literal)) {
      literal = has_low(literal) ? between(literal.term, -largest_number, literal.low - 1)
                                 : between(literal.term, literal.high + 1, largest_number);
      return condition;
    }
  }
  condition.negated = !condition.negated;
  return condition;
}

Expr tree_of(const Condition& condition) {
  std::vector<Product> products;
  for (const Clause& clause : condition.clauses) {
    Product& product = products.emplace_back();
    for (const TermTest& test : clause) product.push_back({literal_tree(test), cost_of(test), !test.guarded});
  }
  const Expr tree = factorise(std::move(products));
  if (!condition.negated) return tree;
  return tree.op == Op::number ? lang::make_truth(tree.number == 0) : make_not(tree);
}

}  // namespace backsolve::learn
