#include "engines/search/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <mutex>

#include "backsolve/error.hpp"
#include "cluster/record.hpp"

namespace backsolve::search {
namespace {

// A stored block's key is the rank that wrote it and then its number. After each rank's blocks comes their index: the
// first key of each.
constexpr unsigned writer_shift = 32;
constexpr Word index_number = low_bits(writer_shift);
constexpr std::size_t most_decoded_blocks = 32;

// Entries of a plan, among the features. Each is 0 if it is absent.
constexpr std::string_view grain_entry = "(the grain of sharing)";
constexpr std::string_view flipped_bits_entry = "(the restless bits)";

struct TierHeader {
  TierSummary summary;
  unsigned writers = 1;  // the number of ranks
};

std::string file_name(const std::string& subtable, Tier tier, bool is_labelled) {
  return fmt::format("{}-{}-{:04}", subtable, is_labelled ? "codes" : "keys", tier);
}

// Compression takes a small share of the time that a tier took, and one with moves inside it takes several times
// longer.
int compression_for(Tier tier, const TierSummary& summary) {
  if (!summary.is_labelled) return 1;
  return summary.has_inner_moves(tier) ? 9 : 3;
}

unsigned number_at(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void require_whole(bool is_whole) {
  if (!is_whole) throw Error(Fault::system, "the store holds a file that is not of this search", "delete the store");
}

std::string write_header(const TierHeader& header) {
  cluster::RecordWriter record;
  record.number(header.writers).number(header.summary.size).number(header.summary.code_bits);
  for (const std::uint64_t count : header.summary.by_winner) record.number(count);
  for (const Tier tier : header.summary.reaches) record.number(tier);
  return record.bytes();
}

TierHeader read_header(const store::BlockReader& file) {
  cluster::RecordReader record(file.header());
  TierHeader header{.writers = static_cast<unsigned>(record.number())};
  header.summary.size = record.number();
  header.summary.code_bits = static_cast<unsigned>(record.number());
  header.summary.is_labelled = header.summary.code_bits > 0;
  for (std::uint64_t& count : header.summary.by_winner) count = record.number();
  while (!record.at_end()) header.summary.reaches.push_back(static_cast<Tier>(record.number()));
  require_whole(!record.overran() && header.writers > 0 && header.summary.code_bits <= 64);
  return header;
}

// Features go by name, so that a later release may know more of them.
std::string write_plan(const MoveKernel& kernel, const Measure& measure, unsigned attempt) {
  cluster::RecordWriter record;
  record.number(attempt).number(static_cast<Word>(measure.top)).number(measure.shift);
  const std::vector<std::string> names = kernel.features();
  for (std::size_t feature = 0; feature < names.size(); ++feature) {
    if (measure.weights[feature] != 0) record.text(names[feature]).number(static_cast<Word>(measure.weights[feature]));
  }
  if (measure.partition.grain > 0) record.text(grain_entry).number(measure.partition.grain);
  if (measure.partition.flipped_bits != 0) record.text(flipped_bits_entry).number(measure.partition.flipped_bits);
  return record.bytes();
}

std::pair<Measure, unsigned> read_plan(const MoveKernel& kernel, const store::BlockReader& file) {
  const std::vector<std::string> names = kernel.features();
  cluster::RecordReader record(file.header());
  const auto attempt = static_cast<unsigned>(record.number());
  Measure measure{std::vector<Int>(names.size()), static_cast<Int>(record.number()),
                  static_cast<unsigned>(record.number())};
  while (!record.at_end()) {
    const std::string entry = record.text();
    const Word number = record.number();
    if (entry == grain_entry) {
      measure.partition.grain = static_cast<unsigned>(number);
    } else if (entry == flipped_bits_entry) {
      measure.partition.flipped_bits = number;
    } else {
      const auto name = std::find(names.begin(), names.end(), entry);
      require_whole(name != names.end());
      measure.weights[static_cast<std::size_t>(name - names.begin())] = static_cast<Int>(number);
    }
  }
  require_whole(!record.overran() && measure.shift < 64 && measure.partition.grain < 64);
  return {measure, attempt};
}

KeyBlock read_block(const store::BlockReader& file, std::size_t index, unsigned words) {
  std::string bytes(file.blocks()[index].size, '\0');
  file.read(index, std::as_writable_bytes(std::span(bytes)));
  return {std::move(bytes), words};
}

// The blocks that may hold keys of this rank: its own, or all if another number of ranks wrote them.
std::vector<std::size_t> blocks_for(const store::BlockReader& file, const cluster::World& world) {
  const bool is_same_world = read_header(file).writers == world.size();
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < file.blocks().size(); ++index) {
    const Word key = file.blocks()[index].key;
    if ((key & index_number) != index_number && (!is_same_world || key >> writer_shift == world.rank()))
      indices.push_back(index);
  }
  return indices;
}

// Moves the keys of this rank to the front, with their codes if there are any, and gives how many they are.
std::size_t keep_own(Buffer<Word>& keys, Word* codes, const PassContext& context, Partition partition) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < keys.size() / context.words; ++at) {
    if (!context.owns(&keys[at * context.words], partition)) continue;
    copy_key(&keys[at * context.words], &keys[kept * context.words], context.words);
    if (codes != nullptr) codes[kept] = codes[at];
    ++kept;
  }
  return kept;
}

}  // namespace

