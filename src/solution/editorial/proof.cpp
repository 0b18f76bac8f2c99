// The proof in words, from the certificate that the prover accepted.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/learn/finder.hpp"
#include "formula/learn/reduced_game.hpp"
#include "formula/learn/sums.hpp"
#include "formula/symbolic.hpp"
#include "formula/syntax.hpp"
#include "ir/algebra.hpp"
#include "ir/lower/lower.hpp"
#include "print/printer.hpp"
#include "solution/editorial/sections.hpp"

namespace backsolve::editorial {
namespace {

using lang::Expr;
using lang::Op;

constexpr std::size_t most_key_terms = 3;
constexpr std::size_t most_effects = 4;     // of one move on one term
constexpr std::size_t longest_effect = 24;  // characters

Expr with_turn(Expr expr, Player turn) {
  if (expr.op == Op::turn || expr.op == Op::opponent)
    return code::player(static_cast<Int>(expr.op == Op::turn ? turn : other(turn)));
  for (Expr& operand : expr.operands) operand = with_turn(std::move(operand), turn);
  return expr.operands.empty() ? expr : code::simplified(std::move(expr));
}

bool reads_turn(const Expr& expr) { return reduce::reads_any(expr, {lang::turn_slot}); }

// Whether the tests `v == 0`, `v == 1` and so on, down a chain of choices, leave no value of the type of v.
bool covers_type(const lang::Rules& rules, const std::vector<const Expr*>& tests) {
  const Expr& subject = tests[0]->operands.empty() ? *tests[0] : tests[0]->operands[0];
  if (subject.op != Op::variable || subject.slot >= rules.first_local) return false;
  const auto& [low, high] = rules.variables[subject.slot].type.items;
  if (!low || !high || low->op != Op::number || high->op != Op::number ||
      high->number - std::ssize(tests) >= low->number)
    return false;
  for (Int value = low->number; value <= high->number; ++value) {
    if (std::ranges::none_of(tests, [&](const Expr* it) { return *it == make_operation(Op::equal, subject, value); }))
      return false;
  }
  return true;
}

// `a ? p : b ? q : r` on a line for each case.
std::string by_cases(const lang::Rules& rules, const Expr& expr, bool is_condition, const std::string& indent = "") {
  if (expr.op != Op::choose)
    return is_condition ? print::condition_text(rules, expr) : print::expression_text(rules, expr);
  const auto body = [&](const Expr& it) {
    return (it.op == Op::choose ? "\n" + indent + "  " : " ") + by_cases(rules, it, is_condition, indent + "  ");
  };
  std::vector<const Expr*> tests;
  std::string text;
  const Expr* rest = &expr;
  for (; rest->op == Op::choose; rest = &rest->operands[2]) {
    tests.push_back(rest->operands.data());
    text += fmt::format("{}if {}:{}", text.empty() ? "" : "\n" + indent + "else ",
                        print::condition_text(rules, rest->operands[0]), body(rest->operands[1]));
    if (covers_type(rules, tests)) return text;
  }
  return text + "\n" + indent + "else:" + body(*rest);
}

// The sums of state variables that the formula compares, or takes a remainder of.
std::vector<Expr> key_terms_of(const lang::Rules& rules, const formula::FormulaTree& formula) {
  std::vector<Expr> terms;
  const auto add = [&](const Expr& term) {
    bool is_sum = true, reads_state = false;
    formula::for_each_node(term, [&](const Expr& it) {
      is_sum &= it.shape.depth == 0 &&
                (code::is_trivial(it) || it.op == Op::add || it.op == Op::subtract || it.op == Op::multiply);
      is_sum &= it.op != Op::variable || it.slot < rules.first_local;
      reads_state |= it.op == Op::variable && it.slot >= rules.first_state;
    });
    if (is_sum && reads_state && term.op != Op::variable && std::ranges::count(terms, term) == 0) terms.push_back(term);
  };
  for (const Expr* part : formula.parts()) {
    formula::for_each_node(*part, [&](const Expr& node) {
      if (!is_comparison(node.op) && node.op != Op::modulo && node.op != Op::abs) return;
      const bool compares_two =
          is_comparison(node.op) && node.operands[1].op != Op::number && node.operands[0].shape.depth == 0;
      add(compares_two ? make_operation(Op::subtract, node.operands) : node.operands[0]);
    });
  }
  terms.resize(std::min(terms.size(), most_key_terms));
  return terms;
}

// What a move adds to a term; nothing where that is not short.
std::optional<std::string> effect_of(ir::Model& model, std::size_t move, ir::Term term) {
  std::vector<std::string> effects;
  for (const ir::Transition& transition : model.transitions) {
    if (transition.move != move || transition.guard == ir::zero) continue;
    if (transition.splits) return std::nullopt;
    ir::Substitution after(model.terms);
    for (std::size_t cell = 0; cell < model.cells.size(); ++cell)
      after.set(model.cells[cell].term, transition.next[cell]);
    const ir::Term change =
        ir::term_of(model.terms, ir::linear_form(model.terms, model.terms.subtract(after(term), term)));
    const std::string text = ir::describe(model.terms, change);
    const std::string effect = code_span((model.terms.constant_of(change) > 0 ? "+" : "") + text);
    if (text.size() > longest_effect || text.find("_index") != std::string::npos) return std::nullopt;
    if (std::ranges::count(effects, effect) == 0) effects.push_back(effect);
  }
  return effects.size() <= most_effects ? std::optional(listed(effects, "or")) : std::nullopt;
}

void write_effects(Writing& writing) {
  const lang::Rules& rules = writing.rules;
  auto lowered = ir::lower(writing.context.rules, {}, {.unroll = most_effects}, writing.context.budget);
  auto* model = std::get_if<ir::Model>(&lowered);
  if (model == nullptr) return;
  std::vector<std::vector<std::string>> rows{{"Move"}};
  for (const lang::Move& move : rules.moves) {
    std::vector<std::string> binders;
    for (const Expr& binder : move.binders) {
      for (const lang::Slot slot : binder.binds) binders.emplace_back(rules.name_in(slot));
    }
    rows.push_back({code_span(move.name + (binders.empty() ? "" : "(" + join(binders, ", ") + ")"))});
  }
  for (const Expr& key : key_terms_of(rules, writing.form.formula)) {
    const std::optional<ir::Term> term = formula::term_of(*model, key, writing.context.budget);
    std::vector<std::string> column{"adds to " + code_span(print::expression_text(rules, key))};
    for (std::size_t move = 0; term && move < rules.moves.size(); ++move) {
      if (const std::optional<std::string> effect = effect_of(*model, move, *term)) column.push_back(*effect);
    }
    for (std::size_t row = 0; column.size() == rows.size() && row < rows.size(); ++row)
      rows[row].push_back(column[row]);
  }
  if (rows[0].size() == 1) return;
  writing.page.paragraph("The steps turn on what each move does to the terms of the answer:");
  writing.page.table(rows);
}

class ProofWriter {
 public:
  ProofWriter(Writing& writing, const formula::CertificateTree& certificate, const lang::Rules& rules)
      : writing_(writing), page_(writing.page), rules_(rules), certificate_(certificate) {}

