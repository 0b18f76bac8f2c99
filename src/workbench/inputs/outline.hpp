// What can be told about a `contest` block without running it: which statements shape the input, and what each number
// that it reads is for.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "reduce/algebra/walk.hpp"

namespace backsolve::workbench {

using reduce::free_slots;
using reduce::Slots;

Slots slots_in(const lang::Bounds& bounds);
bool overlap(const Slots& left, const Slots& right);

// What the statement itself evaluates and assigns, apart from its bodies and its totals, which are constant.
std::vector<const lang::Expr*> expressions_of(const lang::Statement& statement);
Slots written_by(const lang::Statement& statement);

enum class Use : std::uint8_t {
  plain,
  size,   // it sets how much is read later, or counts towards a total
  tests,  // it sets how many tests there are
};

struct ReadingFacts {
  Use use = Use::plain;
  const lang::Expr* total = nullptr;  // from `total <= c`, or from `sum += n` and `require sum <= c`
};

struct LoopFacts {
  Slots counts;                    // the variables that set the number of rounds
  std::vector<lang::Slot> risked;  // what a round may change before it is known to meet the constraints
  bool can_stop = false;
  // The first of two readings that look like the ends of an edge, in a loop whose length goes with their range.
  const lang::Reading* edge = nullptr;
};

// The rules must outlive it. Throws Fault::usage if they have no block.
class Outline {
 public:
  explicit Outline(const lang::Rules& rules);

  const lang::Rules& rules() const { return rules_; }

  // Whether the statement reads or constrains the input, or feeds one that does.
  bool shapes_input(const lang::Statement& statement) const { return shaping_.contains(&statement); }
  lang::Block shaping_part(const lang::Block& block) const;
  bool input_needs_answers() const { return needs_answers_; }

  // The texts that a `require` compares something with.
  const std::vector<Value>& words() const { return words_; }
  const ReadingFacts& facts(const lang::Reading& reading) const { return readings_.at(&reading); }
  // Null for a loop that reads nothing.
  const LoopFacts* facts(const lang::Statement& loop) const;
  // The outermost loop that reads and prints; null where an input is one test.
  const lang::Statement* test_loop() const { return test_loop_; }

 private:
  bool mark_shaping(const lang::Block& block, Slots& needed);
  void find_words(const lang::Expr& condition);
  void find_loops();
  void find_uses();
  void find_running_totals();

  const lang::Rules& rules_;
  std::vector<const lang::Statement*> statements_;
  std::set<const lang::Statement*> shaping_;
  std::map<const lang::Reading*, ReadingFacts> readings_;
  std::map<const lang::Statement*, LoopFacts> loops_;
  std::vector<Value> words_;
  const lang::Statement* test_loop_ = nullptr;
  bool needs_answers_ = false;
};

}  // namespace backsolve::workbench
