#include "proof/play.hpp"

#include <algorithm>

#include "ir/algebra.hpp"
#include "ir/intervals.hpp"
#include "proof/decide/algebra.hpp"
#include "proof/decide/quadratic.hpp"
#include "proof/decide/regular.hpp"
#include "proof/thresholds.hpp"

namespace backsolve::proof {

using ir::Term;

namespace {

// Moves the bounds that every legal position keeps to into the ranges of its variables, so that a small cell can be
// tabulated.
void narrow_by_legality(ir::Model& model) {
  for (const Term conjunct : ir::conjuncts(model.terms, model.legal.value)) {
    const std::optional<ir::Linear> form = ir::as_inequality(model.terms, conjunct);
    if (!form || form->summands.size() != 1 || !ir::is_affine(model.terms, *form)) continue;
    const auto [variable, coefficient] = form->summands[0];
    if (variable == model.turn || form->constant == ir::least_int) continue;
    ir::Interval range = model.terms.range(variable);
    if (coefficient == 1) range.low = std::max(range.low, -form->constant);
    if (coefficient == -1) range.high = std::min(range.high, form->constant);
    const bool has_choices = !model.terms.variables()[model.terms.variable_index(variable)].choices.empty();
    if (range.low <= range.high && !has_choices) model.terms.narrow(variable, range);
  }
}

}  // namespace

Play::Play(const ir::Model& original, const Certificate& claimed, Budget& budget)
    : model(original), certificate(claimed), budget_(budget) {
  narrow_by_legality(model);
  for (Term* condition :
       {&certificate.start, &certificate.invariant, &certificate.wins[0], &certificate.wins[1], &certificate.error}) {
    *condition = without_quadratic_forms(terms(), terms().truth(*condition));
  }
  certificate.value = without_quadratic_forms(terms(), certificate.value);
  legal = terms().both(model.assumption,
                       terms().both(terms().negation(model.legal.faults.error), terms().truth(model.legal.value)));
  for (const ir::Cell& cell : model.cells) {
    const ir::Variable declared = terms().variables()[terms().variable_index(cell.term)];
    new_values_.push_back(terms().variable("next_" + declared.name, declared.range, declared.choices));
  }
  const std::array formula{certificate.wins[0], certificate.wins[1], certificate.value};
  has_roots_ = system_for(terms(), formula) != binary_system;
  sides = {side_of(Player::first), side_of(Player::second)};
}

Term Play::at(const Side& side, Term term) { return ir::substitute(terms(), term, model.turn, side.turn); }

Term Play::at(const Side& side, Term term, bool stuck) {
  return ir::substitute(terms(), at(side, term), model.stuck, stuck ? ir::one : ir::zero);
}

Term Play::at(const MoveTarget& target, Term term) {
  budget_.check();
  return at_position(model, target.cells, target.turn)(term);
}

Side Play::side_of(Player mover) {
  Side side{.mover = mover};
  const bool is_second = mover == Player::second;
  side.turn = is_second && !model.rules->mover ? ir::one : ir::zero;
  const Term second_moves = at(side, terms().truth(model.mover.value));
  side.covered = terms().both(at(side, terms().both(legal, certificate.invariant)),
                              is_second ? second_moves : terms().negation(second_moves));
  bool is_early = true;
  for (const ir::Ending& ending : model.endings) {
    side.ended = terms().either(side.ended, at(side, ending.condition, false));
    is_early &= !ending.reads_stuck;
    if (is_early) side.settled = side.ended;
  }
  side.running = terms().both(side.covered, terms().negation(side.ended));
  for (const ir::Transition& transition : model.transitions) {
    budget_.check();
    ProofMove fault{offer_of(side, transition, transition.faults.error)};
    if (fault.offer.condition != ir::zero) side.faults.push_back(std::move(fault));
    ProofMove move = move_of(side, transition);
    for (const Term condition : cases_of(terms(), move.offer.condition)) {
      move.offer.condition = condition;
      if (condition == ir::zero) continue;
      side.moves.push_back(move);
      if (certificate.quantity != Quantity::canonical) continue;
      // In a sum the same player may move here again, so play has to end whoever is next.
      for (MoveTarget& target : side.moves.emplace_back(move).targets) target.turn = side.turn;
    }
  }
  return side;
}

// The transition's binders, over their ranges, where the condition holds.
Existential Play::offer_of(const Side& side, const ir::Transition& transition, Term condition) {
  std::vector<Term> binders;
  for (const ir::Binder& binder : transition.binders) {
    if (terms().range(binder.variable).low > terms().range(binder.variable).high) return {{}, ir::zero};
    binders.push_back(binder.variable);
  }
  return {std::move(binders), at(side, terms().both(within_bounds(terms(), transition), condition))};
}

ProofMove Play::move_of(const Side& side, const ir::Transition& transition) {
  ProofMove move{offer_of(side, transition, transition.guard)};
  if (move.offer.condition == ir::zero) return move;
  move.gain = at(side, transition.gain);
  const auto add_target = [&](Term when, std::vector<Term> cells) {
    for (Term& cell : cells) cell = at(side, cell);
    move.targets.push_back({at(side, when), std::move(cells), at(side, transition.next_turn)});
  };
  if (transition.splits) {
    for (const ir::Part& part : transition.parts) add_target(part.when, part.cells);
    return move;
  }
  add_target(ir::one, transition.next);
  for (std::size_t binder = 0; binder < transition.binders.size(); ++binder) choose_new_value(move, binder);
  if (has_roots_) name_new_values(move);
  return move;
}

// Where a cell becomes `rest + binder` or `rest - binder`, choosing its new value is choosing the binder. The formula
// then reads one variable there, not a difference. A move that is offered leaves the cell inside its range.
void Play::choose_new_value(ProofMove& move, std::size_t binder) {
  const Term amount = move.offer.binders[binder];
  MoveTarget& target = move.targets[0];
  for (std::size_t cell = 0; cell < target.cells.size(); ++cell) {
    const std::optional<Shift> shift = as_shift(terms(), target.cells[cell], amount);
    if (!shift || ir::depends_on(terms(), shift->rest, amount)) continue;
    const Term solved = shift->solved_for(terms(), new_values_[cell]);
    ir::Substitution rebind(terms());
    rebind.set(amount, solved);
    move.offer.binders[binder] = new_values_[cell];
    move.offer.condition = terms().both(admits(terms(), amount, solved), rebind(move.offer.condition));
    move.gain = rebind(move.gain);
    target.turn = rebind(target.turn);
    for (Term& value : target.cells) value = rebind(value);
    target.cells[cell] = new_values_[cell];
    return;
  }
}

// Gives every cell that changes a binder for its new value. The formula then reads no sums, and its automaton is built
// once for all moves.
void Play::name_new_values(ProofMove& move) {
  std::vector<Term>& cells = move.targets[0].cells;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (terms()[cells[cell]].arity == 0) continue;
    move.offer.binders.push_back(new_values_[cell]);
    move.offer.condition = terms().both(move.offer.condition, terms().equal(new_values_[cell], cells[cell]));
    cells[cell] = new_values_[cell];
  }
}

}  // namespace backsolve::proof