  // Without a measure in words, `descent` is nothing.
  void write(const std::optional<proof::Descent>& descent, const char* sizes) {
    std::vector<std::string> steps;
    if (!is_true(certificate_.invariant)) {
      steps.push_back(fmt::format("Every start has {}, and no move breaks that, so only such positions matter.",
                                  code_span(print::condition_text(rules_, certificate_.invariant))));
    }
    const std::vector<std::string> claim = certificate_.quantity == Quantity::outcome ? outcomes() : values();
    steps.insert(steps.end(), claim.begin(), claim.end());
    steps.push_back(descent ? termination(*descent)
                            : "Play ends: the prover found a total over the lists that every move lowers, and that "
                              "cannot fall for ever.");
    page_.list(steps, true);
    page_.paragraph(fmt::format(
        "So the claim holds, by induction from the end of play. The prover decided each step for {}.", sizes));
  }

 private:
  static std::string termination(const proof::Descent& descent) {
    using Kind = proof::Descent::Kind;
    if (descent.kind != Kind::rankings) {
      return fmt::format("Play ends, since every move lowers {}{}, which cannot fall for ever.",
                         code_span(descent.text), descent.kind == Kind::lexicographic ? " in dictionary order" : "");
    }
    return fmt::format(
        "Play could go round in circles, but a player who needs it to end can force a ranking down at each move, and "
        "no ranking falls for ever: {}.",
        code_span(descent.text));
  }

