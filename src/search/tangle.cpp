#include "search/tangle.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "backsolve/error.hpp"

namespace backsolve::search {
namespace {

using Index = std::uint32_t;  // of a key in the run

// An edge is a move, kept with the position that it leads to. From the top: the rank and the index of the position
// that it is made from, whether the roles change, and the place of its target within a sheaf.
constexpr unsigned sheaf_bits = 13;
constexpr unsigned swap_shift = 15;
constexpr unsigned source_shift = 16;
constexpr std::size_t edges_in_page = 1024;
constexpr std::size_t nodes_in_task = 512;
constexpr std::size_t prefetch_distance = 16;

// Positions are settled in the order of their levels: by remoteness, and draws last.
constexpr Word last_level = absent - 1;

// The edges into some neighbouring positions, sorted by target.
struct Sheaf {
  explicit Sheaf(Budget& budget)
      : starts(budget, "the moves inside a tier"), edges(budget, "the moves inside a tier") {}
  Buffer<std::size_t> starts;
  Buffer<Word> edges;
};

// Edges as they are gathered, in pages that are never moved.
class Pile {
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

struct Node {
  Int best;  // for the mover, of the moves that are settled
  std::uint32_t open;
  bool second_moves;
  bool is_settled;
};

class Tangle {
 public:
  Tangle(const Campaign& campaign, const Codebook& codebook, const Run& run)
      : shop_(campaign.shop),
        shelf_(campaign.shelf),
        scale_(shop_.scale),
        sharing_(campaign.tiering.sharing()),
        codebook_(codebook),
        run_(run),
        nodes_(shop_.budget, "the positions of a tier"),
        keys_(shop_.budget, "the positions of a tier"),
        due_(shop_.budget),
        hands_(shop_.relay.workers()) {
    if (run.size() > std::numeric_limits<Index>::max()) {
      throw Error(Fault::limit, "a tier with cycles has over 4 billion positions on one rank",
                  "run it on more ranks with mpirun");
    }
    nodes_.resize(run.size());
  }

  Buffer<Int> solve() {
    number_keys();
    link();
    if (scale_.allows_cycles()) indices_.reset();
    sort_edges();
    if (!scale_.allows_cycles() && take_due()) announce();
    while (take_due()) {
      if (!scale_.allows_cycles()) revalue();
      announce();
    }
    sheaves_.clear();
    const bool is_whole = std::all_of(nodes_.begin(), nodes_.end(), [](const Node& node) { return node.is_settled; });
    if (!scale_.allows_cycles() && shop_.world.any(!is_whole)) throw Setback::cycle;
    Buffer<Int> worths(shop_.budget, "the positions of a tier");
    std::transform(nodes_.begin(), nodes_.end(), worths.resize(nodes_.size()), [&](const Node& node) {
      return node.is_settled ? negated_if(node.second_moves, node.best) : scale_.of_endless_play();
    });
    return worths;
  }

 private:
  // What one worker has gathered.
  struct alignas(64) Hand {
    std::vector<Pile> edges;            // by sheaf
    std::map<Word, Buffer<Index>> due;  // by level
  };

  // The table gives a key of this tier its index above `first_index_`, and a lodger its code, which is below that.
  void number_keys() {
    const Codebook::Lodgers& lodgers = codebook_.lodgers();
    first_index_ = lodgers.tiers.empty() ? 0 : Word{1} << lodgers.code_bits;
    indices_ = shop_.make_table(static_cast<unsigned>(std::bit_width((first_index_ + run_.size()) | 1)));
    indices_->reserve(run_.size() + lodgers.size / shop_.world.size());
    for (const Tier tier : lodgers.tiers) shelf_.read(tier, shop_.filler(*indices_));
    if (!scale_.allows_cycles()) keys_.resize(run_.size() * shop_.words);
    shop_.crew.for_each(run_.blocks().size(), [&](std::size_t block, unsigned worker) {
      shop_.budget.check();
      Desk& desk = shop_.desks[worker];
      const std::size_t count = run_.blocks()[block].count();
      run_.blocks()[block].read_keys(desk.block);
      Word* const indices = desk.codes.resize(count);
      std::iota(indices, indices + count, first_index_ + run_.start_of(block));
      indices_->insert({desk.block.data(), count, indices}, desk.scratch);
      if (!keys_.empty()) std::copy(desk.block.begin(), desk.block.end(), &keys_[run_.start_of(block) * shop_.words]);
    });
  }

