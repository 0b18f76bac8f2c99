// The first views, which are made from the game's own lists: one of them, two together, or the lines of a table.
#include <algorithm>
#include <iterator>

#include "formula/learn/words/rule_words.hpp"
#include "formula/learn/words/tree_words.hpp"
#include "formula/learn/words/words.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

using lang::Op;

ItemKind kind_of(const Tree& list) {
  return list.expr.shape.flavour == lang::Flavour::character ? ItemKind::symbol : ItemKind::number;
}

// Where a text has more letters than can each be a symbol, as with digits, they are numbers from the least.
std::optional<Int> least_of_many_letters(const GameTerms& game, lang::Slot slot) {
  const lang::Type& type = game.rules.variables[slot].type;
  if (type.choices.size() > game.symbols.size()) return std::ranges::min(type.choices);
  return type.items.low ? literal_of(*type.items.low) : std::nullopt;
}

// Where one list holds flags, such as which items are used: the items of the other with the flag, and without.
void add_flagged(const Tree& flags, const Tree& items, const GameTerms& game, std::vector<View>& views) {
  if (!holds_flags(flags, game)) return;
  const ItemKind kind = kind_of(items);
  views.push_back({selected(items, [&](const Tree& i) { return at(flags, i); }), 1, kind, ViewStep::derive});
  views.push_back({selected(items, [&](const Tree& i) { return !at(flags, i); }), 1, kind, ViewStep::derive});
}

// The items from a variable up, or down; and whether each occurs an odd number of times, so that its like do not pair
// off.
void add_bounded(const Tree& list, const GameTerms& game, std::vector<View>& views) {
  const auto is_unpaired = [&](const Tree& v) {
    return call(Op::count, {mapped(list, [&](const Tree& other) { return other == v; })}) % 2 == 1;
  };
  for (const Tree& bound : game.bounds) {
    for (const Op side : {Op::greater_equal, Op::less_equal}) {
      const auto keeps = [&](const Tree& v) { return call(side, {v, bound}); };
      views.push_back({filtered(list, keeps), 3, ItemKind::number, ViewStep::select});
      views.push_back({mapped(list, [&](const Tree& v) { return keeps(v) && is_unpaired(v); }), 4, ItemKind::truth});
    }
  }
}

// Each short word of a line, as a view over the lines.
void add_folded_lines(const Tree& lines, int cost, const GameTerms& game, std::vector<View>& views) {
  const bool is_text = kind_of(lines) == ItemKind::symbol;
  for (const Fold& fold : folds()) {
    if (!fold.callee.empty()) continue;
    const int whole = cost + (fold.cost + 1) / 2;
    if (fold.of == ItemKind::number && !is_text) views.push_back({mapped(lines, fold.tree), whole});
    if (fold.of != ItemKind::truth) continue;
    for (const Tree& symbol : is_text ? game.symbols : std::vector<Tree>{0}) {
      const auto is_symbol = [&](const Tree& v) { return v == symbol; };
      views.push_back({mapped(lines, [&](const Tree& line) { return fold.tree(mapped(line, is_symbol)); }), whole});
    }
  }
}

// The cells, row by row; and those of each colour of a chessboard.
void add_cells(const Tree& rows, ItemKind kind, std::vector<View>& views) {
  views.push_back(
      {flattened(mapped(rows, [](const Tree& row) { return mapped(row, [](const Tree& cell) { return cell; }); })), 2,
       kind, ViewStep::derive});
  for (const Int colour : {0, 1}) {
    const auto of_colour = [&](const Tree& i, const Tree& row) {
      return selected(row, [&](const Tree& j) { return (i + j) % 2 == colour; });
    };
    views.push_back({flattened(by_place(rows, of_colour)), 3, kind, ViewStep::select});
  }
}

