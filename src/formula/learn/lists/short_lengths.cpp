#include "formula/learn/lists/short_lengths.hpp"

#include <fmt/core.h>

#include <array>

#include "formula/learn/integers/integer_scopes.hpp"

namespace backsolve::formula {
namespace {

constexpr Int longest_proved = 4;
constexpr Slice::Checks proving_effort{12'000};  // for each length
constexpr Slice::Checks effort_for_all_lengths{36'000};
constexpr Slice::Checks refuting_effort{1500};

// Unknown where the integer learner cannot take that part of the scope, or the types leave no start in it.
ClosedForm judge_part(const Context& context, const Scope& part, const FormulaTree& claim, bool wants_proof) {
  ClosedForm judged;
  try {
    within_effort(context.budget, wants_proof ? proving_effort : refuting_effort, [&] {
      if (integer_learner_refusal(context, part)) return;
      judged = learn_integers(context, part, claim, wants_proof ? proof::Effort::normal : proof::Effort::brief);
    });
  } catch (const Error& error) {
    if (error.fault != Fault::usage && (wants_proof || error.fault != Fault::rules)) throw;
  }
  return judged;
}

}  // namespace

void try_short_lengths(const Context& context, const FormulaTree& claim, bool wants_proof, ClosedForm& form) {
  const lang::Rules& rules = *context.rules;
  std::vector<std::string> lengths;
  for (const lang::Slot slot : free_lists(rules, form.scope)) {
    if (!rules.variables[slot].type.dimensions[0].exact) lengths.push_back("len(" + name_of(rules, slot) + ")");
  }
  for (const lang::Slot slot : free_length_setters(rules, form.scope)) lengths.push_back(name_of(rules, slot));
  if (lengths.size() != 1 || form.scope.tree) return;
  const auto judge = [&](Int length, bool is_proving) {
    const ClosedForm judged = judge_part(context, with_length(rules, form.scope, length), claim, is_proving);
    if (judged.evidence.status == Status::refuted) {
      form.formula = claim;
      form.evidence = {.status = Status::refuted};
      form.counterexample = judged.counterexample;
    }
    return judged.evidence.status;
  };
  std::array<Status, longest_proved + 1> statuses{};
  for (std::size_t length = 1; length < statuses.size(); ++length) {
    statuses[length] = judge(static_cast<Int>(length), false);
    if (statuses[length] == Status::refuted) return;
  }
  if (!wants_proof) return;
  // These proofs only add to a form that stands without them, so any limit just ends them.
  std::optional<Int> shortest;
  work_in_slice(context.budget, effort_for_all_lengths, [&] {
    for (Int length = 1; length <= longest_proved; ++length) {
      const bool is_proved = statuses[static_cast<std::size_t>(length)] == Status::proved;
      const Status status = is_proved ? Status::proved : judge(length, true);
      if (status == Status::proved) {
        shortest = shortest.value_or(length);
        form.evidence.proved_part = length == *shortest ? fmt::format("{} == {}", lengths[0], length)
                                                        : fmt::format("{} <= {} <= {}", *shortest, lengths[0], length);
      } else if (shortest || status != Status::unknown) {
        return;
      }
    }
  });
}

}  // namespace backsolve::formula
