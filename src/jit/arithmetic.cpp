// The builder's integer operations, and the constants and identities that they fold.
#include "base/arithmetic.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "jit/builder.hpp"
#include "jit/typing.hpp"

namespace backsolve::jit {
namespace {

using Bits = std::uint64_t;

bool fold(const Operand& left, const Operand& right) { return left.is_constant() && right.is_constant(); }

Int as_signed(const Operand& constant) { return constant.type().bits == 1 ? -constant.number() : constant.number(); }

Bits as_unsigned(const Operand& constant) {
  const unsigned bits = constant.type().bits;
  return static_cast<Bits>(constant.number()) & (bits >= 64 ? ~Bits{0} : (Bits{1} << bits) - 1);
}

bool is_all_ones(const Operand& operand) { return operand.is_constant() && as_signed(operand) == -1; }

// A constant of the operand's function, or a plain number if the operand is one.
Operand constant_beside(const Operand& operand, MachineType type, Int number) {
  return operand.builder() != nullptr ? operand.builder()->constant(type, number) : Operand(number);
}
Operand like(const Operand& operand, Bits number) {
  return constant_beside(operand, operand.type(), static_cast<Int>(number));
}
Operand truth(const Operand& operand, bool holds) {
  return constant_beside(operand, operand.type().with_bits(1), holds ? 1 : 0);
}

Operand binary(std::string_view name, MachineType result, const Operand& left, const Operand& right) {
  Builder& code = builder_of({left});
  return code.instruction(result, fmt::format("{} {}, {}", name, with_type(left), code.spell(right)));
}
Operand binary(std::string_view name, const Operand& left, const Operand& right) {
  return binary(name, left.type(), left, right);
}
Operand compare(std::string_view name, const Operand& left, const Operand& right) {
  return binary(fmt::format("icmp {}", name), left.type().with_bits(1), left, right);
}

Operand intrinsic(std::string_view name, const std::vector<Operand>& arguments) {
  const MachineType type = arguments[0].type();
  return builder_of({arguments[0]}).intrinsic(fmt::format("llvm.{}.{}", name, suffix_of(type)), type, arguments);
}

// For intrinsics whose last argument says whether an edge case is poison.
Operand total_intrinsic(std::string_view name, const Operand& operand) {
  return intrinsic(name, {operand, builder_of({operand}).constant(i1, 0)});
}

// Unifies the operands of an operation that commutes, and puts a constant on the right.
void order(Operand& left, Operand& right) {
  unify(left, right);
  if (left.is_constant()) std::swap(left, right);
}

bool shift_folds(const Operand& left, const Operand& right) {
  return fold(left, right) && as_unsigned(right) < left.type().bits;
}

bool is_power_of_two(const Operand& operand) {
  return operand.is_constant() && operand.number() > 0 && std::has_single_bit(as_unsigned(operand));
}

CheckedOperand checked(std::string_view name, const Operand& left, const Operand& right) {
  Builder& code = builder_of({left});
  const MachineType type = left.type();
  const std::string pair = fmt::format("{{{}, {}}}", spell(type), spell(type.with_bits(1)));
  const Operand both = code.instruction(type, fmt::format("call {} @llvm.{}.with.overflow.{}({}, {})", pair, name,
                                                          suffix_of(type), with_type(left), with_type(right)));
  return {code.instruction(type, fmt::format("extractvalue {} {}, 0", pair, code.spell(both))),
          code.instruction(type.with_bits(1), fmt::format("extractvalue {} {}, 1", pair, code.spell(both)))};
}

CheckedOperand checked_constant(const Operand& operand, Wide exact) {
  const Operand result = like(operand, static_cast<Bits>(exact));
  return {result, truth(operand, as_signed(result) != exact)};
}

Operand extremum(std::string_view name, Operand (*beats)(Operand, Operand), Operand left, Operand right) {
  unify(left, right);
  return fold(left, right) ? select(beats(left, right), left, right) : intrinsic(name, {left, right});
}

Operand greater(Operand left, Operand right) { return less(right, left); }
Operand above(Operand left, Operand right) { return below(right, left); }

Operand convert(const Operand& operand, unsigned bits, bool is_signed) {
  const MachineType type = operand.type().with_bits(bits);
  if (operand.builder() == nullptr || type == operand.type()) return operand;
  if (operand.is_constant()) {
    return constant_beside(operand, type, is_signed ? as_signed(operand) : static_cast<Int>(as_unsigned(operand)));
  }
  const std::string_view name = bits < operand.type().bits ? "trunc" : is_signed ? "sext" : "zext";
  return operand.builder()->instruction(type, fmt::format("{} {} to {}", name, with_type(operand), spell(type)));
}

}  // namespace

Operand operator+(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) + as_unsigned(right));
  return right.is(0) ? left : binary("add", left, right);
}

