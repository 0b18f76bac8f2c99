#include "proof/lists/guess/candidates.hpp"

#include <algorithm>
#include <set>

namespace backsolve::proof::lists {
namespace {

constexpr std::size_t most_candidates = 96;
constexpr std::size_t most_pieces = 24;

class CandidateFinder {
 public:
  CandidateFinder(Theory& theory, const Step& step, std::size_t argument, const Purpose& purpose)
      : theory_(theory),
        terms_(theory.terms),
        algebra_(theory),
        step_(step),
        argument_(argument),
        variable_(step.arguments[argument].key.value_or(step.arguments[argument].number)),
        domain_(step.domains[argument]),
        purpose_(purpose) {}

  std::vector<Symbolic> find() {
    if (step_.arguments[argument_].key) return rows();
    if (step_.arguments[argument_].list) return lists();
    if (is_place()) {
      add_places();
    } else {
      add_amounts();
    }
    std::vector<Symbolic> candidates;
    for (const Term term : found_) candidates.push_back({term});
    return candidates;
  }

 private:
  // The closed symbols that the terms are made of.
  std::vector<Term> symbols_in(std::vector<Term> roots) {
    std::vector<Term> symbols;
    while (!roots.empty()) {
      for (const Term variable : ir::variables_in(terms_, std::exchange(roots, {}))) {
        const Symbol* symbol = theory_.symbol_of(variable);
        if (symbol == nullptr || std::ranges::count(symbols, variable) > 0) continue;
        if (!theory_.is_open(variable)) symbols.push_back(variable);
        roots.insert(roots.end(), symbol->arguments.begin(), symbol->arguments.end());
        roots.insert(roots.end(), symbol->bodies.begin(), symbol->bodies.end());
      }
    }
    return symbols;
  }

  void add(Term term) {
    const auto is_later = [&](const Symbolic& it) { return !it.list && theory_.reads(term, it.number); };
    if (theory_.is_open(term) || std::ranges::any_of(std::span(step_.arguments).subspan(argument_), is_later)) return;
    if (found_.size() < most_candidates && std::ranges::count(found_, term) == 0) found_.push_back(term);
  }

  bool is_range() {
    if (!domain_.list) return false;
    const Sequence& list = *domain_.list;
    return !theory_.reads(terms_.subtract(list.item.number, list.places.place), list.places.place);
  }

  Term domain_at(Term place) { return theory_.at(domain_.list->item.number, domain_.list->places.place, place); }
  Term lowest() { return domain_at(ir::zero); }
  Term highest() { return domain_at(theory_.shifted(domain_.list->places.high, -1)); }

  // Whether the argument picks from a list, by an index or by the item itself.
  bool is_place() {
    if (!domain_.list) return false;
    const std::vector<Term> bounds = ir::variables_in(terms_, {&domain_.list->places.high, 1});
    const auto bounds_it = [&](const UnknownList& list) {
      return std::ranges::any_of(bounds, [&](Term bound) {
        const Symbol* symbol = theory_.symbol_of(bound);
        return bound == list.length || bound == list.width ||
               (symbol != nullptr && symbol->kind == Symbol::Kind::item && symbol->list == list.widths);
      });
    };
    const auto is_read_at_it = [&](Term variable) {
      const Symbol& symbol = *theory_.symbol_of(variable);
      return symbol.kind == Symbol::Kind::item && std::ranges::any_of(symbol.arguments, [&](Term index) {
               return ir::depends_on(terms_, index, variable_);
             });
    };
    return std::ranges::any_of(theory_.lists, bounds_it) ||
           std::ranges::any_of(symbols_in({purpose_.goals[step_.move]}), is_read_at_it);
  }

