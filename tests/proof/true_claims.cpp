#include "proof/claims.hpp"

namespace backsolve::test {
namespace {

TextClaim stones() {
  return {.name = "stones",
          .rules = R"(players Alice, Bob
            state x, y, z: nat
            state barred: 0..2 = 0
            legal if (barred != 1 or x > 0) and (barred != 2 or y > 0)
            move one   if x > (barred == 1) { x -= 1;         if turn == Alice { barred = 0 } }
            move two   if y > (barred == 2) { y -= 1; x += 1; if turn == Alice { barred = 1 } }
            move three                      { z -= 1; y += 1; if turn == Alice { barred = 2 } }
            move barred_one by Bob if barred == 1 { x -= 1;         barred = 0 }
            move barred_two by Bob if barred == 2 { y -= 1; x += 1; barred = 1 }
            Alice wins if x + y + z == 0
            Bob wins if stuck)",
          .second_wins = R"((turn == Alice
            ? z > x and (x + z) % 2 == 1 or [barred, x, y, z] in [[0, 0, 0, 2], [1, 1, y, 0], [1, 1, 0, 1], [2, 0, 1, 0]]
            : z >= max(x, 1) and (x + z) % 2 == 0 or [barred, x, y, z] in [[0, 1, 0, 2], [1, 2, y, 0], [1, 2, 0, 1],
                [1, 1, 0, 2], [2, 0, y, 0], [2, 1, 1, 0], [2, 0, 1, 1]]))"};
}

std::vector<TextClaim> linear_claims() {
  return {
      stones(),
      {.name = "take_three", .rules = "state n: nat; move take(k in 1..3) { n -= k }", .mover_wins = "n % 4 != 0"},
      {.name = "misere",
       .rules = "state n: nat; move take(k in 1..3) { n -= k }; turn wins if stuck",
       .mover_wins = "n % 4 != 1"},
      {.name = "long_period",
       .rules = "state n: nat; move take(k in [2, 5, 7]) { n -= k }",
       .mover_wins = "n % 22 not in [0, 1, 4, 10, 13, 14]"},
      {.name = "grundy",
       .rules = "state n: nat; move take(k in [1, 3, 4]) { n -= k }",
       .grundy = "[0, 1, 0, 1, 2, 3, 2][n % 7]"},
      {.name = "transfer",
       .rules = "state x, y: nat; move a(i in 1..x / 2) { x -= 2 * i; y += i }; move b(i in 1..y / 2) { y -= 2 * i; x "
                "+= i }",
       .mover_wins = "abs(x - y) > 1"},
      {.name = "chocolate",
       .rules = R"(state n, m: 1..
         move rows(k in 1..<n) { part { n = k }; part { n -= k } }
         move columns(k in 1..<m) { part { m = k }; part { m -= k } })",
       .mover_wins = "n % 2 == 0 or m % 2 == 0"},
      {.name = "primes",
       .rules = "state n: 1..; move take(p in 1..<n) if p == 1 or is_prime(p) { n -= p }",
       .mover_wins = "n % 4 != 1"},
      {.name = "score",
       .rules = "state n: nat; move take(k in 1..2) { n -= k; gain k }",
       .score = "(turn == First ? 1 : -1) * [0, 1, 2, 1][n % 4]"},
      {.name = "again",
       .rules = "state n: nat; move one { n -= 1 }; move two { n -= 2; again }",
       .mover_wins = "n % 2 == 1"},
      {.name = "own_mover",
       .rules =
           "state n: nat; mover n % 3 == 0 ? First : Second; move take(k in 1..2) { n -= k }; First wins if n == 1",
       .first_wins = "n in [1, 3]"},
      {.name = "invariant",
       .rules = "state n: int; move take(k in [2, 4]) if n >= k { n -= k }; opponent wins if 10 / (n - 1) == -10",
       .mover_wins = "n % 6 != 0",
       .start = "n == 100",
       .invariant = "n >= 0 and n % 2 == 0"},
      {.name = "chase",
       .rules = R"(param n: 2..; state a, b: 1..n; legal if a != b
         move left(d in [-1, 1]) by First { a += d }
         move right(d in [-1, 1]) by Second { b += d })",
       .mover_wins = "(b - a) % 2 == 0"},
      {.name = "capture",
       .rules = R"(state c, m: nat
         move hunt(d in [-1, 1]) by First { c += d }
         move flee(d in [-1, 1]) by Second { m += d }
         First wins if c == m; Second wins if endless)",
       .first_wins = "c >= m - (turn == First)"},
      {.name = "tug_of_war",
       .rules = R"(state n: int
         move up(k in 1..3) by First { n += k }
         move down(k in 1..2) by Second { n -= k }
         First wins if n >= 100; Second wins if n <= -100)",
       .first_wins = "n > (turn == First ? -100 : -98)"},
      {.name = "endless_draw",
       .rules = "state n: nat; move take(k in 1..2) { n -= k }; move pass if n > 3 { }",
       .first_wins = "n <= 5 and (turn == First ? n % 3 != 0 : n % 3 == 0)",
       .second_wins = "n <= 5 and (turn == Second ? n % 3 != 0 : n % 3 == 0)"},
      {.name = "endless_winner",
       .rules = "state n: nat; move down by First { n -= 2 }; move up(k in 0..(n > 9 ? 2 : 1)) by Second { n += k }\n"
                "First wins if n < 2; Second wins if endless",
       .first_wins = "n <= 11 - 2 * turn"},
  };
}

