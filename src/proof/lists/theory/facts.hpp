// True statements about the symbols of a goal, after which a solver may take each symbol for a plain variable.
// Every one holds for all lists and all values of the unknowns. Which are stated decides only what can be proved.
#pragma once

#include <set>

#include "proof/lists/theory/totals.hpp"

namespace backsolve::proof::lists {

// A term in a place. As far as it never falls from one place to the next, it never falls at all: that is the one
// induction on the length of a list.
struct Potential {
  Stretch interval;  // of the places that a step starts from
  Term value;
  std::optional<std::size_t> sorting;  // of `Theory::sortings`, if its places are ranks
};

// A fact that may be stated. It is about one place, unless the `source` is 0: equal places then give the same fact.
struct Offer {
  Term fact = ir::one;
  Term source = ir::zero;
  Term place = ir::zero;
  bool is_congruence = false;  // it only compares two symbols
  bool is_stated = false;
};

class FoldFacts {
 public:
  explicit FoldFacts(Theory& theory) : theory_(theory), terms_(theory.terms) {}

  // Each states what the symbols of a closed term are, and what they promise.
  void define(Term term);
  void add(const Promise& promise);

  // Each offers what is true of every place, at the places that have been named.
  void add(const std::vector<Potential>& potentials);
  void instantiate();

  // Offers the places that sums promise. Few steps need one that they do not name themselves.
  void add_promises();

  // There are too many to state them all. Those that are stated name more places.
  const std::vector<Offer>& offers();
  void accept(const std::vector<std::size_t>& indices);

  const std::vector<Term>& symbols() const { return symbols_; }

  const std::vector<Term>& stated() const { return facts_; }

 private:
  void state(Term fact);
  void offer(Term fact, Term source = ir::zero, Term place = ir::zero);
  Offer offer_of(const Promise& promise);
  void define_symbol(Term variable);
  std::vector<Term> of_kind(Symbol::Kind kind) const;
  std::vector<Term> cuts_among(const std::vector<Term>& named, std::optional<std::size_t> sorting);
  std::set<Term> places_for(Stretch interval, const std::vector<Term>& bodies, const std::vector<Term>& items);
  std::vector<Term> relate(const Sorting& sorting, const std::vector<Term>& items);
  void relate_totals(const Sorting& sorting);
  void relate_counts(const Sorting& sorting);
  void relate_searches();
  void name_lines(Term term);
  void instantiate(Term chosen, const std::vector<Term>& items);
  void bound_items(Term total, const std::vector<Term>& items);
  Term congruence_of_prefixes(Term left, Term right);
  Term congruence(Term left, Term right);
  void relate_exclusive_ors();
  void offer_cancels(const std::vector<Term>& members);

  Theory& theory_;
  ir::Terms& terms_;
  std::vector<Term> symbols_;  // in the order that they were met
  std::set<Term> met_;
  std::map<Term, Pattern> patterns_;                                     // of the prefixes
  std::set<Term> witnesses_;                                             // places of which it is enough that they exist
  std::map<std::pair<std::size_t, std::size_t>, std::set<Term>> lines_;  // by list and axis: those that folds run along
  std::set<Term> read_for_lines_;  // folds share the symbols inside them, so each is read once
  std::vector<Term> facts_;
  std::vector<Offer> offers_;
  std::vector<Offer> promised_;  // by sums, and not yet on offer
  std::size_t compared_ = 0;     // the symbols whose congruences are on offer
  std::set<Term> stated_, offered_;
  std::set<std::pair<Term, Term>> instances_;  // a symbol, and a place that it has been compared with
  std::vector<std::vector<Term>> cancelling_;  // ascending terms whose exclusive or is 0
  std::size_t related_ = 0;                    // of those: how many are on offer
};

}  // namespace backsolve::proof::lists
