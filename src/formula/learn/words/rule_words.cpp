#include "formula/learn/words/rule_words.hpp"

#include <algorithm>
#include <map>

#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

constexpr std::size_t most_views_in_rules = 8;
constexpr std::size_t most_scalars_in_rules = 4;
constexpr std::size_t most_tests_joined = 4;
constexpr int unbounded_degree = 9;

// With the player for `turn`, and the choices made that then can be.
Expr for_mover(Expr expr, Int mover) {
  if (expr.op == Op::turn || expr.op == Op::opponent) return lang::make_number(expr.op == Op::turn ? mover : 1 - mover);
  for (Expr& operand : expr.operands) operand = for_mover(std::move(operand), mover);
  const auto is_known = [](const Expr& it) { return it.op == Op::number; };
  if (expr.op == Op::choose && is_known(expr.operands[0])) return expr.operands[expr.operands[0].number != 0 ? 1 : 2];
  Int value = 0;
  const bool is_decided = is_comparison(expr.op) && std::all_of(expr.operands.begin(), expr.operands.end(), is_known) &&
                          apply_checked(expr.op, expr.operands[0].number, expr.operands[1].number, value);
  return is_decided ? lang::make_number(value) : expr;
}

bool has_len(const Expr& expr) {
  return find_node(expr, [](const Expr& node) { return node.op == Op::len; }) != nullptr;
}

std::vector<Expr> guards_over_binders(const lang::Rules& rules, const Scope& scope) {
  std::vector<Expr> lists;
  for (const lang::Move& move : rules.moves) {
    if (!move.guard || move.binders.empty()) continue;
    const Expr& binder = move.binders[0];
    const auto is_told = [&](const Expr& expr) {
      return std::ranges::all_of(reduce::free_slots(expr), [&](lang::Slot slot) {
        return slot < rules.first_parameter || scope.is_free(slot) || std::ranges::count(binder.binds, slot) > 0;
      });
    };
    // Any other range may be far longer than the start.
    const bool walks_list = binder.operands[0].op == Op::variable || (is_range(binder.operands[0]) && has_len(binder));
    for (Int mover = 0; mover < 2 && walks_list && is_told(binder.operands[0]); ++mover) {
      const Expr guard = for_mover(*move.guard, mover);
      std::optional<Tree> kept;
      for (const Expr* part : conjuncts(guard)) {
        const Tree test = is_condition(*part) ? Tree(*part) : Tree(*part) != 0;
        if (is_told(*part)) kept = kept ? *kept && test : test;
      }
      if (kept) lists.push_back(without_places(call(Op::comprehension, {binder, *kept}).expr));
    }
  }
  return lists;
}

// The power of the lists' length that evaluating it costs.
int degree_of(const lang::Rules& rules, const Expr& expr) {
  const auto is_stored = [](const Expr& list) { return list.op == Op::variable || list.op == Op::index; };
  if (expr.op == Op::variable) {
    return expr.shape.depth > 0 && expr.slot >= rules.first_parameter && expr.slot < rules.first_local ? 1 : 0;
  }
  int loops = 0, inside = 0;
  for (const Expr& operand : expr.operands) {
    if ((expr.op == Op::index || expr.op == Op::len) && is_stored(operand) && operand.shape.depth > 0) continue;
    if (operand.op == Op::each) {
      loops += degree_of(rules, operand);
    } else {
      inside = std::max(inside, degree_of(rules, operand));
    }
  }
  if (!is_range(expr) && expr.op != Op::repeat && expr.op != Op::divisors) return loops + inside;
  return reduce::free_slots(expr).empty()  ? 0
         : has_len(expr) && is_range(expr) ? std::max(inside, 1)
                                           : unbounded_degree;
}

// Collects the parts of the rules that read only what a start tells, and at most one local.
class RuleReader {
 public:
  explicit RuleReader(const GameTerms& game) : rules_(game.rules), scope_(game.scope) {
    for_each_node(rules_, [&](const Expr& node) {
      if (node.op != Op::each || node.unpack) return;
      const Expr& source = node.operands[0];
      const Expr& list = source.op == Op::slice ? source.operands[0] : source;
      if (is_free_list(list)) walked_.emplace(node.binds[0], list);
    });
    for_each_rule(rules_, [&](const Expr& rule) {
      for (Int mover = 0; mover < 2; ++mover) read(without_places(for_mover(rule, mover)));
    });
  }

  std::vector<Expr> lists;
  std::vector<Expr> scalars;

 private:
  bool is_free_list(const Expr& expr) const {
    return expr.op == Op::variable && expr.shape.depth > 0 && scope_.is_free(expr.slot);
  }

  static bool is_shifted_item(const Expr& expr) {
    if ((expr.op != Op::add && expr.op != Op::subtract) || expr.operands[1].op != Op::number) return false;
    return expr.operands[0].op == Op::variable || expr.operands[0].op == Op::index;
  }

