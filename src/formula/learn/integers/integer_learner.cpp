#include "formula/learn/integers/integer_learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "formula/learn/fit/learning_loop.hpp"
#include "formula/learn/integers/conclusion.hpp"
#include "formula/learn/integers/ranking.hpp"
#include "formula/learn/integers/trial.hpp"

namespace backsolve::learn {
namespace {

constexpr int most_rounds = 9;
constexpr std::uint64_t first_learning_steps = 1'000'000'000;
constexpr std::uint64_t quick_trial_steps = 40'000'000;
constexpr std::uint64_t full_trial_steps = 800'000'000;
constexpr std::size_t rows_to_look_for_a_start = 2000;
constexpr std::size_t losses_to_show = 12;
constexpr Int largest_denominator = 64;

// If no start is small, the box is moved to the smallest.
SampleBox box_of_starts(Problem& problem) {
  SampleBox box(problem, problem.free);
  const auto make_start = [&](Point& point) { return problem.make_start(point); };
  if (!box.points(box.radius(0), rows_to_look_for_a_start, make_start).empty()) return box;
  ir::Terms& terms = problem.model.terms;
  const proof::Result result = proof::decide(terms, terms.negation(problem.legal_start), problem.budget());
  if (result.status == Status::proved) {
    throw Error(Fault::usage, "no legal position has these values",
                "check them against the types, each `legal if` and `--given`");
  }
  return result.counterexample ? box.around(problem.position_in(*result.counterexample)) : box;
}

// Whether a counterexample to it shows a fault of the formula, and not of the invariant or the ranking.
bool blames_formula(proof::Requirement requirement) {
  using enum proof::Requirement;
  return requirement != statement && requirement != start && requirement != invariant && requirement != termination;
}

class IntegerLearner : public LearningLoop {
 public:
  IntegerLearner(Problem& problem, const std::optional<formula::FormulaTree>& claim, proof::Effort most_effort)
      : LearningLoop(claim.has_value()),
        problem_(problem),
        work_(problem.budget(), 0),
        table_(problem, work_),
        starts_(
            problem, table_, work_, box_of_starts(problem),
            [&problem](Point& point) { return problem.make_start(point); }, true),
        most_effort_(most_effort) {
    if (claim) candidate_ = candidate_of(problem, *claim, true);
  }

  Finding run() {
    if (settle(most_rounds)) return finding_;
    if (!candidate_ && !is_abandoned()) finding_.reason = "no short formula fits the small positions";
    list_losses();
    return finding_;
  }

 private:
  void sample() override { sample_ = starts_.sample(round()); }
  bool is_exhausted() override {
    return starts_.is_exhausted(round()) && (!induction_ || induction_->sampler().is_exhausted(round()));
  }
  std::size_t counterexamples() override {
    return starts_.studied() + (induction_ ? induction_->sampler().studied() : 0);
  }
  bool has_candidate() const override { return candidate_.has_value(); }
  bool fits_sample() override { return !first_misfit(problem_, *candidate_, sample_); }
  bool refute() override { return refutes_claim(sample_, first_misfit(problem_, *candidate_, sample_).value()); }

  std::uint64_t learning_steps() const { return first_learning_steps * (round() == 0 ? 1 : 2); }

  std::optional<Candidate> learn(Richness richest) {
    problem_.budget().report("guesses", static_cast<std::uint64_t>(round()) + 1);
    return learn_candidate(problem_, sample_, {problem_.free, problem_.asked, richest, learning_steps()});
  }

  void fit() override {
    candidate_ = learn(Richness::rich);
    if (!candidate_) return;
    learned_within_ = std::min(starts_.box().distance(sample_.points.back()), starts_.box().radius(round()));
  }

  bool confirm(Progress progress) override {
    if (!matches_fresh_starts() || !insist(progress)) return false;
    if (finding_.status != Status::checked || !lack_) return true;
    finding_ = {.reason = *lack_};
    abandon();
    return false;
  }

  // A label that may be no more than presumed refutes nothing.
  bool refutes_claim(const Sample& sample, std::size_t row) {
    const std::optional<Player> endless_winner = problem_.rules().endless_winner;
    const Winner endless = endless_winner ? win_for(*endless_winner) : Winner::draw;
    if (!is_claim() || (table_.has_presumed() && sample.labels[row] == static_cast<Int>(endless))) return false;
    refute_at(sample.points[row]);
    return true;
  }

