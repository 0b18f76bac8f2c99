#include "engines/misere/misere.hpp"

#include <fmt/core.h>

#include "base/effort.hpp"
#include "engines/heaps/winning.hpp"
#include "engines/misere/presentation.hpp"
#include "engines/misere/sum_search.hpp"

namespace backsolve::misere {
namespace {

constexpr std::int64_t first_turn = 100;  // steps
constexpr Int largest_searched_split = 1000;

Int heap_in(const eval::Position& position) { return position.state.front().number(); }

Int largest_of(std::span<const eval::Position> parts) {
  Int largest = 0;
  for (const eval::Position& part : parts) largest = std::max(largest, heap_in(part));
  return largest;
}

}  // namespace

Engine::Engine(std::shared_ptr<const eval::Instance> instance, bool may_use_quotient, Budget& budget)
    : instance_(std::move(instance)), budget_(budget), search_(std::make_unique<SumSearch>(instance_, budget)) {
  if (!may_use_quotient) return;
  auto shape = heaps::moves_of_heap(*instance_, budget);
  if (auto* rules = std::get_if<heaps::HeapRules>(&shape)) {
    quotient_ = std::make_unique<HeapQuotient>(std::move(*rules), budget);
  }
}

Engine::~Engine() = default;

bool Engine::is_covered(std::span<const eval::Position> parts) const {
  return quotient_ && quotient_->covers(largest_of(parts));
}

bool Engine::is_won_by_quotient(std::span<const eval::Position> parts) {
  while (!is_covered(parts)) quotient_->add_heap();
  has_used_period_ |= largest_of(parts) >= quotient_->size();
  Element sum = quotient_->identity();
  for (const eval::Position& part : parts) sum = quotient_->times(sum, heap_in(part));
  return !quotient_->is_p_position(sum);
}

// The quotient may be infinite, and the sums too many, so the two take turns that grow.
bool Engine::is_won(std::span<const eval::Position> parts) {
  if (!quotient_) return search_->is_won(parts);
  const bool is_vast = !quotient_->shape().splits.empty() && largest_of(parts) > largest_searched_split;
  if (is_vast || is_covered(parts)) return is_won_by_quotient(parts);
  for (std::int64_t effort = first_turn;; effort += effort / 2) {
    const bool searches = search_lead_ < 0;
    const std::int64_t began = budget_.steps_spent();
    bool result = false;
    const SliceEnd end = work_in_slice(budget_, Slice::Checks{effort},
                                       [&] { result = searches ? search_->is_won(parts) : is_won_by_quotient(parts); });
    search_lead_ += (budget_.steps_spent() - began) * (searches ? 1 : -1);
    if (end.is_done) return result;
    if (end.limit && searches) {
      search_ = std::make_unique<SumSearch>(instance_, budget_);
      return is_won_by_quotient(parts);
    }
    if (end.limit) {
      quotient_.reset();
      return search_->is_won(parts);
    }
    budget_.check();
  }
}

std::optional<std::vector<eval::Successor>> Engine::moves_in(std::span<const eval::Position> parts, std::size_t part,
                                                             bool only_winning, std::size_t most) {
  if (!quotient_ || !quotient_->period() || heap_in(parts[part]) < quotient_->size() ||
      !heaps::has_ascending_arguments(quotient_->shape())) {
    return std::nullopt;
  }
  std::vector<eval::Successor> moves;
  if (!quotient_->shape().is_open_at(heap_in(parts[part]))) return moves;
  Element rest = quotient_->identity();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i != part) rest = quotient_->times(rest, heap_in(parts[i]));
  }
  std::map<Element, bool> known;
  const auto is_wanted = [&](std::span<const Int> left) {
    Element sum = rest;
    for (const Int heap : left) sum = quotient_->times(sum, heap);
    if (!known.contains(sum)) known[sum] = !only_winning || quotient_->is_p_position(sum);
    return known[sum];
  };
  heaps::HeapMoveFinder finder(quotient_->shape(), quotient_->period(), budget_);
  eval::Interpreter interpreter(instance_, budget_);
  for (std::size_t move = 0; move < instance_->rules->moves.size() && moves.size() < most; ++move) {
    for (const heaps::Arguments& arguments : finder.find(heap_in(parts[part]), move, is_wanted, most - moves.size())) {
      moves.push_back(interpreter.try_move(parts[part], move, {arguments.begin(), arguments.end()}).value());
    }
  }
  return moves;
}

bool may_have_period(const eval::Instance& instance, Budget& budget) {
  auto shape = heaps::moves_of_heap(instance, budget);
  return shape.index() == 0 && heaps::theorem_for(std::get<0>(shape));
}

Quotient find_quotient(const eval::Instance& instance, std::optional<Int> last_heap, Slice::Checks effort,
                       Budget& budget) {
  auto shape = heaps::moves_of_heap(instance, budget);
  if (const auto* refusal = std::get_if<engine::Refusal>(&shape)) {
    throw Error(Fault::usage, "a quotient needs a game of heaps, but " + refusal->reason,
                "make the state one natural number, which every move lowers or splits with `part`");
  }
  HeapQuotient quotient(std::get<heaps::HeapRules>(std::move(shape)), budget);
  const Int largest = quotient.shape().sizes.high;
  const Int last = std::min(last_heap.value_or(largest), largest);
  Quotient result = presentation_of(quotient, budget);
  const SliceEnd end = work_in_slice(budget, effort, [&] {
    while (!quotient.covers(last)) {
      quotient.add_heap();
      result = presentation_of(quotient, budget);
    }
  });
  result.method = {EngineKind::misere, !end.is_done ? Status::unknown : result.period ? Status::proved : Status::exact};
  if (end.is_done) return result;
  result.obstacle = end.limit ? end.limit->message : fmt::format("about {:g} s of work ran out", seconds_in(effort));
  if (!quotient.may_repeat()) result.obstacle += "; no theorem would prove a period for these moves";
  return result;
}

}  // namespace backsolve::misere
