#include "reduce/analysis/order.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/picks.hpp"

namespace backsolve::reduce {
namespace {

// What becomes of a value when the list is permuted.
enum class Variance : std::uint8_t {
  invariant,  // nothing
  permuted,   // it is a list, and is permuted too
  index,      // it is `no_index`, or an index of the list that follows its item
};

// Whether `index op number` is the same for every index.
bool is_blind_to_place(Op op, Int number) {
  return number < 0 || (number == 0 && (op == Op::less || op == Op::greater_equal));
}

// Throws the obstacle, where it meets one.
class OrderAnalysis {
 public:
  OrderAnalysis(const Rules& rules, Unordered& found) : rules_(rules), found_(found), list_(found.list) {
    variances_[list_] = Variance::permuted;
    for (const Slot mark : found.marks) variances_[mark] = Variance::index;
  }

  void run() {
    for (const Move& move : rules_.moves) {
      around_ = move.span;
      for (const Expr& binder : move.binders) bind(binder);
      if (move.by) need_invariant(*move.by);
      if (move.guard) need_invariant(*move.guard);
      follow(move.body);
      if (!move.splits) need_fresh_marks();
      stale_ = {};
    }
    for (const lang::Ending& ending : rules_.endings) {
      around_ = ending.span;
      need_invariant(ending.condition);
      need_invariant(ending.value);
    }
    for (const Expr& condition : rules_.legal) need_invariant(condition);
    if (rules_.mover) need_invariant(*rules_.mover);
    for (const Slot mark : found_.marks) need_room_for_indices(rules_.variables[mark]);
    for (const auto& [slot, variance] : variances_) {
      if (variance == Variance::index) found_.indices.insert(slot);
      if (variance == Variance::permuted) found_.bags.insert(slot);
    }
  }

 private:
  // Once a move has assigned the whole list, indices no longer follow their items.
  struct Stale {
    bool is_rebuilt = false;
    Slots marks;    // that may not follow their items
    Slots cleared;  // the marks that have just been set to `no_index`, which a rebuilding cannot harm
  };

  [[noreturn]] void block(lang::Span span, const std::string& reason) const {
    throw Obstacle{reason, span.source != nullptr ? span : around_};
  }
  [[noreturn]] void block(const Expr& expr) const {
    block(expr.span, "it may depend on the order of `" + rules_.variables[list_].name + "`");
  }

  void need_invariant(const Expr& expr) {
    if (variance_of(expr) != Variance::invariant) block(expr);
  }

  void need_fresh_marks() const {
    for (const Slot mark : found_.marks) {
      if (!stale_.marks.contains(mark)) continue;
      block(around_, "it moves the items, and `" + rules_.variables[mark].name + "` may not follow its own");
    }
  }

  void need_room_for_indices(const lang::Variable& mark) const {
    const lang::Bounds& bounds = mark.type.items;
    const std::optional<Expr>& longest = rules_.variables[list_].type.dimensions[0].length.high;
    bool fits = mark.type.choices.empty() && (!bounds.low || (bounds.low->op == Op::number && bounds.low->number <= 0));
    if (bounds.high) fits &= longest && offset_between(*bounds.high, *longest) >= -1;
    if (!fits) block(mark.type.span, "the type of `" + mark.name + "` may rule out some indices");
  }

  Variance as_list(const Expr& expr) {
    const Variance variance = variance_of(expr);
    if (variance == Variance::index) block(expr);
    return variance;
  }

  bool is_index_or_none(const Expr& expr) {
    if (expr.op != Op::choose) return is_number(expr, no_index) || variance_of(expr) == Variance::index;
    need_invariant(expr.operands[0]);
    return is_index_or_none(expr.operands[1]) && is_index_or_none(expr.operands[2]);
  }

  // Of a list that is put together from two.
  static Variance merged(Variance left, Variance right) { return left == right ? left : Variance::permuted; }

