#include "workbench/inputs/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/effort.hpp"
#include "contest/queries.hpp"
#include "eval/machine.hpp"
#include "eval/structure.hpp"
#include "workbench/inputs/edges.hpp"
#include "workbench/inputs/layout.hpp"
#include "workbench/inputs/legality.hpp"

namespace backsolve::workbench {

using lang::Action;
using lang::Statement;

namespace {

constexpr std::size_t most_input_bytes = 64 << 20;
constexpr Int most_input_items = 20'000'000;

// The work that one draft may take: some 25 million steps, which is a few for each item of the largest input.
// Once a draft has been abandoned, the block is known to take more than that for each, and later drafts get less.
constexpr Slice::Checks full_effort{24'000};
constexpr Slice::Checks reduced_effort{3'000};

// Thrown where the block meets a fault that a stand-in answer may have caused.
struct NeedsTrueAnswers {};

// A refusal that fresh values of the same size are unlikely to escape counts as this many.
constexpr int heavy_retry = 10;

enum class RunResult : std::uint8_t { done, refused, stopped };

// How the values are picked for the round that ends a `repeat`, such as a last line of zeros.
enum class Closing : std::uint8_t { no, with_simplest, with_least };

// Narrows a domain to what text can hold. False where nothing is left.
bool make_writable(const lang::Type& type, eval::Domain& domain) {
  if (type.flavour == lang::Flavour::character) {
    if (!domain.lengths.empty() && domain.lengths.back().high > 0) {
      domain.lengths.back().low = std::max<Int>(domain.lengths.back().low, 1);
    }
    domain.items = type.items.low || !domain.choices.empty() ? domain.items : eval::Range{'a', 'z'};
    domain.items = {std::max<Int>(domain.items.low, '!'), type.items.high || !type.items.low ? domain.items.high : '~'};
    if (std::erase_if(domain.choices, [](Int choice) { return choice <= ' '; }) > 0 && domain.choices.empty()) {
      return false;
    }
  }
  for (eval::Range& length : domain.lengths) {
    if (length.low > length.high) return false;
    if (domain.items.low > domain.items.high && length.low == 0) length.high = 0;
    if (length.high == 0) return true;
  }
  return domain.items.low <= domain.items.high;
}

Wide least_items(const eval::Domain& domain) {
  Wide items = 1;
  for (const eval::Range& length : domain.lengths) {
    items = std::min<Wide>(items * std::max<Int>(length.low, 1), most_input_items + 1);
  }
  return items;
}

// One run of the block. Each round of a loop that reads is tried again, from where it began, until it is not refused.
class DraftRun final : public eval::Host {
 public:
  // `stand_ins` is null where the answers are true.
  DraftRun(const Outline& outline, ValueSource& source, contest::Answers& answers, const AnswerFlow* stand_ins,
           Budget& budget, std::optional<Error>& obstacle)
      : outline_(outline),
        rules_(outline.rules()),
        source_(source),
        answers_(answers),
        stand_ins_(stand_ins),
        obstacle_(obstacle),
        machine_(std::in_place, rules_, budget, this) {}

  std::optional<Draft> run() {
    if (attempt(*rules_.contest, nullptr) == RunResult::refused) return std::nullopt;
    draft_.text = std::move(layout_.text);
    return std::move(draft_);
  }

  void read(const Statement& /*statement*/) override {}
  bool has_input(const Statement& /*repeat*/) override { return false; }

  void print(const Statement& statement) override {
    for (const lang::Expr& expr : statement.values) machine_->value(expr);
  }

  Value query(const lang::Expr& query) override {
    eval::Given given;
    contest::copy_settings(rules_, *machine_, given);
    for (std::size_t i = 0; i < query.operands.size(); ++i) {
      solver::give(given, rules_, query.binds[i], machine_->value(query.operands[i]));
    }
    is_asking_ = true;
    Value answer = answers_.answer(query, given);
    is_asking_ = false;
    return answer;
  }

 private:
  struct Checkpoint {
    std::size_t text, entries, rounds;
    std::map<const lang::Reading*, Wide> totals;
    std::optional<Player> turn;
    bool has_ended;
    std::vector<std::pair<lang::Slot, Value>> values;
    Slots defaults;  // the risked variables that have only their default
  };

  Checkpoint checkpoint(const LoopFacts* loop) const {
    Checkpoint point{layout_.text.size(), draft_.entries.size(), draft_.rounds.size(), totals_, machine_->pinned_turn,
                     has_ended_};
    for (std::size_t i = 0; loop != nullptr && i < loop->risked.size(); ++i) {
      const lang::Slot slot = loop->risked[i];
      if (machine_->is_set(slot)) point.values.emplace_back(slot, machine_->at(slot));
      if (!machine_->is_set(slot) && rules_.variables[slot].initial) point.defaults.insert(slot);
    }
    return point;
  }

  void go_back(const Checkpoint& point) {
    layout_.end_read();
    layout_.text.resize(point.text);
    draft_.entries.resize(point.entries);
    draft_.rounds.resize(point.rounds);
    totals_ = point.totals;
    has_ended_ = point.has_ended;
    if (std::ranges::any_of(point.defaults, [&](lang::Slot it) { return machine_->is_set(it); })) unset(point.defaults);
    for (const auto& [slot, value] : point.values) machine_->assign(slot, value);
    machine_->pinned_turn = point.turn;
  }

  // Only a new machine has unset variables.
  void unset(const Slots& slots) {
    std::vector<std::pair<lang::Slot, Value>> kept;
    for (lang::Slot slot = rules_.first_parameter; slot < rules_.variables.size(); ++slot) {
      if (machine_->is_set(slot) && !slots.contains(slot)) kept.emplace_back(slot, machine_->at(slot));
    }
    machine_.emplace(rules_, machine_->budget(), this);
    for (const auto& [slot, value] : kept) machine_->assign(slot, value);
  }

  // One round of a loop, or with no loop the whole block.
  RunResult attempt(const lang::Block& body, const LoopFacts* loop) {
    const Checkpoint start = checkpoint(loop);
    const int outer_retries = retries_;
    RunResult step = RunResult::refused;
    for (int retries = 0; retries < source_.attempts(); retries += std::exchange(weight_, 1)) {
      retries_ = std::max(outer_retries, retries);
      if ((step = run(body)) != RunResult::refused) break;
      go_back(start);
      if (loop == nullptr) machine_.emplace(rules_, machine_->budget(), this);
    }
    retries_ = outer_retries;
    if (step == RunResult::refused) weight_ = heavy_retry;
    return step;
  }

  RunResult run(const lang::Block& block) {
    for (const Statement& statement : block) {
      const bool shapes_input = outline_.shapes_input(statement);
      is_asking_ = false;
      try {
        if (const RunResult step = shapes_input ? run(statement) : run_plain(statement); step != RunResult::done)
          return step;
      } catch (Error& error) {
        if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
        const bool used_stand_in = stand_ins_ != nullptr && stand_ins_->uses_answers(statement) && !is_asking_;
        if (error.fault == Fault::rules && used_stand_in) throw NeedsTrueAnswers{};
        error.notes.push_back("this happened on every input that was tried");
        obstacle_ = std::move(error);
        return RunResult::refused;
      }
    }
    return RunResult::done;
  }

  RunResult run(const Statement& statement) {
    if (statement.action == Action::read) return run_read(statement);
    if (statement.action == Action::branch) {
      return run(machine_->integer(statement.values[0]) != 0 ? statement.body : statement.otherwise);
    }
    const LoopFacts* loop = outline_.facts(statement);
    if (loop == nullptr) return run_plain(statement);
    const std::pair outer{share_, rounds_left_};
    const RunResult step = statement.action == Action::loop ? run_loop(statement, *loop) : run_repeat(statement, *loop);
    std::tie(share_, rounds_left_) = outer;
    return step;
  }

  RunResult run_plain(const Statement& statement) {
    const eval::Flow flow = machine_->run(statement);
    if (flow != eval::Flow::unmet) return flow == eval::Flow::finished ? RunResult::done : RunResult::stopped;
    return refuse(machine_->effects.unmet->values[0].span, "no input that was tried meets this constraint",
                  "say it in the types that are read, with bounds, `distinct`, `permutation`, `tree` or `total`; "
                  "or give `stress` a generator of your own with --gen");
  }

  RunResult refuse(lang::Span span, std::string message, std::string help) {
    if (span.begin != blamed_ || !obstacle_ || obstacle_->message != message) {
      obstacle_ = Error(Fault::rules, lang::place_of(span), std::move(message), std::move(help));
    }
    blamed_ = span.begin;
    return RunResult::refused;
  }

  RunResult refuse_size(lang::Span span) {
    weight_ = heavy_retry;
    return refuse(span, "every input that was tried grows too large here", "lower the least sizes that are read");
  }

  RunResult run_round(const Statement& loop, const LoopFacts& facts, std::size_t index) {
    const std::size_t begin = draft_.entries.size();
    const RunResult step = attempt(loop.body, &facts);
    if (step != RunResult::refused && source_.is_recorded()) {
      draft_.rounds.push_back({&loop, index, begin, draft_.entries.size()});
    }
    return step;
  }

  RunResult run_loop(const Statement& loop, const LoopFacts& facts) {
    const lang::Expr& each = loop.values[0];
    const Value items = machine_->value(each.operands[0]);
    const auto rounds = static_cast<Int>(items.size());
    share_ = std::min(share_ * std::max<Int>(rounds, 1), most_input_items);
    const eval::Range vertices = facts.edge != nullptr ? machine_->range(facts.edge->type.items) : eval::Range{};
    const bool is_tree = Wide{vertices.high} - vertices.low == rounds && !source_.is_given();
    const std::optional<Value> tree = is_tree ? source_.plan_tree(vertices) : std::nullopt;
    Value edges = Value::empty_list();
    for (std::size_t i = 0; i < items.size(); ++i) {
      machine_->bind(each, items.at(i));
      rounds_left_ = rounds - static_cast<Int>(i);
      if (tree) planned_edge_ = tree->list_at(i);
      const std::size_t begin = draft_.entries.size();
      const RunResult step = run_round(loop, facts, i);
      planned_edge_.reset();
      if (step != RunResult::done) return step;
      if (is_tree && !tree && closing_ == Closing::no) {  // a closing round leaves no entries
        edges.push_back(Value::list_of(std::vector{draft_.entries[begin].value, draft_.entries[begin + 1].value}));
      }
    }
    if (!eval::flaw_in(edges, lang::Structure::tree, vertices.low)) return RunResult::done;
    return refuse(loop.span, "these edges form no tree", "");
  }

  RunResult run_repeat(const Statement& loop, const LoopFacts& facts) {
    if (has_ended_) return RunResult::done;
    for (std::size_t done = 0, tried = 0; source_.wants_round(tried); ++tried) {
      const Checkpoint start = checkpoint(facts.can_stop ? &facts : nullptr);
      const RunResult step = run_round(loop, facts, done);
      if (step == RunResult::refused) return step;
      if (step == RunResult::stopped) go_back(start);
      done += step == RunResult::done;
    }
    has_ended_ = !facts.can_stop;
    if (has_ended_) return RunResult::done;
    const Checkpoint end = checkpoint(&facts);
    for (const Closing closing : {Closing::with_simplest, Closing::with_least}) {
      closing_ = closing;
      const RunResult step = run(loop.body);
      closing_ = Closing::no;
      // A round that reads nothing would never begin.
      if (step == RunResult::stopped && layout_.text.size() > end.text) return step;
      go_back(end);
    }
    has_ended_ = true;
    return RunResult::done;
  }

  RunResult run_read(const Statement& statement) {
    if (has_ended_)
      return refuse(statement.span, "an earlier `repeat` has read to the end of the input",
                    "read a count, and use `for`");
    for (std::size_t i = 0; i < statement.readings.size(); ++i) {
      const lang::Reading& reading = statement.readings[i];
      machine_->tick();
      eval::Domain domain = machine_->domain(reading.type);
      if (!source_.is_given() && !make_writable(reading.type, domain)) return refuse_type(reading);
      if (least_items(domain) > most_input_items) return refuse_size(reading.span);
      if (!has_enough_values(reading.type, domain)) return refuse_type(reading);
      const Value value = planned_edge_ && i < 2 ? planned_edge_->at(i) : draw(reading, domain);
      // Only a recorded value may have been changed, or picked with no regard to its structure.
      const bool may_be_flawed = closing_ != Closing::no || (source_.is_recorded() && !source_.is_given());
      if (may_be_flawed && eval::flaw_in(value, reading.type.structure, domain.items.low)) return refuse_type(reading);
      if (!count_towards_total(reading, value)) {
        return refuse(reading.span, "no input that was tried keeps this total", "allow fewer tests, or a larger total");
      }
      layout_.put(reading.type, value);
      if (layout_.text.size() > most_input_bytes) return refuse_size(reading.span);
      if (source_.is_recorded() && closing_ == Closing::no) draft_.entries.push_back({&reading, value, domain.items});
      if (reading.slot == lang::turn_slot) {
        machine_->pinned_turn = value.number() == 0 ? Player::first : Player::second;
      } else {
        machine_->assign(reading.slot, value);
      }
    }
    layout_.end_read();
    return RunResult::done;
  }

  RunResult refuse_type(const lang::Reading& reading) {
    return refuse(reading.type.span, "this type has no value on any input that was tried", "check its bounds");
  }

  // Also caps the length of a list whose items must differ.
  static bool has_enough_values(const lang::Type& type, eval::Domain& domain) {
    if (is_edge_set(type.structure)) {
      domain.lengths[0].high = std::min(domain.lengths[0].high, pair_count(domain.items));
      return domain.lengths[0].low <= domain.lengths[0].high;
    }
    if (type.structure != lang::Structure::distinct) return true;
    const Wide items = domain.choices.empty() ? Wide{domain.items.high} - domain.items.low + 1 : domain.choices.size();
    Wide values = std::min<Wide>(items, most_input_items);
    for (std::size_t level = domain.lengths.size() - 1; level > 0; --level) {
      const Wide base = std::exchange(values, 1);
      for (Int i = 0; i < std::min<Int>(domain.lengths[level].high, 32); ++i) {
        values = std::min<Wide>(values * base, most_input_items);
      }
    }
    domain.lengths[0].high = static_cast<Int>(std::min<Wide>(domain.lengths[0].high, values));
    return domain.lengths[0].low <= domain.lengths[0].high;
  }

  Value draw(const lang::Reading& reading, const eval::Domain& domain) {
    if (closing_ != Closing::no) {
      const bool is_least = closing_ == Closing::with_least && reading.type.items.low;
      Value value = is_least ? domain.items.low : simplest(domain.items);
      for (auto length = domain.lengths.rbegin(); length != domain.lengths.rend(); ++length) {
        value = Value::list_of(std::vector<Value>(static_cast<std::size_t>(length->low), value));
      }
      return value;
    }
    const ReadingFacts& facts = outline_.facts(reading);
    ValueRequest request{reading, domain, facts.use, share_, std::nullopt, retries_, outline_.words()};
    if (facts.total != nullptr) {
      request.total_left = static_cast<Int>((machine_->integer(*facts.total) - totals_[&reading]) / rounds_left_);
    }
    return source_.draw(request);
  }

  bool count_towards_total(const lang::Reading& reading, const Value& value) {
    if (outline_.facts(reading).total == nullptr) return true;
    const Wide total = totals_[&reading] += value.is_list() ? static_cast<Int>(value.size()) : value.number();
    return !reading.total || total <= machine_->integer(*reading.total);
  }

  const Outline& outline_;
  const lang::Rules& rules_;
  ValueSource& source_;
  contest::Answers& answers_;
  const AnswerFlow* stand_ins_;
  std::optional<Error>& obstacle_;
  std::optional<eval::Machine> machine_;

  Draft draft_;
  InputLayout layout_;
  std::map<const lang::Reading*, Wide> totals_;
  std::optional<Value> planned_edge_;
  Closing closing_ = Closing::no;
  Int share_ = 1;
  Int rounds_left_ = 1;
  int retries_ = 0;
  int weight_ = 1;  // of the last refusal
  std::uint32_t blamed_ = 0;
  bool is_asking_ = false;
  bool has_ended_ = false;  // a `repeat` has found the end of the input
};

// A fixed limit, so that the same lists are too long on every machine.
Limits drafting_limits(const Limits& limits) { return {.memory = 512 << 20, .cancel = limits.cancel}; }

}  // namespace

Drafter::Drafter(Solver& solver)
    : solver_(solver),
      outline_(*solver.game().rules()),
      flow_(outline_),
      budget_(drafting_limits(solver.session().budget().limits())) {}

std::optional<Draft> Drafter::draft_with(ValueSource& source, contest::Answers& answers, bool has_stand_ins) {
  contest::SessionAnswers shaping(outline_.rules(), solver_.session());
  SplitAnswers split(flow_, shaping, answers);
  return DraftRun(outline_, source, split, has_stand_ins ? &flow_ : nullptr, budget_, obstacle_).run();
}

std::optional<Draft> Drafter::draft_checked(ValueSource& source, Slice::Checks effort) {
  const double seconds = solver_.session().budget().seconds_left();
  const Slice rest_of_job(budget_, seconds);
  if (!flow_.decides_positions()) {
    try {
      LegalityCheck legality(outline_.rules(), budget_);
      return draft_with(source, legality, true);
    } catch (const NeedsTrueAnswers&) {
      source.restart();
    }
  }
  // Which inputs are made must not depend on the clock, so the interpreter alone answers.
  Solver plain(solver_.game(), {.limits = budget_.limits(), .engine = EngineKind::interpreter});
  plain.session().begin(solver::Workload::contest);
  const Slice solving_time(plain.session().budget(), budget_.seconds_left());
  const Slice solving_effort(plain.session().budget(), effort);
  contest::SessionAnswers answers(outline_.rules(), plain.session());
  return draft_with(source, answers, false);
}

std::optional<Draft> Drafter::draft(ValueSource& source) {
  const Budget& job = solver_.session().budget();
  job.check();
  const Slice::Checks effort = abandoned_ == 0 ? full_effort : reduced_effort;
  obstacle_.reset();
  std::optional<Draft> draft;
  const SliceEnd end = work_in_slice(budget_, effort, [&] { draft = draft_checked(source, effort); });
  if (end.is_done) return draft;
  job.check();
  ++abandoned_;
  const std::optional<Error> refusal = std::move(obstacle_);
  obstacle_ = Error(Fault::limit, "even the smallest inputs that were tried are too much work to check",
                    "lower the least values that the block reads, or give `stress` a generator of your own with --gen");
  if (refusal) obstacle_->notes.push_back("some were refused: " + refusal->message);
  if (end.limit) obstacle_->notes.push_back(end.limit->message);
  return std::nullopt;
}

}  // namespace backsolve::workbench
