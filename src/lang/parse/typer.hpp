// Checks expressions: looks up their names, works out their shapes and inlines their defs.
//
// The shape of a `[]` or of a `let` is open until all its uses are seen. So whatever holds one is checked twice, and
// the second Typer is told the shapes that the first found. Both meet them in the same order.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lang/faults.hpp"
#include "lang/parse/globals.hpp"
#include "lang/parse/kinds.hpp"

namespace backsolve::lang {

struct Typed {
  Expr expr;
  Kind kind;
};

// Where an expression stands, which decides what it may read.
// clang-format off
enum class Site : std::uint8_t {
  setting, total,                      // constants
  constant, bound, parameter_default,  // and parameters
  state_default,                       // and earlier state variables
  mover,                               // and all of them
  position,                            // and `turn`
  ending,                              // and `stuck`
  contest,                             // `turn` and queries
  unused_def,                          // anything
};
// clang-format on

enum class LocalKind : std::uint8_t { binder, loop, argument, variable };  // only the last can be assigned

struct Local {
  Slot slot = 0;
  Kind kind;
  LocalKind binding = LocalKind::variable;
  std::optional<std::size_t> open_kind;  // for a `let`
};

// The first place at which each of these has been named.
struct Mentions {
  std::optional<Span> turn;  // or `opponent`
  std::optional<Span> player;
  std::optional<Span> stuck;
};

class Typer {
 public:
  Typer(const Globals& globals, Slot first_local, std::vector<Shape> known_shapes);

  Site site = Site::position;
  bool has_mover = false;
  std::optional<Obstacle> no_grundy;  // known by the time of the contest block
  Mentions mentions;
  ShapeInference inference;
  std::vector<Kind> variable_kinds;   // by slot, as far as they have been checked
  std::vector<Typed> move_arguments;  // as variables; they decide the shape of `winning_moves`
  std::vector<Variable> locals;       // by slot, from `first_local`

  Typed check(const syntax::Node& node);
  Expr integer(const syntax::Node& node, std::string_view role);  // `role` is as in "a condition"
  Expr player(const syntax::Node& node, std::string_view role);
  // Its names stay in scope. Each of them, `_` too, is added to `declared`.
  Expr each(const syntax::Node& node, LocalKind binding, std::vector<Typed>* declared = nullptr);
  Type type(const syntax::Type& written);
  void check_unused_defs();

  // `op` as it applies to these two, and the kind that it gives: `+` may join and `*` may repeat.
  std::pair<Op, Kind> arithmetic(Op op, const Typed& left, const Typed& right);
  Expr in_favour_of(Expr player, Expr amount);  // the amount, negated for the second player
  Kind item_of(const Typed& list, std::string_view role);
  void expect_assignable(Kind target, std::string_view name, const Typed& value);
  void expect_turn_settable(Span span) const;
  Typed make(Op op, Kind kind, std::vector<Expr> operands, Span span);
  DepthGuard descend(Span span, std::size_t levels = 1) { return {depth_, max_depth, span, static_cast<int>(levels)}; }

  const Local* find_local(std::string_view name) const;
  Typed declare(const syntax::Node& name, Kind kind, LocalKind binding);  // gives the new variable
  Typed new_local(std::string_view name, Kind kind, Span span);           // one that no name in the rules reaches
  Typed declare_let(const syntax::Node& name, Kind kind);
  void note_assignment(std::string_view name, Kind value);  // a `let` that takes two flavours holds plain integers
  std::size_t scope_mark() const { return scope_.order.size(); }
  void close_scope(std::size_t mark);

  // The open shapes, unless this Typer was told them.
  std::vector<Shape> inferred_shapes();

 private:
  struct PhraseScope {
    std::unordered_map<std::string_view, Local> locals;
    std::vector<std::string_view> order;
  };

  // check_expression.cpp
  Typed literal(const syntax::Node& node);
  Typed operation(const syntax::Node& node);
  Expr logic(const syntax::Node& node, std::size_t begin, std::size_t end);
  Expr chain(const syntax::Node& node, Typed left, std::size_t link);
  Expr comparison(const syntax::Node& link, Typed left, Typed right);
  Typed choice(const syntax::Node& node);
  Typed list(const std::vector<syntax::Node>& items, Span span);
  Typed empty_list(Span span);
  Kind open_kind(Kind guess);
  std::vector<Expr> clauses_of(const syntax::Node& node);  // their names stay in scope
  Typed comprehension(const syntax::Node& node);
  Typed subscript(const syntax::Node& node);
  Kind expect_integer(const Typed& value, std::string_view role);
  void refuse_bracketed_range(const Expr& value) const;
  [[noreturn]] void mismatch(const Typed& left, const Typed& right, std::string_view problem, std::string help = {});

  // check_name.cpp
  const Global* find_global(std::string_view name) const;
  Typed name(const syntax::Node& node);
  Typed built_in_name(const syntax::Node& node);
  Typed variable(Slot slot, Kind kind, Span span);
  void expect_readable(const Global& global, Span span) const;
  [[noreturn]] void refuse_here(Span span, std::string message, std::string help) const;
  [[noreturn]] void refuse_unknown_name(const syntax::Node& node) const;
  std::string players_help() const;

  // check_call.cpp
  Typed call(const syntax::Node& node);
  std::vector<Typed> arguments_of(const syntax::Node& call);
  Typed inline_def(const Global& def, std::vector<Typed> arguments, Span span);
  Typed inline_body(const syntax::Definition& definition, std::vector<Typed> arguments, Span span);
  Typed integer_function(const syntax::Node& node, Op op);
  Typed list_function(const syntax::Node& node, Op op);
  Typed extreme(const syntax::Node& node, Op op);
  [[noreturn]] void refuse_unknown_function(const syntax::Node& node) const;

  // check_query.cpp
  Typed query(const syntax::Node& node, Op op);
  Typed plain_query(Op op, std::span<const syntax::Node> arguments, Span span);
  Typed sum_query(const syntax::Node& node, Op op);
  Slot query_target(const syntax::Node& argument) const;
  Kind winning_moves_kind(Span span);

  // check_prelude.cpp
  Typed prelude_call(const syntax::Node& node);
  Typed fold(const syntax::Node& node);

  // check_type.cpp
  Bounds bounds(const syntax::Range& range);
  void refuse_indexed_bound(const syntax::Range& range);

  const Globals& globals_;
  Slot first_local_;
  PhraseScope scope_;
  std::vector<Shape> known_shapes_;
  std::vector<Kind> open_kinds_;
  std::unordered_map<Slot, Span> bracketed_ranges_;  // the locals that walk over a `[a..b]`
  std::unordered_set<const Global*> used_defs_;
  std::optional<Span> outermost_call_;
  bool is_in_prelude_ = false;
  int depth_ = 0;
  std::size_t size_ = 0;
};

bool is_built_in_function(std::string_view name);
bool is_prelude_function(std::string_view name);
[[noreturn]] void refuse_arity(Span span, std::string_view name, std::size_t wanted, std::size_t given,
                               std::string help = {});

}  // namespace backsolve::lang
