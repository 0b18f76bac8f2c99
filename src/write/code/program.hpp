// A program before it has a language: functions of plain statements, over the expressions of the rules language.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "lang/build.hpp"
#include "reduce/algebra/expressions.hpp"
#include "write/code/extent.hpp"

namespace backsolve::code {

using lang::Expr;
using lang::Op;
using lang::Slot;
using reduce::make_each;
using reduce::size_of;

// Expressions here never hold `turn`, `opponent`, `stuck` or a clause that unpacks, and their only queries are calls.
enum class Kind : std::uint8_t {
  assign,    // `target` takes `values[0]`; the first in a scope declares it
  update,    // `target` becomes `op` of itself and `values[0]`
  branch,    // `values[0]`, `body`, `otherwise`
  loop,      // `values[0]` is an `each`; `body`
  repeat,    // `body`, while `values[0]` holds, at most `most` times
  print,     // `values`, apart by spaces, and a line end
  write,     // `values` alone
  give,      // returns `values[0]`, or ends the program if there is none
  leave,     // the innermost loop
  table,     // declares `target`, with `values` as its sizes and then the value of every cell
  function,  // declares `target`, of the variables in `values`. One inside another may recurse, and runs `most` times
  call,      // `values[0]`, for its effect
  comment,   // `text`
  assume,    // `values[0]` holds; nothing is written
};

struct Statement {
  Kind kind = Kind::assign;
  Op op = Op::add;
  Expr target;
  std::vector<Expr> values;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  std::string text;                      // of a comment, or above a function
  double most = 0;                       // 0 where only the input's length limits a `repeat`
  double waits = 0;                      // for memory, in the meter's steps
  std::optional<lang::Reading> reading;  // what the input promises of the value that is assigned
};

using Block = std::vector<Statement>;

// All but the first are declared by `Kind::table`.
enum class Storage : std::uint8_t {
  plain,
  byte_table,
  integer_table,
  numbering,  // its `values` are a sample key. A call gives a key's number, and a new key gets the next one
  heap,       // of pairs, with no `values`. It takes `append` and `len`, and a call removes and gives the least
};

// Code that is added to a program which names it. Each may use only earlier ones.
struct Helper {
  std::string_view name;
  std::string_view code;
};

struct Variable {
  std::string name;  // a wish: the writer makes it legal and unique
  lang::Shape shape;
  Storage storage = Storage::plain;
  std::optional<Extent> promised;  // holds of each value that it takes or, for a function, gives
  std::optional<Value> constant;
  bool is_condition = false;  // a function that gives a truth value
  bool is_exact = false;      // a function whose steps may leave 64 bits, as a formula's may
  bool is_helper = false;     // a function whose code is the `Helper` of its name
};

// The functions that every program may call. They have the first slots.
enum class Library : std::uint8_t {
  read_int,
  read_word,
  read_ascii,
  read_player,
  has_input,
  mex,
  running_sums,  // of the first 0, 1, ... items of a list
  running_xors,
  buckets_of,  // from items and the keys of each, a hash table: row `key % len` has every item with that key, in order
  pieces_of,   // from a graph and some vertices, the connected graphs that are left without them
};

inline constexpr std::array library_names{"read_int", "read_word",    "read_ascii",   "read_player", "has_input",
                                          "mex",      "running_sums", "running_xors", "buckets_of",  "pieces_of"};

inline constexpr Real shallow_recursion = 15'000;  // calls that fit in a stack of 8 MB

struct Program {
  explicit Program(std::array<std::string, 2> player_names);

  Expr add(std::string name, lang::Shape shape = {});
  Expr add_helper(std::string name, lang::Shape result = {});
  Variable& operator[](const Expr& variable) { return variables[variable.slot]; }

  std::array<std::string, 2> players;
  std::vector<Variable> variables;         // by slot
  std::vector<std::string> remarks;        // the opening comment
  Block functions;                         // each calls only earlier ones
  std::optional<Block> main;               // nothing for functions that a user's own program will call
  std::span<const Helper> python_helpers;  // beyond those of `Library`
  int least_bits = 64;                     // of an integer, whatever the meter finds
  Real recursion = 0;                      // the most calls that are open at once
};

Expr make_call(const Expr& function, std::vector<Expr> arguments);
Expr make_call(Library function, std::vector<Expr> arguments = {});
inline bool is_call(const Expr& expr) { return lang::is_query(expr.op); }
inline Slot callee_of(const Expr& call) { return static_cast<Slot>(call.number); }
inline bool is_call_of(const Expr& expr, Slot callee) { return is_call(expr) && callee_of(expr) == callee; }
inline bool is_call_of(const Expr& expr, Library function) { return is_call_of(expr, static_cast<Slot>(function)); }
bool reads_input(const Expr& expr);
bool reads_input(const Block& block);

// As `make_operation`, but with constants folded and negations pushed into comparisons.
Expr make(Op op, std::vector<Expr> operands);
Expr simplified(Expr expr);  // at its root alone
inline Expr number(Int value) { return lang::make_number(value); }
inline Expr player(Int value) { return lang::make_number(value, lang::Flavour::player); }
inline lang::Shape item_shape(lang::Shape list) { return {list.flavour, static_cast<std::uint8_t>(list.depth - 1)}; }
Expr empty_list(lang::Shape shape);
inline Expr item_of(Expr list, Expr index) { return make_operation(Op::index, {std::move(list), std::move(index)}); }
inline Expr length_of(Expr list) { return make_operation(Op::len, {std::move(list)}); }

Statement assign(Expr target, Expr value);
Statement update(Expr target, Op op, Expr value);
Statement append(Expr list, Expr item);
Statement give(Expr value);
Statement perform(Expr call);
Statement comment(std::string text);
Statement loop(const Expr& variable, Expr source, Block body);
Statement function(Expr name, std::vector<Expr> parameters, Block body, std::string about);
// Leaves out what a constant condition rules out, and joins an `if` that only holds another.
Block branch(Expr condition, Block body, Block otherwise = {});
void extend(Block& block, Block more);

// Each visits what is inside too.
void for_each_statement(const Block& block, FunctionRef<void(const Statement&)> visit);
void for_each_statement(const Program& program, FunctionRef<void(const Statement&)> visit);
void for_each_expression(const Block& block, FunctionRef<void(const Expr&)> visit);

inline bool is_store(const Statement& statement) {
  return statement.kind == Kind::assign || statement.kind == Kind::update;
}
const Expr* appended_item(const Statement& statement);  // null unless it is an `append`

bool mentions(const Expr& expr, Slot slot);  // as a variable, or in a call
bool mentions(const Statement& statement, Slot slot);
bool mentions_in_head(const Statement& statement, Slot slot);
bool mentions_any(const Expr& expr, const std::set<Slot>& slots);
std::set<Slot> slots_written(const Statement& statement);  // bound ones too
std::set<Slot> slots_changed(const Block& block);          // by a second statement, after one has declared them
std::span<const Expr> sure_operands(const Expr& expr);     // those that are evaluated whenever it is
inline bool is_descending(const Expr& list) { return list.op == Op::reverse && is_range(list.operands[0]); }
bool is_trivial(const Expr& expr);  // a variable or a number
bool is_costly(const Expr& expr);   // it walks or builds a list, or calls

}  // namespace backsolve::code
