#include "reduce/moves/binders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/plain_statements.hpp"
#include "reduce/algebra/plain_wording.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

// Engines split a smaller one into cases, or read it from a table of bits.
constexpr Int least_written_stride = 8;
constexpr Int shortest_narrowed_range = 16;

// `dividend % modulus == remainder`, or something that it follows from.
struct RemainderTest {
  Expr dividend, modulus, remainder;
};

const Expr& up_to_sign(const Expr& expr) {
  if (expr.op == Op::abs) return expr.operands[0];
  const bool is_either_sign =
      expr.op == Op::choose && difference_of(expr.operands[1], make_node(Op::negate, expr.operands[2])) == 0;
  return is_either_sign ? expr.operands[1] : expr;
}

std::optional<RemainderTest> congruence_in(const Expr& condition, Slot binder) {
  const bool is_negation = condition.op == Op::logical_not;
  if (!is_negation && condition.op != Op::equal) return std::nullopt;
  for (std::size_t side = 0; side < condition.operands.size(); ++side) {
    const Expr& left = condition.operands[side];
    const Expr right = is_negation ? make_number(0) : condition.operands[1 - side];
    if (left.op != Op::modulo || !reads_any(left, {binder}) || reads_any(right, {binder})) continue;
    return RemainderTest{is_number(right, 0) ? up_to_sign(left.operands[0]) : left.operands[0], left.operands[1],
                         right};
  }
  return std::nullopt;
}

// Where the condition is an equation or a membership, the values of the binder at which it may hold.
bool add_solutions(const Expr& condition, Slot binder, std::vector<Expr>& values) {
  if ((condition.op != Op::equal && condition.op != Op::contains) || condition.operands[0].shape.depth > 0)
    return false;
  const std::size_t side = condition.op == Op::contains || reads_any(condition.operands[0], {binder}) ? 0 : 1;
  const Expr& other = condition.operands[1 - side];
  const auto wanted =
      condition.op == Op::equal ? std::vector{other} : written_items(other).value_or(std::vector<Expr>{});
  const bool is_abs = condition.operands[side].op == Op::abs;
  const auto form = affine_in(is_abs ? condition.operands[side].operands[0] : condition.operands[side], binder);
  if (!form || wanted.empty() || reads_any(other, {binder})) return false;
  for (const Expr& value : wanted) {
    values.push_back(form->variable_for(value));
    if (is_abs) values.push_back(form->variable_for(make_node(Op::negate, value)));
  }
  return true;
}

// Every condition stays in the guard, so a binder may keep values that fail.
class BinderNarrower {
 public:
  BinderNarrower(Rules& rules, const Inequalities& facts, Move& move, std::size_t binder)
      : rules_(rules),
        facts_(facts),
        move_(move),
        at_(binder),
        slot_(move.binders[binder].binds[0]),
        range_(without_defs(move.binders[binder].operands[0])) {}

  // What the binder then runs over, if it was narrowed.
  std::optional<std::string_view> narrow(bool only_to_divisors) {
    if (!is_range(range_)) return std::nullopt;
    Slots later;
    for (const Expr& each : std::span(move_.binders).subspan(at_ + 1))
      later.insert(each.binds.begin(), each.binds.end());
    conditions_ = conditions_on_binders(rules_, move_);
    for (Expr& condition : conditions_) condition = with_plain_remainder(std::move(condition), facts_in_range());
    for (const Expr& condition : conditions_) {
      if (reads_any(condition, later)) continue;
      if (!reads_any(condition, {slot_})) {
        outer_.push_back(condition);
        continue;
      }
      const std::optional<RemainderTest> congruence = congruence_in(condition, slot_);
      if (congruence && divide(*congruence)) return "divisors";
      if (only_to_divisors) continue;
      if (congruence && stride(*congruence)) return "a stride";
      if (difference_of(high(), low()).value_or(shortest_narrowed_range) < shortest_narrowed_range) continue;
      if (fix(condition)) return "the values that it may equal";
      if (confine(condition)) return "the values that are near enough";
    }
    return !only_to_divisors && confine_multiples(later) ? std::optional("the values that are near enough")
                                                         : std::nullopt;
  }

 private:
  Inequalities facts_in_range() const {
    Inequalities facts = facts_;
    facts.assume(make_in_range(binder(), range_));
    return facts;
  }

  const Expr& low() const { return range_.operands[0]; }
  Expr high() const { return last_of_range(range_); }
  Expr binder() const { return make_local(slot_); }

