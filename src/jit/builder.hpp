// Writes LLVM IR as text, with types checked and constants folded as it goes. Misuse throws Fault::system.
//
//   Module module;
//   Builder& code = module.define("total", i64, {pointer, i64});
//   const Variable sum = code.variable(code.constant(i64, 0));
//   code.for_range(code.constant(i64, 0), code.argument(1), 1,
//                  [&](Operand index) { sum.set(sum.get() + load(i64, code.argument(0), index)); });
//   code.leave(sum.get());
//   const Code compiled = compile(module.text(), Effort::quick);
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backsolve/value.hpp"
#include "jit/jit.hpp"

namespace backsolve::jit {

// An integer of up to 64 bits, a vector of them, a pointer or nothing. Integers have no sign: operations do.
struct Type {
  std::uint16_t bits = 0;  // of one lane
  std::uint16_t lanes = 1;
  bool is_pointer = false;

  constexpr bool is_vector() const { return lanes > 1; }
  constexpr Type with_bits(unsigned width) const { return {static_cast<std::uint16_t>(width), lanes}; }
  constexpr Type with_lanes(unsigned count) const { return {bits, static_cast<std::uint16_t>(count)}; }
  constexpr Type lane() const { return with_lanes(1); }
  friend bool operator==(const Type&, const Type&) = default;
};

inline constexpr Type nothing{0};
inline constexpr Type i1{1};
inline constexpr Type i8{8};
inline constexpr Type i16{16};
inline constexpr Type i32{32};
inline constexpr Type i64{64};
inline constexpr Type pointer{64, 1, true};

class Builder;

// A register or a constant. It may be used wherever the place that made it has surely been passed.
//
// A plain number converts to an operand that takes the type of whatever it is combined with, so `x + 1` works for any
// `x`. A scalar that meets a vector is copied to every lane. Otherwise widths must agree.
class Operand {
 public:
  Operand() = default;
  Operand(Int number) : number_(number) {}

  Type type() const { return type_; }
  Builder* builder() const { return builder_; }      // null for a plain number
  bool is_constant() const { return is_constant_; }  // the same number in every lane
  Int number() const { return number_; }             // of a constant: sign-extended, but an i1 is 0 or 1
  bool is(Int number) const { return is_constant_ && number_ == number; }
  friend bool same(const Operand& left, const Operand& right);  // known to be equal without running

 private:
  friend class Builder;
  Builder* builder_ = nullptr;
  Int number_ = 0;  // or the number of the register
  Type type_ = i64;
  bool is_constant_ = true;
};

// Arithmetic wraps round. A shift must be by less than the width.
Operand operator+(Operand left, Operand right);
Operand operator-(Operand left, Operand right);
Operand operator*(Operand left, Operand right);
Operand operator&(Operand left, Operand right);
Operand operator|(Operand left, Operand right);
Operand operator^(Operand left, Operand right);
Operand operator<<(Operand left, Operand right);
Operand operator-(Operand operand);
Operand operator~(Operand operand);                       // also the `not` of an i1
Operand shift_right(Operand left, Operand right);         // brings in zeros
Operand shift_right_signed(Operand left, Operand right);  // brings in the sign

// The divisor is never 0, and never -1 under the least number: either would stop the process.
Operand floor_divide(Operand dividend, Operand divisor);  // as the rules language does
Operand floor_modulo(Operand dividend, Operand divisor);
Operand divide_unsigned(Operand dividend, Operand divisor);
Operand modulo_unsigned(Operand dividend, Operand divisor);

struct Checked {
  Operand result;
  Operand overflowed;  // signed
};
Checked checked_add(Operand left, Operand right);
Checked checked_subtract(Operand left, Operand right);
Checked checked_multiply(Operand left, Operand right);

// These give an i1 for each lane. `below` is unsigned, and the others are signed.
Operand equal(Operand left, Operand right);
Operand not_equal(Operand left, Operand right);
Operand less(Operand left, Operand right);
Operand less_equal(Operand left, Operand right);
Operand below(Operand left, Operand right);
Operand select(Operand condition, Operand then, Operand otherwise);  // of two plain numbers, an i64

Operand min(Operand left, Operand right);
Operand max(Operand left, Operand right);
Operand max_unsigned(Operand left, Operand right);
Operand abs(Operand operand);
Operand popcount(Operand operand);
Operand leading_zeros(Operand operand);  // of 0, the width
// In each lane, shifts `high:low` by `amount` modulo the width, and keeps the low half.
Operand funnel_right(Operand high, Operand low, Operand amount);
// `pext` on an i64, or a shift for each run of the mask where the processor lacks it.
Operand extract_bits(Operand word, std::uint64_t mask);

// To lanes of another width, wider or narrower.
Operand resize(Operand operand, unsigned bits);  // fills with zeros
Operand resize_signed(Operand operand, unsigned bits);
// The same bits as another type: 64 lanes of i1 as an i64, lane 0 lowest, or a pointer as an i64.
Operand reinterpret(Operand operand, Type type);

Operand splat(Operand scalar, unsigned lanes);
Operand get_lane(Operand vector, Operand index);
Operand set_lane(Operand vector, Operand index, Operand scalar);
enum class Fold : std::uint8_t { min, min_unsigned };
Operand reduce(Fold fold, Operand vector);

// An index is signed and counts lanes of the type: `load(i64.with_lanes(4), row, 1)` reads words 1 to 4.
// Nothing need be aligned.
Operand advance(Operand address, Type type, Operand index);
Operand load(Type type, Operand address, Operand index = 0);
Operand load_fixed(Type type, Operand address, Operand index = 0);  // memory that never changes while the code runs
void store(Operand value, Operand address, Operand index = 0);
Operand gather(Type lane, Operand address, Operand indices);

// A local that can be assigned. It costs no more than a register.
class Variable {
 public:
  Variable() = default;
  Type type() const { return type_; }
  Operand get() const;
  void set(Operand value) const;

