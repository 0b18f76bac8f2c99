#include "search/label.hpp"

#include <bit>
#include <set>

#include "search/tangle.hpp"

namespace backsolve::search {
namespace {

class Labeller {
 public:
  explicit Labeller(const Campaign& campaign)
      : campaign_(campaign), shop_(campaign.shop), shelf_(campaign.shelf), codebook_(campaign) {}

  void run() {
    std::map<Tier, Tier> last_readers;
    for (auto entry = shelf_.notes().rbegin(); entry != shelf_.notes().rend(); ++entry) {
      for (const Tier next : entry->second.reaches) last_readers[next] = entry->first;
      total_ += entry->second.size;
    }
    for (std::size_t at = 0; at < campaign_.starts.size(); at += shop_.words) {
      last_readers.erase(campaign_.tiering.tier_of(&campaign_.starts[at]));
    }
    for (auto entry = shelf_.notes().rbegin(); entry != shelf_.notes().rend(); ++entry) {
      const auto& [tier, note] = *entry;
      if (!note.is_labelled) label(tier, note);
      done_ += note.size;
      for (const Tier next : note.reaches) {
        if (last_readers.contains(next) && last_readers[next] == tier) shelf_.release(next);
      }
    }
  }

 private:
  struct alignas(64) Count {
    std::array<std::uint64_t, 3> by_winner{};
    Word code_bits = 1;
  };

  void label(Tier tier, TierNote note) {
    shop_.budget.report("positions labelled", done_, total_);
    codebook_.open_for(tier);
    const std::shared_ptr<Run> run = shelf_.keys(tier);
    counts_.assign(shop_.relay.workers(), {});
    if (note.is_tangled(tier)) {
      label_tangled(*run);
    } else {
      label_plain(*run);
    }
    run->recount();
    Count all;
    for (const Count& count : counts_) {
      for (std::size_t winner = 0; winner < 3; ++winner) all.by_winner[winner] += count.by_winner[winner];
      all.code_bits |= count.code_bits;
    }
    for (std::size_t winner = 0; winner < 3; ++winner) note.by_winner[winner] = shop_.world.sum(all.by_winner[winner]);
    note.code_bits = static_cast<unsigned>(std::bit_width(shop_.world.max(all.code_bits)));
    note.is_labelled = true;
    codebook_.add(*run);
    shelf_.put(tier, note, run);
  }

  void label_plain(Run& run) {
    Feed feed(shop_, run);
    const auto send = [&](Parcel& parcel, unsigned worker) { return feed.advance(parcel, worker); };
    const auto serve = [&](const Parcel& parcel, Word* codes, unsigned worker) {
      codebook_.look_up(parcel, codes, worker);
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      Desk& desk = shop_.desks[worker];
      Int* const worths = desk.worths.resize(batch.in_task);
      for (std::size_t position = 0; position < batch.count; ++position) {
        const Appraisal found = appraise(shop_.scale, desk, position, codes);
        if (found.open > 0) throw_unlisted();
        worths[batch.offset + position] = found.worth();
      }
      if (batch.ends_task()) seal(run.blocks()[batch.task], worths, worker);
    };
    shop_.relay.run({Delivery::Form::keys, campaign_.tiering.sharing(), feed.tasks(), send, serve, finish});
  }

  void label_tangled(Run& run) {
    const Buffer<Int> worths = untangle(campaign_, codebook_, run);
    shop_.crew.for_each(run.blocks().size(), [&](std::size_t block, unsigned worker) {
      seal(run.blocks()[block], &worths[run.start_of(block)], worker);
    });
  }

  void seal(Block& block, const Int* worths, unsigned worker) {
    Desk& desk = shop_.desks[worker];
    const Scale scale = shop_.scale;
    const bool needs_turns = scale.quantity == Quantity::grundy;
    if (needs_turns) block.read_keys(desk.block);
    Word* const codes = desk.codes.resize(block.count());
    Count count = counts_[worker];
    for (std::size_t at = 0; at < block.count(); ++at) {
      count.code_bits |= codes[at] = scale.code_of(worths[at]);
      const Player turn = needs_turns ? shop_.kernel.turn_at(&desk.block[at * shop_.words]) : Player::first;
      ++count.by_winner[static_cast<std::size_t>(scale.winner(worths[at], turn))];
    }
    counts_[worker] = count;
    block.set_codes(codes);
  }

  const Campaign& campaign_;
  Workshop& shop_;
  Shelf& shelf_;
  Codebook codebook_;
  std::vector<Count> counts_;  // by worker
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

void label_tiers(const Campaign& campaign) { Labeller(campaign).run(); }

}  // namespace backsolve::search
