// A formula and its certificate, as trees of the rules language, and the ways between a tree and its text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "lang/build.hpp"
#include "proof/proof.hpp"

namespace backsolve::formula {

// For outcomes: `player` wins iff `when`; it is a draw iff `draw`; else the other player wins. For Grundy values and
// scores: `value`. For canonical forms, which are then numbers: `value` over `denominator`.
struct FormulaTree {
  Player player = Player::first;
  std::optional<lang::Expr> when;
  std::optional<lang::Expr> draw;  // nothing where no draw occurs
  std::optional<lang::Expr> value;
  Int denominator = 1;

  std::vector<const lang::Expr*> parts() const;  // those that it has
  lang::Expr wins(Player winner) const;          // for outcomes
  friend bool operator==(const FormulaTree&, const FormulaTree&) = default;
};

FormulaTree rewritten(FormulaTree formula, FunctionRef<lang::Expr(lang::Expr)> rewrite);  // each part that it has
FormulaTree swapped(FormulaTree formula, Quantity quantity);  // with the roles of the players exchanged
FormulaTree outcome_of_score(const lang::Expr& score);
// A claim says nothing of draws unless it names them. This is the claim that says all that a formula does.
FormulaTree as_claim(FormulaTree formula);

// What the induction runs on: a formula for every position that a start may reach, whoever is to move.
struct CertificateTree {
  Quantity quantity = Quantity::outcome;          // `score` in a scored game; `grundy` or `canonical` in a sum
  FormulaTree formula;                            // may read `turn` and every variable that is not a fixed parameter
  lang::Expr invariant = lang::make_truth(true);  // holds at the starts and survives every move
};

// A certificate as the prover took it, for `proof::export_proof`.
struct Theorem {
  ir::Model model;
  proof::Certificate certificate;
};

// The tree keeps no places. Throws Fault::usage unless `text` is an expression about a position.
lang::Expr parse(const lang::Rules& rules, const std::string& text);
std::optional<lang::Expr> try_parse(const lang::Rules& rules, const std::string& text);

// The tree that its text means to a reader, and that prints as the very text that it was parsed from. Only such a tree
// may be proved, since a `def` can hide a function that it calls. Nothing where the text is then no expression.
std::optional<lang::Expr> as_printed(const lang::Rules& rules, lang::Expr expr, bool is_condition);
std::optional<FormulaTree> as_printed(const lang::Rules& rules, FormulaTree formula);

// Whether a function of a list is the language's own, and no `def` of the rules.
bool is_built_in(const lang::Rules& rules, lang::Op function);

}  // namespace backsolve::formula
