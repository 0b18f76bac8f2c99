#include "proof/lists/theory/totals.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace backsolve::proof::lists {
namespace {

using Test = Theory::Breakpoint::Test;

constexpr int deepest_split = 12;

using Ends = std::vector<Term>;

// `up_to(body, ends)` gives the values at those ends of one function that gains the body at each place.
class RunningTotal {
 public:
  RunningTotal(Theory& theory, Op op, Term place) : theory_(theory), terms_(theory.terms), op_(op), place_(place) {}

  std::vector<Term> up_to(Term body, const Ends& ends, int depth = 0) {
    if (!theory_.reads(body, place_)) {
      return for_each(ends, [&](std::size_t i) {
        if (op_ == Op::add) return theory_.product(places_up_to(ends[i]), body);
        return terms_.select(terms_.make(Op::modulo, ends[i], terms_.constant(2)), body, ir::zero);
      });
    }
    if (takes_only_evens_) return by_summands(body, ends, depth);
    if (depth >= deepest_split) return aligned(body, ends, depth);
    const std::vector<Theory::Breakpoint> points = theory_.breakpoints(body, place_);
    if (const auto it = std::ranges::find(points, Test::equal, &Theory::Breakpoint::test); it != points.end()) {
      return patched(body, theory_.rewritten(body, place_, {{it->comparison, ir::zero}}), {it->point}, ends, depth + 1);
    }
    if (!points.empty()) return split(body, points, ends, depth + 1);
    if (const Term opened = with_totals_expanded(body); opened != body) return up_to(opened, ends, depth + 1);
    if (std::optional<std::vector<Term>> totals = patched_by_value(body, ends, depth + 1)) return std::move(*totals);
    if (std::optional<std::vector<Term>> totals = by_cases(body, ends, depth + 1)) return std::move(*totals);
    return op_ == Op::add ? by_summands(body, ends, depth + 1) : aligned(body, ends, depth);
  }

 private:
  static std::vector<Term> for_each(const Ends& ends, FunctionRef<Term(std::size_t)> value_at) {
    std::vector<Term> values;
    for (std::size_t i = 0; i < ends.size(); ++i) values.push_back(value_at(i));
    return values;
  }

  Term places_up_to(Term end) {
    return takes_only_evens_ ? terms_.make(Op::divide, theory_.shifted(end, 1), terms_.constant(2)) : end;
  }

  // The body is `usual` but at those places, which differ from each other.
  std::vector<Term> patched(Term body, Term usual, const std::vector<Term>& places, const Ends& ends, int depth) {
    std::vector<Term> totals = up_to(usual, ends, depth);
    for (const Term place : places) {
      const Term actual = theory_.at(body, place_, place);
      const Term change = theory_.separate(op_, actual, theory_.at(usual, place_, place));
      totals = for_each(ends, [&](std::size_t i) {
        return theory_.join(op_, totals[i], terms_.select(terms_.less(place, ends[i]), change, ir::zero));
      });
    }
    return totals;
  }

  std::vector<Term> inner_folds(Term body, Symbol::Kind kind) {
    std::vector<Term> folds = ir::variables_in(terms_, {&body, 1});
    std::erase_if(folds, [&](Term variable) {
      const Symbol* symbol = theory_.symbol_of(variable);
      return symbol == nullptr || symbol->kind != kind || symbol->op != Op::add || !theory_.reads(variable, place_);
    });
    return folds;
  }

  // What a move changed inside a sum of the body then stands outside it.
  Term with_totals_expanded(Term body) {
    std::unordered_map<Term, Term> images;
    for (const Term total : inner_folds(body, Symbol::Kind::total)) {
      images[total] = expansion_of(theory_, *theory_.symbol_of(total));
    }
    return images.empty() ? body : theory_.rewritten(body, place_, std::move(images));
  }

  // The body is `usual` but at the items that equal one value, and at each of those it differs by the same.
  std::optional<std::vector<Term>> patched_by_value(Term body, const Ends& ends, int depth) {
    if (op_ != Op::add) return std::nullopt;
    for (const Term test : ir::reachable(terms_, {&body, 1})) {
      if (terms_[test].op != Op::equal || test == body || !theory_.reads(test, place_)) continue;
      for (const Term item : ir::variables_in(terms_, {&test, 1})) {
        const std::optional<Theory::Breakpoint> value = theory_.comparison_of(test, item, place_);
        if (!value || terms_.constant_of(value->point)) continue;
        const Term usual = theory_.rewritten(body, place_, {{test, ir::zero}});
        const Term change = theory_.rewritten(terms_.subtract(body, usual), place_, {{item, value->point}});
        if (theory_.reads(change, place_) || !terms_.range(change).within({-1, 1})) continue;
        const std::vector<Term> totals = up_to(usual, ends, depth);
        const std::vector<Term> counts = aligned(test, ends, depth);
        return for_each(ends, [&](std::size_t i) { return terms_.add(totals[i], theory_.product(counts[i], change)); });
      }
    }
    return std::nullopt;
  }

