#include "workbench/contrast.hpp"

#include <algorithm>
#include <array>

#include "base/arithmetic.hpp"
#include "solver/advice.hpp"

namespace backsolve::workbench {

std::optional<Marking> Contrast::marking_of(const std::optional<Draft>& test) {
  if (!test || (has_missed_ && std::holds_alternative<double>(effort_))) return std::nullopt;
  try {
    std::optional<Marking> marking = mark(solver_, test->text, effort_);
    has_missed_ |= !marking;
    return marking;
  } catch (const Error& error) {
    // A changed test may be no valid input. A fault in the rules is for whoever answers the input to report.
    if (error.fault != Fault::input && error.fault != Fault::rules) throw;
    return std::nullopt;
  }
}

std::optional<Marking> Contrast::keep(const std::optional<Draft>& test) {
  if (!test || !seen_.insert(test->text).second) return std::nullopt;
  std::optional<Marking> marking = marking_of(test);
  if (marking) by_outcome_[marking->outcome].push_back(*test);
  return marking;
}

void Contrast::explore(const Draft& test, Dice& dice) {
  const std::optional<Marking> marking = keep(test);
  if (!marking || marking->queries.empty()) return;
  // A best move can be costly to find, so it is sought only from the outcome that chance favours.
  const std::size_t alike = by_outcome_[marking->outcome].size();
  std::size_t unlike = 0;
  for (const auto& [outcome, tests] : by_outcome_) unlike += outcome != marking->outcome ? tests.size() : 0;
  if (2 * unlike < alike && 2 * unlike < count_) follow_best_move(test, *marking);
  if (!test.entries.empty() && dice.one_in(2)) cross_boundary(test, marking->outcome, dice);
}

// Lost positions may be too rare to meet by chance, but a winning move leads to one.
void Contrast::follow_best_move(const Draft& test, const Marking& marking) {
  solver::Oracle& oracle = solver_.oracle();
  const lang::Rules& rules = drafter_.outline().rules();
  const eval::Given& given = marking.queries[0].given;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    if (!given.values[slot] && rules.variables[slot].shape.depth > 0) return;  // its default may be too long to build
  }
  solver::Advice advice;
  has_missed_ |= !within(oracle.budget(), effort_, [&] {
    const eval::Position position = oracle.select(given).start(given);
    advice = solver::best_moves(oracle, position, solver_.game().default_quantity(), 1);
  });
  if (advice.moves.empty() || advice.moves[0].successor.splits) return;
  std::vector<Draft::Entry> entries = test.entries;
  for (Draft::Entry& entry : entries) {
    const lang::Slot slot = entry.reading->slot;
    if (slot < rules.first_state || slot >= rules.first_local) continue;
    entry.value = advice.moves[0].successor.position.state[slot - rules.first_state];
  }
  keep(drafter_.replay(entries));
}

// Bisects in steps that keep a remainder, so that a parity does not hide a threshold.
void Contrast::cross_boundary(const Draft& test, Int outcome, Dice& dice) {
  std::vector<Draft::Entry> entries = test.entries;
  Draft::Entry& entry = entries[dice.below(entries.size())];
  if (entry.value.is_list() || drafter_.outline().facts(*entry.reading).use != Use::plain) return;
  const auto with = [&](Wide number) {
    entry.value = static_cast<Int>(std::clamp<Wide>(number, entry.items.low, entry.items.high));
    return drafter_.replay(entries);
  };
  const Wide start = entry.value.number();
  const Int stride = std::array{1, 2, 2, 6}[dice.below(4)];
  const auto differs = [&](Wide steps) {
    const std::optional<Marking> marking = marking_of(with(start + steps * stride));
    return marking && marking->outcome != outcome;
  };
  Wide farthest = 8;
  for (const Draft::Entry& other : test.entries) {
    if (!other.value.is_list()) farthest = std::max(farthest, 2 * Wide{other.value.number()});
  }
  const Wide target = dice.one_in(2) ? simplest(entry.items) : std::min<Wide>(entry.items.high, start + farthest);
  Wide same = 0;
  Wide other = (target - start) / stride;
  if (!differs(other)) return;
  while (other - same > 1 || same - other > 1) {
    const Wide middle = (same + other) / 2;
    (differs(middle) ? other : same) = middle;
  }
  for (Int step = 0; step <= stride; ++step) keep(with(start + std::min(same, other) * stride + step));
}

std::vector<Draft> Contrast::pick(std::uint64_t first) const {
  std::vector<const std::vector<Draft>*> groups;
  for (const auto& [outcome, tests] : by_outcome_) groups.push_back(&tests);
  std::vector<Draft> picked;
  for (std::size_t turn = 0; turn < count_ * groups.size() && picked.size() < count_; ++turn) {
    const std::vector<Draft>& group = *groups[(first + turn) % groups.size()];
    if (turn / groups.size() < group.size()) picked.push_back(group[turn / groups.size()]);
  }
  return picked;
}

}  // namespace backsolve::workbench
