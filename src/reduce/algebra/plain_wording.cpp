#include "reduce/algebra/plain_wording.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/plain_statements.hpp"
#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

using Plainer = std::optional<Expr>;

// `xs == []` and `xs == [c] * n`.
Plainer plain_list_equation(const Expr& equation) {
  for (const std::size_t side : {0U, 1U}) {
    const Expr &list = equation.operands[side], &other = equation.operands[1 - side];
    const Expr length = make_simple(Op::len, {other});
    if (is_number(length, 0)) return make_node(equation.op, make_node(Op::len, list), 0);
    if (other.op != Op::repeat || other.shape.depth > 1) continue;
    const Expr& once = list_and_times(other).first;
    const Expr item = make_simple(Op::index, once, 0);
    if (!is_number(make_simple(Op::len, {once}), 1) || item.op != Op::number) continue;
    const auto is_that = [&](const Expr& each) { return make_node(Op::equal, each, item); };
    const Expr same = make_simple(Op::logical_and, {make_simple(Op::equal, {make_node(Op::len, list), length}),
                                                    make_node(Op::all, make_comprehension(list, is_that))});
    return equation.op == Op::equal ? same : make_not(same);
  }
  return std::nullopt;
}

// `max(x, y) - min(x, y)` and `x > y ? x - y : y - x`.
Plainer plain_distance(const Expr& expr) {
  const std::vector<Expr>& parts = expr.operands;
  if (expr.op == Op::subtract) {
    const std::vector<Expr>& pair = parts[0].operands;
    const bool is_spread = parts[0].op == Op::max && parts[1].op == Op::min && pair.size() == 2 &&
                           std::ranges::is_permutation(pair, parts[1].operands);
    return is_spread ? Plainer(make_node(Op::abs, make_node(Op::subtract, pair[0], pair[1]))) : std::nullopt;
  }
  if (expr.shape.depth > 0 || difference_of(parts[1], make_node(Op::negate, parts[2])) != 0) return std::nullopt;
  Inequalities yes, no;
  yes.assume(parts[0]);
  no.assume(make_not(parts[0]));
  const Expr zero = make_number(0);
  if (!yes.shows_ordered(zero, parts[1]) || !no.shows_ordered(zero, parts[2])) return std::nullopt;
  return make_node(Op::abs, parts[1]);
}

// `sum(a) - sum(a[k:])` and `sum(a) - sum(a[:k])`.
Plainer plain_rest_of_sum(const Expr& whole, const Expr& part) {
  if (whole.op != Op::sum || part.op != Op::sum) return std::nullopt;
  const Expr &list = whole.operands[0], &slice = part.operands[0];
  if (slice.op != Op::slice || slice.operands[0] != list) return std::nullopt;
  if (is_number(slice.operands[1], 0)) return make_node(Op::sum, make_node(Op::slice, list, end_of_slice(slice)));
  if (end_of_slice(slice) != make_node(Op::len, list)) return std::nullopt;
  return make_node(Op::sum, make_node(Op::slice, list, 0, slice.operands[1]));
}

// `x - y == 0`, and the ways to say that one number divides another.
Plainer plain_equation(const Expr& equation, const Inequalities& facts) {
  const Expr& left = equation.operands[0];
  if (left.op == Op::subtract && is_number(equation.operands[1], 0)) {
    return make_node(equation.op, left.operands[0], left.operands[1]);
  }
  Expr plain = with_plain_remainder(equation, facts);
  return plain != equation ? Plainer(std::move(plain)) : std::nullopt;
}

// `[e for i in low..high if i >= k]`, where the filter is the tighter bound.
Plainer plain_bounded_range(const Expr& list, const Inequalities& facts) {
  const std::vector<Expr>& clauses = list.operands;
  if (clauses.size() != 3 || clauses[1].op != Op::filter || !is_range(clauses[0].operands[0])) return std::nullopt;
  const std::optional<Expr> slack = slack_of(clauses[1].operands[0]);
  const std::optional<Affine> form = slack ? affine_in(*slack, clauses[0].binds[0]) : std::nullopt;
  if (!form) return std::nullopt;
  const Expr& range = clauses[0].operands[0];
  Expr low = range.operands[0], high = last_of_range(range);
  const Expr bound = form->variable_for(make_number(0));
  if (may_fault(bound) || !(form->sign > 0 ? facts.shows_ordered(low, bound) : facts.shows_ordered(bound, high))) {
    return std::nullopt;
  }
  (form->sign > 0 ? low : high) = bound;
  Expr narrow = list;
  narrow.operands[0].operands[0] = make_node(Op::range, low, high);
  narrow.operands.erase(narrow.operands.begin() + 1);
  return narrow;
}

