// Puts the sections of an editorial in order.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/json_line.hpp"
#include "base/text.hpp"
#include "lang/parse/lexer.hpp"
#include "solution/editorial/sections.hpp"
#include "solver/session.hpp"

namespace backsolve {
namespace editorial {
namespace {

// The text of the rules, less the `contest` block.
std::string rules_of_play(const lang::Rules& rules) {
  std::string text = rules.source->text;
  if (!rules.contest || rules.contest->empty()) return text;
  const std::size_t inside = rules.contest->front().span.begin;
  const lang::Tokens tokens = lang::tokenise(*rules.source);
  const auto offset_of = [&](const lang::Token& token) {
    return static_cast<std::size_t>(token.text.data() - rules.source->text.data());
  };
  std::size_t start = 0;
  for (auto token = tokens.all.begin(); token != tokens.all.end(); ++token) {
    if (token->text == "contest") start = offset_of(*token);
    const std::size_t end = token->text == "{" ? offset_of(token[token->number]) + 1 : 0;
    if (end > inside) return text.erase(start, end - start);
  }
  return text;
}

void write_program(Writing& writing, const solution::Findings& findings, const std::optional<Submission>& submission) {
  if (!writing.rules.contest) return;
  writing.page.heading("Program");
  if (!submission) {
    const bool is_untrusted = writing.form.evidence.status == Status::checked && findings.has_untrusted_plan;
    return writing.page.paragraph(
        is_untrusted ? "None is given, since the formula is not proved. `--trust-checked` writes one from it."
                     : "None is known that fits the limits of the input.");
  }
  const solution::Plan& plan = *findings.plan;
  writing.page.paragraph(
      (plan.table ? "It takes " : "It evaluates the formula for each query. With the reading, that takes ") +
      cost_in_words(plan));
  writing.page.code(submission->source, name_of(submission->language));
}

}  // namespace
}  // namespace editorial

Editorial write_editorial(Solver& solver, Language language) {
  using namespace editorial;
  const solution::Findings findings = solution::investigate(solver, true);
  if (!findings.plan && !findings.form.is_found()) throw Error(*findings.failure);
  Budget& budget = solver.session().budget();
  const std::optional<Submission> submission =
      findings.plan ? std::optional(submission_of(*findings.plan, language, budget)) : std::nullopt;
  const bool has_table = findings.plan && findings.plan->table;
  Writing writing{solver, *solver.game().rules(), {solver.game().rules(), budget}, findings.form};
  writing.page.heading(plain(std::filesystem::path(solver.game().name()).stem().string()), 1);
  writing.page.code(rules_of_play(writing.rules));
  writing.page.heading("Answer");
  if (has_table) {
    writing.page.paragraph(
        findings.form.evidence.status == Status::proved
            ? "A table of positions answers the input within its limits. There is also a closed form."
        : findings.plan->inputs_tried > 0
            ? "No closed form was proved. On the inputs that were tried, play reaches few enough positions to solve "
              "them all."
            : "No closed form was proved, but the limits are small enough for a table of positions.");
  }
  if (findings.form.is_found()) write_answer(writing);
  write_pattern(writing);
  if (has_table) {
    write_method(writing, *findings.plan);
    write_example(writing, findings.plan->table->entry == solution::Entry::grundy && !writing.rules.no_grundy);
  } else {
    write_strategy(writing);
    write_proof(writing);
  }
  write_program(writing, findings, submission);
  return {writing.page.text(), has_table ? Status::exact : findings.form.evidence.status};
}

std::string to_json(const Editorial& editorial) {
  const nlohmann::ordered_json json{{"status", name_of(editorial.status)}, {"markdown", editorial.markdown}};
  return json_line(json);
}

}  // namespace backsolve
