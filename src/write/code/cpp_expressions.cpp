// The C++ writer's expressions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "write/code/cpp_helpers.hpp"
#include "write/code/cpp_writer.hpp"

namespace backsolve::code {
namespace {

using enum lang::Precedence;

// clang-format off
// Where C++ means the same by them.
constexpr Spelling cpp_plain_spellings[] = {
    {Op::divide, product, "@0 / #1"},              {Op::modulo, product, "@0 % #1"},
    {Op::shift_left, shift, "#0 << #1"},           {Op::shift_right, shift, "#0 >> #1"},
};
// clang-format on

bool is_plain_character(Int character) { return character >= ' ' && character <= '~'; }

bool is_plain_text(const Value& text) {
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (!is_plain_character(text.int_at(index))) return false;
  }
  return text.size() > 0;
}

}  // namespace

std::string cpp_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_escaped = letter == '"' || letter == '\\' || (letter == '?' && quoted.ends_with('?'));
    quoted +=
        !is_plain_character(byte) ? fmt::format("\\{:03o}", byte) : (is_escaped ? "\\" : "") + std::string(1, letter);
  }
  return quoted + "\"";
}

std::string CppWriter::type_of(int depth) {
  return depth == 0 ? "Int" : depth == 1 ? "List" : "vector<" + type_of(depth - 1) + ">";
}

Text CppWriter::literal(const Value& value, lang::Shape shape) {
  const bool is_text = shape.flavour == lang::Flavour::character;
  if (shape.depth == 0) {
    const Int number = value.number();
    has_wide_characters_ |= is_text && number > 127;
    if (!is_text || !is_plain_character(number)) return number_text(number, shape.flavour);
    return {fmt::format("'{}{:c}'", number == '\'' || number == '\\' ? "\\" : "", number)};
  }
  if (is_text && shape.depth == 1 && is_plain_text(value)) return {"letters_of(" + cpp_string(text_of(value)) + ")"};
  std::vector<std::string> items;
  for (std::size_t index = 0; index < value.size(); ++index) {
    items.push_back(literal(value.at(index), item_shape(shape)).text);
  }
  return {type_of(shape.depth) + "{" + join(items, ", ") + "}"};
}

// Whether C++ may give it a type that is narrower than `Int`.
bool CppWriter::is_narrow(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  const auto narrow = [&](const Expr& it) { return is_narrow(it); };
  if (expr.shape.depth > 0) return false;
  if (expr.op == Op::number || is_flag(expr.op)) return true;
  if (expr.op == Op::let) return is_narrow(operands.back());
  if (expr.op == Op::choose) return is_narrow(operands[1]) && is_narrow(operands[2]);
  if (expr.op == Op::index) {
    const Expr& root = lang::root_of(expr);
    return has_short_items_ || (root.op == Op::variable && program_[root].storage == Storage::byte_table);
  }
  if (expr.op == Op::shift_right) return is_narrow(operands[0]);
  return family_of(expr.op) == lang::Family::arithmetic && std::ranges::all_of(operands, narrow);
}

Text CppWriter::arithmetic(const Expr& expr) {
  std::vector<Text> operands = operands_of(expr);
  const Op op = expr.op;
  const bool shifts = op == Op::shift_left || op == Op::shift_right;
  const Spelling* plain = print::find_spelling(cpp_plain_spellings, op);
  const bool is_plain =
      plain != nullptr && (!shifts || !is_wide()) &&
      std::ranges::all_of(expr.operands, [&](const Expr& it) { return op == Op::shift_right || is_natural(it); });
  const Spelling& spelling = is_plain ? *plain : *print::find_spelling(cpp::spellings, op);
  const bool may_overflow =
      shifts ? is_narrow(expr.operands[0]) : is_narrow(expr) && !range_of(expr).is_within(int32_range);
  if (may_overflow && spelling.level != atom) operands[0] = {"Int(" + operands[0].text + ")"};
  return spell(spelling, operands);
}

// As a built-in integer, for an index or for output.
std::string CppWriter::native(const Expr& expr) {
  const Text text = value(expr);
  return is_wide() && expr.op != Op::number ? "(long long)" + text.at_least(atom) : text.text;
}

// Braces do not narrow.
std::string CppWriter::stored(const Expr& item) {
  const std::string text = value(item).text;
  return has_short_items_ && item.shape.depth == 0 && item.op != Op::number ? "int(" + text + ")" : text;
}

