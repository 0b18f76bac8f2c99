#include "formula/answer/binder_solver.hpp"

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/proof.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_questions = 4000;
constexpr int values_tried_first = 32;

// The only value that the variable can have, where a conjunct equates a constant with sums, differences and exclusive
// ors of it and constants. The prover would take seconds over 60-bit constants.
std::optional<Int> forced_value(const ir::Terms& terms, ir::Term condition, ir::Term variable) {
  for (const ir::Term conjunct : ir::conjuncts(terms, condition)) {
    if (terms[conjunct].op != ir::Op::equal) continue;
    ir::Term side = conjunct;
    Wide value = 0;
    while (side != variable && terms[side].arity == 2) {
      const ir::Node& node = terms[side];
      const std::optional<Int> right = terms.constant_of(node.operands[1]);
      const std::optional<Int> known = right ? right : terms.constant_of(node.operands[0]);
      if (!known) break;
      if (side == conjunct) {
        value = *known;
      } else if (node.op == ir::Op::add || node.op == ir::Op::bit_xor) {
        value = node.op == ir::Op::add ? value - *known : value ^ *known;
      } else if (node.op == ir::Op::subtract) {
        value = right ? value + *known : *known - value;
      } else if (node.op == ir::Op::multiply && *known == -1) {
        value = -value;
      } else {
        break;
      }
      side = node.operands[right ? 0 : 1];
    }
    if (side == variable && value == static_cast<Int>(value)) return static_cast<Int>(value);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::vector<Int>> BinderSolver::solve(ir::Term condition, const ir::Transition& transition,
                                                  const std::vector<ir::Term>& arguments) {
  std::vector<std::vector<Int>> solutions;
  std::vector<Int> values(terms_.variables().size());
  extend(condition, transition.binders, values, [&] {
    std::vector<Int>& solution = solutions.emplace_back();
    for (const ir::Term argument : arguments) solution.push_back(ir::evaluate(terms_, argument, values));
    return solutions.size() < most_;
  });
  return solutions;
}

bool BinderSolver::extend(ir::Term condition, std::span<const ir::Binder> binders, std::vector<Int>& values,
                          FunctionRef<bool()> visit) {
  if (condition == ir::zero) return true;
  if (binders.empty()) return condition == ir::one || example(condition) ? visit() : true;
  const ir::Term variable = binders[0].variable;
  for (std::optional<Int> value = least(condition, variable, std::nullopt); value;
       value = least(condition, variable, value)) {
    values[terms_.variable_index(variable)] = *value;
    const ir::Term rest = ir::substitute(terms_, condition, variable, terms_.constant(*value));
    if (!extend(rest, binders.subspan(1), values, visit)) return false;
  }
  return true;
}

std::optional<std::vector<Int>> BinderSolver::example(ir::Term condition) {
  if (condition == ir::zero) return std::nullopt;
  if (++questions_ > most_questions) throw Unsettled{};
  const ir::Term statement = terms_.negation(condition);
  const proof::Result result = proof::decide(terms_, statement, budget_);
  if (result.status == Status::proved) return std::nullopt;
  if (!result.counterexample) throw Unsettled{};
  return result.counterexample;
}

// The least value above `after` for which the condition can be met.
std::optional<Int> BinderSolver::least(ir::Term condition, ir::Term variable, std::optional<Int> after) {
  const ir::Interval range = terms_.range(variable);
  if (const std::optional<Int> forced = forced_value(terms_, condition, variable)) {
    return range.contains(*forced) && after < forced ? forced : std::nullopt;
  }
  for (int tried = 0; after && tried < values_tried_first && *after < range.high; ++tried, ++*after) {
    const ir::Term next = ir::substitute(terms_, condition, variable, terms_.constant(*after + 1));
    if (next == ir::one) return *after + 1;
    if (next != ir::zero) break;
  }
  const auto between = [&](Int above, Int high) -> std::optional<Int> {
    const ir::Term over = terms_.less(terms_.constant(above), variable);
    const ir::Term under = terms_.less_equal(variable, terms_.constant(high));
    const auto found = example(terms_.both(condition, terms_.both(over, under)));
    return found ? std::optional((*found)[terms_.variable_index(variable)]) : std::nullopt;
  };
  Int above = after.value_or(range.has_low() ? range.low - 1 : range.low + 1);
  std::optional<Int> best = between(above, range.high);
  // The prover's examples are small, so the first is usually the least.
  for (bool halves = false; best && *best - 1 > above; halves = !halves) {
    const Int high = halves ? static_cast<Int>(floor_divide<Wide>(Wide{above} + *best, 2)) : *best - 1;
    if (const std::optional<Int> lower = between(above, high)) {
      best = lower;
    } else {
      above = high;
    }
  }
  return best;
}

}  // namespace backsolve::formula
