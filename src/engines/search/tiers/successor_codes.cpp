#include "engines/search/tiers/successor_codes.hpp"

#include <algorithm>

#include "backsolve/error.hpp"

namespace backsolve::search {
namespace {

// A code's lowest bit is its sign, so flipping it gives the value to the other player.
Int best_outcome(const ValueEncoding encoding, const Moves& moves, std::size_t position, const Word* codes,
                 BackedUpValue& found) {
  Int best = -encoding.top;
  const std::uint8_t* const links = moves.links.data();
  const Word mover = found.second_moves ? 1 : 0;
  std::uint32_t open = 0;
  for (std::size_t move = moves.begin(position), end = moves.ends[position]; move < end; ++move) {
    const bool is_open = codes[move] == absent;
    best = std::max(
        best, encoding.value_of_code((codes[move] ^ links[move] ^ mover) & (Word{is_open} - 1)) - (Int{is_open} << 62));
    open += is_open;
  }
  found.open = open;
  return encoding.earlier(best);
}

Int best_score(const ValueEncoding& encoding, const Moves& moves, std::size_t position, const Word* codes,
               BackedUpValue& found) {
  Int best = -encoding.top;
  for (std::size_t move = moves.begin(position); move < moves.ends[position]; ++move) {
    if (codes[move] == absent) {
      ++found.open;
    } else {
      const Int score = add_scores(moves.gains[move], encoding.value_of_code(codes[move] ^ moves.links[move]));
      best = std::max(best, negated_if(found.second_moves, score));
    }
  }
  return best;
}

}  // namespace

BackedUpValue back_up(const ValueEncoding& encoding, WorkerScratch& scratch, std::size_t position, const Word* codes) {
  const Moves& moves = scratch.moves;
  if ((moves.marks[position] & Moves::ended) != 0) return {encoding.of_ending(moves.results[position])};
  BackedUpValue found;
  if (encoding.kind == ValueKind::grundy) {
    found.open =
        static_cast<std::uint32_t>(std::count(codes + moves.begin(position), codes + moves.ends[position], absent));
    const auto value_of = [&](std::size_t move) { return encoding.value_of_code(codes[move]); };
    if (found.open == 0) found.best = least_excluded(moves, position, value_of, scratch.seen);
    return found;
  }
  found.second_moves = (moves.marks[position] & Moves::second_moves) != 0;
  found.best = encoding.kind == ValueKind::score ? best_score(encoding, moves, position, codes, found)
                                                 : best_outcome(encoding, moves, position, codes, found);
  return found;
}

void throw_unlisted() {
  throw Error(Fault::system, "a move leads to a position that the search has not listed",
              "if the job resumed a store, delete it; otherwise this is a fault in backsolve");
}

void SuccessorCodes::add(const SortedRun& run) {
  if (solve_.known != nullptr) context_.read(run, context_.filler(*solve_.known));
}

void SuccessorCodes::open_for(Tier tier) {
  only_table_ = solve_.known;
  if (solve_.known != nullptr) return;
  const std::map<Tier, TierSummary>& summaries = solve_.tier_store.summaries();
  const auto leads_to = [](const std::pair<const Tier, TierSummary>& from, Tier to) {
    return std::binary_search(from.second.reaches.begin(), from.second.reaches.end(), to);
  };
  const auto in_hand = summaries.find(tier);
  // A tier on disk can be read again, so it stays only while there is memory to spare.
  const bool is_roomy =
      solve_.tier_store.is_in_memory() || context_.budget.memory_left() > context_.budget.memory_limit() / 4 * 3;
  std::erase_if(tables_, [&](const auto& entry) {
    const auto needs_it = [&](const auto& from) { return leads_to(from, entry.first); };
    return std::none_of(is_roomy ? summaries.begin() : in_hand, std::next(in_hand), needs_it);
  });
  const std::vector<Tier>& reaches = in_hand->second.reaches;
  merged_tiers_ = {};
  if (reaches.size() > 1 && reaches.front() == tier) {
    MergedTiers others{{reaches.begin() + 1, reaches.end()}};
    for (const Tier next : others.tiers) {
      others.size += summaries.at(next).size;
      others.code_bits = std::max(others.code_bits, summaries.at(next).code_bits);
    }
    if (others.size <= 2 * in_hand->second.size && others.code_bits < 63) return void(merged_tiers_ = others);
  }
  for (const Tier next : reaches) {
    if (next == tier || tables_.contains(next)) continue;
    std::unique_ptr<TranspositionTable> table = context_.make_table(summaries.at(next).code_bits);
    table->reserve(summaries.at(next).size / context_.world.size());
    solve_.tier_store.read(next, context_.filler(*table));
    tables_[next] = std::move(table);
  }
  if (reaches.size() == 1 && reaches.front() != tier) only_table_ = tables_[reaches.front()].get();
}

void SuccessorCodes::look_up(const Packet& packet, Word* codes, unsigned worker) const {
  if (only_table_ != nullptr) return only_table_->find(packet.keys, packet.count, codes);
  WorkerScratch& scratch = context_.scratches[worker];
  const auto look_in = [&](Tier tier, const Word* keys, std::size_t count, std::size_t first) {
    Word* const found = count == packet.count ? codes : scratch.found.resize(scratch.by_tier.extent()) + first;
    const auto table = tables_.find(tier);
    if (table != tables_.end()) return table->second->find(keys, count, found);
    std::fill_n(found, count, absent);
  };
  if (context_.for_each_tier(solve_.tiering, packet, scratch, look_in))
    scratch.by_tier.restore(scratch.found.data(), codes);
}

}  // namespace backsolve::search
