// Runs other programs, never through a shell, and leaves none of them behind.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backsolve/workbench.hpp"
#include "base/budget.hpp"

namespace backsolve::workbench {

// A new folder, removed with what it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path_of(std::string_view name) const;
  std::string write(std::string_view name, std::string_view bytes) const;  // gives the file's path

 private:
  std::string path_;
};

// A child in a process group of its own. The whole group is killed when this goes.
class Process {
 public:
  // Reads `input_file`, or without one what `send` gives it. Throws Fault::usage if it cannot be started.
  Process(const std::vector<std::string>& command, const std::string& input_file, Budget& budget);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void send(std::string_view text) { unsent_ += text; }
  void close_input() { closes_input_ = true; }

  // Each waits for at most `seconds`, and for at most `most_bytes` of output; `mishap` says why if it gives up.
  bool finish(double seconds, std::size_t most_bytes);
  std::optional<std::string> read_line(double seconds, std::size_t most_bytes);

  // Nothing unless it has ended by itself, and not by a signal.
  std::optional<int> exit_code() const { return exit_code_; }
  Mishap mishap() const { return mishap_; }
  const std::string& detail() const { return detail_; }  // of the mishap, or of how it ended

  std::string output;
  std::string errors;  // the start of standard error

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    void close();
    int number = -1;
  };
  struct Pipe {
    Descriptor reader;
    Descriptor writer;
    void open();
  };

  bool wait(double seconds, std::size_t most_bytes, bool for_line);
  bool exchange(int milliseconds);
  void look_for_end();

  Budget& budget_;
  Pipe input_;  // both ends stay open here, so that writing to a child that has gone raises no signal
  Pipe output_;
  Pipe errors_;
  pid_t id_ = 0;
  std::string unsent_;
  bool closes_input_ = false;
  bool has_ended_ = false;
  std::optional<int> exit_code_;
  Mishap mishap_ = Mishap::crash;
  std::string detail_;
};

// The command that runs a program, where the first word may be a C++ or Python file. What is compiled is called `name`.
std::vector<std::string> prepare(std::vector<std::string> command, const ScratchFolder& folder, std::string_view name,
                                 Budget& budget);

}  // namespace backsolve::workbench
