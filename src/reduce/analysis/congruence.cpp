#include "reduce/analysis/congruence.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/arithmetic.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::reduce {
namespace {

constexpr Congruence equality{.threshold = no_high};
constexpr Int largest_modulus = 1 << 20;
constexpr Int largest_threshold = 1 << 20;
constexpr int most_refinements = 24;  // of one variable; one that is lowered again and again never settles

Congruence from_threshold(Wide threshold, Congruence rest = {}) {
  if (threshold > largest_threshold) return equality;
  rest.threshold = static_cast<Int>(std::max<Wide>(threshold, -largest_threshold));
  return rest;
}

// The coarsest that is at least as fine as both.
Congruence common(const Congruence& left, const Congruence& right) {
  const Int modulus = std::lcm(left.modulus, right.modulus);
  const bool has_two_factors = left.factor && right.factor && left.factor != right.factor;
  if (left.is_equality() || right.is_equality() || modulus > largest_modulus || has_two_factors) return equality;
  return {std::max(left.threshold, right.threshold), modulus, left.factor ? left.factor : right.factor};
}

// What a term must keep so that its sum with a number of at least `least` keeps `whole`.
Congruence of_term(const Congruence& whole, Int least) {
  if (whole.threshold == no_low || whole.is_equality()) return whole;
  return least == no_low ? equality : from_threshold(Wide{whole.threshold} - least, whole);
}

Congruence of_dividend(Congruence quotient, Int divisor) {
  if (quotient.modulus > 1 || quotient.factor) quotient.modulus *= divisor;
  if (quotient.modulus > largest_modulus) return equality;
  return quotient.threshold == no_low ? quotient : from_threshold(Wide{quotient.threshold} * divisor, quotient);
}

Congruence of_factor(Congruence product, Int other) {
  product.modulus /= std::gcd(product.modulus, other);
  return product.threshold == no_low ? product : from_threshold(-floor_divide(-product.threshold, other), product);
}

// Works back from each use of a value to what that asks of the values that it is made from.
class CongruenceFinder {
 public:
  CongruenceFinder(const Rules& rules, const Intervals& intervals) : rules_(rules), intervals_(intervals) {}

  std::map<Slot, Congruence> run() && {
    for (Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) ask_type(slot);
    for (has_changed_ = true; std::exchange(has_changed_, false);) {
      for (const Expr& condition : rules_.legal) ask_truth(condition);
      if (rules_.mover) ask(*rules_.mover, equality);
      for (const lang::Ending& ending : rules_.endings) {
        ask_truth(ending.condition);
        ask(ending.value, equality);
      }
      for (const Move& move : rules_.moves) {
        for (const Expr& binder : move.binders) ask_clause(binder);
        if (move.by) ask(*move.by, equality);
        if (move.guard) ask_truth(*move.guard);
        for_each_statement(move.body, [&](const Statement& statement) { ask_statement(statement); });
      }
    }
    return std::move(found_);
  }

 private:
  void refine(Slot slot, const Congruence& wanted) {
    Congruence& known = found_[slot];
    const Congruence finer = common(known, wanted);
    if (finer == known) return;
    known = ++refinements_[slot] > most_refinements ? equality : finer;
    has_changed_ = true;
  }

  // A bound that can rule out a move is a comparison.
  void ask_type(Slot slot) {
    const lang::Type& type = rules_.variables[slot].type;
    const auto is_open_or_number = [](const std::optional<Expr>& end) { return !end || end->op == Op::number; };
    if (!type.choices.empty() || !intervals_.keeps_high(slot) || !is_open_or_number(type.items.low)) {
      return refine(slot, equality);
    }
    if (!intervals_.keeps_low(slot)) refine(slot, from_threshold(type.items.low->number));
  }

  void ask_statement(const Statement& statement) {
    for (std::size_t at = 0; at < statement.targets.size(); ++at) {
      const Expr& target = statement.targets[at];
      const Expr& root = root_of(target);
      const bool is_plain = root.op == Op::variable && (statement.action == Action::assign || statement.op == Op::join);
      ask(target, {});
      ask(statement.values[std::min(at, statement.values.size() - 1)],
          is_plain ? Congruence(found_[root.slot]) : equality);
    }
    if (!statement.targets.empty() || statement.values.empty()) return;
    const Action action = statement.action;
    if (action == Action::loop) return ask_clause(statement.values[0]);
    if (action == Action::branch || action == Action::require) return ask_truth(statement.values[0]);
    for (const Expr& value : statement.values) ask(value, equality);
  }

  void ask_clause(const Expr& clause) {
    if (clause.op == Op::filter) return ask_truth(clause.operands[0]);
    Congruence all;
    for (const Slot slot : clause.binds) all = common(all, found_[slot]);
    ask(clause.operands[0], all);
  }

  void ask_truth(const Expr& expr) { ask(expr, from_threshold(1)); }

  // All that is above the other side compares alike with it.
  void ask_comparison(Op op, const Expr& left, const Expr& right) {
    if (left.shape.depth > 0) return ask_exactly({&left, &right});
    const bool is_left_small = intervals_.of(left).high < intervals_.of(right).high;
    const Expr &small = is_left_small ? left : right, &large = is_left_small ? right : left;
    const bool ties_with_larger =
        is_left_small ? op == Op::greater || op == Op::less_equal : op == Op::less || op == Op::greater_equal;
    ask(small, equality);
    ask(large, from_threshold(Wide{intervals_.of(small).high} + (ties_with_larger ? 0 : 1)));
  }

