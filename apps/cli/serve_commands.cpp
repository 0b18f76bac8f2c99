// serve.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>

#include "backsolve/system.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "server/server.hpp"

namespace backsolve::cli {
namespace {

// A file that only its owner can read, and that sends a browser on to an address. Every user can read a command line,
// so the browser is given this file and never the token.
class RedirectFile {
 public:
  explicit RedirectFile(const std::string& address) {
    const std::string page = R"(<!doctype html><meta http-equiv="refresh" content="0;url=)" + address +
                             R"("><a href=")" + address + "\">Open the explorer</a>\n";
    for (const char* folder :
         std::array<const char*, 3>{std::getenv("XDG_RUNTIME_DIR"), std::getenv("TMPDIR"), "/tmp"}) {
      if (folder == nullptr || *folder != '/') continue;
      std::string path = std::string(folder) + "/backsolve-XXXXXX.html";
      const int file = mkostemps(path.data(), sizeof ".html" - 1, O_CLOEXEC);
      if (file < 0) continue;
      const bool is_whole = write(file, page.data(), page.size()) == std::ssize(page);
      close(file);
      if (is_whole) {
        path_ = std::move(path);
        return;
      }
      unlink(path.c_str());
    }
  }
  RedirectFile(const RedirectFile&) = delete;
  RedirectFile& operator=(const RedirectFile&) = delete;
  ~RedirectFile() {
    if (!path_.empty()) unlink(path_.c_str());
  }

  const std::string& path() const { return path_; }  // empty if no folder would take it

 private:
  std::string path_;
};

server::Token token_to_require() {
  constexpr const char* variable = "BACKSOLVE_TOKEN";
  const char* chosen = std::getenv(variable);
  return chosen != nullptr && *chosen != 0 ? server::Token::chosen(chosen, variable) : server::Token::random();
}

decltype(&server::backsolve_serve) load_server() {
  for (const char* path : {"$ORIGIN/libbacksolve_server.so", "$ORIGIN/../lib/backsolve/libbacksolve_server.so"}) {
    if (void* module = dlopen(path, RTLD_NOW)) {
      return reinterpret_cast<decltype(&server::backsolve_serve)>(dlsym(module, "backsolve_serve"));
    }
  }
  throw Error(Fault::system, std::string("cannot load the explorer: ") + dlerror(), "install backsolve again");
}

int serve_explorer(const Invocation& invocation) {
  if (invocation.words.size() > 1) throw Error(Fault::usage, "`serve` takes at most a game", "set values on the page");
  server::Settings settings{.token = token_to_require(),
                            .port = invocation.integer("--port", 0, 65535),
                            .limits = invocation.options().limits};
  if (!invocation.words.empty()) settings.opening = invocation.game();
  stop_gently_on_signals();  // so that the file is removed
  std::optional<RedirectFile> redirect;
  load_server()(settings, [&](const std::string& address) {
    print("The explorer is at " + address + "\nCtrl-C stops it.\n");
    if (invocation.has("--no-open")) return;
    // Where no browser opens, the printed address has to do.
    if (const std::string& path = redirect.emplace(address).path(); !path.empty()) open_on_desktop(path);
  });
  return code_of(Exit::done);
}

}  // namespace

std::vector<Command> serve_commands() {
  return {{"serve",
           "[GAME]",
           "the explorer in a browser: edit the rules, see the map, find the formula, play",
           {"backsolve serve", "backsolve serve wythoff --port 8000 --no-open"},
           {{"--port", "N", "by default 7453, or any if that is taken; 0 for any"},
            {"--no-open", "", "print the address, and start no browser"},
            {"--threads", "N", "for each request; by default, every core"},
            {"--memory", "SIZE", "for all requests together; by default 2G"},
            {"--timeout", "SECONDS", "for each request; by default 60"}},
           serve_explorer,
           Jobs::many}};
}

}  // namespace backsolve::cli
