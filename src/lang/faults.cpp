#include "lang/faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace backsolve::lang {

void fail(Span span, std::string message, std::string help) {
  throw Error(Fault::rules, place_of(span), std::move(message), std::move(help));
}

void fail_too_deep(Span span) {
  throw SizeError(Fault::rules, place_of(span),
                  fmt::format("operations, branches and defs nest more than {} deep here", max_depth),
                  "turn a long chain into a list, as in `sum([a, b, c])` or `[a, b, c][i]`");
}

void fail_lists_too_deep(Span span) {
  throw SizeError(Fault::rules, place_of(span), fmt::format("lists nest more than {} deep", max_list_depth));
}

void fail_too_large(Span span) {
  throw SizeError(Fault::rules, place_of(span),
                  fmt::format("the rules pass {} words and signs here, with each def written out where it is used",
                              format_count(max_size)),
                  "give large data as a `param`, and pass a value that is used twice as a def's argument");
}

std::string brief(Span span) {
  constexpr std::size_t most = 60;
  const std::string text = text_of(span);
  std::string shown;
  std::size_t offset = 0;
  for (std::size_t count = 0; offset < text.size(); ++count) {
    if (count == most || text[offset] == '\n') return shown + " ...";
    append_character(shown, std::max(U' ', next_character(text, offset).value_or(replacement_character)));
  }
  return shown;
}

std::size_t line_of(Span span) { return place_of(span).line; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return is_one_of(word, std::span(words));
}

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string advice_for(std::string_view word, std::initializer_list<Suggestion> table) {
  const std::string wanted = fmt::format(" {} ", word);
  for (const Suggestion& advice : table) {
    if (fmt::format(" {} ", advice.words).find(wanted) != std::string::npos) return std::string(advice.help);
  }
  return {};
}

}  // namespace backsolve::lang
