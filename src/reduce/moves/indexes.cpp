#include "reduce/moves/indexes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "lang/faults.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int shortest_indexed_list = 16;
constexpr Int longest_indexed_range = 1 << 22;
constexpr Int hash_base = 1'000'003;
constexpr Int hash_modulus = 1'000'000'007;

// An item can pass a condition only if `probe` is among its `keys`, which are a list.
struct KeyTest {
  Expr keys, probe;
};

// Every condition stays where it is, so a bucket may hold items that fail.
class IndexWriter {
 public:
  explicit IndexWriter(const Rules& rules) : old_(rules), draft_(rules) {}

  PassResult index_scans() && {
    edit_each_rule(draft_.rules, [this](Expr& expr) { index_comprehensions(expr); });
    for (Move& move : draft_.rules.moves) {
      edit_each_statement(move.body, [this](Statement& statement) { index_loop(statement); });
      const std::vector<Expr> conditions = conditions_on_binders(old_, move);
      for (std::size_t at = 0; at < move.binders.size(); ++at) index(std::span(move.binders).subspan(at), conditions);
    }
    return std::move(*this).finish();
  }

  PassResult index_memberships() && {
    edit_each_rule(draft_.rules,
                   [this](Expr& expr) { edit_each_node(expr, [this](Expr& node) { index_membership(node); }); });
    return std::move(*this).finish();
  }

 private:
  struct Index {
    Expr image, variable;
  };

  PassResult finish() && {
    if (indexes_.empty()) return blocked_;
    Reduction reduction = std::move(draft_).finish(fmt::format("{} is looked up by key", join(names_, ", ")));
    reduction.saves_work = disjoin(are_long_);
    return reduction;
  }

  bool reads_parameter(const Expr& expr) const {
    return std::ranges::any_of(free_slots(expr), [this](Slot slot) {
      return slot >= old_.first_parameter && slot < old_.first_state && old_.variables[slot].shape.depth > 0;
    });
  }

  Expr hash_of(const Expr& key) {
    if (key.shape.depth == 0) return key;
    const Expr hash = draft_.add_local("hash");
    const Expr item = draft_.add_local("item");
    const Expr next =
        make_node(Op::add, make_node(Op::multiply, hash, hash_base), make_node(Op::modulo, item, hash_modulus));
    Expr fold = make_node(Op::fold, 1, make_each(item, key), make_node(Op::modulo, next, hash_modulus));
    fold.binds = {hash.slot};
    return fold;
  }

  // `keys` reads the names of `each`, and holds their hashes.
  Expr bucket_for(const Expr& each, const Expr& keys, const Expr& probe) {
    const Expr& source = each.operands[0];
    const Expr length = make_node(Op::len, source);
    const bool is_built = is_range(without_def(source));
    const Expr image =
        make_list_if(is_built ? make_node(Op::less_equal, length, longest_indexed_range) : make_truth(true),
                     make_node(Op::list, source, make_node(Op::comprehension, each, keys)));
    auto index = std::ranges::find(indexes_, image, &Index::image);
    if (index == indexes_.end()) {
      index = indexes_.insert(index, {image, draft_.add_table("index", source.shape.depth + 1, image, buckets_of)});
      names_.push_back("`" + lang::brief(source.span) + "`");
      are_long_.push_back(make_node(Op::greater_equal, length, shortest_indexed_list));
    }
    const Expr& table = index->variable;
    return make_node(Op::index, table, make_node(Op::modulo, hash_of(probe), make_node(Op::len, table)));
  }

  std::optional<KeyTest> key_test_in(const Expr& condition, const Slots& own, const Slots& inner) {
    if (condition.op != Op::equal && condition.op != Op::contains) return std::nullopt;
    for (std::size_t side = condition.op == Op::equal ? 0 : 1; side < 2; ++side) {
      const Expr& key = condition.operands[side];
      const Expr& probe = condition.operands[1 - side];
      if (!reads_any(key, own) || reads_any(probe, inner) || probe.shape.depth > 1) continue;
      if (is_fixed(old_, probe, {lang::turn_slot})) continue;
      if (!is_fixed(old_, key, own)) {
        blocked_ = Obstacle{"the key depends on more than the item", key.span};
      } else if (condition.op == Op::equal) {
        return KeyTest{make_node(Op::list, hash_of(key)), probe};
      } else if (probe.shape.depth == 0 && !is_range(key)) {
        return KeyTest{key, probe};
      }
    }
    return std::nullopt;
  }

  std::optional<KeyTest> key_test_of_any(const Expr& condition, const Slots& own, const Slots& inner) {
    std::optional<KeyTest> all;
    for (const Expr& choice : disjuncts_of(condition)) {
      std::optional<KeyTest> test;
      for (const Expr& part : conjuncts_of(choice)) {
        test = key_test_in(part, own, inner);
        if (test && (!all || test->probe == all->probe)) break;
        test.reset();
      }
      if (!test) return std::nullopt;
      all = all ? KeyTest{make_node(Op::join, all->keys, test->keys), all->probe} : *test;
    }
    return all;
  }

