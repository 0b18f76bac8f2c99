#include "symmetry/bisimulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "ir/intervals.hpp"
#include "proof/decide/algebra.hpp"
#include "symmetry/implication.hpp"

namespace backsolve::symmetry {
namespace {

using ir::Term;

constexpr std::size_t longest_unrolled_binder = 64;
constexpr std::size_t most_unrolled_options = 4096;
constexpr std::size_t most_terms = 2'000'000;
constexpr std::int64_t most_comparisons = 30'000'000;

// The cells of a position, then its turn.
using Cells = std::vector<Term>;

// A position that a move leads to, or a part of one.
struct Destination {
  Term when = ir::one;
  Cells state;
  mutable std::vector<Term> image;  // as `image_of` gives it; empty until it is needed
};

// A move, for each value of the binders. A fault counts as one too, so that both sides have it or neither.
struct Option {
  std::size_t move = 0;
  bool is_fault = false;
  bool splits = false;
  std::vector<Term> binders;
  Term guard = ir::one;
  Term gain = ir::zero;
  std::vector<Destination> targets;
};

// What the rules say at a position, or at its image, as terms over the cells of the position.
struct Behaviour {
  Term is_open = ir::one;     // no ending holds before the first that reads `stuck`
  std::vector<Term> endings;  // for each: its fault, its condition, and its value where that holds
  Term result = ir::zero;     // of the first ending that holds: a winner, or one of `EndingCode`
  Term payoff = ir::zero;
  std::array<Term, 2> mover{};  // its fault, and its value
  std::vector<Option> options;
};

enum EndingCode : Int { drawn = 2, paid, faulty, unfinished };

// One map, with one player to move.
class BisimulationProver {
 public:
  BisimulationProver(ir::Model& model, const ir::Map& map, Term turn, Term invariant, ImplicationChecker& checker,
                     Budget& budget)
      : model_(model), terms_(model.terms), map_(map), invariant_(invariant), checker_(checker), budget_(budget) {
    for (const ir::Cell& cell : model.cells) here_.push_back(cell.term);
    here_.push_back(turn);
    for (const Term cell : map.next) {
      std::vector<std::size_t>& inputs = inputs_.emplace_back();
      for (const Term variable : ir::variables_in(terms_, {&cell, 1})) {
        if (terms_.variable_index(variable) < here_.size()) inputs.push_back(terms_.variable_index(variable));
      }
    }
    there_ = image_of(here_);
    applies_ = there_.back();
    swaps_ = there_[here_.size()];
    there_.resize(here_.size());
  }

  std::optional<Gap> prove() {
    ir::Substitution at_here = substitution_at(here_);
    context_ = {model_.assumption, at_here(model_.legal.value), invariant_};
    const Behaviour own = behaviour_at(here_, ir::zero);
    if (!keeps_invariant(own)) return gap("a move may leave the positions at which it holds");
    context_.push_back(applies_);
    if (!holds({context_, {at_here(map_.faults.error)}})) return gap("its image may be illegal, or not defined");
    if (!keeps_invariant(ir::one, {}, there_)) return gap("it may leave the positions at which it holds");
    const Behaviour image = behaviour_at(there_, swaps_);
    if (terms_.size() > most_terms) return gap("the rules are too large");
    const Alternative alike{equations(own.endings, image.endings)};
    const Alternative same_result{
        {equal(own.is_open, image.is_open), equal(own.result, image.result), equal(own.payoff, image.payoff)}};
    if (!holds({context_, {}, {}, {alike, same_result}})) return gap("the endings may differ");
    context_.push_back(own.is_open);
    if (!holds({context_, {}, {}, {{equations(own.mover, image.mover)}}})) return gap("the mover may differ");
    std::optional<Gap> forwards = match_all(own, image, true);
    return forwards ? forwards : match_all(image, own, false);
  }

 private:
  ir::Substitution substitution_at(const Cells& state) { return proof::at_position(model_, state, state.back()); }

  bool keeps_invariant(Term guard, const std::vector<Term>& binders, const Cells& state) {
    return holds({context_, {invariant_, guard}, binders, {{{substitution_at(state)(invariant_)}}}});
  }

  bool keeps_invariant(const Behaviour& side) {
    if (invariant_ == ir::one) return true;
    return std::all_of(side.options.begin(), side.options.end(), [&](const Option& option) {
      return std::all_of(option.targets.begin(), option.targets.end(), [&](const Destination& target) {
        return keeps_invariant(terms_.both(option.guard, target.when), option.binders, target.state);
      });
    });
  }

  const std::vector<Term>& image_of(const Destination& target) {
    if (target.image.empty()) target.image = image_of(target.state);
    return target.image;
  }

