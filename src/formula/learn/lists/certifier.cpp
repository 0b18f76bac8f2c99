#include "formula/learn/lists/certifier.hpp"

#include <algorithm>
#include <utility>

#include "eval/interpreter.hpp"
#include "formula/learn/check/comparer.hpp"
#include "formula/learn/lists/fitting.hpp"
#include "formula/learn/lists/invariants.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

constexpr std::array<Size, 8> example_sizes{{{2, 3}, {3, 8}, {4, 2}, {4, 16}, {5, 5}, {6, 2}, {7, 9}, {8, 1}}};
constexpr int examples_a_size = 16;
constexpr int draws_a_size = 200;
constexpr std::size_t longest_play = 24;
constexpr std::size_t most_listed_moves = 400;
constexpr std::size_t starts_a_round = 350;
constexpr int most_fitting_rounds = 3;
constexpr int most_refits = 2;
constexpr std::size_t most_labelled_moves = 40;  // of a misfit
constexpr Slice::Checks effort_for_examples{2000};
constexpr Slice::Checks effort_for_labels{4000};

proof::lists::Starts starts_in(const Scope& scope) { return {scope.fixed, scope.free, scope.given}; }

proof::lists::Verdicts verdicts_of(const FormulaTree& formula) {
  return {formula.player, formula.when, formula.draw, formula.value};
}

Scope all_positions(const lang::Rules& rules, Scope scope) {
  std::erase_if(scope.free, [&](lang::Slot slot) { return slot >= rules.first_state; });
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    scope.free.push_back(slot);
    scope.fixed.values[slot].reset();
  }
  scope.given = lang::make_truth(true);
  scope.fixed.turn.reset();
  if (rules.scored) scope.quantity = Quantity::score;
  return scope;
}

FormulaTree by_turn(const lang::Rules& rules, const FormulaTree& first, const FormulaTree& second) {
  const auto either = [&](const Expr& one, const Expr& another) {
    return one == another ? one : make_operation(Op::choose, {is_turn_of(rules, Player::first), one, another});
  };
  if (first.value) return {.value = either(*first.value, *second.value)};
  FormulaTree both{first.player, either(*first.when, second.wins(first.player))};
  const Expr never = lang::make_truth(false);
  if (first.draw || second.draw) both.draw = either(first.draw.value_or(never), second.draw.value_or(never));
  return both;
}

// What a formula for all play says of the starts. Nothing where they differ in whose turn it is.
std::optional<FormulaTree> at_starts(const lang::Rules& rules, const Scope& scope, FormulaTree formula) {
  if (rules.mover || scope.is_free(lang::turn_slot)) return std::nullopt;
  formula = rewritten(std::move(formula),
                      [&](Expr part) { return with_start_values(rules, scope, rules.first_state, std::move(part)); });
  if (scope.quantity == Quantity::outcome && formula.value) formula = outcome_of_score(*formula.value);
  return as_printed(rules, std::move(formula));
}

FormulaTree without_idle_draw(FormulaTree formula) {
  if (formula.when && formula.draw == lang::make_truth(false)) formula.draw.reset();
  return formula;
}

}  // namespace

std::optional<std::string> list_proof_refusal(const Context& context, const Scope& scope) {
  return proof::lists::refusal(context.rules, starts_in(scope), context.budget);
}

Certifier::Certifier(const Context& context, const Scope& scope)
    : context_(context),
      rules_(*context.rules),
      scope_(scope),
      reached_(all_positions(rules_, scope)),
      is_alike_(!rules_.mover && treats_players_alike(rules_)) {}

// Some positions of one random game: the one after the start, its last, and others between.
std::vector<eval::Position> Certifier::play_out(const Start& start, std::size_t count) {
  eval::Interpreter interpreter(start.instance, context_.budget);
  std::vector<eval::Position> line{start.position};
  try {
    while (line.size() <= longest_play && !interpreter.ending(line.back())) {
      eval::Position next;
      std::size_t moves = 0;
      interpreter.for_each_move(line.back(), [&](const eval::Successor& successor) {
        if (random_.one_in(++moves)) next = successor.position;
        return moves < most_listed_moves;
      });
      line.push_back(std::move(next));
    }
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    line.pop_back();
  }
  if (!line.empty()) line.erase(line.begin());
  while (line.size() > count) line.erase(line.begin() + random_.between(1, std::ssize(line) - 1));
  return line;
}

