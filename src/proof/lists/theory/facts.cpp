#include "proof/lists/theory/facts.hpp"

#include <algorithm>
#include <utility>

namespace backsolve::proof::lists {
namespace {

constexpr std::size_t most_symbols = 1000;
constexpr std::size_t most_cuts = 14;
constexpr std::size_t most_cancelling = 12;
constexpr std::size_t most_derived = 7;  // members of a relation that follows from two
constexpr std::array<Int, 2> bit_bounds{2, 4};

// How many of some conditions hold, as far as three.
struct Tally {
  std::array<Term, 3> at_least{ir::zero, ir::zero, ir::zero};  // one, two and three

  void add(ir::Terms& terms, Term condition) {
    for (std::size_t i = at_least.size(); i-- > 0;) {
      at_least[i] = terms.either(at_least[i], i == 0 ? condition : terms.both(at_least[i - 1], condition));
    }
  }
};

}  // namespace

void FoldFacts::state(Term fact) {
  if (fact == ir::one || !stated_.insert(fact).second) return;
  facts_.push_back(fact);
  define(fact);
}

void FoldFacts::offer(Term fact, Term source, Term place) {
  if (fact != ir::one && !stated_.contains(fact) && offered_.insert(fact).second)
    offers_.push_back({fact, source, place});
}

void FoldFacts::accept(const std::vector<std::size_t>& indices) {
  for (const std::size_t index : indices) {
    offers_.at(index).is_stated = true;
    state(offers_[index].fact);
  }
}

void FoldFacts::define(Term term) {
  for (const Term variable : ir::variables_in(terms_, {&term, 1})) {
    if (theory_.symbol_of(variable) == nullptr || !met_.insert(variable).second) continue;
    if (symbols_.size() == most_symbols) throw Unsupported{"a step that names too many places"};
    symbols_.push_back(variable);
    define_symbol(variable);
  }
}

void FoldFacts::name_lines(Term term) {
  for (const Term variable : ir::variables_in(terms_, {&term, 1})) {
    const Symbol* symbol = theory_.symbol_of(variable);
    if (symbol == nullptr || !read_for_lines_.insert(variable).second) continue;
    for (const Term body : symbol->bodies) name_lines(body);
    if (symbol->kind != Symbol::Kind::item || symbol->arguments.size() == 1) continue;
    for (const std::size_t axis : {0, 1}) {
      if (!theory_.is_open(symbol->arguments[axis])) lines_[{symbol->list, axis}].insert(symbol->arguments[axis]);
    }
  }
}

void FoldFacts::define_symbol(Term variable) {
  const Symbol& symbol = *theory_.symbol_of(variable);
  for (const Term argument : symbol.arguments) define(argument);
  name_lines(variable);
  if (symbol.kind == Symbol::Kind::best) {
    const auto [place, low, high] = symbol.interval();
    state(terms_.less_equal(low, variable));
    state(terms_.less_equal(variable, terms_.make(Op::max, low, high)));
    state(implication(terms_, terms_.less(variable, high), theory_.at(symbol.bodies[0], place, variable)));
  }
  if (symbol.kind == Symbol::Kind::prefix) {
    patterns_[variable] = pattern_of(theory_, symbol.bodies[0], symbol.place);
    state(implication(terms_, terms_.equal(symbol.arguments[0], ir::zero), terms_.equal(variable, ir::zero)));
  }
  if (symbol.kind == Symbol::Kind::prefix || symbol.kind == Symbol::Kind::item || symbol.kind == Symbol::Kind::best) {
    return;
  }
  if (symbol.op == Op::add) {
    state(terms_.equal(variable, expansion_of(theory_, symbol)));
  } else {
    std::vector<Term> members = members_of(theory_, variable);
    for (const Term member : members) define(member);
    members.insert(std::ranges::upper_bound(members, variable), variable);
    cancelling_.push_back(std::move(members));
  }
  if (symbol.kind != Symbol::Kind::total) return;
  for (const Promise& promise : promises_of(theory_, variable)) {
    if (promise.condition == ir::zero) continue;
    symbol.op == Op::add ? promised_.push_back(offer_of(promise)) : add(promise);
  }
  if (symbol.op != Op::add) return;
  const Promise second = promise_of_second(theory_, variable);
  if (second.condition != ir::zero) promised_.push_back(offer_of(second));
}

void FoldFacts::add(const Promise& promise) { state(offer_of(promise).fact); }

void FoldFacts::add_promises() {
  for (const Offer& promise : std::exchange(promised_, {})) offer(promise.fact);
}

Offer FoldFacts::offer_of(const Promise& promise) {
  const Term place = theory_.first(promise.interval, promise.keeps);
  const auto is_xor = [&](Term it) {
    const Symbol* symbol = theory_.symbol_of(it);
    return symbol != nullptr && symbol->kind == Symbol::Kind::exclusive_or;
  };
  if (std::ranges::any_of(ir::variables_in(terms_, {&promise.keeps, 1}), is_xor)) witnesses_.insert(place);
  return {implication(terms_, promise.condition, terms_.less(place, promise.interval.high)), ir::zero, place};
}

std::vector<Term> FoldFacts::of_kind(Symbol::Kind kind) const {
  std::vector<Term> found;
  std::ranges::copy_if(symbols_, std::back_inserter(found),
                       [&](Term it) { return theory_.symbol_of(it)->kind == kind; });
  return found;
}

// Their ranks in one sorted list, or else their places in the lists that are not sorted.
std::vector<Term> FoldFacts::cuts_among(const std::vector<Term>& named, std::optional<std::size_t> sorting) {
  std::vector<Term> cuts;
  for (const Term variable : named) {
    const Symbol& symbol = *theory_.symbol_of(variable);
    std::size_t list = symbol.list;
    for (const Term body : symbol.bodies) {
      for (const Read& read : items_read(theory_, body, symbol.place)) list = read.list;
    }
    if (list >= theory_.lists.size() || theory_.lists[list].sorting != sorting) continue;
    if (sorting && list != theory_.sortings[*sorting].items) continue;
    for (const Term cut : symbol.arguments) {
      if (cuts.size() < most_cuts && std::ranges::count(cuts, cut) == 0) cuts.push_back(cut);
    }
  }
  return cuts;
}

// The stretches that matter run from just after one named place to just before another.
void FoldFacts::add(const std::vector<Potential>& potentials) {
  std::vector<Term> named = of_kind(Symbol::Kind::prefix);
  std::ranges::copy(of_kind(Symbol::Kind::item), std::back_inserter(named));
  for (const auto& [interval, value, sorting] : potentials) {
    const std::vector<Term> cuts = cuts_among(named, sorting);
    const auto at = [&](Term place) { return theory_.at(value, interval.place, place); };
    const Term change = terms_.subtract(at(theory_.shifted(interval.place, 1)), value);
    const Term first_fall = theory_.first(interval, terms_.less(change, ir::zero));
    if (!met_.contains(first_fall)) witnesses_.insert(first_fall);
    define(first_fall);
    std::set<Term> begins{interval.low};
    std::set<Term> ends{interval.high};
    for (const Term cut : cuts) {
      begins.insert({cut, theory_.shifted(cut, 1)});
      ends.insert(cut);
    }
    for (const Term begin : begins) {
      for (const Term end : ends) {
        const Term is_stretch = terms_.both(terms_.less_equal(interval.low, begin), terms_.less_equal(begin, end));
        const Term is_rising = terms_.both(is_stretch, terms_.less_equal(end, first_fall));
        if (is_rising == ir::zero) continue;
        const Term earlier = at(begin);
        offer(implication(terms_, is_rising, terms_.less_equal(earlier, at(end))));
      }
    }
  }
}

// Where the bodies change their form, and where they read an item that has been named. Where only an
// inner fold reads the place, any named one may matter.
std::set<Term> FoldFacts::places_for(Stretch interval, const std::vector<Term>& bodies,
                                     const std::vector<Term>& items) {
  std::set<Term> places;
  for (const Term body : bodies) {
    for (const Theory::Breakpoint& point : theory_.breakpoints(body, interval.place)) {
      places.insert(point.point);
      if (point.test != Theory::Breakpoint::Test::equal) places.insert(theory_.shifted(point.point, 1));
    }
    const std::vector<Read> reads = items_read(theory_, body, interval.place);
    if (reads.empty() && theory_.folds_around(body, interval.place) > 0) {
      for (const Term item : items) {
        const Term index = theory_.symbol_of(item)->arguments[0];
        places.insert({index, theory_.shifted(index, -1)});
      }
    }
    for (const Read& read : reads) {
      const auto add = [&](Term index) {
        places.insert(read.is_reversed ? terms_.subtract(read.offset, index) : terms_.subtract(index, read.offset));
      };
      for (const Term item : items) {
        if (theory_.symbol_of(item)->list == read.list) add(theory_.symbol_of(item)->arguments[read.axis]);
      }
      std::ranges::for_each(lines_[{read.list, read.axis}], add);
    }
  }
  return places;
}

// Ranks and origins undo each other, and an item is the same at its place and at its rank. Gives the items at
// the origins.
std::vector<Term> FoldFacts::relate(const Sorting& sorting, const std::vector<Term>& items) {
  const auto [interval, keeps, item] = sorting.bag;
  std::set<Term> places = places_for(interval, {keeps, item}, items);
  std::set<Term> ranks{ir::zero, theory_.shifted(sorting.count, -1)};
  for (const Term variable : items) {
    const Symbol& named = *theory_.symbol_of(variable);
    if (named.list == sorting.ranks) places.insert(named.arguments[0]);
    if (named.list == sorting.items || named.list == sorting.origins) ranks.insert(named.arguments[0]);
  }
  const auto is_kept = [&](Term place) {
    return terms_.both(theory_.contains(interval, place), theory_.at(keeps, interval.place, place));
  };
  const auto is_rank = [&](Term rank) { return theory_.contains({.high = sorting.count}, rank); };
  const auto are_paired = [&](Term place, Term rank) {
    Term holds = terms_.both(is_kept(place), is_rank(rank));
    for (const auto& [list, index, value] : {std::tuple{sorting.ranks, place, rank},
                                             {sorting.origins, rank, place},
                                             {sorting.items, rank, theory_.at(item, interval.place, place)}}) {
      holds = terms_.both(holds, terms_.equal(theory_.item(list, index), value));
    }
    return holds;
  };
  const auto is_item_of = [&](Term term, std::size_t list) {
    const Symbol* symbol = theory_.symbol_of(term);
    return symbol != nullptr && symbol->kind == Symbol::Kind::item && symbol->list == list;
  };
  const Term by_place = theory_.item(sorting.ranks, ir::zero);
  const Term by_rank = theory_.item(sorting.origins, ir::zero);
  for (const Term place : places) {
    if (is_item_of(place, sorting.origins)) continue;
    const Term premise = is_kept(place);
    const Term rank = theory_.item(sorting.ranks, place);
    const Term has_none = terms_.equal(rank, sorting.count);
    offer(terms_.select(premise, are_paired(place, rank), has_none), by_place, place);
  }
  std::vector<Term> originals;
  for (const Term rank : ranks) {
    if (is_item_of(rank, sorting.ranks)) continue;
    for (const Read& read : items_read(theory_, item, interval.place)) {
      const Term origin = theory_.item(sorting.origins, rank);
      if (!theory_.lists[read.list].has_rows) {
        originals.push_back(theory_.item(read.list, origin));
      }
    }
    const Term premise = is_rank(rank);
    offer(implication(terms_, premise, are_paired(theory_.item(sorting.origins, rank), rank)), by_rank, rank);
  }
  return originals;
}

// A total that reads only the item at each rank is the same over the bag.
void FoldFacts::relate_totals(const Sorting& sorting) {
  for (const Term variable : of_kind(Symbol::Kind::prefix)) {
    const Symbol prefix = theory_.opened(*theory_.symbol_of(variable));
    const Term body = theory_.rewritten(prefix.bodies[0], prefix.place,
                                        {{theory_.item(sorting.items, prefix.place), sorting.bag.item}});
    if (theory_.reads(body, prefix.place)) continue;
    const Term whole = theory_.total(prefix.op, sorting.bag.places, terms_.select(sorting.bag.keeps, body, ir::zero));
    offer(terms_.equal(theory_.prefix(prefix.op, prefix.place, prefix.bodies[0], sorting.count), whole));
  }
}

// The items that compare alike with a number are a stretch of the sorted list, so two equal ones are neighbours there.
void FoldFacts::relate_counts(const Sorting& sorting) {
  using Test = Theory::Breakpoint::Test;
  const Bag& bag = sorting.bag;
  if (bag.keeps != ir::one) return;
  const Stretch ranks{theory_.new_place(), ir::zero, sorting.count};
  const Term item = theory_.item(sorting.items, ranks.place);
  const auto up_to = [&](Term bound) { return theory_.first(ranks, terms_.less(bound, item)); };
  for (const Term variable : of_kind(Symbol::Kind::prefix)) {
    const Symbol& prefix = *theory_.symbol_of(variable);
    const Term test = theory_.at(prefix.bodies[0], prefix.place, bag.places.place);
    const std::optional<Theory::Breakpoint> bound = theory_.comparison_of(test, bag.item, bag.places.place);
    if (prefix.op != Op::add || !bound) continue;
    const Term count = theory_.total(Op::add, bag.places, test);
    const Term begin = bound->test == Test::at_most ? ir::zero
                       : bound->test == Test::above ? up_to(bound->point)
                                                    : up_to(theory_.shifted(bound->point, -1));
    const Term end = bound->test == Test::above ? sorting.count : up_to(bound->point);
    if (bound->test == Test::equal) {
      const Term next = theory_.item(sorting.items, theory_.shifted(ranks.place, 1));
      const Term has_tie =
          theory_.any({ranks.place, ir::zero, theory_.shifted(ranks.high, -1)}, terms_.less_equal(next, item));
      offer(implication(terms_, terms_.less(ir::one, count), has_tie));
    }
    offer(terms_.equal(count, terms_.subtract(end, begin)));
  }
}

// A search finds a place just where the count of such places is above 0.
void FoldFacts::relate_searches() {
  const std::vector<Term> prefixes = of_kind(Symbol::Kind::prefix);
  for (const Term place : of_kind(Symbol::Kind::best)) {
    const Symbol& search = *theory_.symbol_of(place);
    const auto counts_it = [&](Term prefix) { return theory_.symbol_of(prefix)->bodies[0] == search.bodies[0]; };
    if (terms_[search.bodies[0]].op != Op::equal || std::ranges::none_of(prefixes, counts_it)) continue;
    const Term count = theory_.total(Op::add, search.interval(), search.bodies[0]);
    offer(terms_.equal(terms_.less(place, search.arguments[1]), terms_.less(ir::zero, count)));
  }
}

// No place beats the one that was chosen.
void FoldFacts::instantiate(Term chosen, const std::vector<Term>& items) {
  const Symbol best = theory_.opened(*theory_.symbol_of(chosen));
  const Stretch interval = best.interval();
  const Term greatest = theory_.at(best.bodies[1], best.place, chosen);
  std::set<Term> places = places_for(interval, best.bodies, items);
  places.insert({interval.low, theory_.shifted(interval.high, -1)});
  for (const Term place : places) {
    const Term is_inside = theory_.contains(interval, place);
    if (is_inside == ir::zero || place == chosen || !instances_.emplace(chosen, place).second) continue;
    const Term is_kept = terms_.both(is_inside, theory_.at(best.bodies[0], best.place, place));
    const Term score = theory_.at(best.bodies[1], best.place, place);
    const Term is_no_better = terms_.less_equal(score, greatest);
    const Term is_no_earlier = terms_.both(is_no_better, terms_.less_equal(chosen, place));
    const Term is_beaten = terms_.either(terms_.less(score, greatest), is_no_earlier);
    offer(implication(terms_, is_kept, terms_.both(terms_.less(chosen, interval.high), is_beaten)), chosen, place);
  }
}

void FoldFacts::instantiate() {
  const std::vector<Term> named = of_kind(Symbol::Kind::item);
  std::vector<Term> items = named;
  relate_searches();
  for (std::size_t index = 0; index < theory_.sortings.size(); ++index) {
    const auto is_its = [&](Term it) { return theory_.lists[theory_.symbol_of(it)->list].sorting == index; };
    if (std::ranges::any_of(named, is_its)) {
      std::ranges::copy(relate(theory_.sortings[index], named), std::back_inserter(items));
      relate_counts(theory_.sortings[index]);
    }
    relate_totals(theory_.sortings[index]);
  }
  for (const Term chosen : of_kind(Symbol::Kind::best)) {
    if (!witnesses_.contains(chosen)) instantiate(chosen, items);
  }
  for (const Term total : of_kind(Symbol::Kind::total)) bound_items(total, named);
  // The count of an item that a move picks is part of other totals, and has none of its own.
  for (const Term prefix : of_kind(Symbol::Kind::prefix)) {
    const ir::Node test = terms_[theory_.symbol_of(prefix)->bodies[0]];
    if (test.op == Op::equal && !terms_.constant_of(test.operands[1])) bound_items(prefix, named);
  }
}

// A sum of items that are never negative is no less than any of them.
void FoldFacts::bound_items(Term total, const std::vector<Term>& items) {
  const Symbol& sum = *theory_.symbol_of(total);
  if (sum.op != Op::add || terms_.range(sum.bodies[0]).low < 0) return;
  if (items_read(theory_, sum.bodies[0], sum.place).size() > 1) return;  // each neighbour would name another
  const Stretch interval =
      sum.kind == Symbol::Kind::total ? sum.interval() : Stretch{sum.place, ir::zero, sum.arguments[0]};
  for (const Term place : places_for(interval, sum.bodies, items)) {
    if (!instances_.emplace(total, place).second) continue;
    const Term is_within = terms_.less_equal(theory_.at(sum.bodies[0], sum.place, place), total);
    offer(implication(terms_, theory_.contains(interval, place), is_within), total, place);
  }
}

// Two prefixes are equal where their ends are, and all that their bodies compare items with.
Term FoldFacts::congruence_of_prefixes(Term left, Term right) {
  const Symbol& one = *theory_.symbol_of(left);
  const Symbol& other = *theory_.symbol_of(right);
  const std::vector<Term>& values = patterns_.at(left).values;
  const std::vector<Term>& others = patterns_.at(right).values;
  if (one.op != other.op || one.place != other.place || patterns_.at(left).body != patterns_.at(right).body ||
      values.size() != others.size()) {
    return ir::one;
  }
  Term are_alike = terms_.equal(one.arguments[0], other.arguments[0]);
  for (std::size_t i = 0; i < values.size(); ++i)
    are_alike = terms_.both(are_alike, terms_.equal(values[i], others[i]));
  return implication(terms_, are_alike, terms_.equal(left, right));
}

// Two items of one list at the same place are equal. In a sorted list, a later item is no less.
Term FoldFacts::congruence(Term left, Term right) {
  const Symbol& one = *theory_.symbol_of(left);
  const Symbol& other = *theory_.symbol_of(right);
  if (one.list != other.list) return ir::one;
  const std::optional<std::size_t> sorting = theory_.lists[one.list].sorting;
  const Op relation = sorting && theory_.sortings[*sorting].items == one.list ? Op::less_equal : Op::equal;
  const auto in_turn = [&](const Symbol& early, Term first, const Symbol& late, Term second) {
    Term premise = ir::one;
    for (std::size_t axis = 0; axis < early.arguments.size(); ++axis) {
      premise = terms_.both(premise, terms_.make(relation, early.arguments[axis], late.arguments[axis]));
    }
    return implication(terms_, premise, terms_.make(relation, first, second));
  };
  const Term forward = in_turn(one, left, other, right);
  return relation == Op::equal ? forward : terms_.both(forward, in_turn(other, right, one, left));
}

// For terms whose exclusive or is 0. Of the values other than 0 that occur an odd number of times, there are not just
// one or two; nor is just one of them negative, or outside the range of a few bits.
void FoldFacts::offer_cancels(const std::vector<Term>& members) {
  if (members.size() > most_cancelling) return;
  Tally values;
  std::array<Tally, bit_bounds.size() + 1> outliers;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Term member = members[i];
    Term counts = terms_.truth(member);
    Term is_odd = ir::one;
    for (std::size_t j = 0; j < members.size(); ++j) {
      const Term is_same = terms_.equal(member, members[j]);
      if (j < i) counts = terms_.both(counts, terms_.negation(is_same));
      if (j > i) is_odd = terms_.select(is_same, terms_.negation(is_odd), is_odd);
    }
    counts = terms_.both(counts, is_odd);
    values.add(terms_, counts);
    outliers.back().add(terms_, terms_.both(counts, terms_.less(member, ir::zero)));
    for (std::size_t bound = 0; bound < bit_bounds.size(); ++bound) {
      const Term is_inside = theory_.contains({.high = terms_.constant(bit_bounds[bound])}, member);
      outliers[bound].add(terms_, terms_.both(counts, terms_.negation(is_inside)));
    }
  }
  offer(implication(terms_, values.at_least[0], values.at_least[2]));
  for (const Tally& tally : outliers) offer(implication(terms_, tally.at_least[0], tally.at_least[1]));
}

