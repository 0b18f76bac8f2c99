#include "solution/tables/recurrence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formula/syntax.hpp"

namespace backsolve::solution {
namespace {

using code::assign;
using code::branch;
using code::extend;
using code::make;
using code::number;
using code::player;

constexpr Int drawn = 2;

Expr other_than(const Expr& turn) { return make(Op::subtract, {number(1), turn}); }

bool reads_stuck(const Expr& condition) {
  return condition.op == Op::stuck || std::ranges::any_of(condition.operands, reads_stuck);
}

// From the first player's point of view to that of `turn`, or back.
Expr seen_by(const Expr& turn, const Expr& score) {
  return make(Op::choose, {make(Op::equal, {turn, player(0)}), score, make(Op::negate, {score})});
}

Expr grundy_after(const Successor& successor, const LookUp& look_up) {
  Expr total = number(0);
  for (const Position& part : successor.parts) total = make(Op::bit_xor, {total, look_up(part)});
  return total;
}

class Recurrence {
 public:
  Recurrence(const Position& position, Entry entry, const LookUp& look_up, const Expr& result, const Finish& finish)
      : position_(position),
        program_(position.program()),
        turn_(position.values.at(lang::turn_slot)),
        entry_(entry),
        look_up_(look_up),
        result_(result),
        finish_(finish) {}

  Block write(const code::Facts& facts, const Expr& if_stuck) const {
    if (entry_ == Entry::grundy) return least_excluded(facts);
    return entry_ == Entry::lead || entry_ == Entry::score ? best_score(facts, if_stuck)
                                                           : best_outcome(facts, if_stuck);
  }

 private:
  Block least_excluded(const code::Facts& facts) const {
    const Expr options = program_.add("options", {.depth = 1});
    Block block{assign(options, code::empty_list(options.shape))};
    extend(block, moves_of(position_, facts, [&](const Successor& it) {
             return Block{code::append(options, grundy_after(it, look_up_))};
           }));
    block.push_back(assign(result_, make_call(code::Library::mex, {options})));
    return block;
  }

  Block best_score(const code::Facts& facts, const Expr& if_stuck) const {
    const Expr none = no_score(program_);
    Block block{assign(result_, none)};
    extend(block, moves_of(position_, facts, [&](const Successor& it) {
             Expr side = make(Op::equal, {entry_ == Entry::lead ? it.turn : turn_, player(0)});
             if (it.facts.shows(side)) side = lang::make_truth(true);
             if (it.facts.shows(make(Op::logical_not, {side}))) side = lang::make_truth(false);
             Block steps;
             Expr next = look_up_(it.parts[0]);
             if (side.op != Op::number) next = steps.emplace_back(assign(program_.add("next"), next)).target;
             const Expr option =
                 make(Op::choose, {side, make(Op::add, {it.gain, next}), make(Op::subtract, {it.gain, next})});
             steps.push_back(assign(result_, make(Op::max, {result_, option})));
             return steps;
           }));
    const Expr is_stuck = make(Op::equal, {result_, none});
    extend(block,
           branch(is_stuck, {assign(result_, if_stuck)},
                  branch(make(Op::not_equal, {turn_, player(0)}), {assign(result_, make(Op::negate, {result_}))})));
    return block;
  }

