#include "reduce/moves/ranges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int shortest_walked_range = 24;

// A move in two halves. In these the binder stands for the value that `variable` takes.
struct Walk {
  Slot variable = 0;
  Slot binder = 0;
  Expr low, high;            // they read the position before the move
  Effect entry;              // does not read the binder
  Effect exit;               // reads nothing that the entry or the walk changes. Its conditions pick the targets
  std::optional<Int> fixed;  // 1 if `high` reads none of that either, and else -1 if `low` does not
  Expr length;               // of the range as written
};

// Everything that decides whether the move is offered, each part made as simple as those before it allow.
std::optional<Effect> whole_effect(const Rules& rules, const Move& move, Inequalities facts) {
  std::optional<Effect> effect = effect_of(rules, move.body);
  if (!effect) return std::nullopt;
  std::vector<Expr> conditions = std::exchange(effect->conditions, {});
  if (move.guard) conditions.insert(conditions.begin(), without_defs(*move.guard));
  for (const auto& [slot, value] : effect->next) {
    if (value.shape.depth > 0) return std::nullopt;
    conditions.push_back(make_admitted(value, rules.variables[slot].type));
  }
  for (const Expr& legal : rules.legal) {
    if (reads_any(legal, {lang::turn_slot})) return std::nullopt;
    conditions.push_back(substitute_all(without_defs(legal), effect->next));
  }
  for (const Expr& written : conditions) {
    for (const Expr& part : conjuncts_of(written)) {
      Expr condition = facts.simplified(without_defs(part));
      facts.assume(condition);
      if (!is_true(condition)) effect->conditions.push_back(std::move(condition));
    }
  }
  effect->gain = facts.simplified(effect->gain);
  for (auto& [slot, value] : effect->next) value = facts.simplified(value);
  return effect;
}

// Throws an Obstacle where something reads both where the move lands and where it began.
class WalkFinder {
 public:
  WalkFinder(const Rules& rules, const Inequalities& facts, const Move& move, Slot variable, Affine form)
      : type_(rules.variables[variable].type.items),
        facts_(facts),
        move_(move),
        next_(std::move(form)),
        early_{variable} {
    walk_.variable = variable;
    walk_.binder = move.binders[0].binds[0];
  }

  Walk find(const Effect& effect, const Expr& range) && {
    const auto place = [this](const Expr& amount) {
      return make_node(next_.sign > 0 ? Op::add : Op::subtract, next_.rest, amount);
    };
    const Expr last = last_of_range(range);
    walk_.length = weighted_sum(make_node(Op::subtract, last, range.operands[0])).expression();
    walk_.entry.conditions = {make_node(Op::less_equal, range.operands[0], last)};
    lows_ = {place(next_.sign > 0 ? range.operands[0] : last)};
    highs_ = {place(next_.sign > 0 ? last : range.operands[0])};
    // A walk must not leave the type, even where a condition on the targets implies it.
    if (type_.low) lows_.push_back(*type_.low);
    if (type_.high) highs_.push_back(*type_.high);
    divide_assignments(effect);
    for (const Expr& condition : effect.conditions) {
      for (const Expr& part : without_abs(at_target(condition))) divide_condition(part);
    }
    WeightedSum early = weighted_sum(at_target(effect.gain));
    WeightedSum late;
    for (auto& term : std::exchange(early.terms, {})) (is_late(term.second) ? late : early).terms.push_back(term);
    walk_.entry.gain = early.expression();
    walk_.exit.gain = late.expression();
    walk_.exit.again = at_target(effect.again);
    require_late(walk_.exit.again);
    walk_.low = facts_.simplified(lang::make_operation(Op::max, lows_));
    walk_.high = facts_.simplified(lang::make_operation(Op::min, highs_));
    if (!reads_any(walk_.low, early_)) walk_.fixed = -1;
    if (!reads_any(walk_.high, early_)) walk_.fixed = 1;
    return std::move(walk_);
  }

 private:
  Expr at_target(const Expr& expr) const {
    const Expr amount = next_.variable_for(make_local(walk_.binder));
    return Inequalities().simplified(substitute(expr, walk_.binder, amount));
  }

  void require_late(const Expr& expr) const {
    if (!reads_any(expr, early_)) return;
    throw Obstacle{"it ties where the move lands to where it began",
                   expr.span.source != nullptr ? expr.span : move_.span};
  }

  bool is_late(const Expr& expr) const {
    if (!reads_any(expr, {walk_.binder})) return false;
    require_late(expr);
    return true;
  }

