// How the front end refuses a file, and the limits that keep its cost linear and every consumer's stack small.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "lang/rules.hpp"

namespace backsolve::lang {

inline constexpr int max_brackets = 200;
inline constexpr int max_list_depth = 200;
inline constexpr int max_depth = 500;  // statements and operations inside one another, with defs inlined
inline constexpr std::size_t max_name_length = 200;
inline constexpr std::size_t max_size = 2'000'000;  // tokens, and also operations with defs inlined

[[noreturn]] void fail(Span span, std::string message, std::string help = {});

// What the three below throw, so that a caller can tell a limit that is passed from any other fault.
struct SizeError : Error {
  using Error::Error;
};

[[noreturn]] void fail_too_deep(Span span);
[[noreturn]] void fail_lists_too_deep(Span span);
[[noreturn]] void fail_too_large(Span span);

// The words of a span on one line, shortened to fit in a message.
std::string brief(Span span);
std::size_t line_of(Span span);

inline Span cover(Span first, Span last) { return {first.source, first.begin, last.end}; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
bool is_one_of(std::string_view word, std::span<const std::string_view> words);

// What to write in place of any of some words that other languages have.
struct Suggestion {
  std::string_view words;  // apart by spaces
  std::string_view help;
};

// Empty if the table lacks the word.
std::string advice_for(std::string_view word, std::initializer_list<Suggestion> table);

// Adds levels to a depth for as long as it lives.
class DepthGuard {
 public:
  DepthGuard(int& depth, int limit, Span span, int levels = 1) : depth_(depth), levels_(levels) {
    if (depth + levels > limit) fail_too_deep(span);
    depth += levels;
  }
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;
  ~DepthGuard() { depth_ -= levels_; }

 private:
  int& depth_;
  int levels_;
};

}  // namespace backsolve::lang
