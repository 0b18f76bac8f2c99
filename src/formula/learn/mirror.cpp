#include "formula/learn/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formula/learn/mirror_guess.hpp"
#include "formula/learn/sizes.hpp"
#include "formula/learn/words/tree_builder.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"

namespace backsolve::formula {
namespace {

// Or one more. Far apart, so that an argument tells which it follows.
constexpr std::array<Int, 2> example_sides{8, 24};
constexpr Int least_regular_side = 3;  // a lone side below it may be an exception
constexpr Slice::Checks effort_for_mirrors = steps_in(10);

std::string words_for(const lang::Rules& rules, const lang::Expr& sizes, const proof::lists::MirrorStrategy& strategy) {
  const auto text_of = [&](const proof::lists::MirrorMove& it) { return move_text(rules, it.move, it.arguments); };
  std::vector<std::string> replies;
  for (std::size_t kind = 0; kind < rules.moves.size(); ++kind) {
    const std::optional<lang::Expr>& by = rules.moves[kind].by;
    if (by && is_number(*by, static_cast<Int>(strategy.winner))) continue;
    proof::lists::MirrorMove move{kind};
    for (const lang::Slot slot : argument_slots(rules.moves[kind]))
      move.arguments.push_back(make_variable(rules, slot));
    replies.push_back(text_of(move) + " with " + text_of(strategy.replies[kind]));
  }
  return fmt::format(
      "where {}, {} {}answers {}", print::condition_text(rules, sizes), rules.name_of(win_for(strategy.winner)),
      strategy.opening ? "plays " + text_of(*strategy.opening) + ", and then " : "", join(replies, ", and "));
}

class MirrorSearch {
 public:
  MirrorSearch(const Context& context, const Scope& scope, const proof::lists::Starts& starts)
      : context_(context),
        rules_(*context.rules),
        prover_(context.rules, starts, context.budget),
        form_{.scope = scope} {}

  std::optional<ClosedForm> run() && {
    for (std::size_t odd_sides = 0; odd_sides < std::size_t{1} << form_.scope.free.size(); ++odd_sides) {
      if (!settles(odd_sides)) return std::nullopt;
    }
    form_.formula.when = lang::disjoin(first_wins_);
    form_.evidence.status = Status::proved;
    form_.list_proof =
        std::move(prover_).finish(fmt::format("The rules:\n\n{}\nThe strategy:\n  {}\n\nThe winner leaves only "
                                              "balanced boards: each is its own image, and keeps "
                                              "the cells that were used once he had opened.\nA board is the list "
                                              "`cell`, in which row r starts at `row_begins[r]`.\n",
                                              rules_.source->text, join(form_.mirror, "\n  ")));
    return std::move(form_);
  }

 private:
  std::optional<Start> start_with(const std::vector<Int>& sides, const Scope& scope) {
    eval::Given given = scope.fixed;
    for (std::size_t i = 0; i < sides.size(); ++i) given.values[scope.free[i]] = sides[i];
    return StartSampler(context_, scope).start_at(std::move(given));
  }

  // `odd_sides` has a bit for each free variable.
  bool settles(std::size_t odd_sides) {
    std::vector<Int> sides;
    std::vector<lang::Expr> tests;
    for (const lang::Slot slot : form_.scope.free) {
      const Int parity = static_cast<Int>(odd_sides >> sides.size() & 1);
      sides.push_back(example_sides.at(sides.size()) + parity);
      tests.push_back((Tree(make_variable(rules_, slot)) % 2 == parity).expr);
    }
    const lang::Expr all = conjoin(tests);
    if (!start_with(sides, form_.scope) && prover_.shows_none(all)) return true;
    Scope unbounded = form_.scope;
    unbounded.given = lang::make_truth(true);
    const std::optional<Start> example = start_with(sides, unbounded);
    if (!example) return false;
    lang::Expr sizes = all;
    const lang::Expr side = make_variable(rules_, form_.scope.free[0]);
    const auto strategy = guess_mirror(context_, *example, [&](const proof::lists::MirrorStrategy& guess) {
      if (prover_.shows_win(sizes = all, guess)) return true;
      sizes = lang::conjoin({all, make_operation(lang::Op::greater_equal, side, least_regular_side)});
      return sides.size() == 1 && prover_.shows_win(sizes, guess);
    });
    if (!strategy) return false;
    if (strategy->winner == Player::first) first_wins_.push_back(sizes);
    form_.mirror.push_back(words_for(rules_, sizes, *strategy));
    return sizes == all || settles_small_sides(side, static_cast<Int>(odd_sides));
  }

  bool settles_small_sides(const lang::Expr& side, Int parity) {
    if (!prover_.shows_none(make_operation(lang::Op::less, side, 0))) return false;
    for (Int size = parity; size < least_regular_side; size += 2) {
      const lang::Expr is_it = make_operation(lang::Op::equal, side, size);
      std::optional<Start> start = start_with({size}, form_.scope);
      if (!start && prover_.shows_none(is_it)) continue;
      if (!start || !solve_board(context_, *start) || start->label.winner == Winner::draw) return false;
      if (start->label.winner == Winner::first) first_wins_.push_back(is_it);
      form_.mirror.push_back(fmt::format("where {}, a search shows that {} wins", print::condition_text(rules_, is_it),
                                         rules_.name_of(start->label.winner)));
    }
    return true;
  }

  const Context& context_;
  const lang::Rules& rules_;
  proof::lists::MirrorProver prover_;
  ClosedForm form_;
  std::vector<lang::Expr> first_wins_;
};

}  // namespace

std::optional<ClosedForm> find_by_mirror(const Context& context, const Scope& scope) {
  const proof::lists::Starts starts{scope.fixed, scope.free, scope.given};
  if (scope.quantity != Quantity::outcome || scope.free.size() > example_sides.size() ||
      !is_one_board(*context.rules, starts) || !are_all_sides(*context.rules, scope)) {
    return std::nullopt;
  }
  std::optional<ClosedForm> form;
  try {
    within_effort(context.budget, effort_for_mirrors, [&] { form = MirrorSearch(context, scope, starts).run(); });
  } catch (const Error& error) {
    // The board of the examples may be none of the scope's.
    if (error.fault != Fault::rules) throw;
  }
  return form;
}

}  // namespace backsolve::formula
