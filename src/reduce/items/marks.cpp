#include "reduce/items/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/order.hpp"
#include "reduce/draft.hpp"
#include "reduce/items/bag.hpp"

namespace backsolve::reduce {
namespace {

using Recoded = std::optional<Expr>;

// The locals that run over all the indices of a list, each counted from `first`.
struct Indices {
  Expr list, length;
  bool keeps_length = false;
  Int first = 0;
  Slots locals;

  bool has(const Expr& expr) const { return expr.op == Op::variable && locals.contains(expr.slot); }
  Expr none() const { return make_number(first - 1); }
  Expr last() const { return make_simple(Op::add, length, first - 1); }
  Expr is_one(const Expr& value) const { return make_ordered(make_number(first), value, last()); }
};

// The size of the range of a clause that counts from 0 or 1.
std::optional<Expr> length_counted_by(const Expr& each) {
  if (each.op != Op::each || each.unpack || !is_range(each.operands[0])) return std::nullopt;
  const Expr& range = each.operands[0];
  if (!is_number(range.operands[0], 0) && !is_number(range.operands[0], 1)) return std::nullopt;
  return weighted_sum(size_of_range(range)).expression();
}

// Gives the length that the list must have, if a binder of fixed size picks its items.
std::optional<Expr> run_up_to_length(Rules& rules, const Expr& list) {
  const lang::Dimension& typed = rules.variables[list.slot].type.dimensions[0];
  std::optional<Expr> wanted;
  Int first = 0;
  for (const Move& move : rules.moves) {
    for (const Expr& each : move.binders) {
      const std::optional<Expr> size = length_counted_by(each);
      if (!size || !is_fixed(rules, *size) || may_fault(*size)) continue;
      if (typed.exact && difference_of(*size, *typed.length.low) != 0) continue;
      const Expr place =
          make_simple(Op::subtract, make_variable(rules, each.binds[0]), each.operands[0].operands[0].number);
      const Expr item = make_node(Op::index, list, place);
      for_each_expr(move.body, [&](const Expr& expr) {
        if (expr == item) std::tie(wanted, first) = std::pair(size, each.operands[0].operands[0].number);
      });
    }
  }
  if (!wanted) return std::nullopt;
  edit_each_rule(rules, [&](Expr& rule) {
    edit_each_node(rule, [&](Expr& each) {
      if (length_counted_by(each) != wanted || !is_number(each.operands[0].operands[0], first)) return;
      each.operands[0] = make_node(Op::range_below, first, make_simple(Op::add, make_node(Op::len, list), first));
    });
  });
  return wanted;
}

Indices indices_of(const Rules& rules, const Expr& list) {
  Indices indices{list, make_node(Op::len, list), !is_ever_rebuilt(rules, list.slot)};
  Slots others;
  for_each_node(rules, [&](const Expr& node) {
    const bool is_over_all = length_counted_by(node) == indices.length;
    if (is_over_all && indices.locals.empty()) indices.first = node.operands[0].operands[0].number;
    const bool is_index = is_over_all && is_number(node.operands[0].operands[0], indices.first);
    (is_index ? indices.locals : others).insert(node.binds.begin(), node.binds.end());
  });
  std::erase_if(indices.locals, [&](Slot slot) { return others.contains(slot); });
  return indices;
}

// How one variable holds an index or none. `mark` is the integer that takes its place.
class Encoding {
 public:
  Encoding(const Indices& indices, Expr old) : indices_(indices), old_(std::move(old)) {}
  virtual ~Encoding() = default;

  virtual Expr condition() const = 0;  // which moves keep, if all their values are decoded
  virtual Expr image() const = 0;
  virtual Recoded decoded(const Expr& value) const = 0;
  virtual Recoded read(const Expr& expr, const Expr& mark) const = 0;

 protected:
  Expr is_set(const Expr& mark) const { return make_node(Op::greater_equal, mark, indices_.first); }

  const Indices& indices_;
  Expr old_;
};

// `[]` or `[i]`.
class ShortList final : public Encoding {
 public:
  using Encoding::Encoding;

