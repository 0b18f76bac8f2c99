// The C++ writer's statements, and the whole file.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "write/code/cpp_helpers.hpp"
#include "write/code/cpp_writer.hpp"
#include "write/code/source.hpp"

namespace backsolve::code {
namespace {

constexpr std::size_t cpp_line_width = 100;
constexpr int most_cpp_bits = 1 << 13;
constexpr Real longest_list_of_ints = 500'000;  // past which it is worth halving the size of an item

constexpr std::string_view cpp_words =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default "
    "delete do double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if inline "
    "int "
    "linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return sched_priority short signed sizeof static static_assert static_cast std stderr "
    "stdin stdout struct switch template this thread_local throw true try typedef typeid typename typeof union unix "
    "unsigned using virtual void volatile wchar_t while xor xor_eq "
    "Int List Wide NAMES cin cout function greater ios main map max min priority_queue string tuple vector";

int bits_for(Interval range) {
  if (range.is_within(int64_range)) return 64;
  const Real bits = std::log2(range.magnitude()) + 2;
  if (bits < most_cpp_bits) return std::max(128, static_cast<int>(std::ceil(bits)));
  throw Error(Fault::limit, "the formula's powers are too large for C++ integers", "ask for Python");
}

bool has_def(const Expr& expr) { return expr.op == Op::let || std::ranges::any_of(expr.operands, has_def); }

std::string without_inline(std::string helper) {
  const std::size_t at = helper.find("inline ");
  return at == std::string::npos ? helper : helper.erase(at, 7);
}

}  // namespace

CppWriter::CppWriter(const Program& program, Meter meter)
    : Writer(program, std::move(meter), cpp_words, cpp_helpers()),
      bits_(std::max(program.least_bits, bits_for(meter_.totals().exact))) {
  const Meter::Totals& totals = meter_.totals();
  has_short_items_ = program.main && !is_wide() && totals.items.is_within(int32_range) && totals.table_bytes > 0 &&
                     totals.longest_list > longest_list_of_ints;
}

// Such as `EOF`; and in code for a user's own program, the `N` that it may define.
bool CppWriter::may_be_macro(const std::string& name) const {
  if (!std::isupper(name[0])) return false;
  return name.size() == 1 ? !program_.main : !std::islower(name[1]);
}

void CppWriter::open(const std::string& head) {
  open_lines_.push_back(lines_.size());
  line(head + " {");
  ++depth_;
  open_scope();
}

// A short body of one statement joins its head.
void CppWriter::close() {
  close_scope();
  --depth_;
  const std::size_t start = open_lines_.back();
  open_lines_.pop_back();
  const std::string& head = lines_[start].text;
  const bool may_join =
      (head.starts_with("if (") || head.starts_with("for (")) && lines_.size() == start + 2 &&
      !lines_.back().is_comment && !lines_.back().text.starts_with("Int ") &&
      2 * static_cast<std::size_t>(depth_) + head.size() + lines_.back().text.size() <= cpp_line_width;
  if (!may_join) return line("}");
  lines_[start].text.replace(head.size() - 1, 1, lines_.back().text);
  lines_.pop_back();
}

void CppWriter::write(const Block& block) {
  for (const Statement& statement : block) write(statement);
}

void CppWriter::write(const Statement& statement) {
  switch (statement.kind) {
    case Kind::assign:
    case Kind::update:
      return write_store(statement);
    case Kind::branch:
      return write_branch(statement);
    case Kind::loop:
    case Kind::repeat:
      if (statement.kind == Kind::loop) open_loop(statement.values[0], statement.body);
      if (statement.kind == Kind::repeat) open("while (" + guarded(statement.values[0], true).text + ")");
      write(statement.body);
      return close();
    case Kind::print:
    case Kind::write:
      return write_output(statement);
    case Kind::give:
      return line("return " + (statement.values.empty() ? "0" : result(statement.values[0])) + ";");
    case Kind::leave:
      return line("break;");
    case Kind::table:
      return write_table(statement);
    case Kind::function:
      return write_function(statement);
    case Kind::call:
      return line(value(statement.values[0]).text + ";");
    case Kind::comment:
      return comment_lines("//", statement.text);
    case Kind::assume:
      return;
  }
}

void CppWriter::write_store(const Statement& statement) {
  const Expr& target = statement.target;
  const Expr& source = statement.values[0];
  if (target.op == Op::variable && find_name(target.slot) == nullptr) {
    const bool is_fixed = program_[target].constant ||
                          (source.op == Op::literal && source.literal.size() > 0 && !is_changed(target.slot));
    const std::size_t before = lines_.size();
    declare_as(declare(target.slot), source);
    if (is_fixed) lines_.back().text.insert(0, source.shape.depth > 0 ? "static const " : "const ");
    if (before == 0 || lines_.size() != before + 1) return;
    Line& earlier = lines_[before - 1];
    const std::string& text = lines_.back().text;
    if (earlier.depth != depth_ || !earlier.text.starts_with("Int ") || !earlier.text.ends_with(';') ||
        !text.starts_with("Int ") || earlier.text.size() + text.size() > cpp_line_width - 10) {
      return;
    }
    earlier.text.replace(earlier.text.size() - 1, 1, "," + text.substr(3));
    return lines_.pop_back();
  }
  const Expr* appended = appended_item(statement);
  if (statement.kind == Kind::update && statement.op == Op::join && appended == nullptr) {
    return for_each(source, [&](const Expr& item) { write_store(append(target, item)); });
  }
  const std::string text = storage_of(lang::root_of(target)) == Storage::byte_table
                               ? native(source)
                               : value(appended != nullptr ? *appended : source).text;
  const std::string place = value(target).text;
  if (appended != nullptr)
    return line(place + (storage_of(target) == Storage::heap ? ".push(" : ".push_back(") + text + ");");
  line(fmt::format("{} {}= {};", place, statement.kind == Kind::update ? about(statement.op).name : "", text));
}

void CppWriter::write_branch(const Statement& statement) {
  open("if (" + condition(statement.values[0]).text + ")");
  write(statement.body);
  if (statement.otherwise.empty()) return close();
  for (const Block* rest = &statement.otherwise; !rest->empty();) {
    close_scope();
    const bool is_chain = rest->size() == 1 && rest->front().kind == Kind::branch;
    const std::string test = is_chain ? "if (" + guarded(rest->front().values[0], true).text + ") " : "";
    lines_.push_back({depth_ - 1, "} else " + test + "{"});
    open_scope();
    write(is_chain ? rest->front().body : *rest);
    if (!is_chain) break;
    rest = &rest->front().otherwise;
  }
  close_scope();
  open_lines_.pop_back();
  --depth_;
  line("}");
}

void CppWriter::write_table(const Statement& statement) {
  const Storage storage = storage_of(statement.target);
  if (storage == Storage::heap)
    return line("priority_queue<List, vector<List>, greater<List>> " + declare(statement.target.slot) + ";");
  if (storage == Storage::numbering) {
    std::vector<std::string> types;
    for (const Expr& key : statement.values) types.push_back(type_of(key.shape.depth));
    const std::string key = types.size() > 1 ? "tuple<" + join(types, ", ") + ">" : types[0];
    return line(fmt::format("map<{}, Int> {};", key, declare(statement.target.slot)));
  }
  std::string type = storage == Storage::byte_table ? "signed char" : "Int";
  std::string arguments = value(statement.values.back()).text;
  for (std::size_t at = statement.values.size() - 1; at-- > 0;) {
    const std::string rows = native(statement.values[at]);
    arguments = rows + ", " + (at + 2 == statement.values.size() ? arguments : type + "(" + arguments + ")");
    type = "vector<" + type + ">";
  }
  line(fmt::format("{} {}({});", type, declare(statement.target.slot), arguments));
}

// A user's program passes a vector of `long long`, or a string.
std::string CppWriter::parameter(const Expr& variable, const Statement& function,
                                 std::vector<std::string>& conversions) {
  const bool is_read =
      std::ranges::any_of(function.body, [&](const Statement& it) { return mentions(it, variable.slot); });
  const std::string mark = is_read || program_.main ? "" : "[[maybe_unused]] ";
  const std::string name = declare(variable.slot);
  const int depth = variable.shape.depth;
  const bool is_text = variable.shape.flavour == lang::Flavour::character;
  if (depth == 0) return mark + "Int " + name;
  if (program_.main || (!is_text && !is_wide())) return fmt::format("{}const {}& {}", mark, type_of(depth), name);
  std::string type = !is_text ? "vector<long long>" : has_wide_characters_ ? "std::u32string" : "string";
  for (int level = 1; level < depth; ++level) type = "vector<" + type + ">";
  const std::string given = temporary(name + "_given");
  if (is_read) conversions.push_back(fmt::format("const {} {} = widen({});", type_of(depth), name, given));
  return fmt::format("{}const {}& {}", mark, type, given);
}

std::string CppWriter::result(const Expr& expr) {
  return result_type_ == "bool" ? condition(expr).text : result_type_ == "long long" ? native(expr) : value(expr).text;
}

void CppWriter::write_function(const Statement& statement) {
  const Variable variable = program_[statement.target];
  const bool is_inner = depth_ > 0;
  const Interval range = variable.promised ? variable.promised->items : Interval{};
  const std::string type = program_.main                  ? type_of(variable.shape.depth)
                           : variable.is_condition        ? "bool"
                           : range.is_within(int64_range) ? "long long"
                                                          : "Int";
  const std::string outer_type = std::exchange(result_type_, type);
  comment_lines("//", statement.text);
  const std::string name = declare(statement.target.slot);
  open("");
  const std::size_t head = lines_.size() - 1;
  for_each_expression(statement.body, [&](const Expr& it) {
    const bool is_known = it.op == Op::number || it.op == Op::literal;
    has_wide_characters_ |= is_known && it.shape.flavour == lang::Flavour::character && range_of(it).high > 127;
  });
  std::vector<std::string> parameters, types, conversions;
  for (const Expr& each : statement.values) {
    parameters.push_back(parameter(each, statement, conversions));
    types.push_back(parameters.back().substr(0, parameters.back().rfind(' ')));
  }
  lines_[head].text =
      is_inner ? fmt::format("function<{0}({1})> {2} = [&]({3}) -> {0} {{", type, join(types, ", "), name,
                             join(parameters, ", "))
               : fmt::format("{}{} {}({}) {{", program_.main ? "" : "inline ", type, name, join(parameters, ", "));
  for (std::string& conversion : conversions) line(std::move(conversion));
  write(statement.body);
  close();
  if (is_inner) lines_.back().text += ";";
  if (!is_inner) line("");
  result_type_ = outer_type;
}

// Text that needs no list of letters.
std::optional<Text> CppWriter::known_text(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const auto is_known = [](const Expr& it) {
    return it.op == Op::literal && Extent::of(it.literal, it.shape.depth).items.low > 0;
  };
  if (is_known(expr)) return Text{cpp_string(text_of(expr.literal))};
  if (expr.op == Op::name) return Text{"name_of(" + value(operands[0]).text + ")"};
  if (expr.op == Op::index && is_known(operands[0])) {
    std::vector<std::string> words;
    for (std::size_t at = 0; at < operands[0].literal.size(); ++at)
      words.push_back(cpp_string(text_of(operands[0].literal.at(at))));
    return Text{"vector<string>{" + join(words, ", ") + "}[" + native(operands[1]) + "]"};
  }
  // A walk or a def would stand before the statement, where the condition does not guard it.
  const auto is_plain = [&](const Expr& it) {
    return is_known(it) || (it.op == Op::name && !is_costly(it.operands[0]) && !has_def(it));
  };
  if (expr.op != Op::choose || !is_plain(operands[1]) || !is_plain(operands[2])) return std::nullopt;
  return Text{fmt::format("({} ? {} : {})", condition(operands[0]).at_least(Precedence::either),
                          known_text(operands[1])->text, known_text(operands[2])->text)};
}

std::string CppWriter::shown(const Expr& expr) {
  if (expr.shape.depth > 0) {
    const std::optional<Text> text = known_text(expr);
    return text ? text->text : "word_of(" + value(expr).text + ")";
  }
  if (expr.shape.flavour == lang::Flavour::character) {
    return range_of(expr).is_within({1, 127}) ? "char(" + native(expr) + ")" : "word_of(List{" + stored(expr) + "})";
  }
  if (expr.shape.flavour == lang::Flavour::player) {
    return range_of(expr).is_within({0, 2}) ? "NAMES[" + native(expr) + "]" : "name_of(" + value(expr).text + ")";
  }
  const Text text = value(expr);
  return (is_wide() || is_narrow(expr) ? "(long long)" : "") +
         text.at_least(is_wide() || is_narrow(expr) ? Precedence::atom : Precedence::sum);
}

void CppWriter::write_output(const Statement& statement) {
  const bool is_line = statement.kind == Kind::print;
  const std::string end = is_line ? " << '\\n';" : ";";
  if (std::ranges::none_of(statement.values, is_several)) {
    std::vector<std::string> items;
    for (const Expr& expr : statement.values) items.push_back(shown(expr));
    return line("cout" + (items.empty() ? "" : " << " + join(items, is_line ? " << ' ' << " : " << ")) + end);
  }
  const std::string gap = is_line ? temporary("gap") : "";
  if (is_line) line("string " + gap + ";");
  const auto put = [&](const Expr& item) {
    line("cout << " + (is_line ? gap + " << " : "") + shown(item) + ";");
    if (is_line) line(gap + " = \" \";");
  };
  for (const Expr& expr : statement.values) {
    if (is_several(expr)) for_each(flattened(expr), put);
    if (!is_several(expr)) put(expr);
  }
  if (is_line) line("cout" + end);
}

std::string CppWriter::preamble(const std::string& code) const {
  const auto uses = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return print::has_word(code, word); });
  };
  const bool has_lists = uses({"List", "vector"});
  std::string text;
  if (uses({"min", "max"}) || has_lists || is_wide()) text += "#include <algorithm>\n";
  if (uses({"function", "greater"})) text += "#include <functional>\n";
  if (program_.main || is_wide()) text += "#include <iostream>\n";
  if (uses({"map"})) text += "#include <map>\n";
  if (uses({"priority_queue"})) text += "#include <queue>\n";
  if (uses({"string", "u32string"}) || is_wide()) text += "#include <string>\n";
  if (uses({"tuple"})) text += "#include <tuple>\n";
  if (uses({"widen"})) text += "#include <type_traits>\n";
  if (has_lists) text += "#include <vector>\n";
  text += program_.main ? "using namespace std;\n" : "\nnamespace formula {\n\n";
  for (const char* word : {"max", "min", "string", "vector"}) {
    if (!program_.main && (uses({word}) || (has_lists && word[0] == 'v')))
      text += fmt::format("using std::{};\n", word);
  }
  const bool has_built_in = bits_ == 128 && program_.main;
  if (has_built_in) text += "#ifdef __SIZEOF_INT128__\nusing Int = __int128;\n#else  // a 32-bit compiler\n";
  text += is_wide() ? fmt::format("{}\nusing Int = Wide<{}>;\n", wide_integer_code(), (bits_ + 31) / 32)
                    : "using Int = long long;\n";
  if (has_built_in) text += "#endif\n";
  if (has_lists) text += fmt::format("using List = vector<{}>;\n", has_short_items_ ? "int" : "Int");
  if (!program_.main) return text + "\n";
  const auto& [first, second, draw] = player_names_;
  if (uses({first.c_str(), second.c_str(), draw.c_str()})) {
    text += fmt::format("const int {} = 0, {} = 1{};\n", first, second, uses({draw.c_str()}) ? ", Draw = 2" : "");
  }
  if (uses({"NAMES"})) {
    text += fmt::format("const char* const NAMES[] = {{{}, {}, \"Draw\"}};\n", cpp_string(program_.players[0]),
                        cpp_string(program_.players[1]));
  }
  return text + "\n";
}

std::string CppWriter::text() {
  for (const std::string& remark : program_.remarks) comment_lines("//", remark);
  const std::string remarks = take_text(0);
  write(Block(program_.functions));
  if (program_.main) {
    open("int main()");
    line("ios::sync_with_stdio(false);");
    line("cin.tie(nullptr);");
    if (program_.recursion > shallow_recursion) line("enlarge_stack();");
    write(Block(*program_.main));
    close();
  }
  const std::string code = code_text();
  std::string helpers;
  for (const std::string& helper : helpers_for(code, cpp_helpers())) {
    helpers += (program_.main ? without_inline(helper) : helper) + "\n";
  }
  return remarks + preamble(code + helpers) + helpers + take_text(2) +
         (program_.main ? "" : "}  // namespace formula\n");
}

std::string cpp_source(const Program& program, Meter meter) { return CppWriter(program, std::move(meter)).text(); }

}  // namespace backsolve::code
