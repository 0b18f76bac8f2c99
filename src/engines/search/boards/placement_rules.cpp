#include "engines/search/boards/placement_rules.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"

namespace backsolve::search {
namespace {

using CellUse = PlacementRules::CellUse;
using Placement = PlacementRules::Move;

constexpr std::size_t most_tested_states = 4096;

// Leaves each cell the values that the test allows. False unless it then holds for every choice among those.
bool narrow_uses(const ir::Model& model, ir::Term test, std::span<CellUse* const> uses) {
  std::size_t states = 1;
  for (const CellUse* use : uses) {
    if ((states *= use->allowed.size()) > most_tested_states) return false;
  }
  ir::Evaluator evaluator(model.terms, {&test, 1});
  std::vector<Int> variables(model.terms.variables().size());
  std::set<std::pair<std::size_t, Int>> seen;
  std::size_t passing = 0;
  for (std::size_t state = 0; state < states; ++state) {
    std::size_t digits = state;
    for (const CellUse* use : uses) {
      variables[use->cell] = use->allowed[digits % use->allowed.size()];
      digits /= use->allowed.size();
    }
    evaluator.run(variables);
    if (evaluator[0] == 0) continue;
    ++passing;
    for (const CellUse* use : uses) seen.emplace(use->cell, variables[use->cell]);
  }
  states = 1;
  for (CellUse* const use : uses) {
    std::erase_if(use->allowed, [&](Int value) { return !seen.contains({use->cell, value}); });
    states *= use->allowed.size();
  }
  return states == passing;
}

// Nothing unless the guard comes to a test of each cell by itself, and the move writes constants.
std::optional<std::vector<CellUse>> uses_of(ir::Model& model, const ir::Transition& transition) {
  std::map<std::size_t, CellUse> uses;
  const auto use_of = [&](std::size_t cell) -> CellUse& {
    return uses.try_emplace(cell, CellUse{cell, values_of(model.terms.variables()[cell])}).first->second;
  };
  std::multimap<std::size_t, ir::Term> tests;  // by the cells that they read, since `a == b` needs `b == 0` first
  for (const ir::Term literal : literals_of(model.terms, transition.guard)) {
    tests.emplace(cells_read_by(model, {&literal, 1}).size(), literal);
  }
  for (const auto& [count, test] : tests) {
    std::vector<CellUse*> read;
    for (const std::size_t cell : cells_read_by(model, {&test, 1})) read.push_back(&use_of(cell));
    if (!narrow_uses(model, test, read)) return std::nullopt;
  }
  for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
    if (transition.next[cell] == model.cells[cell].term) continue;
    if (!(use_of(cell).written = model.terms.constant_of(transition.next[cell]))) return std::nullopt;
  }
  std::vector<CellUse> list;
  for (auto& [cell, use] : uses) list.push_back(std::move(use));
  return list;
}

std::optional<std::vector<Placement>> placements_of(ir::Model& model) {
  std::set<std::vector<CellUse>> all;
  for (const ir::Transition& transition : model.transitions) {
    if (!transition.faults.none()) return std::nullopt;
    if (transition.guard == ir::zero) continue;
    std::optional<std::vector<CellUse>> uses = uses_of(model, transition);
    if (!uses) return std::nullopt;
    all.insert(std::move(*uses));
    if (all.size() > most_members) return std::nullopt;
  }
  std::vector<Placement> moves;
  for (const std::vector<CellUse>& uses : all) moves.push_back({uses});
  return moves;
}

enum class Effect : std::uint8_t { none, kills, may_enable };

Effect effect_on(const Placement& move, const Placement& target) {
  Effect effect = Effect::none;
  for (const CellUse& use : move.uses) {
    const auto needed = std::ranges::lower_bound(target.uses, use.cell, {}, &CellUse::cell);
    if (!use.written || needed == target.uses.end() || needed->cell != use.cell) continue;
    if (!std::ranges::binary_search(needed->allowed, *use.written)) return Effect::kills;
    if (!std::ranges::includes(needed->allowed, use.allowed)) effect = Effect::may_enable;
  }
  return effect;
}

// False if a move can be made twice, or can make another possible.
bool find_kills(PlacementRules& rules) {
  for (const std::size_t player : {0, 1}) {
    for (std::size_t index = 0; index < rules.moves[player].size(); ++index) {
      Placement& move = rules.moves[player][index];
      for (const std::size_t victim : {0, 1}) {
        for (std::size_t target = 0; target < rules.moves[victim].size(); ++target) {
          const Effect effect = effect_on(move, rules.moves[victim][target]);
          if (effect == Effect::may_enable) return false;
          if (effect == Effect::none) continue;
          move.kills[victim] |= only(target);
          rules.moves[victim][target].killers[player] |= only(index);
        }
      }
      if ((move.kills[player] & only(index)) == 0) return false;
    }
  }
  return true;
}

// A square is a cell whose writers all rule each other out.
void find_squares(PlacementRules& rules) {
  std::map<std::size_t, std::array<Word, 2>> writers;
  for (const std::size_t player : {0, 1}) {
    for (std::size_t index = 0; index < rules.moves[player].size(); ++index) {
      for (const CellUse& use : rules.moves[player][index].uses) {
        if (use.written) writers[use.cell][player] |= only(index);
      }
    }
  }
  Word square = 1;  // 0 once all 64 are in use
  for (const auto& [cell, sets] : writers) {
    std::vector<Placement*> moves;
    for (const std::size_t player : {0, 1}) {
      for (Word left = sets[player]; left != 0; left = without_least(left)) {
        moves.push_back(&rules.moves[player][least_of(left)]);
      }
    }
    const auto kills_all = [&all = sets](const Placement* move) {
      return (all[0] & ~move->kills[0]) == 0 && (all[1] & ~move->kills[1]) == 0;
    };
    if (!std::ranges::all_of(moves, kills_all)) continue;
    for (Placement* const move : moves) move->squares |= square;
    square <<= 1;
  }
}

// Nothing unless the image of each move is a move.
std::optional<SetMap> map_of_moves(std::span<const Placement> moves, const CellPermutation& permutation) {
  std::vector<Word> images;
  for (const Placement& move : moves) {
    std::vector<CellUse> uses = move.uses;
    for (CellUse& use : uses) use.cell = permutation[use.cell];
    std::ranges::sort(uses);
    const auto image = std::ranges::find(moves, uses, &Placement::uses);
    if (image == moves.end()) return std::nullopt;
    images.push_back(only(static_cast<std::size_t>(image - moves.begin())));
  }
  return SetMap(images);
}

}  // namespace

