#include "search/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "backsolve/error.hpp"
#include "cluster/record.hpp"

namespace backsolve::search {
namespace {

// A stored block's key is the rank that wrote it and then its number. After each rank's blocks comes their index: the
// first key of each.
constexpr unsigned writer_shift = 32;
constexpr Word index_number = low_bits(writer_shift);
constexpr std::size_t most_pages = 32;

// Entries of a plan, among the features. Each is 0 if it is absent.
constexpr std::string_view grain_entry = "(the grain of sharing)";
constexpr std::string_view restless_entry = "(the restless bits)";

struct TierHeader {
  TierNote note;
  unsigned writers = 1;  // the number of ranks
};

std::string file_name(const std::string& edition, Tier tier, bool is_labelled) {
  return fmt::format("{}-{}-{:04}", edition, is_labelled ? "codes" : "keys", tier);
}

// Compression takes a small share of the time that a tier took, and one with moves inside it takes several times
// longer.
int compression_for(Tier tier, const TierNote& note) {
  if (!note.is_labelled) return 1;
  return note.is_tangled(tier) ? 9 : 3;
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
  record.number(header.writers).number(header.note.size).number(header.note.code_bits);
  for (const std::uint64_t count : header.note.by_winner) record.number(count);
  for (const Tier tier : header.note.reaches) record.number(tier);
  return record.bytes();
}

TierHeader read_header(const store::Reader& file) {
  cluster::RecordReader record(file.header());
  TierHeader header{.writers = static_cast<unsigned>(record.number())};
  header.note.size = record.number();
  header.note.code_bits = static_cast<unsigned>(record.number());
  header.note.is_labelled = header.note.code_bits > 0;
  for (std::uint64_t& count : header.note.by_winner) count = record.number();
  while (!record.at_end()) header.note.reaches.push_back(static_cast<Tier>(record.number()));
  require_whole(!record.overran() && header.writers > 0 && header.note.code_bits <= 64);
  return header;
}

// Features go by name, so that a later release may know more of them.
std::string write_plan(const Kernel& kernel, const Measure& measure, unsigned attempt) {
  cluster::RecordWriter record;
  record.number(attempt).number(static_cast<Word>(measure.top)).number(measure.shift);
  const std::vector<std::string> names = kernel.features();
  for (std::size_t feature = 0; feature < names.size(); ++feature) {
    if (measure.weights[feature] != 0) record.text(names[feature]).number(static_cast<Word>(measure.weights[feature]));
  }
  if (measure.sharing.grain > 0) record.text(grain_entry).number(measure.sharing.grain);
  if (measure.sharing.restless != 0) record.text(restless_entry).number(measure.sharing.restless);
  return record.bytes();
}

std::pair<Measure, unsigned> read_plan(const Kernel& kernel, const store::Reader& file) {
  const std::vector<std::string> names = kernel.features();
  cluster::RecordReader record(file.header());
  const auto attempt = static_cast<unsigned>(record.number());
  Measure measure{std::vector<Int>(names.size()), static_cast<Int>(record.number()),
                  static_cast<unsigned>(record.number())};
  while (!record.at_end()) {
    const std::string entry = record.text();
    const Word number = record.number();
    if (entry == grain_entry) {
      measure.sharing.grain = static_cast<unsigned>(number);
    } else if (entry == restless_entry) {
      measure.sharing.restless = number;
    } else {
      const auto name = std::find(names.begin(), names.end(), entry);
      require_whole(name != names.end());
      measure.weights[static_cast<std::size_t>(name - names.begin())] = static_cast<Int>(number);
    }
  }
  require_whole(!record.overran() && measure.shift < 64 && measure.sharing.grain < 64);
  return {measure, attempt};
}

Block read_block(const store::Reader& file, std::size_t index, unsigned words) {
  std::string bytes(file.blocks()[index].size, '\0');
  file.read(index, std::as_writable_bytes(std::span(bytes)));
  return {std::move(bytes), words};
}

// The blocks that may hold keys of this rank: its own, or all if another number of ranks wrote them.
std::vector<std::size_t> blocks_for(const store::Reader& file, const cluster::World& world) {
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
std::size_t keep_own(Buffer<Word>& keys, Word* codes, const Workshop& shop, Sharing sharing) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < keys.size() / shop.words; ++at) {
    if (!shop.owns(&keys[at * shop.words], sharing)) continue;
    copy_key(&keys[at * shop.words], &keys[kept * shop.words], shop.words);
    if (codes != nullptr) codes[kept] = codes[at];
    ++kept;
  }
  return kept;
}

}  // namespace

