#include "contest/structure.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace backsolve::contest {
namespace {

std::optional<Value> repeated_item(const Value& list) {
  std::vector<Value> items;
  for (std::size_t i = 0; i < list.size(); ++i) items.push_back(list.at(i));
  std::sort(items.begin(), items.end());
  const auto twin = std::adjacent_find(items.begin(), items.end());
  return twin == items.end() ? std::nullopt : std::optional(*twin);
}

std::optional<Value> edge_closing_a_cycle(const Value& edges, Int first) {
  std::vector<std::size_t> parents(edges.size() + 1);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](Int vertex) {
    auto node = static_cast<std::size_t>(vertex - first);
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const std::size_t left = root(edges.list_at(i).int_at(0));
    const std::size_t right = root(edges.list_at(i).int_at(1));
    if (left == right) return edges.list_at(i);
    parents[left] = right;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> flaw_in(const Value& value, lang::Structure structure, Int first) {
  if (structure == lang::Structure::plain) return std::nullopt;
  return structure == lang::Structure::tree ? edge_closing_a_cycle(value, first) : repeated_item(value);
}

}  // namespace backsolve::contest
