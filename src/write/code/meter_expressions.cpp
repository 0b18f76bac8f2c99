// The meter's expressions.
#include <algorithm>
#include <cmath>
#include <utility>

#include "reduce/algebra/linear.hpp"
#include "write/code/meter.hpp"

namespace backsolve::code {
namespace {

constexpr Real unlimited_count = 1e9;
constexpr Real usual_count = 1e5;
constexpr int fold_trials = 4;
constexpr int longest_followed_fold = 64;  // round by round

// No number up to n has more divisors than this.
Real most_divisors(Real n) { return std::min({n, std::ceil(2 * std::sqrt(n)), std::ceil(3.53L * std::cbrt(n))}); }

Extent flag() { return {{0, 1}}; }

}  // namespace

Real steps_for(const Expr& operation, Real magnitude) {
  const bool divides = operation.op == Op::divide || operation.op == Op::modulo;
  const Real bits = std::log2(2 + magnitude);
  if (divides) return bits > 64 ? 4 * bits : operation.operands[1].op == Op::number ? 4 : 20;
  if (operation.op == Op::is_prime) return bits < 31.5 ? 10'000 : 400'000;
  if (operation.op == Op::gcd) return 15 * bits;
  return family_of(operation.op) == lang::Family::function && operation.op != Op::abs ? 4 * bits
         : operation.op == Op::power                                                  ? 40
                                                                                      : 1;
}

Meter::Held Meter::evaluate(const Expr& expr) {
  Held held = evaluate_root(expr);
  held.extent.items = meet(held.extent.items, is_exact_ ? ceiling_ : int64_range);
  if (is_trial_) return held;
  if (is_exact_) totals_.exact = hull(totals_.exact, held.extent.items);
  const Expr& root = lang::root_of(expr);
  const bool is_table = root.op == Op::variable && program_->variables[root.slot].storage != Storage::plain;
  if (expr.shape.depth > 0 && !is_table) {
    totals_.items = hull(totals_.items, held.extent.items);
    totals_.longest_list = std::max(totals_.longest_list, held.extent.size());
  }
  return held;
}

Meter::Held Meter::evaluate_root(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  if (expr.op == Op::number) return {Extent::of(expr.number, 0)};
  if (expr.op == Op::literal) return {Extent::of(expr.literal, expr.shape.depth)};
  if (expr.op == Op::variable) return look_up(expr.slot);
  if (is_call(expr)) return evaluate_call(expr);
  if (expr.op == Op::let) return evaluate_def(expr);
  if (expr.op == Op::fold) return {evaluate_fold(expr), times_};
  if (expr.op == Op::index || expr.op == Op::len) {
    const Held list = evaluate(operands[0]);
    const Real changes = std::max(list.changes, expr.op == Op::index ? evaluate(operands[1]).changes : 0);
    spend(std::min(changes, times_));
    return {expr.op == Op::index ? list.extent.item() : Extent{list.extent.lengths[0]}, changes};
  }
  if (family_of(expr.op) == lang::Family::aggregate || expr.op == Op::contains) {
    return {evaluate_aggregate(expr), times_};
  }
  if (is_arithmetic(expr.op) || family_of(expr.op) == lang::Family::control) return evaluate_arithmetic(expr);
  const Extent list = evaluate_list(expr);
  spend(times_ * (steps_to_allocate + 4 * list.size()));
  return {list, times_};
}

// A def that still has its name makes no number beyond its arguments.
Meter::Held Meter::evaluate_def(const Expr& def) {
  Interval reach = int64_range;
  for (std::size_t index = 0; index < def.binds.size(); ++index) {
    const Held argument = evaluate(def.operands[index]);
    reach = hull(reach, argument.extent.items);
    hold(def.binds[index], argument);
  }
  const Interval outer = std::exchange(ceiling_, def.callee.empty() ? ceiling_ : reach);
  Held result = evaluate(def.operands.back());
  ceiling_ = outer;
  return result;
}

Meter::Held Meter::evaluate_arithmetic(const Expr& expr) {
  std::vector<Extent> operands;
  Real changes = 0;
  for (const Expr& operand : expr.operands) {
    Held held = evaluate(operand);
    changes = std::max(changes, held.changes);
    operands.push_back(std::move(held.extent));
  }
  const bool compares_lists = !operands[0].lengths.empty();
  spend(compares_lists ? times_ * std::min(operands[0].size(), operands[1].size())
                       : std::min(changes, times_) * steps_for(expr, operands[0].items.magnitude()));
  if (expr.op == Op::choose) return {hull(operands[1], operands[2]), changes};
  if (is_flag(expr.op) && compares_lists) return {flag(), changes};
  Extent result = operands[0];
  for (std::size_t index = operands.size() > 1 ? 1 : 0; index < operands.size(); ++index) {
    result =
        compares_lists ? hull(result, operands[index]) : Extent{apply(expr.op, result.items, operands[index].items)};
  }
  // C++ may make the power of two as a step of its own.
  if (is_exact_ && !is_trial_ && (expr.op == Op::shift_left || expr.op == Op::shift_right)) {
    totals_.exact = hull(totals_.exact, apply(Op::shift_left, {1, 1}, operands[1].items));
  }
  return {result, changes};
}

// Nothing for those that read.
std::optional<Extent> Meter::evaluate_library(Library function, const std::vector<Extent>& arguments) {
  if (arguments.empty()) return std::nullopt;
  const Extent& list = arguments[0];
  const Interval up_to_length{0, list.lengths[0].magnitude()};
  if (function == Library::mex) return Extent{up_to_length};
  if (function == Library::pieces_of) return Extent{up_to_length, std::vector(3, up_to_length)};
  if (function == Library::buckets_of) {
    spend(times_ * 2 * steps_to_allocate * up_to_length.high);
    return list.item().listed(up_to_length).listed({1, 2 * up_to_length.high + 1});
  }
  const Interval totals = function == Library::running_sums ? apply(Op::multiply, list.items, up_to_length)
                                                            : apply(Op::bit_xor, list.items, list.items);
  return Extent{hull(totals, {0, 0})}.listed(apply(Op::add, list.lengths[0], {1, 1}));
}

// Terms that the two share cancel.
Interval Meter::distance(const Expr& from, const Expr& to) {
  const bool was_trial = std::exchange(is_trial_, true);
  const bool was_exact = std::exchange(is_exact_, true);
  const Interval outer = std::exchange(ceiling_, {});
  const Interval result = measure(reduce::weighted_sum(make_operation(Op::subtract, {to, from})).expression()).items;
  is_trial_ = was_trial;
  is_exact_ = was_exact;
  ceiling_ = outer;
  return result;
}

Meter::Held Meter::evaluate_call(const Expr& call) {
  const Slot callee = callee_of(call);
  std::vector<Extent> arguments;
  for (const Expr& operand : call.operands) arguments.push_back(measure(operand));
  // A library function may take lists of one depth here and of another there.
  const bool is_library = callee < library_names.size();
  if (!is_trial_ && !is_library) {
    Calls& calls = totals_.calls.try_emplace(callee, Calls{arguments}).first->second;
    for (std::size_t at = 0; at < arguments.size(); ++at)
      calls.arguments[at] = hull(calls.arguments[at], arguments[at]);
    calls.count += times_;
  }
  for (const Statement& function : program_->functions) {
    if (function.target.slot == callee) return {this->call(function, arguments), times_};
  }
  if (is_library) {
    if (std::optional<Extent> result = evaluate_library(static_cast<Library>(callee), arguments)) {
      spend(times_ * (steps_to_allocate + 6 * arguments[0].size()));
      return {std::move(*result), times_};
    }
  }
  spend(times_ * (reads_input(call) ? steps_to_read : steps_to_recurse));
  Extent result = program_->variables[callee].promised.value_or(Extent::unknown(call.shape.depth));
  if (reads_input(call) && call.shape.depth > 0) result.items = {0, 0x10ffff};
  if (is_call_of(call, Library::read_player)) result.items = {0, 1};
  return {result, times_};
}

// What is only walked is never built.
Meter::Walk Meter::walk(const Expr& source) {
  if (is_descending(source)) return walk(source.operands[0]);
  if (is_range(source)) {
    const Interval first = measure(source.operands[0]).items;
    Interval last = measure(source.operands[1]).items;
    if (is_exact_ && !is_trial_) totals_.exact = hull(totals_.exact, apply(Op::add, last, {1, 1}));
    if (source.op == Op::range_below) last = apply(Op::subtract, last, {1, 1});
    const Interval items = meet(Interval{first.low, infinity}, {-infinity, last.high});
    const bool is_plain = first.count() <= 1 || is_costly(source.operands[0]) || is_costly(source.operands[1]);
    const Real span =
        is_plain ? infinity : distance(source.operands[0], source.operands[1]).high + (source.op == Op::range);
    return {{items}, {0, source.operands[0] == source.operands[1] ? 1 : std::clamp<Real>(span, 0, items.count())}};
  }
  if (source.op != Op::comprehension) {
    const Extent list = measure(source);
    return {list.item(), list.lengths[0].is_empty() ? Interval{0, 0} : list.lengths[0]};
  }
  const Real outer = times_;
  Interval count{1, 1};
  for (std::size_t index = 0; index + 1 < source.operands.size(); ++index) {
    const Expr& clause = source.operands[index];
    if (clause.op == Op::filter) measure(clause.operands[0]);
    const Interval rounds = clause.op == Op::filter ? Interval{0, 1} : enter(clause, reads_input(source));
    count = apply(Op::multiply, count, rounds);
  }
  Extent item = measure(source.operands.back());
  times_ = outer;
  return {std::move(item), count};
}

// Multiplies `times_` by the rounds, which it gives.
Interval Meter::enter(const Expr& each, bool reads) {
  auto [item, count] = walk(each.operands[0]);
  if (reads) count.high = std::min(count.high, any_length.high);
  if (reads && inputs_ != Inputs::any && count.high > unlimited_count) {
    count = {0, std::max(std::sqrt(usual_count), usual_count / times_)};
  }
  times_ *= std::max<Real>(1, count.high);
  spend(times_);
  hold(each.binds[0], {std::move(item), times_});
  return count;
}

Extent Meter::evaluate_aggregate(const Expr& expr) {
  const Expr& source = expr.operands.back();
  if (expr.op == Op::contains) measure(expr.operands[0]);
  const bool is_built = source.op == Op::comprehension && expr.op == Op::contains;
  if (is_built) measure(source);
  const auto [item, count] = walk(source);
  if (is_exact_ && !is_trial_) totals_.exact = hull(totals_.exact, item.items);
  spend(times_ * (expr.op == Op::contains && is_range(source) ? 2 : 2 * count.high * item.size()));
  if (expr.op == Op::all && item.items.low > 0) return {{1, 1}};
  if (is_flag(expr.op)) return flag();
  if (expr.op == Op::count) return {{0, count.high}};
  if (expr.op == Op::sum) return {hull({0, 0}, apply(Op::multiply, item.items, count))};
  if (expr.op == Op::list_xor) return {hull({0, 0}, apply(Op::bit_xor, item.items, item.items))};
  if (expr.op != Op::list_min && expr.op != Op::list_max) return Extent::unknown(expr.shape.depth);
  // Of no items it is 0 here, so that it may be worked out before it is needed.
  return count.low > 0 || expr.shape.depth > 0 ? item : Extent{hull(item.items, {0, 0})};
}

Extent Meter::evaluate_list(const Expr& expr) {
  if (is_range(expr) || expr.op == Op::comprehension) {
    const auto [item, count] = walk(expr);
    return item.listed(count);
  }
  std::vector<Extent> operands;
  for (const Expr& operand : expr.operands) operands.push_back(measure(operand));
  if (expr.op == Op::repeat && operands[0].lengths.empty()) std::swap(operands[0], operands[1]);
  const Extent& first = operands[0];
  if (expr.op == Op::list) {
    Extent item = first;
    for (const Extent& operand : operands) item = hull(item, operand);
    return item.listed({static_cast<Real>(operands.size()), static_cast<Real>(operands.size())});
  }
  if (expr.op == Op::name) return {{0, 0x10ffff}, {{1, 200}}};
  if (expr.op == Op::divisors) {
    const Real most = std::max<Real>(1, first.items.high);
    spend(times_ * 20 * std::sqrt(most));
    return {{1, most}, {{1, most_divisors(most)}}};
  }
  if (family_of(expr.op) == lang::Family::expansion) return Extent::unknown(1);
  const Interval length = first.lengths[0];
  if (about(expr.op).compares) spend(times_ * 12 * first.size() * std::log2(2 + length.magnitude()));
  if (expr.op == Op::slice && operands.size() == 3 && std::ranges::none_of(expr.operands, is_costly)) {
    return first.item().listed({0, std::min(length.high, distance(expr.operands[1], expr.operands[2]).high)});
  }
  // clang-format off
  switch (expr.op) {
    case Op::join:    return hull(first, operands[1]).item().listed(apply(Op::add, length, operands[1].lengths[0]));
    case Op::repeat:  return first.item().listed(apply(Op::multiply, length, operands[1].items));
    case Op::sort:
    case Op::reverse: return first;
    case Op::product: return first.item().item().listed(length).listed({0, apply(Op::power, first.lengths[1], length).high});
    default:          break;
  }
  // clang-format on
  if (expr.op != Op::slice && about(expr.op).arrange == nullptr) lang::misplaced(expr.op);
  return first.item().listed({0, length.high});
}

// What one step adds to the total, if it only adds: a number, or a list that is joined on.
std::optional<Extent> Meter::growth_of(const Expr& step, Slot total) {
  if (is_variable(step, total)) return Extent::of(step.shape.depth > 0 ? Value::empty_list() : 0, step.shape.depth);
  if (step.op == Op::choose) {
    const std::optional<Extent> one = growth_of(step.operands[1], total);
    const std::optional<Extent> other = growth_of(step.operands[2], total);
    return one && other ? std::optional(hull(*one, *other)) : std::nullopt;
  }
  if (step.op != Op::add && step.op != Op::join) return std::nullopt;
  if (is_variable(step.operands[0], total)) return measure(step.operands[1]);
  return is_variable(step.operands[1], total) ? std::optional(measure(step.operands[0])) : std::nullopt;
}

Extent Meter::evaluate_fold(const Expr& fold) {
  const Slot slot = fold.binds[0];
  const Expr& step = fold.operands[2];
  const Extent first = measure(fold.operands[0]);
  const Real outer = times_;
  const Real rounds = enter(fold.operands[1], false).high;
  const bool was_trial = std::exchange(is_trial_, true);
  const auto after = [&](const Extent& total) {
    hold(slot, {total, times_});
    return hull(first, measure(step));
  };
  Extent total = first;
  const bool is_followed = rounds <= longest_followed_fold;
  bool is_kept = false;
  for (int round = 0; !is_kept && round < (is_followed ? rounds : fold_trials); ++round) {
    const Extent next = hull(total, after(total));
    is_kept = std::exchange(total, next) == next;
  }
  if (!is_kept && !is_followed) {
    total = after(Extent::unknown(fold.shape.depth));
    if (const std::optional<Extent> growth = growth_of(step, slot)) total = grown(first, *growth, rounds);
  }
  is_trial_ = was_trial;
  after(total);
  times_ = outer;
  return total;
}

Extent Meter::measure(const lang::Type& type) {
  const bool was_trial = std::exchange(is_trial_, true);
  const auto between = [&](const lang::Bounds& bounds, Interval open) {
    return meet(open, {bounds.low ? measure(*bounds.low).items.low : -infinity,
                       bounds.high ? measure(*bounds.high).items.high : infinity});
  };
  Extent extent{between(type.items, type.flavour == lang::Flavour::character ? Interval{0, 0x10ffff} : int64_range)};
  if (!type.choices.empty()) extent.items = Extent::of(Value::list_of(type.choices), 1).items;
  for (const lang::Dimension& dimension : type.dimensions) {
    extent.lengths.push_back(between(dimension.length, any_length));
  }
  is_trial_ = was_trial;
  return extent;
}

}  // namespace backsolve::code
