#include "write/code/tidy.hpp"

#include <algorithm>
#include <utility>

#include "write/code/facts.hpp"

namespace backsolve::code {
namespace {

constexpr std::size_t longest_inline_list = 4;

std::set<Slot> slots_needed(const Block& block) {
  std::set<Slot> needed;
  const auto add = [&](const Expr& expr) {
    reduce::for_each_node(expr, [&](const Expr& node) {
      if (node.op == Op::variable) needed.insert(node.slot);
    });
  };
  for_each_statement(block, [&](const Statement& statement) {
    if (statement.kind == Kind::assume) return;
    if (statement.reading || statement.target.op == Op::index) add(statement.target);
    std::ranges::for_each(statement.values, add);
  });
  return needed;
}

bool drop_unneeded(Block& block, const std::set<Slot>& needed) {
  bool has_dropped = false;
  for (Statement& statement : block) {
    has_dropped |= drop_unneeded(statement.body, needed);
    has_dropped |= drop_unneeded(statement.otherwise, needed);
  }
  return std::erase_if(block,
                       [&](const Statement& statement) {
                         const bool is_nest = statement.kind == Kind::branch || statement.kind == Kind::loop;
                         return is_nest ? statement.body.empty() && statement.otherwise.empty()
                                        : is_store(statement) && !needed.contains(lang::root_of(statement.target).slot);
                       }) > 0 ||
         has_dropped;
}

// Whether it is worked out from numbers and the lengths of lists.
bool is_of_lengths(const Expr& expr) {
  return expr.op == Op::len || expr.op == Op::number ||
         (is_arithmetic(expr.op) && std::ranges::all_of(expr.operands, is_of_lengths));
}

// Its time is bounded by the lists that it reads, so it does no harm where it would not have been needed.
bool is_bounded(const Expr& expr) {
  if (is_range(expr) && !std::ranges::all_of(expr.operands, is_of_lengths)) return false;
  const bool grows = expr.op == Op::repeat || expr.op == Op::product || about(expr.op).items != nullptr;
  return !grows && (!is_call(expr) || is_call_of(expr, Library::running_sums)) &&
         std::ranges::all_of(expr.operands, is_bounded);
}

bool is_worth_naming(const Expr& expr) {
  if (expr.op == Op::literal)
    return expr.literal.size() > longest_inline_list && expr.shape.flavour == lang::Flavour::integer;
  return is_folding(expr.op) || expr.op == Op::fold || is_call_of(expr, Library::running_sums) ||
         family_of(expr.op) == lang::Family::arrangement || expr.op == Op::comprehension || expr.op == Op::slice;
}

// Names the walks of one statement's expressions.
class Hoister {
 public:
  Hoister(Program& program, Block& before) : program_(program), before_(before) {}

  // `is_wanted` inside a loop or a condition of the expression. A source is walked, and not built.
  void lift(Expr& expr, bool is_wanted, bool is_source = false) {
    const bool is_walked = is_source && (expr.op == Op::comprehension || expr.op == Op::reverse);
    const auto known = std::ranges::find_if(named_, [&](const auto& it) { return it.first == expr; });
    if (known != named_.end()) return replace(expr, known->second);
    const bool is_lifted = !is_walked && is_worth_naming(expr) && (is_wanted || occurrences(expr) > 1) &&
                           !mentions_any(expr, bound_) && is_bounded(expr) && Facts().cannot_fail(expr);
    const Expr written = is_lifted ? expr : Expr{};
    const std::set<Slot> outer = bound_;
    bound_.insert(expr.binds.begin(), expr.binds.end());
    const bool is_control = family_of(expr.op) == lang::Family::control || expr.op == Op::comprehension;
    const bool walks = expr.op == Op::each || is_folding(expr.op);
    for (std::size_t index = 0; index < expr.operands.size(); ++index) {
      Expr& operand = expr.operands[index];
      lift(operand, (is_wanted && !is_lifted) || (is_control && index > 0), walks);
      if (operand.op == Op::each) bound_.insert(operand.binds[0]);
    }
    bound_ = outer;
    if (!is_lifted) return;
    const Expr name = program_.add(name_for(expr), expr.shape);
    before_.push_back(assign(name, expr));
    named_.emplace_back(written, name);
    expr = name;
  }

  std::vector<Expr> whole;

 private:
  static void replace(Expr& expr, Expr name) {
    name.shape = expr.shape;
    expr = std::move(name);
  }

  int occurrences(const Expr& expr) const {
    int count = 0;
    for (const Expr& each : whole)
      reduce::for_each_node(each, [&](const Expr& it) { count += it.op == expr.op && it == expr; });
    return count;
  }

  std::string name_for(const Expr& expr) const {
    if (is_call_of(expr, Library::running_sums)) return "sums";
    if (!lang::is_call(expr.op)) return expr.shape.depth > 0 ? "values" : "total";
    const std::string verb = expr.op == Op::sort ? "sorted" : std::string(about(expr.op).name);
    const Expr* list = &expr.operands[0];
    while (!list->operands.empty()) list = &list->operands[0];
    return list->op == Op::variable ? verb + "_" + program_.variables[list->slot].name : verb + "_of";
  }

  Program& program_;
  Block& before_;
  std::set<Slot> bound_;
  std::vector<std::pair<Expr, Expr>> named_;
};

void hoist(Program& program, Block& block) {
  Block result;
  for (Statement& statement : block) {
    hoist(program, statement.body);
    hoist(program, statement.otherwise);
    if (statement.kind != Kind::repeat && statement.kind != Kind::assume && !statement.reading) {
      Hoister hoister(program, result);
      hoister.whole = statement.values;
      for (Expr& value : statement.values) hoister.lift(value, false);
    }
    result.push_back(std::move(statement));
  }
  block = std::move(result);
}

void tidy_body(Program& program, Block& body) {
  while (drop_unneeded(body, slots_needed(body))) {
  }
  hoist(program, body);
  Block constants;
  for (const Slot slot : slots_needed(body)) {
    const Variable& variable = program.variables[slot];
    if (!variable.constant) continue;
    Expr value = variable.shape.depth == 0 ? number(variable.constant->number()) : empty_list(variable.shape);
    value.shape = variable.shape;
    if (variable.shape.depth > 0) value.literal = *variable.constant;
    constants.push_back(assign(reduce::make_local(slot, variable.shape), std::move(value)));
  }
  body.insert(body.begin(), constants.begin(), constants.end());
}

}  // namespace

void tidy(Program& program) {
  for (Statement& function : program.functions) tidy_body(program, function.body);
  if (program.main) tidy_body(program, *program.main);
}

}  // namespace backsolve::code
