#include "engines/graph/region.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/step_counter.hpp"

namespace backsolve::graph {
namespace {

constexpr std::size_t edges_a_step = 8192;

// The edges that end inside the region, turned round: `target` is the node that the move is made from.
class Predecessors {
 public:
  Predecessors(const Subgraph& region, Budget& budget)
      : first_(region.first),
        memory_(budget, "the moves between positions", region.edges.size() * sizeof(Edge) + region.size() * 32ULL),
        begins_(region.size() + 1ULL) {
    for (const Edge& edge : region.edges) {
      if (is_inside(edge)) ++begins_[edge.target - first_];
    }
    for (std::size_t i = 1; i < begins_.size(); ++i) begins_[i] += begins_[i - 1];
    edges_.resize(begins_.back());
    StepCounter work(budget, edges_a_step);
    for (NodeIndex node = first_; node < first_ + region.size(); ++node) {
      for (const Edge& edge : region.edges_of(node)) {
        work.add();
        if (is_inside(edge)) edges_[--begins_[edge.target - first_]] = {node, edge.swapped};
      }
    }
  }

  bool is_inside(const Edge& edge) const { return edge.target != no_node && edge.target >= first_; }
  std::span<const Edge> of(NodeIndex node) const {
    return {edges_.data() + begins_[node - first_], edges_.data() + begins_[node - first_ + 1]};
  }

 private:
  NodeIndex first_;
  Reservation memory_;
  std::vector<std::uint64_t> begins_;
  std::vector<Edge> edges_;
};

// Tells each node of its decided successors, nearest to the end first. So a win takes the first that it hears of,
// which is the quickest, and a loss the last, which is the slowest.
class OutcomeLabeller {
 public:
  OutcomeLabeller(const Subgraph& region, std::vector<Label>& labels, Budget& budget)
      : region_(region),
        labels_(labels),
        predecessors_(region, budget),
        work_(budget, edges_a_step),
        open_moves_(region.size()) {
    for (NodeIndex node = region.first; node < end(); ++node) open_moves(node) = region.edges_of(node).size();
  }

  void spread_wins() {
    spread([](Label label) { return label.winner != Winner::draw && label.number >= 0; },
           [this](const Settled& settled) { return settled.winner == win_for(mover(settled.node)); });
  }

  // The player who would lose endless play takes any draw. The other draws only when nothing else is left.
  void spread_draws(Player endless_winner) {
    spread([](Label label) { return label.winner == Winner::draw; },
           [&](const Settled& settled) { return mover(settled.node) != endless_winner; });
  }

  void close(Winner rest) {
    for (NodeIndex node = region_.first; node < end(); ++node) {
      if (open_moves(node) > 0) labels_[node] = {rest, -1};
    }
  }

 private:
  struct Settled {
    Int remoteness;
    NodeIndex node;
    Winner winner;
    bool operator<(const Settled& other) const { return remoteness > other.remoteness; }
  };

  NodeIndex end() const { return region_.first + region_.size(); }
  Player mover(NodeIndex node) const { return region_.movers[node - region_.first]; }
  std::uint64_t& open_moves(NodeIndex node) { return open_moves_[node - region_.first]; }

  template <typename IsSource, typename IsPreferred>
  void spread(const IsSource& is_source, const IsPreferred& is_preferred) {
    std::priority_queue<Settled> pending;
    const auto tell = [&](NodeIndex node, bool swapped, Label label) {
      work_.add();
      if (open_moves(node) > 0) pending.push({label.number, node, eval::swapped_if(swapped, label.winner)});
    };
    for (NodeIndex node = region_.first; node < end(); ++node) {
      for (const Edge& edge : region_.edges_of(node)) {
        const bool is_known = edge.target < region_.first || open_moves(edge.target) == 0;
        if (is_known && is_source(labels_[edge.target])) tell(node, edge.swapped, labels_[edge.target]);
      }
    }
    while (!pending.empty()) {
      const Settled settled = pending.top();
      pending.pop();
      work_.add();
      std::uint64_t& open = open_moves(settled.node);
      if (open == 0 || (!is_preferred(settled) && --open > 0)) continue;
      open = 0;
      labels_[settled.node] = {settled.winner, settled.winner == Winner::draw ? -1 : settled.remoteness + 1};
      for (const Edge& edge : predecessors_.of(settled.node)) tell(edge.target, edge.swapped, labels_[settled.node]);
    }
  }

  const Subgraph& region_;
  std::vector<Label>& labels_;
  Predecessors predecessors_;
  StepCounter work_;
  std::vector<std::uint64_t> open_moves_;  // those not known to be bad for the mover; 0 once the node is labelled
};

// Settles nodes in the order of their worth to the winner of endless play, which no move lowers. His opponent takes
// the first option that is settled, and he himself waits for the last. What is never settled is endless.
class EndlessScoreLabeller {
 public:
  EndlessScoreLabeller(const Subgraph& region, Player favoured, std::vector<Label>& labels, Budget& budget)
      : region_(region),
        favoured_(favoured),
        sign_(eval::sign_of(win_for(favoured))),
        labels_(labels),
        memory_(budget, "the moves between positions", region.edges.size() * 48 + region.size() * 24ULL),
        work_(budget, edges_a_step),
        open_moves_(region.size()),
        worths_(region.size()),
        first_arrivals_(region.size(), none),
        arrivals_(region.edges.size()) {}

  void run() {
    for (NodeIndex index = 0; index < region_.size(); ++index) open(index);
    while (!pending_.empty()) {
      const auto [worth, index] = pending_.top();
      pending_.pop();
      work_.add();
      if (open_moves_[index] != settled) settle(index, worth);
    }
  }

 private:
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t settled = none;
  using Candidate = std::pair<Wide, NodeIndex>;

