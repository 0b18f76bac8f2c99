#include "reduce/sums/tokens.hpp"

#include <algorithm>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int most_tokens_added = 16;

// Throws OtherKind.
class TokenWriter {
 public:
  TokenWriter(const Rules& old, bool are_coins)
      : old_(old), draft_(old), counts_(make_variable(old, old.first_state)), are_coins_(are_coins) {
    const Expr length = make_node(Op::len, counts_), places = make_indices(counts_);
    const lang::Type type = list_type(make_number(0), {});
    places_ = draft_.add_parameter("places", type, places);
    const auto is_even = [&](const Expr& at) {
      return make_node(Op::equal, make_node(Op::modulo, make_node(Op::index, counts_, at), 2), 0);
    };
    tokens_ = draft_.add_state("tokens", type, make_node(Op::join, places, make_selection(places, is_even)));
    edit_each_rule(draft_.rules, [&](Expr& expr) {
      expr = with_part_replaced(without_defs(std::move(expr)), length, make_node(Op::len, places_));
    });
    draft_.rules = simplified_rules(std::move(draft_.rules));
  }

  Reduction write() && {
    for (Move& move : draft_.rules.moves) rewrite(move);
    demand(!reads(draft_.rules, counts_.slot));
    draft_.drop_hints();
    draft_.remove(counts_.slot);
    Reduction reduction = std::move(draft_).finish("each " + std::string(are_coins_ ? "coin" : "token") + " of " +
                                                   quoted_name(old_, counts_.slot) + " is a game of its own");
    reduction.suits = [](const auto&, const auto&, Quantity asked) {
      return asked == Quantity::outcome || asked == Quantity::grundy;
    };
    return reduction;
  }

 private:
  bool is_count(const Expr& expr) const { return expr.op == Op::index && expr.operands[0] == counts_; }

  bool sets_count(const Statement& it) const { return is_single_assignment(it) && is_count(it.targets[0]); }

  // Whether it is 0 or 1, as asked, with a coin showing each side in turn.
  static bool gives(const Expr& expr, const Expr& coin, Int for_tails, Int for_heads) {
    const auto at = [&](Int side) { return simplify(with_part_replaced(expr, coin, make_number(side))); };
    return is_number(at(0), for_tails) && is_number(at(1), for_heads);
  }

  // The count of which the condition says just that it is not 0.
  Expr count_tested_by(const Expr& condition) const {
    std::optional<Expr> count;
    for_each_node(condition, [&](const Expr& node) { count = is_count(node) ? node : count; });
    demand(count.has_value());
    const std::optional<Expr> slack = slack_of(condition);
    demand(are_coins_ ? gives(condition, *count, 0, 1)
                      : condition == *count || condition == make_node(Op::not_equal, *count, 0) ||
                            (slack && difference_of(*count, *slack) == 1));
    return *count;
  }

  // Whether the statement takes one token, or turns a coin to tails whichever side it shows.
  bool takes_one(const Statement& statement) const {
    if (!sets_count(statement)) return false;
    return are_coins_ ? is_number(statement.values[0], 0)
                      : difference_of(statement.targets[0], statement.values[0]) == 1;
  }

  // A place outside the list is still an error.
  Statement addition(const Expr& added, const Expr& count, Int times) const {
    const std::vector<Expr> places(static_cast<std::size_t>(times), make_node(Op::index, places_, count.operands[1]));
    return make_assignment(added, make_node(Op::join, added, make_operation(Op::list, places)));
  }

  void note_addition(Statement& statement, const Expr& added) const {
    if (!sets_count(statement)) return;
    const Expr count = statement.targets[0];
    const Int times = are_coins_ ? Int{gives(statement.values[0], count, 1, 0)}
                                 : difference_of(statement.values[0], count).value_or(0);
    demand(times > 0 && times <= most_tokens_added);
    statement = addition(added, count, times);
  }

  void rewrite(Move& move) {
    std::optional<Expr> taken;
    std::vector<Expr> conditions;
    for (const Expr& condition : conjuncts_of(guard_of(move))) {
      if (!reads(condition, counts_.slot)) {
        conditions.push_back(condition);
      } else {
        demand(!std::exchange(taken, count_tested_by(condition)));
      }
    }
    const Expr added = draft_.add_local("added", tokens_.shape), token = draft_.add_local("token");
    Block& body = move.body;
    const auto take = std::ranges::find_if(body, [this](const Statement& it) { return takes_one(it); });
    // A type that has no -1 is as good as a guard, and a coin may be turned over with the others.
    demand(are_coins_ ? taken.has_value() : take != body.end());
    if (take != body.end()) {
      demand(taken.value_or(take->targets[0]) == take->targets[0]);
      taken = take->targets[0];
      if (are_coins_) {
        demand(take == body.begin() || take + 1 == body.end());
        *take = addition(added, *taken, 1);
      } else {
        body.erase(take);
      }
    }
    const Expr place = taken->operands[1];
    demand(!reads_any(place, assigned_slots(body)));
    edit_each_statement(body, [&](Statement& statement) { note_addition(statement, added); });
    body.insert(body.begin(), make_assignment(added, lang::make_list({})));
    body.push_back(
        make_assignment(tokens_, make_node(Op::join, make_node(Op::remove, tokens_, token), left_by(added, place))));
    conditions.push_back(make_node(Op::equal, place, make_node(Op::index, tokens_, token)));
    move.guard = conjoin(conditions);
    move.binders.insert(move.binders.begin(), make_each(token, make_indices(tokens_)));
  }

  // A coin that is turned over an even number of times stays where it was.
  Expr left_by(const Expr& added, const Expr& place) const {
    if (!are_coins_) return added;
    const auto is_there = [&](const Expr& at) { return make_node(Op::equal, at, place); };
    const Expr others = make_selection(added, [&](const Expr& at) { return make_not(is_there(at)); });
    const Expr turns = make_node(Op::count, make_comprehension(added, is_there));
    return make_node(
        Op::join, others,
        make_list_if(make_node(Op::equal, make_node(Op::modulo, turns, 2), 0), make_node(Op::list, place)));
  }

  const Rules& old_;
  Draft draft_;
  Expr counts_, places_, tokens_;
  bool are_coins_;
};

}  // namespace

PassResult token_pass(const Rules& rules) {
  if (rules.no_grundy || rules.has_parts || !plays_out_one_variable(rules)) return {};
  const lang::Type& type = rules.variables[rules.first_state].type;
  const bool are_coins = type.items.high == make_number(1);
  if (type.dimensions.size() != 1 || type.items.low != make_number(0) || (type.items.high && !are_coins)) return {};
  // Such heaps are quicker as they are.
  if (!is_blocked(rules_of_an_item(rules))) return {};
  return attempt([&] { return TokenWriter(rules, are_coins).write(); });
}

}  // namespace backsolve::reduce
