#include "contest/pace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lang/build.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::contest {
namespace {

using lang::Action;
using lang::Expr;
using lang::Op;

constexpr std::int64_t steps_between_looks = steps_in(0.2).count;
constexpr double least_rounds_for_a_rate = 4;
constexpr std::size_t rates_for_a_pace = 3;  // so that one costly table, or one search for a formula, sets none
constexpr double least_steady_ratio = 0.9;   // rounds get cheaper as a table fills, and as a sieve goes on

bool asks(const Expr& expr) {
  return reduce::find_node(expr, [](const Expr& node) { return is_query(node.op); }) != nullptr;
}

// Whether its length is a sum of variables.
bool is_steady(const Expr& source) {
  const auto is_other = [](const Expr& node) {
    using enum Op;
    const auto plain = {number, variable, add, subtract, len, range, range_below};
    return std::ranges::count(plain, node.op) == 0;
  };
  return reduce::find_node(source, is_other) == nullptr;
}

}  // namespace

Pace::Loop::Loop(Pace& pace, const Expr& each, double rounds, std::optional<Int> last) : levels_(pace.levels_) {
  levels_.push_back({.each = &each, .total = rounds, .last = last});
}

Pace::Pace(const lang::Rules& rules, eval::Machine& machine)
    : rules_(rules), machine_(machine), next_look_(machine.budget().steps_spent() + steps_between_looks) {
  read(*rules.contest, nullptr);
}

void Pace::read(const lang::Block& block, const Expr* innermost) {
  for (const lang::Statement& statement : block) {
    for (const Expr& value : statement.values) read(value, {.innermost = innermost});
    const Expr* own = nullptr;
    if (statement.action == Action::loop) {
      LoopFacts& facts = loops_[statement.values.data()];
      facts.may_stop = reduce::has_action(statement.body, Action::stop);
      const bool is_regular = !facts.may_stop && !reduce::has_action(statement.body, Action::read);
      for (const lang::Statement& inner : statement.body) {
        if (!is_regular || inner.action != Action::loop || !is_steady(inner.values[0].operands[0])) continue;
        facts.steady_inner.push_back(inner.values.data());
      }
      const reduce::Slots assigned = reduce::assigned_slots(statement.body);
      bool changes_questions = std::ranges::any_of(
          assigned, [this](lang::Slot slot) { return slot < rules_.first_local || slot == lang::turn_slot; });
      const auto reads_assigned = [&](const Expr& it) { return is_query(it.op) && reduce::reads_any(it, assigned); };
      reduce::for_each_expr(statement.body, [&](const Expr& it) {
        changes_questions |= reduce::find_node(it, reads_assigned) != nullptr;
      });
      if (is_regular && !changes_questions) own = statement.values.data();
    }
    read(statement.body, own);
    read(statement.otherwise, nullptr);
  }
}

void Pace::read(const Expr& expr, QueryFacts around) {
  if (is_query(expr.op)) queries_[&expr] = around;
  const bool stops_early = expr.op == Op::any || expr.op == Op::all;
  for (const Expr& operand : expr.operands) {
    if (stops_early) {
      reduce::for_each_node(operand, [&](const Expr& node) {
        if (is_query(node.op)) queries_[&node] = {around.clauses};
      });
      continue;
    }
    read(operand, around);
    if (expr.op == Op::choose || expr.op == Op::logical_and || expr.op == Op::logical_or || operand.op == Op::filter) {
      around.innermost = nullptr;
    }
    if (operand.op != Op::each) continue;
    const bool is_counted = lang::is_range(operand.operands[0]) && !asks(operand);
    if (is_counted) around.clauses.push_back(&operand);
    around.innermost = is_counted ? &operand : nullptr;
  }
}

