// Which rank holds a key. Stores depend on it.
#pragma once

#include <span>

#include "search/key.hpp"

namespace backsolve::search {

// Keys that differ only in their lowest bits have one owner. So a rank's keys lie in runs, and compress about as well
// as those of a lone process.
struct Sharing {
  unsigned grain = 0;  // how many bits of the last word are ignored: under 64

  template <typename Width>
  unsigned owner_of(const Word* key, Width words, unsigned ranks) const {
    Word hash = 0;
    for (unsigned word = 0; word < words; ++word) {
      hash = (hash ^ hash >> 29 ^ (word + 1 == words ? key[word] >> grain : key[word])) * 0xD6E8FEB86659FD93;
    }
    return static_cast<unsigned>((hash >> 32) * ranks >> 32);
  }
};

// The coarsest that still spreads a sample of the game's keys evenly. It does not depend on the number of ranks.
Sharing sharing_for(std::span<const Word> sample, unsigned words);

}  // namespace backsolve::search
