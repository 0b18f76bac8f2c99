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

// No function throws: a failure sets `error`.
struct Plugin {
  Toolchain (*toolchain)();
  // Gives the names of the exported functions and an object file, as bytes that may go to another process.
  std::string (*translate)(const std::string& text, OptimisationLevel level, std::string& error);
  std::shared_ptr<Library> (*link)(const std::string& translated, std::string& error);
};

}  // namespace backsolve::jit

// The number in the name changes with this header, so that a module left over from another release is passed by.
extern "C" [[gnu::visibility("default")]] const backsolve::jit::Plugin* backsolve_jit_plugin_3();
