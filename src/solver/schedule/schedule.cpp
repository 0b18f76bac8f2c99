#include "solver/schedule/schedule.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "solver/schedule/sizes.hpp"

namespace backsolve::solver {
namespace {

constexpr double unknown_seconds = std::numeric_limits<double>::infinity();

constexpr double trial_seconds = 0.05;          // about what loading LLVM and compiling takes
constexpr double all_trials_seconds = 0.2;      // before a compiled engine has its turn
constexpr unsigned most_halvings = 4;           // of a trial, after those that failed
constexpr double affordable_seconds = 1;        // a table this quick beats finding a formula
constexpr double costly_model_seconds = 0.15;   // to compile
constexpr double last_formula_seconds = 14;     // before giving up
constexpr unsigned models_without_a_trial = 2;  // a game that needs more probably needs one for each question
constexpr double longest_item_sums = 10;        // seconds, by their estimate

constexpr std::string_view few = "it may reach few positions";
constexpr std::string_view in_cache = "a proved formula may be in the cache";
constexpr std::string_view any_size = "a formula would answer at any size";

class Scheduler {
 public:
  Scheduler(const Request& request, const Offers& offers, const History& history)
      : request_(request), offers_(offers), history_(history) {}

  Schedule make() && {
    constexpr std::string_view asked = "it was asked for";
    switch (request_.wanted) {
      case EngineKind::automatic:
        add_automatic();
        break;
      case EngineKind::interpreter:
        add_if_feasible(Approach::interpreter, asked);
        break;
      case EngineKind::partisan:  // when named, these two need no schedule
      case EngineKind::misere:
        break;
      case EngineKind::heaps:
        add_if_feasible(Approach::heaps, asked);
        break;
      case EngineKind::sweep:
        add_if_feasible(Approach::sweep, asked);
        break;
      case EngineKind::search:
        add_search(unknown_seconds, asked);
        break;
      case EngineKind::formula:
        if (plan_of(Approach::new_formula) == nullptr) break;
        add(Approach::cached_formula, unknown_seconds, in_cache);
        add(Approach::new_formula, formula_limit_seconds, asked);
        expect_last();
        break;
    }
    return std::move(schedule_);
  }

 private:
  bool is_waiting() const { return schedule_.awaited || schedule_.awaits_size; }

  // Null where the offer is a refusal, is beyond the limits, or has yet to be made.
  const engine::Plan* plan_of(Approach approach) {
    const auto found = offers_.find(approach);
    if (found == offers_.end()) {
      if (!is_waiting()) schedule_.awaited = approach;
      return nullptr;
    }
    const auto* plan = std::get_if<engine::Plan>(&found->second);
    if (plan == nullptr) return nullptr;
    if (plan->bytes.value_or(0) <= request_.most_bytes && plan->seconds.value_or(0) <= request_.most_seconds) {
      return plan;
    }
    if (!schedule_.excessive) schedule_.excessive = approach;
    return nullptr;
  }

  void add(const Step& step) {
    if (is_waiting()) return;
    schedule_.steps.push_back(step);
    if (!step.effort && step.approach != Approach::cached_formula) expect_last();
  }

  void add(Approach approach, double seconds, std::string_view reason) {
    add({approach, seconds == unknown_seconds ? std::nullopt : std::optional(steps_in(seconds)), reason});
  }

  void expect_last() {
    if (!schedule_.expected && !is_waiting()) schedule_.expected = schedule_.steps.back();
  }

  void add_if_feasible(Approach approach, std::string_view reason) {
    if (plan_of(approach) != nullptr) add(approach, unknown_seconds, reason);
  }

  // A search starts afresh each time, so it is worth repeating only with much more effort.
  bool add_formula(double seconds, std::string_view reason) {
    const std::int64_t most = steps_in(formula_limit_seconds).count;
    const std::int64_t effort = steps_in(std::min(seconds, formula_limit_seconds)).count;
    if (request_.is_census || effort < std::min(4 * longest_formula_, most) || longest_formula_ >= most) return false;
    longest_formula_ = effort;
    add({Approach::new_formula, Slice::Checks{effort}, reason});
    return true;
  }

  bool may_stay_unpacked() const { return !has_searched_ && history_.variable_length < history_.last_setup; }

  void add_unpacked_trial(Slice::Checks effort) {
    add({Approach::variable_length_search, effort, "variable-length keys may finish before packed ones are compiled"});
    has_searched_ = true;
  }

