#include "engines/search/boards/region_sums.hpp"

#include <algorithm>

namespace backsolve::search {
namespace {

constexpr std::size_t options_in_a_step = 1000;

}  // namespace

RegionSums::RegionSums(const PlacementRules& rules, BoundsTable& table, Budget& budget)
    : rules_(rules), table_(table), work_(budget, options_in_a_step) {
  std::vector<Word> neighbours;
  for (const PlacementRules::Move& move : rules.moves[0]) neighbours.push_back(move.kills[0] | move.killers[0]);
  neighbours_ = SetMap(neighbours);
}

// The one that holds the least move.
Word RegionSums::region_in(Word moves) const {
  Word region = only(least_of(moves));
  for (Word before = 0; region != before && region != moves;) region = neighbours_(before = region) & moves;
  return region;
}

BoardKey RegionSums::key_of(Word region) const {
  Word least = region;
  for (const std::array<SetMap, 2>& maps : rules_.symmetries) least = std::min(least, maps[0](region));
  return {{least, 0}};
}

ValueBounds RegionSums::known_of_region(Word region) const {
  if (without_least(region) == 0) return {1, 1};
  ValueBounds bounds{0, std::popcount(region)};
  bounds.narrow(table_.find(key_of(region)));
  return bounds;
}

ValueBounds RegionSums::known(Word moves) const {
  int sum = 0;
  while (moves != 0) {
    const Word region = region_in(moves);
    const ValueBounds bounds = known_of_region(region);
    moves ^= region;
    if (bounds.low < bounds.high) return {moves == 0 && bounds.low > sum ? 1 : 0, ValueBounds::top};
    sum ^= bounds.low;
  }
  return {sum, sum};
}

int RegionSums::value_of(Word moves) {
  int sum = 0;
  while (moves != 0) {
    const Word region = region_in(moves);
    sum ^= bounds_up_to(region, ValueBounds::top).low;
    moves ^= region;
  }
  return sum;
}

bool RegionSums::has_value(Word moves, int value) {
  Word largest = 0;
  while (moves != 0) {
    Word region = region_in(moves);
    moves ^= region;
    if (std::popcount(region) > std::popcount(largest)) std::swap(region, largest);
    if (region != 0) value ^= bounds_up_to(region, ValueBounds::top).low;
  }
  if (largest == 0) return value == 0;
  return value <= std::popcount(largest) && bounds_up_to(largest, value).low == value;
}

// Rules values out from 0 upwards, until the region's is found or is known to be greater than `value`.
ValueBounds RegionSums::bounds_up_to(Word region, int value) {
  ValueBounds bounds = known_of_region(region);
  if (bounds.low == bounds.high || bounds.low > value) return bounds;
  const std::uint64_t before = regions_;
  while (bounds.low < bounds.high && bounds.low <= value) {
    bounds =
        has_option(region, bounds.low) ? ValueBounds{bounds.low + 1, bounds.high} : ValueBounds{bounds.low, bounds.low};
  }
  if (table_.add(key_of(region), bounds, regions_ - before) && table_.is_crowded_after(1)) table_.grow();
  return bounds;
}

// Options whose regions are known come first, and then those that leave the least to work out.
bool RegionSums::has_option(Word region, int value) {
  work_.add(static_cast<std::size_t>(std::popcount(region)), "positions", ++regions_);
  std::array<std::pair<int, Word>, most_members> options;
  std::size_t count = 0;
  for (Word left = region; left != 0; left = without_least(left)) {
    const Word option = region & ~rules_.moves[0][least_of(left)].kills[0];
    int wanted = value;
    int cost = 0;
    int unknown = 0;
    int least = 0;
    for (Word rest = option; rest != 0;) {
      const Word part = region_in(rest);
      const ValueBounds bounds = known_of_region(part);
      rest ^= part;
      if (bounds.low == bounds.high) {
        wanted ^= bounds.low;
        continue;
      }
      ++unknown;
      least = bounds.low;
      cost += std::popcount(part) * std::popcount(part);
    }
    if (unknown == 0 && wanted == 0) return true;
    if (unknown > 1 || (unknown == 1 && wanted >= least)) options[count++] = {cost, option};
  }
  const std::span open(options.data(), count);
  std::ranges::sort(open);
  return std::ranges::any_of(open, [&](const std::pair<int, Word>& option) { return has_value(option.second, value); });
}

}  // namespace backsolve::search
