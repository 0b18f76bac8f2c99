// The integer operators and their faults.
#include <fmt/core.h>

#include <limits>

#include "base/arithmetic.hpp"
#include "eval/machine.hpp"

namespace backsolve::eval {
namespace {

using lang::Op;

[[noreturn]] void overflow(Int left, std::string_view symbol, Int right, lang::Span span) {
  fail(span, fmt::format("{} {} {} does not fit in 64 bits", left, symbol, right));
}

Int apply_rare(Op op, Int left, Int right, lang::Span span) {
  if (op == Op::power) {
    if (right < 0) fail(span, fmt::format("the exponent {} is negative", right));
    const std::optional<Int> power = checked_power(left, right);
    if (!power) overflow(left, "**", right, span);
    return *power;
  }
  if (right < 0 || right > 63) fail(span, fmt::format("a shift by {} is outside 0..63", right));
  if (op == Op::shift_right) return left >> right;
  const Int shifted = left << right;
  if (shifted >> right != left) overflow(left, "<<", right, span);
  return shifted;
}

}  // namespace

void fail(lang::Span span, const std::string& message, const std::string& help) {
  if (span.source == nullptr) throw Error(Fault::rules, message, help);
  throw Error(Fault::rules, lang::place_of(span), message, help);
}

Int apply(Op op, Int left, Int right, lang::Span span) {
  Int result = 0;
  switch (op) {
    case Op::add:
      if (__builtin_add_overflow(left, right, &result)) overflow(left, "+", right, span);
      return result;
    case Op::subtract:
      if (__builtin_sub_overflow(left, right, &result)) overflow(left, "-", right, span);
      return result;
    case Op::multiply:
      if (__builtin_mul_overflow(left, right, &result)) overflow(left, "*", right, span);
      return result;
    case Op::divide:
    case Op::modulo:
      if (right == 0) fail(span, "division by zero", "guard it with `if`, or with an ending that comes first");
      if (((left | right) >> 32) == 0) {  // many processors divide 32 bits several times as fast
        const auto dividend = static_cast<std::uint32_t>(left);
        const auto divisor = static_cast<std::uint32_t>(right);
        return op == Op::divide ? dividend / divisor : dividend % divisor;
      }
      if (op == Op::modulo) return floor_modulo(left, right);
      if (right == -1 && left == std::numeric_limits<Int>::min()) overflow(left, "/", right, span);
      return floor_divide(left, right);
    case Op::bit_and:
      return left & right;
    case Op::bit_or:
      return left | right;
    case Op::bit_xor:
      return left ^ right;
    default:
      return apply_rare(op, left, right, span);
  }
}

std::size_t checked_index(Int index, std::size_t size, lang::Span span) {
  if (static_cast<std::size_t>(index) < size) return static_cast<std::size_t>(index);
  fail(span, fmt::format("index {} is outside a list of {}", index, size),
       index < 0 ? "indices count from 0; the last item of `a` is `a[len(a) - 1]`"
                 : "indices run from 0 to the length less one; guard it with `if`");
}

void require_length(const Value& list, std::size_t names, lang::Span span) {
  if (list.size() != names) {
    fail(span, fmt::format("a list of {} cannot be unpacked into {} names", list.size(), names));
  }
}

}  // namespace backsolve::eval
