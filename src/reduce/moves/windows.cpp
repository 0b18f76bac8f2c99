#include "reduce/moves/windows.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/linear.hpp"
#include "reduce/algebra/stretches.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

// A shorter list makes a small key as it is, and its equal stretches are then one position.
constexpr std::size_t shortest_window = 24;
constexpr std::size_t most_repeated_nodes = 64;  // of an index, which is written several times over

using WindowChanges = std::map<Slot, ListChanges>;

// The first statement that does more to the list than shorten it at its ends.
const Statement* other_change_in(const Block& block, const Expr& list, ListChanges& changes) {
  const Statement* found = nullptr;
  for (const Change& change : changes_to(block, list.slot)) {
    // In `a, a = x, y`, an end that only the first value moves would stay moved.
    const bool is_only_value = change.value != nullptr && std::ranges::count(change.statement.targets, list) == 1;
    const bool shortens = is_only_value && stretch_of(without_defs(*change.value), list, changes);
    if (!shortens && found == nullptr) found = &change.statement;
  }
  return found;
}

// A move whose statements do not each shorten the list may do so as a whole, and is then written as one step.
std::optional<Obstacle> obstacle_to_window(Rules& rules, Slot slot, ListChanges& changes) {
  const Expr list = make_variable(rules, slot);
  std::optional<Obstacle> obstacle;
  for (Move& move : rules.moves) {
    ListChanges own = changes;
    if (const Statement* other = other_change_in(move.body, list, own)) {
      const std::optional<Effect> effect = effect_of(rules, move.body);
      Block step = effect ? effect->statements(rules) : Block();
      if (ListChanges whole = changes; effect && other_change_in(step, list, whole) == nullptr) {
        own = whole;
        move.body = std::move(step);
      } else if (!obstacle) {
        obstacle = {"it does more to the list than drop or add up items at its ends", other->span};
      }
    }
    changes = own;
  }
  const lang::Variable& declared = rules.variables[slot];
  const lang::Bounds& items = declared.type.items;
  const bool holds_sums = !items.high && declared.type.choices.empty() && (!items.low || admits_none_below(items, 0));
  if (obstacle) return obstacle;
  if (changes.merges() && !holds_sums) return {{"a sum of items may be outside their type", declared.type.span}};
  if ((changes.front.drops && changes.front.merges) || (changes.back.drops && changes.back.merges)) {
    return {{"items are both dropped and added up at one end", declared.span}};
  }
  return std::nullopt;
}

class WindowWriter {
 public:
  WindowWriter(const Rules& rules, const WindowChanges& lists) : old_(rules), draft_(rules) {
    for (const auto& [slot, changes] : lists) declare(slot, changes);
  }

  // Symmetry only saves work, and is left out.
  Reduction write() && {
    Rules& rules = draft_.rules;
    rules.symmetries.clear();
    for (Move& move : rules.moves) {
      move.body = with_loops_summed(std::move(move.body));
      assign_ends(move.body);
    }
    const auto edit = [this](Expr& expr) {
      const auto is_window = [this](const Expr& list) { return window_in(list) != nullptr; };
      expr = rewritten(with_slices(without_defs(std::move(expr)), is_window));
    };
    edit_each_rule(rules, edit);
    if (rules.measure) edit(*rules.measure);
    std::string names;
    // The bounds on a list's length become conditions, which come before the rules' own as types do.
    for (const auto& [slot, window] : windows_) {
      const lang::Bounds& bounds = old_.variables[slot].type.dimensions[0].length;
      const Expr least = make_node(Op::max, bounds.low.value_or(make_number(0)), 0);
      rules.legal.insert(rules.legal.begin(), make_node(Op::less_equal, least, window.length()));
      names += (names.empty() ? "`" : ", `") + old_.variables[slot].name + "`";
    }
    return std::move(draft_).finish("of " + names + ", only the places of the ends are held");
  }

 private:
  // An end that no move changes is no variable.
  struct Window {
    ListChanges changes;
    Expr whole, begin, end;

    Expr length() const { return make_node(Op::subtract, end, begin); }
    Expr moved(const Expr& place) const { return make_node(Op::add, begin, place); }

    // Where the gap before that item lies in the whole list; -1, which fails, if there is no such gap.
    Expr gap(const Expr& place) const {
      const auto or_at = [&](const Expr& special, const Expr& value, const Expr& usual) {
        return make_node(Op::choose, make_node(Op::equal, place, special), value, usual);
      };
      const Expr zero = make_number(0);
      Expr found = make_node(Op::choose, make_ordered(zero, place, length()), moved(place), -1);
      if (changes.back.merges) found = or_at(length(), make_node(Op::len, whole), found);
      if (changes.front.merges) found = or_at(zero, zero, found);
      Inequalities facts;
      facts.assume(make_node(Op::less_equal, begin, end));
      return facts.simplified(std::move(found));
    }

    Expr between(const Expr& from, const Expr& to) const { return make_node(Op::slice, whole, gap(from), gap(to)); }