  // Looks the keys up, and calls `visit(place in the parcel, index)` for those of this tier.
  template <typename Visit>
  void look_up(const Parcel& parcel, Word* codes, unsigned worker, const Visit& visit) {
    Desk& desk = shop_.desks[worker];
    if (const Word first_index = first_index_; first_index > 0) {
      indices_->find(parcel.keys, parcel.count, codes);
      std::uint32_t* const places = desk.unknown_places.resize(parcel.count);
      std::size_t count = 0;
      for (std::uint32_t place = 0, end = static_cast<std::uint32_t>(parcel.count); place < end; ++place) {
        places[count] = place;
        count += codes[place] >= first_index;
      }
      for (const std::uint32_t place : std::span(places, count)) {
        if (codes[place] == absent) throw_unlisted();
        visit(place, std::exchange(codes[place], absent) - first_index);
      }
      return;
    }
    codebook_.look_up(parcel, codes, worker);
    shop_.pick_unknown(parcel, codes, desk);
    const std::size_t count = desk.unknown_places.size();
    indices_->find(desk.unknown.data(), count, desk.found.resize(count));
    for (std::size_t at = 0; at < count; ++at) {
      if (desk.found[at] == absent) throw_unlisted();
      visit(desk.unknown_places[at], desk.found[at]);
    }
  }

  // Takes in the moves that leave the tier, and files the others with their targets.
  void link() {
    for (Hand& hand : hands_) hand.edges.resize((run_.size() >> sheaf_bits) + 1);
    Feed feed(shop_, run_);
    const auto send = [&](Parcel& parcel, unsigned worker) {
      if (!feed.advance(parcel, worker)) return false;
      const Moves& moves = shop_.desks[worker].moves;
      Word* const notes = shop_.desks[worker].notes.resize(parcel.count);
      Word source = Word{shop_.world.rank()} << rank_shift | feed.batch(worker).first << source_shift;
      for (std::size_t position = 0, move = 0; position < moves.positions(); ++position, source += 1 << source_shift) {
        for (const std::size_t end = moves.ends[position]; move < end; ++move) {
          notes[move] = source | (moves.links[move] & Word{Moves::swapped}) << swap_shift;
        }
      }
      parcel.notes = notes;
      return true;
    };
    const auto serve = [&](const Parcel& parcel, Word* codes, unsigned worker) {
      look_up(parcel, codes, worker, [&, edges = hands_[worker].edges.data()](std::size_t place, Word target) {
        edges[target >> sheaf_bits].push(parcel.notes[place] | (target & low_bits(sheaf_bits)), shop_.budget);
      });
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      for (std::size_t position = 0; position < batch.count; ++position) {
        const Appraisal found = appraise(scale_, shop_.desks[worker], position, codes);
        const auto index = static_cast<Index>(batch.first + position);
        nodes_[index] = {found.best, found.open, found.second_moves, false};
        if (found.open == 0 || is_welcome(found.best, found.second_moves)) schedule(index, found.best, worker);
      }
    };
    shop_.relay.run({Delivery::Form::noted_keys, sharing_, feed.tasks(), send, serve, finish});
  }

  void sort_edges() {
    while (sheaves_.size() < hands_.front().edges.size()) sheaves_.emplace_back(shop_.budget);
    shop_.crew.for_each(sheaves_.size(), [&](std::size_t number, unsigned) {
      shop_.budget.check();
      Sheaf& sheaf = sheaves_[number];
      const std::size_t targets = std::min(std::size_t{1} << sheaf_bits, run_.size() - (number << sheaf_bits));
      std::size_t* const starts = sheaf.starts.assign(targets + 1, 0);
      for (const Hand& hand : hands_) {
        hand.edges[number].for_each([starts](Word edge) { ++starts[edge & low_bits(sheaf_bits)]; });
      }
      std::partial_sum(sheaf.starts.begin(), sheaf.starts.end(), starts);
      Word* const edges = sheaf.edges.resize(sheaf.starts.back());
      for (Hand& hand : hands_) {
        std::exchange(hand.edges[number], {}).for_each([=](Word edge) {
          edges[--starts[edge & low_bits(sheaf_bits)]] = edge;
        });
      }
    });
  }

  // Whether the mover takes this without waiting for the other moves. One who would lose endless play takes a draw.
  bool is_welcome(Int worth, bool second_moves) const {
    if (!scale_.allows_cycles()) return false;
    if (worth == 0) return scale_.endless_winner == (second_moves ? Player::first : Player::second);
    return worth > (scale_.quantity == Quantity::remoteness ? 1 : 0);
  }

  void schedule(Index index, Int worth, unsigned worker) {
    Word level = scale_.allows_cycles() && worth == 0 ? last_level : 0;
    if (scale_.quantity == Quantity::remoteness) {
      level = std::abs(worth) > 1 ? static_cast<Word>(Scale::far - std::abs(worth)) : last_level;
    }
    hands_[worker].due.try_emplace(level, shop_.budget).first->second.push_back(index);
  }

  // Sets `due_` to the positions of the lowest level on any rank. False if there are none.
  bool take_due() {
    Word level = absent;
    for (const Hand& hand : hands_) level = std::min(level, hand.due.empty() ? absent : hand.due.begin()->first);
    level = shop_.world.min(level);
    due_.clear();
    for (Hand& hand : hands_) {
      if (const auto entry = hand.due.extract(level)) due_.append(entry.mapped().data(), entry.mapped().size());
    }
    return level != absent;
  }

