// Tries a candidate on starts that lie well outside the box that it was learned from.
#pragma once

#include "formula/learn/integers/candidate.hpp"
#include "formula/learn/sample/box_sampler.hpp"

namespace backsolve::learn {

struct Trial {
  Sample sample;                      // the starts that were tried
  std::optional<std::size_t> misfit;  // the row of the first that the candidate gets wrong
  Int reach = 0;                      // the distance of the furthest
  bool is_whole = false;              // the last box holds every start
};

// Widens the box for as long as about `steps` of work can label it.
Trial try_widely(Problem& problem, BoxSampler& starts, const Candidate& candidate, int stage, std::uint64_t steps);

// Why the starts that an unproved formula matches are not enough to believe it, if so: they are few, or nearly all end
// alike, or the formula may be just a list of the exceptions so far. `sample` is what it was learned from.
std::optional<std::string> insufficiency(const Problem& problem, const SampleBox& box, const Candidate& candidate,
                                         const Sample& sample, const Trial& trial);

// A rule about a large number may make an exception there, so the starts around each are studied. Gives the first that
// cannot be.
std::optional<Int> study_large_constants(const Problem& problem, BoxSampler& starts);

}  // namespace backsolve::learn
