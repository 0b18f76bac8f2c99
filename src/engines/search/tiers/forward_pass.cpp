#include "engines/search/tiers/forward_pass.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>

namespace backsolve::search {
namespace {

class ForwardPass {
 public:
  explicit ForwardPass(const TierSolve& solve)
      : solve_(solve), context_(solve.context), tier_store_(solve.tier_store), reached_(tier_limit / 64) {
    while (fresh_.size() < context_.exchange.workers()) fresh_.emplace_back(context_.budget, "the list of positions");
  }

  void run() {
    std::set<Tier> ahead;
    for (std::size_t at = 0; at < solve_.starts.size(); at += context_.words) {
      ahead.insert(solve_.tiering.tier_of(&solve_.starts[at]));
    }
    for (const auto& [tier, summary] : tier_store_.summaries()) {
      ahead.insert(summary.reaches.begin(), summary.reaches.end());
      listed_ += summary.size;
    }
    std::erase_if(ahead, [&](Tier tier) { return tier_store_.summaries().contains(tier); });
    if (!ahead.empty()) catch_up(*ahead.begin());
    while (!ahead.empty()) {
      current_ = *ahead.begin();
      const std::vector<Tier> reaches = list_current();
      ahead.insert(reaches.begin(), reaches.end());
      ahead.erase(current_);
    }
  }

 private:
  // Fills the tables of the tiers from `first` on with the starts, and with what the finished tiers lead to.
  void catch_up(Tier first) {
    first_open_ = first;
    std::vector<Word> own;
    for (const Word* key = solve_.starts.data(); key != std::to_address(solve_.starts.end()); key += context_.words) {
      if (context_.owns(key, solve_.tiering.partition())) own.insert(own.end(), key, key + context_.words);
    }
    admit({own.data(), nullptr, own.size() / context_.words}, 1, 0);
    for (const auto& [tier, summary] : tier_store_.summaries()) {
      if (!summary.reaches.empty() && summary.reaches.back() >= first) spread(Feed(context_, *tier_store_.keys(tier)));
    }
  }

  std::vector<Tier> list_current() {
    std::fill(reached_.begin(), reached_.end(), 0);
    std::shared_ptr<SortedRun> run = context_.run_of(take_pieces());
    spread(Feed(context_, *run));
    TierSummary summary{.reaches = agree_on_reaches()};
    if (summary.has_inner_moves(current_)) {
      run = close(std::move(run));
      summary.reaches = agree_on_reaches();
    }
    summary.size = context_.world.sum(run->size());
    tier_store_.put(current_, summary, std::move(run));
    return summary.reaches;
  }

  // Follows the moves that stay inside the tier, until they lead nowhere new.
  std::shared_ptr<SortedRun> close(std::shared_ptr<SortedRun> run) {
    std::vector<Buffer<Word>> pieces = take_pieces();
    TranspositionTable& all = table_of(current_);
    all.reserve(run->size());
    context_.pool.for_each(run->blocks().size(), [&](std::size_t block, unsigned worker) {
      WorkerScratch& scratch = context_.scratches[worker];
      run->blocks()[block].read_keys(scratch.block);
      all.insert({scratch.block.data(), run->blocks()[block].count()}, scratch.for_table);
    });
    run.reset();
    is_closing_ = true;
    context_.pool.for_each(pieces.size(), [&](std::size_t piece, unsigned worker) {
      const std::size_t count = pieces[piece].size() / context_.words;
      for (std::size_t first = 0, step = context_.exchange.packet_size(); first < count; first += step) {
        insert(current_, &pieces[piece][first * context_.words], std::min(step, count - first), 1, worker);
      }
      pieces[piece].release();
    });
    for (Buffer<Word> frontier(context_.budget, "the list of positions");; spread(Feed(context_, frontier))) {
      frontier.clear();
      for (Buffer<Word>& keys : fresh_) {
        frontier.append(keys.data(), keys.size());
        keys.clear();
      }
      if (!context_.world.any(!frontier.empty())) break;
    }
    is_closing_ = false;
    for (Buffer<Word>& keys : fresh_) keys.release();
    return context_.run_of(take_pieces());
  }

