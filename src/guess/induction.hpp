// Guesses what an induction needs: an invariant, and a formula for each slice of the positions where it holds.
#pragma once

#include <map>
#include <optional>

#include "guess/law.hpp"
#include "guess/sampler.hpp"
#include "guess/slices.hpp"

namespace backsolve::guess {

struct Conjecture {
  Certificate texts;
  proof::Certificate terms;
  ir::Term label = ir::zero;  // what it says of `Problem::asked`, as a `Winner` or a value
};

class Induction {
 public:
  // `starts` are some small ones, smallest first.
  Induction(Problem& problem, Table& table, Work& work, const std::vector<Point>& starts);
  Induction(const Induction&) = delete;
  Induction& operator=(const Induction&) = delete;

  // One that fits the sample of this stage. The law of the starts, if any, and those of earlier calls are tried first.
  std::optional<Conjecture> conjecture(int stage, const std::optional<Law>& of_starts, Tier richest,
                                       std::uint64_t steps);

  void forget_laws() { learned_ = {}; }
  Sampler& sampler() { return sampler_; }

 private:
  bool covers(const Point& point);
  std::optional<Law> law_for(const Sample& sample, std::vector<Law>& known, Tier richest, std::uint64_t steps);
  Formula combine(const std::map<Slices::Key, Law>& laws) const;
  std::optional<Conjecture> conjecture_of(const Formula& formula);

  Problem& problem_;
  Slices slices_;
  Sampler sampler_;
  std::string invariant_;
  ir::Term invariant_term_ = ir::one;
  ir::Evaluator holds_;
  std::array<std::vector<Law>, 2> learned_;  // by tier
};

}  // namespace backsolve::guess
