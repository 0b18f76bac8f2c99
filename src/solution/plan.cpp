// What a plan costs, and the submission that it becomes.
#include "solution/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json_line.hpp"
#include "base/text.hpp"
#include "solver/session.hpp"
#include "write/code/source.hpp"

namespace backsolve {
namespace solution {
namespace {

constexpr Real deepest_recursion = 500'000;  // calls that fit in the stack that a program can ask for
constexpr Real python_slowdown = 40;

// As 3e7, rounded up.
std::string rough(Real count) {
  if (count < 1000) return "1000";
  const int exponent = static_cast<int>(std::log10(count));
  const int digit = static_cast<int>(std::ceil(count / std::pow(Real{10}, exponent)));
  return digit >= 10 ? fmt::format("1e{}", exponent + 1) : fmt::format("{}e{}", digit, exponent);
}

}  // namespace

std::string cost_in_words(const Plan& plan) {
  const std::string cost =
      fmt::format("at most about {} steps{}", rough(plan.steps),
                  plan.table ? ", and " + format_bytes(static_cast<double>(plan.bytes)) + " for the table" : "");
  if (plan.inputs_tried == 0) return cost + ".";
  return fmt::format("{}, on {} of up to {}. No bound is known, so another input may take longer.", cost,
                     counted(plan.inputs_tried, "generated input"),
                     format_bytes(static_cast<double>(plan.longest_input)));
}

void cost_out(Plan& plan, Budget& budget) {
  if (plan.program->recursion > deepest_recursion) {
    throw Unfit{
        fmt::format("a search could go {} moves deep", format_count(static_cast<double>(plan.program->recursion)))};
  }
  Real table_bytes = 0;
  for (const code::Inputs inputs : {code::Inputs::largest_tests, code::Inputs::most_tests}) {
    code::Meter meter(*plan.program, budget, inputs);
    meter.run(*plan.program->main);
    plan.steps = std::max(plan.steps, meter.totals().steps);
    table_bytes = std::max(table_bytes, meter.totals().table_bytes);
    if (std::isinf(meter.totals().exact.magnitude())) throw Unfit{"its numbers have no known bound"};
  }
  plan.bytes += table_bytes;
  require_fit(plan);
}

void require_fit(const Plan& plan) {
  const auto refuse = [](const std::string& amount) { throw Unfit{"it could take " + amount, Unfit::Cause::cost}; };
  if (!(plan.steps <= judge_seconds * code::steps_a_second))
    refuse((plan.steps < 1e300 ? rough(plan.steps) : "any number of") + " steps");
  if (plan.bytes > judge_bytes) refuse(format_bytes(static_cast<double>(plan.bytes)));
}

Submission submission_of(const Plan& plan, Language language, Budget& budget) {
  code::Program program = *plan.program;
  program.remarks.push_back("Cost: " + cost_in_words(plan));
  const Real seconds = plan.steps * python_slowdown / code::steps_a_second;
  if (language == Language::python && plan.table && seconds > 2 * judge_seconds) {
    const std::string warning =
        fmt::format("on the largest inputs CPython may need {:.0f} s; use PyPy, or C++", static_cast<double>(seconds));
    program.remarks.push_back("Warning: " + warning + ".");
    budget.warn(warning);
  }
  if (plan.status == Status::checked) budget.warn("the program rests on a formula that is not proved");
  if (plan.inputs_tried > 0) budget.warn("the program's cost was found on generated inputs, and has no known bound");
  code::Meter meter(program, budget);
  meter.run(*program.main);
  return {(language == Language::cpp ? code::cpp_source : code::python_source)(program, meter),
          language,
          plan.technique,
          plan.status,
          static_cast<double>(plan.steps),
          static_cast<double>(plan.bytes),
          plan.inputs_tried == 0};
}

}  // namespace solution

std::string_view name_of(Language language) { return language == Language::cpp ? "cpp" : "python"; }

std::string_view name_of(Technique technique) {
  switch (technique) {
    case Technique::formula:
      return "formula";
    case Technique::loops:
      return "loops";
    case Technique::memoised_search:
      return "memoised search";
    case Technique::retrograde_analysis:
      return "retrograde analysis";
    case Technique::dijkstra:
      return "dijkstra";
    case Technique::splitting:
      return "splitting";
  }
  throw Error(Fault::usage, "there is no such method");
}

Submission write_submission(Solver& solver, Language language) {
  if (!solver.game().has_contest()) {
    throw Error(Fault::usage, fmt::format("`{}` has no `contest` block", solver.game().name()),
                "add one that says how the input is read, such as `contest { read n: 1..1e9; print winner() }`");
  }
  const solution::Findings findings = solution::investigate(solver, false);
  if (!findings.plan) throw Error(*findings.failure);
  return solution::submission_of(*findings.plan, language, solver.session().budget());
}

std::string to_json(const Submission& submission) {
  const nlohmann::ordered_json json{{"language", name_of(submission.language)},
                                    {"method", name_of(submission.technique)},
                                    {"status", name_of(submission.status)},
                                    {"steps", submission.steps},
                                    {"bytes", submission.bytes},
                                    {"bounded", submission.is_bounded},
                                    {"source", submission.source}};
  return json_line(json);
}

}  // namespace backsolve