  void ask_exactly(std::initializer_list<const Expr*> all) {
    for (const Expr* expr : all) ask(*expr, equality);
  }

  std::optional<Congruence> remainder_by(const Expr& divisor) const {
    if (divisor.op == Op::number && divisor.number > 0 && divisor.number <= largest_modulus) {
      return Congruence{.modulus = divisor.number};
    }
    const bool is_parameter = divisor.op == Op::variable && divisor.slot < rules_.first_state;
    if (!is_parameter || !admits_none_below(rules_.variables[divisor.slot].type.items, 1)) return std::nullopt;
    return Congruence{.factor = divisor.slot};
  }

  // What an operation on integers asks of its operands, in order. Empty for equality.
  std::vector<Congruence> of_operands(const Expr& expr, const Congruence& wanted) const {
    const Op op = expr.op;
    const Expr& last = expr.operands.back();
    const Interval left = intervals_.of(expr.operands[0]), right = intervals_.of(last);
    const bool is_remainder = wanted.threshold == no_low;
    if (op == Op::modulo && remainder_by(last)) return {*remainder_by(last), equality};
    const bool is_mask = last.op == Op::number && last.number >= 0 && last.number < largest_modulus;
    if (op == Op::bit_and && is_mask)
      return {{.modulus = static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(last.number) + 1))}, equality};
    const bool scales = last.op == Op::number && last.number > 0 && last.number <= largest_modulus;
    if (scales && (op == Op::divide || op == Op::multiply) && !wanted.is_equality()) {
      return {op == Op::divide ? of_dividend(wanted, last.number) : of_factor(wanted, last.number), equality};
    }
    if (op == Op::add) return {of_term(wanted, right.low), of_term(wanted, left.low)};
    if (op == Op::subtract && !is_remainder)
      return {of_term(wanted, right.high == no_high ? no_low : -right.high), equality};
    const bool are_natural = left.low >= 0 && right.low >= 0;
    const bool keeps = op == Op::subtract || (op == Op::negate && is_remainder) ||
                       (op == Op::bit_xor && is_low_bits(wanted)) ||
                       (op == Op::multiply && (is_remainder || are_natural)) ||
                       (family_of(op) == lang::Family::extreme && expr.shape.depth == 0 && is_comparison_only(wanted));
    return keeps ? std::vector(expr.operands.size(), wanted) : std::vector<Congruence>{};
  }

  static bool is_comparison_only(const Congruence& wanted) { return wanted.modulus == 1 && !wanted.factor; }

  static bool is_low_bits(const Congruence& wanted) {
    return wanted.threshold == no_low && !wanted.factor &&
           std::has_single_bit(static_cast<std::uint64_t>(wanted.modulus));
  }

  // The same for an operation on lists.
  std::vector<Congruence> of_lists(const Expr& expr, const Congruence& wanted) const {
    const Op op = expr.op;
    const Expr& first = expr.operands[0];
    if (op == Op::list || op == Op::join || op == Op::reverse) return std::vector(expr.operands.size(), wanted);
    if (op == Op::index || op == Op::slice || op == Op::remove) return {wanted, equality, equality};
    if (op == Op::repeat) return first.shape.depth > 0 ? std::vector{wanted, equality} : std::vector{equality, wanted};
    if (op == Op::len) return {{}};
    if (op == Op::count || op == Op::any || op == Op::all) return {from_threshold(1)};
    if (op == Op::sum && (wanted.threshold == no_low || intervals_.of(first).low >= 0)) return {wanted};
    if (op == Op::list_xor && is_low_bits(wanted)) return {wanted};
    if ((op == Op::list_min || op == Op::list_max) && expr.shape.depth == 0 && is_comparison_only(wanted))
      return {wanted};
    if (op != Op::contains || first.shape.depth > 0) return {};
    const Int item = intervals_.of(first).high, list = intervals_.of(expr.operands[1]).high;
    if (item < list) return {equality, from_threshold(Wide{item} + 1)};
    return {from_threshold(Wide{list} + 1), equality};
  }

  void ask(const Expr& expr, Congruence wanted) {
    const std::vector<Expr>& operands = expr.operands;
    const Op op = expr.op;
    if (op == Op::variable) return refine(expr.slot, wanted);
    if (operands.empty()) return;
    if (is_comparison(op)) return ask_comparison(op, operands[0], operands[1]);
    if (op == Op::logical_not || op == Op::logical_and || op == Op::logical_or) {
      for (const Expr& operand : operands) ask_truth(operand);
    } else if (op == Op::choose) {
      ask_truth(operands[0]);
      for (const std::size_t side : {1U, 2U}) ask(operands[side], wanted);
    } else if (op == Op::let || op == Op::comprehension) {
      ask(operands.back(), wanted);
      for (std::size_t at = operands.size() - 1; at-- > 0;) {
        op == Op::let ? ask(operands[at], found_[expr.binds[at]]) : ask_clause(operands[at]);
      }
    } else {
      std::vector<Congruence> asked = is_arithmetic(op) ? of_operands(expr, wanted) : of_lists(expr, wanted);
      asked.resize(operands.size(), equality);
      for (std::size_t at = 0; at < operands.size(); ++at) ask(operands[at], asked[at]);
    }
  }

  const Rules& rules_;
  const Intervals& intervals_;
  std::map<Slot, Congruence> found_;
  std::map<Slot, int> refinements_;
  bool has_changed_ = false;
};

}  // namespace

std::map<Slot, Congruence> find_congruences(const Rules& rules, const Intervals& intervals) {
  return CongruenceFinder(rules, intervals).run();
}

}  // namespace backsolve::reduce
