// Proves or refutes a certificate against a game, over unbounded integers, knowing nothing of how it was found.
//
// Limits on effort count steps, not seconds, so the same question gets the same answer on every run. The budget is
// checked throughout: a time-out, a slice that is over or a cancellation throws, and never gives a result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsolve/terms.hpp"
#include "base/budget.hpp"
#include "ir/model.hpp"

namespace backsolve::proof {

// Terms over the model's cells, `turn` and free parameters. Slices are `select`s on `turn` and the small cells.
// Types, `Model::legal` and `Model::assumption` are taken as given, and need not be repeated here.
struct Certificate {
  Quantity quantity = Quantity::outcome;  // not `remoteness`

  ir::Term start = ir::one;  // the positions asked about: defaults, `turn` and `--given`
  // Holds at every start and survives every move. The formula is proved wherever it holds.
  ir::Term invariant = ir::one;

  // For an outcome: where each player wins. Where neither does, it is a draw. In a game with `part` an outcome can be
  // proved only if every Grundy value is 0 or 1: otherwise certify the Grundy values.
  std::array<ir::Term, 2> wins{ir::zero, ir::zero};
  ir::Term value = ir::zero;  // the Grundy value, the score still to come, or a number times `denominator`
  ir::Term error = ir::zero;  // where evaluating the formula is an error, as `Faults::error`

  // Optional, compared in dictionary order: what every move lowers or, in a game with cycles, what the winner can keep
  // lowering. The prover looks for its own too.
  std::vector<ir::Term> ranking;

  // For canonical forms: a power of two. Neither their formula nor their invariant may read `turn`.
  Int denominator = 1;
};

// `Certificate::wins` for a game without draws, from the condition under which the player to move wins.
std::array<ir::Term, 2> wins_by_mover(ir::Model& model, ir::Term mover_wins);

// What a proof must show.
enum class Requirement : std::uint8_t {
  statement,    // what `decide` was asked
  start,        // the invariant holds at every start
  invariant,    // it survives every move
  no_error,     // neither the rules nor the formula raise an error
  consistent,   // the formula names one winner, or a Grundy value that is not negative
  ending,       // it agrees with the endings
  no_escape,    // no move does better than it says, or keeps the Grundy value
  keeping,      // some move does as well as it says, or reaches each smaller Grundy value
  termination,  // play ends, or the winner can make it end
};

// Why play ends.
struct Descent {
  enum class Kind : std::uint8_t {
    measure,        // every move lowers it
    lexicographic,  // likewise, of several terms
    rankings,       // each player who needs play to end can lower his own
  };
  Kind kind = Kind::measure;
  std::string text;  // in expressions of the rules language
};

struct Result {
  // `proved`. `refuted`: the certificate fails `requirement` at the counterexample, so the formula is wrong there or
  // one move on, or the invariant is too weak. `unknown`: `requirement` was not settled. Termination is looked at last.
  Status status = Status::unknown;
  Requirement requirement = Requirement::statement;
  // When refuted: a small position, indexed as `Terms::variables`. It meets the invariant, but need not be reachable.
  std::optional<std::vector<Int>> counterexample;
  std::string reason;  // unless proved: a clause, such as "no measure was found"
  Descent descent;     // when proved
};

// How hard to try before `unknown`: about 0.1 s, 1 s and 10 s for each requirement that is not settled.
enum class Effort : std::uint8_t { brief, normal, thorough };

// Linear terms with constant moduli, `abs`, `min`, `max`, `^`, `&`, `|`, `popcount(n) == c` and any function of small
// bounded terms are decided outright, usually in milliseconds: call this freely to get counterexamples. So are Beatty
// sequences, as `isqrt(5 * t * t)`, more slowly. Variable moduli, products, `is_prime` and `gcd` are attempted.
Result prove(const ir::Model& model, const Certificate& certificate, Budget& budget, Effort effort = Effort::normal);

// Whether a condition holds for all values of its variables, within their ranges and choices; nothing else is assumed.
// For comparing a claim with a proved formula, for simplifying, and for finding values that meet a condition.
Result decide(const ir::Terms& terms, ir::Term statement, Budget& budget, Effort effort = Effort::normal);

// Whether a measure is proved that every move lowers, wherever the invariant holds.
bool always_ends(const ir::Model& model, ir::Term invariant, Budget& budget, Effort effort = Effort::normal);

// A commented, self-contained SMT-LIB script in which every `check-sat` is `unsat`. `claim` heads it, as a comment.
// Nothing unless the certificate is proved.
std::optional<std::string> export_proof(const ir::Model& model, const Certificate& certificate,
                                        const std::string& claim, Budget& budget);

// Names the provers and their versions, for `--version` and the key of a cache.
std::string version();

}  // namespace backsolve::proof