  // Where a symbol reads a sorted list: the places of its ends, and of the item that it names.
  void add_origins(const Symbol& symbol, std::vector<Term>& places) {
    std::vector<Read> reads;
    if (symbol.kind == Symbol::Kind::item) reads.push_back({symbol.list});
    for (const Term body : symbol.bodies)
      std::ranges::copy(items_read(theory_, body, symbol.place), std::back_inserter(reads));
    for (const Read& read : reads) {
      if (!theory_.lists[read.list].sorting) continue;
      const Sorting& sorting = theory_.sortings[*theory_.lists[read.list].sorting];
      std::vector<Term> ranks{theory_.shifted(sorting.count, -1), ir::zero, theory_.shifted(sorting.count, -2),
                              ir::one};
      if (symbol.kind == Symbol::Kind::item) ranks.push_back(symbol.arguments[0]);
      // Where two lists were joined, the second begins at the length of the first.
      const ir::Linear lengths = ir::linear_form(terms_, sorting.bag.places.high);
      for (const Term rank : ranks) {
        const Term origin = theory_.item(sorting.origins, rank);
        places.push_back(origin);
        if (lengths.summands.size() < 2) continue;
        for (const ir::Linear::Summand& length : lengths.summands)
          places.push_back(terms_.subtract(origin, length.atom));
      }
    }
  }

  // The places of the items at a rank that a fold over a sorted list promises.
  void add_origins(const Promise& promise, Term rank, std::vector<Term>& places) {
    for (const Read& read : items_read(theory_, promise.keeps, promise.interval.place)) {
      const std::optional<std::size_t> sorting = theory_.lists[read.list].sorting;
      if (!sorting || read.is_reversed) continue;
      places.push_back(theory_.item(theory_.sortings[*sorting].origins, terms_.add(rank, read.offset)));
    }
  }

  // Those that the terms read, and that their folds promise; and then the same of the inner folds there.
  std::vector<Term> places_in(const std::vector<Term>& parts, std::vector<Promise> promises, bool looks_inside) {
    std::vector<Term> places, further, inside;
    for (const Term variable : symbols_in(parts)) {
      const Symbol symbol = theory_.opened(*theory_.symbol_of(variable));
      if (symbol.kind == Symbol::Kind::best) places.push_back(variable);
      if (symbol.kind == Symbol::Kind::item) std::ranges::copy(symbol.arguments, std::back_inserter(places));
      add_origins(symbol, places);
      if (symbol.kind != Symbol::Kind::total) continue;
      std::ranges::copy(promises_of(theory_, variable), std::back_inserter(promises));
      promises.push_back({ir::one, symbol.interval(), terms_.negation(symbol.bodies[0])});
      const Promise second = promise_of_second(theory_, variable);
      if (second.condition != ir::zero) further.push_back(theory_.first(second.interval, second.keeps));
    }
    for (const Promise& promise : promises) {
      if (promise.condition == ir::zero) continue;
      places.push_back(theory_.first(promise.interval, promise.keeps));
      add_origins(promise, places.back(), further);
      if (looks_inside && theory_.folds_around(promise.keeps, promise.interval.place) > 0) {
        inside.push_back(theory_.at(promise.keeps, promise.interval.place, places.back()));
      }
    }
    if (!inside.empty()) std::ranges::copy(places_in(inside, {}, false), std::back_inserter(further));
    for (const Term place : further) {
      if (std::ranges::count(places, place) == 0) places.push_back(place);
    }
    return places;
  }

  std::vector<Term> named_places() { return places_in(purpose_.formula, purpose_.promises, true); }

  // That the move is offered with this argument, and each later one at its lowest.
  Term offered_with(Term value) {
    Term offered = step_.offered;
    for (std::size_t later = step_.arguments.size() - 1; later > argument_; --later) {
      if (!step_.domains[later].list || step_.arguments[later].list) return ir::one;
      const Sequence& list = *step_.domains[later].list;
      offered =
          theory_.at(offered, step_.arguments[later].number, theory_.at(list.item.number, list.places.place, ir::zero));
    }
    return theory_.at(offered, variable_, value);
  }

  // The least number of a range that a sorted list lacks, if its items differ and lie in that range.
  void add_missing() {
    for (std::size_t index = 0; is_range() && index < theory_.sortings.size(); ++index) {
      const Stretch ranks{theory_.new_place(), ir::zero, theory_.sortings[index].count};
      const Term item = theory_.item(theory_.sortings[index].items, ranks.place);
      add(terms_.add(lowest(), theory_.first(ranks, terms_.less(terms_.add(lowest(), ranks.place), item))));
    }
  }