  // Gives the variance of the order in which the clause takes its values.
  Variance bind(const Expr& each) {
    const bool takes_indices = is_all_indices(each.operands[0], list_) && !stale_.is_rebuilt;
    const Variance source = takes_indices ? Variance::permuted : as_list(each.operands[0]);
    for (const Slot slot : each.binds) {
      if (!takes_indices && found_.offsets.contains(slot) && found_.offsets[slot] != 0) block(each.operands[0]);
      variances_[slot] = takes_indices ? Variance::index : Variance::invariant;
    }
    return source;
  }

  Variance of_variable(const Expr& expr) const {
    const auto found = variances_.find(expr.slot);
    if (found == variances_.end()) return Variance::invariant;
    if (stale_.is_rebuilt && found->second == Variance::index) block(expr);
    return found->second;
  }

  Variance of_comprehension(const Expr& expr) {
    Variance result = Variance::invariant;
    for (const Expr& clause : expr.operands) {
      if (clause.op == Op::each) {
        result = merged(result, bind(clause));
      } else {
        need_invariant(clause.op == Op::filter ? clause.operands[0] : clause);
      }
    }
    return result;
  }

  Variance of_def(const Expr& expr) {
    std::vector<Variance> arguments;
    for (std::size_t at = 0; at < expr.binds.size(); ++at) arguments.push_back(variance_of(expr.operands[at]));
    for (std::size_t at = 0; at < expr.binds.size(); ++at) variances_[expr.binds[at]] = arguments[at];
    return variance_of(expr.operands.back());
  }

  void check_comparison(const Expr& expr) {
    const Expr &left = expr.operands[0], &right = expr.operands[1];
    const Variance of_left = variance_of(left), of_right = variance_of(right);
    if (of_left == Variance::invariant && of_right == Variance::invariant) return;
    const bool is_equation = expr.op == Op::equal || expr.op == Op::not_equal;
    if (of_left == Variance::index && of_right == Variance::index && is_equation) return;
    if (of_left == Variance::index && right.op == Op::number && is_blind_to_place(expr.op, right.number)) return;
    const Op mirrored = expr.op == Op::greater ? Op::less : expr.op == Op::less_equal ? Op::greater_equal : Op::equal;
    if (of_right != Variance::index || left.op != Op::number || !is_blind_to_place(mirrored, left.number)) block(expr);
  }

  Variance variance_of(const Expr& expr) {
    const std::vector<Expr>& operands = expr.operands;
    const Op op = expr.op;
    if (op == Op::variable) return of_variable(expr);
    if (op == Op::comprehension) return of_comprehension(expr);
    if (op == Op::join) return merged(as_list(operands[0]), as_list(operands[1]));
    if (op == Op::reverse) return as_list(operands[0]);
    if (op == Op::let) return of_def(expr);
    if (op == Op::choose) {
      need_invariant(operands[0]);
      return merged(as_list(operands[1]), as_list(operands[2]));
    }
    if ((op == Op::index || op == Op::remove) && is_variable(operands[0], list_)) {
      if (variance_of(operands[1]) != Variance::index) block(expr);
      return op == Op::index ? Variance::invariant : Variance::permuted;
    }
    if (family_of(op) == lang::Family::aggregate || op == Op::sort) {
      as_list(operands[0]);
    } else if (op == Op::contains) {
      need_invariant(operands[0]);
      as_list(operands[1]);
    } else if (is_comparison(op)) {
      check_comparison(expr);
    } else if (!std::ranges::all_of(operands, [&](auto& it) { return variance_of(it) == Variance::invariant; })) {
      block(expr);
    }
    return Variance::invariant;
  }

  bool is_mark(const Expr& target) const {
    return target.op == Op::variable && std::ranges::count(found_.marks, target.slot) > 0;
  }