  static void keep(Expr expr, std::vector<Expr>& kept, std::size_t most) {
    if (kept.size() < most && std::ranges::count(kept, expr) == 0) kept.push_back(std::move(expr));
  }

  // For each value of the local, which is an index of a list or one of its items.
  std::optional<Tree> for_all_items(const Expr& expr, lang::Slot local) const {
    const auto with = [&](const Tree& value) { return substitute(expr, local, value.expr); };
    if (const auto list = walked_.find(local); list != walked_.end()) return mapped(list->second, with);
    const Expr* item = find_node(expr, [&](const Expr& node) {
      return node.op == Op::index && is_free_list(node.operands[0]) && is_variable(node.operands[1], local);
    });
    return item != nullptr ? std::optional(tabulated(0, length(item->operands[0]), with)) : std::nullopt;
  }

  // Of a number only the whole is kept, and of a condition its parts too.
  void read(const Expr& expr) {
    reduce::Slots locals = reduce::free_slots(expr);
    std::erase_if(locals, [&](lang::Slot slot) { return slot < rules_.first_parameter || scope_.is_free(slot); });
    const bool is_aggregate = family_of(expr.op) == lang::Family::aggregate;
    const bool is_word = expr.shape.depth == 0 && expr.op != Op::each && expr.op != Op::filter &&
                         expr.op != Op::index && !expr.operands.empty();
    if (is_word && locals.empty() && degree_of(rules_, expr) == 1) {
      const bool reads_list = expr.operands[0].shape.depth > 0;
      const bool is_plain_fold = is_aggregate && expr.operands[0].op == Op::variable;
      if (reads_list && !is_plain_fold) keep(expr, scalars, most_scalars_in_rules);
    } else if (is_word && !is_shifted_item(expr) && locals.size() == 1 && degree_of(rules_, expr) == 0) {
      if (const std::optional<Tree> list = for_all_items(expr, *locals.begin())) {
        keep(list->expr, lists, most_views_in_rules);
        if (expr.op != Op::logical_and && expr.op != Op::logical_or) return;
      }
    }
    for (const Expr& operand : expr.operands) read(operand);
  }

  const lang::Rules& rules_;
  const Scope& scope_;
  std::map<lang::Slot, Expr> walked_;  // by local, the list whose items it takes
};

// Where the rules look items up in a list of the state, such as those that are used: the items of each other list that
// are not in it, and which of those are in a third.
void add_unused(const GameTerms& game, std::vector<View>& views) {
  std::vector<Tree> used, others;
  for (const lang::Slot slot : free_lists(game.rules, game.scope)) {
    bool is_searched = false;
    for_each_node(game.rules,
                  [&](const Expr& it) { is_searched |= it.op == Op::contains && is_variable(it.operands[1], slot); });
    (is_searched && slot >= game.rules.first_state ? used : others).emplace_back(make_variable(game.rules, slot));
  }
  for (const Tree& set : used) {
    std::vector<Tree> lists;
    const auto is_unused = [&](const Tree& v) { return !call(Op::contains, {v, set}); };
    for (const Tree& list : others) {
      if (list.expr.shape.depth != set.expr.shape.depth) continue;
      views.push_back({mapped(list, is_unused), 1, ItemKind::truth});
      for (const Tree& other : lists) {
        const auto is_shared = [&](const Tree& v) { return is_unused(v) && call(Op::contains, {v, list}); };
        views.push_back({mapped(other, is_shared), 2, ItemKind::truth});
      }
      lists.push_back(list);
    }
  }
}

}  // namespace

std::vector<View> views_in_rules(const GameTerms& game) {
  std::vector<View> views;
  add_unused(game, views);
  for (Expr& guard : guards_over_binders(game.rules, game.scope))
    views.push_back({std::move(guard), 2, ItemKind::truth});
  std::vector<Tree> tests;
  for (const Expr& list : RuleReader(game).lists) {
    const bool is_test = is_condition(list.operands.back());
    if (list.shape.flavour != lang::Flavour::integer) continue;
    views.push_back({list, 2, is_test ? ItemKind::truth : ItemKind::number});
    if (!is_test || tests.size() == most_tests_joined) continue;
    for (const Tree& other : tests) {
      views.push_back(
          {by_place(other, [&](const Tree& i, const Tree& v) { return v && at(list, i); }), 2, ItemKind::truth});
    }
    tests.emplace_back(list);
  }
  return views;
}

std::vector<Scalar> scalars_in_rules(const GameTerms& game) {
  std::vector<Scalar> words;
  for (const Expr& word : RuleReader(game).scalars) words.push_back({word, 3});
  return words;
}

}  // namespace backsolve::formula
