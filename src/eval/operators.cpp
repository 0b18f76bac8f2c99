// The integer operators and their faults.
#include <fmt/core.h>

#include "eval/machine.hpp"

namespace backsolve::eval {
namespace {

using lang::Op;

Error fault_at(lang::Span span, const std::string& message, const std::string& help = {}) {
  if (span.source == nullptr) return {Fault::rules, message, help};
  return {Fault::rules, lang::place_of(span), message, help};
}

[[noreturn, gnu::noinline]] void refuse(Op op, Int left, Int right, lang::Span span) {
  const lang::Operator& row = about(op);
  require_domain(op, row.arity == 1 ? left : right, span);
  if (op == Op::negate || op == Op::abs) refuse(Op::subtract, 0, left, span);
  const std::string result = op == Op::gcd ? "the greatest common divisor"
                             : is_call(op) ? fmt::format("this `{}`", row.name)
                                           : fmt::format("{} {} {}", left, row.name, right);
  throw fault_at(span, result + " does not fit in 64 bits").caused_by(Error::Cause::overflow);
}

}  // namespace

void fail(lang::Span span, const std::string& message, const std::string& help) { throw fault_at(span, message, help); }

void require_domain(Op op, Int last, lang::Span span) {
  const lang::OperandDomain& domain = about(op).domain;
  if (domain.contains(last)) return;
  if (domain.is_divisor) fail(span, "division by zero", "guard it with `if`, or with an ending that comes first");
  if (op == Op::power) fail(span, fmt::format("the exponent {} is negative", last));
  if (!is_call(op)) fail(span, fmt::format("a shift by {} is outside 0..63", last));
  const bool is_low = domain.low && last < *domain.low;
  fail(span, fmt::format("`{}` needs {} or {}, and was given {}", about(op).name, is_low ? *domain.low : *domain.high,
                         is_low ? "more" : "less", last));
}

Int apply(Op op, Int left, Int right, lang::Span span) {
  Int result = 0;
  if (!apply_checked(op, left, right, result)) refuse(op, left, right, span);
  return result;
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
