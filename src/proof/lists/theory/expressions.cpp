// The translator's expressions.
#include <fmt/core.h>

#include <utility>

#include "lang/build.hpp"
#include "proof/lists/theory/translator.hpp"

namespace backsolve::proof::lists {

using lang::Expr;

void Translator::demand_index(Term index, const Symbolic& list) {
  demand(theory_.contains({.high = algebra_.indexed(list).extent}, index));
}

Term Translator::player(const Expr& expr) {
  const Term player = number(expr);
  demand(theory_.contains({.high = terms_.constant(2)}, player));
  return player;
}

Term Translator::within(Term value, const lang::Bounds& bounds) {
  const Term from_low = bounds.low ? terms_.less_equal(number(*bounds.low), value) : ir::one;
  return terms_.both(from_low, bounds.high ? terms_.less_equal(value, number(*bounds.high)) : ir::one);
}

Term Translator::fits(const Symbolic& value, const lang::Type& type, std::size_t level) {
  if (!value.list) {
    Term is_listed = type.choices.empty() ? within(value.number, type.items) : ir::zero;
    for (const Int choice : type.choices) {
      is_listed = terms_.either(is_listed, terms_.equal(value.number, terms_.constant(choice)));
    }
    return is_listed;
  }
  const Sequence& list = *value.list;
  const Term length = algebra_.length(value);
  const Term is_natural = terms_.less_equal(ir::zero, length);
  const Term has_length = terms_.both(is_natural, within(length, type.dimensions[level].length));
  return terms_.both(has_length,
                     theory_.all(list.places, implication(terms_, list.keeps, fits(list.item, type, level + 1))));
}

Symbolic Translator::variable(const Expr& expr) {
  if (expr.slot < constants_.size()) return algebra_.constant(constants_[expr.slot], expr.shape.depth);
  const auto found = position.frame.find(expr.slot);
  if (found == position.frame.end()) throw Unsupported{"a variable that has no value yet"};
  return found->second;
}

Symbolic Translator::value_where(Term condition, const Expr& expr) {
  const Term outer = std::exchange(path, terms_.both(path, condition));
  Symbolic result = value(expr);
  path = outer;
  return result;
}

Term Translator::apply(Op op, Term left, Term right) {
  const lang::OperandDomain& domain = about(op).domain;
  const Term last = about(op).arity == 1 ? left : right;
  if (domain.low) demand(terms_.less_equal(terms_.constant(*domain.low), last));
  if (domain.high) demand(terms_.less_equal(last, terms_.constant(*domain.high)));
  if (domain.is_divisor) demand(terms_.truth(last));
  if (op == Op::negate) return terms_.subtract(ir::zero, left);
  if (op == Op::complement) return terms_.subtract(terms_.constant(-1), left);
  if (op == Op::not_equal) return terms_.negation(terms_.equal(left, right));
  if (op == Op::less) return terms_.less(left, right);
  if (op == Op::greater) return terms_.less(right, left);
  if (op == Op::greater_equal) return terms_.less_equal(right, left);
  if (op == Op::bit_xor) return theory_.exclusive_or({left, right});
  if (op == Op::power && terms_.constant_of(left) == -1) {
    return terms_.select(terms_.make(Op::modulo, right, terms_.constant(2)), left, ir::one);
  }
  if (op == Op::multiply) return theory_.product(left, right);
  return about(op).arity == 1 ? terms_.make(op, left) : terms_.make(op, left, right);
}

Term Translator::arithmetic(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  if (operands[0].shape.depth > 0) {
    const Symbolic left = value(operands[0]);
    const Symbolic right = value(operands[1]);
    if (is_comparison(expr.op) && left.key && right.key) return apply(expr.op, *left.key, *right.key);
    if (expr.op != Op::equal && expr.op != Op::not_equal) throw Unsupported{"comparing lists by size"};
    const Term are_equal = algebra_.equal(left, right);
    return expr.op == Op::equal ? are_equal : terms_.negation(are_equal);
  }
  Term result = number(operands[0]);
  if (operands.size() == 1) return apply(expr.op, result, ir::zero);
  for (std::size_t i = 1; i < operands.size(); ++i) result = apply(expr.op, result, number(operands[i]));
  return result;
}

Symbolic Translator::with_bindings(const Expr& expr) {
  const auto outer = position.frame;
  for (std::size_t i = 0; i < expr.binds.size(); ++i) {
    const Symbolic argument = value(expr.operands[i]);
    position.frame[expr.binds[i]] = argument;
  }
  Symbolic result = expr.callee.empty() ? value(expr.operands.back()) : prelude_call(expr);
  position.frame = outer;
  return result;
}

// Its arguments are bound. One that is written with `fold` has a meaning of its own here, or none.
Symbolic Translator::prelude_call(const Expr& expr) {
  std::vector<Symbolic> arguments;
  for (const lang::Slot slot : expr.binds) arguments.push_back(position.frame.at(slot));
  if (expr.callee == "mex") {
    const Stretch numbers{theory_.new_place(), ir::zero, algebra_.length(arguments[0])};
    return {theory_.first(numbers, terms_.negation(algebra_.contains(arguments[0], {numbers.place})))};
  }
  if (expr.callee == "index") {
    const Sequence list = with_new_place(algebra_.indexed(arguments[0]));
    const Term place = theory_.first(list.places, algebra_.equal(list.item, arguments[1]));
    return {terms_.select(terms_.less(place, list.places.high), place, terms_.constant(-1))};
  }
  if (expr.callee == "prefix_sums") {
    const Sequence list = algebra_.indexed(arguments[0]);
    return algebra_.tabulated(theory_.shifted(list.extent, 1), [&](Term end) {
      return Symbolic{theory_.total(Op::add, {list.places.place, ir::zero, end}, list.item.number)};
    });
  }
  try {
    return value(expr.operands.back());
  } catch (const Unsupported&) {
    throw Unsupported{fmt::format("`{}`", expr.callee)};
  }
}

// That place captures nothing that is put beside the items.
Sequence Translator::with_new_place(Sequence list) {
  const Term place = theory_.new_place();
  list.item = algebra_.with(list.item, list.places.place, place);
  list.keeps = theory_.at(list.keeps, list.places.place, place);
  list.places.place = place;
  return list;
}

void Translator::bind(const Expr& each, const Symbolic& item) {
  if (!each.unpack) {
    position.frame[each.binds[0]] = item;
    return;
  }
  demand(terms_.equal(algebra_.length(item), terms_.constant(std::ssize(each.binds))));
  for (std::size_t i = 0; i < each.binds.size(); ++i) {
    position.frame[each.binds[i]] = algebra_.at(item, terms_.constant(static_cast<Int>(i)));
  }
}

// Does the work once, for any place. Its faults count at every place that is kept, and its bindings are dropped.
void Translator::at_each_place(Stretch places, Term keeps, FunctionRef<void()> work) {
  const auto outer_frame = position.frame;
  const Term outer_path = std::exchange(path, keeps);
  const Term outer_fault = std::exchange(fault, ir::zero);
  work();
  const Term has_fault = theory_.any(places, fault);
  position.frame = outer_frame;
  path = outer_path;
  fault = outer_fault;
  demand(terms_.negation(has_fault));
}

// The clauses from that one on. A further `for` is folded first, so it needs a fold that may be made in groups.
Symbolic Translator::comprehension(const Expr& expr, std::size_t clause, std::optional<Op> fold) {
  const std::vector<Expr>& clauses = expr.operands;
  const Expr& each = clauses[clause];
  Sequence list = *value(each.operands[0]).list;
  if (!fold) list = algebra_.in_order(list);
  if (list.order == Order::ascending) list.order = Order::unknown;
  list = with_new_place(std::move(list));
  at_each_place(list.places, list.keeps, [&] {
    bind(each, list.item);
    for (++clause; clauses[clause].op == Op::filter; ++clause) require(truth(clauses[clause].operands[0]));
    list.keeps = path;
    if (clause + 1 == clauses.size()) {
      list.item = value(clauses[clause]);
      if (fold == Op::count) list.item.number = terms_.truth(list.item.number);
    } else if (fold && fold != Op::list_min && fold != Op::list_max) {
      list.item = {algebra_.aggregate(fold == Op::count ? Op::sum : *fold, comprehension(expr, clause, fold))};
    } else {
      throw Unsupported{"a list with two `for` clauses"};
    }
  });
  return list_of(std::move(list));
}

Term Translator::aggregate(const Expr& expr) {
  const Expr& source = expr.operands[0];
  if (source.op == Op::comprehension && expr.op == Op::count) {
    return algebra_.aggregate(Op::sum, comprehension(source, 0, expr.op));
  }
  const Symbolic list = source.op == Op::comprehension ? comprehension(source, 0, expr.op) : value(source);
  if (expr.op == Op::list_min || expr.op == Op::list_max) demand(terms_.negation(algebra_.is_empty(list)));
  return algebra_.aggregate(expr.op, list);
}

Term Translator::is_member(const Symbolic& item, const Expr& list) {
  if (list.op != Op::product) return algebra_.contains(value(list), item);
  const Symbolic factors = value(list.operands[0]);
  const Stretch places{theory_.new_place(), ir::zero, algebra_.indexed(factors).extent};
  const Symbolic factor = algebra_.at(factors, places.place);
  const Term picks_each = theory_.all(places, algebra_.contains(factor, algebra_.at(item, places.place)));
  return terms_.both(terms_.equal(algebra_.length(item), places.high), picks_each);
}

Symbolic Translator::slice(const Expr& expr) {
  const Symbolic list = value(expr.operands[0]);
  const Term length = algebra_.indexed(list).extent;
  const Term begin = number(expr.operands[1]);
  const Term end = expr.operands.size() > 2 ? number(expr.operands[2]) : length;
  for (const auto& [low, high] : {std::pair{ir::zero, begin}, {begin, end}, {end, length}}) {
    demand(terms_.less_equal(low, high));
  }
  return algebra_.tabulated(terms_.subtract(end, begin),
                            [&](Term place) { return algebra_.at(list, terms_.add(begin, place)); });
}

Symbolic Translator::repeated(const Symbolic& left, const Symbolic& right) {
  const Term count = left.list ? right.number : left.number;
  demand(terms_.less_equal(ir::zero, count));
  return algebra_.repeated(left.list ? left : right, count);
}

// Of a list that may be filtered.
Symbolic Translator::first_item(const Symbolic& list) {
  const Sequence& items = *list.list;
  const Term place = theory_.first(items.places, items.keeps);
  demand(terms_.less(place, items.places.high));
  return algebra_.with(items.item, items.places.place, place);
}

Symbolic Translator::list_function(const Expr& expr) {
  const Symbolic first = value(expr.operands[0]);
  if (expr.op == Op::index && is_number(expr.operands[1], 0) && first.list->keeps != ir::one &&
      first.list->order == Order::by_place) {
    return first_item(first);
  }
  if (expr.op == Op::sort || expr.op == Op::divisors) {
    Sequence list = *(first.list ? first : algebra_.range(ir::one, theory_.shifted(first.number, 1))).list;
    list.order = expr.op == Op::sort ? Order::ascending : Order::by_place;
    if (expr.op == Op::sort) return list_of(std::move(list));
    demand(terms_.less_equal(ir::one, first.number));
    list.keeps = terms_.negation(terms_.make(Op::modulo, first.number, list.item.number));
    return list_of(std::move(list));
  }
  const Term last = theory_.shifted(algebra_.indexed(first).extent, -1);
  if (expr.op == Op::reverse) {
    return algebra_.tabulated(theory_.shifted(last, 1),
                              [&](Term place) { return algebra_.at(first, terms_.subtract(last, place)); });
  }
  const Term index = number(expr.operands[1]);
  demand_index(index, first);
  return expr.op == Op::index ? algebra_.at(first, index) : algebra_.without(first, index, last);
}

Symbolic Translator::value(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  if (is_arithmetic(expr.op)) return {arithmetic(expr)};
  switch (expr.op) {
    case Op::number:
      return {terms_.constant(expr.number)};
    case Op::literal:
      return algebra_.constant(expr.literal, expr.shape.depth);
    case Op::variable:
      return variable(expr);
    case Op::turn:
    case Op::opponent:
      demand(terms_.negation(position.turn_fault));
      return {expr.op == Op::turn ? position.turn : terms_.subtract(ir::one, position.turn)};
    case Op::stuck:
      return {stuck.value() ? ir::one : ir::zero};
    case Op::logical_and:
    case Op::logical_or: {
      const Term left = truth(operands[0]);
      const Term right = value_where(expr.op == Op::logical_and ? left : terms_.negation(left), operands[1]).number;
      return {terms_.make(expr.op, left, right)};
    }
    case Op::choose: {
      const Term condition = truth(operands[0]);
      const Symbolic then = value_where(condition, operands[1]);
      return algebra_.select(condition, then, value_where(terms_.negation(condition), operands[2]));
    }
    case Op::let:
      return with_bindings(expr);
    case Op::contains:
      return {is_member(value(operands[0]), operands[1])};
    case Op::range:
    case Op::range_below: {
      const Term low = number(operands[0]);
      return algebra_.range(low, theory_.shifted(number(operands[1]), expr.op == Op::range ? 1 : 0));
    }
    case Op::list: {
      std::vector<Symbolic> items;
      for (const Expr& operand : operands) items.push_back(value(operand));
      return algebra_.written(items, expr.shape.depth);
    }
    case Op::comprehension:
      return comprehension(expr, 0, std::nullopt);
    case Op::slice:
      return slice(expr);
    case Op::join:
    case Op::repeat: {
      const Symbolic left = value(operands[0]);
      const Symbolic right = value(operands[1]);
      return expr.op == Op::join ? algebra_.joined(left, right) : repeated(left, right);
    }
    case Op::len:
      return {algebra_.length(value(operands[0]))};
    case Op::sum:
    case Op::list_xor:
    case Op::count:
    case Op::any:
    case Op::all:
    case Op::list_min:
    case Op::list_max:
      return {aggregate(expr)};
    case Op::index:
    case Op::remove:
    case Op::reverse:
    case Op::sort:
    case Op::divisors:
      return list_function(expr);
    default:
      throw Unsupported{fmt::format("`{}`", about(expr.op).name)};
  }
}

}  // namespace backsolve::proof::lists
