#include "engines/search/tiers/sorted_run.hpp"

#include <array>
#include <bit>

#include "backsolve/error.hpp"

namespace backsolve::search {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t header_bytes = sizeof(std::uint32_t);
constexpr std::size_t padding = sizeof(Word);
constexpr std::size_t largest_block = 1 << 14;  // words
constexpr std::size_t smallest_block = 1 << 9;

constexpr std::array<Word, 9> byte_masks{low_bits(0),  low_bits(8),  low_bits(16), low_bits(24), low_bits(32),
                                         low_bits(40), low_bits(48), low_bits(56), low_bits(64)};

unsigned bytes_in(Word word) { return static_cast<unsigned>(std::bit_width(word | 1) + 7) / 8; }

unsigned length_at(const char* lengths, std::size_t index) {
  return static_cast<unsigned char>(lengths[index / 2]) >> (index % 2 * 4) & 15U;
}

[[noreturn]] void refuse_block() {
  throw Error(Fault::system, "the store holds a block that is not a list of positions", "delete the store");
}

}  // namespace

KeyBlock::KeyBlock(const Word* keys, std::size_t count, unsigned words)
    : count_(static_cast<std::uint32_t>(count)), words_(words) {
  const std::size_t total = count * words;
  std::string bytes(header_bytes + (total + 1) / 2 + total * sizeof(Word) + padding, '\0');
  std::memcpy(bytes.data(), &count_, header_bytes);
  char* const lengths = bytes.data() + header_bytes;
  char* out = lengths + (total + 1) / 2;
  const auto put = [&](std::size_t index) {
    const Word change = index < words ? keys[index] : keys[index] ^ keys[index - words];
    const unsigned length = bytes_in(change);
    std::memcpy(out, &change, sizeof change);
    out += length;
    return length;
  };
  for (std::size_t index = 0; index < total; index += 2) {
    const unsigned first = put(index);
    lengths[index / 2] = static_cast<char>(index + 1 < total ? first | put(index + 1) << 4 : first);
  }
  keys_end_ = static_cast<std::size_t>(out - bytes.data()) + padding;
  bytes_ = bytes.substr(0, keys_end_);
}

KeyBlock::KeyBlock(std::string bytes, unsigned words) : bytes_(std::move(bytes)), words_(words) {
  if (bytes_.size() < header_bytes) refuse_block();
  std::memcpy(&count_, bytes_.data(), header_bytes);
  const std::size_t total = std::size_t{count_} * words;
  keys_end_ = header_bytes + (total + 1) / 2 + padding;
  if (count_ == 0 || bytes_.size() < keys_end_) refuse_block();
  std::size_t data_bytes = 0;
  unsigned longest = 0;
  for (std::size_t index = 0; index < total; ++index) {
    const unsigned length = length_at(bytes_.data() + header_bytes, index);
    data_bytes += length;
    longest = std::max(longest, length);
  }
  keys_end_ += data_bytes;
  if (longest > sizeof(Word) || bytes_.size() < keys_end_) refuse_block();
  const auto width = static_cast<unsigned char>(bytes_.back());
  if (has_codes() && (width > sizeof(Word) || bytes_.size() != keys_end_ + count() * width + 1)) refuse_block();
}

void KeyBlock::decode(std::size_t count, Word* keys) const {
  const char* const lengths = bytes_.data() + header_bytes;
  const char* const data = lengths + (std::size_t{count_} * words_ + 1) / 2;
  with_width(words_, [=](auto words) {
    const char* in = data;
    const auto next = [&in](unsigned length) {
      Word word = 0;
      std::memcpy(&word, std::exchange(in, in + length), sizeof word);
      return word & byte_masks[length];
    };
    const std::size_t total = count * words;
    for (std::size_t index = 0; index + 1 < total; index += 2) {
      const unsigned both = static_cast<unsigned char>(lengths[index / 2]);
      keys[index] = next(both & 15U);
      keys[index + 1] = next(both >> 4);
    }
    if (total % 2 == 1) keys[total - 1] = next(length_at(lengths, total - 1));
    for (unsigned word = 0; word < words; ++word) {
      Word held = 0;
      for (std::size_t index = word; index < total; index += words) keys[index] = held ^= keys[index];
    }
  });
}

void KeyBlock::read_keys(Buffer<Word>& keys) const { decode(count_, keys.resize(count() * words_)); }

void KeyBlock::read_first_key(Word* key) const { decode(1, key); }

void KeyBlock::read_codes(Buffer<Word>& codes) const {
  if (!has_codes()) refuse_block();
  const auto width = static_cast<unsigned char>(bytes_.back());
  const auto* const in = reinterpret_cast<const unsigned char*>(bytes_.data() + keys_end_);
  const std::size_t total = count();
  Word* const out = codes.assign(total, 0);
  for (unsigned byte = 0; byte < width; ++byte) {
    for (std::size_t index = 0; index < total; ++index) out[index] |= Word{in[byte * total + index]} << (8 * byte);
  }
}

// Each byte of the codes has a stretch of its own, which compresses better.
void KeyBlock::set_codes(const Word* codes) {
  const std::size_t total = count();
  Word all = 0;
  for (std::size_t index = 0; index < total; ++index) all |= codes[index];
  const unsigned width = bytes_in(all);
  std::string bytes(keys_end_ + total * width + 1, static_cast<char>(width));
  char* const out = std::copy_n(bytes_.data(), keys_end_, bytes.data());
  for (unsigned byte = 0; byte < width; ++byte) {
    for (std::size_t index = 0; index < total; ++index) {
      out[byte * total + index] = static_cast<char>(codes[index] >> (8 * byte));
    }
  }
  bytes_ = std::move(bytes);
}

std::optional<Word> DecodedBlock::find(const Word* key, unsigned words) const {
  const std::size_t after = count_up_to(key, words, codes_.size(), [&](std::size_t at) { return &keys_[at * words]; });
  if (after == 0 || !std::equal(key, key + words, &keys_[(after - 1) * words])) return std::nullopt;
  return codes_[after - 1];
}

SortedRun::SortedRun(std::vector<KeyBlock> blocks, Budget& budget) : SortedRun(budget) {
  blocks_ = std::move(blocks);
  for (const KeyBlock& block : blocks_) starts_.push_back(size() + block.count());
  recount();
}

SortedRun::SortedRun(const Buffer<Word>& sorted_keys, unsigned words, ThreadPool& pool)
    : SortedRun(sorted_keys.budget()) {
  const std::size_t count = sorted_keys.size() / words;
  const std::size_t block_words = std::clamp(sorted_keys.size() / (8 * pool.size()), smallest_block, largest_block);
  const std::size_t step = std::max<std::size_t>(1, block_words / words);
  while (size() < count) starts_.push_back(std::min(count, size() + step));
  blocks_.resize(starts_.size() - 1);
  memory_.resize(sorted_keys.size() * 2);
  pool.for_each(blocks_.size(), [&](std::size_t block, unsigned) {
    blocks_[block] = KeyBlock(&sorted_keys[starts_[block] * words], starts_[block + 1] - starts_[block], words);
  });
  recount();
}

void SortedRun::recount() {
  std::size_t bytes = 0;
  for (const KeyBlock& block : blocks_) bytes += sizeof(KeyBlock) + block.bytes().size();
  memory_.resize(bytes);
}

}  // namespace backsolve::search
