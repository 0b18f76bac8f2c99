#include "lang/rules.hpp"

#include <algorithm>
#include <string_view>

#include "base/text.hpp"

namespace backsolve::lang {
namespace {

constexpr std::size_t excerpt_width = 160;
constexpr std::size_t excerpt_lead = 60;  // characters kept before the place when a line is cut

// Characters `first` to `first + count` of a line. Each takes one column and none can command a terminal.
std::string printable_part(std::string_view line, std::size_t first, std::size_t count) {
  std::string part;
  std::size_t offset = 0;
  for (std::size_t index = 0; offset < line.size() && index < first + count; ++index) {
    const char32_t character = next_character(line, offset).value_or(replacement_character);
    if (index < first) continue;
    append_character(part, character == U'\t' ? U' ' : is_control(character) ? replacement_character : character);
  }
  return part;
}

}  // namespace

Place place_of(Span span) {
  if (span.source == nullptr) return {};
  const std::string_view text = span.source->text;
  const std::string_view before = text.substr(0, span.begin);
  const std::size_t line_begin = before.rfind('\n') + 1;  // npos + 1 is 0
  const std::size_t line_end = std::min(text.find('\n', before.size()), text.size());
  const std::string_view line = text.substr(line_begin, line_end - line_begin);
  const std::size_t marked_end = std::clamp<std::size_t>(span.end, before.size(), line_end);

  const std::size_t lead = count_characters(before.substr(line_begin));
  const std::size_t marked = count_characters(text.substr(before.size(), marked_end - before.size()));
  const bool cut = count_characters(line) > excerpt_width && lead > excerpt_lead;
  const std::size_t first = cut ? lead - excerpt_lead : 0;

  Place place;
  place.file = span.source->name;
  place.line = 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
  place.column = lead + 1;
  place.length = std::max<std::size_t>(1, std::min(marked, first + excerpt_width - lead));
  place.excerpt = printable_part(line, first, excerpt_width);
  place.excerpt_column = first + 1;
  return place;
}

std::string text_of(Span span) {
  return span.source == nullptr ? std::string() : span.source->text.substr(span.begin, span.end - span.begin);
}

const Expr& root_of(const Expr& target) { return target.op == Op::index ? root_of(target.operands[0]) : target; }

const Expr& without_def(const Expr& expr) {
  return expr.op == Op::let && expr.binds.empty() ? without_def(expr.operands[0]) : expr;
}

void add_assigned_slots(const Block& block, std::vector<Slot>& slots, bool by_item) {
  for (const Statement& statement : block) {
    for (const Expr& target : statement.targets) {
      const Expr& root = root_of(target);
      if (root.op != Op::variable || (by_item && &root == &target)) continue;
      if (std::find(slots.begin(), slots.end(), root.slot) == slots.end()) slots.push_back(root.slot);
    }
    add_assigned_slots(statement.body, slots, by_item);
    add_assigned_slots(statement.otherwise, slots, by_item);
  }
}

}  // namespace backsolve::lang
