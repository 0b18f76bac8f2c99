#include "write/code/importer.hpp"

#include <algorithm>
#include <utility>

namespace backsolve::code {
namespace {

constexpr std::size_t largest_copied_argument = 5;  // in nodes

// The folds in these defs of the prelude look as if they grew at each step, which the meter must know they do not.
bool is_bounded_by_arguments(std::string_view callee) {
  constexpr std::string_view names[] = {"capped_power", "combinations", "digits", "subsets"};
  return std::ranges::count(names, callee) > 0;
}

Expr item_at(const Expr& list, std::size_t index) { return make_operation(Op::index, list, static_cast<Int>(index)); }

// Rules fail on purpose at an index of -1, and valid input never gets there.
Expr valid_index(Expr index) {
  if (index.op != Op::choose) return index;
  if (is_number(index.operands[2], -1)) return valid_index(index.operands[1]);
  for (std::size_t side = 1; side <= 2; ++side) index.operands[side] = valid_index(index.operands[side]);
  return index;
}

// `any` and `all` work out no item after the one that settles them, even of a list that is written out, chosen or a
// def's.
Expr stopping_early(Op op, Expr items) {
  if (items.op == Op::let || items.op == Op::choose) {
    for (Expr& result : std::span(items.operands).last(items.op == Op::let ? 1 : 2))
      result = stopping_early(op, std::move(result));
    items.shape = {};
    return items;
  }
  if (items.op != Op::list) return make_operation(op, {std::move(items)});
  for (Expr& item : items.operands) {
    if (!is_condition(item)) item = make_operation(Op::not_equal, item, 0);
  }
  return op == Op::any ? lang::disjoin(items.operands) : lang::conjoin(items.operands);
}

}  // namespace

Importer::Importer(Program& program, const lang::Rules& rules, const std::vector<Value>& constants)
    : program_(&program), rules_(&rules) {
  for (Slot slot = 0; slot < rules.first_parameter; ++slot) program[rename(slot)].constant = constants[slot];
}

Expr Importer::rename(Slot slot, const std::string& prefix) {
  const lang::Shape shape = lang::make_variable(*rules_, slot).shape;
  return values[slot] = program_->add(prefix + std::string(rules_->name_in(slot)), shape);
}

// A formula's own locals have no names.
Expr Importer::local(Slot slot, lang::Shape shape, const std::string& otherwise) {
  const bool is_named = slot >= rules_->first_local && slot < rules_->variables.size();
  return values[slot] = program_->add(is_named ? rules_->variables[slot].name : otherwise, shape);
}

Expr Importer::each(const Expr& clause, Block* unpacking) {
  Expr source = (*this)(clause.operands[0]);
  const lang::Shape shape = item_shape(source.shape);
  if (!clause.unpack) return make_each(local(clause.binds[0], shape, is_range(source) ? "i" : "item"), source);
  const Expr whole = program_->add("item", shape);
  for (std::size_t index = 0; index < clause.binds.size(); ++index) {
    const Expr part = values[clause.binds[index]] = item_at(whole, index);
    if (unpacking != nullptr) unpacking->push_back(assign(local(clause.binds[index], part.shape, "part"), part));
  }
  return make_each(whole, std::move(source));
}

Expr Importer::import_def(const Expr& def) {
  std::vector<Expr> arguments;
  for (std::size_t index = 0; index < def.binds.size(); ++index) arguments.push_back((*this)(def.operands[index]));
  if (def.callee == "mex" && arguments[0].shape.depth == 1) return make_call(Library::mex, std::move(arguments));
  if (def.callee == "prefix_sums") return make_call(Library::running_sums, std::move(arguments));
  Expr result{.op = Op::let, .shape = def.shape, .callee = is_bounded_by_arguments(def.callee) ? def.callee : ""};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    Expr& argument = arguments[index];
    if (result.callee.empty() && !is_costly(argument) && size_of(argument) <= largest_copied_argument) {
      values[def.binds[index]] = std::move(argument);
      continue;
    }
    result.binds.push_back(local(def.binds[index], argument.shape, "argument").slot);
    result.operands.push_back(std::move(argument));
  }
  result.operands.push_back((*this)(def.operands.back()));
  return result.binds.empty() ? result.operands[0] : result;
}

