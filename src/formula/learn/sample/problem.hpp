// A scope as terms: the game's model, which of its variables are free, and what makes a position a start.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formula/scope.hpp"
#include "ir/evaluator.hpp"

namespace backsolve::learn {

// A number for each of the model's cells, `turn`, `stuck` and free parameters, as `Terms::variables` orders them.
using Point = std::vector<Int>;

// The conjuncts `len(list) == number` of the scope's condition, for flat lists. A problem is refused if a move can
// change one.
using Lengths = std::map<lang::Slot, Int>;
Lengths pinned_lengths(const lang::Rules& rules, const formula::Scope& scope);

class Problem {
 public:
  // Throws if a value is outside its type.
  static std::variant<Problem, engine::Refusal> pose(const formula::Context& context, const formula::Scope& scope);

  Budget& budget() const { return *budget_; }
  const lang::Rules& rules() const { return *model.rules; }
  const ir::Variable& variable(std::size_t index) const { return model.terms.variables()[index]; }
  std::size_t turn_index() const { return model.cells.size(); }
  std::size_t width() const { return turn_index() + 2 + model.parameters.size(); }
  // Whether a label is kept for the first player's turn alone: in an impartial game, and for canonical forms.
  bool ignores_turn() const { return !rules().not_impartial || working == Quantity::canonical; }
  bool is_free(std::size_t index) const;

  lang::Expr expression_of(std::size_t index) const;         // what the rules call that variable, such as `board[2][0]`
  std::optional<ir::Checked> lower(const lang::Expr& expr);  // nothing where it cannot be
  // Over unbounded integers. Nothing where that cannot be told.
  std::optional<Int> exact_value(const lang::Expr& expr, const Point& point) const;

  // Sets the variables that are not free to what they are at a start. False unless the point is then a start.
  bool make_start(Point& point);
  bool has_missed_start() const { return has_missed_start_; }  // an overflow has kept `make_start` from telling
  bool is_legal(const Point& point);

  Point position_in(std::vector<Int> variables) const;     // without the values of `stuck` and the binders
  std::vector<Value> values_at(const Point& point) const;  // by slot
  eval::Given given_of(const Point& point) const;
  std::string describe(const Point& point, const std::vector<std::size_t>& variables) const;  // as settings

  // Throws the interpreter's error, if it meets one at this position or, with `beyond`, at any that it reaches.
  void raise_fault(const Point& point, bool beyond) const;
  // The same if a default is found to have no value at a start. The learner leaves such starts out.
  void check_defaults();

  struct Pin {
    ir::Term variable = ir::zero;
    ir::Term value = ir::zero;  // reads the free variables and earlier pins
  };

  ir::Model model;
  Quantity asked = Quantity::outcome;
  Quantity working = Quantity::outcome;  // what the induction runs on
  Int denominator = 1;                   // of the labels that are canonical forms
  std::vector<std::size_t> free;         // indices into a point
  std::vector<Pin> pins;                 // every other cell and parameter, and `turn`
  lang::Expr given;
  ir::Term start = ir::one;        // the pins and the given condition, and that every default has a value
  ir::Term legal_start = ir::one;  // and that the position is legal
  std::vector<Int> constants;      // the sizes of the numbers in the rules, ascending

 private:
  Problem(ir::Model lowered, const formula::Scope& scope, Budget& budget);
  std::optional<std::string> pin_variables(const formula::Scope& scope);
  std::optional<std::string> define_starts();
  void collect_constants();

  // The roots of `start_tests_`.
  enum StartTest : std::uint8_t { default_fails, default_overflows, given_holds, given_overflows, legal_overflows };

  Budget* budget_;
  std::map<lang::Slot, ir::Faults> default_faults_;
  ir::Term is_pinned_ = ir::one;  // the pins and the given condition
  std::vector<ir::Evaluator> pin_values_;
  ir::Evaluator start_tests_;
  ir::Evaluator is_legal_;
  bool has_missed_start_ = false;
};

}  // namespace backsolve::learn
