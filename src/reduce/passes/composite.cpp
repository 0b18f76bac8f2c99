#include "reduce/passes/composite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reduce/algebra/plain_wording.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/passes/passes.hpp"

namespace backsolve::reduce {
namespace {

Expr expression_of(const Value& value, lang::Shape shape) {
  if (!value.is_list()) return make_number(value.number(), shape.flavour);
  return {.op = Op::literal, .shape = shape, .literal = value};
}

Expr has_type(const Expr& value, const lang::Type& type, std::size_t level = 0) {
  if (level == type.dimensions.size()) return make_admitted(value, type);
  const auto item_fits = [&](const Expr& item) { return has_type(item, type, level + 1); };
  // `[row] * n` needs a look at one row.
  if (value.op == Op::repeat && value.shape.depth > 1 && value.operands[0].op == Op::list &&
      value.operands[0].operands.size() == 1) {
    const Expr& rows = value.operands[1];
    return conjoin({make_within(rows, type.dimensions[level].length),
                    disjoin({item_fits(value.operands[0].operands[0]), make_node(Op::equal, rows, 0)})});
  }
  return conjoin({make_within(make_node(Op::len, value), type.dimensions[level].length),
                  make_node(Op::all, make_comprehension(value, item_fits))});
}

// `[7 for _ in 1..n]` is `[7] * n`, whose folds need no list.
Expr with_repeats(const Rules& rules, Expr list) {
  if (list.op == Op::join) {
    for (Expr& part : list.operands) part = with_repeats(rules, std::move(part));
  }
  if (list.op != Op::comprehension || list.operands.size() != 2) return list;
  const Expr &each = list.operands[0], &item = list.operands[1], &range = each.operands[0];
  if (!is_range(range) || reads(item, each.binds[0]) || may_fault(item)) return list;
  const Expr span = simplify(make_node(Op::subtract, range.operands[1], range.operands[0]));
  const Expr times = make_simple(Op::add, span, range.op == Op::range ? 1 : 0);
  const Offset split = split_offset(times);
  const bool is_natural = split.core != nullptr && split.core->op == Op::variable &&
                          split.core->slot < rules.first_local &&
                          admits_none_below(rules.variables[split.core->slot].type.items, -split.offset);
  return make_node(Op::repeat, make_node(Op::list, item), is_natural ? times : make_simple(Op::max, times, 0));
}

bool takes_default(const eval::Given& given, const std::vector<Slot>& free, Slot slot) {
  return (slot >= given.values.size() || !given.values[slot]) && std::ranges::count(free, slot) == 0;
}

Reduction followed_by(const Reduction& first, const Reduction& second) {
  Reduction both{.summary = first.summary + "; " + second.summary, .rules = second.rules};
  for (const Expr& image : second.images) both.images.push_back(with_values(image, first.images));
  both.condition = conjoin({first.condition, with_values(second.condition, first.images)});
  for (const MoveOrigin& origin : first.origins.empty() ? first.origins : second.origins) {
    MoveOrigin& whole = both.origins.emplace_back(first.origins[origin.move]);
    if (whole.test && origin.test) {
      both.origins.clear();
      break;
    }
    if (origin.test) whole.test = with_values(*origin.test, first.images);
  }
  return both;
}

std::shared_ptr<const Rules> with_own_source(const Rules& old, const Reduction& reduction) {
  struct Sources {
    lang::Source own;
    std::shared_ptr<const lang::Source> old;  // which the spans still point into
  };
  Rules rules = *reduction.rules;
  std::string text = "# ";
  for (const char letter : old.source->text) text += letter == '\n' || letter == '\r' ? "\n# " : std::string(1, letter);
  text += fmt::format("\n# Reduced: {}.\nplayers {}, {}\n", reduction.summary, rules.players[0], rules.players[1]);
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    text += fmt::format("{} {}: int", slot < rules.first_state ? "param" : "state", variable.name);
    for (int level = 0; level < variable.shape.depth; ++level) text += "[]";
    text += "\n";
  }
  const auto sources = std::make_shared<const Sources>(Sources{{old.source->name, std::move(text)}, old.source});
  rules.source = {sources, &sources->own};
  return std::make_shared<const Rules>(std::move(rules));
}

}  // namespace

