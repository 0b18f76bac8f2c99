#include "engines/search/boards/model_reading.hpp"

#include <algorithm>
#include <numeric>

#include "engines/search/boards/bit_sets.hpp"
#include "ir/algebra.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t most_board_terms = 1'000'000;
constexpr std::size_t most_board_cells = 256;
constexpr std::size_t most_transitions = 512;
constexpr std::size_t most_permutations = 48;

bool has_few_values(const ir::Variable& variable) {
  if (!variable.choices.empty()) return variable.choices.size() <= most_members;
  return Wide{variable.range.high} - variable.range.low < Wide{most_members};
}

bool alternates(const ir::Model& model, Int turn) {
  const auto is_plain = [&](const ir::Transition& move) {
    return move.binders.empty() && (move.guard == ir::zero || model.terms.constant_of(move.next_turn) == 1 - turn);
  };
  const auto is_safe = [](const ir::Ending& ending) { return ending.faults.none(); };
  return model.legal.value == ir::one && model.legal.faults.none() && std::ranges::all_of(model.endings, is_safe) &&
         std::ranges::all_of(model.transitions, is_plain);
}

std::optional<CellPermutation> permutation_of(const ir::Model& model, const ir::Map& map) {
  if (map.when != ir::one || map.next_turn != model.turn) return std::nullopt;
  const std::size_t cells = model.cells.size();
  CellPermutation targets(cells, cells);
  for (std::size_t target = 0; target < cells; ++target) {
    if (model.terms[map.next[target]].op != ir::Op::variable) return std::nullopt;
    const std::size_t source = model.terms.variable_index(map.next[target]);
    if (source >= cells || targets[source] != cells) return std::nullopt;
    targets[source] = target;
  }
  return targets;
}

// For the first player. Nothing if the game can end while there is a move.
std::optional<int> result_when_stuck(ir::Model& model) {
  std::optional<int> result;
  for (const ir::Ending& ending : model.endings) {
    if (condition_if(model, ending, false) != ir::zero) return std::nullopt;
    const ir::Term condition = condition_if(model, ending, true);
    if (result || condition == ir::zero) continue;
    if (condition != ir::one || !(result = fixed_result(model, ending))) return std::nullopt;
  }
  return result;
}

}  // namespace

std::optional<TurnModels> alternating_models(const ir::Model& model) {
  const lang::Rules& rules = *model.rules;
  if (rules.mover || rules.scored || rules.has_parts || model.terms.size() > most_board_terms ||
      model.cells.size() > most_board_cells || model.transitions.size() > most_transitions) {
    return std::nullopt;
  }
  if (!std::ranges::all_of(std::span(model.terms.variables()).first(model.cells.size()), has_few_values)) {
    return std::nullopt;
  }
  TurnModels models;
  for (const Int turn : {0, 1}) {
    const ir::Assumption assumption{model.turn, {turn, turn}};
    ir::Model& own = models[static_cast<std::size_t>(turn)] = ir::specialise(model, {&assumption, 1});
    if (!alternates(own, turn)) return std::nullopt;
  }
  return models;
}

std::vector<Int> values_of(const ir::Variable& variable) {
  std::vector<Int> values = variable.choices;
  for (Int step = 0; variable.choices.empty() && step <= variable.range.high - variable.range.low; ++step) {
    values.push_back(variable.range.low + step);
  }
  return values;
}

std::vector<std::size_t> cells_read_by(const ir::Model& model, std::span<const ir::Term> terms) {
  std::vector<std::size_t> cells;
  for (const ir::Term variable : ir::variables_in(model.terms, terms)) {
    const std::size_t index = model.terms.variable_index(variable);
    if (index < model.cells.size()) cells.push_back(index);
  }
  return cells;
}

ir::Term condition_if(ir::Model& model, const ir::Ending& ending, bool is_stuck) {
  if (!ending.reads_stuck) return ending.condition;
  return ir::substitute(model.terms, ending.condition, model.stuck, is_stuck ? ir::one : ir::zero);
}

std::optional<int> fixed_result(const ir::Model& model, const ir::Ending& ending) {
  if (ending.verdict == lang::Verdict::draw) return 0;
  if (ending.value != ir::zero && ending.value != ir::one) return std::nullopt;
  return model.terms.constant_of(ending.value) == 0 ? 1 : -1;
}

std::optional<Convention> convention_of(TurnModels& models) {
  const int first_stuck = result_when_stuck(models[0]).value_or(0);
  if (first_stuck == 0 || result_when_stuck(models[1]) != -first_stuck) return std::nullopt;
  return first_stuck > 0 ? Convention::misere : Convention::normal;
}

RunnableMove::RunnableMove(const ir::Model& model, const ir::Transition& of, std::size_t by,
                           std::span<const std::size_t> ignored)
    : transition(&of), player(by) {
  std::vector<ir::Term> roots{of.faults.error, of.faults.overflow, of.guard};
  for (std::size_t cell = 0; cell < of.next.size(); ++cell) {
    if (of.next[cell] == model.cells[cell].term || std::ranges::count(ignored, cell) > 0) continue;
    written_.push_back(cell);
    roots.push_back(of.next[cell]);
  }
  std::ranges::set_union(cells_read_by(model, roots), written_, std::back_inserter(touched));
  evaluator_ = ir::Evaluator(model.terms, roots);
}

MoveResult RunnableMove::play(std::span<Int> variables) {
  evaluator_.run(variables);
  if (evaluator_[0] != 0 || evaluator_[1] != 0) return MoveResult::fault;
  if (evaluator_[2] == 0) return MoveResult::barred;
  for (std::size_t at = 0; at < written_.size(); ++at) variables[written_[at]] = evaluator_[3 + at];
  return MoveResult::made;
}

std::vector<CellPermutation> cell_permutations(const ir::Model& model) {
  if (!model.maps) return {};
  std::vector<CellPermutation> generators;
  for (const ir::Map& map : *model.maps) {
    if (std::optional<CellPermutation> generator = permutation_of(model, map)) generators.push_back(*generator);
  }
  std::vector<CellPermutation> found{CellPermutation(model.cells.size())};
  std::iota(found[0].begin(), found[0].end(), std::size_t{0});
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const CellPermutation& generator : generators) {
      CellPermutation product = found[at];
      for (std::size_t& cell : product) cell = generator[cell];
      if (found.size() < most_permutations && std::ranges::count(found, product) == 0) found.push_back(product);
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace backsolve::search
