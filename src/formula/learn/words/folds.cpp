// The folds of words: each as a tree, and as a quick routine that gives the same value.
#include <algorithm>
#include <set>

#include "formula/learn/words/words.hpp"

namespace backsolve::formula {
namespace {

using lang::Op;
using Numbers = std::span<const Int>;
using Folded = std::optional<Int>;

template <Op op>
Tree aggregate(const Tree& list) {
  return call(op, {list});
}

template <Op op>
Folded combined(Numbers items) {
  if (items.empty() && (op == Op::min || op == Op::max)) return std::nullopt;
  Int total = items.empty() ? 0 : items[0];
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (!apply_checked(op, total, items[i], total)) return std::nullopt;
  }
  return total;
}

// Joins `term(index, item)` over the items by `op`.
template <Op op, typename Term>
Int over_places(Numbers items, Term term) {
  Int total = 0;
  for (Int i = 0; i < std::ssize(items); ++i)
    apply_checked(op, total, term(i, items[static_cast<std::size_t>(i)]), total);
  return total;
}

Tree alternating_sum(const Tree& list) {
  return call(Op::sum, {by_place(list, [](const Tree& i, const Tree& v) { return call(Op::power, {-1, i}) * v; })});
}

// What the first player gets where the two take the greatest item by turns.
Tree first_share(const Tree& list) {
  const auto is_taken = [&](const Tree& i) { return (length(list) - i) % 2 == 1; };
  return call(Op::sum, {selected(call(Op::sort, {list}), is_taken)});
}

Folded first_share_of(Numbers items) {
  std::vector<Int> sorted(items.begin(), items.end());
  std::ranges::sort(sorted, std::greater());
  return over_places<Op::add>(sorted, [](Int i, Int x) { return i % 2 == 0 ? x : 0; });
}

Folded second_greatest(Numbers items) {
  Int greatest = 0, second = INT64_MIN;
  for (const Int item : items) {
    second = std::max(second, std::min(item, greatest));
    greatest = std::max(greatest, item);
  }
  return items.empty() ? Folded() : second;
}

template <Op op>
Tree place_of_extreme(const Tree& list) {
  const auto has_it = [&](const Tree& i) { return at(list, i) == call(op, {list}); };
  return call(Op::list_min, {filtered(call(Op::range_below, {0, length(list)}), has_it)});
}

// How many items at the end fail the test.
Tree after_last_place(const Tree& truths) {
  return length(truths) - 1 - call(Op::list_max, {list_of({-1}) + places(truths)});
}

Tree negated(const Tree& truths) {
  return mapped(truths, [](const Tree& v) { return !v; });
}

// An item at a place that depends on the length: `(halves * length + offset) / 2`, or the nearest that there is.
template <Int halves, Int offset>
Fold item_fold(int cost, ItemKind of) {
  const auto tree = [](const Tree& a) {
    const Tree n = length(a);
    if (halves == 1) return at(a, (n - -offset) / 2);
    return at(a, halves == 0 ? call(Op::min, {offset / 2, n - 1}) : call(Op::max, {n - -offset / 2, 0}));
  };
  const auto value = [](Numbers v) {
    const Int n = std::ssize(v);
    return n == 0 ? Folded() : v[static_cast<std::size_t>(std::clamp<Int>((halves * n + offset) / 2, 0, n - 1))];
  };
  return {cost, of, tree, value};
}

Tree itself(const Tree& list) { return list; }

template <Int least>
Folded first_missing(Numbers items) {
  const std::set<Int> numbers(items.begin(), items.end());
  Int missing = least;
  while (numbers.contains(missing)) ++missing;
  return missing;
}

// clang-format off
const Fold fold_table[] = {
    {1, ItemKind::number, length, [](Numbers v) -> Folded { return std::ssize(v); }, true},
    {1, ItemKind::symbol, length, [](Numbers v) -> Folded { return std::ssize(v); }, true},
    {1, ItemKind::number, aggregate<Op::sum>, combined<Op::add>, true},
    {1, ItemKind::number, aggregate<Op::list_max>, combined<Op::max>, true},
    {1, ItemKind::number, aggregate<Op::list_min>, combined<Op::min>, true},
    {1, ItemKind::number, aggregate<Op::list_xor>, combined<Op::bit_xor>},
    {1, ItemKind::truth, aggregate<Op::count>, combined<Op::add>, true},
    // The first item, and the last.
    {2, ItemKind::number, [](const Tree& a) { return at(a, 0); },
     [](Numbers v) { return v.empty() ? Folded() : v.front(); }},
    {2, ItemKind::number, [](const Tree& a) { return at(a, length(a) - 1); },
     [](Numbers v) { return v.empty() ? Folded() : v.back(); }},
    {2, ItemKind::truth, [](const Tree& a) { return at(a, 0); },
     [](Numbers v) { return v.empty() ? Folded() : v.front(); }},
    {2, ItemKind::truth, [](const Tree& a) { return at(a, length(a) - 1); },
     [](Numbers v) { return v.empty() ? Folded() : v.back(); }},
    // The two middle items, the second, and the last but one.
    item_fold<1, -1>(3, ItemKind::number), item_fold<1, 0>(3, ItemKind::number),
    item_fold<0, 2>(3, ItemKind::number), item_fold<2, -4>(3, ItemKind::number),
    item_fold<0, 2>(3, ItemKind::truth), item_fold<2, -4>(3, ItemKind::truth),
    // The greatest of a list that may be empty.
    {2, ItemKind::number, [](const Tree& a) { return call(Op::list_max, {list_of({0}) + a}); },
     [](Numbers v) -> Folded { return over_places<Op::max>(v, [](Int, Int x) { return x; }); }},
    {2, ItemKind::number, first_share, first_share_of, false, {}, false},
    // The second greatest, with a 0 for want of one.
    {2, ItemKind::number, [](const Tree& a) { return at(call(Op::sort, {list_of({0}) + a}), length(a) - 1); },
     second_greatest, false, {}, false},
    // The alternating sum, and the sum weighted by place.
    {2, ItemKind::number, alternating_sum,
     [](Numbers v) -> Folded { return over_places<Op::add>(v, [](Int i, Int x) { return i % 2 == 0 ? x : -x; }); }},
    {3, ItemKind::number,
     [](const Tree& a) { return call(Op::sum, {by_place(a, [](const Tree& i, const Tree& v) { return i * v; })}); },
     [](Numbers v) -> Folded { return over_places<Op::add>(v, std::multiplies()); }},
    // The first place where a test holds, and where it fails; or else the length.
    {2, ItemKind::truth, first_place,
     [](Numbers v) -> Folded { return std::find(v.begin(), v.end(), 1) - v.begin(); }},
    {2, ItemKind::truth, [](const Tree& a) { return first_place(negated(a)); },
     [](Numbers v) -> Folded { return std::find(v.begin(), v.end(), 0) - v.begin(); }},
    // The same from the end.
    {2, ItemKind::truth, after_last_place,
     [](Numbers v) -> Folded { return std::find(v.rbegin(), v.rend(), 1) - v.rbegin(); }},
    {2, ItemKind::truth, [](const Tree& a) { return after_last_place(negated(a)); },
     [](Numbers v) -> Folded { return std::find(v.rbegin(), v.rend(), 0) - v.rbegin(); }},
    // The first place of the least item, and of the greatest.
    {3, ItemKind::number, place_of_extreme<Op::list_min>,
     [](Numbers v) { return v.empty() ? Folded() : std::ranges::min_element(v) - v.begin(); }},
    {3, ItemKind::number, place_of_extreme<Op::list_max>,
     [](Numbers v) { return v.empty() ? Folded() : std::ranges::max_element(v) - v.begin(); }},
    // Of the places where it holds: the last, their sum, and their xor, counting from 0 and from 1.
    {3, ItemKind::truth, [](const Tree& a) { return call(Op::list_max, {list_of({-1}) + places(a)}); },
     [](Numbers v) -> Folded { return over_places<Op::max>(v, [](Int i, Int x) { return (i + 1) * x; }) - 1; }},
    {3, ItemKind::truth, [](const Tree& a) { return call(Op::sum, {places(a)}); },
     [](Numbers v) -> Folded { return over_places<Op::add>(v, std::multiplies()); }},
    {3, ItemKind::truth, [](const Tree& a) { return call(Op::list_xor, {places(a)}); },
     [](Numbers v) -> Folded { return over_places<Op::bit_xor>(v, std::multiplies()); }},
    {3, ItemKind::truth,
     [](const Tree& a) { return call(Op::list_xor, {mapped(places(a), [](const Tree& i) { return i + 1; })}); },
     [](Numbers v) -> Folded { return over_places<Op::bit_xor>(v, [](Int i, Int x) { return (i + 1) * x; }); }},
    {3, ItemKind::number, itself, first_missing<0>, false, "mex"},
    {4, ItemKind::number, [](const Tree& a) { return list_of({0}) + a; }, first_missing<1>, false, "mex"},
    {3, ItemKind::number, itself,
     [](Numbers v) -> Folded { return over_places<Op::gcd>(v, [](Int, Int x) { return x; }); }, false, "gcd"},
};
// clang-format on

}  // namespace

std::span<const Fold> folds() { return fold_table; }

}  // namespace backsolve::formula
