#include "workbench/inputs/answer_flow.hpp"

#include <fmt/format.h>

#include <utility>

namespace backsolve::workbench {

AnswerFlow::AnswerFlow(const Outline& outline) : outline_(outline), position_{lang::turn_slot} {
  const lang::Rules& rules = outline.rules();
  Slots read;
  for (const lang::Expr& rule : rules.legal) read.merge(free_slots(rule));
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    position_.insert(slot);
    if (rules.variables[slot].initial) read.merge(free_slots(*rules.variables[slot].initial));
  }
  turn_bears_on_legality_ = read.contains(lang::turn_slot) || rules.mover;
  for (std::size_t known = ~std::size_t{0}; std::exchange(known, derived_.size()) != derived_.size();) {
    follow(*rules.contest, false, {});
  }
}

bool AnswerFlow::follow(const lang::Block& block, bool is_guarded, Asked asked) {
  bool is_used = false;
  for (const lang::Statement& statement : block) is_used |= follow(statement, is_guarded, asked);
  return is_used;
}

bool AnswerFlow::follow(const lang::Statement& statement, bool is_guarded, Asked& asked) {
  is_shaping_ = outline_.shapes_input(statement);
  bool is_used = false;
  for (const lang::Expr* expr : expressions_of(statement)) is_used |= follow(*expr, is_guarded, asked);
  is_guarded |= is_used;
  if (is_guarded) derived_.merge(written_by(statement));
  if (statement.action != lang::Action::branch) forget_changed(statement, asked);  // by an earlier round of a loop
  is_used |= follow(statement.body, is_guarded, asked);
  is_used |= follow(statement.otherwise, is_guarded, asked);
  forget_changed(statement, asked);
  if (is_used) users_.insert(&statement);
  return is_used;
}

bool AnswerFlow::follow(const lang::Expr& expr, bool is_guarded, Asked& asked) {
  using enum lang::Op;
  if (is_query(expr.op)) return follow_query(expr, is_guarded, asked);
  if (expr.operands.empty()) return overlap(free_slots(expr), derived_);
  bool is_used = false;
  if (expr.op == logical_and || expr.op == logical_or || expr.op == choose) {
    is_used = follow(expr.operands[0], is_guarded, asked);
    is_guarded |= is_used;
    for (std::size_t i = 1; i < expr.operands.size(); ++i) {
      Asked perhaps = asked;
      is_used |= follow(expr.operands[i], is_guarded, perhaps);
    }
  } else if (expr.op == comprehension) {
    Asked perhaps = asked;
    for (const lang::Expr& clause : expr.operands) is_used |= follow(clause, is_guarded || is_used, perhaps);
  } else if (expr.op == any || expr.op == all) {  // these stop at the first item that settles them
    Asked first = asked;
    Asked later = asked;
    is_used = follow(expr.operands[0], is_guarded, first) && follow(expr.operands[0], true, later);
  } else {
    for (const lang::Expr& operand : expr.operands) is_used |= follow(operand, is_guarded, asked);
    if (is_used) derived_.insert(expr.binds.begin(), expr.binds.end());
  }
  return is_used;
}

bool AnswerFlow::follow_query(const lang::Expr& query, bool is_guarded, Asked& asked) {
  std::string arguments;
  Slots read = position_;
  for (std::size_t i = 0; i < query.operands.size(); ++i) {
    const lang::Expr& operand = query.operands[i];
    decides_positions_ |= follow(operand, is_guarded, asked);
    const bool names_player = lang::is_number(operand, 0) || lang::is_number(operand, 1);
    if (query.binds[i] == lang::turn_slot && names_player && !turn_bears_on_legality_) continue;
    Slots slots = free_slots(operand);
    arguments += fmt::format("{}={} {};", query.binds[i], lang::text_of(operand.span), fmt::join(slots, ","));
    read.merge(slots);
  }
  const bool is_new = asked.emplace(arguments, read).second;
  decides_positions_ |= overlap(read, derived_) || (is_guarded && is_new);
  if (is_shaping_) shaping_queries_.insert(&query);
  return !is_shaping_;
}

void AnswerFlow::forget_changed(const lang::Statement& statement, Asked& asked) {
  const Slots written = written_by(statement);
  std::erase_if(asked, [&written](const auto& entry) { return overlap(entry.second, written); });
  for (const lang::Statement& inner : statement.body) forget_changed(inner, asked);
  for (const lang::Statement& inner : statement.otherwise) forget_changed(inner, asked);
}

}  // namespace backsolve::workbench
