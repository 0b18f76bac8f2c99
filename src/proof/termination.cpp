#include "proof/termination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/decide/algebra.hpp"
#include "proof/features.hpp"
#include "proof/ranking.hpp"

namespace backsolve::proof {

using ir::Term;

namespace {

constexpr int max_rounds = 64;
constexpr int options_per_move = 6;

// Whether going to the target lowers some component, and raises none before it.
Term lowers(Play& play, const Side& side, const MoveTarget& target, const Ranking& ranking) {
  ir::Terms& terms = play.terms();
  Term lowered = ir::zero;
  for (auto component = ranking.rbegin(); component != ranking.rend(); ++component) {
    const Term before = play.at(side, *component);
    const Term after = play.at(target, *component);
    lowered = lowered_measure(terms, before, after, floor_of(terms, *component), lowered);
  }
  return lowered;
}

// Proposes a ranking that fits the samples, and takes the counterexample to it as one more, until none is left.
class RankingSearch {
 public:
  // With an attacker, ranks only the region, where he must bring play to an end against any defence.
  RankingSearch(Play& play, Decider& decider, Effort effort, std::optional<Player> attacker, Term region)
      : play_(play),
        terms_(play.terms()),
        decider_(decider),
        effort_(effort),
        attacker_(attacker),
        region_(region),
        features_(attacker ? ranking_features(play) : measure_features(play)),
        fitter_(play, decider, features_) {}

  std::optional<Termination> run() {
    std::optional<Ranking> ranking = play_.certificate.ranking;
    if (ranking->empty() && !attacker_ && !features_.empty()) ranking = Ranking{features_[0]};
    for (int round = 0; ranking && round < max_rounds; ++round) {
      std::vector<Obligation> obligations = obligations_for(*ranking);
      const Status status = test(obligations);
      if (status == Status::proved) return Termination{describe(*ranking), std::move(obligations)};
      if (status == Status::unknown) break;
      ranking = fitter_.fit(samples_);
    }
    return std::nullopt;
  }

 private:
  Descent describe(const Ranking& ranking) const {
    std::vector<std::string> components;
    for (const Term component : ranking) components.push_back(ir::describe(terms_, component));
    if (components.size() == 1) return {Descent::Kind::measure, components[0]};
    return {Descent::Kind::lexicographic, fmt::format("[{}]", join(components, ", "))};
  }

  // A move that changes the result is a mistake, which cannot be made for ever.
  Term counts(const Side& side, const MoveTarget& target) {
    Term same = target.when;
    if (!attacker_) return same;
    for (const Term wins : play_.certificate.wins) {
      same = terms_.both(same, terms_.equal(play_.at(side, wins), play_.at(target, wins)));
    }
    return same;
  }

  std::vector<Obligation> obligations_for(const Ranking& ranking) {
    std::vector<Obligation> obligations;
    for (const Side& side : play_.sides) {
      const auto some_target = [&](const ProofMove& move, bool lowered) {
        Term found = ir::zero;
        for (const MoveTarget& target : move.targets) {
          const Term lower = lowers(play_, side, target, ranking);
          found = terms_.either(found, terms_.both(counts(side, target), lowered ? lower : terms_.negation(lower)));
        }
        return found;
      };
      Obligation obligation{Requirement::termination,
                            "Every move lowers the measure.",
                            &side,
                            {terms_.both(side.running, play_.at(side, region_))}};
      if (side.mover == attacker_) {
        obligation.meaning = "The player who needs play to end can keep the result and lower his ranking.";
        obligation.goal.given = moves_where(play_, side, [](const ProofMove&) { return ir::one; });
        obligation.goal.wanted =
            moves_where(play_, side, [&](const ProofMove& move) { return some_target(move, true); });
      } else {
        if (attacker_) obligation.meaning = "Every reply that keeps the result lowers the other player's ranking.";
        obligation =
            forbid(play_, obligation, side.moves, [&](const ProofMove& move) { return some_target(move, false); });
      }
      add_obligation(obligations, std::move(obligation));
    }
    return obligations;
  }

