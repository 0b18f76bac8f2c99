#include "engines/search/tiers/sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace backsolve::search {
namespace {

constexpr std::size_t cached_keys = 1 << 15;  // a bucket of these is sorted within the cache
constexpr std::size_t fewest_for_radix = 256;
constexpr unsigned widest_digit = 11;
constexpr std::size_t most_digits = 12;
constexpr unsigned prefix_bits = 16;

struct Digit {
  unsigned word = 0;
  unsigned shift = 0;
  Word mask = 0;

  std::size_t of(const Word* key) const { return key[word] >> shift & mask; }
};

// Adds, word by word, the bits in which some key differs from `model`.
void add_varying_bits(std::span<const Word> keys, const Word* model, std::vector<Word>& varying) {
  const std::size_t words = varying.size();
  for (std::size_t word = 0; word < words; ++word) {
    Word bits = 0;
    for (std::size_t at = word; at < keys.size(); at += words) bits |= keys[at] ^ model[word];
    varying[word] |= bits;
  }
}

// Digits that cover the varying bits, the least significant first.
std::vector<Digit> digits_over(const std::vector<Word>& varying) {
  std::vector<Digit> digits;
  for (auto word = static_cast<unsigned>(varying.size()); word-- > 0;) {
    for (Word left = varying[word]; left != 0;) {
      const auto shift = static_cast<unsigned>(std::countr_zero(left));
      const auto span = static_cast<unsigned>(std::bit_width(left)) - shift;
      const unsigned passes = (span + widest_digit - 1) / widest_digit;
      digits.push_back({word, shift, low_bits((span + passes - 1) / passes)});
      left &= ~(digits.back().mask << shift);
    }
  }
  return digits;
}

void sort_by_comparing(std::span<Word> keys, unsigned words, Buffer<Word>& spare) {
  if (words == 1) return std::sort(keys.begin(), keys.end());
  const std::size_t count = keys.size() / words;
  Word* const copy = spare.resize(keys.size() + count);
  Word* const order = std::copy(keys.begin(), keys.end(), copy);
  std::iota(order, order + count, Word{0});
  std::sort(order, order + count, [&](Word left, Word right) {
    return std::lexicographical_compare(copy + left * words, copy + (left + 1) * words, copy + right * words,
                                        copy + (right + 1) * words);
  });
  for (std::size_t index = 0; index < count; ++index)
    copy_key(copy + order[index] * words, &keys[index * words], words);
}

template <typename Width>
void distribute(const Word* from, std::size_t count, Width words, Digit digit, Word* to) {
  std::size_t starts[std::size_t{1} << widest_digit];
  std::fill_n(starts, digit.mask + 1, 0);
  for (std::size_t index = 0; index < count; ++index) ++starts[digit.of(from + index * words)];
  std::exclusive_scan(starts, starts + digit.mask + 1, starts, std::size_t{0});
  for (const Word* key = from; key != from + count * words; key += words) {
    copy_key(key, to + starts[digit.of(key)]++ * words, words);
  }
}

void sort_bucket(std::span<Word> keys, unsigned words, Buffer<Word>& spare) {
  const std::size_t count = keys.size() / words;
  if (count < fewest_for_radix) return sort_by_comparing(keys, words, spare);
  std::vector<Word> varying(words);
  add_varying_bits(keys, keys.data(), varying);
  const std::vector<Digit> digits = digits_over(varying);
  if (digits.size() > most_digits) return sort_by_comparing(keys, words, spare);
  Word* from = keys.data();
  Word* to = spare.resize(keys.size());
  for (const Digit digit : digits) {
    with_width(words, [&](auto width) { distribute(from, count, width, digit, to); });
    std::swap(from, to);
  }
  if (from != keys.data()) std::copy_n(from, keys.size(), keys.data());
}

// Cuts the keys by their leading bits into buckets that follow each other in order.
class BucketSplitter {
 public:
  BucketSplitter(std::vector<Buffer<Word>>& pieces, unsigned words, ThreadPool& pool)
      : pieces_(pieces), words_(words), pool_(pool) {}

