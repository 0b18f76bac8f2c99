#include "workbench/inputs/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace backsolve::workbench {

using lang::Action;
using lang::Expr;
using lang::Op;
using lang::Statement;

namespace {

using Statements = std::vector<const Statement*>;

void flatten(const lang::Block& block, Statements& statements) {
  reduce::for_each_statement(block, [&](const Statement& statement) { statements.push_back(&statement); });
}

bool has_query(const Expr& expr) {
  return is_query(expr.op) || std::any_of(expr.operands.begin(), expr.operands.end(), has_query);
}

bool asks(const Statement& statement) {
  return std::ranges::any_of(expressions_of(statement), [](const Expr* expr) { return has_query(*expr); });
}

Statements with_action(Statements statements, Action action) {
  std::erase_if(statements, [action](const Statement* statement) { return statement->action != action; });
  return statements;
}

Slots read_by(const Statement& statement) {
  Slots slots;
  for (const Expr* expr : expressions_of(statement)) slots.merge(free_slots(*expr));
  return slots;
}

// What follows the last statement that can refuse a round needs no undoing. That spares copying a list that grows.
std::vector<lang::Slot> risked_by(const Statements& body) {
  Slots risked;
  Slots written;
  for (const Statement* statement : body) {
    written.merge(written_by(*statement));
    // A later round of an inner loop may refuse, after all that an earlier one has written.
    if (statement->action == Action::loop || statement->action == Action::repeat)
      reduce::for_each_statement(statement->body, [&](const Statement& it) { written.merge(written_by(it)); });
    const Action action = statement->action;
    if (action == Action::read || action == Action::require || action == Action::stop || asks(*statement)) {
      risked.merge(written);
    }
  }
  risked.erase(lang::turn_slot);
  return {risked.begin(), risked.end()};
}

const lang::Reading* edge_in(const Statement& loop, const Slots& counts) {
  if (loop.action != Action::loop || loop.body[0].readings.size() < 2) return nullptr;
  const lang::Type& from = loop.body[0].readings[0].type;
  const lang::Type& to = loop.body[0].readings[1].type;
  const bool are_alike = from.dimensions.empty() && lang::text_of(from.span) == lang::text_of(to.span);
  return are_alike && !counts.empty() && slots_in(from.items) == counts ? loop.body[0].readings.data() : nullptr;
}

// The `c` of a conjunct `sum <= c`.
const Expr* bound_on(lang::Slot sum, const Expr& condition) {
  const std::vector<Expr>& operands = condition.operands;
  if (condition.op == Op::logical_and) {
    const Expr* left = bound_on(sum, operands[0]);
    return left != nullptr ? left : bound_on(sum, operands[1]);
  }
  const bool is_bound = condition.op == Op::less_equal && is_variable(operands[0], sum);
  return is_bound ? &operands[1] : nullptr;
}

}  // namespace

std::vector<const Expr*> expressions_of(const Statement& statement) {
  std::vector<const Expr*> all;
  const auto add_ends = [&all](const lang::Bounds& bounds) {
    if (bounds.low) all.push_back(&*bounds.low);
    if (bounds.high) all.push_back(&*bounds.high);
  };
  for (const Expr& target : statement.targets) all.push_back(&target);
  for (const Expr& value : statement.values) all.push_back(&value);
  for (const lang::Reading& reading : statement.readings) {
    add_ends(reading.type.items);
    for (const lang::Dimension& dimension : reading.type.dimensions) add_ends(dimension.length);
  }
  return all;
}

Slots written_by(const Statement& statement) {
  Slots slots;
  for (const Expr& target : statement.targets) slots.merge(free_slots(root_of(target)));
  for (const lang::Reading& reading : statement.readings) slots.insert(reading.slot);
  if (statement.action == Action::loop) {
    slots.insert(statement.values[0].binds.begin(), statement.values[0].binds.end());
  }
  return slots;
}

bool overlap(const Slots& left, const Slots& right) {
  return std::any_of(left.begin(), left.end(), [&right](lang::Slot slot) { return right.contains(slot); });
}

Slots slots_in(const lang::Bounds& bounds) {
  Slots slots;
  if (bounds.low) slots.merge(free_slots(*bounds.low));
  if (bounds.high) slots.merge(free_slots(*bounds.high));
  return slots;
}

Outline::Outline(const lang::Rules& rules) : rules_(rules) {
  if (!rules.contest) {
    throw Error(Fault::usage, fmt::format("`{}` has no `contest` block to say what an input is", rules.source->name),
                "add one, such as `contest { read n: 1..100; print winner() }`");
  }
  flatten(*rules.contest, statements_);
  Slots needed;
  for (std::size_t known = ~std::size_t{0}; std::exchange(known, needed.size()) != needed.size();) {
    mark_shaping(*rules.contest, needed);
    for (lang::Slot slot = rules.first_local; slot-- > 0;) {
      if (needed.contains(slot) && rules.variables[slot].initial)
        needed.merge(free_slots(*rules.variables[slot].initial));
    }
    if (needed.contains(lang::turn_slot) && rules.mover) needed.merge(free_slots(*rules.mover));
  }
  find_loops();
  find_uses();
  find_running_totals();
  for (const lang::Statement* statement : statements_) {
    if (statement->action == lang::Action::require) find_words(statement->values[0]);
  }
}

