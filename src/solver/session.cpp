#include "solver/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/effort.hpp"
#include "base/text.hpp"
#include "engines/heaps/heaps.hpp"
#include "engines/search/map_check.hpp"
#include "eval/maps.hpp"
#include "eval/value_domain.hpp"
#include "formula/answer/questions.hpp"
#include "solver/boxes.hpp"
#include "solver/schedule/runner.hpp"
#include "solver/schedule/sizes.hpp"
#include "solver/values/sum_values.hpp"
#include "symmetry/refutation.hpp"
#include "verify/verify.hpp"

namespace backsolve::solver {
namespace {

constexpr const char* not_covered = "the formula does not cover every position that is asked about";

constexpr Slice::Checks effort_before_sizing_a_start = steps_in(1);
constexpr Slice::Checks effort_on_a_start = steps_in(19);
constexpr double most_items_in_a_start = 4e9;

Status weaker(Status left, Status right) { return left == Status::checked || right == Status::exact ? left : right; }

std::vector<Fact> game_facts(const lang::Rules& rules, const Budget& budget) {
  const std::string kind = rules.scored          ? "scored"
                           : rules.not_impartial ? "not impartial: " + rules.not_impartial->reason
                           : rules.has_parts     ? "impartial, and splits into sums"
                                                 : "impartial";
  return {{"game", kind},
          {"limits", fmt::format("{}, {}", counted(budget.threads(), "thread"),
                                 format_bytes(static_cast<double>(budget.memory_limit())))}};
}

}  // namespace

Session::Session(std::shared_ptr<const lang::Rules> rules, Options options)
    : rules_(std::move(rules)),
      options_(std::move(options)),
      budget_(options_.limits),
      answerer_(rules_, {options_.cache_directory, options_.trust_checked, &budget_}),
      runner_(std::make_unique<ScheduleRunner>(options_.engine, !options_.keep_going, budget_)),
      sum_values_(std::make_unique<SumValues>(options_, budget_)),
      map_prover_(rules_, budget_) {}

Session::~Session() = default;

void Session::begin(Workload workload) {
  workload_ = workload;
  if (options_.interactive || options_.verify) expect_more();
  budget_.restart();
  runner_->begin_job();
  sum_values_->begin_job();
  method_ = {};
  look_ahead_ = nullptr;
}

void Session::expect_more() {
  if (workload_ == Workload::once) workload_ = Workload::many;
}

eval::Interpreter& Session::select(const eval::Given& given, const LookAhead* look_ahead) {
  given_ = &given;
  look_ahead_ = look_ahead;
  const auto parameter = [&given](lang::Slot slot) -> const std::optional<Value>& {
    static const std::optional<Value> none;
    return slot < given.values.size() ? given.values[slot] : none;
  };
  bool is_same = instance_ != nullptr;
  for (lang::Slot slot = rules_->first_parameter; is_same && slot < rules_->first_state; ++slot) {
    is_same = parameter(slot) == parameters_[slot];
  }
  if (!is_same) {
    runner_->forget_tables();
    sum_values_->forget_tables();
    map_prover_.forget_instance();
    maps_ = options_.symmetry ? eval::Maps::all : eval::Maps::none;
    trusts_maps_ = false;
    instance_ = eval::instantiate(rules_, given, budget_);
    interpreter_ = std::make_unique<eval::Interpreter>(instance_, budget_);
    parameters_.resize(rules_->first_state);
  }
  // Equal lists are stored again too, so that the next comparison finds them identical without reading them.
  for (lang::Slot slot = rules_->first_parameter; slot < rules_->first_state; ++slot) {
    parameters_[slot] = parameter(slot);
  }
  return *interpreter_;
}

void Session::require(Quantity quantity) const {
  if (std::optional<Error> error = eval::domain_of(quantity).obstacle(*rules_)) throw Error(std::move(*error));
}

engine::Job Session::job_for(Quantity quantity) {
  return {.instance = instance_,
          .quantity = quantity,
          .purpose = workload_ == Workload::once ? engine::Purpose::once : engine::Purpose::many,
          .maps = maps_,
          .exhaustive = options_.verify,
          .store = options_.store,
          .world = options_.world,
          .budget = &budget_};
}

// Gives up the maps that are not proved for this position, and the tables that used them.
void Session::prove_maps(const eval::Position& position) {
  const eval::Maps maps = maps_despite(map_prover_.verdict(*interpreter_, position, maps_), maps_);
  if (std::exchange(maps_, maps) != maps) runner_->forget_tables();
}

// A count visits everything, so it can afford to check a map at each position in place of a proof.
eval::Maps Session::maps_for_count(const eval::Position& start) {
  const eval::Maps wanted = options_.symmetry ? eval::Maps::keeping_turn : eval::Maps::none;
  const symmetry::Verdict verdict = map_prover_.verdict(*interpreter_, start, wanted);
  const auto holds_where_play_comes = [&] {
    return search::maps_commute_from_start({.instance = instance_, .starts = {start}, .budget = &budget_}) ||
           symmetry::holds_from(*interpreter_, start, wanted, budget_);
  };
  const bool holds = eval::includes(verdict.proved, wanted) || (!options_.trust_symmetry && holds_where_play_comes());
  return holds ? wanted : maps_despite(verdict, wanted);
}

eval::Maps Session::maps_despite(const symmetry::Verdict& verdict, eval::Maps wanted) {
  if (eval::includes(verdict.proved, wanted)) return wanted;
  if (options_.trust_symmetry) {
    trusts_maps_ = true;
    budget_.warn(verdict.doubt + "; it is used on trust, and the answer is wrong if it is false");
    return wanted;
  }
  budget_.warn(fmt::format("{} is used without --trust-symmetry, since {}",
                           verdict.proved == eval::Maps::none ? "no symmetry" : "no map that assigns `turn`",
                           verdict.doubt));
  return verdict.proved;
}

formula::Source Session::formulas() { return {&answerer_, given_, workload_ == Workload::contest}; }

void Session::note(EngineKind engine, Status status) {
  last_engine_ = engine;
  formula_in_hand_ |= engine == EngineKind::formula;
  // A result names the formula if one had a part in it, and the interpreter only if nothing else had.
  if (engine != EngineKind::interpreter && method_.engine != EngineKind::formula) method_.engine = engine;
  method_.trusted_symmetry |= trusts_maps_ && (engine == EngineKind::interpreter || engine == EngineKind::search);
  method_.status = weaker(method_.status, method_.trusted_symmetry ? Status::checked : status);
}

Session& Session::reduced_session(const std::shared_ptr<const lang::Rules>& rules) {
  if (!reduced_ || reduced_->rules_->source->text != rules->source->text) {
    Options options = options_;
    options.limits.seconds_used = budget_.seconds_spent();
    reduced_ = std::make_unique<Session>(rules, std::move(options));
  }
  reduced_->begin(workload_);
  return *reduced_;
}

Method Session::method() const {
  Method method = method_;
  method.seconds = budget_.seconds_spent();
  if (method.engine == EngineKind::formula) method.status = weaker(method.status, answerer_.status());
  sum_values_->amend(method);
  return method;
}

Label Session::label_start(Quantity quantity, eval::Position& scratch) {
  if (!options_.verify && (options_.engine == EngineKind::automatic || options_.engine == EngineKind::formula)) {
    if (const auto label = answerer_.label_unbuilt(*instance_, *given_, quantity, workload_ == Workload::contest)) {
      note(EngineKind::formula, Status::proved);
      return *label;
    }
  }
  build_start(scratch);
  return label(scratch, quantity);
}

bool Session::may_give_up() const {
  return !options_.keep_going && options_.engine == EngineKind::automatic && options_.store.empty() &&
         options_.world == nullptr;
}

void Session::give_up(const std::string& reason, std::optional<Quantity> quantity) {
  if (!may_give_up()) return;
  if (!quantity || answered_by_formula()) throw beyond_reach(reason);
  const eval::Position start = interpreter_->start(*given_);
  const auto work = [&](engine::Engine& engine, EngineKind kind) {
    if (engine.label({&start, 1}).empty()) throw engine::Refusal{not_covered};
    note(kind, engine.status());
  };
  Task task{job_for(*quantity), work, formulas()};
  task.job.starts = {start};
  task.verdict = reason;
  runner_->run(task);
}

// Nothing where it has other parameters, or is at fault.
std::optional<eval::Position> Session::later_start() {
  const std::optional<eval::Given> later = look_ahead_ != nullptr && *look_ahead_ ? (*look_ahead_)() : std::nullopt;
  if (!later) return std::nullopt;
  for (lang::Slot slot = rules_->first_parameter; slot < rules_->first_state; ++slot) {
    if (later->values[slot] != parameters_[slot]) return std::nullopt;
  }
  try {
    return eval::Interpreter(instance_, budget_).start(*later);
  } catch (const Error& error) {
    if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
    return std::nullopt;
  }
}

// Every move would have to pass the same test. Rows that a default repeats are shared, and so are quick to build.
void Session::build_start(eval::Position& start) {
  const auto build = [&] { interpreter_->start(*given_, start); };
  const auto builds_within = [&](Slice::Checks effort) {
    const SliceEnd end = work_in_slice(budget_, effort, build);
    if (end.limit) throw Error(*end.limit);
    if (!end.is_done) budget_.check();
    return end.is_done;
  };
  const auto has_list = [](const eval::Domain& domain) { return !domain.lengths.empty(); };
  if (!may_give_up() || std::ranges::none_of(instance_->domains, has_list)) return build();
  if (builds_within(effort_before_sizing_a_start)) return;
  std::vector<Value> state;
  for (lang::Slot slot = rules_->first_state; slot < rules_->first_local; ++slot) {
    const Value unset = rules_->variables[slot].shape.depth > 0 ? Value::empty_list() : Value();
    state.push_back(slot < given_->values.size() ? given_->values[slot].value_or(unset) : unset);
  }
  const double items = formula::default_size(*rules_, {instance_->fixed, state, Player::first}, *given_, budget_);
  if (items > most_items_in_a_start)
    throw beyond_reach(fmt::format("the start alone has about {} items", format_count(items)));
  if (rules_->legal.empty()) return build();
  if (builds_within(effort_on_a_start)) return;
  Error error = beyond_reach("it takes too long to tell whether even the start is legal");
  error.place = lang::place_of(rules_->legal.front().span);
  throw Error(std::move(error));
}

Label Session::label(const eval::Position& position, Quantity quantity) {
  const std::optional<Label> label = look_up(position, quantity);
  return label ? *label : label_some({&position, 1}, quantity, 1).front();
}

std::optional<Label> Session::look_up(const eval::Position& position, Quantity quantity) {
  if (options_.verify) return std::nullopt;
  if (formula_in_hand_) {
    if (const std::optional<Label> label = answerer_.label(*instance_, position, quantity)) {
      note(EngineKind::formula, Status::proved);
      return Label{label->winner, label->number};
    }
  }
  if (!runner_->tables().empty() && map_prover_.depends_on_position()) prove_maps(position);
  const ScheduleRunner::KeptTable* source = nullptr;
  const std::optional<Label> label = runner_->known(position, quantity, source);
  if (label) note(engine_of(source->approach), source->engine->status());
  return label;
}

std::size_t Session::look_up(const formula::Columns& starts, Winner* winners) {
  const std::size_t count = formula_in_hand_ && !options_.verify ? answerer_.label_starts(starts, winners) : 0;
  if (count > 0) note(EngineKind::formula, Status::proved);
  return count;
}

std::vector<Label> Session::label(std::span<const eval::Position> positions, Quantity quantity) {
  return label_some(positions, quantity, positions.size());
}

std::vector<Label> Session::label_family(std::span<const eval::Position> positions, Quantity quantity,
                                         engine::Listing* listing) {
  return label_some(positions, quantity, 1, listing);
}

std::vector<Label> Session::label_some(std::span<const eval::Position> positions, Quantity quantity, std::size_t needed,
                                       engine::Listing* listing) {
  if (const eval::ValueDomain* domain = sum_values_->domain_for(*rules_, quantity)) {
    return sum_values_->label_each(instance_, positions, quantity, *domain);
  }
  std::vector<Label> labels;
  for (const eval::Position& position : positions) {
    const std::optional<Label> label = look_up(position, quantity);
    if (!label) break;
    labels.push_back(*label);
  }
  if (labels.size() == positions.size()) return labels;
  for (const eval::Position& position : positions) {
    prove_maps(position);
    if (!map_prover_.depends_on_position()) break;
  }

  const auto work = [&](engine::Engine& engine, EngineKind kind) {
    labels = listing != nullptr ? engine.label_family(positions, *listing) : engine.label(positions);
    if (labels.size() < needed) throw engine::Refusal{not_covered};
    if (labels.size() < positions.size()) labels.resize(needed);
    verify(kind == EngineKind::formula ? nullptr : &engine, positions.first(labels.size()), quantity);
    note(kind, engine.status());
  };
  Task task{job_for(quantity), work, formulas()};
  task.job.starts.assign(positions.begin(), positions.end());
  task.later_start = [this] { return later_start(); };
  runner_->run(task);
  return labels;
}

std::optional<std::vector<eval::Successor>> Session::moves_to(const eval::Position& position, Int grundy,
                                                              std::size_t most) {
  if (!answered_by_heaps()) return std::nullopt;
  for (const ScheduleRunner::KeptTable& table : runner_->tables()) {
    if (auto moves = heaps::moves_to(*table.engine, position, grundy, most)) return moves;
  }
  return std::nullopt;
}

void Session::fill(const engine::Box& box, Quantity quantity, Cells& cells) {
  const auto work = [&](engine::Engine& engine, EngineKind kind) {
    if (!fill_box(engine, kind, box, *interpreter_, cells, budget_)) throw engine::Refusal{not_covered};
    note(kind, engine.status());
  };
  if (options_.verify || sum_values_->domain_for(*rules_, quantity) != nullptr) {
    const auto label_all = [&](std::span<const eval::Position> positions) { return label(positions, quantity); };
    fill_by_labels(box, *interpreter_, cells.size(), label_all, cells, budget_);
    return;
  }
  prove_maps(box.corner);
  Task task{job_for(quantity), work, {&answerer_, given_}};
  task.job.box = box;
  runner_->run(task);
}

void Session::take_census(const eval::Position& start, Quantity quantity, FunctionRef<void(engine::Engine&)> ask) {
  if (rules_->has_parts) {
    throw Error(Fault::usage, "a game with `part` cannot be counted: its positions are sums",
                "`table` lists the values of single parts");
  }
  if (sum_values_->domain_for(*rules_, quantity) != nullptr) {
    throw Error(Fault::usage, "the engines for canonical forms and misère sums count no positions",
                "leave out --value and --engine");
  }
  const auto work = [&](engine::Engine& engine, EngineKind kind) {
    ask(engine);
    note(kind, engine.status());
  };
  Task task{job_for(quantity), work};
  task.job.purpose = engine::Purpose::census;
  task.job.starts = {start};
  task.job.maps = maps_for_count(start);
  task.job.exhaustive = true;
  runner_->run(task);
}

engine::Census Session::count(const eval::Position& start, Quantity quantity) {
  engine::Census census;
  take_census(start, quantity, [&](engine::Engine& engine) { census = engine.count(start); });
  if (options_.verify && label(start, quantity) != census.start) {
    throw Error(Fault::system, "--verify found a fault in backsolve: the count and the table disagree on the start");
  }
  return census;
}

Explanation Session::explain(const eval::Position& start, Quantity quantity) {
  if (const eval::ValueDomain* domain = sum_values_->domain_for(*rules_, quantity)) {
    Explanation explanation = sum_values_->explain(*domain, *rules_, start);
    explanation.facts = game_facts(*rules_, budget_);
    return explanation;
  }
  prove_maps(start);
  const auto work = [&](engine::Engine& engine, EngineKind) { engine.label({&start, 1}); };
  Task task{job_for(quantity), work, formulas()};
  task.job.starts = {start};
  task.job.explains = true;
  Explanation explanation = runner_->explain(task);
  const std::vector<Fact> facts = game_facts(*rules_, budget_);
  explanation.facts.insert(explanation.facts.begin(), facts.begin(), facts.end());
  return explanation;
}

// Without an engine the formula is checked, and a table stands in for the positions that it does not cover.
void Session::verify(engine::Engine* engine, std::span<const eval::Position> starts, Quantity quantity) {
  if (!options_.verify) return;
  engine::Job job = job_for(quantity);
  ScheduleRunner stand_in(EngineKind::automatic, false, budget_);
  const auto label_by_table = [&](const eval::Position& position) {
    Label label;
    job.starts = {position};
    const auto work = [&](engine::Engine& table, EngineKind) { label = table.label(job.starts).front(); };
    stand_in.run({job, work});
    return label;
  };
  const auto labeller = [&](std::span<const eval::Position> positions) {
    if (engine != nullptr) return engine->label(positions);
    std::vector<Label> labels;
    for (const eval::Position& position : positions) {
      const std::optional<Label> label = answerer_.label(*instance_, position, quantity);
      labels.push_back(label ? *label : label_by_table(position));
    }
    return labels;
  };
  const eval::Maps declared = options_.symmetry ? eval::Maps::all : eval::Maps::none;
  const std::uint64_t positions = verify::check(*interpreter_, starts, quantity, declared, labeller, budget_);
  method_.verified = method_.verified.value_or(0) + positions;
}

}  // namespace backsolve::solver
