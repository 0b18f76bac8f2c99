#include "search/codebook.hpp"

#include <algorithm>

#include "backsolve/error.hpp"

namespace backsolve::search {
namespace {

// A code's lowest bit is its sign, so flipping it gives the worth to the other player.
Int best_outcome(const Scale scale, const Moves& moves, std::size_t position, const Word* codes, Appraisal& found) {
  Int best = -scale.top();
  const std::uint8_t* const links = moves.links.data();
  const Word mover = found.second_moves ? 1 : 0;
  std::uint32_t open = 0;
  for (std::size_t move = moves.begin(position), end = moves.ends[position]; move < end; ++move) {
    const bool is_open = codes[move] == absent;
    best = std::max(best,
                    scale.worth_of((codes[move] ^ links[move] ^ mover) & (Word{is_open} - 1)) - (Int{is_open} << 62));
    open += is_open;
  }
  found.open = open;
  return scale.earlier(best);
}

Int best_score(const Scale& scale, const Moves& moves, std::size_t position, const Word* codes, Appraisal& found) {
  Int best = -scale.top();
  for (std::size_t move = moves.begin(position); move < moves.ends[position]; ++move) {
    if (codes[move] == absent) {
      ++found.open;
    } else {
      const Int score = add_scores(moves.gains[move], scale.worth_of(codes[move] ^ moves.links[move]));
      best = std::max(best, negated_if(found.second_moves, score));
    }
  }
  return best;
}

}  // namespace

Appraisal appraise(const Scale& scale, Desk& desk, std::size_t position, const Word* codes) {
  const Moves& moves = desk.moves;
  if ((moves.marks[position] & Moves::ended) != 0) return {scale.of_ending(moves.results[position])};
  Appraisal found;
  if (scale.quantity == Quantity::grundy) {
    found.open =
        static_cast<std::uint32_t>(std::count(codes + moves.begin(position), codes + moves.ends[position], absent));
    const auto value_of = [&](std::size_t move) { return scale.worth_of(codes[move]); };
    if (found.open == 0) found.best = least_excluded(moves, position, value_of, desk.seen);
    return found;
  }
  found.second_moves = (moves.marks[position] & Moves::second_moves) != 0;
  found.best = scale.quantity == Quantity::score ? best_score(scale, moves, position, codes, found)
                                                 : best_outcome(scale, moves, position, codes, found);
  return found;
}

void throw_unlisted() {
  throw Error(Fault::system, "a move leads to a position that the search has not listed",
              "if the job resumed a store, delete it; otherwise this is a fault in backsolve");
}

void Codebook::add(const Run& run) {
  if (campaign_.known != nullptr) shop_.read(run, shop_.filler(*campaign_.known));
}

void Codebook::open_for(Tier tier) {
  only_table_ = campaign_.known;
  if (campaign_.known != nullptr) return;
  const std::map<Tier, TierNote>& notes = campaign_.shelf.notes();
  const auto leads_to = [](const std::pair<const Tier, TierNote>& from, Tier to) {
    return std::binary_search(from.second.reaches.begin(), from.second.reaches.end(), to);
  };
  const auto in_hand = notes.find(tier);
  // A tier on disk can be read again, so it stays only while there is memory to spare.
  const bool is_roomy =
      campaign_.shelf.is_in_memory() || shop_.budget.memory_left() > shop_.budget.memory_limit() / 4 * 3;
  std::erase_if(tables_, [&](const auto& entry) {
    const auto needs_it = [&](const auto& from) { return leads_to(from, entry.first); };
    return std::none_of(is_roomy ? notes.begin() : in_hand, std::next(in_hand), needs_it);
  });
  const std::vector<Tier>& reaches = in_hand->second.reaches;
  lodgers_ = {};
  if (reaches.size() > 1 && reaches.front() == tier) {
    Lodgers others{{reaches.begin() + 1, reaches.end()}};
    for (const Tier next : others.tiers) {
      others.size += notes.at(next).size;
      others.code_bits = std::max(others.code_bits, notes.at(next).code_bits);
    }
    if (others.size <= 2 * in_hand->second.size && others.code_bits < 63) return void(lodgers_ = others);
  }
  for (const Tier next : reaches) {
    if (next == tier || tables_.contains(next)) continue;
    std::unique_ptr<Table> table = shop_.make_table(notes.at(next).code_bits);
    table->reserve(notes.at(next).size / shop_.world.size());
    campaign_.shelf.read(next, shop_.filler(*table));
    tables_[next] = std::move(table);
  }
  if (reaches.size() == 1 && reaches.front() != tier) only_table_ = tables_[reaches.front()].get();
}

void Codebook::look_up(const Parcel& parcel, Word* codes, unsigned worker) const {
  if (only_table_ != nullptr) return only_table_->find(parcel.keys, parcel.count, codes);
  Desk& desk = shop_.desks[worker];
  const auto look_in = [&](Tier tier, const Word* keys, std::size_t count, std::size_t first) {
    Word* const found = count == parcel.count ? codes : desk.found.resize(desk.by_tier.extent()) + first;
    const auto table = tables_.find(tier);
    if (table != tables_.end()) return table->second->find(keys, count, found);
    std::fill_n(found, count, absent);
  };
  if (shop_.for_each_tier(campaign_.tiering, parcel, desk, look_in)) desk.by_tier.restore(desk.found.data(), codes);
}

}  // namespace backsolve::search
