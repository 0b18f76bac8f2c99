#include "reduce/algebra/linear.hpp"

#include <algorithm>

#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

constexpr int longest_argument = 5;  // in inequalities
constexpr int most_argument_steps = 400;

// `left + factor * right`, if its numbers stay well inside 64 bits.
std::optional<WeightedSum> combined(WeightedSum left, Int factor, const WeightedSum& right) {
  bool fits = true;
  const auto add = [&](Int& total, Int number) {
    const Wide sum = Wide{total} + Wide{factor} * number;
    fits = fits && sum <= Wide{1} << 62 && sum >= -(Wide{1} << 62);
    total = static_cast<Int>(sum);
  };
  add(left.constant, right.constant);
  for (const auto& [weight, term] : right.terms) {
    auto same = std::ranges::find(left.terms, term, &std::pair<Int, Expr>::second);
    if (same == left.terms.end()) same = left.terms.emplace(same, 0, term);
    add(same->first, weight);
  }
  std::erase_if(left.terms, [](const auto& term) { return term.first == 0; });
  return fits ? std::optional(std::move(left)) : std::nullopt;
}

std::optional<WeightedSum> taken_apart(const Expr& expr) {
  const auto side = [&](std::size_t at) { return weighted_sum(expr.operands[at]); };
  if (expr.op == Op::number) return combined({}, 1, {{}, expr.number});
  if (expr.op == Op::negate) return combined({}, -1, side(0));
  if (expr.op == Op::add || expr.op == Op::subtract) return combined(side(0), expr.op == Op::add ? 1 : -1, side(1));
  if (expr.op != Op::multiply) return std::nullopt;
  const auto [left, right] = std::pair(side(0), side(1));
  if (left.terms.empty()) return combined({}, left.constant, right);
  return right.terms.empty() ? combined({}, right.constant, left) : std::nullopt;
}

// With one term taken out, and `value` in its place.
std::optional<WeightedSum> replaced(WeightedSum sum, std::size_t at, const Expr& value) {
  const Int weight = sum.terms[at].first;
  sum.terms.erase(sum.terms.begin() + static_cast<std::ptrdiff_t>(at));
  return combined(std::move(sum), weight, weighted_sum(value));
}

bool is_extreme(const Expr& term) { return term.op == Op::min || term.op == Op::max; }

// Whether the weighted `min` or `max` is the least of its weighted operands.
bool takes_least(Int weight, const Expr& extreme) { return (extreme.op == Op::min) == (weight > 0); }

void add_slacks(const WeightedSum& sum, int depth, std::vector<WeightedSum>& slacks) {
  for (std::size_t at = 0; depth > 0 && at < sum.terms.size(); ++at) {
    const auto& [weight, term] = sum.terms[at];
    if (!(is_extreme(term) && takes_least(weight, term)) && !(term.op == Op::abs && weight < 0)) continue;
    std::vector<Expr> values = term.operands;
    if (term.op == Op::abs) values.push_back(make_node(Op::negate, values[0]));
    std::vector<WeightedSum> sums;
    for (const Expr& value : values) {
      if (std::optional<WeightedSum> each = replaced(sum, at, value)) sums.push_back(std::move(*each));
    }
    if (sums.size() < values.size()) break;
    for (const WeightedSum& each : sums) add_slacks(each, depth - 1, slacks);
    return;
  }
  slacks.push_back(sum);
}

}  // namespace

WeightedSum weighted_sum(const Expr& integer) {
  const Expr& expr = without_def(integer);
  std::optional<WeightedSum> sum = taken_apart(expr);
  return sum ? std::move(*sum) : WeightedSum{{{1, expr}}};
}

std::optional<Int> difference_of(const Expr& left, const Expr& right) {
  const WeightedSum gap = weighted_sum(make_node(Op::subtract, left, right));
  return gap.terms.empty() ? std::optional(gap.constant) : std::nullopt;
}

