#include "solver/long_lists.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/arithmetic.hpp"
#include "eval/machine.hpp"
#include "eval/value_domain.hpp"
#include "formula/syntax.hpp"
#include "reduce/algebra/walk.hpp"
#include "reduce/draft.hpp"
#include "reduce/passes/composite.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::solver {
namespace {

using lang::Expr;
using lang::Op;

constexpr Int longest_built_list = 200'000;
constexpr Int most_items_tried = 1 << 26;         // in the successors that are labelled, all together
constexpr std::size_t shortest_long_list = 2000;  // the moves of a shorter one can all be labelled
constexpr std::size_t most_counted_moves = 1 << 16;
constexpr std::size_t marks_and_more =
    3;  // how many indices of a run may be passed over, and one to show there are more

// The rules as written then put the fault in the user's own terms.
template <typename Work>
auto unless_rules_fail(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
    return std::nullopt;
  }
}

class CountedMoves {
 public:
  CountedMoves(Session& session, const eval::Given& start)
      : session_(session),
        rules_(*session.instance()->rules),
        start_(start),
        values_(reduce::start_values(rules_, start, {})) {}

  Int longest_list() {
    Int longest = 0;
    for (lang::Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) {
      if (values_[slot].shape.depth != 1) continue;
      longest = std::max(longest, number(make_operation(Op::len, {make_variable(rules_, slot)})).value_or(0));
    }
    return longest;
  }

  // False unless the rules reduce to a few integers, whose moves can be taken back up.
  bool find_counts() {
    reduction_ = reduce::reduce_symbolically(session_.instance()->rules, [&](const auto& candidate) {
      return !candidate.origins.empty() && number(candidate.condition).value_or(0) != 0;
    });
    const auto picks = [](const reduce::MoveOrigin& origin) { return origin.test.has_value(); };
    if (!reduction_ || std::ranges::none_of(reduction_->origins, picks)) return false;
    image_ = {std::vector<std::optional<Value>>(reduction_->images.size()), start_.turn};
    for (lang::Slot slot = reduction_->rules->first_parameter; slot < image_.values.size(); ++slot) {
      image_.values[slot] = number(reduction_->images[slot]);
      if (!image_.values[slot]) return false;
    }
    return true;
  }

  // The reduced moves, valued by solving the reduced game.
  std::optional<MoveAnalysis> solve_counts(Quantity quantity) {
    Session& counts = session_.reduced_session(reduction_->rules);
    const eval::Position position = counts.select(image_).start(image_);
    MoveAnalysis reduced = best_moves(counts, position, quantity, most_counted_moves);
    if (reduced.more) return std::nullopt;
    session_.adopt(counts.method());
    return reduced;
  }

  // The reduced moves, each valued as the first of the moves that it stands for. Any engine or formula may label those.
  std::optional<MoveAnalysis> try_one_of_each(const eval::Position& position, Quantity quantity, bool only_best) {
    eval::Interpreter counts(eval::instantiate(reduction_->rules, image_, session_.budget()), session_.budget());
    const eval::Position image = counts.start(image_);
    if (counts.ending(image)) return std::nullopt;
    const auto most = static_cast<std::size_t>(most_items_tried / longest_list());
    std::vector<eval::Successor> kinds;
    counts.for_each_move(image, [&](const eval::Successor& kind) {
      kinds.push_back(kind);
      return kinds.size() <= most;
    });
    if (kinds.size() > most) return std::nullopt;
    session_.expect_more();
    const eval::ValueDomain& domain = eval::working_domain(rules_, quantity);
    const Label own = session_.label(position, domain.quantity);
    // A table that finds its own moves is quicker, and a formula may cover only the start.
    if (session_.answered_by_heaps()) return std::nullopt;
    const bool is_by_formula = session_.answered_by_formula();
    MoveAnalysis reduced{.label = eval::as_asked(quantity, own)};
    for (eval::Successor& kind : kinds) {
      MoveAnalysis first{.moves = {{kind}}};
      const std::optional<MoveAnalysis> lifted = lift(first, 1);
      if (!lifted) return std::nullopt;
      const eval::Successor move = played(position, lifted->moves.at(0).successor);
      std::vector<Label> reached;
      for (const eval::Position& next : move.splits ? move.parts : std::vector{move.position}) {
        const auto label =
            is_by_formula ? session_.look_up(next, domain.quantity) : session_.label(next, domain.quantity);
        if (!label) return std::nullopt;
        reached.push_back(*label);
      }
      const Label label =
          domain.of_move(reached, move.gain, session_.interpreter().mover(position), rules_.moves[move.move].span);
      const bool is_best = eval::domain_of(quantity).keeps(own, label);
      if (is_best || !only_best) reduced.moves.push_back({std::move(kind), eval::as_asked(quantity, label), is_best});
    }
    return reduced;
  }