unsigned widest_keys(const store::Table& table) {
  unsigned widest = 0;
  for (const std::string& name : table.list("w"))
    widest = std::max(widest, number_at(std::string_view(name).substr(1)));
  return widest;
}

struct Archive::Edition {
  std::string name;
  Tiering tiering;
  std::map<Tier, store::Reader> files;
};

Archive::Archive(store::Table table, const Kernel& kernel, Budget& budget)
    : table_(std::move(table)), kernel_(kernel), budget_(budget) {
  refresh();
}

Archive::~Archive() = default;

std::string Archive::edition_of(std::span<const Word> starts) const {
  // 128 bits, since a clash would pass the census of one start off as that of another.
  __extension__ using Hash = unsigned __int128;
  constexpr Hash factor = Hash{0x2360ED051FC65DA4} << 64 | 0x4385DF649FCCF645;
  Hash hash = starts.size();
  for (const Word word : starts) hash = ((hash ^ hash >> 64) * factor ^ word) * factor;
  return fmt::format("w{}-{:032x}", kernel_.shape().words, hash);
}

void Archive::refresh() {
  for (const std::string& file : table_.list(fmt::format("w{}-", kernel_.shape().words))) {
    if (!file.ends_with("-done")) continue;
    const std::string name = file.substr(0, file.rfind('-'));
    if (editions_.contains(name)) continue;
    const Tiering tiering(kernel_, read_plan(kernel_, table_.open(name + "-plan")).first);
    editions_[name] = std::make_unique<Edition>(Edition{name, tiering});
  }
}

std::optional<Word> Archive::find(const Word* key) {
  for (auto& [name, edition] : editions_) {
    if (const std::optional<Word> code = find_in(*edition, key)) return code;
  }
  return std::nullopt;
}

std::optional<Word> Archive::find_in(Edition& edition, const Word* key) {
  const unsigned words = kernel_.shape().words;
  const Tier tier = edition.tiering.tier_of(key);
  if (!edition.files.contains(tier)) {
    const std::string name = file_name(edition.name, tier, true);
    if (!table_.contains(name)) return std::nullopt;
    edition.files.emplace(tier, table_.open(name));
  }
  const store::Reader& file = edition.files.at(tier);
  const Word writer = Word{edition.tiering.sharing().owner_of(key, words, read_header(file).writers)} << writer_shift;
  const std::optional<std::size_t> index = file.find(writer | index_number);
  if (!index || file.blocks()[*index].key != (writer | index_number)) return std::nullopt;
  std::vector<std::byte>& bytes = indices_[{&file, *index}];
  if (bytes.empty()) bytes = file.read(*index);
  const auto* const firsts = reinterpret_cast<const Word*>(bytes.data());
  const std::size_t blocks = bytes.size() / sizeof(Word) / words;
  const std::size_t after = count_up_to(key, words, blocks, [&](std::size_t block) { return firsts + block * words; });
  if (after == 0) return std::nullopt;
  require_whole(blocks <= *index);
  return page_of(file, *index - blocks + after - 1).find(key, words);
}

const Page& Archive::page_of(const store::Reader& file, std::size_t index) {
  const std::pair place(&file, index);
  if (const auto found = pages_.find(place); found != pages_.end()) return found->second;
  if (pages_.size() >= most_pages) pages_.clear();
  return pages_.try_emplace(place, read_block(file, index, kernel_.shape().words), budget_).first->second;
}

std::optional<std::array<std::uint64_t, 3>> Archive::census(const std::string& edition) const {
  if (!editions_.contains(edition)) return std::nullopt;
  return read_header(table_.open(edition + "-done")).note.by_winner;
}

DiskShelf::DiskShelf(Workshop& shop, const store::Table& table, std::string edition)
    : shop_(shop), table_(table), edition_(std::move(edition)), session_(table, &shop.world) {
  for (const char* kind : {"-keys-", "-codes-"}) {
    for (const std::string& name : table_.list(edition_ + kind)) {
      notes_[number_at(std::string_view(name).substr(name.rfind('-') + 1))] = read_header(table_.open(name)).note;
    }
  }
  if (table_.contains(edition_ + "-plan")) plan_ = read_plan(shop_.kernel, table_.open(edition_ + "-plan"));
  shop_.world.barrier();
  for (const auto& [tier, note] : notes_) {
    if (note.is_labelled) remove(file_name(edition_, tier, false));
  }
}