  void refute_at(const Point& start) {
    finding_.status = Status::refuted;
    finding_.formula = candidate_->formula;
    finding_.counterexample = problem_.given_of(start);
    finding_.reason.clear();
  }

  // A table finds a counterexample sooner than a long attempt at a proof does, so it goes first in a hard game.
  Progress challenge() override {
    const bool is_hard = round() >= 2 || !undecided_.empty();
    Progress progress = is_hard ? try_quickly() : Progress::stuck;
    if (progress == Progress::stuck) progress = try_to_prove(candidate_, Richness::rich, proof::Effort::brief);
    if (progress == Progress::stuck && !is_hard) progress = try_quickly();
    if (progress != Progress::stuck) return progress;
    progress = try_to_prove(candidate_, Richness::rich, proof::Effort::normal);
    if (progress != Progress::stuck || is_claim()) return progress;
    // What is easier to prove may be only a little longer.
    const std::optional<Candidate> plainer = learn(Richness::linear);
    return plainer && try_to_prove(plainer, Richness::linear, proof::Effort::normal) == Progress::settled
               ? Progress::settled
               : progress;
  }

  Progress try_quickly() {
    if (!candidate_ || sample_.is_whole || table_.has_presumed()) return Progress::stuck;
    const Trial trial = try_widely(problem_, starts_, *candidate_, round(), quick_trial_steps);
    return !trial.misfit ? Progress::stuck : learn_from(trial) ? Progress::settled : Progress::refuted;
  }

  // Without a candidate for the starts a conjecture is as hard to find, unless the starts are far out or it is of
  // another quantity.
  bool is_worth_an_induction(const std::optional<Candidate>& candidate) const {
    if (candidate) return proof_chance_of(problem_.model.terms, *candidate) != ProofChance::none;
    return sample_.points.empty() || problem_.asked != problem_.working ||
           size_of(sample_.points[0]) > starts_.box().radius(0);
  }

  Progress try_to_prove(const std::optional<Candidate>& candidate, Richness richest, proof::Effort effort) {
    effort = std::min(effort, most_effort_);
    if (!is_worth_an_induction(candidate)) {
      finding_.reason = "the prover has no theory of this formula";
      return candidate ? Progress::stuck : Progress::no_guess;
    }
    if (!induction_) induction_.emplace(problem_, table_, work_, sample_.points);
    std::optional<Conjecture> conjecture =
        induction_->conjecture(round(), is_claim_suspect_ ? std::nullopt : candidate, richest, learning_steps());
    if (!conjecture) {
      if (richest == Richness::rich)
        finding_.reason = "no formula was found for the positions that play passes through";
      return Progress::no_guess;
    }
    const std::tuple question(conjecture->label, conjecture->terms.value, effort);
    if (std::find(undecided_.begin(), undecided_.end(), question) != undecided_.end()) return Progress::stuck;
    const proof::Result result = prove(conjecture->terms, effort);
    if (result.status == Status::proved) return conclude(candidate, *conjecture);
    if (richest == Richness::rich) {
      finding_.reason = result.reason;
      wants_effort_ = result.status == Status::unknown && result.requirement != proof::Requirement::termination;
    }
    if (!result.counterexample || !blames_formula(result.requirement)) {
      undecided_.push_back(question);
      return Progress::stuck;
    }
    if (is_claim() && !std::exchange(is_claim_suspect_, true)) {
      // A formula of our own may be proved, and then shows the smallest start that breaks the claim, however far out.
      induction_->forget_candidates();
      if (try_to_prove(candidate, richest, proof::Effort::normal) == Progress::settled) return Progress::settled;
    }
    if (richest == Richness::rich) learn_from(problem_.position_in(*result.counterexample), result.requirement);
    return Progress::refuted;
  }

  // Adds a ranking if the prover finds none of its own.
  proof::Result prove(proof::Certificate& certificate, proof::Effort effort) {
    const proof::Result result = proof::prove(problem_.model, certificate, problem_.budget(), effort);
    if (result.status == Status::proved || result.requirement != proof::Requirement::termination) return result;
    certificate.ranking = local_ranking(problem_, table_, work_, induction_->sampler().box(), certificate);
    return certificate.ranking.empty() ? result : proof::prove(problem_.model, certificate, problem_.budget(), effort);
  }