 private:
  friend class Builder;
  Operand address_;
  Type type_;
};

// A place to jump to, for `break`, `continue` and other early ways out.
struct Target {
  std::uint32_t block = 0;
};

enum class Odds : std::uint8_t { even, rarely, mostly };

class Module;

// Writes one function. What is written after a jump or `leave`, and before the next `place`, is never run.
class Builder {
 public:
  using Body = std::function<void()>;

  Module& module() const { return module_; }
  Operand argument(std::size_t index);
  Operand constant(Type type, Int number);
  Operand constants(Type lane, const std::vector<Int>& lanes);  // a vector
  Operand address(const void* memory);                          // of the host's memory, which outlives the code
  Operand table(Type item, const std::vector<Int>& items);      // the address of a constant array that the code owns
  Operand scratch(Type item, std::size_t count);                // the address of an array on the stack
  Variable variable(Type type);
  Variable variable(Operand initial);

  // A constant condition writes only the side that it takes.
  void when(Operand condition, const Body& then, const Body& otherwise = {}, Odds odds = Odds::even);
  void while_loop(const std::function<Operand()>& condition, const Body& body);
  // From `begin` up to but not including `end`, signed; downwards if `step` is negative.
  void for_range(Operand begin, Operand end, Int step, const std::function<void(Operand)>& body);

  Target target();
  void place(Target target);  // once for each target; the code before it runs on into it
  void jump(Target target);
  void jump_if(Operand condition, Target target, Odds odds = Odds::even);
  void leave();
  void leave(Operand result);

  // A host function must not throw. Its arguments and result are pointers, i32 or i64; a plain number is an i64.
  template <typename Signature>
  Operand call(Signature* host_function, Type result, const std::vector<Operand>& arguments) {
    return call_at(address(reinterpret_cast<const void*>(host_function)), result, arguments);
  }
  Operand call_at(Operand function, Type result, const std::vector<Operand>& arguments);

  // For what this file lacks: an instruction with the names from `spell`, or a call such as "llvm.uadd.sat.i64".
  Operand instruction(Type result, std::string_view text);
  Operand intrinsic(const std::string& name, Type result, const std::vector<Operand>& arguments);
  std::string spell(Operand operand) const;  // without its type

 private:
  friend class Module;
  Builder(Module& module, std::string heading, Type result, std::vector<Type> parameters);
  Operand fresh(Type type);
  Operand write_call(Type result, const std::string& callee, const std::vector<Operand>& arguments);
  void end_block(std::string_view text);
  void append_to(std::string& text) const;

  Module& module_;
  std::string heading_;
  Type result_;
  std::vector<Type> parameters_;
  std::string entry_;  // stack slots and addresses, which every block may use
  std::string body_;
  Int registers_ = 0;
  std::uint32_t blocks_ = 0;
  std::size_t size_ = 0;  // in instructions
  bool block_is_open_ = true;
};

std::string spell(Type type);

enum class Pointers : std::uint8_t {
  may_overlap,
  disjoint,  // what is written through one parameter is never touched by any other way while the function runs
};

class Module {
 public:
  explicit Module(Host processor = host()) : host_(processor) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // Several functions may be open at once.
  Builder& define(const std::string& name, Type result, std::vector<Type> parameters,
                  Pointers pointers = Pointers::may_overlap);

  const Host& processor() const { return host_; }
  std::size_t size() const;  // instructions so far
  std::string text() const;

 private:
  friend class Builder;
  Host host_;
  std::vector<std::unique_ptr<Builder>> functions_;
  std::vector<std::string> tables_;
};

}  // namespace backsolve::jit
