#include "write/code/writer.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace backsolve::code {
namespace {

constexpr std::size_t comment_width = 100;
constexpr std::size_t most_comparisons = 4;

bool is_ascii_name(const std::string& name) {
  return std::ranges::all_of(name,
                             [](unsigned char byte) { return byte < 0x80 && (std::isalnum(byte) || byte == '_'); });
}

// As `Alice`, which no C library has a use for.
std::string capitalised(std::string name) {
  const bool shouts = std::ranges::none_of(name, [](unsigned char byte) { return std::islower(byte); });
  for (char& letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    letter = static_cast<char>(&letter == name.data() ? std::toupper(byte) : shouts ? std::tolower(byte) : byte);
  }
  return name;
}

bool is_bitwise(Precedence level) { return level >= Precedence::bit_or && level <= Precedence::shift; }

}  // namespace

std::vector<std::string> helpers_for(std::string body, std::span<const Helper> helpers) {
  std::vector<std::string> needed;
  for (auto helper = helpers.rbegin(); helper != helpers.rend(); ++helper) {
    if (!print::has_word(body, std::string(helper->name))) continue;
    needed.emplace(needed.begin(), helper->code);
    body += "\n" + needed.front();
  }
  return needed;
}

// A backslash at its end would join the next line to it, and Python looks for `coding:` in the first two.
std::string comment_text(std::string_view text) {
  std::string safe;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = next_character(text, offset).value_or(replacement_character);
    const bool reorders = (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
    const bool is_trigraph = character == '/' && safe.ends_with("??");
    if (is_trigraph || ((character == ':' || character == '=') && safe.ends_with("coding"))) safe += ' ';
    append_character(safe, is_control(character) || reorders ? ' ' : character);
  }
  while (safe.ends_with(' ')) safe.pop_back();
  return safe.ends_with('\\') ? safe + " ." : safe;
}

Writer::Writer(const Program& program, Meter meter, std::string_view reserved, std::span<const Helper> helpers)
    : program_(program), meter_(std::move(meter)) {
  meter_.settle(program_);
  for (std::size_t at = 0; at < reserved.size();) {
    const std::size_t end = std::min(reserved.find(' ', at), reserved.size());
    reserved_.emplace(reserved.substr(at, end - at));
    at = end + 1;
  }
  for (const Helper& helper : helpers) reserved_.emplace(helper.name);
  for (const Helper& helper : program.python_helpers) reserved_.emplace(helper.name);
  for (Slot slot = 0; slot < program_.variables.size(); ++slot) {
    if (program_.variables[slot].is_helper) scopes_[0].names[slot] = program_.variables[slot].name;
  }
  changed_ = slots_changed(program_.functions);
  if (program_.main) changed_.merge(slots_changed(*program_.main));
  player_names_ = {capitalised(program_.players[0]), capitalised(program_.players[1]), "Draw"};
  const auto is_usable = [&](const std::string& name) {
    return is_ascii_name(name) && std::isupper(name[0]) && (name.size() == 1 || std::islower(name[1])) &&
           !reserved_.contains(name) && std::ranges::count(player_names_, name) == 1;
  };
  if (!is_usable(player_names_[0]) || !is_usable(player_names_[1])) player_names_ = {"First", "Second", "Draw"};
  if (program_.main) reserved_.insert(player_names_.begin(), player_names_.end());
}

Text Writer::spell(const Spelling& spelling, const std::vector<Text>& operands) {
  return print::fill(spelling.pattern, spelling.level, operands, [](Precedence inner, Precedence outer) {
    return is_bitwise(inner) || (inner == Precedence::both && outer == Precedence::either) ||
           (is_bitwise(outer) && inner < Precedence::sign);
  });
}

std::vector<Text> Writer::operands_of(const Expr& expr) {
  const bool is_logic = expr.op == Op::logical_and || expr.op == Op::logical_or || expr.op == Op::logical_not;
  std::vector<Text> operands;
  for (const Expr& operand : expr.operands) {
    const bool is_tested = is_logic || (expr.op == Op::choose && operands.empty());
    const bool may_be_skipped = !operands.empty() && (is_logic || expr.op == Op::choose);
    operands.push_back(may_be_skipped ? guarded(operand, is_tested) : is_tested ? condition(operand) : value(operand));
    if (is_logic && operand.op == expr.op && operands.back().level == about(expr.op).precedence &&
        expr.op != Op::logical_not) {
      operands.back().level = Precedence::atom;
    }
  }
  if (expr.op == Op::repeat && expr.operands[0].shape.depth == 0) std::swap(operands[0], operands[1]);
  return operands;
}

Storage Writer::storage_of(const Expr& expr) const {
  if (expr.op != Op::variable && !is_call(expr)) return Storage::plain;
  return program_.variables[is_call(expr) ? callee_of(expr) : expr.slot].storage;
}

