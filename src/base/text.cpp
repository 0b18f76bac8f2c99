#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numeric>
#include <system_error>

#include "backsolve/error.hpp"

namespace backsolve {
namespace {

bool is_character(Int number) { return number >= 0 && number <= 0x10ffff && (number < 0xd800 || number > 0xdfff); }

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> Int {
    const Int first = static_cast<unsigned char>(bytes[at]);
    const Int second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    Int character = unit(at);
    if (character >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      character = 0x10000 + ((character & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_character(text, character);
  }
  if (bytes.size() % 2 != 0) append_character(text, replacement_character);
  return text;
}

// Insertions, deletions, changes and swaps of neighbours, with case ignored.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(left[i])) == std::tolower(static_cast<unsigned char>(right[j]));
  };
  std::vector<std::size_t> row(right.size() + 1), above(row), two_above(row);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i - 1, j - 1) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string to_utf8(std::string bytes) {
  const std::string_view view = bytes;
  if (view.starts_with("\xef\xbb\xbf")) return std::move(bytes.erase(0, 3));
  if (view.starts_with("\xff\xfe")) return from_utf16(view.substr(2), false);
  if (view.starts_with("\xfe\xff")) return from_utf16(view.substr(2), true);
  // Without a mark, UTF-16 shows in the zero byte beside its first character.
  if (view.size() >= 2 && view.size() % 2 == 0 && (view[0] == 0) != (view[1] == 0)) {
    return from_utf16(view, view[0] == 0);
  }
  return bytes;
}

std::string read_file(const std::string& path, std::uint64_t most) {
  const auto fail = [&] {
    return Error(Fault::usage, fmt::format("cannot read `{}`: {}", path, std::generic_category().message(errno)),
                 "check the path");
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), &std::fclose);
  if (!file) throw fail();
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > most) {
      throw Error(Fault::limit, fmt::format("`{}` is longer than {}", path, format_bytes(static_cast<double>(most))),
                  "check that it is the right file; bulky data belongs in the input of a `contest` block");
    }
  }
  if (std::ferror(file.get()) != 0) throw fail();
  return bytes;
}

std::optional<char32_t> next_character(std::string_view text, std::size_t& offset) {
  const auto lead = static_cast<unsigned char>(text[offset++]);
  if (lead < 0x80) return lead;
  const std::size_t tail = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  if (lead < 0xc0 || lead > 0xf7 || offset + tail > text.size()) return std::nullopt;
  char32_t character = lead & (0x3f >> tail);
  for (std::size_t i = 0; i < tail; ++i) {
    const auto byte = static_cast<unsigned char>(text[offset + i]);
    if (byte >> 6 != 2) return std::nullopt;
    character = character << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 4> least{0, 0x80, 0x800, 0x10000};
  if (character < least[tail] || !is_character(character)) return std::nullopt;
  offset += tail;
  return character;
}

void append_character(std::string& text, Int character) {
  if (!is_character(character)) character = replacement_character;
  const int tail = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  constexpr std::array<Int, 4> marks{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(marks[tail] | character >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset < text.size(); ++count) next_character(text, offset);
  return count;
}

Value characters_of(std::string_view text) {
  Value characters = Value::empty_list();
  for (std::size_t offset = 0; offset < text.size();) {
    characters.push_back(Int{next_character(text, offset).value_or(replacement_character)});
  }
  return characters;
}

std::string text_of(const Value& characters) {
  std::string text;
  for (std::size_t i = 0; i < characters.size(); ++i) append_character(text, characters.int_at(i));
  return text;
}

std::string format_count(double count) {
  if (!(std::abs(count) < 1e15)) return fmt::format("{:.2g}", count);
  std::string digits = fmt::format("{:.0f}", std::abs(count));
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return count < 0 ? "-" + digits : digits;
}

std::string format_bytes(double bytes) {
  bytes = std::ceil(bytes);
  for (const std::string_view unit : {"B", "KB", "MB", "GB", "TB", "PB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.3g} EB", bytes);
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) text.append(i == 0 ? "" : separator).append(items[i]);
  return text;
}

void append_summand(std::string& sum, Int weight, std::string_view name) {
  if (weight == 0) return;
  sum += sum.empty() ? (weight < 0 ? "-" : "") : (weight < 0 ? " - " : " + ");
  if (std::abs(weight) > 1) sum += fmt::format("{}*", std::abs(weight));
  sum += name;
}

std::optional<std::string> closest_name(std::string_view name, const std::vector<std::string>& candidates) {
  if (name.size() > 100) return std::nullopt;
  std::optional<std::string> best;
  std::size_t least = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > name.size() + least) continue;
    if (const std::size_t distance = edit_distance(name, candidate); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace backsolve
