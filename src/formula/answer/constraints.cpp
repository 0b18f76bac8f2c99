#include "formula/answer/constraints.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formula/learn/words/tree_builder.hpp"
#include "formula/syntax.hpp"
#include "lang/build.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;
using BoundKind = ContestBound::Kind;

constexpr Int largest_useful_bound = 16;

void for_each_query(const lang::Block& block, FunctionRef<void(const Expr&)> visit) {
  reduce::for_each_expr(block, [&](const Expr& expr) {
    for_each_node(expr, [&](const Expr& node) {
      if (lang::is_query(node.op)) visit(node);
    });
  });
}

std::size_t queries_in(const lang::Block& block) {
  std::size_t count = 0;
  for_each_query(block, [&](const Expr&) { ++count; });
  return count;
}

class ConstraintFinder {
 public:
  explicit ConstraintFinder(const lang::Rules& rules) : rules_(rules), queries_(queries_in(*rules.contest)) {
    std::set<lang::Slot> set;
    reduce::for_each_statement(*rules.contest, [&](const lang::Statement& statement) {
      for (const lang::Reading& reading : statement.readings) {
        if (!set.insert(reading.slot).second) changed_.insert(reading.slot);
      }
      for (const Expr& target : statement.targets) {
        const Expr& root = root_of(target);
        changed_.insert(root.op == Op::turn ? lang::turn_slot : root.slot);
      }
    });
    unread_ = set;
    for_each_query(*rules.contest, [&](const Expr& query) { changed_.insert(query.binds.begin(), query.binds.end()); });
    set.insert(changed_.begin(), changed_.end());
    for (const lang::Slot slot : set) {
      if (slot < rules.first_local || slot == lang::turn_slot) found.set.push_back(slot);
    }
    scan(*rules.contest);
    for_each_query(*rules.contest, [&](const Expr& query) { add_arguments(query); });
  }

  ContestInputs found;

 private:
  void scan(const lang::Block& block) {
    std::size_t later_queries = queries_in(block);
    for (const lang::Statement& statement : block) {
      later_queries -= queries_in({statement});
      governs_all_ = later_queries == queries_;
      for (const lang::Reading& reading : statement.readings) add_reading(reading);
      if (statement.action == lang::Action::require) {
        for (const Expr* conjunct : conjuncts(statement.values[0])) add_condition(*conjunct);
      }
      scan(statement.body);
      scan(statement.otherwise);
    }
  }

  // An integer that a query works out from the lists, such as a number of rounds that is enough.
  void add_arguments(const Expr& query) {
    for (std::size_t at = 0; at < query.binds.size() && query.binds.size() == query.operands.size(); ++at) {
      Expr value = query.operands[at];
      for (const auto& [local, length] : lengths_) value = substitute(std::move(value), local, length);
      const reduce::Slots read = reduce::free_slots(value);
      const auto is_list = [&](lang::Slot slot) { return rules_.variables[slot].shape.depth > 0; };
      if (value.shape.depth > 0 || query.binds[at] == lang::turn_slot || !is_about_position(value)) continue;
      if (*read.rbegin() >= query.binds[at] || std::ranges::none_of(read, is_list)) continue;
      add(make_operation(Op::equal, {make_variable(rules_, query.binds[at]), std::move(value)}), BoundKind::shape);
    }
  }

  // It reads nothing that only the block knows.
  bool is_known_outside(const Expr& expr) const {
    const auto asks = [](const Expr& node) { return lang::is_query(node.op); };
    return find_node(expr, asks) == nullptr && reads_only_before(expr, rules_.first_local);
  }

  // And it reads a parameter or state variable.
  bool is_about_position(const Expr& expr) const {
    return is_known_outside(expr) && !reads_only_before(expr, rules_.first_parameter);
  }

  // Between the statement in hand and a query. A default is worked out afresh for each.
  bool may_change(const Expr& expr) const {
    return std::ranges::any_of(reduce::free_slots(expr), [&](lang::Slot slot) {
      if (changed_.contains(slot) || unread_.contains(slot)) return true;
      if (slot == lang::turn_slot) return rules_.mover.has_value();
      const std::optional<Expr>& initial = rules_.variables[slot].initial;
      return initial && may_change(*initial);
    });
  }

  void add(const Expr& condition, BoundKind kind) {
    found.bounds.push_back({lang::without_places(condition), kind, governs_all_ && !may_change(condition)});
  }

  void add_condition(const Expr& condition) {
    if (!is_about_position(condition)) return;
    const auto is_large = [](const Expr& node) {
      return node.op == Op::number && node.shape.flavour == lang::Flavour::integer &&
             node.number > largest_useful_bound;
    };
    add(condition, find_node(condition, is_large) != nullptr ? BoundKind::limit : BoundKind::shape);
  }

  // A small number that the bound is at least, if that says more than `declared` does.
  std::optional<Int> tighter_bound(const std::optional<Expr>& bound, const std::optional<Expr>& declared) const {
    if (!bound) return std::nullopt;
    const auto known = bound->op == Op::variable ? least_.find(bound->slot) : least_.end();
    const std::optional<Int> least = known != least_.end() ? known->second : literal_of(*bound);
    if (!least || *least < 0 || *least > largest_useful_bound) return std::nullopt;
    return !declared || literal_of(*declared).value_or(*least) < *least ? least : std::nullopt;
  }

