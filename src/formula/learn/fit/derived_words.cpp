#include "formula/learn/fit/derived_words.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "eval/primes.hpp"

namespace backsolve::learn {
namespace {

// It only prints as a call of the prelude, and has no value until `as_printed` has parsed it.
lang::Expr call_by_name(std::string_view name, const lang::Expr& argument, lang::Shape shape) {
  const lang::Expr fault = make_operation(Op::index, lang::make_list({}), 0);
  return {.op = Op::let, .shape = shape, .operands = {argument, fault}, .binds = {1U << 25}, .callee = name};
}

Int least_factor_of(Number number, Int /*variant*/) {
  for (Number factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return factor;
  }
  return number;
}

Int count_prime_factors(Number number, Int /*variant*/) {
  return number < 2 ? 0 : 1 + count_prime_factors(number / static_cast<Number>(least_factor_of(number, 0)), 0);
}

Int first_digit(Number number, Int base) {
  return number < base ? number : first_digit(static_cast<Number>(number / base), base);
}

// `min(n / base ** i for i in 0..last if base ** i <= n)`.
lang::Expr first_digit_tree(const lang::Expr& number, Int base) {
  Int last = 0;
  while (checked_power(base, last + 1)) ++last;
  const auto power = [&](const lang::Expr& it) { return make_operation(Op::power, {lang::make_number(base), it}); };
  const auto digits = [&](const lang::Expr& it) { return make_operation(Op::divide, {number, power(it)}); };
  const auto is_inside = [&](const lang::Expr& it) { return make_operation(Op::less_equal, {power(it), number}); };
  const lang::Expr places = make_operation(Op::range, lang::make_number(0), last);
  return make_operation(Op::list_min, {make_comprehension(places, digits, is_inside)});
}

}  // namespace

constexpr DerivedWord least_factor{
    .cost = 9, .least = 2, .value = least_factor_of, .tree = [](const lang::Expr& number, Int) {
      return make_operation(Op::index, make_operation(Op::divisors, {number}), 1);
    }};

constexpr DerivedWord divisor_count{
    .cost = 9,
    .least = 1,
    .value = [](Number number, Int) { return static_cast<Int>(divisors_of(number).size()); },
    .tree = [](const lang::Expr& number,
               Int) { return make_operation(Op::len, {make_operation(Op::divisors, {number})}); }};

constexpr DerivedWord prime_factor_count{
    .cost = 6, .least = 1, .value = count_prime_factors, .tree = [](const lang::Expr& number, Int) {
      return make_operation(Op::len, {call_by_name("prime_factors", number, {.depth = 1})});
    }};

constexpr DerivedWord prime_count{
    .cost = 3,
    .value = [](Number number, Int) { return eval::count_sieved_primes(std::min<Int>(number, eval::last_sieved)); },
    .tree = [](const lang::Expr& number, Int) { return call_by_name("prime_count", number, {}); }};

constexpr DerivedWord leading_digit{.cost = 12, .least = 1, .value = first_digit, .tree = first_digit_tree};

}  // namespace backsolve::learn
