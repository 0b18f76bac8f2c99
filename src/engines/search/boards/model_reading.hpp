// What the recognisers of board games read from a model.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/evaluator.hpp"
#include "ir/model.hpp"

namespace backsolve::search {

using TurnModels = std::array<ir::Model, 2>;  // by the player to move

// Nothing unless the model is small, its cells have few values, every position is legal, the players alternate, and
// each move is unrolled.
std::optional<TurnModels> alternating_models(const ir::Model& model);

// Ascending. A cell of such a model has at most 64.
std::vector<Int> values_of(const ir::Variable& variable);

std::vector<std::size_t> cells_read_by(const ir::Model& model, std::span<const ir::Term> terms);

// The ending's condition where the mover is stuck, or is not.
ir::Term condition_if(ir::Model& model, const ir::Ending& ending, bool is_stuck);

// 1, 0 or -1 as the first player wins, draws or loses. Nothing if that depends on the position.
std::optional<int> fixed_result(const ir::Model& model, const ir::Ending& ending);

// Nothing unless play ends just where the mover is stuck, who then always loses or always wins.
enum class Convention : std::uint8_t { normal, misere };
std::optional<Convention> convention_of(TurnModels& models);

enum class MoveResult : std::uint8_t { made, barred, fault };

// A move, ready to be run on the cells. It leaves the `ignored` ones alone.
class RunnableMove {
 public:
  RunnableMove(const ir::Model& model, const ir::Transition& of, std::size_t by,
               std::span<const std::size_t> ignored = {});

  MoveResult play(std::span<Int> variables);

  const ir::Transition* transition;
  std::size_t player;
  std::vector<std::size_t> touched;  // ascending: the cells that it reads or writes

 private:
  std::vector<std::size_t> written_;
  ir::Evaluator evaluator_;  // its two faults, its guard, and then the written cells
};

// Where each cell goes, for some of the products of the symmetry maps that only move cells. The identity is left out.
using CellPermutation = std::vector<std::size_t>;
std::vector<CellPermutation> cell_permutations(const ir::Model& model);

}  // namespace backsolve::search