std::array<Word, 2> PlacementRules::moves_at(std::span<const Int> variables) const {
  const auto is_met = [&](const CellUse& use) { return std::ranges::binary_search(use.allowed, variables[use.cell]); };
  std::array<Word, 2> offered{};
  for (const std::size_t player : {0, 1}) {
    for (std::size_t index = 0; index < moves[player].size(); ++index) {
      if (std::ranges::all_of(moves[player][index].uses, is_met)) offered[player] |= only(index);
    }
  }
  return offered;
}

std::optional<PlacementRules> placement_rules_of(TurnModels& models, std::span<const CellPermutation> permutations) {
  const std::optional<Convention> convention = convention_of(models);
  if (!convention) return std::nullopt;
  PlacementRules rules{.is_misere = convention == Convention::misere};
  for (const std::size_t player : {0, 1}) {
    std::optional<std::vector<Placement>> moves = placements_of(models[player]);
    if (!moves) return std::nullopt;
    rules.moves[player] = std::move(*moves);
  }
  if (!find_kills(rules)) return std::nullopt;
  find_squares(rules);
  rules.is_impartial = std::ranges::equal(rules.moves[0], rules.moves[1], {}, &Placement::uses, &Placement::uses);
  for (const CellPermutation& permutation : permutations) {
    std::optional<SetMap> first = map_of_moves(rules.moves[0], permutation);
    std::optional<SetMap> second = map_of_moves(rules.moves[1], permutation);
    if (first && second) rules.symmetries.push_back({std::move(*first), std::move(*second)});
  }
  return rules;
}

}  // namespace backsolve::search
