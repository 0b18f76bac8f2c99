#include "symmetry/symmetry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "eval/maps.hpp"
#include "ir/algebra.hpp"
#include "ir/lower/lower.hpp"
#include "proof/decide/algebra.hpp"
#include "proof/decide/goal.hpp"
#include "symmetry/bisimulation.hpp"
#include "symmetry/refutation.hpp"
#include "symmetry/unordered.hpp"

namespace backsolve::symmetry {
namespace {

using Parameters = std::vector<std::optional<Value>>;

// The most maps that may be used without this one.
eval::Maps maps_without(const lang::Symmetry& map) {
  return map.assigns_turn ? eval::Maps::keeping_turn : eval::Maps::none;
}

// Endless play favours one player, so no engine lets the two change roles.
bool is_in_use(const lang::Rules& rules, const lang::Symmetry& map, eval::Maps wanted) {
  return eval::includes(eval::usable(wanted, rules), map);
}

void add_lengths(const Value& value, std::size_t depth, std::vector<std::size_t>& lengths) {
  if (depth == 0) return;
  lengths.push_back(value.size());
  for (std::size_t item = 0; depth > 1 && item < value.size(); ++item) add_lengths(value.at(item), depth - 1, lengths);
}

// Swapping the first two items, and rotating all of them. Where both hold so does every permutation, and so sorting.
// False if the items differ in size.
bool add_permutations(const ir::Model& model, lang::Slot list, std::vector<ir::Map>& maps) {
  const ir::Binding& binding = model.bindings[list];
  const std::size_t depth = model.rules->variables[list].shape.depth;
  std::vector<std::vector<std::size_t>> sizes(binding.value.size());
  for (std::size_t item = 0; item < sizes.size(); ++item) add_lengths(binding.value.at(item), depth - 1, sizes[item]);
  if (std::adjacent_find(sizes.begin(), sizes.end(), std::not_equal_to()) != sizes.end()) return false;
  if (sizes.size() < 2 || binding.terms.empty()) return true;
  const std::ptrdiff_t width = std::ssize(binding.terms) / std::ssize(sizes);
  for (const std::ptrdiff_t rotated : {2 * width, std::ssize(binding.terms)}) {
    ir::Map& map = maps.emplace_back(ir::Map{.next_turn = model.rules->mover ? ir::zero : model.turn});
    for (const ir::Cell& cell : model.cells) map.next.push_back(cell.term);
    const auto first = std::find(map.next.begin(), map.next.end(), binding.terms.front());
    std::rotate(first, first + width, first + rotated);
  }
  return true;
}

// `legal if` is no part of what a permutation's own terms say, so it is added to them.
void require_legal_images(ir::Model& model, std::vector<ir::Map>& maps) {
  for (ir::Map& map : maps) {
    ir::Substitution at_image = proof::at_position(model, map.next, model.turn);
    ir::Term is_inside = ir::one;
    for (std::size_t cell = 0; cell < map.next.size(); ++cell) {
      is_inside = model.terms.both(is_inside, proof::admits(model.terms, model.cells[cell].term, map.next[cell]));
    }
    const ir::Term is_illegal = model.terms.negation(model.terms.both(is_inside, at_image(model.legal.value)));
    map.faults.error = model.terms.either(is_illegal, at_image(model.legal.faults.error));
  }
}

ir::Term all_distinct(ir::Model& model, const std::vector<lang::Slot>& lists) {
  ir::Term all = ir::one;
  for (const lang::Slot list : lists) {
    const std::vector<ir::Term>& items = model.bindings[list].terms;
    for (auto item = items.begin(); item != items.end(); ++item) {
      for (auto other = items.begin(); other != item; ++other) {
        all = model.terms.both(all, model.terms.negation(model.terms.equal(*item, *other)));
      }
    }
  }
  return all;
}

// For a short list of integers.
bool has_distinct_items(const lang::Rules& rules, const eval::Position& position, lang::Slot list) {
  constexpr std::size_t longest = 16;
  const Value& value = position.state[list - rules.first_state];
  if (rules.variables[list].shape.depth != 1 || value.size() > longest) return false;
  std::set<Int> items;
  for (std::size_t item = 0; item < value.size(); ++item) items.insert(value.at(item).number());
  return items.size() == value.size();
}

// The rules as terms, with the maps of each symmetry.
class LoweredRules {
 public:
  LoweredRules(const lang::Rules& rules, const Parameters& parameters, const eval::Position& like, Budget& budget)
      : rules_(rules), budget_(budget) {
    // A sorting network is large and hard to reason about, so permutations stand in for a map that only sorts.
    const auto lowered = std::make_shared<lang::Rules>(rules);
    for (lang::Symmetry& map : lowered->symmetries) {
      if (sorted_lists(map)) map.body.clear();
    }
    model_ = ir::lower(lowered, parameters, {.like = like, .symmetries = true}, budget);
  }

  std::optional<Gap> prove(std::size_t symmetry, const std::vector<lang::Slot>& distinct_lists) {
    if (const auto* unsupported = std::get_if<ir::Unsupported>(&model_)) return Gap{unsupported->reason};
    ir::Model& model = std::get<ir::Model>(model_);
    if (!model.maps) return Gap{"a map cannot be unrolled"};
    std::vector<ir::Map> maps;
    if (const auto lists = sorted_lists(rules_.symmetries[symmetry])) {
      for (const lang::Slot list : *lists) {
        if (!add_permutations(model, list, maps)) return Gap{"it sorts lists of different lengths"};
      }
      require_legal_images(model, maps);
    } else {
      std::copy_if(model.maps->begin(), model.maps->end(), std::back_inserter(maps),
                   [&](const ir::Map& map) { return map.symmetry == symmetry; });
    }
    return prove_bisimulation(model, maps, all_distinct(model, distinct_lists), budget_);
  }

