// Types: a word, a text of choices or a range, then the dimensions.
#include <fmt/core.h>

#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "lang/parse/grammar.hpp"
#include "lang/parse/words.hpp"

namespace backsolve::lang::syntax {
namespace {

bool is_type_word(std::string_view word) { return is_one_of(word, type_words); }

// Whether the token would carry an expression on, so that what stands before it is a bound.
bool continues_bound(const Cursor& cursor, std::size_t ahead) {
  return is_one_of(cursor.peek(ahead).text, {"..", "..<", "+", "-", "*", "/", "%", "**", "<<", ">>", "&", "|", "^"});
}

bool at_enclosed_type(const Cursor& cursor, std::size_t ahead) {
  if (!cursor.at("(", ahead) || continues_bound(cursor, cursor.after(ahead))) return false;
  return cursor.finds({"..", "..<"}, ahead + 1) || is_type_word(cursor.peek(ahead + 1).text) ||
         cursor.at(TokenKind::text, ahead + 1) || at_enclosed_type(cursor, ahead + 1);
}

// From the `..` on.
Range parse_range_from(Cursor& cursor, Node low) {
  Range range;
  range.below = cursor.next().text == "..<";
  if (range.below) cursor.skip_line_end();
  const bool open = cursor.at_statement_end() || is_one_of(cursor.peek().text, {")", "]", ",", "="}) ||
                    (cursor.at("total") && cursor.at("<=", 1));
  if (range.below || !open) range.high = parse_bound(cursor);
  range.span = cover(low.span, cursor.span(cursor.previous()));
  range.low = std::move(low);
  return range;
}

void refuse_open_start(const Cursor& cursor) {
  if (cursor.at("..") || cursor.at("..<")) {
    fail(cursor.here(), "a range needs its lower end", "write `0..n`; or use `int`, and narrow it with `legal if`");
  }
}

Range exactly(Node length) { return {length, length, false, true, length.span}; }

Range parse_dimension(Cursor& cursor) {
  cursor.next();
  Range range;
  if (!cursor.at("]")) {
    refuse_open_start(cursor);
    Node low = parse_bound(cursor);
    range = cursor.at("..") || cursor.at("..<") ? parse_range_from(cursor, std::move(low)) : exactly(std::move(low));
  }
  cursor.expect("]", cursor.at(",") ? "each length has brackets of its own: `nat[h][w]`" : "");
  return range;
}

Type parse_word_type(Cursor& cursor) {
  const Span span = cursor.here();
  const std::string_view word = cursor.next().text;
  Type type;
  type.flavour = word == "player"                    ? Flavour::player
                 : is_one_of(word, {"char", "text"}) ? Flavour::character
                                                     : Flavour::integer;
  if (is_one_of(word, {"nat", "bool", "player"})) type.items.low = make_number(0, span);
  if (is_one_of(word, {"bool", "player"})) type.items.high = make_number(1, span);
  if (word == "text") type.dimensions.emplace_back();
  return type;
}

Type parse_choices(Cursor& cursor) {
  const Value& characters = cursor.text(cursor.peek());
  if (characters.size() == 0) {
    fail(cursor.here(), "this type holds no character", "list them, as in `\"RB\"`, or write `text`");
  }
  cursor.next();
  Type type;
  type.flavour = Flavour::character;
  for (std::size_t index = 0; index < characters.size(); ++index) type.choices.push_back(characters.int_at(index));
  return type;
}

[[noreturn]] void refuse_type(const Cursor& cursor) {
  const std::string_view word = cursor.peek().text;
  std::string help = "a type is `int`, `nat`, `bool`, `player`, `char`, `text`, or a range such as `0..9`";
  if (cursor.at("[") || cursor.at("{")) {
    cursor.unexpected("a type", "a list is `nat[]` or `nat[3]`, and a range is `1..3`; `legal if` narrows it further");
  }
  if (!cursor.at_name()) cursor.unexpected("a type", help);
  const std::string known = advice_for(
      word, {{"long ll i32 i64 int32_t int64_t integer Integer short", "write `int`"},
             {"unsigned uint u32 u64 uint32_t uint64_t size_t natural", "write `nat`"},
             {"string str String", "write `text`"},
             {"boolean Boolean", "write `bool`"},
             {"float double real", "there are only integers"},
             {"range", "write `a..b`, which includes b, or `a..<b`"},
             {"list List vector array set Set tuple pair std", "a list is `int[]`, or `int[n]` with n items"}});
  const auto near = closest_name(word, {type_words.begin(), type_words.end()});
  if (near) help = fmt::format("did you mean `{}`?", *near);
  fail(cursor.here(), fmt::format("there is no type `{}`", word), known.empty() ? help : known);
}

// Whether a `..` comes before the type ends.
bool at_range(const Cursor& cursor) {
  for (std::size_t ahead = 0; !cursor.at_statement_end(ahead); ahead = cursor.after(ahead)) {
    if (cursor.at("..", ahead) || cursor.at("..<", ahead)) return true;
    if (cursor.at(TokenKind::closer, ahead) || cursor.at(",", ahead) || cursor.at("=", ahead)) return false;
    if (continues_bound(cursor, ahead) && cursor.at(TokenKind::line_end, ahead + 1)) ++ahead;
  }
  return false;
}

Range parse_item_range(Cursor& cursor) {
  refuse_open_start(cursor);
  if (!at_range(cursor)) refuse_type(cursor);
  Node low = parse_bound(cursor);
  if (!cursor.at("..") && !cursor.at("..<")) cursor.unexpected("`..`");
  Range range = parse_range_from(cursor, std::move(low));
  if (cursor.at("[")) {
    std::size_t end = 0;
    while (cursor.at("[", end)) end = cursor.after(end);
    refuse_bare_range(range.span, cover(cursor.here(), cursor.span(cursor.peek(end - 1))));
  }
  return range;
}

std::optional<Structure> structure_at(const Cursor& cursor) {
  for (const auto& [word, structure] : structure_words) {
    if (cursor.at(word) && at_enclosed_type(cursor, 1) && !at_range(cursor)) return structure;
  }
  return std::nullopt;
}

// A permutation has each number of its range once. A tree has one edge, or one parent, fewer than it has vertices.
Type parse_structure(Cursor& cursor, Structure structure) {
  const Token& word = cursor.next();
  cursor.next();
  Type type;
  type.structure = structure;
  type.items = parse_item_range(cursor);
  cursor.expect(")");
  if (!type.items.high) fail(type.items.span, "this range has no end", fmt::format("write `{}(1..n)`", word.text));
  const bool has_own_length = structure == Structure::graph || structure == Structure::dag;
  if (has_own_length) {
    if (!cursor.at("[")) {
      fail(cursor.since(word), fmt::format("a {} needs its number of edges", word.text),
           fmt::format("write `{0}[m]`, or `{0}[]` for any number", brief(cursor.since(word))));
    }
    type.dimensions.push_back(parse_dimension(cursor));
  } else {
    const Int extra = (structure == Structure::permutation ? 1 : 0) - (type.items.below ? 1 : 0);
    Node length = make_binary(Op::subtract, *type.items.high, *type.items.low);
    if (extra != 0) length = make_binary(Op::add, std::move(length), make_number(extra, type.items.span));
    type.dimensions.push_back(exactly(std::move(length)));
  }
  if (cursor.at("[")) {
    fail(cursor.here(),
         has_own_length ? "an edge always has two ends"
                        : fmt::format("a {} takes its length from its range",
                                      structure == Structure::parents ? "list of parents" : word.text),
         "drop the brackets");
  }
  if (has_own_length || structure == Structure::tree) {
    type.dimensions.push_back(exactly(make_number(2, cursor.span(word))));
  }
  return type;
}

Type parse_plain_type(Cursor& cursor) {
  Type type;
  if (at_enclosed_type(cursor, 0)) {
    cursor.next();
    type = parse_plain_type(cursor);
    cursor.expect(")");
  } else if (is_type_word(cursor.peek().text) && !at_range(cursor)) {
    type = parse_word_type(cursor);
  } else if (cursor.at(TokenKind::text) && !at_range(cursor)) {
    type = parse_choices(cursor);
  } else {
    type.items = parse_item_range(cursor);
  }
  std::vector<Range> dimensions;
  while (cursor.at("[")) {
    if (dimensions.size() + type.dimensions.size() == max_list_depth) fail_lists_too_deep(cursor.here());
    dimensions.push_back(parse_dimension(cursor));
  }
  std::move(type.dimensions.begin(), type.dimensions.end(), std::back_inserter(dimensions));
  type.dimensions = std::move(dimensions);
  return type;
}

}  // namespace

bool at_row_type(const Cursor& cursor, std::size_t ahead) {
  return cursor.at("(", ahead) && cursor.finds({","}, ahead + 1);
}

Type parse_type(Cursor& cursor) {
  const Token& first = cursor.peek();
  Type type;
  if (at_row_type(cursor)) {
    fail(cursor.here(), "only a `read` of its own can give each column a type",
         "write `read rows: (1..n, 'a'..'z')[m]`, and declare `rows` as `int[][2]`");
  }
  if (const std::optional<Structure> structure = structure_at(cursor)) {
    type = parse_structure(cursor, *structure);
  } else if (cursor.at("distinct") && (cursor.at_name(1) || cursor.at(TokenKind::text, 1) ||
                                       cursor.at(TokenKind::number, 1) || at_enclosed_type(cursor, 1))) {
    cursor.next();
    type = parse_plain_type(cursor);
    type.structure = Structure::distinct;
    if (type.dimensions.empty()) {
      fail(cursor.span(first), "`distinct` is for the items of a list",
           "write `distinct (1..n)[k]`; for two numbers, `require a != b`");
    }
  } else {
    type = parse_plain_type(cursor);
  }
  type.span = cursor.since(first);
  return type;
}

void refuse_bare_range(Span range, Span dimensions) {
  fail(cover(range, dimensions), "a range needs parentheses to be the type of a list's items",
       fmt::format("write `({}){}`", brief(range), brief(dimensions)));
}

}  // namespace backsolve::lang::syntax
