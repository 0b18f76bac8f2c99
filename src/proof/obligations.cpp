#include "proof/obligations.hpp"

#include <algorithm>
#include <utility>

#include "proof/decide/algebra.hpp"

namespace backsolve::proof {

using ir::Term;
using MoveTest = std::function<Term(const ProofMove&)>;

namespace {

Term any_move(const ProofMove& /*move*/) { return ir::one; }

class ObligationBuilder {
 public:
  explicit ObligationBuilder(Play& play)
      : play_(play),
        terms_(play.terms()),
        certificate_(play.certificate),
        smaller_(terms_.variable("smaller", {.low = 0})) {
    // A sum is won by the Grundy values of its parts, so outcomes are enough only if they are those values.
    is_outcome_ = certificate_.quantity == Quantity::outcome;
    is_grundy_ = certificate_.quantity == Quantity::grundy || (is_outcome_ && play.model.rules->has_parts);
    value_ =
        is_outcome_ ? terms_.select(play.model.turn, certificate_.wins[1], certificate_.wins[0]) : certificate_.value;
  }

  std::vector<Obligation> build() {
    for (const Side& side : play_.sides) {
      add_invariant(side);
      add_errors(side);
      add_consistency(side);
      if (certificate_.quantity == Quantity::canonical) {
        add_number(side);
        continue;
      }
      const Term moves_checked = is_grundy_ ? add_grundy(side) : is_outcome_ ? add_outcome(side) : add_score(side);
      add_endings(side, moves_checked);
    }
    std::stable_sort(obligations_.begin(), obligations_.end(), [](const Obligation& left, const Obligation& right) {
      return left.requirement < right.requirement;
    });
    return std::move(obligations_);
  }

 private:
  void never(const Side& side, Requirement requirement, std::string_view meaning, Term premise) {
    add_obligation(obligations_, {requirement, meaning, &side, {.premise = premise}});
  }

  void no_move(const Side& side, Requirement requirement, std::string_view meaning, Term premise, const MoveTest& bad) {
    add_obligation(obligations_, forbid(play_, {requirement, meaning, &side, {.premise = premise}}, side.moves, bad));
  }

  // Where the premise holds, a move is good, unless there is none at all and the formula agrees with that ending.
  void some_move(const Side& side, std::string_view meaning, Term premise, const MoveTest& good) {
    const Term agrees = agrees_with_ending(side, true);
    const std::vector<Existential> wanted = moves_where(play_, side, good);
    const Term must_move = conjunction(terms_, {side.running, premise, terms_.negation(agrees)});
    add_obligation(obligations_, {Requirement::keeping, meaning, &side, {.premise = must_move, .wanted = wanted}});
    const Goal if_any{conjunction(terms_, {side.running, premise, agrees}), moves_where(play_, side, any_move), wanted};
    add_obligation(obligations_, {Requirement::keeping, meaning, &side, if_any});
  }

  void add_invariant(const Side& side) {
    const Term fails = terms_.negation(certificate_.invariant);
    never(side, Requirement::start, "The invariant holds at every start.",
          play_.at(side, conjunction(terms_, {play_.legal, certificate_.start, fails})));
    no_move(side, Requirement::invariant, "The invariant survives every move.", side.running,
            [&](const ProofMove& move) {
              Term broken = ir::zero;
              for (const MoveTarget& target : move.targets) {
                broken = terms_.either(broken, terms_.both(target.when, play_.at(target, fails)));
              }
              return broken;
            });
  }

  void add_errors(const Side& side) {
    const ir::Model& model = play_.model;
    Term in_endings = ir::zero;
    for (auto ending = model.endings.rbegin(); ending != model.endings.rend(); ++ending) {
      in_endings = terms_.either(ending->faults.error, terms_.both(terms_.negation(ending->condition), in_endings));
    }
    const Term unsettled = terms_.negation(side.settled);
    const Term in_rules =
        terms_.either(terms_.either(play_.at(side, in_endings, false), play_.at(side, in_endings, true)),
                      terms_.both(unsettled, play_.at(side, model.mover.faults.error)));
    never(side, Requirement::no_error, "Finding the ending and the mover raises no error.",
          terms_.both(side.covered, in_rules));
    never(side, Requirement::no_error, "The formula raises no error.",
          terms_.both(side.covered, play_.at(side, certificate_.error)));
    const Obligation safe{
        Requirement::no_error, "No move raises an error.", &side, {terms_.both(side.covered, unsettled)}};
    add_obligation(obligations_, forbid(play_, safe, side.faults, any_move));
  }

