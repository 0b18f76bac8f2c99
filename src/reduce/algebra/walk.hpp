// Walks over the expressions and statements of rules, and says what they read and assign.
#pragma once

#include <set>
#include <vector>

#include "base/function_ref.hpp"
#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// These visit whole expressions, the targets of assignments among them. The rules of play are `legal if`, `mover`, the
// moves and the endings.
void for_each_expr(const Block& block, FunctionRef<void(const Expr&)> visit);
void for_each_rule(const Rules& rules, FunctionRef<void(const Expr&)> visit);
void edit_each_expr(Block& block, FunctionRef<void(Expr&)> edit);
void edit_each_rule(Rules& rules, FunctionRef<void(Expr&)> edit);
void edit_each_bound(lang::Type& type, FunctionRef<void(Expr&)> edit);
// The binders from that one on, `by` and the guard.
void edit_head(Move& move, std::size_t first_binder, FunctionRef<void(Expr&)> edit);

// These visit a node or a statement, and then all inside it.
void for_each_node(const Expr& expr, FunctionRef<void(const Expr&)> visit);
void for_each_node(const Rules& rules, FunctionRef<void(const Expr&)> visit);
void for_each_statement(const Block& block, FunctionRef<void(const Statement&)> visit);
void for_each_statement(const Rules& rules, FunctionRef<void(const Statement&)> visit);  // of the moves
void edit_each_statement(Block& block, FunctionRef<void(Statement&)> edit);
const Expr* find_node(const Expr& expr, FunctionRef<bool(const Expr&)> is_wanted);

// Edits the operands of a node, and then the node.
void edit_each_node(Expr& expr, FunctionRef<void(Expr&)> edit);

// Moves each local to the slot that is given for that one of its binder's `binds`.
void rename_locals(Expr& expr, FunctionRef<Slot(const Expr& binder, std::size_t at)> slot_for);

using Slots = std::set<Slot>;

// What it reads and does not itself bind. `turn_slot` stands for `turn`, `opponent` and `stuck`.
Slots free_slots(const Expr& expr);
bool reads_any(const Expr& expr, const Slots& slots);
// Whether it reads only constants, parameters and `others`.
bool is_fixed(const Rules& rules, const Expr& expr, const Slots& others = {});
bool reads(const Expr& expr, Slot slot);    // even where it binds that
bool reads(const Block& block, Slot slot);  // or assigns
bool reads(const Rules& rules, Slot slot);  // or assigns, in a rule of play
// Whether it reads a state variable, or whose turn it is.
bool reads_position(const Rules& rules, const Expr& expr);

// The variables that some move may assign, locals too.
Slots assigned_slots(const Rules& rules);
Slots assigned_slots(const Block& block);
bool changes_position(const Rules& rules, const Block& block);
// The state variables that some move may assign: all, or the lists of integers.
Slots changing_state(const Rules& rules);
Slots changing_flat_lists(const Rules& rules);

// Whether it is `x, y = a, b`, with a value for each target; or that with one target.
bool is_paired_assignment(const Statement& statement);
bool is_single_assignment(const Statement& statement);

// A change to a variable, or to one of its items.
struct Change {
  const Statement& statement;
  const Expr& target;
  const Expr* value;  // null unless the whole variable takes it, in a paired assignment
};
std::vector<Change> changes_to(const Block& block, Slot slot);
std::vector<Change> changes_to(const Rules& rules, Slot slot);

bool has_action(const Block& block, Action action);

}  // namespace backsolve::reduce
