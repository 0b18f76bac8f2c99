// A list that moves only shorten at its ends is always a stretch of the list that play began with. The compiled engines
// get that list as a parameter and the stretch's two ends as the state, so a position costs the same at any length.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/engine.hpp"

namespace backsolve::solver {

// The same game, with the same moves in the same order. Each of `lists` has become the start of its stretch, and has
// added one parameter after the others, the whole list, and one state variable after the others, the stretch's end.
struct WindowRules {
  std::shared_ptr<const lang::Rules> rules;
  std::vector<std::size_t> lists;  // indices into `Position::state`
};

// Nothing where the rules have no such list.
std::optional<WindowRules> window_rules(const lang::Rules& rules);

// For the jobs of one game.
class Windows {
 public:
  using Offerer = engine::Offer (*)(const engine::Job&);

  // The engine's offer for the job: on the ends of stretches where that suits, and else as it stands.
  engine::Offer offer(Offerer offerer, const engine::Job& job);

 private:
  bool is_derived_ = false;
  std::optional<WindowRules> derived_;
  std::map<Offerer, std::any> memos_;
};

}  // namespace backsolve::solver
