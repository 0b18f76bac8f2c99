#include "engines/search/breadth_first.hpp"

#include "engines/graph/region.hpp"

namespace backsolve::search {

// The positions of one question.
class BreadthFirstSearch::Graph {
 public:
  Graph(BreadthFirstSearch& search, std::span<const Word> roots)
      : search_(search),
        budget_(search.budget_),
        words_(search.kernel_.shape().words),
        moves_(budget_),
        numbers_(budget_, search.kernel_.shape(), {.value_bits = 32}),
        keys_(budget_, "the list of positions"),
        nodes_(budget_, "the list of positions"),
        edges_(budget_, "the moves between positions") {
    for (std::size_t at = 0; at < roots.size(); at += words_) node_of(&roots[at]);
    roots_ = static_cast<graph::NodeIndex>(nodes_.size());
  }

  std::size_t moves() const { return edges_.size(); }

  // Lists breadth first from the open roots, until there are that many moves. False if there was nothing to list.
  bool extend(std::size_t wanted) {
    Buffer<graph::NodeIndex> queue(budget_);
    for (Node& node : nodes_) node.is_queued = false;
    const auto enqueue = [&](graph::NodeIndex node) {
      if (!nodes_[node].value && !std::exchange(nodes_[node].is_queued, true)) queue.push_back(node);
    };
    for (graph::NodeIndex root = 0; root < roots_; ++root) enqueue(root);
    bool has_grown = false;
    for (std::size_t at = 0; at < queue.size() && moves() < wanted; ++at) {
      if (at % 256 == 0) budget_.check();
      has_grown |= !nodes_[queue[at]].is_tried;
      if (!nodes_[queue[at]].is_tried) expand(queue[at]);
      for (const graph::Edge& edge : edges_of(nodes_[queue[at]])) enqueue(edge.target);
    }
    return has_grown;
  }

  // Node 2n of the analysis bounds position n from below, for the first player, and node 2n + 1 from above.
  void settle() {
    const Reservation memory(budget_, "the moves between positions", 64 * (nodes_.size() + edges_.size()));
    graph::Subgraph region;
    std::vector<Label> labels;
    for (const Node& node : nodes_) {
      for (const unsigned above : {0, 1}) {
        const Int bound = node.value.value_or(negated_if(above == 0, search_.encoding_.top));
        labels.push_back(label_of(bound));
        region.movers.push_back(node.mover);
        for (const graph::Edge& edge : edges_of(node)) {
          region.edges.push_back({2 * edge.target + (above ^ unsigned{edge.swapped}), edge.swapped});
        }
        region.edge_ends.push_back(region.edges.size());
      }
    }
    graph::label_outcomes(region, search_.encoding_.endless_winner, labels, budget_);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const Int low = value_of(labels[2 * node]);
      if (!nodes_[node].value && low == value_of(labels[2 * node + 1])) set_value(node, low);
    }
  }

 private:
  struct Node {
    std::optional<Int> value;
    std::size_t first_edge = 0;
    std::size_t edges = 0;  // none once it has a value
    Player mover = Player::first;
    bool is_tried = false;
    bool is_queued = false;
  };

  std::span<const graph::Edge> edges_of(const Node& node) const {
    return {edges_.data() + node.first_edge, node.edges};
  }

  Label label_of(Int value) const {
    const bool has_length = search_.encoding_.kind == ValueKind::remoteness;
    Label label = search_.encoding_.label(value, false, Player::first, Quantity::remoteness);
    if (!has_length) label.number = value == 0 ? -1 : 0;
    return label;
  }

  Int value_of(Label label) const {
    const bool has_length = search_.encoding_.kind == ValueKind::remoteness && label.number >= 0;
    return eval::sign_of(label.winner) * (has_length ? ValueEncoding::far - label.number : 1);
  }

  graph::NodeIndex node_of(const Word* key) {
    if (const Word* const slot = numbers_.slot_of(key)) return static_cast<graph::NodeIndex>(numbers_.value_in(slot));
    numbers_.set_value(numbers_.claim(key), nodes_.size());
    keys_.append(key, words_);
    nodes_.push_back({search_.known(key)});
    return static_cast<graph::NodeIndex>(nodes_.size() - 1);
  }

  void set_value(std::size_t node, Int value) {
    nodes_[node].value = value;
    nodes_[node].edges = 0;
    search_.codes_.set_value(search_.codes_.claim(&keys_[node * words_]), search_.encoding_.code_of(value));
  }

  void expand(std::size_t node) {
    nodes_[node].is_tried = true;
    try {
      search_.expander_->expand(&keys_[node * words_], 1, 1, moves_);
    } catch (const Error& error) {
      if (error.cause != Error::Cause::overflow) throw;
      return;
    }
    if ((moves_.marks[0] & Moves::ended) != 0) return set_value(node, search_.encoding_.of_ending(moves_.results[0]));
    nodes_[node].mover = (moves_.marks[0] & Moves::second_moves) != 0 ? Player::second : Player::first;
    nodes_[node].first_edge = edges_.size();
    nodes_[node].edges = moves_.successors();
    for (std::size_t move = 0; move < moves_.successors(); ++move) {
      if (edges_.size() % 1024 == 0) budget_.check();
      edges_.push_back({node_of(&moves_.keys[move * words_]), (moves_.links[move] & Moves::swapped) != 0});
    }
  }

  BreadthFirstSearch& search_;
  Budget& budget_;
  const unsigned words_;
  Moves moves_;
  TranspositionTable numbers_;
  Buffer<Word> keys_;
  Buffer<Node> nodes_;
  Buffer<graph::Edge> edges_;
  graph::NodeIndex roots_ = 0;  // they come first
};

BreadthFirstSearch::BreadthFirstSearch(const MoveKernel& kernel, ValueEncoding encoding, Budget& budget)
    : kernel_(kernel), encoding_(encoding), budget_(budget), codes_(budget, kernel.shape(), {.value_bits = 64}) {}

void BreadthFirstSearch::solve(std::span<const Word> keys, std::size_t most) {
  constexpr std::size_t first_moves = 64;
  Graph graph(*this, keys);
  while (graph.moves() < most && graph.extend(2 * graph.moves() + first_moves)) graph.settle();
}

std::optional<Int> BreadthFirstSearch::known(const Word* key) const {
  const Word* const slot = codes_.slot_of(key);
  return slot == nullptr ? std::nullopt : std::optional(encoding_.value_of_code(codes_.value_in(slot)));
}

}  // namespace backsolve::search