Expr Importer::import_root(const Expr& expr) {
  if (expr.op == Op::variable) return values.at(expr.slot);
  if (expr.op == Op::turn) return values.at(lang::turn_slot);
  if (expr.op == Op::opponent) return make(Op::subtract, {number(1), values.at(lang::turn_slot)});
  if (expr.op == Op::stuck) return lang::make_truth(stuck);
  if (expr.op == Op::let) return import_def(expr);
  if (expr.op == Op::each) return each(expr);
  for (std::size_t side = 1; expr.op == Op::choose && side <= 2; ++side) {
    if (expr.operands[side].callee == "_refuse")
      return (*this)(expr.operands[3 - side]);  // valid input never gets there
  }
  if (expr.op == Op::logical_or && expr.operands[1].op == Op::divide && is_number(expr.operands[1].operands[1], 0))
    return lang::make_truth(true);
  if (is_query(expr.op)) return on_query(expr);
  Expr copy{.op = expr.op, .shape = expr.shape, .number = expr.number, .literal = expr.literal};
  if (expr.op == Op::fold) copy.binds = {local(expr.binds[0], expr.shape, "total").slot};
  for (const Expr& operand : expr.operands) copy.operands.push_back((*this)(operand));
  for (std::size_t at = 1; (expr.op == Op::index || expr.op == Op::slice) && at < copy.operands.size(); ++at)
    copy.operands[at] = valid_index(copy.operands[at]);
  if (expr.op == Op::any || expr.op == Op::all) return stopping_early(expr.op, std::move(copy.operands[0]));
  if (expr.op != Op::contains || !is_range(copy.operands[1])) return simplified(std::move(copy));
  const Expr& item = copy.operands[0];
  const Expr& range = copy.operands[1];
  return make(Op::logical_and, {make(Op::less_equal, {range.operands[0], item}),
                                make(range.op == Op::range ? Op::less_equal : Op::less, {item, range.operands[1]})});
}

// The flavour says how the value prints, so it stays the one that the rules give it.
Expr Importer::operator()(const Expr& expr) {
  Expr result = import_root(expr);
  result.shape.flavour = expr.shape.flavour;
  return result;
}

lang::Type Importer::operator()(lang::Type type) {
  const auto copy = [&](lang::Bounds& bounds) {
    if (bounds.low) bounds.low = (*this)(*bounds.low);
    if (bounds.high) bounds.high = (*this)(*bounds.high);
  };
  copy(type.items);
  for (lang::Dimension& dimension : type.dimensions) copy(dimension.length);
  return type;
}

Expr Importer::target(const Expr& written) {
  const Slot slot = written.op == Op::turn ? lang::turn_slot : written.slot;
  return written.op == Op::index || values.contains(slot) ? (*this)(written) : rename(slot);
}

// Several values are all worked out before any is stored.
void Importer::add_assignment(const lang::Statement& statement, Block& block) {
  std::vector<Expr> sources, targets;
  for (const Expr& value : statement.values) sources.push_back((*this)(value));
  std::set<Slot> changed;
  for (const Expr& written : statement.targets) {
    targets.push_back(target(written));
    changed.insert(lang::root_of(targets.back()).slot);
  }
  const bool unpacks = sources.size() < targets.size();
  for (std::size_t index = unpacks ? 0 : 1; index < sources.size(); ++index) {
    if (!mentions_any(sources[index], changed) && !(unpacks && is_costly(sources[index]))) continue;
    const Expr kept = program_->add("kept", sources[index].shape);
    block.push_back(assign(kept, std::exchange(sources[index], kept)));
  }
  for (std::size_t index = 0; index < targets.size(); ++index) {
    block.push_back(assign(targets[index], unpacks ? item_at(sources[0], index) : sources[index]));
  }
}

void Importer::add(const lang::Statement& statement, Block& block) {
  const Op op = statement.op;
  if (statement.action == lang::Action::assign) {
    add_assignment(statement, block);
  } else if (statement.action == lang::Action::update) {
    const Expr changed = target(statement.targets[0]);
    const Expr value = (*this)(statement.values[0]);
    // Items are joined on one at a time, which must change neither the rest of them nor the place that they go to.
    const Slot list = lang::root_of(changed).slot;
    bool reads_list = mentions(value, list);
    for (const Expr* row = &changed; row->op == Op::index; row = row->operands.data())
      reads_list |= mentions(row->operands[1], list);
    const bool is_plain = op == Op::add || op == Op::subtract || op == Op::bit_xor || (op == Op::join && !reads_list);
    block.push_back(is_plain ? update(changed, op, value) : assign(changed, make(op, {changed, value})));
  } else if (statement.action == lang::Action::branch) {
    Expr condition = (*this)(statement.values[0]);
    Block body = (*this)(statement.body);
    extend(block, branch(std::move(condition), std::move(body), (*this)(statement.otherwise)));
  } else if (statement.action == lang::Action::loop) {
    Statement result{.kind = Kind::loop};
    result.values = {each(statement.values[0], &result.body)};
    extend(result.body, (*this)(statement.body));
    block.push_back(std::move(result));
  } else {
    on_other(statement, block);
  }
}

Block Importer::operator()(const lang::Block& block) {
  Block result;
  for (const lang::Statement& statement : block) add(statement, result);
  return result;
}

}  // namespace backsolve::code
