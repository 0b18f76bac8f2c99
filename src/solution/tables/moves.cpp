#include "solution/tables/moves.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "formula/syntax.hpp"

namespace backsolve::solution {
namespace {

using code::extend;
using code::make;
using lang::Action;
using reduce::has_action;
using Statements = std::span<const lang::Statement>;

constexpr std::size_t largest_repeated_value = 12;  // in nodes
constexpr int most_forks = 7;
constexpr int most_statements = 300;

// One way through a move's body. A variable of the program that it names never changes again.
struct Path {
  Position now;
  Successor next;
};

using Rest = std::function<Block(Path)>;

// What must hold for a value to be in its type, from that level of its lists down.
void add_type_tests(code::Program& program, const Expr& value, const lang::Type& type, std::size_t level,
                    std::vector<Expr>& tests) {
  const bool is_list = level < type.dimensions.size();
  const lang::Bounds& bounds = is_list ? type.dimensions[level].length : type.items;
  const Expr size = is_list ? make(Op::len, {value}) : value;
  if (bounds.low) tests.push_back(make(Op::greater_equal, {size, *bounds.low}));
  if (bounds.high) tests.push_back(make(Op::less_equal, {size, *bounds.high}));
  if (!is_list) {
    if (!type.choices.empty()) tests.push_back(make(Op::contains, {value, lang::make_list(type.choices)}));
    return;
  }
  const Expr item = program.add("item", code::item_shape(value.shape));
  std::vector<Expr> inner;
  add_type_tests(program, item, type, level + 1, inner);
  if (inner.empty()) return;
  tests.push_back(make(Op::all, {make(Op::comprehension, {code::make_each(item, value), conjoin(inner)})}));
}

bool is_empty_list(const Expr& list) {
  return list.op == Op::literal
             ? list.literal.size() == 0
             : list.op == Op::range && is_number(list.operands[0], 1) && is_number(list.operands[1], 0);
}

// Once `offered` is false, nothing more of the body runs.
Block stopped_by(const Expr& offered, Block block) {
  for (auto it = block.begin(); it != block.end(); ++it) {
    if (!code::slots_written(*it).contains(offered.slot)) continue;
    it->body = stopped_by(offered, std::move(it->body));
    it->otherwise = stopped_by(offered, std::move(it->otherwise));
    if (it->kind == code::Kind::loop) extend(it->body, code::branch(make_not(offered), {{.kind = code::Kind::leave}}));
    Block rest(it + 1, block.end());
    block.erase(it + 1, block.end());
    extend(block, code::branch(offered, stopped_by(offered, std::move(rest))));
    break;
  }
  return block;
}

// Follows a body with expressions in place of variables, so that `n -= k` becomes a look at `n - k`.
class MoveWriter {
 public:
  MoveWriter(const Position& before, const lang::Move& move, const Visit& visit)
      : before_(before), rules_(before.rules()), move_(move), visit_(visit) {}

  Block write(const code::Facts& facts) {
    Path path{before_,
              {.turn = make(Op::subtract, {code::number(1), turn()}), .gain = code::number(0), .facts = facts}};
    if (!move_.by || move_.by->op != Op::number) return bind(0, std::move(path));
    return provided(make(Op::equal, {turn(), *move_.by}), std::move(path),
                    [&](Path it) { return bind(0, std::move(it)); });
  }

 private:
  const Expr& turn() const { return before_.values.at(lang::turn_slot); }

  static Block provided(const Expr& condition, Path path, const Rest& rest) {
    std::vector<Expr> tests;
    for (const Expr* test : formula::conjuncts(condition)) {
      if (!path.next.facts.shows(*test)) tests.push_back(*test);
      path.next.facts.assume(*test);
    }
    return code::branch(conjoin(tests), rest(std::move(path)));
  }

  Block bind(std::size_t binder, Path path) {
    if (binder == move_.binders.size()) {
      std::vector<Expr> tests;
      if (move_.by && move_.by->op != Op::number) tests.push_back(make(Op::equal, {turn(), path.now(*move_.by)}));
      if (move_.guard) tests.push_back(path.now(*move_.guard));
      return provided(conjoin(tests), std::move(path), [&](Path offered) {
        return run(move_.body, std::move(offered), [&](Path played) { return finish(std::move(played)); });
      });
    }
    return bind(binder, move_.binders[binder], std::move(path));
  }

