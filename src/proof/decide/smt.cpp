#include "proof/decide/smt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/decide/witness.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;
using Arithmetic = Z3Session::Arithmetic;

namespace {

constexpr std::uint64_t steps_to_start = 2000;    // about what making a solver costs, which Z3 does not count
constexpr std::uint64_t steps_for_a_rule = 1000;  // for each rule so far, which sampling has to evaluate
constexpr std::size_t max_script_bytes = 4 << 20;
constexpr std::uint64_t older_pace = 8;           // steps of the older solver in the time of one of the usual
constexpr std::uint64_t polynomial_slowness = 8;  // how much longer one of Z3's steps takes, given real products
constexpr std::array<Int, 4> sample_widths{64, 24, 8, 3};
constexpr std::size_t samples_for_a_rule = 32;
constexpr std::size_t sample_work = 20'000;  // evaluations of a term, for each width

// Takes the wanted choices that have binders out of the goal.
std::vector<Existential> take_open(Goal& goal) {
  std::vector<Existential> open;
  std::erase_if(goal.wanted, [&](const Existential& choice) {
    if (!choice.binders.empty()) open.push_back(choice);
    return !choice.binders.empty();
  });
  return open;
}

// The sum of the variables' magnitudes.
Term size_of(ir::Terms& terms, const std::vector<Term>& variables) {
  Term size = ir::zero;
  for (const Term variable : variables) size = terms.add(size, terms.make(Op::abs, variable));
  return size;
}

Goal no_larger_than(ir::Terms& terms, Goal goal, Term size, Int bound) {
  goal.premise = terms.both(goal.premise, terms.less_equal(size, terms.constant(bound)));
  return goal;
}

bool is_linear(const NegatedGoal& negated_goal) {
  return preamble(negated_goal.commands, Meaning::facts) == preamble(negated_goal.commands, Meaning::whole);
}

// The evaluator has run on `conditions_in(goal)`.
bool seems_to_fail(const Goal& goal, const ir::Evaluator& evaluator) {
  bool is_given = false;
  std::size_t root = 1;
  for (; root <= goal.given.size(); ++root) is_given |= evaluator[root] != 0;
  for (; root <= goal.given.size() + goal.wanted.size(); ++root) is_given &= evaluator[root] == 0;
  return is_given && evaluator[0] != 0;
}

// Whether the goal fails at the point over unbounded integers. False where 64 bits cannot tell.
bool fails_at(const ir::Terms& terms, const Goal& goal, const Assignment& point) {
  const std::vector<Term> conditions = conditions_in(goal);
  ir::Evaluator evaluator(terms, conditions);
  evaluator.run(point);
  return seems_to_fail(goal, evaluator) && stays_exact(terms, conditions, point);
}

// Tries positions of a few sizes, the same on every run. It costs less than starting Z3, and knows every function.
// The larger come first: what works there is less often a coincidence.
std::vector<Assignment> sample_failures(const ir::Terms& terms, const Goal& goal, std::size_t most) {
  const std::vector<Term> conditions = conditions_in(goal);
  const std::vector<Term> variables = ir::variables_in(terms, conditions);
  ir::Evaluator evaluator(terms, conditions);
  const Assignment nearest = origin(terms);
  Assignment point = nearest;
  std::minstd_rand random;
  std::vector<Assignment> failures;
  for (const Int width : sample_widths) {
    for (std::size_t work = 0; work < sample_work; work += evaluator.steps() + 32) {
      for (const Term variable : variables) {
        const std::size_t index = terms.variable_index(variable);
        const ir::Variable& declared = terms.variables()[index];
        const Wide low = std::max<Wide>(declared.range.low, Wide{nearest[index]} - width);
        const Wide high = std::min<Wide>(declared.range.high, Wide{nearest[index]} + width);
        point[index] = declared.choices.empty()
                           ? static_cast<Int>(low + random() % static_cast<std::uint64_t>(high - low + 1))
                           : declared.choices[random() % declared.choices.size()];
      }
      evaluator.run(point);
      if (seems_to_fail(goal, evaluator) && fails_at(terms, goal, point)) failures.push_back(point);
      if (failures.size() == most) return failures;
    }
  }
  return failures;
}

}  // namespace