  // Where models are many or costly, variable-length keys first get as many steps as compiling one would take.
  // A compilation counts no steps, so a share does not start one that is longer than itself.
  void add_search(double seconds, std::string_view reason) {
    if (request_.is_shared || request_.continuing == Approach::packed_search) has_searched_ = true;
    if (history_.packed_offers >= models_without_a_trial && may_stay_unpacked())
      add_unpacked_trial({history_.last_setup});
    const engine::Plan* packed = plan_of(Approach::packed_search);
    if (packed != nullptr && packed->setup_seconds > std::max(seconds, affordable_seconds)) packed = nullptr;
    if (packed != nullptr && !has_searched_ && packed->setup_seconds > costly_model_seconds) {
      add_unpacked_trial(steps_in(packed->setup_seconds));
    }
    has_searched_ = true;
    add(packed != nullptr ? Approach::packed_search : Approach::variable_length_search, seconds, reason);
  }

  // The best engine whose cost only trying tells.
  void add_unestimated(double seconds, std::string_view reason) {
    if (unestimated_) return add(*unestimated_, seconds, reason);
    add_search(seconds, reason);
  }

  void add_estimated() { add(*estimated_, unknown_seconds, "it has the least estimated time"); }

  bool may_try() const { return history_.trials < steps_in(all_trials_seconds).count; }

  // Goes on with the trial until it has had that many steps in all. Where the parameters keep changing, one
  // compilation for them all soon costs less than interpreting.
  void add_trial(std::int64_t steps, std::string_view reason) {
    if (!may_try() || steps <= trial_steps_ + first_try.count) return;
    const Slice::Checks effort{steps - std::exchange(trial_steps_, steps)};
    const bool is_compiled = history_.earlier_trials >= steps_in(all_trials_seconds).count &&
                             plan_of(Approach::variable_length_search) != nullptr;
    add({is_compiled ? Approach::variable_length_search : Approach::interpreter, effort, reason, true});
  }

  // Offers cost a pass over the parameters, which may be far more than one question does.
  void add_opening() {
    if (request_.by_items && history_.last_answer == request_.by_items) add_item_sums();
    if (const double spent = seconds_in({history_.tables}); spent > affordable_seconds) {
      add_formula(2 * spent, "tables have been costly in this job");
    }
    if (request_.continuing) return add(*request_.continuing, quick_seconds, "its table answered an earlier question");
    // Reading a large question has cost as much as the offers will, once.
    const bool may_be_small = !request_.is_large || history_.trials > 0;
    if (may_try() && may_be_small) {
      add({Approach::interpreter, first_try, "a small job is done before another engine starts", true});
    }
    add_trial(std::min(2 * history_.longest_trial, steps_in(trial_seconds).count), "it answered an earlier question");
    if (history_.last_answer == Approach::variable_length_search && may_stay_unpacked()) {
      add_unpacked_trial({history_.last_setup});
    }
  }

  void compare_estimates() {
    for (const Approach approach : {Approach::heaps, Approach::sweep}) {
      const engine::Plan* plan = seconds_ <= quick_seconds ? nullptr : plan_of(approach);
      if (plan == nullptr) continue;
      if (!plan->seconds && !unestimated_) unestimated_ = approach;
      if (plan->seconds.value_or(unknown_seconds) >= seconds_) continue;
      estimated_ = approach;
      seconds_ = *plan->seconds;
      skips_trials_ = plan->skips_trials;
    }
  }

  void add_automatic() {
    constexpr std::string_view general = "it takes the game; only running it tells the size";
    if (request_.is_given_up) return give_up();
    if (request_.needs_interpreter) return add_if_feasible(Approach::interpreter, "it alone gives these values");
    if (!request_.is_shared) add_opening();
    compare_estimates();
    if (schedule_.awaited) return;
    if (estimated_ && (request_.is_shared || seconds_ <= quick_seconds)) return add_estimated();
    if (request_.is_shared) return add_unestimated(unknown_seconds, general);
    if (!request_.is_census) add(Approach::cached_formula, unknown_seconds, in_cache);
    if (skips_trials_) return add_estimated();
    // One short compilation is not worth avoiding, but one for each question is.
    if (seconds_ > all_trials_seconds || history_.costly_starts > 0) {
      const std::int64_t effort = steps_in(std::min(trial_seconds, seconds_)).count;
      add_trial(effort >> std::min(history_.failed_trials, most_halvings),
                "it may finish before the rules are compiled");
    }
    if (seconds_ <= affordable_seconds) return add_estimated();
    add_item_sums();
    add_costly(general);
  }

