#include "formula/learn/mirror_guess.hpp"

#include <algorithm>
#include <set>

#include "eval/interpreter.hpp"
#include "formula/exact.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::make_sum;
using lang::Op;
using proof::lists::MirrorMove;
using proof::lists::MirrorStrategy;
using Contents = std::vector<Int>;  // of a board, row by row

constexpr std::size_t moves_to_fit_a_reply = 5;
constexpr std::size_t most_openings = 3;
constexpr std::size_t most_exchanged_items = 4;

Contents contents_of(const eval::Position& position) {
  Contents cells;
  collect_integers(position.state.front(), cells);
  return cells;
}

// The other of two neighbours, of which the lower has the parity of `first`.
Expr partner_of(const Expr& index, Int first) {
  const Int sign = first == 0 ? 1 : -1;
  return make_sum({{1, index}, {-2 * sign, make_operation(Op::modulo, index, 2)}}, sign);
}

class MirrorGuesser {
 public:
  MirrorGuesser(const Context& context, const Start& start)
      : rules_(*context.rules), budget_(context.budget), start_(start), interpreter_(start.instance, budget_) {
    for (const lang::Dimension& side : rules_.variables[rules_.first_state].type.dimensions) {
      sides_.push_back(without_places(*side.length.low));
    }
  }

  std::optional<MirrorStrategy> run(FunctionRef<bool(const MirrorStrategy&)> accept) {
    const std::vector<eval::Successor> first_moves = interpreter_.moves(start_.position);
    if (first_moves.empty()) return std::nullopt;
    const std::vector<std::array<Int, 2>> exchanges = exchanges_for(first_moves.front().position);
    for (const std::vector<Expr>& image : images()) {
      strategy_.image = image;
      tabulate_image();
      for (const std::array<Int, 2>& exchanged : exchanges) {
        strategy_.exchanged = exchanged;
        strategy_.winner = Player::second;
        strategy_.opening.reset();
        if (is_balanced(start_.position) && finds_replies(start_.position) && accept(strategy_)) return strategy_;
        strategy_.winner = Player::first;
        std::size_t tried = 0;
        for (const eval::Successor& move : first_moves) {
          if (!is_balanced(move.position) || !(strategy_.opening = fit(sizes(), {}, {move}))) continue;
          if (finds_replies(move.position) && accept(strategy_)) return strategy_;
          if (++tried == most_openings) break;
        }
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<Int> value_of(Expr expr, const std::vector<lang::Slot>& slots, const std::vector<Value>& values) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      expr = substitute(std::move(expr), slots[i], lang::make_number(values[i].number()));
    }
    const std::optional<Value> value = evaluate_exactly(rules_, expr, start_.point(), budget_);
    return value ? std::optional(value->number()) : std::nullopt;
  }

  // A half turn, reflections, and pairs of neighbours, of which a last one is its own partner.
  std::vector<std::vector<Expr>> images() const {
    std::vector<Expr> same, reversed, paired;
    for (std::size_t axis = 0; axis < sides_.size(); ++axis) {
      same.push_back({.op = Op::variable, .slot = proof::lists::coordinate_slot(rules_, axis)});
      reversed.push_back(make_sum({{1, sides_[axis]}, {-1, same.back()}}, -1));
      paired.push_back(make_operation(Op::min, {partner_of(same.back(), 0), make_sum({{1, sides_[axis]}}, -1)}));
    }
    if (sides_.size() == 1) return {reversed, paired};
    std::vector<std::vector<Expr>> all{
        reversed, {same[0], reversed[1]}, {reversed[0], same[1]}, {same[0], paired[1]}, {paired[0], same[1]}};
    if (sides_[0] == sides_[1]) all.insert(all.end(), {{same[1], same[0]}, {reversed[1], reversed[0]}});
    return all;
  }

  // None, or two of the items that the first two moves show.
  std::vector<std::array<Int, 2>> exchanges_for(const eval::Position& second) {
    std::set<Int> items;
    const auto note = [&](const eval::Position& position) {
      for (const Int item : contents_of(position)) items.insert(item);
    };
    note(second);
    interpreter_.for_each_move(second, [&](const eval::Successor& move) { return note(move.position), false; });
    std::vector<std::array<Int, 2>> all{{0, 0}};
    for (const Int one : rules_.not_impartial&& items.size() <= most_exchanged_items ? items : std::set<Int>{}) {
      for (auto other = items.upper_bound(one); other != items.end(); ++other) all.push_back({one, *other});
    }
    return all;
  }

  void tabulate_image() {
    const Int width = sides_.size() == 1 ? 1 : value_of(sides_[1], {}, {}).value();
    const std::vector slots{proof::lists::coordinate_slot(rules_, 0), proof::lists::coordinate_slot(rules_, 1)};
    image_.resize(contents_of(start_.position).size());
    for (Int cell = 0; cell < std::ssize(image_); ++cell) {
      const auto along = [&](std::size_t axis) {
        return axis == sides_.size() ? 0 : value_of(strategy_.image[axis], slots, {cell / width, cell % width}).value();
      };
      image_[static_cast<std::size_t>(cell)] = static_cast<std::size_t>(along(0) * width + along(1));
    }
  }

  bool is_balanced(const eval::Position& position) const {
    const Contents cells = contents_of(position);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      if (cells.at(image_.at(cell)) != strategy_.reflected(cells[cell])) return false;
    }
    return true;
  }

