// The search's table in a store. Each set of starts that was solved is an edition, made of these files:
//   <edition>-plan          the measure, and how ranks share the keys
//   <edition>-keys-<tier>   the positions of a tier, until it is labelled
//   <edition>-codes-<tier>  its positions and their codes
//   <edition>-done          present once every tier is labelled
// An edition's name is the width of its keys and a hash of its starts.
#pragma once

#include "search/shelf.hpp"
#include "store/store.hpp"

namespace backsolve::search {

// The width of the widest keys in the table, or 0 if it is empty.
unsigned widest_keys(const store::Table& table);

// Answers from the finished editions, reading one block for each key.
class Archive {
 public:
  Archive(store::Table table, const Kernel& kernel, Budget& budget);
  ~Archive();

  const store::Table& table() const { return table_; }
  std::string edition_of(std::span<const Word> starts) const;

  // Looks again at which editions are finished.
  void refresh();

  std::optional<Word> find(const Word* key);
  std::optional<std::array<std::uint64_t, 3>> census(const std::string& edition) const;

 private:
  struct Edition;
  using Place = std::pair<const store::Reader*, std::size_t>;  // of a block

  std::optional<Word> find_in(Edition& edition, const Word* key);
  const Page& page_of(const store::Reader& file, std::size_t index);

  store::Table table_;
  const Kernel& kernel_;
  Budget& budget_;
  std::map<std::string, std::unique_ptr<Edition>> editions_;
  std::map<Place, std::vector<std::byte>> indices_;
  std::map<Place, Page> pages_;  // a few that were read lately
};

// One edition while it is written. Every rank makes it together.
class DiskShelf final : public Shelf {
 public:
  DiskShelf(Workshop& shop, const store::Table& table, std::string edition);

  // The measure that the edition was begun with, and the number of its attempt.
  const std::optional<std::pair<Measure, unsigned>>& plan() const { return plan_; }
  // Begins the edition afresh.
  void begin(const Measure& measure, unsigned attempt);
  // Leaves nothing of the edition.
  void erase();
  void finish();

  bool is_in_memory() const override { return false; }
  void put(Tier tier, const TierNote& note, std::shared_ptr<Run> run) override;
  std::shared_ptr<Run> keys(Tier tier) override;
  void read(Tier tier, Workshop::Visit visit) override;
  void release(Tier /*tier*/) override {}

 private:
  Sharing sharing() const { return plan_.value().first.sharing; }
  void remove(const std::string& name);

  Workshop& shop_;
  const store::Table& table_;
  std::string edition_;
  store::Session session_;
  std::optional<std::pair<Measure, unsigned>> plan_;
};

}  // namespace backsolve::search
