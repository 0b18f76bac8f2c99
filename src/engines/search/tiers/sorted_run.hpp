// A finished tier: sorted keys, and later the codes of their values, in blocks of about two bytes a position.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/thread_pool.hpp"
#include "engines/search/core/buffer.hpp"
#include "engines/search/core/key.hpp"

namespace backsolve::search {

// In this order: the number of keys, in 4 bytes; for each word of each key, in half a byte, how many bytes it takes;
// those bytes, which are its exclusive or with the same word of the key before; 8 bytes of padding. Codes may follow:
// the first byte of each, then the second and so on, and last how many bytes they have. The lowest byte comes first.
class KeyBlock {
 public:
  KeyBlock() = default;
  KeyBlock(const Word* keys, std::size_t count, unsigned words);
  // Throws unless the bytes are a block of keys of that width.
  KeyBlock(std::string bytes, unsigned words);

  std::size_t count() const { return count_; }
  const std::string& bytes() const { return bytes_; }
  bool has_codes() const { return bytes_.size() > keys_end_; }

  void read_keys(Buffer<Word>& keys) const;
  void read_first_key(Word* key) const;
  void read_codes(Buffer<Word>& codes) const;
  void set_codes(const Word* codes);

 private:
  void decode(std::size_t count, Word* keys) const;

  std::string bytes_;
  std::size_t keys_end_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t words_ = 0;
};

// A labelled block, laid out for look-ups.
class DecodedBlock {
 public:
  DecodedBlock(const KeyBlock& block, Budget& budget) : keys_(budget), codes_(budget) {
    block.read_keys(keys_);
    block.read_codes(codes_);
  }

  std::optional<Word> find(const Word* key, unsigned words) const;

 private:
  Buffer<Word> keys_;
  Buffer<Word> codes_;
};

class SortedRun {
 public:
  explicit SortedRun(Budget& budget) : memory_(budget, "the list of positions") {}
  SortedRun(std::vector<KeyBlock> blocks, Budget& budget);
  // The blocks are small enough to share out among the threads.
  SortedRun(const Buffer<Word>& sorted_keys, unsigned words, ThreadPool& pool);

  std::size_t size() const { return starts_.back(); }
  std::size_t start_of(std::size_t block) const { return starts_[block]; }
  std::vector<KeyBlock>& blocks() { return blocks_; }
  const std::vector<KeyBlock>& blocks() const { return blocks_; }

  // Counts the memory again, once the blocks have codes.
  void recount();

 private:
  std::vector<KeyBlock> blocks_;
  std::vector<std::size_t> starts_{0};
  Reservation memory_;
};

}  // namespace backsolve::search
