#include "reduce/algebra/simplify.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/linear.hpp"

namespace backsolve::reduce {
namespace {

using Rewritten = std::optional<Expr>;

constexpr Int largest_offset = Int{1} << 40;  // sums of a few cannot overflow
constexpr std::size_t most_written_items = 32;

bool is_numeral(const Expr& expr) { return expr.op == Op::number; }
bool is_small(const Expr& expr) {
  return is_numeral(expr) && expr.number > -largest_offset && expr.number < largest_offset;
}
bool is_atom(const Expr& expr) { return expr.op == Op::variable || is_numeral(expr); }

Expr as_condition(Expr expr) {
  return is_condition(expr) ? std::move(expr) : make_simple(Op::not_equal, std::move(expr), 0);
}

Expr with_offset(Rewritten core, Int offset) {
  if (!core) return make_number(offset);
  if (offset == 0) return std::move(*core);
  return make_operation(offset < 0 ? Op::subtract : Op::add, std::move(*core), std::abs(offset));
}

Rewritten folded(const Expr& expr) {
  if (!is_arithmetic(expr.op) || !std::ranges::all_of(expr.operands, is_numeral)) return std::nullopt;
  Int result = expr.operands[0].number;
  if (expr.operands.size() == 1 && !apply_checked(expr.op, result, result, result)) return std::nullopt;
  for (std::size_t at = 1; at < expr.operands.size(); ++at) {
    if (!apply_checked(expr.op, result, expr.operands[at].number, result)) return std::nullopt;
  }
  return make_number(result);
}

Rewritten simple_sum(const Expr& expr) {
  const Offset left = split_offset(expr.operands[0]), right = split_offset(expr.operands[1]);
  const bool adds = expr.op == Op::add;
  if (left.core == nullptr && !adds) return std::nullopt;
  Rewritten core;
  if (left.core != nullptr && right.core != nullptr) {
    if (const WeightedSum gap = adds ? WeightedSum{} : weighted_sum(expr); !adds && gap.terms.size() <= 1) {
      return gap.expression();
    }
    if (left.offset == 0 && right.offset == 0) return std::nullopt;
    core = make_operation(expr.op, {*left.core, *right.core});
  } else if (left.core != nullptr || right.core != nullptr) {
    core = left.core != nullptr ? *left.core : *right.core;
  }
  return with_offset(std::move(core), adds ? left.offset + right.offset : left.offset - right.offset);
}

Rewritten simple_product(const Expr& expr) {
  for (const std::size_t side : {0U, 1U}) {
    if (is_number(expr.operands[side], 0)) return make_number(0);
    if (is_number(expr.operands[side], 1)) return expr.operands[1 - side];
  }
  return std::nullopt;
}

// `term == number`, where the term is a condition, or a remainder from some threshold on.
Rewritten simple_equation(const Expr& term, Int number) {
  if (is_condition(term) && (number == 0 || number == 1)) return number == 1 ? term : make_not(term);
  if (term.op == Op::modulo && is_small(term.operands[1]) && term.operands[1].number > 0) {
    const Int modulus = term.operands[1].number;
    const Offset inner = split_offset(term.operands[0]);
    if (number < 0 || number >= modulus) return make_truth(false);
    const Expr& dividend = term.operands[0];
    const Int factor = dividend.op == Op::multiply && is_small(dividend.operands[1]) ? dividend.operands[1].number : 0;
    if (factor > 0 && modulus % factor == 0) {
      if (number % factor != 0) return make_truth(false);
      return make_simple(Op::equal, make_simple(Op::modulo, dividend.operands[0], modulus / factor), number / factor);
    }
    if (inner.offset == 0 || inner.core == nullptr) return std::nullopt;
    return make_operation(Op::equal, make_operation(Op::modulo, *inner.core, modulus),
                          floor_modulo(number - inner.offset, modulus));
  }
  if (term.op != Op::choose) return std::nullopt;
  const Expr& test = term.operands[0];
  const Expr otherwise = make_simple(Op::equal, term.operands[2], number);
  if (is_numeral(term.operands[1]) && is_numeral(otherwise)) {
    const bool holds = term.operands[1].number == number;
    if (holds == (otherwise.number != 0)) return otherwise;
    return holds ? as_condition(test) : make_simple(Op::logical_not, {test});
  }
  if (test.op != Op::less || !is_numeral(test.operands[1]) || test.operands[0] != term.operands[1]) return {};
  if (number >= test.operands[1].number) {
    return make_simple(Op::logical_and, {make_operation(Op::greater_equal, test.operands), otherwise});
  }
  return make_simple(Op::logical_or,
                     {make_simple(Op::equal, term.operands[1], number),
                      make_simple(Op::logical_and, {make_operation(Op::greater_equal, test.operands), otherwise})});
}

Rewritten simple_comparison(const Expr& expr) {
  const Offset left = split_offset(expr.operands[0]), right = split_offset(expr.operands[1]);
  if (left.core == nullptr) {
    if (right.offset == 0 || right.core == nullptr) return std::nullopt;
    return make_simple(expr.op, {make_number(left.offset - right.offset), *right.core});
  }
  if (right.core == nullptr && left.offset != 0) return make_simple(expr.op, *left.core, right.offset - left.offset);
  if (right.core == nullptr) return expr.op == Op::equal ? simple_equation(*left.core, right.offset) : std::nullopt;
  if (*left.core == *right.core) return make_simple(expr.op, make_number(left.offset), right.offset);
  if (left.offset == 0 || left.offset != right.offset) return std::nullopt;
  return make_operation(expr.op, {*left.core, *right.core});
}

Rewritten simple_logic(const Expr& expr) {
  const bool decisive = expr.op == Op::logical_or;
  for (const std::size_t side : {0U, 1U}) {
    if (!is_numeral(expr.operands[side])) continue;
    if ((expr.operands[side].number != 0) == decisive) return make_truth(decisive);
    return as_condition(expr.operands[1 - side]);
  }
  return std::nullopt;
}

Rewritten simple_choice(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  if (is_numeral(operands[0])) return operands[operands[0].number != 0 ? 1 : 2];
  if (operands[1] == operands[2]) return operands[1];
  if (is_number(operands[1], 1) && is_number(operands[2], 0)) return as_condition(operands[0]);
  return std::nullopt;
}

Rewritten simple_def(const Expr& expr) {
  const std::span arguments = std::span(expr.operands).first(expr.binds.size());
  const bool keeps_its_name = !expr.callee.empty() && !std::ranges::all_of(arguments, is_numeral);
  if (keeps_its_name || !std::ranges::all_of(arguments, is_atom)) return std::nullopt;
  Expr body = body_of_def(expr);
  return arguments.empty() ? body : simplify(std::move(body));
}

Expr mapped_item(const Expr& map, const Expr& item) {
  return simplify(substitute(map.operands[1], map.operands[0].binds[0], item));
}

Rewritten simple_map(const Expr& map) {
  if (!is_map(map) || map.shape.depth != 1) return std::nullopt;
  const Expr& source = map.operands[0].operands[0];
  const auto over = [&](const Expr& list) {
    Expr each = map.operands[0];
    each.operands[0] = list;
    return make_simple(Op::comprehension, {std::move(each), map.operands[1]});
  };
  if (source.op == Op::join) return make_operation(Op::join, {over(source.operands[0]), over(source.operands[1])});
  if (source.op == Op::repeat) {
    // An item that is repeated no times must not fail.
    Expr once = over(list_and_times(source).first);
    if (may_fault(once)) return std::nullopt;
    return make_operation(Op::repeat, {std::move(once), list_and_times(source).second});
  }
  if (is_map(source))
    return make_operation(Op::comprehension, {source.operands[0], mapped_item(map, source.operands[1])});
  std::optional<std::vector<Expr>> items = written_items(source, most_written_items);
  if (!items || items->empty() || !std::ranges::all_of(*items, is_atom)) return std::nullopt;
  for (Expr& item : *items) item = mapped_item(map, item);
  return make_operation(Op::list, std::move(*items));
}

Rewritten simple_index(const Expr& list, const Expr& index) {
  if (is_map(list)) return mapped_item(list, make_simple(Op::index, {list.operands[0].operands[0], index}));
  const auto length_of = [](const Expr& part) { return make_simple(Op::len, {part}); };
  const bool is_plain = is_atom(split_offset(index).core != nullptr ? *split_offset(index).core : index);
  if (list.op == Op::repeat) {
    const Expr& once = list_and_times(list).first;
    const Expr length = length_of(once);
    if (is_number(length, 1)) return make_simple(Op::index, once, 0);
    return make_simple(Op::index, {once, make_simple(Op::modulo, {index, length})});
  }
  if (list.op == Op::join && is_plain) {
    const Expr first = length_of(list.operands[0]);
    return make_simple(Op::choose,
                       {make_simple(Op::less, {index, first}), make_simple(Op::index, {list.operands[0], index}),
                        make_simple(Op::index, {list.operands[1], make_simple(Op::subtract, {index, first})})});
  }
  const std::optional<std::vector<Expr>> items = written_items(list, most_written_items);
  if (items && is_numeral(index) && index.number >= 0 && index.number < std::ssize(*items)) {
    return (*items)[static_cast<std::size_t>(index.number)];
  }
  return std::nullopt;
}

// A slice of a slice.
Rewritten simple_slice(const Expr& slice) {
  const Expr& inner = slice.operands[0];
  if (inner.op != Op::slice) return std::nullopt;
  Expr whole = inner;
  whole.operands[1] = make_simple(Op::add, {inner.operands[1], slice.operands[1]});
  if (slice.operands.size() == 2) return whole;
  whole.operands.resize(2);
  whole.operands.push_back(make_simple(Op::add, {inner.operands[1], slice.operands[2]}));
  return whole;
}

Rewritten simple_join(const Expr& join) {
  for (const std::size_t side : {0U, 1U}) {
    const Expr& piece = join.operands[side];
    if (piece.op == Op::slice && piece.operands[1] == end_of_slice(piece)) return join.operands[1 - side];
  }
  return std::nullopt;
}

Rewritten simple_fold(Op op, const Expr& list) {
  const bool is_logical = op == Op::all || op == Op::any;
  if (op == Op::list_xor && list.op == Op::list && list.operands.size() == 1) return list.operands[0];
  if (!is_logical && op != Op::len && op != Op::sum && op != Op::count) return std::nullopt;
  const Op combines = op == Op::all ? Op::logical_and : op == Op::any ? Op::logical_or : Op::add;
  const auto fold = [op](const Expr& part) { return make_simple(op, {part}); };
  if (list.op == Op::join) return make_simple(combines, {fold(list.operands[0]), fold(list.operands[1])});
  if (list.op == Op::repeat) {
    const auto [once, times] = list_and_times(list);
    if (!is_logical) return make_simple(Op::multiply, {fold(once), times});
    if (op == Op::all) return make_simple(Op::logical_or, {make_simple(Op::equal, times, 0), fold(once)});
    return make_simple(Op::logical_and, {make_simple(Op::greater, times, 0), fold(once)});
  }
  if (op == Op::len && is_map(list)) return fold(list.operands[0].operands[0]);
  const std::optional<std::vector<Expr>> items =
      written_items(is_map(list) ? list.operands[0].operands[0] : list, most_written_items);
  if (!items || (is_map(list) && !items->empty())) return std::nullopt;
  Expr total = make_truth(op == Op::all);
  for (const Expr& item : *items) {
    const Expr term = op == Op::len ? make_number(1) : op == Op::sum ? item : as_condition(item);
    total = make_simple(combines, {std::move(total), term});
  }
  return total;
}

// `x + 2 in [3, 5]` and `(x + 2) % 7 in [3, 5]`, without the offset.
Rewritten shifted_membership(const Expr& item, const Value& numbers) {
  const Int modulus = item.op == Op::modulo && is_small(item.operands[1]) ? item.operands[1].number : 0;
  const Offset inner = split_offset(modulus > 0 ? item.operands[0] : item);
  if (inner.core == nullptr || inner.offset == 0 || numbers.size() > most_written_items) return std::nullopt;
  std::vector<Int> shifted;
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const Int number = numbers.int_at(at);
    if (!is_small(make_number(number)) || (modulus > 0 && (number < 0 || number >= modulus))) return std::nullopt;
    shifted.push_back(modulus > 0 ? floor_modulo(number - inner.offset, modulus) : number - inner.offset);
  }
  std::ranges::sort(shifted);
  const Expr plain = modulus > 0 ? make_operation(Op::modulo, *inner.core, modulus) : *inner.core;
  return make_operation(Op::contains, {plain, lang::make_list(std::move(shifted))});
}

Rewritten simple_membership(const Expr& item, const Expr& list) {
  if (!is_numeral(item))
    return list.op == Op::literal && item.shape.depth == 0 ? shifted_membership(item, list.literal) : std::nullopt;
  if (is_range(list)) {
    const Op below = list.op == Op::range ? Op::less_equal : Op::less;
    return make_simple(Op::logical_and, {make_simple(Op::less_equal, {list.operands[0], item}),
                                         make_simple(below, {item, list.operands[1]})});
  }
  const std::optional<std::vector<Expr>> items = written_items(list, most_written_items);
  if (!items || !std::ranges::all_of(*items, is_numeral)) return std::nullopt;
  return make_truth(std::ranges::count(*items, item.number, &Expr::number) > 0);
}

Rewritten rewritten_node(const Expr& expr) {
  if (Rewritten number = folded(expr)) return number;
  const Op op = expr.op;
  if (op == Op::add || op == Op::subtract) return simple_sum(expr);
  if (op == Op::multiply) return simple_product(expr);
  if (is_comparison(op) && expr.operands[0].shape.depth == 0) return simple_comparison(expr);
  if (op == Op::logical_and || op == Op::logical_or) return simple_logic(expr);
  if (op == Op::choose) return simple_choice(expr);
  if (op == Op::let) return simple_def(expr);
  if (op == Op::comprehension) return simple_map(expr);
  if (op == Op::index) return simple_index(expr.operands[0], expr.operands[1]);
  if (op == Op::slice) return simple_slice(expr);
  if (op == Op::join) return simple_join(expr);
  if (op == Op::contains) return simple_membership(expr.operands[0], expr.operands[1]);
  return family_of(op) == lang::Family::aggregate ? simple_fold(op, expr.operands[0]) : std::nullopt;
}

void write_out_constant(const Rules& rules, Expr& expr) {
  if (expr.op != Op::variable || expr.slot >= rules.first_parameter) return;
  const Expr& value = *rules.variables[expr.slot].initial;
  if (is_numeral(value)) expr = {.shape = value.shape, .number = value.number, .span = expr.span};
}

void write_out_update(Statement& statement) {
  if (statement.action != Action::update || !is_numeric(statement.op)) return;
  statement.action = Action::assign;
  statement.values[0] = make_operation(statement.op, {statement.targets[0], statement.values[0]});
  statement.values[0].span = statement.span;
}

}  // namespace

