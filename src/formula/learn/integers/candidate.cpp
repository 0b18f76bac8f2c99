#include "formula/learn/integers/candidate.hpp"

#include <algorithm>
#include <set>

#include "formula/learn/fit/formulate.hpp"
#include "formula/learn/sample/point_labeller.hpp"
#include "ir/algebra.hpp"

namespace backsolve::learn {
namespace {

// Over unbounded integers, for the points at which its terms cannot speak. Nothing where it has no value there.
std::optional<bool> agrees_exactly(const Problem& problem, const Candidate& candidate, const Point& point, Int label) {
  const formula::FormulaTree& formula = candidate.formula;
  bool agrees = formula.value || formula.draw || candidate.is_claim || label != static_cast<Int>(Winner::draw);
  for (const auto* part : {&formula.when, &formula.draw, &formula.value}) {
    if (!*part) continue;
    const std::optional<Int> value = problem.exact_value(**part, point);
    if (!value) return std::nullopt;
    const Winner subject = part == &formula.when ? win_for(formula.player) : Winner::draw;
    agrees &= formula.value ? value == label : (value != 0) == (label == static_cast<Int>(subject));
  }
  return agrees;
}

std::optional<std::size_t> first_exact_misfit(const Problem& problem, const Candidate& candidate,
                                              const Sample& sample) {
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    problem.budget().check();
    const std::optional<bool> agrees = agrees_exactly(problem, candidate, sample.points[row], sample.labels[row]);
    if (!agrees && candidate.is_claim) {
      throw Error(Fault::usage, "the claim has no value at " + problem.describe(sample.points[row], problem.free),
                  "give that case a condition of its own, or leave it out with --given");
    }
    if (agrees != true) return row;
  }
  return std::nullopt;
}

}  // namespace

Candidate candidate_of(Problem& problem, const formula::FormulaTree& formula, bool is_claim) {
  ir::Terms& terms = problem.model.terms;
  Candidate candidate{.formula = formula, .is_claim = is_claim};
  const auto lower = [&](const std::optional<lang::Expr>& expr, std::optional<ir::Term>& term, bool is_condition) {
    if (!expr) return true;
    const std::optional<ir::Checked> lowered = problem.lower(*expr);
    if (!lowered) return false;
    term = is_condition ? terms.truth(lowered->value) : lowered->value;
    candidate.faults = {terms.either(candidate.faults.error, lowered->faults.error),
                        terms.either(candidate.faults.overflow, lowered->faults.overflow)};
    return true;
  };
  candidate.is_lowered = lower(formula.when, candidate.when, true) && lower(formula.draw, candidate.draw, true) &&
                         lower(formula.value, candidate.value, false);
  if (!is_claim && candidate.when && !candidate.draw) candidate.draw = ir::zero;
  return candidate;
}

std::optional<Candidate> own_candidate_of(Problem& problem, const formula::FormulaTree& formula) {
  const std::optional<formula::FormulaTree> printed = as_printed(problem.rules(), formula);
  return printed ? std::optional(candidate_of(problem, *printed)) : std::nullopt;
}

ProofChance proof_chance_of(const ir::Terms& terms, const Candidate& candidate) {
  constexpr Int huge = Int{1} << 56;
  if (!candidate.is_lowered) return ProofChance::none;
  const std::array roots{candidate.when.value_or(ir::zero), candidate.draw.value_or(ir::zero),
                         candidate.value.value_or(ir::zero)};
  std::set<ir::Op> used;
  for (const ir::Term term : ir::reachable(terms, roots)) {
    const ir::Node& node = terms[term];
    if (node.op == ir::Op::number && size_of({&node.number, 1}) > huge && !candidate.is_claim) return ProofChance::none;
    if (node.op != ir::Op::multiply || !terms.constant_of(node.operands[1])) used.insert(node.op);
  }
  if (used.contains(ir::Op::isqrt)) return ProofChance::fair;
  const std::array hard{ir::Op::multiply, ir::Op::power,    ir::Op::gcd,
                        ir::Op::is_prime, ir::Op::popcount, ir::Op::bit_length};
  return std::any_of(hard.begin(), hard.end(), [&](ir::Op op) { return used.contains(op); }) ? ProofChance::slim
                                                                                             : ProofChance::fair;
}

ir::Term agreement(ir::Terms& terms, const Candidate& candidate, ir::Term label) {
  ir::Term agrees = terms.negation(candidate.faults.error);
  const auto demand = [&](ir::Term condition, Winner winner) {
    const ir::Term is_so = terms.equal(label, terms.constant(static_cast<Int>(winner)));
    agrees = terms.both(agrees, terms.select(is_so, condition, terms.negation(condition)));
  };
  if (candidate.when) demand(*candidate.when, win_for(candidate.formula.player));
  if (candidate.draw) demand(*candidate.draw, Winner::draw);
  return candidate.value ? terms.both(agrees, terms.equal(*candidate.value, label)) : agrees;
}

std::optional<std::size_t> first_misfit(Problem& problem, const Candidate& candidate, const Sample& sample) {
  if (!candidate.is_lowered) return first_exact_misfit(problem, candidate, sample);
  ir::Terms& terms = problem.model.terms;
  std::vector<ir::Term> roots{candidate.faults.overflow};
  if (candidate.value) roots.insert(roots.end(), {candidate.faults.error, *candidate.value});
  for (Int winner = 0; winner < 3 && !candidate.value; ++winner) {
    roots.push_back(agreement(terms, candidate, terms.constant(winner)));
  }
  ir::Evaluator evaluator(terms, roots);
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    evaluator.run(sample.points[row]);
    const Int label = sample.labels[row];
    const bool agrees = candidate.value ? evaluator[1] == 0 && evaluator[2] == label
                                        : evaluator[1 + static_cast<std::size_t>(label)] != 0;
    const bool overflows = evaluator[0] != 0;
    if (overflows ? agrees_exactly(problem, candidate, sample.points[row], label) == false : !agrees) return row;
  }
  return std::nullopt;
}

std::size_t erase_untried(const Problem& problem, const Candidate& candidate, std::vector<Point>& points) {
  if (candidate.faults.overflow == ir::zero) return 0;
  ir::Evaluator overflows(problem.model.terms, std::array{candidate.faults.overflow});
  return std::erase_if(points, [&](const Point& point) {
    overflows.run(point);
    return overflows[0] != 0 && !agrees_exactly(problem, candidate, point, 0).has_value();
  });
}

std::optional<Candidate> learn_candidate(Problem& problem, const Sample& sample, const FitOptions& options) {
  if (sample.points.empty()) return std::nullopt;
  const Examples examples = examples_of(problem, sample, options.variables);
  const std::optional<formula::FormulaTree> formula =
      formulate(examples, options.quantity, options.richest, options.steps, problem.budget());
  std::optional<Candidate> candidate = formula ? own_candidate_of(problem, *formula) : std::nullopt;
  return candidate && !first_misfit(problem, *candidate, sample) ? std::move(candidate) : std::nullopt;
}

}  // namespace backsolve::learn
