#include "engines/search/sums/split_boards.hpp"

#include <algorithm>

namespace backsolve::search {
namespace {

using Sum = GameTrees::Sum;

constexpr std::size_t longest_play = 500;  // the search recurses
constexpr std::size_t moves_a_step = 3000;

// A row has a few kinds of region for each stretch of it. A board that has more is better searched whole.
std::size_t most_regions(std::size_t cells) { return std::min(500 + 4 * cells * cells, GameTrees::most_trees / 2); }

Label label_for(Player mover, bool wins) { return {win_for(wins ? mover : other(mover))}; }

}  // namespace

SplitBoards::SplitBoards(std::shared_ptr<const LocalMoves> local, bool is_misere,
                         std::shared_ptr<const ir::Model> model, Budget& budget)
    : local_(std::move(local)),
      model_(std::move(model)),
      work_(budget, moves_a_step),
      by_contents_(Contents::words, budget, "the parts of sums"),
      trees_(is_misere, budget) {
  for (const LocalMove& move : local_->moves) all_.push_back(&move);
}

Sum SplitBoards::sum_of(const Contents& board, const MoveList& moves, std::size_t depth) {
  work_.add(moves.size() + 4);
  Sum sum;
  for (const Region& region : regions_of(board, moves)) trees_.add(sum, value_of(region, depth));
  if (trees_.height_of(sum) > longest_play) throw TooLarge{};
  return sum;
}

Sum SplitBoards::value_of(const Region& region, std::size_t depth) {
  if (const KeyMap::Entry tree = by_contents_.find(region.contents.bits.data()); tree != KeyMap::missing) {
    return tree == 0 ? Sum() : Sum{static_cast<GameTrees::Tree>(tree)};
  }
  if (by_contents_.size() + depth > most_regions(model_->cells.size()) || depth > longest_play) throw TooLarge{};
  GameTrees::Options options;
  for (const LocalMove* move : region.moves) {
    if (!region.contents.includes(move->needs)) continue;
    options[static_cast<std::size_t>(move->player)].push_back(
        sum_of(move->after(region.contents), region.moves, depth + 1));
  }
  Sum value = trees_.make(std::move(options));
  by_contents_.set(region.contents.bits.data(), value.empty() ? 0 : value[0]);
  return value;
}

std::optional<std::vector<SplitBoards::Position>> SplitBoards::sums_of(std::span<const eval::Position> positions) try {
  std::vector<Position> sums;
  std::vector<Int> variables;
  for (const eval::Position& position : positions) {
    if (has_given_up_ || !ir::flatten(*model_, position, variables)) return std::nullopt;
    sums.push_back({sum_of(local_->contents_at(variables), all_, 0), position.turn});
  }
  return sums;
} catch (const TooLarge&) {
  has_given_up_ = true;
  return std::nullopt;
} catch (const Error&) {
  has_given_up_ = true;  // a tree may lack its negative
  throw;
}

std::optional<Label> SplitBoards::known(const Position& position) const {
  const std::optional<bool> wins = trees_.known(position.sum, position.mover);
  return wins ? std::optional(label_for(position.mover, *wins)) : std::nullopt;
}

void SplitBoards::label_all(std::span<const Position> positions, std::span<std::optional<Label>> labels) {
  for (std::size_t at = 0; at < positions.size(); ++at) {
    const auto& [sum, mover] = positions[at];
    if (!labels[at]) labels[at] = label_for(mover, trees_.mover_wins(sum, mover));
  }
}

// The move that the search found is most likely known by then, though it may have been one in a simpler sum.
void SplitBoards::label_best(std::span<const Position> family, std::span<std::optional<Label>> labels) {
  label_all(family.first(1), labels);
  for (std::size_t at = 1; at < family.size(); ++at) labels[at] = known(family[at]);
  if (labels[0] != label_for(family[0].mover, true)) return;
  for (std::size_t at = 1; at < family.size() && std::ranges::count(labels, labels[0]) == 1; ++at) {
    label_all(family.subspan(at, 1), labels.subspan(at));
  }
}

}  // namespace backsolve::search