std::optional<Reduction> reduce_symbolically(const std::shared_ptr<const Rules>& rules,
                                             const std::function<bool(const Reduction&)>& accepts,
                                             MovePasses move_passes) {
  std::optional<Reduction> whole;
  std::optional<Rules> reworded = in_plain_wording(*rules);
  const auto extend = [&](const Pass& pass) {
    PassResult made = run_pass(pass, whole ? *whole->rules : *rules, reworded);
    auto* const step = std::get_if<Reduction>(&made);
    if (step == nullptr || !step->tables.empty()) return false;
    Reduction longer = whole ? followed_by(*whole, *step) : std::move(*step);
    if (!accepts(longer)) return false;
    whole = std::move(longer);
    reworded = in_plain_wording(*whole->rules);
    return true;
  };
  bool has_late_pass = false;
  for (const Pass& pass : all_passes()) {
    const bool is_late = std::ranges::count(pass.consumers, Consumer::late_formulas) > 0;
    if (is_late && move_passes == MovePasses::taken) has_late_pass = extend(pass) || has_late_pass;
    for (bool goes_on = std::ranges::count(pass.consumers, Consumer::formulas) > 0; goes_on;) {
      goes_on = extend(pass) && pass.repeats;
    }
  }
  if (move_passes == MovePasses::taken && !has_late_pass) return std::nullopt;
  if (whole) whole->rules = with_own_source(*rules, *whole);
  return whole;
}

// Every local gets a new slot, so that nothing that is put in can be captured.
Expr with_values(const Expr& expr, const Substitution& values) {
  Slot next = 2 * argument_slot;
  const auto with_own_locals = [&](Expr part) {
    rename_locals(part, [&](const Expr&, std::size_t) { return next++; });
    return part;
  };
  Expr copy = with_own_locals(expr);
  edit_each_node(copy, [&](Expr& node) {
    if (node.op == Op::variable && node.slot < values.size()) node = with_own_locals(values[node.slot]);
  });
  return simplify(std::move(copy));
}

Substitution start_values(const Rules& rules, const eval::Given& given, const std::vector<Slot>& free) {
  Substitution values;
  for (Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    if (slot < given.values.size() && given.values[slot]) {
      values.push_back(expression_of(*given.values[slot], variable.shape));
    } else if (takes_default(given, free, slot) && variable.initial) {
      values.push_back(with_values(with_repeats(rules, *variable.initial), values));
    } else {
      values.push_back(make_variable(rules, slot));
    }
  }
  return values;
}

Expr is_legal_start(const Rules& rules, const eval::Given& given, const std::vector<Slot>& free) {
  const Substitution values = start_values(rules, given, free);
  std::vector<Expr> conditions;
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (!takes_default(given, free, slot)) continue;
    for_each_node(values[slot], [&](const Expr& node) {
      if (node.op == Op::repeat) conditions.push_back(make_simple(Op::greater_equal, list_and_times(node).second, 0));
    });
    conditions.push_back(with_values(has_type(values[slot], rules.variables[slot].type), values));
  }
  for (const Expr& condition : rules.legal) conditions.push_back(with_values(condition, values));
  return simplify(conjoin(conditions));
}

bool builds_lists(const Expr& expr) {
  if (expr.op == Op::contains && is_range(expr.operands[1])) {
    return builds_lists(expr.operands[0]) || std::ranges::any_of(expr.operands[1].operands, builds_lists);
  }
  const bool is_written = expr.op == Op::literal || expr.op == Op::list;
  return (expr.shape.depth > 0 && !is_written) || std::ranges::any_of(expr.operands, builds_lists);
}

}  // namespace backsolve::reduce