void Pace::follow_clauses(const Expr& query) {
  const std::vector<const Expr*>& clauses = queries_.at(&query).clauses;
  if (clauses.empty()) return;
  if (clauses_.each != clauses.front()) clauses_ = {.each = clauses.front()};
  clauses_.done = 0;
  clauses_.total = 1;
  for (const Expr* each : clauses) {
    const Expr& range = each->operands[0];
    const Wide low = machine_.integer(range.operands[0]);
    const auto size = static_cast<double>(machine_.integer(range.operands[1]) - low + Wide{range.op == Op::range});
    clauses_.done = clauses_.done * size + static_cast<double>(machine_.at(each->binds[0]).number() - low);
    // The rounds of a range that changes its length cannot be counted from one look to the next.
    if (std::ranges::any_of(clauses, [&](const Expr* outer) { return reduce::reads(range, outer->binds[0]); })) {
      clauses_.done = std::floor(clauses_.done / size);
      break;
    }
    clauses_.total *= size;
  }
}

void Pace::mark(Level& level, std::int64_t now) {
  const double rounds = level.done - level.marked_round;
  if (level.marked_step && rounds < least_rounds_for_a_rate) return;
  if (level.marked_step) level.rates.push_back(static_cast<double>(now - *level.marked_step) / rounds);
  if (level.rates.size() > rates_for_a_pace) level.rates.erase(level.rates.begin());
  level.marked_round = level.done;
  level.marked_step = now;
}

std::optional<Projection> Pace::look(const Expr* query) {
  const std::int64_t now = machine_.budget().steps_spent();
  next_look_ = now + steps_between_looks;
  if (query != nullptr) follow_clauses(*query);
  std::vector<Level*> levels;
  for (Level& level : levels_) levels.push_back(&level);
  if (query != nullptr && !queries_.at(query).clauses.empty()) levels.push_back(&clauses_);
  std::optional<Projection> longest;
  const Level* inner = nullptr;
  double inner_steps = 0;  // for all its rounds
  for (auto it = levels.rbegin(); it != levels.rend(); inner = *it++) {
    Level& level = **it;
    mark(level, now);
    const LoopFacts& facts = loops_[level.each];
    const std::vector<double>& rates = level.rates;
    double rate = 0;
    if (rates.size() == rates_for_a_pace) {
      rate = rates.back() >= least_steady_ratio * rates.front() ? std::ranges::min(rates) : 0;
    } else if (inner != nullptr && std::ranges::count(facts.steady_inner, inner->each) > 0) {
      rate = inner_steps / 2;  // it may shrink to nothing
    }
    const double total = facts.may_stop ? 0 : level.total;
    inner_steps = rate * total;
    const double seconds = rate * (total - level.done) * seconds_a_step;
    if (seconds > (longest ? longest->seconds : 0)) longest = {level.each->span, total, seconds};
    if (total <= 1 || total >= 1e19) continue;
    machine_.budget().report("rounds", static_cast<std::uint64_t>(level.done), static_cast<std::uint64_t>(total));
  }
  return longest;
}

void Pace::forget_rates() {
  for (Level& level : levels_) level = {level.each, level.total, level.done, level.last};
  clauses_ = {};
}

std::optional<std::vector<Value>> Pace::later_arguments(const Expr& query) {
  const Expr* each = queries_.at(&query).innermost;
  if (each == nullptr || !lang::is_range(each->operands[0])) return std::nullopt;
  const lang::Slot slot = each->binds[0];
  if (!reduce::reads(query, slot) || std::ranges::any_of(query.operands, asks)) return std::nullopt;
  const Expr& range = each->operands[0];
  const Int now = machine_.at(slot).number();
  const bool is_statement = !levels_.empty() && levels_.back().each == each;
  std::optional<std::vector<Value>> arguments = std::vector<Value>();
  try {
    const Int last = is_statement ? levels_.back().last.value_or(now)
                                  : machine_.integer(range.operands[1]) - Int{range.op == Op::range_below};
    machine_.assign(slot, std::midpoint(now, last));
    for (const Expr& operand : query.operands) arguments->push_back(machine_.value(operand));
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    arguments.reset();
  }
  machine_.assign(slot, now);
  return arguments;
}

}  // namespace backsolve::contest
