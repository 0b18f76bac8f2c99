#include "formula/learn/check/start_labeller.hpp"

#include <algorithm>
#include <array>

#include "engines/graph/graph.hpp"
#include "symmetry/symmetry.hpp"

namespace backsolve::formula {
namespace {

constexpr std::array<Int, 21> length_steps{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 24, 28, 32, 40, 50, 64};
constexpr std::array<Int, 18> magnitude_steps{1,  2,  3,  4,   6,   8,   12,   16,     24,
                                              32, 48, 64, 128, 256, 512, 1024, 30'000, 1'000'000};
constexpr int most_idle_draws = 40;
constexpr std::size_t most_engines = 64;
constexpr Int largest_faultless = 256;  // beyond this, a fault in the rules is taken for an overflow

std::vector<Start> smallest_first(std::vector<Start> starts) {
  std::sort(starts.begin(), starts.end(), is_smaller);
  return starts;
}

}  // namespace

StartLabeller::StartLabeller(const Context& context, const Scope& scope)
    : context_(context), scope_(scope), sampler_(context, scope) {}

std::vector<Start> StartLabeller::smallest_few() {
  std::vector<Start> found;
  explore({{4, 8}, 40, {20}, {400}}, found);
  return smallest_first(std::move(found));
}

std::vector<Start> StartLabeller::near() {
  std::vector<Start> found;
  const bool has_lists = !free_lists(*context_.rules, scope_).empty();
  const std::size_t each = sampler_.has_lengths() ? 32 : 200;
  explore({has_lists ? Size{12, 48} : Size{32, 128}, each, {80}, {6000}}, found);
  return smallest_first(std::move(found));
}

std::vector<Start> StartLabeller::far() {
  const Size largest{length_steps.back(), magnitude_steps.back()};
  std::vector<Start> found;
  explore({largest, sampler_.has_lengths() ? 8U : 100U, {300}, {12'000}}, found);
  explore({largest, 6, {3000}, {9000}, true}, found);
  return smallest_first(std::move(found));
}

// A size is tried only if the next smaller ones, in length and in magnitude, could be afforded.
void StartLabeller::explore(const Effort& effort, std::vector<Start>& found) {
  tried_.clear();
  const std::size_t lengths = sampler_.has_lengths() ? length_steps.size() : 1;
  std::set<std::pair<std::size_t, std::size_t>> passed;
  within_effort(context_.budget, effort.total, [&] {
    for (std::size_t diagonal = 0; diagonal < lengths + magnitude_steps.size(); ++diagonal) {
      for (std::size_t row = 0; row < lengths && row <= diagonal; ++row) {
        const std::size_t column = diagonal - row;
        if (column >= magnitude_steps.size()) continue;
        const Size size{length_steps[row], magnitude_steps[column]};
        if (size.length > effort.largest.length || size.magnitude > effort.largest.magnitude) continue;
        if ((row > 0 && !passed.contains({row - 1, column})) || (column > 0 && !passed.contains({row, column - 1}))) {
          continue;
        }
        const bool is_skipped = effort.only_new_sizes && afforded_.contains({size.length, size.magnitude});
        if (!is_skipped && !explore_size(row == 0 ? 0 : length_steps[row - 1] + 1, size, effort, found)) continue;
        passed.insert({row, column});
        afforded_.insert({size.length, size.magnitude});
        context_.budget.report("sample positions", labelled_.size());
      }
    }
  });
}

bool StartLabeller::explore_size(Int shortest, Size size, const Effort& effort, std::vector<Start>& found) {
  const std::size_t before = found.size();
  try {
    const bool is_done = within_effort(context_.budget, effort.checks, [&] {
      for (int idle = 0; idle < most_idle_draws && found.size() < before + effort.starts; ++idle) {
        if (!take(sampler_.draw(shortest, size), found)) continue;
        idle = 0;
        take(after_best_move(found.back()), found);
      }
    });
    return is_done || found.size() > before + 2;
  } catch (const Error& error) {
    engines_.clear();
    if (error.fault != Fault::rules || size.magnitude <= largest_faultless) throw;
    return false;
  }
}

bool StartLabeller::take(std::optional<Start> start, std::vector<Start>& found) {
  if (!start) return false;
  Key key{start->given.values, start->given.turn};
  if (labelled_.contains(key) || !tried_.insert(key).second) return false;
  solve(*start);
  labelled_.insert(std::move(key));
  found.push_back(std::move(*start));
  return true;
}

bool StartLabeller::label(Start& start) {
  return within_effort(context_.budget, {3000}, [&] { solve(start); });
}

StartLabeller::Added StartLabeller::add(Start start, Slice::Checks effort, std::vector<Start>& found) {
  Key key{start.given.values, start.given.turn};
  if (labelled_.contains(key)) return Added::before;
  if (const auto it = wasted_.find(key); it != wasted_.end() && it->second >= effort.count) return Added::too_costly;
  try {
    if (!within_effort(context_.budget, effort, [&] { solve(start); })) {
      wasted_[key] = effort.count;
      too_costly_.push_back(std::move(start));
      return Added::too_costly;
    }
  } catch (const Error& error) {
    engines_.clear();
    if (error.fault != Fault::rules) throw;
    return Added::unplayable;
  }
  labelled_.insert(std::move(key));
  found.push_back(std::move(start));
  return Added::now;
}

// Lost positions are often rare, and one lies behind each winning move.
std::optional<Start> StartLabeller::after_best_move(const Start& start) {
  eval::Interpreter interpreter(start.instance, context_.budget);
  if (interpreter.ending(start.position)) return std::nullopt;
  if (start.label.winner != win_for(interpreter.mover(start.position))) return std::nullopt;
  engine::Engine& engine = engine_for(start);
  std::optional<eval::Position> next;
  interpreter.for_each_move(start.position, [&](const eval::Successor& successor) {
    const std::optional<Label> label = successor.splits ? std::nullopt : engine.known(successor.position);
    if (label && label->winner == start.label.winner) next = successor.position;
    return !next;
  });
  return next ? sampler_.start_like(start, *next) : std::nullopt;
}

void StartLabeller::solve(Start& start) { start.label = engine_for(start).label({&start.position, 1}).front(); }

engine::Engine& StartLabeller::engine_for(const Start& start) {
  if (engines_.size() >= most_engines && !engines_.contains(start.instance->fixed)) engines_.clear();
  std::unique_ptr<engine::Engine>& engine = engines_[start.instance->fixed];
  if (!engine) {
    const engine::Job job{.instance = start.instance,
                          .quantity = context_.rules->scored ? Quantity::score : scope_.quantity,
                          .purpose = engine::Purpose::many,
                          .maps = symmetry::evident_maps(*context_.rules),
                          .budget = &context_.budget};
    engine = std::get<engine::Plan>(graph::offer(job)).start();
  }
  return *engine;
}

}  // namespace backsolve::formula
