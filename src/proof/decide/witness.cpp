#include "proof/decide/witness.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <tuple>
#include <unordered_set>

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "proof/decide/algebra.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

namespace {

constexpr std::array<Int, 3> nudges{0, 1, -1};
constexpr std::size_t max_roots = 64;

ir::Linear without(ir::Linear form, Term atom) {
  std::erase_if(form.summands, [&](const auto& summand) { return summand.atom == atom; });
  return form;
}

// A binder's good values lie between the places where some comparison turns, and repeat with the remainders that read
// it. So the candidates are those places, moved to the next value with the right remainder.
class WitnessFinder {
 public:
  WitnessFinder(ir::Terms& terms, Term condition, Term binder, const Assignment& point)
      : terms_(terms), condition_(condition), binder_(binder), point_(point) {}

  Term find(std::span<const Assignment> others) {
    const std::vector<Term> roots = roots_for(binder_);
    std::vector<Term> candidates;
    for (const Int nudge : nudges) {
      for (const Term root : roots) candidates.push_back(terms_.add(root, terms_.constant(nudge)));
    }
    add_aligned(roots, candidates);
    candidates.push_back(from_nearest(roots));

    ir::Evaluator holds(terms_, {&condition_, 1});
    Term best = candidates.back();
    std::ptrdiff_t best_count = -1;
    std::unordered_set<Term> tried;
    for (const Term candidate : candidates) {
      if (!tried.insert(candidate).second) continue;
      ir::Evaluator value(terms_, {&candidate, 1});
      const auto works_at = [&](Assignment point) {
        value.run(point);
        point[terms_.variable_index(binder_)] = value[0];
        holds.run(point);
        return terms_.range(binder_).contains(value[0]) && holds[0] != 0;
      };
      const std::ptrdiff_t count = works_at(point_) ? std::count_if(others.begin(), others.end(), works_at) : -1;
      if (count > best_count) std::tie(best, best_count) = std::pair{candidate, count};
      if (best_count == std::ssize(others)) break;
    }
    return best;
  }

 private:
  bool reads_binder(Term term) const { return ir::depends_on(terms_, term, binder_); }
  Int value_of(Term term) const { return ir::evaluate(terms_, term, point_); }

  Term from_nearest(const std::vector<Term>& roots) {
    const auto distance = [&](Term root) {
      const Wide gap = Wide{value_of(binder_)} - value_of(root);
      return gap < 0 ? -gap : gap;
    };
    const Term nearest = *std::min_element(roots.begin(), roots.end(),
                                           [&](Term left, Term right) { return distance(left) < distance(right); });
    return terms_.add(nearest, terms_.subtract(terms_.constant(value_of(binder_)), terms_.constant(value_of(nearest))));
  }

  // What an atom that is not linear comes to near the point.
  Term piece_of(Term atom) {
    const ir::Node node = terms_[atom];
    const auto [first, second, third] = node.operands;
    if (node.op == Op::choose) return value_of(first) != 0 ? second : third;
    if (node.op == Op::min || node.op == Op::max) return value_of(first) == value_of(atom) ? first : second;
    if (node.op == Op::abs) return value_of(first) >= 0 ? first : terms_.subtract(ir::zero, first);
    return terms_.constant(value_of(atom));
  }

  // The term as a form that reads the binder only through `unknown`, up to a factor.
  std::optional<ir::Linear> linear_in(Term term, Term unknown) {
    for (std::optional<ir::Linear> form = ir::linear_form(terms_, term); form;) {
      const auto bent = std::find_if(form->summands.begin(), form->summands.end(), [&](const auto& summand) {
        return summand.atom != unknown && reads_binder(summand.atom);
      });
      if (bent == form->summands.end()) return form;
      const auto [atom, coefficient] = *bent;
      form->summands.erase(bent);
      const ir::Node node = terms_[atom];
      const bool is_alone = (coefficient == 1 || coefficient == -1) && !reads_binder(ir::term_of(terms_, *form));
      if (node.op == Op::divide && is_alone && !reads_binder(node.operands[1])) {
        const Term scaled = terms_.multiply(ir::term_of(terms_, *form), node.operands[1]);
        form = ir::combine(ir::linear_form(terms_, scaled), coefficient, ir::linear_form(terms_, node.operands[0]));
        continue;
      }
      const std::optional<Int> divisor = node.op == Op::divide ? terms_.constant_of(node.operands[1]) : std::nullopt;
      if (divisor) form = ir::combine({}, *divisor, *form);
      const Term piece = divisor ? node.operands[0] : piece_of(atom);
      if (form) form = ir::combine(*form, coefficient, ir::linear_form(terms_, piece));
    }
    return std::nullopt;
  }

