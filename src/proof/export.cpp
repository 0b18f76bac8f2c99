#include "proof/export.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/algebra.hpp"
#include "proof/attempt.hpp"

namespace backsolve::proof {
namespace {

std::string plain_steps(const std::vector<Obligation>& obligations) {
  std::string lines;
  for (const Obligation& obligation : obligations) {
    const auto checks_it = [&](const Obligation& other) {
      return other.meaning == obligation.meaning && !other.goal.is_plain();
    };
    if (std::none_of(obligations.begin(), obligations.end(), checks_it)) {
      lines += fmt::format("\n  {}", obligation.meaning);
    }
  }
  return lines.empty() ? "" : "\n\nThese steps simplify to `true`, or to another step:" + lines;
}

std::string heading(Attempt& attempt, const std::string& claim) {
  const ir::Model& model = attempt.play.model;
  const Certificate& certificate = attempt.play.certificate;
  const auto line = [&](const std::string& topic, ir::Term term) {
    return fmt::format("  {}: {}\n", topic, ir::describe(model.terms, term));
  };
  std::string text = fmt::format("{}\n\nThe rules:\n\n{}\nThe certificate:\n", claim, model.rules->source->text);
  text += line("starts", certificate.start) + line("invariant", certificate.invariant);
  if (certificate.quantity == Quantity::outcome) {
    text += line(model.rules->players[0] + " wins", certificate.wins[0]);
    text += line(model.rules->players[1] + " wins", certificate.wins[1]);
  } else {
    const std::string factor = certificate.denominator == 1 ? "" : fmt::format("{} * ", certificate.denominator);
    text += line(factor + std::string(name_of(certificate.quantity)), certificate.value);
  }
  text += fmt::format("  play ends by: {}\n\n", attempt.result.descent.text);
  return text +
         "Each check asks for a position that breaks one step of an induction over unbounded integers, so the\n"
         "claim holds if every answer is `unsat`. A step is left out where it is the same as an earlier one,\n"
         "as the second player's are in an impartial game. `next_x` is `x` after a move.\n"
         "Run this with `cvc5 --incremental FILE` or `z3 FILE`." +
         plain_steps(attempt.obligations);
}

// Checks the facts about products that the other checks take as given.
std::string lemmas_for(const std::string& checks) {
  if (checks.find("(product_facts ") == std::string::npos) return "";
  return "\n; 0. The facts that are asserted of products are true.\n(push 1)\n(declare-const a Int) (declare-const b "
         "Int)\n"
         "(assert (not (product_facts a b (* a b))))\n(check-sat)\n(pop 1)\n";
}

}  // namespace

std::string commented(std::string_view text) {
  std::string lines = "; ";
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    if (byte != '\n') lines += byte < ' ' ? ' ' : text[index];
    if (byte == '\n' && index + 1 < text.size()) lines += "\n; ";
  }
  return lines + "\n";
}

std::string whole_script(std::string_view heading, const std::string& checks, Meaning meaning) {
  return commented(heading) + "(set-logic ALL)\n" + preamble(checks, meaning) + lemmas_for(checks) + checks;
}

std::optional<std::string> export_proof(const ir::Model& model, const Certificate& certificate,
                                        const std::string& claim, Budget& budget) {
  Attempt attempt(model, certificate, budget, Effort::thorough);
  if (attempt.result.status != Status::proved) return std::nullopt;
  std::string checks;
  int count = 0;
  Meaning meaning = Meaning::facts;
  for (const Obligation& obligation : attempt.obligations) {
    if (obligation.goal.is_plain()) continue;
    const std::string& mover = model.rules->players[static_cast<std::size_t>(obligation.side->mover)];
    checks += "\n" + commented(fmt::format("{}. {} to move. {}", ++count, mover, obligation.meaning));
    const Script script = attempt.decider.script_for(obligation.goal);
    meaning = std::max(meaning, script.meaning);
    if (!script.is_checked) {
      checks +=
          commented("Automata on digits decided this step. It may need an induction that a solver does not find.");
    }
    if (script.has_witnesses) checks += commented("Each `(assert (not ...))` denies one rule for choosing the move.");
    checks += fmt::format("(push 1)\n{}(check-sat)\n(pop 1)\n", script.commands);
  }
  return whole_script(heading(attempt, claim), checks, meaning);
}

}  // namespace backsolve::proof
