#include "formula/learn/fit/workset.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace backsolve::learn {
namespace {

constexpr Row absent = ~Row{0};
constexpr std::size_t first_rows = 700;
constexpr std::uint64_t steps_to_evaluate = 12;

// Each label gets an equal share, so that a rare one is seen in full.
Rows rows_of_each_label(const std::vector<Int>& labels) {
  std::map<Int, Rows> by_label;
  for (Row row = 0; row < labels.size(); ++row) by_label[labels[row]].push_back(row);
  Rows rows;
  for (const auto& [label, group] : by_label) {
    const Rows chosen = spread(group, std::max<std::size_t>(first_rows / by_label.size(), 1));
    rows.insert(rows.end(), chosen.begin(), chosen.end());
  }
  std::sort(rows.begin(), rows.end());
  return spread(rows, first_rows);
}

std::uint64_t hash_of(const Column& column) {
  std::uint64_t hash = 0;
  for (const Number value : column.values) {
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + static_cast<std::uint32_t>(value) + 1;
  }
  return hash;
}

}  // namespace

Rows spread(const Rows& rows, std::size_t count) {
  if (rows.size() <= count) return rows;
  const std::size_t head = count / 4;
  Rows chosen(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(head));
  // A fixed stride would fall in step with the periods of the game.
  std::uint64_t random = 1;
  for (std::size_t i = 0; i < count - head; ++i) {
    const std::size_t begin = head + i * (rows.size() - head) / (count - head);
    const std::size_t end = head + (i + 1) * (rows.size() - head) / (count - head);
    random = random * 6364136223846793005 + 1442695040888963407;
    chosen.push_back(rows[begin + (random >> 33) % (end - begin)]);
  }
  return chosen;
}

Workset::Workset(const Examples& examples, const std::vector<FormulaTerm>& vocabulary, Work& work)
    : examples_(examples),
      work_(work),
      rows_(rows_of_each_label(examples.labels)),
      places_(examples.labels.size(), absent),
      memory_(work.budget(), "the terms of a formula", vocabulary.size() * rows_.size() * sizeof(Number)),
      columns_(examples.columns, rows_) {
  for (Row place = 0; place < rows_.size(); ++place) places_[rows_[place]] = place;
  std::unordered_set<std::uint64_t> seen;
  std::unordered_set<FormulaTerm> listed;
  for (const FormulaTerm& term : vocabulary) {
    if (!listed.insert(term).second) continue;
    work.spend(steps_to_evaluate * rows_.size());
    const Column& column = columns_.of(term);
    const bool is_new = column.low < column.high && seen.insert(hash_of(column)).second;
    if (is_new || term->op == Op::variable) {
      entries_.push_back({term, &column});
    } else {
      columns_.forget(term);
    }
  }
}

bool Workset::add(Rows rows, std::size_t most) {
  std::erase_if(rows, [&](Row row) { return places_[row] != absent; });
  if (rows.empty()) return false;
  rows = spread(rows, most);
  work_.spend(steps_to_evaluate * entries_.size() * (rows.size() + 50));
  for (const Row row : rows) {
    places_[row] = static_cast<Row>(rows_.size());
    rows_.push_back(row);
  }

  memory_.resize(2 * entries_.size() * rows_.size() * sizeof(Number));
  columns_.append(TermColumns(examples_.columns, rows));
  return true;
}

Rows Workset::places_of(const Rows& rows) const {
  Rows places;
  for (const Row row : rows) {
    if (places_[row] != absent) places.push_back(places_[row]);
  }
  return places;
}

}  // namespace backsolve::learn
