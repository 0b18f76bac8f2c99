// The one exception that the library throws.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace backsolve {

enum class Fault : std::uint8_t {
  usage,      // a bad setting, option or question
  rules,      // a fault in the rules, found by reading or by running them
  input,      // a fault in a judge's input
  limit,      // time, memory or a stated limit ran out
  cancelled,  // the caller asked to stop
  system,     // a failure of the machine or of backsolve itself
};

// A stretch of one line of a file. Lines and columns count from 1, and columns count characters.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t length = 1;
  std::string excerpt;             // the line, or the part of a long line around the place
  std::size_t excerpt_column = 1;  // the column at which the excerpt starts
};

class Error : public std::exception {
 public:
  // Faults that another method may get past.
  enum class Cause : std::uint8_t {
    other,
    overflow,  // of a number in play
    memory,    // the limit on it
  };

  Error(Fault kind, std::string text, std::string advice = {});
  Error(Fault kind, Place where, std::string text, std::string advice = {});

  const char* what() const noexcept override { return message.c_str(); }

  // The message, the underlined place, the notes and the help, as the command line shows them.
  std::string describe(bool colour = false) const;

  Error caused_by(Cause known) && {
    cause = known;
    return std::move(*this);
  }

  Fault fault;
  std::string message;
  std::optional<Place> place;
  std::vector<std::string> notes;  // such as the move and the position
  std::string help;                // what to do about it
  Cause cause = Cause::other;
};

}  // namespace backsolve