void Certifier::draw_examples() {
  if (!examples_.empty()) return;
  StartSampler sampler(context_, scope_);
  for (const Size size : example_sizes) {
    within_effort(context_.budget, effort_for_examples, [&] {
      for (int draw = 0, found = 0; draw < draws_a_size && found < examples_a_size; ++draw) {
        const std::optional<Start> start = sampler.draw(size.length - 2, size);
        if (!start) continue;
        ++found;
        examples_.push_back({start->instance, start->position, true});
        givens_.push_back(start->given);
        for (eval::Position& position : play_out(*start, 4))
          examples_.push_back({start->instance, std::move(position)});
        givens_.resize(examples_.size(), start->given);
      }
    });
  }
  invariants_ = guess_invariants(context_, scope_, examples_);
  // The prover passes over an example that breaks the invariant, so each can serve the other player too.
  for (std::size_t index = examples_.size(); !rules_.mover && index-- > 0;) {
    if (!examples_[index].is_start) continue;
    proof::lists::Example mirror{examples_[index].instance, examples_[index].position};
    mirror.position.turn = other(mirror.position.turn);
    examples_.push_back(std::move(mirror));
    givens_.push_back(givens_[index]);
  }
}

// Where the players are alike, every position is taken as the first one's.
void Certifier::label(StartLabeller& labeller, eval::Given given, const eval::Position& position,
                      std::vector<Start>& rows) const {
  std::ranges::copy(position.state, given.values.begin() + rules_.first_state);
  given.turn = is_alike_ || rules_.mover ? std::nullopt : std::optional(position.turn);
  if (std::optional<Start> reached = labeller.sampler().start_at(std::move(given))) {
    labeller.add(std::move(*reached), {100}, rows);
  }
}

Certifier::ByMover Certifier::label_play(const std::vector<Start>& starts) {
  StartLabeller labeller(context_, reached_);
  std::vector<const Start*> picked;
  for (const Start& start : starts) picked.push_back(&start);
  random_.shuffle(picked);
  picked.resize(std::min(picked.size(), starts_a_round));
  std::ranges::sort(picked, [](const Start* left, const Start* right) { return is_smaller(*left, *right); });
  std::vector<Start> labelled;
  within_effort(context_.budget, effort_for_labels, [&] {
    for (const Start* start : picked) {
      std::vector<eval::Position> positions = play_out(*start, 4);
      positions.push_back(start->position);
      for (const eval::Position& position : positions) label(labeller, start->given, position, labelled);
    }
  });
  return by_mover(labelled);
}

// Where a step of the proof is false, the formula is wrong at the position or one move on.
Certifier::ByMover Certifier::label_around(std::size_t example) {
  StartLabeller labeller(context_, reached_);
  std::vector<eval::Position> positions{examples_[example].position};
  eval::Interpreter interpreter(examples_[example].instance, context_.budget);
  if (!interpreter.ending(positions[0])) {
    interpreter.for_each_move(examples_[example].position, [&](const eval::Successor& successor) {
      positions.push_back(successor.position);
      return positions.size() <= most_labelled_moves;
    });
  }
  std::vector<Start> labelled;
  for (const eval::Position& position : positions) label(labeller, givens_[example], position, labelled);
  return by_mover(labelled);
}

Certifier::ByMover Certifier::by_mover(const std::vector<Start>& labelled) const {
  ByMover rows;
  for (const Start& row : labelled) {
    eval::Interpreter interpreter(row.instance, context_.budget);
    const bool has_mover = !rules_.mover || !interpreter.ending(row.position);
    for (const Player mover : {Player::first, Player::second}) {
      if (!has_mover || interpreter.mover(row.position) == mover) rows[static_cast<std::size_t>(mover)].push_back(row);
    }
  }
  return rows;
}

// Fits again for a mover whose formula the fresh labels refute.
Certifier::Fit Certifier::fit_to(const ByMover& fresh, bool may_change) {
  Fit fit = Fit::stands;
  for (std::size_t mover = 0; mover < (is_alike_ ? 1 : 2); ++mover) {
    std::optional<FormulaTree>& fitted = fitted_[mover];
    std::ranges::copy(fresh[mover], std::back_inserter(known_[mover]));
    if (known_[mover].empty()) fitted = fitted_[0];
    if (fitted && Comparer(context_, reached_.quantity, *fitted, Comparer::Kind::formula).agrees_with_all(fresh[mover]))
      continue;
    if (!may_change) return Fit::fails;
    fit = Fit::changed;
    Scope turn = reached_;
    turn.fixed.turn = static_cast<Player>(mover);
    std::ranges::sort(known_[mover], is_smaller);
    fitted = fit_formula(context_, turn, known_[mover], {}, Vocabulary::provable);
    if (!fitted) return Fit::fails;
  }
  return fit;
}

