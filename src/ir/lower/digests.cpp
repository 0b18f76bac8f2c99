// Tables made from a long constant list, so that a sum over a stretch of it, or a search of it, is a load or two.
#include <algorithm>

#include "ir/intervals.hpp"
#include "ir/lower/lists.hpp"

namespace backsolve::ir {
namespace {

constexpr std::size_t longest_undigested = 64;
constexpr std::size_t longest_compared = 1024;  // item by item, which is shorter where the items are far apart
constexpr std::size_t sparsest_members = 16;
constexpr std::size_t widest_members = 1 << 24;  // a byte each

const Value* long_list_in(const Symbolic& list) {
  const Stored* stored = as<Stored>(list);
  const bool is_long =
      stored != nullptr && stored->depth == 1 && stored->known && stored->known->size() > longest_undigested;
  return is_long ? &*stored->known : nullptr;
}

}  // namespace

const Lists::Digest& Lists::digest_of(const Value& list, std::vector<Digest>& made,
                                      Digest (Lists::*make)(const Value&)) {
  const auto known =
      std::find_if(made.begin(), made.end(), [&](const Digest& digest) { return digest.source.is_same(list); });
  if (known != made.end()) return *known;
  trace_.step(list.size() / longest_undigested);
  return made.emplace_back((this->*make)(list));
}

// No stretch may overflow, at any point on the way.
Lists::Digest Lists::running_sums(const Value& list) {
  std::vector<Int> sums{0};
  Wide reach = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    reach += std::max(Wide{list.int_at(i)}, -Wide{list.int_at(i)});
    if (!negatable(reach)) return {list};
    sums.push_back(sums.back() + list.int_at(i));
  }
  return {list, constant({{}, Value::list_of(std::move(sums)), {}}, 1)};
}

Lists::Digest Lists::members(const Value& list) {
  const Interval range = interval_of(list);
  const std::optional<std::size_t> width =
      count_up_to(range, list.size() > longest_compared ? widest_members : list.size() * sparsest_members);
  if (!width) return {list};
  trace_.step(*width / longest_undigested);
  Value flags = Value::empty_list();
  // One more, so that the 0 of an index out of range is among the items.
  for (std::size_t i = 0; i <= *width; ++i) flags.push_back(0);
  for (std::size_t i = 0; i < list.size(); ++i) flags.set(static_cast<std::size_t>(list.int_at(i) - range.low), 1);
  return {list, constant({{}, flags, {0, 1}}, 1), range.low};
}

std::optional<Term> Lists::sum_between(const Symbolic& list, Term begin, Term end) {
  const Value* items = long_list_in(list);
  const std::optional<Symbolic> sums =
      items != nullptr ? digest_of(*items, running_sums_, &Lists::running_sums).table : std::nullopt;
  if (!sums) return std::nullopt;
  const Term before = number(item(*sums, begin, 0));
  return terms_.subtract(number(item(*sums, end, 0)), before);
}

// An index that wraps is outside the table, as the one that it stands for is, and both give 0.
std::optional<Term> Lists::look_for(const Symbolic& list, Term wanted) {
  const Value* items = long_list_in(list);
  if (items == nullptr) return std::nullopt;
  const Digest digest = digest_of(*items, members_, &Lists::members);
  if (!digest.table) return std::nullopt;
  const Term index = terms_.subtract(wanted, terms_.constant(digest.offset));
  const auto table = static_cast<Int>(table_of(*as<Stored>(*digest.table)));
  return terms_.make(Op::load, std::array{index}, table);
}

}  // namespace backsolve::ir
