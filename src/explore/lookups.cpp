#include "explore/lookups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backsolve/explore.hpp"
#include "lang/build.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/walk.hpp"
#include "solver/session.hpp"

namespace backsolve::explore {
namespace {

using lang::Expr;
using lang::Op;

constexpr std::size_t most_lookups = 8;
constexpr std::size_t most_missing_items = 16;  // each costs an exception
constexpr std::size_t most_nodes_of_a_lookup = 24;

struct Indexing {
  Expr expr;
  std::set<lang::Slot> indices;  // the state variables that it reads, all integers
};

// Finds each integer `list[index]` that reads integer state variables, and otherwise only parameters and constants.
class IndexingFinder {
 public:
  explicit IndexingFinder(const lang::Rules& rules) : rules_(rules) {
    if (rules.mover) search(*rules.mover);
    for (const lang::Move& move : rules.moves) {
      for (const Expr& binder : move.binders) search(binder);
      if (move.by) search(*move.by);
      if (move.guard) search(*move.guard);
      reduce::for_each_statement(move.body, [this](const lang::Statement& statement) {
        for (const Expr& value : statement.values) search(value);
      });
    }
    for (const lang::Ending& ending : rules.endings) {
      search(ending.condition);
      search(ending.value);
    }
  }

  std::vector<Indexing> found;

 private:
  void search(const Expr& expr) {
    if (found.size() == most_lookups) return;
    if (expr.op == Op::index && expr.shape.depth == 0) {
      Indexing indexing;
      std::size_t nodes = 0;
      if (copy(expr, indexing.expr, indexing.indices, nodes) && !indexing.indices.empty()) {
        const auto is_same = [&](const Indexing& earlier) { return earlier.expr == indexing.expr; };
        if (std::ranges::none_of(found, is_same)) found.push_back(std::move(indexing));
        return;
      }
    }
    for (std::size_t i = 0; expr.op == Op::let && i < expr.binds.size(); ++i) {
      arguments_[expr.binds[i]] = &expr.operands[i];
    }
    for (const Expr& operand : expr.operands) search(operand);
  }

  // Writes out the arguments of defs. False if the expression is long, or reads anything else.
  bool copy(const Expr& from, Expr& to, std::set<lang::Slot>& indices, std::size_t& nodes) const {
    if (++nodes > most_nodes_of_a_lookup || !from.binds.empty()) return false;
    if (from.op == Op::turn || from.op == Op::opponent || from.op == Op::stuck) return false;
    if (from.op == Op::variable && from.slot >= rules_.first_local) {
      const auto argument = arguments_.find(from.slot);
      return argument != arguments_.end() && copy(*argument->second, to, indices, nodes);
    }
    if (from.op == Op::variable && from.slot >= rules_.first_state) {
      if (from.shape.depth > 0) return false;
      indices.insert(from.slot);
    }
    to = {.op = from.op, .shape = from.shape, .slot = from.slot, .number = from.number, .literal = from.literal};
    to.span = from.span;
    return std::ranges::all_of(
        from.operands, [&](const Expr& operand) { return copy(operand, to.operands.emplace_back(), indices, nodes); });
  }

  const lang::Rules& rules_;
  std::map<lang::Slot, const Expr*> arguments_;
};

// Empty where the index is out of range, as at the end of a list.
std::string item_text(eval::Machine& machine, const lang::Rules& rules, const Expr& expr) {
  try {
    return eval::describe(rules, machine.value(expr), expr.shape);
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    return "";
  }
}

}  // namespace

void load_instance(eval::Machine& machine, const eval::Instance& instance) {
  for (lang::Slot slot = 0; slot < instance.rules->first_state; ++slot) machine.assign(slot, instance.fixed[slot]);
}

std::vector<Fact> lookups_at(eval::Machine& machine, const lang::Rules& rules) {
  std::vector<Fact> facts;
  for (const Indexing& indexing : IndexingFinder(rules).found) {
    std::string text = item_text(machine, rules, indexing.expr);
    if (!text.empty()) facts.push_back({print::expression_text(rules, indexing.expr), std::move(text)});
  }
  return facts;
}

}  // namespace backsolve::explore

namespace backsolve {

AxisGuide axis_guide(Solver& solver, const Setup& setup, std::string_view variable, Int from, std::size_t count) {
  const lang::Rules& rules = *solver.game().rules();
  const lang::Slot slot = solver::slot_to_set(rules, variable);
  if (slot < rules.first_state || slot == lang::turn_slot) {
    throw Error(Fault::usage, "`" + std::string(variable) + "` is not a state variable");
  }
  Setup parameters(solver.game());
  for (const Setup::Entry& entry : setup.entries()) {
    const bool is_parameter = solver::slot_to_set(rules, entry.name) < rules.first_state;
    if (is_parameter && entry.value) parameters.set(entry.name, *entry.value);
  }
  solver::Session& session = solver.session();
  session.begin(solver::Workload::once);
  const auto instance = eval::instantiate(solver.game().rules(), solver::given_of(parameters), session.budget());
  const eval::Range range = instance->domains[slot - rules.first_state].items;
  AxisGuide guide{.from = std::max(from, range.low)};
  if (range.low != eval::Range().low) guide.low = range.low;
  if (range.high != eval::Range().high) guide.high = range.high;
  eval::Machine machine(rules, session.budget());
  explore::load_instance(machine, *instance);
  for (const explore::Indexing& indexing : explore::IndexingFinder(rules).found) {
    if (indexing.indices != std::set{slot}) continue;
    Lookup& lookup = guide.lookups.emplace_back(Lookup{print::expression_text(rules, indexing.expr)});
    std::size_t missing = 0;
    for (Wide at = guide.from; at <= range.high && lookup.values.size() < count; ++at) {
      machine.assign(slot, static_cast<Int>(at));
      lookup.values.push_back(explore::item_text(machine, rules, indexing.expr));
      if (lookup.values.back().empty() && ++missing == explore::most_missing_items) break;
    }
  }
  return guide;
}

bool is_index(const Game& game, std::string_view variable) {
  const lang::Slot slot = solver::slot_to_set(*game.rules(), variable);
  return std::ranges::any_of(explore::IndexingFinder(*game.rules()).found,
                             [slot](const explore::Indexing& it) { return it.indices.contains(slot); });
}

}  // namespace backsolve
