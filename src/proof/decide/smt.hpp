// Decides goals with Z3, and asks it nothing with a quantifier: each position that still lacks a move is given one,
// which is generalised to a rule, until the rules cover every position.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proof/decide/goal.hpp"
#include "proof/decide/products.hpp"
#include "proof/decide/smtlib.hpp"
#include "proof/decide/z3_session.hpp"

namespace backsolve::proof {

// Commands that cannot all be met if a goal holds.
struct Script {
  std::string commands;
  Meaning meaning = Meaning::facts;  // how much a solver must be told
  bool is_checked = true;            // Z3 has found so, or the commands are linear
  bool has_witnesses = false;        // they deny rules for making a choice, in place of the choice itself
};

class SmtProver {
 public:
  SmtProver(ir::Terms& terms, Budget& budget) : terms_(terms), budget_(budget), z3_(budget) {}

  Answer decide(const Goal& goal, std::uint64_t steps);
  Answer attempt(const Goal& goal, std::uint64_t& steps);  // it leaves the steps that are left, and shrinks nothing

  // For a goal that holds. The script has no quantifier unless the steps run out.
  Script script_for(const Goal& goal, std::uint64_t steps);

 private:
  struct Reading {
    Answer answer;
    std::vector<ProductValue> products;  // when refuted
  };

  Answer search(Goal& instances, const std::vector<Existential>& open);
  Answer shrink(Answer refutation, Goal instances, const std::vector<Existential>& open);
  Answer check(const Goal& goal);
  Reading ask(const Goal& goal, const NegatedGoal& negated_goal, const std::string& more, Meaning meaning);
  Z3Session::Reply run(const std::string& script, const std::vector<std::string>& names, Meaning meaning);
  std::string with_facts(const NegatedGoal& negated_goal) const;

  ir::Terms& terms_;
  Budget& budget_;
  Z3Session z3_;
  ProductFacts facts_;
  bool used_polynomials_ = false;
  std::uint64_t steps_left_ = 0;
};

}  // namespace backsolve::proof
