// Takes expressions apart and puts them together, so that a pass sees the same thing however it is worded.
#pragma once

#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "reduce/algebra/walk.hpp"

namespace backsolve::reduce {

// Each operand is an expression or a number.
template <typename... Operands>
Expr make_node(Op op, const Operands&... operands) {
  const auto as_expr = []<typename Operand>(const Operand& operand) -> Expr {
    if constexpr (std::is_integral_v<Operand>) {
      return make_number(static_cast<Int>(operand));
    } else {
      return operand;
    }
  };
  return lang::make_operation(op, {as_expr(operands)...});
}

// `low <= middle and middle <= high`.
Expr make_ordered(const Expr& low, const Expr& middle, const Expr& high);
// Whether the value is within the bounds, or among the integers that the type admits.
Expr make_within(const Expr& value, const lang::Bounds& bounds);
Expr make_admitted(const Expr& value, const lang::Type& type);
// `0..<len(list)`.
inline Expr make_indices(const Expr& list) { return make_node(Op::range_below, 0, make_node(Op::len, list)); }
// `[x for x in list if filter(x)]`.
Expr make_selection(Expr list, const lang::ItemMap& filter);
// What hands a job back to the rules as written, which then report their own fault.
inline Expr make_fault() { return make_node(Op::divide, 1, 0); }
inline Expr make_local(Slot slot, lang::Shape shape = {}) { return {.op = Op::variable, .shape = shape, .slot = slot}; }
// `condition ? list : []`.
Expr make_list_if(const Expr& condition, Expr list);

std::size_t size_of(const Expr& expr);  // in nodes

Expr with_part_replaced(Expr expr, const Expr& part, const Expr& replacement);

// The operands of nested `+` on lists, in order.
std::vector<const Expr*> joined_pieces(const Expr& list);

// The items of a flat list that is written out, if they are at most that many.
std::optional<std::vector<Expr>> written_items(const Expr& list, std::size_t most = ~std::size_t{0});
std::pair<const Expr&, const Expr&> list_and_times(const Expr& repeat);

// Whether it is `[f(x) for x in xs]`, or else `[x for x in xs if c]`.
bool is_map(const Expr& list);
bool is_selection(const Expr& list);
// The `xs` of `[x for x in xs]`, or else the list itself.
const Expr& without_copying(const Expr& list);

inline Expr guard_of(const Move& move) { return move.guard.value_or(make_truth(true)); }

// Whether the lower bound is a number, and at least that one.
bool admits_none_below(const lang::Bounds& bounds, Int least);
bool admits_any_length(const lang::Dimension& dimension);

Expr end_of_slice(const Expr& slice);

// A new local of the rules.
Expr add_local(Rules& rules, std::string name, lang::Shape shape = {});

Statement make_assignment(Expr target, Expr value);
Statement make_requirement(Expr condition);
Statement make_branch(Expr condition, Block body, Block otherwise = {});
// The clause or binder `local in source`.
Expr make_each(const Expr& local, Expr source);

// All at once.
Expr substitute_all(Expr expr, const std::map<Slot, Expr>& values);

// Of a call of a def, with the arguments put in.
Expr body_of_def(const Expr& call);

// With the user's defs written out, as far as that keeps it short. An argument is then evaluated where it is used.
Expr without_defs(Expr expr);
Rules without_defs(Rules rules);

// The operands of nested `and`s, or `or`s, in order. A `not` is taken inside them, and into comparisons.
std::vector<Expr> conjuncts_of(const Expr& condition);
std::vector<Expr> disjuncts_of(const Expr& condition);

}  // namespace backsolve::reduce