  // The map's image, then 1 if the map swaps the players there, then 1 if the map applies there.
  std::vector<Term> image_of(const Cells& state) {
    ir::Substitution at = substitution_at(state);
    std::vector<Term> image;
    for (std::size_t cell = 0; cell < map_.next.size(); ++cell) {
      std::vector<Term> key{map_.next[cell]};
      for (const std::size_t input : inputs_[cell]) key.push_back(state[input]);
      const auto [entry, is_new] = cell_images_.try_emplace(std::move(key));
      if (is_new) entry->second = at(map_.next[cell]);
      image.push_back(entry->second);
    }
    image.push_back(at(map_.next_turn));
    image.push_back(terms_.negation(equal(image.back(), state.back())));
    image.push_back(at(map_.when));
    return image;
  }

  Term equal(Term left, Term right) {
    if (left == right) return ir::one;
    if (terms_[left].op == ir::Op::number && terms_[right].op == ir::Op::number) return ir::zero;
    const auto [low, high] = std::minmax(left, right);
    const auto [entry, is_new] = equations_.try_emplace(std::uint64_t{ir::index_of(low)} << 32 | ir::index_of(high));
    if (is_new) entry->second = terms_.equal(low, high);
    return entry->second;
  }

  // Those that are not plainly true. It stops at one that is plainly false.
  std::vector<Term> equations(std::span<const Term> left, std::span<const Term> right) {
    std::vector<Term> conditions;
    for (std::size_t item = 0; item < std::min(left.size(), right.size()); ++item) {
      const Term condition = equal(left[item], right[item]);
      if (condition == ir::zero) return {ir::zero};
      if (condition != ir::one) conditions.push_back(condition);
    }
    return conditions;
  }

  // Winners and scores are given for the players of the original position.
  Behaviour behaviour_at(const Cells& state, Term swaps) {
    ir::Substitution at = substitution_at(state);
    const auto player = [&](Term term) { return terms_.select(swaps, terms_.negation(at(term)), at(term)); };
    const auto score = [&](Term term) { return terms_.select(swaps, terms_.subtract(ir::zero, at(term)), at(term)); };
    Behaviour side{.result = terms_.constant(unfinished),
                   .mover = {at(model_.mover.faults.error), player(model_.mover.value)}};
    for (auto ending = model_.endings.rbegin(); ending != model_.endings.rend(); ++ending) {
      const Term fault = at(ending->faults.error);
      const Term condition = terms_.truth(at(ending->condition));
      const bool pays = ending->verdict == lang::Verdict::payoff;
      const Term result =
          ending->verdict == lang::Verdict::win ? player(ending->value) : terms_.constant(pays ? paid : drawn);
      const Term payoff = pays ? score(ending->value) : ir::zero;
      side.endings.insert(side.endings.end(), {fault, condition, result, payoff});
      side.result = terms_.select(fault, terms_.constant(faulty), terms_.select(condition, result, side.result));
      side.payoff = terms_.select(condition, payoff, side.payoff);
      const Term stops = terms_.either(fault, condition);
      side.is_open = ending->reads_stuck ? ir::one : terms_.both(side.is_open, terms_.negation(stops));
    }
    for (const ir::Transition& transition : model_.transitions) {
      budget_.check();
      if (terms_.size() > most_terms) break;
      Option option{.move = transition.move, .is_fault = true};
      for (const ir::Binder& binder : transition.binders) option.binders.push_back(binder.variable);
      const Term inside = at(proof::within_bounds(terms_, transition));
      const Term fault = at(transition.faults.error);
      option.guard = terms_.both(inside, fault);
      add_unrolled(option, side.options);
      option.is_fault = false;
      option.splits = transition.splits;
      option.guard = terms_.both(terms_.both(inside, terms_.negation(fault)), at(transition.guard));
      option.gain = score(transition.gain);
      if (option.guard == ir::zero) continue;
      const auto add_target = [&](Term when, const std::vector<Term>& cells) {
        Destination& target = option.targets.emplace_back(Destination{at(when)});
        for (const Term cell : cells) target.state.push_back(at(cell));
        target.state.push_back(at(transition.next_turn));
      };
      if (!transition.splits) add_target(ir::one, transition.next);
      for (const ir::Part& part : transition.parts) add_target(part.when, part.cells);
      add_unrolled(option, side.options);
    }
    return side;
  }

