#include "proof/decide/abstraction.hpp"

#include <algorithm>
#include <set>

#include "ir/algebra.hpp"
#include "proof/decide/algebra.hpp"
#include "proof/decide/instances.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

namespace {

constexpr std::size_t max_atoms = 8;  // of a goal, or of one given choice; each takes a track
constexpr Int exact_multiples = 3;    // below so many, the facts give a product, quotient or remainder exactly

bool are_opposite(const ir::Terms& terms, Term left, Term right) {
  return ir::combine(ir::linear_form(terms, left), 1, ir::linear_form(terms, right)) == ir::Linear{};
}

// Adds the products that the term is a multiple of.
void add_factors(const ir::Terms& terms, Term term, std::set<Term>& products) {
  const ir::Linear form = ir::linear_form(terms, term);
  if (form.constant != 0 || form.summands.size() != 1 || terms[form.summands[0].atom].op != Op::multiply) return;
  if (!products.insert(form.summands[0].atom).second) return;
  for (const Term factor : terms[form.summands[0].atom].inputs()) add_factors(terms, factor, products);
}

class FactWriter {
 public:
  explicit FactWriter(ir::Terms& terms) : terms_(terms) {}

  Term of_product(Term product, Term count, Term unit) {
    Term fact = at_least(product, times(exact_multiples, unit));
    for (Int number = exact_multiples; number-- > 0;) {
      fact = terms_.select(is(count, number), terms_.equal(product, times(number, unit)), fact);
    }
    return implication(terms_, terms_.both(at_least(count, 0), at_least(unit, 0)), fact);
  }

  Term of_quotient(Term quotient, Term x, Term y) {
    const Term is_small = terms_.select(is(y, 1), terms_.equal(quotient, x), at_least(x, times(2, quotient)));
    return by_quotient(x, y, terms_.both(at_least(quotient, exact_multiples), is_small),
                       [&](Int number) { return is(quotient, number); });
  }

  Term of_remainder(Term remainder, Term x, Term y) {
    const auto rest = [&](Int number) { return terms_.subtract(x, times(number, y)); };
    const Term is_small = terms_.both(terms_.less(remainder, y), at_least(rest(exact_multiples), remainder));
    return by_quotient(x, y, terms_.both(at_least(remainder, 0), is_small),
                       [&](Int number) { return terms_.equal(remainder, rest(number)); });
  }

  // An even divisor leaves the parity, and only a power of two divides a power of two.
  Term of_divisor(Term remainder, Term x, Term y) {
    Term facts = terms_.either(is_odd(y), terms_.equal(is_odd(remainder), is_odd(x)));
    for (const Term multiple : {x, terms_.subtract(x, y)}) {
      facts = terms_.both(facts, implication(terms_, terms_.both(is(remainder, 0), is_power(multiple)), is_power(y)));
    }
    return implication(terms_, at_least(y, 1), facts);
  }

  Term of_odd_part(Term odd, Term x) {
    const Term halved = terms_.select(is(terms_.make(Op::modulo, x, terms_.constant(4)), 2),
                                      terms_.equal(times(2, odd), x), at_least(x, times(4, odd)));
    Term facts = terms_.both(at_least(odd, 1), is_odd(odd));
    facts = terms_.both(facts, terms_.select(is_odd(x), terms_.equal(odd, x), halved));
    return implication(terms_, at_least(x, 1), terms_.both(facts, terms_.equal(is(odd, 1), is_power(x))));
  }

  // Numbers with one odd part are a power of two apart.
  Term of_odd_parts(Term odd, Term x, Term other, Term y) {
    const Term low = terms_.make(Op::min, x, y);
    const Term high = terms_.make(Op::max, x, y);
    const Term is_near = terms_.either(terms_.equal(x, y), terms_.equal(high, times(2, low)));
    const Term are_equal = terms_.equal(odd, other);
    return implication(
        terms_, at_least(low, 1),
        terms_.select(is_near, are_equal, implication(terms_, are_equal, at_least(high, times(4, low)))));
  }

 private:
  Term times(Int factor, Term term) { return terms_.multiply(term, terms_.constant(factor)); }
  Term is(Term term, Int number) { return terms_.equal(term, terms_.constant(number)); }
  Term at_least(Term term, Term bound) { return terms_.less_equal(bound, term); }
  Term at_least(Term term, Int bound) { return at_least(term, terms_.constant(bound)); }
  Term is_odd(Term term) { return is(terms_.make(Op::modulo, term, terms_.constant(2)), 1); }
  Term is_power(Term term) { return terms_.both(at_least(term, 1), is(terms_.make(Op::popcount, term), 1)); }

  template <typename Exact>
  Term by_quotient(Term x, Term y, Term otherwise, const Exact& exact) {
    Term fact = otherwise;
    for (Int number = exact_multiples; number-- > 0;) {
      fact = terms_.select(terms_.less(x, times(number + 1, y)), exact(number), fact);
    }
    return implication(terms_, terms_.both(at_least(x, 0), at_least(y, 1)), fact);
  }

