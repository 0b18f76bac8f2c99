#include "reduce/items/forgetting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/intervals.hpp"

namespace backsolve::reduce {
namespace {

bool is_written_in(const Slots& slots, const Expr& target) {
  const Expr& root = root_of(target);
  return root.op == Op::variable && slots.contains(root.slot);
}

void drop_assignments(Block& block, const Slots& slots) {
  for (auto it = block.begin(); it != block.end();) {
    Statement& statement = *it;
    const bool assigns = !statement.targets.empty();
    for (std::size_t at = statement.targets.size(); at-- > 0 && statement.targets.size() == statement.values.size();) {
      if (!is_written_in(slots, statement.targets[at])) continue;
      statement.targets.erase(statement.targets.begin() + static_cast<std::ptrdiff_t>(at));
      statement.values.erase(statement.values.begin() + static_cast<std::ptrdiff_t>(at));
    }
    drop_assignments(statement.body, slots);
    drop_assignments(statement.otherwise, slots);
    const bool is_control = statement.action == Action::branch || statement.action == Action::loop;
    const bool is_idle =
        assigns ? statement.targets.empty() : is_control && statement.body.empty() && statement.otherwise.empty();
    it = is_idle ? block.erase(it) : it + 1;
  }
}

// Leaves `rules` without the assignments to those that it gives.
Slots drop_unread(Rules& rules, Slots unread) {
  for (const Slot slot : assigned_slots(rules)) {
    if (rules.variables[slot].role == lang::Role::local) unread.insert(slot);
  }
  for (;;) {
    Rules trial = rules;
    for (Move& move : trial.moves) drop_assignments(move.body, unread);
    const std::size_t before = unread.size();
    for_each_node(trial, [&](const Expr& node) {
      if (node.op == Op::variable) unread.erase(node.slot);
    });
    if (unread.size() < before) continue;
    rules = std::move(trial);
    std::erase_if(unread, [&](Slot slot) { return rules.variables[slot].role == lang::Role::local; });
    return unread;
  }
}

// Whether no move can make a list of a length that the type rules out.
bool keeps_lengths(const Rules& rules, Slot slot) {
  return std::ranges::all_of(rules.variables[slot].type.dimensions, admits_any_length) ||
         std::ranges::all_of(changes_to(rules, slot), [](const Change& it) { return it.target.shape.depth == 0; });
}

}  // namespace

Slots forget_unread(Draft& draft, Slots candidates) {
  Slots unread = drop_unread(draft.rules, std::move(candidates));
  for (const Slot slot : unread) draft.remove(slot);
  return unread;
}

PassResult forgetting_pass(const Rules& old) {
  Rules rules = old;
  Slots candidates = drop_unread(rules, changing_state(old));
  if (candidates.empty()) return {};
  rules = simplified_rules(old);
  const Intervals intervals(rules);
  const lang::Variable& first = old.variables[*candidates.begin()];
  std::erase_if(candidates, [&](Slot slot) {
    return !intervals.keeps_low(slot) || !intervals.keeps_high(slot) || !keeps_lengths(rules, slot) ||
           !rules.variables[slot].type.choices.empty();
  });
  // A game needs some state.
  if (candidates.size() == old.first_local - old.first_state) return {};
  Draft draft(old);
  const Slots unread = forget_unread(draft, candidates);
  if (unread.empty()) return Obstacle{"the type of `" + first.name + "` may rule out a move", first.type.span};
  if (!draft.drop_hints_about(unread)) return {};
  std::vector<std::string> names;
  for (const Slot slot : unread) names.push_back(quoted_name(old, slot));
  draft.remove_unread_parameters();
  Reduction reduction = std::move(draft).finish("play does not depend on " + join(names, " or "));
  reduction.origins = same_moves(old);
  return reduction;
}

}  // namespace backsolve::reduce
