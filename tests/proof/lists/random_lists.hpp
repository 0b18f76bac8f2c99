// Seeded random games over one list, and the scope that `formula` takes for them.
#pragma once

#include <string>

#include "base/random.hpp"
#include "formula/scope.hpp"
#include "support/random_scale.hpp"

namespace backsolve::test {

struct ListGame {
  explicit ListGame(const std::string& text, Quantity quantity = Quantity::outcome);

  lang::Expr parse(const std::string& text) const { return formula::parse(*context.rules, text); }

  Budget budget;
  formula::Context context;
  formula::Scope scope;
};

// An integer that folds the list `a`, and may read the integer `m`.
std::string random_fold(Random& random);

// They use most of the language, and may be at fault or go on for ever.
std::string random_list_rules(Random& random);

inline const std::string& one_of(Random& random, const std::vector<std::string>& texts) {
  return texts[random.below(texts.size())];
}

// The same two where `a` is a list of rows.
std::string random_fold_of_rows(Random& random);
std::string random_rules_of_rows(Random& random);

}  // namespace backsolve::test
