// What the statements of a move do, as expressions about the position before it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "reduce/algebra/expressions.hpp"

namespace backsolve::reduce {

struct Effect {
  std::vector<Expr> conditions;  // of `require`, in order
  Expr gain = make_number(0);
  Expr again = make_truth(false);
  std::map<Slot, Expr> next;  // of the state variables that may change

  Block statements(const Rules& rules) const;
};

// Nothing for a block with `part`, an assignment inside a list of lists or a loop that is not a sum, or that is too
// long written out. A value that nothing uses is not evaluated, so its faults go unnoticed.
std::optional<Effect> effect_of(const Rules& rules, const Block& block);

// Whether it may end the game while a move is on offer.
inline bool ends_early(const lang::Ending& ending) { return ending.condition.op != Op::stuck; }

// What must hold of a move's binders, with defs written out: its guard, and its `require`s as far as they can be read.
std::vector<Expr> conditions_on_binders(const Rules& rules, const Move& move);

// A move's guard and first `require`s, and then its other statements, with the `let`s before those written out.
struct GuardedBlock {
  std::vector<Expr> conditions;
  Block changes;
};
GuardedBlock as_guarded_block(const Rules& rules, const Move& move);

// A list with the same items in some order: a stretch of `divisors(n)` becomes a selection, and no list is reordered.
Expr as_set_of_items(Expr list);

// A binder `x in [y for y in ys if c]` becomes `x in ys`, with c before the guard. False if none does.
bool move_filters_to_guard(Move& move);

// Each loop that only gains, or only adds to a variable, becomes one statement with a `sum` or an `xor`.
Block with_loops_summed(Block block);

// Each `[f(xs[i + c]) for i in low..high]` of a list that is wanted becomes `[f(x) for x in xs[low + c:high + c + 1]]`.
Expr with_slices(Expr expr, FunctionRef<bool(const Expr&)> is_wanted);

}  // namespace backsolve::reduce