std::vector<std::string> Writer::texts_of(std::span<const Expr> exprs) {
  std::vector<std::string> texts;
  for (const Expr& expr : exprs) texts.push_back(value(expr).text);
  return texts;
}

Text Writer::call_of(const Expr& expr) {
  if (!lang::is_call(expr.op)) lang::misplaced(expr.op);
  const std::string name = is_call(expr) ? name_of(callee_of(expr)) : std::string(about(expr.op).name);
  return {name + "(" + join(texts_of(expr.operands), ", ") + ")"};
}

Text Writer::number_text(Int number, lang::Flavour flavour) const {
  if (program_.main && flavour == lang::Flavour::player && number >= 0 && number <= 2) {
    return {player_names_[static_cast<std::size_t>(number)]};
  }
  if (number == std::numeric_limits<Int>::min()) return {std::to_string(number + 1) + " - 1", Precedence::sum};
  return {std::to_string(number), number < 0 ? Precedence::sign : Precedence::atom};
}

std::optional<Expr> Writer::as_comparisons(const Expr& contains) {
  const Expr& item = contains.operands[0];
  const Expr& list = contains.operands[1];
  if (list.op != Op::literal || list.shape.depth != 1 || list.literal.size() > most_comparisons || is_costly(item)) {
    return std::nullopt;
  }
  std::vector<Expr> tests;
  for (std::size_t index = 0; index < list.literal.size(); ++index) {
    tests.push_back(
        make_operation(Op::equal, {item, lang::make_number(list.literal.int_at(index), list.shape.flavour)}));
  }
  return lang::disjoin(tests);
}

bool Writer::is_several(const Expr& printed) {
  return printed.shape.depth > (printed.shape.flavour == lang::Flavour::character ? 1 : 0);
}

Expr Writer::add_item_of(const Expr& list) {
  Expr item = program_.add("item", item_shape(list.shape));
  program_[item].promised = meter_.measure(list).item();
  return item;
}

Expr Writer::flattened(Expr list) {
  std::vector<Expr> clauses;
  while (is_several(list)) {
    const Expr item = add_item_of(list);
    clauses.push_back(make_each(item, std::exchange(list, item)));
  }
  clauses.push_back(std::move(list));
  return make_operation(Op::comprehension, std::move(clauses));
}

void Writer::comment_lines(std::string_view mark, const std::string& text) {
  const std::string safe = comment_text(text);
  for (std::size_t at = 0; at < safe.size();) {
    std::size_t end = safe.size() - at <= comment_width ? safe.size() : safe.rfind(' ', at + comment_width);
    if (end == std::string::npos || end <= at) end = std::min(safe.find(' ', at + comment_width), safe.size());
    lines_.push_back({depth_, std::string(mark) + " " + comment_text(safe.substr(at, end - at)), true});
    at = end + 1;
  }
}

bool Writer::is_free(const std::string& name) const {
  return !reserved_.contains(name) &&
         std::ranges::none_of(scopes_, [&](const Scope& it) { return it.taken.contains(name); });
}

// Old compilers take only ASCII, and Python takes some different letters for one.
std::string Writer::temporary(const std::string& wish) {
  std::string stem = wish;
  std::ranges::replace(stem, ' ', '_');
  stem.erase(0, stem.find_first_not_of('_'));
  if (stem.empty() || !is_ascii_name(stem) || std::isdigit(stem[0]) || stem.find("__") != std::string::npos) stem = "v";
  if (reserved_.contains(stem) || may_be_macro(stem)) stem += "_";
  std::string name = stem;
  for (int suffix = 2; !is_free(name); ++suffix) name = stem + std::to_string(suffix);
  scopes_.back().taken.insert(name);
  return name;
}

std::string Writer::declare(Slot slot) { return scopes_.back().names[slot] = temporary(program_.variables[slot].name); }

const std::string* Writer::find_name(Slot slot) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto name = scope->names.find(slot); name != scope->names.end()) return &name->second;
  }
  return nullptr;
}

const std::string& Writer::name_of(Slot slot) const {
  if (const std::string* name = find_name(slot)) return *name;
  throw Error(Fault::system, "a fault in backsolve: the program reads `" + program_.variables[slot].name + "` unset");
}

bool Writer::is_written_in(const Block& block, const Expr& expr) {
  return std::ranges::any_of(block, [&](const Statement& it) { return mentions_any(expr, slots_written(it)); });
}

std::string Writer::take_text(int indent) {
  std::string text;
  for (const Line& each : std::exchange(lines_, {})) {
    text += std::string(each.text.empty() ? 0 : static_cast<std::size_t>(indent * each.depth), ' ') + each.text + "\n";
  }
  return text;
}

std::string Writer::code_text() const {
  std::string text;
  for (const Line& each : lines_) text += each.is_comment ? "" : each.text + "\n";
  return text;
}

}  // namespace backsolve::code
