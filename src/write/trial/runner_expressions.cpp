// The runner's expressions.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "eval/machine.hpp"
#include "write/trial/runner.hpp"

namespace backsolve::code {
namespace {

constexpr const char* rules_fail = "the rules have a fault";
constexpr double longest_built_list = 3e7;

}  // namespace

// Rows are taken to be as long as the first.
void Runner::charge_copy(const Value& list) {
  const auto size = static_cast<double>(list.size());
  const double row = list.holds_lists() && size > 0 ? 1 + static_cast<double>(list.list_at(0).size()) : 0;
  extra_steps_ += static_cast<double>(steps_to_allocate) * (row > 0 ? 1 + size : 1) + size * (1 + row);
  work_ += 10 + static_cast<std::int64_t>(list.size() / (row > 0 ? 1 : 8));
}

std::size_t Runner::place(const Expr& index, std::size_t count) {
  const auto at = static_cast<std::size_t>(integer(index));
  if (at >= count) throw Stopped{rules_fail};
  return at;
}

// No call changes a variable of its caller, so the reference lasts.
const Value& Runner::borrow(const Expr& list, Value& spare) {
  if (list.op == Op::variable) return frame_[list.slot];
  if (list.op == Op::literal) return list.literal;
  if (list.op == Op::choose) return borrow(list.operands[integer(list.operands[0]) != 0 ? 1 : 2], spare);
  if (list.op != Op::index) return spare = value(list);
  const auto at = static_cast<std::size_t>(integer(list.operands[1]));
  const Value& outer = borrow(list.operands[0], spare);
  if (at >= outer.size()) throw Stopped{rules_fail};
  return outer.list_at(at);
}

Int Runner::compute(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.op) {
    case Op::index: {
      const auto at = static_cast<std::size_t>(integer(operands[1]));
      Value spare;
      const Value& list = borrow(operands[0], spare);
      if (at >= list.size()) throw Stopped{rules_fail};
      return list.int_at(at);
    }
    case Op::len: {
      if (operands[0].op == Op::variable && program_.variables[operands[0].slot].storage == Storage::heap)
        return static_cast<Int>(heap_.size());
      Value spare;
      return static_cast<Int>(borrow(operands[0], spare).size());
    }
    case Op::logical_and:
      return integer(operands[0]) != 0 && integer(operands[1]) != 0;
    case Op::logical_or:
      return integer(operands[0]) != 0 || integer(operands[1]) != 0;
    case Op::logical_not:
      return integer(operands[0]) == 0;
    case Op::choose:
      return integer(operands[integer(operands[0]) != 0 ? 1 : 2]);
    case Op::let:
    case Op::fold:
      return bind(expr).number();
    default:
      return is_arithmetic(expr.op) ? arithmetic(expr) : (is_call(expr) ? call(expr) : aggregate(expr)).number();
  }
}

Int Runner::arithmetic(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  Int result = 0;
  if (operands[0].shape.depth > 0) {
    const Value left = value(operands[0]);
    const std::strong_ordering order = left <=> value(operands[1]);
    extra_steps_ += static_cast<double>(left.size());
    apply_checked(expr.op, order < 0 ? -1 : order > 0, 0, result);
    return result;
  }
  result = integer(operands[0]);
  if (expr.op == Op::divide || expr.op == Op::modulo) extra_steps_ += 20;
  if (family_of(expr.op) == lang::Family::function && expr.op != Op::abs) {
    const auto steps = static_cast<double>(steps_for(expr, std::abs(static_cast<Real>(result))));
    work_ += static_cast<std::int64_t>(steps / 10);
    extra_steps_ += steps;
  }
  for (std::size_t at = operands.size() > 1 ? 1 : 0; at < operands.size(); ++at) {
    if (!apply_checked(expr.op, result, at > 0 ? integer(operands[at]) : 0, result)) throw Stopped{rules_fail};
  }
  return result;
}

Value Runner::value(const Expr& expr) {
  if (expr.shape.depth == 0) return integer(expr);
  if (expr.op == Op::variable || expr.op == Op::literal || expr.op == Op::index || expr.op == Op::choose) {
    Value spare;
    return borrow(expr, spare);
  }
  if (is_call(expr)) return call(expr);
  if (expr.op == Op::let || expr.op == Op::fold) return bind(expr);
  if (family_of(expr.op) == lang::Family::aggregate) return aggregate(expr);
  Value list = build(expr);
  charge_copy(list);
  return list;
}

Value Runner::bind(const Expr& expr) {
  for (std::size_t at = 0; at < expr.binds.size(); ++at) frame_[expr.binds[at]] = value(expr.operands[at]);
  if (expr.op == Op::let) return value(expr.operands.back());
  walk(std::span(expr.operands).subspan(1), [&](const Value& next) {
    frame_[expr.binds[0]] = next;
    return true;
  });
  return frame_[expr.binds[0]];
}