  // The conditions before it may be what keeps the new source from a fault.
  void run_over(Expr source) { move_.binders[at_].operands[0] = make_list_if(conjoin(outer_), std::move(source)); }

  // The range becomes a condition, which later binders would not wait for.
  bool run_over_list(Expr source) {
    const auto reads_binder = [this](const Expr& expr) { return reads_any(expr, {slot_}); };
    if (std::ranges::any_of(std::span(move_.binders).subspan(at_ + 1), reads_binder)) return false;
    if (move_.by && reads_binder(*move_.by)) return false;
    const Expr inside = make_in_range(binder(), range_);
    move_.guard = move_.guard ? make_node(Op::logical_and, inside, *move_.guard) : inside;
    run_over(std::move(source));
    return true;
  }

  bool fix(const Expr& condition) {
    std::vector<Expr> values;
    for (const Expr& choice : disjuncts_of(condition)) {
      const auto solves = [&](const Expr& part) { return add_solutions(part, slot_, values); };
      if (std::ranges::none_of(conjuncts_of(choice), solves)) return false;
    }
    if (values.size() > 1) return run_over_list(lang::make_operation(Op::list, std::move(values)));
    run_over(make_node(Op::range, make_node(Op::max, low(), values[0]), make_node(Op::min, high(), values[0])));
    return true;
  }

  // Engines find plain bounds for themselves, but not those of `abs(i - j) <= k`.
  bool confine(const Expr& condition) {
    const std::vector<Expr> sides = without_abs(condition);
    if (sides.size() < 2) return false;
    std::array ends{low(), high()};
    for (const Expr& side : sides) {
      const std::optional<Affine> form = affine_in(slack_of(side).value(), slot_);
      if (!form) return false;
      Expr& end = ends[form->sign > 0 ? 0 : 1];
      end = make_node(form->sign > 0 ? Op::max : Op::min, end, form->variable_for(make_number(0)));
    }
    run_over(make_node(Op::range, ends[0], ends[1]));
    return true;
  }

  // `step * binder + rest >= 0`, where the step is no number. One that is not positive narrows nothing.
  bool confine_multiples(const Slots& later) {
    if (difference_of(high(), low()).value_or(shortest_narrowed_range) < shortest_narrowed_range) return false;
    std::array ends{low(), high()};
    const std::array written = ends;
    outer_.clear();
    for (const Expr& condition : conditions_) {
      if (reads_any(condition, later)) continue;
      if (!reads_any(condition, {slot_})) outer_.push_back(condition);
      const std::optional<Expr> slack = slack_of(condition);
      WeightedSum rest = slack ? weighted_sum(*slack) : WeightedSum{};
      const auto own = std::ranges::find_if(rest.terms, [this](const auto& term) {
        return std::abs(term.first) == 1 && term.second.op == Op::multiply &&
               std::ranges::count(term.second.operands, binder()) == 1;
      });
      if (own == rest.terms.end()) continue;
      const bool is_lower = own->first > 0;
      const Expr step = own->second.operands[own->second.operands[0] == binder() ? 1 : 0];
      rest.terms.erase(own);
      if (reads_any(step, {slot_}) || reads_any(rest.expression(), {slot_})) continue;
      const Expr quotient = make_node(Op::divide, rest.expression(), step);
      Expr& end = ends[is_lower ? 0 : 1];
      end = make_node(is_lower ? Op::max : Op::min, end,
                      make_node(Op::choose, make_node(Op::greater, step, 0),
                                is_lower ? make_node(Op::negate, quotient) : quotient, written[is_lower ? 0 : 1]));
    }
    if (ends[0] == written[0] || ends[1] == written[1]) return false;
    run_over(make_node(Op::range, ends[0], ends[1]));
    return true;
  }

  // The binder becomes the number of strides. With a modulus of 0 each value is tried, and fails as written.
  bool stride(const RemainderTest& congruence) {
    const Expr& modulus = congruence.modulus;
    const std::optional<Affine> form = affine_in(congruence.dividend, slot_);
    if (!form || reads_any(modulus, {slot_})) return false;
    if (modulus.op == Op::number && modulus.number < least_written_stride) return false;
    const Expr step =
        facts_.shows_ordered(make_number(1), modulus) ? modulus : make_node(Op::max, make_node(Op::abs, modulus), 1);
    const Expr lead = make_node(Op::subtract, form->variable_for(congruence.remainder), low());
    const Expr first = facts_.simplified(make_node(Op::add, low(), make_node(Op::modulo, lead, step)));
    const Expr value = make_node(Op::add, first, make_node(Op::multiply, step, binder()));
    edit_head(move_, at_ + 1, [&](Expr& expr) { expr = substitute(std::move(expr), slot_, value); });
    // The value is of the position before the move, which the body may have changed by the time that it reads it.
    const Expr held = add_local(rules_, rules_.variables[slot_].name);
    edit_each_expr(move_.body, [&](Expr& expr) { expr = substitute(std::move(expr), slot_, held); });
    move_.body.insert(move_.body.begin(), make_assignment(held, value));
    write_out_local(move_.body, 0);
    run_over(make_node(Op::range, 0, make_node(Op::divide, make_node(Op::subtract, high(), first), step)));
    return true;
  }

