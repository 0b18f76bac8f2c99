// The runner's statements and calls.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "eval/graph_search.hpp"
#include "write/trial/runner.hpp"

namespace backsolve::code {
namespace {

constexpr int deepest_trial = 400;     // each call takes several frames of this process's stack
constexpr int deepest_nesting = 3000;  // and so does each block
constexpr int rounds_tried = 100;      // where the block sets no limit
constexpr std::int64_t nodes_a_check = 20'000;
constexpr std::int64_t work_for_a_sample = 8'000'000;
constexpr double steps_a_level = 30;  // of a search tree or a heap, which is often a wait for memory
constexpr double steps_to_append = 30;
constexpr Real bytes_a_key = 64;

// Gives the number of lists in it.
int add_to_key(const Value& value, std::string& key) {
  const auto add = [&](Int number) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 128; rest >>= 7) key += static_cast<char>(rest | 128);
    key += static_cast<char>(rest);
  };
  add(value.is_list() ? static_cast<Int>(value.size()) : value.number());
  int lists = value.is_list();
  for (std::size_t at = 0; value.is_list() && at < value.size(); ++at) {
    if (value.holds_lists()) lists += add_to_key(value.list_at(at), key);
    if (!value.holds_lists()) add(value.int_at(at));
  }
  return lists;
}

Value buckets_in(const Value& items, const Value& keys) {
  std::vector<Value> buckets(2 * items.size() + 1, Value::empty_list());
  std::vector<std::size_t> last(buckets.size(), items.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    for (std::size_t at = 0; at < keys.list_at(item).size(); ++at) {
      const auto row = static_cast<std::size_t>(floor_modulo<Int>(keys.list_at(item).int_at(at), std::ssize(buckets)));
      if (std::exchange(last[row], item) != item) buckets[row].push_back(items.at(item));
    }
  }
  return Value::list_of(std::move(buckets));
}

Value pieces_in(const Value& graph, const Value& gone, std::int64_t& arcs) {
  const std::size_t count = graph.size();
  std::vector<bool> is_left(count, true);
  for (std::size_t at = 0; at < gone.size(); ++at) is_left[static_cast<std::size_t>(gone.int_at(at))] = false;
  const auto for_each_head = [&](std::size_t vertex, const auto& visit) {
    const Value& row = graph.list_at(vertex);
    for (std::size_t at = 0; is_left[vertex] && at < row.size(); ++at, ++arcs) {
      if (const auto head = static_cast<std::size_t>(row.int_at(at)); is_left[head]) visit(head);
    }
  };
  eval::DisjointSets sets(count);
  for (std::size_t vertex = 0; vertex < count; ++vertex)
    for_each_head(vertex, [&](std::size_t head) { sets.unite(vertex, head); });
  std::vector<Int> places(count), sizes(count);
  for (std::size_t vertex = 0; vertex < count; ++vertex) places[vertex] = sizes[sets.least_with(vertex)]++;
  std::map<std::size_t, std::vector<Value>> rows;
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    if (!is_left[vertex]) continue;
    Value& row = rows[sets.least_with(vertex)].emplace_back(Value::empty_list());
    for_each_head(vertex, [&](std::size_t head) { row.push_back(places[head]); });
  }
  Value pieces = Value::empty_list();
  for (auto& [least, piece] : rows) pieces.push_back(Value::list_of(std::move(piece)));
  return pieces;
}

}  // namespace

Runner::Runner(const Program& program, std::string_view input, TrialLimits limits, Budget& budget)
    : program_(program), input_(input), limits_(limits), budget_(budget), frame_(program.variables.size()) {
  for_each_statement(program, [&](const Statement& statement) {
    if (statement.kind == Kind::loop && reads_input(statement.body)) test_loops_.insert(&statement);
    if (statement.kind != Kind::function) return;
    std::set<Slot> locals;
    for (const Expr& parameter : statement.values) locals.insert(parameter.slot);
    for_each_statement(statement.body, [&](const Statement& it) {
      if (it.kind == Kind::assign && it.target.op == Op::variable) locals.insert(it.target.slot);
    });
    for_each_expression(statement.body, [&](const Expr& it) { locals.insert(it.binds.begin(), it.binds.end()); });
    functions_[statement.target.slot] = {&statement, {locals.begin(), locals.end()}};
  });
}

Trial Runner::run() && {
  Trial trial;
  Real share = 1;
  try {
    run(*program_.main);
  } catch (Stopped& stopped) {
    trial.failure = std::move(stopped.failure);
    trial.is_too_deep = stopped.is_too_deep;
    if (trial.failure.empty()) share = static_cast<Real>(consumed_) / static_cast<Real>(input_.size());
  }
  trial.work = work_;
  trial.steps = (static_cast<Real>(work_) + extra_steps_) / share;
  trial.bytes = most_bytes_ / (tables_ > 1 ? 1 : share);
  return trial;
}

