// Tries the ways to answer a `contest` block, in the order in which they are wanted.
#include "base/effort.hpp"
#include "eval/instance.hpp"
#include "solution/plan.hpp"
#include "solver/session.hpp"

namespace backsolve::solution {
namespace {

constexpr Slice::Checks effort_beside_a_table = steps_in(1.5);
constexpr Slice::Checks effort_before_trials = steps_in(4);
constexpr Slice::Checks effort_for_a_formula = steps_in(30);
constexpr double share_for_trials = 0.7;  // of the time that a time-out leaves

Problem problem_of(Solver& solver) {
  const lang::Rules& rules = *solver.game().rules();
  solver::Session& session = solver.session();
  session.begin(solver::Workload::once);
  Problem problem{solver.game().rules(), eval::constants_of(solver.game().rules(), session.budget()),
                  rules.contest ? queries_of(rules) : std::set<Op>{}, session.budget()};
  for (const auto& [query, quantity] : {std::pair{Op::grundy, Quantity::grundy},
                                        {Op::score, Quantity::score},
                                        {Op::remoteness, Quantity::remoteness}}) {
    if (problem.asks(query)) session.require(quantity);
  }
  return problem;
}

// A proof is better than a table, a table than a formula that is only checked, and any of them than a search whose
// cost is known only from trials. The long hunt for a formula comes last.
class Investigation {
 public:
  Investigation(Solver& solver, bool needs_proof)
      : solver_(solver), problem_(problem_of(solver)), needs_proof_(needs_proof) {}

  Findings run() && {
    findings_.plan = unless_unfit(no_table_, [&] { return plan_from_table(problem_); });
    bool is_cut_short = false;
    if (findings_.plan || !problem_.rules->contest) {
      try_formula(findings_.plan ? effort_beside_a_table : effort_for_a_formula);
    } else {
      const Budget& budget = problem_.budget;
      const std::int64_t steps = budget.steps_spent();
      try_formula(effort_before_trials);
      is_cut_short = 2 * (budget.steps_spent() - steps) > effort_before_trials.count;
    }
    if (!findings_.plan) try_search();
    if (!findings_.plan && is_cut_short) try_formula(effort_for_a_formula);
    if (!findings_.plan) findings_.failure = failure();
    return std::move(findings_);
  }

 private:
  std::optional<Plan> unless_unfit(std::string& reason, FunctionRef<Plan()> make) const {
    try {
      if (!problem_.rules->contest) throw Unfit{"without a `contest` block, no limits are known"};
      if (problem_.asks(Op::gains)) throw Unfit{"none is written for `gains`"};
      return make();
    } catch (const Unfit& unfit) {
      reason = unfit.reason;
    }
    return std::nullopt;
  }

  void try_formula(Slice::Checks effort) {
    findings_.form = find_contest_formula(solver_, problem_, effort, needs_proof_);
    no_formula_ = findings_.form.evidence.reason;
    std::optional<Plan> closed;
    if (findings_.form.is_found())
      closed = unless_unfit(no_formula_, [&] { return plan_from_formula(problem_, findings_.form); });
    const bool is_trusted =
        closed && (closed->status == Status::proved || (!findings_.plan && solver_.session().options().trust_checked));
    findings_.has_untrusted_plan = closed && !is_trusted;
    if (is_trusted) findings_.plan = std::move(closed);
  }

  void try_search() {
    const SliceEnd end = work_in_slice(problem_.budget, share_for_trials * problem_.budget.seconds_left(), [&] {
      findings_.plan = unless_unfit(no_search_, [&] { return plan_by_trial(problem_, solver_.game()); });
    });
    if (!end.is_done) no_search_ = end.limit ? end.limit->message : "there was no time to try one";
  }

  Error failure() const {
    const bool is_unproved = findings_.has_untrusted_plan;
    Error error(Fault::limit,
                problem_.rules->contest ? "no program is known that fits the limits of the `contest` block"
                                        : "no formula was found",
                is_unproved ? "--trust-checked writes one from the formula"
                            : "a `contest` block with lower limits may allow a table");
    error.notes = {"by a formula: " + (is_unproved ? "one fits, but is not proved" : no_formula_),
                   "by a table: " + no_table_};
    if (no_search_ != no_table_) error.notes.push_back("by a search: " + no_search_);
    return error;
  }

  Solver& solver_;
  const Problem problem_;
  bool needs_proof_;
  Findings findings_;
  std::string no_formula_, no_table_, no_search_;
};

}  // namespace

Findings investigate(Solver& solver, bool needs_proof) { return Investigation(solver, needs_proof).run(); }

}  // namespace backsolve::solution
