#include "formula/learn/opening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formula/formula_labeller.hpp"
#include "formula/learn/check/sufficiency.hpp"
#include "formula/learn/sizes.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t most_opening_sides = 2;
constexpr std::size_t most_mirrored_arguments = 3;
constexpr Int longest_solved_side = 24;
constexpr Int longest_played_side = 12;
constexpr std::size_t least_openings_for_a_side = 6;
constexpr std::size_t least_openings_with_a_mirror = 2;
constexpr int playouts_on_a_board = 30;
constexpr Slice::Checks effort_on_a_board{4000};
constexpr Slice::Checks effort_on_all_play{20'000};

using Successors = std::vector<eval::Successor>;

// For each argument, the end from which a reply measures it; or nothing, where a reply has the same.
using Reflection = std::vector<std::optional<lang::Expr>>;

// The winner ends the game where he can, and else answers a move with its mirror image.
class MirrorPlay {
 public:
  MirrorPlay(const Context& context, const Start& start, const Reflection& reflection)
      : interpreter_(start.instance, context.budget), winner_(start.position.turn) {
    for (const std::optional<lang::Expr>& end : reflection) {
      ends_.push_back(end ? evaluate_exactly(*context.rules, *end, start.point(), context.budget) : std::nullopt);
    }
  }

  // Against every line of play, or against one at random that does not lose sooner than it must.
  bool wins_from(const eval::Position& position, bool tries_all, std::size_t depth = 0) {
    if (const auto ending = interpreter_.ending(position)) return ending->winner == win_for(winner_);
    if (position.turn == winner_ || depth > longest_played_side * longest_played_side) return false;
    if (won_.contains(position)) return true;
    Successors moves = interpreter_.moves(position);
    rng_.shuffle(moves);
    for (const eval::Successor& move : moves) {
      if (is_won_at_once(move.position)) continue;
      const std::optional<eval::Successor> reply = reply_to(move);
      if (!reply || !wins_from(reply->position, tries_all, depth + 1)) return false;
      if (!tries_all) return true;
    }
    won_.insert(position);
    return true;
  }

 private:
  bool is_won_at_once(const eval::Position& position) {
    const auto is_won = [&](const eval::Successor& move) {
      const std::optional<eval::Outcome> ending = interpreter_.ending(move.position);
      return ending && ending->winner == win_for(winner_);
    };
    if (const auto ending = interpreter_.ending(position)) return ending->winner == win_for(winner_);
    return position.turn == winner_ && std::ranges::any_of(interpreter_.moves(position), is_won);
  }

  std::optional<eval::Successor> reply_to(const eval::Successor& move) {
    std::vector<Value> arguments = move.arguments;
    if (arguments.size() != ends_.size() || std::ranges::any_of(arguments, &Value::is_list)) return std::nullopt;
    if (move.position.turn != winner_ || interpreter_.ending(move.position)) return std::nullopt;
    for (std::size_t at = 0; at < ends_.size(); ++at) {
      if (ends_[at]) arguments[at] = ends_[at]->number() - arguments[at].number();
    }
    return interpreter_.try_move(move.position, move.move, arguments);
  }

  eval::Interpreter interpreter_;
  Player winner_;
  std::vector<std::optional<Value>> ends_;
  std::set<eval::Position> won_;  // against every line
  Random rng_{1};
};

class OpeningSearch {
 public:
  OpeningSearch(const Context& context, const ClosedForm& form)
      : context_(context), rules_(*context.rules), scope_(form.scope), labeller_(rules_, form, context.budget) {}

  std::optional<Opening> run() {
    for_each_size(context_, scope_, longest_solved_side, [&](Start& start) {
      bool is_done = !is_won(start);
      if (!is_done) within_effort(context_.budget, effort_on_a_board, [&] { is_done = solves(start); });
      return is_done;
    });
    if (is_contradicted_ || solved_.size() < least_openings_with_a_mirror) return std::nullopt;
    const std::vector<Int> numbers = numbers_of_rules(context_, scope_);
    if (!numbers.empty() && numbers.back() >= reach_of(solved_).length) return std::nullopt;
    Opening opening{moves_[0].move};
    for (std::size_t place = 0; place < moves_[0].arguments.size(); ++place) {
      const std::optional<lang::Expr> argument = fit_argument(place);
      if (!argument) return std::nullopt;
      opening.arguments.push_back(*argument);
    }
    if (std::ranges::count(moves_, opening.move, &eval::Successor::move) < std::ssize(moves_)) return std::nullopt;
    opening.evidence = fmt::format("it is {} at the {} won sizes that could be solved",
                                   move_text(rules_, opening.move, opening.arguments), solved_.size());
    if (solved_.size() >= least_openings_for_a_side * scope_.free.size() * scope_.free.size()) return opening;
    opening.evidence += fmt::format(", and a mirror strategy wins after it on boards up to {}", longest_played_side);
    return is_followed_by_a_mirror(opening) ? std::optional(opening) : std::nullopt;
  }

 private:
  bool is_won(const Start& start) {
    const std::optional<Label> label = labeller_.label(start.point(), Quantity::outcome);
    return label && label->winner == win_for(start.position.turn);
  }

  bool solves(const Start& start) {
    eval::Interpreter interpreter(start.instance, context_.budget);
    for (eval::Successor& move :
         interpreter.ending(start.position) ? Successors{} : interpreter.moves(start.position)) {
      Start next = start;
      next.position = move.position;
      if (!solve_board(context_, next, &memo_)) return false;
      if (next.label.winner != win_for(start.position.turn)) continue;
      solved_.push_back(start);
      moves_.push_back(std::move(move));
      return true;
    }
    is_contradicted_ = true;
    return false;
  }

  // A number, or one near the end or the middle of a side.
  std::optional<lang::Expr> fit_argument(std::size_t place) const {
    std::vector<lang::Expr> terms{lang::make_number(0)};
    for (const lang::Slot slot : scope_.free) {
      const lang::Expr side = make_variable(rules_, slot);
      terms.insert(terms.end(), {side, make_operation(lang::Op::divide, side, 2),
                                 make_operation(lang::Op::divide, lang::make_sum({{1, side}}, 1), 2)});
    }
    for (const lang::Expr& term : terms) {
      const auto offset_at = [&](std::size_t row) -> std::optional<Int> {
        const std::vector<Value>& arguments = moves_[row].arguments;
        if (place >= arguments.size() || arguments[place].is_list()) return std::nullopt;
        return arguments[place].number() -
               evaluate_exactly(rules_, term, solved_[row].point(), context_.budget).value().number();
      };
      const std::optional<Int> offset = offset_at(0);
      std::size_t row = 0;
      while (offset && row < solved_.size() && offset_at(row) == offset) ++row;
      if (row == solved_.size())
        return term.op == lang::Op::number ? lang::make_number(*offset) : lang::make_sum({{1, term}}, *offset);
    }
    return std::nullopt;
  }

  std::vector<Reflection> reflections(std::size_t arguments) const {
    Reflection ends{std::nullopt};
    for (const lang::Slot slot : scope_.free) {
      for (const Int offset : {-1, 1, 0, 2, -2})
        ends.emplace_back(lang::make_sum({{1, make_variable(rules_, slot)}}, offset));
    }
    std::vector<Reflection> all{{}};
    while (all[0].size() < arguments) {
      for (const Reflection& shorter : std::exchange(all, {})) {
        for (const std::optional<lang::Expr>& end : ends) all.emplace_back(shorter).push_back(end);
      }
    }
    return all;
  }

  // Whether, past the two least boards, the move is the very first on offer and one reflection wins after it: against
  // all play on the least of them, and against random play on the rest.
  bool is_followed_by_a_mirror(const Opening& opening) {
    if (opening.arguments.size() > most_mirrored_arguments) return false;
    std::vector<Start> larger;
    std::vector<eval::Position> opened;
    bool is_first = true;
    for_each_size(context_, scope_, longest_played_side, [&](Start& start) {
      if (!is_won(start) || start.size.length <= solved_[1].size.length) return true;
      const Successors moves = eval::Interpreter(start.instance, context_.budget).moves(start.position);
      is_first = is_first && !moves.empty() && moves[0].move == opening.move &&
                 moves[0].arguments == opening.arguments_at(context_, start.point());
      if (!is_first) return false;
      opened.push_back(moves[0].position);
      larger.push_back(std::move(start));
      return true;
    });
    if (!is_first || larger.size() < least_openings_with_a_mirror) return false;
    return std::ranges::any_of(reflections(opening.arguments.size()), [&](const Reflection& reflection) {
      for (std::size_t board = 0; board < larger.size(); ++board) {
        MirrorPlay play(context_, larger[board], reflection);
        for (int playout = 0; playout < playouts_on_a_board; ++playout) {
          if (!play.wins_from(opened[board], false)) return false;
        }
      }
      bool wins = false;
      within_effort(context_.budget, effort_on_all_play,
                    [&] { wins = MirrorPlay(context_, larger[0], reflection).wins_from(opened[0], true); });
      return wins;
    });
  }

  const Context& context_;
  const lang::Rules& rules_;
  const Scope& scope_;
  FormulaLabeller labeller_;
  std::any memo_;
  std::vector<Start> solved_;
  Successors moves_;  // the first that wins at each of those
  bool is_contradicted_ = false;
};

}  // namespace

std::optional<std::vector<Value>> Opening::arguments_at(const Context& context, const Environment& point) const {
  std::vector<Value> values;
  for (const lang::Expr& argument : arguments) {
    const std::optional<Value> value = evaluate_exactly(*context.rules, argument, point, context.budget);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

std::optional<Opening> find_opening(const Context& context, const ClosedForm& form) try {
  const lang::Rules& rules = *context.rules;
  if (rules.has_parts || rules.mover || rules.scored || form.scope.free.size() > most_opening_sides ||
      !are_all_sides(rules, form.scope)) {
    return std::nullopt;
  }
  return OpeningSearch(context, form).run();
} catch (const Error& error) {
  // A fault on a board that nobody asked about must not fail the job.
  if (error.fault != Fault::rules) throw;
  return std::nullopt;
}

}  // namespace backsolve::formula
