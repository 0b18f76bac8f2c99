#include "engines/heaps/heaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/effort.hpp"
#include "engines/graph/graph.hpp"
#include "engines/heaps/boards.hpp"
#include "engines/heaps/grundy_table.hpp"
#include "engines/heaps/records.hpp"
#include "engines/heaps/winning.hpp"
#include "eval/value_domain.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::heaps {
namespace {

constexpr double probe_effort = 2e6;  // nanoseconds of work behind an offer: most periods turn up within it
constexpr double quick_seconds = 0.1;
constexpr Slice::Checks effort_on_few_moves{20};

template <typename Visit>
void for_each_heap(const eval::Position& position, const Visit& visit) {
  const Value& state = position.state.front();
  if (!state.is_list()) return visit(state.number());
  for (std::size_t i = 0; i < state.size(); ++i) visit(state.int_at(i));
}

Int largest_heap(std::span<const eval::Position> positions) {
  Int largest = 0;
  for (const eval::Position& position : positions) {
    for_each_heap(position, [&largest](Int heap) { largest = std::max(largest, heap); });
  }
  return largest;
}

// Nothing where a period may cut a long job short.
std::optional<double> seconds_for(const GrundyTable& table, Int heap) {
  const double seconds = table.seconds_to(heap);
  return table.may_repeat() && seconds > quick_seconds ? std::nullopt : std::optional(seconds);
}

bool picks_item_first(const lang::Rules& list_rules, const lang::Rules& item_rules) {
  for (std::size_t i = 0; i < list_rules.moves.size(); ++i) {
    const std::vector<lang::Expr>& rest = item_rules.moves[i].binders;
    if (!rest.empty() && rest.front().binds == list_rules.moves[i].binders.front().binds) return false;
  }
  return true;
}

class HeapEngine final : public engine::Engine {
 public:
  // With `sparse`, that engine labels the heaps beyond the table, which then stays as it is.
  HeapEngine(const engine::Job& job, std::shared_ptr<GrundyTable> table, std::unique_ptr<engine::Engine> sparse)
      : instance_(job.instance),
        quantity_(job.quantity),
        budget_(*job.budget),
        table_(std::move(table)),
        sparse_(std::move(sparse)) {}

  std::vector<Label> label(std::span<const eval::Position> positions) override {
    if (!sparse_) table_->extend(largest_heap(positions));
    std::vector<Label> labels;
    labels.reserve(positions.size());
    for (const eval::Position& position : positions) {
      if (labels.size() % 256 == 255) budget_.check();
      labels.push_back(label_of(value_of(position), position.turn));
    }
    return labels;
  }

  std::optional<Label> known(const eval::Position& position) override {
    if (!table_->covers(largest_heap({&position, 1}))) return std::nullopt;
    return label_of(value_of(position), position.turn);
  }

  std::optional<double> estimate(std::span<const eval::Position> positions) override {
    const Int largest = largest_heap(positions);
    if (sparse_) return std::nullopt;
    const bool fits =
        table_->may_repeat() || GrundyTable::bytes_for(largest) <= static_cast<double>(budget_.memory_limit());
    return fits ? seconds_for(*table_, largest) : std::numeric_limits<double>::infinity();
  }

  bool fill(const engine::Box& box, Cells& cells) override {
    const HeapRules& shape = table_->shape();
    if (box.axes.size() != 1 || shape.model.legal.value != ir::one) return false;
    const Int low = box.axes.front().low;
    const Int first = std::max(low, shape.sizes.low);
    const Int last = std::min(box.axes.front().high, shape.sizes.high);
    if (first <= last) table_->extend(last);
    for (Int i = 0; i <= last - first; ++i) {
      cells.set(static_cast<std::size_t>(first - low + i), label_of(value_of(first + i), box.corner.turn));
    }
    return true;
  }

  std::optional<Successors> moves_to(const eval::Position& position, Int grundy, std::size_t most) {
    const Value& state = position.state.front();
    const HeapRules& shape = table_->shape();
    if (!has_ascending_arguments(shape)) return std::nullopt;
    if (state.is_list() && !picks_item_first(*instance_->rules, *shape.model.rules)) return std::nullopt;
    if (!sparse_) table_->extend(largest_heap({&position, 1}));
    eval::Interpreter interpreter(instance_, budget_);
    const Int change = value_of(position) ^ grundy;
    Successors moves;
    for (std::size_t move = 0; move < instance_->rules->moves.size() && moves.size() < most; ++move) {
      for (const Arguments& arguments : ways_to_change(position, move, change, most - moves.size())) {
        moves.push_back(interpreter.try_move(position, move, {arguments.begin(), arguments.end()}).value());
      }
    }
    return moves;
  }