unsigned widest_keys(const store::TableFiles& table) {
  unsigned widest = 0;
  for (const std::string& name : table.list("w"))
    widest = std::max(widest, number_at(std::string_view(name).substr(1)));
  return widest;
}

struct TierArchive::Subtable {
  std::string name;
  Tiering tiering;
  std::map<Tier, store::BlockReader> files;
};

TierArchive::TierArchive(store::TableFiles table, const MoveKernel& kernel, Budget& budget)
    : table_(std::move(table)), kernel_(kernel), budget_(budget) {
  refresh();
}

TierArchive::~TierArchive() = default;

std::string TierArchive::subtable_of(std::span<const Word> starts) const {
  // 128 bits, since a clash would pass the census of one start off as that of another. The factor is PCG's
  // multiplier. Stores name their files by this hash, so it must not change.
  __extension__ using Hash = unsigned __int128;
  constexpr Hash factor = Hash{0x2360ED051FC65DA4} << 64 | 0x4385DF649FCCF645;
  Hash hash = starts.size();
  for (const Word word : starts) hash = ((hash ^ hash >> 64) * factor ^ word) * factor;
  return fmt::format("w{}-{:032x}", kernel_.shape().words, hash);
}

void TierArchive::refresh() {
  for (const std::string& file : table_.list(fmt::format("w{}-", kernel_.shape().words))) {
    if (!file.ends_with("-done")) continue;
    const std::string name = file.substr(0, file.rfind('-'));
    if (subtables_.contains(name)) continue;
    const Tiering tiering(kernel_, read_plan(kernel_, table_.open(name + "-plan")).first);
    subtables_[name] = std::make_unique<Subtable>(Subtable{name, tiering});
  }
}

std::optional<Word> TierArchive::find(const Word* key) {
  for (auto& [name, subtable] : subtables_) {
    if (const std::optional<Word> code = find_in(*subtable, key)) return code;
  }
  return std::nullopt;
}

std::optional<Word> TierArchive::find_in(Subtable& subtable, const Word* key) {
  const unsigned words = kernel_.shape().words;
  const Tier tier = subtable.tiering.tier_of(key);
  if (!subtable.files.contains(tier)) {
    const std::string name = file_name(subtable.name, tier, true);
    if (!table_.contains(name)) return std::nullopt;
    subtable.files.emplace(tier, table_.open(name));
  }
  const store::BlockReader& file = subtable.files.at(tier);
  const Word writer = Word{subtable.tiering.partition().owner_of(key, words, read_header(file).writers)}
                      << writer_shift;
  const std::optional<std::size_t> index = file.find(writer | index_number);
  if (!index || file.blocks()[*index].key != (writer | index_number)) return std::nullopt;
  std::vector<std::byte>& bytes = indices_[{&file, *index}];
  if (bytes.empty()) bytes = file.read(*index);
  const auto* const firsts = reinterpret_cast<const Word*>(bytes.data());
  const std::size_t blocks = bytes.size() / sizeof(Word) / words;
  const std::size_t after = count_up_to(key, words, blocks, [&](std::size_t block) { return firsts + block * words; });
  if (after == 0) return std::nullopt;
  require_whole(blocks <= *index);
  return decoded(file, *index - blocks + after - 1).find(key, words);
}

