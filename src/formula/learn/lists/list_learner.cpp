#include "formula/learn/lists/list_learner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/learn/check/checker.hpp"
#include "formula/learn/fit/learning_loop.hpp"
#include "formula/learn/lists/certifier.hpp"
#include "formula/learn/lists/fitting.hpp"
#include "formula/learn/lists/rivals.hpp"

namespace backsolve::formula {
namespace {

using learn::Progress;

constexpr int most_list_rounds = 4;
constexpr std::size_t most_losses = 10;
constexpr std::size_t most_boundary_taught = 200;
constexpr Int largest_training = 256;
constexpr Slice::Checks effort_for_a_proof{100'000};
constexpr Slice::Checks effort_for_a_quick_proof{20'000};

class ListLearner : public learn::LearningLoop {
 public:
  ListLearner(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim,
              Vocabulary vocabulary, Slice::Checks proof_effort = effort_for_a_proof)
      : LearningLoop(claim.has_value()),
        context_(context),
        scope_(scope),
        vocabulary_(vocabulary),
        proof_effort_(proof_effort),
        refusal_(list_proof_refusal(context, scope)),
        checker_(context, scope),
        certifier_(context, scope),
        candidate_(claim) {}

  ClosedForm run() {
    if (refusal_ && wants_only_proof()) return nothing_found(scope_, *refusal_);
    if (settle(most_list_rounds) || verdict_) return std::move(*verdict_);
    if (training_.empty()) return nothing_found(scope_, "no start is small enough to learn from");
    return nothing_found(scope_, fmt::format("nothing short fits the {} starts that were tried",
                                             format_count(static_cast<double>(known()))));
  }

  bool was_proof_cut_short() const { return was_proof_cut_short_; }

 private:
  Comparer::Kind kind() const { return is_claim() ? Comparer::Kind::claim : Comparer::Kind::formula; }
  bool wants_only_proof() const { return vocabulary_ == Vocabulary::provable; }
  std::size_t known() const { return training_.size() + others_.size(); }

  // Where a claim is false, the smallest starts are the quickest way to show it.
  void sample() override {
    if (round() > 0) return;
    if (!is_claim()) return learn_from(checker_.near());
    if (!passes(checker_.smallest_few()) || proves(false)) return;
    if (passes(checker_.boundary_starts())) passes(checker_.near());
  }
  bool is_exhausted() override { return true; }
  std::size_t counterexamples() override { return failed_tests_; }
  bool has_candidate() const override { return candidate_.has_value(); }

  // Moves the starts that the candidate gets wrong to the front, and counts them.
  std::size_t misfits_first(std::vector<Start>& starts) const {
    Comparer comparer(context_, scope_.quantity, *candidate_, kind());
    const auto right =
        std::ranges::stable_partition(starts, [&](const Start& it) { return comparer.agrees(it) != true; });
    return starts.size() - right.size();
  }

  bool fits_sample() override { return failed_tests_ == 0; }  // only a failed test leads to another round

  void fit() override {
    const std::optional<FormulaTree> previous = candidate_;
    candidate_ = fit_formula(context_, scope_, training_, others_, vocabulary_);
    taught_ = known();
    if (candidate_ == previous) candidate_.reset();
  }

  bool refute() override {
    verdict_ = checker_.refutation(*candidate_, *failure_);
    return true;
  }

  // The starts join the sample. They may be too many to learn from, so those that it gets wrong go first.
  bool passes(std::vector<Start> starts, std::size_t most_taught = SIZE_MAX) {
    const bool has_failed = misfits_first(starts) > 0;
    if (has_failed) failure_ = starts.front();
    failed_tests_ += has_failed ? 1 : 0;
    learn_from(std::move(starts), has_failed || most_taught == SIZE_MAX ? most_taught : 0);
    return !has_failed;
  }

  void learn_from(std::vector<Start> starts, std::size_t most_taught = SIZE_MAX) {
    for (std::size_t at = 0; at < starts.size(); ++at) {
      const bool is_taught = at < most_taught && starts[at].size.magnitude <= largest_training;
      (is_taught ? training_ : others_).push_back(std::move(starts[at]));
    }
    std::ranges::sort(training_, is_smaller);
  }

  // If not, the verdict is withdrawn.
  bool beats_rivals() {
    Contrast contrast = contrast_with_rivals(context_, scope_, *candidate_, training_, others_);
    if (passes(std::move(contrast.starts), most_boundary_taught) && !contrast.is_undecided) return true;
    verdict_ =
        nothing_found(scope_, "several formulas fit, and the starts that can be solved do not tell which is right");
    return false;
  }

  bool is_proved() const { return verdict_ && verdict_->evidence.status == Status::proved; }

  bool proves(bool may_fit) {
    if (refusal_ || is_proved()) return is_proved();
    if (!may_fit && !is_claim() && !has_provable_words(*candidate_)) return false;
    const FormulaTree whole = is_claim() ? *candidate_ : as_claim(*candidate_);
    std::optional<ClosedForm> form;
    was_proof_cut_short_ |= !within_effort(context_.budget, proof_effort_, [&] {
      form = may_fit ? certifier_.by_fitting(whole, is_claim(), training_) : certifier_.by_itself(whole);
    });
    if (form) verdict_ = std::move(form);
    return is_proved();
  }

  // A proof that needs no more labels is cheaper than the tests, and one that does is dearer.
  Progress challenge() override {
    if (!candidate_) return Progress::no_guess;
    if (proves(false)) return Progress::settled;
    if (!passes(checker_.boundary_starts(), most_boundary_taught)) return Progress::refuted;
    return proves(true) ? Progress::settled : Progress::stuck;
  }

  bool confirm(Progress progress) override {
    if (progress != Progress::stuck) return false;
    const std::string obstacle = refusal_.value_or(certifier_.obstacle());
    if (!passes(checker_.far())) return false;
    verdict_ = checker_.verdict(*candidate_, kind(), taught_);
    if (verdict_->is_found() && !is_claim() && !beats_rivals()) return false;
    if (verdict_->is_found() && !obstacle.empty()) verdict_->evidence.reason = obstacle;
    ++failed_tests_;  // if it is rejected, the fresh starts may teach a better one
    return is_claim() || verdict_->is_found();
  }

  const Context& context_;
  const Scope& scope_;
  Vocabulary vocabulary_;
  Slice::Checks proof_effort_;
  bool was_proof_cut_short_ = false;
  std::optional<std::string> refusal_;  // of any proof
  Checker checker_;
  Certifier certifier_;
  std::vector<Start> training_;  // the smallest first
  std::vector<Start> others_;    // these only reject
  std::optional<FormulaTree> candidate_;
  std::size_t taught_ = 0;  // the starts that were known when it was fitted
  std::size_t failed_tests_ = 0;
  std::optional<Start> failure_;  // the smallest at which it failed its last test
  std::optional<ClosedForm> verdict_;
};

}  // namespace

ClosedForm learn_lists(const Context& context, const Scope& scope, const std::optional<FormulaTree>& claim) {
  ClosedForm form = ListLearner(context, scope, claim, Vocabulary::whole).run();
  if (claim || form.evidence.status != Status::checked) return form;
  // The shortest formula may be harder to prove than the one that `run` would find. Any limit just ends this.
  work_in_slice(context.budget, effort_for_a_proof, [&] {
    ClosedForm proved = learn_proved_lists(context, scope);
    if (proved.evidence.status == Status::proved) form = std::move(proved);
  });
  return form;
}

ClosedForm learn_proved_lists(const Context& context, const Scope& scope) {
  return ListLearner(context, scope, std::nullopt, Vocabulary::provable).run();
}

ClosedForm learn_trusted_lists(const Context& context, const Scope& scope) {
  ListLearner hurried(context, scope, std::nullopt, Vocabulary::whole, effort_for_a_quick_proof);
  ClosedForm form = hurried.run();
  if (form.is_found() || !hurried.was_proof_cut_short()) return form;
  return ListLearner(context, scope, std::nullopt, Vocabulary::whole).run();
}

std::vector<eval::Given> smallest_losses(const Context& context, const Scope& scope) {
  std::vector<eval::Given> losses;
  for (const Start& start : StartLabeller(context, scope).smallest_few()) {
    eval::Interpreter interpreter(start.instance, context.budget);
    if (context.rules->mover && interpreter.ending(start.position)) continue;
    const bool is_lost = start.label.winner == win_for(other(interpreter.mover(start.position)));
    if (is_lost && losses.size() < most_losses) losses.push_back(start.given);
  }
  return losses;
}

}  // namespace backsolve::formula
