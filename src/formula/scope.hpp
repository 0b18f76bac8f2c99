// The starts that a formula speaks of, and the record of a formula that was found.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backsolve/formula.hpp"
#include "base/effort.hpp"
#include "base/function_ref.hpp"
#include "engines/engine.hpp"
#include "formula/formula_tree.hpp"
#include "formula/tree_forms.hpp"

namespace backsolve::proof::lists {
struct Derivation;
}

namespace backsolve::formula {

// What every part of a search needs.
struct Context {
  std::shared_ptr<const lang::Rules> rules;
  Budget& budget;
};

// The legal positions where `given` holds, in which each variable is free, or fixed, or else has its default.
struct Scope {
  eval::Given fixed;             // `values` has an entry for every slot up to `first_local`
  std::vector<lang::Slot> free;  // ascending, so `turn_slot` is last
  lang::Expr given = lang::make_truth(true);
  Quantity quantity = Quantity::outcome;
  std::optional<lang::Slot> tree;  // a free list that describes a tree, which no short condition can say
  TreeForm tree_form;

  bool is_free(lang::Slot slot) const;
  Player turn() const { return fixed.turn.value_or(Player::first); }
};

struct ClosedForm {
  Scope scope;
  FormulaTree formula;                         // for the starts
  std::optional<CertificateTree> certificate;  // for what they reach, whoever is to move
  Evidence evidence;
  std::optional<Periodicity> periodicity;
  std::shared_ptr<const Theorem> theorem;  // what the prover accepted
  std::string theorem_note;                // how the formula follows, where the theorem is about less
  std::shared_ptr<const proof::lists::Derivation> list_proof;  // in place of a theorem
  std::vector<std::string> mirror;                             // the strategy that it proves, in words
  std::optional<eval::Given> counterexample;                   // to a claim
  std::vector<eval::Given> first_losses;                       // where nothing fits

  bool is_found() const { return evidence.status == Status::proved || evidence.status == Status::checked; }
};

ClosedForm nothing_found(Scope scope, std::string reason);

std::string name_of(const lang::Rules& rules, lang::Slot slot);  // `turn_slot` too
std::string name_of_value(Quantity quantity, Int denominator);   // such as "grundy" or "4 * canonical"
std::vector<std::string> free_names(const lang::Rules& rules, const Scope& scope);
std::vector<lang::Slot> free_lists(const lang::Rules& rules, const Scope& scope);
std::vector<lang::Slot> free_length_setters(const lang::Rules& rules, const Scope& scope);

// With its value or default in place of each variable, from slot `first` on, that is not free.
lang::Expr with_start_values(const lang::Rules& rules, const Scope& scope, lang::Slot first, lang::Expr expr);

lang::Expr has_length(lang::Expr list, Int length);
lang::Expr is_turn_of(const lang::Rules& rules, Player player);

// Such as "all n, k where k < n", with the words for its condition, which may be empty.
std::string describe(const lang::Rules& rules, const Scope& scope, const std::string& given);

// Equal for two scopes of one game only if they are the same.
std::string key_of(const lang::Rules& rules, const Scope& scope);

// The part of `given` that no move can change.
lang::Expr given_of_parameters(const lang::Rules& rules, const Scope& scope);

// The formula for both turns, if every position is a start or the mirror image of one.
std::optional<CertificateTree> mirrored(const lang::Rules& rules, const Scope& scope, const FormulaTree& formula);

}  // namespace backsolve::formula
