// The driver's ways to label all that a question reaches: by tiers or in a dense table, in memory or in a store.
#include <algorithm>

#include "engines/search/driver_state.hpp"
#include "engines/search/tiers/backward_pass.hpp"
#include "engines/search/tiers/successor_codes.hpp"

namespace backsolve::search {
namespace {

// Tiers store this many in the time that compiling un-moves takes.
constexpr Word fewest_dense_moves = 1 << 19;

// The un-moves of more take seconds to work out and to compile, and are slow.
constexpr std::size_t most_dense_transitions = 512;

constexpr const char* store_help =
    "raise --memory, keep the table on disk with --store DIR, or ask about a smaller position";

}  // namespace

// The keys that have no value yet, less the successors of the first: so a question about a start and its moves names
// the same subtable of a store as a census does.
std::vector<Word> SearchDriver::starts_of(const Question& question) {
  const unsigned words = question.words;
  std::vector<Word> starts;
  TranspositionTable implied(budget_, keyed_->kernel->shape(), {});
  for (std::size_t at = 0; at < question.values.size(); ++at) {
    const Word* const key = question.key(at);
    if (question.values[at] || implied.slot_of(key) != nullptr) continue;
    starts.insert(starts.end(), key, key + words);
    if (starts.size() > words || job_.store.empty()) continue;
    Moves moves(budget_);
    keyed_->expander->expand(key, 1, 1, moves);
    for (std::size_t move = 0; move < moves.successors(); ++move) implied.claim(&moves.keys[move * words]);
  }
  return starts;
}

void SearchDriver::run_tiers(Question& question) {
  // A table that lasts for one question must hold all its keys, even those that a search has answered.
  if (job_.purpose == engine::Purpose::once && job_.store.empty()) std::ranges::fill(question.values, std::nullopt);
  if (!keyed_->context) keyed_->context = std::make_unique<PassContext>(*keyed_->kernel, encoding_, world_, budget_);
  const std::vector<Word> starts = starts_of(question);
  try {
    if (run_dense(question, starts, false)) return;
    if (job_.store.empty()) return run_in_memory(question, starts);
    run_on_disk(question, starts);
  } catch (RestartReason restart) {
    if (restart != RestartReason::cycle) throw;
    keyed_->pending.reset();
    show_cycle(question);
  } catch (Error& error) {
    if (error.cause != Error::Cause::memory) throw;
    // A store takes the finished tiers off the memory, so it helps only where those were much of it.
    const std::uint64_t left = budget_.memory_left();
    keyed_->pending.reset();
    if (budget_.memory_left() > left + budget_.memory_limit() / 4) error.help = store_help;
    keyed_->known.reset();
    // Once it is answered, some positions may have been shown, and none is to be shown twice.
    if (question.is_answered() || !run_dense(question, starts, true)) throw;
  }
}

// For a game with moves inside its tiers. With a store, tiers come first if there are several, since they are resumed.
bool SearchDriver::suits_dense(const Measure& measure, bool is_last_resort) const {
  if (measure.is_strict || world_.size() > 1) return false;
  if (!DenseTable::may_fit(*keyed_->kernel, encoding_, budget_, is_last_resort)) return false;
  const bool has_tiers = std::ranges::any_of(measure.weights, [](Int weight) { return weight != 0; });
  return is_last_resort || (model_->transitions.size() <= most_dense_transitions && (job_.store.empty() || !has_tiers));
}

bool SearchDriver::run_dense(Question& question, const std::vector<Word>& starts, bool is_last_resort) {
  if (!suits_dense({}, is_last_resort)) return false;
  const bool is_stored = !job_.store.empty();
  if (is_stored && keyed_->archive->census(keyed_->archive->subtable_of(starts))) return false;
  if (!keyed_->measure) keyed_->measure = guess_measure(*keyed_->kernel, starts, attempt_, budget_);
  if (!suits_dense(*keyed_->measure, is_last_resort)) return false;
  const DenseOptions options{.is_last_resort = is_last_resort, .fewest_moves = is_last_resort ? 0 : fewest_dense_moves};
  if (!is_stored) return run_dense_in_memory(question, starts, options);
  if (!store_dense(starts, options)) return false;
  run_on_disk(question, starts);
  return true;
}

bool SearchDriver::run_dense_in_memory(Question& question, const std::vector<Word>& starts,
                                       const DenseOptions& options) {
  std::unique_ptr<DenseSolver>& dense = keyed_->dense;
  if (!dense) dense = std::make_unique<DenseSolver>(*keyed_->context, job_.purpose == engine::Purpose::many);
  try {
    if (!dense->solve(starts, options)) return false;
  } catch (Error& error) {
    if (error.cause == Error::Cause::memory && keyed_->kernel->reversed()) error.help = store_help;
    throw;
  }
  for (std::size_t at = 0; at < question.values.size(); ++at) {
    if (!question.values[at] && !(question.values[at] = recall(question.key(at)))) throw_unlisted();
  }
  const auto show = [&](Word, std::span<const Word> keys, const Word* codes, unsigned worker) {
    (*question.visit)(keys.data(), codes, keys.size(), worker);
  };
  if (job_.purpose != engine::Purpose::census) return true;
  question.by_winner = question.visit != nullptr ? dense->table()->read(show) : dense->table()->read(std::nullopt);
  return true;
}

// As the very last resort, only a slice of the table is in memory.
bool SearchDriver::store_dense(const std::vector<Word>& starts, DenseOptions options) {
  TierArchive& archive = *keyed_->archive;
  DiskTierStore tier_store(*keyed_->context, archive.table(), archive.subtable_of(starts));
  DenseSolver dense(*keyed_->context, false);
  try {
    if (!dense.solve(starts, options)) return false;
  } catch (const Error& error) {
    if (error.cause != Error::Cause::memory) throw;
    options.scratch.emplace(tier_store.scratch_space(budget_.memory_left() / 3));
    if (!dense.solve(starts, options)) throw;
  }
  tier_store.put_whole(*dense.table());
  archive.refresh();
  return true;
}

void SearchDriver::run_in_memory(Question& question, std::vector<Word> starts) {
  PassContext& context = *keyed_->context;
  if (!keyed_->known && job_.purpose == engine::Purpose::many && world_.size() == 1) {
    keyed_->known = context.make_table(encoding_.kind == ValueKind::outcome ? 2 : 64);
  }
  if (!keyed_->measure) keyed_->measure = guess_measure(context.kernel, starts, attempt_, budget_);
  std::unique_ptr<Pending>& pending = keyed_->pending;
  if (!pending || pending->starts != starts) {
    pending.reset();
    pending = std::make_unique<Pending>(
        Pending{std::move(starts), {context.kernel, *keyed_->measure}, MemoryTierStore(context)});
  }
  const TierSolve solve{
      context, pending->tiering, pending->starts, pending->tier_store, keyed_->known.get(), question.visit != nullptr};
  list_tiers(solve);
  label_tiers(solve);
  std::vector<Word> codes(question.values.size());
  if (keyed_->known) {
    keyed_->known->find(question.keys.data(), codes.size(), codes.data());
  } else {
    codes = pending->tier_store.codes_of(question.keys, pending->tiering);
  }
  for (std::size_t at = 0; at < codes.size(); ++at) {
    if (question.values[at]) continue;
    if (codes[at] == absent) throw_unlisted();
    question.values[at] = encoding_.value_of_code(codes[at]);
  }
  question.by_winner = pending->tier_store.whole().by_winner;
  for (const auto& [tier, summary] : pending->tier_store.summaries()) {
    if (question.visit != nullptr) pending->tier_store.read(tier, *question.visit);
  }
  pending.reset();
}

void SearchDriver::run_on_disk(Question& question, const std::vector<Word>& starts) {
  PassContext& context = *keyed_->context;
  TierArchive& archive = *keyed_->archive;
  const std::string subtable = archive.subtable_of(starts);
  if (!world_.all(archive.census(subtable).has_value())) {
    DiskTierStore tier_store(context, archive.table(), subtable);
    if (!tier_store.plan() || tier_store.plan()->second < attempt_)
      tier_store.begin(guess_measure(context.kernel, starts, attempt_, budget_), attempt_);
    attempt_ = tier_store.plan()->second;
    const Tiering tiering(context.kernel, tier_store.plan()->first);
    const TierSolve solve{context, tiering, starts, tier_store};
    try {
      list_tiers(solve);
    } catch (RestartReason restart) {
      if (restart == RestartReason::narrow_keys) tier_store.erase();
      throw;
    }
    label_tiers(solve);
    tier_store.finish();
    archive.refresh();
  }
  for (std::size_t at = 0; at < question.values.size(); ++at) {
    if (!(question.values[at] = recall(question.key(at)))) throw_unlisted();
  }
  question.by_winner = archive.census(subtable).value();
  if (question.visit != nullptr) archive.read(subtable, context, *question.visit);
}

void SearchDriver::show_cycle(const Question& question) {
  AlphaBeta alpha_beta(*keyed_->kernel, rules_, encoding_, budget_, {.cuts = false});
  for (std::size_t at = 0; at < question.values.size(); ++at) alpha_beta.solve(question.key(at));
  throw Error(Fault::system, "the search met a cycle that it cannot find again");
}

}  // namespace backsolve::search
