#include "reduce/draft.hpp"

#include <algorithm>
#include <utility>

namespace backsolve::reduce {
namespace {

using lang::Role;

// A node that a pass has built points at the words around it, or else at those inside it.
void inherit_spans(Expr& expr, lang::Span around) {
  if (expr.span.source == nullptr) expr.span = around;
  for (Expr& operand : expr.operands) inherit_spans(operand, expr.span);
  if (expr.span.source == nullptr && !expr.operands.empty()) expr.span = expr.operands[0].span;
}

void inherit_spans(Block& block, lang::Span around) {
  for (Statement& statement : block) {
    if (statement.span.source == nullptr) statement.span = around;
    for (Expr& expr : statement.targets) inherit_spans(expr, statement.span);
    for (Expr& expr : statement.values) inherit_spans(expr, statement.span);
    inherit_spans(statement.body, statement.span);
    inherit_spans(statement.otherwise, statement.span);
  }
}

void move_slots(Expr& expr, const std::vector<Slot>& places) {
  const auto move = [&](Slot& slot) {
    if (slot == lang::turn_slot) return;
    slot = places.at(slot);
    if (slot == lang::turn_slot) throw Error(Fault::system, "a fault in backsolve: reduced rules read a lost variable");
  };
  if (expr.op == Op::variable) move(expr.slot);
  for (Slot& slot : expr.binds) move(slot);
  for (Expr& operand : expr.operands) move_slots(operand, places);
}

}  // namespace

Draft::Draft(Rules old) : rules(std::move(old)) {
  rules.show.reset();
  rules.contest.reset();
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    images_[slot] = make_variable(rules, slot);
    if (slot >= rules.first_parameter) rules.variables[slot].initial.reset();
  }
}

Expr Draft::add(lang::Variable variable) {
  const std::string stem = variable.name;
  const auto is_taken = [&](const lang::Variable& other) {
    return other.name == variable.name && other.role != Role::local;
  };
  for (int number = 2; std::ranges::any_of(rules.variables, is_taken); ++number) {
    variable.name = stem + "_" + std::to_string(number);
  }
  rules.variables.push_back(std::move(variable));
  return make_variable(rules, static_cast<Slot>(rules.variables.size() - 1));
}

Expr Draft::add_parameter(const std::string& name, lang::Type type, Expr image) {
  Expr variable = add_state(name, std::move(type), std::move(image));
  rules.variables.back().role = Role::parameter;
  return variable;
}

Expr Draft::add_state(const std::string& name, lang::Type type, Expr image) {
  const lang::Span span = type.span;
  const lang::Shape shape{type.flavour, static_cast<std::uint8_t>(type.dimensions.size())};
  Expr variable = add({name, Role::state, shape, std::move(type), std::nullopt, span});
  images_[variable.slot] = std::move(image);
  return variable;
}

Expr Draft::add_local(const std::string& name, lang::Shape shape) { return add({.name = name, .shape = shape}); }

Expr Draft::add_table(const std::string& name, std::size_t depth, Expr image, TableMaker maker) {
  Expr table = add_parameter(name, {.dimensions = std::vector<lang::Dimension>(depth)}, std::move(image));
  tables_[table.slot] = maker;
  return table;
}

void Draft::edit_all(FunctionRef<void(Expr&)> edit) {
  edit_each_rule(rules, edit);
  if (rules.measure) edit(*rules.measure);
  for (lang::Symmetry& symmetry : rules.symmetries) {
    for (Expr& binder : symmetry.binders) edit(binder);
    edit_each_expr(symmetry.body, edit);
  }
  // An edit may add variables, and so move those that are there.
  for (Slot slot = 0; slot < rules.variables.size(); ++slot) {
    if (removed_.contains(slot) || rules.variables[slot].role == Role::local) continue;
    lang::Variable variable = rules.variables[slot];
    if (variable.initial) edit(*variable.initial);
    edit_each_bound(variable.type, edit);
    rules.variables[slot] = std::move(variable);
  }
}

void Draft::remove_unread_parameters() {
  for (std::size_t known = ~std::size_t{0}; std::exchange(known, removed_.size()) != removed_.size();) {
    Slots read;
    edit_all([&](const Expr& expr) { read.merge(free_slots(expr)); });
    for (Slot slot = 0; slot < rules.variables.size(); ++slot) {
      if (rules.variables[slot].role == Role::parameter && !read.contains(slot)) remove(slot);
    }
  }
}