  void add_consistency(const Side& side) {
    const auto [first, second] = certificate_.wins;
    const auto rule_out = [&](std::string_view meaning, Term condition) {
      never(side, Requirement::consistent, meaning, terms_.both(side.covered, play_.at(side, condition)));
    };
    if (is_outcome_) rule_out("The players do not both win.", terms_.both(first, second));
    if (is_outcome_ && is_grundy_) rule_out("One player wins.", terms_.negation(terms_.either(first, second)));
    if (is_grundy_) rule_out("No Grundy value is negative.", terms_.less(value_, ir::zero));
  }

  Term agrees_with(const ir::Ending& ending) {
    if (is_grundy_) return terms_.equal(value_, ir::zero);
    if (!is_outcome_) return terms_.equal(value_, ending.value);
    const auto [first, second] = certificate_.wins;
    if (ending.verdict == lang::Verdict::draw) return terms_.negation(terms_.either(first, second));
    return terms_.select(terms_.truth(ending.value), second, first);
  }

  // Whether an ending holds, and the formula agrees with the first that does.
  Term agrees_with_ending(const Side& side, bool stuck) {
    Term agrees = ir::zero;
    for (auto ending = play_.model.endings.rbegin(); ending != play_.model.endings.rend(); ++ending) {
      agrees = terms_.select(terms_.truth(ending->condition), agrees_with(*ending), agrees);
    }
    return play_.at(side, agrees, stuck);
  }

  // `moves_checked` is where `some_move` has been asked for, which covers having none.
  void add_endings(const Side& side, Term moves_checked) {
    const Term wrong_if_stuck = terms_.negation(agrees_with_ending(side, true));
    const Term wrong_if_free = terms_.negation(agrees_with_ending(side, false));
    const Term unsettled = terms_.both(side.covered, terms_.negation(side.settled));
    never(side, Requirement::ending, "The formula agrees with the endings.",
          conjunction(terms_, {side.covered, side.settled, wrong_if_stuck}));
    const std::vector<Existential> moves = moves_where(play_, side, any_move);
    add_obligation(obligations_, {Requirement::ending,
                                  "The formula agrees with an ending that holds although there is a move.",
                                  &side,
                                  {conjunction(terms_, {unsettled, side.ended, wrong_if_free}), moves, {}}});
    const Term unchecked = terms_.either(side.ended, terms_.negation(moves_checked));
    add_obligation(obligations_,
                   {Requirement::ending,
                    "Where there is no move, the formula agrees with the ending.",
                    &side,
                    {.premise = conjunction(terms_, {unsettled, unchecked, wrong_if_stuck}), .wanted = moves}});
  }

  // The mover is sure of a result exactly when some move keeps it so: that for a win, and for a win or a draw.
  Term add_outcome(const Side& side) {
    const auto mover = static_cast<std::size_t>(side.mover);
    const Term survives = terms_.negation(certificate_.wins[1 - mover]);
    for (const Term result : {certificate_.wins[mover], survives}) {
      const Term here = play_.at(side, result);
      const MoveTest keeps = [&](const ProofMove& move) { return play_.at(move.targets[0], result); };
      no_move(side, Requirement::no_escape, "No move does better for the mover than the formula says.",
              terms_.both(side.running, terms_.negation(here)), keeps);
      some_move(side, "Some move keeps the result that the formula promises the mover.", here, keeps);
    }
    return play_.at(side, survives);
  }

  Term value_of_parts(const ProofMove& move, ir::Op join) {
    Term sum = ir::zero;
    for (const MoveTarget& target : move.targets) {
      sum = terms_.make(join, sum, terms_.select(target.when, play_.at(target, value_), ir::zero));
    }
    return sum;
  }

