// Fits a ranking to sampled moves. Nothing here is trusted: what it proposes has still to be proved.
#pragma once

#include <optional>
#include <vector>

#include "proof/decider.hpp"
#include "proof/play.hpp"

namespace backsolve::proof {

using Ranking = std::vector<ir::Term>;  // compared in dictionary order

// For `lowered_measure`.
Int floor_of(const ir::Terms& terms, ir::Term component);

// A position, and positions after it of which one must rank lower.
struct RankingSample {
  Assignment before;
  std::vector<Assignment> options;
};

class RankingFitter {
 public:
  RankingFitter(Play& play, Decider& decider, const std::vector<ir::Term>& features)
      : play_(play), terms_(play.terms()), decider_(decider), features_(features) {}

  std::optional<Ranking> fit(const std::vector<RankingSample>& samples);

 private:
  std::optional<std::vector<RankingSample>> left_by(ir::Term component,
                                                    const std::vector<RankingSample>& samples) const;
  std::optional<ir::Term> weighted_sum(std::vector<ir::Term> parts, const std::vector<RankingSample>& samples);
  bool extend(Ranking& ranking, const std::vector<RankingSample>& open);
  bool extend_by(ir::Term component, Ranking& ranking, const std::vector<RankingSample>& open);

  Play& play_;
  ir::Terms& terms_;
  Decider& decider_;
  const std::vector<ir::Term>& features_;
  std::vector<ir::Term> weights_;
  int branches_left_ = 0;
  int sums_left_ = 0;
};

}  // namespace backsolve::proof
