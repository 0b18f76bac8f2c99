#include "guess/law.hpp"

#include <algorithm>
#include <set>

#include "eval/machine.hpp"
#include "guess/formulate.hpp"
#include "guess/table.hpp"
#include "ir/algebra.hpp"

namespace backsolve::guess {
namespace {

// A law as text, for the points at which its terms cannot speak.
class Wording {
 public:
  Wording(const Problem& problem, const Law& law) : problem_(problem) {
    const Formula& formula = law.formula;
    add(formula.when, win_for(formula.player));
    add(formula.draw.empty() && !formula.when.empty() && !law.is_claim ? "false" : formula.draw, Winner::draw);
    add(formula.value, std::nullopt);
  }

  // Over unbounded integers. Nothing where it has no value there.
  std::optional<bool> agrees_exactly(const Point& point, Int label) const {
    bool agrees = true;
    for (const Part& part : parts_) {
      const std::optional<Int> value = problem_.exact_value(part.phrase.expr, point);
      if (!value) return std::nullopt;
      agrees &= part.agrees(*value, label);
    }
    return agrees;
  }

  // By the interpreter, which throws at a fault.
  bool agrees(eval::Machine& machine, const Point& point, Int label) const {
    const std::vector<Value> values = problem_.values_at(point);
    for (lang::Slot slot = 0; slot < values.size(); ++slot) machine.assign(slot, values[slot]);
    machine.pinned_turn = static_cast<Player>(point[problem_.turn_index()]);
    if (problem_.rules().mover) machine.pinned_turn.reset();
    return std::all_of(parts_.begin(), parts_.end(), [&](const Part& part) {
      machine.widen(part.phrase.frame_size);
      return part.agrees(machine.integer(part.phrase.expr), label);
    });
  }

 private:
  struct Part {
    lang::Phrase phrase;
    std::optional<Winner> winner;  // nothing for a value

    bool agrees(Int value, Int label) const {
      return winner ? (value != 0) == (label == static_cast<Int>(*winner)) : value == label;
    }
  };

  void add(const std::string& text, std::optional<Winner> winner) {
    if (!text.empty()) parts_.push_back({problem_.parse(text), winner});
  }

  const Problem& problem_;
  std::vector<Part> parts_;
};

std::optional<std::size_t> first_interpreted_misfit(const Problem& problem, const Law& law, const Sample& sample) {
  const Wording wording(problem, law);
  eval::Machine machine(problem.rules(), problem.budget());
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    try {
      if (!wording.agrees(machine, sample.points[row], sample.labels[row])) return row;
    } catch (const Error& error) {
      if (error.fault == Fault::limit || error.fault == Fault::cancelled) throw;
      const std::optional<bool> agrees = wording.agrees_exactly(sample.points[row], sample.labels[row]);
      if (!agrees && law.is_claim) throw;
      if (agrees != true) return row;
    }
  }
  return std::nullopt;
}

}  // namespace

Law law_of(Problem& problem, const Formula& formula, bool is_claim) {
  ir::Terms& terms = problem.model.terms;
  Law law{.formula = formula, .is_claim = is_claim};
  const auto lower = [&](const std::string& text, std::optional<ir::Term>& term, bool is_condition) {
    if (text.empty()) return true;
    const std::optional<ir::Checked> lowered = problem.lower(text);
    if (!lowered) return false;
    term = is_condition ? terms.truth(lowered->value) : lowered->value;
    law.faults = {terms.either(law.faults.error, lowered->faults.error),
                  terms.either(law.faults.overflow, lowered->faults.overflow)};
    return true;
  };
  law.is_lowered = lower(formula.when, law.when, true) && lower(formula.draw, law.draw, true) &&
                   lower(formula.value, law.value, false);
  if (!is_claim && law.when && !law.draw) law.draw = ir::zero;
  return law;
}

std::optional<Law> own_law_of(Problem& problem, const Formula& formula) {
  try {
    return law_of(problem, formula);
  } catch (const Error& error) {
    if (error.fault != Fault::usage) throw;
    return std::nullopt;
  }
}

