#include "cli/help.hpp"

#include <fmt/core.h>

#include "backsolve/version.hpp"

namespace backsolve::cli {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "backsolve solves two-player games from their rules, and proves who wins in closed form.\n\n"
      "usage: backsolve COMMAND GAME [name=value ...] [options]\n\n"
      "GAME is a rule file, or a name from the catalogue. A value is an expression: n=1e9, piles=[3,4,5], turn=Bob.\n\n"
      "commands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text +
         "\nexamples:\n"
         "  backsolve formula stones\n"
         "  backsolve solve nim piles=[3,4,5]\n"
         "  backsolve table wythoff a=0..12 b=0..20\n\n"
         "`backsolve COMMAND --help` shows a command's options and examples. `backsolve --version` shows the "
         "version.\n";
}

std::string help_for(const Command& command) {
  std::string text = fmt::format("backsolve {}: {}\n\nusage: backsolve {} {} [options]\n\nexamples:\n", command.name,
                                 command.summary, command.name, command.arguments);
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  text += "\noptions:\n";
  for (const Flag& flag : command.flags) {
    text += fmt::format("  {:<22}{}\n", flag.name + " " + flag.placeholder, flag.help);
  }
  return text;
}

std::string version() {
  const Versions found = versions();
  return fmt::format("backsolve {}\n{}\n{}\n", found.backsolve,
                     found.llvm.value_or("no LLVM: rules are not compiled, so large jobs are slower"), found.prover);
}

}  // namespace backsolve::cli
