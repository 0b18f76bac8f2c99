#include "reduce/sums/cell_ranges.hpp"

#include <algorithm>

#include "reduce/algebra/simplify.hpp"
#include "reduce/reduction.hpp"

namespace backsolve::reduce {
namespace {

// A condition that holds for each value of `local` that is within `bounds`.
struct Quantified {
  Expr condition;
  std::optional<Expr> local;
  std::vector<Expr> bounds;
};

class CellRangeReader {
 public:
  CellRangeReader(const Row& row, const Inequalities& facts) : row_(row), facts_(facts) {}

  std::optional<CellRange> read(const Expr& condition) const {
    Quantified all = quantified(condition).value_or(Quantified{condition});
    std::optional<Expr> test;
    for (const Expr& choice : disjuncts_of(all.condition)) {
      if (!reads(choice, row_.cells.slot)) {
        std::ranges::move(conjuncts_of(make_not(choice)), std::back_inserter(all.bounds));
      } else if (std::exchange(test, choice)) {
        return std::nullopt;
      }
    }
    const Expr* cell = nullptr;
    if (!test) return std::nullopt;
    for_each_node(
        *test, [&](const Expr& node) { cell = node.op == Op::index && node.operands[0] == row_.cells ? &node : cell; });
    const std::optional<Int> value = cell != nullptr ? only_value_for(*test, *cell) : std::nullopt;
    std::optional<CellRange> range = value ? range_of(cell->operands[1], all) : std::nullopt;
    if (!range || reads(range->from, row_.cells.slot) || reads(range->to, row_.cells.slot)) return std::nullopt;
    range->value = *value;
    return range;
  }

 private:
  std::optional<Int> only_value_for(const Expr& test, const Expr& cell) const {
    if (test == make_not(cell)) return 0;
    if (test.op == Op::equal && test.operands[0] == cell && test.operands[1].op == Op::number && row_.values.empty()) {
      return test.operands[1].number;
    }
    std::vector<Int> passing;
    for (const Int value : row_.values) {
      const Expr result = simplify(with_part_replaced(test, cell, make_number(value)));
      if (result.op != Op::number) return std::nullopt;
      if (result.number != 0) passing.push_back(value);
    }
    return passing.size() == 1 ? std::optional(passing[0]) : std::nullopt;
  }

  // That `test` holds of each item of a slice of the row, or of a comprehension.
  std::optional<Quantified> each_of(const Expr& list, const lang::ItemMap& test) const {
    if (list.op == Op::slice && list.operands[0] == row_.cells) {
      const Expr local = make_local(argument_slot);
      const Expr end = list.operands.size() > 2 ? list.operands[2] : row_.length;
      return Quantified{test(make_node(Op::index, row_.cells, local)),
                        local,
                        {make_node(Op::less_equal, list.operands[1], local), make_node(Op::less, local, end)}};
    }
    const std::vector<Expr>& clauses = list.operands;
    const bool has_filter = clauses.size() == 3 && clauses[1].op == Op::filter;
    if (list.op != Op::comprehension || (clauses.size() != 2 && !has_filter)) return std::nullopt;
    Expr condition = test(clauses.back());
    if (has_filter) condition = make_node(Op::logical_or, make_not(clauses[1].operands[0]), condition);
    const Expr &source = clauses[0].operands[0], local = make_local(clauses[0].binds[0]);
    if (!is_range(source))
      return each_of(source, [&](const Expr& it) { return substitute(condition, local.slot, it); });
    return Quantified{condition, local, conjuncts_of(make_in_range(local, source))};
  }

  std::optional<Quantified> quantified(const Expr& condition) const {
    const auto is = [](const Expr& value, Op op = Op::equal) -> lang::ItemMap {
      return [=](const Expr& item) { return make_node(op, item, value); };
    };
    const bool is_negated = condition.op == Op::logical_not;
    const Expr& whole = is_negated ? condition.operands[0] : condition;
    const std::vector<Expr>& sides = whole.operands;
    if (is_negated && whole.op == Op::contains) return each_of(sides[1], is(sides[0], Op::not_equal));
    if (is_negated) return whole.op == Op::any ? each_of(sides[0], make_not) : std::nullopt;
    if (whole.op == Op::all) return each_of(sides[0], std::identity());
    if (whole.op != Op::equal) return std::nullopt;
    const bool is_total =
        sides[0].op == Op::count ||
        (sides[0].op == Op::sum && row_.values == std::vector<Int>{0, 1} && sides[0].operands[0].op == Op::slice);
    if (is_total && is_number(sides[1], 0)) return each_of(sides[0].operands[0], make_not);
    const Expr& slice = is_total ? sides[0].operands[0] : sides[0];
    if (slice.op != Op::slice || slice.operands.size() < 3) return std::nullopt;
    const Expr length = is_total ? sides[1] : make_simple(Op::len, {sides[1]});
    if (difference_of(slice.operands[2], make_node(Op::add, slice.operands[1], length)) != 0) return std::nullopt;
    if (is_total) return each_of(slice, std::identity());
    const Expr first = make_simple(Op::index, sides[1], 0);
    const bool is_uniform = first.op == Op::number && is_uniformly(sides[1], first);
    return is_uniform ? each_of(slice, is(first)) : std::nullopt;
  }

  static bool is_uniformly(const Expr& list, const Expr& item) {
    const auto is_it = [&](const Expr& each) { return make_node(Op::equal, each, item); };
    return is_true(simplify(make_node(Op::all, make_comprehension(list, is_it))));
  }

  // `i != 0` is `i > 0` where i cannot be less.
  std::vector<WeightedSum> slacks_in(const Expr& bound) const {
    if (bound.op != Op::not_equal) return slacks_of(bound);
    for (const std::size_t side : {0U, 1U}) {
      const Expr &lesser = bound.operands[side], &greater = bound.operands[1 - side];
      if (facts_.shows_ordered(lesser, greater)) return slacks_of(make_node(Op::less, lesser, greater));
    }
    return {};
  }

  std::optional<CellRange> range_of(const Expr& place, const Quantified& all) const {
    const std::optional<Affine> form = all.local ? affine_in(place, all.local->slot) : std::nullopt;
    if (all.local && (!form || form->sign < 0)) return std::nullopt;
    CellRange range;
    std::vector<Expr> firsts, lasts;
    if (!all.local) firsts = lasts = {place};
    for (const Expr& bound : all.bounds) {
      const std::vector<WeightedSum> slacks = slacks_in(bound);
      if (slacks.empty()) return std::nullopt;
      for (const WeightedSum& sum : slacks) {
        const Expr slack = sum.expression();
        if (difference_of(slack, place) == 0) {
          range.may_pass_start = true;
        } else if (difference_of(row_.length, make_node(Op::add, slack, place)) == 1) {
          range.may_pass_end = true;
        } else if (const auto side = all.local ? affine_in(slack, all.local->slot) : std::nullopt) {
          (side->sign > 0 ? firsts : lasts).push_back(make_node(Op::add, side->variable_for({}), form->rest));
        } else {
          return std::nullopt;
        }
      }
    }
    if (firsts.size() != 1 || lasts.size() != 1) return std::nullopt;
    range.from = weighted_sum(firsts[0]).expression();
    range.to = weighted_sum(make_node(Op::add, lasts[0], 1)).expression();
    return range;
  }

  const Row& row_;
  const Inequalities& facts_;
};

}  // namespace

std::optional<CellRange> cell_range_in(const Expr& condition, const Row& row, const Inequalities& facts) {
  return CellRangeReader(row, facts).read(condition);
}

}  // namespace backsolve::reduce