  // A binder with few values gives an option for each. The others are renamed, so that the two sides share none.
  void add_unrolled(Option option, std::vector<Option>& options, std::size_t binder = 0) {
    if (option.guard == ir::zero) return;
    if (binder == option.binders.size()) return options.push_back(std::move(option));
    const auto with = [&](Term value) {
      ir::Substitution at(terms_);
      at.set(option.binders[binder], value);
      Option changed = option;
      changed.guard = at(option.guard);
      changed.gain = at(option.gain);
      for (Destination& target : changed.targets) {
        target.when = at(target.when);
        for (Term& cell : target.state) cell = at(cell);
      }
      changed.binders[binder] = value;
      return changed;
    };
    const ir::Variable variable = terms_.variables()[terms_.variable_index(option.binders[binder])];
    const ir::Interval range = variable.range;
    if (range.low > range.high) return;  // all would be true of a variable with no value
    if (!ir::count_up_to(range, longest_unrolled_binder) || options.size() > most_unrolled_options) {
      return add_unrolled(with(terms_.variable(variable.name, range)), options, binder + 1);
    }
    for (Int value = range.low; value <= range.high; ++value) {
      Option unrolled = with(terms_.constant(value));
      unrolled.binders.erase(unrolled.binders.begin() + static_cast<std::ptrdiff_t>(binder));
      add_unrolled(std::move(unrolled), options, binder);
    }
  }

  // Conditions under which the two targets are in one class, with the players swapped just as the map swaps them here.
  // Either the map leads from the first to the second, or it leads from both to one position.
  std::vector<Term> relation(const Destination& own, const Destination& image, bool meet) {
    const std::size_t size = own.state.size();
    std::vector<Term> conditions =
        equations(std::span(image_of(own)).first(size), meet ? image_of(image) : image.state);
    if (!conditions.empty() && conditions.front() == ir::zero) return conditions;
    const Term swaps = meet ? terms_.negation(equal(own.image[size], image.image[size])) : own.image[size];
    conditions.insert(conditions.end(), {equal(swaps, swaps_), own.image.back(), meet ? image.image.back() : ir::one});
    return conditions;
  }

  bool have_unequal_constants(const std::vector<Term>& image, const Cells& state) const {
    return !std::equal(state.begin(), state.end(), image.begin(), [&](Term left, Term right) {
      return left == right || terms_[left].op != ir::Op::number || terms_[right].op != ir::Op::number;
    });
  }

  // Adds the ways in which `candidate` may be the counterpart of `option`. Parts correspond in order, or in reverse.
  void add_matches(const Option& option, const Option& candidate, bool is_own, bool meet,
                   std::vector<Alternative>& matches) {
    const Option& own = is_own ? option : candidate;
    const Option& image = is_own ? candidate : option;
    const std::size_t count = own.targets.size();
    if (own.is_fault != image.is_fault || own.splits != image.splits || count != image.targets.size()) return;
    if (count == 1 && !meet && !own.splits && have_unequal_constants(image_of(own.targets[0]), image.targets[0].state))
      return;
    for (std::size_t reversed = 0; reversed < (count > 1 ? 2U : 1U); ++reversed) {
      std::vector<Term> conditions;
      for (std::size_t part = 0; part < count; ++part) {
        const Destination& mine = own.targets[part];
        const Destination& theirs = image.targets[reversed != 0 ? count - 1 - part : part];
        for (const Term condition : relation(mine, theirs, meet)) {
          conditions.push_back(mine.when == ir::one ? condition : proof::implication(terms_, mine.when, condition));
        }
        conditions.push_back(equal(mine.when, theirs.when));
      }
      conditions.insert(conditions.end(), {equal(own.gain, image.gain), candidate.guard});
      std::erase(conditions, ir::one);
      if (std::find(conditions.begin(), conditions.end(), ir::zero) != conditions.end()) continue;
      matches.push_back({std::move(conditions), candidate.binders});
    }
  }

  // The cells of an option's results, on the image's side, in two halves with blanks. A move and its counterpart have
  // the same where the map only moves cells about, and often the same constants under other maps.
  struct Signature {
    std::vector<Term> constants;
    std::vector<Term> others;
  };

  Signature signature(const Option& option, bool is_own) {
    Signature halves;
    for (const Destination& target : option.targets) {
      for (const Term cell : std::span(is_own ? image_of(target) : target.state).first(target.state.size())) {
        const bool is_constant = terms_[cell].op == ir::Op::number;
        halves.constants.push_back(is_constant ? cell : model_.stuck);
        halves.others.push_back(is_constant ? model_.stuck : cell);
      }
    }
    return halves;
  }

