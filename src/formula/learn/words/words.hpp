// The parts from which the words of a formula over lists are generated. A word is a fold of an item map over a view,
// and costs what its parts do. Each kind of part is listed once, in a file of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formula/learn/words/tree_builder.hpp"
#include "formula/scope.hpp"

namespace backsolve::formula {

enum class Vocabulary : std::uint8_t { whole, provable };

// Whether a proof for every length has a chance with it: it indexes no filtered list, and does plain arithmetic.
bool has_provable_words(const lang::Expr& expr);
bool has_provable_words(const FormulaTree& formula);

// What a game lends to its words.
struct GameTerms {
  const lang::Rules& rules;
  const Scope& scope;
  std::vector<Int> constants;  // the small numbers of the rules, ascending
  std::vector<Tree> symbols;   // the characters that matter
  std::vector<Tree> indices;   // the free integers that may pick an item
  std::vector<Tree> marks;     // those that the rules compare with an index, or use as one
  std::vector<Tree> bounds;    // those that may be compared with an item, or divide it
};

enum class ItemKind : std::uint8_t { number, symbol, truth };

// A view is made only from one of an earlier step, which keeps their number small.
enum class ViewStep : std::uint8_t { source, derive, order, compare, select };

struct View {
  Tree list;
  int cost = 0;
  ItemKind kind = ItemKind::number;
  ViewStep step = ViewStep::source;
};

struct ItemMap {
  Tree value;  // arithmetic on `Tree::item()`, and on anything that does not read it
  int cost = 0;
  ItemKind kind = ItemKind::number;
};

struct Fold {
  int cost = 0;
  ItemKind of = ItemKind::number;
  Tree (*tree)(const Tree& list) = nullptr;
  std::optional<Int> (*value)(std::span<const Int> items) = nullptr;  // what the tree gives, but quickly
  bool is_size = false;                                               // it makes sense to add or compare two
  std::string_view callee;   // a function of the prelude, which is then called on what the tree gives
  bool suits_proofs = true;  // false where the prover does better with other words for the same
};

// A word that is no fold.
struct Scalar {
  Tree value;
  int cost = 0;
  bool is_size = false;
};

bool holds_flags(const Tree& list, const GameTerms& game);  // it is a variable whose items are 0 or 1

std::vector<View> source_views(const GameTerms& game);                    // sources.cpp
std::vector<View> views_of(const View& view, const GameTerms& game);      // views.cpp
std::vector<ItemMap> item_maps(const View& view, const GameTerms& game);  // item_maps.cpp
std::span<const Fold> folds();                                            // folds.cpp
std::vector<Scalar> scalars(const GameTerms& game);                       // scalars.cpp

}  // namespace backsolve::formula