void Runner::poll() {
  if (work_ > limits_.work) throw Stopped{"it does not end soon"};
  budget_.check();
  next_poll_ = work_ + nodes_a_check;
}

void Runner::hold(Real bytes) {
  most_bytes_ = std::max(most_bytes_, bytes_ += bytes);
  if (bytes_ > limits_.bytes) throw Stopped{"it takes over " + format_bytes(static_cast<double>(limits_.bytes))};
}

Value Runner::read(Library function) {
  const std::size_t begin = std::min(input_.find_first_not_of(" \n", consumed_), input_.size());
  if (function == Library::has_input) return begin < input_.size() && ++rounds_ <= rounds_tried;
  consumed_ = std::min(input_.find_first_of(" \n", begin), input_.size());
  const std::string_view word = input_.substr(begin, consumed_ - begin);
  extra_steps_ += static_cast<double>(steps_to_read);
  if (function == Library::read_player) return word == program_.players[1] || word == "1";
  if (function != Library::read_int) return characters_of(word);
  Int number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

Int Runner::number_of(const Expr& call) {
  std::string key;
  int lists = 0;
  for (const Expr& part : call.operands) lists += add_to_key(value(part), key);
  const auto size = static_cast<double>(key.size());
  work_ += 30 + std::ssize(key) / 2;
  extra_steps_ += std::log2(static_cast<double>(numbers_.size() + 2)) * (steps_a_level + size) +
                  static_cast<double>(steps_to_allocate) * lists;
  const auto [entry, is_new] = numbers_.try_emplace(std::move(key), std::ssize(numbers_));
  if (is_new) hold(bytes_a_key + bytes_a_row * lists + (lists > 0 ? 4 * size : 0));
  return entry->second;
}

Value Runner::call(const Expr& expr) {
  const Slot callee = callee_of(expr);
  const Variable& variable = program_.variables[callee];
  if (variable.storage == Storage::numbering) return number_of(expr);
  if (variable.is_helper) return call(static_cast<Library>(callee), expr);
  if (variable.storage != Storage::heap) return call(functions_.at(callee), expr);
  Value least = heap_.top();
  heap_.pop();
  work_ += 50;
  extra_steps_ += 2 * steps_a_level * std::log2(static_cast<double>(heap_.size() + 2));
  return least;
}

Value Runner::call(const Function& function, const Expr& expr) {
  if (++depth_ > deepest_trial) throw Stopped{fmt::format("a search goes over {} moves deep", deepest_trial), true};
  const std::size_t arguments = saved_.size();
  for (const Expr& operand : expr.operands) {
    Value argument = value(operand);
    saved_.push_back(std::move(argument));
  }
  const std::size_t locals = saved_.size();
  for (const Slot slot : function.locals) saved_.push_back(std::move(frame_[slot]));
  for (std::size_t at = arguments; at < locals; ++at)
    frame_[function.statement->values[at - arguments].slot] = std::move(saved_[at]);
  work_ += std::ssize(function.locals);
  extra_steps_ += static_cast<double>(steps_to_recurse);
  run(function.statement->body);
  for (std::size_t at = locals; at < saved_.size(); ++at) frame_[function.locals[at - locals]] = std::move(saved_[at]);
  saved_.resize(arguments);
  --depth_;
  return std::move(result_);
}

Value Runner::call(Library function, const Expr& expr) {
  if (expr.operands.empty()) return read(function);
  const Value list = value(expr.operands[0]);
  charge_copy(list);
  work_ += static_cast<std::int64_t>(list.size());
  if (function == Library::buckets_of) return buckets_in(list, value(expr.operands[1]));
  if (function == Library::pieces_of) {
    std::int64_t arcs = 0;
    Value pieces = pieces_in(list, value(expr.operands[1]), arcs);
    work_ += arcs + 10 * static_cast<std::int64_t>(list.size());
    extra_steps_ += 10 * static_cast<double>(arcs);
    return pieces;
  }
  if (function == Library::mex) {
    std::vector<bool> is_seen(list.size() + 1);
    for (std::size_t at = 0; at < list.size(); ++at)
      is_seen[std::min(static_cast<std::size_t>(list.int_at(at)), list.size())] = true;
    is_seen.back() = false;
    return std::find(is_seen.begin(), is_seen.end(), false) - is_seen.begin();
  }
  std::vector<Int> totals(list.size() + 1);
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (!apply_checked(function == Library::running_sums ? Op::add : Op::bit_xor, totals[at], list.int_at(at),
                       totals[at + 1]))
      throw Stopped{"a sum leaves 64 bits"};
  }
  return Value::list_of(std::move(totals));
}

