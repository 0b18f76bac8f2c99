#include "formula/learn/sample/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "engines/graph/graph.hpp"
#include "eval/machine.hpp"
#include "eval/types.hpp"
#include "formula/exact.hpp"
#include "formula/formula_labeller.hpp"
#include "formula/syntax.hpp"
#include "ir/algebra.hpp"
#include "ir/lower/lower.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t tried_power_bits = 1 << 13;  // an exact value may be asked for at 100,000 starts
constexpr Int most_pinned_items = 64;

using Values = std::vector<std::optional<Value>>;

bool is_known(const lang::Expr& expr, const Values& known) {
  if (expr.op == lang::Op::variable && expr.slot < known.size()) return known[expr.slot].has_value();
  if (expr.op == lang::Op::turn || expr.op == lang::Op::opponent) return false;
  return std::all_of(expr.operands.begin(), expr.operands.end(),
                     [&](const lang::Expr& operand) { return is_known(operand, known); });
}

bool is_known(const lang::Bounds& bounds, const Values& known) {
  return (!bounds.low || is_known(*bounds.low, known)) && (!bounds.high || is_known(*bounds.high, known));
}

bool is_known(const lang::Type& type, const Values& known) {
  const auto has_bounds = [&](const lang::Dimension& dimension) { return is_known(dimension.length, known); };
  return is_known(type.items, known) && std::all_of(type.dimensions.begin(), type.dimensions.end(), has_bounds);
}

