// Fits conditions and values to one set of examples, with the plainest vocabulary that gives a short one.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/learn/fit/condition.hpp"
#include "formula/learn/fit/cover.hpp"
#include "formula/learn/fit/periods.hpp"
#include "formula/learn/fit/vocabulary.hpp"

namespace backsolve::learn {

// The term of the first piece whose condition holds. The last condition is never looked at.
struct Piece {
  Condition condition;
  FormulaTerm term;
};
using Piecewise = std::vector<Piece>;

int cost_of(const Piecewise& pieces);
lang::Expr tree_of(const Piecewise& pieces);

class Fitter {
 public:
  // `for_values` says that `value` will be called.
  Fitter(const Examples& examples, Richness richest, bool for_values, Work& work);

  // Holds exactly in the rows with this label.
  std::optional<Condition> condition(Int label, int most_cost);
  std::optional<Piecewise> value(int most_cost);

 private:
  enum class Tables : std::uint8_t { tried, left_out };  // look-ups by a remainder

  std::optional<Condition> separate(const CoverTarget& target, int most_cost, Richness richest);
  std::optional<Condition> along_lines(const std::array<CoverTarget, 2>& sides);
  std::optional<Condition> by_cases(Int label, int most_cost);

  std::optional<Piecewise> periodic_value();
  std::optional<Piecewise> value_by_digits();
  std::optional<std::vector<FormulaTerm>> matching_terms(const std::vector<Int>& labels, std::size_t most,
                                                         Richness tier, Tables tables);
  std::optional<Piecewise> choose_among(const std::vector<FormulaTerm>& terms, int most_cost, Richness richest);

  Workset& workset(Richness tier);

  const Examples& examples_;
  Richness richest_;
  bool for_values_;
  Work& work_;
  std::size_t training_;
  Reservation memory_;
  TermColumns columns_;
  std::vector<FormulaTerm> features_;  // those that vary
  std::vector<Direction> directions_;
  std::vector<Int> periods_;
  std::array<std::unique_ptr<Workset>, 2> worksets_;  // by tier, made when first needed
};

}  // namespace backsolve::learn
