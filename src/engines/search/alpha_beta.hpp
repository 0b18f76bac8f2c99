// Alpha-beta search with a transposition table, for games that do not repeat a position.
#pragma once

#include <array>

#include "engines/search/core/transposition_table.hpp"
#include "engines/search/core/value_encoding.hpp"
#include "engines/search/move_ordering.hpp"

namespace backsolve::search {

// Runs on an explicit stack. The table keeps bounds for every position that was searched, from one question to
// the next. A position is searched with a narrow window only a few times, so the cost is never more than a small
// multiple of the whole game's.
class AlphaBeta {
 public:
  struct Options {
    bool cuts = true;  // without them every move is followed, and so every cycle is met
    // How often a table that fills memory may forget the positions that took the least work.
    std::size_t evictions = 0;
    std::optional<std::size_t> most_depth;  // past which it throws RestartReason::long_play
  };

  AlphaBeta(const MoveKernel& kernel, const lang::Rules& rules, ValueEncoding encoding, Budget& budget,
            Options options);

  // On meeting a cycle, throws RestartReason::cycle or, where the quantity allows none, the Error that shows it.
  Int solve(const Word* key);
  std::optional<Int> known(const Word* key) const;

  // For a key whose value is known: makes known the successors whose bounds show that they are best.
  void settle_best_moves(const Word* key);

  std::size_t deepest() const { return deepest_; }

 private:
  struct Bounds {
    Int low = 0;
    Int high = 0;
    Bounds negated_if(bool negate) const { return negate ? Bounds{-high, -low} : *this; }
  };
  struct Entry {
    Bounds value;
    unsigned searches = 0;
    bool is_on_stack = false;
    unsigned work = 0;  // a logarithm
  };
  // A successor that may need a search.
  struct Option {
    Int gain = 0;
    Int outlook = 0;      // by looking ahead
    Int promise = 0;      // by what was learned
    std::size_t key = 0;  // its place in `keys_`
    std::uint16_t tag = 0;
    bool swapped = false;
    bool moves_again = false;
  };
  // Its values are the mover's. It lists only a few options at a time, so that a deep stack stays small.
  struct Frame {
    std::size_t key = 0;
    Bounds window;
    Bounds found;  // over the moves that are dealt with
    Int ceiling = 0;
    std::size_t first_key = 0;
    std::size_t first_option = 0;
    std::size_t next_option = 0;
    std::uint64_t surveys_before = 0;
    bool second_moves = false;
    bool is_surveyed = false;
    bool lists_all = false;
  };

  void make_table(unsigned bound_bits);
  Word code_of(Int low) const;
  Int bound_of(Word code) const;
  Entry read(const Word* key) const;
  void write(const Word* key, const Entry& entry);
  Word* claim(const Word* key);
  Entry successor(std::size_t move) const;
  Bounds value_of(const Frame& frame, const Option& option, Bounds value) const;
  Bounds window_for(const Frame& frame, const Option& option) const;
  bool is_cut(const Frame& frame) const;
  bool absorb(Frame& frame, Bounds value) const;

  void search(const Word* key, Bounds window);
  void push(std::size_t key, Bounds window);
  void step();
  void survey(Frame& frame);
  void list_options(Frame& frame);
  void order_options(Frame& frame);
  void drop_options(const Frame& frame);
  void reward(const Frame& frame);
  void finish(Bounds value);
  [[noreturn]] void meet_cycle(const Word* key) const;

  const MoveKernel& kernel_;
  const lang::Rules& rules_;
  const ValueEncoding encoding_;
  Budget& budget_;
  const bool cuts_;
  std::size_t evictions_left_;
  const std::optional<std::size_t> most_depth_;
  const unsigned words_;
  std::unique_ptr<Expander> expander_;
  std::optional<TranspositionTable> table_;
  unsigned bound_bits_ = 0;
  Int extreme_ = 0;  // the greatest bound that fits
  Moves moves_;
  Buffer<Int> results_;
  Buffer<bool> seen_;
  Buffer<Frame> frames_;
  Buffer<Option> options_;
  Buffer<Word> keys_;
  LearnedOrder learned_;
  Lookahead lookahead_;
  std::array<float, 256> subtree_sizes_{};  // by depth: a running mean of the surveys that a position takes
  Int last_value_ = 0;
  std::uint64_t surveys_ = 0;
  std::size_t work_ = 0;
  std::size_t deepest_ = 0;
};

}  // namespace backsolve::search
