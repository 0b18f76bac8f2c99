// Writes Python 3.8. Its integers are unbounded, and its `//` and `%` are the rules language's. Its lists are shared,
// so one that is changed in place is copied wherever it is stored or stored from.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "write/code/python_operators.hpp"
#include "write/code/source.hpp"
#include "write/code/writer.hpp"

namespace backsolve::code {
namespace {

using enum lang::Precedence;

constexpr std::string_view python_words =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield abs all any bin bool chr int len "
    "list map max min ord pow print range reversed set sorted sum tuple main NAMES";

std::string python_string(const Value& letters) {
  std::string quoted = "\"";
  for (std::size_t index = 0; index < letters.size(); ++index) {
    const Int letter = letters.int_at(index);
    quoted += letter < ' ' || letter > '~' ? fmt::format("\\U{:08x}", letter)
                                           : fmt::format("{}{:c}", letter == '"' || letter == '\\' ? "\\" : "", letter);
  }
  return quoted + "\"";
}

// `form` is applied to what lies that many levels down.
std::string mapped(const std::string& list, int levels, std::string_view form) {
  if (levels == 0) return fmt::format(fmt::runtime(form), list);
  const std::string row = "row" + std::string(static_cast<std::size_t>(levels - 1), 's');
  return fmt::format("[{} for {} in {}]", mapped(row, levels - 1, form), row, list);
}

// No other list holds it, or any row of it.
bool is_new(const Expr& list) {
  const Op op = list.op;
  if (list.shape.depth == 0) return true;
  if (op == Op::comprehension) return is_new(list.operands.back());
  return list.shape.depth == 1 && op != Op::variable && op != Op::index && op != Op::list_min && op != Op::list_max &&
         family_of(op) != lang::Family::control && family_of(op) != lang::Family::extreme;
}

std::string as_tuple(const std::string& value, int depth) {
  if (depth <= 2) return depth == 0 ? value : depth == 1 ? "tuple(" + value + ")" : "tuple(map(tuple, " + value + "))";
  return "tuple(" + as_tuple("rows", depth - 1) + " for rows in " + value + ")";
}

class PythonWriter final : public Writer {
 public:
  PythonWriter(const Program& program, Meter meter) : Writer(program, std::move(meter), python_words, python::helpers) {
    for_each_statement(program, [&](const Statement& it) {
      if (it.target.op == Op::index || (it.kind == Kind::update && it.op == Op::join))
        mutated_.insert(lang::root_of(it.target).slot);
      recurses_ |= it.kind == Kind::function && it.most > 0;
    });
  }

  std::string text() {
    for (const std::string& remark : program_.remarks) comment_lines("#", remark);
    std::string text = take_text(0);
    for (const Statement& function : Block(program_.functions)) write(function);
    if (program_.main) write_main();
    const std::string code = code_text();
    std::vector<Helper> known(std::begin(python::helpers), std::end(python::helpers));
    known.insert(known.end(), program_.python_helpers.begin(), program_.python_helpers.end());
    const std::vector<std::string> helpers = helpers_for(code, known);
    std::string definitions;
    for (const std::string& helper : helpers) {
      if (helper.starts_with("def ")) definitions += "\n\n" + helper + "\n";
      if (!helper.starts_with("def ")) text += (helper.starts_with("import") ? "" : "\n") + helper + "\n";
    }
    return text + constants(code + definitions) + definitions + take_text(4);
  }

 private:
  std::string constants(const std::string& code) const {
    std::string text;
    if (!program_.main) return text;
    if (std::ranges::any_of(player_names_, [&](const std::string& name) { return print::has_word(code, name); })) {
      text += join({player_names_.begin(), player_names_.end()}, ", ") + " = 0, 1, 2\n";
    }
    if (!print::has_word(code, "NAMES")) return text;
    return text + fmt::format("NAMES = [{}, {}, \"Draw\"]\n", python_string(characters_of(program_.players[0])),
                              python_string(characters_of(program_.players[1])));
  }

  void write_main() {
    line("");
    line("");
    write_body("def main():", Block(*program_.main));
    line("");
    line("");
    const std::string shown = code_text() + python_string(characters_of(program_.players[0] + program_.players[1]));
    if (shown.find("\\U") != std::string::npos || print::has_word(shown, "chr"))
      line("sys.stdout.reconfigure(encoding=\"utf-8\")");
    if (!recurses_) return line("main()");
    line("sys.setrecursionlimit(10**6)");
    line(fmt::format("threading.stack_size({} * 2**20)", program_.recursion > shallow_recursion ? 250 : 100));
    line("threading.Thread(target=main).start()");
  }

