// The translator's statements.
#include <algorithm>
#include <utility>

#include "lang/build.hpp"
#include "proof/lists/theory/translator.hpp"

namespace backsolve::proof::lists {
namespace {

using lang::Action;
using lang::Expr;
using lang::Statement;

constexpr Int most_unrolled_passes = 16;

// What a loop may change so that its passes do not see each other.
struct Changes {
  std::vector<lang::Slot> slots;
  lang::Slot counter = 0;
  std::size_t axis = 0;  // lists are used only where this index is the counter, or for their lengths

  bool has(const Expr& expr) const { return expr.op == Op::variable && std::ranges::count(slots, expr.slot) > 0; }

  // An integer is only added to.
  bool is_sum(const Statement& statement) const {
    return statement.action == Action::update && (statement.op == Op::add || statement.op == Op::subtract) &&
           has(statement.targets[0]) && statement.targets[0].shape.depth == 0;
  }

  bool allows(const Expr& expr) const {
    if (expr.op == Op::len && has(expr.operands[0])) return true;
    if (expr.op == Op::index && is_variable(expr.operands[1], counter)) {
      const Expr& list = expr.operands[0];
      if (axis == 0 && has(list)) return true;
      if (axis == 1 && list.op == Op::index && has(list.operands[0])) return allows(list.operands[1]);
    }
    return !has(expr) && std::ranges::all_of(expr.operands, [&](const Expr& it) { return allows(it); });
  }

