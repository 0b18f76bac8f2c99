#include "reduce/sums/copies.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

// A loop runs once or twice in place of an odd or even number of times, so that an illegal part still rules the move
// out.
bool shorten_loop(Statement& loop) {
  if (loop.action != Action::loop) return false;
  Expr& range = loop.values[0].operands[0];
  const auto is_part = [](const Statement& it) { return it.action == Action::part; };
  if (!is_range(range) || !std::ranges::all_of(loop.body, is_part) || reads(loop.body, loop.values[0].binds[0]))
    return false;
  const Expr more = weighted_sum(make_node(Op::subtract, last_of_range(range), range.operands[0])).expression();
  if (more.op == Op::number) return false;
  range = make_node(Op::range, 0, make_node(Op::min, more, make_node(Op::modulo, more, 2)));
  return true;
}

// A position is the sum of `count` copies of the rest if each move leaves `count - 1` of them as a part, and nothing
// else that it does depends on how many there are.
class CountRemover {
 public:
  CountRemover(const Rules& rules, Slot count, Int least)
      : rules_(rules), count_(make_variable(rules, count)), least_(least) {}

  bool rewrite(Move& move) const {
    std::vector<Expr> conditions = conjuncts_of(guard_of(move));
    const bool is_guarded = std::erase_if(conditions, [this](const Expr& it) { return says_more_than(it, 0); }) > 0;
    const auto rest = std::ranges::find_if(move.body, [&](const Statement& it) { return leaves_rest(it, is_guarded); });
    if (rest == move.body.end()) return false;
    if (changes_position(rules_, outside_parts({move.body.begin(), rest}))) return false;
    move.body.erase(rest);
    const auto reads_count = [this](const Expr& expr) { return reads(expr, count_.slot); };
    if (std::ranges::any_of(move.binders, reads_count) || std::ranges::any_of(conditions, reads_count)) return false;
    conditions.insert(conditions.begin(), make_node(Op::greater, count_, 0));
    move.guard = conjoin(conditions);
    return take_parities(move.body);
  }

 private:
  bool says_more_than(const Expr& condition, Int number) const {
    if (number == 0 && (condition == count_ || condition == make_node(Op::not_equal, count_, 0))) return true;
    const std::optional<Expr> slack = slack_of(condition);
    return slack && difference_of(count_, *slack) == number + 1;
  }

  bool leaves_rest(const Statement& statement, bool is_guarded) const {
    if (statement.action == Action::branch) {
      return statement.otherwise.empty() && statement.body.size() == 1 && says_more_than(statement.values[0], 1) &&
             (is_guarded || least_ == 1) && lowers_count(statement.body[0]);
    }
    return least_ == 0 && lowers_count(statement);
  }

  bool lowers_count(const Statement& part) const {
    return part.action == Action::part && part.body.size() == 1 && part.body[0].targets == std::vector{count_} &&
           part.body[0].action == Action::assign && difference_of(count_, part.body[0].values[0]) == 1;
  }

  static Block outside_parts(Block block) {
    std::erase_if(block, [](const Statement& it) { return it.action == Action::part; });
    for (Statement& statement : block) {
      statement.body = outside_parts(std::move(statement.body));
      statement.otherwise = outside_parts(std::move(statement.otherwise));
    }
    return block;
  }

  // Each part must set the count, once and for all.
  bool take_parities(Block& block) const {
    const auto reads_count = [this](const Expr& expr) { return reads(expr, count_.slot); };
    return std::ranges::all_of(block, [&](Statement& statement) {
      if (statement.action != Action::part) {
        return std::ranges::none_of(statement.values, reads_count) &&
               std::ranges::none_of(statement.targets, reads_count) && take_parities(statement.body) &&
               take_parities(statement.otherwise);
      }
      Block others = statement.body;
      const auto sets_count = [this](const Statement& it) { return std::ranges::count(it.targets, count_) > 0; };
      const auto setting = std::ranges::find_if(others, sets_count);
      if (setting == others.end()) return false;
      std::ranges::replace(setting->targets, count_, Expr{});
      if (reads(others, count_.slot)) return false;
      statement.body.push_back(make_requirement(make_node(Op::greater_equal, count_, least_)));
      statement.body.push_back(make_assignment(count_, make_node(Op::modulo, count_, 2)));
      return true;
    });
  }

  const Rules& rules_;
  Expr count_;
  Int least_;
};

bool keep_parity_of(Draft& draft, Slot slot) {
  Rules& rules = draft.rules;
  const lang::Type& type = rules.variables[slot].type;
  const Expr count = make_variable(rules, slot), least = type.items.low.value_or(count);
  if (count.shape.depth > 0 || type.items.high || !(is_number(least, 0) || is_number(least, 1))) return false;
  if (!rules.legal.empty() || std::ranges::any_of(rules.endings, ends_early)) return false;
  std::vector<Move> moves = rules.moves;
  const CountRemover remover(rules, slot, least.number);
  if (!std::ranges::all_of(moves, [&](Move& move) { return remover.rewrite(move); })) return false;
  rules.moves = std::move(moves);
  rules.variables[slot].type.items = {make_number(0), make_number(1)};
  draft.drop_hints();
  draft.set_image(slot, make_node(Op::modulo, count, 2));
  return true;
}

}  // namespace

PassResult copies_pass(const Rules& old) {
  if (!old.has_parts || old.no_grundy) return {};
  Draft draft(simplified_rules(old));
  std::vector<std::string> changes;
  for (Move& move : draft.rules.moves) {
    bool has_changed = false;
    edit_each_statement(move.body, [&](Statement& statement) { has_changed |= shorten_loop(statement); });
    if (has_changed) changes.push_back("the equal parts of `" + move.name + "` cancel in pairs");
  }
  for (Slot slot = old.first_state; slot < old.first_local; ++slot) {
    if (!keep_parity_of(draft, slot)) continue;
    changes.push_back(quoted_name(old, slot) + " counts equal parts, which cancel in pairs");
    break;
  }
  if (changes.empty()) return {};
  return std::move(draft).finish(join(changes, "; "));
}

}  // namespace backsolve::reduce
