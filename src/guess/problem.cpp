#include "guess/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "eval/machine.hpp"
#include "eval/types.hpp"
#include "graph/graph.hpp"
#include "ir/algebra.hpp"
#include "ir/lower.hpp"
#include "lang/parse.hpp"

namespace backsolve::guess {
namespace {

using Values = std::vector<std::optional<Value>>;

std::optional<Value> fixed_value(const Request& request, lang::Slot slot) {
  return slot < request.fixed.values.size() ? request.fixed.values[slot] : std::nullopt;
}

bool is_freed(const Request& request, lang::Slot slot) {
  return std::find(request.freed.begin(), request.freed.end(), slot) != request.freed.end();
}

bool is_known(const lang::Expr& expr, const Values& known) {
  if (expr.op == lang::Op::variable && expr.slot < known.size()) return known[expr.slot].has_value();
  if (expr.op == lang::Op::turn || expr.op == lang::Op::opponent) return false;
  return std::all_of(expr.operands.begin(), expr.operands.end(),
                     [&](const lang::Expr& operand) { return is_known(operand, known); });
}

bool is_known(const lang::Type& type, const Values& known) {
  const auto has = [&](const lang::Bounds& bounds) {
    return (!bounds.low || is_known(*bounds.low, known)) && (!bounds.high || is_known(*bounds.high, known));
  };
  return has(type.items) && std::all_of(type.dimensions.begin(), type.dimensions.end(),
                                        [&](const lang::Dimension& dimension) { return has(dimension.length); });
}

// By slot, the values that depend on no free variable, and whose types do not either.
Values known_values(const Request& request, Budget& budget) {
  const lang::Rules& rules = *request.rules;
  eval::Machine machine(rules, budget);
  Values known(rules.first_local);
  for (lang::Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    std::optional<Value> value = fixed_value(request, slot);
    const bool is_default = !value;
    if (is_default && !is_freed(request, slot) && variable.initial && is_known(*variable.initial, known)) {
      value = machine.value(*variable.initial);
    }
    if (!value || !is_known(variable.type, known)) continue;
    if (slot >= rules.first_parameter) {
      const eval::Domain domain = machine.domain(variable.type);
      if (!domain.contains(*value)) throw eval::misfit_error(rules, variable, domain, *value, is_default);
    }
    machine.assign(slot, *value);
    known[slot] = value;
  }
  return known;
}

// A list whose length is open keeps the one that it starts with, where every such list is known.
std::optional<eval::Position> shapes_of(const lang::Rules& rules, const Values& known) {
  eval::Position position;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const std::vector<lang::Dimension>& dimensions = rules.variables[slot].type.dimensions;
    const auto is_fixed = [](const lang::Dimension& dimension) { return dimension.exact; };
    const bool needs_none = std::all_of(dimensions.begin(), dimensions.end(), is_fixed) &&
                            (dimensions.empty() || is_known(rules.variables[slot].type, known));
    if (!known[slot] && !needs_none) return std::nullopt;
    position.state.push_back(known[slot].value_or(Value{}));
  }
  return position;
}

void add_constants(const Value& value, ir::Terms& terms, std::vector<ir::Term>& added) {
  if (!value.is_list()) return added.push_back(terms.constant(value.number()));
  for (std::size_t i = 0; i < value.size(); ++i) add_constants(value.at(i), terms, added);
}

// A value of the shape, from the numbers that `next` gives in turn.
template <typename Next>
Value filled(const Value& shape, Next& next) {
  if (!shape.is_list()) return next();
  Value list = Value::empty_list();
  for (std::size_t i = 0; i < shape.size(); ++i) list.push_back(filled(shape.at(i), next));
  return list;
}

}  // namespace

std::variant<Problem, engine::Refusal> Problem::pose(const Request& request, Budget& budget) {
  const lang::Rules& rules = *request.rules;
  if (request.quantity == Quantity::remoteness) return engine::Refusal{"remoteness has no formulas"};
  const Values known = known_values(request, budget);
  const Values parameters(known.begin(), known.begin() + rules.first_state);
  auto lowered = ir::lower(request.rules, parameters, {.like = shapes_of(rules, known)}, budget);
  if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return engine::Refusal{unsupported->reason};
  Problem problem(std::get<ir::Model>(std::move(lowered)), request, budget);
  problem.collect_constants();
  if (const std::optional<std::string> reason = problem.pin_starts(request)) return engine::Refusal{*reason};
  return problem;
}

Problem::Problem(ir::Model lowered, const Request& request, Budget& budget)
    : model(std::move(lowered)), asked(request.quantity), given(request.given), budget_(&budget) {
  working = rules().scored ? Quantity::score : rules().has_parts ? Quantity::grundy : asked;
}

void Problem::collect_constants() {
  std::vector<ir::Term> roots{model.legal.value};
  for (const ir::Ending& ending : model.endings) roots.push_back(ending.condition);
  for (const ir::Transition& transition : model.transitions) {
    roots.insert(roots.end(), {transition.guard, transition.gain});
    roots.insert(roots.end(), transition.next.begin(), transition.next.end());
    for (const ir::Binder& binder : transition.binders) roots.insert(roots.end(), {binder.low, binder.high});
    for (const ir::Part& part : transition.parts) roots.insert(roots.end(), part.cells.begin(), part.cells.end());
  }
  std::set<Int> sizes;
  for (const ir::Term term : ir::reachable(model.terms, roots)) {
    const std::optional<Int> number = model.terms.constant_of(term);
    if (number && *number != std::numeric_limits<Int>::min()) sizes.insert(std::abs(*number));
  }
  constants.assign(sizes.begin(), sizes.end());
}