  bool allows(const lang::Block& block) const {
    const auto is_allowed = [&](const Expr& expr) { return allows(expr); };
    return std::ranges::all_of(block, [&](const Statement& it) {
      return it.action != Action::again && (is_sum(it) || std::ranges::all_of(it.targets, is_allowed)) &&
             std::ranges::all_of(it.values, is_allowed) && allows(it.body) && allows(it.otherwise);
    });
  }
};

}  // namespace

void Translator::run(const lang::Block& block) {
  for (const Statement& statement : block) run(statement);
}

void Translator::run(const Statement& statement) {
  switch (statement.action) {
    case Action::assign:
      return assign(statement);
    case Action::update:
      return update(statement);
    case Action::branch:
      return branch(statement);
    case Action::loop:
      return loop(statement);
    case Action::require:
      return require(truth(statement.values[0]));
    case Action::again:
      again = ir::one;
      return;
    case Action::gain:
      gain = terms_.add(gain, number(statement.values[0]));
      return;
    default:
      throw Unsupported{"a move that leads to a sum"};
  }
}

void Translator::store(const Expr& target, const Symbolic& item) {
  std::vector<Term> indices;
  const Expr* whole = &target;
  for (; whole->op == Op::index; whole = whole->operands.data()) {
    indices.insert(indices.begin(), number(whole->operands[1]));
    demand_index(indices[0], value(whole->operands[0]));
  }
  if (whole->op != Op::variable) throw Unsupported{"setting `turn`"};
  position.frame[whole->slot] = indices.empty() ? item : algebra_.stored(value(*whole), indices, item);
}

void Translator::assign(const Statement& statement) {
  std::vector<Symbolic> items;
  for (const Expr& expr : statement.values) items.push_back(value(expr));
  if (const Int count = std::ssize(statement.targets); count != std::ssize(items)) {
    const Symbolic list = std::exchange(items, {})[0];
    demand(terms_.equal(algebra_.length(list), terms_.constant(count)));
    for (Int index = 0; index < count; ++index) items.push_back(algebra_.at(list, terms_.constant(index)));
  }
  for (std::size_t i = 0; i < items.size(); ++i) store(statement.targets[i], items[i]);
}

void Translator::update(const Statement& statement) {
  const Expr& target = statement.targets[0];
  const Symbolic left = value(target);
  const Symbolic right = value(statement.values[0]);
  if (statement.op == Op::join) return store(target, algebra_.joined(left, right));
  if (statement.op == Op::repeat) return store(target, repeated(left, right));
  store(target, {apply(statement.op, left.number, right.number)});
}

void Translator::branch(const Statement& statement) {
  const Term condition = truth(statement.values[0]);
  const Term outer = path;
  const Term into_body = terms_.both(outer, condition);
  const Term into_otherwise = terms_.both(outer, terms_.negation(condition));
  Translator taken = *this;
  taken.path = into_body;
  taken.run(statement.body);
  fault = taken.fault;
  path = into_otherwise;
  run(statement.otherwise);

  path = taken.path == into_body && path == into_otherwise ? outer : terms_.either(taken.path, path);
  again = terms_.select(condition, taken.again, again);
  gain = terms_.select(condition, taken.gain, gain);
  // What only one side has is a local of that side.
  for (auto& [slot, item] : position.frame) {
    const auto other = taken.position.frame.find(slot);
    if (other != taken.position.frame.end()) item = algebra_.select(condition, other->second, item);
  }
}

void Translator::loop(const Statement& statement) {
  const Expr& each = statement.values[0];
  const Symbolic list = value(each.operands[0]);
  const std::optional<Int> count = terms_.constant_of(algebra_.length(list));
  if (!count || *count > most_unrolled_passes) return loop_over_places(statement, with_new_place(*list.list));
  for (Int index = 0; index < *count; ++index) {
    bind(each, algebra_.at(list, terms_.constant(index)));
    run(statement.body);
  }
}

// Each index on that axis that the counter takes has what its own pass left there.
Symbolic Translator::after_passes(const Symbolic& old, const Symbolic& passed, const Sequence& counter,
                                  std::size_t axis) {
  return algebra_.tabulated(algebra_.indexed(old).extent, [&](Term index) {
    const Symbolic before = algebra_.at(old, index);
    if (axis > 0) return after_passes(before, algebra_.at(passed, index), counter, axis - 1);
    const Term place = counter.places.place;
    const Term has_pass = theory_.at(terms_.both(theory_.contains(counter.places, place), counter.keeps), place, index);
    return algebra_.select(has_pass, algebra_.with(algebra_.at(passed, place), place, index), before);
  });
}

// The passes do not see each other, so one is run for any place, and what they add is a total.
void Translator::loop_over_places(const Statement& statement, Sequence list) {
  const Expr& each = statement.values[0];
  Changes changes{.counter = each.binds[0]};
  add_assigned_slots(statement.body, changes.slots);
  std::erase_if(changes.slots, [&](lang::Slot slot) { return !position.frame.contains(slot); });
  if (!changes.allows(statement.body)) changes.axis = 1;
  const std::optional<Term> offset = algebra_.offset_of(list);
  const auto is_list = [&](lang::Slot slot) { return position.frame[slot].list != nullptr; };
  if (!changes.allows(statement.body) || (!offset && std::ranges::any_of(changes.slots, is_list))) {
    throw Unsupported{"a loop whose passes depend on each other"};
  }
  const Term place = list.places.place;
  if (offset) {
    list.keeps = theory_.at(list.keeps, place, terms_.subtract(place, *offset));
    list.places = {place, *offset, terms_.add(*offset, list.places.high)};
    list.item = {place};
  }
  const Term earlier_gain = std::exchange(gain, ir::zero);
  std::map<lang::Slot, Symbolic> passed;
  Term goes_on = ir::one;
  at_each_place(list.places, list.keeps, [&] {
    for (const lang::Slot slot : changes.slots) {
      if (!is_list(slot)) position.frame[slot] = {};
    }
    bind(each, list.item);
    run(statement.body);
    passed = position.frame;
    if (path != list.keeps) goes_on = implication(terms_, list.keeps, path);
  });
  const auto plus_all = [&](Term earlier, Term added) {
    return terms_.add(earlier, theory_.total(Op::add, list.places, terms_.select(list.keeps, added, ir::zero)));
  };
  require(theory_.all(list.places, goes_on));
  gain = plus_all(earlier_gain, gain);
  for (const lang::Slot slot : changes.slots) {
    Symbolic& whole = position.frame[slot];
    whole = whole.list ? after_passes(whole, passed[slot], list, changes.axis)
                       : Symbolic{plus_all(whole.number, passed[slot].number)};
  }
}

}  // namespace backsolve::proof::lists