  // A score or a Grundy value is worked out afresh once every successor has one.
  void revalue() {
    Buffer<Word> keys(shop_.budget);
    for (const Index index : due_) keys.append(&keys_[std::size_t{index} * shop_.words], shop_.words);
    Feed feed(shop_, keys);
    const auto send = [&](Parcel& parcel, unsigned worker) { return feed.advance(parcel, worker); };
    const auto serve = [&](const Parcel& parcel, Word* codes, unsigned worker) {
      look_up(parcel, codes, worker, [&](std::size_t place, Word target) { codes[place] = code_at(nodes_[target]); });
    };
    const auto finish = [&](const Word* codes, unsigned worker) {
      const Feed::Batch& batch = feed.batch(worker);
      for (std::size_t position = 0; position < batch.count; ++position) {
        nodes_[due_[batch.first + position]].best = appraise(scale_, shop_.desks[worker], position, codes).best;
      }
    };
    shop_.relay.run({Delivery::Form::keys, sharing_, feed.tasks(), send, serve, finish});
  }

  Word code_at(Node& node) const {
    return scale_.code_of(negated_if(node.second_moves, std::atomic_ref(node.best).load(std::memory_order_relaxed)));
  }

  // Settles the positions that are due, and tells those that lead to them.
  void announce() {
    std::atomic<std::size_t> next = 0;
    const auto send = [&](Parcel& parcel, unsigned worker) {
      Desk& desk = shop_.desks[worker];
      desk.codes.clear();
      desk.notes.clear();
      bool has_any = false;
      for (std::size_t first = 0; desk.notes.size() < shop_.relay.parcel_size(); has_any = true) {
        if ((first = next.fetch_add(nodes_in_task, std::memory_order_relaxed)) >= due_.size()) break;
        for (std::size_t at = first; at < std::min(due_.size(), first + nodes_in_task); ++at) settle(due_[at], desk);
      }
      parcel = {desk.codes.data(), desk.notes.data(), desk.notes.size()};
      return has_any;
    };
    const auto serve = [&](const Parcel& parcel, Word*, unsigned worker) {
      const auto source_of = [&](std::size_t at) { return static_cast<Index>(parcel.notes[at] >> source_shift); };
      for (std::size_t at = 0; at < parcel.count; ++at) {
        __builtin_prefetch(&nodes_[source_of(std::min(at + prefetch_distance, parcel.count - 1))]);
        hear(source_of(at), parcel.keys[at], worker);
      }
    };
    shop_.relay.run({Delivery::Form::addressed, sharing_, due_.size() / nodes_in_task, send, serve});
  }

  void settle(Index index, Desk& desk) {
    if (std::atomic_ref(nodes_[index].is_settled).exchange(true, std::memory_order_relaxed)) return;
    const Sheaf& sheaf = sheaves_[index >> sheaf_bits];
    const std::size_t* const starts = &sheaf.starts[index & low_bits(sheaf_bits)];
    const std::size_t count = starts[1] - starts[0];
    const Word* const edges = sheaf.edges.data() + starts[0];
    Word* const notes = desk.notes.extend(count);
    Word* const codes = desk.codes.extend(count);
    const Word code = code_at(nodes_[index]);
    for (std::size_t at = 0; at < count; ++at) {
      notes[at] = edges[at];
      codes[at] = code ^ (edges[at] >> swap_shift & 1);
    }
  }

  // News comes in the order of levels, so none can improve a position that is due.
  void hear(Index index, Word code, unsigned worker) {
    Node& node = nodes_[index];
    const std::atomic_ref best(node.best);
    if (scale_.allows_cycles()) {
      const Int worth = scale_.earlier(scale_.worth_of(code ^ Word{node.second_moves}));
      Int old = best.load(std::memory_order_relaxed);
      while (old < worth && !best.compare_exchange_weak(old, worth, std::memory_order_relaxed)) {
      }
      if (old < worth && is_welcome(worth, node.second_moves)) return schedule(index, worth, worker);
      if (is_welcome(old, node.second_moves)) return;
    }
    if (std::atomic_ref(node.open).fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    schedule(index, best.load(std::memory_order_relaxed), worker);
  }

  Workshop& shop_;
  Shelf& shelf_;
  const Scale scale_;
  const Sharing sharing_;
  const Codebook& codebook_;
  const Run& run_;
  std::unique_ptr<Table> indices_;
  Word first_index_ = 0;
  Buffer<Node> nodes_;
  Buffer<Word> keys_;  // only where positions are revalued
  Buffer<Index> due_;
  std::vector<Hand> hands_;
  std::vector<Sheaf> sheaves_;
};

}  // namespace

Buffer<Int> untangle(const Campaign& campaign, const Codebook& codebook, const Run& run) {
  return Tangle(campaign, codebook, run).solve();
}

}  // namespace backsolve::search