// False if the visitor ended it.
bool Runner::walk(const Expr& source, Visit visit) {
  if (source.op == Op::comprehension) return walk(source.operands, visit);
  const auto step = [&](const Value& item) {
    if (++work_ > next_poll_) poll();
    return visit(item);
  };
  const bool descends = is_descending(source);
  if (const Expr& range = descends ? source.operands[0] : source; is_range(range)) {
    const Wide first = integer(range.operands[0]);
    const Wide last = Wide{integer(range.operands[1])} - (range.op == Op::range_below);
    for (Wide at = first; at <= last; ++at) {
      if (!step(static_cast<Int>(descends ? first + last - at : at))) return false;
    }
    return true;
  }
  const Value list = value(source);
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (!(list.holds_lists() ? step(list.list_at(at)) : step(list.int_at(at)))) return false;
  }
  return true;
}

bool Runner::walk(std::span<const Expr> clauses, Visit visit) {
  const Expr& clause = clauses[0];
  if (clauses.size() == 1) return visit(value(clause));
  if (clause.op == Op::filter) return integer(clause.operands[0]) == 0 || walk(clauses.subspan(1), visit);
  return walk(clause.operands[0], [&](const Value& item) {
    frame_[clause.binds[0]] = item;
    return walk(clauses.subspan(1), visit);
  });
}

Value Runner::aggregate(const Expr& expr) {
  const Op op = expr.op;
  const Expr& source = expr.operands.back();
  if (op == Op::contains) {
    const Value wanted = value(expr.operands[0]);
    return !walk(source, [&](const Value& item) { return item != wanted; });
  }
  if (!is_folding(op)) lang::misplaced(op);
  const lang::Folding& folding = about(op).folding;
  if (!folding.first) {
    std::optional<Value> best;
    walk(source, [&](const Value& item) {
      if (!best || (item < *best) == (op == Op::list_min)) best = item;
      return true;
    });
    return best.value_or(expr.shape.depth > 0 ? Value::empty_list() : 0);
  }
  Int total = *folding.first;
  walk(source, [&](const Value& item) {
    if (!apply_checked(*folding.step, total, folding.takes_truth ? item.number() != 0 : item.number(), total))
      throw Stopped{rules_fail};
    return !folding.is_decided(total != 0);
  });
  return total;
}

Value Runner::build(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  Value list = Value::empty_list();
  if (is_range(expr) || expr.op == Op::comprehension) {
    walk(expr, [&](const Value& item) {
      list.push_back(item);
      if (static_cast<double>(list.size()) > longest_built_list) throw Stopped{"a list grows too long"};
      return true;
    });
  } else if (expr.op == Op::list) {
    for (const Expr& operand : operands) list.push_back(value(operand));
  } else if (expr.op == Op::repeat) {
    const auto [items, times] = reduce::list_and_times(expr);
    const Value part = value(items);
    const Int count = part.size() > 0 ? integer(times) : 0;
    if (static_cast<double>(count) * static_cast<double>(part.size()) > longest_built_list)
      throw Stopped{"a list grows too long"};
    for (Int round = 0; round < count; ++round, ++work_) list.append(part);
  } else if (expr.op == Op::name) {
    const std::size_t player = place(operands[0], 3);
    list = characters_of(player < 2 ? program_.players[player] : "Draw");
  } else if (about(expr.op).items != nullptr) {
    const Int number = integer(operands[0]);
    if (!about(expr.op).domain.contains(number)) throw Stopped{rules_fail};
    const Int root = integer_sqrt(std::max<Int>(number, 0));
    extra_steps_ += 20 * static_cast<double>(root);
    work_ += 100 + root / 10;
    list = Value::list_of(about(expr.op).items(number));
  } else {
    list = rearrange(expr);
  }
  return list;
}

Value Runner::rearrange(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  Value list = value(operands[0]);
  const std::size_t size = list.size();
  if (expr.op == Op::slice) {
    const std::size_t end = operands.size() > 2 ? place(operands[2], size + 1) : size;
    return list.slice(place(operands[1], end + 1), end);
  }
  if (expr.op == Op::join || family_of(expr.op) == lang::Family::extreme) {
    for (const Expr& operand : std::span(operands).subspan(1)) {
      const Value other = value(operand);
      if (expr.op == Op::join) list.append(other);
      if (expr.op != Op::join && (other < list) == (expr.op == Op::min)) list = other;
    }
    if (static_cast<double>(list.size()) > longest_built_list) throw Stopped{"a list grows too long"};
    return list;
  }
  if (expr.op == Op::product) return product(list);
  if (about(expr.op).arrange == nullptr) lang::misplaced(expr.op);
  if (about(expr.op).compares) {
    const double comparisons = static_cast<double>(size) * std::log2(static_cast<double>(size + 2));
    work_ += static_cast<std::int64_t>(comparisons);
    extra_steps_ += 10 * comparisons;
  }
  return eval::arranged(expr.op, list, takes_index(expr.op) ? place(operands[1], size) : 0);
}

Value Runner::product(const Value& factors) {
  std::vector<Value> tuples{Value::empty_list()};
  for (std::size_t factor = 0; factor < factors.size(); ++factor) {
    const Value& choices = factors.list_at(factor);
    std::vector<Value> longer;
    for (std::size_t at = 0; at < tuples.size() * choices.size(); ++at) {
      longer.push_back(tuples[at / choices.size()]);
      longer.back().push_back(choices.at(at % choices.size()));
      charge_copy(longer.back());
      if (longer.size() > 100'000) throw Stopped{"a list grows too long"};
    }
    tuples = std::move(longer);
    poll();
  }
  return Value::list_of(std::move(tuples));
}

}  // namespace backsolve::code
