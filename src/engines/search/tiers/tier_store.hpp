// Where finished tiers are kept, in memory or on disk. It is all that a search needs to go on after a stop.
#pragma once

#include <array>
#include <map>

#include "engines/search/tiers/pass_context.hpp"

namespace backsolve::search {

// Of one tier over all ranks.
struct TierSummary {
  std::uint64_t size = 0;
  std::vector<Tier> reaches;  // ascending: the tiers that its moves lead to, perhaps itself
  bool is_labelled = false;
  unsigned code_bits = 0;
  std::array<std::uint64_t, 3> by_winner{};

  // Whether some move stays inside the tier that this is about.
  bool has_inner_moves(Tier own) const { return !reaches.empty() && reaches.front() == own; }
};

// Every rank makes the same calls, and deals only with the keys that it owns.
class TierStore {
 public:
  virtual ~TierStore() = default;

  const std::map<Tier, TierSummary>& summaries() const { return summaries_; }
  TierSummary whole() const;  // the sizes and counts of all tiers together

  virtual bool is_in_memory() const = 0;

  // The run has codes if the summary says so, and then replaces the tier's list of keys.
  virtual void put(Tier tier, const TierSummary& summary, std::shared_ptr<SortedRun> run) = 0;

  // Of a tier that is not labelled.
  virtual std::shared_ptr<SortedRun> keys(Tier tier) = 0;

  // Of a labelled tier, on all threads.
  virtual void read(Tier tier, PassContext::Visit visit) = 0;

  // Says that a tier will not be read again by this search.
  virtual void release(Tier tier) = 0;

 protected:
  std::map<Tier, TierSummary> summaries_;
};

class MemoryTierStore final : public TierStore {
 public:
  explicit MemoryTierStore(PassContext& context) : context_(context) {}

  bool is_in_memory() const override { return true; }
  void put(Tier tier, const TierSummary& summary, std::shared_ptr<SortedRun> run) override;
  std::shared_ptr<SortedRun> keys(Tier tier) override { return runs_.at(tier); }
  void read(Tier tier, PassContext::Visit visit) override { context_.read(*runs_.at(tier), visit); }
  void release(Tier tier) override { runs_.erase(tier); }

  // The codes of keys of any rank, whose tiers are labelled and not released. Reads each of those tiers once.
  std::vector<Word> codes_of(std::span<const Word> keys, const Tiering& tiering);

 private:
  PassContext& context_;
  std::map<Tier, std::shared_ptr<SortedRun>> runs_;
};

}  // namespace backsolve::search
