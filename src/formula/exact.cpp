#include "formula/exact.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "eval/machine.hpp"
#include "eval/routines.hpp"
#include "formula/exact_arithmetic.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;
using namespace exact;

constexpr unsigned steps_between_checks = 1 << 14;

class ExactEvaluator {
 public:
  ExactEvaluator(const lang::Rules& rules, const Environment& point, Budget& budget, std::size_t power_bits)
      : rules_(rules), point_(point), budget_(budget), power_bits_(power_bits) {}

  // Most nodes are leaves, which must not pay for the large frame of `compute`.
  Datum evaluate(const Expr& expr) {
    if (expr.op == Op::number) return expr.number;
    if (expr.op == Op::variable && expr.slot >= rules_.first_local) return local(expr.slot);
    return locals_.empty() || !is_pass(expr) ? compute(expr) : pass_in_loop(expr);
  }

 private:
  using Visit = FunctionRef<bool(const Datum&)>;

  // A pass over a list that reads none of the loop's variables is made once.
  Datum pass_in_loop(const Expr& expr) {
    if (const auto known = invariants_.find(&expr); known != invariants_.end()) return known->second;
    const std::size_t earlier = std::exchange(outermost_read_, locals_.size());
    Datum result = compute(expr);
    if (outermost_read_ >= locals_.size()) invariants_.emplace(&expr, result);
    outermost_read_ = std::min(outermost_read_, earlier);
    return result;
  }

  static bool is_pass(const Expr& expr) {
    return expr.shape.depth > 0 || family_of(expr.op) == lang::Family::aggregate || expr.op == Op::fold;
  }

  Datum compute(const Expr& expr) {
    const auto& operands = expr.operands;
    if (expr.op == Op::power) return power(evaluate(operands[0]), evaluate(operands[1]), power_bits_);
    if (is_arithmetic(expr.op)) {
      Datum result = evaluate(operands[0]);
      if (operands.size() == 1) return apply(expr.op, result, 0);
      for (std::size_t index = 1; index < operands.size(); ++index) {
        result = apply(expr.op, result, evaluate(operands[index]));
      }
      return result;
    }
    // clang-format off
    switch (expr.op) {
      case Op::literal:     return datum_of(expr.literal);
      case Op::variable:    return datum_of(point_[expr.slot]);
      case Op::turn:        return turn();
      case Op::opponent:    return 1 - turn();
      case Op::logical_and: return Int{holds(operands[0]) && holds(operands[1])};
      case Op::logical_or:  return Int{holds(operands[0]) || holds(operands[1])};
      case Op::choose:      return evaluate(operands[holds(operands[0]) ? 1 : 2]);
      case Op::let:         return with_bindings(expr);
      case Op::fold:        return accumulate(expr);
      case Op::index:       return item(expr);
      case Op::len:         return length(operands[0]);
      case Op::contains:    return Int{contains(evaluate(operands[0]), operands[1])};
      default:              break;
    }
    // clang-format on
    if (is_folding(expr.op)) return fold(about(expr.op).folding, operands[0]);
    demand(expr.op != Op::stuck && !is_query(expr.op));
    return Datum(build(expr));
  }

  bool holds(const Expr& expr) { return evaluate(expr).holds(); }
  Int turn() { return rules_.mover ? evaluate(*rules_.mover).fitting() : static_cast<Int>(point_.turn); }

  void tick() {
    if (++steps_ % steps_between_checks == 0) budget_.check();
  }

  const Datum& local(lang::Slot slot) {
    for (std::size_t place = locals_.size(); place-- > 0;) {
      if (locals_[place].first != slot) continue;
      outermost_read_ = std::min(outermost_read_, place);
      return locals_[place].second;
    }
    throw Undefined{};
  }

  Datum with_bindings(const Expr& expr) {
    const std::size_t outer = locals_.size();
    for (std::size_t index = 0; index < expr.binds.size(); ++index) {
      locals_.emplace_back(expr.binds[index], evaluate(expr.operands[index]));
    }
    const std::optional<Value> quick = by_routine(expr, outer);
    Datum result = quick ? datum_of(*quick) : evaluate(expr.operands.back());
    locals_.resize(outer);
    return result;
  }

  // The arguments are the locals from `first` on. Nothing, which leaves the call to its def, beyond 64 bits.
  std::optional<Value> by_routine(const Expr& call, std::size_t first) try {
    const eval::Routine* routine = eval::routine_for(call);
    if (routine == nullptr || routine->value == nullptr) return std::nullopt;
    std::vector<Value> arguments;
    for (std::size_t place = first; place < locals_.size(); ++place)
      arguments.push_back(value_of(locals_[place].second));
    eval::Machine machine(rules_, budget_);
    return routine->value({arguments, {}, machine});
  } catch (const Undefined&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    return std::nullopt;
  }