// A clause that runs over a selection, and `[a[i] for i in from..<to]`.
Plainer plain_comprehension(const Expr& list, const Inequalities& facts) {
  const std::vector<Expr>& clauses = list.operands;
  for (std::size_t at = 0; at + 1 < clauses.size(); ++at) {
    if (clauses[at].op != Op::each || clauses[at].unpack || !is_selection(clauses[at].operands[0])) continue;
    const std::vector<Expr>& inner = clauses[at].operands[0].operands;
    const Expr local = make_local(clauses[at].binds[0], inner[2].shape);
    Expr flat = list;
    flat.operands[at].operands[0] = inner[0].operands[0];
    flat.operands.insert(flat.operands.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                         substitute(inner[1], inner[0].binds[0], local));
    return flat;
  }
  if (const Plainer narrow = plain_bounded_range(list, facts)) return plain_comprehension(*narrow, facts);
  if (!is_map(list)) return std::nullopt;
  const Expr &source = clauses[0].operands[0], &item = clauses[1];
  const Slot local = clauses[0].binds[0];
  if (is_variable(item, local)) return source;
  const auto place = item.op == Op::index && is_range(source) ? affine_in(item.operands[1], local) : std::nullopt;
  if (!place || place->sign < 0 || reads(item.operands[0], local)) return std::nullopt;
  const Expr from = make_simple(Op::add, {source.operands[0], place->rest});
  const Expr to = make_simple(Op::add, make_simple(Op::add, {last_of_range(source), place->rest}), 1);
  const Expr length = make_node(Op::len, item.operands[0]);
  if (!facts.shows(conjoin({make_ordered(make_number(0), from, to), make_node(Op::less_equal, to, length)})))
    return std::nullopt;
  return is_number(from, 0) && to == length ? item.operands[0] : make_node(Op::slice, item.operands[0], from, to);
}

Plainer plain_node(const Expr& expr, const Inequalities& facts) {
  const Op op = expr.op;
  const std::vector<Expr>& operands = expr.operands;
  if (op == Op::equal || op == Op::not_equal) {
    return operands[0].shape.depth > 0 ? plain_list_equation(expr) : plain_equation(expr, facts);
  }
  if (Plainer rest = op == Op::subtract ? plain_rest_of_sum(operands[0], operands[1]) : std::nullopt) return rest;
  if (op == Op::subtract || op == Op::choose) return plain_distance(expr);
  if (op == Op::comprehension) return plain_comprehension(expr, facts);
  if (op == Op::join && leave_out_an_item(operands[0], operands[1])) {
    return make_node(Op::remove, operands[0].operands[0], end_of_slice(operands[0]));
  }
  if (op == Op::index && operands[0].callee == "prefix_sums") {
    return make_node(Op::sum, make_node(Op::slice, operands[0].operands[0], 0, operands[1]));
  }
  return std::nullopt;
}

// `a = a[:i] + [x] + a[i + 1:]` and `a = [p == i ? x : a[p] for p in 0..<len(a)]`.
std::optional<Statement> as_item_assignment(const Expr& list, const Expr& value, const Inequalities& facts) {
  const std::vector<const Expr*> pieces = joined_pieces(value);
  if (pieces.size() == 3 && leave_out_an_item(*pieces[0], *pieces[2]) && pieces[0]->operands[0] == list &&
      is_number(make_simple(Op::len, {*pieces[1]}), 1)) {
    return make_assignment(make_node(Op::index, list, end_of_slice(*pieces[0])), make_simple(Op::index, *pieces[1], 0));
  }
  if (value.op != Op::comprehension || value.operands.size() != 2) return std::nullopt;
  const Expr &range = value.operands[0].operands[0], &choice = value.operands[1];
  if (!is_range(range) || choice.op != Op::choose) return std::nullopt;
  const Expr local = make_local(value.operands[0].binds[0]);
  const Expr& test = choice.operands[0];
  if (test.op != Op::equal && test.op != Op::not_equal) return std::nullopt;
  const std::size_t own = test.op == Op::equal ? 1 : 2, side = test.operands[0] == local ? 0 : 1;
  const Expr& place = test.operands[1 - side];
  const Expr last = make_node(Op::subtract, make_node(Op::len, list), 1);
  const Expr fits =
      conjoin({make_node(Op::equal, range.operands[0], 0), make_node(Op::equal, last_of_range(range), last),
               make_ordered(make_number(0), place, last)});
  if (test.operands[side] != local || reads(place, local.slot) ||
      choice.operands[3 - own] != make_node(Op::index, list, local) || !facts.shows(fits)) {
    return std::nullopt;
  }
  return make_assignment(make_node(Op::index, list, place), substitute(choice.operands[own], local.slot, place));
}

// `(i, j) in combinations(low..high, 2)` as two binders.
bool split_pair_binders(const Rules& rules, std::vector<Expr>& binders) {
  const auto pair = std::ranges::find_if(binders, [](const Expr& each) {
    const Expr& source = each.operands[0];
    return each.binds.size() == 2 && source.callee == "combinations" && is_range(source.operands[0]) &&
           is_number(source.operands[1], 2);
  });
  if (pair == binders.end()) return false;
  const Expr first = make_variable(rules, pair->binds[0]), second = make_variable(rules, pair->binds[1]);
  Expr range = pair->operands[0].operands[0];
  *pair = make_each(first, range);
  range.operands[0] = make_node(Op::add, first, 1);
  binders.insert(pair + 1, make_each(second, range));
  return true;
}

