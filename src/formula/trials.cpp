#include "formula/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formula/guessed.hpp"
#include "formula/moves.hpp"
#include "formula/narrow.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

struct Round {
  Size size;
  int draws = 0;
};

// The small sizes are for games so costly to label that few starts were. A formula's rare cases need many draws.
constexpr std::array<Round, 6> far_rounds{
    {{{200, 3}, 12}, {{60, 30}, 12}, {{15, 200}, 12}, {{4, 1000}, 12}, {{7, 3}, 300}, {{4, 8}, 300}}};
constexpr std::size_t most_far_moves = 3000;
constexpr Slice::Checks far_effort{2000};
constexpr Int longest_proved = 4;
constexpr double proving_seconds = 6;

// Whether the expression may count items or moves, so that it grows with a length and not with a magnitude.
bool counts(const lang::Rules& rules, const Scope& scope, const lang::Expr& expr) {
  const std::vector<lang::Slot> setters = length_setters(rules);
  bool found = false;
  for_each_node(expr, [&](const lang::Expr& node) {
    found |= node.op == lang::Op::len || node.op == lang::Op::count;
    if (node.op != lang::Op::variable) return;
    const bool is_counter =
        node.slot >= rules.first_state && node.slot < rules.first_local && !scope.is_free(node.slot);
    found |= is_counter || std::find(setters.begin(), setters.end(), node.slot) != setters.end();
  });
  return found;
}

enum class Verdict : std::uint8_t { untold, agrees, differs };

// `next` becomes a position that the best move leads to, if there is one.
Verdict try_one_move(Reader& reader, eval::Interpreter& interpreter, Quantity quantity, const eval::Position& position,
                     std::optional<eval::Position>& next) {
  const eval::Instance& instance = interpreter.instance();
  const std::optional<Label> label = reader.label(point_of(instance, position), quantity);
  if (!label) return Verdict::untold;
  if (const auto ending = interpreter.ending(position)) {
    return ending->winner == label->winner ? Verdict::agrees : Verdict::differs;
  }
  const Player mover = interpreter.mover(position);
  const auto merit = [&](const Label& it) {
    if (quantity == Quantity::score) return mover == Player::first ? it.number : -it.number;
    return it.winner == Winner::draw ? Int{0} : it.winner == win_for(mover) ? 1 : -1;
  };
  std::optional<Int> best;
  std::size_t tried = 0;
  bool saw_all = true;
  interpreter.for_each_move(position, [&](const eval::Successor& successor) {
    const std::optional<Label> worth = worth_of(reader, instance, successor, quantity, mover);
    if (worth && (!best || merit(*worth) > *best)) {
      best = merit(*worth);
      next = successor.splits ? std::nullopt : std::optional(successor.position);
    }
    saw_all = ++tried < most_far_moves && worth && saw_all;
    return tried < most_far_moves;
  });
  if (best == merit(*label)) return Verdict::agrees;
  return saw_all || best > merit(*label) ? Verdict::differs : Verdict::untold;
}

// Unknown where the guesser cannot take that part of the scope, or the types leave no start in it.
ClosedForm judge_part(const Context& context, const Scope& part, const guess::Formula& claim) {
  try {
    return guesser_refusal(context, part) ? ClosedForm{} : ask_guesser(context, part, claim);
  } catch (const Error& error) {
    if (error.fault != Fault::usage) throw;
    return {};
  }
}

}  // namespace

Size reach_of(std::span<const Start> starts) {
  Size reach;
  for (const Start& start : starts) {
    reach = {std::max(reach.length, start.size.length), std::max(reach.magnitude, start.size.magnitude)};
  }
  return reach;
}

