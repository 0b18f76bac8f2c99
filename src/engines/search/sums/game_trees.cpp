#include "engines/search/sums/game_trees.hpp"

#include <algorithm>
#include <cstring>

namespace backsolve::search {
namespace {

// Taller trees are seldom worth the searches that would simplify them.
constexpr std::size_t tallest_tested_for_zero = 16;
constexpr std::size_t tallest_tested_for_dominance = 8;

constexpr std::size_t options_a_step = 1500;
constexpr std::size_t parts_in_a_key = sizeof(BoardKey::sets) / sizeof(GameTrees::Tree);

std::span<const char> bytes_of(const GameTrees::Sum& sum) {
  return {reinterpret_cast<const char*>(sum.data()), sum.size() * sizeof(GameTrees::Tree)};
}

}  // namespace

// Tree 0 is unused, so that a key can be padded with it.
GameTrees::GameTrees(bool is_misere, Budget& budget)
    : is_misere_(is_misere),
      budget_(budget),
      work_(budget, options_a_step),
      trees_(0, budget, "the parts of sums"),
      long_sums_(0, budget, "the table of positions"),
      nodes_(1),
      memory_(budget, "the parts of sums"),
      table_(budget, pool_) {
  trees_.insert({});
}

void GameTrees::add(Sum& sum, std::u16string_view parts) const {
  for (const Tree part : parts) {
    if (const std::size_t at = is_misere_ ? Sum::npos : sum.find(nodes_[part].negative); at != Sum::npos) {
      sum.erase(at, 1);
    } else {
      sum.insert(std::ranges::upper_bound(sum, part), part);
    }
  }
}

GameTrees::Sum GameTrees::negated(Sum sum) const {
  for (Tree& part : sum) part = nodes_[part].negative;
  std::ranges::sort(sum);
  return sum;
}

std::size_t GameTrees::height_of(std::u16string_view sum) const {
  std::size_t height = 0;
  for (const Tree part : sum) height += nodes_[part].height;
  return height;
}

GameTrees::Tree GameTrees::intern(Options& options) {
  std::vector<Int> text;
  std::size_t height = 0;
  for (std::vector<Sum>& side : options) {
    std::ranges::sort(side);
    text.push_back(std::ssize(side));
    for (const Sum& option : side) {
      text.push_back(std::ssize(option));
      text.insert(text.end(), option.begin(), option.end());
      height = std::max(height, height_of(option) + 1);
    }
  }
  const auto tree = static_cast<Tree>(trees_.insert(text));
  if (tree == nodes_.size()) nodes_.push_back({tree, height, options[1]});
  return tree;
}

// An option is at least as good as another if its player wins their difference going second.
void GameTrees::drop_dominated(std::vector<Sum>& options, Player player) {
  for (std::size_t at = options.size(); at-- > 0;) {
    const Sum negative = negated(options[at]);
    const auto dominates = [&](const Sum& rival) {
      Sum difference = rival;
      add(difference, negative);
      return &rival != &options[at] && !mover_wins(difference, other(player));
    };
    if (std::ranges::any_of(options, dominates)) options.erase(options.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

GameTrees::Sum GameTrees::make(Options options) {
  if (options[0].empty() && options[1].empty()) return {};
  std::size_t height = 0;
  for (std::vector<Sum>& side : options) {
    std::ranges::sort(side);
    side.erase(std::unique(side.begin(), side.end()), side.end());
    for (const Sum& option : side) height = std::max(height, height_of(option) + 1);
  }
  if (!is_misere_ && height <= tallest_tested_for_dominance) {
    drop_dominated(options[0], Player::first);
    drop_dominated(options[1], Player::second);
  }
  Options mirrored;
  for (const std::size_t side : {0, 1}) {
    for (const Sum& option : options[side]) mirrored[side ^ 1].push_back(negated(option));
  }
  const std::size_t known_trees = nodes_.size();
  const Tree tree = intern(options);
  const Tree negative = intern(mirrored);
  nodes_[tree].negative = negative;
  nodes_[negative].negative = tree;
  if (nodes_.size() > known_trees) {
    memory_.resize(memory_.bytes() + 4 * sizeof(Node) + sizeof(Sum) * (options[0].size() + options[1].size()));
  }
  const bool may_be_zero = !is_misere_ && height <= tallest_tested_for_zero;
  return may_be_zero && !left_wins({tree}) && !left_wins({negative}) ? Sum() : Sum{tree};
}

std::optional<BoardKey> GameTrees::key_of(const Sum& sum) const {
  BoardKey key;
  if (sum.size() <= parts_in_a_key) {
    std::memcpy(key.sets.data(), sum.data(), bytes_of(sum).size());
    return key;
  }
  const graph::NodeIndex number = long_sums_.find(bytes_of(sum));
  return number == graph::no_node ? std::nullopt : std::optional(BoardKey{{number, 0}, 1});
}

bool GameTrees::mover_wins(const Sum& sum, Player mover) {
  return left_wins(mover == Player::first ? sum : negated(sum));
}

std::optional<bool> GameTrees::known(const Sum& sum, Player mover) const {
  if (sum.empty()) return is_misere_;
  const std::optional<BoardKey> key = key_of(mover == Player::first ? sum : negated(sum));
  const ValueBounds bounds = key ? table_.find(*key) : ValueBounds{};
  return bounds.decide(1) ? std::optional(bounds.low > 0) : std::nullopt;
}

// With Left to move.
bool GameTrees::left_wins(const Sum& sum) {
  if (const std::optional<bool> wins = known(sum, Player::first)) return *wins;
  const std::uint64_t before = sums_++;
  const bool wins = has_winning_move(sum);
  if (sum.size() > parts_in_a_key && budget_.memory_left() > budget_.memory_limit() / 4 * 3) {
    long_sums_.insert(bytes_of(sum));
  }
  const std::optional<BoardKey> key = key_of(sum);
  const int value = wins ? 1 : -1;
  if (key && table_.add(*key, {value, value}, sums_ - before) && table_.is_crowded_after(1)) table_.grow();
  return wins;
}

// Each child is negated, so that Left is to move there too. Those that leave the least to work out come first.
bool GameTrees::has_winning_move(const Sum& sum) {
  const Sum negative = negated(sum);
  std::vector<std::pair<std::size_t, Sum>> open;
  bool is_stuck = true;
  for (std::size_t at = 0; at < negative.size(); ++at) {
    if (at > 0 && negative[at] == negative[at - 1]) continue;
    const Sum rest = Sum(negative).erase(at, 1);
    for (const Sum& option : nodes_[negative[at]].right_options) {
      is_stuck = false;
      work_.add(1, "positions", sums_);
      Sum child = rest;
      add(child, option);
      const std::optional<bool> is_refuted = known(child, Player::first);
      if (is_refuted == false) return true;
      std::size_t cost = 0;
      for (const Tree part : child) cost += nodes_[part].height * nodes_[part].height;
      if (!is_refuted) open.emplace_back(cost, std::move(child));
    }
  }
  if (is_stuck) return is_misere_;
  std::ranges::sort(open);
  return !std::ranges::all_of(open, [this](const auto& child) { return left_wins(child.second); });
}

}  // namespace backsolve::search