  Datum accumulate(const Expr& expr) {
    const Expr& each = expr.operands[1];
    Datum total = evaluate(expr.operands[0]);
    walk(each.operands[0], [&](const Datum& item) {
      locals_.insert(locals_.end(), {{expr.binds[0], total}, {each.binds[0], item}});
      total = evaluate(expr.operands[2]);
      locals_.resize(locals_.size() - 2);
      return true;
    });
    return total;
  }

  // A list that already exists as a Value, so that a look at one item need not convert the rest.
  const Value* stored(const Expr& expr) {
    if (expr.op == Op::literal) return &expr.literal;
    if (expr.op == Op::variable && expr.slot < rules_.first_local) return &point_[expr.slot];
    const Value* outer = expr.op == Op::index ? stored(expr.operands[0]) : nullptr;
    return outer ? &outer->list_at(index_below(evaluate(expr.operands[1]), outer->size())) : nullptr;
  }

  Datum item(const Expr& expr) {
    if (const Value* list = stored(expr.operands[0])) {
      const std::size_t index = index_below(evaluate(expr.operands[1]), list->size());
      return list->holds_lists() ? datum_of(list->list_at(index)) : list->int_at(index);
    }
    const Datum list = evaluate(expr.operands[0]);
    return (*list.items)[index_below(evaluate(expr.operands[1]), list.items->size())];
  }

  Int length(const Expr& expr) {
    const Value* list = stored(expr);
    return static_cast<Int>(list ? list->size() : evaluate(expr).items->size());
  }

  // The first item of a range, and the number after its last.
  std::pair<Datum, Datum> ends(const Expr& range) {
    Datum first = evaluate(range.operands[0]);
    return {std::move(first), apply(Op::add, evaluate(range.operands[1]), Int{range.op == Op::range})};
  }

  bool contains(const Datum& wanted, const Expr& list) {
    if (list.op == Op::range || list.op == Op::range_below) {
      const auto [first, end] = ends(list);
      return !precedes(wanted, first) && precedes(wanted, end);
    }
    return !walk(list, [&](const Datum& item) { return compare(item, wanted) != 0; });
  }

  Datum fold(const lang::Folding& folding, const Expr& list) {
    std::optional<Datum> total = folding.first;
    walk(list, [&](const Datum& item) {
      const Datum part = folding.takes_truth ? Int{item.holds()} : item;
      total = total ? apply(*folding.step, *total, part) : part;
      return !folding.is_decided(total->holds());
    });
    demand(total.has_value());
    return *total;
  }

  // Visits the items without building the list where it can. False if `visit` stopped it.
  bool walk(const Expr& list, Visit visit) {
    const auto step = [&](const Datum& item) {
      tick();
      return visit(item);
    };
    if (list.op == Op::comprehension) return walk_clauses(list, 0, visit);
    if (list.op == Op::range || list.op == Op::range_below) {
      for (auto [number, end] = ends(list); precedes(number, end); number = apply(Op::add, number, 1)) {
        if (!step(number)) return false;
      }
      return true;
    }
    // Inside a loop, a variable's rows are converted once and kept.
    const bool is_kept = !locals_.empty() && list.op == Op::variable && list.shape.depth > 1;
    if (const Value* items = is_kept ? nullptr : stored(list)) {
      for (std::size_t index = 0, size = items->size(); index < size; ++index) {
        if (!step(datum_of(items->at(index)))) return false;
      }
      return true;
    }
    const Datum built = evaluate(list);
    return std::all_of(built.items->begin(), built.items->end(), step);
  }

  bool walk_clauses(const Expr& comprehension, std::size_t index, Visit visit) {
    const Expr& clause = comprehension.operands[index];
    if (index + 1 == comprehension.operands.size()) return visit(evaluate(clause));
    if (clause.op == Op::filter) return !holds(clause.operands[0]) || walk_clauses(comprehension, index + 1, visit);
    return walk(clause.operands[0], [&](const Datum& item) {
      demand(!clause.unpack || item.items->size() == clause.binds.size());
      const std::size_t outer = locals_.size();
      for (std::size_t place = 0; place < clause.binds.size(); ++place) {
        locals_.emplace_back(clause.binds[place], clause.unpack ? (*item.items)[place] : item);
      }
      const bool go_on = walk_clauses(comprehension, index + 1, visit);
      locals_.resize(outer);
      return go_on;
    });
  }

