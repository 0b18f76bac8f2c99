// Draws seeded random starts of a scope.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/dice.hpp"
#include "formula/expression.hpp"
#include "formula/scope.hpp"

namespace backsolve::formula {

struct Size {
  Int length = 0;     // of a list, or the value of a variable that sets one
  Int magnitude = 0;  // of any other integer
};

struct Start {
  eval::Given given;
  std::shared_ptr<const eval::Instance> instance;
  eval::Position position;
  Size size;
  Int weight = 0;  // the sum of all lengths and magnitudes, by which one start is smaller than another
  Label label;

  Point point() const { return {instance->fixed, position.state, position.turn}; }
};

bool is_smaller(const Start& left, const Start& right);

class Sampler {
 public:
  Sampler(const Context& context, const Scope& scope);  // both outlive it

  // Lengths are from `shortest` to `size.length`. Nothing where what was drawn is no start of the scope.
  std::optional<Start> draw(Int shortest, Size size);
  std::optional<Start> start_at(eval::Given given);

  // The start with the free state variables of `position`, and the rest of `like`.
  std::optional<Start> start_like(const Start& like, const eval::Position& position);

  bool has_lengths() const { return !setters_.empty() || !free_lists(*context_.rules, scope_).empty(); }

 private:
  eval::Range range_of(const lang::Bounds& bounds) const;
  Int draw_in(eval::Range range, Int magnitude);
  Int draw_item(const lang::Type& type, Int magnitude);
  Value draw_flat(const lang::Type& type, Int length, Int magnitude);
  Value draw_list(lang::Slot slot, std::size_t level, Int length, Int magnitude);
  void measure(Start& start) const;

  const Context& context_;
  const Scope& scope_;
  Dice dice_{1};
  std::vector<lang::Slot> setters_;  // the free variables that set a length
  std::vector<Int> characters_;      // those that the rules name, and then some letters
  std::optional<Expression> given_;
  std::vector<Value> frame_;                             // by slot: what has been drawn so far
  std::shared_ptr<const eval::Instance> lone_instance_;  // where no parameter is free
};

}  // namespace backsolve::formula