  ir::Terms& terms_;
};

// Of each atom, alone and with each one before it or among the `known`.
Term facts_of_all(ir::Terms& terms, const std::vector<Term>& atoms, std::vector<Term> known, bool on_bits) {
  Term facts = ir::one;
  for (const Term atom : atoms) {
    facts = terms.both(facts, facts_about(terms, atom, on_bits));
    for (const Term other : known) facts = terms.both(facts, facts_between(terms, atom, other));
    known.push_back(atom);
  }
  return facts;
}

}  // namespace

Term lowest_bit(ir::Terms& terms, Term x) { return terms.make(Op::bit_and, x, terms.subtract(ir::zero, x)); }
Term odd_part(ir::Terms& terms, Term x) { return terms.make(Op::divide, x, lowest_bit(terms, x)); }

std::optional<Term> odd_part_of(const ir::Terms& terms, Term term) {
  if (terms[term].op != Op::divide) return std::nullopt;
  const Term x = terms[term].operands[0];
  const ir::Node& bit = terms[terms[term].operands[1]];
  const bool is_lowest = bit.op == Op::bit_and && (bit.operands[0] == x || bit.operands[1] == x) &&
                         are_opposite(terms, bit.operands[0], bit.operands[1]);
  return is_lowest ? std::optional(x) : std::nullopt;
}

std::vector<Term> atoms_in(const ir::Terms& terms, std::span<const Term> roots) {
  std::vector<Term> atoms = ir::reachable(terms, roots);
  std::set<Term> squares;
  for (const Term term : atoms) {
    if (terms[term].op == Op::isqrt) add_factors(terms, terms[term].operands[0], squares);
  }
  std::erase_if(atoms, [&](Term term) { return !is_nonlinear(terms, term) || squares.contains(term); });
  return atoms;
}

Term facts_about(ir::Terms& terms, Term atom, bool on_bits) {
  FactWriter facts(terms);
  const Term x = terms[atom].operands[0];
  const Term y = terms[atom].operands[1];
  if (odd_part_of(terms, atom)) return facts.of_odd_part(atom, x);
  if (terms[atom].op == Op::divide) return facts.of_quotient(atom, x, y);
  if (terms[atom].op == Op::multiply) return terms.both(facts.of_product(atom, x, y), facts.of_product(atom, y, x));
  return terms.both(facts.of_remainder(atom, x, y), on_bits ? facts.of_divisor(atom, x, y) : ir::one);
}

Term facts_between(ir::Terms& terms, Term atom, Term other) {
  const std::optional<Term> x = odd_part_of(terms, atom);
  const std::optional<Term> y = odd_part_of(terms, other);
  return x && y ? FactWriter(terms).of_odd_parts(atom, *x, other, *y) : ir::one;
}

Term Abstraction::variable_for(Term atom) {
  const auto [place, is_new] = variables_.try_emplace(atom);
  if (is_new) place->second = terms_.variable("atom", terms_.range(atom));
  return place->second;
}

// An atom that reads a binder of a given choice is chosen with it. No wanted choice has such an atom any more.
std::optional<Goal> Abstraction::of(const Goal& goal) {
  if (atoms_in(terms_, conditions_in(goal)).empty()) return std::nullopt;
  const bool on_bits = std::ranges::any_of(ir::reachable(terms_, conditions_in(goal)), [&](Term term) {
    return terms_[term].op == Op::popcount || terms_[term].op == Op::bit_and;
  });
  Goal abstract = with_instances(terms_, goal, on_bits);
  std::vector<Term> shared_roots{abstract.premise};
  for (const Existential& choice : abstract.wanted) shared_roots.push_back(choice.condition);
  std::vector<std::vector<Term>> own(abstract.given.size());
  for (std::size_t index = 0; index < own.size(); ++index) {
    const Existential& choice = abstract.given[index];
    for (const Term atom : atoms_in(terms_, {&choice.condition, 1})) {
      (reads_any(terms_, atom, choice.binders) ? own[index] : shared_roots).push_back(atom);
    }
    if (own[index].size() > max_atoms) return std::nullopt;
  }
  const std::vector<Term> shared = atoms_in(terms_, shared_roots);
  if (shared.size() > max_atoms) return std::nullopt;

  const auto replaced = [&](Term condition, const std::vector<Term>& bound) {
    ir::Substitution image(terms_);
    for (const auto* atoms : {&shared, &bound}) {
      for (const Term atom : *atoms) image.set(atom, variable_for(atom));
    }
    return image(condition);
  };
  abstract.premise = replaced(terms_.both(abstract.premise, facts_of_all(terms_, shared, {}, on_bits)), {});
  for (Existential& choice : abstract.wanted) choice.condition = replaced(choice.condition, {});
  for (std::size_t index = 0; index < own.size(); ++index) {
    Existential& choice = abstract.given[index];
    const Term facts = facts_of_all(terms_, own[index], shared, on_bits);
    choice.condition = replaced(terms_.both(choice.condition, facts), own[index]);
    for (const Term atom : own[index]) choice.binders.push_back(variable_for(atom));
  }
  return abstract;
}

}  // namespace backsolve::proof