void DiskShelf::remove(const std::string& name) {
  if (shop_.world.rank() == 0) session_.remove(name);
}

// The last tier goes first, so that what a kill leaves can still be resumed.
void DiskShelf::erase() {
  shop_.world.barrier();
  for (auto entry = notes_.rbegin(); entry != notes_.rend(); ++entry) {
    remove(file_name(edition_, entry->first, entry->second.is_labelled));
  }
  remove(edition_ + "-plan");
  notes_.clear();
  shop_.world.barrier();
}

void DiskShelf::begin(const Measure& measure, unsigned attempt) {
  erase();
  plan_ = {measure, attempt};
  session_.create(edition_ + "-plan").commit(write_plan(shop_.kernel, measure, attempt));
}

void DiskShelf::finish() { session_.create(edition_ + "-done").commit(write_header({whole()})); }

void DiskShelf::put(Tier tier, const TierNote& note, std::shared_ptr<Run> run) {
  const std::vector<Block>& blocks = run->blocks();
  const Word writer = Word{shop_.world.rank()} << writer_shift;
  store::Writer file = session_.create(file_name(edition_, tier, note.is_labelled), compression_for(tier, note));
  std::vector<Word> firsts(blocks.size() * shop_.words);
  shop_.crew.for_each(blocks.size(), [&](std::size_t index, unsigned) {
    shop_.budget.check();
    blocks[index].read_first_key(&firsts[index * shop_.words]);
    file.add(writer | index, std::as_bytes(std::span(blocks[index].bytes())));
  });
  if (!blocks.empty()) file.add(writer | index_number, std::as_bytes(std::span(firsts)));
  file.commit(write_header({note, shop_.world.size()}));
  if (note.is_labelled) remove(file_name(edition_, tier, false));
  notes_[tier] = note;
}

std::shared_ptr<Run> DiskShelf::keys(Tier tier) {
  const store::Reader file = table_.open(file_name(edition_, tier, false));
  const std::vector<std::size_t> indices = blocks_for(file, shop_.world);
  if (read_header(file).writers == shop_.world.size()) {
    std::uint64_t bytes = 0;
    for (const std::size_t index : indices) bytes += file.blocks()[index].size;
    shop_.budget.require_room(static_cast<double>(bytes), "the list of positions");
    std::vector<Block> blocks(indices.size());
    shop_.crew.for_each(indices.size(),
                        [&](std::size_t at, unsigned) { blocks[at] = read_block(file, indices[at], shop_.words); });
    return std::make_shared<Run>(std::move(blocks), shop_.budget);
  }
  std::vector<Buffer<Word>> pieces;
  for (unsigned worker = 0; worker < shop_.crew.size(); ++worker)
    pieces.emplace_back(shop_.budget, "the list of positions");
  shop_.crew.for_each(indices.size(), [&](std::size_t at, unsigned worker) {
    shop_.budget.check();
    Buffer<Word>& keys = shop_.desks[worker].block;
    read_block(file, indices[at], shop_.words).read_keys(keys);
    pieces[worker].append(keys.data(), keep_own(keys, nullptr, shop_, sharing()) * shop_.words);
  });
  return shop_.run_of(std::move(pieces));
}

void DiskShelf::read(Tier tier, Workshop::Visit visit) {
  const store::Reader file = table_.open(file_name(edition_, tier, true));
  const std::vector<std::size_t> indices = blocks_for(file, shop_.world);
  const bool is_same_world = read_header(file).writers == shop_.world.size();
  shop_.crew.for_each(indices.size(), [&](std::size_t at, unsigned worker) {
    shop_.budget.check();
    Desk& desk = shop_.desks[worker];
    const Block block = read_block(file, indices[at], shop_.words);
    block.read_keys(desk.block);
    block.read_codes(desk.codes);
    visit(desk.block.data(), desk.codes.data(),
          is_same_world ? block.count() : keep_own(desk.block, desk.codes.data(), shop_, sharing()), worker);
  });
}

}  // namespace backsolve::search
