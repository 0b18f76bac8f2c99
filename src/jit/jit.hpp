// Turns LLVM IR text into machine code for the processor at hand. LLVM is loaded by the first job that needs it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/budget.hpp"

namespace backsolve::jit {

struct HostProcessor {
  unsigned vector_bits = 128;    // of the widest integer vectors: 128, 256 or 512
  bool fast_bit_gather = false;  // `pext` takes a cycle or so
};

// Neither of these loads LLVM.
HostProcessor host();
bool available();

// What the first compilation in a process costs before any code is compiled, for estimates and reservations.
inline constexpr double load_seconds = 0.012;
inline constexpr std::uint64_t load_bytes = 30'000'000;

struct Toolchain {
  std::string llvm_version;
  std::string processor;
};

// Loads LLVM.
Toolchain toolchain();

// Each level costs two or three times the one before it.
enum class OptimisationLevel : std::uint8_t {
  least,  // variables become registers, and instructions are chosen in one pass
  quick,  // also common terms and dead code: enough for code that its writer has already shaped
  full,   // also algebra, hoisting out of loops and redundant loads
};

// Machine code, freed with its last copy. Any thread may run it.
class Code {
 public:
  Code() = default;

  // An exported function, as in `function<std::int64_t(const std::uint64_t*)>("count")`.
  template <typename Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  friend Code compile(const std::string& text, OptimisationLevel level, const Budget& budget);
  void* address_of(const std::string& name) const;

  std::shared_ptr<void> library_;
};

// Any number of threads may compile at once. Throws as the budget does, though a slice spares a short compilation,
// whose code serves later ones, and a long one is not begun in a slice that it would outlast. Throws Fault::system if
// LLVM is missing or the text is ill-formed.
Code compile(const std::string& text, OptimisationLevel level, const Budget& budget);

}  // namespace backsolve::jit