// Gives the reason if it cannot be done.
std::optional<std::string> Problem::pin_starts(const Request& request) {
  ir::Terms& terms = model.terms;
  if (!rules().mover && is_freed(request, lang::turn_slot)) {
    free.push_back(turn_index());
  } else {
    pins.push_back({model.turn, request.fixed.turn == Player::second && !rules().mover ? ir::one : ir::zero});
  }
  for (lang::Slot slot = rules().first_parameter; slot < rules().first_local; ++slot) {
    if (model.bindings[slot].folded) continue;
    const std::vector<ir::Term> variables = model.bindings[slot].terms;
    std::vector<ir::Term> values;
    if (const std::optional<Value> value = fixed_value(request, slot)) {
      add_constants(*value, terms, values);
    } else if (rules().variables[slot].initial && !is_freed(request, slot)) {
      auto lowered = ir::lower_default(model, slot, *budget_);
      if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return unsupported->reason;
      values = std::get<std::vector<ir::Term>>(std::move(lowered));
    } else {
      for (const ir::Term each : variables) free.push_back(terms.variable_index(each));
      continue;
    }
    if (values.size() != variables.size()) return fmt::format("`{}` has another length", rules().variables[slot].name);
    for (std::size_t i = 0; i < values.size(); ++i) pins.push_back({variables[i], values[i]});
  }

  if (!given.empty()) {
    const std::optional<ir::Checked> condition = lower(given);
    if (!condition) return "the given condition is beyond it";
    given_may_overflow = condition->faults.overflow != ir::zero;
    start = terms.both(terms.negation(condition->faults.error), terms.truth(condition->value));
  }
  for (const Pin& pin : pins) {
    start = terms.both(start, terms.equal(pin.variable, pin.value));
    pin_values_.emplace_back(terms, std::array{pin.value});
  }
  const ir::Faults faults = model.legal.faults;
  const ir::Term sound = terms.negation(terms.either(faults.error, faults.overflow));
  is_legal_ = ir::Evaluator(terms, std::array{terms.both(terms.both(model.assumption, sound), model.legal.value)});
  legal_start = terms.both(terms.both(model.assumption, model.legal.value), start);
  is_start_ = ir::Evaluator(terms, std::array{start});
  return std::nullopt;
}

bool Problem::is_free(std::size_t index) const { return std::find(free.begin(), free.end(), index) != free.end(); }

std::optional<ir::Checked> Problem::lower(const std::string& text) {
  const auto lowered = ir::lower(model, lang::parse_phrase(rules(), text, "formula", lang::Scope::position), *budget_);
  const auto* checked = std::get_if<ir::Checked>(&lowered);
  return checked != nullptr ? std::optional(*checked) : std::nullopt;
}

bool Problem::make_start(Point& point) {
  for (std::size_t i = 0; i < pins.size(); ++i) {
    pin_values_[i].run(point);
    point[model.terms.variable_index(pins[i].variable)] = pin_values_[i][0];
  }
  if (!is_legal(point)) return false;
  is_start_.run(point);
  return is_start_[0] != 0;
}

bool Problem::is_legal(const Point& point) {
  for (std::size_t index = 0; index < point.size(); ++index) {
    const ir::Variable& each = variable(index);
    const bool is_choice = std::binary_search(each.choices.begin(), each.choices.end(), point[index]);
    if (!each.range.contains(point[index]) || (!each.choices.empty() && !is_choice)) return false;
  }
  is_legal_.run(point);
  return is_legal_[0] != 0;
}

Point Problem::position_in(std::vector<Int> variables) const {
  variables.resize(width());
  variables[turn_index() + 1] = 0;
  return variables;
}

eval::Given Problem::given_of(const Point& point) const {
  eval::Given result{.values = Values(rules().first_local)};
  for (lang::Slot slot = rules().first_parameter; slot < rules().first_local; ++slot) {
    const ir::Binding& binding = model.bindings[slot];
    auto next = [&, i = std::size_t{0}]() mutable { return point[model.terms.variable_index(binding.terms[i++])]; };
    result.values[slot] = binding.folded ? binding.value : filled(binding.value, next);
  }
  if (!rules().mover) result.turn = static_cast<Player>(point[turn_index()]);
  return result;
}

std::string Problem::describe(const Point& point) const {
  std::vector<std::string> settings;
  for (const std::size_t index : free) settings.push_back(fmt::format("{}={}", variable(index).name, point[index]));
  return join(settings, " ");
}

void Problem::raise_fault(const Point& point, bool beyond) const {
  const eval::Given values = given_of(point);
  const auto instance = eval::instantiate(model.rules, values, *budget_);
  eval::Interpreter interpreter(instance, *budget_);
  const eval::Position position = interpreter.start(values);
  if (!interpreter.ending(position)) interpreter.for_each_move(position, [](const eval::Successor&) { return true; });
  if (!beyond) return;
  const engine::Job job{.instance = instance, .quantity = working, .starts = {position}, .budget = budget_};
  std::get<engine::Plan>(graph::offer(job)).start()->label(job.starts);
}

}  // namespace backsolve::guess
