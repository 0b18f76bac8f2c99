#include "solution/block.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formula/syntax.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::solution {
namespace {

using code::Kind;
using code::Library;
using lang::Action;

Slot slot_set_by(const Expr& target) { return target.op == Op::turn ? lang::turn_slot : lang::root_of(target).slot; }

bool has_values_for(const Position& position, const Expr& expr) {
  return std::ranges::all_of(reduce::free_slots(expr), [&](Slot slot) { return position.values.contains(slot); });
}

bool is_at_least_one(const std::optional<Expr>& bound) { return bound && formula::literal_of(*bound) > 0; }

// Whether each mention of the variable is in the scope of a statement that sets it.
bool is_set_first(const Block& block, Slot slot) {
  const auto has_it = [slot](const code::Statement& it) { return code::mentions(it, slot); };
  const auto first = std::ranges::find_if(block, has_it);
  if (first == block.end()) return true;
  if (first->kind == Kind::assign && is_variable(first->target, slot)) return !code::mentions(first->values[0], slot);
  return !mentions_in_head(*first, slot) && std::none_of(first + 1, block.end(), has_it) &&
         is_set_first(first->body, slot) && is_set_first(first->otherwise, slot);
}

bool is_surely_set(const Block& block, Slot slot) {
  const auto first =
      std::ranges::find_if(block, [slot](const code::Statement& it) { return code::mentions(it, slot); });
  if (first == block.end()) return false;
  if (first->kind != Kind::branch) return first->kind == Kind::assign && is_set_first({*first}, slot);
  return !mentions_in_head(*first, slot) && is_surely_set(first->body, slot) && is_surely_set(first->otherwise, slot);
}

// `sum += n` and then `require sum <= 1e5` say what `total <= 1e5` does, where `sum` is set only once, outside any
// loop.
void find_totals(Block& block, const Block& main) {
  const auto is_running_sum = [&](const Expr& sum) {
    int stores = 0;
    code::for_each_statement(main, [&](const code::Statement& it) { stores += is_variable(it.target, sum.slot); });
    return stores == 2 && std::ranges::any_of(main, [&](const code::Statement& it) {
             return it.kind == Kind::assign && is_variable(it.target, sum.slot) && is_number(it.values[0], 0);
           });
  };
  for (code::Statement& statement : block) {
    find_totals(statement.body, main);
    if (statement.kind != Kind::assume) continue;
    for (const Expr* test : formula::conjuncts(statement.values[0])) {
      if (test->op != Op::less_equal || test->operands[0].op != Op::variable || test->operands[1].op != Op::number)
        continue;
      const auto adds = std::ranges::find_if(block, [&](const code::Statement& it) {
        return it.kind == Kind::update && it.op == Op::add && it.target == test->operands[0];
      });
      if (adds == block.end() || !is_running_sum(adds->target)) continue;
      const auto reads = std::find_if(
          block.begin(), adds, [&](const code::Statement& it) { return it.reading && it.target == adds->values[0]; });
      if (reads != adds) reads->reading->total = test->operands[1];
    }
  }
}

}  // namespace

std::set<Op> queries_of(const lang::Rules& rules) {
  std::set<Op> queries;
  const auto add = [&](const Expr& node) {
    if (is_query(node.op)) queries.insert(node.op);
  };
  reduce::for_each_expr(*rules.contest, [&](const Expr& expr) { reduce::for_each_node(expr, add); });
  return queries;
}

MainWriter::MainWriter(code::Program& program, const lang::Rules& rules, const std::vector<Value>& constants)
    : program_(program), rules_(rules), now_(program, rules, constants) {
  reduce::for_each_statement(*rules.contest, [&](const lang::Statement& statement) {
    for (const Expr& target : statement.targets) others_.insert(slot_set_by(target));
    for (const lang::Reading& reading : statement.readings) {
      (is_at_least_one(reading.type.items.low) ? positive_ : others_).insert(reading.slot);
    }
  });
  for (const auto* slots : {&positive_, &others_}) {
    for (const Slot slot : *slots) {
      if ((slot < rules.first_local || slot == lang::turn_slot) && assigned_.insert(slot).second) now_.rename(slot);
    }
  }
  std::erase_if(positive_, [&](Slot slot) { return slot < rules.first_local && rules.variables[slot].initial; });
  now_.values.try_emplace(lang::turn_slot, code::player(0));
  set_defaults(now_);
}

// Of the variables that have no value, as far as what they read has one.
void MainWriter::set_defaults(Position& position) const {
  for (Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) {
    const std::optional<Expr>& initial = rules_.variables[slot].initial;
    if (!position.values.contains(slot) && initial && has_values_for(position, *initial))
      position.values[slot] = position(*initial);
  }
  if (rules_.mover && has_values_for(position, *rules_.mover)) work_out_turn(position);
}

