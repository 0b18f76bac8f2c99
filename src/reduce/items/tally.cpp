#include "reduce/items/tally.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_tally_work = 60'000;  // nodes read, over all the rules
constexpr std::size_t most_groups = 200;

Expr has_items(const Group& group) { return make_simple(Op::greater, group.size, 0); }

Expr size_if(const Group& group, Expr condition) {
  return make_simple(Op::choose, {guarded(group, std::move(condition)), group.size, make_number(0)});
}

Expr total_of(const Bag& bag, Op op, Int first, FunctionRef<Expr(const Group&)> term) {
  Expr total = make_number(first);
  for (const Group& group : bag) total = make_simple(op, {std::move(total), term(group)});
  return total;
}

Expr extreme_of(Op op, Bag bag) {
  if (std::ranges::all_of(bag, [](const Group& group) { return group.value.op == Op::number; })) {
    const auto value_of = [](const Group& group) { return group.value.number; };
    std::ranges::stable_sort(bag, {}, value_of);
    if (op == Op::list_min) std::ranges::reverse(bag);
    Expr best = make_fault();
    for (const Group& group : bag) best = make_simple(Op::choose, {has_items(group), group.value, std::move(best)});
    return best;
  }
  std::optional<Expr> present;
  for (const Group& group : bag) {
    Expr once = make_node(Op::repeat, make_node(Op::list, guarded(group, group.value)), has_items(group));
    present = present ? make_operation(Op::join, {std::move(*present), std::move(once)}) : std::move(once);
  }
  return make_operation(op, {std::move(*present)});
}

// Nothing for a function that this does not know.
std::optional<Expr> aggregate_of(Op op, const Bag& bag) {
  const auto weighted = [](const Group& group, Expr weight) {
    return make_simple(Op::multiply, {guarded(group, group.value), std::move(weight)});
  };
  if (op == Op::len) return total_of(bag, Op::add, 0, [](const Group& it) { return it.size; });
  if (op == Op::sum) return total_of(bag, Op::add, 0, [&](const Group& it) { return weighted(it, it.size); });
  if (op == Op::count) return total_of(bag, Op::add, 0, [](const Group& it) { return size_if(it, it.value); });
  if (op == Op::list_xor) {
    return total_of(bag, Op::bit_xor, 0,
                    [&](const Group& it) { return weighted(it, make_simple(Op::modulo, it.size, 2)); });
  }
  if (op == Op::any) {
    return total_of(bag, Op::logical_or, 0,
                    [](const Group& it) { return make_simple(Op::logical_and, {has_items(it), it.value}); });
  }
  if (op == Op::all) {
    return total_of(bag, Op::logical_and, 1, [](const Group& it) {
      return make_simple(Op::logical_or, {make_simple(Op::less_equal, it.size, 0), it.value});
    });
  }
  if (op == Op::list_min || op == Op::list_max) return extreme_of(op, bag);
  return std::nullopt;
}

}  // namespace

bool Tally::has_unnamed_mark() const {
  return std::ranges::any_of(indices, [](const auto& it) { return it.second == unnamed_mark; });
}

Expr guarded(const Group& group, Expr value) {
  return may_fault(value) ? make_simple(Op::choose, {has_items(group), std::move(value), make_number(0)}) : value;
}

Expr count_in(const Bag& bag, const Expr& value) {
  return total_of(bag, Op::add, 0,
                  [&](const Group& it) { return size_if(it, make_simple(Op::equal, {it.value, value})); });
}

TallyReader::TallyReader(const Unordered& list, std::vector<Int> values, std::optional<Expr> mark)
    : list_(list), values_(std::move(values)), mark_(std::move(mark)) {}

void TallyReader::block(const Expr& expr) {
  throw Obstacle{"it cannot be worked out from the count of each value", expr.span};
}

void TallyReader::spend(const Expr& expr) {
  if (++work_ > most_tally_work) throw Obstacle{"it takes too many cases to say in counts", expr.span};
}

bool TallyReader::is_affected(const Expr& expr) const {
  return find_node(expr, [this](const Expr& node) { return node.op == Op::variable && lacks(node.slot); }) != nullptr;
}

bool TallyReader::is_bag(const Expr& expr) const {
  if (expr.shape.depth == 0) return false;
  const auto has_bag = [&](const Expr& part) {
    return part.op == Op::each ? is_bag(part.operands[0]) || list_.indices.contains(part.binds[0]) : is_bag(part);
  };
  if (expr.op == Op::variable) return list_.bags.contains(expr.slot);
  if (expr.op == Op::let) return is_bag(expr.operands.back());
  const auto ops = {Op::comprehension, Op::join, Op::choose, Op::remove, Op::sort, Op::reverse};
  return std::ranges::count(ops, expr.op) > 0 && std::ranges::any_of(expr.operands, has_bag);
}