Runner::Flow Runner::run(const Block& block) {
  if (++nesting_ > deepest_nesting) throw Stopped{"its loops and calls nest too deep", true};
  Flow flow = Flow::goes_on;
  for (auto it = block.begin(); it != block.end() && flow == Flow::goes_on; ++it) flow = run(*it);
  --nesting_;
  return flow;
}

Runner::Flow Runner::run(const Statement& statement) {
  if (++work_ > next_poll_) poll();
  switch (statement.kind) {
    case Kind::assign:
    case Kind::update:
      store(statement);
      break;
    case Kind::branch:
      return run(integer(statement.values[0]) != 0 ? statement.body : statement.otherwise);
    case Kind::loop:
    case Kind::repeat:
      return run_loop(statement);
    case Kind::print:
    case Kind::write:
    case Kind::call:
      for (const Expr& expr : statement.values) value(expr);
      extra_steps_ += static_cast<double>(steps_to_print);
      break;
    case Kind::give:
      if (!statement.values.empty()) result_ = value(statement.values[0]);
      return Flow::returns;
    case Kind::leave:
      return Flow::leaves;
    case Kind::table:
      declare(statement);
      break;
    case Kind::function:
    case Kind::comment:
    case Kind::assume:
      break;
  }
  return Flow::goes_on;
}

Runner::Flow Runner::run_loop(const Statement& statement) {
  const Expr& head = statement.values[0];
  const bool may_sample = depth_ == 0 && test_loops_.contains(&statement);
  Flow flow = Flow::goes_on;
  const auto round = [&] {
    flow = run(statement.body);
    if (may_sample && tables_ > 0 && work_ > work_for_a_sample) throw Stopped{};
    return flow == Flow::goes_on;
  };
  if (statement.kind == Kind::loop) {
    walk(head.operands[0], [&](const Value& item) {
      frame_[head.binds[0]] = item;
      return round();
    });
  } else {
    while (integer(head) != 0 && round()) {
    }
  }
  return flow == Flow::returns ? flow : Flow::goes_on;
}

Value& Runner::cell(const Expr& list) {
  if (list.op == Op::variable) return frame_[list.slot];
  Value& outer = cell(list.operands[0]);
  return outer.mutable_list_at(place(list.operands[1], outer.size()));
}

void Runner::store(const Statement& statement) {
  const Expr& target = statement.target;
  const Expr& source = statement.values[0];
  if (statement.kind == Kind::update && statement.op == Op::join) {
    const Variable& variable = program_.variables[lang::root_of(target).slot];
    const Expr* item = appended_item(statement);
    Value added = value(item != nullptr ? *item : source);
    work_ += 4;
    extra_steps_ += steps_to_append;
    if (variable.promised || variable.storage == Storage::heap)
      hold(added.is_list() ? bytes_a_row + 8 * static_cast<Real>(added.size()) : 12);
    if (variable.storage == Storage::heap) return heap_.push(std::move(added));
    return item != nullptr ? cell(target).push_back(std::move(added)) : cell(target).append(added);
  }
  if (source.shape.depth > 0) {
    Value list = value(source);
    if (source.op == Op::variable || source.op == Op::index) charge_copy(list);
    cell(target) = std::move(list);
    return;
  }
  Int number = integer(source);
  if (statement.kind == Kind::update && !apply_checked(statement.op, integer(target), number, number))
    throw Stopped{"a number leaves 64 bits"};
  if (target.op == Op::variable) return frame_[target.slot].set_number(number);
  Value& list = cell(target.operands[0]);
  list.set(place(target.operands[1], list.size()), number);
}

void Runner::declare(const Statement& statement) {
  const Storage storage = program_.variables[statement.target.slot].storage;
  if (storage == Storage::heap) {
    heap_ = {};
    return;
  }
  ++tables_;
  bytes_ = 0;
  if (storage == Storage::numbering) {
    numbers_ = {};
    return;
  }
  Value table = integer(statement.values.back());
  Real bytes = storage == Storage::byte_table ? 1 : 8;
  for (std::size_t at = statement.values.size() - 1; at-- > 0;) {
    const auto size = static_cast<std::size_t>(std::max<Int>(0, integer(statement.values[at])));
    bytes = bytes * static_cast<Real>(size) + bytes_a_row;
    work_ += static_cast<std::int64_t>(size / 4);
    table =
        table.is_list() ? Value::list_of(std::vector(size, table)) : Value::list_of(std::vector(size, table.number()));
  }
  hold(bytes);
  extra_steps_ += static_cast<double>(bytes) / 4;
  frame_[statement.target.slot] = std::move(table);
}

Trial run_trial(const Program& program, std::string_view input, TrialLimits limits, Budget& budget) {
  return Runner(program, input, limits, budget).run();
}

}  // namespace backsolve::code
