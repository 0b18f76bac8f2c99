#include "write/code/facts.hpp"

#include <algorithm>

namespace backsolve::code {
namespace {

constexpr int deepest_search = 6;
constexpr int search_allowance = 3000;
constexpr Wide largest_weight = 1 << 20;

Wide absolute(Wide number) { return number < 0 ? -number : number; }

Expr at_most(const Expr& less, const Expr& greater) { return make_operation(Op::less_equal, {less, greater}); }

std::optional<Expr> length_from_parts(const Expr& list) {
  const std::vector<Expr>& parts = list.operands;
  if (list.op == Op::list) return number(std::ssize(parts));
  if (list.op == Op::sort || list.op == Op::reverse) return length_of(parts[0]);
  if (list.op == Op::remove) return make_operation(Op::subtract, length_of(parts[0]), 1);
  if (list.op == Op::join) return make_operation(Op::add, {length_of(parts[0]), length_of(parts[1])});
  if (list.op != Op::slice) return std::nullopt;
  return make_operation(Op::subtract, {parts.size() > 2 ? parts[2] : length_of(parts[0]), parts[1]});
}

}  // namespace

void Facts::Linear::add_atom(const Expr& atom, Wide weight) {
  auto term = std::ranges::find_if(terms, [&](const auto& it) { return it.first == atom; });
  if (term == terms.end()) term = terms.emplace(terms.end(), atom, 0);
  term->second += weight;
  if (term->second == 0) terms.erase(term);
}

void Facts::Linear::add(const Expr& expr, Wide weight) {
  const std::vector<Expr>& operands = expr.operands;
  if (expr.op == Op::number) {
    constant += weight * expr.number;
    return;
  }
  if (expr.op == Op::negate) return add(operands[0], -weight);
  if (expr.op == Op::add || expr.op == Op::subtract) {
    add(operands[0], weight);
    return add(operands[1], expr.op == Op::add ? weight : -weight);
  }
  for (std::size_t side = 0; expr.op == Op::multiply && side < 2; ++side) {
    const Wide scaled = weight * operands[side].number;
    if (operands[side].op == Op::number && absolute(scaled) <= largest_weight) return add(operands[1 - side], scaled);
  }
  if (const std::optional<Expr> length = expr.op == Op::len ? length_from_parts(operands[0]) : std::nullopt)
    return add(*length, weight);
  add_atom(expr, weight);
}

Wide Facts::Linear::weight_of(const Expr& atom) const {
  const auto term = std::ranges::find_if(terms, [&](const auto& it) { return it.first == atom; });
  return term == terms.end() ? 0 : term->second;
}

Facts::Linear Facts::difference(const Expr& greater, const Expr& less, Int margin) {
  Linear linear{.constant = -margin};
  linear.add(greater, 1);
  linear.add(less, -1);
  return linear;
}

// Cancels one atom of the goal at a time, against a fact or against what the atom's form says of it.
class Facts::Search {
 public:
  explicit Search(const Facts& facts) : facts_(facts) {}

  bool proves(const Linear& goal) {
    for (int depth = 1; depth <= deepest_search; ++depth) {
      if (proves(goal, depth)) return true;
    }
    return false;
  }