  void add_places() {
    const auto value_at = [&](Term place) { return is_range() ? place : domain_at(place); };
    const std::vector<Term> named = named_places();
    for (const Term place : named) add(value_at(place));
    const Stretch places{theory_.new_place(), is_range() ? lowest() : ir::zero,
                         is_range() ? theory_.shifted(highest(), 1) : domain_.list->places.high};
    const Term is_offered = offered_with(value_at(places.place));
    add(value_at(theory_.first(places, is_offered)));
    add(lowest());
    add(highest());
    for (const Int offset : {-1, 1}) {
      for (const Term place : named) add(value_at(theory_.shifted(place, offset)));
    }
    std::vector<Term> scores{ir::zero, places.place};
    for (const std::size_t list : purpose_.lists) {
      scores.push_back(theory_.item(list, places.place));
      scores.push_back(terms_.subtract(ir::zero, scores.back()));
    }
    std::vector<Term> tests{ir::one, is_offered};
    for (const Term variable : symbols_in(purpose_.formula)) {
      const Symbol& symbol = *theory_.symbol_of(variable);
      if (symbol.kind == Symbol::Kind::best) tests.push_back(theory_.at(symbol.bodies[0], symbol.place, places.place));
    }
    for (const Term keeps : tests) {
      for (const Term score : scores) add(value_at(theory_.best(places, keeps, score)));
    }
    // A place may have been named in another list.
    for (const std::size_t list : is_range() ? std::vector<std::size_t>{} : purpose_.lists) {
      for (const Term place : named) add(theory_.item(list, place));
    }
    add_missing();
    for (const Term part : purpose_.formula) {
      for (const Term unknown : std::vector(theory_.unknowns_in(part))) add(value_at(unknown));
    }
  }

  // What the term comes to where each choice inside it falls one way. They are linear in the argument.
  void add_pieces(Term term, std::vector<Term>& pieces, std::size_t& steps) {
    const ir::Linear form = ir::linear_form(terms_, term);
    const auto bent = std::ranges::find_if(form.summands, [&](const ir::Linear::Summand& it) {
      return it.atom != variable_ && theory_.reads(it.atom, variable_);
    });
    if (bent == form.summands.end()) return pieces.push_back(term);
    if (++steps > most_pieces) return;
    const ir::Node node = terms_[bent->atom];
    const Symbol* symbol = theory_.symbol_of(bent->atom);
    std::vector<Term> arms;
    if (node.op == Op::choose) arms = {node.operands[1], node.operands[2]};
    if (node.op == Op::min || node.op == Op::max) arms = {node.operands[0], node.operands[1]};
    if (node.op == Op::abs) arms = {node.operands[0], terms_.subtract(ir::zero, node.operands[0])};
    if (symbol != nullptr && symbol->kind == Symbol::Kind::total) arms = {expansion_of(theory_, *symbol)};
    for (const Term arm : arms) {
      const Term change = terms_.multiply(terms_.subtract(arm, bent->atom), terms_.constant(bent->coefficient));
      add_pieces(terms_.add(term, change), pieces, steps);
    }
  }

  std::vector<Term> roots_of(Term left, Term right) {
    std::vector<Term> pieces, roots;
    std::size_t steps = 0;
    add_pieces(terms_.subtract(left, right), pieces, steps);
    for (const Term piece : pieces) {
      if (const auto root = theory_.root_of(ir::linear_form(terms_, piece), variable_)) roots.push_back(*root);
    }
    return roots;
  }

  // The arguments that give the term that value; for a remainder, the lowest that does.
  void solve(Term term, Term value) {
    for (const Term root : roots_of(term, value)) add(root);
    for (const Term inner : ir::reachable(terms_, {&term, 1})) {
      const ir::Node node = terms_[inner];
      if (node.op != Op::modulo || !domain_.list) continue;
      for (const Term root : roots_of(node.operands[0], value)) {
        add(terms_.add(lowest(), terms_.make(Op::modulo, terms_.subtract(root, lowest()), node.operands[1])));
      }
    }
  }

  // Each member that the argument changes is made to cancel those that it does not. Gives the former.
  std::vector<Term> solve_exclusive_or(Term variable) {
    std::vector<Term> changed, fixed;
    for (const Term member : members_of(theory_, variable)) {
      (theory_.reads(member, variable_) ? changed : fixed).push_back(member);
    }
    for (const Term target : purpose_.targets) {
      const Term wanted = theory_.join(Op::bit_xor, theory_.exclusive_or(fixed), target);
      for (const Term member : changed) solve(member, wanted);
    }
    return changed;
  }

