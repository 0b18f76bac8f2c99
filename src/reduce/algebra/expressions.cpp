#include "reduce/algebra/expressions.hpp"

#include <algorithm>

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_inlined_nodes = 2000;

void add_operands(const Expr& condition, bool holds, bool of_and, std::vector<Expr>& found) {
  if (condition.op == Op::logical_not) return add_operands(condition.operands[0], !holds, of_and, found);
  if (condition.op == (holds == of_and ? Op::logical_and : Op::logical_or)) {
    for (const Expr& operand : condition.operands) add_operands(operand, holds, of_and, found);
    return;
  }
  const std::optional<Op> opposite = negated_comparison(condition.op);
  found.push_back(holds || opposite ? condition : make_not(condition));
  found.back().span = condition.span;
  if (!holds && opposite) found.back().op = *opposite;
}

}  // namespace

Expr make_ordered(const Expr& low, const Expr& middle, const Expr& high) {
  return make_node(Op::logical_and, make_node(Op::less_equal, low, middle), make_node(Op::less_equal, middle, high));
}

Expr make_within(const Expr& value, const lang::Bounds& bounds) {
  return conjoin({bounds.low ? make_node(Op::less_equal, *bounds.low, value) : make_truth(true),
                  bounds.high ? make_node(Op::less_equal, value, *bounds.high) : make_truth(true)});
}

Expr make_admitted(const Expr& value, const lang::Type& type) {
  return type.choices.empty() ? make_within(value, type.items) : make_membership(value, type.choices);
}

Expr make_selection(Expr list, const lang::ItemMap& filter) {
  return make_comprehension(std::move(list), std::identity(), filter);
}

Expr make_list_if(const Expr& condition, Expr list) {
  if (is_true(condition)) return list;
  Expr empty = is_range(list) ? make_node(Op::range, 1, 0) : lang::make_list({});
  empty.shape = list.shape;
  return make_node(Op::choose, condition, list, empty);
}

std::size_t size_of(const Expr& expr) {
  std::size_t size = 1;
  for (const Expr& operand : expr.operands) size += size_of(operand);
  return size;
}

Expr with_part_replaced(Expr expr, const Expr& part, const Expr& replacement) {
  if (expr == part) return replacement;
  for (Expr& operand : expr.operands) operand = with_part_replaced(std::move(operand), part, replacement);
  return expr;
}

std::vector<const Expr*> joined_pieces(const Expr& list) {
  if (list.op != Op::join) return {&list};
  std::vector<const Expr*> pieces = joined_pieces(list.operands[0]);
  std::ranges::copy(joined_pieces(list.operands[1]), std::back_inserter(pieces));
  return pieces;
}

std::optional<std::vector<Expr>> written_items(const Expr& list, std::size_t most) {
  if (list.shape.depth != 1) return std::nullopt;
  if (list.op == Op::list && list.operands.size() <= most) return list.operands;
  if (list.op != Op::literal || list.literal.size() > most) return std::nullopt;
  std::vector<Expr> items;
  for (std::size_t at = 0; at < list.literal.size(); ++at) items.push_back(make_number(list.literal.int_at(at)));
  return items;
}

std::pair<const Expr&, const Expr&> list_and_times(const Expr& repeat) {
  const std::size_t list = repeat.operands[0].shape.depth > 0 ? 0 : 1;
  return {repeat.operands[list], repeat.operands[1 - list]};
}

bool is_map(const Expr& list) {
  return list.op == Op::comprehension && list.operands.size() == 2 && !list.operands[0].unpack;
}

bool is_selection(const Expr& list) {
  const std::vector<Expr>& clauses = list.operands;
  return list.op == Op::comprehension && clauses.size() == 3 && clauses[1].op == Op::filter && !clauses[0].unpack &&
         is_variable(clauses[2], clauses[0].binds[0]);
}

const Expr& without_copying(const Expr& list) {
  const bool is_copy = is_map(list) && is_variable(list.operands[1], list.operands[0].binds[0]);
  return is_copy ? list.operands[0].operands[0] : list;
}

bool admits_none_below(const lang::Bounds& bounds, Int least) {
  return bounds.low && bounds.low->op == Op::number && bounds.low->number >= least;
}

bool admits_any_length(const lang::Dimension& dimension) {
  return !dimension.length.high && (!dimension.length.low || is_number(*dimension.length.low, 0));
}

Expr end_of_slice(const Expr& slice) {
  return slice.operands.size() > 2 ? slice.operands[2] : make_node(Op::len, slice.operands[0]);
}

Expr add_local(Rules& rules, std::string name, lang::Shape shape) {
  rules.variables.push_back({.name = std::move(name), .shape = shape});
  return make_variable(rules, static_cast<Slot>(rules.variables.size() - 1));
}

Statement make_assignment(Expr target, Expr value) {
  return {.action = Action::assign, .targets = {std::move(target)}, .values = {std::move(value)}};
}

Statement make_requirement(Expr condition) { return {.action = Action::require, .values = {std::move(condition)}}; }

Statement make_branch(Expr condition, Block body, Block otherwise) {
  return {.action = Action::branch,
          .values = {std::move(condition)},
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

Expr make_each(const Expr& local, Expr source) {
  Expr each = lang::make_operation(Op::each, {std::move(source)});
  each.binds = {local.slot};
  return each;
}

Expr substitute_all(Expr expr, const std::map<Slot, Expr>& values) {
  if (expr.op == Op::variable && values.contains(expr.slot)) return values.at(expr.slot);
  for (Expr& operand : expr.operands) operand = substitute_all(std::move(operand), values);
  return expr;
}

Expr body_of_def(const Expr& call) {
  std::map<Slot, Expr> arguments;
  for (std::size_t at = 0; at < call.binds.size(); ++at) arguments[call.binds[at]] = call.operands[at];
  return substitute_all(call.operands.back(), arguments);
}

Expr without_defs(Expr expr) {
  for (Expr& operand : expr.operands) operand = without_defs(std::move(operand));
  if (expr.op != Op::let || !expr.callee.empty()) return expr;
  std::size_t longest = 1;
  for (std::size_t at = 0; at < expr.binds.size(); ++at) longest = std::max(longest, size_of(expr.operands[at]));
  if (longest > 1 && longest * size_of(expr.operands.back()) > most_inlined_nodes) return expr;
  return body_of_def(expr);
}

Rules without_defs(Rules rules) {
  edit_each_rule(rules, [](Expr& expr) { expr = without_defs(std::move(expr)); });
  return rules;
}

std::vector<Expr> conjuncts_of(const Expr& condition) {
  std::vector<Expr> found;
  add_operands(condition, true, true, found);
  return found;
}

std::vector<Expr> disjuncts_of(const Expr& condition) {
  std::vector<Expr> found;
  add_operands(condition, true, false, found);
  return found;
}

}  // namespace backsolve::reduce
