#include "reduce/analysis/picks.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "reduce/algebra/commutation.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/wording.hpp"

namespace backsolve::reduce {
namespace {

// An `index(list, x)` that is evaluated whenever the expression is.
const Expr* search_in(const Expr& expr, Slot list) {
  if (expr.callee == "index" && is_variable(expr.operands[0], list)) return &expr;
  if (family_of(expr.op) == lang::Family::control || expr.op == Op::comprehension) return nullptr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* found = search_in(operand, list)) return found;
  }
  return nullptr;
}

bool is_present(const Expr& item, const Move& move, const Expr& list) {
  const auto binds_it = [&](const Expr& each) {
    return each.operands[0] == list && !each.unpack && is_variable(item, each.binds[0]);
  };
  const std::vector<Expr> conditions = conjuncts_of(guard_of(move));
  return ((item.op == Op::list_min || item.op == Op::list_max) && item.operands[0] == list) ||
         std::ranges::any_of(move.binders, binds_it) ||
         std::ranges::count(conditions, make_node(Op::contains, item, list)) > 0;
}

// Makes `place` a binder that picks an item equal to `value`. It replaces a binder of that value.
void bind_place(Move& move, const Expr& list, const Expr& place, const Expr& value) {
  const Expr any = make_each(place, make_indices(list));
  const Expr item = make_node(Op::index, list, place);
  const auto binder = std::ranges::find(move.binders, std::vector{value.slot}, &Expr::binds);
  if (value.op != Op::variable || binder == move.binders.end() || binder->operands[0] != list) {
    move.binders.push_back(any);
    move.guard = conjoin({guard_of(move), make_node(Op::equal, item, value)});
    return;
  }
  *binder = any;
  edit_head(move, 0, [&](Expr& expr) { expr = substitute(std::move(expr), value.slot, item); });
  move.body.insert(move.body.begin(), make_assignment(value, item));
}

// Searches are replaced up to the first statement that changes what they read.
bool pick_by_index_in(Rules& rules, Move& move, const Expr& list) {
  const auto is_control = [](const Statement& it) { return it.targets.empty() && it.action != Action::gain; };
  const std::span statements(move.body.begin(), std::ranges::find_if(move.body, is_control));
  std::optional<Expr> search, place;
  Slots changed;
  for (Statement& statement : statements) {
    const Slots assigned = assigned_slots({statement});
    for (std::vector<Expr>* parts : {&statement.values, &statement.targets}) {
      for (Expr& part : *parts) {
        if (const Expr* found = search ? nullptr : search_in(part, list.slot)) {
          if (reads_any(*found, changed) || !is_present(found->operands[1], move, list)) return false;
          search = *found;
          place = add_local(rules, "place");
        }
        const bool is_fresh = search && !reads_any(*search, changed);
        if (is_fresh && (parts == &statement.values || parts->size() == 1))
          part = with_part_replaced(part, *search, *place);
      }
    }
    changed.insert(assigned.begin(), assigned.end());
  }
  if (!search) return false;
  bind_place(move, list, *place, search->operands[1]);
  return true;
}

// Two locals that take every pair of different indices: once, or else in both orders.
struct IndexPair {
  Expr low, high;  // where it is taken once
  Int offset = 0;  // of both, from the index
  bool is_ordered = true;

  Expr place(const Expr& local) const { return make_simple(Op::subtract, local, offset); }
  IndexPair turned() const { return {high, low, offset, is_ordered}; }
  Expr swapped(const Expr& expr) const { return substitute_all(expr, {{low.slot, high}, {high.slot, low}}); }
};

// A list that is made from the one before a move, as its stretches round two items, and single items.
class PieceReader {
 public:
  PieceReader(Expr list, const IndexPair& pair) : list_(std::move(list)) {
    const Expr low = pair.place(pair.low), high = pair.place(pair.high);
    const auto between = [](const Expr& item, const Expr& end) {
      return Piece{make_node(Op::subtract, make_node(Op::subtract, end, item), 1)};
    };
    const auto single = [&](const Expr& place) { return Piece{make_number(1), make_node(Op::index, list_, place)}; };
    whole_ = {Piece{low}, single(low), between(low, high), single(high), between(high, make_node(Op::len, list_))};
  }