  // Gives where each bucket starts, and where the last one ends, in words.
  std::vector<std::size_t> split(Buffer<Word>& out) {
    choose_prefix();
    std::vector<std::vector<std::size_t>> counts(pieces_.size());
    pool_.for_each(pieces_.size(),
                   [&](std::size_t piece, unsigned) { counts[piece] = count_prefixes(pieces_[piece]); });

    std::vector<std::size_t> bounds{0};
    std::vector<std::uint16_t> bucket_of(prefix_.mask + 1);
    std::vector<std::vector<std::size_t>> places(pieces_.size(), {0});
    const std::size_t full = std::max(cached_keys * words_, out.size() / 1024);
    for (std::size_t prefix = 0, filled = 0; prefix <= prefix_.mask; ++prefix) {
      bucket_of[prefix] = static_cast<std::uint16_t>(bounds.size() - 1);
      for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
        places[piece].back() += counts[piece][prefix] * words_;
        filled += counts[piece][prefix] * words_;
      }
      if (filled - bounds.back() < full && prefix < prefix_.mask) continue;
      std::size_t start = bounds.back();
      for (std::vector<std::size_t>& own : places) {
        start += std::exchange(own.back(), start);
        own.push_back(0);
      }
      bounds.push_back(filled);
    }
    pool_.for_each(pieces_.size(), [&](std::size_t piece, unsigned) {
      scatter(pieces_[piece], bucket_of.data(), places[piece].data(), out.data());
      pieces_[piece].release();
    });
    return bounds;
  }

 private:
  void choose_prefix() {
    std::vector<std::vector<Word>> varying(pool_.size(), std::vector<Word>(words_));
    pool_.for_each(pieces_.size(), [&](std::size_t piece, unsigned worker) {
      add_varying_bits(pieces_[piece], pieces_[0].data(), varying[worker]);
    });
    for (unsigned word = words_; word-- > 0;) {
      Word bits = 0;
      for (const std::vector<Word>& own : varying) bits |= own[word];
      const auto top = static_cast<unsigned>(std::bit_width(bits));
      if (bits != 0) prefix_ = {word, top - std::min(top, prefix_bits), low_bits(std::min(top, prefix_bits))};
    }
  }

  std::vector<std::size_t> count_prefixes(const Buffer<Word>& keys) const {
    std::vector<std::size_t> counts(prefix_.mask + 1);
    const Digit prefix = prefix_;
    for (const Word *key = keys.begin(), *end = keys.end(); key != end; key += words_) ++counts[prefix.of(key)];
    return counts;
  }

  void scatter(const Buffer<Word>& keys, const std::uint16_t* bucket_of, std::size_t* places, Word* out) const {
    with_width(words_, [&, prefix = prefix_](auto words) {
      for (const Word *key = keys.begin(), *end = keys.end(); key != end; key += words) {
        std::size_t& place = places[bucket_of[prefix.of(key)]];
        Word* const to = out + std::exchange(place, place + words);
        __builtin_prefetch(to + 16, 1);
        copy_key(key, to, words);
      }
    });
  }

  std::vector<Buffer<Word>>& pieces_;
  unsigned words_;
  ThreadPool& pool_;
  Digit prefix_;
};

}  // namespace

Buffer<Word> sort_keys(std::vector<Buffer<Word>> pieces, unsigned words, ThreadPool& pool, Budget& budget) {
  std::erase_if(pieces, [](const Buffer<Word>& piece) { return piece.empty(); });
  std::size_t total = 0;
  for (const Buffer<Word>& piece : pieces) total += piece.size();
  Buffer<Word> keys(budget, "the list of positions");
  keys.resize(total);
  std::vector<std::size_t> bounds{0, total};
  if (total > 4 * cached_keys * words) {
    bounds = BucketSplitter(pieces, words, pool).split(keys);
  } else {
    keys.clear();
    for (const Buffer<Word>& piece : pieces) keys.append(piece.data(), piece.size());
  }
  std::vector<Buffer<Word>> spares;
  for (unsigned worker = 0; worker < pool.size(); ++worker) spares.emplace_back(budget);
  pool.for_each(bounds.size() - 1, [&](std::size_t bucket, unsigned worker) {
    budget.check();
    sort_bucket({keys.data() + bounds[bucket], keys.data() + bounds[bucket + 1]}, words, spares[worker]);
  });
  return keys;
}

}  // namespace backsolve::search