  void divide_assignments(const Effect& effect) {
    for (const auto& [slot, value] : effect.next) {
      if (slot != walk_.variable) walk_.exit.next[slot] = at_target(value);
    }
    const auto is_early = [this](const auto& entry) {
      return !is_late(entry.second) && reads_any(entry.second, early_);
    };
    for (auto it = walk_.exit.next.begin();
         (it = std::ranges::find_if(walk_.exit.next, is_early)) != walk_.exit.next.end();) {
      early_.insert(it->first);
      walk_.entry.next.insert(walk_.exit.next.extract(it));
    }
  }

  void divide_condition(const Expr& condition) {
    const std::optional<Expr> slack = slack_of(condition);
    if (const auto form = slack ? affine_in(*slack, walk_.binder) : std::nullopt) {
      (form->sign > 0 ? lows_ : highs_).push_back(form->variable_for(make_number(0)));
    } else {
      (is_late(condition) ? walk_.exit : walk_.entry).conditions.push_back(condition);
    }
  }

  const lang::Bounds& type_;
  const Inequalities& facts_;
  const Move& move_;
  Affine next_;  // of the variable's next value, from the binder
  Slots early_;  // what has changed by the exit
  std::vector<Expr> lows_, highs_;
  Walk walk_;
};

// Without scores, the sweep and the heap engine do better on a range of which every value is a move.
std::optional<Walk> walk_for(const Rules& rules, const Inequalities& facts, const Move& move, PassResult& blocked) {
  if (move.binders.size() != 1) return std::nullopt;
  const Slot binder = move.binders[0].binds[0];
  const Expr range = without_defs(move.binders[0].operands[0]);
  if (!is_range(range) || (move.by && reads_any(*move.by, {binder}))) return std::nullopt;
  Inequalities inside = facts;
  inside.assume(make_in_range(make_variable(rules, binder), range));
  const std::optional<Effect> effect = whole_effect(rules, move, std::move(inside));
  if (!effect) return std::nullopt;
  const auto looks_up = [&](const Expr& node) {
    return (node.op == Op::index || node.op == Op::contains) && reads_any(node, {binder});
  };
  const auto reads_list = [&](const Expr& condition) { return find_node(condition, looks_up) != nullptr; };
  if (!rules.scored && std::ranges::none_of(effect->conditions, reads_list)) return std::nullopt;
  for (const auto& [slot, value] : effect->next) {
    if (!rules.variables[slot].type.choices.empty()) continue;
    try {
      if (auto form = affine_in(value, binder)) return WalkFinder(rules, facts, move, slot, *form).find(*effect, range);
    } catch (const Obstacle& found) {
      blocked = found;
    }
  }
  return std::nullopt;
}

// No step leads where no target is left, so a walk is never stuck.
class WalkWriter {
 public:
  WalkWriter(const Rules& rules, const std::map<std::size_t, Walk>& walks) : old_(rules), draft_(rules) {
    const Expr zero = make_number(0);
    walking_ = draft_.add_state("walking", integer_type(zero, make_number(std::ssize(walks))), zero);
    if (std::ranges::any_of(walks, [](const auto& entry) { return !entry.second.fixed; })) {
      goal_ = draft_.add_state("goal", integer_type({}, {}), zero);
    }
    Rules& reduced = draft_.rules;
    reduced.measure.reset();
    reduced.is_misere = false;
    reduced.not_impartial = reduced.no_grundy = reduced.no_canonical =
        Obstacle{"a move is made in steps", rules.moves[0].span};
    for (Expr& legal : reduced.legal) legal = make_node(Op::logical_or, make_node(Op::not_equal, walking_, 0), legal);
    for (lang::Ending& ending : reduced.endings) {
      if (ends_early(ending)) ending.condition = conjoin({is_at(0), ending.condition});
    }
    reduced.moves.clear();
    Int number = 0;
    for (std::size_t move = 0; move < rules.moves.size(); ++move) {
      if (walks.contains(move)) {
        add_walk(rules.moves[move], walks.at(move), ++number);
      } else {
        add_unchanged(rules.moves[move]);
      }
    }
  }

  Reduction finish(std::string summary) && { return std::move(draft_).finish(std::move(summary)); }

 private:
  Expr is_at(Int walk) const { return make_node(Op::equal, walking_, walk); }

  void add_unchanged(Move move) {
    if (move.binders.empty()) {
      move.guard = conjoin({is_at(0), guard_of(move)});
    } else {
      move.binders[0].operands[0] = make_list_if(is_at(0), move.binders[0].operands[0]);
    }
    draft_.rules.moves.push_back(std::move(move));
  }

  Expr has_target(const Walk& walk, const Expr& low, const Expr& high) {
    if (walk.exit.conditions.empty()) return make_node(Op::less_equal, low, high);
    const Expr target = draft_.add_local("target");
    const Expr is_one = substitute(conjoin(walk.exit.conditions), walk.binder, target);
    return make_node(Op::any, make_node(Op::comprehension, make_each(target, make_node(Op::range, low, high)), is_one));
  }