void Outline::find_words(const lang::Expr& condition) {
  for (const lang::Expr& operand : condition.operands) find_words(operand);
  if (condition.op != lang::Op::literal || condition.shape.flavour != lang::Flavour::character) return;
  if (condition.shape.depth == 1) words_.push_back(condition.literal);
  for (std::size_t at = 0; condition.shape.depth == 2 && at < condition.literal.size(); ++at)
    words_.push_back(condition.literal.at(at));
}

bool Outline::mark_shaping(const lang::Block& block, Slots& needed) {
  bool any = false;
  for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
    const bool in_body = mark_shaping(statement->body, needed);
    const bool in_otherwise = mark_shaping(statement->otherwise, needed);
    const Action action = statement->action;
    const bool is_direct = action == Action::read || action == Action::require || action == Action::stop;
    if (!is_direct && !in_body && !in_otherwise && !overlap(written_by(*statement), needed)) continue;
    any = true;
    shaping_.insert(&*statement);
    needed.merge(read_by(*statement));
    needs_answers_ |= asks(*statement);
  }
  if (needs_answers_) {
    for (lang::Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) needed.insert(slot);
    needed.insert(lang::turn_slot);
  }
  return any;
}

lang::Block Outline::shaping_part(const lang::Block& block) const {
  lang::Block part;
  for (const Statement& statement : block) {
    if (!shapes_input(statement)) continue;
    part.push_back({statement.action, statement.op, statement.targets, statement.values, shaping_part(statement.body),
                    shaping_part(statement.otherwise), statement.readings, statement.span});
  }
  return part;
}

const LoopFacts* Outline::facts(const Statement& loop) const {
  const auto found = loops_.find(&loop);
  return found == loops_.end() ? nullptr : &found->second;
}

void Outline::find_loops() {
  for (const Statement* loop : statements_) {
    if (loop->action != Action::loop && loop->action != Action::repeat) continue;
    Statements body;
    flatten(loop->body, body);
    const std::size_t reads = with_action(body, Action::read).size();
    if (reads == 0) continue;
    LoopFacts& facts = loops_[loop];
    facts = {read_by(*loop), risked_by(body), reduce::has_action(loop->body, Action::stop)};
    const bool prints = reduce::has_action(loop->body, Action::print) || reduce::has_action(loop->body, Action::write);
    if (prints && test_loop_ == nullptr) test_loop_ = loop;
    const auto moves_bounds = [&](const Statement* each) { return overlap(written_by(*each), facts.counts); };
    if (!prints && reads == 1 && std::ranges::none_of(body, moves_bounds)) facts.edge = edge_in(*loop, facts.counts);
  }
}

void Outline::find_uses() {
  Slots sizes;
  for (const auto& [loop, facts] : loops_) {
    if (loop != test_loop_) sizes.insert(facts.counts.begin(), facts.counts.end());
  }
  for (auto statement = statements_.rbegin(); statement != statements_.rend(); ++statement) {
    for (const lang::Reading& reading : (*statement)->readings) {
      for (const lang::Dimension& dimension : reading.type.dimensions) sizes.merge(slots_in(dimension.length));
    }
    if ((*statement)->action == Action::assign && overlap(written_by(**statement), sizes)) {
      sizes.merge(read_by(**statement));
    }
  }
  for (const Statement* statement : statements_) {
    for (const lang::Reading& reading : statement->readings) {
      ReadingFacts& facts = readings_[&reading];
      if (reading.total) facts.total = &*reading.total;
      if (!reading.type.dimensions.empty()) continue;
      if (sizes.contains(reading.slot) || reading.total) {
        facts.use = Use::size;
      } else if (test_loop_ != nullptr && loops_[test_loop_].counts.contains(reading.slot)) {
        facts.use = Use::tests;
      }
    }
  }
}

void Outline::find_running_totals() {
  for (const Statement* update : with_action(statements_, Action::update)) {
    const bool is_length = update->values[0].op == Op::len;
    const Expr& term = is_length ? update->values[0].operands[0] : update->values[0];
    if (update->op != Op::add || update->targets[0].op != Op::variable || term.op != Op::variable) continue;
    for (const Statement* require : with_action(statements_, Action::require)) {
      const Expr* bound = bound_on(update->targets[0].slot, require->values[0]);
      const auto is_constant = [this](lang::Slot slot) { return slot < rules_.first_parameter; };
      if (bound == nullptr || !std::ranges::all_of(free_slots(*bound), is_constant)) continue;
      // A sum that starts again in each test bounds no total over the input.
      const auto restarts = [&](const Statement* statement) {
        const bool is_outermost = statement >= rules_.contest->data() && statement <= &rules_.contest->back();
        return !is_outermost && statement != update && written_by(*statement).contains(update->targets[0].slot);
      };
      if (std::any_of(statements_.begin(), statements_.end(), restarts)) continue;
      for (auto& [reading, facts] : readings_) {
        if (reading->slot == term.slot && facts.total == nullptr) facts = {is_length ? Use::plain : Use::size, bound};
      }
    }
  }
}

}  // namespace backsolve::workbench