std::string SmtProver::with_facts(const NegatedGoal& negated_goal) const {
  const std::string facts = negated_goal.facts + facts_.assertions(negated_goal.products);
  if (facts.empty()) return negated_goal.commands;
  return negated_goal.commands + "; Facts of arithmetic, true of all integers, that spare the solver a search.\n" +
         facts;
}

Z3Session::Reply SmtProver::run(const std::string& script, const std::vector<std::string>& names, Meaning meaning) {
  const auto solve = [&](Arithmetic arithmetic, std::uint64_t steps, std::uint64_t pace) {
    if (steps_left_ < steps_to_start || script.size() > max_script_bytes) return Z3Session::Reply{};
    Z3Session::Reply reply = z3_.check(script, names, steps * pace, arithmetic);
    steps_left_ -= std::min(steps_left_, steps_to_start + reply.steps / pace);
    return reply;
  };
  // The usual solver is given no polynomials. Its lemmas about them have its model's values as coefficients, so the
  // numbers can double in length at each round, and it counts no steps for their digits.
  if (meaning != Meaning::facts) return solve(Arithmetic::older, steps_left_, 1);
  Z3Session::Reply reply = solve(Arithmetic::older, steps_left_ / 2, older_pace);
  return reply.word == Z3Session::Word::unknown ? solve(Arithmetic::usual, steps_left_ / 2, 1) : reply;
}

SmtProver::Reading SmtProver::ask(const Goal& goal, const NegatedGoal& negated_goal, const std::string& more,
                                  Meaning meaning) {
  const std::vector<Term> variables = ir::variables_in(terms_, conditions_in(goal));
  std::string script = with_facts(negated_goal) + more;
  std::vector<std::string> names;
  for (const Term variable : variables) names.push_back(SmtWriter(terms_).name_of(variable));
  for (const Product& product : negated_goal.products) {
    for (const std::string& text : {product.left, product.right, product.text()}) {
      names.push_back(fmt::format("probe{}", names.size()));
      script += fmt::format("(declare-const {0} Int) (assert (= {0} {1}))\n", names.back(), text);
    }
  }
  const Z3Session::Reply reply = run(preamble(script, meaning) + script, names, meaning);
  if (reply.word == Z3Session::Word::unknown) return {};
  if (reply.word == Z3Session::Word::unsat) return {{Status::proved, {}}, {}};
  Reading reading{{Status::refuted, origin(terms_)}, {}};
  auto value = reply.values.begin();
  for (const Term variable : variables) reading.answer.point[terms_.variable_index(variable)] = *value++;
  for (; value != reply.values.end(); value += 3) reading.products.push_back({value[0], value[1], value[2]});
  return reading;
}

// For a goal that wants no choice with binders. The point has values for the binders of those that are given.
Answer SmtProver::check(const Goal& goal) {
  budget_.check();
  if (steps_left_ < steps_to_start) return {};
  steps_left_ -= steps_to_start;
  if (const std::vector<Assignment> found = sample_failures(terms_, goal, 1); !found.empty()) {
    return {Status::refuted, found[0]};
  }
  const NegatedGoal negated_goal = SmtWriter(terms_).negated_goal(goal);
  const bool is_exact = is_linear(negated_goal);
  const auto is_real = [&](const Answer& answer) {
    return answer.status == Status::refuted && (is_exact || fails_at(terms_, goal, answer.point));
  };
  Reading reading;
  do {
    reading = ask(goal, negated_goal, "", Meaning::facts);
    if (reading.answer.status != Status::refuted || is_real(reading.answer)) return std::move(reading.answer);
  } while (facts_.learn(negated_goal.products, reading.products));
  if (negated_goal.products.empty()) return {};

  Answer answer = ask(goal, negated_goal, pin_products(negated_goal.products, reading.products), Meaning::facts).answer;
  if (is_real(answer)) return answer;
  const std::uint64_t kept = steps_left_ - steps_left_ / polynomial_slowness;
  steps_left_ -= kept;
  answer = ask(goal, negated_goal, "", Meaning::polynomial).answer;
  steps_left_ += kept;
  used_polynomials_ |= answer.status == Status::proved;
  return answer.status == Status::proved || is_real(answer) ? answer : Answer{};
}

