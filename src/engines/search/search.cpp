#include "engines/search/search.hpp"

#include <algorithm>
#include <limits>

#include "base/effort.hpp"
#include "engines/search/boards/board_solver.hpp"
#include "engines/search/breadth_first.hpp"
#include "engines/search/driver.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/shape.hpp"
#include "engines/search/sums/split_boards.hpp"
#include "jit/jit.hpp"

namespace backsolve::search {
namespace {

// What a solver's searches share.
struct SearchMemo {
  std::any compiled;
  std::weak_ptr<Reservation> compiler;
};

// Takes the steps that are spent while it lives off an allowance.
class EffortMeter {
 public:
  EffortMeter(const Budget& budget, Slice::Checks& effort)
      : budget_(budget), effort_(effort), end_(budget.steps_spent() + effort.count) {}
  EffortMeter(const EffortMeter&) = delete;
  EffortMeter& operator=(const EffortMeter&) = delete;
  ~EffortMeter() { effort_ = left(); }

  Slice::Checks left() const { return {std::max<std::int64_t>(0, end_ - budget_.steps_spent())}; }

 private:
  const Budget& budget_;
  Slice::Checks& effort_;
  std::int64_t end_;
};

using Sums = std::vector<SplitBoards::Position>;
using PartialLabels = std::vector<std::optional<Label>>;

class SearchEngine final : public engine::Engine {
 public:
  SearchEngine(engine::Job job, std::shared_ptr<const ir::Model> model, const GameShape& shape)
      : budget_(*job.budget), domain_(eval::domain_of(job.quantity)) {
    std::any& slot = job.memo != nullptr ? *job.memo : own_memo_;
    SearchMemo& memo = slot.has_value() ? std::any_cast<SearchMemo&>(slot) : slot.emplace<SearchMemo>();
    compiler_ = memo.compiler.lock();
    if (!compiler_) {
      const std::uint64_t bytes = std::min(jit::load_bytes, job.budget->memory_left() / 3);
      memo.compiler = compiler_ = std::make_shared<Reservation>(*job.budget, "the compiler", bytes);
    }
    job.starts.clear();
    job.memo = &memo.compiled;
    if (shape.boards) boards_.emplace(shape.boards, shape.model, job.quantity, budget_, budget_.threads());
    if (shape.local_moves) sums_.emplace(shape.local_moves, shape.is_misere, shape.model, budget_);
    driver_.emplace(job, std::move(model));
  }

  std::vector<Label> label(std::span<const eval::Position> positions) override {
    PartialLabels labels(positions.size());
    if (const std::optional<std::vector<Board>> boards = boards_of(positions)) {
      boards_->label_all(*boards, labels);
    } else if (const std::optional<Sums> sums = sums_of(positions)) {
      sums_->label_all(*sums, labels);
    } else {
      return driver_->label(positions);
    }
    return filled(labels);
  }

  std::vector<Label> label_family(std::span<const eval::Position> family, engine::Listing& listing) override {
    if (family.size() == 1) return label(family);
    const std::optional<std::vector<Board>> boards = boards_of(family);
    const std::optional<Sums> sums = sums_of(family);
    const PartialLabels labels = boards ? label_boards(*boards, listing.effort)
                                 : sums ? label_sums(*sums, listing.effort)
                                        : label_keys(family, listing.effort);
    listing.skipped.clear();
    for (const std::optional<Label>& label : labels) listing.skipped.push_back(!label);
    return filled(labels);
  }

  std::optional<Label> known(const eval::Position& position) override {
    if (const std::optional<std::vector<Board>> boards = boards_of({&position, 1})) {
      return boards_->known(boards->front());
    }
    if (const std::optional<Sums> sums = sums_of({&position, 1})) return sums_->known(sums->front());
    return driver_->accepts(position) ? driver_->known(position) : std::nullopt;
  }

  std::optional<double> estimate(std::span<const eval::Position> positions) override {
    const auto accepts = [&](const eval::Position& position) { return driver_->accepts(position); };
    if (std::all_of(positions.begin(), positions.end(), accepts)) return std::nullopt;
    return std::numeric_limits<double>::infinity();
  }

  engine::Census count(const eval::Position& start) override { return driver_->count(start); }
  void list(const eval::Position& start, engine::PositionVisitor visit) override { driver_->list(start, visit); }

 private:
  static std::vector<Label> filled(const PartialLabels& labels) {
    std::vector<Label> all;
    for (const std::optional<Label>& label : labels) all.push_back(label.value_or(Label{}));
    return all;
  }

  std::optional<std::vector<Board>> boards_of(std::span<const eval::Position> positions) const {
    return boards_ ? boards_->boards_of(positions) : std::nullopt;
  }

  std::optional<Sums> sums_of(std::span<const eval::Position> positions) {
    return sums_ ? sums_->sums_of(positions) : std::nullopt;
  }