  Expr condition() const override {
    return disjoin({make_node(Op::equal, size(), 0), conjoin({make_node(Op::equal, size(), 1), is_set(item())})});
  }
  Expr image() const override {
    return make_node(Op::choose, make_node(Op::equal, size(), 0), indices_.none(), item());
  }

  Recoded decoded(const Expr& value) const override {
    if (is_number(make_simple(Op::len, {value}), 0)) return indices_.none();
    return value.op == Op::list && value.operands.size() == 1 && indices_.has(value.operands[0])
               ? Recoded(value.operands[0])
               : std::nullopt;
  }

  Recoded read(const Expr& expr, const Expr& mark) const override {
    if (expr == size()) return is_set(mark);
    if (expr == make_node(Op::index, indices_.list, make_simple(Op::subtract, item(), indices_.first))) {
      return with_part_replaced(expr, item(), mark);
    }
    if (is_comparison(expr.op) && std::ranges::count(expr.operands, item()) > 0) {
      // An empty list has no item, and the rules as written then report the fault.
      const Expr has_item = make_node(Op::logical_or, is_set(mark), make_fault());
      return make_node(Op::logical_and, has_item, with_part_replaced(expr, item(), mark));
    }
    if (expr.op == Op::contains && expr.operands[1] == old_ && indices_.has(expr.operands[0])) {
      return make_node(Op::equal, expr.operands[0], mark);
    }
    for (std::size_t side = 0; (expr.op == Op::equal || expr.op == Op::not_equal) && side < 2; ++side) {
      const Recoded other = expr.operands[side] == old_ ? decoded(expr.operands[1 - side]) : std::nullopt;
      if (other) return make_node(expr.op, mark, *other);
    }
    return std::nullopt;
  }

 private:
  Expr size() const { return make_node(Op::len, old_); }
  Expr item() const { return make_node(Op::index, old_, 0); }
};

// `[j == i for j in 0..<len(a)]`, or all false.
class Flags final : public Encoding {
 public:
  using Encoding::Encoding;

  Expr condition() const override {
    return conjoin({make_node(Op::equal, make_node(Op::len, old_), indices_.length),
                    make_node(Op::less_equal, make_node(Op::count, old_), 1)});
  }

  Expr image() const override {
    const Expr set =
        make_selection(make_indices(old_), [this](const Expr& at) { return make_node(Op::index, old_, at); });
    return make_node(Op::choose, make_node(Op::equal, make_node(Op::count, old_), 0), -1, make_node(Op::sum, set));
  }

  Recoded decoded(const Expr& value) const override {
    if (make_simple(Op::len, {value}) == indices_.length && is_number(make_simple(Op::count, {value}), 0))
      return indices_.none();
    if (value.op != Op::comprehension || value.operands.size() != 2) return std::nullopt;
    const Expr &each = value.operands[0], &test = value.operands[1];
    if (!indices_.locals.contains(each.binds[0]) || test.op != Op::equal) return std::nullopt;
    const std::size_t side = is_variable(test.operands[0], each.binds[0]) ? 0 : 1;
    const Expr& other = test.operands[1 - side];
    const bool is_one_flag =
        is_variable(test.operands[side], each.binds[0]) && indices_.has(other) && other.slot != each.binds[0];
    return is_one_flag ? Recoded(other) : std::nullopt;
  }

  Recoded read(const Expr& expr, const Expr& mark) const override {
    if (expr.operands.empty() || expr.operands[0] != old_) return std::nullopt;
    if (expr.op == Op::len) return indices_.length;
    if (expr.op == Op::any || expr.op == Op::count) return is_set(mark);
    if (expr.op == Op::index && indices_.has(expr.operands[1])) return make_node(Op::equal, expr.operands[1], mark);
    return std::nullopt;
  }
};

// An index, or else its default.
class Sentinel final : public Encoding {
 public:
  Sentinel(const Indices& indices, const Expr& old, Expr none, const Inequalities& types)
      : Encoding(indices, old), none_(std::move(none)) {
    const Expr is_outside = types.shows_ordered(none_, indices.none()) ? make_node(Op::less, none_, indices.first)
                                                                       : make_node(Op::greater, none_, indices.last());
    is_outside_ = types.simplified(is_outside);
    facts_.assume(is_outside);
  }