const DecodedBlock& TierArchive::decoded(const store::BlockReader& file, std::size_t index) {
  const std::pair place(&file, index);
  if (const auto found = decoded_.find(place); found != decoded_.end()) return found->second;
  if (decoded_.size() >= most_decoded_blocks) decoded_.clear();
  return decoded_.try_emplace(place, read_block(file, index, kernel_.shape().words), budget_).first->second;
}

std::optional<std::array<std::uint64_t, 3>> TierArchive::census(const std::string& subtable) const {
  if (!subtables_.contains(subtable)) return std::nullopt;
  return read_header(table_.open(subtable + "-done")).summary.by_winner;
}

void TierArchive::read(const std::string& subtable, PassContext& context, PassContext::Visit visit) const {
  for (const std::string& name : table_.list(subtable + "-codes-")) {
    const store::BlockReader file = table_.open(name);
    context.pool.for_each(file.blocks().size(), [&](std::size_t index, unsigned worker) {
      const bool is_index = (file.blocks()[index].key & index_number) == index_number;
      if (is_index || index % context.world.size() != context.world.rank()) return;
      context.read(read_block(file, index, context.words), worker, visit);
    });
  }
}

DiskTierStore::DiskTierStore(PassContext& context, const store::TableFiles& table, std::string subtable)
    : context_(context), table_(table), subtable_(std::move(subtable)), write_access_(table, &context.world) {
  for (const char* kind : {"-keys-", "-codes-"}) {
    for (const std::string& name : table_.list(subtable_ + kind)) {
      summaries_[number_at(std::string_view(name).substr(name.rfind('-') + 1))] =
          read_header(table_.open(name)).summary;
    }
  }
  if (table_.contains(subtable_ + "-plan")) plan_ = read_plan(context_.kernel, table_.open(subtable_ + "-plan"));
  context_.world.barrier();
  for (const auto& [tier, summary] : summaries_) {
    if (summary.is_labelled) remove(file_name(subtable_, tier, false));
  }
  for (const std::string& name : table_.list(scratch_prefix)) remove(name);
}

void DiskTierStore::remove(const std::string& name) {
  if (context_.world.rank() == 0) write_access_.remove(name);
}

// The last tier goes first, so that what a kill leaves can still be resumed.
void DiskTierStore::erase() {
  context_.world.barrier();
  for (auto entry = summaries_.rbegin(); entry != summaries_.rend(); ++entry) {
    remove(file_name(subtable_, entry->first, entry->second.is_labelled));
  }
  remove(subtable_ + "-plan");
  summaries_.clear();
  context_.world.barrier();
}

void DiskTierStore::begin(const Measure& measure, unsigned attempt) {
  erase();
  plan_ = {measure, attempt};
  write_access_.create(subtable_ + "-plan").commit(write_plan(context_.kernel, measure, attempt));
}

void DiskTierStore::finish() { write_access_.create(subtable_ + "-done").commit(write_header({whole()})); }