Text CppWriter::operation(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  if (family_of(expr.op) == lang::Family::arithmetic) return arithmetic(expr);
  if (expr.op == Op::index) {
    const std::string list = value(operands[0]).at_least(atom);
    return {list + "[" + native(operands[1]) + "]"};
  }
  if (expr.op == Op::list) {
    std::vector<std::string> items;
    for (const Expr& item : operands) items.push_back(stored(item));
    return {type_of(expr.shape.depth) + "{" + join(items, ", ") + "}"};
  }
  if (family_of(expr.op) == lang::Family::extreme) {
    const std::string items = join(texts_of(operands), ", ");
    return {fmt::format("{}<{}>({})", about(expr.op).name, type_of(expr.shape.depth),
                        operands.size() > 2 ? "{" + items + "}" : items)};
  }
  if (const std::optional<Expr> tests = expr.op == Op::contains ? as_comparisons(expr) : std::nullopt)
    return value(*tests);
  if (expr.op == Op::slice && operands.size() == 2) {
    return {"sliced(" + join(texts_of(operands), ", ") + ")"};
  }
  // `x % 2 == 0` holds of a negative x as of any other.
  const bool tests_zero = (expr.op == Op::equal || expr.op == Op::not_equal) && is_number(operands[1], 0);
  if (tests_zero && operands[0].op == Op::modulo && is_natural(operands[0].operands[1])) {
    const Text rest = spell(*print::find_spelling(cpp_plain_spellings, Op::modulo), operands_of(operands[0]));
    return spell(*print::find_spelling(cpp::spellings, expr.op), {rest, {"0"}});
  }
  const Spelling* spelling = print::find_spelling(cpp::spellings, expr.op);
  if (spelling == nullptr) return call_of(expr);
  std::vector<Text> texts = operands_of(expr);
  // `!a == b` is right, but compilers warn of it.
  if (is_comparison(expr.op) && operands[0].op == Op::logical_not) texts[0].level = choice;
  return spell(*spelling, texts);
}

bool CppWriter::needs_loop(const Expr& expr) {
  return is_folding(expr.op) || expr.op == Op::comprehension || expr.op == Op::fold || is_range(expr);
}

Text CppWriter::value(const Expr& expr) {
  if (expr.op == Op::number) return literal(expr.number, expr.shape);
  if (expr.op == Op::literal) return literal(expr.literal, expr.shape);
  if (expr.op == Op::variable) return {name_of(expr.slot)};
  if (is_call(expr) && storage_of(expr) == Storage::heap) return {"take_least(" + name_of(callee_of(expr)) + ")"};
  if (storage_of(expr) == Storage::numbering) {
    const std::string key = join(texts_of(expr.operands), ", ");
    return {fmt::format("{0}.try_emplace({1}, {0}.size()).first->second", name_of(callee_of(expr)),
                        expr.operands.size() > 1 ? "{" + key + "}" : key)};
  }
  if (is_call(expr)) return call_of(expr);
  if (expr.op == Op::let) {
    for (std::size_t index = 0; index < expr.binds.size(); ++index) {
      declare_as(declare(expr.binds[index]), expr.operands[index]);
    }
    return value(expr.operands.back());
  }
  if (!needs_loop(expr)) return operation(expr);
  const bool is_extreme = expr.op == Op::list_min || expr.op == Op::list_max;
  const std::string name = temporary(is_flag(expr.op)       ? "holds"
                                     : is_extreme           ? "extreme"
                                     : expr.shape.depth > 0 ? "items"
                                                            : "total");
  declare_as(name, expr);
  return {name};
}

Text CppWriter::condition(const Expr& expr) {
  if (expr.op == Op::number) return {expr.number != 0 ? "true" : "false"};
  const bool is_bare = (expr.op == Op::variable || expr.op == Op::index || is_call(expr)) && !is_wide() &&
                       range_of(expr).is_within({0, 1});
  return value(is_condition(expr) || is_bare ? expr : make_operation(Op::not_equal, expr, 0));
}

Text CppWriter::guarded(const Expr& expr, bool is_condition) {
  std::vector<Line> outer = std::exchange(lines_, {});
  open_scope();
  Text text = is_condition ? condition(expr) : value(expr);
  close_scope();
  std::string steps;
  for (const Line& each : std::exchange(lines_, std::move(outer))) steps += each.text + " ";
  if (steps.empty()) return text;
  return {fmt::format("[&]() -> {} {{ {}return {}; }}()", is_condition ? "bool" : type_of(expr.shape.depth), steps,
                      text.text)};
}

void CppWriter::add_to(const std::string& total, Op aggregate, const Expr& item, const std::string& is_first) {
  if (aggregate == Op::comprehension) return line(total + ".push_back(" + value(item).text + ");");
  if (const lang::Folding& folding = about(aggregate).folding; folding.first) {
    const Op step = *folding.step;
    const Text part = folding.takes_truth ? condition(item) : value(item);
    if (is_flag(aggregate)) return line(total + " = " + part.text + ";");
    if (step == Op::add || step == Op::bit_xor)
      return line(fmt::format("{} {}= {};", total, about(step).name, part.text));
    return line(total + " = " + spell(*print::find_spelling(cpp::spellings, step), {{total}, part}).text + ";");
  }
  const std::string text = value(item).text;
  const std::string better =
      fmt::format("{}<{}>({}, {})", about(aggregate).name, type_of(item.shape.depth), total, text);
  if (is_first.empty()) return line(total + " = " + better + ";");
  line(fmt::format("{} = {} ? {}({}) : {};", total, is_first, type_of(item.shape.depth), text, better));
  line(is_first + " = false;");
}

