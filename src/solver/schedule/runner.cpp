#include "solver/schedule/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "base/effort.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "engines/graph/graph.hpp"
#include "engines/heaps/heaps.hpp"
#include "engines/search/search.hpp"
#include "engines/sweep/sweep.hpp"
#include "eval/value_domain.hpp"
#include "jit/jit.hpp"
#include "solver/schedule/item_sums.hpp"
#include "solver/schedule/sizes.hpp"

namespace backsolve::solver {
namespace {

constexpr double hopeless_seconds = 30 * 24 * 3600;
constexpr std::size_t least_large_value = 1 << 18;
constexpr std::size_t most_tables = 64;  // packed keys need one for each length of a list

bool is_formula(Approach approach) { return engine_of(approach) == EngineKind::formula; }

// As if every row were like the first.
std::size_t rough_size_of(const Value& value) {
  if (!value.is_list() || value.size() == 0) return 1;
  return value.size() * (value.holds_lists() ? rough_size_of(value.list_at(0)) : 1);
}

std::string size_of(const engine::Plan& plan) { return describe_size(plan.positions, plan.bytes, plan.seconds); }

Error too_large(const engine::Plan& plan, const Budget& budget) {
  const bool is_memory = plan.bytes.value_or(0) > static_cast<double>(budget.memory_limit());
  const std::optional<double> timeout = budget.limits().timeout;
  const std::string limit = is_memory
                                ? "the memory limit of " + format_bytes(static_cast<double>(budget.memory_limit()))
                            : timeout ? fmt::format("the time limit of {:g} s", *timeout)
                                      : "a month of work";
  std::string help = "ask about a smaller position; without --engine, others are tried";
  if (plan.bytes.value_or(0) <= static_cast<double>(usable_memory()) && plan.seconds.value_or(0) <= hopeless_seconds) {
    help = fmt::format("raise {}, or {}", is_memory ? "--memory" : "--timeout", help);
  }
  return {Fault::limit, fmt::format("the job is too large for {}: {}", limit, size_of(plan)), help};
}

}  // namespace

// How far one task has come.
struct ScheduleRunner::Course {
  const Task& task;
  Request request;
  History history;  // as it was before the task, so that the steps taken so far stay the schedule's first
  Offers offers;
  Schedule schedule;

  std::optional<Error> limit;  // the last that a table reached
  std::set<Approach> at_limit;
  std::optional<std::string> no_formula;

