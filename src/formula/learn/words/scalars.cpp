// The words that are no fold: lengths, and the items that a variable picks.
#include <algorithm>
#include <iterator>

#include "formula/learn/words/rule_words.hpp"
#include "formula/learn/words/tree_words.hpp"
#include "formula/learn/words/words.hpp"

namespace backsolve::formula {

using lang::Op;

std::vector<Scalar> scalars(const GameTerms& game) {
  std::vector<Scalar> words = distances_in_tree(game);
  std::ranges::move(scalars_in_rules(game), std::back_inserter(words));
  for (const lang::Slot slot : free_lists(game.rules, game.scope)) {
    const Tree list = make_variable(game.rules, slot);
    words.insert(words.end(), {{length(list), 2, true}, {length(list) / 2, 4}, {(length(list) + 1) / 2, 4}});
    for (const Tree& mark : list.expr.shape.depth == 1 ? game.marks : std::vector<Tree>{}) {
      words.push_back({at(list, mark), 2, true});
      words.push_back({call(Op::choose, {Tree(0) <= mark && mark < length(list), at(list, mark), 0}), 2, true});
    }
    if (list.expr.shape.depth == 2) {
      const Tree last_row = at(list, length(list) - 1);
      words.insert(words.end(), {{at(at(list, 0), 0), 3}, {at(last_row, length(last_row) - 1), 3}});
    }
    for (std::size_t first = 0; first < game.indices.size(); ++first) {
      if (list.expr.shape.depth == 1) words.push_back({at(list, game.indices[first]), 3});
      for (std::size_t second = first + 1; second < game.indices.size() && list.expr.shape.depth == 2; ++second) {
        words.push_back({at(at(list, game.indices[first]), game.indices[second]), 2, true});
      }
    }
  }
  // What a default list such as `1..n` or `[n] * n` adds up to, for one player or both, by each modulus.
  for (const lang::Slot slot : free_length_setters(game.rules, game.scope)) {
    const Tree n = make_variable(game.rules, slot);
    for (const Tree& total : {n * (n + 1) / 2, n * (n + 1), n * n}) {
      for (const Tree& modulus : game.bounds) words.push_back({total % modulus, 5, true});
    }
  }
  return words;
}

}  // namespace backsolve::formula
