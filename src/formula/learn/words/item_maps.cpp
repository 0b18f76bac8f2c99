// The item maps of words: what a fold may take in place of each item of a view.
#include <set>

#include "formula/learn/words/words.hpp"

namespace backsolve::formula {
namespace {

using lang::Op;

std::vector<Tree> moduli_of(const GameTerms& game) {
  std::set<Int> numbers{2, 3};
  if (!game.constants.empty()) {
    const Int largest = game.constants.back();
    numbers.insert({std::max<Int>(largest, 2), largest + 1, largest + game.constants.front()});
  }
  std::vector<Tree> moduli(numbers.begin(), numbers.end());
  for (std::size_t first = 0; first < game.bounds.size(); ++first) {
    moduli.insert(moduli.end(), {game.bounds[first], game.bounds[first] + 1});
    for (std::size_t second = 0; second < first; ++second) moduli.push_back(game.bounds[second] + game.bounds[first]);
  }
  return moduli;
}

void add_tests(const ItemMap& of, const GameTerms& game, std::vector<ItemMap>& maps) {
  const auto add = [&](int cost, Tree test) { maps.push_back({std::move(test), of.cost + cost, ItemKind::truth}); };
  const Tree& v = of.value;
  add(of.cost == 0 ? 1 : 2, v != 0);
  for (const Int number : {0, 1, 2}) add(2, v == number);
  add(2, v > 1);
  add(2, v > 0);
  for (const Int number : of.cost == 0 ? game.constants : std::vector<Int>{}) add(3, v >= number);
  for (const Tree& low : game.bounds) {
    add(2, v >= low);
    add(2, v <= low);
    for (const Tree& high : game.bounds) add(3, low <= v && v < high);
  }
}

}  // namespace

std::vector<ItemMap> item_maps(const View& view, const GameTerms& game) {
  const Tree v = Tree::item(view.list);
  std::vector<ItemMap> maps{{v, 0, view.kind}};
  if (view.kind == ItemKind::symbol) {
    for (const Tree& symbol : game.symbols) maps.push_back({v == symbol, 0, ItemKind::truth});
    for (const Tree& symbol : game.symbols) maps.push_back({v != symbol, 0, ItemKind::truth});
  }
  if (view.kind != ItemKind::number) return maps;
  add_tests({v}, game, maps);
  for (const Tree& modulus : moduli_of(game)) {
    maps.push_back({v % modulus, 2});
    maps.push_back({v / modulus, 2});
    add_tests({v % modulus, 2}, game, maps);
    for (const Tree& bound : game.bounds) maps.push_back({v % modulus / bound, 4});
  }
  maps.push_back({v - 1, 2});
  maps.push_back({call(Op::abs, {v}), 1});
  maps.push_back({call(Op::abs, {v}) - 1, 3});
  for (const Int least : {1, 2}) maps.push_back({call(Op::max, {v - least, 0}), 3});
  maps.push_back({call(Op::max, {v - 1, 0}) / 2, 4});
  maps.push_back({v * (v % 2), 4});
  maps.push_back({call(Op::popcount, {v}), 3});
  maps.push_back({call(Op::bit_length, {v}), 3});
  maps.push_back({call(Op::bit_and, {v, call(Op::negate, {v})}), 4});
  maps.push_back({call(Op::is_prime, {v}), 3, ItemKind::truth});
  if (view.list.expr.op != Op::variable) return maps;
  // An item against the whole list.
  for (const Op whole : {Op::list_max, Op::list_min, Op::list_xor})
    maps.push_back({v == call(whole, {view.list}), 2, ItemKind::truth});
  // Those that have the top bit of the exclusive or.
  maps.push_back({call(Op::bit_xor, {v, call(Op::list_xor, {view.list})}) < v, 2, ItemKind::truth});
  if (const std::optional<Tree> divisor = prelude_call(game.rules, "gcd", {view.list}))
    maps.push_back({v / *divisor, 3});
  return maps;
}

}  // namespace backsolve::formula