    Expr item(const Expr& place) const {
      if (changes.merges()) return make_node(Op::sum, between(place, make_node(Op::add, place, 1)));
      const Expr is_inside = make_ordered(make_number(0), place, make_node(Op::subtract, length(), 1));
      return make_node(Op::index, whole, make_node(Op::choose, is_inside, moved(place), -1));
    }

    Expr items() const {
      if (!changes.merges()) return make_node(Op::slice, whole, begin, end);
      return make_comprehension(make_node(Op::range_below, 0, length()), [this](const Expr& at) { return item(at); });
    }
  };

  const Window* window_in(const Expr& expr) const {
    return expr.op == Op::variable && windows_.contains(expr.slot) ? &windows_.at(expr.slot) : nullptr;
  }

  // The items that a list or a slice of it is made of, with none merged.
  std::optional<Expr> originals_of(const Expr& list) const {
    const bool is_slice = list.op == Op::slice;
    const Window* window = window_in(is_slice ? list.operands[0] : list);
    if (window == nullptr) return std::nullopt;
    const Expr from = is_slice ? rewritten(list.operands[1]) : make_number(0);
    const Expr to = list.operands.size() > 2 ? rewritten(list.operands[2]) : window->length();
    if (size_of(from) + size_of(to) > most_repeated_nodes) return std::nullopt;
    return window->between(from, to);
  }

  std::optional<Expr> read_from_window(const Expr& expr) const {
    if (const Window* window = window_in(expr)) return window->items();
    if (expr.operands.empty()) return std::nullopt;
    const Expr& list = expr.operands[0];
    if (expr.op == Op::sum) {
      const std::optional<Expr> originals = originals_of(without_copying(list));
      return originals ? std::optional(make_node(Op::sum, *originals)) : std::nullopt;
    }
    const Window* window = window_in(list);
    if (window == nullptr) return std::nullopt;
    if (expr.op == Op::len) return window->length();
    if (expr.op == Op::slice && !window->changes.merges()) return originals_of(expr);
    if (expr.op != Op::index) return std::nullopt;
    const Expr place = rewritten(expr.operands[1]);
    return size_of(place) <= most_repeated_nodes ? window->item(place) : make_node(Op::index, window->items(), place);
  }

  Expr rewritten(Expr expr) const {
    if (std::optional<Expr> read = read_from_window(expr)) {
      read->span = expr.span;
      return std::move(*read);
    }
    for (Expr& operand : expr.operands) operand = rewritten(std::move(operand));
    return expr;
  }

  // Where a new value is no stretch, that is a fault.
  void assign_ends(Block& block) const {
    Block written;
    for (Statement& statement : block) {
      const std::vector<Expr> targets = std::exchange(statement.targets, {});
      const bool has_window = std::ranges::any_of(targets, [this](const Expr& it) { return window_in(it) != nullptr; });
      const std::vector<Expr> values = has_window ? std::exchange(statement.values, {}) : std::vector<Expr>();
      if (!has_window) statement.targets = targets;
      const auto assign = [&](const Expr& target, const Expr& value) {
        statement.targets.push_back(target);
        statement.values.push_back(value);
      };
      for (std::size_t at = 0; at < values.size(); ++at) {
        const Window* window = window_in(targets[at]);
        if (window == nullptr) {
          assign(targets[at], values[at]);
          continue;
        }
        ListChanges changes;
        const Stretch kept = stretch_of(without_defs(values[at]), targets[at], changes).value();
        written.push_back(make_requirement(make_node(Op::logical_or, kept.fits, make_fault())));
        if (changes.front.any()) assign(window->begin, window->moved(kept.from));
        if (changes.back.any()) assign(window->end, window->moved(kept.to));
      }
      assign_ends(statement.body);
      assign_ends(statement.otherwise);
      if (!has_window || !statement.targets.empty()) written.push_back(std::move(statement));
    }
    block = std::move(written);
  }

  void declare(Slot slot, ListChanges changes) {
    const lang::Variable& list = old_.variables[slot];
    const Expr old = make_variable(old_, slot);
    const Expr whole = draft_.add_parameter(list.name, list.type, old);
    Window window{changes, whole, make_number(0), make_node(Op::len, whole)};
    const lang::Type places = integer_type(window.begin, window.end);
    if (changes.front.any()) window.begin = draft_.add_state("start_of_" + list.name, places, window.begin);
    if (changes.back.any()) window.end = draft_.add_state("end_of_" + list.name, places, make_node(Op::len, old));
    windows_.emplace(slot, std::move(window));
    draft_.remove(slot);
  }

  const Rules& old_;
  Draft draft_;
  std::map<Slot, Window> windows_;
};

