// Where the bytes of an input come from: a text, a file or standard input.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "backsolve/contest.hpp"

namespace backsolve {

ContestInput ContestInput::from_text(std::string text, std::string name) {
  return {std::move(name), [text = std::move(text), at = std::size_t{0}](char* buffer, std::size_t size) mutable {
            const std::size_t count = text.copy(buffer, size, at);
            at += count;
            return count;
          }};
}

ContestInput ContestInput::from_file(const std::string& path) {
  const std::string name = path == "-" ? "stdin" : path;
  const auto failure = [name] {
    if (errno == EINTR) return Error(Fault::cancelled, "stopped on request, while waiting for input");
    return Error(Fault::usage, fmt::format("cannot read `{}`: {}", name, std::generic_category().message(errno)),
                 "check the path");
  };
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw failure();
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
  return {name, [descriptor, closer, failure](char* buffer, std::size_t size) {
            const ssize_t count = ::read(descriptor, buffer, size);
            if (count < 0) throw failure();
            return static_cast<std::size_t>(count);
          }};
}

}  // namespace backsolve
