#include "jit/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ir/evaluator.hpp"
#include "jit/typing.hpp"

namespace backsolve::jit {
namespace {

using ir::Op;

Int call_apply(Int op, Int left, Int right) { return ir::apply(static_cast<Op>(op), left, right); }
Int call_overflows(Int op, Int left, Int right) { return ir::overflows(static_cast<Op>(op), left, right) ? 1 : 0; }

template <typename Item>
void append_items(const std::vector<const Value*>& lists, std::byte* out) {
  for (const Value* list : lists) {
    for (std::size_t index = 0; index < list->size(); ++index, out += sizeof(Item)) {
      const auto item = static_cast<Item>(list->int_at(index));
      std::memcpy(out, &item, sizeof item);
    }
  }
}

// Adds a level for `lists`, and gives how many items they hold.
std::size_t add_level(const std::vector<const Value*>& lists, FlatTable& flat) {
  std::vector<Int>& starts = flat.starts.emplace_back(1, 0);
  bool even = true;
  for (const Value* list : lists) {
    starts.push_back(starts.back() + static_cast<Int>(list->size()));
    even = even && list->size() == lists[0]->size();
  }
  starts.push_back(starts.back());
  flat.strides.push_back(even ? std::optional(starts[1]) : std::nullopt);
  return static_cast<std::size_t>(starts.back());
}

}  // namespace

unsigned bits_for(ir::Interval range) {
  for (const unsigned bits : {8U, 16U, 32U}) {
    const Int half = Int{1} << (bits - 1);
    if (range.within({-half, half - 1})) return bits;
  }
  return 64;
}

const FlatTable& Tables::flat(const ir::Terms& terms, std::size_t table) {
  if (const auto found = tables_.find(table); found != tables_.end()) return found->second;
  const ir::ConstantTable& source = terms.tables()[table];
  FlatTable flat;
  flat.item = i8.with_bits(bits_for(source.range));
  std::vector<const Value*> lists{&source.items};
  std::size_t count = add_level(lists, flat);
  while (std::any_of(lists.begin(), lists.end(),
                     [](const Value* list) { return list->size() > 0 && list->holds_lists(); })) {
    reservation_.resize(reservation_.bytes() + count * sizeof(Int));
    std::vector<const Value*> inner;
    for (const Value* list : lists) {
      for (std::size_t index = 0; index < list->size(); ++index) inner.push_back(&list->list_at(index));
    }
    lists = std::move(inner);
    count = add_level(lists, flat);
  }
  const std::size_t bytes = (count + 1) * flat.item.bits / 8;
  reservation_.resize(reservation_.bytes() + bytes);
  flat.items.resize(bytes);
  if (flat.item == i8) append_items<std::int8_t>(lists, flat.items.data());
  if (flat.item == i16) append_items<std::int16_t>(lists, flat.items.data());
  if (flat.item == i32) append_items<std::int32_t>(lists, flat.items.data());
  if (flat.item == i64) append_items<std::int64_t>(lists, flat.items.data());
  return tables_.emplace(table, std::move(flat)).first->second;
}

Emitter::Emitter(Builder& code, const ir::Terms& terms, Tables& tables, Hook hook)
    : code_(code), terms_(terms), tables_(tables), hook_(std::move(hook)) {}

Emitter::Scope::~Scope() {
  for (auto& history = emitter_.history_; history.size() > mark_; history.pop_back()) {
    emitter_.entries_[ir::index_of(history.back().first)] = history.back().second;
  }
}

const Emitter::Entry& Emitter::entry(ir::Term term) {
  entries_.resize(terms_.size());
  return entries_[ir::index_of(term)];
}

void Emitter::remember(ir::Term term, Entry value) {
  history_.emplace_back(term, entry(term));
  entries_[ir::index_of(term)] = value;
}

void Emitter::bind(ir::Term term, Operand operand) {
  if (entry(term).operand) {
    // A term's operands come before it, so nothing earlier can depend on this one.
    for (std::size_t index = ir::index_of(term); index < entries_.size(); ++index) {
      if (entries_[index].operand && !entries_[index].bound) remember(static_cast<ir::Term>(index), {});
    }
  }
  remember(term, {conform(code_, operand, operand.type()), true});
}

Operand Emitter::natural(ir::Term term) {
  struct Visit {
    ir::Term term;
    bool operands_are_written;
  };
  if (entry(term).operand) return *entry(term).operand;
  for (std::vector<Visit> pending{{term, false}}; !pending.empty();) {
    const Visit visit = pending.back();
    pending.pop_back();
    if (entry(visit.term).operand) continue;
    const ir::Node node = terms_[visit.term];
    const std::optional<Operand> result = visit.operands_are_written ? write(node)
                                          : hook_                    ? hook_(visit.term)
                                                                     : std::nullopt;
    if (result) {
      remember(visit.term, {conform(code_, *result, result->type()), false});
      continue;
    }
    pending.push_back({visit.term, true});
    for (const ir::Term input : node.inputs()) pending.push_back({input, false});
  }
  return *entry(term).operand;
}

Operand Emitter::integer(ir::Term term, unsigned bits) {
  const Operand operand = natural(term);
  return operand.type().bits == 1 ? resize(operand, bits) : resize_signed(operand, bits);
}

Operand Emitter::condition(ir::Term term) { return not_equal(natural(term), 0); }

// The loop ends on reaching `high`, which may be the greatest number.
void Emitter::for_each(const ir::Binder& binder, const Builder::Body& body, BranchHint repeats) {
  const Operand low = integer(binder.low);
  const Operand high = integer(binder.high);
  code_.when(less_equal(low, high), [&] {
    const Scope scope(*this);
    const LocalVariable next = code_.variable(low);
    const JumpTarget again = code_.target();
    code_.place(again);
    const Operand value = next.get();
    bind(binder.variable, value);
    body();
    next.set(value + 1);
    code_.jump_if(not_equal(value, high), again, repeats);
  });
}

unsigned Emitter::lanes_of(const ir::Node& node) {
  unsigned lanes = 1;
  for (const ir::Term input : node.inputs()) lanes = std::max<unsigned>(lanes, natural(input).type().lanes);
  return lanes;
}

Operand Emitter::write(const ir::Node& node) {
  // The low bits of a sum or product need only the low bits of its operands. Other operations need them whole.
  const unsigned narrow = lanes_of(node) > 1 ? bits_for(node.range) : 64;
  unsigned wide = narrow;
  for (const ir::Term input : node.inputs()) wide = std::max(wide, bits_for(terms_.range(input)));
  const auto at = [&](std::size_t index, unsigned bits) { return integer(node.operands[index], bits); };
  const auto holds = [&](std::size_t index) { return condition(node.operands[index]); };
  const auto is_flag = [&](std::size_t index) { return natural(node.operands[index]).type().bits == 1; };

  // clang-format off
  switch (node.op) {
    case Op::number: return code_.constant(i64, node.number);
    case Op::variable:
      misuse(fmt::format("`{}` is read but not bound", terms_.variables()[static_cast<std::size_t>(node.number)].name));
    case Op::add: return at(0, narrow) + at(1, narrow);
    case Op::subtract: return at(0, narrow) - at(1, narrow);
    case Op::multiply: return at(0, narrow) * at(1, narrow);
    case Op::bit_and: return at(0, narrow) & at(1, narrow);
    case Op::bit_or: return at(0, narrow) | at(1, narrow);
    case Op::bit_xor: return at(0, narrow) ^ at(1, narrow);
    case Op::divide: case Op::modulo: return write_division(node, wide);
    case Op::shift_left: case Op::shift_right: return write_shift(node, wide);
    case Op::equal: return is_flag(0) && is_flag(1) ? ~(holds(0) ^ holds(1)) : equal(at(0, wide), at(1, wide));
    case Op::less_equal: return less_equal(at(0, wide), at(1, wide));
    case Op::logical_not: return ~holds(0);
    case Op::logical_and: return holds(0) & holds(1);
    case Op::logical_or: return holds(0) | holds(1);
    case Op::choose:
      if (is_flag(1) && is_flag(2)) return select(holds(0), holds(1), holds(2));
      return select(holds(0), at(1, narrow), at(2, narrow));
    case Op::min: return min(at(0, wide), at(1, wide));
    case Op::max: return max(at(0, wide), at(1, wide));
    case Op::abs: return abs(at(0, wide));
    case Op::popcount: return popcount(max(at(0, wide), 0));
    case Op::bit_length: return Int{wide} - leading_zeros(max(at(0, wide), 0));
    case Op::load: case Op::length: return write_look_up(node);
    case Op::overflows: return write_overflow(node);
    default: break;
  }
  // clang-format on
  return write_call(node, call_apply, static_cast<Int>(node.op));
}

Operand Emitter::write_division(const ir::Node& node, unsigned bits) {
  const bool divides = node.op == Op::divide;
  const Operand dividend = integer(node.operands[0], bits);
  const Operand divisor = integer(node.operands[1], bits);
  const ir::Interval range = terms_.range(node.operands[1]);
  if (terms_.range(node.operands[0]).low >= 0 && range.low >= 1) {
    const Operand safe = max_unsigned(divisor, 1);
    return divides ? divide_unsigned(dividend, safe) : modulo_unsigned(dividend, safe);
  }
  // Both 0 and -1 can trap, and for both the quotient is the product.
  const Operand traps = below(divisor + 1, 2);
  const Operand safe = select(traps, 1, divisor);
  return divides ? select(traps, dividend * divisor, floor_divide(dividend, safe)) : floor_modulo(dividend, safe);
}

Operand Emitter::write_shift(const ir::Node& node, unsigned bits) {
  const bool in_range = terms_.range(node.operands[1]).within({0, Int{bits} - 1});
  if (!in_range) bits = 64;
  const Operand number = integer(node.operands[0], bits);
  const Operand amount = integer(node.operands[1], bits);
  const Operand safe = amount & (bits - 1);
  const Operand shifted = node.op == Op::shift_left ? number << safe : shift_right_signed(number, safe);
  return in_range ? shifted : select(below(amount, 64), shifted, 0);
}

Operand Emitter::write_overflow(const ir::Node& node) {
  const Operand left = integer(node.operands[0]);
  const Operand right = integer(node.operands[1]);
  switch (static_cast<Op>(node.number)) {
    case Op::add:
      return checked_add(left, right).overflowed;
    case Op::subtract:
      return checked_subtract(left, right).overflowed;
    case Op::multiply:
      return checked_multiply(left, right).overflowed;
    default:
      return not_equal(write_call(node, call_overflows, node.number), 0);
  }
}

// `place` is the number of a list within its level, or at last of an integer. It is 0 wherever an index was outside.
Operand Emitter::write_look_up(const ir::Node& node) {
  const FlatTable& table = tables_.flat(terms_, static_cast<std::size_t>(node.number));
  const std::size_t levels = node.arity + (node.op == Op::length ? 1U : 0U);
  if (levels > table.starts.size()) return code_.constant(i64, 0);  // every list above that depth is empty
  Operand place = code_.constant(i64, 0);
  Operand inside = code_.constant(i1, 1);
  for (std::size_t level = 0; level < levels; ++level) {
    const std::optional<Int> stride = table.strides[level];
    const Operand starts = code_.address(table.starts[level].data());
    const Operand begin = stride ? place * *stride : gather(i64, starts, place);
    const Operand length = stride ? Operand(*stride) : gather(i64, starts, place + 1) - begin;
    if (level == node.arity) return select(inside, length, 0);
    const Operand index = integer(node.operands[level]);
    inside = inside & below(index, length);
    place = select(inside, begin + index, 0);
  }
  const Operand item = gather(table.item, code_.address(table.items.data()), place);
  return select(inside, item.type().is_vector() ? item : resize_signed(item, 64), 0);
}

Operand Emitter::write_call(const ir::Node& node, Int (*function)(Int, Int, Int), Int op) {
  const unsigned lanes = lanes_of(node);
  const Operand left = integer(node.operands[0]);
  const Operand right = node.arity > 1 ? integer(node.operands[1]) : Operand(0);
  Operand result = code_.constant(i64.with_lanes(lanes), 0);
  for (Int lane = 0; lane < lanes; ++lane) {
    result = set_lane(result, lane, code_.call(function, i64, {op, get_lane(left, lane), get_lane(right, lane)}));
  }
  return result;
}

}  // namespace backsolve::jit
