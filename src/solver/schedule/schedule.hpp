// Decides which engines try a job, in what order and for how many steps. It is a pure function of the offers and of
// earlier effort, and reads no clock, so a job takes the same course under any load.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "backsolve/results.hpp"
#include "engines/engine.hpp"
#include "solver/schedule/size_probe.hpp"

namespace backsolve::solver {

// An engine, or one of two ways to run it.
enum class Approach : std::uint8_t {
  interpreter,
  heaps,
  sweep,
  variable_length_search,  // compiled once for the game
  packed_search,           // faster, but compiled for each choice of parameters and lengths
  cached_formula,
  new_formula,
  partisan,  // for an outcome, these two take a list as the sum of its items
  misere,
};

EngineKind engine_of(Approach approach);

struct Request {
  EngineKind wanted = EngineKind::automatic;
  bool is_shared = false;  // with a store or other ranks, so one engine does all of it
  bool is_census = false;
  bool from_contest = false;
  bool needs_interpreter = false;  // no other engine has the value domain
  double most_bytes = 0;
  double most_seconds = 0;
  std::optional<Approach> continuing;  // its kept table can take the job, at a cost that only trying tells
  std::optional<Approach> by_items;    // where the position is a list, which may be a partisan or misère sum
  bool is_large = false;               // a parameter or a variable of the start is
  bool may_give_up = false;            // where the job is clearly beyond reach
  bool is_given_up = false;            // the job as a whole is beyond reach, and only a formula can help
  std::optional<SizeEstimate> size;    // once the schedule has asked for it
};

// Effort so far, in steps.
struct History {
  std::int64_t tables = 0;           // in this job
  std::int64_t failed_formula = 0;   // the longest search for a formula that has failed in this job
  std::int64_t trials = 0;           // since the parameters changed or a costly table was started
  std::int64_t earlier_trials = 0;   // in this job, under earlier parameters
  std::int64_t longest_trial = 0;    // that answered, since an engine last did so outside a trial
  unsigned failed_trials = 0;        // questions in a row that needed more than a trial
  std::int64_t variable_length = 0;  // since packed keys were last offered
  std::int64_t last_setup = 0;       // what that offer would cost to start, or a second's worth for a refusal
  unsigned packed_offers = 0;
  std::optional<Approach> last_answer;
  unsigned costly_starts = 0;  // of engines that took more than a moment
};

struct Step {
  Approach approach = Approach::interpreter;
  std::optional<Slice::Checks> effort;  // nothing: until it ends or meets a limit
  std::string_view reason;
  bool is_trial = false;  // by an engine that needs no compiling for these parameters, in case that is enough

  Explanation::Step explained() const;
};

using Offers = std::map<Approach, engine::Offer>;

struct Schedule {
  std::vector<Step> steps;  // the first that answers ends the job
  // The steps go on once this offer is known. Offers cost a pass over the rules, so each is asked for only when needed.
  std::optional<Approach> awaited;
  bool awaits_size = false;           // likewise
  bool gives_up = false;              // after the last step
  std::optional<Step> expected;       // to answer, where the short tries fail
  std::optional<Approach> excessive;  // its estimate is beyond the limits
};

// With more offers, the steps begin as they did with fewer.
Schedule schedule_for(const Request& request, const Offers& offers, const History& history);

// For the canonical form of a position whose greatest integer has that magnitude. Only one engine has a table for it.
std::vector<Step> schedule_for_form(std::uint64_t magnitude);

// What the interpreter gets before any offer is made. It is about what the offers cost.
inline constexpr Slice::Checks first_try{6};

// A table that takes no longer is not weighed against anything.
inline constexpr double quick_seconds = 0.02;

inline constexpr double formula_limit_seconds = 60;

}  // namespace backsolve::solver
