#include "workbench/validator.hpp"

#include <algorithm>

#include "eval/instance.hpp"
#include "solution/block.hpp"
#include "workbench/inputs/answer_flow.hpp"
#include "write/code/source.hpp"
#include "write/code/tidy.hpp"

namespace backsolve::workbench {
namespace {

using lang::Action;
using lang::Expr;
using lang::Op;
using lang::Structure;

// A length of -1 is read before the items. The layout is that of `InputLayout`.
constexpr code::Helper validator_helpers[] = {
    {"re", "import re"},
    {"traceback", "import traceback"},
    {"INPUT", R"(INPUT = sys.stdin.buffer.read()
WORD = re.compile(rb"\S+")
NUMBER = re.compile(rb"0|-?[1-9][0-9]{0,18}")
cursor = 0
owes_line = False)"},
    {"reject", R"(def reject(why):
    line = INPUT.count(b"\n", 0, max(cursor - 1, 0)) + 1
    print(f"near line {line} of the input: {why}", file=sys.stderr)
    sys.exit(43))"},
    {"require", R"(def require(holds):
    if not holds:
        reject("it fails " + traceback.extract_stack()[-2].line))"},
    {"is_line_open", "def is_line_open():\n    return cursor > 0 and INPUT[cursor - 1] != 10"},
    {"expect", R"(def expect(byte, name):
    global cursor
    if not INPUT.startswith(byte, cursor):
        reject("expected " + name)
    cursor += 1)"},
    {"end_line", R"(def end_line():
    global owes_line
    if owes_line or is_line_open():
        expect(b"\n", "a line end")
    owes_line = False)"},
    {"has_more", "def has_more():\n    return cursor < len(INPUT)"},
    {"accept", R"(def accept():
    if has_more():
        reject("expected the end of the file")
    sys.exit(42))"},
    {"next_word", R"(def next_word():
    global cursor
    if is_line_open():
        expect(b" ", "a space")
    word = WORD.match(INPUT, cursor) or reject("expected an item")
    cursor = word.end()
    return word.group())"},
    {"next_number", R"(def next_number():
    word = next_word()
    if not NUMBER.fullmatch(word) or not -2**63 <= int(word) < 2**63:
        reject("expected a number in plain digits")
    return int(word))"},
    {"next_player", R"(def next_player():
    word = next_word()
    words = [b"0", b"1", NAMES[0].encode(), NAMES[1].encode()]
    return words.index(word) % 2 if word in words else reject("expected a player"))"},
    {"next_text", R"(def next_text(longest):
    global owes_line
    owes_line = True
    try:
        return list(map(ord, next_word().decode())) if longest != 0 else []
    except UnicodeDecodeError:
        reject("expected UTF-8"))"},
    {"next_letter", R"(def next_letter():
    word = next_text(1)
    return word[0] if len(word) == 1 else reject("expected one character"))"},
    {"next_range", R"(def next_range(length):
    count = length if length >= 0 else next_number()
    return range(count) if count >= 0 else reject("expected a length"))"},
    {"next_rows", R"(def next_rows(lengths, next_row):
    global owes_line
    if len(lengths) == 1:
        owes_line = True
        return next_row(lengths[0])
    places = next_range(lengths[0])
    end_line()
    rows = []
    for _ in places:
        rows.append(next_rows(lengths[1:], next_row))
        end_line()
    return rows)"},
    {"next_numbers", R"(def next_numbers(*lengths):
    return next_rows(lengths, lambda length: [next_number() for _ in next_range(length)]))"},
    {"next_players", R"(def next_players(*lengths):
    return next_rows(lengths, lambda length: [next_player() for _ in next_range(length)]))"},
    {"next_texts", "def next_texts(*lengths):\n    return next_rows(lengths, next_text)"},
    {"is_distinct", "def is_distinct(items):\n    return len(set(map(repr, items))) == len(items)"},
    {"is_forest", R"(def is_forest(edges):
    leader = {}
    for ends in edges:
        roots = []
        for v in ends:
            while leader.setdefault(v, v) != v:
                leader[v] = leader[leader[v]]
                v = leader[v]
            roots.append(v)
        if roots[0] == roots[1]:
            return False
        leader[roots[0]] = roots[1]
    return True)"},
    {"are_parents", "def are_parents(parents, root):\n    return is_forest(enumerate(parents, root + 1))"},
    {"is_simple_graph", R"(def is_simple_graph(edges):
    return all(u != v for u, v in edges) and is_distinct([sorted(ends) for ends in edges]))"},
    {"is_dag", R"(def is_dag(arcs):
    heads, waiting = {}, {}
    for u, v in arcs:
        heads.setdefault(u, []).append(v)
        waiting[v] = waiting.get(v, 0) + 1
    ready = [u for u in heads if u not in waiting]
    for u in ready:
        for v in heads.get(u, []):
            waiting[v] -= 1
            if waiting[v] == 0:
                ready.append(v)
    return not any(waiting.values()) and is_distinct(arcs))"},
};

// Each query becomes a stand-in. Those that are sure to be asked are added to `asked`.
void take_queries(Expr& expr, std::vector<Expr>* asked) {
  if (is_query(expr.op)) {
    if (asked != nullptr && std::ranges::count(*asked, expr) == 0) asked->push_back(expr);
    expr = expr.shape.depth > 0 ? code::empty_list(expr.shape) : code::number(0);
  }
  const std::size_t sure = code::sure_operands(expr).size();
  for (std::size_t at = 0; at < expr.operands.size(); ++at)
    take_queries(expr.operands[at], at < sure ? asked : nullptr);
}

// The block without its output, and with `require` of a query where a position is to be checked.
lang::Block checks_in(const lang::Block& block, const Outline& outline, bool checks_positions) {
  lang::Block checks;
  for (const lang::Statement& written : block) {
    lang::Statement statement = written;
    std::vector<Expr> asked;
    for (Expr& target : statement.targets) take_queries(target, nullptr);
    for (Expr& value : statement.values) take_queries(value, checks_positions ? &asked : nullptr);
    for (Expr& query : asked) checks.push_back({.action = Action::require, .values = {std::move(query)}});
    statement.body = checks_in(written.body, outline, checks_positions && outline.facts(written) != nullptr);
    statement.otherwise = checks_in(written.otherwise, outline, false);
    if (statement.action != Action::print && statement.action != Action::write) checks.push_back(std::move(statement));
  }
  return checks;
}

class ValidatorWriter {
 public:
  explicit ValidatorWriter(const lang::Rules& rules) : rules_(rules), program_(rules.players) {
    program_.python_helpers = validator_helpers;
    program_.remarks = {"Checks an input's values and layout. The exit code is 42 if it is valid, and 43 if not."};
  }

