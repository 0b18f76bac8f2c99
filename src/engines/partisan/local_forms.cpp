#include "engines/partisan/local_forms.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace backsolve::partisan {
namespace {

constexpr std::size_t deepest_play = 250;  // it recurses
constexpr std::size_t local_moves_a_step = 4096;
constexpr std::size_t games_to_probe = 16;
constexpr std::size_t share_worth_splitting = 5;  // one move in so many

}  // namespace

std::unique_ptr<LocalForms> LocalForms::of(std::shared_ptr<const ir::Model> model, const eval::Position& like,
                                           Forms& forms) {
  std::optional<search::LocalMoves> local = search::LocalMoves::of(*model, forms.budget());
  std::vector<Int> cells;
  if (!local || !ir::flatten(*model, like, cells)) return nullptr;
  const Contents start = local->contents_at(cells);
  auto table = std::make_unique<LocalForms>(std::move(model), std::move(*local), forms);
  return table->often_splits(start) ? std::move(table) : nullptr;
}

LocalForms::LocalForms(std::shared_ptr<const ir::Model> model, search::LocalMoves local, Forms& forms)
    : model_(std::move(model)),
      local_(std::move(local)),
      forms_(forms),
      values_(Contents::words, forms.budget(), "the values of regions"),
      work_(forms.budget(), local_moves_a_step) {
  for (const search::LocalMove& move : local_.moves) all_.push_back(&move);
}

// Compiled moves are about three times as quick for each position, which only parts of some size make up for.
bool LocalForms::often_splits(const Contents& start) const {
  const auto size_of = [](const Region& region) { return region.moves.size(); };
  const std::vector<Region> first = regions_of(start, all_);
  std::size_t live = 0;
  for (const Region& region : first) live += size_of(region);
  Random random(1);
  std::size_t split_off = 0;  // moves, in all the games, each of which goes on in the largest region
  for (std::size_t game = 0; game < games_to_probe; ++game) {
    std::vector<Region> regions = first;
    for (std::size_t ply = 0; !regions.empty() && ply < deepest_play; ++ply) {
      forms_.budget().check(0);
      const Region largest = std::ranges::max(regions, {}, size_of);
      for (const Region& region : regions) split_off += size_of(region);
      split_off -= size_of(largest);
      MoveList offered = largest.moves;
      std::erase_if(offered, [&](const search::LocalMove* move) { return !largest.contents.includes(move->needs); });
      const search::LocalMove& move = *offered[static_cast<std::size_t>(random.between(0, std::ssize(offered) - 1))];
      regions = regions_of(move.after(largest.contents), largest.moves);
    }
  }
  return share_worth_splitting * split_off > games_to_probe * live;
}

Form LocalForms::of_board(const Contents& board, const MoveList& moves, std::size_t depth) {
  if (const auto known = values_.find(board.bits.data()); known != search::KeyMap::missing) return Form{known};
  work_.add(4 * moves.size() + 16, "regions", values_.size());
  Form sum = Form::zero;
  for (const Region& region : regions_of(board, moves)) sum = forms_.add(sum, of_region(region, depth));
  values_.set(board.bits.data(), static_cast<search::KeyMap::Entry>(sum));
  return sum;
}

Form LocalForms::of_region(const Region& region, std::size_t depth) {
  if (const auto known = values_.find(region.contents.bits.data()); known != search::KeyMap::missing)
    return Form{known};
  if (depth == deepest_play) throw TooDeep{};
  Options options;
  for (const search::LocalMove* move : region.moves) {
    if (!region.contents.includes(move->needs)) continue;
    options[index_of(move->player)].push_back(of_board(move->after(region.contents), region.moves, depth + 1));
  }
  const Form value = forms_.make(options);
  values_.set(region.contents.bits.data(), static_cast<search::KeyMap::Entry>(value));
  return value;
}

std::optional<Form> LocalForms::value_of(const eval::Position& position) {
  std::vector<Int> cells;
  if (!ir::flatten(*model_, position, cells)) return std::nullopt;
  return of_board(local_.contents_at(cells), all_, 0);
}

}  // namespace backsolve::partisan
