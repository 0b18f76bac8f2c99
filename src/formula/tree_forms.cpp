#include "formula/tree_forms.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace backsolve::formula {
namespace {

using Neighbours = std::vector<std::vector<std::size_t>>;

// The distance of each node from `root`, or -1 where it is out of reach.
std::vector<Int> distances_from(const Neighbours& graph, std::size_t root) {
  std::vector<Int> distances(graph.size(), -1);
  std::vector<std::size_t> queue{root};
  distances[root] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const std::size_t node : graph[queue[next]]) {
      if (distances[node] >= 0) continue;
      distances[node] = distances[queue[next]] + 1;
      queue.push_back(node);
    }
  }
  return distances;
}

bool is_one_tree(const Neighbours& graph) {
  std::vector<std::pair<std::size_t, std::size_t>> forwards, backwards;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::size_t next : graph[node]) {
      (node < next ? forwards : backwards).emplace_back(std::minmax(node, next));
    }
  }
  std::sort(forwards.begin(), forwards.end());
  std::sort(backwards.begin(), backwards.end());
  if (forwards.size() + 1 != graph.size() || forwards != backwards) return false;
  const std::vector<Int> distances = distances_from(graph, 0);
  return std::find(distances.begin(), distances.end(), -1) == distances.end();
}

// The graph that the rows would be in that form.
std::optional<Neighbours> graph_of(const Value& rows, TreeForm form) {
  const auto first = static_cast<std::size_t>(form.first_node);
  const bool is_edges = form.kind == TreeForm::Kind::edges;
  Neighbours graph(is_edges ? rows.size() + 1 : rows.size() - first);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Value& row = rows.list_at(index);
    const auto node_at = [&](std::size_t place) { return static_cast<std::size_t>(row.int_at(place)) - first; };
    if (is_edges ? row.size() != 2 : index < first && row.size() > 0) return std::nullopt;
    if (form.kind == TreeForm::Kind::distances && row.size() != rows.size()) return std::nullopt;
    for (std::size_t place = 0; place < row.size(); ++place) {
      if (node_at(place) >= graph.size()) return std::nullopt;
      if (form.kind == TreeForm::Kind::neighbours) graph[index - first].push_back(node_at(place));
      if (form.kind == TreeForm::Kind::distances && row.int_at(place) == 1) graph[index].push_back(place);
    }
    if (!is_edges) continue;
    graph[node_at(0)].push_back(node_at(1));
    graph[node_at(1)].push_back(node_at(0));
  }
  return graph;
}

Value rows_of(const Neighbours& tree, TreeForm form) {
  Value rows = Value::empty_list();
  if (form.kind == TreeForm::Kind::neighbours && form.first_node == 1) rows.push_back(Value::empty_list());
  const auto name = [&](std::size_t node) { return static_cast<Int>(node) + form.first_node; };
  for (std::size_t node = 0; node < tree.size(); ++node) {
    std::vector<Int> names;
    for (const std::size_t next : tree[node]) {
      names.push_back(name(next));
      if (form.kind == TreeForm::Kind::edges && node < next) {
        rows.push_back(Value::list_of(std::vector{name(node), name(next)}));
      }
    }
    if (form.kind == TreeForm::Kind::neighbours) rows.push_back(Value::list_of(std::move(names)));
    if (form.kind == TreeForm::Kind::distances) rows.push_back(Value::list_of(distances_from(tree, node)));
  }
  return rows;
}

Int nodes_in(TreeForm form, Int rows) {
  return std::max<Int>(1, form.kind == TreeForm::Kind::edges ? rows + 1 : rows - form.first_node);
}

}  // namespace

bool is_tree(const Value& rows, TreeForm form) {
  if (form.kind != TreeForm::Kind::edges && rows.size() <= static_cast<std::size_t>(form.first_node)) return false;
  const std::optional<Neighbours> graph = graph_of(rows, form);
  return graph && is_one_tree(*graph) && (form.kind != TreeForm::Kind::distances || rows_of(*graph, form) == rows);
}

std::optional<TreeForm> tree_form_of(const Value& rows) {
  using enum TreeForm::Kind;
  for (const TreeForm form : {TreeForm{neighbours, 0}, {neighbours, 1}, {distances, 0}, {edges, 0}, {edges, 1}}) {
    if (rows.size() > 2 && is_tree(rows, form)) return form;
  }
  return std::nullopt;
}

Value random_tree(TreeForm form, Int rows, Random& rng) {
  const Int count = nodes_in(form, rows);
  std::vector<std::size_t> nodes(static_cast<std::size_t>(count));
  std::iota(nodes.begin(), nodes.end(), 0);
  rng.shuffle(nodes);
  Neighbours tree(nodes.size());
  const Int span = rng.one_in(2) ? count : rng.between(1, 3);
  const bool is_bushy = rng.one_in(4);
  for (Int next = 1; next < count; ++next) {
    const Int back = rng.between(0, std::min(next, span) - 1);
    const std::size_t parent = nodes[static_cast<std::size_t>(is_bushy ? back : next - 1 - back)];
    tree[parent].push_back(nodes[static_cast<std::size_t>(next)]);
    tree[nodes[static_cast<std::size_t>(next)]].push_back(parent);
  }
  return rows_of(tree, form);
}

Value tree_of_parents(TreeForm form, Int rows, FunctionRef<Int(Int)> parent_of) {
  Neighbours tree(static_cast<std::size_t>(nodes_in(form, rows)));
  for (std::size_t node = 1; node < tree.size(); ++node) {
    const auto parent = static_cast<std::size_t>(parent_of(static_cast<Int>(node)));
    tree[parent].push_back(node);
    tree[node].push_back(parent);
  }
  return rows_of(tree, form);
}

}  // namespace backsolve::formula
