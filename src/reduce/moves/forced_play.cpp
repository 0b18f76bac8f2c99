// A move that adds fixed amounts takes a position along a ray. If both sides of a comparison differ by something that
// is monotone along it, and the comparison comes out alike at two points, it does so at all between. So where every
// comparison that makes the move forced does that, play skips an even number of moves and the winner is the same.
#include "reduce/moves/forced_play.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

using Amounts = std::map<Slot, Expr>;

constexpr std::size_t most_ways = 6;
constexpr std::size_t most_forced_nodes = 600;
constexpr Int shortest_jump = 64;
constexpr Int most_doublings = 60;

// A move, or one side of each branch in it.
struct Way {
  std::size_t move = 0;
  Expr condition;               // without which it is not on offer
  std::optional<Amounts> next;  // nothing where it has binders, or may be followed by another move of the same player
};

const Expr* first_choice_in(const Amounts& next) {
  const auto found = std::ranges::find(next, Op::choose, [](const auto& entry) { return entry.second.op; });
  return found != next.end() ? found->second.operands.data() : nullptr;
}

void add_sides(Way way, std::vector<Way>& ways) {
  const Expr* const choice = first_choice_in(*way.next);
  if (choice == nullptr || ways.size() > most_ways) return ways.push_back(std::move(way));
  for (const bool holds : {true, false}) {
    Way side = way;
    side.condition = conjoin({way.condition, holds ? *choice : make_not(*choice)});
    for (auto& [slot, value] : *side.next) {
      if (value.op == Op::choose && value.operands[0] == *choice) value = Expr(value.operands[holds ? 1 : 2]);
    }
    add_sides(std::move(side), ways);
  }
}

std::vector<Way> ways_of(const Rules& rules) {
  std::vector<Way> ways;
  for (std::size_t at = 0; at < rules.moves.size() && ways.size() <= most_ways; ++at) {
    const Move& move = rules.moves[at];
    const std::optional<Effect> effect = move.binders.empty() ? effect_of(rules, move.body) : std::nullopt;
    if (effect && is_number(effect->again, 0)) {
      add_sides({at, conjoin({guard_of(move), conjoin(effect->conditions)}), effect->next}, ways);
      continue;
    }
    std::vector<Expr> conditions;
    if (!move.binders.empty() && is_range(move.binders[0].operands[0])) {
      const Expr& range = move.binders[0].operands[0];
      conditions.push_back(make_node(Op::less_equal, range.operands[0], last_of_range(range)));
    }
    for (const Expr& condition : conditions_on_binders(rules, move)) {
      const auto is_local = [&](Slot slot) { return slot >= rules.first_local; };
      if (std::ranges::none_of(free_slots(condition), is_local)) conditions.push_back(condition);
    }
    ways.push_back({at, conjoin(conditions)});
  }
  return ways;
}

// Whether the way may be on offer, and lead to a position that the opponent has not won.
Expr is_worth_playing(const Rules& rules, const Way& way) {
  if (!way.next) return way.condition;
  std::vector<Expr> conditions;
  for (const auto& [slot, value] : *way.next) {
    conditions.push_back(make_within(make_variable(rules, slot), rules.variables[slot].type.items));
  }
  conditions.insert(conditions.end(), rules.legal.begin(), rules.legal.end());
  Expr loses = make_truth(false);
  for (auto ending = rules.endings.rbegin(); ending != rules.endings.rend(); ++ending) {
    const Expr is_loss = make_truth(ending->verdict == lang::Verdict::win && ending->value.op == Op::turn);
    loses = ending->reads_stuck ? make_truth(false) : make_simple(Op::choose, {ending->condition, is_loss, loses});
  }
  conditions.push_back(make_not(loses));
  return conjoin({way.condition, simplify(substitute_all(conjoin(conditions), *way.next))});
}

// Throws an Obstacle at what may not be monotone.
class Ray {
 public:
  Ray(const Rules& rules, Amounts steps, const Inequalities& types)
      : rules_(rules), steps_(std::move(steps)), types_(types) {
    for (const auto& [slot, step] : steps_) moving_.insert(slot);
  }

  Amounts after(const Expr& moves) const {
    Amounts position;
    for (const auto& [slot, step] : steps_) {
      position[slot] = make_simple(Op::add, {make_variable(rules_, slot), make_simple(Op::multiply, {moves, step})});
    }
    return position;
  }