 private:
  const lang::Rules& rules_;
  Budget& budget_;
  std::variant<ir::Model, ir::Unsupported> model_;
};

struct MapAttempt {
  Verdict verdict;
  std::vector<eval::Position> suspects;  // at which a proof fell short
};

// The proofs for one choice of parameters, and of the lengths of lists.
class Proofs {
 public:
  Proofs(const lang::Rules& rules, Parameters parameters, const eval::Position& like, Budget& budget)
      : rules_(rules), parameters_(std::move(parameters)), like_(like), budget_(budget) {}

  MapAttempt attempt(eval::Maps wanted, const std::vector<lang::Slot>& distinct_lists) {
    MapAttempt made{{.distinct_lists = distinct_lists}};
    for (std::size_t symmetry = 0; symmetry < rules_.symmetries.size(); ++symmetry) {
      const lang::Symmetry& map = rules_.symmetries[symmetry];
      if (!is_in_use(rules_, map, eval::common(wanted, made.verdict.proved)) || only_reorders(rules_, map)) continue;
      if (!lowered_) lowered_.emplace(rules_, parameters_, like_, budget_);
      const std::optional<Gap> gap = lowered_->prove(symmetry, distinct_lists);
      if (!gap) continue;
      made.suspects = gap->positions;
      made.verdict.proved = maps_without(map);
      made.verdict.doubt =
          fmt::format("the symmetry map at line {} is not proved: {}", lang::place_of(map.span).line, gap->reason);
    }
    return made;
  }

  // A list of squares may hold one square twice by its type, though play never does. Maps need not hold there.
  MapAttempt with_distinct_lists(MapAttempt plain, eval::Maps wanted) {
    std::vector<lang::Slot> lists;
    for (lang::Slot slot = rules_.first_state; !plain.suspects.empty() && slot < rules_.first_local; ++slot) {
      if (has_distinct_items(rules_, like_, slot) && !has_distinct_items(rules_, plain.suspects.front(), slot)) {
        lists.push_back(slot);
      }
    }
    if (lists.empty()) return plain;
    const MapAttempt narrower = attempt(wanted, lists);
    return eval::includes(plain.verdict.proved, narrower.verdict.proved) ? plain : narrower;
  }

 private:
  const lang::Rules& rules_;
  Parameters parameters_;
  const eval::Position& like_;
  Budget& budget_;
  std::optional<LoweredRules> lowered_;
};

}  // namespace

eval::Maps evident_maps(const lang::Rules& rules) {
  eval::Maps maps = eval::Maps::all;
  for (const lang::Symmetry& map : rules.symmetries) {
    if (!only_reorders(rules, map)) maps = eval::common(maps, maps_without(map));
  }
  return maps;
}

MapProver::MapProver(std::shared_ptr<const lang::Rules> rules, Budget& budget)
    : rules_(std::move(rules)), budget_(budget), all_evident_(evident_maps(*rules_) == eval::Maps::all) {
  for (lang::Slot slot = rules_->first_state; !all_evident_ && slot < rules_->first_local; ++slot) {
    for (const lang::Dimension& dimension : rules_->variables[slot].type.dimensions) {
      depends_on_position_ = depends_on_position_ || !dimension.exact;
    }
  }
}

void MapProver::forget_instance() {
  instances_ += verdicts_.empty() ? 0 : 1;
  verdicts_.clear();
}

bool MapProver::holds_for_any_parameters(const eval::Position& position, const Lengths& lengths) {
  if (!for_any_parameters_.contains(lengths)) {
    const MapAttempt general = Proofs(*rules_, {}, position, budget_).attempt(eval::Maps::all, {});
    for_any_parameters_[lengths] = general.verdict.proved == eval::Maps::all;
  }
  return for_any_parameters_[lengths];
}

Verdict MapProver::verdict(eval::Interpreter& interpreter, const eval::Position& position, eval::Maps wanted) {
  if (all_evident_ || wanted == eval::Maps::none) return {};
  Lengths lengths;
  for (std::size_t variable = 0; variable < position.state.size(); ++variable) {
    add_lengths(position.state[variable], rules_->variables[rules_->first_state + variable].shape.depth, lengths);
  }
  if (const auto known = verdicts_.find({lengths, wanted}); known != verdicts_.end()) {
    const std::vector<lang::Slot>& lists = known->second.distinct_lists;
    const auto is_distinct = [&](lang::Slot list) { return has_distinct_items(*rules_, position, list); };
    if (std::all_of(lists.begin(), lists.end(), is_distinct)) return known->second;
  }
  // Where the parameters keep changing, as from test to test of a contest, one proof may serve them all.
  constexpr std::size_t few_instances = 8;
  if (instances_ >= few_instances && holds_for_any_parameters(position, lengths)) return {};

  const std::vector<Value>& fixed = interpreter.instance().fixed;
  Proofs proofs(*rules_, {fixed.begin(), fixed.end()}, position, budget_);
  MapAttempt made = proofs.with_distinct_lists(proofs.attempt(wanted, {}), wanted);
  depends_on_position_ = depends_on_position_ || !made.verdict.distinct_lists.empty();
  if (!eval::includes(made.verdict.proved, wanted)) {
    const eval::Maps maps = rules_->endless_winner ? eval::Maps::keeping_turn : wanted;
    if (const auto doubt = look_for_false_map(interpreter, position, made.suspects, maps, budget_)) {
      made.verdict.doubt = *doubt;
    }
  }
  return verdicts_[{lengths, wanted}] = made.verdict;
}

}  // namespace backsolve::symmetry