  Block best_outcome(const code::Facts& facts, const Expr& if_stuck) const {
    const bool names_winner = entry_ == Entry::winner;
    const Expr loss = names_winner ? other_than(turn_) : number(0);
    const Expr stuck = if_stuck == loss ? number(0) : program_.add("stuck");
    Block block{assign(result_, loss)};
    if (stuck.op == Op::variable) block.push_back(assign(stuck, number(1)));
    extend(block, moves_of(position_, facts, [&](const Successor& it) {
             Block steps;
             if (stuck.op == Op::variable) steps.push_back(assign(stuck, number(0)));
             const Expr win = names_winner ? turn_ : number(1);
             Block wins = finish_ ? finish_(win) : Block{assign(result_, win)};
             if (it.is_in_loop && !finish_) wins.push_back({.kind = code::Kind::leave});
             if (!may_draw(position_.rules())) {
               extend(steps, branch(wins_by(it, turn_, entry_, look_up_), std::move(wins)));
               return steps;
             }
             const Expr next = program_.add("next", {lang::Flavour::player});
             const Expr draws =
                 make(Op::logical_and, {make(Op::equal, {next, player(drawn)}), make(Op::not_equal, {result_, turn_})});
             steps.push_back(assign(next, look_up_(it.parts[0])));
             extend(steps, branch(make(Op::equal, {next, turn_}), std::move(wins),
                                  branch(draws, {assign(result_, player(drawn))})));
             return steps;
           }));
    extend(block, branch(stuck, {assign(result_, if_stuck)}));
    return block;
  }

