#include "search/workshop.hpp"

#include "search/sort.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t keys_in_task = 2048;

}  // namespace

Desk::Desk(const Kernel& kernel, Budget& budget)
    : expander(kernel.expander()),
      moves(budget),
      block(budget),
      codes(budget),
      worths(budget),
      notes(budget),
      seen(budget),
      tiers(budget),
      by_tier(budget),
      grouped(budget),
      found(budget),
      unknown(budget),
      unknown_places(budget),
      scratch(budget) {}

Workshop::Workshop(const Kernel& game, Scale asked, cluster::World& ranks, Budget& limits)
    : kernel(game),
      scale(asked),
      words(game.shape().words),
      world(ranks),
      budget(limits),
      crew(limits.threads()),
      relay(world, crew, words, budget) {
  while (desks.size() < relay.workers()) desks.emplace_back(kernel, budget);
}

void Workshop::pick_unknown(const Parcel& parcel, const Word* codes, Desk& desk) const {
  Word* const keys = desk.unknown.resize(parcel.count * words);
  std::uint32_t* const places = desk.unknown_places.resize(parcel.count);
  const std::size_t picked = with_width(words, [=, from = parcel.keys, count = parcel.count](auto width) {
    std::size_t size = 0;
    for (std::size_t index = 0; index < count; ++index) {
      copy_key(from + index * width, keys + size * width, width);
      places[size] = static_cast<std::uint32_t>(index);
      size += codes[index] == absent;
    }
    return size;
  });
  desk.unknown.resize(picked * words);
  desk.unknown_places.resize(picked);
}

bool Workshop::for_each_tier(const Tiering& tiering, const Parcel& parcel, Desk& desk, TierVisit visit) const {
  Int* const tiers = desk.tiers.resize(parcel.count);
  const auto [least, greatest] = tiering.classify(parcel.keys, parcel.count, tiers);
  if (least == greatest) visit(least, parcel.keys, parcel.count, 0);
  if (least >= greatest) return false;
  desk.by_tier.plan(parcel.count, greatest - least + 1,
                    [tiers, low = least](std::size_t index) { return static_cast<std::size_t>(tiers[index] - low); });
  const Word* const keys = desk.by_tier.arrange(parcel.keys, words, desk.grouped);
  for (Tier group = 0; group <= greatest - least; ++group) {
    const std::size_t first = desk.by_tier.begin(group);
    if (desk.by_tier.size(group) > 0) visit(least + group, keys + first * words, desk.by_tier.size(group), first);
  }
  return true;
}

void Workshop::read(const Run& run, Visit visit) {
  crew.for_each(run.blocks().size(), [&](std::size_t index, unsigned worker) {
    budget.check();
    const Block& block = run.blocks()[index];
    Desk& desk = desks[worker];
    block.read_keys(desk.block);
    block.read_codes(desk.codes);
    visit(desk.block.data(), desk.codes.data(), block.count(), worker);
  });
}

std::shared_ptr<Run> Workshop::run_of(std::vector<Buffer<Word>> pieces) {
  return std::make_shared<Run>(sort_keys(std::move(pieces), words, crew, budget), words, crew);
}

std::unique_ptr<Table> Workshop::make_table(unsigned value_bits) const {
  return std::make_unique<Table>(budget, kernel.shape(),
                                 Table::Options{.value_bits = value_bits, .threads = crew.size()});
}

Feed::Feed(Workshop& shop, const Run& run)
    : shop_(shop), run_(&run), tasks_(run.blocks().size()), batches_(shop.relay.workers()) {}

Feed::Feed(Workshop& shop, const Buffer<Word>& keys)
    : shop_(shop),
      keys_(&keys),
      tasks_((keys.size() / shop.words + keys_in_task - 1) / keys_in_task),
      batches_(shop.relay.workers()) {}

double Feed::share_done() const {
  return static_cast<double>(std::min(tasks_, next_task_.load(std::memory_order_relaxed)) + 1) /
         static_cast<double>(tasks_ + 1);
}

bool Feed::take_task(Batch& batch, Desk& desk) {
  const std::size_t task = next_task_.fetch_add(1, std::memory_order_relaxed);
  if (task >= tasks_) return false;
  if (run_ != nullptr) {
    run_->blocks()[task].read_keys(desk.block);
    batch = {.task = task,
             .first = run_->start_of(task),
             .in_task = run_->blocks()[task].count(),
             .keys = desk.block.data()};
  } else {
    const std::size_t first = task * keys_in_task;
    const std::size_t count = std::min(keys_in_task, keys_->size() / shop_.words - first);
    batch = {.task = task, .first = first, .in_task = count, .keys = keys_->data() + first * shop_.words};
  }
  return true;
}

bool Feed::advance(Parcel& parcel, unsigned worker) {
  Batch& batch = batches_[worker].batch;
  Desk& desk = shop_.desks[worker];
  batch.first += batch.count;
  batch.offset += std::exchange(batch.count, 0);
  if (batch.ends_task() && !take_task(batch, desk)) return false;
  desk.expander->expand(batch.keys + batch.offset * shop_.words, batch.in_task - batch.offset,
                        shop_.relay.parcel_size(), desk.moves);
  batch.count = desk.moves.positions();
  parcel = {desk.moves.keys.data(), nullptr, desk.moves.successors()};
  return true;
}

}  // namespace backsolve::search
