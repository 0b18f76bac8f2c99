// Gives each job to the engine that costs least. Where only trying tells the cost, it tries for a while that is in
// proportion to the best alternative.
#pragma once

#include <any>
#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "backsolve/results.hpp"
#include "base/function_ref.hpp"
#include "engine/engine.hpp"
#include "solver/windows.hpp"

namespace backsolve::solver {

// A job, with the ways to do it. Either may be cut short by SliceOver, and is then done again from the start.
struct Task {
  engine::Job job;
  FunctionRef<void(engine::Engine&, EngineKind)> by_table;
  // Does the job by formula and gives nothing, or says why not. It may search only if told to.
  FunctionRef<std::optional<engine::Refusal>(bool search)> by_formula;
  bool from_contest = false;
};

// The `by_formula` of a job that only a table may do.
inline constexpr auto never_by_formula = [](bool /*search*/) {
  return std::optional(engine::Refusal{"this job needs a table"});
};

class Chooser {
 public:
  struct Table {
    EngineKind kind;
    Quantity quantity;
    std::unique_ptr<engine::Engine> engine;
  };

  Chooser(EngineKind wanted, Budget& budget) : wanted_(wanted), budget_(budget) {}

  void run(const Task& task);
  Explanation explain(const engine::Job& job, bool has_formula);

  // Looks in the tables that are kept for the current instance. `source` is told which one had the label.
  std::optional<Label> known(const eval::Position& position, Quantity quantity, const Table** source = nullptr);
  const std::vector<Table>& tables() const { return tables_; }
  void forget_tables();
  void begin_job();

 private:
  struct Bid;
  struct Bids;

  Bid bid(EngineKind kind, const engine::Job& job);
  Bids gather(const engine::Job& job);
  bool is_feasible(const Bid& bid) const;
  Error too_large(const Bid& bid) const;

  void run_named(const Task& task);
  void run_cheapest(const Task& task);
  void run_costly(const Task& task, const Bids& bids);
  void perform(const Task& task, const Bid& bid);
  template <typename Length>
  bool attempt(Length length, FunctionRef<void()> work);
  bool try_interpreter(const Task& task, Slice::Checks checks);
  bool try_table(const Task& task, const Bid& bid, double seconds);
  bool try_unrivalled(const Task& task);
  bool try_formula(const Task& task, double seconds);
  Table* kept(EngineKind kind, Quantity quantity);
  void drop(EngineKind kind, Quantity quantity);

  EngineKind wanted_;
  Budget& budget_;
  std::array<std::any, static_cast<std::size_t>(EngineKind::formula)> memos_;  // for each engine that makes tables
  Windows windows_;
  std::vector<Table> tables_;
  std::optional<EngineKind> unrivalled_;  // it did an earlier task on the current instance, for which none had a price
  bool interpreter_gave_up_ = false;      // on the current instance
  double interpreter_seconds_ = 0;        // on the current instance
  double table_seconds_ = 0;              // in this job
  double formula_seconds_ = 0;            // the longest search for a formula that has failed in this job
  std::optional<EngineKind> started_;     // by an earlier try at this task
  std::optional<Error> limit_reached_;
  std::optional<engine::Refusal> no_formula_;
};

}  // namespace backsolve::solver
