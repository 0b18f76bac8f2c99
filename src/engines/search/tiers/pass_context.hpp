// What the passes of the tier algorithm share: threads, ranks, and each thread's work space.
#pragma once

#include <atomic>

#include "engines/search/core/transposition_table.hpp"
#include "engines/search/core/value_encoding.hpp"
#include "engines/search/tiers/exchange.hpp"
#include "engines/search/tiers/measure.hpp"
#include "engines/search/tiers/sorted_run.hpp"

namespace backsolve::search {

// The work space of one worker.
struct alignas(64) WorkerScratch {
  WorkerScratch(const MoveKernel& kernel, Budget& budget);

  // For `send` and `finish`.
  std::unique_ptr<Expander> expander;
  Moves moves;
  Buffer<Word> block;  // the keys of a block of a run
  Buffer<Word> codes;
  Buffer<Int> values;
  Buffer<Word> notes;
  Buffer<bool> seen;

  // For `serve`.
  Buffer<Int> tiers;
  Grouping by_tier;
  Buffer<Word> grouped;
  Buffer<Word> found;
  Buffer<Word> unknown;  // keys that have no code yet
  Buffer<std::uint32_t> unknown_places;
  TranspositionTable::Scratch for_table;
};

struct PassContext {
  PassContext(const MoveKernel& game, ValueEncoding asked, cluster::World& ranks, Budget& limits);

  bool owns(const Word* key, Partition partition) const {
    return partition.owner_of(key, words, world.size()) == world.rank();
  }

  // Sets `scratch.unknown` and `scratch.unknown_places` to the keys whose code is `absent`.
  void pick_unknown(const Packet& packet, const Word* codes, WorkerScratch& scratch) const;

  // Calls `visit` with the keys of each tier that has any, and where they start among the grouped keys. Gives whether
  // they had to be grouped, by `scratch.by_tier`.
  using TierVisit = FunctionRef<void(Tier, const Word* keys, std::size_t count, std::size_t first)>;
  bool for_each_tier(const Tiering& tiering, const Packet& packet, WorkerScratch& scratch, TierVisit visit) const;

  // Reads the blocks of a labelled run on all threads.
  using Visit = FunctionRef<void(const Word* keys, const Word* codes, std::size_t count, unsigned worker)>;
  void read(const SortedRun& run, Visit visit);
  void read(const KeyBlock& block, unsigned worker, Visit visit);  // on this thread

  // A `Visit` that adds what it reads to the table.
  auto filler(TranspositionTable& table) {
    return [this, &table](const Word* keys, const Word* codes, std::size_t count, unsigned worker) {
      table.insert({keys, count, codes}, scratches[worker].for_table);
    };
  }

  std::shared_ptr<SortedRun> run_of(std::vector<Buffer<Word>> pieces);  // of keys in any order
  std::unique_ptr<TranspositionTable> make_table(unsigned value_bits) const;

  const MoveKernel& kernel;
  const ValueEncoding encoding;
  const unsigned words;
  cluster::World& world;
  Budget& budget;
  ThreadPool pool;
  Exchange exchange;
  std::vector<WorkerScratch> scratches;  // by worker of the exchange
};

// Shares out positions to the workers, and expands them a packet at a time.
class Feed {
 public:
  // The positions that `WorkerScratch::moves` is about.
  struct Batch {
    std::size_t task = 0;     // for a run, the block
    std::size_t first = 0;    // among all that are fed
    std::size_t offset = 0;   // within the task
    std::size_t in_task = 0;  // how many positions the task has
    std::size_t count = 0;
    const Word* keys = nullptr;  // of the task

    bool ends_task() const { return offset + count == in_task; }
  };

  Feed(PassContext& context, const SortedRun& run);
  Feed(PassContext& context, const Buffer<Word>& keys);

  std::size_t tasks() const { return tasks_; }
  double share_done() const;

  // Expands the worker's next batch, and makes a packet of its successors.
  bool advance(Packet& packet, unsigned worker);
  const Batch& batch(unsigned worker) const { return batches_[worker].batch; }

 private:
  struct alignas(64) Place {
    Batch batch;
  };

  bool take_task(Batch& batch, WorkerScratch& scratch);

  PassContext& context_;
  const SortedRun* run_ = nullptr;
  const Buffer<Word>* keys_ = nullptr;
  std::size_t tasks_;
  std::atomic<std::size_t> next_task_ = 0;
  std::vector<Place> batches_;
};

}  // namespace backsolve::search