  // The values of `unknown` at which the two sides of a comparison meet, or a quotient becomes 1; 0 comes last.
  std::vector<Term> roots_for(Term unknown) {
    std::vector<Term> roots;
    for (const Term term : ir::reachable(terms_, {&condition_, 1})) {
      const ir::Node node = terms_[term];
      const bool divides = node.op == Op::divide && !terms_.constant_of(node.operands[1]);
      if ((node.op != Op::equal && node.op != Op::less_equal && !divides) || !reads_binder(term)) continue;
      std::optional<ir::Linear> form = linear_in(terms_.subtract(node.operands[0], node.operands[1]), unknown);
      const Int slope = form ? form->coefficient_of(unknown) : 0;
      if (slope == 0 || slope == std::numeric_limits<Int>::min()) continue;
      form = ir::combine({}, slope > 0 ? -1 : 1, without(*form, unknown));
      if (!form) continue;
      const Term root = terms_.make(Op::divide, ir::term_of(terms_, *form), terms_.constant(std::abs(slope)));
      if (roots.size() < max_roots && std::find(roots.begin(), roots.end(), root) == roots.end()) roots.push_back(root);
    }
    roots.push_back(ir::zero);
    return roots;
  }

  // For each modulus: the first value on either side of each root that gives a remainder of note.
  void add_aligned(const std::vector<Term>& roots, std::vector<Term>& candidates) {
    for (const Term term : ir::reachable(terms_, {&condition_, 1})) {
      const ir::Node node = terms_[term];
      const Term modulus = node.operands[1];
      if (node.op != Op::modulo || reads_binder(modulus)) continue;
      const std::optional<ir::Linear> form = linear_in(node.operands[0], binder_);
      const Int slope = form ? form->coefficient_of(binder_) : 0;
      if (slope != 1 && slope != -1) continue;
      const Shift dividend{slope, ir::term_of(terms_, without(*form, binder_))};
      std::vector<Term> remainders = roots_for(term);
      remainders.push_back(terms_.constant(value_of(term)));
      for (const Int nudge : nudges) {
        for (const Term remainder : remainders) {
          const Term solution = dividend.solved_for(terms_, terms_.add(remainder, terms_.constant(nudge)));
          for (const Term root : roots) add_neighbours(root, solution, modulus, candidates);
        }
      }
      if (candidates.size() > max_roots * max_roots) break;
    }
  }

  void add_neighbours(Term root, Term solution, Term modulus, std::vector<Term>& candidates) {
    candidates.push_back(terms_.add(root, terms_.make(Op::modulo, terms_.subtract(solution, root), modulus)));
    candidates.push_back(terms_.subtract(root, terms_.make(Op::modulo, terms_.subtract(root, solution), modulus)));
  }

  ir::Terms& terms_;
  Term condition_;
  Term binder_;
  const Assignment& point_;
};

// Inside a remainder, another by the same modulus may stand for its dividend. That cancels most of an aligned witness.
Term without_inner_remainders(ir::Terms& terms, Term condition) {
  ir::Substitution image(terms);
  for (const Term term : ir::reachable(terms, {&condition, 1})) {
    const ir::Node node = terms[term];
    if (node.op != Op::modulo) continue;
    const Term modulus = image(node.operands[1]);
    Term dividend = image(node.operands[0]);
    for (const auto& [atom, coefficient] : ir::linear_form(terms, dividend).summands) {
      const ir::Node inner = terms[atom];
      if (inner.op != Op::modulo || inner.operands[1] != modulus) continue;
      const Term multiple = terms.subtract(inner.operands[0], atom);
      dividend = terms.add(dividend, terms.multiply(multiple, terms.constant(coefficient)));
    }
    image.set(term, terms.make(Op::modulo, dividend, modulus));
  }
  return image(condition);
}

}  // namespace

Term generalise(ir::Terms& terms, const Existential& choice, const Assignment& point,
                std::span<const Assignment> others) {
  Term condition = choice.condition;
  for (std::size_t place = choice.binders.size(); place-- > 0;) {
    const Term binder = choice.binders[place];
    const Term witness =
        WitnessFinder(terms, condition, binder, point).find(others.first(place == 0 ? others.size() : 0));
    condition = terms.both(admits(terms, binder, witness), ir::substitute(terms, condition, binder, witness));
  }
  return without_inner_remainders(terms, condition);
}

}  // namespace backsolve::proof