// Adds to what `instances` wants, from the open choices, until it holds or some position has none of them.
Answer SmtProver::search(Goal& instances, const std::vector<Existential>& open) {
  for (;;) {
    Answer uncovered = check(instances);
    if (uncovered.status != Status::refuted) return uncovered;
    const std::size_t known = instances.wanted.size();
    bool is_sure = true;
    for (const Existential& choice : open) {
      const Term here = condition_at(terms_, choice, uncovered.point);
      if (here == ir::zero) continue;
      const Answer move = check({.premise = here});
      is_sure &= move.status == Status::proved;
      if (move.status != Status::refuted) continue;
      for (const Term binder : choice.binders) {
        uncovered.point[terms_.variable_index(binder)] = move.point[terms_.variable_index(binder)];
      }
      const std::vector<Assignment> others = sample_failures(terms_, instances, samples_for_a_rule);
      instances.wanted.push_back({{}, generalise(terms_, choice, uncovered.point, others)});
      steps_left_ -= std::min(steps_left_, steps_for_a_rule * instances.wanted.size());
      break;
    }
    if (instances.wanted.size() == known) return is_sure ? uncovered : Answer{};
  }
}

// Gallops up, then halves, to the least size of a counterexample that the steps allow.
Answer SmtProver::shrink(Answer refutation, Goal instances, const std::vector<Existential>& open) {
  Goal whole = instances;
  whole.wanted.insert(whole.wanted.end(), open.begin(), open.end());
  const std::vector<Term> variables = free_variables(terms_, whole);
  const Term size = size_of(terms_, variables);
  const auto size_at = [&](const Assignment& point) {
    Wide total = 0;
    for (const Term variable : variables) {
      const Wide value = point[terms_.variable_index(variable)];
      total += value < 0 ? -value : value;
    }
    return std::min<Wide>(total, std::numeric_limits<Int>::max());
  };
  for (Wide least = 0; least < size_at(refutation.point);) {
    const auto bound = static_cast<Int>(std::min((least + size_at(refutation.point)) / 2, 16 * least + 16));
    Goal bounded = no_larger_than(terms_, instances, size, bound);
    Answer smaller = search(bounded, open);
    instances.wanted = std::move(bounded.wanted);
    if (smaller.status == Status::unknown) break;
    if (smaller.status == Status::proved) least = Wide{bound} + 1;
    if (smaller.status == Status::refuted) refutation = std::move(smaller);
  }
  return refutation;
}

Answer SmtProver::decide(const Goal& goal, std::uint64_t steps) {
  steps_left_ = steps;
  Goal instances = goal;
  const std::vector<Existential> open = take_open(instances);
  Answer answer = search(instances, open);
  if (answer.status != Status::refuted) return answer;
  steps_left_ = steps;
  return shrink(std::move(answer), std::move(instances), open);
}

Answer SmtProver::attempt(const Goal& goal, std::uint64_t& steps) {
  steps_left_ = steps;
  Goal instances = goal;
  const std::vector<Existential> open = take_open(instances);
  Answer answer = search(instances, open);
  steps = steps_left_;
  return answer;
}

Script SmtProver::script_for(const Goal& goal, std::uint64_t steps) {
  steps_left_ = steps;
  Goal instances = goal;
  const std::vector<Existential> open = take_open(instances);
  const NegatedGoal plain = SmtWriter(terms_).negated_goal(goal);
  if (open.empty() && is_linear(plain)) return {plain.commands};
  used_polynomials_ = false;
  if (search(instances, open).status != Status::proved) return {plain.commands, Meaning::whole, false};
  return {with_facts(SmtWriter(terms_).negated_goal(instances)),
          used_polynomials_ ? Meaning::polynomial : Meaning::facts, true, !open.empty()};
}

}  // namespace backsolve::proof