  std::string write(const std::vector<Value>& constants, Budget& budget) && {
    solution::MainWriter writer(program_, rules_, constants);
    writer.finish(writer.write([&](Op /*query*/, const solution::Position& position) { return is_legal(position); },
                               [&](const lang::Statement& statement, solution::Position& now, code::Block& block) {
                                 add(statement, now, block);
                               }));
    program_.main->insert(program_.main->begin(), totals_.begin(), totals_.end());
    program_.main->push_back(code::perform(call("accept")));
    tidy(program_);
    code::Meter meter(program_, budget);
    meter.run(*program_.main);
    return "#!/usr/bin/env python3\n" + python_source(program_, meter);
  }

 private:
  Expr call(const std::string& helper, std::vector<Expr> arguments = {}, lang::Shape result = {}) {
    return code::make_call(program_.add_helper(helper, result), std::move(arguments));
  }

  void require(const Expr& condition, code::Block& block) {
    if (!lang::is_true(condition)) block.push_back(code::perform(call("require", {condition})));
  }

  Expr fits(const Expr& value, const lang::Type& type) {
    const Structure structure = type.structure;
    const Expr is_inside = solution::has_type(program_, value, type);
    if (structure == Structure::plain) return is_inside;
    if (structure == Structure::parents)
      return lang::conjoin({is_inside, call("are_parents", {value, type.items.low.value()})});
    const char* test = structure == Structure::tree    ? "is_forest"
                       : structure == Structure::graph ? "is_simple_graph"
                       : structure == Structure::dag   ? "is_dag"
                                                       : "is_distinct";
    return lang::conjoin({is_inside, call(test, {value})});
  }

