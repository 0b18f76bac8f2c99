#include "formula/learn/words/tree_builder.hpp"

#include "base/text.hpp"
#include "formula/formula_tree.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

// Beyond the slots of any rules.
constexpr lang::Slot item_slot = 1U << 24;

Tree comprehension_over(const Tree& list, TreeMap item, std::optional<TreeMap> keeps = std::nullopt) {
  const auto on_exprs = [](TreeMap map) -> lang::ItemMap { return [map](const Expr& it) { return map(it).expr; }; };
  return make_comprehension(list.expr, on_exprs(item), keeps ? on_exprs(*keeps) : nullptr);
}

Expr with_differences_merged(Expr expr) {
  for (Expr& operand : expr.operands) operand = with_differences_merged(std::move(operand));
  return expr.op == Op::subtract ? (Tree(expr.operands[0]) - expr.operands[1]).expr : expr;
}

// The list that a comprehension walks, if it gives one item for each of that.
const Expr* sole_source(const Expr& list) {
  return reduce::is_map(list) ? &list.operands[0].operands.front() : nullptr;
}

}  // namespace

Tree Tree::item(const Tree& list) {
  return Expr{.op = Op::variable, .shape = {list.expr.shape.flavour}, .slot = item_slot};
}
bool Tree::reads_item() const { return reduce::reads(expr, item_slot); }
Tree Tree::applied(const Tree& item) const { return substitute(expr, item_slot, item.expr); }

Tree call(Op op, std::vector<Tree> operands) {
  std::vector<Expr> exprs;
  for (Tree& operand : operands) exprs.push_back(std::move(operand.expr));
  return make_operation(op, std::move(exprs));
}

// The parser makes it, since the call holds the function's body.
std::optional<Tree> prelude_call(const lang::Rules& rules, std::string_view name, const std::vector<Tree>& arguments) {
  std::vector<std::string> texts;
  for (const Tree& argument : arguments) texts.push_back(print::expression_text(rules, argument.expr));
  const std::optional<Expr> made = try_parse(rules, std::string(name) + "(" + join(texts, ", ") + ")");
  return made && made->callee == name ? std::optional<Tree>(*made) : std::nullopt;
}

Tree operator+(const Tree& a, const Tree& b) {
  if (b.expr.op == Op::number && a.expr.op == Op::subtract && a.expr.operands[1] == b.expr) return a.expr.operands[0];
  if (lang::is_number(a.expr, 0) || lang::is_number(b.expr, 0)) return lang::is_number(b.expr, 0) ? a : b;
  return call(a.expr.shape.depth > 0 ? Op::join : Op::add, {a, b});
}

Tree operator-(const Tree& a, const Tree& b) {
  if (b.expr.op == Op::number && a.expr.op == Op::subtract && a.expr.operands[1].op == Op::number) {
    return Tree(a.expr.operands[0]) - (a.expr.operands[1].number + b.expr.number);
  }
  if (b.expr.op == Op::number && a.expr.op == Op::add && a.expr.operands[1].op == Op::number) {
    const Int added = a.expr.operands[1].number - b.expr.number;
    return added < 0 ? Tree(a.expr.operands[0]) - -added : Tree(a.expr.operands[0]) + added;
  }
  return lang::is_number(b.expr, 0) ? a : call(Op::subtract, {a, b});
}

Tree operator!(const Tree& a) { return call(Op::logical_not, {a}); }

Tree length(const Tree& list) {
  const std::vector<Expr>& operands = list.expr.operands;
  if (const Expr* source = sole_source(list.expr)) return length(*source);
  if (list.expr.op == Op::sort || list.expr.op == Op::reverse) return length(operands[0]);
  if (list.expr.op == Op::slice && operands.size() == 3) return Tree(operands[2]) - operands[1];
  if (list.expr.op != Op::range_below) return call(Op::len, {list});
  return lang::is_number(operands[0], 0) ? Tree(operands[1]) : call(Op::max, {Tree(operands[1]) - operands[0], 0});
}

Tree at(const Tree& list, const Tree& index) {
  const std::vector<Expr>& operands = list.expr.operands;
  if (const Expr* source = sole_source(list.expr)) {
    return with_differences_merged(substitute(operands[1], operands[0].binds[0], at(*source, index).expr));
  }
  if (list.expr.op == Op::slice) return at(operands[0], index + operands[1]);
  return list.expr.op == Op::range_below ? index + operands[0] : call(Op::index, {list, index});
}

Tree mapped(const Tree& list, TreeMap map) {
  if (list.expr.op != Op::comprehension) return comprehension_over(list, map);
  std::vector<Tree> parts(list.expr.operands.begin(), list.expr.operands.end());
  parts.back() = map(parts.back());
  return call(Op::comprehension, std::move(parts));
}

Tree filtered(const Tree& list, TreeMap keeps) {
  return comprehension_over(list, [](const Tree& item) { return item; }, keeps);
}

Tree tabulated(const Tree& first, const Tree& end, TreeMap item_at) {
  return mapped(call(Op::range_below, {first, end}), item_at);
}

Tree by_place(const Tree& list, FunctionRef<Tree(const Tree&, const Tree&)> map) {
  return tabulated(0, length(list), [&](const Tree& index) { return map(index, at(list, index)); });
}

Tree selected(const Tree& list, TreeMap keeps_index) {
  return comprehension_over(
      call(Op::range_below, {0, length(list)}), [&](const Tree& index) { return at(list, index); }, keeps_index);
}

Tree places(const Tree& truths) {
  return filtered(call(Op::range_below, {0, length(truths)}), [&](const Tree& index) { return at(truths, index); });
}

Tree flattened(const Tree& lists) {
  std::vector<Expr> parts = lists.expr.operands;
  parts.pop_back();
  const std::vector<Expr>& inner = lists.expr.operands.back().operands;
  parts.insert(parts.end(), inner.begin(), inner.end());
  return make_operation(Op::comprehension, std::move(parts));
}

Tree first_place(const Tree& truths) { return call(Op::list_min, {places(truths) + list_of({length(truths)})}); }

}  // namespace backsolve::formula