  // For work that the answer can do without, so a limit or an overflow only ends it.
  void try_within(const EffortMeter& meter, FunctionRef<void()> work) {
    if (meter.left().count == 0) return;
    try {
      const SliceEnd end = work_in_slice(budget_, meter.left(), work);
      if (!end.is_done && !end.limit && meter.left().count > 0) throw SliceOver{};  // an outer slice is over
    } catch (const Error& error) {
      if (error.cause != Error::Cause::overflow) throw;
    }
  }

  // What threads leave in a table varies, and what is skipped must not. So the other moves start afresh, on one thread
  // and with half the effort, whatever the best one took.
  PartialLabels label_boards(std::span<const Board> family, Slice::Checks effort) {
    PartialLabels labels(family.size());
    boards_->label_best(family, labels);
    const bool is_lost = labels[0].value().winner == win_for(other(static_cast<Player>(family[0].mover)));
    if (is_lost && !domain_.grades_results) return labels;
    const bool is_bounded = effort.count < Slice::Checks::unlimited().count / 2;
    effort.count /= is_bounded ? 2 : 1;
    try_within(EffortMeter(budget_, effort), [&] {
      if (is_bounded) return boards_->label_all_alone(family, labels);
      boards_->label_all(family, labels);
    });
    return labels;
  }

  PartialLabels label_sums(const Sums& family, Slice::Checks& effort) {
    const EffortMeter meter(budget_, effort);
    PartialLabels labels(family.size());
    sums_->label_best(family, labels);
    try_within(meter, [&] { sums_->label_all(family, labels); });
    return labels;
  }

  PartialLabels label_keys(std::span<const eval::Position> family, Slice::Checks& effort) {
    const EffortMeter meter(budget_, effort);
    PartialLabels labels = driver_->label_best(family);
    std::vector<eval::Position> rest;
    for (std::size_t at = 0; at < family.size(); ++at) {
      if (!labels[at]) rest.push_back(family[at]);
    }
    std::vector<Label> found;
    if (!rest.empty()) try_within(meter, [&] { found = driver_->label(rest); });
    for (std::size_t at = 0, next = 0; at < family.size(); ++at) {
      if (!labels[at]) labels[at] = found.empty() ? driver_->known(family[at]) : found[next++];
    }
    return labels;
  }

  Budget& budget_;
  const eval::ValueDomain& domain_;
  std::any own_memo_;
  std::shared_ptr<Reservation> compiler_;
  std::optional<BoardSolver> boards_;  // takes the positions that it can
  std::optional<SplitBoards> sums_;    // likewise
  std::optional<SearchDriver> driver_;
};

engine::Offer plan_for(const engine::Job& job, const std::shared_ptr<const ir::Model>& model, const GameShape& shape) {
  const eval::ValueDomain& domain = eval::working_domain(*job.instance->rules, job.quantity);
  if (!ValueEncoding::of(domain, *job.instance->rules)) return engine::Refusal{domain.refusal()};
  engine::Plan plan{.start = [job, model, shape] { return std::make_unique<SearchEngine>(job, model, shape); },
                    .setup_seconds = model && !shape.boards && !shape.local_moves ? compile_seconds(*model) : 0};
  if (shape.boards) {
    plan.facts = {{"shape", shape.boards->description()},
                  {"method", "depth first on bit sets, with the cut-offs of that shape"}};
  } else if (job.explains && !job.starts.empty()) {
    engine::Job own = job;
    own.memo = nullptr;
    plan.facts = SearchDriver(own, model).facts(job.starts.front());
  }
  if (shape.local_moves)
    plan.facts.insert(plan.facts.begin(),
                      {"shape", "moves change a few cells, so a board with few regions is searched as their sum"});
  return plan;
}

}  // namespace

engine::Offer packed_offer(const engine::Job& job) {
  auto lowered = model_for(options_for(job), job.box ? job.box->corner : job.starts.front());
  if (auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) {
    const GameShape shape = jit::available() ? shape_of_long_rules(job) : GameShape{};
    return shape.boards ? plan_for(job, nullptr, shape) : engine::Refusal{unsupported->reason};
  }
  const auto model = std::make_shared<const ir::Model>(std::get<ir::Model>(std::move(lowered)));
  std::vector<Int> cells;
  for (const eval::Position& start : job.starts) {
    if (!ir::flatten(*model, start, cells)) return engine::Refusal{"the positions have lists of different lengths"};
  }
  return plan_for(job, model, shape_of(job, model));
}

bool may_avoid(const Error& error, const engine::Job& job) {
  return error.cause == Error::Cause::overflow && may_go_breadth_first(job);
}

engine::Offer variable_length_offer(const engine::Job& job) { return plan_for(job, nullptr, {}); }

}  // namespace backsolve::search