Operand operator-(Operand left, Operand right) {
  unify(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) - as_unsigned(right));
  if (same(left, right)) return like(left, 0);
  return right.is(0) ? left : binary("sub", left, right);
}

Operand operator*(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) * as_unsigned(right));
  if (right.is(0)) return right;
  return right.is(1) ? left : binary("mul", left, right);
}

Operand operator&(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) & as_unsigned(right));
  if (right.is(0) || same(left, right)) return right;
  return is_all_ones(right) ? left : binary("and", left, right);
}

Operand operator|(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) | as_unsigned(right));
  if (is_all_ones(right) || same(left, right)) return right;
  return right.is(0) ? left : binary("or", left, right);
}

Operand operator^(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return like(left, as_unsigned(left) ^ as_unsigned(right));
  return right.is(0) ? left : binary("xor", left, right);
}

Operand operator<<(Operand left, Operand right) {
  unify(left, right);
  if (shift_folds(left, right)) return like(left, as_unsigned(left) << as_unsigned(right));
  return right.is(0) || left.is(0) ? left : binary("shl", left, right);
}

Operand operator-(Operand operand) { return Operand(0) - operand; }
Operand operator~(Operand operand) { return operand ^ -1; }

Operand shift_right(Operand left, Operand right) {
  unify(left, right);
  if (shift_folds(left, right)) return like(left, as_unsigned(left) >> as_unsigned(right));
  return right.is(0) || left.is(0) ? left : binary("lshr", left, right);
}

Operand shift_right_signed(Operand left, Operand right) {
  unify(left, right);
  if (shift_folds(left, right)) return like(left, static_cast<Bits>(as_signed(left) >> as_unsigned(right)));
  return right.is(0) || left.is(0) ? left : binary("ashr", left, right);
}

Operand floor_divide(Operand dividend, Operand divisor) {
  unify(dividend, divisor);
  if (divisor.is(-1)) return -dividend;
  if (fold(dividend, divisor) && !divisor.is(0)) {
    return like(dividend, static_cast<Bits>(backsolve::floor_divide(as_signed(dividend), as_signed(divisor))));
  }
  if (is_power_of_two(divisor)) return shift_right_signed(dividend, std::countr_zero(as_unsigned(divisor)));
  const unsigned bits = dividend.type().bits;
  if (divisor.is_constant() && divisor.number() > 0) {
    const Operand sign = shift_right_signed(dividend, bits - 1);
    return divide_unsigned(dividend ^ sign, divisor) ^ sign;
  }
  const Operand quotient = binary("sdiv", dividend, divisor);
  const Operand remainder = binary("srem", dividend, divisor);
  return quotient - resize(not_equal(remainder, 0) & less(remainder ^ divisor, 0), bits);
}

Operand floor_modulo(Operand dividend, Operand divisor) {
  unify(dividend, divisor);
  if (is_power_of_two(divisor)) return dividend & (divisor - 1);
  if (divisor.is_constant()) return dividend - floor_divide(dividend, divisor) * divisor;
  const Operand remainder = binary("srem", dividend, divisor);
  return select(not_equal(remainder, 0) & less(remainder ^ divisor, 0), remainder + divisor, remainder);
}

Operand divide_unsigned(Operand dividend, Operand divisor) {
  unify(dividend, divisor);
  if (fold(dividend, divisor) && !divisor.is(0)) return like(dividend, as_unsigned(dividend) / as_unsigned(divisor));
  if (is_power_of_two(divisor)) return shift_right(dividend, std::countr_zero(as_unsigned(divisor)));
  return binary("udiv", dividend, divisor);
}

Operand modulo_unsigned(Operand dividend, Operand divisor) {
  unify(dividend, divisor);
  if (fold(dividend, divisor) && !divisor.is(0)) return like(dividend, as_unsigned(dividend) % as_unsigned(divisor));
  return is_power_of_two(divisor) ? dividend & (divisor - 1) : binary("urem", dividend, divisor);
}

CheckedOperand checked_add(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return checked_constant(left, Wide{as_signed(left)} + as_signed(right));
  return right.is(0) ? CheckedOperand{left, truth(left, false)} : checked("sadd", left, right);
}

CheckedOperand checked_subtract(Operand left, Operand right) {
  unify(left, right);
  if (fold(left, right)) return checked_constant(left, Wide{as_signed(left)} - as_signed(right));
  return right.is(0) ? CheckedOperand{left, truth(left, false)} : checked("ssub", left, right);
}