  void learn_from(Point point, proof::Requirement requirement) {
    Point start = point;
    if (requirement == proof::Requirement::no_error && problem_.make_start(start) && start == point) {
      problem_.raise_fault(point, false);
    }
    if (problem_.ignores_turn()) point[problem_.turn_index()] = 0;
    if (induction_->sampler().study(point, round()) && starts_.study(point, round())) return;
    // The prover's counterexample need not be the nearest, and one that a table finds serves as well.
    if (is_claim() || try_quickly() != Progress::refuted) doubt(point);
  }

  // True if the trial refutes the claim.
  bool learn_from(const Trial& trial) {
    if (refutes_claim(trial.sample, *trial.misfit)) return true;
    const Point& point = trial.sample.points[*trial.misfit];
    finding_.reason = "each formula that fits the small positions fails on larger ones";
    if (!starts_.study(point, round())) doubt(point);
    return false;
  }

  void doubt(const Point& point) {
    abandon();
    finding_.reason = fmt::format("what fits the small positions fails near {}, which is too far out to study",
                                  problem_.describe(point, problem_.free));
  }

  // The conjecture is proved, so it tells whether the candidate is right.
  Progress conclude(std::optional<Candidate> candidate, const Conjecture& conjecture) {
    proof::Result result = candidate ? compare(problem_, *candidate, conjecture) : proof::Result{};
    if (is_claim() && result.counterexample) {
      refute_at(problem_.position_in(*result.counterexample));
      return Progress::settled;
    }
    if (!is_claim() && result.status != Status::proved) {
      abandon(result.status == Status::refuted);
      candidate = derived_candidate(problem_, conjecture);
      if (candidate) result = compare(problem_, *candidate, conjecture);
    }
    if (result.status != Status::proved) {
      finding_.reason = "it could not be shown to agree with the formula that was proved";
      return Progress::stuck;
    }
    record(Status::proved, *candidate, sample_.points);
    finding_.reason.clear();
    finding_.certificate = conjecture.trees;
    finding_.theorem = std::make_shared<const formula::Theorem>(formula::Theorem{problem_.model, conjecture.terms});
    return Progress::settled;
  }

  void record(Status status, const Candidate& candidate, std::vector<Point> matched) {
    const std::size_t untried = erase_untried(problem_, candidate, matched);
    std::sort(matched.begin(), matched.end());
    matched.erase(std::unique(matched.begin(), matched.end()), matched.end());
    finding_.status = status;
    finding_.formula = candidate.formula;
    finding_.matched = matched.size();
    finding_.smallest = 0;
    finding_.matched_all =
        status == Status::checked && sample_.is_whole && untried == 0 && !problem_.has_missed_start();
    for (const Point& point : matched) {
      if (untried == 0 && starts_.box().distance(point) <= starts_.listed_radius()) ++finding_.smallest;
      for (const std::size_t index : problem_.free) {
        finding_.reach = std::max(finding_.reach, size_of({&point[index], 1}));
      }
    }
  }

  // Settles for a candidate that is not proved, if it matches fresh starts. True if the finding is made.
  bool matches_fresh_starts() {
    if (sample_.points.empty()) return false;
    Trial trial;
    lack_.reset();
    if (!sample_.is_whole && !table_.has_presumed()) {
      trial = try_widely(problem_, starts_, *candidate_, round(), full_trial_steps);
      if (trial.misfit) return learn_from(trial);
      const bool is_wider = 2 * trial.reach >= 3 * learned_within_;
      if (!is_wider && !trial.is_whole && !is_claim()) {
        finding_.reason = "a formula fits the small positions, but larger ones take too long to try it on";
        abandon();
        return false;
      }
      if (const std::optional<Int> constant = study_large_constants(problem_, starts_)) {
        lack_ = fmt::format("the rules use the number {}, and no start that large can be tried", *constant);
      }
      sample_ = starts_.sample(round());
      if (!lack_ && !trial.is_whole) lack_ = insufficiency(problem_, starts_.box(), *candidate_, sample_, trial);
    }
    if (const auto row = first_misfit(problem_, *candidate_, sample_)) return refutes_claim(sample_, *row);
    if (table_.has_presumed()) {
      finding_.reason += ", and play reaches too many positions for a table to tell";
      abandon();
      return false;
    }
    trial.sample.points.insert(trial.sample.points.end(), sample_.points.begin(), sample_.points.end());
    record(Status::checked, *candidate_, std::move(trial.sample.points));
    return true;
  }

