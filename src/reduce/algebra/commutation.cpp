#include "reduce/algebra/commutation.hpp"

#include <algorithm>

#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {
namespace {

template <typename Item, typename Same>
bool can_be_paired(const std::vector<Item>& left, std::vector<Item> right, const Same& is_same) {
  for (const Item& item : left) {
    const auto match = std::ranges::find_if(right, [&](const Item& other) { return is_same(item, other); });
    if (match == right.end()) return false;
    right.erase(match);
  }
  return right.empty();
}

bool is_signed_sum(const Expr& expr) { return expr.op == Op::add || expr.op == Op::subtract || expr.op == Op::negate; }

bool are_same_sums(const WeightedSum& left, const WeightedSum& right) {
  // A term is a sum only where its numbers were too large to take apart.
  return left.constant == right.constant && can_be_paired(left.terms, right.terms, [](auto& one, auto& other) {
           return one.first == other.first && !is_signed_sum(one.second) && !is_signed_sum(other.second) &&
                  is_same_but_for_order(one.second, other.second);
         });
}

// Whether two lists have the same items, in any order.
bool are_same_bags(const Expr& left, const Expr& right) {
  if (left.op == Op::list && right.op == Op::list) {
    return can_be_paired(left.operands, right.operands, is_same_but_for_order);
  }
  if (left.op != Op::join || right.op != Op::join) return is_same_but_for_order(left, right);
  return can_be_paired(joined_pieces(left), joined_pieces(right),
                       [](const Expr* one, const Expr* other) { return are_same_bags(*one, *other); });
}

bool commutes(Op op) {
  using enum Op;
  const auto ops = {multiply, bit_and, bit_or, bit_xor, equal, not_equal, min, max, gcd};
  return std::ranges::count(ops, op) > 0;
}

}  // namespace

bool is_same_but_for_order(const Expr& left, const Expr& right) {
  if (left == right) return true;
  if (is_signed_sum(left) || is_signed_sum(right)) return are_same_sums(weighted_sum(left), weighted_sum(right));
  if (const auto one = slack_of(left), other = slack_of(right); one && other)
    return is_same_but_for_order(*one, *other);
  const Op op = left.op;
  const std::vector<Expr>&ones = left.operands, &others = right.operands;
  if (op != right.op || ones.empty() || left.binds != right.binds || left.unpack != right.unpack) return false;
  if (op == Op::abs && is_same_but_for_order(ones[0], make_node(Op::negate, others[0]))) return true;
  if (op == Op::logical_and) return can_be_paired(conjuncts_of(left), conjuncts_of(right), is_same_but_for_order);
  if (op == Op::logical_or) return can_be_paired(disjuncts_of(left), disjuncts_of(right), is_same_but_for_order);
  if (op == Op::contains) return is_same_but_for_order(ones[0], others[0]) && are_same_bags(ones[1], others[1]);
  if (op == Op::sort || family_of(op) == lang::Family::aggregate) return are_same_bags(ones[0], others[0]);
  return commutes(op) ? can_be_paired(ones, others, is_same_but_for_order)
                      : std::ranges::equal(ones, others, is_same_but_for_order);
}

}  // namespace backsolve::reduce