  // With the items of such lists looked up.
  Expr resolved(Expr expr) const {
    const auto pieces = expr.op == Op::index ? pieces_of(expr.operands[0]) : std::nullopt;
    if (const auto at = pieces ? item_at(*pieces, expr.operands[1]) : std::nullopt) return *(*pieces)[*at].item;
    for (Expr& operand : expr.operands) operand = resolved(std::move(operand));
    return expr;
  }

  // What stands in place of the two items. Nothing unless every other item is kept, once.
  std::optional<std::vector<Expr>> new_items(const Expr& list) const {
    if (list.op == Op::sort || list.op == Op::reverse) return new_items(list.operands[0]);
    const std::optional<Pieces> pieces = pieces_of(list);
    if (!pieces) return std::nullopt;
    std::vector<Expr> items, kept;
    for (const Piece& piece : *pieces) piece.item ? items.push_back(*piece.item) : kept.push_back(piece.length);
    const std::array stretches{whole_[0].length, whole_[2].length, whole_[4].length};
    return std::ranges::is_permutation(kept, stretches) ? std::optional(items) : std::nullopt;
  }

 private:
  struct Piece {
    Expr length;
    std::optional<Expr> item;
  };
  using Pieces = std::vector<Piece>;

  // How many pieces stand before that place.
  static std::optional<std::size_t> cut_at(const Pieces& pieces, Expr place) {
    for (std::size_t at = 0;; place = make_node(Op::subtract, place, pieces[at++].length)) {
      if (difference_of(place, make_number(0)) == 0) return at;
      if (at == pieces.size()) return std::nullopt;
    }
  }

  static std::optional<std::size_t> item_at(const Pieces& pieces, const Expr& place) {
    const std::optional<std::size_t> at = cut_at(pieces, place);
    return at && *at < pieces.size() && pieces[*at].item ? at : std::nullopt;
  }

  std::optional<Pieces> pieces_of(const Expr& list) const {
    if (list == list_) return whole_;
    const std::vector<Expr>& operands = list.operands;
    if (list.op == Op::list || list.op == Op::literal) {
      const Expr length = make_simple(Op::len, {list});
      Pieces singles;
      for (Int at = 0; at < length.number; ++at) {
        singles.push_back({make_number(1), resolved(make_simple(Op::index, list, at))});
      }
      return length.op == Op::number ? std::optional(singles) : std::nullopt;
    }
    const bool is_known = list.op == Op::join || list.op == Op::slice || list.op == Op::remove;
    std::optional<Pieces> pieces = is_known ? pieces_of(operands[0]) : std::nullopt;
    if (!pieces) return std::nullopt;
    const auto at = [&](std::size_t place) { return pieces->begin() + static_cast<std::ptrdiff_t>(place); };
    if (list.op == Op::join) {
      const std::optional<Pieces> more = pieces_of(operands[1]);
      if (!more) return std::nullopt;
      pieces->insert(pieces->end(), more->begin(), more->end());
    } else if (list.op == Op::remove) {
      const std::optional<std::size_t> item = item_at(*pieces, operands[1]);
      if (!item) return std::nullopt;
      pieces->erase(at(*item));
    } else {
      const auto from = cut_at(*pieces, operands[1]);
      const auto to = operands.size() > 2 ? cut_at(*pieces, operands[2]) : pieces->size();
      if (!from || !to || *from > *to) return std::nullopt;
      return Pieces(at(*from), at(*to));
    }
    return pieces;
  }

  Expr list_;
  Pieces whole_;
};

class PairRewriter {
 public:
  PairRewriter(Rules& rules, Slot list)
      : rules_(rules), list_(make_variable(rules, list)), length_(make_node(Op::len, list_)) {
    const lang::Dimension& outer = rules.variables[list].type.dimensions.front();
    if (outer.exact) typed_.assume(make_node(Op::equal, length_, *outer.length.low));
  }