void DiskTierStore::put(Tier tier, const TierSummary& summary, std::shared_ptr<SortedRun> run) {
  const std::vector<KeyBlock>& blocks = run->blocks();
  const Word writer = Word{context_.world.rank()} << writer_shift;
  store::BlockWriter file =
      write_access_.create(file_name(subtable_, tier, summary.is_labelled), compression_for(tier, summary));
  std::vector<Word> firsts(blocks.size() * context_.words);
  context_.pool.for_each(blocks.size(), [&](std::size_t index, unsigned) {
    context_.budget.check();
    blocks[index].read_first_key(&firsts[index * context_.words]);
    file.add(writer | index, std::as_bytes(std::span(blocks[index].bytes())));
  });
  if (!blocks.empty()) file.add(writer | index_number, std::as_bytes(std::span(firsts)));
  file.commit(write_header({summary, context_.world.size()}));
  if (summary.is_labelled) remove(file_name(subtable_, tier, false));
  summaries_[tier] = summary;
}

void DiskTierStore::put_whole(DenseTable& table) {
  begin({std::vector<Int>(context_.kernel.features().size())}, 0);
  TierSummary summary{.reaches = {0}, .is_labelled = true};
  store::BlockWriter file = write_access_.create(file_name(subtable_, 0, true), compression_for(0, summary));
  std::mutex mutex;
  std::vector<Word> firsts;
  const auto add = [&](Word number, std::span<const Word> keys, const Word* codes, unsigned) {
    KeyBlock block(keys.data(), keys.size(), 1);
    block.set_codes(codes);
    file.add(number, std::as_bytes(std::span(block.bytes())));
    const Word greatest = *std::max_element(codes, codes + keys.size());
    const std::lock_guard lock(mutex);
    firsts.push_back(keys.front());
    summary.size += keys.size();
    summary.code_bits = std::max(summary.code_bits, static_cast<unsigned>(std::bit_width(greatest | 1)));
  };
  summary.by_winner = table.read(add);
  std::ranges::sort(firsts);
  file.add(index_number, std::as_bytes(std::span(firsts)));
  file.commit(write_header({summary}));
  summaries_[0] = summary;
  finish();
}

std::shared_ptr<SortedRun> DiskTierStore::keys(Tier tier) {
  const store::BlockReader file = table_.open(file_name(subtable_, tier, false));
  const std::vector<std::size_t> indices = blocks_for(file, context_.world);
  if (read_header(file).writers == context_.world.size()) {
    std::uint64_t bytes = 0;
    for (const std::size_t index : indices) bytes += file.blocks()[index].size;
    context_.budget.require_room(static_cast<double>(bytes), "the list of positions");
    std::vector<KeyBlock> blocks(indices.size());
    context_.pool.for_each(
        indices.size(), [&](std::size_t at, unsigned) { blocks[at] = read_block(file, indices[at], context_.words); });
    return std::make_shared<SortedRun>(std::move(blocks), context_.budget);
  }
  std::vector<Buffer<Word>> pieces;
  for (unsigned worker = 0; worker < context_.pool.size(); ++worker)
    pieces.emplace_back(context_.budget, "the list of positions");
  context_.pool.for_each(indices.size(), [&](std::size_t at, unsigned worker) {
    context_.budget.check();
    Buffer<Word>& keys = context_.scratches[worker].block;
    read_block(file, indices[at], context_.words).read_keys(keys);
    pieces[worker].append(keys.data(), keep_own(keys, nullptr, context_, partition()) * context_.words);
  });
  return context_.run_of(std::move(pieces));
}

void DiskTierStore::read(Tier tier, PassContext::Visit visit) {
  const store::BlockReader file = table_.open(file_name(subtable_, tier, true));
  const std::vector<std::size_t> indices = blocks_for(file, context_.world);
  const bool is_same_world = read_header(file).writers == context_.world.size();
  context_.pool.for_each(indices.size(), [&](std::size_t at, unsigned worker) {
    context_.budget.check();
    WorkerScratch& scratch = context_.scratches[worker];
    const KeyBlock block = read_block(file, indices[at], context_.words);
    block.read_keys(scratch.block);
    block.read_codes(scratch.codes);
    visit(scratch.block.data(), scratch.codes.data(),
          is_same_world ? block.count() : keep_own(scratch.block, scratch.codes.data(), context_, partition()), worker);
  });
}

}  // namespace backsolve::search