// By slot, the values that depend on no free variable, and whose types do not either.
Values known_values(const lang::Rules& rules, const formula::Scope& scope, Budget& budget) {
  eval::Machine machine(rules, budget);
  Values known(rules.first_local);
  for (lang::Slot slot = 0; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    std::optional<Value> value = scope.fixed.values[slot];
    const bool is_default = !value;
    if (is_default && !scope.is_free(slot) && variable.initial && is_known(*variable.initial, known)) {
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
std::optional<eval::Position> shapes_of(const lang::Rules& rules, const Lengths& lengths, const Values& known) {
  const auto is_fixed = [&](const lang::Dimension& it) { return it.exact && is_known(it.length, known); };
  eval::Position position;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const std::vector<lang::Dimension>& dimensions = rules.variables[slot].type.dimensions;
    if (const auto length = lengths.find(slot); length != lengths.end()) {
      position.state.push_back(Value::list_of(std::vector<Int>(static_cast<std::size_t>(length->second))));
    } else if (known[slot] || std::all_of(dimensions.begin(), dimensions.end(), is_fixed)) {
      position.state.push_back(known[slot].value_or(Value{}));
    } else {
      return std::nullopt;
    }
  }
  return position;
}

// Only a parameter's length can go into its type: a narrower state would forbid the moves that change the length.
std::shared_ptr<const lang::Rules> with_lengths(std::shared_ptr<const lang::Rules> rules, const Lengths& lengths) {
  for (const auto& [slot, length] : lengths) {
    if (slot >= rules->first_state) break;
    const auto narrower = std::make_shared<lang::Rules>(*rules);
    narrower->variables[slot].type.dimensions[0] = {{lang::make_number(length), lang::make_number(length)}, true};
    rules = narrower;
  }
  return rules;
}

void add_items(const lang::Expr& whole, const Value& shape, std::vector<lang::Expr>& items) {
  if (!shape.is_list()) return items.push_back(whole);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    add_items(make_operation(lang::Op::index, whole, static_cast<Int>(i)), shape.at(i), items);
  }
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

Lengths pinned_lengths(const lang::Rules& rules, const formula::Scope& scope) {
  Lengths lengths;
  for (const lang::Expr* conjunct : formula::conjuncts(scope.given)) {
    if (conjunct->op != lang::Op::equal || conjunct->operands[0].op != lang::Op::len) continue;
    const lang::Expr& list = conjunct->operands[0].operands[0];
    const Int length = formula::literal_of(conjunct->operands[1]).value_or(-1);
    if (list.op != lang::Op::variable || !scope.is_free(list.slot) || list.shape.depth != 1) continue;
    // A type that rules the length out, or may, must stay as it is.
    const lang::Bounds& bounds = rules.variables[list.slot].type.dimensions[0].length;
    const bool fits = (!bounds.low || formula::literal_of(*bounds.low).value_or(length + 1) <= length) &&
                      (!bounds.high || formula::literal_of(*bounds.high).value_or(length - 1) >= length);
    if (fits && length >= 0 && length <= most_pinned_items) lengths[list.slot] = length;
  }
  return lengths;
}

std::variant<Problem, engine::Refusal> Problem::pose(const formula::Context& context, const formula::Scope& scope) {
  if (!formula::has_formulas(*context.rules, scope.quantity)) {
    return engine::Refusal{std::string(name_of(scope.quantity)) + " has no formulas"};
  }
  const Lengths lengths = pinned_lengths(*context.rules, scope);
  const std::shared_ptr<const lang::Rules> rules = with_lengths(context.rules, lengths);
  const Values known = known_values(*rules, scope, context.budget);
  const Values parameters(known.begin(), known.begin() + rules->first_state);
  auto lowered = ir::lower(rules, parameters, {.like = shapes_of(*rules, lengths, known)}, context.budget);
  if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return engine::Refusal{unsupported->reason};
  Problem problem(std::get<ir::Model>(std::move(lowered)), scope, context.budget);
  problem.collect_constants();
  if (const std::optional<std::string> reason = problem.pin_variables(scope)) return engine::Refusal{*reason};
  if (const std::optional<std::string> reason = problem.define_starts()) return engine::Refusal{*reason};
  return problem;
}

Problem::Problem(ir::Model lowered, const formula::Scope& scope, Budget& budget)
    : model(std::move(lowered)), asked(scope.quantity), given(scope.given), budget_(&budget) {
  working = eval::working_domain(rules(), asked).quantity;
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

// This and the next give the reason if it cannot be done.
std::optional<std::string> Problem::pin_variables(const formula::Scope& scope) {
  ir::Terms& terms = model.terms;
  if (!rules().mover && scope.is_free(lang::turn_slot)) {
    free.push_back(turn_index());
  } else {
    pins.push_back({model.turn, scope.fixed.turn == Player::second && !rules().mover ? ir::one : ir::zero});
  }
  for (lang::Slot slot = rules().first_parameter; slot < rules().first_local; ++slot) {
    if (model.bindings[slot].folded) continue;
    const std::vector<ir::Term> variables = model.bindings[slot].terms;
    std::vector<ir::Term> values;
    if (const std::optional<Value>& value = scope.fixed.values[slot]) {
      std::vector<Int> numbers;
      formula::collect_integers(*value, numbers);
      for (const Int number : numbers) values.push_back(terms.constant(number));
    } else if (rules().variables[slot].initial && !scope.is_free(slot)) {
      auto lowered = ir::lower_default(model, slot, *budget_);
      if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return unsupported->reason;
      values = std::get<ir::Default>(lowered).values;
      default_faults_[slot] = std::get<ir::Default>(lowered).faults;
    } else {
      for (const ir::Term each : variables) free.push_back(terms.variable_index(each));
      continue;
    }
    if (values.size() != variables.size()) return fmt::format("`{}` has another length", rules().variables[slot].name);
    for (std::size_t i = 0; i < values.size(); ++i) pins.push_back({variables[i], values[i]});
  }
  return std::nullopt;
}

std::optional<std::string> Problem::define_starts() {
  ir::Terms& terms = model.terms;
  ir::Checked condition{ir::one};
  if (!is_true(given)) {
    const std::optional<ir::Checked> lowered = lower(given);
    if (!lowered) return "the given condition is beyond it";
    condition = {terms.both(terms.negation(lowered->faults.error), terms.truth(lowered->value)), lowered->faults};
  }
  is_pinned_ = condition.value;
  for (const Pin& pin : pins) {
    is_pinned_ = terms.both(is_pinned_, terms.equal(pin.variable, pin.value));
    pin_values_.emplace_back(terms, std::array{pin.value});
  }
  ir::Faults defaults;
  for (const auto& [slot, faults] : default_faults_) {
    defaults = {terms.either(defaults.error, faults.error), terms.either(defaults.overflow, faults.overflow)};
  }
  start = terms.both(is_pinned_, terms.negation(defaults.error));
  const ir::Faults legality = model.legal.faults;
  const ir::Term sound = terms.negation(terms.either(legality.error, legality.overflow));
  is_legal_ = ir::Evaluator(terms, std::array{terms.both(terms.both(model.assumption, sound), model.legal.value)});
  legal_start = terms.both(terms.both(model.assumption, model.legal.value), start);
  start_tests_ = ir::Evaluator(terms, std::array{defaults.error, defaults.overflow, condition.value,
                                                 condition.faults.overflow, legality.overflow});
  return std::nullopt;
}

bool Problem::is_free(std::size_t index) const { return std::find(free.begin(), free.end(), index) != free.end(); }

lang::Expr Problem::expression_of(std::size_t index) const {
  for (lang::Slot slot = 0; slot < model.bindings.size(); ++slot) {
    const ir::Binding& binding = model.bindings[slot];
    const auto found = std::find(binding.terms.begin(), binding.terms.end(), variable(index).term);
    if (found == binding.terms.end()) continue;
    std::vector<lang::Expr> items;
    add_items(make_variable(rules(), slot), binding.value, items);
    return items[static_cast<std::size_t>(found - binding.terms.begin())];
  }
  return make_variable(rules(), lang::turn_slot);
}

std::optional<Int> Problem::exact_value(const lang::Expr& expr, const Point& point) const {
  const std::vector<Value> values = values_at(point);
  const formula::Environment at{values, {}, static_cast<Player>(point[turn_index()])};
  const std::optional<Value> value = formula::evaluate_exactly(rules(), expr, at, *budget_, tried_power_bits);
  return value ? std::optional(value->number()) : std::nullopt;
}

std::optional<ir::Checked> Problem::lower(const lang::Expr& expr) {
  const auto lowered = ir::lower(model, phrase_of(rules(), expr), *budget_);
  const auto* checked = std::get_if<ir::Checked>(&lowered);
  return checked != nullptr ? std::optional(*checked) : std::nullopt;
}

bool Problem::make_start(Point& point) {
  for (std::size_t i = 0; i < pins.size(); ++i) {
    pin_values_[i].run(point);
    point[model.terms.variable_index(pins[i].variable)] = pin_values_[i][0];
  }
  start_tests_.run(point);
  const auto is_so = [&](StartTest test) { return start_tests_[test] != 0; };
  if (!is_so(default_overflows)) {
    if (is_so(default_fails) || (!is_so(legal_overflows) && !is_legal(point))) return false;
    const std::optional<Int> holds = is_so(given_overflows) ? exact_value(given, point) : start_tests_[given_holds];
    if (holds == 0) return false;
    if (holds && !is_so(legal_overflows)) return true;
  }
  has_missed_start_ = true;
  return false;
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

std::vector<Value> Problem::values_at(const Point& point) const {
  std::vector<Value> values;
  for (const ir::Binding& binding : model.bindings) {
    auto next = [&, i = std::size_t{0}]() mutable { return point[model.terms.variable_index(binding.terms[i++])]; };
    values.push_back(binding.folded ? binding.value : filled(binding.value, next));
  }
  return values;
}

eval::Given Problem::given_of(const Point& point) const {
  const std::vector<Value> values = values_at(point);
  eval::Given result{.values = Values(rules().first_parameter)};
  result.values.insert(result.values.end(), values.begin() + rules().first_parameter, values.end());
  if (!rules().mover) result.turn = static_cast<Player>(point[turn_index()]);
  return result;
}

std::string Problem::describe(const Point& point, const std::vector<std::size_t>& variables) const {
  std::vector<std::string> settings;
  for (const std::size_t index : variables)
    settings.push_back(fmt::format("{}={}", variable(index).name, point[index]));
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

// What is demanded of a variable without a value cannot rule the start out.
void Problem::check_defaults() {
  ir::Terms& terms = model.terms;
  const ir::Term demands = terms.both(terms.both(model.assumption, model.legal.value), is_pinned_);
  for (const auto& [slot, faults] : default_faults_) {
    if (faults.error == ir::zero) continue;
    const std::vector<ir::Term>& own = model.bindings[slot].terms;
    ir::Term fails = faults.error;
    for (const ir::Term demand : ir::conjuncts(terms, demands)) {
      const auto is_read = [&](ir::Term each) { return ir::depends_on(terms, demand, each); };
      if (std::none_of(own.begin(), own.end(), is_read)) fails = terms.both(fails, demand);
    }
    const proof::Result result = proof::decide(terms, terms.negation(fails), *budget_);
    if (!result.counterexample) continue;
    const Point point = position_in(*result.counterexample);
    eval::Given values = given_of(point);
    values.values[slot].reset();
    try {
      eval::Position position;
      eval::Interpreter(eval::instantiate(model.rules, values, *budget_), *budget_).complete(values, position);
    } catch (Error& error) {
      if (error.fault != Fault::rules) throw;
      std::vector<std::size_t> read;
      for (const ir::Term each : ir::variables_in(terms, {&faults.error, 1}))
        read.push_back(terms.variable_index(each));
      if (!read.empty()) error.message += ", at " + describe(point, read);
      error.help = "leave such starts out with --given, or with `legal if`";
      throw;
    }
  }
}

}  // namespace backsolve::learn