  Text literal(const Value& value, lang::Shape shape) {
    const bool is_text =
        shape.flavour == lang::Flavour::character && Extent::of(value, shape.depth).items.is_within({' ', '~'});
    if (shape.depth == 0) {
      return is_text ? Text{"ord(" + python_string(Value::list_of(std::vector{value.number()})) + ")"}
                     : number_text(value.number(), shape.flavour);
    }
    if (is_text && shape.depth == 1 && value.size() > 0) return {"list(b" + python_string(value) + ")"};
    std::vector<std::string> items;
    for (std::size_t index = 0; index < value.size(); ++index) {
      items.push_back(literal(value.at(index), item_shape(shape)).text);
    }
    return {"[" + join(items, ", ") + "]"};
  }

  // What a loop runs over, which need not be a list.
  std::string iterable(const Expr& source) {
    if (is_descending(source)) return "reversed(" + iterable(source.operands[0]) + ")";
    if (!is_range(source)) return value(source).at_least(either);
    const std::string first = is_number(source.operands[0], 0) ? "" : value(source.operands[0]).text + ", ";
    return "range(" + first + value(make(Op::add, {source.operands[1], number(source.op == Op::range ? 1 : 0)})).text +
           ")";
  }

  // `for x in xs`, which declares x in a new scope.
  std::string clause(const Expr& each, const std::string& source) {
    open_scope();
    const bool is_unread = program_.variables[each.binds[0]].name == "_";
    return fmt::format("for {} in {}", is_unread ? "_" : declare(each.binds[0]), source);
  }

  std::string source_of(const Expr& each) {
    const Expr& source = each.operands[0];
    const bool counts =
        program_.variables[each.binds[0]].name == "_" && source.op == Op::range && is_number(source.operands[0], 1);
    return counts ? "range(" + value(source.operands[1]).text + ")" : iterable(source);
  }

  std::string generator(const Expr& comprehension) {
    const bool was_inline = std::exchange(is_inline_, true);
    std::string clauses;
    int scopes = 0;
    for (std::size_t index = 0; index + 1 < comprehension.operands.size(); ++index) {
      const Expr& each = comprehension.operands[index];
      clauses += " " + (each.op == Op::each ? clause(each, source_of(each))
                                            : "if " + condition(each.operands[0]).at_least(either));
      scopes += each.op == Op::each;
    }
    const std::string item = value(comprehension.operands.back()).at_least(either);
    while (scopes-- > 0) close_scope();
    is_inline_ = was_inline;
    return item + clauses;
  }

  Text aggregate(const Expr& expr) {
    const Expr& source = expr.operands[0];
    const bool is_generated = source.op == Op::comprehension;
    const std::string items = is_generated ? generator(source) : iterable(source);
    const std::string apart = is_generated ? "(" + items + ")" : items;
    if (expr.op == Op::count) {
      return {is_generated && is_condition(source.operands.back()) ? "sum(" + items + ")"
                                                                   : "sum(map(bool, " + apart + "))"};
    }
    const bool may_be_empty =
        (expr.op == Op::list_min || expr.op == Op::list_max) && meter_.measure(source).lengths[0].low < 1;
    if (may_be_empty)
      return {fmt::format("{}({}, default={})", about(expr.op).name, apart, expr.shape.depth > 0 ? "[]" : "0")};
    return {fmt::format("{}({})", about(expr.op).name, items)};
  }

  // Inside an expression there can be no statement.
  Text binding(const Expr& expr) {
    const bool folds = expr.op == Op::fold;
    const std::vector<std::string> firsts = texts_of(std::span(expr.operands).first(expr.binds.size()));
    const std::string source = folds ? iterable(expr.operands[1].operands[0]) : "";
    if (is_inline_) open_scope();
    std::vector<std::string> names;
    for (const Slot slot : expr.binds) names.push_back(declare(slot));
    if (is_inline_) {
      if (folds) names.push_back(declare(expr.operands[1].binds[0]));
      const std::string lambda = "lambda " + join(names, ", ") + ": " + value(expr.operands.back()).text;
      close_scope();
      return {folds ? fmt::format("functools.reduce({}, {}, {})", lambda, source, firsts[0])
                    : "(" + lambda + ")(" + join(firsts, ", ") + ")"};
    }
    for (std::size_t index = 0; index < names.size(); ++index) line(names[index] + " = " + firsts[index]);
    if (!folds) return value(expr.operands.back());
    line(clause(expr.operands[1], source) + ":");
    ++depth_;
    line(names[0] + " = " + value(expr.operands[2]).text);
    --depth_;
    close_scope();
    return {names[0]};
  }