  bool run() && {
    for (Move& move : rules_.moves) {
      for (std::size_t at = 0; at + 1 < move.binders.size(); ++at) rewrite(move, at);
    }
    // In the course of a move that rebuilds the list, its length may not be that of its type.
    if (is_ever_rebuilt(rules_, list_.slot)) typed_ = {};
    edit_each_rule(rules_, [this](Expr& expr) { edit_each_node(expr, [this](Expr& node) { rewrite_fold(node); }); });
    return has_changed_;
  }

 private:
  // Takes those that only compare the two locals out of `conditions`.
  std::optional<IndexPair> pair_in(std::span<const Expr> clauses, std::vector<Expr>& conditions) const {
    std::vector<Expr> locals, domain;
    for (const Expr& each : clauses.first(2)) {
      if (each.op != Op::each || !is_range(each.operands[0])) return std::nullopt;
      locals.push_back(make_local(each.binds[0]));
      domain.push_back(make_in_range(locals.back(), each.operands[0]));
    }
    bool differ = false;
    std::erase_if(conditions, [&](const Expr& condition) {
      const bool says_so = condition.op == Op::not_equal && std::ranges::is_permutation(condition.operands, locals);
      const bool is_order = slack_of(condition) && free_slots(condition) == Slots{locals[0].slot, locals[1].slot};
      if (is_order) domain.push_back(condition);
      differ |= says_so;
      return says_so || is_order;
    });
    for (const Int offset : {0, 1}) {
      const IndexPair forward{locals[0], locals[1], offset};
      for (const IndexPair& pair : {forward, forward.turned(), IndexPair{locals[0], locals[1], offset, false}}) {
        const Expr written = conjoin(domain), wanted = domain_of(pair);
        if ((pair.is_ordered || differ) && implies(written, wanted) && implies(wanted, written)) return pair;
      }
    }
    return std::nullopt;
  }

  Expr domain_of(const IndexPair& pair) const {
    const auto is_index = [&](const Expr& local) {
      return make_ordered(make_number(0), pair.place(local), make_node(Op::subtract, length_, 1));
    };
    return conjoin({is_index(pair.low), is_index(pair.high),
                    pair.is_ordered ? make_node(Op::less, pair.low, pair.high) : make_truth(true)});
  }

  bool implies(const Expr& premise, const Expr& conclusion) const {
    Inequalities facts = typed_;
    facts.assume(premise);
    return facts.shows(conclusion);
  }

  void take_any_two(std::span<Expr> clauses, const IndexPair& pair) {
    for (Expr& each : clauses.first(2)) {
      each.operands[0] = make_node(Op::range_below, pair.offset, make_simple(Op::add, length_, pair.offset));
    }
    has_changed_ = true;
  }

  // The effect where the pair is in order. `other` is a local to run over the other items.
  Effect in_order(Effect effect, const IndexPair& pair, const Expr& other) const {
    Inequalities facts;
    facts.assume(make_node(Op::less, pair.low, pair.high));
    const PieceReader reader(list_, pair);
    const auto resolve = [&](Expr& expr) { expr = simplify(reader.resolved(facts.simplified(expr))); };
    std::ranges::for_each(effect.conditions, resolve);
    resolve(effect.gain);
    resolve(effect.again);
    for (auto& [slot, value] : effect.next) {
      const auto items = slot == list_.slot ? reader.new_items(facts.simplified(value)) : std::nullopt;
      resolve(value);
      if (!items) continue;
      const Expr is_other = conjoin({make_node(Op::not_equal, other, pair.place(pair.low)),
                                     make_node(Op::not_equal, other, pair.place(pair.high))});
      value = make_node(Op::comprehension, make_each(other, make_indices(list_)), make_node(Op::filter, is_other),
                        make_node(Op::index, list_, other));
      if (!items->empty()) value = make_node(Op::join, value, simplify(make_operation(Op::list, *items)));
    }
    return effect;
  }

