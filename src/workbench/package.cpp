// A problem setter's package: tests with their answers, and the other files of the Kattis format.
#include <fmt/core.h>

#include <set>

#include "backsolve/submission.hpp"
#include "solver/session.hpp"
#include "workbench/inputs/generator.hpp"
#include "workbench/judge.hpp"
#include "workbench/validator.hpp"

namespace backsolve {
namespace {

constexpr std::string_view metadata = R"(# The problem's name is in its statement.
license: unknown
validation: default
)";

constexpr std::string_view statement = R"(\problemname{A Game}

% Tell the rules here.

\section*{Input}

% Each `read` of the contest block is one line.

\section*{Output}
)";

}  // namespace

void generate_package(Solver& solver, std::uint64_t seed, std::size_t count,
                      const std::function<void(const TestFile&)>& keep, const std::vector<std::string>& solution) {
  workbench::InputGenerator generator(solver);
  workbench::TimeAllowance allowance;
  Budget& budget = solver.session().budget();
  std::optional<workbench::Judge> judge;
  if (!solution.empty()) judge.emplace(StressRequest{solution}, budget);
  std::set<std::size_t> seen;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [kind, ordinal] = workbench::choice_for_seed(seed + i, true);
    const std::string name = fmt::format("{:03}-{}", seed + i, name_of(kind));
    std::optional<std::string> input = generator.make(kind, ordinal, allowance.seconds());
    if (input && !seen.insert(std::hash<std::string>{}(*input)).second) continue;
    auto expected = input ? workbench::expected_output_of(solver, *input, allowance.seconds()) : std::nullopt;
    if (expected) {
      keep({name, std::move(*input), std::move(expected->output)});
    } else if (input && judge) {
      keep({name, *input, judge->output_of_solution(*input)});
    } else {
      budget.warn(
          fmt::format("`{}` is left out: the rules did not answer it within {:g} s", name, allowance.seconds()));
    }
    allowance.note(expected.has_value());
  }
}

std::vector<PackageFile> kattis_files(Solver& solver) {
  std::vector<PackageFile> files{{"problem.yaml", std::string(metadata), true},
                                 {"problem_statement/problem.en.tex", std::string(statement), true}};
  const auto add = [&](const std::string& folder, const std::string& name, const std::function<std::string()>& write) {
    try {
      files.push_back({folder + "/" + name, write()});
    } catch (const Error& error) {
      if (error.fault != Fault::limit) throw;
      solver.session().budget().warn(fmt::format("put a program of your own in {}: {}", folder, error.message));
    }
  };
  add("input_validators", "validate.py",
      [&] { return workbench::validator_for(solver.game(), solver.session().budget()); });
  workbench::InputGenerator generator(solver);
  const auto tests = generator.boundary_tests(false, 0, std::min<std::size_t>(generator.tests_per_input(), 4), 0);
  const std::string sample = tests.empty() ? *generator.make(InputKind::smallest, 0, 0) : generator.join(tests);
  if (auto expected = workbench::expected_output_of(solver, sample, workbench::TimeAllowance().seconds())) {
    files.push_back({"data/sample/000-small.in", sample});
    files.push_back({"data/sample/000-small.ans", std::move(expected->output)});
  }
  add("submissions/accepted", "backsolve.cpp", [&] { return write_submission(solver).source; });
  return files;
}

}  // namespace backsolve