  // A local keeps the variance of its first value, so that branches and loops need no merging.
  void assign(const Expr& target, const Expr& value, Variance variance, bool is_in_place) {
    if (target.op == Op::index) {
      if (variance != Variance::invariant) block(value);
      need_invariant(target);
    } else if (is_variable(target, list_)) {
      stale_.is_rebuilt |= !is_in_place;
      for (const Slot mark : found_.marks) {
        if (!is_in_place && !stale_.cleared.contains(mark)) stale_.marks.insert(mark);
      }
    } else if (is_mark(target)) {
      if (variance != Variance::index) block(value);
      if (is_number(value, no_index)) {
        stale_.cleared.insert(target.slot);
        stale_.marks.erase(target.slot);
      } else {
        stale_.cleared.erase(target.slot);
        if (stale_.is_rebuilt) stale_.marks.insert(target.slot);
      }
    } else if (target.op != Op::variable || target.slot < rules_.first_local) {
      if (variance != Variance::invariant) block(value);
    } else if (variances_.try_emplace(target.slot, variance).first->second != variance) {
      block(value);
    }
  }

  void follow_assignment(const Statement& statement) {
    const std::vector<Expr>&targets = statement.targets, &values = statement.values;
    if (!is_paired_assignment(statement)) {
      const bool joins = statement.action == Action::update && statement.op == Op::join;
      Variance variance = variance_of(values[0]);
      if (statement.action == Action::update) variance = merged(variance_of(targets[0]), variance);
      if (variance != Variance::invariant && !joins) block(values[0]);
      for (const Expr& target : targets) assign(target, values[0], variance, false);
      return;
    }
    std::vector<Variance> variances;
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (is_mark(targets[at]) && !is_index_or_none(values[at])) block(values[at]);
      variances.push_back(is_mark(targets[at]) ? Variance::index : variance_of(values[at]));
    }
    for (std::size_t at = 0; at < values.size(); ++at) {
      assign(targets[at], values[at], variances[at], values.size() == 1 && is_map_in_place(values[at], list_));
    }
  }

  void join_with(const Stale& other) {
    stale_.is_rebuilt |= other.is_rebuilt;
    stale_.marks.insert(other.marks.begin(), other.marks.end());
    std::erase_if(stale_.cleared, [&](Slot mark) { return !other.cleared.contains(mark); });
  }

  void follow(const Statement& statement) {
    if (!statement.targets.empty()) return follow_assignment(statement);
    const Stale before = stale_;
    if (statement.action == Action::loop) {
      if (bind(statement.values[0]) != Variance::invariant) block(statement.values[0].operands[0]);
      stale_.cleared.clear();
      follow(statement.body);
      if (stale_.is_rebuilt != before.is_rebuilt) follow(statement.body);  // a later round sees what this one rebuilt
      return join_with(before);
    }
    for (const Expr& value : statement.values) need_invariant(value);
    follow(statement.body);
    if (statement.action == Action::part) need_fresh_marks();
    if (statement.action != Action::part && statement.action != Action::branch) return;
    const Stale after_body = std::exchange(stale_, before);
    follow(statement.otherwise);
    if (statement.action == Action::branch) join_with(after_body);
  }

  void follow(const Block& block) {
    for (const Statement& statement : block) follow(statement);
  }

  const Rules& rules_;
  Unordered& found_;
  Slot list_;
  std::map<Slot, Variance> variances_;
  Stale stale_;
  lang::Span around_;
};

std::variant<Obstacle, Unordered> unify_and_show(Rules& rules, Slot list) {
  Unordered found{.list = list, .offsets = unify_wording(rules, list)};
  for (const auto& [slot, offset] : found.offsets) {
    if (slot < rules.first_local) found.marks.push_back(slot);
  }
  try {
    OrderAnalysis(rules, found).run();
  } catch (const Obstacle& obstacle) {
    return obstacle;
  }
  return found;
}

}  // namespace

std::variant<Obstacle, Unordered> show_unordered(Rules& rules, Slot list) {
  Rules unified = rules;
  auto shown = unify_and_show(unified, list);
  if (std::holds_alternative<Obstacle>(shown)) {
    unified = rules;
    const bool picks_by_value = pick_by_index(unified, list);
    if (!pick_any_pair(unified, list) && !picks_by_value) return shown;
    auto again = unify_and_show(unified, list);
    auto* const found = std::get_if<Unordered>(&again);
    if (found == nullptr || !found->marks.empty()) return shown;
    found->keeps_arguments = false;
    shown = std::move(again);
  }
  rules = std::move(unified);
  return shown;
}

}  // namespace backsolve::reduce