  void append(Data& list, const Datum& item) {
    tick();
    if (list.size() == list.capacity() && list.size() >= steps_between_checks) {
      budget_.require_room(3.0 * static_cast<double>(list.size() * sizeof(Datum)), "a list in a formula");
    }
    list.push_back(item);
  }

  Data collect(const Expr& expr, Data list = {}) {
    walk(expr, [&](const Datum& item) {
      append(list, item);
      return true;
    });
    return list;
  }

  Data repeated(const Expr& expr) {
    const auto [items, count] = reduce::list_and_times(expr);
    const Data unit = collect(items);
    const Int times = evaluate(count).fitting();
    demand(times >= 0);
    Data list;
    for (Int round = 0; round < times && !unit.empty(); ++round) {
      for (const Datum& item : unit) append(list, item);
    }
    return list;
  }

  Data product(const Data& factors) {
    Data tuples{Datum(Data{})};
    for (const Datum& factor : factors) {
      Data longer;
      for (const Datum& tuple : tuples) {
        for (const Datum& item : *factor.items) {
          Data extended = *tuple.items;
          extended.push_back(item);
          append(longer, Datum(std::move(extended)));
        }
      }
      tuples = std::move(longer);
    }
    return tuples;
  }

  Data arranged(const Expr& expr) {
    const Data list = collect(expr.operands[0]);
    const std::size_t index = takes_index(expr.op) ? index_below(evaluate(expr.operands[1]), list.size()) : 0;
    const auto at = [&](Int place) -> const Datum& { return list[static_cast<std::size_t>(place)]; };
    const auto order = [&](Int left, Int right) { return precedes(at(left), at(right)); };
    std::vector<Int> places(list.size());
    std::iota(places.begin(), places.end(), 0);
    places.resize(about(expr.op).arrange(places, index, order));
    Data result;
    for (const Int place : places) result.push_back(at(place));
    return result;
  }

  // Of a list that exists already, the rest is not copied.
  Data slice(const Expr& expr) {
    const Value* whole = stored(expr.operands[0]);
    const Data list = whole ? Data{} : collect(expr.operands[0]);
    const std::size_t size = whole ? whole->size() : list.size();
    const std::size_t begin = index_below(evaluate(expr.operands[1]), size + 1);
    const std::size_t end = expr.operands.size() > 2 ? index_below(evaluate(expr.operands[2]), size + 1) : size;
    demand(begin <= end);
    if (whole) return *datum_of(whole->slice(begin, end)).items;
    return {list.begin() + static_cast<std::ptrdiff_t>(begin), list.begin() + static_cast<std::ptrdiff_t>(end)};
  }

  Data build(const Expr& expr) {
    const std::vector<Expr>& operands = expr.operands;
    Data list;
    switch (expr.op) {
      case Op::comprehension:
      case Op::range:
      case Op::range_below:
        return collect(expr);
      case Op::list:
        for (const Expr& operand : operands) list.push_back(evaluate(operand));
        return list;
      case Op::slice:
        return slice(expr);
      case Op::join:
        return collect(operands[1], collect(operands[0]));
      case Op::repeat:
        return repeated(expr);
      case Op::product:
        return product(collect(operands[0]));
      case Op::name:
        return *datum_of(characters_of(rules_.players[index_below(evaluate(operands[0]), 2)])).items;
      default:
        break;
    }
    const lang::Operator& row = about(expr.op);
    if (row.arrange != nullptr) return arranged(expr);
    if (row.items == nullptr) misplaced(expr.op);
    const Int number = evaluate(operands[0]).fitting();
    demand(row.domain.contains(number));
    for (const Int item : row.items(number)) list.emplace_back(item);
    return list;
  }

  const lang::Rules& rules_;
  const Environment& point_;
  Budget& budget_;
  std::size_t power_bits_;
  std::vector<std::pair<lang::Slot, Datum>> locals_;  // innermost last
  std::size_t outermost_read_ = 0;                    // of `locals_`, by the pass under way
  std::map<const Expr*, Datum> invariants_;
  unsigned steps_ = 0;
};

}  // namespace

std::optional<Value> evaluate_exactly(const lang::Rules& rules, const lang::Expr& expr, const Environment& point,
                                      Budget& budget, std::size_t power_bits) {
  try {
    return value_of(ExactEvaluator(rules, point, budget, power_bits).evaluate(expr));
  } catch (const Undefined&) {
    return std::nullopt;
  }
}

}  // namespace backsolve::formula