  Block bind(std::size_t binder, Expr each, Path path) {
    if (const Expr source = each.operands[0]; source.op == Op::choose && is_empty_list(source.operands[2])) {
      const Expr condition = path.now(source.operands[0]);
      each.operands[0] = source.operands[1];
      return provided(condition, std::move(path), [&](Path it) { return bind(binder, each, std::move(it)); });
    }
    const code::Facts outside = path.next.facts;
    code::Statement loop{.kind = code::Kind::loop};
    loop.values = {path.now.each(each, &loop.body)};
    path.next.facts.bind(loop.values[0]);
    path.next.is_in_loop = true;
    for (const Slot slot : move_.binders[binder].binds) path.next.arguments.push_back(path.now.values.at(slot));
    extend(loop.body, bind(binder + 1, std::move(path)));
    return with_tests_outside(std::move(loop), outside);
  }

  // The tests that do not read the binder are made once. A search of what the move leads to stays inside, since a loop
  // with no round offers no move.
  static Block with_tests_outside(code::Statement loop, const code::Facts& facts) {
    if (loop.body.size() != 1 || loop.body[0].kind != code::Kind::branch || !loop.body[0].otherwise.empty())
      return {loop};
    const auto searches = [](const Expr& it) {
      return code::is_call(it) && code::callee_of(it) >= code::library_names.size();
    };
    std::vector<Expr> outer, inner;
    for (const Expr* test : formula::conjuncts(loop.body[0].values[0])) {
      const bool stays = code::mentions(*test, loop.values[0].binds[0]) || !facts.cannot_fail(*test) ||
                         reduce::find_node(*test, searches) != nullptr;
      (stays ? inner : outer).push_back(*test);
    }
    loop.body = code::branch(conjoin(inner), std::move(loop.body[0].body));
    return code::branch(conjoin(outer), {std::move(loop)});
  }

  bool is_followed(const lang::Statement& statement) const {
    if (statement.action == Action::loop && has_action(statement.body, Action::part)) return true;
    if (statement.action == Action::branch) return forks_ < most_forks;
    return statement.action != Action::loop &&
           std::ranges::all_of(statement.targets, [](const Expr& it) { return it.op == Op::variable; });
  }

  Block run(Statements body, Path path, const Rest& last) {
    if (body.empty()) return last(std::move(path));
    if (++statements_ > most_statements) throw Unfit{"the move `" + move_.name + "` is too long"};
    const auto end = std::ranges::find_if(body, [&](const lang::Statement& it) { return is_followed(it); });
    const auto copied = static_cast<std::size_t>(end - body.begin());
    const Rest rest = [&](Path it) { return run(body.subspan(std::max<std::size_t>(copied, 1)), std::move(it), last); };
    if (copied > 0) return copy({body.begin(), end}, std::move(path), rest);
    const lang::Statement& statement = body[0];
    if (statement.action == Action::branch) return fork(statement, path, rest);
    if (statement.action == Action::loop) {
      const Expr items = path.now(statement.values[0].operands[0]);
      if (items.op != Op::list || statement.values[0].unpack) refuse_parts_in_a_loop();
      return unroll(statement, items.operands, std::move(path), rest);
    }
    if (statement.action == Action::require) {
      const Expr condition = path.now(statement.values[0]);
      return provided(condition, std::move(path), rest);
    }
    if (statement.action == Action::part) {
      const Position whole = path.now;
      return run(statement.body, std::move(path), [&](Path it) {
        it.next.parts.push_back(std::exchange(it.now, whole));
        return rest(std::move(it));
      });
    }
    if (statement.action == Action::again) path.next.turn = turn();
    if (statement.action == Action::gain)
      path.next.gain = make(Op::add, {path.next.gain, path.now(statement.values[0])});
    Block block = store(statement, path);
    extend(block, rest(std::move(path)));
    return block;
  }

  [[noreturn]] void refuse_parts_in_a_loop() const {
    throw Unfit{"the move `" + move_.name + "` makes parts in a loop"};
  }

  Block unroll(const lang::Statement& loop, std::span<const Expr> items, Path path, const Rest& rest) {
    if (items.empty()) return rest(std::move(path));
    path.now.values[loop.values[0].binds[0]] = items[0];
    return run(loop.body, std::move(path),
               [&](Path it) { return unroll(loop, items.subspan(1), std::move(it), rest); });
  }

  Block fork(const lang::Statement& statement, Path path, const Rest& rest) {
    const Expr condition = path.now(statement.values[0]);
    if (path.next.facts.shows(condition)) return run(statement.body, path, rest);
    if (path.next.facts.shows(make(Op::logical_not, {condition}))) return run(statement.otherwise, path, rest);
    ++forks_;
    Path other = path;
    path.next.facts.assume(condition);
    other.next.facts.assume(condition, false);
    Block body = run(statement.body, std::move(path), rest);
    return code::branch(condition, std::move(body), run(statement.otherwise, std::move(other), rest));
  }