  // A default is the rules' own affair, and may be too long to build.
  Expr is_legal(solution::Position position) {
    std::vector<Expr> tests;
    for (lang::Slot slot = rules_.first_parameter; slot < rules_.first_local; ++slot) {
      const lang::Variable& variable = rules_.variables[slot];
      const Expr value = position.values.at(slot);
      if (!variable.initial || value != position(*variable.initial))
        tests.push_back(fits(value, position(variable.type)));
    }
    for (const Expr& rule : rules_.legal) tests.push_back(position(rule));
    return lang::conjoin(tests);
  }

  Expr reader_of(const lang::Type& type) {
    const bool is_text = type.flavour == lang::Flavour::character;
    const std::string item = type.flavour == lang::Flavour::player ? "player" : "number";
    if (type.dimensions.empty()) return call(is_text ? "next_letter" : "next_" + item, {}, {type.flavour});
    std::vector<Expr> lengths;
    for (const lang::Dimension& dimension : type.dimensions) {
      const bool is_word = is_text && &dimension == &type.dimensions.back();
      lengths.push_back(dimension.exact || is_word ? dimension.length.high.value_or(code::number(-1))
                                                   : code::number(-1));
    }
    return call(is_text ? "next_texts" : "next_" + item + "s", lengths,
                {type.flavour, static_cast<std::uint8_t>(lengths.size())});
  }

  void add_reading(const lang::Reading& reading, solution::Position& now, code::Block& block) {
    const lang::Type type = now(reading.type);
    const Expr variable = now.values.contains(reading.slot) ? now.values[reading.slot] : now.rename(reading.slot);
    block.push_back(code::assign(variable, reader_of(type)));
    block.back().reading = {.type = {.dimensions = std::vector<lang::Dimension>(type.dimensions.size())}};
    require(fits(variable, type), block);
    if (!reading.total) return;
    const Expr total = program_.add("total_" + program_[variable].name);
    totals_.push_back(code::assign(total, code::number(0)));
    block.push_back(code::update(total, Op::add, variable.shape.depth > 0 ? code::length_of(variable) : variable));
    require(make_operation(Op::less_equal, {total, now(*reading.total)}), block);
  }

  void add(const lang::Statement& statement, solution::Position& now, code::Block& block) {
    for (const lang::Reading& reading : statement.readings) add_reading(reading, now, block);
    if (statement.action == Action::read) block.push_back(code::perform(call("end_line")));
    if (statement.action == Action::stop) block.push_back(code::perform(call("accept")));
    if (statement.action == Action::require) require(now(statement.values[0]), block);
    if (statement.action == Action::repeat)
      block.push_back({.kind = code::Kind::repeat,
                       .values = {make_operation(Op::not_equal, call("has_more"), 0)},
                       .body = now(statement.body)});
  }

  const lang::Rules& rules_;
  code::Program program_;
  code::Block totals_;
};

}  // namespace

std::string validator_for(const Game& game, Budget& budget) try {
  const Outline outline(*game.rules());
  if (outline.input_needs_answers()) throw solution::Unfit{"what an input may hold depends on the answers"};
  lang::Rules rules = *game.rules();
  rules.contest = checks_in(*game.rules()->contest, outline, !AnswerFlow(outline).decides_positions());
  return ValidatorWriter(rules).write(eval::constants_of(game.rules(), budget), budget);
} catch (const solution::Unfit& unfit) {
  throw Error(Fault::limit, unfit.reason, "`backsolve validate --kattis` checks such an input");
}

}  // namespace backsolve::workbench