  Status status() const override { return used_period_ ? Status::proved : Status::exact; }

 private:
  Grundy value_of(Int heap) {
    if (!table_->covers(heap)) {
      const eval::Position item{{heap}};
      const std::optional<Label> label = sparse_->known(item);
      return static_cast<Grundy>((label ? *label : sparse_->label({&item, 1}).front()).number);
    }
    used_period_ = used_period_ || heap >= table_->size();
    return (*table_)(heap);
  }

  Grundy value_of(const eval::Position& position) {
    Grundy sum = 0;
    for_each_heap(position, [&](Int heap) { sum ^= value_of(heap); });
    return sum;
  }

  Label label_of(Grundy value, Player turn) const { return eval::as_asked(quantity_, eval::grundy_label(value, turn)); }

  // The first ways to play a move that changes the position's value by an exclusive or with `change`.
  std::vector<Arguments> ways_to_change(const eval::Position& position, std::size_t move, Int change,
                                        std::size_t most) {
    HeapMoveFinder finder(table_->shape(), table_->repetition(), budget_);
    std::map<Int, std::vector<Arguments>> by_heap;
    std::vector<Arguments> ways;
    Int index = 0;
    for_each_heap(position, [&](Int heap) {
      if (ways.size() >= most) return;
      const auto makes_change = [&, before = value_of(heap)](std::span<const Int> parts) {
        Grundy after = 0;
        for (const Int part : parts) after ^= value_of(part);
        return (before ^ after) == change;
      };
      if (!by_heap.contains(heap) && table_->is_open(heap)) by_heap[heap] = finder.find(heap, move, makes_change, most);
      for (Arguments arguments : by_heap[heap]) {
        if (position.state.front().is_list()) arguments.insert(arguments.begin(), index);
        if (ways.size() < most) ways.push_back(std::move(arguments));
      }
      ++index;
    });
    return ways;
  }

  std::shared_ptr<const eval::Instance> instance_;
  Quantity quantity_;
  Budget& budget_;
  std::shared_ptr<GrundyTable> table_;
  std::unique_ptr<engine::Engine> sparse_;
  bool used_period_ = false;
};

// The instance itself if its position is no list, and else the game of one item.
std::variant<std::shared_ptr<const eval::Instance>, engine::Refusal> one_heap_of(const engine::Job& job) {
  const eval::Instance& whole = *job.instance;
  if (whole.domains.size() == 1 && whole.domains.front().lengths.empty()) return job.instance;
  auto rules = reduce::item_rules(*whole.rules);
  if (const auto* obstacle = std::get_if<lang::Obstacle>(&rules)) {
    if (obstacle->span.source == nullptr) return engine::Refusal{obstacle->reason};
    return engine::Refusal{fmt::format("line {} {}", lang::place_of(obstacle->span).line, obstacle->reason)};
  }
  eval::Instance item{std::get<0>(std::move(rules)), whole.fixed, whole.domains};
  item.domains.front().lengths.clear();
  return std::make_shared<const eval::Instance>(std::move(item));
}

// An ending such as `sum(piles) == 0` changes nothing only if an item of 0 has no move. Any that it has removes it.
bool is_cut_short(const lang::Rules& list_rules, GrundyTable& table) {
  table.extend(0);
  return table(0) != 0 && std::ranges::any_of(list_rules.endings, reduce::ends_early);
}

bool has_few_moves(const HeapRules& shape, Int heap, Budget& budget) {
  const auto walk = [&] {
    for (const ir::Transition& step : shape.steps) {
      if (!step.binders.empty()) MoveWalker(shape, step).walk_parts(heap, [](auto) { return true; }, budget);
    }
  };
  if (!shape.windows.empty() || !shape.splits.empty()) return false;
  return heap >= most_heaps || within_effort(budget, effort_on_few_moves, walk);  // beyond that, a term may overflow
}

std::vector<Fact> facts_of(const GrundyTable& table, bool is_list) {
  const HeapRules& shape = table.shape();
  std::vector<Fact> facts{{"position", is_list ? "a list of independent heaps" : "one heap"},
                          {"moves", fmt::format("{} splits, {} ranges of heaps and {} other steps", shape.splits.size(),
                                                shape.windows.size(), shape.steps.size())}};
  if (const auto& found = table.repetition()) {
    facts.push_back({"period", fmt::format("{} from {} on, proved", found->period, found->preperiod)});
  } else {
    facts.push_back({"period", table.may_repeat() ? "would be proved if it turned up" : "no theorem applies"});
  }
  return facts;
}

engine::Offer heap_offer(const engine::Job& job) {
  auto one_heap = one_heap_of(job);
  if (auto* refusal = std::get_if<engine::Refusal>(&one_heap)) return std::move(*refusal);
  const auto instance = std::get<0>(std::move(one_heap));
  auto shape = shape_of(*instance, *job.budget);
  if (auto* refusal = std::get_if<engine::Refusal>(&shape)) return std::move(*refusal);
  const auto table = std::make_shared<GrundyTable>(std::get<HeapRules>(std::move(shape)), *job.budget);

  Int largest = job.box ? largest_heap({&job.box->corner, 1}) : largest_heap(job.starts);
  if (job.box && !job.box->axes.empty()) largest = job.box->axes.front().high;
  largest = std::min(largest, table->shape().sizes.high);
  table->extend(largest, probe_effort);
  const bool is_list = instance != job.instance;
  if (is_list && is_cut_short(*job.instance->rules, *table)) {
    return engine::Refusal{"an ending ties the heaps to each other, since an empty one has a move"};
  }
  engine::Plan plan{.seconds = seconds_for(*table, largest), .facts = facts_of(*table, is_list)};

  // Where a heap has few moves, it may reach few of the smaller heaps.
  std::function<std::unique_ptr<engine::Engine>()> start_sparse;
  if (is_list && plan.seconds > quick_seconds && has_few_moves(table->shape(), largest, *job.budget)) {
    const engine::Job items{
        .instance = instance, .quantity = Quantity::grundy, .purpose = engine::Purpose::many, .budget = job.budget};
    start_sparse = std::get<engine::Plan>(graph::offer(items)).start;
    plan.seconds.reset();
  } else if (plan.seconds) {
    const Int last = table->covers(largest) ? table->size() - 1 : largest;
    plan.positions = static_cast<double>(last) + 1;
    plan.bytes = GrundyTable::bytes_for(last);
  }
  const engine::Job own{.instance = job.instance, .quantity = job.quantity, .budget = job.budget};
  plan.start = [=] { return std::make_unique<HeapEngine>(own, table, start_sparse ? start_sparse() : nullptr); };
  return plan;
}

}  // namespace

