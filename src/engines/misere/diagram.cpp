#include "engines/misere/diagram.hpp"

#include <algorithm>
#include <numeric>

namespace backsolve::misere {
namespace {

using search::KeyMap;

constexpr std::string_view diagram_memory = "the outcomes of misère sums";
constexpr std::size_t sets_a_step = 4096;

constexpr KeyMap::Entry raw(SumSet set) { return static_cast<KeyMap::Entry>(set); }

template <typename Work>
KeyMap::Entry remembered(KeyMap& known, KeyMap::Entry one, KeyMap::Entry another, const Work& work) {
  KeyMap::Entry entry = known.find(one, another);
  if (entry == KeyMap::missing) known.set(one, another, entry = static_cast<KeyMap::Entry>(work()));
  return entry;
}

void keep_distinct(std::vector<SumSet>& sets) {
  std::erase(sets, SumSet::none);
  std::sort(sets.begin(), sets.end());
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
}

}  // namespace

// The empty sum is no P-position: whoever is to move has won.
OutcomeDiagram::OutcomeDiagram(Budget& budget)
    : work_(budget, sets_a_step),
      memory_(budget, diagram_memory),
      heaps_(1),
      roots_{SumSet::none},
      nodes_(0, budget, diagram_memory),
      shifts_(1, budget, diagram_memory),
      differences_(1, budget, diagram_memory),
      disjoint_(1, budget, diagram_memory),
      unexplained_(1, budget, diagram_memory) {}

OutcomeDiagram::Lasso OutcomeDiagram::lasso_of(SumSet set, Lasso also) const {
  if (set == SumSet::none) return also;
  const auto preperiod = static_cast<std::size_t>(node(set)[1]);
  return {std::max(also.preperiod, preperiod), std::lcm(also.period, node(set).size() - 2 - preperiod)};
}

SumSet OutcomeDiagram::child(SumSet set, std::size_t copies) const {
  if (set == SumSet::none) return set;
  const std::span<const Int> children = node(set).subspan(2);
  const auto preperiod = static_cast<std::size_t>(node(set)[1]);
  if (copies >= children.size()) copies = preperiod + (copies - preperiod) % (children.size() - preperiod);
  return static_cast<SumSet>(children[copies]);
}

// Gives the sequence its least period and preperiod, so that equal sets get one name.
SumSet OutcomeDiagram::join(Level level, Lasso lasso, FunctionRef<SumSet(std::size_t)> child_for) {
  const std::size_t begin = unfinished_.size();
  unfinished_.insert(unfinished_.end(), {level, 0});
  for (std::size_t copies = 0; copies < lasso.size(); ++copies) {
    work_.add();
    const SumSet set = child_for(copies);
    unfinished_.push_back(raw(set));
  }
  const Int* const children = &unfinished_[begin + 2];
  const Int* const cycle = children + lasso.preperiod;
  std::size_t period = 1;
  while (lasso.period % period != 0 || !std::equal(cycle + period, cycle + lasso.period, cycle)) ++period;
  std::size_t preperiod = lasso.preperiod;
  while (preperiod > 0 && children[preperiod - 1] == children[preperiod - 1 + period]) --preperiod;
  unfinished_[begin + 1] = static_cast<Int>(preperiod);
  const bool is_empty = preperiod + period == 1 && children[0] == 0;
  const SumSet set = is_empty ? SumSet::none : SumSet{nodes_.insert({&unfinished_[begin], 2 + preperiod + period}) + 2};
  unfinished_.resize(begin);
  return set;
}

SumSet OutcomeDiagram::shift(SumSet set, Level heap) {
  if (set == SumSet::none) return set;
  return SumSet{remembered(shifts_, raw(set), heap, [&] {
    return join(level_of(set), lasso_of(set, {}), [&](std::size_t copies) {
      return level_of(set) == heap ? child(set, copies + 1) : shift(child(set, copies), heap);
    });
  })};
}

bool OutcomeDiagram::has_empty_sum(SumSet set) const {
  while (set > SumSet::empty_sum) set = child(set, 0);
  return set == SumSet::empty_sum;
}

bool OutcomeDiagram::are_disjoint(SumSet one, SumSet another) {
  if (one == SumSet::none || another == SumSet::none) return true;
  if (one == another) return false;
  return 1 == remembered(disjoint_, raw(std::min(one, another)), raw(std::max(one, another)), [&] {
           for (std::size_t copies = lasso_of(one, lasso_of(another, {})).size(); copies-- > 0;) {
             work_.add();
             if (!are_disjoint(child(one, copies), child(another, copies))) return false;
           }
           return true;
         });
}

SumSet OutcomeDiagram::minus(SumSet set, SumSet removed) {
  if (set == SumSet::none || set == removed) return SumSet::none;
  if (removed == SumSet::none) return set;
  return SumSet{remembered(differences_, raw(set), raw(removed), [&] {
    return join(level_of(set), lasso_of(set, lasso_of(removed, {})),
                [&](std::size_t copies) { return minus(child(set, copies), child(removed, copies)); });
  })};
}

// Their union is the sums from which, with one more copy of the heap, a move in that copy reaches the set.
const std::vector<SumSet>& OutcomeDiagram::option_shifts(Level level, SumSet set) {
  Heap& heap = heaps_[level];
  if (const auto found = heap.option_shifts.find(set); found != heap.option_shifts.end()) return found->second;
  std::vector<SumSet> shifted;
  for (const std::vector<Level>& option : heap.options) {
    work_.add();
    shifted.push_back(set);
    for (const Level part : option) shifted.back() = shift(shifted.back(), part);
  }
  keep_distinct(shifted);
  memory_.resize(memory_.bytes() + 96 + shifted.size() * sizeof(SumSet));
  return heap.option_shifts[set] = {shifted.begin(), shifted.end()};
}

// The sums that are not in the set, and have no move into it.
SumSet OutcomeDiagram::unexplained(Level level, SumSet set) {
  if (level == 0) return set == SumSet::none ? SumSet::empty_sum : SumSet::none;
  return SumSet{remembered(unexplained_, level, raw(set), [&] {
    Lasso lasso = lasso_of(set, {});
    ++lasso.preperiod;
    return join(level, lasso, [&](std::size_t copies) {
      SumSet rest = unexplained(level - 1, child(set, copies));
      if (copies == 0) return rest;
      for (const SumSet movers : option_shifts(level, child(set, copies - 1))) rest = minus(rest, movers);
      return rest;
    });
  })};
}

// No move leads from the set into itself, since it solved an earlier equation.
bool OutcomeDiagram::solves(Level level, SumSet set, const std::vector<SumSet>& excluded) {
  work_.add();
  if (!std::ranges::all_of(excluded, [&](SumSet each) { return are_disjoint(set, each); })) return false;
  SumSet rest = unexplained(level, set);
  for (const SumSet each : excluded) rest = minus(rest, each);
  return rest == SumSet::none;
}

// The one set that holds a sum exactly when the sum is not excluded and has no move into the set. Beside some larger
// heaps, those are the P-positions, if the sums that a move in the larger heaps wins are excluded.
SumSet OutcomeDiagram::solve(Level level, std::vector<SumSet> excluded) {
  keep_distinct(excluded);
  if (level == 0) return excluded.empty() ? SumSet::empty_sum : SumSet::none;
  for (const SumSet known : heaps_[level].solutions) {
    if (solves(level, known, excluded)) return known;
  }
  Lasso given;
  for (const SumSet each : excluded) given = lasso_of(each, given);
  // Each child follows from the one before and from the excluded sums, so the children repeat once both do.
  std::vector<SumSet> children;
  std::map<SumSet, std::size_t> rounds;
  for (std::size_t copies = 0;; ++copies) {
    const bool begins_round = copies > 0 && copies >= given.preperiod && (copies - given.preperiod) % given.period == 0;
    if (begins_round && !rounds.emplace(children.back(), copies).second) break;
    std::vector<SumSet> below = copies > 0 ? option_shifts(level, children.back()) : std::vector<SumSet>();
    for (const SumSet each : excluded) below.push_back(child(each, copies));
    children.push_back(solve(level - 1, std::move(below)));
  }
  const std::size_t preperiod = rounds[children.back()];
  const Lasso lasso{preperiod, children.size() - preperiod};
  return heaps_[level].solutions.emplace_back(join(level, lasso, [&](std::size_t copies) { return children[copies]; }));
}

void OutcomeDiagram::add_heap(std::vector<std::vector<Level>> options) {
  const Level level = levels() + 1;
  unfinished_.clear();
  if (heaps_.size() == level) {
    const SumSet below = heaps_.back().only_empty_sum;
    const SumSet own = join(level, {1, 1}, [&](std::size_t copies) { return copies == 0 ? below : SumSet::none; });
    memory_.resize(memory_.bytes() + options.size() * (sizeof(std::vector<Level>) + 32));
    heaps_.push_back({std::move(options), own});
  }
  roots_.push_back(solve(level, {heaps_.back().only_empty_sum}));
}

}  // namespace backsolve::misere