  // When refuted, there is a new sample.
  Status test(const std::vector<Obligation>& obligations) {
    for (const Obligation& obligation : obligations) {
      Answer answer = decider_.decide(obligation.goal, effort_);
      if (answer.status == Status::proved) continue;
      if (answer.status == Status::unknown) return Status::unknown;
      const std::size_t known = samples_.size();
      answer.point[terms_.variable_index(play_.model.turn)] = *terms_.constant_of(obligation.side->turn);
      if (obligation.side->mover == attacker_) {
        sample_options(*obligation.side, answer.point);
      } else {
        sample_forbidden_moves(obligation, answer.point);
      }
      return samples_.size() > known ? Status::refuted : Status::unknown;
    }
    return Status::proved;
  }

  Assignment arrival(const MoveTarget& target, const Assignment& made) const {
    Assignment after = made;
    for (std::size_t cell = 0; cell < target.cells.size(); ++cell) {
      after[cell] = ir::evaluate(terms_, target.cells[cell], made);
    }
    after[terms_.variable_index(play_.model.turn)] = ir::evaluate(terms_, target.turn, made);
    return after;
  }

  void sample_forbidden_moves(const Obligation& obligation, const Assignment& point) {
    for (std::size_t index = 0; index < obligation.forbidden_moves.size(); ++index) {
      const std::optional<Assignment> made = decider_.make(obligation.goal.given[index], point, effort_);
      if (!made) continue;
      for (const MoveTarget& target : obligation.forbidden_moves[index]->targets) {
        if (ir::evaluate(terms_, target.when, *made) != 0) samples_.push_back({point, {arrival(target, *made)}});
      }
    }
  }

  void sample_options(const Side& side, const Assignment& point) {
    RankingSample sample{point, {}};
    for (const ProofMove& move : side.moves) {
      Existential untried{move.offer.binders, terms_.both(move.offer.condition, counts(side, move.targets[0]))};
      for (int count = 0; count < options_per_move; ++count) {
        const std::optional<Assignment> made = decider_.make(untried, point, effort_);
        if (!made) break;
        sample.options.push_back(arrival(move.targets[0], *made));
        Term same = ir::one;
        for (const Term binder : untried.binders) {
          same = terms_.both(same, terms_.equal(binder, terms_.constant((*made)[terms_.variable_index(binder)])));
        }
        untried.condition = terms_.both(untried.condition, terms_.negation(same));
      }
    }
    if (!sample.options.empty()) samples_.push_back(std::move(sample));
  }

  Play& play_;
  ir::Terms& terms_;
  Decider& decider_;
  Effort effort_;
  std::optional<Player> attacker_;
  Term region_;
  std::vector<Term> features_;
  RankingFitter fitter_;
  std::vector<RankingSample> samples_;
};

}  // namespace

std::optional<Termination> prove_measure(Play& play, Decider& decider, Effort effort) {
  return RankingSearch(play, decider, effort, std::nullopt, ir::one).run();
}

std::optional<Termination> prove_termination(Play& play, Decider& decider, Effort effort) {
  if (std::optional<Termination> found = prove_measure(play, decider, effort)) return found;
  const lang::Rules& rules = *play.model.rules;
  if (play.certificate.quantity != Quantity::outcome || rules.has_parts) return std::nullopt;

  // Whoever wins endless play need not hurry. His opponent must then end even a drawn game.
  Termination both;
  std::vector<std::string> descriptions;
  for (const Player attacker : {Player::first, Player::second}) {
    if (rules.endless_winner == attacker) continue;
    const auto index = static_cast<std::size_t>(attacker);
    const Term region =
        rules.endless_winner ? play.terms().negation(play.certificate.wins[1 - index]) : play.certificate.wins[index];
    std::optional<Termination> found = RankingSearch(play, decider, effort, attacker, region).run();
    if (!found) return std::nullopt;
    descriptions.push_back(fmt::format("{} for {}", found->descent.text, rules.players[index]));
    both.obligations.insert(both.obligations.end(), found->obligations.begin(), found->obligations.end());
  }
  both.descent = {Descent::Kind::rankings, join(descriptions, " and ")};
  return both;
}

}  // namespace backsolve::proof
