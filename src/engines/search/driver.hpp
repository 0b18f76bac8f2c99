// Drives the search of one game with one kind of key: chooses among alpha-beta, breadth first, tiers and a dense
// table, and restarts them.
#pragma once

#include "engines/engine.hpp"
#include "engines/search/alpha_beta.hpp"
#include "engines/search/archive.hpp"
#include "engines/search/job_needs.hpp"
#include "ir/model.hpp"

namespace backsolve::search {

class SearchDriver {
 public:
  // For the positions that have the model's shape; with no model, for any.
  SearchDriver(const engine::Job& job, std::shared_ptr<const ir::Model> model);
  ~SearchDriver();

  bool accepts(const eval::Position& position) const;

  std::vector<Label> label(std::span<const eval::Position> positions);
  // For a position and then its successors. Labels it and a best one, and any others that cost no more work.
  std::vector<std::optional<Label>> label_best(std::span<const eval::Position> family);
  std::optional<Label> known(const eval::Position& position);
  engine::Census count(const eval::Position& start);
  void list(const eval::Position& start, engine::PositionVisitor visit);
  std::vector<Fact> facts(const eval::Position& start);

 private:
  struct Keyed;
  struct Question;
  struct Pending;

  void adopt_stored_table();
  store::TableFiles stored_table() const;
  void rebuild(unsigned words);
  void with_retries(FunctionRef<void()> work);
  void recover_from(RestartReason restart);
  bool recover_from(const Error& error);
  bool goes_depth_first() const;

  Question ask(std::span<const eval::Position> positions);
  std::optional<Int> recall(const Word* key);
  std::vector<std::optional<Label>> labels_of(const Question& question,
                                              std::span<const eval::Position> positions) const;
  bool has_best_move(const Question& family);
  void run_searches(Question& question);
  void run_breadth_first(Question& question);
  void run_alpha_beta(Question& question);
  std::vector<Word> starts_of(const Question& question);
  void run_tiers(Question& question);
  bool suits_dense(const Measure& measure, bool is_last_resort) const;
  bool run_dense(Question& question, const std::vector<Word>& starts, bool is_last_resort);
  bool run_dense_in_memory(Question& question, const std::vector<Word>& starts, const DenseOptions& options);
  bool store_dense(const std::vector<Word>& starts, DenseOptions options);
  void run_in_memory(Question& question, std::vector<Word> starts);
  void run_on_disk(Question& question, const std::vector<Word>& starts);
  [[noreturn]] void show_cycle(const Question& question);

  engine::Job job_;
  const lang::Rules& rules_;
  Budget& budget_;
  std::shared_ptr<const ir::Model> model_;
  KernelOptions options_;
  ValueEncoding encoding_;
  cluster::World alone_;
  cluster::World& world_;
  bool needs_tiers_ = false;
  std::size_t evictions_ = 0;       // that alpha-beta's table is allowed
  bool has_filled_memory_ = false;  // alpha-beta has, and tiers took over
  bool has_gone_breadth_first_ = false;
  std::size_t breadth_ = 0;  // the moves that a breadth-first search may list for one question, before any other
  std::optional<Error> last_failure_;  // that stands if it does not answer
  unsigned attempt_ = 0;               // at a measure
  std::unique_ptr<Keyed> keyed_;
};

}  // namespace backsolve::search
