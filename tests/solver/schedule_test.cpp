#include "solver/schedule/schedule.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

namespace backsolve::solver {
namespace {

using enum Approach;

constexpr Request lone_job{.most_bytes = 1e9, .most_seconds = 1e6};

Offers offers_with(Approach approach, engine::Offer offer) {
  Offers offers{{interpreter, engine::Plan{}},
                {heaps, engine::Refusal{}},
                {sweep, engine::Refusal{}},
                {packed_search, engine::Plan{.setup_seconds = 0.03}},
                {new_formula, engine::Plan{}}};
  offers[approach] = std::move(offer);
  return offers;
}

Offers sweep_of(double seconds) { return offers_with(sweep, engine::Plan{.seconds = seconds}); }

// Each step's approach, with its steps if they are limited.
std::string course(const std::vector<Step>& steps) {
  constexpr std::array names{"interpreter", "heaps", "sweep", "variable", "packed", "cache", "formula", "partisan"};
  std::string text;
  for (const Step& step : steps) {
    text += fmt::format("{}{}", text.empty() ? "" : " ", names.at(static_cast<std::size_t>(step.approach)));
    if (step.effort) text += fmt::format(":{}", step.effort->count);
  }
  return text;
}

std::string course(const Request& request, const Offers& offers, const History& history = {}) {
  return course(schedule_for(request, offers, history).steps);
}

TEST(Schedule, TriesTheInterpreterBeforeItAsksForAnyOffer) {
  EXPECT_EQ(course(lone_job, {}), "interpreter:6");
  EXPECT_EQ(schedule_for(lone_job, {}, {}).awaited, heaps);
}

TEST(Schedule, WeighsACostlierTableAgainstMore) {
  EXPECT_EQ(course(lone_job, sweep_of(0.01)), "interpreter:6 sweep");
  EXPECT_EQ(course(lone_job, sweep_of(0.1)), "interpreter:6 cache sweep");
  EXPECT_EQ(course(lone_job, sweep_of(0.5)), "interpreter:6 cache interpreter:500 sweep");
  EXPECT_EQ(course(lone_job, sweep_of(4)), "interpreter:6 cache interpreter:500 packed:2500 formula:20000 sweep");
}

TEST(Schedule, ExpectsAFormulaWhereTheTableIsTooLarge) {
  const Schedule schedule = schedule_for(lone_job, offers_with(sweep, engine::Plan{.seconds = 1, .bytes = 1e12}), {});
  EXPECT_EQ(schedule.excessive, sweep);
  EXPECT_EQ(schedule.expected.value_or(Step{}).approach, new_formula);
  EXPECT_EQ(schedule.steps.back().approach, packed_search);
}

TEST(Schedule, GivesHeapsWithNoEstimateASecondBeforeAFormula) {
  Offers offers = sweep_of(1e9);
  offers[heaps] = engine::Plan{};
  EXPECT_EQ(course(lone_job, offers), "interpreter:6 cache interpreter:500 heaps:10000 formula:600000 heaps");
}

TEST(Schedule, GivesUpOnlyAfterAFormulaAndOnlyWhereTheSizeIsHopeless) {
  Request request = lone_job;
  request.may_give_up = true;
  const Offers offers = offers_with(sweep, engine::Refusal{});
  EXPECT_TRUE(schedule_for(request, offers, {}).awaits_size);
  request.size = {.digits = 30};
  EXPECT_EQ(course(request, offers), "interpreter:6 cache interpreter:500 packed:10000 formula:140000");
  EXPECT_TRUE(schedule_for(request, offers, {}).gives_up);
  for (const SizeEstimate& size : {SizeEstimate{.digits = 20}, SizeEstimate{.digits = 30, .playouts_meet = true}}) {
    request.size = size;
    EXPECT_EQ(course(request, offers), course(lone_job, offers));
  }
}

TEST(Schedule, GivesUpATableOfDaysButNotOneOfHours) {
  Request request = lone_job;
  request.may_give_up = true;
  request.size = {.is_deep = true};
  EXPECT_FALSE(schedule_for(request, sweep_of(36'000), {}).gives_up);
  EXPECT_TRUE(schedule_for(request, sweep_of(360'000), {}).gives_up);
  EXPECT_EQ(schedule_for(request, sweep_of(360'000), {}).excessive, sweep);
}

TEST(Schedule, StartsNoCompilationThatIsLongerThanItsShare) {
  Request request = lone_job;
  request.from_contest = true;
  EXPECT_EQ(course(request, offers_with(packed_search, engine::Plan{.setup_seconds = 5})),
            "interpreter:6 cache interpreter:500 variable:10000 formula:600000 packed");
}

TEST(Schedule, GivesASharedJobToOneEngine) {
  Request shared = lone_job;
  shared.is_shared = true;
  EXPECT_EQ(course(shared, sweep_of(100), {.tables = 1'000'000}), "sweep");
  EXPECT_EQ(course(shared, offers_with(packed_search, engine::Plan{.setup_seconds = 5})), "packed");
  EXPECT_EQ(course(shared, offers_with(packed_search, engine::Refusal{})), "variable");
}

TEST(Schedule, AvoidsCompilingForEachQuestion) {
  EXPECT_EQ(course(lone_job, sweep_of(0.1), {.costly_starts = 1}), "interpreter:6 cache interpreter:500 sweep");
  EXPECT_EQ(course(lone_job, {}, {.last_setup = 150, .last_answer = variable_length_search}),
            "interpreter:6 variable:150");
  Request search = lone_job;
  search.wanted = EngineKind::search;
  EXPECT_EQ(course(search, {}, {.last_setup = 150, .packed_offers = 2}), "variable:150");
  EXPECT_EQ(course(search, sweep_of(1), {.variable_length = 150, .last_setup = 150, .packed_offers = 2}), "packed");
}

TEST(Schedule, LeavesTheInterpreterOnceItHasCostAsMuchAsCompiling) {
  EXPECT_EQ(course(lone_job, sweep_of(0.5), {.trials = 2000}), "cache sweep");
}

TEST(Schedule, AsksForNoOfferUntilATrialHasHadTwiceWhatAnsweredBefore) {
  EXPECT_EQ(course(lone_job, {}, {.longest_trial = 40}), "interpreter:6 interpreter:80");
  EXPECT_EQ(course(lone_job, sweep_of(0.5), {.longest_trial = 40}),
            "interpreter:6 interpreter:80 cache interpreter:420 sweep");
  EXPECT_EQ(course(lone_job, sweep_of(0.5), {.longest_trial = 400}), "interpreter:6 interpreter:500 cache sweep");
}

TEST(Schedule, ShortensTrialsThatKeepFailing) {
  EXPECT_EQ(course(lone_job, sweep_of(0.5), {.failed_trials = 1}), "interpreter:6 cache interpreter:250 sweep");
  EXPECT_EQ(course(lone_job, sweep_of(0.5), {.failed_trials = 99}), "interpreter:6 cache interpreter:31 sweep");
}

TEST(Schedule, CompilesOnceForTrialsUnderManyParameters) {
  Offers offers = sweep_of(0.5);
  offers[variable_length_search] = engine::Plan{};
  EXPECT_EQ(course(lone_job, offers, {.earlier_trials = 2000}), "interpreter:6 cache variable:500 sweep");
  EXPECT_EQ(course(lone_job, offers, {.trials = 2000, .earlier_trials = 2000}), "cache sweep");
  offers[variable_length_search] = engine::Refusal{};
  EXPECT_EQ(course(lone_job, offers, {.earlier_trials = 2000}), "interpreter:6 cache interpreter:500 sweep");
}

TEST(Schedule, SeeksAFormulaAgainOnlyWithMuchMoreEffort) {
  EXPECT_EQ(course(lone_job, sweep_of(0.01), {.tables = 20'000}), "formula:40000 interpreter:6 sweep");
  EXPECT_EQ(course(lone_job, sweep_of(0.01), {.tables = 40'000, .failed_formula = 40'000}), "interpreter:6 sweep");
}

TEST(Schedule, SeeksAFormulaForACanonicalFormOnlyAtLargeNumbers) {
  EXPECT_EQ(course(schedule_for_form(100)), "partisan");
  EXPECT_EQ(course(schedule_for_form(101)), "partisan:3000 cache formula:80000 partisan");
  EXPECT_EQ(course(schedule_for_form(1'000'001)), "cache formula:80000 partisan");
}

TEST(Schedule, KeepsItsFirstStepsAsOffersArrive) {
  for (const double seconds : {0.01, 0.1, 0.5, 4.0, 100.0, 1e9}) {
    const Offers all = sweep_of(seconds);
    Offers offers;
    while (const std::optional<Approach> awaited = schedule_for(lone_job, offers, {}).awaited) {
      EXPECT_TRUE(course(lone_job, all).starts_with(course(lone_job, offers))) << seconds;
      offers[*awaited] = all.at(*awaited);
    }
    EXPECT_EQ(course(lone_job, offers), course(lone_job, all));
  }
}

}  // namespace
}  // namespace backsolve::solver