bool Draft::drop_hints_about(const Slots& changed) {
  const auto is_affected = [&](const Expr& expr) {
    return std::ranges::any_of(changed, [&](Slot slot) { return reads(expr, slot); });
  };
  if (rules.measure && is_affected(*rules.measure)) rules.measure.reset();
  bool is_harmless = true;
  std::erase_if(rules.symmetries, [&](const lang::Symmetry& map) {
    bool is_dropped = std::ranges::any_of(map.binders, is_affected);
    for_each_expr(map.body, [&](const Expr& expr) { is_dropped |= is_affected(expr); });
    const auto is_other = [&](Slot slot) { return slot < rules.first_local && !changed.contains(slot); };
    is_harmless &= !is_dropped || std::ranges::none_of(assigned_slots(map.body), is_other);
    return is_dropped;
  });
  return is_harmless;
}

void Draft::drop_hints() {
  rules.symmetries.clear();
  rules.measure.reset();
}

Slot Draft::declare_if_built(const Expr& binder, std::size_t at) {
  if (binder.binds[at] < rules.variables.size()) return binder.binds[at];
  lang::Shape shape = binder.operands[binder.op == Op::let ? at : 0].shape;
  if (binder.op == Op::each) shape.depth -= binder.unpack ? 2 : 1;
  return add_local("item", shape).slot;
}

Reduction Draft::finish(std::string summary) && {
  edit_all([this](Expr& expr) { rename_locals(expr, std::bind_front(&Draft::declare_if_built, this)); });
  for (Move& move : rules.moves) {
    for (Expr& binder : move.binders) inherit_spans(binder, move.span);
    if (move.guard) inherit_spans(*move.guard, move.span);
    inherit_spans(move.body, move.span);
  }
  edit_all([](Expr& expr) { inherit_spans(expr, {}); });

  std::vector<Slot> order, places(rules.variables.size(), lang::turn_slot);
  for (const auto& [role, end] : {std::pair{Role::constant, &rules.first_parameter},
                                  {Role::parameter, &rules.first_state},
                                  {Role::state, &rules.first_local},
                                  {Role::local, nullptr}}) {
    for (Slot slot = 0; slot < places.size(); ++slot) {
      if (rules.variables[slot].role != role || removed_.contains(slot)) continue;
      places[slot] = static_cast<Slot>(order.size());
      order.push_back(slot);
    }
    if (end != nullptr) *end = static_cast<Slot>(order.size());
  }
  edit_all([&](Expr& expr) { move_slots(expr, places); });
  Reduction reduction{.summary = std::move(summary)};
  for (const auto& [slot, maker] : tables_) reduction.tables[places[slot]] = maker;
  std::vector<lang::Variable> variables;
  for (const Slot slot : order) {
    if (variables.size() < rules.first_local) reduction.images.push_back(std::move(images_.at(slot)));
    variables.push_back(std::move(rules.variables[slot]));
  }
  rules.variables = std::move(variables);
  reduction.rules = std::make_shared<const Rules>(std::move(rules));
  return reduction;
}

PassResult attempt(FunctionRef<PassResult()> work) {
  try {
    return work();
  } catch (const Obstacle& obstacle) {
    return obstacle;
  } catch (const OtherKind&) {
    return {};
  }
}

std::vector<MoveOrigin> same_moves(const Rules& rules) {
  std::vector<MoveOrigin> origins;
  for (std::size_t move = 0; move < rules.moves.size(); ++move) origins.push_back({move});
  return origins;
}

std::vector<MoveOrigin> same_moves_over_ranges(const Rules& rules) {
  const auto has_ranges = [](const Move& move) {
    return std::ranges::all_of(move.binders, [](const Expr& binder) { return is_range(binder.operands[0]); });
  };
  return std::ranges::all_of(rules.moves, has_ranges) ? same_moves(rules) : std::vector<MoveOrigin>{};
}

lang::Type integer_type(std::optional<Expr> low, std::optional<Expr> high) {
  return {.items = {std::move(low), std::move(high)}};
}

lang::Type list_type(std::optional<Expr> low, std::optional<Expr> high) {
  return {.items = {std::move(low), std::move(high)}, .dimensions = {lang::Dimension{}}};
}

}  // namespace backsolve::reduce
