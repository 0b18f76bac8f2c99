// Random games on a long list that only loses its ends, which the sweep and the search get as two integers.
#include <gtest/gtest.h>

#include "support/labels.hpp"
#include "support/random_game.hpp"

namespace backsolve::test {
namespace {

// clang-format off
std::vector<Grammar> window_grammars() {
  const Grammar plain{
      {"game", {"state a: @type = [(i * i + @step * i) % @base for i in 0..<25]\nstate k: 0..2 = 1\ndef n = len(a)\n@move\n@move\n@ending\n@extra"}},
      {"type", {"nat[]", "(0..9)[..30]", "int[2..]"}},
      {"base", {"2", "5", "7"}},
      {"step", {"1", "2", "3"}},
      {"item", {"a[0]", "a[n - 1]", "a[n / 2]", "a[a[0] % n]", "sum(a)", "max(a)", "count(x > 1 for x in a)", "n", "k"}},
      {"test", {"@item % 2 == 0", "@item > @item", "a != reverse(a)", "@step in a", "a[:1] == a[n - 1:]"}},
      {"and", {"", "", " and @test"}},
      {"move", {"move @id if n >= 3@and { @before@trim@after }", "move @id(j in 1..min(k + 1, n)) { @before a = @part@after }"}},
      {"part", {"a[j:]", "a[:n - j]", "k == j ? a[1:] : a[:n - 1]"}},
      {"trim", {"a = a[@step:]", "a = a[1:n - @step % 3]", "a = remove(a, 0)", "a = remove(a, len(a) - 1)", "a = a[1:]; a = a[:n - 1]",
                "k, a = @item % 3, a[1:]", "if @test { a = a[2:] } else { a = a[:n - 1] }", "for _ in 1..2 { a = a[1:] }"}},
      {"before", {"", "", "k = @item % 3; "}},
      {"after", {"", "", "; again", "; require n == 0 or @test"}},
      {"ending", {"", "opponent wins if n == 4 and @test", "draw if n > 0 and @item == 3"}},
      {"extra", {"", "", "legal if n != 7 or @test"}}};
  Grammar scored = plain;
  scored["before"] = {"gain @item; "};
  scored["ending"] = {"", "payoff sum(a) if stuck"};
  return {plain, scored};
}
// clang-format on

// Nothing if the engine refuses the game.
std::optional<std::vector<Label>> labels_from(EngineKind engine, const RandomGame& game, Quantity quantity) {
  try {
    return labels_with({.limits = {.threads = 1}, .engine = engine}, game, quantity);
  } catch (const Error& error) {
    if (engine != EngineKind::sweep || error.fault == Fault::rules || error.fault == Fault::system) throw;
    return std::nullopt;
  }
}

TEST(WindowTwin, LabelsEveryPositionAsTheInterpreterDoes) {
  unsigned compared = 0;
  const auto check = [&](const RandomGame& game) -> std::string {
    if (game.has_fault) return "";
    const Quantity quantity = game.quantities[game.text.size() % game.quantities.size()];
    const auto truth = labels_from(EngineKind::interpreter, game, quantity);
    for (const EngineKind engine : {EngineKind::sweep, EngineKind::search}) {
      const auto labels = labels_from(engine, game, quantity);
      if (labels && labels != truth) return std::string(name_of(engine)) + " differs";
      compared += labels ? 1 : 0;
    }
    return "";
  };
  EXPECT_EQ(find_failure(window_grammars(), 12, check), "");
  EXPECT_GT(compared, 12U);
}

}  // namespace
}  // namespace backsolve::test
