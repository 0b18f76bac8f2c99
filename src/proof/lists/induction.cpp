// The steps of the induction on play, for each player to move.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "lang/build.hpp"
#include "print/printer.hpp"
#include "proof/lists/derivation.hpp"
#include "proof/lists/guess/choices.hpp"
#include "proof/lists/guess/measures.hpp"

namespace backsolve::proof::lists {
namespace {

using lang::Expr;

constexpr int most_measures = 2;
constexpr std::array<std::size_t, 2> most_rules{6, 2};  // for choosing a move: at first, and more if those fail

// The value of a position for one player: his score or its Grundy value; or whether he wins, and whether he does not
// lose.
struct Valuation {
  std::vector<Term> parts;
  Term fault = ir::zero;
};

struct Unproved {
  std::string reason;
  bool is_claim_at_fault = false;
  std::optional<std::size_t> misfit;
};

class Induction {
 public:
  Induction(const std::shared_ptr<const lang::Rules>& rules, const Certificate& certificate, Budget& budget)
      : rules_(*rules),
        certificate_(certificate),
        budget_(budget),
        theory_(budget),
        terms_(theory_.terms),
        game_(rules, certificate.starts, theory_, budget),
        evaluate_(theory_, budget),
        deriver_(theory_, evaluate_, budget),
        sides_{{game_, Player::first}, {game_, Player::second}},
        invariants_(certificate.invariants) {}

  Result run(const std::vector<Example>& examples) {
    const Quantity quantity = certificate_.quantity;
    const bool is_outcome = quantity == Quantity::outcome;
    if (rules_.scored != (quantity == Quantity::score) || (is_grundy() && rules_.no_grundy) ||
        (!is_outcome && !is_grundy() && !rules_.scored) ||
        (is_outcome &&
         std::ranges::any_of(certificate_.claims, [](const Verdicts& it) { return it.value.has_value(); }))) {
      throw Unproved{"the formula is of the wrong kind of value"};
    }
    for (Side& side : sides_) side.add_examples(game_, theory_, examples, budget_);
    keep_invariants();
    for (const Side& side : sides_) show_no_escape(side);
    for (const Side& side : sides_) show_no_error(side);
    const std::string measure = show_termination();
    for (const Side& side : sides_) is_grundy() ? show_smaller_values(side) : show_keeping(side);
    const std::size_t claim = show_some_claim();
    return {std::make_shared<const Derivation>(std::move(deriver_).finish(summary(measure))), invariants_, claim};
  }

 private:
  bool is_grundy() const { return certificate_.quantity == Quantity::grundy; }
  std::string said(const Side& side, std::string_view meaning) const {
    return fmt::format("{} to move. {}", rules_.name_of(win_for(side.mover)), meaning);
  }

  void require(const Lemma& lemma, const std::vector<Point>& points, const std::string& failure) {
    if (deriver_.show(lemma, points)) return;
    const Point* misfit = deriver_.counterexample(lemma, points);
    throw Unproved{explained(failure), false, misfit != nullptr ? std::optional(misfit->example) : std::nullopt};
  }

  std::string explained(std::string_view failure) const { return fmt::format("{} ({})", failure, deriver_.obstacle()); }

  // Invariants

  // Where the position is legal, these are all that is assumed of it.
  Term premise_of(const Side& side) {
    Term premise = side.is_legal;
    for (const Expr& invariant : invariants_)
      premise = terms_.both(premise, game_.truth(invariant, side.position).value);
    return premise;
  }

  Term looks_at_moves(const Side& side) { return terms_.both(premise_of(side), terms_.negation(side.early.holds)); }

  Term is_played(const Side& side, const Step& step) {
    return terms_.both(looks_at_moves(side), terms_.both(step.offered, terms_.negation(side.with_moves.holds)));
  }

  Term all_hold(std::span<const Expr> conditions, const Position& position) {
    Term hold = ir::one;
    for (const Expr& condition : conditions) {
      const Checked checked = game_.truth(condition, position);
      hold = terms_.both(hold, terms_.both(checked.value, terms_.negation(checked.fault)));
    }
    return hold;
  }