  // A choice between inner sums that is the same at every place is made once.
  std::optional<std::vector<Term>> by_cases(Term body, const Ends& ends, int depth) {
    for (const Term choice : ir::reachable(terms_, {&body, 1})) {
      const ir::Node node = terms_[choice];
      if (node.op != Op::choose || theory_.reads(node.operands[0], place_)) continue;
      if (inner_folds(choice, Symbol::Kind::prefix).empty()) continue;
      const auto with_arm = [&](Term arm) {
        return up_to(theory_.rewritten(body, place_, {{choice, arm}}), ends, depth);
      };
      const std::vector<Term> then = with_arm(node.operands[1]);
      const std::vector<Term> otherwise = with_arm(node.operands[2]);
      return for_each(ends, [&](std::size_t i) { return terms_.select(node.operands[0], then[i], otherwise[i]); });
    }
    return std::nullopt;
  }

  // The places inside the cut are patched.
  std::vector<Term> split(Term body, const std::vector<Theory::Breakpoint>& points, const Ends& ends, int depth) {
    const Theory::Cut cut = theory_.cut_near(points[0].point, points);
    std::vector<Term> between;
    for (Int step = 0; step < cut.width; ++step) between.push_back(theory_.shifted(cut.turn, step));
    Ends with_turn = ends;
    with_turn.push_back(cut.turn);
    const std::vector<Term> early = up_to(theory_.rewritten(body, place_, cut.below), with_turn, depth);
    const std::vector<Term> late = patched(body, theory_.rewritten(body, place_, cut.above), between, with_turn, depth);
    return for_each(ends, [&](std::size_t i) {
      const Term past_turn = theory_.join(op_, early.back(), theory_.separate(op_, late[i], late.back()));
      return terms_.select(terms_.less_equal(ends[i], cut.turn), early[i], past_turn);
    });
  }

  std::vector<Term> by_summands(Term body, const Ends& ends, int depth) {
    const ir::Linear form = ir::linear_form(terms_, body);
    std::vector<Term> totals = up_to(terms_.constant(form.constant), ends);
    for (const ir::Linear::Summand& summand : form.summands) {
      const std::vector<Term> more = of_atom(summand.atom, ends, depth);
      const Term weight = terms_.constant(summand.coefficient);
      totals = for_each(ends, [&](std::size_t i) { return terms_.add(totals[i], terms_.multiply(more[i], weight)); });
    }
    return totals;
  }

  std::vector<Term> of_atom(Term atom, const Ends& ends, int depth) {
    if (!theory_.reads(atom, place_)) return up_to(atom, ends);
    const ir::Node node = terms_[atom];
    if (node.op == Op::logical_not) {
      const std::vector<Term> others = up_to(node.operands[0], ends, depth);
      return for_each(ends, [&](std::size_t i) { return terms_.subtract(places_up_to(ends[i]), others[i]); });
    }
    auto [condition, then, otherwise] = node.operands;
    if (node.op == Op::logical_and && theory_.reads(condition, place_)) std::swap(condition, then);
    if ((node.op != Op::choose && node.op != Op::logical_and) || theory_.reads(condition, place_)) {
      return takes_only_evens_ ? prefixes(terms_.select(is_odd(), ir::zero, atom), ends) : aligned(atom, ends, depth);
    }
    const std::vector<Term> left = up_to(then, ends, depth);
    const std::vector<Term> right = up_to(node.op == Op::choose ? otherwise : ir::zero, ends, depth);
    return for_each(ends, [&](std::size_t i) { return terms_.select(condition, left[i], right[i]); });
  }

  Term is_odd() { return terms_.make(Op::modulo, place_, terms_.constant(2)); }

  std::vector<Term> prefixes(Term body, const Ends& ends) {
    return for_each(ends, [&](std::size_t i) { return theory_.prefix(op_, place_, body, ends[i]); });
  }