  Expr condition() const override {
    return conjoin({is_outside_, disjoin({make_node(Op::equal, old_, none_), indices_.is_one(old_)})});
  }
  Expr image() const override {
    return make_node(Op::choose, make_node(Op::equal, old_, none_), indices_.none(), old_);
  }

  Recoded decoded(const Expr& value) const override {
    return value == none_ ? indices_.none() : indices_.has(value) ? Recoded(value) : std::nullopt;
  }

  Recoded read(const Expr& expr, const Expr& mark) const override {
    if (expr == make_node(Op::index, indices_.list, make_simple(Op::subtract, old_, indices_.first))) {
      return substitute(expr, old_.slot, mark);
    }
    if (!is_comparison(expr.op) || std::ranges::count(expr.operands, old_) != 1) return std::nullopt;
    if ((expr.op == Op::equal || expr.op == Op::not_equal) &&
        std::ranges::any_of(expr.operands, [this](const Expr& it) { return indices_.has(it); })) {
      return substitute(expr, old_.slot, mark);
    }
    Inequalities marked = facts_;
    marked.assume(indices_.is_one(old_));
    const Expr with_item = marked.simplified(expr), without = facts_.simplified(substitute(expr, old_.slot, none_));
    if (with_item.op != Op::number || without.op != Op::number) return std::nullopt;
    return make_simple(Op::choose, {is_set(mark), with_item, without});
  }

 private:
  Expr none_, is_outside_;
  Inequalities facts_;
};

class MarkWriter {
 public:
  MarkWriter(const Encoding& encoding, Expr old, Expr mark)
      : encoding_(encoding), old_(std::move(old)), mark_(std::move(mark)) {}

  // False where the variable is used in some other way, and the rules are then of no use.
  bool rewrite(Rules& rules) const {
    for (Move& move : rules.moves) edit_each_statement(move.body, [this](Statement& it) { rewrite_assignment(it); });
    edit_each_rule(rules, [this](Expr& expr) { rewrite_reads(expr); });
    return !reads(rules, old_.slot);
  }

 private:
  Recoded decoded(const Expr& value) const {
    if (value == old_) return mark_;
    if (value.op != Op::choose) return encoding_.decoded(value);
    const Recoded yes = decoded(value.operands[1]), no = decoded(value.operands[2]);
    return yes && no ? Recoded(make_node(Op::choose, value.operands[0], *yes, *no)) : std::nullopt;
  }

  void rewrite_assignment(Statement& statement) const {
    for (std::size_t at = 0; is_paired_assignment(statement) && at < statement.targets.size(); ++at) {
      Recoded value = statement.targets[at] == old_ ? decoded(statement.values[at]) : std::nullopt;
      if (!value) continue;
      statement.targets[at] = mark_;
      statement.values[at] = std::move(*value);
    }
  }

  void rewrite_reads(Expr& expr) const {
    if (Recoded read = encoding_.read(expr, mark_)) expr = std::move(*read);
    for (Expr& operand : expr.operands) rewrite_reads(operand);
    expr = simplify_top(std::move(expr));
  }

