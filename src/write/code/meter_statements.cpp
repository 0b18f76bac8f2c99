// The meter's statements.
#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/syntax.hpp"
#include "reduce/algebra/linear.hpp"
#include "write/code/meter.hpp"

namespace backsolve::code {
namespace {

constexpr Real usual_rounds = 1e4;  // of a `repeat`
constexpr Real usual_word = 1e5;

constexpr int no_addition = -1;
constexpr int loop_trials = 3;
constexpr int most_blocks = 300'000;  // each level of loops multiplies them by the trials

// How many indices down the statement adds to a number or joins to a list.
int level_of_addition(const Statement& statement) {
  const int level = lang::root_of(statement.target).shape.depth - statement.target.shape.depth;
  const bool adds = statement.op == Op::join || (statement.op == Op::add && level == 0);
  return statement.kind == Kind::update && adds ? level : no_addition;
}

Extent inside(Extent list, int levels) { return levels == 0 ? list : inside(list.item(), levels - 1); }

// The extent of a list after an item that many levels down has taken such a value.
Extent with_item(Extent list, Extent item) {
  const auto levels = static_cast<std::ptrdiff_t>(list.lengths.size() - item.lengths.size());
  item.lengths.insert(item.lengths.begin(), list.lengths.begin(), list.lengths.begin() + levels);
  return hull(std::move(list), item);
}

}  // namespace

Meter::Held Meter::look_up(Slot slot) const {
  if (const auto held = now_.find(slot); held != now_.end()) return held->second;
  const Variable& variable = program_->variables[slot];
  if (variable.constant) return {Extent::of(*variable.constant, variable.shape.depth)};
  return {variable.promised.value_or(Extent::unknown(variable.shape.depth)), times_};
}

void Meter::hold(Slot slot, Held held) {
  const Variable& variable = program_->variables[slot];
  if (variable.promised) held.extent = meet(held.extent, *variable.promised);
  held.extent.items = meet(held.extent.items, is_exact_ ? ceiling_ : int64_range);
  if (!is_trial_) {
    Extent& ever = ever_.try_emplace(slot, held.extent).first->second;
    ever = hull(ever, held.extent);
    if (variable.shape.depth > 0 && variable.storage == Storage::plain) totals_.items = hull(totals_.items, ever.items);
  }
  now_[slot] = std::move(held);
}

void Meter::set(Slot slot, Extent extent) { hold(slot, {std::move(extent), times_}); }

void Meter::spend(Real steps) {
  if (!is_trial_) totals_.steps += steps;
}

void Meter::settle(const Program& program) {
  program_ = &program;
  now_.clear();
  for (const auto& [slot, extent] : ever_) now_[slot] = {extent};
  is_trial_ = is_exact_ = true;
}

void Meter::merge(const Frame& other) {
  for (const auto& [slot, held] : other) {
    Held& own = now_.try_emplace(slot, held).first->second;
    own = {hull(own.extent, held.extent), std::max(own.changes, held.changes)};
  }
}

Extent Meter::call(const Statement& function, const std::vector<Extent>& arguments) {
  const Variable& name = program_->variables[function.target.slot];
  const bool was_exact = std::exchange(is_exact_, name.is_exact);
  std::optional<Extent> outer = std::exchange(given_, std::nullopt);
  const Frame frame = now_;
  for (std::size_t at = 0; at < arguments.size(); ++at) set(function.values[at].slot, arguments[at]);
  run(function.body);
  now_ = frame;
  is_exact_ = was_exact;
  const Extent result = std::exchange(given_, std::move(outer)).value_or(Extent::unknown(name.shape.depth));
  return name.promised ? meet(result, *name.promised) : result;
}

void Meter::run(const Block& block) {
  budget_->check(0);
  if (++blocks_run_ > most_blocks)
    throw Error(Fault::limit, "the loops are nested too deeply to bound their cost", "nest fewer of them");
  const Real outer = times_;
  for (const Statement& statement : block) run(statement);
  times_ = outer;
}

void Meter::run(const Statement& statement) {
  spend(times_ * statement.waits);
  const bool is_run_once =
      statement.kind == Kind::assign || statement.kind == Kind::branch || statement.kind == Kind::loop;
  if (is_run_once && !statement.reading) narrow_indices(statement.values[0]);
  switch (statement.kind) {
    case Kind::assign:
    case Kind::update:
      return run_store(statement);
    case Kind::branch: {
      measure(statement.values[0]);
      Frame other = now_;
      run_assumption(statement.values[0]);
      run(statement.body);
      std::swap(other, now_);
      run_assumption(make(Op::logical_not, {statement.values[0]}));
      run(statement.otherwise);
      return merge(other);
    }
    case Kind::loop:
    case Kind::repeat:
      return run_loop(statement);
    case Kind::print:
    case Kind::write:
      for (const Expr& value : statement.values) spend(times_ * steps_to_print * measure(value).size());
      return;
    case Kind::give:
      for (const Expr& value : statement.values) {
        const Extent extent = measure(value);
        given_ = hull(extent, given_.value_or(extent));
      }
      return;
    case Kind::table:
    case Kind::function:
      return run_declaration(statement);
    case Kind::assume:
      return run_assumption(statement.values[0]);
    case Kind::call:
      measure(statement.values[0]);
      return;
    case Kind::leave:
    case Kind::comment:
      return;
  }
}

// Lowers the size of a test, or else the number of tests for the rest of the block.
void Meter::share_total(const lang::Reading& reading, Extent& extent) {
  if (inputs_ == Inputs::any) return;
  const bool is_word = reading.type.flavour == lang::Flavour::character && !extent.lengths.empty();
  if (is_word && extent.lengths.back().high >= any_length.high) extent.lengths.back().high = usual_word;
  if (!reading.total) return;
  const Real total = measure(*reading.total).items.high;
  Interval& size = extent.lengths.empty() ? extent.items : extent.lengths[0];
  if (size.low < 0) return;
  size.high =
      std::min(size.high, inputs_ == Inputs::most_tests ? std::max(size.low, std::ceil(total / times_)) : total);
  if (inputs_ == Inputs::largest_tests) times_ = std::min(times_, std::ceil(total / std::max<Real>(1, size.high)));
}

void Meter::run_store(const Statement& statement) {
  const Slot slot = lang::root_of(statement.target).slot;
  const Expr& source = statement.values[0];
  if (program_->variables[slot].storage == Storage::heap) {
    measure(source);
    return;
  }
  if (statement.reading) {
    const bool was_trial = std::exchange(is_trial_, true);
    Extent extent = meet(measure(statement.reading->type), measure(source));
    share_total(*statement.reading, extent);
    is_trial_ = was_trial;
    spend(times_ * extent.size() * (source.shape.flavour == lang::Flavour::character ? 10 : 80));
    if (!is_trial_) totals_.longest_list = std::max(totals_.longest_list, extent.size());
    return set(slot, std::move(extent));
  }
  const Expr* appended = appended_item(statement);
  Held value = appended != nullptr ? Held{measure(*appended).listed({1, 1})} : evaluate(source);
  if (source.shape.depth > 0) spend(times_ * 4 * value.extent.size());
  if (level_of_addition(statement) != no_addition && is_trial_) {
    Extent& added =
        added_.try_emplace(slot, Extent::of(source.shape.depth > 0 ? Value::empty_list() : 0, source.shape.depth))
            .first->second;
    if (added.lengths.size() == value.extent.lengths.size()) added = grown(added, value.extent, times_);
  }
  if (statement.kind == Kind::update) {
    const Extent old = measure(statement.target);
    spend(times_);
    value = {statement.op == Op::join ? grown(old, value.extent, 1)
                                      : Extent{apply(statement.op, old.items, value.extent.items)},
             times_};
  }
  if (statement.target.op == Op::variable) return hold(slot, std::move(value));
  measure(statement.target);
  // A table changes too seldom to keep its rows inside the loops that read them.
  const Held list = look_up(slot);
  const bool is_table = program_->variables[slot].storage != Storage::plain;
  hold(slot, {with_item(list.extent, value.extent), is_table ? list.changes : times_});
}

// Bounds what the body changes, at the start of any round. What only grows is bounded by the rounds. For the rest,
// trial rounds look for values that a round keeps, and the last starts from any values at all.
std::map<Slot, Extent> Meter::find_invariant(const Block& body, Real rounds) {
  std::map<Slot, int> changed;  // with the level at which it only grows, if there is one
  std::map<Slot, Extent> bounds;
  for_each_statement(body, [&](const Statement& it) {
    const Slot slot = lang::root_of(it.target).slot;
    if (!is_store(it) || !now_.contains(slot)) return;
    if (program_->variables[slot].storage != Storage::plain) return;
    int& level = changed.try_emplace(slot, level_of_addition(it)).first->second;
    if (level != level_of_addition(it)) level = no_addition;
    bounds[slot] = now_[slot].extent;
  });
  const Frame entry = now_;
  const Real outer = std::exchange(times_, 1);
  const bool was_trial = std::exchange(is_trial_, true);
  std::map<Slot, Extent> outer_added = std::move(added_);
  bool is_kept = changed.empty();
  for (int trial = 1; trial <= loop_trials && !is_kept; ++trial) {
    added_.clear();
    for (const auto& [slot, level] : changed) {
      const bool is_open = trial == loop_trials || level != no_addition;
      set(slot, is_open ? Extent::unknown(program_->variables[slot].shape.depth) : bounds[slot]);
    }
    run(body);
    is_kept = true;
    for (const auto& [slot, level] : changed) {
      const Extent& start = entry.at(slot).extent;
      const Extent next = level == no_addition ? hull(start, now_.at(slot).extent)
                                               : with_item(start, grown(inside(start, level), added_.at(slot), rounds));
      is_kept &= level != no_addition || hull(next, bounds[slot]) == bounds[slot];
      bounds[slot] = hull(next, bounds[slot]);
    }
    now_ = entry;
  }
  added_ = std::move(outer_added);
  is_trial_ = was_trial;
  times_ = outer;
  return bounds;
}

void Meter::run_loop(const Statement& statement) {
  const Real outer = times_;
  const Expr& head = statement.values[0];
  const Real repeats = statement.most > 0 ? statement.most : inputs_ == Inputs::any ? any_length.high : usual_rounds;
  const Real rounds = statement.kind == Kind::loop ? enter(head, reads_input(statement.body)).high : repeats;
  times_ = outer * std::max<Real>(1, rounds);
  for (const auto& [slot, extent] : find_invariant(statement.body, rounds)) set(slot, extent);
  if (statement.kind == Kind::repeat) measure(head);
  // The body may not run at all.
  const Frame top = now_;
  run(statement.body);
  times_ = outer;
  merge(top);
}

void Meter::run_declaration(const Statement& statement) {
  const Variable& variable = program_->variables[statement.target.slot];
  if (statement.kind == Kind::function) {
    std::vector<Extent> arguments;
    for (const Expr& parameter : statement.values) arguments.push_back(look_up(parameter.slot).extent);
    const Real outer = std::exchange(times_, times_ * statement.most);
    call(statement, arguments);
    times_ = outer;
    return;
  }
  if (variable.storage == Storage::numbering || variable.storage == Storage::heap) return;
  Extent extent{variable.promised.value().items};
  for (std::size_t at = 0; at + 1 < statement.values.size(); ++at) {
    extent.lengths.push_back({0, measure(statement.values[at]).items.high});
  }
  const Real rows = extent.size() / std::max<Real>(1, extent.lengths.back().high);
  const Real bytes = extent.size() * (variable.storage == Storage::byte_table ? 1 : 8) + rows * bytes_a_row;
  spend(times_ * bytes);
  if (!is_trial_) totals_.table_bytes += bytes;
  set(statement.target.slot, std::move(extent));
}

// A variable that is sure to be used as an index is inside the list, or else the rules are at fault.
void Meter::narrow_indices(const Expr& expr) {
  for (const Expr& operand : sure_operands(expr)) narrow_indices(operand);
  if (expr.op != Op::index || expr.operands[0].op != Op::variable || expr.operands[1].op != Op::variable) return;
  const auto index = now_.find(expr.operands[1].slot);
  if (index == now_.end()) return;
  Interval& range = index->second.extent.items;
  range = meet(range, {0, look_up(expr.operands[0].slot).extent.lengths[0].high - 1});
}

void Meter::run_assumption(const Expr& condition) {
  const bool was_trial = std::exchange(is_trial_, true);
  for (const Expr* conjunct : formula::conjuncts(condition)) {
    const Op op = conjunct->op;
    if (!is_comparison(op) || op == Op::not_equal || conjunct->operands[0].shape.depth > 0) continue;
    // The sum is at least 0, or else exactly 0.
    const bool is_upper = op == Op::less || op == Op::less_equal;
    const Expr slack = make_operation(Op::subtract, {conjunct->operands[is_upper], conjunct->operands[!is_upper]});
    const reduce::WeightedSum sum = reduce::weighted_sum(slack);
    const Real least = op == Op::less || op == Op::greater ? 1 : 0;
    for (std::size_t at = 0; at < sum.terms.size(); ++at) {
      const auto& [weight, subject] = sum.terms[at];
      if (subject.op != Op::variable || !now_.contains(subject.slot) || (weight != 1 && weight != -1)) continue;
      Interval term{least, op == Op::equal ? 0 : infinity};
      for (std::size_t other = 0; other <= sum.terms.size(); ++other) {
        const auto [times, rest] = other < sum.terms.size() ? sum.terms[other] : std::pair(sum.constant, number(1));
        const auto factor = static_cast<Real>(times);
        if (other != at) term = apply(Op::subtract, term, apply(Op::multiply, {factor, factor}, measure(rest).items));
      }
      // Beyond 64 bits the ends are not exact.
      if (term.low < int64_range.low) term.low = -infinity;
      if (term.high > int64_range.high) term.high = infinity;
      Interval& range = now_[subject.slot].extent.items;
      range = meet(range, weight > 0 ? term : apply(Op::negate, term, term));
    }
  }
  is_trial_ = was_trial;
}

}  // namespace backsolve::code
