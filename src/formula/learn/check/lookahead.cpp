#include "formula/learn/check/lookahead.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/arithmetic.hpp"
#include "formula/formula_labeller.hpp"

namespace backsolve::formula {
namespace {

struct Round {
  Size size;
  int draws = 0;
};

// The small sizes are for games so costly to label that few starts were. A formula's rare cases need many draws.
constexpr std::array<Round, 7> far_rounds{{{{7, 3}, 300},
                                           {{4, 8}, 300},
                                           {{200, 3}, 12},
                                           {{60, 30}, 12},
                                           {{15, 200}, 12},
                                           {{4, 1000}, 40},
                                           {{3, 1'000'000'000}, 40}}};
constexpr std::size_t most_far_moves = 3000;
constexpr Slice::Checks round_effort{1200};
constexpr Slice::Checks draw_effort{300};
constexpr Slice::Checks pattern_effort{6};
constexpr std::size_t items_between_checks = 400;
constexpr std::size_t most_walks = 200;
constexpr int plies_of_a_walk = 4;

enum class Agreement : std::uint8_t { untold, ended, agrees, differs };

// What a position may be worth to the first player: its score, or 1, 0 or -1.
struct ValueBounds {
  Wide low = 0;
  Wide high = 0;

  ValueBounds for_player(Player player) const { return player == Player::first ? *this : ValueBounds{-high, -low}; }
};

// Minimax from one start, whose leaves are endings and the positions that the formula covers.
class Minimax {
 public:
  Minimax(Budget& budget, FormulaLabeller& labeller, Quantity quantity, const Start& start, int plies)
      : budget_(budget),
        labeller_(labeller),
        quantity_(quantity),
        instance_(start.instance),
        plies_(plies),
        items_(static_cast<std::size_t>(start.size.length) + 4),
        interpreters_{{{instance_, budget}, {instance_, budget}, {instance_, budget}}} {}

  Agreement judge(const eval::Position& position) {
    best_.reset();
    const std::optional<Label> label = labeller_.label(point_of(*instance_, position), quantity_);
    if (!label) return Agreement::untold;
    const Wide claimed = bounds_of(*label).low;
    if (const auto ending = interpreters_[0].ending(position)) {
      return bounds_of({ending->winner, ending->payoff}).low == claimed ? Agreement::ended : Agreement::differs;
    }
    if (quantity_ == Quantity::grundy) return judge_mex(position, label->number);
    // Who wins after a move does not tell by how much.
    if (instance_->rules->scored && quantity_ != Quantity::score) return Agreement::untold;
    const ValueBounds found = best_of_moves(position, 0);
    if (claimed < found.low || claimed > found.high) return Agreement::differs;
    return found.low == found.high ? Agreement::agrees : Agreement::untold;
  }

  const std::optional<eval::Position>& after_best_move() const { return best_; }

 private:
  Wide top() const { return quantity_ == Quantity::score ? Wide{1} << 100 : 1; }

  ValueBounds bounds_of(const Label& label) const {
    if (quantity_ == Quantity::score) return {label.number, label.number};
    const Wide sign = label.winner == Winner::draw ? 0 : label.winner == Winner::first ? 1 : -1;
    return {sign, sign};
  }

  // A formula is evaluated without a look at the budget, so its cost is counted here.
  std::optional<Label> read(const eval::Successor& successor, Player mover) {
    for (unchecked_ += items_; unchecked_ >= items_between_checks; unchecked_ -= items_between_checks) budget_.check();
    return label_of_move(labeller_, *instance_, successor, quantity_, mover);
  }

  ValueBounds bounds_after(const eval::Successor& successor, Player mover, std::size_t ply) {
    if (const std::optional<Label> label = read(successor, mover)) return bounds_of(*label);
    if (successor.splits) return {-top(), top()};
    ValueBounds rest{-top(), top()};
    if (const auto ending = interpreters_[ply + 1].ending(successor.position)) {
      rest = bounds_of({ending->winner, ending->payoff});
    } else if (static_cast<int>(ply) + 1 < plies_) {
      rest = best_of_moves(successor.position, ply + 1);
    }
    return {rest.low + successor.gain, rest.high + successor.gain};
  }

  ValueBounds best_of_moves(const eval::Position& position, std::size_t ply) {
    const Player mover = interpreters_[ply].mover(position);
    ValueBounds best{-top(), -top()};
    std::size_t tried = 0;
    interpreters_[ply].for_each_move(position, [&](const eval::Successor& successor) {
      const ValueBounds it = bounds_after(successor, mover, ply).for_player(mover);
      if (ply == 0 && it.low > best.low && !successor.splits) best_ = successor.position;
      best = {std::max(best.low, it.low), ++tried < most_far_moves ? std::max(best.high, it.high) : top()};
      return tried < most_far_moves && best.low < top();
    });
    return best.for_player(mover);
  }

  Agreement judge_mex(const eval::Position& position, Int claimed) {
    const Player mover = interpreters_[0].mover(position);
    std::set<Int> lower;
    bool repeats = false;
    bool saw_all = true;
    std::size_t tried = 0;
    interpreters_[0].for_each_move(position, [&](const eval::Successor& successor) {
      const std::optional<Label> label = read(successor, mover);
      if (label && label->number >= 0 && label->number < claimed) lower.insert(label->number);
      if (label && label->number == 0 && !successor.splits) best_ = successor.position;
      repeats = label && label->number == claimed;
      saw_all = ++tried < most_far_moves && label && saw_all;
      return tried < most_far_moves && !repeats;
    });
    if (repeats || (saw_all && static_cast<Int>(lower.size()) != claimed)) return Agreement::differs;
    return saw_all ? Agreement::agrees : Agreement::untold;
  }

  Budget& budget_;
  FormulaLabeller& labeller_;
  Quantity quantity_;
  std::shared_ptr<const eval::Instance> instance_;
  int plies_;
  std::size_t items_;
  std::size_t unchecked_ = 0;
  std::array<eval::Interpreter, 3> interpreters_;  // by ply
  std::optional<eval::Position> best_;
};

// Whether the formula is right wherever it speaks, along random play from small starts.
bool predicts_play(const Context& context, const ClosedForm& form, StartLabeller& start_labeller,
                   std::span<const Start> small) {
  FormulaLabeller labeller(*context.rules, form, context.budget);
  Random rng(1);
  std::size_t right = 0;
  bool is_wrong = false;
  const auto walk = [&](Start at) {
    eval::Interpreter interpreter(at.instance, context.budget);
    for (int ply = 0; ply < plies_of_a_walk && !is_wrong && !interpreter.ending(at.position); ++ply) {
      const std::vector<eval::Successor> moves = interpreter.moves(at.position);
      const eval::Successor& move = moves[rng.below(moves.size())];
      if (move.splits) return;
      at.position = move.position;
      const std::optional<Label> said = labeller.label(at.point(), form.scope.quantity);
      if (!said || !start_labeller.label(at)) continue;
      is_wrong = said->winner != at.label.winner ||
                 (form.scope.quantity != Quantity::outcome && said->number != at.label.number);
      ++right;
    }
  };
  within_effort(context.budget, round_effort, [&] {
    const std::size_t stride = std::clamp<std::size_t>(small.size() / most_walks, 1, 5);
    for (std::size_t at = 0; at < std::min(small.size(), stride * most_walks); at += stride) walk(small[at]);
  });
  return right > 0 && !is_wrong;
}

struct Leaves {
  ClosedForm form;
  int plies = 1;  // 2 where the players differ, so that it takes a move by each to reach a start
};

// The formula over as many positions as it seems to hold at. A variable with a default often only keeps a record.
Leaves leaves_for(const Context& context, const ClosedForm& form, StartLabeller& start_labeller,
                  std::span<const Start> small) {
  const lang::Rules& rules = *context.rules;
  ClosedForm wide{.scope = form.scope, .formula = form.formula};
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (!form.scope.is_free(slot)) wide.scope.free.push_back(slot);
  }
  std::sort(wide.scope.free.begin(), wide.scope.free.end());
  wide.certificate = mirrored(rules, wide.scope, form.formula);
  const std::size_t added = wide.scope.free.size() - form.scope.free.size();
  // A formula that reads no state would agree with itself whatever it said.
  const bool reads_state = added < rules.first_local - rules.first_state;
  if (added > 0 && (!reads_state || !predicts_play(context, wide, start_labeller, small))) {
    return {{.scope = form.scope, .formula = form.formula}};
  }
  const int plies = wide.certificate ? 1 : 2;
  return {std::move(wide), plies};
}

}  // namespace

Lookahead look_ahead(const Context& context, const ClosedForm& form, StartLabeller& start_labeller,
                     std::span<const Start> small, std::span<const Pattern> patterns) {
  const Leaves leaves = leaves_for(context, form, start_labeller, small);
  FormulaLabeller labeller(*context.rules, leaves.form, context.budget);
  Lookahead result;
  std::set<std::pair<std::vector<std::optional<Value>>, std::optional<Player>>> seen;
  const auto try_start = [&](std::optional<Start> start) {
    if (!start || !seen.emplace(start->given.values, start->given.turn).second) return;
    Minimax minimax(context.budget, labeller, form.scope.quantity, *start, leaves.plies);
    try {
      Agreement agreement = minimax.judge(start->position);
      if (agreement == Agreement::agrees) result.confirmed.push_back(start->size);
      // Lost positions are often rare, and one lies behind a winning move.
      const std::optional<eval::Position> next = minimax.after_best_move();
      if (agreement != Agreement::differs && next) agreement = minimax.judge(*next);
      if (agreement == Agreement::differs) result.failure = std::move(start);
    } catch (const Error& error) {
      // The rules give this start no value, most likely by an overflow, so it is not counted.
      if (error.fault != Fault::rules) throw;
    }
  };
  for (const Pattern& pattern : patterns) {
    if (result.failure) return result;
    within_effort(context.budget, pattern_effort, [&] { try_start(start_of(start_labeller.sampler(), pattern)); });
  }
  for (const Round round : far_rounds) {
    within_effort(context.budget, round_effort, [&] {
      for (int draw = 0; draw < round.draws && !result.failure; ++draw) {
        within_effort(context.budget, draw_effort,
                      [&] { try_start(start_labeller.sampler().draw(round.size.length / 2, round.size)); });
      }
    });
  }
  return result;
}

}  // namespace backsolve::formula