std::optional<Int> unreached_constant(const Context& context, const Scope& scope, Size reach) {
  const lang::Rules& rules = *context.rules;
  std::vector<Value> fixed = eval::constants_of(context.rules, context.budget);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    const std::optional<lang::Expr>& initial = rules.variables[slot].initial;
    const auto by_default = initial && !scope.is_free(slot) ? literal_of(*initial) : std::nullopt;
    fixed.push_back(scope.fixed.values[slot].value_or(by_default.value_or(0)));
  }
  std::optional<Int> unreached;
  const auto require_within = [&](const lang::Expr& expr, Int most) {
    std::vector<Int> numbers;
    collect_literals(expr, lang::Flavour::integer, fixed, numbers);
    // A constant such as `10 ** 6` is larger than its literals.
    for_each_node(expr, [&](const lang::Expr& node) {
      const std::vector<lang::Slot> slots = is_arithmetic(node.op) ? slots_read(node) : std::vector{lang::turn_slot};
      if (!slots.empty() && slots.back() >= rules.first_parameter) return;
      numbers.push_back(evaluate_exactly(rules, node, {fixed}, context.budget).value_or(0).number());
    });
    for (const Int number : numbers) {
      if (number >= most || number <= -most) unreached = number;
    }
  };
  for_each_rule(rules, [&](const lang::Expr& rule) {
    require_within(rule, std::max(reach.length, reach.magnitude));
    for_each_node(rule, [&](const lang::Expr& node) {
      if (reach.length > 0 && is_comparison(node.op) && counts(rules, scope, node)) require_within(node, reach.length);
    });
  });
  return unreached;
}

std::optional<Consistency> try_far_moves(const Context& context, const ClosedForm& form, Sampler& sampler) {
  Consistency result;
  if (!form.certificate) return result;
  Reader reader(*context.rules, form, context.budget);
  bool differs = false;
  const auto try_start = [&](Size size) {
    const std::optional<Start> start = sampler.draw(size.length / 2, size);
    if (!start) return;
    eval::Interpreter interpreter(start->instance, context.budget);
    // The second position is a lost one where the first is won.
    std::optional<eval::Position> next = start->position;
    for (int ply = 0; ply < 2 && next; ++ply) {
      const Verdict verdict =
          try_one_move(reader, interpreter, form.scope.quantity, *std::exchange(next, std::nullopt), next);
      differs |= verdict == Verdict::differs;
      if (verdict != Verdict::agrees) return;
      ++result.positions;
      result.reach = {std::max(result.reach.length, start->size.length),
                      std::max(result.reach.magnitude, start->size.magnitude)};
    }
  };
  for (const Round round : far_rounds) {
    within_effort(context.budget, far_effort, [&] {
      for (int draw = 0; draw < round.draws && !differs; ++draw) try_start(round.size);
    });
  }
  return differs ? std::nullopt : std::optional(result);
}

void prove_short_lengths(const Context& context, const guess::Formula& claim, ClosedForm& form) {
  const lang::Rules& rules = *context.rules;
  std::vector<std::string> lengths;
  for (const lang::Slot slot : free_lists(rules, form.scope)) {
    if (!rules.variables[slot].type.dimensions[0].exact) lengths.push_back("len(" + name_of(rules, slot) + ")");
  }
  for (const lang::Slot slot : length_setters(rules)) {
    if (form.scope.is_free(slot)) lengths.push_back(name_of(rules, slot));
  }
  if (lengths.size() != 1 || form.scope.tree) return;
  std::optional<Int> shortest;
  within_effort(context.budget, std::min(proving_seconds, context.budget.seconds_left() / 2), [&] {
    for (Int length = 1; length <= longest_proved; ++length) {
      const ClosedForm judged = judge_part(context, with_length(rules, form.scope, length), claim);
      if (judged.evidence.status == Status::refuted) {
        form.evidence = {.status = Status::refuted};
        form.counterexample = judged.counterexample;
        return;
      }
      if (judged.evidence.status == Status::proved) {
        shortest = shortest.value_or(length);
        form.evidence.proved_part = length == *shortest ? fmt::format("{} == {}", lengths[0], length)
                                                        : fmt::format("{} <= {} <= {}", *shortest, lengths[0], length);
      } else if (shortest || judged.evidence.status == Status::checked) {
        return;
      }
    }
  });
}

}  // namespace backsolve::formula
