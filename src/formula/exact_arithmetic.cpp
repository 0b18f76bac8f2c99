#include "formula/exact_arithmetic.hpp"

#include <algorithm>

#include "formula/exact.hpp"

namespace backsolve::formula::exact {
namespace {

using lang::Op;
using Big = const mpz_class&;

mpz_class floor_quotient(Big left, Big right) {
  mpz_class result;
  mpz_fdiv_q(result.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
  return result;
}

mpz_class wide_least_fibonacci(mpz_class number) {
  mpz_class lower = 1;
  mpz_class term = 1;
  for (; term < number; swap(lower, term)) lower += term;
  for (; number > 0 && number != term; swap(lower, term)) {
    if (term < number) number -= term;
    term -= lower;
  }
  return number;
}

// Counts them two at a time, so a long number takes few steps.
mpz_class wide_digit_count(Big number, Big base) {
  if (number < base) return number < 1 ? 0 : 1;
  const mpz_class lower = 2 * wide_digit_count(number, base * base) - 1;
  mpz_class power;
  mpz_pow_ui(power.get_mpz_t(), base.get_mpz_t(), lower.get_ui());
  return lower + (number >= power ? 1 : 0);
}

struct WideValue {
  Op op;
  mpz_class (*value)(Big, Big);
};

// Inside their domains, with an operand or a result beyond 64 bits.
constexpr WideValue wide_values[] = {
    {Op::add, [](Big a, Big b) -> mpz_class { return a + b; }},
    {Op::subtract, [](Big a, Big b) -> mpz_class { return a - b; }},
    {Op::multiply, [](Big a, Big b) -> mpz_class { return a * b; }},
    {Op::negate, [](Big a, Big) -> mpz_class { return -a; }},
    {Op::divide, floor_quotient},
    {Op::modulo, [](Big a, Big b) -> mpz_class { return a - floor_quotient(a, b) * b; }},
    {Op::complement, [](Big a, Big) -> mpz_class { return ~a; }},
    {Op::bit_and, [](Big a, Big b) -> mpz_class { return a & b; }},
    {Op::bit_or, [](Big a, Big b) -> mpz_class { return a | b; }},
    {Op::bit_xor, [](Big a, Big b) -> mpz_class { return a ^ b; }},
    {Op::shift_left, [](Big a, Big b) -> mpz_class { return a << b.get_ui(); }},
    {Op::shift_right, [](Big a, Big b) -> mpz_class { return a >> b.get_ui(); }},
    {Op::logical_not, [](Big a, Big) -> mpz_class { return a == 0 ? 1 : 0; }},
    {Op::abs, [](Big a, Big) -> mpz_class { return abs(a); }},
    {Op::gcd, [](Big a, Big b) -> mpz_class { return gcd(a, b); }},
    {Op::isqrt, [](Big a, Big) -> mpz_class { return sqrt(a); }},
    {Op::popcount, [](Big a, Big) -> mpz_class { return mpz_popcount(a.get_mpz_t()); }},
    {Op::bit_length, [](Big a, Big) -> mpz_class { return mpz_sizeinbase(a.get_mpz_t(), 2); }},
    {Op::digit_count, wide_digit_count},
    {Op::least_fibonacci, [](Big a, Big) -> mpz_class { return wide_least_fibonacci(a); }},
    {Op::is_prime, [](Big a, Big) -> mpz_class { return a > 0 && mpz_probab_prime_p(a.get_mpz_t(), 50) != 0 ? 1 : 0; }},
};

constexpr const WideValue* find_wide(Op op) { return std::ranges::find(wide_values, op, &WideValue::op); }

static_assert(lang::knows_all([](Op op) { return is_numeric(op) && op != Op::power; },
                              [](Op op) { return find_wide(op) != std::end(wide_values); }),
              "an operator on integers needs its value beyond 64 bits");

}  // namespace

Datum Datum::of(const mpz_class& number) {
  if (number.fits_slong_p()) return number.get_si();
  demand(mpz_sizeinbase(number.get_mpz_t(), 2) <= most_exact_bits);
  Datum datum;
  datum.wide = std::make_shared<const mpz_class>(number);
  return datum;
}

Datum datum_of(const Value& value) {
  if (!value.is_list()) return value.number();
  Data items;
  const std::size_t size = value.size();
  items.reserve(size);
  if (value.holds_lists()) {
    for (std::size_t index = 0; index < size; ++index) items.push_back(datum_of(value.list_at(index)));
  } else {
    for (std::size_t index = 0; index < size; ++index) items.emplace_back(value.int_at(index));
  }
  return Datum(std::move(items));
}

Value value_of(const Datum& datum) {
  if (!datum.items) return datum.fitting();
  Value list = Value::empty_list();
  for (const Datum& item : *datum.items) list.push_back(value_of(item));
  return list;
}

std::size_t index_below(const Datum& index, std::size_t bound) {
  demand(index.fitting() >= 0 && static_cast<std::size_t>(index.narrow) < bound);
  return static_cast<std::size_t>(index.narrow);
}

int compare(const Datum& left, const Datum& right) {
  if (left.wide || right.wide) return cmp(left.widened(), right.widened());
  if (!left.items) return (left.narrow > right.narrow) - (left.narrow < right.narrow);
  const Data& lefts = *left.items;
  const Data& rights = *right.items;
  for (std::size_t index = 0; index < std::min(lefts.size(), rights.size()); ++index) {
    if (const int order = compare(lefts[index], rights[index])) return order;
  }
  return (lefts.size() > rights.size()) - (lefts.size() < rights.size());
}

Datum apply(Op op, const Datum& left, const Datum& right) {
  Int result = 0;
  if (!left.wide && !right.wide && !left.items && apply_checked(op, left.narrow, right.narrow, result)) return result;
  if (op == Op::min || op == Op::max) return precedes(left, right) == (op == Op::min) ? left : right;
  if (is_comparison(op) && apply_checked(op, compare(left, right), 0, result)) return result;
  const Datum& last = about(op).arity == 1 ? left : right;
  const Int nearest = !last.wide ? last.narrow : *last.wide < 0 ? INT64_MIN : INT64_MAX;
  demand(about(op).domain.contains(nearest));
  return Datum::of(find_wide(op)->value(left.widened(), right.widened()));
}

Datum power(const Datum& base, const Datum& exponent, std::size_t most_bits) {
  Int narrow = 0;
  if (!base.wide && !exponent.wide && apply_checked(Op::power, base.narrow, exponent.narrow, narrow)) return narrow;
  mpz_class result = base.widened();
  const std::size_t times = index_below(exponent, most_bits / mpz_sizeinbase(result.get_mpz_t(), 2) + 1);
  mpz_pow_ui(result.get_mpz_t(), result.get_mpz_t(), times);
  return Datum::of(result);
}

}  // namespace backsolve::formula::exact
