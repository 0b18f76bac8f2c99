#include "engines/heaps/theorem.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "ir/facts.hpp"

namespace backsolve::heaps {
namespace {

using ir::Op;
using ir::Term;

constexpr Int largest_threshold = 1 << 24;
constexpr Int largest_modulus = 1 << 24;

// Reads the rules for heaps from a threshold on.
class Tail {
 public:
  Tail(HeapRules& shape, Int threshold)
      : theorem{.threshold = threshold},
        terms_(shape.model.terms),
        heap_(terms_.variable("n", {threshold, shape.sizes.high})),
        image_(terms_) {
    image_.set(shape.heap, heap_);
  }

  // Whether a term depends on the heap only through its remainder. Grows the modulus to make that so.
  bool repeats(Term term) { return is_periodic(image_(term)); }

  // Whether the size of a part is one that repeats, or the heap less such a number.
  bool follows(Term size) {
    if (repeats(size)) return true;
    const Term taken = terms_.subtract(heap_, image_(size));
    theorem.reach = std::max(theorem.reach, terms_.range(taken).high);
    return theorem.reach <= largest_threshold && is_periodic(taken);
  }

  bool admits(const ir::Transition& step) {
    if (is_never(step.guard)) return true;
    for (const ir::Binder& binder : step.binders) {
      if (!repeats(binder.low) || !repeats(binder.high)) return false;
    }
    return repeats(step.guard) && std::all_of(step.parts.begin(), step.parts.end(), [this](const ir::Part& part) {
             return is_never(part.when) || (repeats(part.when) && follows(part.cells.front()));
           });
  }

  // Both ends must be fixed, or both move with the heap.
  bool admits(const RangeMove& window) {
    if (is_never(window.guard)) return true;
    return repeats(window.guard) && repeats(window.low) == repeats(window.high) && follows(window.low) &&
           follows(window.high);
  }

  bool admits(const Split& split) {
    if (is_never(split.guard)) return true;
    theorem.reach = std::max(theorem.reach, split.taken);
    theorem.least_part = std::max(theorem.least_part.value_or(0), split.least);
    theorem.unequal = theorem.unequal || split.unequal;
    return repeats(split.guard);
  }

  PeriodTheorem theorem;

 private:
  // A term drifts if it is a multiple of the heap plus a term that repeats.
  enum class Kind : std::uint8_t { repeats, drifts, other };

  bool is_never(Term condition) { return ir::Facts(terms_).refutes(image_(condition)); }

  bool is_periodic(Term root) {
    for (const Term term : reachable(terms_, {&root, 1})) {
      if (!kinds_.contains(term)) kinds_.emplace(term, term == heap_ ? Kind::drifts : kind_of(terms_[term]));
    }
    return kinds_.at(root) == Kind::repeats;
  }

  Kind kind_of(const ir::Node& node) {
    const auto reads = [&](Kind kind) {
      return std::ranges::any_of(node.inputs(), [&](Term operand) { return kinds_.at(operand) == kind; });
    };
    if (reads(Kind::other)) return Kind::other;
    if (!reads(Kind::drifts)) return Kind::repeats;
    if (node.op == Op::add || node.op == Op::subtract) return Kind::drifts;
    const Int constant = node.arity == 2 ? terms_.constant_of(node.operands[1]).value_or(0) : 0;
    if (node.op == Op::multiply && constant != 0) return Kind::drifts;
    if (constant <= 0 || constant > largest_modulus || (node.op != Op::modulo && node.op != Op::bit_and)) {
      return Kind::other;
    }
    const auto mask_period = static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(constant) + 1));
    const Int modulus = std::lcm(theorem.modulus, node.op == Op::modulo ? constant : mask_period);
    if (modulus > largest_modulus) return Kind::other;
    theorem.modulus = modulus;
    return Kind::repeats;
  }

  ir::Terms& terms_;
  Term heap_;
  ir::Substitution image_;
  std::unordered_map<Term, Kind> kinds_;
};

// With `unequal`, a pair whose heaps differ by P gives up P from the smaller one, which needs another period.
Int proof_length(const PeriodTheorem& theorem, Int preperiod, Int period) {
  const Int shift = theorem.modulus == 1 ? period : std::lcm(period, theorem.modulus);
  Int length = preperiod + shift + theorem.reach;
  if (theorem.least_part) {
    length = 2 * std::max(preperiod, *theorem.least_part) + (theorem.unequal ? 3 : 2) * shift + theorem.reach;
  }
  return std::max(length, theorem.threshold + shift);
}

}  // namespace

std::optional<PeriodTheorem> theorem_for(HeapRules& shape) {
  for (Int margin = 4; margin <= largest_threshold && shape.sizes.low + margin < shape.sizes.high; margin *= 4) {
    Tail tail(shape, shape.sizes.low + margin);
    const auto admits = [&tail](const auto& moves) {
      return std::all_of(moves.begin(), moves.end(), [&tail](const auto& move) { return tail.admits(move); });
    };
    if (tail.repeats(shape.is_open) && admits(shape.windows) && admits(shape.splits) && admits(shape.steps)) {
      return tail.theorem;
    }
  }
  return std::nullopt;
}

// The Z algorithm on the values reversed: matches[p] counts the last values that equal those p before them.
GrundyPeriod best_repetition(const PeriodTheorem& theorem, std::span<const Grundy> values) {
  const std::size_t size = values.size();
  const auto back = values.rbegin();
  std::vector<std::uint32_t> matches(size);
  GrundyPeriod best{0, 1, ir::greatest_int};
  for (std::size_t p = 1, begin = 0, end = 0; p < size; ++p) {
    std::size_t match = p < end ? std::min<std::size_t>(end - p, matches[p - begin]) : 0;
    const auto at = [&back](std::size_t place) { return back[static_cast<std::ptrdiff_t>(place)]; };
    while (p + match < size && at(match) == at(p + match)) ++match;
    matches[p] = static_cast<std::uint32_t>(match);
    if (p + match <= end) continue;
    begin = p;
    end = p + match;
    const auto preperiod = static_cast<Int>(size - end);
    const Int proof = proof_length(theorem, preperiod, static_cast<Int>(p));
    if (proof < best.proof) best = {preperiod, static_cast<Int>(p), proof};
  }
  return best;
}

}  // namespace backsolve::heaps
