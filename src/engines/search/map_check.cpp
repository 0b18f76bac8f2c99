#include "engines/search/map_check.hpp"

#include <atomic>
#include <set>

#include "base/thread_pool.hpp"
#include "engines/search/dense/ranking.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/keys/symmetry_group.hpp"

namespace backsolve::search {
namespace {

constexpr double largest_checked_ranking = 0x1p28;
constexpr std::uint64_t most_checked_moves = 1 << 30;  // about ten seconds
constexpr std::size_t classes_in_task = 64;

// For one thread.
class ClassChecker {
 public:
  ClassChecker(const MoveKernel& kernel, Budget& budget)
      : found(budget, "the list of positions"), expander_(kernel.expander()), members_(budget), moves_(budget) {}

  // Leaves the successors of the class's first member in `successors`.
  bool check(Word key, const SymmetryGroup& group, const Packing& packing) {
    group.write_images(packing, &key, members_.resize(group.size()));
    expander_->expand(members_.data(), members_.size(), std::numeric_limits<Int>::max(), moves_);
    const Word first_hash = hash_of(0);
    for (std::size_t member = 1; member < members_.size(); ++member) {
      if (moves_.marks[member] != moves_.marks[0] || moves_.results[member] != moves_.results[0]) return false;
      if (hash_of(member) != first_hash && set_of(member) != set_of(0)) return false;
    }
    return true;
  }

  std::span<const Word> successors(std::size_t member = 0) const {
    return {moves_.keys.data() + moves_.begin(member), moves_.keys.data() + moves_.ends[member]};
  }

  Buffer<Word> found;  // classes that are yet to be checked

 private:
  // In any order. Only where a class comes up different numbers of times need the sets be made.
  Word hash_of(std::size_t member) const {
    Word sum = 0;
    for (Word key : successors(member)) {
      key = ~hash_key(&key, 1U);
      sum += hash_key(&key, 1U);
    }
    return sum;
  }
  std::set<Word> set_of(std::size_t member) const { return {successors(member).begin(), successors(member).end()}; }

  std::unique_ptr<Expander> expander_;
  Buffer<Word> members_;
  Moves moves_;
};

bool check_classes(const MoveKernel& kernel, const SymmetryGroup& group, const Packing& packing,
                   const eval::Position& start, Budget& budget) {
  const Ranking ranking(kernel.digits());
  Buffer<Word> reached(budget, "the list of positions");
  reached.assign(ranking.size() / 64 + 1, 0);
  Buffer<Word> frontier(budget, "the list of positions");
  kernel.expander()->pack(start, frontier.resize(1));
  ThreadPool pool(budget.threads());
  std::vector<ClassChecker> checkers;
  while (checkers.size() < pool.size()) checkers.emplace_back(kernel, budget);
  std::atomic<bool> holds = true;
  std::atomic<std::uint64_t> moves = 0;
  const auto check_task = [&](std::size_t task, unsigned worker) {
    budget.check();
    ClassChecker& checker = checkers[worker];
    std::uint64_t own_moves = 0;
    for (std::size_t at = task * classes_in_task; at < std::min(frontier.size(), (task + 1) * classes_in_task); ++at) {
      if (!holds || moves + own_moves > most_checked_moves || !checker.check(frontier[at], group, packing)) {
        return holds.store(false);
      }
      own_moves += checker.successors().size() * group.size();
      for (const Word key : checker.successors()) {
        Word index = 0;
        ranking.rank(&key, 1, &index);
        const std::atomic_ref bits(reached[index / 64]);
        const Word bit = Word{1} << index % 64;
        if ((bits.load() & bit) == 0 && (bits.fetch_or(bit) & bit) == 0) checker.found.push_back(key);
      }
    }
    moves += own_moves;
  };
  while (holds && !frontier.empty()) {
    budget.report("moves checked for symmetry", moves);
    pool.for_each((frontier.size() - 1) / classes_in_task + 1, check_task);
    frontier.clear();
    for (ClassChecker& checker : checkers) {
      frontier.append(checker.found.data(), checker.found.size());
      checker.found.clear();
    }
  }
  return holds && moves <= most_checked_moves;
}

}  // namespace

bool maps_commute_from_start(const engine::Job& job) {
  const lang::Rules& rules = *job.instance->rules;
  if (rules.scored || rules.has_parts) return false;
  const KernelOptions options{.instance = job.instance, .maps = eval::Maps::keeping_turn, .budget = job.budget};
  auto lowered = model_for(options, job.starts.front());
  if (lowered.index() != 0) return false;
  const auto model = std::make_shared<ir::Model>(std::get<ir::Model>(std::move(lowered)));
  std::vector<ir::Map>& maps = model->maps.value();
  std::erase_if(maps, [&](const ir::Map& map) { return rules.symmetries[map.symmetry].assigns_turn; });
  const Packing packing(*model, 1);
  const std::optional<SymmetryGroup> group = SymmetryGroup::of(*model, maps, packing);
  const std::unique_ptr<MoveKernel> kernel = packed_kernel(options, model);
  const std::vector<KeyDigit> digits = kernel->digits();
  if (!group || digits.empty() || Ranking::size_for(digits) > largest_checked_ranking) return false;
  try {
    return check_classes(*kernel, *group, packing, job.starts.front(), *job.budget);
  } catch (const Error& error) {
    if (error.fault != Fault::rules && error.cause != Error::Cause::memory) throw;
    return false;  // the count itself may meet neither
  }
}

}  // namespace backsolve::search