Prospect prospect_of(const ir::Terms& terms, const Law& law) {
  constexpr Int huge = Int{1} << 56;
  if (!law.is_lowered) return Prospect::none;
  const std::array roots{law.when.value_or(ir::zero), law.draw.value_or(ir::zero), law.value.value_or(ir::zero)};
  std::set<ir::Op> used;
  for (const ir::Term term : ir::reachable(terms, roots)) {
    const ir::Node& node = terms[term];
    if (node.op == ir::Op::constant && size_of({&node.number, 1}) > huge && !law.is_claim) return Prospect::none;
    if (node.op != ir::Op::multiply || !terms.constant_of(node.operands[1])) used.insert(node.op);
  }
  if (used.contains(ir::Op::isqrt)) return Prospect::fair;
  const std::array hard{ir::Op::multiply, ir::Op::power,    ir::Op::gcd,
                        ir::Op::is_prime, ir::Op::popcount, ir::Op::bit_length};
  return std::any_of(hard.begin(), hard.end(), [&](ir::Op op) { return used.contains(op); }) ? Prospect::slim
                                                                                             : Prospect::fair;
}

Formula mirrored(const Formula& formula, Quantity quantity) {
  Formula result = formula;
  result.player = other(formula.player);
  if (quantity == Quantity::score) result.value = "-(" + formula.value + ")";
  return result;
}

ir::Term agreement(ir::Terms& terms, const Law& law, ir::Term label) {
  ir::Term agrees = terms.negation(law.faults.error);
  const auto demand = [&](ir::Term condition, Winner winner) {
    const ir::Term is_so = terms.equal(label, terms.constant(static_cast<Int>(winner)));
    agrees = terms.both(agrees, terms.select(is_so, condition, terms.negation(condition)));
  };
  if (law.when) demand(*law.when, win_for(law.formula.player));
  if (law.draw) demand(*law.draw, Winner::draw);
  return law.value ? terms.both(agrees, terms.equal(*law.value, label)) : agrees;
}

std::optional<std::size_t> first_misfit(Problem& problem, const Law& law, const Sample& sample) {
  if (!law.is_lowered) return first_interpreted_misfit(problem, law, sample);
  ir::Terms& terms = problem.model.terms;
  std::vector<ir::Term> roots{law.faults.overflow};
  if (law.value) roots.insert(roots.end(), {law.faults.error, *law.value});
  for (Int winner = 0; winner < 3 && !law.value; ++winner) {
    roots.push_back(agreement(terms, law, terms.constant(winner)));
  }
  ir::Evaluator evaluator(terms, roots);
  std::optional<Wording> wording;
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    evaluator.run(sample.points[row]);
    const Int label = sample.labels[row];
    const bool agrees =
        law.value ? evaluator[1] == 0 && evaluator[2] == label : evaluator[1 + static_cast<std::size_t>(label)] != 0;
    const bool overflows = evaluator[0] != 0;
    if (overflows && !wording) wording.emplace(problem, law);
    if (overflows ? wording->agrees_exactly(sample.points[row], label) == false : !agrees) return row;
  }
  return std::nullopt;
}

std::size_t erase_untried(const Problem& problem, const Law& law, std::vector<Point>& points) {
  if (law.faults.overflow == ir::zero) return 0;
  const Wording wording(problem, law);
  ir::Evaluator overflows(problem.model.terms, std::array{law.faults.overflow});
  return std::erase_if(points, [&](const Point& point) {
    overflows.run(point);
    return overflows[0] != 0 && !wording.agrees_exactly(point, 0).has_value();
  });
}

std::optional<Law> learn_law(Problem& problem, const Sample& sample, const Lesson& lesson) {
  if (sample.points.empty()) return std::nullopt;
  const Examples examples = examples_of(problem, sample, lesson.variables);
  const std::optional<Formula> formula =
      formulate(examples, lesson.quantity, lesson.richest, lesson.steps, problem.budget());
  std::optional<Law> law = formula ? own_law_of(problem, *formula) : std::nullopt;
  return law && !first_misfit(problem, *law, sample) ? std::move(law) : std::nullopt;
}

}  // namespace backsolve::guess
