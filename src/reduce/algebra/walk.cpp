#include "reduce/algebra/walk.hpp"

#include <algorithm>
#include <map>

namespace backsolve::reduce {
namespace {

// The block and the rules may be const or not.
template <typename SomeBlock, typename Visit>
void visit_statements(SomeBlock& block, const Visit& visit) {
  for (auto& statement : block) {
    visit(statement);
    visit_statements(statement.body, visit);
    visit_statements(statement.otherwise, visit);
  }
}

template <typename SomeBlock, typename Visit>
void visit_block(SomeBlock& block, const Visit& visit) {
  visit_statements(block, [&](auto& statement) {
    for (auto& value : statement.values) visit(value);
    for (auto& target : statement.targets) visit(target);
  });
}

template <typename SomeMove, typename Visit>
void visit_head(SomeMove& move, std::size_t first_binder, const Visit& visit) {
  for (auto& binder : std::span(move.binders).subspan(first_binder)) visit(binder);
  if (move.by) visit(*move.by);
  if (move.guard) visit(*move.guard);
}

template <typename SomeRules, typename Visit>
void visit_rules(SomeRules& rules, const Visit& visit) {
  for (auto& condition : rules.legal) visit(condition);
  if (rules.mover) visit(*rules.mover);
  for (auto& move : rules.moves) {
    visit_head(move, 0, visit);
    visit_block(move.body, visit);
  }
  for (auto& ending : rules.endings) {
    visit(ending.condition);
    visit(ending.value);
  }
}

void rename_in_scope(Expr& expr, FunctionRef<Slot(const Expr&, std::size_t)> slot_for, std::map<Slot, Slot>& outer) {
  if (expr.op == Op::variable && outer.contains(expr.slot)) expr.slot = outer[expr.slot];
  const bool opens_scope = expr.op == Op::comprehension || expr.op == Op::let || expr.op == Op::fold;
  std::map<Slot, Slot> own = opens_scope ? outer : std::map<Slot, Slot>{};
  std::map<Slot, Slot>& slots = opens_scope ? own : outer;
  // What a clause or a def binds is not in scope in its own source.
  const std::size_t sources = expr.op == Op::let ? expr.binds.size() : expr.binds.empty() ? 0 : 1;
  for (Expr& source : std::span(expr.operands).first(sources)) rename_in_scope(source, slot_for, slots);
  for (std::size_t at = 0; at < expr.binds.size(); ++at) expr.binds[at] = slots[expr.binds[at]] = slot_for(expr, at);
  for (Expr& operand : std::span(expr.operands).subspan(sources)) rename_in_scope(operand, slot_for, slots);
}

}  // namespace

void for_each_node(const Expr& expr, FunctionRef<void(const Expr&)> visit) {
  visit(expr);
  for (const Expr& operand : expr.operands) for_each_node(operand, visit);
}

void for_each_node(const Rules& rules, FunctionRef<void(const Expr&)> visit) {
  visit_rules(rules, [&](const Expr& rule) { for_each_node(rule, visit); });
}

void for_each_statement(const Block& block, FunctionRef<void(const Statement&)> visit) {
  visit_statements(block, visit);
}

void for_each_statement(const Rules& rules, FunctionRef<void(const Statement&)> visit) {
  for (const Move& move : rules.moves) visit_statements(move.body, visit);
}

void edit_each_statement(Block& block, FunctionRef<void(Statement&)> edit) { visit_statements(block, edit); }

const Expr* find_node(const Expr& expr, FunctionRef<bool(const Expr&)> is_wanted) {
  if (is_wanted(expr)) return &expr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* found = find_node(operand, is_wanted)) return found;
  }
  return nullptr;
}

void edit_each_node(Expr& expr, FunctionRef<void(Expr&)> edit) {
  for (Expr& operand : expr.operands) edit_each_node(operand, edit);
  edit(expr);
}

void rename_locals(Expr& expr, FunctionRef<Slot(const Expr&, std::size_t)> slot_for) {
  std::map<Slot, Slot> slots;
  rename_in_scope(expr, slot_for, slots);
}

void edit_head(Move& move, std::size_t first_binder, FunctionRef<void(Expr&)> edit) {
  visit_head(move, first_binder, edit);
}

void for_each_expr(const Block& block, FunctionRef<void(const Expr&)> visit) { visit_block(block, visit); }
void for_each_rule(const Rules& rules, FunctionRef<void(const Expr&)> visit) { visit_rules(rules, visit); }
void edit_each_expr(Block& block, FunctionRef<void(Expr&)> edit) { visit_block(block, edit); }
void edit_each_rule(Rules& rules, FunctionRef<void(Expr&)> edit) { visit_rules(rules, edit); }

