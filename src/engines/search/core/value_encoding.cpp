#include "engines/search/core/value_encoding.hpp"

#include "backsolve/error.hpp"

namespace backsolve::search {

void refuse_score(Wide score) {
  if (score == static_cast<Int>(score)) {
    throw Error(Fault::limit, "a score is at the very end of the 64-bit range, which the search cannot hold",
                "use --engine interpreter, or smaller gains");
  }
  throw Error(Fault::rules, "overflow: a score does not fit in 64 bits", "use smaller gains and payoffs")
      .caused_by(Error::Cause::overflow);
}

std::optional<ValueEncoding> ValueEncoding::of(const eval::ValueDomain& domain, const lang::Rules& rules) {
  constexpr Int unbounded = std::numeric_limits<Int>::max();
  if (domain == eval::outcomes) return {{&domain, ValueKind::outcome, 1, rules.endless_winner}};
  if (domain == eval::remotenesses) return {{&domain, ValueKind::remoteness, far, rules.endless_winner}};
  if (domain == eval::grundy_values) return {{&domain, ValueKind::grundy, unbounded, rules.endless_winner}};
  if (domain == eval::scores) return {{&domain, ValueKind::score, unbounded}};
  return std::nullopt;
}

Int least_excluded(const Moves& moves, std::size_t position, FunctionRef<Int(std::size_t)> value_of,
                   Buffer<bool>& seen) {
  const std::size_t end = moves.ends[position];
  seen.assign(end - moves.begin(position) + 2, false);
  seen[0] = (moves.marks[position] & Moves::empties) != 0;
  std::size_t sum = 0;
  for (std::size_t move = moves.begin(position); move < end; ++move) {
    sum ^= static_cast<std::size_t>(value_of(move));
    if (move + 1 < end && (moves.links[move + 1] & Moves::joined) != 0) continue;
    if (sum < seen.size()) seen[sum] = true;
    sum = 0;
  }
  return std::find(seen.begin(), seen.end(), false) - seen.begin();
}

}  // namespace backsolve::search