  Text value(const Expr& expr) override {
    const Op op = expr.op;
    if (op == Op::number) return literal(expr.number, expr.shape);
    if (op == Op::literal) return literal(expr.literal, expr.shape);
    if (op == Op::variable) return {name_of(expr.slot)};
    if (storage_of(expr) == Storage::heap) return {"heapq.heappop(" + name_of(callee_of(expr)) + ")"};
    if (storage_of(expr) == Storage::numbering) {
      std::vector<std::string> key;
      for (const Expr& part : expr.operands) key.push_back(as_tuple(value(part).text, part.shape.depth));
      return {fmt::format("{0}.setdefault({1}, len({0}))", name_of(callee_of(expr)),
                          key.size() == 1 ? key[0] : "(" + join(key, ", ") + ")")};
    }
    if (op == Op::let || op == Op::fold) return binding(expr);
    if (op == Op::comprehension) return {"[" + generator(expr) + "]"};
    if (op == Op::list) return {"[" + join(texts_of(expr.operands), ", ") + "]"};
    if (is_range(expr)) return {"list(" + iterable(expr) + ")"};
    if (is_folding(op)) return aggregate(expr);
    const Spelling* spelling = print::find_spelling(python::spellings, op);
    if (spelling == nullptr) return call_of(expr);
    std::vector<Text> operands = operands_of(expr);
    if (op == Op::slice) operands.resize(3);
    return spell(*spelling, operands);
  }

  Text condition(const Expr& expr) override {
    if (expr.op == Op::number) return {expr.number != 0 ? "True" : "False"};
    const bool is_bare = is_condition(expr) || (expr.op != Op::modulo && range_of(expr).is_within({0, 1}));
    return value(is_bare ? expr : make_operation(Op::not_equal, expr, 0));
  }

  Text guarded(const Expr& expr, bool is_condition) override {
    const bool was_inline = std::exchange(is_inline_, true);
    Text text = is_condition ? condition(expr) : value(expr);
    is_inline_ = was_inline;
    return text;
  }

  std::string stored(const Expr& expr, bool into_mutated) {
    const Text text = value(expr);
    const bool is_safe =
        is_new(expr) || expr.op == Op::literal || reads_input(expr) || (!into_mutated && !mentions_any(expr, mutated_));
    return is_safe ? text.text : mapped(text.at_least(atom), expr.shape.depth - 1, "{}[:]");
  }

  // A truth value would print as a word.
  std::string integer(const Expr& expr) {
    const std::string text = value(expr).text;
    const bool is_integer = expr.op == Op::number || expr.op == Op::add || expr.op == Op::subtract ||
                            expr.op == Op::multiply || expr.op == Op::divide || expr.op == Op::modulo ||
                            expr.op == Op::negate || expr.op == Op::sum;
    return is_integer ? text : "int(" + text + ")";
  }

  std::string shown(const Expr& expr) {
    const std::vector<Expr>& operands = expr.operands;
    if (expr.shape.flavour == lang::Flavour::integer) return integer(expr);
    if (expr.shape.flavour == lang::Flavour::player) {
      return range_of(expr).is_within({0, 2}) ? "NAMES[" + value(expr).text + "]" : "name_of(" + value(expr).text + ")";
    }
    if (expr.shape.depth == 0) return "chr(" + value(expr).text + ")";
    if (expr.op == Op::literal) return python_string(expr.literal);
    if (expr.op == Op::name) return "NAMES[" + value(operands[0]).text + "]";
    if (expr.op != Op::choose) return "\"\".join(map(chr, " + value(expr).text + "))";
    const std::string test = condition(operands[0]).at_least(either);
    const bool was_inline = std::exchange(is_inline_, true);
    const std::string text = (operands[1].op == Op::choose ? "(" + shown(operands[1]) + ")" : shown(operands[1])) +
                             " if " + test + " else " + shown(operands[2]);
    is_inline_ = was_inline;
    return text;
  }

  void write_output(const Statement& statement) {
    std::vector<std::string> items;
    for (const Expr& expr : statement.values) {
      if (!is_several(expr)) {
        items.push_back(shown(expr));
        continue;
      }
      const Expr flat = flattened(expr);
      std::string clauses;
      for (std::size_t at = 0; at + 1 < flat.operands.size(); ++at)
        clauses += " " + clause(flat.operands[at], source_of(flat.operands[at]));
      items.push_back("*[" + shown(flat.operands.back()) + clauses + "]");
      for (std::size_t at = 0; at + 1 < flat.operands.size(); ++at) close_scope();
    }
    if (statement.kind == Kind::write) items.emplace_back(R"(sep="", end="")");
    line("print(" + join(items, ", ") + ")");
  }

