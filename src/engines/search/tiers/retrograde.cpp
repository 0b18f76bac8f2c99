#include "engines/search/tiers/retrograde.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "backsolve/error.hpp"

namespace backsolve::search {
namespace {

using KeyIndex = std::uint32_t;  // of a key in the run

// An edge is a move, kept with the position that it leads to. From the top: the rank and the index of the position
// that it is made from, whether the roles change, and the place of its target within a bucket.
constexpr unsigned bucket_bits = 13;
constexpr unsigned swap_shift = 15;
constexpr unsigned source_shift = 16;
constexpr std::size_t edges_in_page = 1024;
constexpr std::size_t nodes_in_task = 512;
constexpr std::size_t prefetch_distance = 16;

// Positions are settled in the order of their levels: by remoteness, and draws last.
constexpr Word last_level = absent - 1;

// The edges into some neighbouring positions, sorted by target.
struct EdgeBucket {
  explicit EdgeBucket(Budget& budget)
      : starts(budget, "the moves inside a tier"), edges(budget, "the moves inside a tier") {}
  Buffer<std::size_t> starts;
  Buffer<Word> edges;
};

// Edges as they are gathered, in pages that are never moved.
class EdgePages {
 public:
  void push(Word edge, Budget& budget) {
    if (next_ == end_) {
      next_ = pages_.emplace_back(budget, "the moves inside a tier").resize(edges_in_page);
      end_ = next_ + edges_in_page;
    }
    *next_++ = edge;
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const Buffer<Word>& page : pages_) std::for_each(page.begin(), page.end() == end_ ? next_ : page.end(), visit);
  }

 private:
  Word* next_ = nullptr;
  Word* end_ = nullptr;
  std::vector<Buffer<Word>> pages_;
};

struct OpenPosition {
  Int best;  // for the mover, of the moves that are settled
  std::uint32_t open;
  bool second_moves;
  bool is_settled;
};

class RetrogradeAnalysis {
 public:
  RetrogradeAnalysis(const TierSolve& solve, const SuccessorCodes& successor_codes, const SortedRun& run)
      : context_(solve.context),
        tier_store_(solve.tier_store),
        encoding_(context_.encoding),
        partition_(solve.tiering.partition()),
        successor_codes_(successor_codes),
        run_(run),
        nodes_(context_.budget, "the positions of a tier"),
        keys_(context_.budget, "the positions of a tier"),
        due_(context_.budget),
        gathered_(context_.exchange.workers()) {
    if (run.size() > std::numeric_limits<KeyIndex>::max()) {
      throw Error(Fault::limit, "a tier with cycles has over 4 billion positions on one rank",
                  "run it on more ranks with mpirun");
    }
    nodes_.resize(run.size());
  }

  Buffer<Int> solve() {
    number_keys();
    link();
    if (encoding_.allows_cycles()) indices_.reset();
    sort_edges();
    if (!encoding_.allows_cycles() && take_due()) propagate();
    while (take_due()) {
      if (!encoding_.allows_cycles()) revalue();
      propagate();
    }
    buckets_.clear();
    const bool is_whole =
        std::all_of(nodes_.begin(), nodes_.end(), [](const OpenPosition& node) { return node.is_settled; });
    if (!encoding_.allows_cycles() && context_.world.any(!is_whole)) throw RestartReason::cycle;
    Buffer<Int> values(context_.budget, "the positions of a tier");
    std::transform(nodes_.begin(), nodes_.end(), values.resize(nodes_.size()), [&](const OpenPosition& node) {
      return node.is_settled ? negated_if(node.second_moves, node.best) : encoding_.of_endless_play();
    });
    return values;
  }

 private:
  // By one worker.
  struct alignas(64) Gathered {
    std::vector<EdgePages> edges;          // by bucket
    std::map<Word, Buffer<KeyIndex>> due;  // by level
  };

