// The search's table in a store. Each set of starts that was solved is a subtable, made of these files:
//   <subtable>-plan          the measure, and how ranks share the keys
//   <subtable>-keys-<tier>   the positions of a tier, until it is labelled
//   <subtable>-codes-<tier>  its positions and their codes
//   <subtable>-done          present once every tier is labelled
// A subtable's name is the width of its keys and a hash of its starts.
#pragma once

#include "engines/search/dense/dense_table.hpp"
#include "engines/search/tiers/tier_store.hpp"
#include "store/store.hpp"

namespace backsolve::search {

// The width of the widest keys in the table, or 0 if it is empty.
unsigned widest_keys(const store::TableFiles& table);

// Answers from the finished subtables, reading one block for each key.
class TierArchive {
 public:
  TierArchive(store::TableFiles table, const MoveKernel& kernel, Budget& budget);
  ~TierArchive();

  const store::TableFiles& table() const { return table_; }
  std::string subtable_of(std::span<const Word> starts) const;

  // Looks again at which subtables are finished.
  void refresh();

  std::optional<Word> find(const Word* key);
  std::optional<std::array<std::uint64_t, 3>> census(const std::string& subtable) const;
  // Visits a finished subtable on all threads. Each rank gets a share of its keys.
  void read(const std::string& subtable, PassContext& context, PassContext::Visit visit) const;

 private:
  struct Subtable;
  using Place = std::pair<const store::BlockReader*, std::size_t>;  // of a block

  std::optional<Word> find_in(Subtable& subtable, const Word* key);
  const DecodedBlock& decoded(const store::BlockReader& file, std::size_t index);

  store::TableFiles table_;
  const MoveKernel& kernel_;
  Budget& budget_;
  std::map<std::string, std::unique_ptr<Subtable>> subtables_;
  std::map<Place, std::vector<std::byte>> indices_;
  std::map<Place, DecodedBlock> decoded_;  // a few that were read lately
};

// One subtable while it is written. Every rank makes it together.
class DiskTierStore final : public TierStore {
 public:
  DiskTierStore(PassContext& context, const store::TableFiles& table, std::string subtable);

  // The measure that the subtable was begun with, and the number of its attempt.
  const std::optional<std::pair<Measure, unsigned>>& plan() const { return plan_; }
  // Begins the subtable afresh.
  void begin(const Measure& measure, unsigned attempt);
  // Leaves nothing of the subtable.
  void erase();
  void finish();

  ScratchSpace scratch_space(std::size_t slice_bytes) { return {table_, write_access_, slice_bytes}; }
  // Makes the table the whole subtable, as a single tier, and finishes it.
  void put_whole(DenseTable& table);

  bool is_in_memory() const override { return false; }
  void put(Tier tier, const TierSummary& summary, std::shared_ptr<SortedRun> run) override;
  std::shared_ptr<SortedRun> keys(Tier tier) override;
  void read(Tier tier, PassContext::Visit visit) override;
  void release(Tier /*tier*/) override {}

 private:
  Partition partition() const { return plan_.value().first.partition; }
  void remove(const std::string& name);

  PassContext& context_;
  const store::TableFiles& table_;
  std::string subtable_;
  store::WriteAccess write_access_;
  std::optional<std::pair<Measure, unsigned>> plan_;
};

}  // namespace backsolve::search