  const Encoding& encoding_;
  Expr old_, mark_;
};

bool is_assigned_by_item(const Rules& rules, Slot slot) {
  return std::ranges::any_of(changes_to(rules, slot), [](const Change& it) { return it.target.op == Op::index; });
}

// Those that the variable's type has room for, so that it rules out no move.
std::vector<std::unique_ptr<Encoding>> encodings_for(const Rules& rules, const Indices& indices, Slot slot) {
  const lang::Variable& variable = rules.variables[slot];
  const lang::Type& type = variable.type;
  std::vector<std::unique_ptr<Encoding>> encodings;
  if (variable.shape.depth > 1 || !type.choices.empty() || is_assigned_by_item(rules, slot)) return encodings;
  const Inequalities types(rules);
  const auto holds = [&](const lang::Bounds& bounds, const Expr& low, const Expr& high) {
    return (!bounds.low || types.shows_ordered(*bounds.low, low)) &&
           (!bounds.high || types.shows_ordered(high, *bounds.high));
  };
  const Expr old = make_variable(rules, slot), zero = make_number(0), one = make_number(1);
  const bool holds_indices =
      holds(type.items, make_number(indices.first), indices.last()) && (indices.keeps_length || !type.items.high);
  if (variable.shape.depth == 1) {
    const lang::Bounds& length = type.dimensions[0].length;
    if (holds_indices && holds(length, zero, one)) encodings.push_back(std::make_unique<ShortList>(indices, old));
    const bool are_flags = type.items.low == zero && type.items.high == one;
    if (are_flags && indices.keeps_length && indices.first == 0)
      encodings.push_back(std::make_unique<Flags>(indices, old));
    return encodings;
  }
  if (!variable.initial || !holds_indices || !indices.keeps_length) return encodings;
  const Expr& none = *variable.initial;
  const bool is_constant = is_fixed(rules, with_part_replaced(none, indices.length, zero)) && !may_fault(none);
  if (is_constant && none != indices.none() && !is_number(none, indices.first) && holds(type.items, none, none)) {
    encodings.push_back(std::make_unique<Sentinel>(indices, old, none, types));
  }
  return encodings;
}

std::optional<Reduction> with_plain_marks(Rules rules, const Expr& list) {
  std::vector<Expr> conditions;
  std::vector<std::string> changes;
  const std::string name = rules.variables[list.slot].name;
  const bool has_own_length = !is_ever_rebuilt(rules, list.slot);
  if (const std::optional<Expr> length = has_own_length ? run_up_to_length(rules, list) : std::nullopt) {
    conditions.push_back(Inequalities(rules).simplified(make_node(Op::equal, make_node(Op::len, list), *length)));
    if (!rules.variables[list.slot].type.dimensions[0].exact)
      changes.push_back(fmt::format("`{}` keeps its length", name));
  }
  const Indices indices = indices_of(rules, list);
  if (indices.locals.empty()) return std::nullopt;
  if (changes.empty() && assigned_slots(rules).size() == 1) return std::nullopt;
  // The defaults that tell the small items are about to be dropped.
  conditions.push_back(narrow_items(rules, list.slot));
  Draft draft(rules);
  for (const Slot slot : changing_state(rules)) {
    if (slot == list.slot) continue;
    for (const std::unique_ptr<Encoding>& encoding : encodings_for(rules, indices, slot)) {
      Draft trial = draft;
      const Expr mark =
          trial.add_state(rules.variables[slot].name + "_index", integer_type(indices.none(), {}), encoding->image());
      if (!MarkWriter(*encoding, make_variable(rules, slot), mark).rewrite(trial.rules) ||
          !trial.drop_hints_about({slot}))
        continue;
      trial.remove(slot);
      draft = std::move(trial);
      conditions.push_back(encoding->condition());
      changes.push_back(fmt::format("`{}` is held as an index of `{}`", rules.variables[slot].name, name));
      break;
    }
  }
  if (changes.empty()) return std::nullopt;
  Reduction reduction = std::move(draft).finish(join(changes, "; "));
  const auto place = static_cast<Slot>(std::ranges::find(reduction.images, list) - reduction.images.begin());
  if (Rules made = *reduction.rules; is_blocked(show_unordered(made, place))) return std::nullopt;
  reduction.condition = conjoin(conditions);
  reduction.origins = same_moves(rules);
  return reduction;
}

}  // namespace

PassResult marks_pass(const Rules& old) {
  for (const Slot slot : changing_flat_lists(old)) {
    if (auto reduction = with_plain_marks(simplified_rules(old), make_variable(old, slot)))
      return std::move(*reduction);
  }
  return {};
}

}  // namespace backsolve::reduce
