#include "symmetry/implication.hpp"

#include <algorithm>
#include <utility>

#include "base/random.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/decide/algebra.hpp"

namespace backsolve::symmetry {
namespace {

using ir::Term;
using Connectives = BitBlaster::Connectives;

constexpr std::size_t largest_goal = 3000;  // in terms
constexpr std::size_t few_cells = 8;
constexpr int random_points = 256;
constexpr std::int64_t steps_for_a_plainer_point = 100'000;

// Rules most often fail to be symmetric at the ends of a range.
Int random_value(const ir::Variable& variable, Random& random) {
  if (!variable.choices.empty()) return variable.choices[random.below(variable.choices.size())];
  const std::size_t kind = random.below(8);
  return kind == 0   ? variable.range.low
         : kind == 1 ? variable.range.high
                     : random.between(variable.range.low, variable.range.high);
}

std::vector<Term> premises_of(const Implication& implication) {
  std::vector<Term> premises = implication.context;
  premises.insert(premises.end(), implication.given.begin(), implication.given.end());
  return premises;
}

// Any alternative that only repeats what is given.
std::optional<std::size_t> repeated(const Implication& implication) {
  const auto is_given = [&](Term condition) {
    return condition == ir::one ||
           std::find(implication.given.begin(), implication.given.end(), condition) != implication.given.end();
  };
  for (std::size_t index = 0; index < implication.wanted.size(); ++index) {
    const std::vector<Term>& conditions = implication.wanted[index].conditions;
    if (std::all_of(conditions.begin(), conditions.end(), is_given)) return index;
  }
  return std::nullopt;
}

}  // namespace

// Where there are few cells, the two kinds of diagram differ in their order too, so that either may succeed.
ImplicationChecker::Diagrams::Diagrams(const ImplicationChecker& checker, std::int64_t& steps_left,
                                       Connectives connectives)
    : manager(checker.budget_, steps_left),
      blaster(
          checker.terms_, manager, connectives,
          connectives == Connectives::abstracted && checker.cells_ <= few_cells && checker.terms_.tables().empty()) {}

std::optional<std::vector<std::size_t>> ImplicationChecker::evident_cover(const Implication& implication) {
  if (const std::optional<std::size_t> index = repeated(implication)) return std::vector{*index};
  if (by_diagrams(implication, Connectives::abstracted).status != Status::proved) return std::nullopt;
  return used_;
}

proof::Answer ImplicationChecker::check(const Implication& implication) {
  if (repeated(implication)) return {Status::proved};
  if (auto point = random_counterexample(implication)) return refuted_at(std::move(*point), implication);
  proof::Answer answer;
  for (const Connectives connectives : {Connectives::abstracted, Connectives::exact}) {
    proof::Answer found = by_diagrams(implication, connectives);
    if (found.status == Status::proved) return found;
    if (found.status == Status::unknown) continue;
    answer = std::move(found);
    const BitBlaster& blaster = diagrams_[static_cast<std::size_t>(connectives)]->blaster;
    if (blaster.abstracted_connectives()) continue;
    const bool has_binders = std::any_of(implication.wanted.begin(), implication.wanted.end(),
                                         [](const Alternative& alternative) { return !alternative.binders.empty(); });
    if (!blaster.abstracted_arithmetic() && !has_binders) return answer;
    break;
  }
  const proof::Answer decided = by_prover(implication);
  return decided.status == Status::unknown ? answer : decided;
}

// Diagrams may take a second to fail where a few points show that they must.
std::optional<proof::Assignment> ImplicationChecker::random_counterexample(const Implication& implication) {
  if (evaluations_left_ <= 0) return std::nullopt;
  std::vector<Term> roots = premises_of(implication);
  const std::size_t premises = roots.size();
  for (const Alternative& alternative : implication.wanted) {
    if (!alternative.binders.empty()) return std::nullopt;
    roots.insert(roots.end(), alternative.conditions.begin(), alternative.conditions.end());
  }
  const std::vector<Term> variables = ir::variables_in(terms_, roots);
  ir::Evaluator evaluator(terms_, roots);
  evaluations_left_ -= random_points * static_cast<std::int64_t>(evaluator.steps() + roots.size());
  if (!std::ranges::all_of(variables, [&](Term it) { return terms_.range(it).is_bounded(); })) return std::nullopt;
  proof::Assignment point = proof::origin(terms_);
  Random random(0);
  for (int tried = 0; tried < random_points; ++tried) {
    for (const Term variable : variables) {
      const std::size_t index = terms_.variable_index(variable);
      point[index] = random_value(terms_.variables()[index], random);
    }
    evaluator.run(point);
    std::size_t root = 0;
    const auto next_hold = [&](std::size_t count) {
      bool all = true;
      for (; count > 0; --count) all = evaluator[root++] != 0 && all;
      return all;
    };
    const auto is_met = [&](const Alternative& alternative) { return next_hold(alternative.conditions.size()); };
    if (!next_hold(premises) || std::ranges::any_of(implication.wanted, is_met)) continue;
    if (proof::stays_exact(terms_, roots, point)) return point;
  }
  return std::nullopt;
}

// Diagrams give the least point, which play is the likeliest to reach, so they get a moment.
proof::Answer ImplicationChecker::refuted_at(proof::Assignment point, const Implication& implication) {
  std::int64_t steps_left = steps_for_a_plainer_point;
  try {
    Diagrams diagrams(*this, steps_left, Connectives::exact);
    proof::Answer least = cover(implication, diagrams);
    if (least.status == Status::refuted && !diagrams.blaster.abstracted_arithmetic()) return least;
  } catch (const DiagramTooLarge&) {  // NOLINT(bugprone-empty-catch): the random point will do
  }
  return {Status::refuted, std::move(point)};
}

proof::Answer ImplicationChecker::by_diagrams(const Implication& implication, Connectives connectives) {
  std::unique_ptr<Diagrams>& diagrams = diagrams_[static_cast<std::size_t>(connectives)];
  std::int64_t& steps_left = steps_left_[static_cast<std::size_t>(connectives)];
  // Nodes that earlier implications left may be what fills the manager, so a fresh one gets a second try.
  for (bool is_fresh = false; !is_fresh && steps_left > 0;) {
    is_fresh = diagrams == nullptr;
    if (is_fresh) diagrams = std::make_unique<Diagrams>(*this, steps_left, connectives);
    try {
      return cover(implication, *diagrams);
    } catch (const DiagramTooLarge&) {
      diagrams.reset();
    }
  }
  return {};
}

// With the given binders in place of its own. It is false if they are not as many.
std::vector<Term> ImplicationChecker::conditions_of(const Alternative& alternative, const Implication& implication) {
  if (alternative.binders.empty()) return alternative.conditions;
  if (alternative.binders.size() != implication.binders.size()) return {ir::zero};
  std::vector<Term> conditions;
  ir::Substitution rename(terms_);
  for (std::size_t binder = 0; binder < alternative.binders.size(); ++binder) {
    rename.set(alternative.binders[binder], implication.binders[binder]);
    conditions.push_back(proof::admits(terms_, alternative.binders[binder], implication.binders[binder]));
  }
  for (const Term condition : alternative.conditions) conditions.push_back(rename(condition));
  return conditions;
}

// Picks a point that no alternative has covered yet, and takes away one that holds there.
proof::Answer ImplicationChecker::cover(const Implication& implication, Diagrams& diagrams) {
  BddManager& manager = diagrams.manager;
  const auto narrowed = [&](Bdd function, const std::vector<Term>& conditions) {
    for (const Term condition : conditions) function = manager.both(function, diagrams.blaster.condition(condition));
    return function;
  };
  std::vector<std::vector<Term>> alternatives;
  for (const Alternative& alternative : implication.wanted)
    alternatives.push_back(conditions_of(alternative, implication));
  used_.clear();
  bool has_context = false;
  for (Bdd open = narrowed(Bdd::always, implication.given); open != Bdd::never;) {
    const Minterm assignment = manager.satisfy(open);
    manager.spend(2 * std::ssize(alternatives));
    const auto covering = std::find_if(alternatives.begin(), alternatives.end(), [&](const std::vector<Term>& all) {
      return std::all_of(all.begin(), all.end(), [&](Term condition) {
        return manager.holds(diagrams.blaster.condition(condition), assignment);
      });
    });
    if (covering != alternatives.end()) {
      open = manager.both(open, ~narrowed(Bdd::always, *covering));
      used_.push_back(static_cast<std::size_t>(covering - alternatives.begin()));
      *covering = {ir::zero};
    } else if (!std::exchange(has_context, true)) {
      open = narrowed(open, implication.context);
    } else {
      proof::Assignment point = proof::origin(terms_);
      diagrams.blaster.read(assignment, point);
      return {Status::refuted, std::move(point)};
    }
  }
  return {Status::proved};
}

proof::Answer ImplicationChecker::by_prover(const Implication& implication) {
  if (goals_left_-- <= 0) return {};
  proof::Goal goal{proof::conjunction(terms_, premises_of(implication))};
  for (const Alternative& alternative : implication.wanted) {
    const Term condition = proof::conjunction(terms_, alternative.conditions);
    if (condition != ir::zero) goal.wanted.push_back({alternative.binders, condition});
  }
  if (ir::reachable(terms_, proof::conditions_in(goal)).size() > largest_goal) return {};
  return decider_.attempt(goal, proof::Effort::brief);
}

}  // namespace backsolve::symmetry
