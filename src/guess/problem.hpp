// A request as terms: the game's model, which of its variables are free, and what makes a position a start.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "guess/guess.hpp"
#include "ir/evaluator.hpp"

namespace backsolve::guess {

// A number for each of the model's cells, `turn`, `stuck` and free parameters, as `Terms::variables` orders them.
using Point = std::vector<Int>;

class Problem {
 public:
  // Throws if a value is outside its type, or a text of the request is at fault.
  static std::variant<Problem, engine::Refusal> pose(const Request& request, Budget& budget);

  Budget& budget() const { return *budget_; }
  const lang::Rules& rules() const { return *model.rules; }
  const ir::Variable& variable(std::size_t index) const { return model.terms.variables()[index]; }
  std::size_t turn_index() const { return model.cells.size(); }
  std::size_t width() const { return turn_index() + 2 + model.parameters.size(); }
  bool is_impartial() const { return !rules().not_impartial; }
  bool is_free(std::size_t index) const;

  // An expression of the rules language, if it can be lowered.
  std::optional<ir::Checked> lower(const std::string& text);

  // Sets the variables that are not free to what they are at a start. False unless the point is then a start.
  bool make_start(Point& point);
  bool is_legal(const Point& point);

  Point position_in(std::vector<Int> variables) const;  // without the values of `stuck` and the binders
  eval::Given given_of(const Point& point) const;
  std::string describe(const Point& point) const;  // as settings of the free variables

  // Throws the interpreter's error, if it meets one at this position or, with `beyond`, at any that it reaches.
  void raise_fault(const Point& point, bool beyond) const;

  struct Pin {
    ir::Term variable = ir::zero;
    ir::Term value = ir::zero;  // reads the free variables and earlier pins
  };

  ir::Model model;
  Quantity asked = Quantity::outcome;
  Quantity working = Quantity::outcome;  // what the induction runs on
  std::vector<std::size_t> free;         // indices into a point
  std::vector<Pin> pins;                 // every other cell and parameter, and `turn`
  std::string given;
  bool given_may_overflow = false;  // so that `make_start` may miss a start
  ir::Term start = ir::one;         // the pins and the given condition
  ir::Term legal_start = ir::one;   // and that the position is legal
  std::vector<Int> constants;       // the sizes of the numbers in the rules, ascending

 private:
  Problem(ir::Model lowered, const Request& request, Budget& budget);
  std::optional<std::string> pin_starts(const Request& request);
  void collect_constants();

  Budget* budget_;
  std::vector<ir::Evaluator> pin_values_;
  ir::Evaluator is_start_;
  ir::Evaluator is_legal_;
};

}  // namespace backsolve::guess