Expr Affine::variable_for(const Expr& value) const {
  return weighted_sum(sign > 0 ? make_node(Op::subtract, value, rest) : make_node(Op::subtract, rest, value))
      .expression();
}

std::optional<Affine> affine_in(const Expr& integer, Slot variable) {
  WeightedSum sum = weighted_sum(integer);
  const auto own =
      std::ranges::find_if(sum.terms, [&](const auto& term) { return is_variable(term.second, variable); });
  if (own == sum.terms.end() || (own->first != 1 && own->first != -1)) return std::nullopt;
  const Int sign = own->first;
  sum.terms.erase(own);
  Expr rest = sum.expression();
  return reads_any(rest, {variable}) ? std::nullopt : std::optional(Affine{sign, std::move(rest)});
}

std::optional<Expr> slack_of(const Expr& condition) {
  const Op op = condition.op;
  if (!is_comparison(op) || op == Op::equal || op == Op::not_equal || condition.operands[0].shape.depth > 0) {
    return std::nullopt;
  }
  const std::size_t greater = op == Op::less || op == Op::less_equal ? 1 : 0;
  const Expr gap = make_node(Op::subtract, condition.operands[greater], condition.operands[1 - greater]);
  return op == Op::less || op == Op::greater ? make_node(Op::subtract, gap, 1) : gap;
}

std::vector<WeightedSum> slacks_of(const Expr& condition) {
  std::vector<WeightedSum> slacks;
  if (const std::optional<Expr> slack = slack_of(condition)) add_slacks(weighted_sum(*slack), 3, slacks);
  return slacks;
}

std::vector<Expr> without_abs(const Expr& condition) {
  const std::optional<Expr> slack = slack_of(condition);
  const auto is_bounded = [](const auto& term) { return term.second.op == Op::abs && term.first < 0; };
  if (!slack || std::ranges::none_of(weighted_sum(*slack).terms, is_bounded)) return {condition};
  std::vector<Expr> sides;
  for (const WeightedSum& side : slacks_of(condition))
    sides.push_back(make_node(Op::greater_equal, side.expression(), 0));
  return sides;
}

Expr last_of_range(const Expr& range) {
  if (range.op == Op::range) return range.operands[1];
  return weighted_sum(make_node(Op::subtract, range.operands[1], 1)).expression();
}

Expr size_of_range(const Expr& range) {
  return make_node(Op::add, make_node(Op::subtract, last_of_range(range), range.operands[0]), 1);
}

Expr make_in_range(const Expr& value, const Expr& range) {
  return make_ordered(range.operands[0], value, last_of_range(range));
}

bool leave_out_an_item(const Expr& head, const Expr& tail) {
  return head.op == Op::slice && tail.op == Op::slice && head.operands[0] == tail.operands[0] &&
         is_number(head.operands[1], 0) && difference_of(tail.operands[1], end_of_slice(head)) == 1 &&
         end_of_slice(tail) == make_node(Op::len, tail.operands[0]);
}

Inequalities::Inequalities(const Rules& rules) {
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& declared = rules.variables[slot];
    const Expr variable = make_variable(rules, slot);
    if (slot < rules.first_parameter) {
      if (declared.shape.depth == 0) assume(make_within(variable, {declared.initial, declared.initial}));
    } else if (declared.shape.depth == 0) {
      assume(make_within(variable, declared.type.items));
    } else if (!declared.type.dimensions.empty()) {
      assume(make_within(make_node(Op::len, variable), declared.type.dimensions[0].length));
    }
  }
  for (const Expr& condition : rules.legal) assume(condition);
}

void Inequalities::assume(const Expr& condition) {
  for (const Expr& part : conjuncts_of(without_defs(condition))) {
    std::ranges::move(slacks_of(part), std::back_inserter(naturals_));
    if (part.op != Op::equal || part.operands[0].shape.depth > 0) continue;
    naturals_.push_back(weighted_sum(make_node(Op::subtract, part.operands[0], part.operands[1])));
    naturals_.push_back(weighted_sum(make_node(Op::subtract, part.operands[1], part.operands[0])));
  }
}

