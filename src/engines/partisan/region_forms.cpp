#include "engines/partisan/region_forms.hpp"

namespace backsolve::partisan {
namespace {

constexpr std::size_t regions_a_step = 1024;

}  // namespace

std::unique_ptr<RegionForms> RegionForms::of(std::shared_ptr<const ir::Model> model, Forms& forms) {
  std::optional<search::TurnModels> models = search::alternating_models(*model);
  if (!models) return nullptr;
  std::optional<search::PlacementRules> rules = search::placement_rules_of(*models, search::cell_permutations(*model));
  return rules ? std::make_unique<RegionForms>(std::move(model), std::move(*rules), forms) : nullptr;
}

RegionForms::RegionForms(std::shared_ptr<const ir::Model> model, search::PlacementRules rules, Forms& forms)
    : model_(std::move(model)),
      rules_(std::move(rules)),
      forms_(forms),
      values_(2, forms.budget(), "the values of regions"),
      work_(forms.budget(), regions_a_step) {
  for (const std::size_t from : {0, 1}) {
    for (const std::size_t to : {0, 1}) {
      std::vector<search::Word> images;
      for (const search::PlacementRules::Move& move : rules_.moves[from]) {
        images.push_back(move.kills[to] | move.killers[to]);
      }
      neighbours_[from][to] = search::SetMap(images);
    }
  }
}

// The one that holds the first move. Each move is its own neighbour.
RegionForms::MoveSets RegionForms::region_in(MoveSets moves) const {
  const std::size_t player = moves[0] != 0 ? 0 : 1;
  MoveSets region{};
  region[player] = search::only(search::least_of(moves[player]));
  for (MoveSets before{}; region != before && region != moves;) {
    before = region;
    for (const std::size_t to : {0, 1}) {
      region[to] = (neighbours_[0][to](region[0]) | neighbours_[1][to](region[1])) & moves[to];
    }
  }
  return region;
}

RegionForms::MoveSets RegionForms::key_of(MoveSets region) const {
  MoveSets least = region;
  for (const auto& [left, right] : rules_.symmetries) least = std::min(least, {left(region[0]), right(region[1])});
  return least;
}

Form RegionForms::of_sum(MoveSets moves, std::size_t depth) {
  Form sum = Form::zero;
  while (moves != MoveSets{}) {
    const MoveSets region = region_in(moves);
    sum = forms_.add(sum, of_region(key_of(region), depth));
    moves = {moves[0] ^ region[0], moves[1] ^ region[1]};
  }
  return sum;
}

Form RegionForms::of_region(MoveSets region, std::size_t depth) {
  work_.add(1, "regions", values_.size());
  if (const search::KeyMap::Entry known = values_.find(region.data()); known != search::KeyMap::missing) {
    return Form{known};
  }
  Options& options = options_[depth];
  for (const std::size_t player : {0, 1}) {
    options[player].clear();
    for (search::Word left = region[player]; left != 0; left = search::without_least(left)) {
      const MoveSets& kills = rules_.moves[player][search::least_of(left)].kills;
      options[player].push_back(of_sum({region[0] & ~kills[0], region[1] & ~kills[1]}, depth + 1));
    }
  }
  const Form value = forms_.make(options);
  values_.set(region.data(), static_cast<search::KeyMap::Entry>(value));
  return value;
}

std::optional<Form> RegionForms::value_of(const eval::Position& position) {
  std::vector<Int> variables;
  if (!ir::flatten(*model_, position, variables)) return std::nullopt;
  return of_sum(rules_.moves_at(variables), 0);
}

}  // namespace backsolve::partisan