  void add_amounts() {
    if (domain_.list) {
      add(lowest());
      add(highest());
    }
    std::vector<Term> parts{purpose_.goals[step_.move]};
    for (const Term variable : symbols_in(parts)) {
      if (!theory_.reads(variable, variable_)) continue;
      const Symbol symbol = theory_.opened(*theory_.symbol_of(variable));
      if (symbol.op == Op::bit_xor) std::ranges::copy(solve_exclusive_or(variable), std::back_inserter(parts));
      if (symbol.kind == Symbol::Kind::total) parts.push_back(expansion_of(theory_, symbol));
      for (const Term body : symbol.bodies) {
        for (const auto& point : theory_.breakpoints(body, symbol.place)) {
          parts.push_back(theory_.at(body, symbol.place, point.point));
        }
      }
    }
    for (const Int nudge : {0, 1, -1}) {
      for (const Term term : ir::reachable(terms_, parts)) {
        const ir::Node node = terms_[term];
        if (!theory_.reads(term, variable_)) continue;
        if (node.op == Op::modulo) solve(term, terms_.constant(nudge));
        if (node.op != Op::equal && node.op != Op::less_equal) continue;
        solve(node.operands[0], theory_.shifted(node.operands[1], nudge));
      }
    }
    if (!domain_.list) return;
    add(theory_.shifted(lowest(), 1));
    add(theory_.shifted(highest(), -1));
    // It may be a new item: one that is missing, next to one that is named, or promised by a fold over its range.
    add_missing();
    for (const Term place : named_places()) {
      for (const std::size_t list : purpose_.lists) {
        for (const Int nudge : {1, -1}) add(theory_.shifted(theory_.item(list, place), nudge));
      }
      add(domain_at(place));
    }
  }

  // The first that is offered, and those of any list at the places that are named.
  std::vector<Symbolic> rows() {
    std::vector<Symbolic> candidates;
    const auto add_row = [&](const Sequence& list, Term place) {
      candidates.push_back(algebra_.with(list.item, list.places.place, place));
    };
    for (const Term place : named_places()) {
      for (const Symbolic& list : purpose_.rows) add_row(*list.list, place);
    }
    const Sequence& list = *domain_.list;
    const Stretch places{theory_.new_place(), ir::zero, list.places.high};
    const Term first = theory_.first(
        places, offered_with(theory_.at(list.item.key.value_or(ir::zero), list.places.place, places.place)));
    add_row(list, first);
    return candidates;
  }

  // Each item is what a fold of the formula makes of that place, or the opposite; or it marks one place.
  std::vector<Symbolic> lists() {
    const Term length = step_.arguments[argument_].list->extent;
    const Term place = theory_.new_place();
    std::vector<Term> items{ir::one, ir::zero};
    for (const Term variable : symbols_in(purpose_.formula)) {
      const Symbol& symbol = *theory_.symbol_of(variable);
      for (const Term body : symbol.bodies) {
        items.push_back(theory_.at(body, symbol.place, place));
        items.push_back(terms_.negation(items.back()));
      }
    }
    for (const Term named : named_places()) items.push_back(terms_.equal(place, named));
    for (const std::size_t list : purpose_.lists) items.push_back(terms_.truth(theory_.item(list, place)));
    std::vector<Symbolic> candidates;
    for (Term item : items) {
      if (step_.are_flags[argument_])
        item = terms_.both(theory_.at(domain_.list->keeps, domain_.list->places.place, place), terms_.truth(item));
      candidates.push_back(algebra_.tabulated(length, [&](Term index) { return algebra_.with({item}, place, index); }));
    }
    return candidates;
  }

  Theory& theory_;
  ir::Terms& terms_;
  Algebra algebra_;
  const Step& step_;
  std::size_t argument_;
  Term variable_;
  const Symbolic& domain_;
  const Purpose& purpose_;
  std::vector<Term> found_;
};

}  // namespace

std::vector<Symbolic> candidates_for(Theory& theory, const Step& step, std::size_t argument, const Purpose& purpose) {
  return CandidateFinder(theory, step, argument, purpose).find();
}

}  // namespace backsolve::proof::lists