ItemName TallyReader::item(const Expr& index, const Tally& tally) {
  if (is_number(index, no_index)) return no_item;
  if (index.op != Op::variable || !tally.indices.contains(index.slot)) block(index);
  return tally.indices.at(index.slot);
}

Expr TallyReader::comparison(const Expr& expr, const Tally& tally) {
  const auto stand_in = [&](const Expr& side, const Expr& other) {
    if (side.op == Op::number) return side;
    const ItemName name = item(side, tally);
    if (name != unnamed_mark) return make_number(other.op == Op::number ? std::min(name, 0) : name);
    // It differs from every item that has a name.
    const bool meets_name = other.op != Op::number && item(other, tally) >= 0;
    return meets_name ? make_number(unnamed_mark) : make_simple(Op::subtract, make_simple(Op::greater, *mark_, 0), 1);
  };
  const Expr &left = expr.operands[0], &right = expr.operands[1];
  return make_simple(expr.op, {stand_in(left, right), stand_in(right, left)});
}

// Nothing where no argument is a bag or an index.
std::optional<Tally> TallyReader::inside_def(const Expr& def, const Tally& tally) {
  if (std::ranges::none_of(def.binds, [this](Slot slot) { return lacks(slot); }) && !is_bag(def)) return std::nullopt;
  Tally inside = tally;
  for (std::size_t at = 0; at < def.binds.size(); ++at) {
    const Slot slot = def.binds[at];
    if (list_.bags.contains(slot)) inside.bags[slot] = bag(def.operands[at], tally);
    if (list_.indices.contains(slot)) inside.indices[slot] = item(def.operands[at], tally);
    if (!lacks(slot)) inside.numbers[slot] = number(def.operands[at], tally);
  }
  return inside;
}

Expr TallyReader::number(const Expr& expr, const Tally& tally) {
  spend(expr);
  const std::vector<Expr>& operands = expr.operands;
  const auto is_index = [&](const Expr& it) { return it.op == Op::variable && list_.indices.contains(it.slot); };
  if (is_bag(expr) || is_index(expr)) block(expr);
  if (expr.op == Op::variable && tally.numbers.contains(expr.slot)) return tally.numbers.at(expr.slot);
  if (is_comparison(expr.op) && std::ranges::any_of(operands, is_index)) return comparison(expr, tally);
  if (expr.op == Op::index && is_variable(operands[0], list_.list)) {
    const ItemName name = item(operands[1], tally);
    if (name == unnamed_mark) throw MarkNeedsName{};
    const Bag& groups = tally.bags.at(list_.list);
    const auto found = std::ranges::find(groups, name, &Group::name);
    return name == no_item || found == groups.end() ? make_fault() : found->value;
  }
  if (family_of(expr.op) == lang::Family::aggregate && is_bag(operands[0])) {
    std::optional<Expr> result = aggregate_of(expr.op, bag(operands[0], tally));
    if (!result) block(expr);
    return std::move(*result);
  }
  if (expr.op == Op::contains && is_bag(operands[1])) {
    return make_simple(Op::greater, count_in(bag(operands[1], tally), number(operands[0], tally)), 0);
  }
  if (const auto inside = expr.op == Op::let ? inside_def(expr, tally) : std::nullopt) {
    return number(operands.back(), *inside);
  }
  Expr rewritten = expr;
  for (Expr& operand : rewritten.operands) operand = number(operand, tally);
  return simplify_top(std::move(rewritten));
}

std::vector<Choice> TallyReader::picks(Slot local, const Tally& tally) const {
  std::vector<Choice> all;
  const Bag& groups = tally.bags.at(list_.list);
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const Group& group = groups[at];
    Choice choice{tally, group.size, group.name};
    choice.tally.indices[local] = group.name;
    if (group.name == no_item) {
      const ItemName name = choice.tally.indices[local] = choice.tally.names++;
      Bag& split = choice.tally.bags[list_.list];
      split[at].size = make_simple(Op::subtract, group.size, 1);
      split.push_back({group.value, make_number(1), name});
      // While a mark has no name, the groups without one are those of `values_`.
      if (tally.has_unnamed_mark()) {
        Choice marked{choice.tally, make_simple(Op::equal, *mark_, static_cast<Int>(at) + 1)};
        for (auto& [slot, held] : marked.tally.indices) held = held == unnamed_mark ? name : held;
        choice.ways = make_simple(Op::subtract, {group.size, marked.ways});
        all.push_back(std::move(marked));
      }
      if (group.value.op == Op::number) choice.value = group.value.number;
    }
    all.push_back(std::move(choice));
  }
  return all;
}