  // One long attempt to prove a candidate that has been checked. False if it turns out to be wrong after all.
  bool insist(Progress progress) {
    const bool may_help = finding_.status == Status::checked && progress == Progress::stuck && wants_effort_;
    if (!may_help || proof_chance_of(problem_.model.terms, *candidate_) != ProofChance::fair) return true;
    if (try_to_prove(candidate_, Richness::rich, proof::Effort::thorough) != Progress::refuted && !is_abandoned())
      return true;
    finding_ = {.reason = finding_.reason};
    return false;
  }

  void list_losses() {
    ir::Evaluator mover(problem_.model.terms, std::array{problem_.model.mover.value});
    const Int least_not_lost = problem_.asked == Quantity::canonical ? 1 : 0;
    for (std::size_t row = 0; row < sample_.points.size() && finding_.first_losses.size() < losses_to_show; ++row) {
      mover.run(sample_.points[row]);
      const Int label = sample_.labels[row];
      const bool loses = problem_.asked == Quantity::outcome  ? label == other_winner(mover[0])
                         : problem_.asked == Quantity::grundy ? label == 0
                                                              : (mover[0] != 0 ? -label : label) < least_not_lost;
      if (loses) finding_.first_losses.push_back(problem_.given_of(sample_.points[row]));
    }
  }

  Problem& problem_;
  Work work_;
  PointLabeller table_;
  BoxSampler starts_;
  std::optional<Induction> induction_;
  proof::Effort most_effort_;
  bool is_claim_suspect_ = false;  // an induction on it has failed

  Sample sample_;
  std::optional<Candidate> candidate_;  // for the starts
  Int learned_within_ = 0;              // the radius of the box that it was learned from
  bool wants_effort_ = false;           // the prover ran out of steps on it
  std::vector<std::tuple<ir::Term, ir::Term, proof::Effort>> undecided_;  // what the prover need not see again
  std::optional<std::string> lack_;  // why the formula, though it fits, is not to be offered unless it is proved
  Finding finding_;
};

// Labels are integers, so learning starts afresh whenever a number needs a greater denominator.
Finding find_numbers(Problem& problem, const std::optional<formula::FormulaTree>& stated,
                     proof::Effort most_effort) try {
  const Int claimed = stated ? stated->denominator : 1;
  for (Int& denominator = problem.denominator = claimed; denominator <= std::max(largest_denominator, claimed);
       denominator *= 2) {
    std::optional<formula::FormulaTree> claim = stated;
    if (claim && claim->value && denominator > claimed) {
      claim->value = make_operation(lang::Op::multiply, *claim->value, denominator / claimed);
    }
    try {
      Finding finding = IntegerLearner(problem, claim, most_effort).run();
      finding.certificate.formula.denominator = denominator;
      if (finding.formula.value) finding.formula.denominator = denominator;
      return finding;
    } catch (const FinerNumber&) {
    }
  }
  return {.reason =
              fmt::format("a formula has one denominator, up to {}, and some values need more", largest_denominator)};
} catch (const NoNumber& found) {
  std::vector<std::size_t> variables(problem.width());
  std::iota(variables.begin(), variables.end(), 0);
  std::erase_if(variables,
                [&](std::size_t it) { return it == problem.turn_index() || it == problem.turn_index() + 1; });
  return {.reason = fmt::format("the canonical form at {} is not a number", problem.describe(found.point, variables))};
} catch (const Repetitive&) {
  return {.reason = "a position can repeat, if one player moves many times running"};
}

}  // namespace

Finding find(Problem& problem, const std::optional<formula::FormulaTree>& claim, proof::Effort most_effort) {
  if (problem.working == Quantity::canonical) return find_numbers(problem, claim, most_effort);
  return IntegerLearner(problem, claim, most_effort).run();
}

}  // namespace backsolve::learn
