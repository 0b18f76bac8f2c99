// Operators, lists and comprehensions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/build.hpp"
#include "lang/parse/typer.hpp"

namespace backsolve::lang {
namespace {

using syntax::Form;
using syntax::Node;

bool is_constant(const Expr& expr) { return expr.op == Op::number || expr.op == Op::literal; }

bool is_trivial(const Expr& expr) {
  return is_constant(expr) || expr.op == Op::variable || expr.op == Op::turn || expr.op == Op::opponent;
}

bool is_bracketed_range(const Expr& expr) {
  return expr.op == Op::list && expr.operands.size() == 1 && is_range(expr.operands.front());
}

// The help for a text of one character that stands where the character was meant.
std::string character_help(const Expr& expr) {
  const std::string text = brief(expr.span);
  if (expr.op != Op::literal || expr.literal.size() != 1 || !text.starts_with('"')) return {};
  return fmt::format("a character goes in single quotes: write `'{}'`", text.substr(1, text.size() - 2));
}

}  // namespace

Typer::Typer(const Globals& globals, Slot first_local, std::vector<Shape> known_shapes)
    : globals_(globals), first_local_(first_local), known_shapes_(std::move(known_shapes)) {}

Typed Typer::check(const Node& node) {
  const DepthGuard depth_guard = descend(node.span);
  switch (node.form) {
    case Form::name:
      return name(node);
    case Form::unary:
    case Form::binary:
    case Form::logic:
    case Form::chain:
      return operation(node);
    case Form::choose:
      return choice(node);
    case Form::list:
      return list(node.children, node.span);
    case Form::comprehension:
      return comprehension(node);
    case Form::index:
    case Form::slice:
      return subscript(node);
    case Form::call:
      return call(node);
    case Form::named:
      fail(node.span, "only a query's arguments have names", "pass the value alone; to compare, write `==`");
    case Form::number:
    case Form::character:
    case Form::text:
      return literal(node);
    case Form::link:
    case Form::each:
    case Form::filter:
      break;
  }
  throw Error(Fault::system, "a clause was taken for an expression");
}

Typed Typer::make(Op op, Kind kind, std::vector<Expr> operands, Span span) {
  if (++size_ > max_size) fail_too_large(outermost_call_.value_or(span));
  const Shape shape = inference.shape_of(kind);
  if (shape.depth > max_list_depth) fail_lists_too_deep(span);
  return {{.op = op, .shape = shape, .operands = std::move(operands), .span = span}, kind};
}

Typed Typer::literal(const Node& node) {
  const bool text = node.form == Form::text;
  const Kind kind{node.form == Form::number ? Flavour::integer : Flavour::character, text ? 1 : 0};
  Typed result = make(text ? Op::literal : Op::number, kind, {}, node.span);
  if (text) {
    result.expr.literal = node.value;
  } else {
    result.expr.number = node.value.number();
  }
  return result;
}

Expr Typer::integer(const Node& node, std::string_view role) {
  Typed value = check(node);
  expect_integer(value, role);
  return std::move(value.expr);
}

Kind Typer::expect_integer(const Typed& value, std::string_view role) {
  const Kind kind = inference.resolve(value.kind);
  if (inference.unify(kind, {})) return {kind.flavour};
  refuse_bracketed_range(value.expr);
  const std::string text = brief(value.expr.span);
  std::string help = character_help(value.expr);
  if (help.empty() && !is_constant(value.expr)) {
    help = role == "a condition" ? fmt::format("write `len({0}) > 0`, `any({0})` or `all({0})`", text)
           : is_range(value.expr)
               ? "a range is a list; a slice is written `xs[i:j]`, and a choice is a binder: `k in 1..3`"
               : fmt::format("take an item, as in `{0}[i]`, or its length, `len({0})`", text);
  }
  fail(value.expr.span, fmt::format("{} must be an integer, but `{}` is {}", role, text, inference.describe(kind)),
       help);
}

Kind Typer::item_of(const Typed& list, std::string_view role) {
  if (const std::optional<Kind> item = inference.item_of(list.kind)) return *item;
  const std::string text = brief(list.expr.span);
  fail(list.expr.span, fmt::format("{} must be a list, but `{}` is {}", role, text, inference.describe(list.kind)),
       role == "what follows `in`"
           ? fmt::format("write a range, such as `1..{0}` or `0..<{0}`, or a list, `[{0}]`", text)
           : "");
}

void Typer::refuse_bracketed_range(const Expr& value) const {
  const auto origin = value.op == Op::variable ? bracketed_ranges_.find(value.slot) : bracketed_ranges_.end();
  if (origin == bracketed_ranges_.end() && !is_bracketed_range(value)) return;
  const bool direct = origin == bracketed_ranges_.end();
  const Span span = direct ? value.span : origin->second;
  fail(span,
       fmt::format("`{}` is a list that holds one list{}", brief(span),
                   direct ? "" : fmt::format(", so `{}` is a list", brief(value.span))),
       "a range is already a list: drop the brackets");
}

void Typer::mismatch(const Typed& left, const Typed& right, std::string_view problem, std::string help) {
  for (const Typed* side : {&left, &right}) {
    refuse_bracketed_range(side->expr);
    const Typed& other = side == &left ? right : left;
    if (other.expr.shape.depth == 0 && !character_help(side->expr).empty()) help = character_help(side->expr);
  }
  fail(right.expr.span,
       fmt::format("{}: `{}` is {}, and `{}` is {}", problem, brief(left.expr.span), inference.describe(left.kind),
                   brief(right.expr.span), inference.describe(right.kind)),
       std::move(help));
}

void Typer::expect_assignable(Kind target, std::string_view name, const Typed& value) {
  if (inference.unify(target, value.kind)) return;
  refuse_bracketed_range(value.expr);
  const std::string text = brief(value.expr.span);
  const int missing = inference.resolve(target).depth - inference.resolve(value.kind).depth;
  fail(value.expr.span,
       fmt::format("`{}` holds {}, but `{}` is {}", name, inference.describe(target), text,
                   inference.describe(value.kind)),
       missing == 1 ? fmt::format("for a list of n such items, write `[{}] * n`", text) : character_help(value.expr));
}

std::pair<Op, Kind> Typer::arithmetic(Op op, const Typed& left, const Typed& right) {
  const Kind first = inference.resolve(left.kind);
  const Kind second = inference.resolve(right.kind);
  const auto plain = [](Kind kind) { return kind.depth == 0 && !kind.hole ? Kind{} : kind; };
  if (op == Op::add) {
    const std::optional<Kind> both = inference.unify(first, second);
    if (both) return {both->depth > 0 ? Op::join : op, plain(*both)};
    const Expr& item = first.depth < second.depth ? left.expr : right.expr;
    mismatch(left, right, "`+` adds two integers or joins two lists of one depth",
             item.shape.depth == 0 ? fmt::format("to join one item to a list, write `[{}]`", brief(item.span)) : "");
  }
  if (op == Op::multiply) {
    if (first.depth == 0 && second.depth == 0 && first.hole && second.hole) return {op, inference.fresh()};
    const bool count_first = first.depth == 0 && (second.depth > 0 || !first.hole);
    expect_integer(count_first ? left : right, "the count that repeats a list");
    const Kind repeated = count_first ? second : first;
    return {repeated.depth > 0 ? Op::repeat : op, plain(repeated)};
  }
  const bool range = op == Op::range || op == Op::range_below;
  const std::string_view role = range ? "the end of a range" : "each side of this operator";
  const Kind low = expect_integer(left, role);
  const Kind high = expect_integer(right, role);
  return {op, range ? inference.unify(low, high)->deeper(1) : Kind{}};
}

Expr Typer::in_favour_of(Expr player, Expr amount) {
  const Span span = amount.span;
  if (is_number(player, 0)) return amount;
  if (is_number(player, 1)) return make(Op::negate, {}, operands_of(std::move(amount)), span).expr;
  Expr signs = make(Op::literal, Kind{}.deeper(1), {}, player.span).expr;
  signs.literal = Value::list_of(std::vector<Int>{1, -1});
  const Span place = player.span;
  Expr sign = make(Op::index, {}, operands_of(std::move(signs), std::move(player)), place).expr;
  return make(Op::multiply, {}, operands_of(std::move(amount), std::move(sign)), span).expr;
}

Typed Typer::operation(const Node& node) {
  if (node.form == Form::logic) return {logic(node, 0, node.children.size()), {}};
  if (node.form == Form::unary) {
    const std::string_view role = node.op == Op::logical_not ? "a condition" : "the operand of this operator";
    return make(node.op, {}, operands_of(integer(node.children[0], role)), node.span);
  }
  Typed left = check(node.children[0]);
  if (node.form == Form::chain) {
    Expr result = chain(node, std::move(left), 1);
    result.span = node.span;
    return {std::move(result), {}};
  }
  Typed right = check(node.children[1]);
  const auto [op, kind] = arithmetic(node.op, left, right);
  return make(op, kind, operands_of(std::move(left.expr), std::move(right.expr)), node.span);
}

// A short run leans left, as it was written. A long one is balanced, which evaluates alike and stays shallow.
Expr Typer::logic(const Node& node, std::size_t begin, std::size_t end) {
  constexpr std::size_t short_run = 8;
  if (end - begin == 1) return integer(node.children[begin], "a condition");
  const bool whole = end - begin == node.children.size();
  const Span span = whole ? node.span : cover(node.children[begin].span, node.children[end - 1].span);
  const DepthGuard depth_guard = descend(span, whole ? 0 : 1);
  const std::size_t middle = end - begin <= short_run ? end - 1 : begin + (end - begin) / 2;
  Expr left = logic(node, begin, middle);
  return make(node.op, {}, operands_of(std::move(left), logic(node, middle, end)), span).expr;
}

// The comparisons from `link` on. A value between two of them is evaluated once, after the one before it.
Expr Typer::chain(const Node& node, Typed left, std::size_t link) {
  Typed right = check(node.children[link].children[0]);
  if (link + 1 == node.children.size()) return comparison(node.children[link], std::move(left), std::move(right));
  const Span span = cover(left.expr.span, node.children.back().children[0].span);
  const DepthGuard depth_guard = descend(span, 2);
  std::vector<Expr> operands;
  std::vector<Slot> binds;
  for (Typed* side : {&left, &right}) {
    if (is_trivial(side->expr) || is_trivial(right.expr)) continue;
    Typed held = new_local("_", side->kind, side->expr.span);
    binds.push_back(held.expr.slot);
    operands.push_back(std::exchange(*side, std::move(held)).expr);
  }
  Expr first = comparison(node.children[link], std::move(left), right);
  Expr both =
      make(Op::logical_and, {}, operands_of(std::move(first), chain(node, std::move(right), link + 1)), span).expr;
  if (binds.empty()) return both;
  operands.push_back(std::move(both));
  Expr let = make(Op::let, {}, std::move(operands), span).expr;
  let.binds = std::move(binds);
  return let;
}

Expr Typer::comparison(const Node& link, Typed left, Typed right) {
  if (link.op != Op::contains) {
    if (!inference.unify(left.kind, right.kind)) {
      mismatch(left, right, "these cannot be compared", is_range(right.expr) ? "to look in a range, write `in`" : "");
    }
  } else if (!inference.unify(left.kind, item_of(right, "what follows `in`"))) {
    mismatch(left, right, "`in` looks for one item of a list", character_help(left.expr));
  }
  const Span span = cover(left.expr.span, right.expr.span);
  Expr result = make(link.op, {}, operands_of(std::move(left.expr), std::move(right.expr)), span).expr;
  if (!link.marked) return result;
  return make(Op::logical_not, {}, operands_of(std::move(result)), span).expr;
}

Typed Typer::choice(const Node& node) {
  Expr condition = integer(node.children[0], "a condition");
  Typed then = check(node.children[1]);
  Typed otherwise = check(node.children[2]);
  const std::optional<Kind> kind = inference.unify(then.kind, otherwise.kind);
  if (!kind) mismatch(then, otherwise, "the two sides of `?:` must have one depth");
  return make(Op::choose, *kind, operands_of(std::move(condition), std::move(then.expr), std::move(otherwise.expr)),
              node.span);
}

Typed Typer::list(const std::vector<Node>& items, Span span) {
  if (items.empty()) return empty_list(span);
  std::vector<Expr> operands;
  operands.reserve(items.size());
  Kind kind;
  for (const Node& node : items) {
    Typed item = check(node);
    const std::optional<Kind> both = operands.empty() ? item.kind : inference.unify(kind, item.kind);
    if (!both) {
      const bool range = is_range(item.expr) || is_range(operands.front());
      mismatch({operands.front(), kind}, item, "the items of a list must have one depth",
               range ? "join ranges and lists with `+`: `(1..3) + [5]`" : "");
    }
    kind = *both;
    operands.push_back(std::move(item.expr));
  }
  if (!std::all_of(operands.begin(), operands.end(), is_constant)) {
    return make(Op::list, kind.deeper(1), std::move(operands), span);
  }
  Typed result = make(Op::literal, kind.deeper(1), {}, span);
  result.expr.literal = Value::empty_list();
  for (const Expr& item : operands) {
    result.expr.literal.push_back(item.op == Op::number ? Value(item.number) : item.literal);
  }
  return result;
}

Kind Typer::open_kind(Kind guess) {
  const std::size_t index = open_kinds_.size();
  return open_kinds_.emplace_back(index < known_shapes_.size() ? kind_of(known_shapes_[index]) : guess);
}

Typed Typer::empty_list(Span span) {
  Typed result = make(Op::literal, open_kind(inference.fresh().deeper(1)), {}, span);
  result.expr.literal = Value::empty_list();
  return result;
}

std::vector<Shape> Typer::inferred_shapes() {
  std::vector<Shape> shapes;
  if (!known_shapes_.empty()) return shapes;
  for (const Kind& kind : open_kinds_) shapes.push_back(inference.shape_of(kind));
  return shapes;
}

Expr Typer::each(const Node& node, LocalKind binding, std::vector<Typed>* declared) {
  Typed source = check(node.children.back());
  Kind item = item_of(source, "what follows `in`");
  if (node.marked) {
    const std::optional<Kind> inner = inference.item_of(item);
    if (!inner) {
      fail(node.span,
           fmt::format("the items of `{}` are not lists, so they cannot be unpacked", brief(source.expr.span)),
           "give each name its own `in`");
    }
    item = *inner;
  }
  std::vector<Slot> binds;
  for (std::size_t index = 0; index + 1 < node.children.size(); ++index) {
    Typed name = declare(node.children[index], item, binding);
    binds.push_back(name.expr.slot);
    if (declared != nullptr) declared->push_back(std::move(name));
  }
  if (!node.marked && is_bracketed_range(source.expr)) bracketed_ranges_[binds.front()] = source.expr.span;
  Expr clause = make(Op::each, source.kind, operands_of(std::move(source.expr)), node.span).expr;
  clause.binds = std::move(binds);
  clause.unpack = node.marked;
  return clause;
}

std::vector<Expr> Typer::clauses_of(const Node& node) {
  std::vector<Expr> operands;
  for (std::size_t index = 0; index + 1 < node.children.size(); ++index) {
    const Node& clause = node.children[index];
    operands.push_back(
        clause.form == Form::each
            ? each(clause, LocalKind::loop)
            : make(Op::filter, {}, operands_of(integer(clause.children[0], "a condition")), clause.children[0].span)
                  .expr);
  }
  return operands;
}

Typed Typer::comprehension(const Node& node) {
  const DepthGuard depth_guard = descend(node.span, node.children.size() - 1);
  const std::size_t mark = scope_mark();
  std::vector<Expr> operands = clauses_of(node);
  Typed item = check(node.children.back());
  close_scope(mark);
  operands.push_back(std::move(item.expr));
  return make(Op::comprehension, item.kind.deeper(1), std::move(operands), node.span);
}

Typed Typer::subscript(const Node& node) {
  Typed source = check(node.children[0]);
  const Kind item = item_of(source, "what is indexed");
  std::vector<Expr> operands = operands_of(std::move(source.expr));
  for (std::size_t index = 1; index < node.children.size(); ++index) {
    operands.push_back(integer(node.children[index], "an index"));
  }
  return make(node.op, node.form == Form::index ? item : item.deeper(1), std::move(operands), node.span);
}

}  // namespace backsolve::lang