 private:
  bool proves(const Linear& goal, int depth) {
    if (goal.terms.empty()) return goal.constant >= 0;
    if (std::ssize(goal.terms) > 2 * depth || --allowance_ < 0) return false;
    // The latest variable is the one that facts tie to the others.
    const auto& [atom, weight] =
        *std::ranges::max_element(goal.terms, {}, [](const auto& it) { return rank_of(it.first); });
    if (absolute(weight) > largest_weight) return false;
    if (atom.op == Op::choose || atom.op == (weight > 0 ? Op::min : Op::max)) {
      return std::all_of(atom.operands.begin() + (atom.op == Op::choose ? 1 : 0), atom.operands.end(),
                         [&](const Expr& side) {
                           Linear instance = goal;
                           instance.add_atom(atom, -weight);
                           instance.add(side, weight);
                           return proves(instance, depth);
                         });
    }
    const auto cancels = [&](const Linear& fact) {
      const Wide own = fact.weight_of(atom);
      if (own == 0 || (own > 0) != (weight > 0) || absolute(own) > largest_weight) return false;
      Linear rest;
      const auto add = [&](const Linear& linear, Wide factor) {
        for (const auto& [term, times] : linear.terms) rest.add_atom(term, times * factor);
        rest.constant += linear.constant * factor;
      };
      if (std::max(absolute(goal.constant), absolute(fact.constant)) > Wide{1} << 100) return false;
      add(goal, absolute(own));
      add(fact, -absolute(weight));
      // Over integers, `own * goal > -own` is enough.
      rest.constant += absolute(own) - 1;
      return proves(rest, depth - 1);
    };
    return std::ranges::any_of(facts_.known_, cancels) || std::ranges::any_of(facts_about(atom, depth - 1), cancels);
  }

  static std::pair<Slot, std::size_t> rank_of(const Expr& atom) {
    Slot latest = atom.op == Op::variable ? atom.slot : 0;
    for (const Expr& operand : atom.operands) latest = std::max(latest, rank_of(operand).first);
    return {latest, size_of(atom)};
  }

  std::vector<Linear> facts_about(const Expr& atom, int depth) {
    std::vector<Linear> facts;
    const std::vector<Expr>& operands = atom.operands;
    const auto order = [&](const Expr& less, const Expr& greater, Int margin = 0) {
      facts.push_back(difference(greater, less, margin));
    };
    const auto reaches = [&](std::size_t index, Int least) {
      return proves(difference(operands[index], number(least)), depth);
    };
    const Op op = atom.op;
    const lang::Bounds bounds = facts_.bounds_of(op == Op::len ? operands[0] : atom, 0);
    if (bounds.low) order(*bounds.low, atom);
    if (bounds.high) order(atom, *bounds.high);
    if (is_flag(op)) order(atom, number(1));
    const bool is_natural = is_flag(op) || op == Op::len || op == Op::count || family_of(op) == lang::Family::function;
    if (is_natural || (op == Op::modulo && reaches(1, 1))) order(number(0), atom);
    if (op == Op::modulo && reaches(1, 1)) order(atom, operands[1], 1);
    if (about(op).yield == lang::Yield::rising || (op == Op::modulo && reaches(0, 0))) order(atom, operands[0]);
    for (const Expr& operand : family_of(op) == lang::Family::extreme ? operands : std::vector<Expr>{}) {
      order(op == Op::min ? atom : operand, op == Op::min ? operand : atom);
    }
    if (op == Op::divide && reaches(1, 1) && reaches(0, 0)) {
      order(number(0), atom);
      order(atom, operands[0], reaches(1, 2) && reaches(0, 1) ? 1 : 0);
    }
    if (op == Op::divide && operands[1].op == Op::number && operands[1].number > 0) {
      const Expr multiple = make_operation(Op::multiply, {operands[1], atom});
      order(multiple, operands[0]);
      order(operands[0], multiple, 1 - operands[1].number);
    }
    if (op == Op::multiply && reaches(0, 0) && reaches(1, 0)) {
      order(reaches(1, 1) ? operands[0] : number(0), atom, reaches(0, 1) && reaches(1, 2) ? 1 : 0);
    }
    if ((op == Op::power || op == Op::shift_left) && reaches(0, 1)) order(number(1), atom);
    return facts;
  }

