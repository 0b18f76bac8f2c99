// Guesses what an induction needs: an invariant, and a formula for each slice of the positions where it holds.
#pragma once

#include <map>
#include <optional>

#include "formula/learn/integers/candidate.hpp"
#include "formula/learn/sample/box_sampler.hpp"
#include "formula/learn/sample/slices.hpp"

namespace backsolve::learn {

struct Conjecture {
  formula::CertificateTree trees;
  proof::Certificate terms;
  ir::Term label = ir::zero;  // what it says of `Problem::asked`, as a `Winner` or a value
};

class Induction {
 public:
  // `starts` are some small ones, smallest first.
  Induction(Problem& problem, PointLabeller& table, Work& work, const std::vector<Point>& starts);
  Induction(const Induction&) = delete;
  Induction& operator=(const Induction&) = delete;

  // One that fits the sample of this stage. The candidate of the starts, if any, and those of earlier calls are tried
  // first.
  std::optional<Conjecture> conjecture(int stage, const std::optional<Candidate>& of_starts, Richness richest,
                                       std::uint64_t steps);

  void forget_candidates() { learned_ = {}; }
  BoxSampler& sampler() { return sampler_; }

 private:
  bool covers(const Point& point);
  std::optional<Candidate> candidate_for(const Sample& sample, std::vector<Candidate>& known, Richness richest,
                                         std::uint64_t steps);
  formula::FormulaTree combine(const std::map<Slices::Key, Candidate>& candidates) const;
  std::optional<Conjecture> conjecture_of(const formula::FormulaTree& formula);

  Problem& problem_;
  Slices slices_;
  BoxSampler sampler_;
  lang::Expr invariant_ = lang::make_truth(true);
  ir::Term invariant_term_ = ir::one;
  ir::Evaluator holds_;
  std::array<std::vector<Candidate>, 2> learned_;  // by tier
};

}  // namespace backsolve::learn
