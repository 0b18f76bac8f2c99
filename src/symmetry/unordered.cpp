#include "symmetry/unordered.hpp"

#include <algorithm>
#include <map>

#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/order.hpp"

namespace backsolve::symmetry {
namespace {

using lang::Action;
using lang::Expr;
using lang::Slot;

// The lists that a map only sorts or reverses, as in `a = reverse(sort(a))`, and whether it sorts each.
std::optional<std::map<Slot, bool>> reordered_lists(const lang::Symmetry& map) {
  std::map<Slot, bool> lists;
  for (const lang::Statement& statement : map.body) {
    if (statement.action != Action::assign || statement.targets.size() != statement.values.size()) return std::nullopt;
    for (std::size_t place = 0; place < statement.targets.size(); ++place) {
      const Expr& target = statement.targets[place];
      const Expr* value = &statement.values[place];
      for (; value->op == lang::Op::sort || value->op == lang::Op::reverse; value = &value->operands[0]) {
        lists[target.slot] |= value->op == lang::Op::sort;
      }
      if (target.op != lang::Op::variable || !lang::is_variable(*value, target.slot)) return std::nullopt;
    }
  }
  return map.binders.empty() ? std::optional(lists) : std::nullopt;
}

// A map leaves the marks where they are, so there must be none.
bool is_unordered(lang::Rules rules, Slot list) {
  rules = reduce::simplified_rules(std::move(rules));
  const auto shown = reduce::show_unordered(rules, list);
  return shown.index() == 1 && std::get<reduce::Unordered>(shown).marks.empty();
}

}  // namespace

std::optional<std::vector<Slot>> sorted_lists(const lang::Symmetry& map) {
  const auto lists = reordered_lists(map);
  if (!lists) return std::nullopt;
  std::vector<Slot> slots;
  for (const auto& [slot, is_sorted] : *lists) {
    if (!is_sorted) return std::nullopt;
    slots.push_back(slot);
  }
  return slots;
}

bool only_reorders(const lang::Rules& rules, const lang::Symmetry& map) {
  const auto lists = reordered_lists(map);
  return lists && std::all_of(lists->begin(), lists->end(), [&](auto list) { return is_unordered(rules, list.first); });
}

}  // namespace backsolve::symmetry