  // Moved along, or turned round, so that the earliest item that it reads is the one at its place.
  std::vector<Term> aligned(Term body, const Ends& ends, int depth) {
    const std::vector<Read> reads = items_read(theory_, body, place_);
    const auto rank = [&](const Read& it) {
      return std::tuple(it.is_reversed, it.list, ir::linear_form(terms_, it.offset).constant);
    };
    const Read read = reads.empty() ? Read{} : std::ranges::min(reads, {}, rank);
    if (!read.is_reversed) {
      const Ends moved = for_each(ends, [&](std::size_t i) { return terms_.add(ends[i], read.offset); });
      return by_parity(theory_.at(body, place_, terms_.subtract(place_, read.offset)), moved, depth);
    }
    const Term past = theory_.shifted(read.offset, 1);
    const Ends turned = for_each(ends, [&](std::size_t i) { return terms_.subtract(past, ends[i]); });
    const std::vector<Term> totals =
        by_parity(theory_.at(body, place_, terms_.subtract(read.offset, place_)), turned, depth);
    return for_each(ends, [&](std::size_t i) { return theory_.separate(op_, ir::zero, totals[i]); });
  }

  // A sum that tells odd places from even ones is made of sums over all places and over the even ones. So it keeps its
  // prefixes when its items move along by one.
  std::vector<Term> by_parity(Term body, const Ends& ends, int depth) {
    const Term at_even = at_parity(theory_, body, place_, 0);
    const Term at_odd = at_parity(theory_, body, place_, 1);
    if (op_ != Op::add || at_even == at_odd || depth >= deepest_split) return prefixes(body, ends);
    RunningTotal evens = *this;
    evens.takes_only_evens_ = true;
    const std::vector<Term> usual = up_to(at_odd, ends, depth + 1);
    const std::vector<Term> more = evens.up_to(terms_.subtract(at_even, at_odd), ends);
    return for_each(ends, [&](std::size_t i) { return terms_.add(usual[i], more[i]); });
  }

  Theory& theory_;
  ir::Terms& terms_;
  Op op_;
  Term place_;
  bool takes_only_evens_ = false;  // it gains nothing at an odd place
};

void toggle(std::set<Term>& members, Term member) {
  if (member != ir::zero && members.erase(member) == 0) members.insert(member);
}

void add_items_read(Theory& theory, Term body, Term place, std::vector<Read>& reads, Visits& visits) {
  visits.count();
  for (const Term variable : ir::variables_in(theory.terms, {&body, 1})) {
    const Symbol* symbol = theory.symbol_of(variable);
    if (symbol == nullptr || !theory.reads(variable, place)) continue;
    for (std::size_t axis = 0; symbol->kind == Symbol::Kind::item && axis < symbol->arguments.size(); ++axis) {
      const Term extent =
          axis == 0 ? theory.lists[symbol->list].length : theory.width_of(symbol->list, symbol->arguments[0]);
      for (const Op op : {Op::subtract, Op::add}) {
        const Term offset = theory.terms.make(op, symbol->arguments[axis], place);
        if (!theory.is_open(offset)) reads.push_back({symbol->list, offset, op == Op::add, axis, extent});
      }
    }
    for (const std::vector<Term>* parts : {&symbol->arguments, &symbol->bodies}) {
      for (const Term part : *parts) add_items_read(theory, part, place, reads, visits);
    }
  }
}

}  // namespace

Term expansion_of(Theory& theory, const Symbol& total) {
  const Symbol open = theory.opened(total);
  const auto [place, low, high] = open.interval();
  const std::vector<Term> totals = RunningTotal(theory, open.op, place).up_to(open.bodies[0], {low, high});
  const Term whole = theory.separate(open.op, totals[1], totals[0]);
  return theory.terms.select(theory.terms.less_equal(low, high), whole, ir::zero);
}

std::vector<Term> members_of(Theory& theory, Term term) {
  std::set<Term> members;
  const Symbol* symbol = theory.symbol_of(term);
  if (symbol != nullptr && symbol->kind == Symbol::Kind::total && symbol->op == Op::bit_xor) {
    return members_of(theory, expansion_of(theory, *symbol));
  }
  if (symbol != nullptr && symbol->kind == Symbol::Kind::exclusive_or) {
    for (const Term argument : symbol->arguments) {
      for (const Term member : members_of(theory, argument)) toggle(members, member);
    }
    return {members.begin(), members.end()};
  }
  const ir::Node node = theory.terms[term];
  const auto [condition, then, otherwise] = node.operands;
  const std::vector<Term> left = node.op == Op::choose ? members_of(theory, then) : std::vector<Term>{};
  const std::vector<Term> right = node.op == Op::choose ? members_of(theory, otherwise) : std::vector<Term>{};
  if (left.size() <= 1 && right.size() <= 1) return term == ir::zero ? std::vector<Term>{} : std::vector{term};
  for (const Term member : left) {
    toggle(members, std::ranges::count(right, member) > 0 ? member : theory.terms.select(condition, member, ir::zero));
  }
  for (const Term member : right) {
    if (std::ranges::count(left, member) == 0) toggle(members, theory.terms.select(condition, ir::zero, member));
  }
  return {members.begin(), members.end()};
}