  // The bounds of a type on what `test` compares: an integer, a length, or every item.
  void add_bounds(const lang::Bounds& bounds, const lang::Bounds& declared, bool is_integer,
                  FunctionRef<Expr(Op, const Expr&)> test) {
    const std::optional<Int> least = tighter_bound(bounds.low, declared.low);
    if (least) add(test(Op::greater_equal, lang::make_number(*least)), BoundKind::shape);
    const auto add_end = [&](const std::optional<Expr>& bound, const std::optional<Expr>& known, Op op) {
      if (!bound || bound == known || !is_known_outside(*bound)) return;
      if (is_integer && is_about_position(*bound)) return add_condition(test(op, *bound));
      add(test(op, *bound), BoundKind::limit);
    };
    if (!least) add_end(bounds.low, declared.low, Op::greater_equal);
    add_end(bounds.high, declared.high, Op::less_equal);
  }

  void add_reading(const lang::Reading& reading) {
    const lang::Bounds& items = reading.type.items;
    unread_.erase(reading.slot);
    if (reading.slot == lang::turn_slot) return;
    if (reading.slot >= rules_.first_local) {
      const std::optional<Int> least = tighter_bound(items.low, std::nullopt);
      if (least && !changed_.contains(reading.slot)) least_[reading.slot] = *least;
      return;
    }
    const lang::Variable& variable = rules_.variables[reading.slot];
    const Expr whole = make_variable(rules_, reading.slot);
    if (variable.shape.depth == 0) {
      return add_bounds(items, variable.type.items, true,
                        [&](Op op, const Expr& bound) { return make_operation(op, {whole, bound}); });
    }
    if (reading.type.structure == lang::Structure::tree) return add_tree(reading);
    if (has_distinct_items(reading.type.structure)) add_distinct(whole);
    if (reading.type.structure == lang::Structure::permutation) add_permutation(whole, items);
    if (variable.shape.depth > 1 || reading.type.dimensions.empty()) return;
    add_length(reading.type.dimensions[0], variable.type.dimensions[0], make_operation(Op::len, {whole}));
    add_bounds(items, variable.type.items, false, [&](Op op, const Expr& bound) {
      return call(Op::all, {mapped(whole, [&](const Tree& item) { return call(op, {item, bound}); })}).expr;
    });
  }

  void add_length(const lang::Dimension& read, const lang::Dimension& declared, const Expr& size) {
    const std::optional<Int> least = tighter_bound(read.length.low, declared.length.low);
    if (least > 0) add(make_operation(Op::greater_equal, size, *least), BoundKind::shape);
    if (read.exact && read.length.low->op == Op::variable && !is_known_outside(*read.length.low)) {
      lengths_.emplace(read.length.low->slot, size);
    }
    if (read.exact && !declared.exact && !is_known_outside(*read.length.low)) add_same_length(*read.length.low, size);
    if (read.exact && !declared.exact && is_known_outside(*read.length.low)) {
      add(make_operation(Op::equal, {size, *read.length.low}), BoundKind::length);
    }
  }

  // Lists that are read with one length of the block's own. The later variable's is said by the earlier one's.
  void add_same_length(const Expr& length, const Expr& size) {
    if (std::ranges::any_of(reduce::free_slots(length), [&](lang::Slot slot) { return changed_.contains(slot); }))
      return;
    const auto known = std::ranges::find(sizes_, length, &std::pair<Expr, Expr>::first);
    if (known == sizes_.end()) {
      if (governs_all_) sizes_.emplace_back(length, size);
      return;
    }
    if (known->second == size) return;
    const bool is_later = reduce::free_slots(size) > reduce::free_slots(known->second);
    add(make_operation(Op::equal, {is_later ? size : known->second, is_later ? known->second : size}),
        BoundKind::shape);
  }

  void add_permutation(const Expr& list, const lang::Bounds& items) {
    const std::optional<Int> first = items.low ? literal_of(*items.low) : std::nullopt;
    if (!first) return;
    const Expr last = lang::make_sum({{1, make_operation(Op::len, {list})}}, *first - 1);
    const Expr numbers = make_operation(Op::range, {lang::make_number(*first), last});
    add(make_operation(Op::equal, {make_operation(Op::sort, {list}), numbers}), BoundKind::shape);
    if (first == 1 && !is_known_outside(*items.high)) add_same_length(*items.high, make_operation(Op::len, {list}));
  }

  void add_distinct(const Expr& list) {
    const Tree sorted = call(Op::sort, {list});
    const auto rises = [&](const Tree& rank) { return at(sorted, rank - 1) < at(sorted, rank); };
    add(call(Op::all, {tabulated(1, length(list), rises)}).expr, BoundKind::shape);
  }

  void add_tree(const lang::Reading& reading) {
    const Int first = reading.type.items.low ? literal_of(*reading.type.items.low).value_or(-1) : -1;
    if (!governs_all_ || changed_.contains(reading.slot) || (first != 0 && first != 1)) return;
    found.tree = {reading.slot, TreeForm{TreeForm::Kind::edges, first}};
  }

  const lang::Rules& rules_;
  std::size_t queries_;
  std::set<lang::Slot> changed_;              // set in some other way than by one `read`
  std::set<lang::Slot> unread_;               // read only after the statement in hand
  std::map<lang::Slot, Int> least_;           // of the block's own variables
  std::map<lang::Slot, Expr> lengths_;        // those of them that a list is as long as
  std::vector<std::pair<Expr, Expr>> sizes_;  // a length as it was read, and `len` of the first list to have it
  bool governs_all_ = false;                  // every query follows the statement in hand, inside its block
};

}  // namespace

ContestInputs contest_inputs(const lang::Rules& rules) {
  return rules.contest ? ConstraintFinder(rules).found : ContestInputs{};
}

}  // namespace backsolve::formula
