#include "engines/search/boards/null_window.hpp"

#include <limits>

namespace backsolve::search {
namespace {

constexpr std::size_t most_plies = 2 * most_members + 1;
constexpr int nanoseconds_a_step = static_cast<int>(seconds_a_step * 1e9);
constexpr std::int64_t steps_worth_sharing = 10;
constexpr int least_size_worth_marking = 12;
constexpr unsigned in_progress_bits = 14;

// Thrown to leave the tree when the answer is known, the table must grow, or more threads are to join.
struct Interruption {};

}  // namespace

class NullWindowSearch::Worker {
 public:
  explicit Worker(NullWindowSearch& search)
      : search_(search),
        game_(search.game_),
        table_(search.table_),
        child_cost_(game_.nanoseconds()),
        has_draws_(game_.has_draws()),
        children_(search.budget_, "the search's stack") {
    children_.resize(most_plies * most_members);
  }

  bool run(const Board& board, int target, bool is_shared) {
    is_shared_ = is_shared;
    settled_ply_ = most_plies;
    return reaches(board, target, 0, children_.data());
  }

 private:
  struct Question {
    const Board* board = nullptr;
    int target = 0;
  };
  using Candidates = std::array<const Board*, most_members>;

  bool reaches(const Board& board, int target, std::size_t ply, Board* children) {
    if (const ValueBounds known = table_.find(board.key); known.decide(target)) return known.low >= target;
    const std::uint64_t before = positions_++;
    path_[ply] = {&board, target};
    const std::size_t count = game_.expand(board, target, ply, scratch_, children);
    if ((nanoseconds_ += child_cost_ * static_cast<int>(count + 1)) >= nanoseconds_a_step) poll(ply);
    Candidates candidates;
    const std::optional<std::size_t> open = sift({children, count}, target, candidates);
    const bool is_reached = !open || try_each({candidates.data(), *open}, target, ply, children + count);
    if (settled_ply_ <= ply) {
      if (settled_ply_ == ply) settled_ply_ = most_plies;
      return settled_answer_;
    }
    ValueBounds found = is_reached ? ValueBounds{.low = target} : ValueBounds{.high = target - 1};
    if (!has_draws_) found.low = found.high = is_reached ? 1 : -1;
    added_ += static_cast<std::size_t>(table_.add(board.key, found, positions_ - before));
    return is_reached;
  }

  // Lists the children that need a search, the most promising first. Nothing if one is known to be good enough.
  std::optional<std::size_t> sift(std::span<const Board> children, int target, Candidates& candidates) const {
    std::size_t undecided = 0;
    for (const Board& child : children) {
      if (child.value.high <= -target) return std::nullopt;
      if (child.value.low > -target) continue;
      table_.prefetch(child.key);
      candidates[undecided++] = &child;
    }
    std::size_t open = 0;
    for (std::size_t index = 0; index < undecided; ++index) {
      const Board* const child = candidates[index];
      const ValueBounds known = table_.find(child->key);
      if (known.high <= -target) return std::nullopt;
      if (known.low > -target) continue;
      std::size_t place = open++;
      for (; place > 0 && candidates[place - 1]->promise < child->promise; --place) {
        candidates[place] = candidates[place - 1];
      }
      candidates[place] = child;
    }
    return open;
  }

  // The first is never put off: where it is good enough, work on the others would be wasted.
  bool try_each(std::span<const Board*> candidates, int target, std::size_t ply, Board* room) {
    for (bool may_wait = is_shared_; !candidates.empty(); may_wait = false) {
      std::size_t waiting = 0;
      for (const Board*& child : candidates) {
        if (settled_ply_ <= ply) return false;
        std::atomic<Word>* mark = nullptr;
        if (is_shared_ && child->size >= least_size_worth_marking) {
          const Word hash = child->key.hash();
          mark = &search_.in_progress_[hash >> (64 - in_progress_bits)];
          if (may_wait && &child != candidates.data() && mark->load(std::memory_order_relaxed) == hash) {
            candidates[waiting++] = child;
            continue;
          }
          mark->store(hash, std::memory_order_relaxed);
        }
        const bool is_refuted = reaches(*child, 1 - target, ply + 1, room);
        if (mark != nullptr) mark->store(0, std::memory_order_relaxed);
        if (!is_refuted) return true;
      }
      candidates = candidates.first(waiting);
    }
    return false;
  }

  void poll(std::size_t ply) {
    const int steps = std::exchange(nanoseconds_, nanoseconds_ % nanoseconds_a_step) / nanoseconds_a_step;
    const std::uint64_t positions = search_.positions_ += positions_ - std::exchange(reported_, positions_);
    if (++polls_ % 64 == 0) search_.budget_.report("positions", positions);
    search_.budget_.check(steps);
    if (table_.is_crowded_after(std::exchange(added_, 0)) || search_.is_stopped_) throw Interruption{};
    if (!is_shared_ && search_.budget_.steps_spent() >= search_.shares_from_) throw Interruption{};
    for (std::size_t earlier = 0; is_shared_ && earlier <= ply && earlier < settled_ply_; ++earlier) {
      const auto [board, target] = path_[earlier];
      const ValueBounds known = table_.find(board->key);
      if (!known.decide(target)) continue;
      settled_ply_ = earlier;
      settled_answer_ = known.low >= target;
    }
  }

  NullWindowSearch& search_;
  const BoardGame& game_;
  BoundsTable& table_;
  const int child_cost_;
  const bool has_draws_;
  Buffer<Board> children_;
  std::vector<Word> scratch_;
  std::array<Question, most_plies> path_;
  bool is_shared_ = false;
  std::size_t settled_ply_ = most_plies;  // whose question another thread has answered, so the plies below it give up
  bool settled_answer_ = false;
  std::uint64_t positions_ = 0;
  std::uint64_t reported_ = 0;
  std::uint64_t polls_ = 0;
  std::size_t added_ = 0;
  int nanoseconds_ = 0;
};

NullWindowSearch::NullWindowSearch(const BoardGame& game, BoundsTable& table, ThreadPool& pool, Budget& budget)
    : game_(game), table_(table), budget_(budget), pool_(pool) {}

NullWindowSearch::~NullWindowSearch() = default;

// An interrupted search starts again from the top, and the table soon brings it back to where it was.
bool NullWindowSearch::reaches(const Board& board, int target) {
  if (board.value.decide(target)) return board.value.low >= target;
  shares_from_ =
      pool_.size() == 1 ? std::numeric_limits<std::int64_t>::max() : budget_.steps_spent() + steps_worth_sharing;
  while (true) {
    if (table_.is_crowded_after(0)) table_.grow();
    if (const std::optional<bool> answer = run(board, target, budget_.steps_spent() >= shares_from_)) return *answer;
  }
}

std::optional<bool> NullWindowSearch::run(const Board& board, int target, bool is_shared) {
  const std::size_t threads = is_shared ? pool_.size() : 1;
  while (workers_.size() < threads) workers_.push_back(std::make_unique<Worker>(*this));
  if (is_shared) in_progress_ = std::vector<std::atomic<Word>>(only(in_progress_bits));
  is_stopped_ = false;
  std::atomic<std::optional<bool>> answer;
  pool_.repeat(threads, [&](unsigned worker) {
    try {
      if (!is_stopped_) answer = workers_[worker]->run(board, target, is_shared);
    } catch (const Interruption&) {
      // The caller sees why.
    } catch (...) {
      is_stopped_ = true;
      throw;
    }
    is_stopped_ = true;
    return false;
  });
  return answer;
}

}  // namespace backsolve::search
