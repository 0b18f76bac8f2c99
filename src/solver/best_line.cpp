#include "solver/best_line.hpp"

#include "engines/graph/position_set.hpp"
#include "engines/graph/region.hpp"

namespace backsolve::solver {
namespace {

constexpr std::size_t every_move = std::size_t{1} << 31;

// The game of only the moves that keep the score, in which the opponent of the endless winner wins at any ending.
// He can force that wherever the score is finite, and its remoteness measures his progress.
class EndingDistances {
 public:
  EndingDistances(Session& session, const eval::Position& start)
      : session_(session), positions_(session.interpreter().rules(), session.budget(), "the line of play") {
    const lang::Rules& rules = session.interpreter().rules();
    Reservation memory(session.budget(), "the line of play");
    graph::Subgraph region;
    for (graph::NodeIndex node = positions_.insert(start); node < positions_.size(); ++node) {
      session.budget().check();
      const eval::Position position = positions_.at(node);
      const MoveAnalysis analysis = best_moves(session, position, Quantity::score, every_move);
      graph::make_room(region.edges, analysis.moves.size(), memory);
      for (const ValuedMove& move : analysis.moves) {
        region.edges.push_back({positions_.insert(move.successor.position)});
      }
      region.edge_ends.push_back(region.edges.size());
      region.movers.push_back(analysis.ended ? Player::first : session.interpreter().mover(position));
      labels_.push_back({win_for(other(*rules.endless_winner))});
    }
    graph::label_outcomes(region, rules.endless_winner, labels_, session.budget());
  }

  MoveAnalysis moves_nearer(const eval::Position& position, std::size_t most) {
    MoveAnalysis analysis = best_moves(session_, position, Quantity::score, every_move);
    const Int distance = distance_from(position);
    std::erase_if(analysis.moves, [&](const ValuedMove& move) {
      const Int after = distance_from(move.successor.position);
      return after < 0 || after >= distance;
    });
    analysis.more = analysis.moves.size() > most;
    if (analysis.more) analysis.moves.resize(most);
    return analysis;
  }

 private:
  Int distance_from(const eval::Position& position) { return labels_[positions_.find(position)].number; }

  Session& session_;
  graph::PositionSet positions_;
  std::vector<Label> labels_;
};

}  // namespace

MoveAnalysis finishing_moves(Session& session, const eval::Position& position, std::size_t most) {
  if (!session.interpreter().rules().endless_winner ||
      eval::is_endless(Quantity::score, session.label(position, Quantity::score))) {
    return best_moves(session, position, Quantity::score, most);
  }
  return EndingDistances(session, position).moves_nearer(position, most);
}

bool follow_best_line(Session& session, const eval::Position& start, PlyVisit visit) {
  std::optional<EndingDistances> distances;
  if (session.interpreter().rules().endless_winner) distances.emplace(session, start);
  for (eval::Position position = start;;) {
    session.budget().check();
    MoveAnalysis analysis =
        distances ? distances->moves_nearer(position, 1) : best_moves(session, position, Quantity::score, 1);
    if (analysis.moves.empty() || !visit(position, analysis.moves.front().successor)) return analysis.ended;
    position = std::move(analysis.moves.front().successor.position);
  }
}

}  // namespace backsolve::solver
