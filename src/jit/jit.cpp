#include "jit/jit.hpp"

#include <fmt/core.h>

#include "backsolve/error.hpp"
#include "base/plugins.hpp"
#include "jit/plugin.hpp"

namespace backsolve::jit {
namespace {

constexpr const char* module_name = "libbacksolve_jit.so";

const Plugin& plugin() {
  static const Plugin* const loaded = reinterpret_cast<decltype(&backsolve_jit_plugin_2)>(
      load_plugin(module_name, "backsolve_jit_plugin_2", "install llvm-19-dev and build backsolve again"))();
  return *loaded;
}

}  // namespace

Host host() {
  Host processor;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) processor.vector_bits = 256;
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) processor.vector_bits = 512;
  // These two families have the instruction, but run it in microcode.
  processor.fast_bit_gather =
      __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
#endif
  return processor;
}

bool available() {
  static const bool found = find_plugin(module_name).has_value();
  return found;
}

Toolchain toolchain() { return plugin().toolchain(); }

void* Code::address_of(const std::string& name) const {
  if (const auto* library = static_cast<const Library*>(library_.get())) {
    if (const auto found = library->functions.find(name); found != library->functions.end()) return found->second;
  }
  throw Error(Fault::system, fmt::format("the generated code has no function `{}`", name));
}

Code compile(const std::string& text, Effort effort) {
  std::string error;
  Code code;
  code.library_ = plugin().compile(text, effort, error);
  if (!code.library_) {
    throw Error(Fault::system, fmt::format("LLVM refused the generated code: {}", error),
                "this is a fault in backsolve; `--engine interpreter` does without generated code");
  }
  return code;
}

}  // namespace backsolve::jit
