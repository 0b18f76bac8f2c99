// Chooses how a program answers the `contest` block, and builds that program.
#pragma once

#include <memory>
#include <optional>

#include "backsolve/submission.hpp"
#include "formula/scope.hpp"
#include "solution/block.hpp"
#include "solution/subject.hpp"
#include "solution/tables/table.hpp"
#include "write/code/meter.hpp"

namespace backsolve::solution {

// A judge's usual limits.
inline constexpr Real judge_seconds = 2.5;
inline constexpr Real judge_bytes = 256e6;

// Which queries use one table: those with the same parameters, those about the same position, or each its own.
enum class Sharing : std::uint8_t { parameters, position, none };

struct TablePlan {
  Subject subject;
  Space space;
  Entry entry = Entry::winner;
  Sharing sharing = Sharing::none;
  bool is_hashed = false;
  bool keeps_two_rows = false;
};

struct Plan {
  std::unique_ptr<code::Program> program;
  Technique technique = Technique::formula;
  Status status = Status::exact;
  std::optional<TablePlan> table;
  Real steps = 0;
  Real bytes = 0;
  // Where those two come from trials, and are no bounds.
  std::size_t inputs_tried = 0;
  std::size_t longest_input = 0;  // in bytes
};

// These throw Unfit, with what stands in the way.
Plan plan_from_formula(const Problem& problem, const formula::ClosedForm& form);
Plan write_table_program(const Problem& problem, TablePlan table, Technique technique);  // with no cost yet
Plan plan_from_table(const Problem& problem);
// Positions are hashed where a box round them would be larger than that.
Plan plan_by_trial(const Problem& problem, const Game& game, Real largest_box = 1 << 21);
// Fills in bounds on the cost of the program, which must be within a judge's limits.
void cost_out(Plan& plan, Budget& budget);
void require_fit(const Plan& plan);

// The closed form over the starts that the block asks about. With `needs_proof` it does not come from the cache. Its
// scope is those starts even where none is found.
formula::ClosedForm find_contest_formula(Solver& solver, const Problem& problem, Slice::Checks effort,
                                         bool needs_proof);

struct Findings {
  formula::ClosedForm form;
  std::optional<Plan> plan;
  std::optional<Error> failure;     // why there is no plan
  bool has_untrusted_plan = false;  // from a formula that is only checked
};

Findings investigate(Solver& solver, bool needs_proof);

std::string cost_in_words(const Plan& plan);  // a sentence or two
Submission submission_of(const Plan& plan, Language language, Budget& budget);

}  // namespace backsolve::solution
