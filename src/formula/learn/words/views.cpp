// The views that are made from another: its runs, orders, gaps and parts.
#include <utility>

#include "formula/learn/words/words.hpp"

namespace backsolve::formula {
namespace {

using lang::Op;

std::vector<Tree> symbols_in(const View& view, const GameTerms& game) {
  return view.kind == ItemKind::symbol ? game.symbols : std::vector<Tree>{0, 1};
}

using AddView = FunctionRef<void(int cost, ItemKind kind, Tree list)>;

void add_derived(const View& view, const GameTerms& game, AddView add) {
  using enum ItemKind;
  const Tree& a = view.list;
  const Tree n = length(a);
  const int rarity = view.kind == symbol || holds_flags(a, game) ? 0 : 1;  // other numbers are seldom symbols
  // The runs of a symbol, some of them empty; and the windows of two or three that hold only it.
  for (const Tree& s : symbols_in(view, game)) {
    if (const auto runs = prelude_call(game.rules, "run_lengths", {a, s})) add(2 + rarity, number, *runs);
    const auto pair = [&](const Tree& i) { return at(a, i - 1) == s && at(a, i) == s; };
    add(3 + rarity, truth, tabulated(1, n, pair));
    add(3 + rarity, truth, tabulated(2, n, [&](const Tree& i) { return at(a, i - 2) == s && pair(i); }));
  }
  // Each item against its mirror image; and how often each item occurs.
  add(2, truth, tabulated(0, (n + 1) / 2, [&](const Tree& i) { return at(a, i) != at(a, n - 1 - i); }));
  const std::optional<Tree> counts = prelude_call(game.rules, "run_lengths", {call(Op::sort, {a})});
  if (counts) add(a.expr.op == Op::variable ? 1 : 2, number, *counts);
}

// Up, down, and each item once. Of symbols, the counts tell as much.
void add_ordered(const View& view, const GameTerms&, AddView add) {
  if (view.kind == ItemKind::symbol) return;
  const Tree sorted = call(Op::sort, {view.list});
  add(1, view.kind, sorted);
  add(1, view.kind, call(Op::reverse, {sorted}));
  const auto is_new = [&](const Tree& i) { return call(Op::logical_or, {i == 0, at(sorted, i) != at(sorted, i - 1)}); };
  add(2, view.kind, selected(sorted, is_new));
}

void add_compared(const View& view, const GameTerms& game, AddView add) {
  using enum ItemKind;
  const Tree& a = view.list;
  const auto with_previous = [&](Op op) {
    return tabulated(1, length(a), [&](const Tree& i) { return call(op, {at(a, i), at(a, i - 1)}); });
  };
  add(2, truth, with_previous(Op::not_equal));
  if (const std::optional<Tree> runs = prelude_call(game.rules, "run_lengths", {a})) add(2, number, *runs);
  if (view.kind != number) return;
  // The gaps, as differences and as empty places.
  for (const Int width : {0, 1}) {
    add(2, number, by_place(a, [&](const Tree& i, const Tree& v) {
          return v - call(Op::choose, {i > 0, at(a, i - 1) + width, 0});
        }));
  }
  add(3, number, with_previous(Op::subtract));
  for (const Op side : {Op::less, Op::greater}) add(2, truth, with_previous(side));
  // Each item against its index; and the sums so far.
  add(2, number, by_place(a, [](const Tree& i, const Tree& v) { return v - i; }));
  add(2, truth, by_place(a, [](const Tree& i, const Tree& v) { return v > i; }));
  if (const std::optional<Tree> sums = prelude_call(game.rules, "prefix_sums", {a})) add(2, number, *sums);
}

void add_selected(const View& view, const GameTerms& game, AddView add) {
  const Tree& a = view.list;
  const Tree n = length(a);
  const auto add_slice = [&](int cost, const Tree& begin, const Tree& end) {
    add(cost, view.kind, call(Op::slice, {a, begin, end}));
  };
  // Alternate items from either end, halves, the first few, the two ends, and the middle.
  for (const Int parity : {0, 1}) {
    add(2, view.kind, selected(a, [&](const Tree& i) { return i % 2 == parity; }));
    add(parity == 0 ? 3 : 2, view.kind, selected(a, [&](const Tree& i) { return (n - i) % 2 == parity; }));
  }
  add_slice(2, 0, (n + 1) / 2);
  add_slice(2, n / 2, n);
  for (const Int few : {2, 3}) add_slice(2, 0, call(Op::min, {n, few}));
  add(2, view.kind, list_of({at(a, 0), at(a, n - 1)}));
  add_slice(2, (n - 1) / 2, n / 2 + 1);
  // As many as an integer of the game says, or the rest; and all but as many as the rules' greatest number says.
  for (const Tree& few : game.bounds) {
    add_slice(2, 0, call(Op::min, {n, few}));
    add_slice(2, call(Op::min, {n, few}), n);
  }
  const Int greatest = game.constants.empty() ? 0 : game.constants.back();
  for (const Int spared : {greatest - 1, greatest}) {
    if (spared > 1) add_slice(2, 0, call(Op::max, {n - spared, 0}));
  }
  // Each item against the one so many places on. Of sorted items that is a spread, and of prefix sums a window's sum.
  const bool is_ascending = a.expr.op == Op::sort || a.expr.callee == "prefix_sums";
  std::vector<Tree> distances = game.bounds;
  distances.push_back(n / 2);
  for (const Tree& distance : is_ascending&& view.kind == ItemKind::number ? distances : std::vector<Tree>{}) {
    const Tree step = distance.expr.op == Op::variable ? call(Op::min, {distance, n - 1}) : distance;
    add(2, view.kind, tabulated(0, n - step, [&](const Tree& i) { return at(a, i + step) - at(a, i); }));
  }
  // What comes before the first item above a small bound; and all but an end.
  for (int bound = 1; bound <= 2 && view.kind == ItemKind::number && view.step == ViewStep::source; ++bound) {
    add_slice(1 + bound, 0, first_place(mapped(a, [&](const Tree& v) { return v > bound; })));
  }
  add_slice(3, 1, n);
  add_slice(2, 0, n - 1);
}

constexpr std::pair<ViewStep, void (*)(const View&, const GameTerms&, AddView)> view_makers[] = {
    {ViewStep::derive, add_derived},
    {ViewStep::order, add_ordered},
    {ViewStep::compare, add_compared},
    {ViewStep::select, add_selected}};

}  // namespace

std::vector<View> views_of(const View& view, const GameTerms& game) {
  std::vector<View> views;
  if (view.kind == ItemKind::truth) return views;
  for (const auto& [step, add_views] : view_makers) {
    if (step <= view.step) continue;
    const auto add = [&, made = step](int cost, ItemKind kind, Tree list) {
      views.push_back({std::move(list), view.cost + cost, kind, made});
    };
    add_views(view, game, add);
  }
  return views;
}

}  // namespace backsolve::formula