  void write_store(const Statement& statement) {
    const Expr& target = statement.target;
    const Expr& source = statement.values[0];
    const Expr* appended = appended_item(statement);
    const std::string text =
        stored(appended != nullptr ? *appended : source, mutated_.contains(lang::root_of(target).slot));
    if (target.op == Op::variable && find_name(target.slot) == nullptr) declare(target.slot);
    if (storage_of(target) == Storage::heap) return line("heapq.heappush(" + value(target).text + ", " + text + ")");
    if (appended != nullptr) return line(value(target).text + ".append(" + text + ")");
    line(fmt::format("{} {}= {}", value(target).text, statement.kind == Kind::update ? about(statement.op).name : "",
                     text));
  }

  void write_table(const Statement& statement) {
    if (const Storage storage = storage_of(statement.target); storage == Storage::heap || storage == Storage::numbering)
      return line(declare(statement.target.slot) + (storage == Storage::heap ? " = []" : " = {}"));
    const std::vector<Expr>& sizes = statement.values;
    std::string text = "[" + value(sizes.back()).text + "] * " + value(sizes[sizes.size() - 2]).at_least(sign);
    for (std::size_t at = sizes.size() - 2; at-- > 0;)
      text = fmt::format("[{} for _ in range({})]", text, value(sizes[at]).text);
    line(declare(statement.target.slot) + " = " + text);
  }

  void write_function(const Statement& statement) {
    if (depth_ == 0) lines_.insert(lines_.end(), 2, {});
    comment_lines("#", statement.text);
    const std::string name = declare(statement.target.slot);
    open_scope();
    std::vector<std::string> names;
    for (const Expr& parameter : statement.values) names.push_back(declare(parameter.slot));
    line(fmt::format("def {}({}):", name, join(names, ", ")));
    for (std::size_t at = 0; !program_.main && at < names.size(); ++at) {
      const lang::Shape shape = statement.values[at].shape;
      if (shape.flavour != lang::Flavour::character) continue;
      lines_.push_back({depth_ + 1, names[at] + " = " + mapped(names[at], shape.depth, "ord({})")});
    }
    gives_integer_ = !program_.main && !program_[statement.target].is_condition;
    write_body("", statement.body);
    close_scope();
  }

  void write_body(const std::string& head, const Block& body) {
    if (!head.empty()) line(head);
    const std::size_t start = lines_.size();
    ++depth_;
    open_scope();
    for (const Statement& statement : body) write(statement);
    if (std::all_of(lines_.begin() + static_cast<std::ptrdiff_t>(start), lines_.end(),
                    [](const Line& it) { return it.is_comment; }))
      line("pass");
    close_scope();
    --depth_;
  }

  void write_branch(const Statement& statement, bool is_chained) {
    const Expr& test = statement.values[0];
    write_body((is_chained ? "elif " + guarded(test, true).text : "if " + condition(test).text) + ":", statement.body);
    const Block& rest = statement.otherwise;
    if (rest.size() == 1 && rest[0].kind == Kind::branch) return write_branch(rest[0], true);
    if (!rest.empty()) write_body("else:", rest);
  }

  void write_loop(const Statement& statement) {
    const Expr& each = statement.values[0];
    const bool is_changed_inside = !is_range(each.operands[0]) && is_written_in(statement.body, each.operands[0]);
    // The variable is a row of its source, and so may change after the loop.
    if (mentions_any(each.operands[0], mutated_)) mutated_.insert(each.binds[0]);
    write_body(clause(each, is_changed_inside ? stored(each.operands[0], true) : source_of(each)) + ":",
               statement.body);
    close_scope();
  }

  void write(const Statement& statement) {
    const std::vector<Expr>& values = statement.values;
    // clang-format off
    switch (statement.kind) {
      case Kind::assign:
      case Kind::update:   return write_store(statement);
      case Kind::branch:   return write_branch(statement, false);
      case Kind::loop:     return write_loop(statement);
      case Kind::repeat:   return write_body("while " + guarded(values[0], true).text + ":", statement.body);
      case Kind::print:
      case Kind::write:    return write_output(statement);
      case Kind::give:     return line(values.empty() ? "return" : "return " + (gives_integer_ ? integer(values[0]) : value(values[0]).text));
      case Kind::leave:    return line("break");
      case Kind::table:    return write_table(statement);
      case Kind::function: return write_function(statement);
      case Kind::call:     return line(value(values[0]).text);
      case Kind::comment:  return comment_lines("#", statement.text);
      case Kind::assume:   return;
    }
    // clang-format on
  }

  std::set<Slot> mutated_;
  bool recurses_ = false;
  bool is_inline_ = false;
  bool gives_integer_ = false;
};

}  // namespace

std::string python_source(const Program& program, Meter meter) {
  return PythonWriter(program, std::move(meter)).text();
}

}  // namespace backsolve::code
