// Names: what each one means, where it may be read, and what was meant by one that is unknown.
#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "lang/parse/typer.hpp"

namespace backsolve::lang {
namespace {

using syntax::Node;
using syntax::Sort;

std::string_view noun_for(LocalKind binding) {
  // clang-format off
  switch (binding) {
    case LocalKind::binder:   return "binder";
    case LocalKind::loop:     return "loop variable";
    case LocalKind::argument: return "argument";
    case LocalKind::variable: break;
  }
  // clang-format on
  return "local";
}

// Of a site that may not read `turn`.
struct Restriction {
  std::string_view subject;
  std::string_view help;
  bool allows_parameters = true;
  bool allows_state = false;
};

std::optional<Restriction> restriction_at(Site site) {
  switch (site) {
    case Site::setting:
      return {{"a setting", "write the value out", false}};
    case Site::total:
      return {{"a bound on a total", "write a number or a constant", false}};
    case Site::constant:
      return {{"a constant", "make it a `def`, which may read the position"}};
    case Site::bound:
      return {{"a bound", "bounds are fixed during a game; widen the type, and add `legal if c`"}};
    case Site::parameter_default:
      return {{"a parameter's default", "parameters are fixed before the game starts; make this one `state`"}};
    case Site::state_default:
      return {{"a default", "a default may use constants, parameters and the state variables declared before it", true,
               true}};
    case Site::mover:
      return {{"`mover`", "`mover` defines `turn`; work it out from the state variables", true, true}};
    case Site::position:
    case Site::ending:
    case Site::contest:
    case Site::unused_def:
      break;
  }
  return std::nullopt;
}

std::string list_of_names(std::vector<std::string> names) {
  constexpr std::size_t most = 12;
  if (names.size() > most) names.resize(most);
  return "`" + join(names, "`, `") + "`";
}

}  // namespace

const Local* Typer::find_local(std::string_view name) const {
  const auto found = scope_.locals.find(name);
  return found == scope_.locals.end() ? nullptr : &found->second;
}

const Global* Typer::find_global(std::string_view name) const {
  const Global* global = globals_.find(name);
  return is_in_prelude_ && name != "true" && name != "false" ? nullptr : global;
}

Typed Typer::variable(Slot slot, Kind kind, Span span) {
  Typed result = make(Op::variable, kind, {}, span);
  result.expr.slot = slot;
  return result;
}

Typed Typer::new_local(std::string_view name, Kind kind, Span span) {
  locals.push_back({.name = std::string(name), .shape = inference.shape_of(kind), .span = span});
  return variable(first_local_ + static_cast<Slot>(locals.size() - 1), kind, span);
}

Typed Typer::declare(const Node& name, Kind kind, LocalKind binding) {
  Typed result = new_local(name.word, kind, name.span);
  if (name.word == "_") return result;
  const Local* local = find_local(name.word);
  const Global* global = binding == LocalKind::argument ? nullptr : find_global(name.word);
  if (local != nullptr || global != nullptr) {
    const std::string hidden =
        local != nullptr ? fmt::format("the {} `{}`", noun_for(local->binding), name.word) : describe(*global);
    const bool assignable = local != nullptr ? local->binding == LocalKind::variable : global->sort == Sort::state;
    fail(name.span, fmt::format("the {} `{}` hides {}", noun_for(binding), name.word, hidden),
         binding == LocalKind::variable && assignable ? "choose another name, or drop `let` to assign to it"
                                                      : "choose another name");
  }
  scope_.locals.emplace(name.word, Local{result.expr.slot, kind, binding});
  scope_.order.push_back(name.word);
  return result;
}

Typed Typer::declare_let(const Node& name, Kind kind) {
  Typed result = declare(name, open_kind(kind), LocalKind::variable);
  if (name.word != "_") scope_.locals.at(name.word).open_kind = open_kinds_.size() - 1;
  return result;
}

void Typer::note_assignment(std::string_view name, Kind value) {
  const Local* local = find_local(name);
  if (local == nullptr || !local->open_kind) return;
  Kind& kind = open_kinds_[*local->open_kind];
  kind = inference.resolve(kind);
  if (kind.flavour != inference.resolve(value).flavour) kind.flavour = Flavour::integer;
}

void Typer::close_scope(std::size_t mark) {
  for (; scope_.order.size() > mark; scope_.order.pop_back()) scope_.locals.erase(scope_.order.back());
}

Typed Typer::name(const Node& node) {
  if (const Local* local = find_local(node.word)) return variable(local->slot, local->kind, node.span);
  const Global* global = find_global(node.word);
  if (global == nullptr) refuse_unknown_name(node);
  if (global->sort == Sort::def) return inline_def(*global, {}, node.span);
  expect_readable(*global, node.span);
  if (global->sort == Sort::built_in) return built_in_name(node);
  if (global->sort != Sort::player) return variable(global->slot, variable_kinds[global->slot], node.span);
  if (!mentions.player) mentions.player = node.span;
  Typed result = make(Op::number, {Flavour::player}, {}, node.span);
  result.expr.number = global->slot;
  return result;
}

Typed Typer::built_in_name(const Node& node) {
  if (node.word == "endless") {
    if (site == Site::contest) fail(node.span, "here `endless` is a query", "write `endless()`");
    fail(node.span, "`endless` stands alone, in an ending that names a player",
         fmt::format("write `{} wins if endless`; without that, endless play is a draw", globals_.players[1]));
  }
  if (node.word == "stuck") {
    if (site != Site::ending && site != Site::unused_def) {
      refuse_here(node.span, "`stuck` may appear only in an ending", "write, for example, `turn wins if stuck`");
    }
    mentions.stuck = node.span;
    return make(Op::stuck, {}, {}, node.span);
  }
  if (node.word == "turn" || node.word == "opponent") {
    if (!mentions.turn) mentions.turn = node.span;
    return make(node.word == "turn" ? Op::turn : Op::opponent, {Flavour::player}, {}, node.span);
  }
  const bool nobody = node.word == "nobody";
  Typed result = make(Op::number, {nobody ? Flavour::player : Flavour::integer}, {}, node.span);
  result.expr.number = nobody ? 2 : node.word == "true" ? 1 : 0;
  return result;
}

void Typer::expect_readable(const Global& global, Span span) const {
  const std::optional<Restriction> restriction = restriction_at(site);
  if (!restriction) return;
  const bool turn = global.name == "turn" || global.name == "opponent";
  const bool known = global.slot < variable_kinds.size();
  if (global.sort == Sort::parameter && site == Site::constant) {
    // A constant that reads parameters alone has become a def, so this one reads the position too.
    refuse_here(span, "a constant may not depend on the position", std::string(restriction->help));
  }
  const bool refused = turn || (global.sort == Sort::parameter && !restriction->allows_parameters) ||
                       (global.sort == Sort::state && (!restriction->allows_state || !known));
  if (!refused) return;
  refuse_here(span,
              fmt::format("{} may not use {}", restriction->subject,
                          turn ? fmt::format("`{}`", global.name) : describe(global)),
              std::string(restriction->help));
}

// A def is not to blame for where it is used.
void Typer::refuse_here(Span span, std::string message, std::string help) const {
  if (outermost_call_) message += fmt::format(", and `{}` uses it on line {}", brief(*outermost_call_), line_of(span));
  fail(outermost_call_.value_or(span), std::move(message), std::move(help));
}

void Typer::expect_turn_settable(Span span) const {
  if (has_mover) fail(span, "with `mover`, `turn` cannot be set", "set the variables that `mover` reads");
}

std::string Typer::players_help() const {
  return fmt::format("the players are `{}` and `{}`{}", globals_.players[0], globals_.players[1],
                     globals_.players_named ? "" : ", unless a line such as `players Alice, Bob` names them");
}

Expr Typer::player(const Node& node, std::string_view role) {
  if (node.form == syntax::Form::name && find_local(node.word) == nullptr && globals_.find(node.word) == nullptr) {
    fail(node.span, fmt::format("there is no player `{}`", node.word),
         node.word[0] < 'a'
             ? players_help()
             : "write `turn` for the one to move, `opponent` for the other, or a name; " + players_help());
  }
  if (node.form == syntax::Form::text) fail(node.span, "a player's name has no quotes", players_help());
  Expr result = integer(node, role);
  if (result.op == Op::number && result.number != 0 && result.number != 1) {
    fail(node.span, fmt::format("`{}` is not a player", brief(node.span)),
         node.word == "nobody" ? "a draw is written `draw if c`" : players_help() + "; as numbers they are 0 and 1");
  }
  return result;
}

void Typer::refuse_unknown_name(const Node& node) const {
  const std::string_view word = node.word;
  if (word == "_") fail(node.span, "`_` is a name that is never read", "give the variable another name");
  const std::string known = advice_for(
      word, {{"True TRUE", "write `true`"},
             {"False FALSE", "write `false`"},
             {"None null NULL nullptr nil", "use a number that cannot occur, such as -1"},
             {"inf INF infinity INT_MAX LLONG_MAX", "write a large number, such as `1e18`; a type may be open: `1..`"},
             {"mover player current_player me", "the player to move is `turn`, and the other is `opponent`"},
             {"std math", "functions are called by their bare names, as in `gcd(a, b)`"}});
  if (!known.empty()) fail(node.span, fmt::format("there is no `{}`", word), known);

  std::vector<std::string> variables;
  for (const Global* global : globals_.variables()) {
    if (site != Site::setting || global->sort == Sort::constant) variables.emplace_back(global->name);
  }
  variables.insert(variables.end(), scope_.order.begin(), scope_.order.end());
  std::vector<std::string> candidates = variables;
  for (const Global& global : globals_.all()) {
    if (global.definition == nullptr || global.sort == Sort::def) candidates.emplace_back(global.name);
  }
  const bool capital = word.size() > 1 && word[0] >= 'A' && word[0] <= 'Z' && word[1] >= 'a';
  std::string help;
  if (word.find('\xcc') != std::string_view::npos) {  // leads U+0300 to U+033F
    help = "an accent here is a character of its own, as macOS may save it; spell the name as it is declared";
  } else if (const auto near = closest_name(word, candidates)) {
    help = fmt::format("did you mean `{}`?", *near);
  } else if (is_built_in_function(word) || is_prelude_function(word)) {
    help = fmt::format("the function of that name is called as `{}(...)`", word);
  } else if (capital) {
    help = players_help();
  } else if (site == Site::setting) {
    help = "a value is a number, a list such as `[1, 2]`, a text in quotes or a player's name";
  } else {
    help = variables.empty() ? fmt::format("declare it, as in `state {}: nat`", word)
                             : "the variables are " + list_of_names(variables);
  }
  fail(node.span, fmt::format("there is no {}`{}`", capital ? "" : "variable ", word), help);
}

}  // namespace backsolve::lang
