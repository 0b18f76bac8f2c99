// What the module that holds LLVM offers. The module and the program are built together, so C++ types may cross.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "jit/jit.hpp"

namespace backsolve::jit {

// Owns machine code.
struct Library {
  virtual ~Library() = default;

  std::map<std::string, void*> functions;  // the exported ones
};

// Neither function throws: a failure gives null and sets `error`.
struct Plugin {
  Toolchain (*toolchain)();
  std::shared_ptr<Library> (*compile)(const std::string& text, Effort effort, std::string& error);
};

}  // namespace backsolve::jit

// The number in the name changes with this header, so that a module left over from another release is passed by.
extern "C" [[gnu::visibility("default")]] const backsolve::jit::Plugin* backsolve_jit_plugin_2();
