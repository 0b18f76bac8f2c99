// One pass forwards marks what is reached, and counts each position's successors. Then each level of remoteness is
// taken back by un-moves, which count their targets down.
//
// Un-moves are not trusted, since a symmetry map need not commute with the moves. Every position is taken back once,
// and a sum of hashes over the moves so found must equal that over the moves of the first pass.
#include "engines/search/dense/dense_table.hpp"

#include <functional>

#include "engines/search/dense/entries.hpp"
#include "engines/search/dense/ranking.hpp"
#include "engines/search/dense/rounds.hpp"

namespace backsolve::search {
namespace {

constexpr double largest_first_choice = 0x1p32;  // of a ranking: its pages take milliseconds to list
constexpr std::size_t moves_in_batch = 512;
constexpr std::size_t moves_in_step = 8192;
constexpr std::size_t moves_like_a_page = 64;  // take as long as searching one

// Beyond these, stored moves would take less.
constexpr std::size_t sparse_bytes = 32 << 20;
constexpr std::size_t sparse_bytes_for_a_position = 128;

Word hash_of_move(Word from, Word to, Word swapped) {
  __extension__ using Product = unsigned __int128;
  const Product product = Product{from * 0x2545F4914F6CDD1D + to * 0xD6E8FEB86659FD93 + swapped} * 0x9E3779B97F4A7C15;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

struct alignas(64) DenseWorker {
  explicit DenseWorker(Budget& budget)
      : moves(budget), places(budget), keys(budget), codes(budget), updates(budget), hits(budget) {
    places.resize(page_entries);
    // A table that fits must leave room to read it out.
    keys.resize(pages_in_block * page_entries);
    codes.resize(pages_in_block * page_entries);
  }

  std::unique_ptr<Expander> forwards;
  std::unique_ptr<Expander> backwards;
  Moves moves;  // with indices in place of keys
  Buffer<std::uint16_t> places;
  Buffer<Word> keys;
  Buffer<Word> codes;
  UpdateList updates;
  Buffer<Word> hits;

  std::size_t uncounted_work = 0;  // in moves
  Word moves_found = 0;
  Word most_open = 0;
  Word checksum = 0;  // what is added going forwards is taken off going backwards
  std::array<std::uint64_t, 3> by_winner{};
};

template <typename Entry>
class DenseAnalysis final : public DenseTable {
 public:
  DenseAnalysis(PassContext& context, std::vector<Word> starts, const DenseOptions& options)
      : context_(context),
        budget_(context.budget),
        options_(options),
        starts_(std::move(starts)),
        ranking_(context.kernel.digits()),
        pages_((ranking_.size() - 1) / page_entries + 1, sizeof(Entry), budget_),
        rounds_(pages_, options.scratch, context.pool, budget_) {
    while (workers_.size() < context.pool.size()) workers_.emplace_back(budget_).forwards = context.kernel.expander();
  }

  DenseResult solve() override {
    try {
      while (stage_ != Stage::done) advance();
      return DenseResult::solved;
    } catch (DenseResult result) {
      return result;
    }
  }

  std::optional<Word> code_of(Word key) const override {
    if (stage_ != Stage::done || rounds_.is_sliced()) return std::nullopt;
    ranking_.rank(&key, 1, &key);
    const Word entry = E::load(slot(key));
    return entry == E::unreached ? std::nullopt : std::optional(context_.encoding.code_of(value_of(entry)));
  }

  std::array<std::uint64_t, 3> read(std::optional<Visit> visit) override {
    for (DenseWorker& worker : workers_) worker.by_winner = {};
    rounds_.begin_all(pages_in_block);
    rounds_.run([&](Rounds::Task& task, unsigned number) {
      budget_.check(0);
      DenseWorker& worker = workers_[number];
      worker.keys.clear();
      worker.codes.clear();
      for (Word page = task.page; page < std::min(pages_.count(), task.page + pages_in_block); ++page) {
        read_page(page, visit.has_value(), worker);
      }
      if (visit) (*visit)(task.page, worker.keys, worker.codes.data(), number);
    });
    std::array<std::uint64_t, 3> by_winner{};
    for (const DenseWorker& worker : workers_) {
      for (std::size_t winner = 0; winner < 3; ++winner) by_winner[winner] += worker.by_winner[winner];
    }
    return by_winner;
  }

 private:
  using E = Entries<Entry>;

  // Each is some rounds. One that is cut short is run again, and skips what it has done.
  enum class Stage : std::uint8_t {
    start,
    explore,
    levels,        // decides level `level_ + 1` from those before it
    ended_draws,   // the same from the draws, which are wins for one who would lose endless play
    endless_play,  // takes back what is left, for the checksum alone
    done,
  };

  // The positions that `DenseWorker::moves` is about.
  struct Batch {
    Word first_index = 0;  // of their page
    const std::uint16_t* places = nullptr;
    unsigned worker = 0;

    Word index(std::size_t position) const { return first_index + places[position]; }
  };
  using BatchWork = void (DenseAnalysis::*)(const Batch&);

  Entry* slot(Word index) const { return E::at(pages_.directory()[index >> page_bits], index); }
  static Entry* target_of(Word doubled, Pages::Directory directory) {
    return E::at(directory[doubled >> (page_bits + 1)], doubled >> 1);
  }

  Word sum_of(Word DenseWorker::* number) const {
    Word sum = 0;
    for (const DenseWorker& worker : workers_) sum += worker.*number;
    return sum;
  }

  Int value_of(Word entry) const {
    const ValueEncoding& encoding = context_.encoding;
    if (entry == E::waiting) return encoding.of_endless_play();
    if (entry == E::ended_in_draw || E::level_of(entry) >= first_drawn_level_) return 0;
    const Int level = encoding.kind == ValueKind::remoteness ? static_cast<Int>(E::level_of(entry)) : 0;
    return negated_if((entry & 1) != 0, encoding.top - level);
  }

  void read_page(Word page, bool wants_keys, DenseWorker& worker) const {
    const ValueEncoding encoding = context_.encoding;
    const std::size_t count = E::find(pages_.directory()[page], E::unreached, true, worker.places.data());
    Word* const keys = worker.keys.extend(count);
    Word* const codes = worker.codes.extend(count);
    for (std::size_t at = 0; at < count; ++at) {
      const Word index = page * page_entries + worker.places[at];
      const Int value = value_of(E::load(slot(index)));
      ++worker.by_winner[static_cast<std::size_t>(encoding.winner(value, Player::first))];
      codes[at] = encoding.code_of(value);
      if (wants_keys) keys[at] = ranking_.unrank(index);
    }
  }

  void advance() {
    switch (stage_) {
      case Stage::start:
        return start();
      case Stage::explore:
        return explore();
      case Stage::levels:
      case Stage::ended_draws:
        return decide_level();
      case Stage::endless_play:
        return finish();
      case Stage::done:
        return;
    }
  }

  void start() {
    std::vector<Update> updates;
    for (Word key : starts_) {
      ranking_.rank(&key, 1, &key);
      updates.push_back({2 * key, 0});
    }
    reach(own(updates, 0), 0);
    deliver(&DenseAnalysis::reach);
    rounds_.begin_marked();
    stage_ = Stage::explore;
  }

  // False once nothing new is reached.
  bool explore_round() {
    budget_.report("positions", reached_);
    run_round(E::waiting, &DenseWorker::forwards, &DenseAnalysis::count_successors);
    deliver(&DenseAnalysis::reach);
    return rounds_.begin_marked();
  }

  void explore() {
    const auto is_small = [this] { return sum_of(&DenseWorker::moves_found) < options_.fewest_moves; };
    while (is_small()) {
      if (!explore_round() && is_small()) throw DenseResult::too_small;
    }
    find_unmoves();
    // The first use of the un-moves compiles them, so a second thread does that while the pass goes on.
    const bool compiles_meanwhile = reversed_ && workers_.size() > 1 && options_.fewest_moves > 0;
    ThreadPool(2).repeat(compiles_meanwhile ? 2 : 1, [this](unsigned worker) {
      if (worker == 0) return explore_round();
      Moves none(budget_);
      reversed_->expander()->expand(nullptr, 0, 0, none);
      return false;
    });
    for (const DenseWorker& worker : workers_) most_open_ = std::max(most_open_, worker.most_open | 1);
    if (!reversed_) forget_counts();
    rounds_.begin_all();
    stage_ = Stage::levels;
  }

  void find_unmoves() {
    if (has_sought_unmoves_) return;
    if (options_.takes_moves_back) reversed_ = context_.kernel.reversed();
    has_sought_unmoves_ = true;
    if (!reversed_ && (!options_.is_last_resort || rounds_.is_sliced())) throw DenseResult::unsuited;
    if (!reversed_) return;
    for (DenseWorker& worker : workers_) worker.backwards = reversed_->expander();
  }

  void decide_level() {
    if (E::decided(level_ + 1, 0) <= most_open_) throw DenseResult::too_narrow;
    budget_.report("levels of remoteness", level_);
    if (reversed_) {
      take_back(stage_ == Stage::levels ? E::decided(level_, 0) : E::ended_in_draw);
    } else {
      run_round(E::waiting, &DenseWorker::forwards, &DenseAnalysis::look_at_successors);
    }
    ++level_;
    stage_ = Stage::levels;
    if (rounds_.begin_marked()) return reversed_ ? void() : rounds_.begin_all();
    if (first_drawn_level_ == no_level && context_.encoding.endless_winner) {
      first_drawn_level_ = level_ + 1;
      stage_ = Stage::ended_draws;
    } else {
      forget_counts();
      stage_ = reversed_ ? Stage::endless_play : Stage::done;
      has_draws_to_take_back_ = !context_.encoding.endless_winner;
    }
    rounds_.begin_all();
  }

  void finish() {
    take_back(has_draws_to_take_back_ ? E::ended_in_draw : E::waiting);
    rounds_.begin_all();
    if (std::exchange(has_draws_to_take_back_, false)) return;
    if (sum_of(&DenseWorker::checksum) != 0) throw DenseResult::false_unmoves;
    stage_ = Stage::done;
  }

  void take_back(Word entry) {
    run_round(entry, &DenseWorker::backwards, &DenseAnalysis::update_predecessors);
    deliver(&DenseAnalysis::update);
  }

  void deliver(void (DenseAnalysis::*apply)(std::span<const Update>, unsigned)) {
    if (Slices* const slices = rounds_.slices()) slices->deliver(std::bind_front(apply, this));
  }

  // Turns the open entries into waiting ones.
  void forget_counts() {
    rounds_.begin_all();
    rounds_.run([&, span = most_open_ - E::least_open](Rounds::Task& task, unsigned) {
      for (Entry& entry : std::span(slot(task.page * page_entries), page_entries)) {
        entry = static_cast<Entry>(entry - E::least_open) <= static_cast<Entry>(span) ? Entry{E::waiting} : entry;
      }
    });
  }

  // Expands the positions of the round's pages whose entries are `wanted` but for the lowest bit.
  void run_round(Word wanted, std::unique_ptr<Expander> DenseWorker::* expander, BatchWork work) {
    rounds_.run([&](Rounds::Task& task, unsigned number) {
      if (task.done == page_entries) return;
      DenseWorker& worker = workers_[number];
      std::uint16_t* const places = worker.places.data();
      const std::size_t count = E::find(pages_.directory()[task.page], wanted, false, places);
      worker.keys.resize(count);
      const Word first_index = task.page * page_entries;
      auto at = static_cast<std::size_t>(std::lower_bound(places, places + count, task.done) - places);
      for (std::size_t each = at; each < count; ++each) worker.keys[each] = ranking_.unrank(first_index + places[each]);
      for (Moves& moves = worker.moves; at < count; spend(moves.successors() + moves.positions(), worker)) {
        (worker.*expander)->expand(&worker.keys[at], count - at, moves_in_batch, moves);
        ranking_.rank(moves.keys.data(), moves.successors(), moves.keys.data());
        (this->*work)({first_index, places + at, number});
        at += moves.positions();
        task.done = places[at - 1] + 1U;
      }
      task.done = page_entries;
      spend(moves_like_a_page, worker);
    });
  }

  void spend(std::size_t work, DenseWorker& worker) {
    if ((worker.uncounted_work += work) < moves_in_step) return;
    const std::size_t steps = worker.uncounted_work / moves_in_step;
    worker.uncounted_work %= moves_in_step;
    budget_.check(static_cast<std::int64_t>(steps));
  }

  std::span<Update> own(std::span<Update> updates, unsigned worker) {
    return rounds_.is_sliced() ? rounds_.slices()->keep_own(updates, worker) : updates;
  }

  std::span<Update> updates_from(const Batch& batch) {
    DenseWorker& worker = workers_[batch.worker];
    Word* const sources = worker.codes.resize(worker.moves.positions());
    for (std::size_t position = 0; position < worker.moves.positions(); ++position) {
      sources[position] = 2 * batch.index(position) + winner_at(E::load(slot(batch.index(position))));
    }
    return worker.updates.make(worker.moves, sources, pages_);
  }

  void count_successors(const Batch& batch) {
    DenseWorker& worker = workers_[batch.worker];
    const Moves& moves = worker.moves;
    const std::span<Update> updates = updates_from(batch);
    for (std::size_t position = 0; position < moves.positions(); ++position) {
      Word entry = moves.results[position] == 0 ? E::ended_in_draw : E::decided(0, moves.results[position] < 0);
      if ((moves.marks[position] & Moves::ended) == 0) {
        entry = E::open(worker.updates.count_from(position), moves.marks[position] & Moves::second_moves);
        if (entry >= E::decided(1, 0)) throw DenseResult::too_narrow;
        worker.most_open = std::max(worker.most_open, entry);
      }
      E::store(slot(batch.index(position)), entry);
    }
    Word checksum = 0;
    for (const auto [target, source] : updates) checksum += hash_of_move(source >> 1, target >> 1, target & 1);
    worker.checksum += checksum;
    worker.moves_found += moves.successors();
    reach(own(updates, batch.worker), batch.worker);
  }

  void reach(std::span<const Update> updates, unsigned number) {
    Word* const hits = workers_[number].hits.resize(updates.size());
    const Pages::Directory directory = pages_.directory();
    std::size_t unreached = 0;
    for (const Update update : updates) {
      hits[unreached] = update.target >> 1;
      unreached += E::load(target_of(update.target, directory)) == E::unreached;
    }
    Word added = 0;
    for (const Word index : std::span(hits, unreached)) {
      added += E::replace(E::at(pages_.to_write(index >> page_bits), index), E::unreached, E::waiting);
      rounds_.mark(index >> page_bits, number);
    }
    const Word worthwhile_bytes = sparse_bytes + sparse_bytes_for_a_position * (reached_ += added);
    if (!options_.is_last_resort && pages_.bytes_in_use() > worthwhile_bytes) throw DenseResult::unsuited;
  }

  // Only where endless play has a winner does a draw decide anything.
  Word winner_at(Word entry) const {
    return entry == E::ended_in_draw ? Word{context_.encoding.endless_winner == Player::first} : entry & 1;
  }

  void update_predecessors(const Batch& batch) { update(own(updates_from(batch), batch.worker), batch.worker); }

  // An un-move from a position that is not reached, or has ended, stands for no move.
  void update(std::span<const Update> updates, unsigned number) {
    DenseWorker& worker = workers_[number];
    Word* const hits = worker.hits.resize(updates.size());
    const Pages::Directory directory = pages_.directory();
    std::size_t open = 0;
    Word checksum = 0;
    const Word open_span = most_open_ - E::least_open;
    for (const auto [target, source] : updates) {
      const Word entry = E::load(target_of(target, directory));
      const bool has_moves = ((entry & ~E::ended_in_draw) != 0) & (entry < E::decided(0, 0));
      checksum += hash_of_move(target >> 1, source >> 1, target & 1) & -Word{has_moves};
      hits[open] = target ^ (source & 1);
      open += entry - E::least_open <= open_span;
    }
    worker.checksum -= checksum;
    count_down({hits, open}, number);
  }

  // Each item is an index, doubled, and who wins one of its successors.
  void count_down(std::span<Word> hits, unsigned worker) {
    const Pages::Directory directory = pages_.directory();
    const Word most_open = most_open_;
    const Word next_level = level_ + 1;
    std::size_t decided = 0;
    for (const Word hit : hits) {
      Entry* const place = target_of(hit, directory);
      Word entry = 0;
      Word next = 0;
      do {
        entry = E::load(place);
        next = E::updated(entry, hit & 1, next_level, most_open);
      } while (!E::replace(place, entry, next));
      hits[decided] = hit;
      decided += next > most_open;
    }
    for (const Word hit : hits.first(decided)) rounds_.mark(hit >> (page_bits + 1), worker);
  }

  // In place of un-moves. What this round decides is not yet taken into account, so that levels come out right.
  void look_at_successors(const Batch& batch) {
    const Moves& moves = workers_[batch.worker].moves;
    for (std::size_t position = 0; position < moves.positions(); ++position) {
      const Word mover = moves.marks[position] & Moves::second_moves;
      bool wins = false;
      bool loses = true;
      for (std::size_t move = moves.begin(position); move < moves.ends[position]; ++move) {
        const Word entry = E::load(slot(moves.keys[move]));
        const bool is_decided =
            (entry >= E::decided(level_, 0)) | (entry == E::ended_in_draw && first_drawn_level_ != no_level);
        wins |= is_decided & ((winner_at(entry) ^ moves.links[move]) == mover);
        loses &= is_decided;
      }
      if (!wins && !loses) continue;
      E::store(slot(batch.index(position)), E::decided(level_ + 1, wins ? mover : 1 - mover));
      rounds_.mark(batch.first_index >> page_bits, batch.worker);
    }
  }

  static constexpr Word no_level = ~Word{0};

  PassContext& context_;
  Budget& budget_;
  const DenseOptions options_;
  const std::vector<Word> starts_;
  const Ranking ranking_;
  Pages pages_;
  Rounds rounds_;
  std::unique_ptr<MoveKernel> reversed_;
  std::vector<DenseWorker> workers_;

  Stage stage_ = Stage::start;
  bool has_sought_unmoves_ = false;
  bool has_draws_to_take_back_ = false;
  std::atomic<Word> reached_ = 0;
  Word most_open_ = E::least_open;  // no open entry is above it, and no decided one
  Word level_ = 0;
  Word first_drawn_level_ = no_level;
};

}  // namespace

bool DenseTable::may_fit(const MoveKernel& kernel, ValueEncoding encoding, const Budget& budget, bool is_last_resort) {
  const std::vector<KeyDigit> digits = kernel.digits();
  const double size = Ranking::size_for(digits);
  return !digits.empty() && encoding.allows_cycles() &&
         size <= (is_last_resort ? static_cast<double>(low_bits(most_index_bits)) : largest_first_choice) &&
         size / page_entries * sizeof(Word*) <= static_cast<double>(budget.memory_left()) / 4;
}

std::unique_ptr<DenseTable> DenseTable::make(PassContext& context, std::vector<Word> starts,
                                             const DenseOptions& options, std::size_t entry_bytes) {
  if (entry_bytes == 1) return std::make_unique<DenseAnalysis<std::uint8_t>>(context, std::move(starts), options);
  return std::make_unique<DenseAnalysis<std::uint16_t>>(context, std::move(starts), options);
}

}  // namespace backsolve::search
