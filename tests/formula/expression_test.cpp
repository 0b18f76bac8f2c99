// Evaluating and printing formulas, against the interpreter.
#include "formula/expression.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "eval/interpreter.hpp"
#include "formula/learn/lists/tidy.hpp"
#include "formula/tree_forms.hpp"
#include "lang/parse/parse.hpp"
#include "print/printer.hpp"
#include "support/formula_phrases.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

class Phrases : public testing::Test {
 protected:
  eval::Position position(Int x, Int y, std::vector<Int> items = {3, -1, 4}) {
    return {{x, y, Value::list_of(std::move(items))}};
  }
  std::optional<Int> value(const std::string& text, const eval::Position& at) {
    return Expression(*rules, parse(*rules, text)).value({instance->fixed, at.state}, budget);
  }
  std::string tidy(const std::string& when) {
    return print::expression_text(*rules, *tidied({.value = parse(*rules, when)}).value);
  }

  Budget budget;
  std::shared_ptr<const lang::Rules> rules = lang::parse_rules(test::phrase_rules, "rules");
  std::shared_ptr<const eval::Instance> instance = eval::instantiate(rules, {}, budget);
  eval::Interpreter interpreter{instance, budget};
};

TEST_F(Phrases, HaveTheInterpretersValueAsWrittenPrintedAndTidied) {
  Random rng(7);
  for (const char* text : test::sample_phrases) {
    const lang::Phrase phrase = phrase_of(*rules, parse(*rules, text));
    const std::string printed = print::Printer(*rules).print(phrase.expr).text;
    for (int round = 0; round < 20; ++round) {
      const auto small = [&] { return rng.between(-9, 9); };
      const eval::Position at = position(small(), small(), {small(), small(), small()});
      const Int expected = interpreter.evaluate(phrase, at).number();
      ASSERT_EQ(value(text, at), expected) << text;
      ASSERT_EQ(value(printed, at), expected) << printed;
      ASSERT_EQ(value(tidy(text), at), expected) << tidy(text);
    }
  }
}

TEST_F(Phrases, DoNotOverflowOnTheWay) {
  const Int large = 9'000'000'000'000'000'000;
  EXPECT_EQ(value("(x + y) % 7", position(large, large)), static_cast<Int>(2 * (large % 7) % 7));
  EXPECT_EQ(value("isqrt(4 * x * x) / 2", position(-large, 0)), large);
  EXPECT_EQ(value("sum(a) / 3", position(0, 0, {large, large, large})), large);
  EXPECT_EQ(value("x + y", position(large, large)), std::nullopt);
}

TEST_F(Phrases, HaveNoValueWhereTheyAreUndefined) {
  for (const char* text : {"x / y", "x % y", "a[x]", "isqrt(-x)", "max(a[:0])", "[1, 2][x]", "divisors(y)[0]"}) {
    EXPECT_EQ(value(text, position(3, 0)), std::nullopt) << text;
  }
  EXPECT_EQ(value("y == 0 or x / y > 1", position(3, 0)), 1);
}

TEST_F(Phrases, AreRewordedAsAPersonWouldWriteThem) {
  EXPECT_EQ(tidy("not (count(v > x for v in a) == 0 or (x - y) <= 0)"), "any(v > x for v in a) and x > y");
  EXPECT_EQ(tidy("(x % 2 == 1 and (x == y) == 0) or (x % 2 == 0 and (x == y) == 1)"), "(x % 2 == 1) == (x != y)");
  EXPECT_EQ(tidy("len(reverse(sort(a))) not in [1, 2] and 0 <= x < y"), "len(a) not in [1, 2] and 0 <= x < y");
  EXPECT_EQ(tidy("(a != reverse(a)) % 2 == 0 and (x < y) % 1 == 0"), "a == reverse(a) and (x < y) % 1 == 0");
  const FormulaTree flipped = tidied({.when = parse(*rules, "not (x > 1 and y == 2)")});
  EXPECT_EQ(flipped.player, Player::second);
  EXPECT_EQ(flipped.when, parse(*rules, "x > 1 and y == 2"));
}

