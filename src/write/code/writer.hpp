// What the writers of C++ and Python share: lines, scopes, legal names, and the patterns that spell operators.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "print/printer.hpp"
#include "write/code/meter.hpp"

namespace backsolve::code {

using lang::Precedence;
using print::Spelling;
using print::Text;

// The code of those that `body` needs, in order.
std::vector<std::string> helpers_for(std::string body, std::span<const Helper> helpers);

// One line that no language reads as anything but a comment's text.
std::string comment_text(std::string_view text);

class Writer {
 public:
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

 protected:
  struct Line {
    int depth = 0;
    std::string text;
    bool is_comment = false;
  };

  // No variable is given a name among the words of `reserved`, or a helper's.
  Writer(const Program& program, Meter meter, std::string_view reserved, std::span<const Helper> helpers);

  virtual Text value(const Expr& expr) = 0;
  virtual Text condition(const Expr& expr) = 0;
  // Of an operand that may not be evaluated.
  virtual Text guarded(const Expr& expr, bool is_condition) = 0;
  virtual bool may_be_macro(const std::string& /*name*/) const { return false; }

  // Bitwise operators are kept apart from all others.
  static Text spell(const Spelling& spelling, const std::vector<Text>& operands);
  std::vector<Text> operands_of(const Expr& expr);
  std::vector<std::string> texts_of(std::span<const Expr> exprs);
  Text call_of(const Expr& expr);  // a function of the program, or the helper with an operator's name
  Text number_text(Int number, lang::Flavour flavour) const;  // a character is left to the language
  // `x in [1, 3]` as two comparisons.
  static std::optional<Expr> as_comparisons(const Expr& contains);
  Expr add_item_of(const Expr& list);  // a variable to walk it with
  // A list of any depth as one of the items that `print` sets apart.
  Expr flattened(Expr list);
  static bool is_several(const Expr& printed);

  Storage storage_of(const Expr& expr) const;  // of the variable that it is, or that it calls
  Interval range_of(const Expr& expr) { return meter_.measure(expr).items; }
  bool is_natural(const Expr& expr) { return range_of(expr).low >= 0; }

  void line(std::string text) { lines_.push_back({depth_, std::move(text)}); }
  void comment_lines(std::string_view mark, const std::string& text);
  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }
  std::string declare(Slot slot);
  void alias(Slot slot, const std::string& name) { scopes_.back().names[slot] = name; }
  std::string temporary(const std::string& wish);
  const std::string* find_name(Slot slot) const;  // null where it is not in scope
  const std::string& name_of(Slot slot) const;
  static bool is_written_in(const Block& block, const Expr& expr);
  bool is_changed(Slot slot) const { return changed_.contains(slot); }  // after it is declared

  // Of the lines so far: all of them indented, and those that are code.
  std::string take_text(int indent);
  std::string code_text() const;

  Program program_;  // a copy, with the writer's own variables too
  Meter meter_;
  std::vector<Line> lines_;
  int depth_ = 0;
  std::array<std::string, 3> player_names_;  // as identifiers; the last is a draw

 private:
  bool is_free(const std::string& name) const;

  struct Scope {
    std::map<Slot, std::string> names;
    std::set<std::string> taken;
  };
  std::set<std::string, std::less<>> reserved_;
  std::vector<Scope> scopes_{1};
  std::set<Slot> changed_;
};

}  // namespace backsolve::code
