#include "engines/graph/graph.hpp"

#include <utility>

#include "engines/graph/cycle.hpp"
#include "engines/graph/position_set.hpp"
#include "engines/graph/region.hpp"
#include "eval/maps.hpp"

namespace backsolve::graph {
namespace {

class GraphEngine final : public engine::Engine {
 public:
  explicit GraphEngine(const engine::Job& job)
      : budget_(*job.budget),
        interpreter_(job.instance, budget_),
        inspector_(job.instance, budget_),
        rules_(interpreter_.rules()),
        asked_(job.quantity),
        // Retrograde analysis finds the remoteness along with the outcome.
        domain_(eval::working_domain(rules_, asked_) == eval::outcomes ? eval::remotenesses
                                                                       : eval::working_domain(rules_, asked_)),
        maps_(eval::usable(job.maps, rules_)),
        ignores_turn_(domain_ == eval::grundy_values && job.purpose != engine::Purpose::census),
        positions_(rules_, budget_, "the list of positions"),
        memory_(budget_, "the labels of positions") {}

  std::vector<Label> label(std::span<const eval::Position> positions) override {
    std::vector<Edge> roots;
    const NodeIndex labelled = positions_.size();
    try {
      for (const eval::Position& position : positions) roots.push_back(edge_to(position));
      label_from(labelled);
    } catch (...) {
      positions_.truncate(labelled);
      labels_.resize(labelled);
      throw;
    }
    std::vector<Label> labels;
    labels.reserve(roots.size());
    for (const Edge& root : roots) labels.push_back(label_at(root));
    return labels;
  }

  std::optional<Label> known(const eval::Position& position) override {
    const eval::Representative found = representative(position);
    const NodeIndex node = positions_.find(found.position);
    return node == no_node ? std::nullopt : std::optional(label_at({node, found.swapped}));
  }

  engine::Census count(const eval::Position& start) override {
    engine::Census census{.start = label({&start, 1}).front()};
    for (const Label& each : labels_) ++census.by_winner[static_cast<std::size_t>(each.winner)];
    for (NodeIndex node = 0; asked_ == Quantity::remoteness && node < positions_.size(); ++node) {
      census.add_remoteness(labels_[node].number, [&] { return positions_.at(node); });
    }
    return census;
  }

  void list(const eval::Position& start, engine::PositionVisitor visit) override {
    label({&start, 1});
    for (NodeIndex node = 0; node < positions_.size(); ++node) visit(positions_.at(node), label_at({node}));
  }

 private:
  eval::Representative representative(const eval::Position& position) {
    eval::Representative found = inspector_.representative(position, maps_);
    if (ignores_turn_) {
      found.swapped = position.turn != Player::first;
      found.position.turn = Player::first;
    }
    return found;
  }

  Edge edge_to(const eval::Position& position) {
    const bool is_plain = maps_ == eval::Maps::none || rules_.symmetries.empty();
    if (is_plain && (!ignores_turn_ || position.turn == Player::first)) return {positions_.insert(position)};
    const eval::Representative found = representative(position);
    return {positions_.insert(found.position), found.swapped};
  }

  Label label_at(Edge edge) const {
    const Label label = labels_[edge.target];
    return eval::as_asked(asked_, edge.swapped ? domain_.swapped(label) : label);
  }

  void label_from(NodeIndex first) {
    Subgraph region{.first = first};
    Reservation memory(budget_, "the moves between positions");
    for (NodeIndex node = first; node < positions_.size(); ++node) {
      if (node % 256 == 0) budget_.report("positions", positions_.size());
      expand(positions_.at(node), region, memory);
    }
    if (domain_ == eval::remotenesses) return label_outcomes(region, rules_.endless_winner, labels_, budget_);
    std::vector<eval::Position> cycle;
    for (const NodeIndex node : label_acyclic(region, domain_, labels_, budget_)) cycle.push_back(positions_.at(node));
    if (domain_ == eval::endless_scores) return label_cycles(region, std::move(cycle));
    if (!cycle.empty()) throw cycle_error(rules_, cycle);
  }

  // A cycle and a gain against the winner of endless play are refused together, even if they lie far apart.
  void label_cycles(const Subgraph& region, std::vector<eval::Position> cycle) {
    const bool has_cycle = !cycle.empty();
    if (has_cycle) cycle_ = std::move(cycle);
    if (adverse_move_ && !cycle_.empty()) throw cycle_error(rules_, cycle_, adverse_move_);
    if (has_cycle) label_endless_scores(region, *rules_.endless_winner, labels_, budget_);
  }

  void note_gain(const eval::Position& from, const eval::Successor& successor) {
    if (!rules_.endless_winner || adverse_move_) return;
    if (eval::winner_by_score(successor.gain) == win_for(other(*rules_.endless_winner))) {
      adverse_move_ = AdverseMove{from, successor};
    }
  }

  void expand(const eval::Position& position, Subgraph& region, Reservation& memory) {
    make_room(labels_, 1, memory_);
    make_room(region.movers, 1, memory);
    make_room(region.edge_ends, 1, memory);
    const std::optional<eval::Outcome> outcome = interpreter_.ending(position);
    labels_.push_back(outcome ? domain_.of_ending(*outcome) : Label{});
    region.movers.push_back(outcome ? Player::first : interpreter_.mover(position));
    if (!outcome) {
      interpreter_.for_each_move(position, [&](const eval::Successor& successor) {
        add_move(position, successor, region, memory);
        return true;
      });
    }
    region.edge_ends.push_back(region.edges.size());
  }

  void add_move(const eval::Position& from, const eval::Successor& successor, Subgraph& region, Reservation& memory) {
    if (rules_.measure) inspector_.check_measure(from, successor);
    make_room(region.edges, successor.parts.size() + 1, memory);
    if (rules_.scored) {
      make_room(region.gains, 1, memory);
      region.gains.push_back(successor.gain);
      note_gain(from, successor);
    }
    if (!successor.splits) return region.edges.push_back(edge_to(successor.position));
    if (successor.parts.empty()) return region.edges.push_back({});
    for (const eval::Position& part : successor.parts) region.edges.push_back({edge_to(part).target, false, false});
    region.edges.back().ends_move = true;
  }

  Budget& budget_;
  eval::Interpreter interpreter_;
  eval::Interpreter inspector_;  // looks at successors while the other is still walking the moves
  const lang::Rules& rules_;
  Quantity asked_;
  const eval::ValueDomain& domain_;
  eval::Maps maps_;
  bool ignores_turn_;
  PositionSet positions_;
  Reservation memory_;
  std::vector<Label> labels_;
  std::vector<eval::Position> cycle_;  // these two are kept only for scores with endless play
  std::optional<AdverseMove> adverse_move_;
};

}  // namespace

engine::Offer offer(const engine::Job& job) {
  const eval::ValueDomain& domain = eval::working_domain(*job.instance->rules, job.quantity);
  if (!domain.is_among(
          {&eval::outcomes, &eval::remotenesses, &eval::grundy_values, &eval::scores, &eval::endless_scores})) {
    return engine::Refusal{domain.refusal()};
  }
  if (!job.store.empty()) return engine::Refusal{"it keeps no table on disk"};
  return engine::Plan{.start = [job] { return std::make_unique<GraphEngine>(job); }};
}

}  // namespace backsolve::graph