  // Once if it does not depend on the turn, and else for each player to move.
  void state(const std::string& opening, const Expr& expr, bool is_condition) {
    if (!reads_turn(expr) || rules_.mover) {
      page_.paragraph(opening);
      return page_.code(by_cases(rules_, expr, is_condition));
    }
    for (const Player turn : {Player::first, Player::second}) {
      page_.paragraph(turn == Player::first ? fmt::format("{}, with {} to move,", opening, writing_.name_of(turn))
                                            : fmt::format("or, with {} to move,", writing_.name_of(turn)));
      page_.code(by_cases(rules_, with_turn(expr, turn), is_condition));
    }
  }

  std::vector<std::string> outcomes() {
    const formula::FormulaTree& formula = certificate_.formula;
    if (formula::treats_players_alike(rules_) && !formula.draw && !reads_turn(certificate_.invariant)) {
      const Expr loses = with_turn(formula.wins(Player::second), Player::first);
      state("Call a position *losing* when", loses, true);
      page_.paragraph("The claim is that the player to move loses there, and wins everywhere else.");
      return {"Where the game is over, the claim names the right winner.",
              "Every move from a losing position leads to one that is not, so the loser cannot escape.",
              "From any other position where play goes on, some move leads to a losing one, so the winner can always "
              "hand one back."};
    }
    const std::string one = writing_.name_of(formula.player), another = writing_.name_of(other(formula.player));
    state("Call a position *good* when", *formula.when, true);
    if (formula.draw) state("Call it *level* when it is not good and", *formula.draw, true);
    page_.paragraph(fmt::format("The claim is that {} wins from the good positions, {}and {} from all others.", one,
                                formula.draw ? "the level ones are drawn, " : "", another));
    std::vector<std::string> steps{
        "Where the game is over, the claim names the right result.",
        fmt::format("From a good position, {} can always move to another good one, and {} cannot avoid one.", one,
                    another)};
    if (formula.draw)
      steps.emplace_back("From a level one, the player to move can keep it level, and has no move to a win.");
    steps.push_back(
        fmt::format("Call the rest *bad*. From those, {} can always move to another bad one, and {} cannot avoid one.",
                    another, one));
    return steps;
  }

  std::vector<std::string> values() {
    if (certificate_.quantity == Quantity::score) {
      state("The claim is that the score still to come is", *certificate_.formula.value, false);
      return {"Where the game is over, the claim gives the payoff.",
              "No move, with its gain counted, does better for the mover than the claim says.",
              "Some move does exactly as well."};
    }
    if (certificate_.quantity == Quantity::canonical) {
      const Int denominator = certificate_.formula.denominator;
      const std::string left = writing_.name_of(Player::first), right = writing_.name_of(Player::second);
      state(fmt::format("Each position is worth a number of spare moves, which is positive where they are {}'s. The "
                        "claim is that {}",
                        left, denominator == 1 ? "it is" : fmt::format("{} times that number is", denominator)),
            *certificate_.formula.value, false);
      return {fmt::format("Every move of {}'s leads to a smaller number, and every move of {}'s to a greater one.",
                          left, right),
              "No simpler number lies between the best moves of the two, so by the simplicity rule the claimed one is "
              "the value."};
    }
    state("The claim is that the Grundy value is", *certificate_.formula.value, false);
    return {"Where the game is over, the claim gives 0.",
            std::string("No move leaves the claimed value as it was.") +
                (rules_.has_parts ? " The value of several parts is the exclusive or of theirs." : ""),
            "Some move leads to each smaller value."};
  }