void add_views_of_rows(const Tree& rows, const GameTerms& game, std::vector<View>& views) {
  const ItemKind kind = kind_of(rows);
  const bool is_text = kind == ItemKind::symbol;
  const auto by_row = [&](FunctionRef<Tree(const Tree&)> map) { return mapped(rows, map); };
  for (const Tree& index : game.indices) views.push_back({at(rows, index), 2, kind});
  views.push_back({at(rows, 0), 3, kind});
  views.push_back({at(rows, length(rows) - 1), 3, kind});
  views.push_back({by_row(&length), 2});
  for (const Tree& symbol : is_text ? game.symbols : std::vector<Tree>{}) {
    const auto is_symbol = [&](const Tree& v) { return v == symbol; };
    views.push_back({by_row([&](const Tree& row) { return call(Op::count, {mapped(row, is_symbol)}); }), 2});
  }
  add_cells(rows, kind, views);
  const auto column_at = [&](const Tree& j) { return by_row([&](const Tree& row) { return at(row, j); }); };
  std::vector<View> folded;
  add_folded_lines(rows, 2, game, folded);
  const std::size_t of_rows = folded.size();
  add_folded_lines(tabulated(0, length(at(rows, 0)), column_at), 2, game, folded);
  for (std::size_t at = 0; at < folded.size(); ++at) {
    if (at < of_rows || folded[at].cost == 3) views.push_back(std::move(folded[at]));
  }
  if (is_text) return;
  // In a table of distances, the largest of a row is its node's eccentricity.
  const bool is_metric = game.scope.tree && game.scope.tree_form.kind == TreeForm::Kind::distances;
  if (is_metric) views.push_back({by_row([](const Tree& row) { return call(Op::list_max, {row}); }), 1});
  views.push_back({by_row([](const Tree& row) { return call(Op::sum, {row}); }), 2});
  for (const Int column : {0, 1}) views.push_back({by_row([&](const Tree& row) { return at(row, column); }), 2});
  views.push_back({by_row([](const Tree& row) { return at(row, 0) + at(row, 1); }), 2});
  views.push_back({by_row([](const Tree& row) { return at(row, 0) - at(row, 1); }), 2});
  const auto column_sum = [&](const Tree& j) {
    return call(Op::sum, {by_row([&](const Tree& row) { return at(row, j); })});
  };
  views.push_back({tabulated(0, length(at(rows, 0)), column_sum), 2});
  for (const Tree& index : game.indices) {
    views.push_back({by_row([&](const Tree& row) { return call(Op::contains, {index, row}); }), 2, ItemKind::truth});
  }
}

// Around the item that a variable marks: the others, those before it, those from it on, and the list turned to it.
void add_marked(const Tree& list, const Tree& mark, std::vector<View>& views) {
  const auto unless_marked = [&](const Tree& i, const Tree& v) { return call(Op::choose, {i == mark, 0, v}); };
  views.push_back({by_place(list, unless_marked), 1, ItemKind::number, ViewStep::select});
  const Tree before = call(Op::slice, {list, 0, mark});
  const Tree onward = call(Op::slice, {list, mark, length(list)});
  for (const Tree& part : {before, onward, onward + before}) {
    views.push_back({part, 2, ItemKind::number, ViewStep::compare});
  }
}

void add_views_of_items(const Tree& list, const GameTerms& game, std::vector<View>& views) {
  views.push_back({list, 1, kind_of(list)});
  if (kind_of(list) == ItemKind::number) {
    for (const Tree& mark : game.marks) add_marked(list, mark, views);
    add_bounded(list, game, views);
  } else if (const std::optional<Int> least = least_of_many_letters(game, list.expr.slot)) {
    const Tree first = lang::make_number(*least, lang::Flavour::character);
    views.push_back({mapped(list, [&](const Tree& v) { return v - first; }), 1});
  }
}

// The lists have one depth.
void add_views_of_both(const Tree& one, const Tree& other, const GameTerms& game, std::vector<View>& views) {
  views.push_back({mapped(one, [&](const Tree& v) { return call(Op::contains, {v, other}); }), 3, ItemKind::truth});
  if (one.expr.shape.depth != 1) return;
  if (kind_of(one) == ItemKind::number && one.expr.shape.flavour == other.expr.shape.flavour) {
    views.push_back({one + other, 2});
  }
  for (const bool is_turned : {false, true}) {
    const auto differs = [&](const Tree& i, const Tree& v) {
      return v != at(other, is_turned ? length(other) - 1 - i : i);
    };
    views.push_back({by_place(one, differs), 2, ItemKind::truth});
  }
  add_flagged(one, other, game, views);
  add_flagged(other, one, game, views);
  views.push_back({by_place(one, [&](const Tree& i, const Tree& v) { return v + at(other, i); }), 2});
  views.push_back({by_place(one, [&](const Tree& i, const Tree& v) { return v - at(other, i); }), 2});
}

}  // namespace

std::vector<View> source_views(const GameTerms& game) {
  std::vector<View> views = views_of_tree(game);
  std::vector<Tree> earlier;
  for (const lang::Slot slot : free_lists(game.rules, game.scope)) {
    const Tree list = make_variable(game.rules, slot);
    const int depth = list.expr.shape.depth;
    if (depth == 1) add_views_of_items(list, game, views);
    if (depth == 2) add_views_of_rows(list, game, views);
    for (const Tree& other : earlier) {
      if (other.expr.shape.depth == depth) add_views_of_both(other, list, game, views);
    }
    earlier.push_back(list);
  }
  std::ranges::move(views_in_rules(game), std::back_inserter(views));
  return views;
}

}  // namespace backsolve::formula