void edit_each_bound(lang::Type& type, FunctionRef<void(Expr&)> edit) {
  const auto edit_ends = [&](lang::Bounds& bounds) {
    if (bounds.low) edit(*bounds.low);
    if (bounds.high) edit(*bounds.high);
  };
  edit_ends(type.items);
  for (lang::Dimension& dimension : type.dimensions) edit_ends(dimension.length);
}

Slots free_slots(const Expr& expr) {
  Slots read, bound;
  for_each_node(expr, [&](const Expr& node) {
    if (node.op == Op::variable) read.insert(node.slot);
    if (node.op == Op::turn || node.op == Op::opponent || node.op == Op::stuck) read.insert(lang::turn_slot);
    bound.insert(node.binds.begin(), node.binds.end());
  });
  std::erase_if(read, [&](Slot slot) { return bound.contains(slot); });
  return read;
}

bool reads_any(const Expr& expr, const Slots& slots) {
  return std::ranges::any_of(free_slots(expr), [&](Slot slot) { return slots.contains(slot); });
}

bool is_fixed(const Rules& rules, const Expr& expr, const Slots& others) {
  return std::ranges::all_of(free_slots(expr),
                             [&](Slot slot) { return slot < rules.first_state || others.contains(slot); });
}

bool reads(const Expr& expr, Slot slot) {
  return find_node(expr, [slot](const Expr& node) { return is_variable(node, slot); }) != nullptr;
}

bool reads(const Block& block, Slot slot) {
  bool is_read = false;
  visit_block(block, [&](const Expr& expr) { is_read = is_read || reads(expr, slot); });
  return is_read;
}

bool reads(const Rules& rules, Slot slot) {
  bool is_read = false;
  visit_rules(rules, [&](const Expr& expr) { is_read = is_read || reads(expr, slot); });
  return is_read;
}

bool reads_position(const Rules& rules, const Expr& expr) {
  const auto is_of_position = [&](const Expr& node) {
    if (node.op == Op::variable) return node.slot >= rules.first_state && node.slot < rules.first_local;
    return node.op == Op::turn || node.op == Op::opponent;
  };
  return find_node(expr, is_of_position) != nullptr;
}

Slots assigned_slots(const Block& block) {
  std::vector<Slot> slots;
  lang::add_assigned_slots(block, slots);
  return {slots.begin(), slots.end()};
}

Slots assigned_slots(const Rules& rules) {
  std::vector<Slot> slots;
  for (const Move& move : rules.moves) lang::add_assigned_slots(move.body, slots);
  return {slots.begin(), slots.end()};
}

bool changes_position(const Rules& rules, const Block& block) {
  return std::ranges::any_of(assigned_slots(block), [&](Slot slot) { return slot < rules.first_local; });
}

Slots changing_state(const Rules& rules) {
  const Slots slots = assigned_slots(rules);
  return {slots.begin(), slots.lower_bound(rules.first_local)};
}

Slots changing_flat_lists(const Rules& rules) {
  Slots slots = changing_state(rules);
  std::erase_if(slots, [&](Slot slot) { return rules.variables[slot].shape.depth != 1; });
  return slots;
}

bool is_paired_assignment(const Statement& statement) {
  return statement.action == Action::assign && statement.targets.size() == statement.values.size();
}

bool is_single_assignment(const Statement& statement) {
  return statement.action == Action::assign && statement.targets.size() == 1;
}

std::vector<Change> changes_to(const Block& block, Slot slot) {
  std::vector<Change> changes;
  for_each_statement(block, [&](const Statement& statement) {
    for (std::size_t at = 0; at < statement.targets.size(); ++at) {
      const Expr& target = statement.targets[at];
      const bool takes_value = is_variable(target, slot) && is_paired_assignment(statement);
      if (is_variable(root_of(target), slot))
        changes.push_back({statement, target, takes_value ? &statement.values[at] : nullptr});
    }
  });
  return changes;
}

std::vector<Change> changes_to(const Rules& rules, Slot slot) {
  std::vector<Change> changes;
  for (const Move& move : rules.moves) {
    for (const Change& change : changes_to(move.body, slot)) changes.push_back(change);
  }
  return changes;
}

bool has_action(const Block& block, Action action) {
  bool is_found = false;
  for_each_statement(block, [&](const Statement& statement) { is_found |= statement.action == action; });
  return is_found;
}

}  // namespace backsolve::reduce
