#include "proof/proof.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <atomic>

#include "backsolve/error.hpp"
#include "proof/claims.hpp"
#include "proof/decide/z3_session.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

namespace backsolve::test {
namespace {

using proof::Requirement;

const std::string take_three = "state n: nat; move take(k in 1..3) { n -= k }\n";

void expect_refuted(const TextClaim& claim, Requirement requirement, Int n) {
  LoweredClaim lowered(claim);
  const proof::Result result = lowered.prove();
  ASSERT_EQ(result.status, Status::refuted) << claim.rules;
  EXPECT_EQ(result.requirement, requirement) << claim.rules;
  EXPECT_EQ(lowered.value_in(result, "n"), n) << claim.rules;
}

void expect_no_end(const TextClaim& claim) {
  const proof::Result result = LoweredClaim(claim).prove();
  EXPECT_EQ(result.status, Status::unknown) << claim.rules;
  EXPECT_EQ(result.requirement, Requirement::termination) << claim.rules;
}

// Makes the certificate wrong where the condition holds.
void spoil(LoweredClaim& claim, ir::Term where) {
  ir::Terms& terms = claim.model.terms;
  const auto [first, second] = claim.certificate.wins;
  claim.certificate.wins = {terms.select(where, terms.negation(first), first), terms.select(where, first, second)};
  claim.certificate.value = terms.add(claim.certificate.value, where);
}

class TrueClaim : public testing::TestWithParam<std::size_t> {
 protected:
  const TextClaim& text() const { return true_claims()[GetParam()]; }
};

TEST_P(TrueClaim, IsProved) {
  const proof::Result result = LoweredClaim(text()).prove();
  EXPECT_EQ(result.status, Status::proved) << result.reason;
}

TEST_P(TrueClaim, IsRefutedWhenWrongAtOneValue) {
  for (const Int place : {38, 1'000'000}) {
    LoweredClaim claim(text());
    ir::Terms& terms = claim.model.terms;
    spoil(claim, terms.equal(claim.model.cells[0].term, terms.constant(place)));
    EXPECT_EQ(claim.prove().status, claim.model.rules->has_parts ? Status::unknown : Status::refuted) << place;
  }
}

INSTANTIATE_TEST_SUITE_P(Proof, TrueClaim, testing::Range(std::size_t{0}, true_claims().size()),
                         [](const auto& tested) { return true_claims()[tested.param].name; });

TEST(Proof, Cvc5AcceptsExportedProofs) {
  const Scratch scratch;
  int accepted = 0;
  for (const TextClaim& text : true_claims()) {
    if (!text.suits_cvc5) continue;
    LoweredClaim claim(text);
    const std::string script = proof::export_proof(claim.model, claim.certificate, text.name, claim.budget).value();
    std::string expected;
    for (std::size_t at = 0; (at = script.find("\n(check-sat)", at + 1)) != std::string::npos;) expected += "unsat\n";
    const Ran ran = run_command({"cvc5", "--incremental", "--tlimit=120000", scratch.write("proof.smt2", script)});
    EXPECT_NE(expected, "") << text.name;
    EXPECT_EQ(ran.out + ran.err, expected) << text.name;
    ++accepted;
  }
  EXPECT_GT(accepted, 10);
}

TEST(Proof, ExportsNothingUnlessProved) {
  LoweredClaim claim({.rules = take_three, .mover_wins = "n % 4 != 1"});
  EXPECT_EQ(proof::export_proof(claim.model, claim.certificate, "", claim.budget), std::nullopt);
}

TEST(Proof, TextOfAnExportStaysInComments) {
  LoweredClaim claim({.rules = take_three + "# (assert false)\n", .mover_wins = "n % 4 != 0"});
  const std::string script =
      proof::export_proof(claim.model, claim.certificate, "a\n(assert false)\r(assert false)", claim.budget).value();
  EXPECT_EQ(script.find("\n(assert false)"), std::string::npos);
  EXPECT_EQ(script.find('\r'), std::string::npos);
}

TEST(Proof, NamesTheDutyAndTheSmallestPosition) {
  expect_refuted({.rules = take_three, .mover_wins = "n % 4 != 0", .start = "n == 7", .invariant = "n < 5"},
                 Requirement::start, 7);
  expect_refuted({.rules = take_three, .mover_wins = "n % 4 != 0", .start = "n == 9", .invariant = "n > 5"},
                 Requirement::invariant, 6);
  expect_refuted({.rules = take_three + "draw if 1 / (n - 77) > 9", .mover_wins = "n % 4 != 0"}, Requirement::no_error,
                 77);
  expect_refuted({.rules = take_three + "move odd if 0 / (n - 78) { }", .mover_wins = "n % 4 != 0"},
                 Requirement::no_error, 78);
  expect_refuted({.rules = take_three, .mover_wins = "[0, 1, 1, 1, 0, 1][n]"}, Requirement::no_error, 6);
  expect_refuted({.rules = take_three, .first_wins = "n < 9", .second_wins = "n > 7"}, Requirement::consistent, 8);
  expect_refuted({.rules = take_three, .grundy = "n == 5 ? -1 : n % 4"}, Requirement::consistent, 5);
  expect_refuted({.rules = take_three + "draw if n == 8", .mover_wins = "n % 4 != 0"}, Requirement::ending, 8);
  expect_refuted({.rules = take_three, .mover_wins = "n % 3 != 0"}, Requirement::no_escape, 3);
  expect_refuted({.rules = "state n: nat; legal if n <= 500; move one { n -= 1 }; move all(k in 40..n) { n -= k }",
                  .mover_wins = "n % 2 == 1"},
                 Requirement::no_escape, 40);
  expect_refuted({.rules = take_three, .mover_wins = "n % 5 != 0"}, Requirement::keeping, 4);
  expect_refuted({.rules = take_three, .grundy = "n % 4 == 3 ? 4 : n % 4"}, Requirement::keeping, 3);
}

TEST(Proof, FindsAPlantedException) {
  for (const Int place : {Int{1'000'001}, Int{4'000'000'000'000'000'001}}) {
    const std::string rules = take_three + fmt::format("opponent wins if n == {}", place);
    expect_refuted({.rules = rules, .mover_wins = "n % 4 != 0"}, Requirement::ending, place);
    EXPECT_EQ(LoweredClaim({.rules = rules, .mover_wins = fmt::format("n % 4 != (n >= {})", place)}).prove().status,
              Status::proved);
  }
  TextClaim parametric = true_claim("up_to_k");
  parametric.rules += "; move leap if n == 1e6 and k == 999 { n = 0 }";
  expect_refuted(parametric, Requirement::no_escape, 1'000'000);
}

TEST(Proof, SpeaksOfIntegersPast64Bits) {
  LoweredClaim claim({.rules = take_three + "draw if n / 4 > 9e18", .mover_wins = "n % 4 != 0"});
  EXPECT_NE(claim.prove().status, Status::proved);
}

TEST(Proof, AFormulaThatFitsEndlessPlayIsNoProof) {
  expect_no_end({.rules = "state n: nat; move up { n += 1 }", .mover_wins = "n % 2 == 0"});
  expect_no_end({.rules = "state n: int; move down { n -= 1 }", .mover_wins = "n % 2 == 0", .ranking = {"n"}});
  expect_no_end({.rules = "state n: bool; move flip { n = 1 - n }; measure n", .first_wins = "true"});
  expect_no_end({.rules = "state n: bool; move flip { n = 1 - n }", .grundy = "n"});
  expect_no_end({.rules = "state n: bool; move flip { n = 1 - n; gain 0 }", .score = "5"});
  expect_no_end({.rules = "state n: bool; move flip { n = 1 - n }; First wins if endless",
                 .first_wins = "false",
                 .second_wins = "false"});
  expect_no_end(
      {.rules = "state n: nat; move down by First { n -= 1 }; move up by Second { n += 1 }; First wins if n == 0",
       .first_wins = "true",
       .ranking = {"n", "turn"}});
}

TEST(Proof, AssumesNoMeasureOrSymmetry) {
  const std::string hints = "measure 7 - n; symmetry { n = n % 3 }";
  EXPECT_EQ(LoweredClaim({.rules = take_three + hints, .mover_wins = "n % 4 != 0"}).prove().descent.text, "n");
  expect_refuted({.rules = take_three + hints, .mover_wins = "n % 3 != 0"}, Requirement::no_escape, 3);
}

TEST(Proof, WinnersOfPartsDoNotDecideASum) {
  const std::string unequal = "state n: 1..; move split(k in 1..<n) if 2 * k < n { part { n = k }; part { n -= k } }";
  EXPECT_EQ(LoweredClaim({.rules = unequal, .mover_wins = "n > 2 and n % 3 != 1"}).prove().status, Status::unknown);
  expect_refuted({.rules = unequal, .grundy = "n < 3 ? 0 : [1, 0, 2][n % 3]"}, Requirement::no_escape, 13);
}

TEST(Proof, RefusesAQuantityThatTheGameLacks) {
  EXPECT_EQ(LoweredClaim({.rules = take_three, .score = "0"}).prove().reason, "the game has no score");
  EXPECT_EQ(LoweredClaim({.rules = take_three + "turn wins if stuck", .grundy = "n % 4"}).prove().reason,
            "the game has no Grundy values");
}

TEST(Proof, RefusesACertificateThatReadsABinder) {
  LoweredClaim claim(true_claim("up_to_k"));
  claim.certificate.ranking = {claim.model.transitions.at(0).binders.at(0).variable};
  EXPECT_THROW(claim.prove(), Error);
}

TEST(Proof, ALimitThrowsWhereverItFalls) {
  LoweredClaim claim(true_claim("between"));
  int interrupted = 0;
  for (std::int64_t checks = 0; checks < 60; checks += 7) {
    try {
      const Slice slice(claim.budget, Slice::Checks{checks});
      EXPECT_EQ(claim.prove().status, Status::proved);
    } catch (const SliceOver&) {
      ++interrupted;
    }
  }
  EXPECT_GT(interrupted, 3);
  const std::atomic<bool> cancel = true;
  Budget cancelled({.cancel = &cancel});
  EXPECT_THROW(proof::prove(claim.model, claim.certificate, cancelled), Error);
}

TEST(Proof, ATimeOutStopsZ3) {
  Budget budget({.timeout = 0.1});
  std::string pigeons;
  std::string names;
  for (int pigeon = 0; pigeon < 30; ++pigeon) {
    pigeons += fmt::format("(declare-const p{0} Int) (assert (< 0 p{0} 30))", pigeon);
    names += fmt::format(" p{}", pigeon);
  }
  pigeons += "(assert (distinct" + names + "))";
  EXPECT_THROW(proof::Z3Session(budget).check(pigeons, {}, ~std::uint64_t{0}, proof::Z3Session::Arithmetic::usual),
               Error);
}

// Z3 works out 3 ** 2 ** 40 by squaring, for which it counts hardly a step.
TEST(Proof, AStallInZ3IsEndedAndChargedAllItsSteps) {
  std::string squares = "(declare-const x0 Int) (assert (= x0 3))";
  for (int i = 1; i <= 40; ++i) {
    squares += fmt::format("(declare-const x{0} Int) (assert (= x{0} (* x{1} x{1})))", i, i - 1);
  }
  using Z3 = proof::Z3Session;
  constexpr std::uint64_t steps = 100'000;
  Budget budget;
  Z3 z3(budget);
  const Z3::Reply reply = z3.check(squares, {}, steps, Z3::Arithmetic::usual);
  EXPECT_EQ(reply.word, Z3::Word::unknown);
  EXPECT_GE(reply.steps, steps);
  EXPECT_EQ(z3.check("(assert false)", {}, steps, Z3::Arithmetic::usual).word, Z3::Word::unsat);
}

TEST(Proof, NamesWhatItCannotDecide) {
  // This is Goldbach's conjecture.
  LoweredClaim claim({.rules =
                          "state n: 2..; move split(p in 2..2 * n) if is_prime(p) and is_prime(2 * n - p) { n = 2 }"
                          "; opponent wins if n == 2",
                      .mover_wins = "n > 2"});
  EXPECT_EQ(claim.prove(proof::Effort::brief).reason,
            "it could not be ruled out that no move bears the formula out, since the prover knows too little of "
            "`is_prime`");
}

TEST(Proof, WhatIsTrueButTooHardIsUnknown) {
  LoweredClaim claim({.rules = "state a, b, c: 1..", .mover_wins = "false"});
  const ir::Term fermat = claim.phrase("a * a * a + b * b * b != c * c * c").value;
  EXPECT_EQ(proof::decide(claim.model.terms, fermat, claim.budget, proof::Effort::brief).status, Status::unknown);
}

}  // namespace
}  // namespace backsolve::test
