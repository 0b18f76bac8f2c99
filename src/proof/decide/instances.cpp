#include "proof/decide/instances.hpp"

#include <algorithm>
#include <optional>

#include "ir/algebra.hpp"
#include "proof/decide/abstraction.hpp"
#include "proof/decide/algebra.hpp"

namespace backsolve::proof {

using ir::Op;
using ir::Term;

namespace {

constexpr std::size_t max_instances = 12;  // of one choice
constexpr Int max_rounding = 4;            // the greatest divisor that is undone to find a wanted odd part

class Instantiator {
 public:
  Instantiator(ir::Terms& terms, const Existential& choice, Term binder)
      : terms_(terms), choice_(choice), binder_(binder) {
    find_ends();
  }

  // What is assumed of new variables joins the premise.
  void add_to(Goal& goal, bool on_bits) {
    std::vector<Term> values;
    for (const Term atom : atoms_in(terms_, {&choice_.condition, 1})) {
      if (const std::optional<Term> number = odd_part_of(terms_, atom)) {
        add_scaled(atom, *number, values, goal.premise);
      } else if (on_bits && terms_[atom].op == Op::modulo) {
        add_divisors(terms_[atom].operands[0], terms_[atom].operands[1], values);
      }
    }
    for (const Int inwards : values.empty() ? std::vector<Int>{0, 1} : std::vector<Int>{}) {
      for (const auto& [sign, end] : ends_) values.push_back(terms_.add(end, terms_.constant(sign * inwards)));
    }
    values.resize(std::min(values.size(), max_instances));
    for (const Term value : values) add_instance(value, goal.wanted);
  }

 private:
  // Nothing unless the rest is free of binders.
  std::optional<Shift> shift_of(Term term, Term unknown) {
    const std::optional<Shift> shift = as_shift(terms_, term, unknown);
    return shift && !reads_any(terms_, shift->rest, choice_.binders) ? shift : std::nullopt;
  }

  void find_ends() {
    const ir::Interval range = terms_.range(binder_);
    if (range.has_low()) ends_.push_back({1, terms_.constant(range.low)});
    for (const Term conjunct : ir::conjuncts(terms_, choice_.condition)) {
      const std::optional<ir::Linear> form = ir::as_inequality(terms_, conjunct);
      const std::optional<Shift> shift = form ? shift_of(ir::term_of(terms_, *form), binder_) : std::nullopt;
      if (shift) ends_.push_back({shift->sign, shift->solved_for(terms_, ir::zero)});
    }
  }

  void add_divisors(Term dividend, Term divisor, std::vector<Term>& values) {
    const std::optional<Shift> shift = shift_of(divisor, binder_);
    if (!shift || reads_any(terms_, dividend, choice_.binders)) return;
    const Term two = terms_.constant(2);
    for (const Term each : {ir::one, two, terms_.make(Op::divide, dividend, two), dividend,
                            lowest_bit(terms_, dividend), odd_part(terms_, dividend)}) {
      values.push_back(shift->solved_for(terms_, each));
    }
  }

  // The values of the atom at which some equation holds, perhaps after a small division.
  std::vector<Term> targets_of(Term atom) {
    std::vector<Term> targets;
    for (const Term term : ir::reachable(terms_, {&choice_.condition, 1})) {
      const std::optional<ir::Linear> form = ir::as_equation(terms_, term);
      for (const auto& [part, coefficient] : form.value_or(ir::Linear{}).summands) {
        const ir::Node node = terms_[part];
        const bool rounds = part != atom && node.op == Op::divide;
        const Int divisor = rounds ? terms_.constant_of(node.operands[1]).value_or(0) : 1;
        const std::optional<Shift> outer = shift_of(ir::term_of(terms_, *form), part);
        const std::optional<Shift> inner = shift_of(rounds ? node.operands[0] : part, atom);
        for (Int excess = 0; outer && inner && excess < std::min(divisor, max_rounding); ++excess) {
          const Term whole = terms_.multiply(outer->solved_for(terms_, ir::zero), terms_.constant(divisor));
          targets.push_back(inner->solved_for(terms_, terms_.add(whole, terms_.constant(excess))));
        }
      }
    }
    return targets;
  }

  void add_scaled(Term atom, Term number, std::vector<Term>& values, Term& premise) {
    const std::optional<Shift> shift = shift_of(number, binder_);
    for (const Term target : shift ? targets_of(atom) : std::vector<Term>{}) {
      if (terms_.make(Op::modulo, target, terms_.constant(2)) == ir::zero) continue;
      for (const auto& [sign, end] : ends_) {
        if (sign == shift->sign) continue;  // it bounds the number from below
        const Term scaled = terms_.variable("scaled", {.low = 1});
        const Term top = terms_.add(terms_.multiply(end, terms_.constant(shift->sign)), shift->rest);
        premise = terms_.both(premise, is_scaled_up(terms_, scaled, target, top));
        values.push_back(shift->solved_for(terms_, scaled));
      }
    }
  }