  // The simplicity rule: a number is the value if it lies strictly between the players' options and its own options do
  // not. Those of a fraction are one lowest bit away. An integer has one, which is 1 nearer to 0, and 0 has none.
  void add_number(const Side& side) {
    const Term sign = terms_.constant(side.mover == Player::first ? 1 : -1);
    const Term here = terms_.multiply(value_, sign);
    const auto loss = [&](const ProofMove& move) {
      return terms_.subtract(here, terms_.multiply(value_of_parts(move, ir::Op::add), sign));
    };
    Term step = terms_.constant(certificate_.denominator);
    Term has_option = terms_.less(ir::zero, here);
    for (Int bit = certificate_.denominator / 2; bit > 0; bit /= 2) {
      const Term is_finer = terms_.truth(terms_.make(ir::Op::modulo, value_, terms_.constant(2 * bit)));
      step = terms_.select(is_finer, terms_.constant(bit), step);
      has_option = terms_.either(has_option, is_finer);
    }
    never(side, Requirement::ending, "Where an ending holds, the number has no option for the mover.",
          conjunction(terms_, {side.covered, side.ended, has_option}));
    no_move(side, Requirement::no_escape, "Every move leaves a number that is worse for the mover.", side.running,
            [&](const ProofMove& move) { return terms_.less_equal(loss(move), ir::zero); });
    const MoveTest is_as_good = [&](const ProofMove& move) { return terms_.less_equal(loss(move), step); };
    add_obligation(obligations_, {Requirement::keeping,
                                  "Some move is as good as the number's own option, so no simpler number fits.",
                                  &side,
                                  {.premise = terms_.both(side.running, has_option),
                                   .wanted = moves_where(play_, side, is_as_good)}});
  }

  Term add_grundy(const Side& side) {
    const Term here = play_.at(side, value_);
    const auto reaches = [&](Term value) -> MoveTest {
      return
          [this, value](const ProofMove& move) { return terms_.equal(value_of_parts(move, ir::Op::bit_xor), value); };
    };
    no_move(side, Requirement::no_escape, "No move keeps the Grundy value.", side.running, reaches(here));
    const Term smaller = terms_.range(here).high <= 1 ? ir::zero : smaller_;
    some_move(side, "Some move reaches each smaller Grundy value.", terms_.less(smaller, here), reaches(smaller));
    return terms_.less(ir::zero, here);
  }

  Term add_score(const Side& side) {
    const Term here = play_.at(side, value_);
    const auto score = [&](const ProofMove& move) { return terms_.add(move.gain, play_.at(move.targets[0], value_)); };
    no_move(side, Requirement::no_escape, "No move scores better for the mover than the formula says.", side.running,
            [&](const ProofMove& move) {
              return side.mover == Player::first ? terms_.less(here, score(move)) : terms_.less(score(move), here);
            });
    some_move(side, "Some move scores what the formula says.", ir::one,
              [&](const ProofMove& move) { return terms_.equal(score(move), here); });
    return ir::one;
  }

  Play& play_;
  ir::Terms& terms_;
  const Certificate& certificate_;
  Term smaller_;
  bool is_grundy_ = false;
  bool is_outcome_ = false;
  Term value_ = ir::zero;
  std::vector<Obligation> obligations_;
};

}  // namespace

Obligation forbid(Play& play, Obligation obligation, const std::vector<ProofMove>& moves, const MoveTest& bad) {
  obligation.goal.given.clear();
  for (const ProofMove& move : moves) {
    Existential choice{move.offer.binders, play.terms().both(move.offer.condition, bad(move))};
    if (choice.condition == ir::zero) continue;
    if (!obligation.goal.given.empty() && obligation.goal.given.back() == choice) continue;
    obligation.goal.given.push_back(std::move(choice));
    obligation.forbidden_moves.push_back(&move);
  }
  return obligation;
}

std::vector<Existential> moves_where(Play& play, const Side& side, const MoveTest& good) {
  return forbid(play, {}, side.moves, good).goal.given;
}

void add_obligation(std::vector<Obligation>& obligations, Obligation obligation) {
  const auto is_same = [&](const Obligation& known) {
    return obligation.goal.is_plain() ? known.meaning == obligation.meaning : known.goal == obligation.goal;
  };
  if (std::none_of(obligations.begin(), obligations.end(), is_same)) obligations.push_back(std::move(obligation));
}

std::vector<Obligation> obligations_of(Play& play) { return ObligationBuilder(play).build(); }

}  // namespace backsolve::proof
