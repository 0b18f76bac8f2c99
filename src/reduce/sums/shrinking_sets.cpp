#include "reduce/sums/shrinking_sets.hpp"

#include <algorithm>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/draft.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::reduce {
namespace {

// The expression, where the clause has bound that item.
Expr at_item(Expr expr, const Expr& each, const Expr& item) {
  for (std::size_t at = 0; at < each.binds.size(); ++at) {
    expr = substitute(std::move(expr), each.binds[at], each.unpack ? make_node(Op::index, item, at) : item);
  }
  return expr;
}

// Whether it is `[x for x in list if c]`, or `[[x, y] for x, y in list if c]`.
bool selects_from(const Expr& selection, const Expr& list) {
  const std::vector<Expr>& clauses = selection.operands;
  if (selection.op != Op::comprehension || clauses.size() != 3 || clauses[1].op != Op::filter) return false;
  if (clauses[0].operands[0] != list) return false;
  if (!clauses[0].unpack) return is_selection(selection);
  return clauses[2].op == Op::list && std::ranges::equal(clauses[2].operands, clauses[0].binds, lang::is_variable);
}

class SetWriter {
 public:
  explicit SetWriter(const Rules& old) : old_(old), draft_(old), list_(make_variable(old, old.first_state)) {
    items_ = draft_.add_parameter("items", old.variables[list_.slot].type, list_);
    lang::Type type = integer_type(make_number(0), make_number(1));
    const Expr length = make_node(Op::len, items_);
    type.dimensions.push_back({{length, length}, true});
    flags_ = draft_.add_state("kept", type, make_node(Op::repeat, lang::make_list({1}), make_node(Op::len, list_)));
  }

  PassResult write() && {
    for (Move& move : draft_.rules.moves) {
      if (!rewrite(move)) return {};
    }
    draft_.drop_hints();
    draft_.remove(list_.slot);
    Reduction reduction =
        std::move(draft_).finish(quoted_name(old_, list_.slot) + " only loses items, so it is held as a flag for each");
    reduction.image_of = flags_of;
    return reduction;
  }

 private:
  // Equal items pass the same tests, so it does not matter which of them are flagged.
  static std::optional<eval::Position> flags_of(const eval::Instance& reduced, const eval::Position& position) {
    const Value &items = reduced.fixed.back(), &left = position.state.front();
    std::vector<Int> flags(items.size());
    std::size_t found = 0;
    for (std::size_t at = 0; at < items.size() && found < left.size(); ++at) {
      flags[at] = items.at(at) == left.at(found) ? 1 : 0;
      found += static_cast<std::size_t>(flags[at]);
    }
    if (found < left.size()) return std::nullopt;
    return eval::Position{{Value::list_of(std::move(flags))}, position.turn};
  }

  // A binder that is unpacked must not fail, as it would on a row of another length.
  bool fits(const Expr& each) const {
    if (!each.unpack) return true;
    const lang::Dimension& row = old_.variables[list_.slot].type.dimensions[1];
    return row.exact && is_number(*row.length.low, std::ssize(each.binds));
  }

  bool rewrite(Move& move) {
    const std::optional<Effect> effect = move.binders.size() == 1 ? effect_of(old_, move.body) : std::nullopt;
    if (!effect || effect->next.size() != 1) return false;
    const Expr pick = move.binders[0], source = pick.operands[0], selection = effect->next.begin()->second;
    const bool by_index = is_range(source) && is_number(source.operands[0], 0) &&
                          difference_of(make_node(Op::len, list_), last_of_range(source)) == 1;
    if ((!by_index && source != list_) || !selects_from(selection, list_)) return false;
    if (!fits(pick) || !fits(selection.operands[0])) return false;
    const Expr one = draft_.add_local("one"), other = draft_.add_local("other"),
               item = make_node(Op::index, items_, one);
    const auto at_pick = [&](const Expr& expr) {
      if (!by_index) return at_item(without_defs(expr), pick, item);
      return with_part_replaced(without_defs(expr), make_node(Op::index, list_, make_variable(old_, pick.binds[0])),
                                item);
    };
    std::vector<Expr> conditions{guard_of(move)};
    conditions.insert(conditions.end(), effect->conditions.begin(), effect->conditions.end());
    const Expr guard = at_pick(conjoin(conditions));
    const Expr stays =
        at_item(at_pick(selection.operands[1].operands[0]), selection.operands[0], make_node(Op::index, items_, other));
    if (!is_fixed(old_, guard, {items_.slot, one.slot}) ||
        !is_fixed(old_, stays, {items_.slot, one.slot, other.slot})) {
      return false;
    }
    const Expr places = make_indices(items_);
    const Statement drop = make_assignment(make_node(Op::index, flags_, other), make_number(0));
    move.binders = {make_each(one, places)};
    move.guard = conjoin({make_node(Op::index, flags_, one), guard});
    move.body = {
        {.action = Action::loop, .values = {make_each(other, places)}, .body = {make_branch(make_not(stays), {drop})}}};
    return true;
  }

  const Rules& old_;
  Draft draft_;
  Expr list_, items_, flags_;
};

}  // namespace

PassResult shrinking_set_pass(const Rules& rules) {
  if (rules.no_grundy || rules.has_parts || !plays_out_one_variable(rules)) return {};
  const std::vector<lang::Dimension>& dimensions = rules.variables[rules.first_state].type.dimensions;
  if (dimensions.empty() || !is_number(dimensions[0].length.low.value_or(Expr{}), 0)) return {};
  return SetWriter(rules).write();
}

}  // namespace backsolve::reduce