  // The table gives a key of this tier its index above `first_index_`, and a key of a merged tier its code, which is
  // below that.
  void number_keys() {
    const SuccessorCodes::MergedTiers& merged_tiers = successor_codes_.merged_tiers();
    first_index_ = merged_tiers.tiers.empty() ? 0 : Word{1} << merged_tiers.code_bits;
    indices_ = context_.make_table(static_cast<unsigned>(std::bit_width((first_index_ + run_.size()) | 1)));
    indices_->reserve(run_.size() + merged_tiers.size / context_.world.size());
    for (const Tier tier : merged_tiers.tiers) tier_store_.read(tier, context_.filler(*indices_));
    if (!encoding_.allows_cycles()) keys_.resize(run_.size() * context_.words);
    context_.pool.for_each(run_.blocks().size(), [&](std::size_t block, unsigned worker) {
      context_.budget.check();
      WorkerScratch& scratch = context_.scratches[worker];
      const std::size_t count = run_.blocks()[block].count();
      run_.blocks()[block].read_keys(scratch.block);
      Word* const indices = scratch.codes.resize(count);
      std::iota(indices, indices + count, first_index_ + run_.start_of(block));
      indices_->insert({scratch.block.data(), count, indices}, scratch.for_table);
      if (!keys_.empty())
        std::copy(scratch.block.begin(), scratch.block.end(), &keys_[run_.start_of(block) * context_.words]);
    });
  }

  // Looks the keys up, and calls `visit(place in the packet, index)` for those of this tier.
  template <typename Visit>
  void look_up(const Packet& packet, Word* codes, unsigned worker, const Visit& visit) {
    WorkerScratch& scratch = context_.scratches[worker];
    if (const Word first_index = first_index_; first_index > 0) {
      indices_->find(packet.keys, packet.count, codes);
      std::uint32_t* const places = scratch.unknown_places.resize(packet.count);
      std::size_t count = 0;
      for (std::uint32_t place = 0, end = static_cast<std::uint32_t>(packet.count); place < end; ++place) {
        places[count] = place;
        count += codes[place] >= first_index;
      }
      for (const std::uint32_t place : std::span(places, count)) {
        if (codes[place] == absent) throw_unlisted();
        visit(place, std::exchange(codes[place], absent) - first_index);
      }
      return;
    }
    successor_codes_.look_up(packet, codes, worker);
    context_.pick_unknown(packet, codes, scratch);
    const std::size_t count = scratch.unknown_places.size();
    indices_->find(scratch.unknown.data(), count, scratch.found.resize(count));
    for (std::size_t at = 0; at < count; ++at) {
      if (scratch.found[at] == absent) throw_unlisted();
      visit(scratch.unknown_places[at], scratch.found[at]);
    }
  }

  // Takes in the moves that leave the tier, and files the others with their targets.
  void link() {
    for (Gathered& own : gathered_) own.edges.resize((run_.size() >> bucket_bits) + 1);
    Feed feed(context_, run_);
    const auto send = [&](Packet& packet, unsigned worker) {
      if (!feed.advance(packet, worker)) return false;
      const Moves& moves = context_.scratches[worker].moves;
      Word* const notes = context_.scratches[worker].notes.resize(packet.count);
      Word source = Word{context_.world.rank()} << rank_shift | feed.batch(worker).first << source_shift;
      for (std::size_t position = 0, move = 0; position < moves.positions(); ++position, source += 1 << source_shift) {
        for (const std::size_t end = moves.ends[position]; move < end; ++move) {
          notes[move] = source | (moves.links[move] & Word{Moves::swapped}) << swap_shift;
        }
      }
      packet.notes = notes;
      return true;
    };
    const auto serve = [&](const Packet& packet, Word* codes, unsigned worker) {
      look_up(packet, codes, worker, [&, edges = gathered_[worker].edges.data()](std::size_t place, Word target) {
        edges[target >> bucket_bits].push(packet.notes[place] | (target & low_bits(bucket_bits)), context_.budget);
      });
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      for (std::size_t position = 0; position < batch.count; ++position) {
        const BackedUpValue found = back_up(encoding_, context_.scratches[worker], position, codes);
        const auto index = static_cast<KeyIndex>(batch.first + position);
        nodes_[index] = {found.best, found.open, found.second_moves, false};
        if (found.open == 0 || is_decisive(found.best, found.second_moves)) schedule(index, found.best, worker);
      }
    };
    context_.exchange.run({ExchangeRound::Form::noted_keys, partition_, feed.tasks(), send, serve, finish});
  }

