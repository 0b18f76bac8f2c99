#include "reduce/moves/prefix_sums.hpp"

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

constexpr Int shortest_summed_list = 16;
constexpr Int longest_plain_stretch = 4;

class PrefixSumWriter {
 public:
  explicit PrefixSumWriter(const Rules& rules) : old_(rules), draft_(rules) {}

  PassResult write() && {
    for (Move& move : draft_.rules.moves) move.body = with_loops_summed(std::move(move.body));
    const auto is_fixed_list = [this](const Expr& list) { return is_fixed(old_, list); };
    edit_each_rule(draft_.rules, [&](Expr& expr) {
      Expr plain = with_slices(without_defs(expr), is_fixed_list);
      if (rewrite(plain)) expr = std::move(plain);
    });
    if (tables_.empty()) return blocked_;
    Reduction reduction = std::move(draft_).finish("a total over a stretch of a list is looked up");
    reduction.saves_work = disjoin(are_long_);
    return reduction;
  }

 private:
  struct Table {
    bool is_xor = false;
    Expr items;
    Expr variable;
  };

  bool rewrite(Expr& expr) {
    if (std::optional<Expr> total = looked_up(expr)) {
      total->span = expr.span;
      expr = std::move(*total);
      return true;
    }
    bool has_changed = false;
    for (Expr& operand : expr.operands) has_changed = rewrite(operand) || has_changed;
    return has_changed;
  }

  // The list, as a comprehension with one clause and no filter, of what each item adds to the total.
  static std::optional<Expr> contributions(Op op, const Expr& list) {
    Expr mapped = list.op == Op::slice ? make_comprehension(list, std::identity()) : list;
    std::vector<Expr>& clauses = mapped.operands;
    if (mapped.op != Op::comprehension || clauses[0].operands[0].op != Op::slice) return std::nullopt;
    Expr item = op == Op::len ? make_number(1) : clauses.back();
    if (op == Op::count || op == Op::any) item = make_node(Op::not_equal, item, 0);
    if (op == Op::all) item = make_not(item);
    for (std::size_t at = clauses.size() - 1; --at > 0;) {
      if (clauses[at].op != Op::filter) return std::nullopt;
      item = make_node(Op::choose, clauses[at].operands[0], item, 0);
    }
    return make_node(Op::comprehension, clauses[0], item);
  }

  std::optional<Expr> looked_up(const Expr& expr) {
    const Op op = expr.op;
    if (op == Op::contains && expr.operands[1].op == Op::slice && is_fixed(old_, expr.operands[0])) {
      const auto is_it = [&](const Expr& item) { return make_node(Op::equal, item, expr.operands[0]); };
      return looked_up(make_node(Op::any, make_comprehension(expr.operands[1], is_it)));
    }
    const bool counts = op == Op::count || op == Op::any || op == Op::all ||
                        (op == Op::len && expr.operands[0].op == Op::comprehension);
    if (!counts && op != Op::sum && op != Op::list_xor) return std::nullopt;
    std::optional<Expr> items = contributions(op, expr.operands[0]);
    if (!items) return std::nullopt;
    Expr& source = items->operands[0].operands[0];
    const Expr list = source.operands[0];
    Expr from = source.operands[1];
    Expr to = end_of_slice(source);
    const std::optional<Int> length = difference_of(to, from);
    if (!is_fixed(old_, list) || (length && *length <= longest_plain_stretch)) return std::nullopt;
    source = list;
    if (!is_fixed(old_, *items)) {
      blocked_ = Obstacle{"what an item adds depends on more than the item", expr.span};
      return std::nullopt;
    }
    rewrite(from);
    rewrite(to);
    const Expr table = table_for(op == Op::list_xor, *items);
    // The table fails where the slice would.
    const Expr start = make_node(Op::choose, make_node(Op::less_equal, from, to), from, -1);
    Expr total = make_node(Op::index, table, to);
    if (!is_number(from, 0)) {
      total = make_node(op == Op::list_xor ? Op::bit_xor : Op::subtract, total, make_node(Op::index, table, start));
    }
    return op == Op::any ? make_node(Op::not_equal, total, 0) : op == Op::all ? make_not(total) : total;
  }

  Expr table_for(bool is_xor, const Expr& items) {
    for (const Table& table : tables_) {
      if (table.is_xor == is_xor && table.items == items) return table.variable;
    }
    const Expr length = make_node(Op::len, items.operands[0].operands[0]);
    are_long_.push_back(make_node(Op::greater_equal, length, shortest_summed_list));
    tables_.push_back({is_xor, items, draft_.add_table("totals", 1, items, is_xor ? running_xors : running_sums)});
    return tables_.back().variable;
  }

  const Rules& old_;
  Draft draft_;
  std::vector<Table> tables_;
  std::vector<Expr> are_long_;
  PassResult blocked_;
};

}  // namespace

// Nothing where a sum might leave 64 bits, since the rules as written then say whether one does.
std::optional<Value> running_sums(const Value& items) {
  std::vector<Int> sums{0};
  Wide size = 0;
  for (std::size_t at = 0; at < items.size(); ++at) {
    const Wide item = items.int_at(at);
    size += item < 0 ? -item : item;
    if (size > Wide{1} << 61) return std::nullopt;
    sums.push_back(sums.back() + items.int_at(at));
  }
  return Value::list_of(std::move(sums));
}

std::optional<Value> running_xors(const Value& items) {
  std::vector<Int> xors{0};
  for (std::size_t at = 0; at < items.size(); ++at) xors.push_back(xors.back() ^ items.int_at(at));
  return Value::list_of(std::move(xors));
}

PassResult prefix_sum_pass(const Rules& rules) { return PrefixSumWriter(rules).write(); }

}  // namespace backsolve::reduce