  // What an argument may be that reads no other move: the middle of a side, its end, or a small number.
  std::vector<Expr> sizes() const {
    std::vector<Expr> all;
    for (const Int offset : {0, -1, 1}) {
      for (const Expr& side : sides_) all.push_back(make_sum({{1, make_operation(Op::divide, side, 2)}}, offset));
      for (const Expr& side : sides_) all.push_back(make_sum({{1, side}}, offset));
    }
    for (const Int number : {0, 1, 2, -1}) all.insert(all.begin(), lang::make_number(number));
    return all;
  }

  // What an argument of a reply may be.
  std::vector<Expr> images_of_arguments(const std::vector<lang::Slot>& binders) const {
    std::vector<Expr> arguments, all;
    for (const lang::Slot slot : binders) all.push_back(arguments.emplace_back(make_variable(rules_, slot)));
    for (const Expr& argument : arguments) {
      all.insert(all.end(), {make_sum({{-1, argument}}), partner_of(argument, 0), partner_of(argument, 1)});
      for (const Int offset : {-1, 0, 1, -2, 2, -3, -4}) {
        for (const Expr& side : sides_) {
          all.push_back(make_sum({{1, side}, {-1, argument}}, offset));
          for (const Expr& length : arguments)
            all.push_back(make_sum({{1, side}, {-1, argument}, {-1, length}}, offset));
        }
      }
    }
    std::ranges::copy(sizes(), std::back_inserter(all));
    return all;
  }

  // The first candidate for each argument of the replies, each of which follows the move beside it.
  std::optional<MirrorMove> fit(const std::vector<Expr>& candidates, const std::vector<const eval::Successor*>& moves,
                                const std::vector<eval::Successor>& replies) {
    MirrorMove rule{replies.front().move};
    const std::vector<lang::Slot> binders = moves.empty() ? std::vector<lang::Slot>{} : binders_of(moves.front()->move);
    for (std::size_t place = 0; place < replies.front().arguments.size(); ++place) {
      const auto found = std::ranges::find_if(candidates, [&](const Expr& candidate) {
        for (std::size_t i = 0; i < replies.size(); ++i) {
          const std::optional<Int> value =
              value_of(candidate, binders, moves.empty() ? std::vector<Value>{} : moves[i]->arguments);
          if (replies[i].move != rule.move || value != replies[i].arguments[place].number()) return false;
        }
        return true;
      });
      if (found == candidates.end()) return std::nullopt;
      rule.arguments.push_back(*found);
    }
    return rule;
  }

