#include "write/code/program.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "formula/syntax.hpp"
#include "reduce/algebra/linear.hpp"

namespace backsolve::code {
namespace {

constexpr std::size_t most_compared_items = 4;

lang::Shape result_of(Library function) {
  if (function == Library::read_word || function == Library::read_ascii) return {lang::Flavour::character, 1};
  if (function == Library::running_sums || function == Library::running_xors) return {.depth = 1};
  if (function == Library::pieces_of) return {.depth = 3};
  return {function == Library::read_player ? lang::Flavour::player : lang::Flavour::integer};
}

Expr as_truth(Expr expr) { return is_condition(expr) ? expr : make(Op::not_equal, {std::move(expr), number(0)}); }

std::optional<Expr> simplified_logic(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const Expr& first = operands[0];
  if (expr.op == Op::choose) {
    return first.op == Op::number ? std::optional(operands[first.number != 0 ? 1 : 2]) : std::nullopt;
  }
  if (expr.op == Op::logical_not) {
    if (is_comparison(first.op)) return make_operation(*negated_comparison(first.op), first.operands);
    return first.op == Op::logical_not ? std::optional(as_truth(first.operands[0])) : std::nullopt;
  }
  const bool neutral = expr.op == Op::logical_and;
  for (std::size_t side = 0; side < 2; ++side) {
    if (operands[side].op != Op::number) continue;
    return (operands[side].number != 0) == neutral ? as_truth(operands[1 - side]) : lang::make_truth(!neutral);
  }
  return std::nullopt;
}

// `x + 0`, `0 - x`, terms that cancel, and two constants in a row.
std::optional<Expr> simplified_sum(const Expr& expr) {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  if (is_number(left, 0)) return expr.op == Op::add ? right : make_operation(Op::negate, {right});
  if (is_number(right, 0)) return left;
  if (!is_costly(expr)) {
    const Expr gathered = reduce::weighted_sum(expr).expression();
    if (size_of(gathered) + 1 < size_of(expr)) return gathered;
  }
  const auto is_small = [](const Expr& it) { return it.op == Op::number && it.number > -1000 && it.number < 1000; };
  const auto offset_of = [](const Expr& sum) { return sum.operands[1].number * (sum.op == Op::add ? 1 : -1); };
  if (!is_small(right)) return std::nullopt;
  const bool is_nested = (left.op == Op::add || left.op == Op::subtract) && is_small(left.operands[1]);
  return lang::make_sum({{1, is_nested ? left.operands[0] : left}},
                        offset_of(expr) + (is_nested ? offset_of(left) : 0));
}

// `(c ? 1 : 0) == 1` is c.
std::optional<Expr> simplified_test(const Expr& expr) {
  const Expr& choice = expr.operands[0];
  const auto is_constant = [](const Expr& it) { return it.op == Op::number; };
  if (choice.op != Op::choose || !is_constant(expr.operands[1]) || !is_constant(choice.operands[1]) ||
      !is_constant(choice.operands[2])) {
    return std::nullopt;
  }
  const auto holds_of = [&](const Expr& side) { return make(expr.op, {side, expr.operands[1]}).number != 0; };
  if (holds_of(choice.operands[1]) == holds_of(choice.operands[2])) return std::nullopt;
  return holds_of(choice.operands[1]) ? as_truth(choice.operands[0]) : make(Op::logical_not, {choice.operands[0]});
}

// `s[i:i + 2] == "ab"` needs no list.
std::optional<Expr> compared_by_items(const Expr& slice, const Expr& list) {
  if (slice.operands.size() != 3 || slice.shape.depth != 1 || std::ranges::any_of(slice.operands, is_costly))
    return std::nullopt;
  std::vector<Expr> items = list.op == Op::list ? list.operands : std::vector<Expr>{};
  for (std::size_t at = 0; list.op == Op::literal && at < list.literal.size(); ++at)
    items.push_back(lang::make_number(list.literal.int_at(at), list.shape.flavour));
  if (items.empty() || items.size() > most_compared_items ||
      reduce::difference_of(slice.operands[2], slice.operands[1]) != std::ssize(items)) {
    return std::nullopt;
  }
  std::vector<Expr> tests;
  for (const Expr& item : items) {
    const Expr place = make(Op::add, {slice.operands[1], number(std::ssize(tests))});
    tests.push_back(make_operation(Op::equal, {item_of(slice.operands[0], place), item}));
  }
  return lang::conjoin(tests);
}

std::optional<Expr> simpler(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const bool is_constant = std::ranges::all_of(operands, [](const Expr& it) { return it.op == Op::number; });
  Int result = 0;
  if (is_constant && is_arithmetic(expr.op) && operands.size() <= 2 &&
      apply_checked(expr.op, operands[0].number, operands.back().number, result)) {
    return number(result);
  }
  const Op op = expr.op;
  if (op == Op::choose || op == Op::logical_not || op == Op::logical_and || op == Op::logical_or) {
    return simplified_logic(expr);
  }
  if (op == Op::add || op == Op::subtract) return simplified_sum(expr);
  if (op == Op::equal && operands[0].op == Op::slice) return compared_by_items(operands[0], operands[1]);
  if (is_comparison(op)) return simplified_test(expr);
  if (op == Op::multiply && (is_number(operands[0], 0) || is_number(operands[1], 1))) return operands[0];
  return op == Op::bit_xor && is_number(operands[0], 0) ? std::optional(operands[1]) : std::nullopt;
}

}  // namespace

Program::Program(std::array<std::string, 2> player_names) : players(std::move(player_names)) {
  for (const char* name : library_names) add_helper(name, result_of(static_cast<Library>(variables.size())));
}

Expr Program::add(std::string name, lang::Shape shape) {
  variables.push_back({std::move(name), shape});
  return {.op = Op::variable, .shape = shape, .slot = static_cast<Slot>(variables.size() - 1)};
}

Expr Program::add_helper(std::string name, lang::Shape result) {
  Expr helper = add(std::move(name), result);
  variables.back().is_helper = true;
  return helper;
}

Expr make_call(const Expr& function, std::vector<Expr> arguments) {
  return {.op = Op::winner, .shape = function.shape, .number = function.slot, .operands = std::move(arguments)};
}

Expr make_call(Library function, std::vector<Expr> arguments) {
  lang::Shape shape = result_of(function);
  if (function == Library::buckets_of) shape = make_operation(Op::list, {arguments[0]}).shape;
  return make_call({.shape = shape, .slot = static_cast<Slot>(function)}, std::move(arguments));
}

bool reads_input(const Expr& expr) {
  using enum Library;
  for (const Library reader : {read_int, read_word, read_ascii, read_player, has_input}) {
    if (is_call(expr) && callee_of(expr) == static_cast<Slot>(reader)) return true;
  }
  return std::ranges::any_of(expr.operands, [](const Expr& it) { return reads_input(it); });
}

bool reads_input(const Block& block) {
  bool reads = false;
  for_each_statement(block, [&](const Statement& statement) { reads |= statement.reading.has_value(); });
  return reads;
}

Expr simplified(Expr expr) {
  std::optional<Expr> result = simpler(expr);
  if (!result) return expr;
  result->shape.flavour = expr.shape.flavour;
  return std::move(*result);
}

Expr make(Op op, std::vector<Expr> operands) { return simplified(make_operation(op, std::move(operands))); }

Expr empty_list(lang::Shape shape) { return {.op = Op::literal, .shape = shape, .literal = Value::empty_list()}; }

Statement assign(Expr target, Expr value) { return {.target = std::move(target), .values = {std::move(value)}}; }

Statement update(Expr target, Op op, Expr value) {
  return {.kind = Kind::update, .op = op, .target = std::move(target), .values = {std::move(value)}};
}

Statement append(Expr list, Expr item) { return update(std::move(list), Op::join, make(Op::list, {std::move(item)})); }

Statement give(Expr value) { return {.kind = Kind::give, .values = {std::move(value)}}; }

Statement perform(Expr call) { return {.kind = Kind::call, .values = {std::move(call)}}; }

Statement comment(std::string text) { return {.kind = Kind::comment, .text = std::move(text)}; }

Statement loop(const Expr& variable, Expr source, Block body) {
  return {.kind = Kind::loop, .values = {make_each(variable, std::move(source))}, .body = std::move(body)};
}

Statement function(Expr name, std::vector<Expr> parameters, Block body, std::string about) {
  return {.kind = Kind::function,
          .target = std::move(name),
          .values = std::move(parameters),
          .body = std::move(body),
          .text = std::move(about)};
}

Block branch(Expr condition, Block body, Block otherwise) {
  if (condition.op == Op::number) return condition.number != 0 ? body : otherwise;
  if (body.empty() && otherwise.empty()) return {};
  if (body.empty()) return branch(make(Op::logical_not, {std::move(condition)}), std::move(otherwise));
  if (otherwise.empty() && body.size() == 1 && body[0].kind == Kind::branch && body[0].otherwise.empty()) {
    body[0].values[0] = make(Op::logical_and, {std::move(condition), body[0].values[0]});
    return body;
  }
  return {{.kind = Kind::branch,
           .values = {std::move(condition)},
           .body = std::move(body),
           .otherwise = std::move(otherwise)}};
}

void extend(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

void for_each_statement(const Block& block, FunctionRef<void(const Statement&)> visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

void for_each_expression(const Block& block, FunctionRef<void(const Expr&)> visit) {
  for_each_statement(block, [&](const Statement& statement) {
    formula::for_each_node(statement.target, visit);
    for (const Expr& value : statement.values) formula::for_each_node(value, visit);
  });
}

bool mentions(const Expr& expr, Slot slot) {
  if (is_variable(expr, slot) || (is_call(expr) && callee_of(expr) == slot)) return true;
  return std::ranges::any_of(expr.operands, [slot](const Expr& it) { return mentions(it, slot); });
}

bool mentions_in_head(const Statement& statement, Slot slot) {
  return mentions(statement.target, slot) ||
         std::ranges::any_of(statement.values, [slot](const Expr& it) { return mentions(it, slot); });
}

bool mentions(const Statement& statement, Slot slot) {
  const auto has = [slot](const Statement& it) { return mentions(it, slot); };
  return statement.kind != Kind::assume &&
         (mentions_in_head(statement, slot) || std::ranges::any_of(statement.body, has) ||
          std::ranges::any_of(statement.otherwise, has));
}

bool mentions_any(const Expr& expr, const std::set<Slot>& slots) {
  if (expr.op == Op::variable) return slots.contains(expr.slot);
  return std::ranges::any_of(expr.operands, [&](const Expr& it) { return mentions_any(it, slots); });
}

std::set<Slot> slots_written(const Statement& statement) {
  std::set<Slot> slots;
  const auto add = [&](const Statement& it) {
    if (const Expr& root = lang::root_of(it.target); root.op == Op::variable) slots.insert(root.slot);
    for (const Expr& value : it.values) {
      formula::for_each_node(value, [&](const Expr& node) { slots.insert(node.binds.begin(), node.binds.end()); });
    }
  };
  add(statement);
  for_each_statement(statement.body, add);
  for_each_statement(statement.otherwise, add);
  return slots;
}

std::span<const Expr> sure_operands(const Expr& expr) {
  const bool skips = family_of(expr.op) == lang::Family::control || expr.op == Op::comprehension;
  return std::span(expr.operands).first(skips ? 1 : expr.operands.size());
}

bool is_trivial(const Expr& expr) { return expr.op == Op::variable || expr.op == Op::number; }

bool is_costly(const Expr& expr) {
  const Op op = expr.op;
  if (op == Op::contains && is_range(expr.operands[1])) {
    return is_costly(expr.operands[0]) || std::ranges::any_of(expr.operands[1].operands, is_costly);
  }
  const bool is_look_up = op == Op::variable || op == Op::index || op == Op::len || op == Op::choose;
  const bool takes_list = std::ranges::any_of(expr.operands, [](const Expr& it) { return it.shape.depth > 0; });
  return is_call(expr) || (!is_look_up && (takes_list || expr.shape.depth > 0)) ||
         std::ranges::any_of(expr.operands, is_costly);
}

}  // namespace backsolve::code