  // Values may grow far beyond the estimate, so this is only a trial.
  void add_item_sums() {
    const engine::Plan* plan = request_.by_items ? plan_of(*request_.by_items) : nullptr;
    const double seconds = plan != nullptr ? plan->seconds.value_or(affordable_seconds) : unknown_seconds;
    if (seconds >= std::min(seconds_, longest_item_sums)) return;
    add(*request_.by_items, 3 * seconds + 0.25, "the position is the sum of its items");
  }

  // False while the size has yet to be estimated, after which no step is added.
  bool is_hopeless() {
    if (!request_.may_give_up || seconds_ <= longest_unasked_seconds || unestimated_ || is_waiting()) return false;
    schedule_.awaits_size = !request_.size;
    return request_.size && request_.size->is_hopeless(estimated_ || schedule_.excessive);
  }

  void give_up() {
    if (add_formula(last_formula_seconds, "no table is within reach")) expect_last();
    schedule_.gives_up = true;
    if (estimated_) schedule_.excessive = estimated_;
  }

  // Each try gets a share of what the best alternative would take.
  void add_costly(std::string_view general) {
    // A game whose cost can be estimated is a few integers. There formulas are likely, and a search pays only if it
    // reaches few positions. A table of heaps gets as long as one with an estimate would.
    const bool is_numeric = estimated_ || schedule_.excessive;
    const bool expects_search = !is_numeric && !request_.from_contest;
    if (request_.is_census && !estimated_) return is_hopeless() ? give_up() : add_unestimated(unknown_seconds, general);
    const double numeric_share = std::min(unestimated_ == Approach::heaps ? affordable_seconds : 0.25, seconds_ / 8);
    add_unestimated(is_numeric ? numeric_share : expects_search && !is_hopeless() ? 8 : 1, few);
    if (is_hopeless()) return give_up();
    const bool seeks_formula = add_formula(expects_search ? 2 : seconds_ / 2, any_size);
    if (seeks_formula && is_numeric && !estimated_) expect_last();
    if (!estimated_) {
      add_unestimated(unknown_seconds, general);
      add_formula(formula_limit_seconds, "no table fits the limits");
      return;
    }
    if (seconds_ > 8) add_unestimated(seconds_ / 8, few);
    add_estimated();
  }

  const Request& request_;
  const Offers& offers_;
  const History& history_;
  Schedule schedule_;

  std::optional<Approach> estimated_;  // the quickest whose cost is known and within the limits
  double seconds_ = unknown_seconds;   // its estimate
  bool skips_trials_ = false;
  std::optional<Approach> unestimated_;  // better than the search, though it has no estimate either
  std::int64_t longest_formula_ = history_.failed_formula;
  std::int64_t trial_steps_ = 0;
  bool has_searched_ = false;
};

}  // namespace

Explanation::Step Step::explained() const {
  return {engine_of(approach), effort ? std::optional(seconds_in(*effort)) : std::nullopt, std::string(reason)};
}

EngineKind engine_of(Approach approach) {
  switch (approach) {
    case Approach::interpreter:
      return EngineKind::interpreter;
    case Approach::heaps:
      return EngineKind::heaps;
    case Approach::sweep:
      return EngineKind::sweep;
    case Approach::partisan:
      return EngineKind::partisan;
    case Approach::misere:
      return EngineKind::misere;
    case Approach::variable_length_search:
    case Approach::packed_search:
      return EngineKind::search;
    case Approach::cached_formula:
    case Approach::new_formula:
      return EngineKind::formula;
  }
  __builtin_unreachable();
}

Schedule schedule_for(const Request& request, const Offers& offers, const History& history) {
  return Scheduler(request, offers, history).make();
}

std::vector<Step> schedule_for_form(std::uint64_t magnitude) {
  constexpr std::uint64_t largest_tabled = 100;
  constexpr std::uint64_t largest_tried = 1'000'000;  // beyond it, the moves of one position might fill the memory
  std::vector<Step> steps;
  if (magnitude > largest_tabled) {
    if (magnitude <= largest_tried) steps.push_back({Approach::partisan, steps_in(0.3), few});
    steps.push_back({Approach::cached_formula, std::nullopt, in_cache});
    steps.push_back({Approach::new_formula, steps_in(8), any_size});
  }
  steps.push_back({Approach::partisan, std::nullopt, "it gives canonical forms"});
  return steps;
}

}  // namespace backsolve::solver
