#include "engines/heaps/heap_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engines/heaps/splits.hpp"
#include "engines/heaps/walker.hpp"
#include "ir/binders.hpp"
#include "ir/lower/lower.hpp"

namespace backsolve::heaps {
namespace {

// Long lists of amounts to take, and long codes, are unrolled.
constexpr std::size_t heap_unroll = 64;
constexpr Int heaps_tried = 64;

ir::Term open_condition(ir::Model& model) {
  ir::Term is_open = model.legal.value;
  for (const ir::Ending& ending : model.endings) {
    const ir::Term ends = substitute(model.terms, ending.condition, model.stuck, ir::zero);
    is_open = model.terms.both(is_open, model.terms.negation(ends));
  }
  return is_open;
}

bool is_shown_to_shrink(HeapRules& shape, ir::Transition transition, Int least_heap) {
  ir::Terms& terms = shape.model.terms;
  const ir::Term heap = terms.variable("n", {least_heap, shape.sizes.high});
  ir::Substitution image(terms);
  image.set(shape.heap, heap);
  rewrite(image, transition);
  return std::all_of(transition.parts.begin(), transition.parts.end(), [&](const ir::Part& part) {
    ir::Facts facts(terms);
    for (const ir::Binder& binder : transition.binders) facts.assume(binder);
    for (const ir::Term condition : {image(shape.is_open), transition.guard, part.when}) facts.assume(condition);
    return facts.refutes(terms.less_equal(heap, part.cells.front()));
  });
}

// Guards that are hard to reason about mostly keep a move from the smallest heaps, so those can be tried instead.
bool shrinks(HeapRules& shape, const ir::Transition& transition, Budget& budget) {
  if (is_shown_to_shrink(shape, transition, shape.sizes.low)) return true;
  const Int last = std::min(shape.sizes.low + heaps_tried, shape.sizes.high);
  if (last < shape.sizes.high && !is_shown_to_shrink(shape, transition, last)) return false;
  MoveWalker walker(shape, transition);
  for (Int heap = shape.sizes.low; heap <= last; ++heap) {
    if (!shape.is_open_at(heap)) continue;
    const auto are_smaller = [heap](std::span<const Int> parts) {
      return std::ranges::all_of(parts, [heap](Int part) { return part < heap; });
    };
    if (!walker.walk_parts(heap, are_smaller, budget)) return false;
  }
  return true;
}

bool add_window(HeapRules& shape, const ir::Transition& transition) {
  ir::Terms& terms = shape.model.terms;
  if (transition.binders.size() != 1 || transition.parts.size() != 1) return false;
  const ir::Binder& binder = transition.binders.front();
  const ir::Term size = transition.parts.front().cells.front();
  const ir::Term guard = terms.both(transition.guard, transition.parts.front().when);
  const Int slope = linear_form(terms, size).coefficient_of(binder.variable);
  if (std::abs(slope) != 1 || guard != transition.guard || depends_on(terms, guard, binder.variable)) return false;
  const ir::Term rest = terms.subtract(size, terms.multiply(binder.variable, terms.constant(slope)));
  if (depends_on(terms, rest, binder.variable)) return false;
  const auto size_at = [&](ir::Term bound) { return slope > 0 ? terms.add(rest, bound) : terms.subtract(rest, bound); };
  const ir::Term low = size_at(slope > 0 ? binder.low : binder.high);
  const ir::Term high = size_at(slope > 0 ? binder.high : binder.low);
  shape.windows.push_back({terms.both(guard, terms.less_equal(binder.low, binder.high)), low, high});
  return true;
}

}  // namespace

bool HeapRules::is_open_at(Int size) const {
  return sizes.contains(size) && evaluate(model.terms, is_open, std::array{size, Int{0}}) != 0;
}

std::variant<HeapRules, engine::Refusal> shape_of(const eval::Instance& instance, Budget& budget) {
  const lang::Rules& rules = *instance.rules;
  if (rules.no_grundy) return engine::Refusal{"the game has no Grundy values: " + rules.no_grundy->reason};
  return moves_of_heap(instance, budget);
}

std::variant<HeapRules, engine::Refusal> moves_of_heap(const eval::Instance& instance, Budget& budget) {
  const lang::Rules& rules = *instance.rules;
  if (instance.domains.size() != 1 || !instance.domains[0].lengths.empty() || !instance.domains[0].choices.empty()) {
    return engine::Refusal{"the position is not one heap"};
  }
  auto lowered = ir::lower(instance, {.paired_divisors = true, .unroll = heap_unroll}, budget);
  if (const auto* unsupported = std::get_if<ir::Unsupported>(&lowered)) return engine::Refusal{unsupported->reason};
  HeapRules shape{std::get<ir::Model>(std::move(lowered))};
  ir::Model& model = shape.model;
  shape.heap = model.cells.front().term;
  shape.sizes = model.terms.range(shape.heap);
  if (shape.sizes.low < 0 || shape.sizes.low >= most_heaps) {
    return engine::Refusal{"the heap does not count from near 0"};
  }
  const std::array tabled{ir::Assumption{shape.heap, {0, most_heaps}}};
  if (may_err(model) || (may_overflow(model) && may_overflow(specialise(model, tabled)))) {
    return engine::Refusal{"the rules may have an error or an overflow"};
  }
  shape.is_open = open_condition(model);
  std::erase_if(model.transitions, [](const ir::Transition& transition) { return transition.guard == ir::zero; });
  for (ir::Transition& transition : model.transitions) {
    if (!transition.splits) transition.parts = {{ir::one, transition.next}};
    if (!shrinks(shape, transition, budget)) {
      return engine::Refusal{fmt::format("move `{}` may not make the heap smaller", rules.moves[transition.move].name)};
    }
    if (!add_window(shape, transition) && !add_split(shape, transition)) shape.steps.push_back(transition);
  }
  return shape;
}

}  // namespace backsolve::heaps
