#include "proof/decider.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "ir/algebra.hpp"

namespace backsolve::proof {
namespace {

// By effort.
constexpr std::array<std::uint64_t, 3> automaton_steps{20'000'000, 250'000'000, 2'500'000'000};
constexpr std::array<std::uint64_t, 3> z3_steps{400'000, 4'000'000, 40'000'000};
constexpr std::uint64_t beatty_factor = 4;  // those automata have more letters, and Z3 cannot stand in for them

// Whether the goal needs the automata. Z3 knows more than they do of products and divisions, and they know no powers.
bool has_digits(const ir::Terms& terms, const Goal& goal) {
  const std::vector<ir::Term> conditions = conditions_in(goal);
  std::set<ir::Op> used;
  for (const ir::Term term : ir::reachable(terms, conditions)) used.insert(terms[term].op);
  if (system_for(terms, conditions) != binary_system) return true;
  return !used.contains(ir::Op::power) &&
         (used.contains(ir::Op::popcount) || used.contains(ir::Op::bit_length) || used.contains(ir::Op::bit_and));
}

}  // namespace

std::vector<Effort> levels_up_to(Effort effort) {
  std::vector<Effort> levels{Effort::brief, Effort::normal, Effort::thorough};
  levels.resize(static_cast<std::size_t>(effort) + 1);
  return levels;
}

RegularProver::Verdict Decider::by_automata(const Goal& goal, Effort level) {
  const NumberSystem system = system_for(terms_, conditions_in(goal));
  RegularProver& regular = regular_.try_emplace(system, terms_, budget_, system).first->second;
  const std::uint64_t steps = automaton_steps[static_cast<std::size_t>(level)];
  return regular.decide(goal, steps * (system == binary_system ? 1 : beatty_factor));
}

// Z3 can get lost among many given choices that it settles at once one by one.
Answer Decider::by_z3(const Goal& goal, Effort level) {
  const std::uint64_t steps = z3_steps[static_cast<std::size_t>(level)];
  Answer answer = smt_.decide(goal, steps);
  if (answer.status != Status::unknown || goal.given.size() < 2 || !goal.wanted.empty()) return answer;
  for (const Existential& choice : goal.given) {
    answer = smt_.decide({goal.premise, {choice}, {}}, steps);
    if (answer.status != Status::proved) break;
  }
  return answer;
}

Answer Decider::attempt(const Goal& goal, Effort level) {
  if (goal.is_plain()) return {Status::proved, {}};
  RegularProver::Verdict verdict = by_automata(goal, level);
  if (verdict.is_final) return std::move(verdict.answer);
  // Should two methods ever disagree, the counterexample stands.
  const bool has_counterexample = verdict.answer.status == Status::refuted;
  if (!has_counterexample && has_digits(terms_, goal)) {
    const std::optional<Goal> abstract = abstraction_.of(goal);
    if (abstract && by_automata(*abstract, level).answer.status == Status::proved) return {Status::proved, {}};
  }
  Answer answer = by_z3(goal, level);
  return has_counterexample && answer.status != Status::refuted ? std::move(verdict.answer) : std::move(answer);
}

Answer Decider::decide(const Goal& goal, Effort effort) {
  for (const Effort level : levels_up_to(effort)) {
    Answer answer = attempt(goal, level);
    if (answer.status != Status::unknown) return answer;
  }
  return {};
}

std::optional<Assignment> Decider::make(const Existential& choice, Assignment point, Effort effort) {
  const Answer answer = decide({.premise = condition_at(terms_, choice, point)}, effort);
  if (answer.status != Status::refuted) return std::nullopt;
  for (const ir::Term binder : choice.binders) {
    point[terms_.variable_index(binder)] = answer.point[terms_.variable_index(binder)];
  }
  return point;
}

Script Decider::script_for(const Goal& goal) {
  return smt_.script_for(goal, z3_steps[static_cast<std::size_t>(Effort::normal)]);
}

}  // namespace backsolve::proof