engine::Offer offer(const engine::Job& job) {
  const eval::ValueDomain& domain = eval::working_domain(*job.instance->rules, job.quantity);
  if (!domain.is_among({&eval::outcomes, &eval::grundy_values})) return engine::Refusal{domain.refusal()};
  if (job.purpose == engine::Purpose::census) return engine::Refusal{"it counts no positions"};
  if (!job.store.empty()) return engine::Refusal{"it keeps no table on disk"};
  engine::Offer as_heaps = heap_offer(job);
  auto* const refusal = std::get_if<engine::Refusal>(&as_heaps);
  const auto is_list = [](const eval::Domain& it) { return !it.lengths.empty(); };
  if (refusal == nullptr || job.instance->rules->no_grundy || std::ranges::none_of(job.instance->domains, is_list)) {
    return as_heaps;
  }
  engine::Offer as_board = board_offer(job);
  if (as_board.index() == 0) return as_board;
  if (std::optional<engine::Plan> as_records = record_plan(job)) return std::move(*as_records);
  refusal->reason += "; as a board, " + std::get<engine::Refusal>(as_board).reason;
  return as_heaps;
}

std::optional<Successors> moves_to(engine::Engine& engine, const eval::Position& position, Int grundy,
                                   std::size_t most) {
  auto* own = dynamic_cast<HeapEngine*>(&engine);
  return own != nullptr ? own->moves_to(position, grundy, most) : std::nullopt;
}

bool may_have_period(const engine::Job& job) {
  const auto one_heap = one_heap_of(job);
  if (one_heap.index() != 0) return false;
  auto shape = shape_of(*std::get<0>(one_heap), *job.budget);
  return shape.index() == 0 && theorem_for(std::get<HeapRules>(shape));
}

std::variant<Period, engine::Refusal> find_period(const eval::Instance& instance, Budget& budget) {
  auto shape = shape_of(instance, budget);
  if (auto* refusal = std::get_if<engine::Refusal>(&shape)) return std::move(*refusal);
  GrundyTable table(std::get<HeapRules>(std::move(shape)), budget);
  if (!table.may_repeat()) return engine::Refusal{"the moves are not of a kind whose period can be proved"};
  const ir::Interval sizes = table.shape().sizes;
  table.extend(sizes.high);
  if (!table.repetition()) return engine::Refusal{"the heap's type ends before a period is proved"};
  Period period{std::max(table.repetition()->preperiod, sizes.low), table.repetition()->period};
  for (Int heap = 0; heap < period.preperiod + period.period; ++heap) period.values.push_back(table(heap));
  return period;
}

}  // namespace backsolve::heaps