  const engine::Plan& excessive() const { return std::get<engine::Plan>(offers.at(schedule.excessive.value())); }
};

void ScheduleRunner::forget_tables() {
  tables_.clear();
  history_.earlier_trials += std::exchange(history_.trials, 0);
}

void ScheduleRunner::begin_job() {
  history_.tables = history_.failed_formula = history_.earlier_trials = history_.longest_trial = 0;
  history_.failed_trials = 0;
}

std::optional<Label> ScheduleRunner::known(const eval::Position& position, Quantity quantity,
                                           const KeptTable*& source) {
  for (auto table = tables_.begin(); table != tables_.end(); ++table) {
    if (table->quantity != quantity) continue;
    if (const std::optional<Label> label = table->engine->known(position)) {
      std::rotate(tables_.begin(), table, table + 1);
      source = tables_.data();
      return Label{label->winner, label->number};
    }
  }
  return std::nullopt;
}

// One that an earlier step started goes on from where it was.
ScheduleRunner::KeptTable* ScheduleRunner::table_for(Approach approach, const engine::Job& job) {
  for (KeptTable& table : tables_) {
    if (table.approach != approach || table.quantity != job.quantity || table.purpose != job.purpose) continue;
    if (table.task == task_) return &table;
    const bool can_grow = job.purpose == engine::Purpose::many && !job.box;
    if (can_grow && std::isfinite(table.engine->estimate(job.starts).value_or(0))) return &table;
  }
  return nullptr;
}

Request ScheduleRunner::request_for(const Task& task) {
  const engine::Job& job = task.job;
  const std::optional<double> timeout = budget_.limits().timeout;
  Request request{.wanted = wanted_,
                  .is_shared = !job.store.empty() || job.world != nullptr,
                  .is_census = job.purpose == engine::Purpose::census,
                  .from_contest = task.formulas.from_contest,
                  .needs_interpreter = eval::working_domain(*job.instance->rules, job.quantity) == eval::endless_scores,
                  .most_bytes = static_cast<double>(budget_.memory_limit()),
                  .most_seconds = timeout ? 8 * *timeout + 1 : hopeless_seconds,
                  .may_give_up = may_give_up_ && !job.box,
                  .is_given_up = task.verdict.has_value()};
  const auto is_large = [](const Value& value) { return rough_size_of(value) >= least_large_value; };
  request.is_large = std::ranges::any_of(job.instance->fixed, is_large) ||
                     (!job.starts.empty() && std::ranges::any_of(job.starts.front().state, is_large));
  for (const Approach approach : {Approach::heaps, Approach::packed_search, Approach::variable_length_search}) {
    const KeptTable* table = request.continuing ? nullptr : table_for(approach, job);
    if (table != nullptr && !table->is_on_trial && !table->engine->estimate(job.starts)) request.continuing = approach;
  }
  if (request.is_census && has_few_positions(*job.instance)) request.may_give_up = false;
  const lang::Rules& rules = *job.instance->rules;
  if (rules.first_local == rules.first_state + 1 && rules.variables[rules.first_state].shape.depth > 0) {
    request.by_items = rules.is_misere ? Approach::misere : Approach::partisan;
  }
  return request;
}

engine::Offer ScheduleRunner::offer_for(Approach approach, const Task& task) {
  if (const KeptTable* table = table_for(approach, task.job)) {
    return engine::Plan{.seconds = task.job.box ? std::nullopt : table->engine->estimate(task.job.starts)};
  }
  engine::Job job = task.job;
  job.memo = &memos_[approach];
  switch (approach) {
    case Approach::interpreter:
      // Where it is asked for by name, it is the twin of all the rest.
      if (wanted_ == EngineKind::interpreter) return graph::offer(job);
      return reduced_.offer(graph::offer, reduce::Consumer::interpreter, job);
    case Approach::heaps:
      return reduced_.offer([](const engine::Job& it) { return heaps::offer(it); }, reduce::Consumer::heaps, job);
    case Approach::sweep:
      return reduced_.offer([](const engine::Job& it) { return sweep::offer(it); }, reduce::Consumer::sweep, job);
    case Approach::variable_length_search:
      return reduced_.offer(search::variable_length_offer, reduce::Consumer::search, job);
    case Approach::packed_search: {
      engine::Offer offer = reduced_.offer(search::packed_offer, reduce::Consumer::search, job);
      const auto* plan = std::get_if<engine::Plan>(&offer);
      history_.variable_length = 0;
      history_.last_setup = steps_in(plan != nullptr ? plan->setup_seconds : 1).count;
      ++history_.packed_offers;
      return offer;
    }
    case Approach::partisan:
      return reduced_.offer([](const engine::Job& it) { return item_sums_offer(it, EngineKind::partisan); },
                            reduce::Consumer::heaps, job);
    case Approach::misere:
      return reduced_.offer([](const engine::Job& it) { return item_sums_offer(it, EngineKind::misere); },
                            reduce::Consumer::heaps, job);
    case Approach::cached_formula:
      return formula::offer(job, task.formulas, formula::Origin::cache);
    case Approach::new_formula:
      return formula::offer(job, task.formulas, formula::Origin::search);
  }
  __builtin_unreachable();
}

ScheduleRunner::KeptTable& ScheduleRunner::start(Approach approach, const Task& task, Offers& offers) {
  const auto found = offers.find(approach);
  const bool can_start = found != offers.end() && std::get<engine::Plan>(found->second).start;
  const engine::Offer offer = can_start ? found->second : offer_for(approach, task);
  if (const auto* refusal = std::get_if<engine::Refusal>(&offer)) throw engine::Refusal(*refusal);
  const auto& plan = std::get<engine::Plan>(offer);
  if (approach != Approach::interpreter && !is_formula(approach)) {
    const bool is_quick = plan.seconds && *plan.seconds <= quick_seconds;
    if (!is_quick && !jit::available()) {
      budget_.warn("LLVM is missing, so the rules are not compiled and this job is slower");
    }
    if (!is_quick && approach != Approach::variable_length_search) {
      ++history_.costly_starts;
      history_.trials = 0;
    }
  }
  std::erase_if(tables_, [&](const KeptTable& table) {
    const bool is_for_other_lengths =
        approach == Approach::packed_search && table.approach == approach && table.engine->estimate(task.job.starts);
    return table.approach == approach && table.quantity == task.job.quantity && !is_for_other_lengths;
  });
  if (tables_.size() >= most_tables) tables_.pop_back();
  return *tables_.insert(tables_.begin(), {approach, task.job.quantity, task.job.purpose, plan.start()});
}

void ScheduleRunner::record(const Step& step, bool is_done, std::int64_t spent) {
  if (step.approach == Approach::new_formula && !is_done) {
    history_.failed_formula = std::max(history_.failed_formula, step.effort->count);
  }
  if (is_formula(step.approach)) return;
  history_.tables += spent;
  if (step.is_trial) {
    history_.trials += spent;
    if (!is_done || step.effort->count <= first_try.count) return;
    history_.longest_trial = std::max({history_.longest_trial, spent, first_try.count});
    history_.failed_trials = 0;
    return;
  }
  if (step.approach == Approach::variable_length_search) history_.variable_length += spent;
  if (!is_done || step.approach == Approach::interpreter) return;
  history_.last_answer = step.approach;
  history_.longest_trial = 0;
  ++history_.failed_trials;
}

bool ScheduleRunner::take(const Step& step, Course& course) {
  const Task& task = course.task;
  if (course.at_limit.contains(step.approach)) return false;
  const auto is_in_use = [&](const KeptTable& table) { return table.task == task_ && table.approach == step.approach; };
  if (!step.effort && !is_formula(step.approach)) {
    // The tries that failed would hold memory that this step may need.
    std::erase_if(tables_, [&](const KeptTable& table) { return table.task == task_ && !is_in_use(table); });
  }
  if (step.approach == Approach::new_formula) {
    course.no_formula = fmt::format("none was found in about {:.2g} s of work",
                                    std::clamp(budget_.seconds_left(), 0.0, seconds_in(*step.effort)));
  }
  const std::int64_t began = budget_.steps_spent();
  SliceEnd end;
  try {
    end = work_in_slice(budget_, step.effort.value_or(Slice::Checks::unlimited()), [&] {
      KeptTable* table = table_for(step.approach, task.job);
      if (table == nullptr) table = &start(step.approach, task, course.offers);
      table->task = task_;
      table->is_on_trial = step.is_trial;
      task.work(*table->engine, engine_of(step.approach));
    });
  } catch (const engine::Refusal& refusal) {
    if (step.approach == Approach::new_formula) course.no_formula = refusal.reason;
    if (!is_formula(step.approach)) course.limit = Error(Fault::limit, refusal.reason, "ask about a smaller position");
  } catch (const Error& error) {
    std::erase_if(tables_, is_in_use);
    if (step.approach != Approach::interpreter || !step.effort || !search::may_avoid(error, task.job)) throw;
    course.at_limit.insert(step.approach);
  }
  record(step, end.is_done, budget_.steps_spent() - began);
  // Formulas outlast the parameters, so the answerer keeps them.
  if (end.limit || is_formula(step.approach)) std::erase_if(tables_, is_in_use);
  if (end.limit && !is_formula(step.approach)) {
    course.limit = std::move(end.limit);
    course.at_limit.insert(step.approach);
  }
  if (!end.is_done) budget_.check();
  return end.is_done;
}

Error ScheduleRunner::failure(const Course& course) {
  if (course.schedule.gives_up) {
    Error error = beyond_reach(course.task.verdict ? *course.task.verdict : course.request.size->describe());
    for (const Fact& note : reduced_.notes(course.task.job)) error.notes.push_back(note.topic + ": " + note.text);
    return error;
  }
  if (course.limit) return *course.limit;
  if (course.schedule.excessive) return too_large(course.excessive(), budget_);
  const auto* refusal = course.offers.empty() ? nullptr : std::get_if<engine::Refusal>(&course.offers.begin()->second);
  return {refusal != nullptr ? Fault::usage : Fault::limit,
          fmt::format("the {} engine cannot do this job: {}", name_of(wanted_),
                      refusal != nullptr ? refusal->reason : course.no_formula.value_or("")),
          "leave out --engine, and backsolve chooses one that can"};
}

ScheduleRunner::Course ScheduleRunner::begin(const Task& task) {
  ++task_;
  return {task, request_for(task), history_};
}

SizeEstimate ScheduleRunner::estimate_size(const Course& course) {
  const SizeEstimate own = reduced_.estimate_size(course.task.job);
  const std::optional<eval::Position> start =
      !own.is_hopeless(false) && course.task.later_start ? course.task.later_start() : std::nullopt;
  if (!start) return own;
  engine::Job job = course.task.job;
  job.starts = {*start};
  SizeEstimate later = reduced_.estimate_size(job);
  later.is_of_later_question = true;
  return later.is_hopeless(false) ? later : own;
}

// Finds what the schedule awaits, and passes each step on, until one answers.
bool ScheduleRunner::follow(Course& course, FunctionRef<bool(const Step&)> answers) {
  for (std::size_t taken = 0;;) {
    const Schedule& schedule = course.schedule = schedule_for(course.request, course.offers, course.history);
    for (; taken < schedule.steps.size(); ++taken) {
      if (answers(schedule.steps[taken])) return true;
    }
    if (schedule.awaited) {
      course.offers.emplace(*schedule.awaited, offer_for(*schedule.awaited, course.task));
    } else if (schedule.awaits_size) {
      course.request.size = estimate_size(course);
    } else {
      return false;
    }
  }
}

void ScheduleRunner::run(const Task& task) {
  Course course = begin(task);
  // An engine that was started for one question is of no use for the next.
  const auto tidy = [&] {
    if (task.job.purpose != engine::Purpose::many) forget_tables();
  };
  try {
    if (!follow(course, [&](const Step& step) { return take(step, course); })) throw failure(course);
  } catch (Error& error) {
    tidy();
    if (error.fault != Fault::limit || wanted_ != EngineKind::automatic) throw;
    if (course.schedule.excessive) error.notes.push_back("a whole table would be " + size_of(course.excessive()));
    if (course.no_formula) error.notes.push_back("no formula can answer: " + *course.no_formula);
    throw;
  } catch (...) {
    tidy();
    throw;
  }
  tidy();
}

Explanation ScheduleRunner::explain(const Task& task) {
  Course course = begin(task);
  Explanation explanation{.engine = wanted_, .reason = "it was asked for", .facts = reduced_.notes(task.job)};
  for (const Approach approach : {Approach::interpreter, Approach::heaps, Approach::sweep, Approach::packed_search}) {
    engine::Offer offer = course.offers[approach] = offer_for(approach, task);
    if (approach == Approach::packed_search && offer.index() != 0)
      offer = offer_for(Approach::variable_length_search, task);
    if (const auto* plan = std::get_if<engine::Plan>(&offer)) {
      explanation.candidates.push_back(
          {engine_of(approach), "", plan->seconds, plan->positions, plan->bytes, plan->facts});
    } else {
      explanation.candidates.push_back({engine_of(approach), std::get<engine::Refusal>(offer).reason});
    }
  }
  history_ = course.history;
  // Only a step that takes no time is taken.
  std::optional<Step> expected;
  const bool is_answered = follow(course, [&](const Step& step) {
    explanation.steps.push_back(step.explained());
    expected = step;
    const bool is_instant =
        step.approach == Approach::cached_formula || (step.effort && step.effort->count <= first_try.count);
    return is_instant && take(step, course);
  });
  if (course.request.size) explanation.facts.push_back({"size", course.request.size->describe()});
  if (!is_answered) expected = course.schedule.expected;
  if (course.schedule.gives_up) explanation.facts.push_back({"reach", "without a formula, the job is given up"});
  if (expected) {
    explanation.engine = engine_of(expected->approach);
    explanation.reason = expected->reason;
  }
  if (task.job.purpose != engine::Purpose::many) forget_tables();
  return explanation;
}

}  // namespace backsolve::solver
