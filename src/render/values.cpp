// Canonical values, comparisons and misère quotients as plain text.
#include "render/values.hpp"

#include <fmt/core.h>

#include "backsolve/values.hpp"
#include "base/text.hpp"

namespace backsolve {
namespace {

// Items after a heading, on lines of a width that a terminal has.
std::string paragraph(const std::string& heading, const std::vector<std::string>& items) {
  constexpr std::size_t line_width = 100;
  constexpr std::size_t most_items = 200;
  std::string text = heading + ":";
  std::size_t line_begin = 0;
  for (std::size_t i = 0; i < std::min(items.size(), most_items); ++i) {
    if (text.size() - line_begin + items[i].size() > line_width) {
      line_begin = text.size() + 1;
      text += "\n ";
    }
    text += " " + items[i] + (i + 1 < items.size() ? "," : "");
  }
  if (items.size() > most_items) text += fmt::format(" and {} more, which --json lists", items.size() - most_items);
  return text + (items.empty() ? " none\n" : "\n");
}

// A row for each period, or for ten heaps.
std::string images_of(const Quotient& quotient) {
  constexpr Int longest_row = 16;
  const auto columns =
      static_cast<std::size_t>(quotient.period > 3 && quotient.period <= longest_row ? *quotient.period : 10);
  std::size_t width = 0;
  for (const std::string& image : quotient.images) width = std::max(width, image.size());
  std::string text = "images of the heaps:";
  for (std::size_t i = 0; i < quotient.images.size(); ++i) {
    if (i % columns == 0) text += fmt::format("\n{:>5}:", quotient.first_heap + static_cast<Int>(i));
    text += fmt::format(" {:>{}}", quotient.images[i], width);
  }
  return text + "\n";
}

struct RelationWords {
  std::string_view sign, meaning;
};

RelationWords words_for(Relation relation) {
  switch (relation) {
    case Relation::less:
      return {"<", "the first is less than the second"};
    case Relation::equal:
      return {"=", "the two are equal"};
    case Relation::greater:
      return {">", "the first is greater than the second"};
    case Relation::confused:
      return {"||", "the two are confused"};
  }
  throw Error(Fault::usage, "there is no such relation");
}

}  // namespace

std::string render::cut_form(const std::string& form, std::size_t most) {
  return form.size() <= most ? form : form.substr(0, most - 3) + "...";
}

std::string render::properties_of(const CanonicalValue& value, const std::array<std::string, 2>& players) {
  const char kind = value.outcome_class;
  const std::string meaning = kind == 'N'   ? "whoever starts wins"
                              : kind == 'P' ? "whoever starts loses"
                                            : players[kind == 'L' ? 0 : 1] + " wins whoever starts";
  return fmt::format("class {}: {}; stops {} and {}, mean {}, temperature {}{}\n", kind, meaning,
                     cut_form(value.left_stop), cut_form(value.right_stop), cut_form(value.mean),
                     cut_form(value.temperature),
                     value.atomic_weight ? ", atomic weight " + cut_form(*value.atomic_weight) : "");
}

std::string to_text(const Comparison& comparison) {
  const RelationWords words = words_for(comparison.relation);
  return fmt::format("{} {} {}\n{}\n{}", render::cut_form(comparison.values[0].text), words.sign,
                     render::cut_form(comparison.values[1].text), words.meaning, render::strength(comparison.method));
}

std::string_view name_of(Relation relation) { return words_for(relation).sign; }

std::string to_text(const Quotient& quotient) {
  std::string text =
      fmt::format("order {}, with a P-portion of {}", quotient.elements.size(), quotient.p_portion.size());
  text += quotient.period
              ? fmt::format("; the images have period {} from heap {} on\n", *quotient.period, *quotient.preperiod)
              : fmt::format(", for heaps up to {}\n", quotient.last_heap);
  if (!quotient.obstacle.empty()) text += fmt::format("the quotient is partial: {}\n", quotient.obstacle);
  std::vector<std::string> relations;
  for (const auto& [word, equal] : quotient.relations) relations.push_back(word + " = " + equal);
  return text + paragraph("generators", quotient.generators) + paragraph("relations", relations) +
         paragraph("P-portion", quotient.p_portion) + images_of(quotient) + render::strength(quotient.method);
}

}  // namespace backsolve
