// One ordered number for whatever is asked of a position, and its short code for tables.
//
// A value is the first player's: 1, 0 or -1 for an outcome, and the score for a score. For a remoteness a win in r
// moves is `far - r`, and a win by endless play 1. A Grundy value is itself, and belongs to neither player.
#pragma once

#include <limits>
#include <optional>

#include "engines/search/core/kernel.hpp"
#include "eval/value_domain.hpp"

namespace backsolve::search {

constexpr Int negated_if(bool negate, Int number) { return (number ^ -Int{negate}) + Int{negate}; }

[[noreturn]] void refuse_score(Wide score);

// The greatest number and its negative stand for no bound, so a score lies strictly between them.
inline Int add_scores(Int left, Int right) {
  const Wide sum = Wide{left} + right;
  if (sum >= std::numeric_limits<Int>::max() || sum <= -std::numeric_limits<Int>::max()) refuse_score(sum);
  return static_cast<Int>(sum);
}

// The least Grundy value that no move of a position leads to, given that of each successor. `seen` is work space.
Int least_excluded(const Moves& moves, std::size_t position, FunctionRef<Int(std::size_t)> value_of,
                   Buffer<bool>& seen);

// The value domains that the search has.
enum class ValueKind : std::uint8_t { outcome, remoteness, grundy, score };

struct ValueEncoding {
  static constexpr Int far = Int{1} << 40;

  const eval::ValueDomain* domain = nullptr;  // what is computed, which may be more than is asked
  ValueKind kind = ValueKind::outcome;
  Int top = 1;  // no value is above this, or below its negative
  std::optional<Player> endless_winner;

  // Nothing for a domain that the search lacks.
  static std::optional<ValueEncoding> of(const eval::ValueDomain& domain, const lang::Rules& rules);

  bool allows_cycles() const { return domain->allows_cycles; }

  // `result` is the payoff, or else 1, 0 or -1.
  Int of_ending(Int result) const {
    if (kind == ValueKind::grundy) return 0;
    return kind == ValueKind::score ? add_scores(0, result) : result * top;
  }
  Int of_endless_play() const { return endless_winner ? negated_if(*endless_winner == Player::second, 1) : 0; }

  // The value one move earlier, and one move later, leaving gains aside.
  Int earlier(Int value) const { return kind == ValueKind::remoteness ? value - (value > 1) + (value < -1) : value; }
  Int later(Int value) const { return kind == ValueKind::remoteness ? value + (value > 1) - (value < -1) : value; }

  // A size, then a sign in the lowest bit, so that `code ^ 1` changes the players' roles.
  Word code_of(Int value) const {
    return static_cast<Word>(mirrored(negated_if(value < 0, value))) << 1 | static_cast<Word>(value < 0);
  }
  Int value_of_code(Word code) const { return negated_if((code & 1) != 0, mirrored(static_cast<Int>(code >> 1))); }

  Winner winner(Int value, Player mover) const {
    if (kind == ValueKind::grundy) return eval::grundy_label(value, mover).winner;
    // With no branch, since the sign cannot be predicted.
    static_assert(Winner::first == Winner{0} && Winner::second == Winner{1} && Winner::draw == Winner{2});
    return static_cast<Winner>((value < 0) + 2 * (value == 0));
  }

  // For a position with that `turn`, whose key has that value and the players' roles `swapped`.
  Label label(Int value, bool swapped, Player turn, Quantity asked) const {
    if (kind != ValueKind::grundy) value = negated_if(swapped, value);
    Label label{winner(value, turn), value};
    if (kind == ValueKind::remoteness) label.number = std::abs(value) <= 1 ? -1 : far - std::abs(value);
    return eval::as_asked(asked, label);
  }

 private:
  // Neither this nor the sign can be predicted, so there is no branch.
  Int mirrored(Int size) const {
    const Int last_plain = kind == ValueKind::remoteness ? 1 : std::numeric_limits<Int>::max();
    return size ^ ((size ^ (far + 2 - size)) & -Int{size > last_plain});
  }
};

}  // namespace backsolve::search
