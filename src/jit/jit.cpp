#include "jit/jit.hpp"

#include <fmt/core.h>

#include <mutex>
#include <shared_mutex>

#include "backsolve/error.hpp"
#include "base/plugins.hpp"
#include "base/worker.hpp"
#include "jit/plugin.hpp"

namespace backsolve::jit {
namespace {

constexpr const char* module_name = "libbacksolve_jit.so";

// LLVM cannot be interrupted. A text this short takes it a tenth of a second and a few megabytes, and needs no worker.
constexpr std::size_t most_bytes_in_process = 64 << 10;
constexpr Worker::Options llvm_worker{.name = "the compiler", .own_bytes = 8 << 20, .grace_seconds = 0.5};

// A longer compilation is not begun in a slice of steps that it would outlast.
constexpr double longest_spared_seconds = 1;

double seconds_a_byte(OptimisationLevel level) {
  return level == OptimisationLevel::least ? 7e-8 : level == OptimisationLevel::quick ? 2e-7 : 6e-7;
}

// Shared by the threads that are inside LLVM. A fork waits for them, or the worker would inherit their locks.
std::shared_mutex inside_llvm;

const Plugin& plugin() {
  static const Plugin* const loaded = reinterpret_cast<decltype(&backsolve_jit_plugin_3)>(
      load_plugin(module_name, "backsolve_jit_plugin_3", "install llvm-19-dev and build backsolve again"))();
  return *loaded;
}

std::string translate(const std::string& text, OptimisationLevel level, const Budget& budget, std::string& error) {
  const Plugin& llvm = plugin();
  if (text.size() <= most_bytes_in_process) {
    const std::shared_lock lock(inside_llvm);
    return llvm.translate(text, level, error);
  }
  const double seconds = static_cast<double>(text.size()) * seconds_a_byte(level);
  if (seconds > longest_spared_seconds && steps_in(seconds).count > budget.steps_left())
    budget.check(budget.steps_left() + 1);
  std::unique_lock lock(inside_llvm);
  Worker worker(llvm_worker, [&](const std::string& /*request*/) {
    const std::string translated = llvm.translate(text, level, error);
    return error.empty() ? "+" + translated : "!" + error;
  });
  lock.unlock();
  const std::string reply = worker.ask({}, budget).value_or("!its process died");
  if (reply.starts_with('!')) error = reply.substr(1);
  return reply.substr(1);
}

}  // namespace

HostProcessor host() {
  HostProcessor processor;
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

Toolchain toolchain() {
  const std::shared_lock lock(inside_llvm);
  return plugin().toolchain();
}

void* Code::address_of(const std::string& name) const {
  if (const auto* library = static_cast<const Library*>(library_.get())) {
    if (const auto found = library->functions.find(name); found != library->functions.end()) return found->second;
  }
  throw Error(Fault::system, fmt::format("the generated code has no function `{}`", name));
}

Code compile(const std::string& text, OptimisationLevel level, const Budget& budget) {
  std::string error;
  Code code;
  if (const std::string translated = translate(text, level, budget, error); error.empty()) {
    const std::shared_lock lock(inside_llvm);
    code.library_ = plugin().link(translated, error);
  }
  if (!code.library_) {
    throw Error(Fault::system, fmt::format("LLVM refused the generated code: {}", error),
                "this is a fault in backsolve; `--engine interpreter` does without generated code");
  }
  return code;
}

}  // namespace backsolve::jit