// `(i, x) in zip(0..<len(a), a)` as a binder `i` alone, whichever list comes first.
bool unzip_binders(const Rules& rules, Move& move, const Inequalities& facts) {
  for (auto each = move.binders.begin(); each != move.binders.end(); ++each) {
    const Expr source = each->operands[0];
    if (source.callee != "zip" || source.binds.size() != 2 || each->binds.size() != 2) continue;
    const std::size_t side = is_range(source.operands[0]) ? 0 : 1;
    const Expr &range = source.operands[side], &list = source.operands[1 - side];
    if (!is_range(range) || list.op != Op::variable) continue;
    if (!facts.shows(make_node(Op::equal, size_of_range(range), make_node(Op::len, list)))) continue;
    const Expr index = make_variable(rules, each->binds[side]), name = make_variable(rules, each->binds[1 - side]);
    const Expr item = make_node(Op::index, list, make_simple(Op::subtract, {index, range.operands[0]}));
    *each = make_each(index, range);
    edit_head(move, 0, [&](Expr& expr) { expr = substitute(std::move(expr), name.slot, item); });
    move.body.insert(move.body.begin(), make_assignment(name, item));
    write_out_local(move.body, 0);
    return true;
  }
  return false;
}

class Reworder {
 public:
  explicit Reworder(const Rules& rules) : rules_(simplified_rules(without_defs(rules))) {}

  std::optional<Rules> run() && {
    const Inequalities of_positions(rules_);
    for (Move& move : rules_.moves) {
      has_changed_ |= split_pair_binders(rules_, move.binders);
      has_changed_ |= unzip_binders(rules_, move, of_positions);
      has_changed_ |= move_filters_to_guard(move);
      Inequalities facts = of_positions;
      for (Expr& each : move.binders) {
        reword(each, facts);
        const Expr& range = each.operands[0];
        if (is_range(range)) facts.assume(make_in_range(make_variable(rules_, each.binds[0]), range));
      }
      if (move.guard) reword(*move.guard, facts);
      if (move.guard) facts.assume(*move.guard);
      has_changed_ |= reword_statements(rules_, move.body, facts);
      reword(move.body, facts);
    }
    for (Expr& condition : rules_.legal) reword(condition, {});
    for (lang::Ending& ending : rules_.endings) {
      reword(ending.condition, of_positions);
      reword(ending.value, of_positions);
    }
    return has_changed_ ? std::optional(std::move(rules_)) : std::nullopt;
  }

 private:
  void reword(Expr& expr, const Inequalities& facts) {
    for (std::size_t at = 0; at < (expr.callee.empty() ? expr.operands.size() : expr.binds.size()); ++at) {
      reword(expr.operands[at], facts);
    }
    Plainer plainer = plain_node(expr, facts);
    if (!plainer) return;
    plainer->span = expr.span;
    expr = std::move(*plainer);
    has_changed_ = true;
  }

  // The facts are of the position before the move, and are dropped once that may have changed.
  void reword(Block& block, Inequalities& facts) {
    for (Statement& statement : block) {
      const bool changes = changes_position(rules_, {statement});
      if (changes && statement.action == Action::loop) facts = {};
      for (Expr& value : statement.values) reword(value, facts);
      if (is_single_assignment(statement)) {
        if (auto plain = as_item_assignment(statement.targets[0], statement.values[0], facts)) {
          plain->span = statement.span;
          statement = std::move(*plain);
          has_changed_ = true;
        }
      }
      for (Block* inner : {&statement.body, &statement.otherwise}) {
        Inequalities inside = facts;
        reword(*inner, inside);
      }
      if (changes) facts = {};
    }
  }

  Rules rules_;
  bool has_changed_ = false;
};

}  // namespace

Expr with_plain_remainder(Expr condition, const Inequalities& facts) {
  if (condition.op != Op::equal && condition.op != Op::not_equal) return condition;
  const auto divides = [&](const Expr& number, const Expr& divisor) {
    Expr plain = make_node(condition.op, make_node(Op::modulo, number, divisor), 0);
    plain.span = condition.span;
    return plain;
  };
  for (const std::size_t side : {0U, 1U}) {
    const Expr &left = condition.operands[side], &right = condition.operands[1 - side];
    for (std::size_t at = 0; left.operands.size() == 2 && at < 2; ++at) {
      const Expr &one = left.operands[at], &other = left.operands[1 - at];
      const bool is_quotient = one.op == Op::divide && one.operands[0] == right && one.operands[1] == other;
      if (left.op == Op::multiply && is_quotient) return divides(right, other);
      if (left.op == Op::gcd && one == right && facts.shows_ordered(make_number(1), one)) return divides(other, one);
    }
  }
  return condition;
}

std::optional<Rules> in_plain_wording(const Rules& rules) { return Reworder(rules).run(); }

}  // namespace backsolve::reduce