  Writing& writing_;
  Page& page_;
  const lang::Rules& rules_;
  const formula::CertificateTree& certificate_;
};

constexpr const char* in_no_words = "The prover's steps have no short form in words.";

// The prover is asked again, for the reason why play ends.
bool write_induction(Writing& writing, const formula::ClosedForm& form, const formula::CertificateTree& certificate,
                     const lang::Rules& rules) {
  if (!form.theorem) return false;
  const proof::Result result =
      proof::prove(form.theorem->model, form.theorem->certificate, writing.context.budget, proof::Effort::thorough);
  if (result.status != Status::proved) return false;
  ProofWriter(writing, certificate, rules).write(result.descent, "integers of any size");
  return true;
}

// The certificate is plainest in the terms of the reduced rules, so it is found there afresh.
void write_reduced(Writing& writing) {
  writing.page.paragraph("The same game has a smaller form, in which the rest of the proof is made.");
  writing.page.code(writing.form.theorem_note);
  const std::optional<formula::ReducedGame> game = formula::ReducedGame::of(writing.context, writing.form.scope);
  const formula::ClosedForm inner =
      game ? find_closed_form(game->context(), game->scope(), formula::Aim::proved_answers) : formula::ClosedForm{};
  const bool is_plain = inner.certificate && inner.theorem_note.empty();
  if (!is_plain || !write_induction(writing, inner, *inner.certificate, *game->context().rules))
    writing.page.paragraph(in_no_words);
}

void write_mirror(Page& page) {
  page.paragraph(
      "Call a board *balanced* if it is its own image under the strategy's mirror, and keeps the cells that the "
      "opening move used.");
  page.list({"The board is balanced after the opening move or, if there is none, at the start.",
             "Whatever the opponent plays on a balanced board, the reply is allowed, and balances the board again.",
             "So the opponent is the one who runs out of moves, and any ending that is met is the winner's.",
             "Play ends, since each move and its reply use up a cell, and free none."},
            true);
  page.paragraph("The prover decided each step for boards of every size.");
}

constexpr const char* by_period =
    "The Grundy values were worked out from the rules, one heap after another, until they had repeated for long "
    "enough. By a periodicity "
    "theorem, such as Guy and Smith's for octal games, they then repeat for ever.";

}  // namespace

void write_proof(Writing& writing) {
  const formula::ClosedForm& form = writing.form;
  Page& page = writing.page;
  if (form.evidence.status != Status::proved) return;
  page.heading("Proof");
  if (!form.mirror.empty()) return write_mirror(page);
  if (form.list_proof && form.certificate)
    return ProofWriter(writing, *form.certificate, writing.rules).write(std::nullopt, "lists of every length");
  const std::optional<formula::ItemGame> game =
      form.certificate ? item_game(writing.context, form.scope) : std::nullopt;
  const std::optional<formula::CertificateTree> item =
      game ? formula::item_certificate(writing.rules, *form.certificate) : std::nullopt;
  if (item) {
    page.paragraph(
        fmt::format("Each move changes one item of {0} and reads no other, so the items are separate games. By the "
                    "Sprague-Grundy theorem, the player to "
                    "move wins exactly when the exclusive or of their Grundy values is not 0. It remains to find the "
                    "value of one item, which is called {0} below.",
                    writing.variable(writing.rules.first_state)));
    if (!write_induction(writing, form, *item, *game->rules))
      page.paragraph("Those values were computed, until they were shown to cover every item.");
  } else if (!form.theorem_note.empty()) {
    write_reduced(writing);
  } else if (form.theorem && write_induction(writing, form, *form.certificate, writing.rules)) {
    write_effects(writing);
  } else {
    if (form.periodicity && form.formula.when) write_period(writing, *form.periodicity);
    page.paragraph(form.periodicity ? by_period
                   : form.theorem || form.list_proof || form.evidence.positions == 0
                       ? in_no_words
                       : "There are few enough starts to solve each one, and the formula matches them all.");
  }
}

}  // namespace backsolve::editorial