  // The first of `clauses` is indexed. The conditions may read the names of all, and `changing` too.
  void index(std::span<Expr> clauses, const std::vector<Expr>& conditions, Slots changing = {}) {
    Expr& each = clauses.front();
    const Expr& source = each.operands[0];
    if (each.op != Op::each || !is_fixed(old_, source)) return;
    const Slots own(each.binds.begin(), each.binds.end());
    for (const Expr& clause : clauses) changing.insert(clause.binds.begin(), clause.binds.end());
    std::vector<Expr> outer, of_item;  // the conditions so far, which may keep a probe or a key from a fault
    for (const Expr& condition : conditions) {
      const bool is_long = is_range(without_def(source)) ? reads_parameter(condition) : reads_parameter(source);
      const std::optional<KeyTest> test = is_long ? key_test_of_any(condition, own, changing) : std::nullopt;
      if (test && (reads_parameter(source) || reads_parameter(test->keys))) {
        const Expr bucket = bucket_for(each, make_list_if(conjoin(of_item), test->keys), test->probe);
        each.operands[0] = make_list_if(conjoin(outer), bucket);
        return;
      }
      if (!reads_any(condition, changing)) outer.push_back(condition);
      if (is_fixed(old_, condition, own)) of_item.push_back(condition);
    }
  }

  // An item that is 0 adds nothing to `any` or `count`, so it is one more filter.
  void index_comprehensions(Expr& expr, bool skips_zeros = false) {
    for (Expr& operand : expr.operands) index_comprehensions(operand, expr.op == Op::any || expr.op == Op::count);
    if (expr.op != Op::comprehension) return;
    const std::span<Expr> clauses(expr.operands.data(), expr.operands.size() - 1);
    for (std::size_t at = 0; at < clauses.size(); ++at) {
      std::vector<Expr> filters;
      for (const Expr& clause : clauses.subspan(at + 1)) {
        if (clause.op == Op::filter) filters.push_back(clause.operands[0]);
      }
      if (skips_zeros) filters.push_back(expr.operands.back());
      index(clauses.subspan(at), conjuncts_of(without_defs(conjoin(filters))));
    }
  }

  void index_loop(Statement& loop) {
    if (loop.action != Action::loop || loop.body.size() != 1) return;
    const Statement& branch = loop.body[0];
    if (branch.action != Action::branch || !branch.otherwise.empty()) return;
    index(loop.values, conjuncts_of(without_defs(branch.values[0])), assigned_slots(branch.body));
  }

  void index_membership(Expr& expr) {
    if (expr.op != Op::contains) return;
    const Expr& probe = expr.operands[0];
    Expr& list = expr.operands[1];
    if (!is_fixed(old_, list) || !reads_parameter(list) || is_range(without_def(list)) || probe.shape.depth > 1) {
      return;
    }
    const Expr item = draft_.add_local("item", probe.shape);
    list = bucket_for(make_each(item, list), make_node(Op::list, hash_of(item)), probe);
  }

  const Rules& old_;
  Draft draft_;
  std::vector<Index> indexes_;
  std::vector<std::string> names_;
  std::vector<Expr> are_long_;
  PassResult blocked_;
};

}  // namespace

std::optional<Value> buckets_of(const Value& items_and_keys) {
  if (items_and_keys.size() == 0) return std::nullopt;
  const Value& items = items_and_keys.list_at(0);
  const Value& keys = items_and_keys.list_at(1);
  Int count = 0, least = 0, greatest = 0;
  for (std::size_t item = 0; item < keys.size(); ++item) {
    const Value& own = keys.list_at(item);
    for (std::size_t at = 0; at < own.size(); ++at, ++count) {
      least = std::min(least, own.int_at(at));
      greatest = std::max(greatest, own.int_at(at));
    }
  }
  Int size = 2 * count + 1;
  while (!is_prime(size)) ++size;
  if (least == 0 && greatest < size) size = greatest + 1;
  std::vector<Value> buckets(static_cast<std::size_t>(size), Value::empty_list());
  std::vector<std::size_t> last_item(buckets.size(), keys.size());
  for (std::size_t item = 0; item < keys.size(); ++item) {
    const Value& own = keys.list_at(item);
    for (std::size_t at = 0; at < own.size(); ++at) {
      const auto bucket = static_cast<std::size_t>(floor_modulo(own.int_at(at), size));
      if (std::exchange(last_item[bucket], item) != item) buckets[bucket].push_back(items.at(item));
    }
  }
  return Value::list_of(std::move(buckets));
}

PassResult index_pass(const Rules& rules) { return IndexWriter(rules).index_scans(); }
PassResult membership_pass(const Rules& rules) { return IndexWriter(rules).index_memberships(); }

}  // namespace backsolve::reduce
