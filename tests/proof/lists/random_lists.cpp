#include "proof/lists/random_lists.hpp"

#include <fmt/core.h>

#include "lang/parse/parse.hpp"

namespace backsolve::test {

ListGame::ListGame(const std::string& text, Quantity quantity)
    : context{lang::parse_rules(text, "test.game"), budget}, scope{.quantity = quantity} {
  const lang::Rules& rules = *context.rules;
  scope.fixed.values.resize(rules.first_local);
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    if (!rules.variables[slot].initial) scope.free.push_back(slot);
  }
}

std::string random_fold(Random& random) {
  static const std::vector<std::string> lists{
      "a",
      "sort(a)",
      "reverse(a)",
      "a[:min(abs(m), len(a))]",
      "a[len(a) / 2:]",
      "a + [m] + a",
      "[v % 3 for v in a]",
      "[v * 9 - m for v in a if v != 1]",
      "[v > m for v in a]",
      "[(p + 1) * (a[p] - m) for p in 0..<len(a)]",
      "[a[p] for p in 0..<len(a) if p != m]",
      "[(-1) ** p * a[p] for p in 0..<len(a)]",
      "[a[p] * 7 for p in 0..<len(a) if (len(a) - p) % 2 == 1]",
      "[a[p] - a[p - 1] for p in 1..<len(a)]",
      "[a[p - 1:p + 2] == [1, 1, 0] for p in 1..len(a) - 2]",
      "[p < m ? a[p] : p > m + 1 ? 2 * a[p - 1] : p for p in 1..<len(a)]",
      "[count(w == v for w in a) for v in a]",
      "[sum(a[:p]) ^ 17 for p in 0..len(a)]",
      "[v == max(a) for v in a]",
      "[m - v <= min(a) or 2 * v == m for v in a]",
      "sort(a)[len(a) / 2:]",
      "reverse(sort(a))[:min(len(a), 2)]",
      "[(-1) ** p * reverse(sort(a))[p] for p in 0..<len(a)]",
      "[sort(v % 3 for v in a if v != m)[p] for p in 0..<count(v != m for v in a) if (p + m) % 2 == 0]",
      "[sort(a)[p] - a[p] for p in 0..<len(a)]",
      "[p % 2 == 1 and reverse(a)[p] > m for p in 0..<len(a)]",
      "[v in a[len(a) / 2:] + [m] for v in a]",
      "[v != m and v % 2 == 0 for v in a]",
      "[mex(a), index(a, m)]",
      "prefix_sums(a)",
      "sort(a + [v + m for v in a if v > m])",
  };
  static const std::vector<std::string> folds{"sum({})", "xor({})",       "count({})",     "any({})",
                                              "all({})", "max([0] + {})", "min({} + [9])", "len({})"};
  const std::string& list = one_of(random, lists);
  return fmt::format(fmt::runtime(one_of(random, folds)), list);
}

std::string random_list_rules(Random& random) {
  static const std::vector<std::string> types{"nat[]", "int[]", "(0..3)[1..]", "nat[0..4]"};
  static const std::vector<std::string> binders{"i in 0..<len(a), k in 1..a[i]",
                                                "i in 0..<len(a), k in 0..2",
                                                "i in 1..len(a), k in a",
                                                "(i, k) in [[0, 1], [1, 2]]",
                                                "i in 0..<len(a), k in 0..<len(a)",
                                                "i in 0..<len(a), k in divisors(a[i] + 1)",
                                                "pick in product([[0, 1] for _ in a]), i in [0], k in [count(pick)]"};
  static const std::vector<std::string> statements{
      "a[i] -= k",
      "a[i] = a[i] ^ k",
      "a = remove(a, i)",
      "a = a[:i] + a[i + k:]",
      "a += [k] * 2",
      "a[i], a[0] = a[0], a[i] - 1",
      "a = [x - k for x in a]",
      "m = i",
      "a = sort(a); m = a[i]",
      "m, a = len(a), reverse(a)",
      "require a[i] != m",
      "if a[i] > 1 { a = a[1:]; again } else { require k > 0; m -= 1 }",
      "for j in i..<len(a) { if a[j] > k { a[j] -= turn + 1 } }",
      "for j in [0, 1] { a[j] += m }",
      "for v in sort(a) { if v > k { m += v } else { m -= 1; require v != 2 } }",
      "for j in [p + 1 for p in 0..<len(a) if a[p] != k] { a[j] += j; m += len(a) }",
      "m = [p for p in 0..<len(a) if a[p] > k][0]",
  };
  std::string text = "state a: " + one_of(random, types) + "\nstate m: -1..\n";
  if (random.one_in(4)) text += "legal if " + random_fold(random) + " != 2\n";
  text += "move play(" + one_of(random, binders) + ")";
  if (random.one_in(3)) text += " if " + random_fold(random) + " != k";
  text += " {\n";
  for (Int count = random.between(1, 2); count > 0; --count) text += one_of(random, statements) + "\n";
  text += "}\n";
  if (random.one_in(2)) text += "turn wins if stuck and m > 0\n";
  if (random.one_in(2)) text += "draw if " + random_fold(random) + " == 3\n";
  return text;
}

std::string random_fold_of_rows(Random& random) {
  static const std::vector<std::string> folds{
      "sum(sum(row) for row in a)",
      "count(v == m for row in a for v in row)",
      "count(any(row) for row in a)",
      "count(sum(row) % 2 for row in a)",
      "xor(len(row) + sum(row) for row in a)",
      "max([0] + [count(row) for row in a])",
      "count(all(len(row) <= c or row[c] == 0 for row in a) for c in 0..<len(a))",
      "sum(a[r][c] for r in 0..<len(a) for c in 0..<len(a[r]) if (r + c) % 2 == 0)",
      "sum(a[r][r] for r in 0..<len(a) if r < len(a[r]))",
      "count(row in a[len(a) / 2:] for row in a)",
      "count(a[r - 1] <= a[r] for r in 1..<len(a))",
      "sum(r * sum(sort(a)[r]) for r in 0..<len(a))",
  };
  return one_of(random, folds);
}

std::string random_rules_of_rows(Random& random) {
  static const std::vector<std::string> types{"nat[][]", "(0..2)[][5]", "bool[1..][0..2]"};
  static const std::vector<std::string> statements{
      "a[i][k] -= 1",
      "a[i][k], a[0][0] = a[0][0], a[i][k]",
      "a[i] = [0] * len(a[i])",
      "a[i] = a[i][k:]",
      "a = remove(a, i)",
      "a += [a[i]]",
      "for r in 0..<len(a) { a[r][k] = 0 }",
      "for c in k..<len(a[i]) { m += a[i][c]; a[i][c] = a[0][c] }",
      "for r in 0..i { for c in 0..<k { a[r][c] = 1 - a[r][c] } }",
      "require a[i] != a[0]; m = index(a, a[i])",
  };
  std::string text = "state a: " + one_of(random, types) + "\nstate m: -1..\nmove play(i in 0..<len(a), k in 0..2)";
  if (random.one_in(2)) text += " if " + random_fold_of_rows(random) + " != k";
  return text + " { " + one_of(random, statements) + " }\n";
}

}  // namespace backsolve::test
