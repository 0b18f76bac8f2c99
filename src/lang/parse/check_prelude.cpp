// Calls of the defs in `prelude.game`, and the `fold` that only they may use.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "lang/parse/grammar.hpp"
#include "lang/parse/typer.hpp"

namespace backsolve::lang {
namespace {

constexpr std::pair<std::string_view, std::string_view> prelude_file[] = {
#include "prelude.inc"
};
constexpr std::string_view prelude_text = prelude_file[0].second;
constexpr std::string_view def_opening = "\ndef ";

std::string_view def_name_in(std::string_view line) {
  line.remove_prefix(def_opening.size() - 1);
  return line.substr(0, line.find('('));
}

struct PreludeDef {
  std::string_view line;  // empty if there is no such def
  std::string_view help;

  std::string_view head() const { return line.substr(4, line.find(')') - 3); }
  std::size_t arity() const { return 1 + static_cast<std::size_t>(std::ranges::count(head(), ',')); }
};

// The def of that name with that many arguments, or else the first of that name.
PreludeDef find_prelude_def(std::string_view name, std::size_t arity = 0) {
  const std::string opening = fmt::format("{}{}(", def_opening, name);
  PreludeDef found;
  for (std::size_t at = 0; (at = prelude_text.find(opening, at)) != std::string_view::npos; ++at) {
    const std::size_t comment = prelude_text.rfind("\n# ", at) + 3;
    const PreludeDef def{prelude_text.substr(at + 1, prelude_text.find('\n', at + 1) - at - 1),
                         prelude_text.substr(comment, at - comment)};
    if (found.line.empty() || def.arity() == arity) found = def;
  }
  return found;
}

void move_spans(Expr& expr, Span span) {
  expr.span = span;
  for (Expr& operand : expr.operands) move_spans(operand, span);
}

}  // namespace

bool is_prelude_function(std::string_view name) {
  return !name.starts_with('_') && !find_prelude_def(name).line.empty();
}

std::vector<std::string_view> prelude_words() {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = prelude_text.find(def_opening, at)) != std::string_view::npos;) {
    const std::string_view name = def_name_in(prelude_text.substr(++at));
    if (!name.starts_with('_') && !is_one_of(name, words)) words.push_back(name);
  }
  return words;
}

// The def's own text does not outlive this, and all that it gives spans the call, so that errors point there.
Typed Typer::prelude_call(const syntax::Node& node) {
  const PreludeDef def = find_prelude_def(node.word, node.children.size());
  const Source source{"prelude", std::string(def.line)};
  const syntax::File file = syntax::parse_file(source);
  const syntax::Definition& definition = file.definitions.front();
  std::vector<Typed> arguments = arguments_of(node);
  const std::string help = fmt::format("`{}` gives {}", def.head(), def.help);
  if (arguments.size() != definition.arguments.size()) {
    refuse_arity(node.span, node.word, definition.arguments.size(), arguments.size(), help);
  }
  std::vector<std::string> described;
  for (const Typed& argument : arguments) described.push_back(inference.describe(argument.kind));
  const std::size_t first_new_local = locals.size();
  const bool was_in_prelude = std::exchange(is_in_prelude_, true);
  Typed result;
  try {
    result = inline_body(definition, std::move(arguments), node.span);
  } catch (SizeError& error) {
    error.place = place_of(node.span);
    throw;
  } catch (const Error&) {
    // Any other error in a def of the prelude comes from the shapes of its arguments.
    if (was_in_prelude) throw;
    fail(node.span, fmt::format("`{}` cannot take {}", node.word, join(described, " and ")), help);
  }
  is_in_prelude_ = was_in_prelude;
  for (std::size_t index = first_new_local; index < locals.size(); ++index) locals[index].span = node.span;
  move_spans(result.expr.operands.back(), node.span);
  result.expr.callee = def_name_in(def.line);
  return result;
}

Typed Typer::fold(const syntax::Node& node) {
  const std::vector<syntax::Node>& parts = node.children;
  if (parts.size() != 2 || parts[0].form != syntax::Form::named || parts[1].form != syntax::Form::comprehension ||
      parts[1].children.size() != 2 || parts[1].children[0].marked) {
    fail(node.span, "a fold is written `fold(total = first, [next for x in xs])`");
  }
  const DepthGuard depth_guard = descend(node.span, 2);
  const std::size_t mark = scope_mark();
  Typed first = check(parts[0].children[0]);
  Expr clause = each(parts[1].children[0], LocalKind::loop);
  const Slot total = declare(parts[0], first.kind, LocalKind::loop).expr.slot;
  Typed next = check(parts[1].children[1]);
  close_scope(mark);
  expect_assignable(first.kind, parts[0].word, next);
  Typed result = make(Op::fold, *inference.unify(first.kind, next.kind),
                      operands_of(std::move(first.expr), std::move(clause), std::move(next.expr)), node.span);
  result.expr.binds = {total};
  return result;
}

}  // namespace backsolve::lang