  void add_instance(Term value, std::vector<Existential>& wanted) {
    const Term there = ir::substitute(terms_, choice_.condition, binder_, value);
    Existential instance{choice_.binders,
                         with_divisions_cancelled(terms_, terms_.both(admits(terms_, binder_, value), there))};
    std::erase(instance.binders, binder_);
    if (instance.condition != ir::zero && std::ranges::count(wanted, instance) == 0) wanted.push_back(instance);
  }

  ir::Terms& terms_;
  const Existential& choice_;
  Term binder_;
  std::vector<Shift> ends_;  // of the binder's range: `rest` is the end, and `sign` points inwards
};

// `(count * (x / y) + rest) * y` is `count * (x - x % y) + rest * y`, unless `y` is 0.
std::optional<Term> cancelled_product(ir::Terms& terms, Term factor, Term y) {
  for (const auto& [atom, count] : ir::linear_form(terms, factor).summands) {
    if (terms[atom].op != Op::divide || terms[atom].operands[1] != y) continue;
    const Term x = terms[atom].operands[0];
    const Term whole =
        terms.select(terms.equal(y, ir::zero), ir::zero, terms.subtract(x, terms.make(Op::modulo, x, y)));
    const Term rest = terms.subtract(factor, terms.multiply(atom, terms.constant(count)));
    return terms.add(terms.multiply(whole, terms.constant(count)), terms.multiply(rest, y));
  }
  return std::nullopt;
}

std::optional<Term> cancelled(ir::Terms& terms, Term atom) {
  const Op op = terms[atom].op;
  const Term x = terms[atom].operands[0];
  const Term y = terms[atom].operands[1];
  if (op == Op::multiply) {
    const std::optional<Term> product = cancelled_product(terms, x, y);
    return product ? product : cancelled_product(terms, y, x);
  }
  if (odd_part_of(terms, y) == x) return op == Op::modulo ? ir::zero : lowest_bit(terms, x);
  return op == Op::modulo && y == lowest_bit(terms, x) ? std::optional(ir::zero) : std::nullopt;
}

// Those that some atom reads.
std::vector<Term> binders_in_atoms(const ir::Terms& terms, const Existential& choice) {
  std::vector<Term> read = ir::variables_in(terms, atoms_in(terms, {&choice.condition, 1}));
  std::erase_if(read, [&](Term variable) { return std::ranges::count(choice.binders, variable) == 0; });
  return read;
}

}  // namespace

bool reads_any(const ir::Terms& terms, Term term, std::span<const Term> variables) {
  return std::ranges::any_of(variables, [&](Term variable) { return ir::depends_on(terms, term, variable); });
}

Term is_scaled_up(ir::Terms& terms, Term number, Term odd, Term top) {
  const Term is_odd = terms.equal(terms.make(Op::modulo, odd, terms.constant(2)), ir::one);
  const Term can_be = terms.both(is_odd, terms.both(terms.less_equal(ir::one, odd), terms.less_equal(odd, top)));
  const Term is_near_top = terms.both(terms.less_equal(number, top), terms.less(top, terms.add(number, number)));
  return implication(terms, can_be, terms.both(is_near_top, terms.equal(odd_part(terms, number), odd)));
}

Term with_divisions_cancelled(ir::Terms& terms, Term root) {
  ir::Substitution image(terms);
  for (const Term atom : atoms_in(terms, {&root, 1})) {
    if (const std::optional<Term> plain = cancelled(terms, atom)) image.set(atom, *plain);
  }
  return image(root);
}

// To want less is to claim more, so a choice may be left out.
Goal with_instances(ir::Terms& terms, const Goal& goal, bool on_bits) {
  Goal narrower{goal.premise, goal.given, {}};
  for (const Existential& choice : goal.wanted) {
    const std::vector<Term> binders = binders_in_atoms(terms, choice);
    if (binders.empty()) narrower.wanted.push_back(choice);
    if (binders.size() == 1) Instantiator(terms, choice, binders[0]).add_to(narrower, on_bits);
  }
  std::erase_if(narrower.wanted, [&](const Existential& choice) { return !binders_in_atoms(terms, choice).empty(); });
  return narrower;
}

}  // namespace backsolve::proof