// Each step takes the first term out of the sum, by what it is or by an inequality that has it.
bool Inequalities::shows_natural(const WeightedSum& sum, int depth, int& steps) const {
  if (sum.terms.empty()) return sum.constant >= 0;
  if (depth == 0 || --steps < 0) return false;
  const auto shows = [&](const std::optional<WeightedSum>& rest) {
    return rest && shows_natural(*rest, depth - 1, steps);
  };
  for (std::size_t at = 0; at < sum.terms.size(); ++at) {
    const Expr& term = sum.terms[at].second;
    if (!is_extreme(term)) continue;
    const auto with = [&](const Expr& operand) { return shows(replaced(sum, at, operand)); };
    return takes_least(sum.terms[at].first, term) ? std::ranges::all_of(term.operands, with)
                                                  : std::ranges::any_of(term.operands, with);
  }
  const auto& [weight, term] = sum.terms.front();
  for (const WeightedSum& known : naturals_) {
    const auto same = std::ranges::find(known.terms, term, &std::pair<Int, Expr>::second);
    if (same == known.terms.end() || (same->first > 0) != (weight > 0) || weight % same->first != 0) continue;
    if (shows(combined(sum, -weight / same->first, known))) return true;
  }
  return weight > 0 && (term.op == Op::len || term.op == Op::abs) && shows(replaced(sum, 0, make_number(0)));
}

bool Inequalities::shows_ordered(const Expr& lesser, const Expr& greater) const {
  int steps = most_argument_steps;
  return shows_natural(weighted_sum(make_node(Op::subtract, greater, lesser)), longest_argument, steps);
}

bool Inequalities::shows_admitted(Int number, const lang::Type& type) const {
  if (!type.choices.empty()) return std::ranges::count(type.choices, number) > 0;
  return shows(make_within(make_number(number), type.items));
}

std::optional<bool> Inequalities::truth_of(const Expr& comparison) const {
  if (const std::optional<Expr> slack = slack_of(comparison)) {
    if (shows_ordered(make_number(0), *slack)) return true;
    return shows_ordered(*slack, make_number(-1)) ? std::optional(false) : std::nullopt;
  }
  const Expr gap = make_node(Op::subtract, comparison.operands[0], comparison.operands[1]);
  const Expr zero = make_number(0);
  if (shows_ordered(zero, gap) && shows_ordered(gap, zero)) return comparison.op == Op::equal;
  const bool differ = shows_ordered(make_number(1), gap) || shows_ordered(gap, make_number(-1));
  return differ ? std::optional(comparison.op == Op::not_equal) : std::nullopt;
}

Expr Inequalities::simplified(Expr expr) const {
  std::vector<Expr>& operands = expr.operands;
  for (Expr& operand : operands) operand = simplified(std::move(operand));
  const bool is_of_integers = !operands.empty() && operands[0].shape.depth == 0;
  if (is_of_integers && is_comparison(expr.op)) {
    const std::optional<bool> truth = truth_of(expr);
    return truth ? make_truth(*truth) : std::move(expr);
  }
  if (is_of_integers && is_extreme(expr)) {
    for (std::size_t at = operands.size(); at-- > 0;) {
      const auto is_better = [&](const Expr& other) {
        return &other != &operands[at] &&
               (expr.op == Op::min ? shows_ordered(other, operands[at]) : shows_ordered(operands[at], other));
      };
      if (std::ranges::any_of(operands, is_better)) operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(at));
    }
    return operands.size() == 1 ? std::move(operands[0]) : std::move(expr);
  }
  const std::optional<WeightedSum> sum = operands.empty() ? std::nullopt : taken_apart(expr);
  if (sum) return sum->expression();
  const bool is_logic =
      expr.op == Op::logical_not || (family_of(expr.op) == lang::Family::control && expr.op != Op::let);
  return is_logic ? simplify_top(std::move(expr)) : std::move(expr);
}

}  // namespace backsolve::reduce
