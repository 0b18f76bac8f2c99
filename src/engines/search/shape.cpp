#include "engines/search/shape.hpp"

#include <algorithm>

#include "base/effort.hpp"
#include "engines/search/boards/board_solver.hpp"
#include "engines/search/job_needs.hpp"
#include "ir/lower/lower.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t most_unrolled_terms = 1'000'000;
constexpr double most_local_cases = 256;
constexpr std::size_t most_changed_items = 4;

const eval::Position& start_of(const engine::Job& job) { return job.box ? job.box->corner : job.starts.front(); }

// So that spelling out the cases of each move is quick.
bool touch_few_cells(const TurnModels& models) {
  return std::ranges::all_of(models, [](const ir::Model& model) {
    return std::ranges::all_of(model.transitions, [&](const ir::Transition& move) {
      double cases = 1;
      for (const std::size_t cell : RunnableMove(model, move, 0).touched)
        cases *= static_cast<double>(values_of(model.terms.variables()[cell]).size());
      return cases <= most_local_cases;
    });
  });
}

std::size_t changed_items(const Value& before, const Value& after) {
  if (!before.is_list()) return std::size_t{before != after};
  if (before.size() != after.size()) return most_changed_items + 1;
  std::size_t count = 0;
  for (std::size_t at = 0; at < before.size(); ++at) count += changed_items(before.at(at), after.at(at));
  return count;
}

// Whether the first move, again and again, changes a few items and soon ends the game.
bool fills_a_board(const engine::Job& job) {
  eval::Interpreter interpreter(job.instance, *job.budget);
  eval::Position position = start_of(job);
  for (std::size_t ply = 0; !interpreter.ending(position); ++ply) {
    eval::Position next;
    interpreter.for_each_move(position, [&next](const eval::Successor& move) {
      next = move.position;
      return false;
    });
    std::size_t changed = 0;
    for (std::size_t at = 0; at < next.state.size(); ++at) changed += changed_items(position.state[at], next.state[at]);
    if (ply == most_members || changed > most_changed_items || next.turn == position.turn) return false;
    position = std::move(next);
  }
  return true;
}

}  // namespace

GameShape shape_of(const engine::Job& job, std::shared_ptr<const ir::Model> model) {
  std::optional<TurnModels> models = may_stop_early(job) ? alternating_models(*model) : std::nullopt;
  if (!models) return {};
  GameShape shape{model, board_game_of(*model, *models, job.instance, start_of(job), job.quantity, *job.budget)};
  const std::optional<Convention> convention = convention_of(*models);
  if (shape.boards || job.quantity != Quantity::outcome || !convention || !touch_few_cells(*models)) return shape;
  if (std::optional<LocalMoves> local = LocalMoves::of(*model, *job.budget)) {
    shape.local_moves = std::make_shared<const LocalMoves>(std::move(*local));
    shape.is_misere = convention == Convention::misere;
  }
  return shape;
}

GameShape shape_of_long_rules(const engine::Job& job) {
  const lang::Rules& rules = *job.instance->rules;
  if (!may_stop_early(job) || rules.mover || rules.scored || rules.has_parts || rules.endings.size() < 2) return {};
  bool is_likely = false;
  try {
    within_effort(*job.budget, steps_in(0.2), [&] { is_likely = fills_a_board(job); });
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
  }
  if (!is_likely) return {};
  const bool wants_maps = options_for(job).maps != eval::Maps::none;
  auto lowered = ir::lower(
      *job.instance, {.like = start_of(job), .symmetries = wants_maps, .max_terms = most_unrolled_terms}, *job.budget);
  ir::Model* const model = std::get_if<ir::Model>(&lowered);
  return model != nullptr ? shape_of(job, std::make_shared<const ir::Model>(std::move(*model))) : GameShape{};
}

}  // namespace backsolve::search
