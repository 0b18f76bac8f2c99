// Generates the words of a formula over lists, cheapest first, with their values at some starts.
#pragma once

#include <set>
#include <vector>

#include "formula/learn/check/sampler.hpp"
#include "formula/learn/fit/examples.hpp"
#include "formula/learn/words/words.hpp"

namespace backsolve::formula {

class WordGenerator {
 public:
  WordGenerator(const Context& context, const Scope& scope, std::vector<const Start*> rows,  // at least one
                Vocabulary vocabulary = Vocabulary::whole);

  // Goes on to the words of that cost, or until there are some thousands. It leaves out a word that is somewhere
  // undefined, never changes, or agrees with an earlier one but for a constant. The labels are the caller's to fill.
  learn::Examples& words_up_to(int cost);
  bool is_full() const;

 private:
  // A list for each row, end to end.
  struct Lists {
    std::vector<Int> items;
    std::vector<std::size_t> ends;
  };
  struct OpenView {
    View view;
    Lists lists;
    std::vector<ItemMap> maps;
  };

  bool admits(const Tree& tree) const { return vocabulary_ == Vocabulary::whole || has_provable_words(tree.expr); }
  void add_integer(lang::Slot slot);
  void add_scalar(const Scalar& scalar, bool is_parameter = false);
  void add_extremes();
  void add_halves();
  bool open(const View& view);  // false where it adds nothing
  void add_words(const OpenView& open);
  void add_words(const OpenView& open, const ItemMap& map);
  bool map_items(const Tree& map, const Lists& lists, std::vector<Int>& values) const;
  std::optional<std::vector<Int>> column_of(const lang::Expr& expr) const;
  void add(std::vector<Int> column, FunctionRef<std::optional<Scalar>()> word, bool is_parameter = false);

  Budget& budget_;
  std::vector<const Start*> rows_;
  GameTerms game_;
  Vocabulary vocabulary_;
  int cost_ = 1;  // of the dearest words so far
  std::vector<Scalar> scalars_;
  std::vector<View> pending_;
  std::vector<OpenView> views_;
  std::size_t derived_from_ = 0;                     // how many of those have had their own views made
  std::set<std::uint64_t> seen_views_, seen_words_;  // hashes of their values: a collision only loses a word
  Reservation memory_;
  learn::Examples words_;
};

}  // namespace backsolve::formula