Expr random_tree_of(const lang::Rules& rules, int depth, Random& rng) {
  if (depth == 0) {
    return rng.between(0, 2) == 0
               ? lang::make_number(rng.between(-3, 3))
               : make_variable(rules, rules.first_state + static_cast<lang::Slot>(rng.between(0, 1)));
  }
  Op op = Op::number;
  while (!is_arithmetic(op) && op != Op::logical_and && op != Op::logical_or && op != Op::choose) {
    op = lang::all_ops[static_cast<std::size_t>(rng.between(0, std::ssize(lang::all_ops) - 1))];
  }
  std::vector<Expr> operands;
  while (std::ssize(operands) < about(op).arity) {
    operands.push_back(random_tree_of(rules, static_cast<int>(rng.between(0, depth - 1)), rng));
  }
  return make_operation(op, std::move(operands));
}

TEST_F(Phrases, ThatAreBuiltKeepTheirValueWhenPrinted) {
  Random rng(11);
  for (int round = 0; round < 2000; ++round) {
    const Expr built = random_tree_of(*rules, 3, rng);
    const std::optional<Expr> read = as_printed(*rules, built, false);
    ASSERT_TRUE(read) << print::expression_text(*rules, built);
    const eval::Position at = position(rng.between(-3, 3), rng.between(0, 3));
    const Environment point{instance->fixed, at.state};
    ASSERT_EQ(Expression(*rules, *read).value(point, budget), Expression(*rules, built).value(point, budget))
        << print::expression_text(*rules, built);
  }
}

TEST_F(Phrases, AreEqualWhateverTheirLocalsAreCalled) {
  const Expr list = parse(*rules, "a");
  const Expr built = make_comprehension(list, [&](const Expr& outer) {
    return make_comprehension(list, [&](const Expr& inner) { return make_operation(Op::subtract, {outer, inner}); });
  });
  EXPECT_EQ(built, parse(*rules, "[[p - q for q in a] for p in a]"));
  EXPECT_NE(built, parse(*rules, "[[q - p for q in a] for p in a]"));
  EXPECT_NE(parse(*rules, "x + 1"), parse(*rules, "y + 1"));
}

TEST(Printing, GivesTheMeaningOfTheTextWhereADefHidesAFunction) {
  const auto rules = lang::parse_rules("def abs(t) = t + 1\ndef gcd(t) = t\nstate n: int\nmove m { }", "rules");
  const Expr n = parse(*rules, "n");
  EXPECT_EQ(as_printed(*rules, make_operation(Op::abs, {n}), false), parse(*rules, "n + 1"));
  EXPECT_EQ(as_printed(*rules, make_operation(Op::gcd, n, 6), false), std::nullopt);
}

TEST(Printing, WritesDefsOutWithinALimit) {
  const auto rules = lang::parse_rules(
      "def above(t) = any(p > t for p in a)\ndef twice(t) = t + t\nstate a: int[]\nmove m { }", "rules");
  EXPECT_EQ(print::expression_text(*rules, parse(*rules, "above(sum(p % 2 for p in a))")),
            "any(w > sum(v % 2 for v in a) for w in a)");
  std::string nested = "1";
  for (int depth = 0; depth < 40; ++depth) nested = "twice(" + nested + ")";
  const Expr huge = parse(*rules, nested);
  EXPECT_THROW(print::expression_text(*rules, huge), Error);
}

TEST(Trees, AreToldFromOtherGraphs) {
  using enum TreeForm::Kind;
  Random rng(3);
  for (const TreeForm form : {TreeForm{neighbours, 0}, {neighbours, 1}, {distances, 0}, {edges, 0}, {edges, 1}}) {
    for (Int rows = 4; rows < 12; ++rows) {
      Value tree = random_tree(form, rows, rng);
      ASSERT_TRUE(is_tree(tree, form));
      EXPECT_EQ(tree_form_of(tree).value().kind, form.kind);
      tree.set(2, tree.at(3));
      tree.mutable_list_at(2).set(0, tree.list_at(2).int_at(tree.list_at(2).size() - 1));
      tree.mutable_list_at(3).set(0, 3);
      EXPECT_FALSE(is_tree(tree, form));
    }
  }
}

}  // namespace
}  // namespace backsolve::formula