  // Only where the range is most of the way up to the number, or a condition keeps the binder there. No move is then
  // offered if the number is not positive.
  bool divide(const RemainderTest& congruence) {
    const Expr& number = congruence.dividend;
    if (!is_variable(congruence.modulus, slot_) || !is_number(congruence.remainder, 0) || reads_any(number, {slot_})) {
      return false;
    }
    const Expr last = high();
    const std::optional<Int> shortfall = difference_of(number, last);
    const bool is_fraction = last.op == Op::divide && last.operands[0] == number && last.operands[1].op == Op::number &&
                             last.operands[1].number > 0;
    Inequalities offered;
    for (const Expr& condition : conditions_) offered.assume(condition);
    const bool is_long = difference_of(last, low()).value_or(0) >= shortest_narrowed_range;
    const bool is_below =
        is_fraction || shortfall.value_or(-1) >= 0 || (is_long && offered.shows_ordered(binder(), number));
    if (!is_below || !facts_.shows_ordered(make_number(1), low())) return false;
    return run_over_list(make_node(Op::divisors, facts_.simplified(make_node(Op::max, number, 1))));
  }

  Rules& rules_;
  const Inequalities& facts_;
  Move& move_;
  std::size_t at_;
  Slot slot_;
  Expr range_;
  std::vector<Expr> conditions_;
  std::vector<Expr> outer_;  // the conditions so far that read neither this binder nor a later one
};

// `s[i:j] in words` becomes a binder over the words, so that each move of a board needs one value in each of its cells.
bool bind_member(Draft& draft, Move& move) {
  std::vector<Expr> conditions = conjuncts_of(without_defs(guard_of(move)));
  const auto test = std::ranges::find_if(conditions, [&](const Expr& it) {
    return it.op == Op::contains && it.operands[0].op == Op::slice &&
           reads_position(draft.rules, it.operands[0].operands[0]) && it.operands[1].op == Op::variable &&
           is_fixed(draft.rules, it.operands[1]);
  });
  if (test == conditions.end()) return false;
  const Expr member = draft.add_local("member", test->operands[0].shape);
  move.binders.push_back(make_each(member, test->operands[1]));
  *test = make_node(Op::equal, test->operands[0], member);
  move.guard = conjoin(conditions);
  return true;
}

PassResult with_binders_narrowed(const Rules& rules, bool only_to_divisors) {
  Draft draft(rules);
  const Inequalities facts(rules);
  std::vector<std::string> changes;
  for (Move& written : draft.rules.moves) {
    if (only_to_divisors && bind_member(draft, written)) {
      changes.push_back(fmt::format("`{}` runs over the lists that a stretch may equal", written.name));
    }
    Move move = written;
    // The heap engine walks no list that it must first build from the position.
    const auto is_built = [&](const Expr& each) {
      const Expr source = without_defs(each.operands[0]);
      return (is_selection(source) || source != as_set_of_items(source)) && !is_fixed(rules, source);
    };
    if (move_filters_to_guard(move) && only_to_divisors && std::ranges::any_of(written.binders, is_built)) {
      changes.push_back(fmt::format("`{}` filters its binders in its guard", move.name));
      written = move;
    }
    for (std::size_t binder = 0; binder < move.binders.size(); ++binder) {
      const std::optional<std::string_view> kind =
          BinderNarrower(draft.rules, facts, move, binder).narrow(only_to_divisors);
      if (!kind) continue;
      const std::string change = fmt::format("`{}` runs over {}", rules.name_in(move.binders[binder].binds[0]), *kind);
      if (std::ranges::count(changes, change) == 0) changes.push_back(change);
      written = move;
    }
  }
  if (changes.empty()) return {};
  return std::move(draft).finish(join(changes, "; "));
}

}  // namespace

PassResult binder_pass(const Rules& rules) { return with_binders_narrowed(rules, false); }
PassResult divisor_pass(const Rules& rules) { return with_binders_narrowed(rules, true); }

}  // namespace backsolve::reduce