  const Position& position_;
  code::Program& program_;
  Expr turn_;
  Entry entry_;
  const LookUp& look_up_;
  const Expr& result_;
  const Finish& finish_;
};

Expr winner_from(Entry entry, const Expr& value, const Expr& turn, code::Program& program) {
  if (entry == Entry::winner) return value;
  if (entry == Entry::mover_wins || entry == Entry::grundy) {
    const auto as_player = [](Expr it) {
      it.shape.flavour = lang::Flavour::player;
      return it;
    };
    return make(Op::choose, {value, as_player(turn), as_player(other_than(turn))});
  }
  const Expr score = program.add("result");
  Expr winner = make(
      Op::let, {entry == Entry::lead ? seen_by(turn, value) : value,
                make(Op::choose, {make_operation(Op::greater, score, 0), player(0),
                                  make(Op::choose, {make_operation(Op::less, score, 0), player(1), player(drawn)})})});
  winner.binds = {score.slot};
  return winner;
}

}  // namespace

bool may_draw(const lang::Rules& rules) {
  return std::ranges::any_of(rules.endings, [](const lang::Ending& it) { return it.verdict == lang::Verdict::draw; });
}

Entry entry_for(const lang::Rules& rules, bool asks_grundy, bool needs_winner) {
  const bool is_even = formula::treats_players_alike(rules);
  if (rules.scored) return is_even && !rules.endless_winner ? Entry::lead : Entry::score;
  if (asks_grundy || rules.has_parts) return Entry::grundy;
  return is_even && !needs_winner && !may_draw(rules) ? Entry::mover_wins : Entry::winner;
}

bool depends_on_turn(const lang::Rules& rules, Entry entry) {
  return !rules.mover && (entry == Entry::winner || entry == Entry::score);
}

const char* name_for(Entry entry) {
  switch (entry) {
    case Entry::mover_wins:
      return "wins";
    case Entry::winner:
      return "winner";
    case Entry::lead:
      return "lead";
    case Entry::score:
      return "score";
    case Entry::grundy:
      return "grundy";
  }
  throw Error(Fault::system, "there is no such entry of a table");
}

std::string meaning_of(const lang::Rules& rules, Entry entry) {
  if (entry == Entry::score)
    return fmt::format("the score from there on, which {} wants high and {} low", rules.players[0], rules.players[1]);
  if (entry == Entry::lead) return "how much more the player to move gains than the other, from there on";
  return entry == Entry::grundy   ? "its Grundy value"
         : entry == Entry::winner ? "who wins"
                                  : "whether the player to move wins";
}

code::Interval range_of(Entry entry) {
  if (entry == Entry::grundy) return {0, code::any_length.high};
  return entry == Entry::mover_wins ? code::Interval{0, 1}
         : entry == Entry::winner   ? code::Interval{0, drawn}
                                    : code::int64_range;
}

Expr answer_from(Op query, Entry entry, const Expr& value, const Position& position) {
  const Expr& turn = position.values.at(lang::turn_slot);
  if (query == Op::score) return entry == Entry::lead ? seen_by(turn, value) : value;
  if (query == Op::winner) return winner_from(entry, value, turn, position.program());
  if (query != Op::wins || entry == Entry::mover_wins) return value;
  if (entry == Entry::winner) return make(Op::equal, {value, turn});
  return make_operation(Op::greater, entry == Entry::score ? seen_by(turn, value) : value, 0);
}

Expr wins_by(const Successor& successor, const Expr& turn, Entry entry, const LookUp& look_up) {
  if (entry == Entry::grundy) return make(Op::equal, {grundy_after(successor, look_up), number(0)});
  const Expr next = look_up(successor.parts[0]);
  if (entry == Entry::winner) return make(Op::equal, {next, turn});
  return make(Op::choose, {make(Op::equal, {successor.turn, turn}), next, make_not(next)});
}

Expr no_score(code::Program& program) {
  const auto known = std::ranges::find(program.variables, "no score", &code::Variable::name);
  if (known != program.variables.end()) return reduce::make_local(static_cast<Slot>(known - program.variables.begin()));
  Expr none = program.add("no score");
  program[none].constant = -std::numeric_limits<Int>::max();
  return none;
}

Endings::Endings(const Position& position, Entry entry) : position_(position), entry_(entry) {
  work_out_turn(position_);
  for (const lang::Ending& ending : position.rules().endings) add(ending.condition, ending);
}

void Endings::add(const Expr& condition, const lang::Ending& ending) {
  if (condition.op == Op::logical_or && reads_stuck(condition)) {
    add(condition.operands[0], ending);
    return add(condition.operands[1], ending);
  }
  const bool is_late = !late_.empty() || reads_stuck(condition);
  if (is_late && !is_number(position_(condition), 0)) {
    throw Unfit{fmt::format("the ending on line {} is tried after the moves, and may hold where there are some",
                            place_of(ending.span).line)};
  }
  (is_late ? late_ : early_).push_back({&condition, &ending});
}

Expr Endings::value_of(const lang::Ending& ending, Position& position) const {
  if (entry_ == Entry::grundy) return number(0);
  if (ending.verdict == lang::Verdict::draw) return player(drawn);
  return entry_ == Entry::mover_wins ? make(Op::equal, {position(ending.value), number(0)}) : position(ending.value);
}

Expr Endings::if_stuck(Position position) const {
  position.stuck = true;
  Expr value = value_of(*late_.back().ending, position);
  for (auto it = late_.rbegin() + 1; it != late_.rend(); ++it) {
    value = make(Op::choose, {position(*it->condition), value_of(*it->ending, position), value});
  }
  return value;
}

Block Endings::write(const std::function<Block(const Expr&)>& end, code::Facts facts, const GoOn& go_on) const {
  Position position = position_;
  std::vector<std::pair<Expr, Expr>> cases;
  for (const Case& each : early_) {
    cases.emplace_back(position(*each.condition), value_of(*each.ending, position));
    facts.assume(cases.back().first, false);
  }
  Block block;
  if (const Expr mover = position.values.at(lang::turn_slot); !code::is_trivial(mover)) {
    block.push_back(assign(position.rename(lang::turn_slot), mover));
  }
  extend(block, go_on(position, facts));
  for (auto it = cases.rbegin(); it != cases.rend(); ++it) block = branch(it->first, end(it->second), std::move(block));
  return block;
}

Block recurrence(const Position& position, const code::Facts& facts, Entry entry, const LookUp& look_up,
                 const Expr& result, const Finish& finish) {
  const Endings endings(position, entry);
  Block block =
      endings.write([&](const Expr& value) { return Block{assign(result, value)}; }, facts,
                    [&](const Position& now, const code::Facts& known) {
                      return Recurrence(now, entry, look_up, result, finish).write(known, endings.if_stuck(now));
                    });
  const auto declares = [&](const code::Statement& it) { return is_variable(it.target, result.slot); };
  if (std::ranges::none_of(block, declares)) block.insert(block.begin(), assign(result, number(0)));
  return block;
}

}  // namespace backsolve::solution