  // The options of `from` that are not matched at once by those with their constants. It first tries those whose other
  // cells are the same, or are such as served before.
  std::vector<const Option*> unmatched(const Behaviour& from, const Behaviour& to, bool is_own) {
    std::map<std::vector<Term>, std::size_t> numbers;
    const auto number = [&](const std::vector<Term>& half) {
      return numbers.try_emplace(half, numbers.size()).first->second;
    };
    std::map<std::size_t, std::vector<std::pair<std::size_t, const Option*>>> by_constants;
    for (const Option& candidate : to.options) {
      const Signature halves = signature(candidate, !is_own);
      const std::size_t others = number(halves.others);
      by_constants[number(halves.constants)].emplace_back(others, &candidate);
    }
    std::map<std::size_t, std::set<std::size_t>> served;
    const auto is_matched = [&](const Option& option, bool by_any) {
      const Signature halves = signature(option, is_own);
      const std::size_t own = number(halves.others);
      Implication implication{{}, {invariant_, option.guard}, option.binders};
      std::vector<std::size_t> sources;
      for (const auto& [others, candidate] : by_constants[number(halves.constants)]) {
        if (!by_any && others != own && !served[own].contains(others)) continue;
        add_matches(option, *candidate, is_own, false, implication.wanted);
        sources.resize(implication.wanted.size(), others);
      }
      comparisons_ += std::ssize(sources) * std::ssize(here_);
      if (sources.empty() || comparisons_ > most_comparisons) return false;
      const auto cover = checker_.evident_cover(implication);
      for (const std::size_t used : cover.value_or(std::vector<std::size_t>{})) served[own].insert(sources[used]);
      return cover.has_value();
    };
    std::vector<const Option*> left;
    for (const Option& option : from.options) {
      budget_.check();
      if (!is_matched(option, false) && !is_matched(option, true)) left.push_back(&option);
    }
    return left;
  }

  std::optional<Gap> match_all(const Behaviour& from, const Behaviour& to, bool is_own) {
    const std::vector<const Option*> open = unmatched(from, to, is_own);
    for (const Option* option : open) {
      budget_.check();
      comparisons_ += std::ssize(to.options) * std::ssize(here_);
      if (comparisons_ > most_comparisons || terms_.size() > most_terms) return gap("the rules are too large");
      Implication implication{context_, {invariant_, option->guard}, option->binders};
      for (const Option& candidate : to.options) add_matches(*option, candidate, is_own, false, implication.wanted);
      if (checker_.evident_cover(implication)) continue;
      for (const Option& candidate : to.options) add_matches(*option, candidate, is_own, true, implication.wanted);
      if (holds(implication)) continue;
      const std::string& name = model_.rules->moves[option->move].name;
      return gap(option->is_fault ? fmt::format("`{}` may be an error on one side only", name)
                                  : fmt::format("a move `{}` may have no counterpart", name));
    }
    return std::nullopt;
  }

  bool holds(const Implication& implication) {
    proof::Answer answer = checker_.check(implication);
    if (answer.status == Status::refuted) suspect_ = std::move(answer.point);
    return answer.status == Status::proved;
  }

  Gap gap(std::string reason) {
    Gap found{std::move(reason)};
    if (suspect_.empty()) return found;
    suspect_.resize(terms_.variables().size());
    const auto value_of = [&](Term term) { return ir::evaluate(terms_, term, suspect_); };
    for (const Cells& state : {here_, there_}) {
      std::vector<Int> cells(state.size());
      std::transform(state.begin(), state.end(), cells.begin(), value_of);
      const auto turn = static_cast<Player>(cells.back() != 0);
      cells.pop_back();
      found.positions.push_back(ir::position_of(model_, cells, turn));
    }
    return found;
  }

  ir::Model& model_;
  ir::Terms& terms_;
  const ir::Map& map_;
  Term invariant_;
  ImplicationChecker& checker_;
  Budget& budget_;
  Cells here_;
  Cells there_;
  std::vector<std::vector<std::size_t>> inputs_;   // for each cell of an image, the places of a state that it reads
  std::map<std::vector<Term>, Term> cell_images_;  // by the cell's term and those inputs
  Term applies_ = ir::one;
  Term swaps_ = ir::zero;
  std::vector<Term> context_;
  std::unordered_map<std::uint64_t, Term> equations_;
  std::int64_t comparisons_ = 0;
  proof::Assignment suspect_;
};

}  // namespace

std::optional<Gap> prove_bisimulation(ir::Model& model, const std::vector<ir::Map>& maps, Term invariant,
                                      Budget& budget) {
  ImplicationChecker checker(model.terms, model.cells.size(), budget);
  for (const ir::Map& map : maps) {
    for (const Term turn : {ir::zero, ir::one}) {
      if (turn == ir::one && model.rules->mover) continue;
      if (std::optional<Gap> gap = BisimulationProver(model, map, turn, invariant, checker, budget).prove()) return gap;
    }
  }
  return std::nullopt;
}

}  // namespace backsolve::symmetry