  // The first `most` of the moves that the reduced ones stand for, without their positions.
  std::optional<MoveAnalysis> lift(const MoveAnalysis& reduced, std::size_t most) {
    MoveAnalysis analysis{.label = reduced.label, .ended = reduced.ended};
    for (std::size_t move = 0; move < rules_.moves.size(); ++move) {
      if (!add_moves(move, *reduction_, reduced.moves, most, analysis)) return std::nullopt;
    }
    analysis.more = analysis.moves.size() > most;
    analysis.moves.resize(std::min(analysis.moves.size(), most));
    return analysis;
  }

  eval::Successor played(const eval::Position& position, const eval::Successor& move) {
    std::optional<eval::Successor> whole = session_.interpreter().try_move(position, move.move, move.arguments);
    if (!whole) throw Error(Fault::system, "a fault in backsolve: a move of the reduced rules is not on offer");
    return std::move(*whole);
  }

  // Nothing where that would build a list that is not there yet, or the value is no integer.
  std::optional<Int> number(const Expr& expr) {
    const Expr closed = reduce::with_values(expr, values_);
    if (closed.shape.depth > 0 || repeats_lists(closed)) return std::nullopt;
    const std::optional<Value> value = value_of(closed);
    return value ? std::optional(value->number()) : std::nullopt;
  }

 private:
  std::optional<Value> value_of(const Expr& closed) {
    if (rules_.mover && reduce::reads_position(rules_, closed)) return std::nullopt;
    const lang::Phrase phrase = lang::phrase_of(rules_, closed);
    eval::Machine machine(rules_, session_.budget());
    machine.widen(phrase.frame_size);
    machine.pinned_turn = start_.turn.value_or(Player::first);
    return unless_rules_fail([&] { return std::optional(machine.value(phrase.expr)); });
  }

  static bool repeats_lists(const Expr& expr) {
    if (expr.op == Op::variable) return expr.slot < reduce::argument_slot;  // it has neither a value nor a default
    if (expr.op == Op::contains && is_range(expr.operands[1])) return reduce::builds_lists(expr);
    return expr.op == Op::repeat || is_range(expr) || std::ranges::any_of(expr.operands, repeats_lists);
  }

  // Adds enough indices that the first `most` of each kind are among them. Gives the list's length.
  std::optional<Int> add_indices(const Expr& list, Int first, std::size_t most, std::set<Int>& indices) {
    if (list.op == Op::join) {
      const std::optional<Int> left = add_indices(list.operands[0], first, most, indices);
      const std::optional<Int> right = left ? add_indices(list.operands[1], first + *left, most, indices) : left;
      return right ? std::optional(*left + *right) : right;
    }
    const std::optional<Int> length = number(make_operation(Op::len, {list}));
    const std::optional<Int> period =
        list.op == Op::repeat
            ? number(make_operation(Op::len, {list.operands[list.operands[0].shape.depth > 0 ? 0 : 1]}))
            : length;
    if (!length || !period) return std::nullopt;
    const Wide wanted = Wide{*period} * (Wide{most} + marks_and_more);
    for (Int index = 0; index < *length && index < wanted; ++index) {
      session_.budget().check();
      indices.insert(first + index);
    }
    return length;
  }

  // The values of a move's first binder that are worth testing, as a list.
  std::optional<Expr> candidates_for(const lang::Move& move, const Expr& test, std::size_t most) {
    const Expr& range = move.binders[0].operands[0];
    if (!is_range(range)) return std::nullopt;
    const std::optional<Int> low = number(range.operands[0]), high = number(range.operands[1]);
    if (!low || !high) return std::nullopt;
    std::set<Int> indices, arguments;
    for (const lang::Slot slot : reduce::free_slots(test)) {
      if (slot < rules_.first_state || slot >= rules_.first_local) continue;
      const Expr& value = values_[slot];
      if (value.op == Op::literal) return make_operation(range.op, {lang::make_number(*low), lang::make_number(*high)});
      if (value.shape.depth > 0 && !add_indices(value, 0, most, indices)) return std::nullopt;
      // A mark may count from 0 or from 1, as may the binder.
      for (Int offset = -1; value.op == Op::number && offset <= 1; ++offset) indices.insert(value.number + offset);
    }
    for (const Int index : indices) {
      if (index >= 0 && index <= *high - *low - (range.op == Op::range ? 0 : 1)) arguments.insert(*low + index);
    }
    return lang::make_list({arguments.begin(), arguments.end()});
  }

  std::optional<Value> first_arguments(const lang::Move& move, const Expr& test, std::size_t most) {
    const std::optional<Expr> candidates = candidates_for(move, test, most);
    if (!candidates) return std::nullopt;
    const Expr closed = reduce::with_values(test, values_);
    if (repeats_lists(closed)) return std::nullopt;
    const Expr argument{.op = Op::variable, .slot = reduce::argument_slot};
    const Expr passing = make_operation(
        Op::comprehension, {reduce::make_each(argument, *candidates), make_operation(Op::filter, {closed}), argument});
    return value_of(passing);
  }