// The first place where `part` occurs in `whole` and that passes the test, by Knuth, Morris and Pratt.
std::optional<std::size_t> place_in(const Value& whole, const Value& part, FunctionRef<bool(std::size_t)> passes) {
  std::vector<std::size_t> borders(part.size());
  const auto extend = [&](std::size_t matched, const Value& item) -> std::size_t {
    if (part.size() == 0) return 0;
    while (matched == part.size() || (matched > 0 && part.at(matched) != item)) matched = borders[matched - 1];
    return matched + (part.at(matched) == item ? 1 : 0);
  };
  for (std::size_t at = 1; at < part.size(); ++at) borders[at] = extend(borders[at - 1], part.at(at));
  for (std::size_t at = 0, matched = 0;; matched = extend(matched, whole.at(at++))) {
    if (matched == part.size() && passes(at - matched)) return at - matched;
    if (at == whole.size()) return std::nullopt;
  }
}

// The start of a window on `whole` that stands for `list`.
std::optional<std::size_t> start_of_window(const Value& whole, const Value& list, ListChanges changes) {
  if (list.is_same(whole)) return 0;
  const std::size_t size = list.size();
  const std::size_t head = changes.front.merges && size > 0 ? 1 : 0;
  const std::size_t tail = changes.back.merges && size > head ? 1 : 0;
  std::vector<Wide> sums{0};
  for (std::size_t at = 0; changes.merges() && at < whole.size(); ++at) sums.push_back(sums.back() + whole.int_at(at));
  const auto stands_for_list = [&](std::size_t inner) {
    const std::size_t begin = inner - head;
    if (inner < head || begin + size > whole.size()) return false;
    if ((!changes.front.any() && begin != 0) || (!changes.back.any() && begin + size != whole.size())) return false;
    const auto gap = [&](std::size_t place) {
      return changes.front.merges && place == 0     ? 0
             : changes.back.merges && place == size ? whole.size()
                                                    : begin + place;
    };
    const auto is_right = [&](std::size_t at) { return sums[gap(at + 1)] - sums[gap(at)] == list.int_at(at); };
    return head + tail == 0 || (is_right(0) && is_right(size - 1));
  };
  const std::optional<std::size_t> inner = place_in(whole, list.slice(head, size - tail), stands_for_list);
  return inner ? std::optional(*inner - head) : std::nullopt;
}

// The wholes of the lists are the last parameters, and their ends the last state.
std::optional<eval::Position> ends_in_wholes(const WindowChanges& lists, Slot first_state,
                                             const eval::Instance& reduced, const eval::Position& position) {
  eval::Position image{.turn = position.turn};
  for (Slot place = 0; place < position.state.size(); ++place) {
    if (!lists.contains(first_state + place)) image.state.push_back(position.state[place]);
  }
  auto whole = reduced.fixed.end() - std::ssize(lists);
  for (const auto& [slot, changes] : lists) {
    const Value& list = position.state[slot - first_state];
    const std::optional<std::size_t> begin = start_of_window(*whole++, list, changes);
    if (!begin) return std::nullopt;
    if (changes.front.any()) image.state.emplace_back(static_cast<Int>(*begin));
    if (changes.back.any()) image.state.emplace_back(static_cast<Int>(*begin + list.size()));
  }
  return image;
}

}  // namespace

PassResult window_pass(const Rules& written) {
  Rules rules = written;
  WindowChanges lists;
  PassResult blocked;
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (rules.variables[slot].shape.depth == 0) continue;
    ListChanges changes;
    Rules stepped = rules;
    const std::optional<Obstacle> obstacle = obstacle_to_window(stepped, slot, changes);
    if (!changes.front.any() && !changes.back.any()) continue;
    if (obstacle) {
      blocked = *obstacle;
      continue;
    }
    rules = std::move(stepped);
    lists[slot] = {};
  }
  // Writing a move as one step for one list may have changed how it reads for another.
  for (auto& [slot, changes] : lists) {
    const Expr list = make_variable(rules, slot);
    for (const Move& move : rules.moves) {
      if (other_change_in(move.body, list, changes) != nullptr) return {};
    }
    if (std::optional<Obstacle> obstacle = obstacle_to_window(rules, slot, changes)) return std::move(*obstacle);
  }
  // Symmetry is left out, and one of other variables may save more than the windows do.
  std::vector<Slot> mapped;
  for (const lang::Symmetry& symmetry : rules.symmetries) lang::add_assigned_slots(symmetry.body, mapped);
  const auto is_other = [&](Slot slot) { return slot < rules.first_local && !lists.contains(slot); };
  if (lists.empty() || std::ranges::any_of(mapped, is_other)) return blocked;
  Reduction reduction = WindowWriter(rules, lists).write();
  const Slot first = rules.first_state;
  reduction.suits = [lists, first](const eval::Instance&, const eval::Position& start, Quantity) {
    return std::ranges::any_of(lists,
                               [&](auto& list) { return start.state[list.first - first].size() >= shortest_window; });
  };
  reduction.image_of = [lists, first](const eval::Instance& reduced, const eval::Position& position) {
    return ends_in_wholes(lists, first, reduced, position);
  };
  return reduction;
}

}  // namespace backsolve::reduce
