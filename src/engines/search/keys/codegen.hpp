// Writes the functions that play a game on packed keys.
#pragma once

#include "engines/search/keys/packing.hpp"
#include "jit/emitter.hpp"

namespace backsolve::search {

// What `expand` works on. Each member is 8 bytes, so that the code can treat it as an array.
struct ExpandArguments {
  const Word* keys;
  std::size_t count;
  std::size_t enough;
  std::size_t* ends;
  std::uint8_t* marks;
  Int* results;

  // Called with `size` and `fuel` set, when `room` or `fuel` is used up. It may move the three arrays below.
  // Gives 0 to stop the work.
  Int (*refill)(ExpandArguments*);
  void* owner;
  Word* successors;
  std::uint8_t* links;
  Int* gains;
  std::size_t room;  // the arrays hold this many, and the slack

  std::size_t done;  // positions and successors so far
  std::size_t size;
  Int fuel;  // each round of a binder's loop takes some
};

struct ProgramOptions {
  bool first_player_only = false;  // no key has the second player to move
  bool checks_maps = false;        // `expand` also stops where a map is at fault, or the position is illegal
};

// `Int expand(ExpandArguments*)` fills in `Moves`, but for symmetry. It gives 0 if it stops before a position that may
// be at fault or lead outside the packing, and 1 otherwise. `void judge(keys, count, results)` is `Expander::judge`.
// Gives the slack: the most successors that are written between two looks at `ExpandArguments::room`.
std::size_t write_play(jit::Module& module, const ir::Model& model, const Packing& packing, ProgramOptions options,
                       jit::Tables& tables);

// `Int images(key, out)` is `OrbitWalk::Images`.
void write_images(jit::Module& module, const ir::Model& model, const Packing& packing, jit::Tables& tables);

// `void measure(keys, count, numbers)` gives the declared measure, or -1 where that is at fault.
void write_measure(jit::Module& module, const ir::Model& model, const Packing& packing, jit::Tables& tables);

}  // namespace backsolve::search
