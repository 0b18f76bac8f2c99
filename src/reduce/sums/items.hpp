// Finds, from the text of the rules alone, that each move reads and changes one item of a list and nothing else of it.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

// An obstacle's reason follows the words that it points at, if it points at any.
using ItemRules = std::variant<std::shared_ptr<const Rules>, Obstacle>;

// Whether some engine adds up the game's parts: by Grundy values, canonical forms or a misère quotient.
inline bool has_sums(const Rules& rules) { return !rules.no_grundy || !rules.no_canonical || rules.is_misere; }

// Whether the position is one variable, with no `legal if`, and play ends only where a player is stuck.
bool plays_out_one_variable(const Rules& rules);

// Where the position is a list whose items are played independently, under normal play, the rules for one item: the
// same slots, with the state variable an integer. Provided that each of its moves makes the item smaller, and that 0
// has none if the game ends where all items are 0, the Grundy value of a list is the exclusive or of its items' values.
ItemRules item_rules(const Rules& rules);

// The same for any game whose positions add, whatever its values, and for items that are lists themselves.
ItemRules rules_of_an_item(const Rules& rules);

// A record is the items at one index of every state variable, and of some parameters. Each may be a list itself.
struct RecordRules {
  std::shared_ptr<const Rules> rules;  // for one record: the same slots, with an item in place of each column
  std::vector<Slot> columns;           // ascending
  bool has_one_length = true;          // the types show that the columns have; else each position must
};

// Where each move reads and changes one record alone, and a player with no move loses. Provided that no record can
// repeat, the Grundy value of a position is the exclusive or of its records' values.
std::optional<RecordRules> record_rules(const Rules& rules);

}  // namespace backsolve::reduce