  // The edges into one node are a linked list, indexed as `Subgraph::edges` is.
  struct Arrival {
    std::uint64_t next = none;
    NodeIndex from = 0;
  };

  void open(NodeIndex index) {
    const NodeIndex node = region_.first + index;
    open_moves_[index] = region_.edges_of(node).size();
    if (open_moves_[index] == 0) return;
    labels_[node] = eval::endless_label(favoured_);
    for (std::uint64_t edge = region_.edge_begin(node); edge < region_.edge_ends[index]; ++edge) {
      const NodeIndex target = region_.edges[edge].target;
      if (target >= region_.first && !region_.edges_of(target).empty()) {
        arrivals_[edge] = {std::exchange(first_arrivals_[target - region_.first], edge), index};
      } else if (!eval::is_endless(Quantity::score, labels_[target])) {
        tell(index, edge, Wide{sign_} * labels_[target].number);
      }
    }
  }

  void tell(NodeIndex index, std::uint64_t edge, Wide after) {
    work_.add();
    if (open_moves_[index] == settled) return;
    const Wide worth = after + Wide{sign_} * region_.gains[edge];
    const bool is_favoured = region_.movers[index] == favoured_;
    const bool is_first = open_moves_[index]-- == region_.edges_of(region_.first + index).size();
    const bool is_better = is_first || (is_favoured ? worth > worths_[index] : worth < worths_[index]);
    if (is_better) worths_[index] = worth;
    if (is_favoured ? open_moves_[index] == 0 : is_better) pending_.emplace(worths_[index], index);
  }

  void settle(NodeIndex index, Wide worth) {
    const auto score = static_cast<Int>(worth * sign_);
    if (score != worth * sign_) {
      throw Error(Fault::rules, "a score does not fit in 64 bits", "make the gains smaller")
          .caused_by(Error::Cause::overflow);
    }
    open_moves_[index] = settled;
    labels_[region_.first + index] = {eval::winner_by_score(score), score};
    for (std::uint64_t edge = first_arrivals_[index]; edge != none; edge = arrivals_[edge].next) {
      tell(arrivals_[edge].from, edge, worth);
    }
  }

  const Subgraph& region_;
  Player favoured_;
  Int sign_;
  std::vector<Label>& labels_;
  Reservation memory_;
  StepCounter work_;
  // These count the nodes from the region's first.
  std::vector<std::uint64_t> open_moves_;
  std::vector<Wide> worths_;  // of the mover's best option so far
  std::vector<std::uint64_t> first_arrivals_;
  std::vector<Arrival> arrivals_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> pending_;
};

// Every node that still waits has a successor that waits too, so following them closes a loop.
std::vector<NodeIndex> find_cycle(const Subgraph& region, const std::vector<std::uint64_t>& waiting) {
  const auto waits = [&](NodeIndex node) {
    return node != no_node && node >= region.first && waiting[node - region.first] > 0;
  };
  const auto stuck = std::find_if(waiting.begin(), waiting.end(), [](std::uint64_t count) { return count > 0; });
  if (stuck == waiting.end()) return {};
  std::vector<NodeIndex> path;
  std::vector<bool> on_path(region.size());
  NodeIndex node = region.first + static_cast<NodeIndex>(stuck - waiting.begin());
  while (!on_path[node - region.first]) {
    on_path[node - region.first] = true;
    path.push_back(node);
    const std::span<const Edge> edges = region.edges_of(node);
    node = std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) { return waits(edge.target); })->target;
  }
  return {std::find(path.begin(), path.end(), node), path.end()};
}

}  // namespace

void label_outcomes(const Subgraph& region, std::optional<Player> endless_winner, std::vector<Label>& labels,
                    Budget& budget) {
  OutcomeLabeller labeller(region, labels, budget);
  labeller.spread_wins();
  if (endless_winner) labeller.spread_draws(*endless_winner);
  labeller.close(endless_winner ? win_for(*endless_winner) : Winner::draw);
}

void label_endless_scores(const Subgraph& region, Player endless_winner, std::vector<Label>& labels, Budget& budget) {
  EndlessScoreLabeller(region, endless_winner, labels, budget).run();
}

std::vector<NodeIndex> label_acyclic(const Subgraph& region, const eval::ValueDomain& domain,
                                     std::vector<Label>& labels, Budget& budget) {
  const Predecessors predecessors(region, budget);
  std::vector<std::uint64_t> waiting(region.size());
  std::vector<NodeIndex> ready;
  for (NodeIndex node = region.first; node < region.first + region.size(); ++node) {
    for (const Edge& edge : region.edges_of(node)) waiting[node - region.first] += predecessors.is_inside(edge);
    if (waiting[node - region.first] == 0) ready.push_back(node);
  }
  StepCounter work(budget, edges_a_step);
  std::vector<Label> next;
  std::vector<Label> options;
  while (!ready.empty()) {
    const NodeIndex node = ready.back();
    ready.pop_back();
    const Player mover = region.movers[node - region.first];
    options.clear();
    for (const Edge& edge : region.edges_of(node)) {
      if (edge.target != no_node)
        next.push_back(edge.swapped ? domain.swapped(labels[edge.target]) : labels[edge.target]);
      if (!edge.ends_move) continue;
      const Int gain = region.gains.empty() ? 0 : region.gains[region.edge_begin(node) + options.size()];
      options.push_back(domain.of_move(next, gain, mover, {}));
      next.clear();
    }
    if (!options.empty()) labels[node] = domain.of_options(options, mover);
    for (const Edge& edge : predecessors.of(node)) {
      work.add();
      if (--waiting[edge.target - region.first] == 0) ready.push_back(edge.target);
    }
  }
  return find_cycle(region, waiting);
}

}  // namespace backsolve::graph
