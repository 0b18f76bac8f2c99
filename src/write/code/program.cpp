#include "write/code/program.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace backsolve::code {
namespace {

lang::Shape result_of(Library function) {
  if (function == Library::read_word || function == Library::read_ascii) return {lang::Flavour::character, 1};
  if (function == Library::running_sums || function == Library::running_xors) return {.depth = 1};
  if (function == Library::pieces_of) return {.depth = 3};
  return {function == Library::read_player ? lang::Flavour::player : lang::Flavour::integer};
}

}  // namespace

Program::Program(std::array<std::string, 2> player_names) : players(std::move(player_names)) {
  for (const char* name : library_names) add_helper(name, result_of(static_cast<Library>(variables.size())));
}

Expr Program::add(std::string name, lang::Shape shape) {
  variables.push_back({std::move(name), shape});
  return reduce::make_local(static_cast<Slot>(variables.size() - 1), shape);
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
    if (is_call_of(expr, reader)) return true;
  }
  return std::ranges::any_of(expr.operands, [](const Expr& it) { return reads_input(it); });
}

bool reads_input(const Block& block) {
  bool reads = false;
  for_each_statement(block, [&](const Statement& statement) { reads |= statement.reading.has_value(); });
  return reads;
}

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

void for_each_statement(const Program& program, FunctionRef<void(const Statement&)> visit) {
  for_each_statement(program.functions, visit);
  if (program.main) for_each_statement(*program.main, visit);
}

void for_each_expression(const Block& block, FunctionRef<void(const Expr&)> visit) {
  for_each_statement(block, [&](const Statement& statement) {
    reduce::for_each_node(statement.target, visit);
    for (const Expr& value : statement.values) reduce::for_each_node(value, visit);
  });
}

const Expr* appended_item(const Statement& statement) {
  if (statement.kind != Kind::update) return nullptr;
  const Expr& added = statement.values[0];
  return added.op == Op::list && added.operands.size() == 1 ? added.operands.data() : nullptr;
}

bool mentions(const Expr& expr, Slot slot) {
  if (is_variable(expr, slot) || is_call_of(expr, slot)) return true;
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
      reduce::for_each_node(value, [&](const Expr& node) { slots.insert(node.binds.begin(), node.binds.end()); });
    }
  };
  add(statement);
  for_each_statement(statement.body, add);
  for_each_statement(statement.otherwise, add);
  return slots;
}

std::set<Slot> slots_changed(const Block& block) {
  std::set<Slot> assigned, changed;
  for_each_statement(block, [&](const Statement& statement) {
    const Expr& root = lang::root_of(statement.target);
    if (root.op == Op::variable && !assigned.insert(root.slot).second) changed.insert(root.slot);
  });
  return changed;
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