Expr MainWriter::ask(const Expr& query, const Answer& answer) {
  std::vector<Expr> arguments;
  for (const Expr& operand : query.operands) arguments.push_back(now_(operand));
  Position position = now_;
  std::erase_if(position.values, [&](const auto& it) {
    return it.first >= rules_.first_parameter && it.first != lang::turn_slot && !assigned_.contains(it.first);
  });
  for (std::size_t at = 0; at < arguments.size(); ++at) position.values[query.binds[at]] = arguments[at];
  set_defaults(position);
  for (Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) {
    if (position.values.contains(slot)) continue;
    throw Error(Fault::usage, lang::place_of(query.span),
                fmt::format("`{}` has no value at this query", rules_.name_in(slot)),
                "read it or assign it in the `contest` block, or give it a default");
  }
  return answer(query.op, position);
}

// `type` is the rules' own.
Expr MainWriter::reader_of(const lang::Type& type, std::size_t level) {
  const bool is_text = type.flavour == lang::Flavour::character;
  const std::size_t depth = type.dimensions.size() - level;
  if (!is_text && depth == 0)
    return code::make_call(type.flavour == lang::Flavour::player ? Library::read_player : Library::read_int);
  if (is_text && depth <= 1) {
    const Int last = !type.choices.empty() ? std::ranges::max(type.choices)
                     : type.items.high     ? formula::literal_of(*type.items.high).value_or(128)
                                           : 128;
    Expr word = code::make_call(last < 128 ? Library::read_ascii : Library::read_word);
    if (depth == 0) return make_operation(Op::index, word, 0);
    const auto& [low, high] = type.dimensions[level].length;
    const bool is_positive =
        high && high->op == Op::variable && positive_.contains(high->slot) && !others_.contains(high->slot);
    if (!high || is_positive || is_at_least_one(low)) return word;
    return code::make(Op::choose,
                      {code::make(Op::equal, {now_(*high), code::number(0)}), code::empty_list(word.shape), word});
  }
  const lang::Dimension& dimension = type.dimensions[level];
  const Expr length = dimension.exact ? now_(*dimension.length.high) : code::make_call(Library::read_int);
  const Expr each = code::make_each(program_.add("_"), make_operation(Op::range_below, {code::number(0), length}));
  return make_operation(Op::comprehension, {each, reader_of(type, level + 1)});
}

void MainWriter::add(const lang::Statement& statement, Block& block) {
  for (lang::Reading reading : statement.readings) {
    // The bounds on the starts, and a formula's scope, leave such a query out.
    reduce::edit_each_bound(reading.type, [](Expr& bound) {
      if (reduce::find_node(bound, [](const Expr& it) { return is_query(it.op); }) != nullptr)
        throw Unfit{"the type of what is read depends on a query"};
    });
    Expr reader = reader_of(reading.type, 0);
    reading.type = now_(reading.type);
    if (reading.total) reading.total = now_(*reading.total);
    block.push_back(code::assign(
        now_.values.contains(reading.slot) ? now_.values[reading.slot] : now_.rename(reading.slot), std::move(reader)));
    block.back().reading = std::move(reading);
  }
  const Action action = statement.action;
  if (action == Action::read) return;
  if (action == Action::stop) return block.push_back({.kind = Kind::give});
  if (action == Action::repeat) {
    return block.push_back(
        {.kind = Kind::repeat, .values = {code::make_call(Library::has_input)}, .body = now_(statement.body)});
  }
  code::Statement result{.kind = action == Action::print   ? Kind::print
                                 : action == Action::write ? Kind::write
                                                           : Kind::assume};
  for (const Expr& value : statement.values) result.values.push_back(now_(value));
  block.push_back(std::move(result));
}

Block MainWriter::write(const Answer& answer, const Other& other) {
  now_.on_query = [&](const Expr& query) { return ask(query, answer); };
  now_.on_other = [&](const lang::Statement& statement, Block& block) {
    other ? other(statement, now_, block) : add(statement, block);
  };
  Block main = now_(*rules_.contest);
  find_totals(main, main);
  return main;
}

void MainWriter::finish(Block main) {
  for (const Slot slot : assigned_) {
    const Expr& variable = now_.values.at(slot);
    if (is_set_first(main, variable.slot)) continue;
    Expr first = variable.shape.depth > 0 ? code::empty_list(variable.shape) : code::number(0);
    if (slot != lang::turn_slot && rules_.variables[slot].initial && !is_surely_set(main, variable.slot)) {
      const Expr& initial = *rules_.variables[slot].initial;
      const reduce::Slots read = reduce::free_slots(initial);
      if (!read.empty() && *read.rbegin() >= rules_.first_parameter) {
        throw Unfit{fmt::format("`{}` may be used both with its default and without", rules_.name_in(slot))};
      }
      first = now_(initial);
    }
    main.insert(main.begin(), code::assign(variable, std::move(first)));
  }
  program_.main = std::move(main);
}

}  // namespace backsolve::solution