CheckedOperand checked_multiply(Operand left, Operand right) {
  order(left, right);
  if (fold(left, right)) return checked_constant(left, Wide{as_signed(left)} * as_signed(right));
  return right.is(0) || right.is(1) ? CheckedOperand{left * right, truth(left, false)} : checked("smul", left, right);
}

Operand equal(Operand left, Operand right) {
  order(left, right);
  if (left.is_constant() || same(left, right)) return truth(left, same(left, right));
  return compare("eq", left, right);
}

Operand not_equal(Operand left, Operand right) {
  order(left, right);
  if (left.is_constant() || same(left, right)) return truth(left, !same(left, right));
  return left.type().bits == 1 ? left ^ right : compare("ne", left, right);
}

Operand less(Operand left, Operand right) {
  unify(left, right);
  return fold(left, right) ? truth(left, as_signed(left) < as_signed(right)) : compare("slt", left, right);
}

Operand less_equal(Operand left, Operand right) {
  unify(left, right);
  return fold(left, right) ? truth(left, as_signed(left) <= as_signed(right)) : compare("sle", left, right);
}

Operand below(Operand left, Operand right) {
  unify(left, right);
  return fold(left, right) ? truth(left, as_unsigned(left) < as_unsigned(right)) : compare("ult", left, right);
}

Operand select(Operand condition, Operand then, Operand otherwise) {
  if (condition.builder() == nullptr) {
    unify(then, otherwise);
    return condition.is(0) ? otherwise : then;
  }
  Builder& code = *condition.builder();
  if (condition.type().bits != 1) misuse("a condition that is no i1");
  unify(then, otherwise);
  MachineType type = then.type();
  if (condition.type().is_vector()) type.lanes = condition.type().lanes;
  if (condition.is_constant()) return conform(code, condition.is(0) ? otherwise : then, type);
  then = conform(code, then, type);
  otherwise = conform(code, otherwise, type);
  if (same(then, otherwise)) return then;
  return code.instruction(
      type, fmt::format("select {}, {}, {}", with_type(condition), with_type(then), with_type(otherwise)));
}

Operand min(Operand left, Operand right) { return extremum("smin", less, left, right); }
Operand max(Operand left, Operand right) { return extremum("smax", greater, left, right); }
Operand max_unsigned(Operand left, Operand right) { return extremum("umax", above, left, right); }

Operand abs(Operand operand) {
  return operand.is_constant() ? max(operand, -operand) : total_intrinsic("abs", operand);
}

Operand popcount(Operand operand) {
  if (operand.is_constant()) return like(operand, static_cast<Bits>(std::popcount(as_unsigned(operand))));
  return intrinsic("ctpop", {operand});
}

Operand leading_zeros(Operand operand) {
  if (operand.is_constant())
    return like(operand, operand.type().bits - static_cast<Bits>(std::bit_width(as_unsigned(operand))));
  return total_intrinsic("ctlz", operand);
}

Operand funnel_right(Operand high, Operand low, Operand amount) {
  unify(high, low);
  unify(high, amount);
  unify(high, low);
  return amount.is(0) ? low : intrinsic("fshr", {high, low, amount});
}

Operand extract_bits(Operand word, std::uint64_t mask) {
  const int runs = std::popcount(mask & ~(mask << 1));
  if (!word.is_constant() && word.type() == i64 && runs > 1 && word.builder()->module().processor().fast_bit_gather) {
    return word.builder()->intrinsic("llvm.x86.bmi.pext.64", i64, {word, static_cast<Int>(mask)});
  }
  Operand result = like(word, 0);
  for (Int packed = 0; mask != 0;) {
    const Int start = std::countr_zero(mask);
    const Bits run = mask & ~(mask + (Bits{1} << start));
    result = result | shift_right(word & static_cast<Int>(run), start - packed);
    packed += std::popcount(run);
    mask &= ~run;
  }
  return result;
}

Operand resize(Operand operand, unsigned bits) { return convert(operand, bits, false); }
Operand resize_signed(Operand operand, unsigned bits) { return convert(operand, bits, true); }

Operand reinterpret(Operand operand, MachineType type) {
  const MachineType from = operand.type();
  Builder& code = builder_of({operand});
  if (from == type) return operand;
  if (from.bits * from.lanes != type.bits * type.lanes) misuse("a reinterpretation changes the size");
  if (operand.is(0) || is_all_ones(operand)) return code.constant(type, as_signed(operand));
  const std::string_view name = from.is_pointer ? "ptrtoint" : type.is_pointer ? "inttoptr" : "bitcast";
  return code.instruction(type, fmt::format("{} {} to {}", name, with_type(operand), spell(type)));
}

}  // namespace backsolve::jit