  // All that an effect says, as one expression to compare. The order of the list's items is left open.
  Expr summary_of(const Effect& effect) const {
    std::vector<Expr> parts{conjoin(effect.conditions), effect.gain, effect.again};
    for (const auto& [slot, value] : effect.next)
      parts.push_back(slot == list_.slot ? make_node(Op::sort, value) : value);
    return make_operation(Op::list, std::move(parts));
  }

  void rewrite(Move& move, std::size_t first) {
    std::optional<Effect> effect = effect_of(rules_, move.body);
    if (!effect) return;
    std::vector<Expr>& conditions = effect->conditions;
    if (move.guard) conditions.insert(conditions.begin(), without_defs(*move.guard));
    conditions = conjuncts_of(conjoin(conditions));
    const std::span<Expr> binders = std::span(move.binders).subspan(first);
    const std::optional<IndexPair> pair = pair_in(binders, conditions);
    if (!pair) return;
    const auto treats_alike = [&](const Expr& expr) { return is_same_but_for_order(expr, pair->swapped(expr)); };
    const Expr other = add_local(rules_, "other");
    const Effect plain = in_order(*effect, *pair, other);
    const bool is_alike =
        pair->is_ordered
            ? treats_alike(summary_of(plain)) && std::ranges::all_of(binders.subspan(2), treats_alike) &&
                  treats_alike(move.by.value_or(Expr{}))
            : is_same_but_for_order(summary_of(plain), summary_of(in_order(*effect, pair->turned(), other)));
    if (!is_alike) return;
    take_any_two(binders, *pair);
    move.guard = make_node(Op::not_equal, pair->low, pair->high);
    move.body = plain.statements(rules_);
  }

  // Each pair then counts twice.
  void rewrite_fold(Expr& fold) {
    const bool is_halved = fold.op == Op::count || fold.op == Op::sum || fold.op == Op::len;
    const bool ignores_repeats =
        fold.op == Op::any || fold.op == Op::all || fold.op == Op::list_min || fold.op == Op::list_max;
    if (!is_halved && !ignores_repeats) return;
    Expr list = fold.operands[0];
    std::vector<Expr>& clauses = list.operands;
    if (list.op != Op::comprehension || clauses.size() < 3) return;
    const bool skips_zeros = fold.op == Op::any || fold.op == Op::count;
    std::vector<Expr> conditions;
    for (const Expr& clause : std::span(clauses).subspan(2, clauses.size() - 3)) {
      if (clause.op != Op::filter) return;
      conditions.push_back(clause.operands[0]);
    }
    if (skips_zeros) conditions.push_back(std::exchange(clauses.back(), make_truth(true)));
    conditions = conjuncts_of(without_defs(conjoin(conditions)));
    const std::optional<IndexPair> pair = pair_in(clauses, conditions);
    const Expr said = make_node(Op::choose, conjoin(conditions), without_defs(clauses.back()), 0);
    if (!pair || !pair->is_ordered || !is_same_but_for_order(said, pair->swapped(said))) return;
    take_any_two(clauses, *pair);
    conditions.insert(conditions.begin(), make_node(Op::not_equal, pair->low, pair->high));
    clauses = {clauses[0], clauses[1], make_node(Op::filter, conjoin(conditions)), clauses.back()};
    fold.operands[0] = std::move(list);
    if (is_halved) fold = make_node(Op::divide, fold, 2);
  }

  Rules& rules_;
  Expr list_, length_;
  Inequalities typed_;
  bool has_changed_ = false;
};

}  // namespace

bool pick_by_index(Rules& rules, Slot list) {
  bool has_changed = false;
  for (Move& move : rules.moves) has_changed |= pick_by_index_in(rules, move, make_variable(rules, list));
  return has_changed;
}

bool pick_any_pair(Rules& rules, Slot list) { return PairRewriter(rules, list).run(); }

}  // namespace backsolve::reduce