std::vector<Promise> promises_of(Theory& theory, Term total) {
  ir::Terms& terms = theory.terms;
  const Symbol open = theory.opened(*theory.symbol_of(total));
  const Term body = open.bodies[0];
  return {{terms.less(total, ir::zero), open.interval(), terms.less(body, ir::zero)},
          open.op == Op::add ? Promise{terms.less(ir::zero, total), open.interval(), terms.less(ir::zero, body)}
                             : promise_to_lower(theory, total, total)};
}

Promise promise_of_second(Theory& theory, Term total) {
  ir::Terms& terms = theory.terms;
  const Symbol open = theory.opened(*theory.symbol_of(total));
  const Term body = open.bodies[0];
  if (!terms.range(body).within({0, 1})) return {ir::zero};
  Stretch later = open.interval();
  later.low = theory.shifted(theory.first(later, body), 1);
  return {terms.less(ir::one, total), later, body};
}

Promise promise_to_lower(Theory& theory, Term total, Term mask) {
  ir::Terms& terms = theory.terms;
  const Symbol open = theory.opened(*theory.symbol_of(total));
  const auto is_lowered = [&](Term number) { return terms.less(theory.exclusive_or({number, mask}), number); };
  const Term is_natural = terms.less_equal(ir::zero, mask);
  return {terms.both(is_natural, is_lowered(total)), open.interval(), is_lowered(open.bodies[0])};
}

Promise promise_of_shortest(Theory& theory, Term condition, Term length) {
  const Term least = theory.terms.constant(theory.terms.range(length).low);
  const Stretch lengths{theory.new_place(), least, theory.shifted(length, 1)};
  return {condition, lengths, theory.at(condition, length, lengths.place)};
}

std::vector<Read> items_read(Theory& theory, Term body, Term place) {
  std::vector<Read> reads;
  Visits visits;
  add_items_read(theory, body, place, reads, visits);
  return reads;
}

Pattern pattern_of(Theory& theory, Term body, Term place) {
  ir::Terms& terms = theory.terms;
  Pattern pattern;
  std::unordered_map<Term, Term> images;
  for (const Term variable : ir::variables_in(terms, {&body, 1})) {
    const Symbol* cell = theory.symbol_of(variable);
    if (cell == nullptr || cell->kind != Symbol::Kind::item || cell->arguments.size() == 1) continue;
    if (!theory.reads(variable, place)) continue;
    std::vector<Term> indices = cell->arguments;
    for (Term& index : indices) {
      if (theory.reads(index, place)) continue;
      pattern.values.push_back(index);
      index = theory.parameter(pattern.values.size() - 1);
    }
    images[variable] = theory.cell(cell->list, indices[0], indices[1]);
  }
  if (!images.empty()) body = theory.rewritten(body, place, std::exchange(images, {}));
  for (const Term term : ir::reachable(terms, {&body, 1})) {
    const Op op = terms[term].op;
    if ((op != Op::equal && op != Op::less_equal) || !theory.reads(term, place)) continue;
    const std::optional<ir::Linear> form = compared_form(terms, term);
    if (!form) continue;
    ir::Linear varying{0, form->summands};
    std::erase_if(varying.summands, [&](const ir::Linear::Summand& it) { return !theory.reads(it.atom, place); });
    if (varying.summands.empty()) continue;
    const Term sign = terms.constant(op == Op::equal && varying.summands[0].coefficient < 0 ? -1 : 1);
    const Term left = terms.multiply(ir::term_of(terms, varying), sign);
    images[term] = terms.make(op, theory.parameter(pattern.values.size()), left);
    pattern.values.push_back(terms.subtract(left, terms.multiply(ir::term_of(terms, *form), sign)));
  }
  pattern.body = theory.rewritten(body, place, std::move(images));
  return pattern;
}

Term at_parity(Theory& theory, Term body, Term place, Int parity) {
  ir::Terms& terms = theory.terms;
  std::unordered_map<Term, Term> images;
  for (const Term term : ir::reachable(terms, {&body, 1})) {
    const ir::Node node = terms[term];
    if (node.op != Op::modulo || terms.constant_of(node.operands[1]) != 2 || !theory.reads(term, place)) continue;
    if (!theory.root_of(ir::linear_form(terms, node.operands[0]), place)) continue;
    images[term] = theory.at(term, place, terms.constant(parity));
  }
  return theory.rewritten(body, place, std::move(images));
}

}  // namespace backsolve::proof::lists
