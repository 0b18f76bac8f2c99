#include "engines/search/tiers/backward_pass.hpp"

#include <bit>
#include <set>

#include "engines/search/tiers/retrograde.hpp"

namespace backsolve::search {
namespace {

class BackwardPass {
 public:
  explicit BackwardPass(const TierSolve& solve)
      : solve_(solve), context_(solve.context), tier_store_(solve.tier_store), successor_codes_(solve) {}

  void run() {
    std::map<Tier, Tier> last_readers;
    for (auto entry = tier_store_.summaries().rbegin(); entry != tier_store_.summaries().rend(); ++entry) {
      for (const Tier next : entry->second.reaches) last_readers[next] = entry->first;
      total_ += entry->second.size;
    }
    if (solve_.keeps_tiers) last_readers.clear();
    for (std::size_t at = 0; at < solve_.starts.size(); at += context_.words) {
      last_readers.erase(solve_.tiering.tier_of(&solve_.starts[at]));
    }
    for (auto entry = tier_store_.summaries().rbegin(); entry != tier_store_.summaries().rend(); ++entry) {
      const auto& [tier, summary] = *entry;
      if (!summary.is_labelled) label(tier, summary);
      done_ += summary.size;
      for (const Tier next : summary.reaches) {
        if (last_readers.contains(next) && last_readers[next] == tier) tier_store_.release(next);
      }
    }
  }

 private:
  struct alignas(64) Count {
    std::array<std::uint64_t, 3> by_winner{};
    Word code_bits = 1;
  };

  void label(Tier tier, TierSummary summary) {
    context_.budget.report("positions labelled", done_, total_);
    successor_codes_.open_for(tier);
    const std::shared_ptr<SortedRun> run = tier_store_.keys(tier);
    counts_.assign(context_.exchange.workers(), {});
    if (summary.has_inner_moves(tier)) {
      label_with_inner_moves(*run);
    } else {
      label_plain(*run);
    }
    run->recount();
    Count all;
    for (const Count& count : counts_) {
      for (std::size_t winner = 0; winner < 3; ++winner) all.by_winner[winner] += count.by_winner[winner];
      all.code_bits |= count.code_bits;
    }
    for (std::size_t winner = 0; winner < 3; ++winner)
      summary.by_winner[winner] = context_.world.sum(all.by_winner[winner]);
    summary.code_bits = static_cast<unsigned>(std::bit_width(context_.world.max(all.code_bits)));
    summary.is_labelled = true;
    successor_codes_.add(*run);
    tier_store_.put(tier, summary, run);
  }

  void label_plain(SortedRun& run) {
    Feed feed(context_, run);
    const auto send = [&](Packet& packet, unsigned worker) { return feed.advance(packet, worker); };
    const auto serve = [&](const Packet& packet, Word* codes, unsigned worker) {
      successor_codes_.look_up(packet, codes, worker);
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      WorkerScratch& scratch = context_.scratches[worker];
      Int* const values = scratch.values.resize(batch.in_task);
      for (std::size_t position = 0; position < batch.count; ++position) {
        const BackedUpValue found = back_up(context_.encoding, scratch, position, codes);
        if (found.open > 0) throw_unlisted();
        values[batch.offset + position] = found.value();
      }
      if (batch.ends_task()) set_codes(run.blocks()[batch.task], values, worker);
    };
    context_.exchange.run({ExchangeRound::Form::keys, solve_.tiering.partition(), feed.tasks(), send, serve, finish});
  }

  void label_with_inner_moves(SortedRun& run) {
    const Buffer<Int> values = retrograde_analysis(solve_, successor_codes_, run);
    context_.pool.for_each(run.blocks().size(), [&](std::size_t block, unsigned worker) {
      set_codes(run.blocks()[block], &values[run.start_of(block)], worker);
    });
  }

  void set_codes(KeyBlock& block, const Int* values, unsigned worker) {
    WorkerScratch& scratch = context_.scratches[worker];
    const ValueEncoding encoding = context_.encoding;
    const bool needs_turns = encoding.kind == ValueKind::grundy;
    if (needs_turns) block.read_keys(scratch.block);
    Word* const codes = scratch.codes.resize(block.count());
    Count count = counts_[worker];
    for (std::size_t at = 0; at < block.count(); ++at) {
      count.code_bits |= codes[at] = encoding.code_of(values[at]);
      const Player turn = needs_turns ? context_.kernel.turn_at(&scratch.block[at * context_.words]) : Player::first;
      ++count.by_winner[static_cast<std::size_t>(encoding.winner(values[at], turn))];
    }
    counts_[worker] = count;
    block.set_codes(codes);
  }

  const TierSolve& solve_;
  PassContext& context_;
  TierStore& tier_store_;
  SuccessorCodes successor_codes_;
  std::vector<Count> counts_;  // by worker
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

void label_tiers(const TierSolve& solve) { BackwardPass(solve).run(); }

}  // namespace backsolve::search