// Two relations that share members give a third without them.
void FoldFacts::relate_exclusive_ors() {
  for (; related_ < cancelling_.size(); ++related_) {
    const std::vector<Term>& members = cancelling_[related_];
    offer_cancels(members);
    for (const std::vector<Term>& earlier : std::span(cancelling_).first(related_)) {
      std::vector<Term> rest;
      std::ranges::set_symmetric_difference(members, earlier, std::back_inserter(rest));
      if (rest.size() < members.size() + earlier.size() && rest.size() <= most_derived) offer_cancels(rest);
    }
  }
}

const std::vector<Offer>& FoldFacts::offers() {
  relate_exclusive_ors();
  for (const Offer& promise : promised_) {
    if (met_.contains(promise.place)) offer(promise.fact);
  }
  for (; compared_ < symbols_.size(); ++compared_) {
    const Term variable = symbols_[compared_];
    const Symbol::Kind kind = theory_.symbol_of(variable)->kind;
    if (kind != Symbol::Kind::item && kind != Symbol::Kind::prefix) continue;
    for (const Term earlier : std::span(symbols_).first(compared_)) {
      if (theory_.symbol_of(earlier)->kind != kind) continue;
      const Term fact =
          kind == Symbol::Kind::item ? congruence(earlier, variable) : congruence_of_prefixes(earlier, variable);
      if (fact != ir::one) offers_.push_back({.fact = fact, .is_congruence = true});
    }
  }
  return offers_;
}

}  // namespace backsolve::proof::lists