std::vector<Choice> TallyReader::choices(const Expr& each, const Tally& tally) {
  if (each.unpack) block(each.operands[0]);
  if (list_.indices.contains(each.binds[0])) return picks(each.binds[0], tally);
  std::vector<Choice> all;
  for (const Group& group : bag(each.operands[0], tally)) {
    all.push_back({tally, group.size, group.name});
    all.back().tally.numbers[each.binds[0]] = group.value;
  }
  return all;
}

void TallyReader::gather(const Expr& comprehension, std::size_t clause, const Choice& so_far, Bag& groups) {
  const Expr& part = comprehension.operands[clause];
  if (is_number(so_far.ways, 0)) return;
  if (groups.size() > most_groups) block(comprehension);
  if (part.op == Op::each) {
    for (Choice& choice : choices(part, so_far.tally)) {
      choice.ways = make_simple(Op::multiply, {so_far.ways, guarded({{}, so_far.ways}, choice.ways)});
      gather(comprehension, clause + 1, choice, groups);
    }
  } else if (part.op == Op::filter) {
    const Expr ways = size_if({{}, so_far.ways}, number(part.operands[0], so_far.tally));
    gather(comprehension, clause + 1, {so_far.tally, ways}, groups);
  } else {
    const bool is_in_place = is_map_in_place(comprehension, list_.list);
    groups.push_back({number(part, so_far.tally), so_far.ways, is_in_place ? so_far.name : no_item});
  }
}

// A list that owes nothing to the order, and whose items are written out.
Bag TallyReader::plain_bag(const Expr& expr, const Tally& tally) {
  const std::optional<std::vector<Expr>> values = written_items(number(expr, tally), most_groups);
  if (!values) block(expr);
  Bag groups;
  for (const Expr& value : *values) groups.push_back({value, make_number(1)});
  return groups;
}

Bag TallyReader::bag(const Expr& expr, const Tally& tally) {
  spend(expr);
  const std::vector<Expr>& operands = expr.operands;
  if (expr.shape.depth != 1) block(expr);
  const auto scaled = [&](const Expr& list, FunctionRef<Expr(const Group&)> size, Bag& groups) {
    for (const Group& group : bag(list, tally)) groups.push_back({group.value, size(group)});
    if (groups.size() > most_groups) block(expr);
  };
  Bag groups;
  if (expr.op == Op::variable && tally.bags.contains(expr.slot)) return tally.bags.at(expr.slot);
  if (expr.op == Op::sort || expr.op == Op::reverse) return bag(operands[0], tally);
  if (expr.op == Op::let && is_bag(expr)) return bag(operands.back(), inside_def(expr, tally).value());
  if (expr.op == Op::remove && is_variable(operands[0], list_.list)) {
    const ItemName name = item(operands[1], tally);
    if (name == unnamed_mark) throw MarkNeedsName{};
    if (name == no_item) return {{make_number(0), make_fault()}};
    groups = tally.bags.at(list_.list);
    std::erase_if(groups, [name](const Group& group) { return group.name == name; });
  } else if (expr.op == Op::join) {
    for (const Expr& part : operands) scaled(part, [](const Group& group) { return group.size; }, groups);
  } else if (expr.op == Op::choose) {
    const Expr condition = number(operands[0], tally), zero = make_number(0);
    scaled(operands[1], [&](const Group& it) { return make_simple(Op::choose, {condition, it.size, zero}); }, groups);
    scaled(operands[2], [&](const Group& it) { return make_simple(Op::choose, {condition, zero, it.size}); }, groups);
  } else if (expr.op == Op::repeat) {
    const Expr count = number(list_and_times(expr).second, tally);
    const Expr times = make_simple(Op::choose, {make_simple(Op::less, count, 0), make_fault(), count});
    scaled(
        list_and_times(expr).first, [&](const Group& it) { return make_simple(Op::multiply, {it.size, times}); },
        groups);
  } else if (expr.op == Op::comprehension) {
    gather(expr, 0, {tally, make_number(1)}, groups);
  } else {
    return plain_bag(expr, tally);
  }
  return groups;
}

}  // namespace backsolve::reduce