std::vector<TextClaim> parametric_claims() {
  const std::string up_to_k = "param k: 1..; state n: nat; move take(j in 1..k) { n -= j }";
  const std::string between = "param l: 1..; param r: l..; state n: nat; move take(j in l..r) { n -= j }";
  return {
      {.name = "up_to_k", .rules = up_to_k, .mover_wins = "n % (k + 1) != 0"},
      {.name = "up_to_k_grundy", .rules = up_to_k, .grundy = "n % (k + 1)"},
      {.name = "counting_up",
       .rules = "param k, t: 1..; state n: 0..t; move add(j in 1..k) { n += j }",
       .mover_wins = "(t - n) % (k + 1) != 0"},
      {.name = "between", .rules = between, .mover_wins = "n % (l + r) >= l"},
      {.name = "between_grundy", .rules = between, .grundy = "n % (l + r) / l"},
      {.name = "one_two_k",
       .rules = "param k: 3..; state n: nat; move take(s in [1, 2, k]) { n -= s }",
       .mover_wins = "k % 3 != 0 ? n % 3 != 0 : n % (k + 1) % 3 != 0 or n % (k + 1) == k"},
  };
}

std::vector<TextClaim> digit_claims() {
  const std::string heaps = "state a: nat[3]; move take(i in 0..<3, k in 1..a[i]) { a[i] -= k }";
  const std::string rook = "state a, b: nat; move x(k in 1..a) { a -= k }; move y(k in 1..b) { b -= k }\n";
  std::vector<TextClaim> claims{
      {.name = "nim", .rules = heaps, .grundy = "xor(a)"},
      {.name = "misere_nim",
       .rules = heaps + "; turn wins if stuck",
       .mover_wins = "max(a) <= 1 ? xor(a) == 0 : xor(a) != 0"},
      {.name = "slow_nim",
       .rules = "state a: nat[3]; move take(i in 0..<3, k in 1..4) { a[i] -= k }",
       .mover_wins = "xor(x % 5 for x in a) != 0"},
      {.name = "halving",
       .rules = "state n: 1..; move halve if n > 1 { n /= 2 }",
       .mover_wins = "bit_length(n) % 2 == 0"},
      {.name = "golden",
       .rules = rook + "move both(k in 1..min(a, b)) { a -= k; b -= k }",
       .mover_wins = "min(a, b) != (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2"},
      {.name = "silver",
       .rules = rook + "move both(k in 1..a, l in 1..b) if abs(k - l) < 2 { a -= k; b -= l }",
       .mover_wins = "(a - b) % 2 != 0 or min(a, b) != isqrt(2 * (abs(a - b) / 2) ** 2)"},
      {.name = "root_three",
       .rules = rook + "move both(k in 1..a, l in k..k + 1) { a -= k; b -= l }",
       .mover_wins = "a <= b ? (b - a) % 2 != 0 or a != isqrt(3 * (b - a) ** 2) / 2 : b != (a - b + isqrt(3 * (a - b) "
                     "** 2)) / 2"},
  };
  for (TextClaim& claim : claims) claim.suits_cvc5 = false;
  return claims;
}

}  // namespace

const std::vector<TextClaim>& true_claims() {
  static const std::vector<TextClaim> all = [] {
    std::vector<TextClaim> claims = linear_claims();
    for (const auto& more : {parametric_claims(), digit_claims()}) {
      claims.insert(claims.end(), more.begin(), more.end());
    }
    return claims;
  }();
  return all;
}

}  // namespace backsolve::test
