// Questions about the trees of rules and formulas.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/build.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::formula {

using reduce::find_node;
using reduce::for_each_node;
using reduce::for_each_rule;

// The integer parameters and state variables that set how long some list is, through its type or its default.
std::vector<lang::Slot> length_setters(const lang::Rules& rules);

bool reads_only_before(const lang::Expr& expr, lang::Slot end);

std::vector<lang::Slot> argument_slots(const lang::Move& move);
std::string move_text(const lang::Rules& rules, std::size_t move, const std::vector<lang::Expr>& arguments);

std::vector<const lang::Expr*> conjuncts(const lang::Expr& condition);
std::optional<Int> literal_of(const lang::Expr& expr);  // a number, with or without a minus sign

// Adds those of a value of any depth, in order.
void collect_integers(const Value& value, std::vector<Int>& integers);
// Adds the literals of one flavour, and the integers of the constants that are read. `fixed` is by slot.
void collect_literals(const lang::Expr& expr, lang::Flavour flavour, const std::vector<Value>& fixed,
                      std::vector<Int>& literals);
// Those of every rule of play, ascending.
std::vector<Int> literals_of(const lang::Rules& rules, lang::Flavour flavour, const std::vector<Value>& fixed);

// Whether handing the turn to the other player always swaps the winner, and negates the score.
bool treats_players_alike(const lang::Rules& rules);

}  // namespace backsolve::formula
