#include "search/explore.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>

namespace backsolve::search {
namespace {

class Explorer {
 public:
  explicit Explorer(const Campaign& campaign)
      : campaign_(campaign), shop_(campaign.shop), shelf_(campaign.shelf), reached_(tier_limit / 64) {
    while (fresh_.size() < shop_.relay.workers()) fresh_.emplace_back(shop_.budget, "the list of positions");
  }

  void run() {
    std::set<Tier> ahead;
    for (std::size_t at = 0; at < campaign_.starts.size(); at += shop_.words) {
      ahead.insert(campaign_.tiering.tier_of(&campaign_.starts[at]));
    }
    for (const auto& [tier, note] : shelf_.notes()) {
      ahead.insert(note.reaches.begin(), note.reaches.end());
      listed_ += note.size;
    }
    std::erase_if(ahead, [&](Tier tier) { return shelf_.notes().contains(tier); });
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
    for (const Word* key = campaign_.starts.data(); key != std::to_address(campaign_.starts.end());
         key += shop_.words) {
      if (shop_.owns(key, campaign_.tiering.sharing())) own.insert(own.end(), key, key + shop_.words);
    }
    admit({own.data(), nullptr, own.size() / shop_.words}, 1, 0);
    for (const auto& [tier, note] : shelf_.notes()) {
      if (!note.reaches.empty() && note.reaches.back() >= first) spread(Feed(shop_, *shelf_.keys(tier)));
    }
  }

  std::vector<Tier> list_current() {
    std::fill(reached_.begin(), reached_.end(), 0);
    std::shared_ptr<Run> run = shop_.run_of(take_pieces());
    spread(Feed(shop_, *run));
    TierNote note{.reaches = agree_on_reaches()};
    if (note.is_tangled(current_)) {
      run = close(std::move(run));
      note.reaches = agree_on_reaches();
    }
    note.size = shop_.world.sum(run->size());
    shelf_.put(current_, note, std::move(run));
    return note.reaches;
  }

  // Follows the moves that stay inside the tier, until they lead nowhere new.
  std::shared_ptr<Run> close(std::shared_ptr<Run> run) {
    std::vector<Buffer<Word>> pieces = take_pieces();
    Table& all = table_of(current_);
    all.reserve(run->size());
    shop_.crew.for_each(run->blocks().size(), [&](std::size_t block, unsigned worker) {
      Desk& desk = shop_.desks[worker];
      run->blocks()[block].read_keys(desk.block);
      all.insert({desk.block.data(), run->blocks()[block].count()}, desk.scratch);
    });
    run.reset();
    is_closing_ = true;
    shop_.crew.for_each(pieces.size(), [&](std::size_t piece, unsigned worker) {
      const std::size_t count = pieces[piece].size() / shop_.words;
      for (std::size_t first = 0, step = shop_.relay.parcel_size(); first < count; first += step) {
        insert(current_, &pieces[piece][first * shop_.words], std::min(step, count - first), 1, worker);
      }
      pieces[piece].release();
    });
    for (Buffer<Word> frontier(shop_.budget, "the list of positions");; spread(Feed(shop_, frontier))) {
      frontier.clear();
      for (Buffer<Word>& keys : fresh_) {
        frontier.append(keys.data(), keys.size());
        keys.clear();
      }
      if (!shop_.world.any(!frontier.empty())) break;
    }
    is_closing_ = false;
    for (Buffer<Word>& keys : fresh_) keys.release();
    return shop_.run_of(take_pieces());
  }

  void spread(Feed feed) {
    shop_.relay.run(
        {.sharing = campaign_.tiering.sharing(),
         .tasks = feed.tasks(),
         .send = [&](Parcel& parcel, unsigned worker) { return feed.advance(parcel, worker); },
         .serve = [&](const Parcel& parcel, Word*, unsigned worker) { admit(parcel, 1 / feed.share_done(), worker); }});
  }

  void admit(Parcel parcel, double growth, unsigned worker) {
    Desk& desk = shop_.desks[worker];
    if (campaign_.known != nullptr) {
      campaign_.known->find(parcel.keys, parcel.count, desk.found.resize(parcel.count));
      shop_.pick_unknown(parcel, desk.found.data(), desk);
      parcel = {desk.unknown.data(), nullptr, desk.unknown_places.size()};
    }
    shop_.for_each_tier(campaign_.tiering, parcel, desk,
                        [&](Tier tier, const Word* keys, std::size_t count, std::size_t) {
                          if (tier < current_) throw Setback::false_measure;
                          if (tier >= first_open_) insert(tier, keys, count, growth, worker);
                        });
    shop_.budget.report("positions", listed_);
  }

  void insert(Tier tier, const Word* keys, std::size_t count, double growth, unsigned worker) {
    Buffer<Word>* const fresh = is_closing_ && tier == current_ ? &fresh_[worker] : nullptr;
    const std::size_t added = table_of(tier).insert({keys, count, nullptr, fresh, growth}, shop_.desks[worker].scratch);
    if (is_closing_ || tier != current_ || shelf_.notes().empty()) listed_ += added * shop_.world.size();
  }

  Table& table_of(Tier tier) {
    const std::lock_guard lock(mutex_);
    reached_[tier / 64] |= Word{1} << tier % 64;
    std::unique_ptr<Table>& table = tables_[tier];
    if (!table) table = shop_.make_table(0);
    return *table;
  }

  std::vector<Tier> agree_on_reaches() {
    std::vector<Word> all(reached_.size());
    for (const cluster::Bytes& bytes : shop_.world.gather(std::as_bytes(std::span(reached_)))) {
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
    Table& table = *entry.mapped();
    for (std::size_t shard = 0; shard < table.shards(); ++shard) pieces.emplace_back(shop_.budget);
    const auto take = [&](std::size_t shard, unsigned) { pieces[shard] = table.take_keys(shard); };
    shop_.crew.for_each(pieces.size(), take);
    return pieces;
  }

  const Campaign& campaign_;
  Workshop& shop_;
  Shelf& shelf_;
  Tier current_ = 0;
  Tier first_open_ = 0;
  bool is_closing_ = false;
  std::vector<Buffer<Word>> fresh_;  // by worker: keys of the current tier that are yet to be expanded
  std::atomic<std::uint64_t> listed_ = 0;

  std::mutex mutex_;  // guards the rest
  std::map<Tier, std::unique_ptr<Table>> tables_;
  std::vector<Word> reached_;  // a bit for each tier that the current one leads to
};

}  // namespace

void explore(const Campaign& campaign) { Explorer(campaign).run(); }

}  // namespace backsolve::search
