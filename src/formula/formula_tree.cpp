#include "formula/formula_tree.hpp"

#include "lang/parse/parse.hpp"
#include "print/printer.hpp"

namespace backsolve::formula {
namespace {

// The second reading of a text differs from the first only where a def was written out, or a long run regrouped.
constexpr int most_readings = 8;

}  // namespace

std::vector<const lang::Expr*> FormulaTree::parts() const {
  std::vector<const lang::Expr*> all;
  for (const auto* part : {&when, &draw, &value}) {
    if (*part) all.push_back(&**part);
  }
  return all;
}

lang::Expr FormulaTree::wins(Player winner) const {
  return winner == player ? *when : make_not(lang::disjoin({*when, draw.value_or(lang::make_truth(false))}));
}

FormulaTree rewritten(FormulaTree formula, FunctionRef<lang::Expr(lang::Expr)> rewrite) {
  for (auto* part : {&formula.when, &formula.draw, &formula.value}) {
    if (*part) *part = rewrite(std::move(**part));
  }
  return formula;
}

FormulaTree swapped(FormulaTree formula, Quantity quantity) {
  formula.player = other(formula.player);
  if (quantity == Quantity::score) formula.value = make_operation(lang::Op::negate, {*formula.value});
  return formula;
}

FormulaTree outcome_of_score(const lang::Expr& score) {
  return {Player::first, make_operation(lang::Op::greater, score, 0), make_operation(lang::Op::equal, score, 0)};
}

FormulaTree as_claim(FormulaTree formula) {
  if (formula.when && !formula.draw) formula.draw = lang::make_truth(false);
  return formula;
}

lang::Expr parse(const lang::Rules& rules, const std::string& text) {
  return without_places(lang::parse_phrase(rules, text, "formula", lang::PhraseScope::position).expr);
}

std::optional<lang::Expr> try_parse(const lang::Rules& rules, const std::string& text) {
  try {
    return parse(rules, text);
  } catch (const Error& error) {
    if (error.fault != Fault::usage) throw;
    return std::nullopt;
  }
}

std::optional<lang::Expr> as_printed(const lang::Rules& rules, lang::Expr expr, bool is_condition) {
  const auto text_of = is_condition ? print::condition_text : print::expression_text;
  std::string text = text_of(rules, expr);
  for (int reading = 0; reading < most_readings; ++reading) {
    std::optional<lang::Expr> read = try_parse(rules, text);
    if (!read || read->shape.depth != expr.shape.depth) break;
    std::string again = text_of(rules, *read);
    if (again == text) return read;
    text = std::move(again);
  }
  return std::nullopt;
}

std::optional<FormulaTree> as_printed(const lang::Rules& rules, FormulaTree formula) {
  for (auto* part : {&formula.when, &formula.draw, &formula.value}) {
    if (!*part) continue;
    *part = as_printed(rules, std::move(**part), part != &formula.value);
    if (!*part) return std::nullopt;
  }
  return formula;
}

bool is_built_in(const lang::Rules& rules, lang::Op function) {
  const lang::Expr call = lang::make_operation(function, {lang::make_list({0})});
  return as_printed(rules, call, false) == call;
}

}  // namespace backsolve::formula
