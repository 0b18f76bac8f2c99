#include "proof/lists/derivation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "proof/lists/guess/instances.hpp"
#include "proof/lists/guess/potentials.hpp"

namespace backsolve::proof::lists {
namespace {

constexpr std::uint64_t solver_steps = 4'000'000;
constexpr std::uint64_t steps_for_a_term = 8;  // Z3 counts none for reading a question
constexpr std::size_t most_named = 250;
constexpr std::size_t guarding_points = 4;

constexpr std::string_view is_false = "that is false at some position which meets the invariant";

// The first operation of a goal of which the solver is told only a few facts.
std::string hard_term_in(const ir::Terms& terms, const Goal& goal) {
  for (const Term term : ir::reachable(terms, conditions_in(goal))) {
    const ir::Node& node = terms[term];
    if (is_nonlinear(terms, term)) {
      return node.op == Op::multiply ? ", with a product of variables" : ", with a division by a variable";
    }
    if (node.op == Op::bit_and || node.op == Op::bit_or) return ", with a bitwise operation";
    if (family_of(node.op) == lang::Family::function && node.op != Op::abs) {
      return fmt::format(", with `{}`", about(node.op).name);
    }
  }
  return "";
}

std::string about_sorting(Theory& theory, std::size_t list) {
  const std::optional<std::size_t> index = theory.lists[list].sorting;
  if (!index) return "";
  const auto [places, keeps, item] = theory.sortings[*index].bag;
  const auto text = [&](Term term) { return ir::describe(theory.terms, term); };
  return fmt::format(", in sort({} for j in 0..<{}{})", text(item), text(places.high),
                     keeps == ir::one ? "" : " if " + text(keeps));
}

std::string meaning_of(Theory& theory, const Symbol& symbol) {
  const auto text = [&](Term term) { return ir::describe(theory.terms, term); };
  const std::string_view fold = symbol.op == Op::add ? "sum" : "xor";
  const std::string first = text(symbol.arguments[0]);
  switch (symbol.kind) {
    case Symbol::Kind::item:
      if (symbol.arguments.size() > 1)
        return fmt::format("{}[{}][{}]", theory.lists[symbol.list].name, first, text(symbol.arguments[1]));
      return fmt::format("{}[{}]{}", theory.lists[symbol.list].name, first, about_sorting(theory, symbol.list));
    case Symbol::Kind::best:
      return fmt::format("the first j in {}..<{} where {}{}, or else the end", first, text(symbol.arguments[1]),
                         text(symbol.bodies[0]),
                         symbol.bodies[1] == ir::zero ? "" : " with the greatest " + text(symbol.bodies[1]));
    case Symbol::Kind::total:
      return fmt::format("{}({} for j in {}..<{})", fold, text(symbol.bodies[0]), first, text(symbol.arguments[1]));
    case Symbol::Kind::prefix:
      return fmt::format("{}({} for j in 0..<{})", fold, text(symbol.bodies[0]), first);
    case Symbol::Kind::exclusive_or:
      break;
  }
  std::vector<std::string> members;
  for (const Term member : symbol.arguments) members.push_back(text(member));
  return fmt::format("xor({})", backsolve::join(members, ", "));
}

}  // namespace

const Point* Deriver::counterexample(const Lemma& lemma, const std::vector<Point>& points) {
  const auto found = std::ranges::find_if(points, [&](const Point& point) {
    evaluate_.move_to(point);
    return evaluate_(lemma.premise) != 0 && evaluate_(lemma.conclusion) == 0;
  });
  return found == points.end() ? nullptr : &*found;
}

Goal Deriver::goal_for(Term denial, FoldFacts& facts) {
  Goal goal{.premise = denial};
  for (const Term fact : facts.stated()) goal.wanted.push_back({.condition = terms_.negation(fact)});
  return goal;
}

void Deriver::guard(const Goal& goal, const Guides& guides) {
  for (const Point* point : std::span(guides.meeting).last(std::min(guarding_points, guides.meeting.size()))) {
    evaluate_.move_to(*point);
    if (std::ranges::any_of(goal.wanted, [&](const Existential& it) { return evaluate_(it.condition) != 0; })) {
      throw Unsupported{"a fact about lists that an example does not bear out"};
    }
  }
}

bool Deriver::is_refuted_near(Term denial, const Goal& goal, const Assignment& model) try {
  const std::optional<Point> point = point_near(theory_, goal, model);
  if (point) evaluate_.move_to(*point);
  return point && evaluate_(denial) != 0;
} catch (const Unsupported&) {
  return false;
}

void Deriver::draw_on(Source source, FoldFacts& facts, const Guides& guides) {
  if (source == Source::instances) return facts.instantiate();
  if (source == Source::promises) return facts.add_promises();
  facts.add(guess_potentials(theory_, evaluate_, facts.symbols(), {guides.failing, guides.meeting},
                             source == Source::all_potentials));
}

// The solver is told only the facts that its counterexamples go against. When one bears out all that are on offer,
// the places that they have named bring more.
Deriver::Decision Deriver::decide(const Lemma& lemma, Term denial, const Guides& guides) {
  using enum Source;
  constexpr std::array sources{instances,  potentials, promises,       instances,
                               potentials, instances,  all_potentials, instances};
  FoldFacts facts(theory_);
  facts.define(denial);
  for (const Promise& promise : lemma.promises) facts.add(promise);
  std::uint64_t steps = lemma.is_optional ? solver_steps / 8 : solver_steps;
  std::size_t generation = 0;
  while (facts.symbols().size() <= most_named) {
    Goal goal = goal_for(denial, facts);
    const Answer answer = smt_.attempt(goal, steps);
    if (answer.status == Status::proved) {
      guard(goal, guides);
      return {std::move(goal)};
    }
    if (answer.status != Status::refuted)
      return {.obstacle = "the solver gave up on that step" + hard_term_in(terms_, goal)};
    steps -= std::min(steps, steps_for_a_term * ir::reachable(terms_, conditions_in(goal)).size());
    if (is_refuted_near(denial, goal, answer.point)) return {.obstacle = std::string(is_false)};
    std::vector<std::size_t> picked;
    while ((picked = facts_against(theory_, goal, answer.point, facts.offers())).empty()) {
      if (generation == sources.size())
        return {.obstacle = "no known fact about folds settles that step" + hard_term_in(terms_, goal)};
      draw_on(sources[generation++], facts, guides);
    }
    facts.accept(picked);
  }
  return {.obstacle = fmt::format("that step names over {} places", most_named)};
}

bool Deriver::show(const Lemma& lemma, const std::vector<Point>& points) {
  const Term denial = terms_.both(lemma.premise, terms_.negation(lemma.conclusion));
  if (denial == ir::zero) return true;
  const auto [known, is_new] = decided_.try_emplace(denial, Decision{.obstacle = std::string(is_false)});
  if (is_new && counterexample(lemma, points) == nullptr) {
    Guides guides;
    for (const Point& point : points) {
      evaluate_.move_to(point);
      if (evaluate_(lemma.premise) != 0) guides.meeting.push_back(&point);
      if (evaluate_(lemma.conclusion) == 0) guides.failing.push_back(&point);
    }
    known->second = decide(lemma, denial, guides);
  }
  const std::optional<Goal>& goal = known->second.goal;
  if (!goal) {
    obstacle_ = known->second.obstacle;
    return false;
  }
  if (std::ranges::count(checks_, *goal, &Derivation::Check::goal) == 0) checks_.push_back({lemma.meaning, *goal});
  return true;
}

Derivation Deriver::finish(std::string summary) && {
  Derivation derivation{.checks = std::move(checks_), .summary = std::move(summary)};
  std::vector<Term> roots;
  for (const Derivation::Check& check : derivation.checks)
    std::ranges::copy(conditions_in(check.goal), std::back_inserter(roots));
  while (!roots.empty()) {
    for (const Term variable : ir::variables_in(terms_, std::exchange(roots, {}))) {
      const Symbol* symbol = theory_.symbol_of(variable);
      if (symbol == nullptr || derivation.symbols.contains(variable)) continue;
      derivation.symbols[variable] = meaning_of(theory_, *symbol);
      roots.insert(roots.end(), symbol->bodies.begin(), symbol->bodies.end());
      roots.insert(roots.end(), symbol->arguments.begin(), symbol->arguments.end());
      if (symbol->kind != Symbol::Kind::item || !theory_.lists[symbol->list].sorting) continue;
      const Bag& bag = theory_.sortings[*theory_.lists[symbol->list].sorting].bag;
      roots.insert(roots.end(), {bag.places.high, bag.keeps, bag.item});
    }
  }
  derivation.terms = terms_;
  return derivation;
}

}  // namespace backsolve::proof::lists
