// The executor's walks over a list: sums, counts, `any`, `all`, extremes and comprehensions.
#include <utility>

#include "ir/lower/executor.hpp"
#include "lang/build.hpp"

namespace backsolve::ir {

using lang::Expr;

// The branch that a run is on decides which faults it records, but never a value.
Term Executor::remembered_total(const Expr& expr) {
  if (!turn_) return total_of(expr);
  Memo::Key key = memo_.key_of(expr, frame_, *turn_);
  if (const std::optional<Term> known = memo_.find(key)) return *known;
  const std::size_t risks = trace_.risks();
  const Term total = total_of(expr);
  if (trace_.risks() == risks) memo_.add(std::move(key), total);
  return total;
}

// The sum of `a[i:j]`, or of `a[k] for k in i..j`, where `a` is a constant or a parameter.
std::optional<Term> Executor::stretch_sum(const Expr& list) {
  const auto table_in = [this](const Expr& expr, Op op) -> const Symbolic* {
    if (expr.op != op || expr.operands[0].op != Op::variable) return nullptr;
    const Symbolic& table = frame_[expr.operands[0].slot];
    return lists.sum_between(table, zero, zero) ? &table : nullptr;
  };
  if (const Symbolic* table = table_in(list, Op::slice)) {
    const Term begin = number(list.operands[1]);
    const Term end = list.operands.size() > 2 ? number(list.operands[2]) : lists.length(*table);
    trace_.require_inside(begin, zero, end);
    trace_.error_if(terms_.less(lists.length(*table), end));
    return lists.sum_between(*table, begin, end);
  }
  if (list.op != Op::comprehension || list.operands.size() != 2) return std::nullopt;
  const Expr& each = list.operands[0];
  const Symbolic* table = table_in(list.operands[1], Op::index);
  if (table == nullptr || !is_range(each.operands[0]) || !is_variable(list.operands[1].operands[1], each.binds[0])) {
    return std::nullopt;
  }
  const NumberRange run = std::get<NumberRange>(value(each.operands[0]));
  const Term has_items = terms_.less_equal(run.low, run.high);
  const Trace::Under under(trace_, has_items);
  lists.check_index(*table, run.low);
  lists.check_index(*table, run.high);
  return terms_.select(has_items, *lists.sum_between(*table, run.low, terms_.add(run.high, one)), zero);
}

Term Executor::total_of(const Expr& expr) {
  if (expr.op == Op::sum) {
    if (const std::optional<Term> sum = stretch_sum(expr.operands[0])) return *sum;
  }
  const bool is_all = expr.op == Op::all;
  const bool stops_early = is_all || expr.op == Op::any;
  const lang::Folding& folding = about(expr.op).folding;
  const Term first = terms_.constant(folding.first.value());
  Term total = first;
  Trace::Under undecided(trace_, one);
  stream(expr.operands[0], one, [&](Term present, const Symbolic& item) {
    const Term term = lists.number(item);
    if (is_all) {
      total = terms_.both(total, terms_.either(terms_.negation(present), term));
    } else if (stops_early) {
      total = terms_.either(total, terms_.both(present, term));
    } else {
      const Term part = expr.op == Op::count
                            ? terms_.both(present, term)
                            : terms_.select(present, folding.takes_truth ? terms_.both(one, term) : term, first);
      if (!terms_.constant_of(part)) trace_.step(8);
      total = trace_.checked(*folding.step, total, part);
    }
    if (stops_early) undecided.set(total, is_all);
    return !stops_early || total != (is_all ? zero : one);
  });
  return total;
}

Symbolic Executor::fold(const Expr& expr) {
  const Expr& each = expr.operands[1];
  frame_[expr.binds[0]] = value(expr.operands[0]);
  walk(value(each.operands[0]), one, [&](Term present, const Symbolic& item) {
    bind(each, item);
    const Symbolic next = value(expr.operands[2]);
    frame_[expr.binds[0]] = lists.merge(present, next, frame_[expr.binds[0]]);
    return true;
  });
  return frame_[expr.binds[0]];
}

Symbolic Executor::extreme(const Expr& expr) {
  const bool least = expr.op == Op::min || expr.op == Op::list_min;
  std::optional<Symbolic> best;
  Term found = zero;
  const Visit consider = [&](Term present, const Symbolic& item) {
    best = best ? lists.merge(present, lists.merge(found, lists.extreme(least, *best, item), item), *best) : item;
    found = terms_.either(found, present);
    return true;
  };
  if (expr.op == Op::min || expr.op == Op::max) {
    for (const Expr& operand : expr.operands) consider(one, value(operand));
  } else if (const Symbolic items = value(expr.operands[0]);
             const NumberRange* run = std::get_if<NumberRange>(&items)) {
    consider(terms_.less_equal(run->low, run->high), least ? run->low : run->high);
  } else {
    walk(items, one, consider);
  }
  trace_.error_if(terms_.negation(found));
  return best.value_or(placeholder(expr.shape.depth));
}

// Each item is worked out, and visited, only under the conditions that lead to it.
bool Executor::stream(const Expr& list, Term present, const Visit& visit) {
  switch (list.op) {
    case Op::let:
      enter(list);
      return stream(list.operands.back(), present, visit);
    case Op::comprehension:
      return generate(list, 0, present, visit);
    case Op::list:
      for (const Expr& item : list.operands) {
        if (!visit(present, value(item))) return false;
      }
      return true;
    case Op::choose: {
      const Term test = condition(list.operands[0]);
      for (const std::size_t side : {1, 2}) {
        const Term taken = side == 1 ? test : terms_.negation(test);
        const Trace::Under under(trace_, taken);
        if (taken != zero && !stream(list.operands[side], terms_.both(present, taken), visit)) return false;
      }
      return true;
    }
    default:
      return walk(value(list), present, visit);
  }
}

bool Executor::generate(const Expr& comprehension, std::size_t clause, Term present, const Visit& visit) {
  const Expr& step = comprehension.operands[clause];
  if (clause + 1 == comprehension.operands.size()) return visit(present, value(step));
  if (step.op == Op::filter) {
    const Term passes = condition(step.operands[0]);
    const Trace::Under under(trace_, passes);
    return passes == zero || generate(comprehension, clause + 1, terms_.both(present, passes), visit);
  }
  return walk(value(step.operands[0]), present, [&](Term inner, const Symbolic& item) {
    bind(step, item);
    return generate(comprehension, clause + 1, inner, visit);
  });
}

bool Executor::walk(const Symbolic& list, Term present, const Visit& visit) {
  const List entries = lists.spell_out(list);
  for (const Entry& entry : *entries) {
    trace_.step();
    const Trace::Under under(trace_, entry.present);
    if (!visit(terms_.both(present, entry.present), entry.value)) return false;
  }
  return true;
}

}  // namespace backsolve::ir