  // Adds, for each comparison that the condition is made of and that may change, what is at least 0 where it holds.
  void add_slacks(const Expr& condition, std::vector<Expr>& slacks) const {
    const Op op = condition.op;
    const std::vector<Expr>& sides = condition.operands;
    if (!reads_any(condition, moving_)) return;
    if (op == Op::logical_and || op == Op::logical_or || op == Op::logical_not || op == Op::choose) {
      for (const Expr& side : sides) add_slacks(side, slacks);
    } else if (const std::optional<Expr> slack = slack_of(condition)) {
      Expr plain = weighted_sum(*slack).expression();
      plain.span = condition.span;
      if (std::ranges::count(slacks, plain) == 0) slacks.push_back(std::move(plain));
    } else {
      const bool is_equation = is_comparison(op) && sides[0].shape.depth == 0;
      const Expr left = is_equation ? sides[0] : condition, right = is_equation ? sides[1] : make_number(0);
      add_slacks(make_node(Op::less, left, right), slacks);
      if (left.callee != "capped_power" || left.operands[2] != right)
        add_slacks(make_node(Op::greater, left, right), slacks);
    }
  }

  // Positive where the expression never falls along the ray, negative where it never rises, and 0 where it stays.
  Expr trend_of(const Expr& expr) const {
    Expr linear = make_number(0);
    std::vector<Expr> curves;
    for (const auto& [weight, term] : weighted_sum(expr).terms) {
      if (!reads_any(term, moving_)) continue;
      if (term.op == Op::variable) {
        linear = make_simple(Op::add, {linear, make_simple(Op::multiply, steps_.at(term.slot), weight)});
      } else {
        curves.push_back(make_simple(Op::multiply, trend_of_term(term), weight > 0 ? 1 : -1));
      }
    }
    if (curves.empty()) return sign_of(linear);
    if (curves.size() > 1 || !is_number(linear, 0)) block(expr);
    return curves[0];
  }

 private:
  [[noreturn]] static void block(const Expr& expr) {
    throw Obstacle{"it may both rise and fall while a move is repeated", expr.span};
  }

  static Expr sign_of(const Expr& value) {
    return make_simple(Op::subtract, {make_simple(Op::greater, value, 0), make_simple(Op::less, value, 0)});
  }

  Expr trend_of_term(const Expr& term) const {
    const bool is_capped = term.callee == "capped_power";
    const Op op = is_capped ? Op::power : term.op;
    const std::vector<Expr>& sides = term.operands;
    const auto moves = [&](const Expr& side) { return reads_any(side, moving_); };
    const auto is_at_least = [&](const Expr& side, Int least) {
      return types_.shows_ordered(make_number(least), side);
    };
    if (about(op).yield == lang::Yield::rising) return trend_of(sides[0]);
    if (op == Op::multiply && sides[0] == sides[1] && is_at_least(sides[0], 0)) return trend_of(sides[0]);
    if (!is_arithmetic(op) || sides.size() != (is_capped ? 4 : 2) || (is_capped && moves(sides[2]))) block(term);
    const std::size_t own = moves(sides[0]) ? 0 : 1;
    const Expr& other = sides[1 - own];
    if (moves(other)) block(term);
    const auto scaled = [&](const Expr& factor) {
      return make_simple(Op::multiply, {trend_of(sides[own]), sign_of(factor)});
    };
    if (op == Op::min || op == Op::max || (op == Op::shift_right && own == 0)) return trend_of(sides[own]);
    if (op == Op::multiply || op == Op::shift_left)
      return op == Op::multiply || own == 1 ? scaled(other) : trend_of(sides[0]);
    if (op == Op::divide && own == 0 && is_at_least(other, 1)) return trend_of(sides[0]);
    if (op != Op::power || !is_at_least(sides[0], 0)) block(term);
    return scaled(own == 0 ? other : make_simple(Op::subtract, other, 1));
  }

  const Rules& rules_;
  Amounts steps_;
  const Inequalities& types_;
  Slots moving_;
};

class JumpWriter {
 public:
  explicit JumpWriter(const Rules& old) : draft_(simplified_rules(without_defs(old))), rules_(draft_.rules) {
    ways_ = ways_of(rules_);
    Rules typed = rules_;
    typed.legal.clear();
    types_ = Inequalities(typed);
  }

  PassResult write() && {
    if (ways_.size() > most_ways) return {};
    PassResult blocked;
    std::vector<std::string> names;
    for (const Way& way : ways_) {
      try {
        const std::string name = "`" + rules_.moves[way.move].name + "`";
        if (add_jump(way) && std::ranges::count(names, name) == 0) names.push_back(name);
      } catch (const Obstacle& obstacle) {
        blocked = obstacle;
      }
    }
    if (names.empty()) return blocked;
    rules_.measure.reset();
    Reduction reduction = std::move(draft_).finish("where " + join(names, " or ") + " is forced, play jumps ahead");
    reduction.suits = [](const eval::Instance&, const eval::Position&, Quantity asked) {
      return asked == Quantity::outcome;
    };
    return reduction;
  }