Offset split_offset(const Expr& expr) {
  if (is_small(expr)) return {nullptr, expr.number};
  const bool has_offset = (expr.op == Op::add || expr.op == Op::subtract) && is_small(expr.operands[1]);
  if (!has_offset) return {&expr};
  return {expr.operands.data(), expr.op == Op::add ? expr.operands[1].number : -expr.operands[1].number};
}

std::optional<Int> offset_between(const Expr& left, const Expr& right) {
  const Offset one = split_offset(left), other = split_offset(right);
  const bool is_alike =
      one.core == nullptr || other.core == nullptr ? one.core == other.core : *one.core == *other.core;
  return is_alike ? std::optional(one.offset - other.offset) : std::nullopt;
}

Expr simplify_top(Expr expr) {
  Rewritten plainer = rewritten_node(expr);
  if (!plainer) return expr;
  if (plainer->span.source == nullptr) plainer->span = expr.span;
  return std::move(*plainer);
}

Expr simplify(Expr expr) {
  for (Expr& operand : expr.operands) operand = simplify(std::move(operand));
  return simplify_top(std::move(expr));
}

Expr make_simple(Op op, std::vector<Expr> operands) { return simplify_top(make_operation(op, std::move(operands))); }
Expr make_simple(Op op, Expr left, Int right) { return simplify_top(make_operation(op, std::move(left), right)); }

Rules simplified_rules(Rules rules) {
  const auto edit = [&](Expr& expr) {
    edit_each_node(expr, [&](Expr& node) { write_out_constant(rules, node); });
    expr = simplify(std::move(expr));
  };
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    if (rules.variables[slot].initial) edit(*rules.variables[slot].initial);
    edit_each_bound(rules.variables[slot].type, edit);
  }
  for (Move& move : rules.moves) edit_each_statement(move.body, &write_out_update);
  edit_each_rule(rules, edit);
  return rules;
}

bool may_fault(const Expr& expr) {
  if (std::ranges::any_of(expr.operands, may_fault)) return true;
  if (is_arithmetic(expr.op)) {
    const lang::OperandDomain& domain = about(expr.op).domain;
    const bool is_total = !domain.low && !domain.high && !domain.is_divisor;
    return !is_total && !(is_numeral(expr.operands.back()) && domain.contains(expr.operands.back().number));
  }
  using enum Op;
  const auto total = {number, literal, variable, turn,     opponent, logical_and, logical_or,
                      choose, let,     list,     contains, len,      sum};
  return std::ranges::count(total, expr.op) == 0;
}

}  // namespace backsolve::reduce