  void add(const Move& move, const Expr& guard, const Effect& effect, bool is_entry) {
    draft_.rules.moves.push_back({.name = move.name,
                                  .by = is_entry ? move.by : std::nullopt,
                                  .guard = guard,
                                  .body = effect.statements(draft_.rules),
                                  .span = move.span});
  }

  // From one end of `low..high` towards the other.
  void add_entry(const Move& move, const Walk& walk, Int number, const Expr& low, const Expr& high, bool rises) {
    Effect entry = walk.entry;
    // The first test keeps the ends in order for those that follow.
    entry.conditions.push_back(make_node(Op::less_equal, walk.low, walk.high));
    entry.conditions.push_back(has_target(walk, low, high));
    entry.again = make_truth(true);
    entry.next[walk.variable] = rises ? low : high;
    entry.next[walking_.slot] = make_number(number);
    if (!walk.fixed) entry.next[goal_.slot] = rises ? high : low;
    add(move, is_at(0), entry, true);
  }

  void add_step(const Move& move, const Walk& walk, Int number, const Expr& goal, bool rises) {
    const Expr next = make_node(rises ? Op::add : Op::subtract, make_variable(old_, walk.variable), 1);
    const Effect step{.conditions = {rises ? has_target(walk, next, goal) : has_target(walk, goal, next)},
                      .again = make_truth(true),
                      .next = {{walk.variable, next}}};
    add(move, is_at(number), step, false);
  }

  // The number in `low + 1..high` that ends in the most binary zeros, or else `high`. Intervals of like length share
  // it with their neighbours, so each value lies on few walks towards one.
  static Expr pivot_of(const Expr& low, const Expr& high) {
    const Expr differing = make_node(Op::bit_xor, low, high);
    const Expr zeros = make_node(Op::max, make_node(Op::subtract, make_node(Op::bit_length, differing), 1), 0);
    return make_node(Op::choose, make_node(Op::less, differing, 0), 0,
                     make_node(Op::shift_left, make_node(Op::shift_right, high, zeros), zeros));
  }

  void add_walk(const Move& move, const Walk& walk, Int number) {
    const Expr pivot = pivot_of(walk.low, walk.high);
    for (const bool rises : {true, false}) {
      if (!walk.fixed) {
        add_entry(move, walk, number, rises ? walk.low : pivot, rises ? make_node(Op::subtract, pivot, 1) : walk.high,
                  rises);
        add_step(move, walk, number, goal_, rises);
      } else if (rises == (walk.fixed > 0)) {
        add_entry(move, walk, number, walk.low, walk.high, rises);
        add_step(move, walk, number, rises ? walk.high : walk.low, rises);
      }
    }
    Effect exit = walk.exit;
    exit.next[walking_.slot] = make_number(0);
    if (!walk.fixed) exit.next[goal_.slot] = make_number(0);
    add(move, is_at(number), exit, false);
    edit_each_expr(draft_.rules.moves.back().body, [&](Expr& expr) {
      expr = substitute(std::move(expr), walk.binder, make_variable(old_, walk.variable));
    });
  }

  const Rules& old_;
  Draft draft_;
  Expr walking_;  // 0, or else the number of the walk that is under way
  Expr goal_;     // where it must end, if the rest of the position does not say
};

}  // namespace

PassResult range_pass(const Rules& rules) {
  if (rules.mover || rules.has_parts || !rules.symmetries.empty() || (rules.scored && rules.endless_winner)) return {};
  const Inequalities facts(rules);
  std::map<std::size_t, Walk> walks;
  PassResult blocked;
  std::vector<std::string> names;
  std::vector<Expr> are_long;
  for (std::size_t move = 0; move < rules.moves.size(); ++move) {
    std::optional<Walk> walk = walk_for(rules, facts, rules.moves[move], blocked);
    if (!walk || (walk->length.op == Op::number && walk->length.number < shortest_walked_range)) continue;
    names.push_back("`" + rules.moves[move].name + "`");
    are_long.push_back(make_node(Op::greater_equal, walk->length, shortest_walked_range));
    walks.emplace(move, std::move(*walk));
  }
  if (walks.empty()) return blocked;
  Reduction reduction = WalkWriter(rules, walks).finish(fmt::format("{} keeps a running best", join(names, ", ")));
  reduction.saves_work = disjoin(are_long);
  reduction.suits = [](const eval::Instance&, const eval::Position&, Quantity quantity) {
    return quantity == Quantity::outcome || quantity == Quantity::score;
  };
  return reduction;
}

}  // namespace backsolve::reduce