 private:
  // Nothing unless the way adds, to each variable that it changes, what reads none of those.
  std::optional<Amounts> steps_of(const Way& way) const {
    Amounts steps;
    Slots moving;
    for (const auto& [slot, value] : way.next.value_or(Amounts{})) {
      const Expr step = weighted_sum(make_node(Op::subtract, value, make_variable(rules_, slot))).expression();
      if (is_number(step, 0)) continue;
      steps[slot] = step;
      moving.insert(slot);
    }
    const auto is_steady = [&](const auto& entry) { return !reads_any(entry.second, moving); };
    return !steps.empty() && std::ranges::all_of(steps, is_steady) ? std::optional(steps) : std::nullopt;
  }

  Expr is_forced(const Way& way) const {
    std::vector<Expr> conditions;
    for (const lang::Ending& ending : rules_.endings) {
      if (ends_early(ending)) conditions.push_back(make_not(ending.condition));
    }
    conditions.push_back(is_worth_playing(rules_, way));
    for (const Way& other : ways_) {
      if (&other != &way) conditions.push_back(make_not(is_worth_playing(rules_, other)));
    }
    return conjoin(conditions);
  }

  // Most such moves are forced only near the end, where a jump would not pay for looking.
  bool may_last(const Way& way, const Ray& ray, const Expr& forced) const {
    Inequalities facts = types_;
    const Expr own = is_worth_playing(rules_, way);
    facts.assume(own);
    facts.assume(substitute_all(own, ray.after(make_number(shortest_jump))));
    return !is_number(facts.simplified(substitute_all(forced, ray.after(make_number(shortest_jump / 2)))), 0);
  }

  // The greatest power of two up to which the comparisons come out as they do now.
  Expr reach_of(const Ray& ray, const std::vector<Expr>& slacks, const std::vector<Expr>& are_settled) {
    const Expr reach = draft_.add_local("reach"), round = draft_.add_local("round");
    const Expr twice = make_node(Op::multiply, reach, 2);
    std::vector<Expr> conditions{make_node(Op::equal, reach, make_node(Op::shift_left, 1, round))};
    for (std::size_t at = 0; at < slacks.size(); ++at) {
      const Expr holds = make_node(Op::greater_equal, slacks[at], 0);
      const Expr stays = make_node(Op::equal, holds, substitute_all(holds, ray.after(twice)));
      conditions.push_back(make_simple(Op::logical_or, {are_settled[at], stays}));
    }
    Expr fold = make_node(Op::fold, 1, make_each(round, make_node(Op::range_below, 0, most_doublings)),
                          make_node(Op::choose, conjoin(conditions), twice, reach));
    fold.binds = {reach.slot};
    return fold;
  }

  bool add_jump(const Way& way) {
    const std::optional<Amounts> steps = steps_of(way);
    if (!steps) return false;
    const Ray ray(rules_, *steps, types_);
    const Expr forced = is_forced(way);
    if (size_of(forced) > most_forced_nodes || !may_last(way, ray, forced)) return false;
    std::vector<Expr> slacks, are_settled;
    ray.add_slacks(forced, slacks);
    for (const Expr& slack : slacks) {
      const Expr trend = ray.trend_of(slack);
      are_settled.push_back(
          make_simple(Op::choose, {make_simple(Op::greater_equal, slack, 0), make_simple(Op::greater_equal, trend, 0),
                                   make_simple(Op::less_equal, trend, 0)}));
    }
    const Expr moves = draft_.add_local("moves");
    const Expr even = make_node(Op::bit_and, reach_of(ray, slacks, are_settled), -2);
    Block jump = Effect{.next = ray.after(moves)}.statements(rules_);
    jump.insert(jump.begin(), make_assignment(moves, even));
    Block& body = rules_.moves[way.move].body;
    const Block written = plain_bodies_.try_emplace(way.move, body).first->second;
    jump.insert(jump.end(), written.begin(), written.end());
    body = {make_branch(forced, {make_branch(conjoin(are_settled), {}, std::move(jump))}, std::move(body))};
    return true;
  }

  Draft draft_;
  Rules& rules_;
  std::vector<Way> ways_;
  Inequalities types_;
  std::map<std::size_t, Block> plain_bodies_;  // by move, as they were before any jump
};

}  // namespace

PassResult forced_play_pass(const Rules& rules) {
  if (rules.scored || rules.has_parts || rules.mover || !rules.symmetries.empty()) return {};
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (rules.variables[slot].shape.depth > 0 || !rules.variables[slot].type.choices.empty()) return {};
  }
  // The same move must be forced on both players.
  Rules play = rules;
  std::erase_if(play.endings, std::not_fn(ends_early));
  for (lang::Ending& ending : play.endings) ending.value = {};
  bool tells_players = std::ranges::any_of(play.moves, [](const Move& move) { return move.by.has_value(); });
  for_each_rule(play, [&](const Expr& rule) { tells_players |= reads_any(rule, {lang::turn_slot}); });
  return tells_players ? PassResult() : JumpWriter(rules).write();
}

}  // namespace backsolve::reduce