  void spread(Feed feed) {
    context_.exchange.run(
        {.partition = solve_.tiering.partition(),
         .tasks = feed.tasks(),
         .send = [&](Packet& packet, unsigned worker) { return feed.advance(packet, worker); },
         .serve = [&](const Packet& packet, Word*, unsigned worker) { admit(packet, 1 / feed.share_done(), worker); }});
  }

  void admit(Packet packet, double growth, unsigned worker) {
    WorkerScratch& scratch = context_.scratches[worker];
    if (solve_.known != nullptr) {
      solve_.known->find(packet.keys, packet.count, scratch.found.resize(packet.count));
      context_.pick_unknown(packet, scratch.found.data(), scratch);
      packet = {scratch.unknown.data(), nullptr, scratch.unknown_places.size()};
    }
    context_.for_each_tier(solve_.tiering, packet, scratch,
                           [&](Tier tier, const Word* keys, std::size_t count, std::size_t) {
                             if (tier < current_) throw RestartReason::false_measure;
                             if (tier >= first_open_) insert(tier, keys, count, growth, worker);
                           });
    context_.budget.report("positions", listed_);
  }

  void insert(Tier tier, const Word* keys, std::size_t count, double growth, unsigned worker) {
    Buffer<Word>* const fresh = is_closing_ && tier == current_ ? &fresh_[worker] : nullptr;
    const std::size_t added =
        table_of(tier).insert({keys, count, nullptr, fresh, growth}, context_.scratches[worker].for_table);
    if (is_closing_ || tier != current_ || tier_store_.summaries().empty()) listed_ += added * context_.world.size();
  }

  TranspositionTable& table_of(Tier tier) {
    const std::lock_guard lock(mutex_);
    reached_[tier / 64] |= Word{1} << tier % 64;
    std::unique_ptr<TranspositionTable>& table = tables_[tier];
    if (!table) table = context_.make_table(0);
    return *table;
  }

  std::vector<Tier> agree_on_reaches() {
    std::vector<Word> all(reached_.size());
    for (const cluster::Bytes& bytes : context_.world.gather(std::as_bytes(std::span(reached_)))) {
      for (std::size_t word = 0; word < all.size(); ++word)
        all[word] |= reinterpret_cast<const Word*>(bytes.data())[word];
    }
    std::vector<Tier> tiers;
    for (Tier word = 0; word < all.size(); ++word) {
      for (Word left = all[word]; left != 0; left &= left - 1)
        tiers.push_back(word * 64 + static_cast<Tier>(std::countr_zero(left)));
    }
    return tiers;
  }

  // Empties the table of the current tier.
  std::vector<Buffer<Word>> take_pieces() {
    std::vector<Buffer<Word>> pieces;
    const auto entry = tables_.extract(current_);
    if (!entry) return pieces;
    TranspositionTable& table = *entry.mapped();
    for (std::size_t shard = 0; shard < table.shards(); ++shard) pieces.emplace_back(context_.budget);
    const auto take = [&](std::size_t shard, unsigned) { pieces[shard] = table.take_keys(shard); };
    context_.pool.for_each(pieces.size(), take);
    return pieces;
  }

  const TierSolve& solve_;
  PassContext& context_;
  TierStore& tier_store_;
  Tier current_ = 0;
  Tier first_open_ = 0;
  bool is_closing_ = false;
  std::vector<Buffer<Word>> fresh_;  // by worker: keys of the current tier that are yet to be expanded
  std::atomic<std::uint64_t> listed_ = 0;

  std::mutex mutex_;  // guards the rest
  std::map<Tier, std::unique_ptr<TranspositionTable>> tables_;
  std::vector<Word> reached_;  // a bit for each tier that the current one leads to
};

}  // namespace

void list_tiers(const TierSolve& solve) { ForwardPass(solve).run(); }

}  // namespace backsolve::search
