#include "engines/search/tiers/pass_context.hpp"

#include "engines/search/tiers/sort.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t keys_in_task = 2048;

}  // namespace

WorkerScratch::WorkerScratch(const MoveKernel& kernel, Budget& budget)
    : expander(kernel.expander()),
      moves(budget),
      block(budget),
      codes(budget),
      values(budget),
      notes(budget),
      seen(budget),
      tiers(budget),
      by_tier(budget),
      grouped(budget),
      found(budget),
      unknown(budget),
      unknown_places(budget),
      for_table(budget) {}

PassContext::PassContext(const MoveKernel& game, ValueEncoding asked, cluster::World& ranks, Budget& limits)
    : kernel(game),
      encoding(asked),
      words(game.shape().words),
      world(ranks),
      budget(limits),
      pool(limits.threads()),
      exchange(world, pool, words, budget) {
  while (scratches.size() < exchange.workers()) scratches.emplace_back(kernel, budget);
}

void PassContext::pick_unknown(const Packet& packet, const Word* codes, WorkerScratch& scratch) const {
  Word* const keys = scratch.unknown.resize(packet.count * words);
  std::uint32_t* const places = scratch.unknown_places.resize(packet.count);
  const std::size_t picked = with_width(words, [=, from = packet.keys, count = packet.count](auto width) {
    std::size_t size = 0;
    for (std::size_t index = 0; index < count; ++index) {
      copy_key(from + index * width, keys + size * width, width);
      places[size] = static_cast<std::uint32_t>(index);
      size += codes[index] == absent;
    }
    return size;
  });
  scratch.unknown.resize(picked * words);
  scratch.unknown_places.resize(picked);
}

bool PassContext::for_each_tier(const Tiering& tiering, const Packet& packet, WorkerScratch& scratch,
                                TierVisit visit) const {
  Int* const tiers = scratch.tiers.resize(packet.count);
  const auto [least, greatest] = tiering.classify(packet.keys, packet.count, tiers);
  if (least == greatest) visit(least, packet.keys, packet.count, 0);
  if (least >= greatest) return false;
  scratch.by_tier.plan(packet.count, greatest - least + 1, [tiers, low = least](std::size_t index) {
    return static_cast<std::size_t>(tiers[index] - low);
  });
  const Word* const keys = scratch.by_tier.arrange(packet.keys, words, scratch.grouped);
  for (Tier group = 0; group <= greatest - least; ++group) {
    const std::size_t first = scratch.by_tier.begin(group);
    if (scratch.by_tier.size(group) > 0) visit(least + group, keys + first * words, scratch.by_tier.size(group), first);
  }
  return true;
}

void PassContext::read(const SortedRun& run, Visit visit) {
  pool.for_each(run.blocks().size(),
                [&](std::size_t index, unsigned worker) { read(run.blocks()[index], worker, visit); });
}

void PassContext::read(const KeyBlock& block, unsigned worker, Visit visit) {
  budget.check();
  WorkerScratch& scratch = scratches[worker];
  block.read_keys(scratch.block);
  block.read_codes(scratch.codes);
  visit(scratch.block.data(), scratch.codes.data(), block.count(), worker);
}

std::shared_ptr<SortedRun> PassContext::run_of(std::vector<Buffer<Word>> pieces) {
  return std::make_shared<SortedRun>(sort_keys(std::move(pieces), words, pool, budget), words, pool);
}

std::unique_ptr<TranspositionTable> PassContext::make_table(unsigned value_bits) const {
  return std::make_unique<TranspositionTable>(
      budget, kernel.shape(), TranspositionTable::Options{.value_bits = value_bits, .threads = pool.size()});
}

Feed::Feed(PassContext& context, const SortedRun& run)
    : context_(context), run_(&run), tasks_(run.blocks().size()), batches_(context.exchange.workers()) {}

Feed::Feed(PassContext& context, const Buffer<Word>& keys)
    : context_(context),
      keys_(&keys),
      tasks_((keys.size() / context.words + keys_in_task - 1) / keys_in_task),
      batches_(context.exchange.workers()) {}

double Feed::share_done() const {
  return static_cast<double>(std::min(tasks_, next_task_.load(std::memory_order_relaxed)) + 1) /
         static_cast<double>(tasks_ + 1);
}

bool Feed::take_task(Batch& batch, WorkerScratch& scratch) {
  const std::size_t task = next_task_.fetch_add(1, std::memory_order_relaxed);
  if (task >= tasks_) return false;
  if (run_ != nullptr) {
    run_->blocks()[task].read_keys(scratch.block);
    batch = {.task = task,
             .first = run_->start_of(task),
             .in_task = run_->blocks()[task].count(),
             .keys = scratch.block.data()};
  } else {
    const std::size_t first = task * keys_in_task;
    const std::size_t count = std::min(keys_in_task, keys_->size() / context_.words - first);
    batch = {.task = task, .first = first, .in_task = count, .keys = keys_->data() + first * context_.words};
  }
  return true;
}

bool Feed::advance(Packet& packet, unsigned worker) {
  Batch& batch = batches_[worker].batch;
  WorkerScratch& scratch = context_.scratches[worker];
  batch.first += batch.count;
  batch.offset += std::exchange(batch.count, 0);
  if (batch.ends_task() && !take_task(batch, scratch)) return false;
  scratch.expander->expand(batch.keys + batch.offset * context_.words, batch.in_task - batch.offset,
                           context_.exchange.packet_size(), scratch.moves);
  batch.count = scratch.moves.positions();
  packet = {scratch.moves.keys.data(), nullptr, scratch.moves.successors()};
  return true;
}

}  // namespace backsolve::search