void CppWriter::declare_as(const std::string& name, const Expr& expr) {
  const std::string type = type_of(expr.shape.depth);
  const bool is_empty = expr.op == Op::literal && expr.literal.size() == 0;
  if (is_empty) return line(type + " " + name + ";");
  if (!needs_loop(expr)) return line(type + " " + name + " = " + value(expr).text + ";");
  if (expr.op == Op::fold) {
    declare_as(name, expr.operands[0]);
    open_loop(expr.operands[1], {});
    alias(expr.binds[0], name);
    line(name + " = " + value(expr.operands[2]).text + ";");
    return close();
  }
  const bool builds = expr.op == Op::comprehension || is_range(expr);
  const Expr& source = builds ? expr : expr.operands[0];
  const bool is_extreme = expr.op == Op::list_min || expr.op == Op::list_max;
  const bool starts_at_zero = expr.op == Op::list_max && expr.shape.depth == 0 && is_natural(expr);
  const Int first = about(expr.op).folding.first.value_or(0);
  line(is_flag(expr.op)       ? fmt::format("bool {} = {};", name, first != 0)
       : expr.shape.depth > 0 ? fmt::format("{} {};", type, name)
                              : fmt::format("{} {} = {};", type, name, first));
  const std::string is_first = is_extreme && !starts_at_zero ? temporary("is_first") : "";
  if (!is_first.empty()) line("bool " + is_first + " = true;");
  for_each(
      source, [&](const Expr& item) { add_to(name, builds ? Op::comprehension : expr.op, item, is_first); },
      expr.op == Op::any   ? name
      : expr.op == Op::all ? "!" + name
                           : "");
}

void CppWriter::for_each(const Expr& source, Visit visit, const std::string& done) {
  if (source.op == Op::comprehension) return for_each(source.operands, visit, done);
  const Expr item = add_item_of(source);
  for_each(std::vector{make_each(item, source), item}, visit, done);
}

void CppWriter::for_each(std::span<const Expr> clauses, Visit visit, const std::string& done) {
  if (clauses.size() == 1) return visit(clauses[0]);
  if (clauses[0].op == Op::filter) {
    open("if (" + condition(clauses[0].operands[0]).text + ")");
  } else {
    open_loop(clauses[0], {});
  }
  for_each(clauses.subspan(1), visit, done);
  if (clauses[0].op == Op::each && !done.empty()) line("if (" + done + ") break;");
  close();
}

// What a loop runs over is worked out once, before it.
void CppWriter::open_loop(const Expr& each, const Block& body) {
  const Expr& source = each.operands[0];
  const auto once = [&](const Expr& expr, bool is_kept, const char* wish) {
    if (!is_kept && !is_written_in(body, expr)) return value(expr).at_least(sum);
    std::string name = temporary(wish);
    declare_as(name, expr);
    return name;
  };
  const auto enter = [&] {
    open("");
    if (program_.variables[each.binds[0]].name == "_") program_.variables[each.binds[0]].name = "rep";
    return declare(each.binds[0]);
  };
  const bool descends = is_descending(source);
  if (!descends && !is_range(source)) {
    // A part of a temporary would not outlive the loop's head.
    const bool may_dangle =
        is_costly(source) && (source.op == Op::index || family_of(source.op) == lang::Family::control ||
                              family_of(source.op) == lang::Family::extreme);
    const std::string list = once(source, may_dangle, "items");
    const std::string type = source.shape.depth == 1 ? "Int" : "const " + type_of(source.shape.depth - 1) + "&";
    const std::string name = enter();
    lines_.back().text = fmt::format("for ({} {} : {}) {{", type, name, list);
    return;
  }
  const Expr& range = descends ? source.operands[0] : source;
  const bool is_open = range.op == Op::range_below;
  const Expr& end = range.operands[descends ? 0 : 1];
  const Expr start = descends ? make(Op::subtract, {range.operands[1], number(is_open ? 1 : 0)}) : range.operands[0];
  const std::string first = value(start).text;
  const std::string last = once(end, is_costly(end) || family_of(end.op) == lang::Family::function, "last");
  // The step after the last round would overflow. A loop that starts nearer to 0 never gets that far.
  const auto outwards = [&](const Expr& expr) { return descends ? -range_of(expr).low - 1 : range_of(expr).high; };
  const bool may_reach_limit = !is_wide() && (descends || !is_open) && outwards(end) >= int64_range.high &&
                               outwards(start) > int64_range.high / 2;
  const std::string name = enter();
  if (may_reach_limit) {
    lines_.back().text = fmt::format("for (Int {0} = {1}, {2} = {0} {3}= {4}; {2}; {2} = {0} {3} {4}, {0} {5}= {2}) {{",
                                     name, first, temporary("more"), descends ? '>' : '<', last, descends ? '-' : '+');
    return;
  }
  lines_.back().text = fmt::format("for (Int {0} = {1}; {0} {2} {3}; {4}{0}) {{", name, first,
                                   descends  ? ">="
                                   : is_open ? "<"
                                             : "<=",
                                   last, descends ? "--" : "++");
}

}  // namespace backsolve::code
