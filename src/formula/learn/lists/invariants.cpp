#include "formula/learn/lists/invariants.hpp"

#include <algorithm>
#include <set>

#include "formula/expression.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr Int widest_guessed_bound = 2;
constexpr Int largest_guessed_constant = 64;

class InvariantGuesser {
 public:
  InvariantGuesser(const Context& context, const std::vector<proof::lists::Example>& examples)
      : context_(context), rules_(*context.rules), examples_(examples) {
    for (Int bound = -widest_guessed_bound; bound <= widest_guessed_bound; ++bound) bounds_.insert(bound);
    for (const Int number : literals_of(rules_, lang::Flavour::integer, {})) {
      if (number > 0 && number <= largest_guessed_constant) bounds_.insert(number);
    }
  }

  std::vector<lang::Expr> guess(const Scope& scope) {
    for (const lang::Expr* part : conjuncts(scope.given)) add_first_of({*part});
    for (lang::Slot slot = rules_.first_state; slot < rules_.first_local; ++slot) {
      const lang::Variable& variable = rules_.variables[slot];
      const Tree whole = make_variable(rules_, slot);
      if (variable.shape.depth == 0) add_for_integer(slot, scope);
      if (variable.shape.depth > 0) add_for_length(slot);
      if (variable.shape.depth != 1 || variable.shape.flavour != lang::Flavour::integer) continue;
      add_bounds(variable.type.items, [&](TreeMap test) { return call(lang::Op::all, {mapped(whole, test)}); });
    }
    return found_;
  }

 private:
  // The strongest come first.
  bool add_first_of(const std::vector<Tree>& guesses) {
    for (const Tree& guess : guesses) {
      const std::optional<lang::Expr> printed = as_printed(rules_, guess.expr, true);
      if (!printed || is_true(*printed)) continue;
      Expression test(rules_, *printed);
      const auto holds = [&](const proof::lists::Example& it) {
        return test.holds({it.instance->fixed, it.position.state, it.position.turn}, context_.budget);
      };
      if (!std::ranges::all_of(examples_, holds)) continue;
      if (std::ranges::count(found_, *printed) == 0) found_.push_back(*printed);
      return true;
    }
    return false;
  }

  // Those that say more than the type. `of` puts the test to a number, or to all of them.
  void add_bounds(const lang::Bounds& declared, FunctionRef<Tree(TreeMap)> of) {
    std::vector<Tree> lows, highs;
    for (const Int bound : bounds_) {
      if (!declared.low || literal_of(*declared.low).value_or(bound) < bound) {
        lows.push_back(of([&](const Tree& it) { return it >= bound; }));
      }
      if (!declared.high || literal_of(*declared.high).value_or(-bound) > -bound) {
        highs.push_back(of([&](const Tree& it) { return it <= -bound; }));
      }
    }
    add_first_of(lows);
    add_first_of(highs);
  }

  void add_for_length(lang::Slot slot) {
    const Tree size = length(make_variable(rules_, slot));
    const lang::Dimension& dimension = rules_.variables[slot].type.dimensions[0];
    if (dimension.exact) return;
    lang::Bounds declared = dimension.length;
    if (!declared.low) declared.low = lang::make_number(0);
    add_bounds(declared, [&](TreeMap test) { return test(size); });
    for (lang::Slot other = rules_.first_parameter; other < rules_.first_local; ++other) {
      const Tree value = make_variable(rules_, other);
      if (value.expr.shape.depth == 0) add_first_of({size == value, size > value, size >= value});
      if (value.expr.shape.depth > 0 && other < slot) add_first_of({size == length(value)});
    }
  }

  void add_for_integer(lang::Slot slot, const Scope& scope) {
    const Tree value = make_variable(rules_, slot);
    add_bounds(rules_.variables[slot].type.items, [&](TreeMap test) { return test(value); });
    for (lang::Slot other = rules_.first_parameter; other < rules_.first_local; ++other) {
      const Tree list = make_variable(rules_, other);
      const bool is_related =
          other >= rules_.first_state && list.expr.shape.depth > 0 && !rules_.variables[other].type.dimensions[0].exact;
      if (list.expr.shape.depth > 0 && !is_related) add_first_of({value < length(list), value <= length(list)});
    }
    const std::optional<lang::Expr>& initial = rules_.variables[slot].initial;
    if (scope.is_free(slot) || !initial || !literal_of(*initial) || rules_.mover) return;
    // What holds of the starts may hold until it first changes.
    for (const lang::Expr* part : conjuncts(scope.given)) {
      if (is_true(*part) || std::ranges::count(found_, *part) > 0) continue;
      add_first_of({call(lang::Op::logical_or, {value != *literal_of(*initial), *part})});
    }
    // What one player's move sets, the other's may put back.
    for (const Player player : {Player::first, Player::second}) {
      add_first_of({call(lang::Op::logical_or, {is_turn_of(rules_, player), value == *literal_of(*initial)})});
    }
  }

  const Context& context_;
  const lang::Rules& rules_;
  const std::vector<proof::lists::Example>& examples_;
  std::set<Int, std::greater<>> bounds_;  // small numbers, and those of the rules
  std::vector<lang::Expr> found_;
};

}  // namespace

std::vector<lang::Expr> guess_invariants(const Context& context, const Scope& scope,
                                         const std::vector<proof::lists::Example>& examples) {
  return InvariantGuesser(context, examples).guess(scope);
}

}  // namespace backsolve::formula
