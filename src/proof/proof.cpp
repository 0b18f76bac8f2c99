#include "proof/proof.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "backsolve/error.hpp"
#include "base/text.hpp"
#include "eval/value_domain.hpp"
#include "ir/algebra.hpp"
#include "proof/attempt.hpp"
#include "proof/decide/abstraction.hpp"
#include "proof/decide/quadratic.hpp"
#include "proof/termination.hpp"

namespace backsolve::proof {
namespace {

// Why the game has no such quantity to prove, if that is so.
std::optional<std::string> objection_to(const lang::Rules& rules, Quantity quantity) {
  const eval::ValueDomain& domain = eval::working_domain(rules, quantity);
  if (quantity == Quantity::canonical) {
    return rules.no_canonical ? std::optional<std::string>("the game has no canonical forms") : std::nullopt;
  }
  if (!domain.is_among({&eval::outcomes, &eval::grundy_values, &eval::scores}))
    return std::string(domain.noun) + " has no proofs";
  if (rules.scored && quantity != Quantity::score) return "a scored game is proved by its score";
  if (!rules.scored && quantity == Quantity::score) return "the game has no score";
  if (quantity == Quantity::grundy && rules.no_grundy) return "the game has no Grundy values";
  return std::nullopt;
}

// A binder or `stuck` in a certificate would be captured by the obligations that bind it.
bool reads_only_positions(const ir::Model& model, const Certificate& certificate) {
  std::vector<ir::Term> roots{certificate.start,   certificate.invariant, certificate.wins[0],
                              certificate.wins[1], certificate.value,     certificate.error};
  roots.insert(roots.end(), certificate.ranking.begin(), certificate.ranking.end());
  std::vector<ir::Term> variables = ir::variables_in(model.terms, roots);
  for (const ir::Term parameter : model.parameters) std::erase(variables, parameter);
  return variables.empty() || variables.back() <= model.turn;
}

// A canonical form belongs to a position, whoever is to move.
bool is_about_numbers(const ir::Model& model, const Certificate& certificate) {
  const auto reads_turn = [&](ir::Term term) { return ir::depends_on(model.terms, term, model.turn); };
  return certificate.denominator > 0 && std::has_single_bit(static_cast<std::uint64_t>(certificate.denominator)) &&
         std::ranges::none_of(std::array{certificate.invariant, certificate.value, certificate.error}, reads_turn);
}

std::string failure_of(Requirement requirement) {
  switch (requirement) {
    case Requirement::start:
      return "the invariant fails at a start";
    case Requirement::invariant:
      return "a move breaks the invariant";
    case Requirement::no_error:
      return "the rules or the formula raise an error";
    case Requirement::consistent:
      return "the formula gives no possible value";
    case Requirement::ending:
      return "the formula disagrees with an ending";
    case Requirement::no_escape:
      return "a move contradicts the formula";
    case Requirement::keeping:
      return "no move bears the formula out";
    case Requirement::termination:
      return "play goes on for ever";
    case Requirement::statement:
      break;
  }
  return "the statement fails";
}

Result unsettled(Requirement requirement) {
  return {.requirement = requirement, .reason = "it could not be ruled out that " + failure_of(requirement)};
}

// What in a goal no method decides outright.
std::vector<std::string> obstacles_in(const ir::Terms& terms, const Goal& goal) {
  std::vector<std::string> obstacles;
  const auto add = [&](const std::string& obstacle) {
    if (std::ranges::count(obstacles, obstacle) == 0) obstacles.push_back(obstacle);
  };
  for (const ir::Term term : ir::reachable(terms, conditions_in(goal))) {
    const ir::Op op = terms[term].op;
    const bool is_beatty = op == ir::Op::isqrt && system_for(terms, {&term, 1}) != binary_system;
    if (op == ir::Op::is_prime || op == ir::Op::gcd || op == ir::Op::power || (op == ir::Op::isqrt && !is_beatty)) {
      add("`" + std::string(about(op).name) + "`");
    }
  }
  for (const ir::Term atom : atoms_in(terms, conditions_in(goal))) {
    add(terms[atom].op == ir::Op::multiply ? "products of variables" : "division by a variable");
  }
  return obstacles;
}

Result unsettled(const ir::Terms& terms, const Obligation& obligation) {
  Result result = unsettled(obligation.requirement);
  const std::vector<std::string> obstacles = obstacles_in(terms, obligation.goal);
  if (!obstacles.empty()) result.reason += ", since the prover knows too little of " + join(obstacles, " and ");
  return result;
}

Result refutation(const ir::Model& model, const Obligation& obligation, Assignment point) {
  point[model.terms.variable_index(model.turn)] = *model.terms.constant_of(obligation.side->turn);
  return {Status::refuted, obligation.requirement, std::move(point), failure_of(obligation.requirement)};
}

// Every obligation gets a brief try before any gets a long one, since one counterexample ends the work.
Result settle(Attempt& attempt, Effort effort) {
  attempt.obligations = obligations_of(attempt.play);
  std::vector<const Obligation*> open;
  for (const Obligation& obligation : attempt.obligations) open.push_back(&obligation);
  for (const Effort level : levels_up_to(effort)) {
    for (const Obligation* obligation : std::exchange(open, {})) {
      Answer answer = attempt.decider.attempt(obligation->goal, level);
      if (answer.status == Status::refuted) return refutation(attempt.play.model, *obligation, std::move(answer.point));
      if (answer.status == Status::proved) continue;
      if (level == effort && level != Effort::brief) return unsettled(attempt.play.terms(), *obligation);
      open.push_back(obligation);
    }
  }
  if (!open.empty()) return unsettled(attempt.play.terms(), *open[0]);

  std::optional<Termination> termination = prove_termination(attempt.play, attempt.decider, effort);
  if (!termination) return unsettled(Requirement::termination);
  attempt.obligations.insert(attempt.obligations.end(), termination->obligations.begin(),
                             termination->obligations.end());
  return {.status = Status::proved, .descent = std::move(termination->descent)};
}

}  // namespace

Attempt::Attempt(const ir::Model& model, const Certificate& certificate, Budget& budget, Effort effort)
    : play(model, certificate, budget), decider(play.terms(), budget) {
  if (std::optional<std::string> objection = objection_to(*model.rules, certificate.quantity)) {
    result.reason = std::move(*objection);
    return;
  }
  if (!reads_only_positions(model, certificate)) {
    throw Error(Fault::system, "a certificate reads something other than the position and the parameters");
  }
  if (certificate.quantity == Quantity::canonical && !is_about_numbers(model, certificate)) {
    result.reason = "a canonical form does not depend on who is to move";
    return;
  }
  result = settle(*this, effort);
  if (result.counterexample) result.counterexample->resize(model.terms.variables().size());
  const bool is_of_values = result.requirement == Requirement::no_escape || result.requirement == Requirement::keeping;
  if (result.status == Status::refuted && is_of_values && model.rules->has_parts &&
      certificate.quantity == Quantity::outcome) {
    result = {.requirement = result.requirement, .reason = "a game with `part` needs a formula for its Grundy values"};
  }
  budget.check();
}

std::array<ir::Term, 2> wins_by_mover(ir::Model& model, ir::Term mover_wins) {
  ir::Terms& terms = model.terms;
  const ir::Term second_moves = terms.truth(model.mover.value);
  const ir::Term wins = terms.truth(mover_wins);
  const ir::Term first_wins = terms.select(second_moves, terms.negation(wins), wins);
  return {first_wins, terms.negation(first_wins)};
}

Result prove(const ir::Model& model, const Certificate& certificate, Budget& budget, Effort effort) {
  return Attempt(model, certificate, budget, effort).result;
}

Result decide(const ir::Terms& terms, ir::Term statement, Budget& budget, Effort effort) {
  ir::Terms scratch = terms;
  Answer answer = Decider(scratch, budget)
                      .decide({.premise = scratch.negation(without_quadratic_forms(scratch, statement))}, effort);
  budget.check();
  if (answer.status == Status::proved) return {.status = Status::proved};
  if (answer.status == Status::unknown) return unsettled(Requirement::statement);
  return {Status::refuted, Requirement::statement, std::move(answer.point), failure_of(Requirement::statement)};
}

bool always_ends(const ir::Model& model, ir::Term invariant, Budget& budget, Effort effort) {
  Play play(model, {.invariant = invariant}, budget);
  Decider decider(play.terms(), budget);
  const bool ends = prove_measure(play, decider, effort).has_value();
  budget.check();
  return ends;
}

// The number changes whenever a proof that was accepted might no longer be.
std::string version() { return "prover 1, Z3 " + z3_version(); }

}  // namespace backsolve::proof
