// Follows the schedule of each job: collects the offers that it awaits, runs its steps, and keeps the tables.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "backsolve/results.hpp"
#include "base/function_ref.hpp"
#include "formula/answer/formula_engine.hpp"
#include "solver/schedule/reduced_engine.hpp"
#include "solver/schedule/schedule.hpp"

namespace backsolve::solver {

struct Task {
  engine::Job job;
  // Puts the job's questions to an engine. It may be cut short, and is then called again.
  FunctionRef<void(engine::Engine&, EngineKind)> work;
  formula::Source formulas;                                    // without an answerer, only a table may do the job
  std::function<std::optional<eval::Position>()> later_start;  // of another task that is sure to follow
  std::optional<std::string> verdict;  // why the job is beyond reach, where that is known already
};

class ScheduleRunner {
 public:
  struct KeptTable {
    Approach approach;
    Quantity quantity;
    engine::Purpose purpose;
    std::unique_ptr<engine::Engine> engine;
    std::uint64_t task = 0;    // that last used it
    bool is_on_trial = false;  // so it has yet to be weighed against the other offers
  };

  ScheduleRunner(EngineKind wanted, bool may_give_up, Budget& budget)
      : wanted_(wanted), may_give_up_(may_give_up), budget_(budget) {}

  void run(const Task& task);
  Explanation explain(const Task& task);

  // Looks in the tables that are kept for the current instance. `source` is told which one had the label.
  std::optional<Label> known(const eval::Position& position, Quantity quantity, const KeptTable*& source);
  const std::vector<KeptTable>& tables() const { return tables_; }
  void forget_tables();
  void begin_job();

 private:
  struct Course;

  Request request_for(const Task& task);
  engine::Offer offer_for(Approach approach, const Task& task);
  KeptTable* table_for(Approach approach, const engine::Job& job);
  KeptTable& start(Approach approach, const Task& task, Offers& offers);
  Course begin(const Task& task);
  bool follow(Course& course, FunctionRef<bool(const Step&)> answers);
  SizeEstimate estimate_size(const Course& course);
  bool take(const Step& step, Course& course);
  void record(const Step& step, bool is_done, std::int64_t spent);
  Error failure(const Course& course);

  EngineKind wanted_;
  bool may_give_up_;
  Budget& budget_;
  std::map<Approach, std::any> memos_;
  ReducedOffers reduced_;
  std::vector<KeptTable> tables_;  // the last that answered comes first
  History history_;
  std::uint64_t task_ = 0;
};

}  // namespace backsolve::solver
