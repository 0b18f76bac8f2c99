#include "formula/learn/integers/induction.hpp"

#include <algorithm>

#include "formula/learn/integers/invariant.hpp"
#include "formula/scope.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t rows_for_invariant = 20'000;

std::vector<std::size_t> all_variables(const Problem& problem) {
  const bool has_turn = !problem.ignores_turn() && !problem.rules().mover;
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < problem.width(); ++index) {
    if (index != problem.turn_index() + 1 && (has_turn || index != problem.turn_index())) indices.push_back(index);
  }
  return indices;
}

// The value that goes with the condition that holds. Conditions that share a value are joined.
lang::Expr choice_among(const std::vector<std::pair<lang::Expr, lang::Expr>>& cases) {
  std::vector<std::pair<lang::Expr, lang::Expr>> groups;
  for (const auto& one : cases) {
    const auto same = std::ranges::find_if(groups, [&](const auto& group) { return group.second == one.second; });
    if (same == groups.end()) {
      groups.push_back(one);
    } else {
      same->first = lang::disjoin({same->first, one.first});
    }
  }
  lang::Expr choice = groups.back().second;
  for (auto group = groups.rbegin() + 1; group != groups.rend(); ++group) {
    choice = make_operation(lang::Op::choose, {group->first, group->second, std::move(choice)});
  }
  return choice;
}

}  // namespace

Induction::Induction(Problem& problem, PointLabeller& table, Work& work, const std::vector<Point>& starts)
    : problem_(problem),
      slices_(problem),
      sampler_(
          problem, table, work, SampleBox(problem, all_variables(problem)),
          [this](Point& point) { return covers(point); }, false) {
  const bool pins_only_turn = std::all_of(problem.pins.begin(), problem.pins.end(),
                                          [&](const Problem::Pin& pin) { return pin.variable == problem.model.turn; });
  if (!starts.empty() && !(pins_only_turn && is_true(problem.given))) {
    const SampleBox& box = sampler_.box();
    const auto is_legal = [&](Point& point) { return problem.is_legal(point); };
    invariant_ = infer_invariant(problem, slices_, starts, box.points(box.radius(0), rows_for_invariant, is_legal));
  }
  if (!is_true(invariant_)) {
    ir::Terms& terms = problem.model.terms;
    const ir::Checked lowered = problem.lower(invariant_).value();
    invariant_term_ = terms.both(terms.negation(lowered.faults.error), lowered.value);
  }
  holds_ = ir::Evaluator(problem.model.terms, std::array{invariant_term_});
}

bool Induction::covers(const Point& point) {
  if (!problem_.is_legal(point)) return false;
  holds_.run(point);
  return holds_[0] != 0;
}

std::optional<Conjecture> Induction::conjecture(int stage, const std::optional<Candidate>& of_starts, Richness richest,
                                                std::uint64_t steps) {
  const Sample sample = sampler_.sample(stage);
  std::map<Slices::Key, Sample> parts;
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    Sample& part = parts[slices_.key_of(sample.points[row])];
    part.add(sample.points[row], sample.labels[row]);
    part.held += row + sample.held >= sample.points.size() ? 1 : 0;
  }
  if (parts.empty()) return std::nullopt;

  std::vector<Candidate>& known = learned_[static_cast<std::size_t>(richest)];
  const bool is_of_use = of_starts && of_starts->is_lowered && problem_.asked == problem_.working &&
                         !problem_.is_free(problem_.turn_index());
  if (is_of_use && (of_starts->when || of_starts->value)) {
    known.insert(known.begin(), candidate_of(problem_, of_starts->formula));
  }
  std::map<Slices::Key, Candidate> candidates;
  for (const auto& [key, part] : parts) {
    std::optional<Candidate> candidate = candidate_for(part, known, richest, steps);
    if (!candidate) return std::nullopt;
    candidates.emplace(key, std::move(*candidate));
  }
  known.clear();
  for (const auto& [key, candidate] : candidates) known.push_back(candidate);
  return conjecture_of(combine(candidates));
}

std::optional<Candidate> Induction::candidate_for(const Sample& sample, std::vector<Candidate>& known, Richness richest,
                                                  std::uint64_t steps) {
  for (const Candidate& candidate : known) {
    if (!first_misfit(problem_, candidate, sample)) return candidate;
    if (problem_.working == Quantity::grundy || problem_.working == Quantity::canonical) continue;
    Candidate mirror = candidate_of(problem_, swapped(candidate.formula, problem_.working));
    if (!first_misfit(problem_, mirror, sample)) return mirror;
  }
  std::optional<Candidate> candidate =
      learn_candidate(problem_, sample, {slices_.variables(), problem_.working, richest, steps});
  if (candidate && !candidate->is_lowered) return std::nullopt;
  if (candidate) known.push_back(*candidate);
  return candidate;
}

formula::FormulaTree Induction::combine(const std::map<Slices::Key, Candidate>& candidates) const {
  const auto choose = [&](const auto& part_of) {
    std::vector<std::pair<lang::Expr, lang::Expr>> cases;
    for (const auto& [key, candidate] : candidates)
      cases.emplace_back(slices_.condition_of(key), part_of(candidate.formula));
    return choice_among(cases);
  };
  if (problem_.working != Quantity::outcome) return {.value = choose([](const auto& it) { return *it.value; })};
  const auto wins = [&](Player player) { return choose([&](const auto& it) { return it.wins(player); }); };
  formula::FormulaTree whole{.when = wins(Player::first)};
  whole.draw = choose([](const auto& it) { return it.draw.value_or(lang::make_truth(false)); });
  if (is_number(*whole.draw, 0)) whole.draw.reset();
  if (problem_.ignores_turn()) {
    whole.when = choice_among({{formula::is_turn_of(problem_.rules(), Player::first), *whole.when},
                               {lang::make_truth(true), wins(Player::second)}});
  }
  return whole;
}

std::optional<Conjecture> Induction::conjecture_of(const formula::FormulaTree& formula) {
  const Candidate candidate = own_candidate_of(problem_, formula).value_or(Candidate{});
  if (!candidate.is_lowered) return std::nullopt;
  ir::Terms& terms = problem_.model.terms;
  Conjecture result{{problem_.working, candidate.formula, invariant_},
                    {.quantity = problem_.working,
                     .start = problem_.start,
                     .invariant = invariant_term_,
                     .error = candidate.faults.error,
                     .denominator = problem_.denominator}};
  const auto winner = [&](ir::Term first_wins, ir::Term is_draw) {
    return terms.select(first_wins, ir::zero,
                        terms.select(is_draw, terms.constant(static_cast<Int>(Winner::draw)), ir::one));
  };
  if (!candidate.value) {
    result.terms.wins = {*candidate.when, terms.negation(terms.either(*candidate.when, *candidate.draw))};
    result.terms.error = terms.either(result.terms.error, terms.both(*candidate.when, *candidate.draw));
    result.label = winner(*candidate.when, *candidate.draw);
    return result;
  }
  result.label = result.terms.value = *candidate.value;
  if (problem_.asked == problem_.working) return result;
  if (problem_.working == Quantity::canonical) {
    result.label = winner(terms.less(ir::zero, terms.add(*candidate.value, problem_.model.turn)), ir::zero);
    return result;
  }
  result.label = problem_.working == Quantity::score
                     ? winner(terms.less(ir::zero, *candidate.value), terms.equal(*candidate.value, ir::zero))
                     : winner(proof::wins_by_mover(problem_.model, *candidate.value)[0], ir::zero);
  return result;
}

}  // namespace backsolve::learn