  void sort_edges() {
    while (buckets_.size() < gathered_.front().edges.size()) buckets_.emplace_back(context_.budget);
    context_.pool.for_each(buckets_.size(), [&](std::size_t number, unsigned) {
      context_.budget.check();
      EdgeBucket& bucket = buckets_[number];
      const std::size_t targets = std::min(std::size_t{1} << bucket_bits, run_.size() - (number << bucket_bits));
      std::size_t* const starts = bucket.starts.assign(targets + 1, 0);
      for (const Gathered& own : gathered_) {
        own.edges[number].for_each([starts](Word edge) { ++starts[edge & low_bits(bucket_bits)]; });
      }
      std::partial_sum(bucket.starts.begin(), bucket.starts.end(), starts);
      Word* const edges = bucket.edges.resize(bucket.starts.back());
      for (Gathered& own : gathered_) {
        std::exchange(own.edges[number], {}).for_each([=](Word edge) {
          edges[--starts[edge & low_bits(bucket_bits)]] = edge;
        });
      }
    });
  }

  // Whether the mover takes this without waiting for the other moves. One who would lose endless play takes a draw.
  bool is_decisive(Int value, bool second_moves) const {
    if (!encoding_.allows_cycles()) return false;
    if (value == 0) return encoding_.endless_winner == (second_moves ? Player::first : Player::second);
    return value > (encoding_.kind == ValueKind::remoteness ? 1 : 0);
  }

  void schedule(KeyIndex index, Int value, unsigned worker) {
    Word level = encoding_.allows_cycles() && value == 0 ? last_level : 0;
    if (encoding_.kind == ValueKind::remoteness) {
      level = std::abs(value) > 1 ? static_cast<Word>(ValueEncoding::far - std::abs(value)) : last_level;
    }
    gathered_[worker].due.try_emplace(level, context_.budget).first->second.push_back(index);
  }

  // Sets `due_` to the positions of the lowest level on any rank. False if there are none.
  bool take_due() {
    Word level = absent;
    for (const Gathered& own : gathered_) level = std::min(level, own.due.empty() ? absent : own.due.begin()->first);
    level = context_.world.min(level);
    due_.clear();
    for (Gathered& own : gathered_) {
      if (const auto entry = own.due.extract(level)) due_.append(entry.mapped().data(), entry.mapped().size());
    }
    return level != absent;
  }

  // A score or a Grundy value is worked out afresh once every successor has one.
  void revalue() {
    Buffer<Word> keys(context_.budget);
    for (const KeyIndex index : due_) keys.append(&keys_[std::size_t{index} * context_.words], context_.words);
    Feed feed(context_, keys);
    const auto send = [&](Packet& packet, unsigned worker) { return feed.advance(packet, worker); };
    const auto serve = [&](const Packet& packet, Word* codes, unsigned worker) {
      look_up(packet, codes, worker, [&](std::size_t place, Word target) { codes[place] = code_at(nodes_[target]); });
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      for (std::size_t position = 0; position < batch.count; ++position) {
        nodes_[due_[batch.first + position]].best =
            back_up(encoding_, context_.scratches[worker], position, codes).best;
      }
    };
    context_.exchange.run({ExchangeRound::Form::keys, partition_, feed.tasks(), send, serve, finish});
  }

