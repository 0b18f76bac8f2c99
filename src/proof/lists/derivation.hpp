// Decides the steps of a proof one by one, and keeps those that hold.
#pragma once

#include "proof/decide/smt.hpp"
#include "proof/lists/guess/points.hpp"
#include "proof/lists/lists.hpp"
#include "proof/lists/theory/facts.hpp"

namespace backsolve::proof::lists {

// It holds for all lists and all values of the unknowns.
struct Lemma {
  std::string meaning;
  Term premise = ir::one;
  Term conclusion = ir::zero;
  std::vector<Promise> promises;  // that it may need, beyond those of its totals
  bool is_optional = false;       // the proof can do without it, so it gets less effort
};

struct Derivation {
  struct Check {
    std::string meaning;
    Goal goal;  // it wants each fact to fail
  };
  ir::Terms terms;
  std::vector<Check> checks;
  std::map<Term, std::string> symbols;  // what each one in a check stands for
  std::string summary;                  // the rules and the certificate
};

class Deriver {
 public:
  Deriver(Theory& theory, PointEvaluator& evaluate, Budget& budget)
      : theory_(theory), terms_(theory.terms), evaluate_(evaluate), smt_(theory.terms, budget) {}

  const Point* counterexample(const Lemma& lemma, const std::vector<Point>& points);  // or null

  // The points only guide it. A lemma that is shown joins the derivation.
  bool show(const Lemma& lemma, const std::vector<Point>& points);

  // Why the last lemma that was not shown was not, as a clause.
  const std::string& obstacle() const { return obstacle_; }

  std::size_t size() const { return checks_.size(); }
  void forget_after(std::size_t size) { checks_.resize(size); }

  Derivation finish(std::string summary) &&;

 private:
  enum class Source : std::uint8_t { instances, promises, potentials, all_potentials };  // of more facts

  // No point breaks a true lemma, so what a counterexample would be like is guessed from each half of one.
  struct Guides {
    std::vector<const Point*> meeting;  // its premise
    std::vector<const Point*> failing;  // its conclusion
  };

  struct Decision {
    std::optional<Goal> goal;  // that was proved
    std::string obstacle;
  };

  Goal goal_for(Term denial, FoldFacts& facts);
  Decision decide(const Lemma& lemma, Term denial, const Guides& guides);
  bool is_refuted_near(Term denial, const Goal& goal, const Assignment& model);
  void draw_on(Source source, FoldFacts& facts, const Guides& guides);
  void guard(const Goal& goal, const Guides& guides);

  Theory& theory_;
  ir::Terms& terms_;
  PointEvaluator& evaluate_;
  SmtProver smt_;
  std::vector<Derivation::Check> checks_;
  std::map<Term, Decision> decided_;  // by denial
  std::string obstacle_;
};

}  // namespace backsolve::proof::lists