  Expr new_variable(Position& position, Slot slot) const {
    return position.rename(slot, slot < rules_.first_local ? "next_" : "");
  }

  Block store(const lang::Statement& statement, Path& path) const {
    std::vector<Expr> values;
    for (std::size_t at = 0; at < statement.targets.size(); ++at) {
      const bool unpacks = statement.values.size() < statement.targets.size();
      Expr value = path.now(statement.values[unpacks ? 0 : at]);
      if (unpacks) value = make_operation(Op::index, std::move(value), static_cast<Int>(at));
      if (statement.action == Action::update) value = make(statement.op, {path.now(statement.targets[0]), value});
      values.push_back(std::move(value));
    }
    Block block;
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Slot slot = statement.targets[at].slot;
      const bool may_list_parts = move_.splits && values[at].op == Op::list;
      if (may_list_parts || (!code::is_costly(values[at]) && code::size_of(values[at]) <= largest_repeated_value)) {
        path.now.values[slot] = values[at];
        continue;
      }
      const Expr variable = new_variable(path.now, slot);
      block.push_back(code::assign(variable, values[at]));
      path.next.facts.define(variable, values[at]);
    }
    return block;
  }

  // Statements that loop, or change a list in place, run as they are written on copies of what they change.
  Block copy(const lang::Block& statements, Path path, const Rest& rest) const {
    if (has_action(statements, Action::part)) refuse_parts_in_a_loop();
    Block block;
    std::vector<Slot> slots;
    add_assigned_slots(statements, slots);
    for (const Slot slot : slots) {
      if (!path.now.values.contains(slot)) continue;
      const Expr old = path.now.values[slot];
      block.push_back(code::assign(new_variable(path.now, slot), old));
    }
    Expr offered = lang::make_truth(true);
    const auto keep = [&](Action action, Expr& value, const char* name) {
      if (!has_action(statements, action)) return;
      const Expr variable = path.now.program().add(name);
      block.push_back(code::assign(variable, std::exchange(value, variable)));
    };
    keep(Action::require, offered, "offered");
    keep(Action::gain, path.next.gain, "gain");
    keep(Action::again, path.next.turn, "next_turn");
    path.now.on_other = [&](const lang::Statement& statement, Block& into) {
      if (statement.action == Action::again) return into.push_back(code::assign(path.next.turn, turn()));
      const Expr value = path.now(statement.values[0]);
      if (statement.action == Action::gain) return into.push_back(code::update(path.next.gain, Op::add, value));
      into.push_back(code::assign(offered, is_condition(value) ? value : make_operation(Op::not_equal, value, 0)));
    };
    Block played = path.now(statements);
    path.now.on_other = nullptr;
    extend(block, offered.op == Op::variable ? stopped_by(offered, std::move(played)) : played);
    extend(block, code::branch(offered, rest(std::move(path))));
    return block;
  }

  Block finish(Path path) {
    if (!move_.splits) path.next.parts = {path.now};
    std::vector<Expr> tests;
    for (Position& part : path.next.parts) {
      part.values[lang::turn_slot] = path.next.turn;
      work_out_turn(part);
      for (Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) {
        if (part.values.at(slot) == before_.values.at(slot)) continue;
        tests.push_back(has_type(part.program(), part.values.at(slot), part(rules_.variables[slot].type)));
      }
      for (const Expr& rule : rules_.legal) tests.push_back(part(rule));
    }
    return provided(conjoin(tests), std::move(path), [&](const Path& it) { return visit_(it.next); });
  }

  const Position& before_;
  const lang::Rules& rules_;
  const lang::Move& move_;
  const Visit& visit_;
  int forks_ = 0;
  int statements_ = 0;
};

}  // namespace

Expr has_type(code::Program& program, const Expr& value, const lang::Type& type) {
  std::vector<Expr> tests;
  add_type_tests(program, value, type, 0, tests);
  return conjoin(tests);
}

void work_out_turn(Position& position) {
  if (position.rules().mover) position.values[lang::turn_slot] = position(*position.rules().mover);
}

Block moves_of(const Position& position, const code::Facts& facts, const Visit& visit) {
  Block block;
  const std::vector<lang::Move>& moves = position.rules().moves;
  std::string last_name;  // a reduction may make several moves of one
  for (const lang::Move& move : moves) {
    Block own = MoveWriter(position, move, visit).write(facts);
    const bool is_named = moves.front().name != moves.back().name && !own.empty();
    if (is_named && std::exchange(last_name, move.name) != move.name) block.push_back(code::comment(move.name));
    extend(block, std::move(own));
  }
  return block;
}

}  // namespace backsolve::solution