  Word code_at(OpenPosition& node) const {
    return encoding_.code_of(negated_if(node.second_moves, std::atomic_ref(node.best).load(std::memory_order_relaxed)));
  }

  // Settles the positions that are due, and updates those that lead to them.
  void propagate() {
    std::atomic<std::size_t> next = 0;
    const auto send = [&](Packet& packet, unsigned worker) {
      WorkerScratch& scratch = context_.scratches[worker];
      scratch.codes.clear();
      scratch.notes.clear();
      bool has_any = false;
      for (std::size_t first = 0; scratch.notes.size() < context_.exchange.packet_size(); has_any = true) {
        if ((first = next.fetch_add(nodes_in_task, std::memory_order_relaxed)) >= due_.size()) break;
        for (std::size_t at = first; at < std::min(due_.size(), first + nodes_in_task); ++at) settle(due_[at], scratch);
      }
      packet = {scratch.codes.data(), scratch.notes.data(), scratch.notes.size()};
      return has_any;
    };
    const auto serve = [&](const Packet& packet, Word*, unsigned worker) {
      const auto source_of = [&](std::size_t at) { return static_cast<KeyIndex>(packet.notes[at] >> source_shift); };
      for (std::size_t at = 0; at < packet.count; ++at) {
        __builtin_prefetch(&nodes_[source_of(std::min(at + prefetch_distance, packet.count - 1))]);
        update(source_of(at), packet.keys[at], worker);
      }
    };
    context_.exchange.run({ExchangeRound::Form::addressed, partition_, due_.size() / nodes_in_task, send, serve});
  }

  void settle(KeyIndex index, WorkerScratch& scratch) {
    if (std::atomic_ref(nodes_[index].is_settled).exchange(true, std::memory_order_relaxed)) return;
    const EdgeBucket& bucket = buckets_[index >> bucket_bits];
    const std::size_t* const starts = &bucket.starts[index & low_bits(bucket_bits)];
    const std::size_t count = starts[1] - starts[0];
    const Word* const edges = bucket.edges.data() + starts[0];
    Word* const notes = scratch.notes.extend(count);
    Word* const codes = scratch.codes.extend(count);
    const Word code = code_at(nodes_[index]);
    for (std::size_t at = 0; at < count; ++at) {
      notes[at] = edges[at];
      codes[at] = code ^ (edges[at] >> swap_shift & 1);
    }
  }

  // Settled values arrive in the order of levels, so none can improve a position that is due.
  void update(KeyIndex index, Word code, unsigned worker) {
    OpenPosition& node = nodes_[index];
    const std::atomic_ref best(node.best);
    if (encoding_.allows_cycles()) {
      const Int value = encoding_.earlier(encoding_.value_of_code(code ^ Word{node.second_moves}));
      Int old = best.load(std::memory_order_relaxed);
      while (old < value && !best.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
      }
      if (old < value && is_decisive(value, node.second_moves)) return schedule(index, value, worker);
      if (is_decisive(old, node.second_moves)) return;
    }
    if (std::atomic_ref(node.open).fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    schedule(index, best.load(std::memory_order_relaxed), worker);
  }

  PassContext& context_;
  TierStore& tier_store_;
  const ValueEncoding encoding_;
  const Partition partition_;
  const SuccessorCodes& successor_codes_;
  const SortedRun& run_;
  std::unique_ptr<TranspositionTable> indices_;
  Word first_index_ = 0;
  Buffer<OpenPosition> nodes_;
  Buffer<Word> keys_;  // only where positions are revalued
  Buffer<KeyIndex> due_;
  std::vector<Gathered> gathered_;
  std::vector<EdgeBucket> buckets_;
};

}  // namespace

Buffer<Int> retrograde_analysis(const TierSolve& solve, const SuccessorCodes& successor_codes, const SortedRun& run) {
  return RetrogradeAnalysis(solve, successor_codes, run).solve();
}

}  // namespace backsolve::search
