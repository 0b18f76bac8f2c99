// Runs a program on positions that its codec packs. It agrees with the interpreter in everything, since it
// hands the interpreter each position where the compiled code meets a fault or runs long.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engines/native/program.hpp"
#include "engines/native/steps.hpp"

namespace backsolve::native {

// One for each thread. It checks the budget as it goes.
class MoveRunner {
 public:
  struct Class {
    Packed position;  // valid until the next call of `representative`
    bool swapped = false;
  };

  MoveRunner(std::shared_ptr<const CompiledRules> program, Budget& budget);

  // The result if the game is over. Otherwise sets `mover` and `steps`, and checks a declared measure.
  // Each step holds the position that stands for the successor's class.
  std::optional<eval::Outcome> expand(Packed position);
  Player mover() const { return static_cast<Player>(heap_.mover); }
  const PackedSteps& steps() const { return steps_; }

  Class representative(Packed position);

  std::uint64_t handed_over() const { return handed_over_; }  // calls that the interpreter has answered

 private:
  // A member of a class, in the walk over its links.
  struct Visit {
    std::size_t next_link = 0;
    std::size_t end_link = 0;
    std::uint32_t order = 0;  // from 1, once it is met
    std::uint32_t lowest = 0;
    std::uint32_t parent = 0;
  };

  bool run(EntryPoint* entry, Packed position, PackedSteps& steps);
  bool grow_heap(std::size_t position_words);
  template <typename Work>
  bool try_with_heap(Packed position, const Work& work);
  std::optional<eval::Outcome> interpret(Packed packed);
  void classify();
  bool gather_class(Packed position);
  std::uint32_t find_sink();
  std::optional<Packed> least_of_sink(std::uint32_t root);

  std::shared_ptr<const CompiledRules> program_;
  const lang::Rules& rules_;
  Budget& budget_;
  eval::Interpreter interpreter_;
  eval::Interpreter inspector_;  // checks the measure while the other walks the moves
  Reservation memory_;
  std::vector<Int> words_;
  Heap heap_;
  Int unchecked_work_ = 0;
  std::uint64_t handed_over_ = 0;
  PackedSteps successors_;  // before each is replaced by its class
  PackedSteps steps_;

  // The positions that the maps lead to from one position.
  PackedSteps members_;
  PackedSteps images_;
  std::vector<std::uint32_t> links_;  // each member's images in turn, but for itself
  std::vector<Visit> visits_;
  std::vector<Int> least_state_;
  std::vector<Int> other_state_;
};

}  // namespace backsolve::native