  std::vector<lang::Slot> binders_of(std::size_t move) const { return argument_slots(rules_.moves[move]); }

  // From a few of the moves, which are of one kind and spread over the board.
  std::optional<MirrorMove> reply_to(const std::vector<const eval::Successor*>& moves) {
    std::vector<const eval::Successor*> asked;
    std::vector<eval::Successor> replies;
    for (std::size_t i = 0; i < moves_to_fit_a_reply; ++i) {
      asked.push_back(moves[(i * moves.size() / moves_to_fit_a_reply + i * i) % moves.size()]);
      interpreter_.for_each_move(asked.back()->position, [&](const eval::Successor& reply) {
        if (is_balanced(reply.position)) replies.push_back(reply);
        return replies.size() < asked.size();
      });
      if (replies.size() < asked.size()) return std::nullopt;
    }
    return fit(images_of_arguments(binders_of(moves.front()->move)), asked, replies);
  }

  std::optional<eval::Successor> reply_after(const eval::Successor& move) {
    const MirrorMove& rule = strategy_.replies[move.move];
    std::vector<Value> arguments;
    for (const Expr& argument : rule.arguments) {
      arguments.emplace_back(value_of(argument, binders_of(move.move), move.arguments).value_or(0));
    }
    return interpreter_.try_move(move.position, rule.move, arguments);
  }

  // Looks for an item that a round always adds to the board, or always takes from it.
  bool finds_mark(const Contents& before, const Contents& after) {
    for (std::size_t cell = 0; cell < before.size(); ++cell) {
      for (const bool is_used : {false, true}) {
        strategy_.is_mark_used = is_used;
        strategy_.mark = (is_used ? after : before)[cell];
        const auto stays = [&](Int old, Int now) { return !strategy_.is_used(old) || strategy_.is_used(now); };
        if (before[cell] != after[cell] && std::ranges::equal(before, after, stays)) return true;
      }
    }
    return false;
  }

  bool finds_replies(const eval::Position& balanced) {
    std::vector<eval::Successor> moves = interpreter_.moves(balanced);
    std::erase_if(moves, [&](const eval::Successor& move) {
      const std::optional<eval::Outcome> ending = interpreter_.ending(move.position);
      return ending && ending->winner == win_for(strategy_.winner);
    });
    strategy_.replies.clear();
    for (std::size_t kind = 0; kind < rules_.moves.size(); ++kind) {
      std::vector<const eval::Successor*> alike;
      for (const eval::Successor& move : moves) {
        if (move.move == kind) alike.push_back(&move);
      }
      // A kind of move that is not seen gets some reply, which is right if it never has to be made.
      const std::optional<MirrorMove> reply =
          alike.empty() ? MirrorMove{kind, std::vector(binders_of(kind).size(), lang::make_number(0))}
                        : reply_to(alike);
      if (!reply) return false;
      strategy_.replies.push_back(*reply);
    }
    return !moves.empty() && std::ranges::all_of(moves, [&](const eval::Successor& move) {
      const std::optional<eval::Successor> reply = reply_after(move);
      return reply && is_balanced(reply->position) &&
             (&move != &moves.front() || finds_mark(contents_of(balanced), contents_of(reply->position)));
    });
  }

  const lang::Rules& rules_;
  Budget& budget_;
  const Start& start_;
  eval::Interpreter interpreter_;
  std::vector<Expr> sides_;
  MirrorStrategy strategy_;
  std::vector<std::size_t> image_;  // by cell
};

}  // namespace

std::optional<MirrorStrategy> guess_mirror(const Context& context, const Start& start,
                                           FunctionRef<bool(const MirrorStrategy&)> accept) {
  return MirrorGuesser(context, start).run(accept);
}

}  // namespace backsolve::formula
