#include "proof/decide/quadratic.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/algebra.hpp"
#include "proof/decide/algebra.hpp"
#include "proof/decide/regular.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

namespace {

constexpr Int max_form_coefficient = 256;

// a * x * x + b * x * y + c * y * y
struct QuadraticForm {
  Term x = ir::zero;
  Term y = ir::zero;
  Int a = 0;
  Int b = 0;
  Int c = 0;
};

bool has_small_coefficients(const ir::Linear& form) {
  return form.summands.size() <= 4 && std::ranges::all_of(form.summands, [](const ir::Linear::Summand& summand) {
           return -max_form_coefficient <= summand.coefficient && summand.coefficient <= max_form_coefficient;
         });
}

// The summands multiplied out, if that leaves only products of two atoms.
std::optional<QuadraticForm> as_quadratic(const ir::Terms& terms, const ir::Linear& sum) {
  if (!has_small_coefficients(sum)) return std::nullopt;
  std::map<std::pair<Term, Term>, Int> monomials;
  std::set<Term> atoms;
  for (const auto& [product, weight] : sum.summands) {
    if (terms[product].op != Op::multiply) return std::nullopt;
    const ir::Linear left = ir::linear_form(terms, terms[product].operands[0]);
    const ir::Linear right = ir::linear_form(terms, terms[product].operands[1]);
    if (left.constant != 0 || right.constant != 0) return std::nullopt;
    if (!has_small_coefficients(left) || !has_small_coefficients(right)) return std::nullopt;
    for (const ir::Linear::Summand& first : left.summands) {
      for (const ir::Linear::Summand& second : right.summands) {
        monomials[std::minmax(first.atom, second.atom)] += weight * first.coefficient * second.coefficient;
        atoms.insert({first.atom, second.atom});
      }
    }
  }
  if (atoms.size() != 2) return std::nullopt;
  const Term x = *atoms.begin();
  const Term y = *atoms.rbegin();
  return QuadraticForm{x, y, monomials[{x, x}], monomials[{x, y}], monomials[{y, y}]};
}

// Where the form is positive, and where it is 0. Four times `a` times the form is (2ax + by)^2 - Dy^2, for the
// discriminant D. That is no square, so the form is 0 only where both terms are.
std::optional<std::pair<Term, Term>> signs_of(ir::Terms& terms, const QuadraticForm& form) {
  const auto& [x, y, a, b, c] = form;
  const Int scale = b % 2 == 0 ? 2 : 1;
  const Int discriminant = (b * b - 4 * a * c) / (scale * scale);
  if (discriminant <= 0 || integer_sqrt(discriminant) * integer_sqrt(discriminant) == discriminant) return std::nullopt;
  const Term root = terms.make(Op::isqrt, terms.multiply(terms.multiply(y, y), terms.constant(discriminant)));
  if (system_for(terms, {&root, 1}) == binary_system) return std::nullopt;
  const Term line = ir::term_of(terms, *ir::combine({0, {{x, 2 * a / scale}}}, b / scale, {0, {{y, 1}}}));
  const Term has_sign_of_a = terms.less(root, terms.make(Op::abs, line));
  const Term is_zero = terms.both(terms.equal(x, ir::zero), terms.equal(y, ir::zero));
  return std::pair{a > 0 ? has_sign_of_a : terms.negation(terms.either(has_sign_of_a, is_zero)), is_zero};
}

}  // namespace

Term without_quadratic_forms(ir::Terms& terms, Term root) {
  ir::Substitution image(terms);
  bool has_changed = false;
  for (const Term term : ir::reachable(terms, {&root, 1})) {
    const Op op = terms[term].op;
    if (op != Op::equal && op != Op::less_equal) continue;
    const std::optional<ir::Linear> gap = compared_form(terms, term);
    if (!gap || (gap->constant != 0 && (gap->constant != -1 || op == Op::equal))) continue;
    const std::optional<QuadraticForm> form = as_quadratic(terms, *gap);
    const auto signs = form ? signs_of(terms, *form) : std::nullopt;
    if (!signs) continue;
    const auto [is_positive, is_zero] = *signs;
    image.set(term, op == Op::equal ? is_zero : gap->constant == 0 ? terms.either(is_positive, is_zero) : is_positive);
    has_changed = true;
  }
  return has_changed ? image(root) : root;
}

}  // namespace backsolve::proof