  bool are_kept(std::span<const Expr> conditions) {
    std::vector<std::pair<Lemma, const std::vector<Point>*>> lemmas;
    for (const Side& side : sides_) {
      lemmas.push_back(
          {{said(side, "The invariant holds at every start."), side.is_start, all_hold(conditions, side.start)},
           &side.start_points});
      for (const Step& step : side.steps) {
        const std::string meaning = fmt::format("`{}` keeps the invariant.", rules_.moves[step.move].name);
        lemmas.push_back({{said(side, meaning), is_played(side, step), all_hold(conditions, step.after)},
                          &side.step_points[step.move]});
      }
    }
    return std::ranges::none_of(lemmas,
                                [&](auto& it) { return deriver_.counterexample(it.first, *it.second) != nullptr; }) &&
           std::ranges::all_of(lemmas, [&](auto& it) { return deriver_.show(it.first, *it.second); });
  }

  bool can_state(const Expr& condition) {
    try {
      for (const Side& side : sides_) {
        game_.truth(condition, side.position);
        game_.truth(condition, side.start);
        for (const Step& step : side.steps) game_.truth(condition, step.after);
      }
    } catch (const Unsupported&) {
      return false;
    }
    return true;
  }

  // Drops guesses until each that is left follows from them all.
  void keep_invariants() {
    std::erase_if(invariants_, [&](const Expr& it) { return !can_state(it); });
    for (std::size_t count = SIZE_MAX; count != invariants_.size();) {
      count = invariants_.size();
      deriver_.forget_after(0);
      for (std::size_t i = count; i-- > 0;) {
        if (!are_kept({&invariants_[i], 1})) invariants_.erase(invariants_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
  }

  // Values

  Valuation valuation_of(const Position& position, Player player) {
    const Verdicts& formula = certificate_.formula;
    if (certificate_.quantity != Quantity::outcome) {
      const Checked value = game_.number(formula.value.value(), position);
      return {{rules_.scored ? signed_for(player, value.value) : value.value}, value.fault};
    }
    const Checked wins = game_.truth(formula.when.value(), position);
    const Checked draws = formula.draw ? game_.truth(*formula.draw, position) : Checked{};
    const Term survives = terms_.either(wins.value, draws.value);
    const Term fault = terms_.either(wins.fault, terms_.both(terms_.negation(wins.value), draws.fault));
    if (player == formula.player) return {{wins.value, survives}, fault};
    return {{terms_.negation(survives), terms_.negation(wins.value)}, fault};
  }

  Valuation valuation_of(const Ending& ending, Player player) {
    if (certificate_.quantity != Quantity::outcome) return {{signed_for(player, ending.payoff)}};
    const auto wins = [&](Player it) { return terms_.equal(ending.winner, terms_.constant(static_cast<Int>(it))); };
    return {{wins(player), terms_.negation(wins(other(player)))}};
  }

  // Each turn is taken apart, so that the terms of players who are alike come out the same.
  Valuation valuation_of(const Step& step, Player player) {
    Position after = step.after;
    const Term turn = std::exchange(after.turn, terms_.constant(terms_.range(after.turn).low));
    Valuation valuation = valuation_of(after, player);
    if (turn != after.turn) {
      after.turn = ir::one;
      const Valuation second = valuation_of(after, player);
      for (std::size_t i = 0; i < valuation.parts.size(); ++i)
        valuation.parts[i] = terms_.select(turn, second.parts[i], valuation.parts[i]);
    }
    if (rules_.scored) valuation.parts[0] = terms_.add(valuation.parts[0], step.gain);
    return valuation;
  }

  Term signed_for(Player player, Term score) {
    return player == Player::first ? score : terms_.subtract(ir::zero, score);
  }

  Term at_most(const Valuation& left, const Valuation& right) {
    if (left.parts.size() == 1) return terms_.less_equal(left.parts[0], right.parts[0]);
    const Term by_win = implication(terms_, left.parts[0], right.parts[0]);
    return terms_.both(by_win, implication(terms_, left.parts[1], right.parts[1]));
  }

  Term same(const Valuation& left, const Valuation& right) {
    if (left.parts.size() == 1) return terms_.equal(left.parts[0], right.parts[0]);
    const Term is_no_more = at_most(left, right);
    return terms_.both(is_no_more, at_most(right, left));
  }

  // The steps

  void show_no_error(const Side& side) {
    const std::string failure = "the rules or the formula may raise an error";
    const Valuation valuation = valuation_of(side.position, side.mover);
    const Term late =
        terms_.either(side.position.turn_fault, terms_.either(side.with_moves.fault, side.without_moves.fault));
    const Term fault = terms_.either(valuation.fault, terms_.select(side.early.holds, side.early.fault, late));
    require({said(side, "No ending raises an error, nor does the formula."), premise_of(side), terms_.negation(fault)},
            side.points, failure);
    for (const Step& step : side.steps) {
      const std::string meaning = fmt::format("`{}` raises no error.", rules_.moves[step.move].name);
      require({said(side, meaning), looks_at_moves(side), terms_.negation(step.fault)}, side.step_points[step.move],
              failure);
    }
  }

  void show_no_escape(const Side& side) {
    const Valuation valuation = valuation_of(side.position, side.mover);
    require({said(side, "The formula agrees with the endings that do not read `stuck`."),
             terms_.both(premise_of(side), side.early.holds), same(valuation, valuation_of(side.early, side.mover))},
            side.points, "it was not shown to agree with the endings");
    for (const Step& step : side.steps) {
      const std::string& name = rules_.moves[step.move].name;
      const Term has_ended = terms_.both(looks_at_moves(side), terms_.both(step.offered, side.with_moves.holds));
      require({said(side, fmt::format("The formula agrees with the other endings where `{}` is offered.", name)),
               has_ended, same(valuation, valuation_of(side.with_moves, side.mover))},
              side.step_points[step.move], "it was not shown to agree with the endings");
      const Valuation next = valuation_of(step, side.mover);
      const std::string meaning =
          is_grundy() ? "`" + name + "` changes the value." : "`" + name + "` does no better than the formula says.";
      require({said(side, meaning), is_played(side, step),
               is_grundy() ? terms_.negation(same(next, valuation)) : at_most(next, valuation)},
              side.step_points[step.move], fmt::format("it was not shown that `{}` does no better than it says", name));
    }
  }

  bool is_lowered(const std::vector<Expr>& measure, const Side& side, const Step& step) {
    Term falls = ir::zero;
    for (auto part = measure.rbegin(); part != measure.rend(); ++part) {
      const Checked before = game_.number(*part, side.position);
      const Checked after = game_.number(*part, step.after);
      falls = lowered_measure(terms_, before.value, after.value, lowest_measure, falls);
      falls = terms_.both(falls, terms_.negation(terms_.either(before.fault, after.fault)));
    }
    const std::string meaning = fmt::format("`{}` lowers the measure.", rules_.moves[step.move].name);
    return deriver_.show({said(side, meaning), is_played(side, step), falls}, side.step_points[step.move]);
  }

  std::string show_termination() {
    const std::size_t size = deriver_.size();
    std::vector<Expr> tried;
    for (int attempt = 0; attempt < most_measures; ++attempt) {
      const std::optional<std::vector<Expr>> measure = guess_measure(game_, evaluate_, sides_, tried);
      if (!measure) break;
      const auto lowers = [&](const Side& side) {
        return std::ranges::all_of(side.steps, [&](const Step& step) { return is_lowered(*measure, side, step); });
      };
      deriver_.forget_after(size);
      if (!std::ranges::all_of(sides_, lowers)) continue;
      std::vector<std::string> parts;
      for (const Expr& part : *measure) parts.push_back(print::expression_text(rules_, part));
      return backsolve::join(parts, ", then ");
    }
    if (tried.empty()) throw Unproved{"no measure was found that every move lowers"};
    throw Unproved{explained(
        fmt::format("it was not shown that every move lowers `{}`", print::expression_text(rules_, tried.back())))};
  }

  // A move that is wanted. `premise` does not read the arguments of any step.
  struct Demand {
    std::string meaning;
    Term premise = ir::one;
    std::function<Term(const Step&)> serves;  // given that it is offered
    bool has_move = false;                    // some move is known to be offered, and may be the one
    std::vector<Promise> promises;
  };

  bool is_met_by(const Side& side, const Demand& demand, Term is_served, const std::vector<Point>& points) {
    if (!demand.has_move)
      return deriver_.show({said(side, demand.meaning), demand.premise, is_served, demand.promises}, points);
    return std::ranges::all_of(side.steps, [&](const Step& step) {
      const std::vector<Point>& moves = side.step_points[step.move];
      Lemma lemma{said(side, fmt::format("Where `{}` is offered: {}", rules_.moves[step.move].name, demand.meaning)),
                  terms_.both(demand.premise, step.offered), is_served};
      // To say what the known move leads to doubles the work, and the rules seldom need it.
      if (deriver_.show(lemma, moves)) return true;
      lemma.conclusion = terms_.either(demand.serves(step), is_served);
      return deriver_.show(lemma, moves);
    });
  }

  // Where the first rule whose move is offered always serves, each has a smaller step of its own.
  bool is_met_rule_by_rule(const Side& side, const Demand& demand, const std::vector<Step>& steps,
                           const std::vector<Point>& points) {
    std::vector<Lemma> lemmas;
    Term is_offered = ir::zero;
    for (const Step& step : steps) {
      const Term is_first = terms_.both(terms_.negation(is_offered), step.offered);
      lemmas.push_back(
          {said(side, fmt::format("Rule {} for the step that follows serves where it is the first to give a move.",
                                  lemmas.size() + 1)),
           terms_.both(demand.premise, is_first), demand.serves(step), demand.promises});
      is_offered = terms_.either(is_offered, step.offered);
    }
    return std::ranges::none_of(lemmas,
                                [&](const Lemma& it) { return deriver_.counterexample(it, points) != nullptr; }) &&
           std::ranges::all_of(lemmas, [&](const Lemma& it) { return deriver_.show(it, points); }) &&
           is_met_by(side, demand, is_offered, points);
  }

  // `points` are those of the side's scenes, perhaps with more values.
  void meet(const Side& side, const Demand& demand, const std::vector<Point>& points, std::vector<Term> targets) {
    Purpose purpose{.formula = valuation_of(side.position, side.mover).parts,
                    .promises = demand.promises,
                    .targets = std::move(targets)};
    for (const auto& [slot, unknown] : game_.unknowns) {
      std::ranges::copy(unknown.columns, std::back_inserter(purpose.lists));
      if (unknown.cells) purpose.rows.push_back(unknown.value);
    }
    const auto goal_of = [&](const Step& step) { return terms_.both(step.offered, demand.serves(step)); };
    std::ranges::transform(side.steps, std::back_inserter(purpose.goals), goal_of);
    // In an impartial game both players have the same demands.
    std::vector<Term> key = purpose.goals;
    for (const Step& step : side.steps) key.push_back(demand.has_move ? step.offered : ir::one);
    key.push_back(demand.premise);
    if (demand.premise == ir::zero || !met_.insert(std::move(key)).second) return;

    MoveChooser chooser(theory_, evaluate_, side, purpose);
    for (std::size_t i = 0; i < points.size(); ++i) {
      evaluate_.move_to(points[i]);
      if (evaluate_(demand.premise) != 0 && !chooser.add_example(side.scenes[i], points[i], !demand.has_move)) {
        throw Unproved{"at some position, no move does as well as it says", false, points[i].example};
      }
    }
    Term is_served = ir::zero;
    for (const std::size_t most : most_rules) {
      const std::optional<std::vector<Choice>> choices = chooser.cover(most);
      if (!choices && is_served == ir::zero) {
        throw Unproved{"no simple rule gives a move that does as well as it says in every example"};
      }
      if (!choices) break;
      std::vector<Step> steps;
      for (const Choice& choice : *choices) steps.push_back(game_.play(side.position, choice.move, choice.arguments));
      if (is_served == ir::zero && steps.size() > 1 && is_met_rule_by_rule(side, demand, steps, points)) return;
      for (const Step& step : steps) is_served = terms_.either(is_served, goal_of(step));
      if (is_met_by(side, demand, is_served, points)) return;
    }
    throw Unproved{explained("no rule was proved to give a move that does as well as it says")};
  }

  // A condition that reads the far end of a list may need an induction on the length, by its least counterexample.
  std::vector<Promise> shortest_lists_where(Term condition) {
    std::vector<Promise> promises;
    for (const auto& [slot, unknown] : game_.unknowns) {
      const auto is_far_item = [&](Term variable) {
        const Symbol* symbol = theory_.symbol_of(variable);
        return symbol != nullptr && symbol->kind == Symbol::Kind::item && !theory_.lists[symbol->list].sorting &&
               ir::depends_on(terms_, symbol->arguments[0], unknown.number);
      };
      if (!unknown.columns.empty() && terms_[unknown.number].op == Op::variable &&
          theory_.symbol_of(unknown.number) == nullptr && terms_.range(unknown.number).has_low() &&
          std::ranges::any_of(ir::variables_in(terms_, {&condition, 1}), is_far_item)) {
        promises.push_back(promise_of_shortest(theory_, condition, unknown.number));
      }
    }
    return promises;
  }

  // Where the formula differs from the ending for a player who is stuck, there must be a move. Elsewhere a move is
  // wanted only if there is one.
  void show_keeping(const Side& side) {
    const Valuation valuation = valuation_of(side.position, side.mover);
    const Term is_as_stuck = same(valuation, valuation_of(side.without_moves, side.mover));
    const Term is_lost = rules_.scored ? ir::zero : terms_.negation(valuation.parts[1]);
    const Term is_exempt = terms_.either(side.with_moves.holds, is_lost);
    const auto keeps = [&](const Step& step) {
      return terms_.either(is_exempt, at_most(valuation, valuation_of(step, side.mover)));
    };
    meet(side,
         {"Unless the formula says what being stuck would give, some move is offered and does as well as it says.",
          terms_.both(looks_at_moves(side), terms_.negation(is_as_stuck)), keeps, false,
          shortest_lists_where(terms_.negation(is_as_stuck))},
         side.points, {ir::zero, ir::one});
    meet(side,
         {"if the formula says what being stuck would give, some move does as well as it says.",
          terms_.both(looks_at_moves(side), terms_.both(is_as_stuck, terms_.negation(is_exempt))), keeps, true},
         side.points, {ir::zero, ir::one});
  }

  void show_smaller_values(const Side& side) {
    const Term value = valuation_of(side.position, side.mover).parts[0];
    require({said(side, "The value is not negative."), premise_of(side), terms_.less_equal(ir::zero, value)},
            side.points, "it was not shown that the value is not negative");
    Demand demand{"Some move reaches each smaller value.",
                  terms_.both(looks_at_moves(side), terms_.less(smaller_, value)),
                  [&](const Step& step) { return terms_.equal(valuation_of(step, side.mover).parts[0], smaller_); }};
    if (const Symbol* total = theory_.symbol_of(value);
        total != nullptr && total->kind == Symbol::Kind::total && total->op == Op::bit_xor) {
      demand.promises = {promise_to_lower(theory_, value, theory_.exclusive_or({value, smaller_}))};
    }
    std::vector<Point> points = side.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      evaluate_.move_to(side.points[i]);
      points[i].numbers[smaller_] = static_cast<Int>(i) % std::max<Int>(evaluate_(value), 1);
    }
    meet(side, demand, points, {smaller_});
  }

  std::size_t show_some_claim() {
    const std::size_t size = deriver_.size();
    for (std::size_t index = 0; index < certificate_.claims.size(); ++index) {
      deriver_.forget_after(size);
      const bool is_last = index + 1 == certificate_.claims.size();
      const auto follows = [&](const Side& side) { return shows(certificate_.claims[index], side, !is_last); };
      if (std::ranges::all_of(sides_, follows)) return index;
    }
    throw Unproved{explained("it was not shown to follow from the formula for all play"), true};
  }

  bool shows(const Verdicts& claim, const Side& side, bool is_optional) {
    const Valuation valuation = valuation_of(side.start, claim.player);
    const Term number = valuation.parts[0];
    Term wins = number;
    Term draws = terms_.both(terms_.negation(number), valuation.parts.back());
    if (rules_.scored) std::tie(wins, draws) = std::pair(terms_.less(ir::zero, number), terms_.negation(number));
    if (is_grundy())
      std::tie(wins, draws) =
          std::pair(terms_.equal(terms_.truth(number), side.mover == claim.player ? ir::one : ir::zero), ir::zero);
    Term agrees = ir::one;
    const auto compare = [&](Checked claimed, Term actual) {
      agrees = terms_.both(agrees, terms_.both(terms_.negation(claimed.fault), terms_.equal(claimed.value, actual)));
    };
    if (claim.when) compare(game_.truth(*claim.when, side.start), wins);
    if (claim.draw) compare(game_.truth(*claim.draw, side.start), draws);
    if (claim.value) compare(game_.number(*claim.value, side.start), valuation_of(side.start, Player::first).parts[0]);
    const std::string meaning = said(side, "At every start, the claim says what the formula does.");
    return deriver_.show({meaning, side.is_start, agrees, {}, is_optional}, side.start_points);
  }

  std::string summary(const std::string& measure) const {
    const Verdicts& formula = certificate_.formula;
    std::string text = fmt::format("The rules:\n\n{}\nThe certificate:\n  invariant: {}\n", rules_.source->text,
                                   print::condition_text(rules_, conjoin(invariants_)));
    if (formula.when) {
      text += fmt::format("  {} wins: {}\n", rules_.name_of(win_for(formula.player)),
                          print::condition_text(rules_, *formula.when));
    }
    if (formula.draw) text += fmt::format("  otherwise a draw: {}\n", print::condition_text(rules_, *formula.draw));
    if (formula.value) {
      text += fmt::format("  {}: {}\n", name_of(certificate_.quantity), print::expression_text(rules_, *formula.value));
    }
    return text + fmt::format("  play ends by: {}\n", measure);
  }

  const lang::Rules& rules_;
  const Certificate& certificate_;
  Budget& budget_;
  Theory theory_;
  ir::Terms& terms_;
  Game game_;
  PointEvaluator evaluate_;
  Deriver deriver_;
  std::vector<Side> sides_;
  std::vector<Expr> invariants_;
  Term smaller_ = terms_.variable("smaller", {.low = 0});  // than a Grundy value
  std::set<std::vector<Term>> met_;                        // the demands, by their terms
};

std::string words_for(const Unsupported& unsupported) {
  return "a proof for every length cannot take " + unsupported.what;
}

}  // namespace

std::optional<std::string> refusal(const std::shared_ptr<const lang::Rules>& rules, const Starts& starts,
                                   Budget& budget, const std::vector<const Expr*>& parts) try {
  Theory theory(budget);
  Game game(rules, starts, theory, budget);
  for (const Player mover : {Player::first, Player::second}) {
    const Turn turn(game, mover);
    for (const Expr* part : parts) game.number(*part, turn.position);
  }
  return std::nullopt;
} catch (const Unsupported& unsupported) {
  return words_for(unsupported);
}

Result prove(const std::shared_ptr<const lang::Rules>& rules, const Certificate& certificate,
             const std::vector<Example>& examples, Budget& budget) try {
  return Induction(rules, certificate, budget).run(examples);
} catch (const Unsupported& unsupported) {
  return {.reason = words_for(unsupported)};
} catch (const Unproved& unproved) {
  return {.reason = unproved.reason, .is_claim_at_fault = unproved.is_claim_at_fault, .misfit = unproved.misfit};
}

}  // namespace backsolve::proof::lists
