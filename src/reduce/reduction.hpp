// What a pass makes of rules: smaller rules for the same game, and the way from a position to its image in them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "eval/interpreter.hpp"
#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// Makes a parameter's value from that of its image, where the language would be slow. Nothing if it cannot.
using TableMaker = std::optional<Value> (*)(const Value&);

// The old moves that a reduced move stands for. They have its arguments, after a first one where there is a `test`.
struct MoveOrigin {
  std::size_t move = 0;
  // Of the old position, and of that first argument in `argument_slot`. The argument's binder runs over a range.
  std::optional<Expr> test;
};

inline constexpr Slot argument_slot = Slot{1} << 29;  // past the slots of any rules

// A legal position where `condition` holds has a legal image with the same turn and the same label.
struct Reduction {
  std::string summary;                 // for `explain`, such as "`piles` is held as the count of each value"
  std::shared_ptr<const Rules> rules;  // with no defaults, `show` or `contest`

  // By slot of `rules`, up to `first_local`: the variable's value, as an expression about a position of the old rules.
  // Formulas go back to the old rules by these. A parameter's image may read the old state: the position that play
  // starts from then fixes it, and one that would give it another value has no image.
  std::vector<Expr> images;
  std::map<Slot, TableMaker> tables;  // no formula goes back through one
  Expr condition = make_truth(true);
  Expr saves_work = make_truth(true);  // asked only of the start

  // By move of `rules`, or empty where moves cannot be taken back up.
  std::vector<MoveOrigin> origins;

  // Whether the reduction holds for that quantity, and saves work from that start. Empty for always.
  std::function<bool(const eval::Instance& old, const eval::Position& start, Quantity)> suits;

  // Replaces `images` for engines, where it knows the images of more positions or finds them faster.
  std::function<std::optional<eval::Position>(const eval::Instance& reduced, const eval::Position&)> image_of;
};

// Nothing where the rules hold nothing of the pass's kind, and an obstacle where they do but its condition is not
// shown.
using PassResult = std::variant<std::monostate, Obstacle, Reduction>;

inline bool is_nothing(const PassResult& result) { return std::holds_alternative<std::monostate>(result); }

// Of a pass's result, or of any other that may be an obstacle.
template <typename... Kinds>
bool is_blocked(const std::variant<Kinds...>& result) {
  return std::holds_alternative<Obstacle>(result);
}

}  // namespace backsolve::reduce