  const Facts& facts_;
  int allowance_ = search_allowance;
};

lang::Bounds Facts::bounds_of(const Expr& expr, std::size_t level) const {
  if (expr.op == Op::index) return bounds_of(expr.operands[0], level + 1);
  if (expr.op == Op::choose) {
    lang::Bounds bounds = bounds_of(expr.operands[1], level);
    const lang::Bounds other = bounds_of(expr.operands[2], level);
    if (bounds.low != other.low) bounds.low.reset();
    if (bounds.high != other.high) bounds.high.reset();
    return bounds;
  }
  if (expr.op == Op::literal) {
    const Extent extent = Extent::of(expr.literal, expr.shape.depth);
    const Interval range = level < extent.lengths.size() ? extent.lengths[level] : extent.items;
    if (range.is_empty()) return {};
    return {number(static_cast<Int>(range.low)), number(static_cast<Int>(range.high))};
  }
  if (expr.op == Op::sort || expr.op == Op::reverse) return bounds_of(expr.operands[0], level);
  if ((expr.op == Op::remove || expr.op == Op::slice) && level > 0) return bounds_of(expr.operands[0], level);
  if (expr.op == Op::divisors && level == 1) return {number(1), expr.operands[0]};
  if (is_range(expr) && level == 1) {
    return {expr.operands[0], make(Op::subtract, {expr.operands[1], number(expr.op == Op::range ? 0 : 1)})};
  }
  const auto type = expr.op == Op::variable ? types_.find(expr.slot) : types_.end();
  if (type == types_.end()) return {};
  return level < type->second.dimensions.size() ? type->second.dimensions[level].length : type->second.items;
}

void Facts::bind(const Expr& each) {
  const Expr& source = each.operands[0];
  lang::Type type{.items = bounds_of(source, source.shape.depth)};
  for (std::size_t level = 1; level < source.shape.depth; ++level)
    type.dimensions.push_back({bounds_of(source, level)});
  // As facts, they also bound what they read: a loop over `1..n` runs only where n is at least 1.
  if (type.dimensions.empty() && type.items.low && type.items.high) assume(at_most(*type.items.low, *type.items.high));
  declare(each.binds[0], std::move(type));
}

void Facts::define(const Expr& variable, const Expr& value) {
  if (value.shape.depth == 0) {
    definitions_[variable.slot] = value;
    return assume(make_operation(Op::equal, {variable, value}));
  }
  lang::Type type{.items = bounds_of(value, value.shape.depth)};
  for (std::size_t level = 0; level < value.shape.depth; ++level) type.dimensions.push_back({bounds_of(value, level)});
  declare(variable.slot, std::move(type));
  if (length_from_parts(value)) assume(make_operation(Op::equal, {length_of(variable), length_of(value)}));
}

void Facts::assume(const Expr& condition, bool holds) {
  const std::vector<Expr>& operands = condition.operands;
  const Op op = condition.op;
  if (op == Op::logical_not) return assume(operands[0], !holds);
  if (op == (holds ? Op::logical_and : Op::logical_or)) {
    assume(operands[0], holds);
    return assume(operands[1], holds);
  }
  if (op == Op::is_prime && holds) return assume(at_most(number(2), operands[0]));
  if (!is_condition(condition)) return assume(make_operation(Op::not_equal, condition, 0), holds);
  if (!is_comparison(op) || operands[0].shape.depth > 0) return;
  if (!holds) return assume(make(Op::logical_not, {condition}));
  const Expr& left = operands[0];
  const Expr& right = operands[1];
  const bool is_below = op == Op::less || (op == Op::not_equal && shows(at_most(left, right)));
  const bool is_above = op == Op::greater || (op == Op::not_equal && shows(at_most(right, left)));
  if (is_below || op == Op::less_equal || op == Op::equal) known_.push_back(difference(right, left, is_below ? 1 : 0));
  if (is_above || op == Op::greater_equal || op == Op::equal)
    known_.push_back(difference(left, right, is_above ? 1 : 0));
}

bool Facts::shows(const Expr& condition) const {
  const std::vector<Expr>& operands = condition.operands;
  const Op op = condition.op;
  if (op == Op::number) return condition.number != 0;
  if (op == Op::logical_and) return shows(operands[0]) && shows(operands[1]);
  if (op == Op::logical_or) return shows(operands[0]) || shows(operands[1]);
  if (op == Op::all && reduce::is_map(operands[0])) {
    Facts inner = *this;
    inner.bind(operands[0].operands[0]);
    return inner.shows(operands[0].operands[1]);
  }
  if (!is_comparison(op) || operands[0].shape.depth > 0) return false;
  const auto exceeds = [&](std::size_t side, Int margin) {
    return Search(*this).proves(difference(operands[side], operands[1 - side], margin));
  };
  if (op == Op::equal) return exceeds(0, 0) && exceeds(1, 0);
  if (op == Op::not_equal) return exceeds(0, 1) || exceeds(1, 1);
  return exceeds(op == Op::less || op == Op::less_equal ? 1 : 0, op == Op::less || op == Op::greater ? 1 : 0);
}

bool Facts::root_cannot_fail(const Expr& expr) const {
  const std::vector<Expr>& operands = expr.operands;
  const auto rises = [&](const std::vector<Expr>& chain) {
    return std::ranges::adjacent_find(chain, [&](const Expr& a, const Expr& b) { return !shows(at_most(a, b)); }) ==
           chain.end();
  };
  if (expr.op == Op::index || takes_index(expr.op)) {
    return rises({number(0), operands[1], make(Op::subtract, {length_of(operands[0]), number(1)})});
  }
  if (expr.op == Op::slice) return rises({number(0), operands[1], operands.back(), length_of(operands[0])});
  if (expr.op == Op::repeat) return rises({number(0), reduce::list_and_times(expr).second});
  if (expr.op == Op::name) return rises({number(0), operands[0], number(2)});
  const lang::OperandDomain& domain = about(expr.op).domain;
  if (domain.is_divisor) return shows(make_operation(Op::not_equal, operands.back(), 0));
  return (!domain.low || rises({number(*domain.low), operands.back()})) &&
         (!domain.high || rises({operands.back(), number(*domain.high)}));
}

bool Facts::cannot_fail(const Expr& expr) const {
  const std::vector<Expr>& operands = expr.operands;
  if (family_of(expr.op) != lang::Family::control && expr.op != Op::comprehension) {
    return std::ranges::all_of(operands, [&](const Expr& it) { return cannot_fail(it); }) && root_cannot_fail(expr);
  }
  Facts inner = *this;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Expr& operand = operands[index];
    if (expr.op == Op::choose && index == 2) (inner = *this).assume(operands[0], false);
    if (!inner.cannot_fail(operand)) return false;
    if (operand.op == Op::each) inner.bind(operand);
    if (operand.op == Op::filter) inner.assume(operand.operands[0]);
    const bool is_test = expr.op == Op::logical_and || expr.op == Op::logical_or || expr.op == Op::choose;
    if (is_test && index == 0) inner.assume(operand, expr.op != Op::logical_or);
  }
  return true;
}

bool Facts::cannot_fail(const Block& block, const std::set<Slot>& changing) const {
  Facts here = *this;
  for (const Statement& statement : block) {
    const auto is_safe = [&](const Expr& it) { return here.cannot_fail(it); };
    if (!is_safe(statement.target) || !std::ranges::all_of(statement.values, is_safe)) return false;
    if (statement.values.empty()) continue;
    const Expr& head = statement.values[0];
    const bool lasts = !mentions_any(head, changing) && !mentions_any(statement.target, changing);
    if (lasts && statement.kind == Kind::assign && head.shape.depth == 0) {
      here.assume(make_operation(Op::equal, {statement.target, head}));
    }
    for (const bool holds : {true, false}) {
      const Block& inside = holds ? statement.body : statement.otherwise;
      if (inside.empty()) continue;
      Facts inner = here;
      if (lasts && statement.kind == Kind::branch) inner.assume(head, holds);
      if (lasts && statement.kind == Kind::loop) inner.bind(head);
      if (!inner.cannot_fail(inside, changing)) return false;
    }
  }
  return true;
}

}  // namespace backsolve::code
