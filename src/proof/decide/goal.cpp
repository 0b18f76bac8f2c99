#include "proof/decide/goal.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/decide/algebra.hpp"

namespace backsolve::proof {

using ir::Term;

namespace {

std::vector<Term> unbound_in(const ir::Terms& terms, const Existential& choice) {
  std::vector<Term> variables = ir::variables_in(terms, {&choice.condition, 1});
  for (const Term binder : choice.binders) std::erase(variables, binder);
  return variables;
}

}  // namespace

std::vector<Term> conditions_in(const Goal& goal) {
  std::vector<Term> conditions{goal.premise};
  for (const Existential& choice : goal.given) conditions.push_back(choice.condition);
  for (const Existential& choice : goal.wanted) conditions.push_back(choice.condition);
  return conditions;
}

std::vector<Term> free_variables(const ir::Terms& terms, const Goal& goal) {
  std::vector<Term> variables = ir::variables_in(terms, {&goal.premise, 1});
  for (const auto* choices : {&goal.given, &goal.wanted}) {
    for (const Existential& choice : *choices) {
      for (const Term variable : unbound_in(terms, choice)) variables.push_back(variable);
    }
  }
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

Assignment origin(const ir::Terms& terms) {
  Assignment point;
  for (const ir::Variable& variable : terms.variables()) {
    point.push_back(variable.choices.empty() ? nearest_to_zero(variable.range) : variable.choices.front());
  }
  return point;
}

bool stays_exact(const ir::Terms& terms, std::span<const Term> roots, const Assignment& point) {
  const std::vector<Term> all = ir::reachable(terms, roots);
  ir::Evaluator evaluator(terms, all);
  evaluator.run(point);
  std::unordered_map<Term, Int> values;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const ir::Node& node = terms[all[index]];
    values[all[index]] = evaluator[index];
    if (evaluator[index] == std::numeric_limits<Int>::min()) return false;  // it may be the negative of itself
    if (node.arity == 0 || !is_arithmetic(node.op)) continue;
    if (ir::overflows(node.op, values.at(node.inputs().front()), values.at(node.inputs().back()))) return false;
  }
  return true;
}

Term admits(ir::Terms& terms, Term variable, Term value) {
  const ir::Variable declared = terms.variables()[terms.variable_index(variable)];
  Term inside = declared.choices.empty() ? ir::one : ir::zero;
  for (const Int choice : declared.choices) inside = terms.either(inside, terms.equal(value, terms.constant(choice)));
  if (declared.range.has_low()) {
    inside = terms.both(inside, terms.less_equal(terms.constant(declared.range.low), value));
  }
  if (declared.range.has_high()) {
    inside = terms.both(inside, terms.less_equal(value, terms.constant(declared.range.high)));
  }
  return inside;
}

Term within_bounds(ir::Terms& terms, const ir::Transition& transition) {
  Term inside = ir::one;
  for (const ir::Binder& binder : transition.binders) {
    inside = terms.both(inside, terms.both(terms.less_equal(binder.low, binder.variable),
                                           terms.less_equal(binder.variable, binder.high)));
  }
  return inside;
}

Term condition_at(ir::Terms& terms, const Existential& choice, const Assignment& point) {
  ir::Substitution fix(terms);
  for (const Term variable : unbound_in(terms, choice)) {
    fix.set(variable, terms.constant(point[terms.variable_index(variable)]));
  }
  return fix(choice.condition);
}

}  // namespace backsolve::proof