  // In order, and one more than `most` if there are that many.
  bool add_moves(std::size_t move, const reduce::Reduction& reduction, const std::vector<ValuedMove>& reduced,
                 std::size_t most, MoveAnalysis& analysis) {
    std::map<std::size_t, std::vector<const ValuedMove*>> by_kind;
    for (const ValuedMove& each : reduced) {
      if (reduction.origins[each.successor.move].move == move) by_kind[each.successor.move].push_back(&each);
    }
    std::map<std::optional<Int>, std::size_t> kinds;  // by first argument
    for (const auto& [kind, moves] : by_kind) {
      const std::optional<Expr>& test = reduction.origins[kind].test;
      const std::optional<Value> arguments =
          test ? first_arguments(rules_.moves[move], *test, most) : Value::empty_list();
      if (!arguments) return false;
      if (!test) kinds[std::nullopt] = kind;
      for (std::size_t at = 0; at < arguments->size() && at <= most; ++at) kinds[arguments->int_at(at)] = kind;
    }
    for (const auto& [argument, kind] : kinds) {
      for (const ValuedMove* each : by_kind[kind]) {
        if (analysis.moves.size() > most) return true;
        eval::Successor successor{.move = move, .arguments = each->successor.arguments, .gain = each->successor.gain};
        if (argument) successor.arguments.insert(successor.arguments.begin(), *argument);
        analysis.moves.push_back({std::move(successor), each->label, each->best});
      }
    }
    return true;
  }

  Session& session_;
  const lang::Rules& rules_;
  const eval::Given& start_;
  reduce::Substitution values_;
  std::optional<reduce::Reduction> reduction_;
  eval::Given image_;
};

// The labels of a sum that is not impartial mean something only in the session that made them.
bool may_count(const Session& session, Quantity quantity) {
  const Options& options = session.options();
  const lang::Rules& rules = *session.instance()->rules;
  const auto plain = {Quantity::outcome, Quantity::remoteness, Quantity::grundy, Quantity::score};
  return std::ranges::count(plain, quantity) > 0 && (!rules.has_parts || !rules.no_grundy) &&
         options.engine != EngineKind::interpreter && !options.verify && options.store.empty() &&
         options.world == nullptr;
}

}  // namespace

std::optional<MoveAnalysis> best_moves_unbuilt(Session& session, const eval::Given& start, Quantity quantity,
                                               std::size_t most) {
  const lang::Rules& rules = *session.instance()->rules;
  bool has_default_list = false;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const bool is_given = slot < start.values.size() && start.values[slot];
    has_default_list |= !is_given && rules.variables[slot].shape.depth == 1;
    if (is_given && !session.instance()->domains[slot - rules.first_state].contains(*start.values[slot])) return {};
  }
  if (!has_default_list || !may_count(session, quantity)) return std::nullopt;
  CountedMoves counted(session, start);
  const Int length = counted.longest_list();
  // Where the items are independent, the heap engine does better with the list than any other with its counts.
  const Int longest_built = reduce::item_rules(rules).index() == 0 ? most_items_tried : longest_built_list;
  if (length <= longest_built || counted.number(reduce::is_legal_start(rules, start, {})) != 1) return std::nullopt;
  const auto reduced =
      unless_rules_fail([&] { return counted.find_counts() ? counted.solve_counts(quantity) : std::nullopt; });
  return reduced ? counted.lift(*reduced, most) : std::nullopt;
}

std::optional<MoveAnalysis> moves_by_counts(Session& session, const eval::Position& position, Quantity quantity,
                                            bool only_best, std::size_t most) {
  const auto is_long = [](const Value& value) {
    return value.is_list() && !value.holds_lists() && value.size() >= shortest_long_list;
  };
  if (std::ranges::none_of(position.state, is_long) || !may_count(session, quantity)) return std::nullopt;
  eval::Given start{{session.instance()->fixed.begin(), session.instance()->fixed.end()}, position.turn};
  start.values.insert(start.values.end(), position.state.begin(), position.state.end());
  CountedMoves counted(session, start);
  const auto reduced = unless_rules_fail(
      [&] { return counted.find_counts() ? counted.try_one_of_each(position, quantity, only_best) : std::nullopt; });
  std::optional<MoveAnalysis> analysis = reduced ? counted.lift(*reduced, most) : std::nullopt;
  for (std::size_t at = 0; analysis && at < analysis->moves.size(); ++at) {
    analysis->moves[at].successor = counted.played(position, analysis->moves[at].successor);
  }
  return analysis;
}

}  // namespace backsolve::solver
