// Labels random starts, as long and as large as the interpreter can afford. Effort is counted in steps, so the same
// scope always gives the same starts.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "formula/learn/check/sampler.hpp"

namespace backsolve::formula {

class StartLabeller {
 public:
  StartLabeller(const Context& context, const Scope& scope);  // both outlive it

  // Each gives starts that no earlier call gave, the smallest first. A label in a scored game has its score.
  std::vector<Start> smallest_few();  // a few of the very smallest
  std::vector<Start> near();          // enough to learn from; about half a second
  std::vector<Start> far();           // up to 40 times as costly each; a few seconds

  // False where that would take too long.
  bool label(Start& start);

  // Labels a start of the caller's choice and puts it in `found`, unless an earlier call gave it.
  enum class Added : std::uint8_t { before, now, too_costly, unplayable };
  Added add(Start start, Slice::Checks effort, std::vector<Start>& found);
  const std::vector<Start>& too_costly() const { return too_costly_; }  // those that `add` gave up on

  StartSampler& sampler() { return sampler_; }

 private:
  struct Effort {
    Size largest;
    std::size_t starts = 0;  // for each size
    Slice::Checks checks;    // for each size
    Slice::Checks total;
    bool only_new_sizes = false;
  };
  using Key = std::pair<std::vector<std::optional<Value>>, std::optional<Player>>;

  void explore(const Effort& effort, std::vector<Start>& found);
  bool explore_size(Int shortest, Size size, const Effort& effort, std::vector<Start>& found);
  bool take(std::optional<Start> start, std::vector<Start>& found);
  std::optional<Start> after_best_move(const Start& start);
  void solve(Start& start);
  engine::Engine& engine_for(const Start& start);

  const Context& context_;
  const Scope& scope_;
  StartSampler sampler_;
  std::map<std::vector<Value>, std::unique_ptr<engine::Engine>> engines_;  // by parameters
  std::set<Key> labelled_;
  std::vector<Start> too_costly_;
  std::map<Key, std::int64_t> wasted_;      // the effort that was not enough for each of those
  std::set<Key> tried_;                     // at the present effort
  std::set<std::pair<Int, Int>> afforded_;  // sizes
};

}  // namespace backsolve::formula