// Each round labels more.
std::optional<FormulaTree> Certifier::for_all_play(const std::vector<Start>& starts) {
  Fit fit = Fit::changed;
  for (int round = 0; fit == Fit::changed; ++round) fit = fit_to(label_play(starts), round < most_fitting_rounds);
  if (fit == Fit::fails) return std::nullopt;
  return by_turn(rules_, *fitted_[0], is_alike_ ? swapped(*fitted_[0], reached_.quantity) : *fitted_[1]);
}

// The first of the claims that follows.
std::optional<ClosedForm> Certifier::prove(const std::vector<FormulaTree>& claims, const FormulaTree& whole) {
  const std::optional<FormulaTree> printed = as_printed(rules_, whole);
  if (!printed || claims.empty() || std::ranges::count(unproved_, whole) > 0) return std::nullopt;
  unproved_.push_back(whole);
  draw_examples();
  if (examples_.empty()) return std::nullopt;
  proof::lists::Certificate certificate{starts_in(scope_), {}, reached_.quantity, verdicts_of(*printed), invariants_};
  std::ranges::transform(claims, std::back_inserter(certificate.claims), verdicts_of);
  obstacle_ = "the proof ran out of steps";
  const proof::lists::Result result = proof::lists::prove(context_.rules, certificate, examples_, context_.budget);
  obstacle_ = result.reason;
  misfit_ = result.misfit;
  if (result.derivation || result.is_claim_at_fault) unproved_.pop_back();
  if (!result.derivation) return std::nullopt;
  return ClosedForm{.scope = scope_,
                    .formula = without_idle_draw(claims[result.claim]),
                    .certificate = CertificateTree{reached_.quantity, *printed, conjoin(result.invariants)},
                    .evidence = {.status = Status::proved},
                    .list_proof = result.derivation};
}

std::optional<ClosedForm> Certifier::by_itself(const FormulaTree& formula) {
  if (!formula.value && (!formula.when || reached_.quantity != Quantity::outcome)) return std::nullopt;
  const FormulaTree plain = without_idle_draw(formula);
  if (rules_.mover || scope_.is_free(lang::turn_slot)) return prove({formula}, plain);
  if (!is_alike_) return std::nullopt;
  const FormulaTree mirror = swapped(plain, reached_.quantity);
  return prove({formula},
               scope_.turn() == Player::first ? by_turn(rules_, plain, mirror) : by_turn(rules_, mirror, plain));
}

std::optional<ClosedForm> Certifier::by_fitting(const FormulaTree& formula, bool is_claim,
                                                const std::vector<Start>& starts) {
  const bool has_kind = formula.value || (formula.when && reached_.quantity == Quantity::outcome);
  if (has_kind && has_provable_words(formula)) {
    fitted_.fill(without_idle_draw(formula));
    const auto waiting = static_cast<std::size_t>(other(scope_.turn()));
    if (!rules_.mover && !scope_.is_free(lang::turn_slot)) fitted_[waiting] = swapped(*fitted_[0], reached_.quantity);
  }
  known_ = {};
  const auto refused = proof::lists::refusal(context_.rules, starts_in(scope_), context_.budget, formula.parts());
  const std::string earlier =
      std::exchange(obstacle_, refused ? *refused + ", and nothing else fits the positions that play reaches"
                                       : "nothing that can be proved fits the positions that play reaches");
  for (int misfits = 0;; ++misfits) {
    const std::optional<FormulaTree> whole = for_all_play(starts);
    if (!whole) return std::nullopt;
    if (misfits == 0 && !earlier.empty()) obstacle_ = earlier;  // the same formula is not tried again
    std::optional<ClosedForm> form = prove(is_claim ? std::vector{formula} : claims_for(formula), *whole);
    if (form || !misfit_ || misfits == most_refits) return form;
    if (fit_to(label_around(*std::exchange(misfit_, {})), true) != Fit::changed) return std::nullopt;
  }
}

std::vector<FormulaTree> Certifier::claims_for(const FormulaTree& formula) const {
  std::vector<FormulaTree> claims;
  if (has_provable_words(formula)) claims.push_back(formula);
  const bool is_mirrored = is_alike_ && scope_.turn() == Player::second;
  const std::optional<FormulaTree> own = at_starts(
      rules_, scope_,
      is_mirrored ? swapped(*fitted_[0], reached_.quantity) : *fitted_[static_cast<std::size_t>(scope_.turn())]);
  if (own && std::ranges::count(claims, as_claim(*own)) == 0) claims.push_back(as_claim(*own));
  return claims;
}

}  // namespace backsolve::formula
