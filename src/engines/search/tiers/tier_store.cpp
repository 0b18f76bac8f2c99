#include "engines/search/tiers/tier_store.hpp"

#include <numeric>
#include <set>

namespace backsolve::search {

TierSummary TierStore::whole() const {
  TierSummary whole;
  for (const auto& [tier, summary] : summaries_) {
    whole.size += summary.size;
    for (std::size_t winner = 0; winner < 3; ++winner) whole.by_winner[winner] += summary.by_winner[winner];
  }
  return whole;
}

void MemoryTierStore::put(Tier tier, const TierSummary& summary, std::shared_ptr<SortedRun> run) {
  summaries_[tier] = summary;
  runs_[tier] = std::move(run);
}

std::vector<Word> MemoryTierStore::codes_of(std::span<const Word> keys, const Tiering& tiering) {
  const unsigned words = context_.words;
  const std::size_t count = keys.size() / words;
  std::vector<Word> places(count);
  std::iota(places.begin(), places.end(), Word{0});
  const std::unique_ptr<TranspositionTable> wanted = context_.make_table(64);
  wanted->insert({keys.data(), count, places.data()}, context_.scratches[0].for_table);
  wanted->find(keys.data(), count, places.data());  // equal keys now share a place
  std::set<Tier> tiers;
  for (std::size_t at = 0; at < count; ++at) tiers.insert(tiering.tier_of(&keys[at * words]));

  std::vector<Word> own(count, absent);
  for (const Tier tier : tiers) {
    read(tier, [&](const Word* held, const Word* codes, std::size_t size, unsigned worker) {
      Word* const found = context_.scratches[worker].found.resize(size);
      wanted->find(held, size, found);
      for (std::size_t at = 0; at < size; ++at) {
        if (found[at] != absent) own[found[at]] = codes[at];
      }
    });
  }
  std::vector<Word> codes(count, absent);
  for (const cluster::Bytes& bytes : context_.world.gather(std::as_bytes(std::span(own)))) {
    const auto* const theirs = reinterpret_cast<const Word*>(bytes.data());
    for (std::size_t at = 0; at < count; ++at) codes[at] = std::min(codes[at], theirs[places[at]]);
  }
  return codes;
}

}  // namespace backsolve::search
