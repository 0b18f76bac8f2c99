#include "reduce/algebra/stretches.hpp"

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {
namespace {

// Whether it is `sum(list[from:to])`, or those items added up one by one.
bool is_sum_of(const Expr& value, const Expr& list, const Expr& from, const Expr& to) {
  Inequalities fits;
  fits.assume(make_node(Op::less, from, to));
  const auto is_list = [&](const Expr& other) { return other == list; };
  const WeightedSum sum = weighted_sum(fits.simplified(with_slices(value, is_list)));
  if (sum.constant != 0) return false;
  if (sum.terms.size() == 1 && sum.terms[0].first == 1 && sum.terms[0].second.op == Op::sum) {
    const Expr& items = without_copying(sum.terms[0].second.operands[0]);
    return items.op == Op::slice && items.operands[0] == list && difference_of(items.operands[1], from) == 0 &&
           difference_of(end_of_slice(items), to) == 0;
  }
  std::set<Int> places;
  for (const auto& [weight, term] : sum.terms) {
    const bool is_item = weight == 1 && term.op == Op::index && term.operands[0] == list;
    const Int place = is_item ? difference_of(term.operands[1], from).value_or(-1) : -1;
    if (place < 0 || place >= std::ssize(sum.terms) || !places.insert(place).second) return false;
  }
  return difference_of(to, from) == std::ssize(places);
}

// `[sum(a[:k])] + a[k:]`, or `a[:k] + [sum(a[k:])]`.
std::optional<Stretch> merged_stretch(const Expr& join, const Expr& list, ListChanges& changes) {
  const bool is_front = join.operands[0].op == Op::list;
  const Expr& merged = join.operands[is_front ? 0 : 1];
  const Expr& rest = join.operands[is_front ? 1 : 0];
  if (merged.op != Op::list || merged.operands.size() != 1 || list.shape.depth != 1 || rest.op != Op::slice ||
      rest.operands[0] != list) {
    return std::nullopt;
  }
  const Expr zero = make_number(0);
  const Expr length = make_node(Op::len, list);
  const Expr from = is_front ? zero : end_of_slice(rest);
  const Expr to = is_front ? rest.operands[1] : length;
  const bool keeps_rest = is_front ? difference_of(end_of_slice(rest), length) == 0 : is_number(rest.operands[1], 0);
  if (!keeps_rest || !is_sum_of(merged.operands[0], list, from, to)) return std::nullopt;
  (is_front ? changes.front : changes.back).merges = true;
  if (is_front) return Stretch{make_node(Op::subtract, to, 1), length, make_ordered(make_number(1), to, length)};
  return Stretch{zero, make_node(Op::add, from, 1), make_ordered(zero, from, make_node(Op::subtract, length, 1))};
}

}  // namespace

std::optional<Stretch> stretch_of(const Expr& value, const Expr& list, ListChanges& changes) {
  const std::vector<Expr>& operands = value.operands;
  if (value == list) return Stretch{make_number(0), make_node(Op::len, list), make_truth(true)};
  if (value.op == Op::join) return merged_stretch(value, list, changes);
  if (value.op == Op::choose) {
    const std::optional<Stretch> yes = stretch_of(operands[1], list, changes);
    const std::optional<Stretch> no = stretch_of(operands[2], list, changes);
    if (!yes || !no) return std::nullopt;
    const auto either = [&](Expr Stretch::* part) {
      return make_node(Op::choose, operands[0], (*yes).*part, (*no).*part);
    };
    return Stretch{either(&Stretch::from), either(&Stretch::to), either(&Stretch::fits)};
  }
  if (value.op != Op::slice && value.op != Op::remove) return std::nullopt;
  const std::optional<Stretch> outer = stretch_of(operands[0], list, changes);
  if (!outer) return std::nullopt;
  const Expr length = make_node(Op::len, operands[0]);
  Expr from = operands[1];
  Expr to = end_of_slice(value);
  if (value.op == Op::remove && is_number(from, 0)) {
    from = make_number(1);
  } else if (value.op == Op::remove) {
    if (difference_of(length, from) != 1) return std::nullopt;
    to = std::exchange(from, make_number(0));
  }
  const bool drops_back = difference_of(to, length) != 0;
  changes.front.drops = changes.front.drops || !is_number(from, 0);
  changes.back.drops = changes.back.drops || drops_back;
  const Expr outer_length = make_node(Op::subtract, outer->to, outer->from);
  if (!drops_back) to = outer_length;
  return Stretch{
      make_node(Op::add, outer->from, from), make_node(Op::add, outer->from, to),
      conjoin({outer->fits, make_ordered(make_number(0), from, to), make_node(Op::less_equal, to, outer_length)})};
}

}  // namespace backsolve::reduce
