#include "solver/schedule/item_sums.hpp"

#include <cmath>
#include <utility>

#include "base/effort.hpp"
#include "engines/misere/misere.hpp"
#include "engines/partisan/partisan.hpp"
#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/walk.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::solver {
namespace {

constexpr double seconds_a_part = 2.5e-8;
constexpr double seconds_for_a_quotient = 0.5;
constexpr Slice::Checks effort_to_count_moves{50};

// The tables for one game of items.
struct ItemTables {
  ItemTables(std::shared_ptr<const eval::Instance> of, Budget& budget) : item(std::move(of)), forms(budget) {
    if (item->rules->is_misere) {
      misere.emplace(item, true, budget);
    } else {
      partisan.emplace(item, eval::Maps::none, partisan::MoveMethod::as_needed, forms);
    }
  }

  Winner winner_of(const eval::Position& position) {
    const std::vector<eval::Position> items = items_of(position);
    if (misere) return win_for(misere->is_won(items) ? position.turn : other(position.turn));
    partisan::Form sum = partisan::Form::zero;
    for (const eval::Position& each : items) sum = forms.add(sum, partisan->value_of(each));
    return forms.winner(sum, position.turn);
  }

  std::shared_ptr<const eval::Instance> item;
  partisan::Forms forms;
  std::optional<partisan::Engine> partisan;
  std::optional<misere::Engine> misere;
};

// Parameters that only give the start do not matter to an item.
bool have_same_moves(const eval::Instance& one, const eval::Instance& another) {
  bool is_same = true;
  const auto compare = [&](const lang::Expr& node) {
    is_same &= node.op != lang::Op::variable || node.slot >= one.fixed.size() ||
               one.fixed[node.slot] == another.fixed[node.slot];
  };
  reduce::for_each_rule(*one.rules, [&](const lang::Expr& rule) { reduce::for_each_node(rule, compare); });
  const auto is_alike = [](const eval::Range& left, const eval::Range& right) {
    return left.low == right.low && left.high == right.high;
  };
  const eval::Domain& domain = one.domains.front();
  const eval::Domain& rival = another.domains.front();
  return is_same && is_alike(domain.items, rival.items) && domain.choices == rival.choices &&
         std::ranges::equal(domain.lengths, rival.lengths, is_alike);
}

class ItemSumEngine final : public engine::Engine {
 public:
  // The memo has only tables that have answered, so that a trial that fails leaves no memory in use.
  ItemSumEngine(const std::shared_ptr<const eval::Instance>& item, std::any* memo, Budget& budget)
      : memo_(memo), budget_(budget) {
    if (memo != nullptr && memo->has_value()) {
      tables_ = std::any_cast<std::shared_ptr<ItemTables>>(std::exchange(*memo, {}));
    }
    if (!tables_ || !have_same_moves(*item, *tables_->item)) tables_ = std::make_shared<ItemTables>(item, budget);
  }

  // An item alone reaches positions that alternate play may not, so a fault or a cycle there is not the game's.
  std::vector<Label> label(std::span<const eval::Position> positions) override try {
    if (memo_ != nullptr) memo_->reset();
    std::vector<Label> labels;
    for (const eval::Position& position : positions) {
      budget_.check(static_cast<std::int64_t>((work_ += position.state.front().size() + 1) / 256));
      work_ %= 256;
      labels.push_back({tables_->winner_of(position)});
    }
    if (memo_ != nullptr) *memo_ = tables_;
    return labels;
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    throw engine::Refusal{"an item has no value alone: " + error.message};
  }

  std::optional<Label> known(const eval::Position& /*position*/) override { return std::nullopt; }

  Status status() const override {
    return tables_->misere && tables_->misere->has_used_period() ? Status::proved : Status::exact;
  }

 private:
  std::any* memo_;
  Budget& budget_;
  std::shared_ptr<ItemTables> tables_;
  std::size_t work_ = 0;
};

// As if an item reached every smaller one.
double positions_below(const Value& value) {
  if (!value.is_list()) return std::abs(static_cast<double>(value.number())) + 1;
  double product = 1;
  for (std::size_t i = 0; i < value.size(); ++i) product *= positions_below(value.at(i));
  return product;
}

// Nothing where the largest item has too many moves to count.
std::optional<double> seconds_for_forms(const std::shared_ptr<const eval::Instance>& item, const eval::Position& start,
                                        Budget& budget) {
  const std::vector<eval::Position> items = items_of(start);
  const auto size = [](const eval::Position& each) { return positions_below(each.state.front()); };
  if (items.empty()) return 0;
  const eval::Position largest = std::ranges::max(items, {}, size);
  double parts = 8;
  const auto count = [&] {
    for (const Player turn : partisan::sides) {
      eval::Interpreter(item, budget).for_each_move({largest.state, turn}, [&](const eval::Successor& move) {
        parts += static_cast<double>(std::max<std::size_t>(move.parts.size(), 1)) / 2;
        return true;
      });
    }
  };
  if (!within_effort(budget, effort_to_count_moves, count)) return std::nullopt;
  return size(largest) * parts * seconds_a_part;
}

}  // namespace

std::shared_ptr<const eval::Instance> item_instance_of(const eval::Instance& whole, Budget& budget) {
  auto rules = reduce::rules_of_an_item(*whole.rules);
  if (rules.index() != 0) return nullptr;
  auto item =
      std::make_shared<eval::Instance>(eval::Instance{std::get<0>(std::move(rules)), whole.fixed, whole.domains});
  eval::Domain& domain = item->domains.front();
  domain.lengths.erase(domain.lengths.begin());
  // An ending such as `sum(piles) == 0` changes nothing only if an item of 0 has no move.
  if (std::ranges::none_of(whole.rules->endings, reduce::ends_early) || !domain.admits(0)) return item;
  try {
    eval::Interpreter interpreter(item, budget);
    const auto is_stuck = [&](Player turn) { return interpreter.ending({{Value(0)}, turn}).has_value(); };
    return std::ranges::all_of(partisan::sides, is_stuck) ? item : nullptr;
  } catch (const Error& error) {
    if (error.fault != Fault::rules) throw;
    return nullptr;
  }
}

std::vector<eval::Position> items_of(const eval::Position& position) {
  const Value& list = position.state.front();
  std::vector<eval::Position> items;
  for (std::size_t i = 0; i < list.size(); ++i) items.push_back({{list.at(i)}});
  return items;
}

engine::Offer item_sums_offer(const engine::Job& job, EngineKind kind) try {
  const lang::Rules& rules = *job.instance->rules;
  const bool has_values = kind == EngineKind::misere ? rules.is_misere : !rules.no_canonical && rules.no_grundy;
  if (!has_values || job.quantity != Quantity::outcome || job.starts.empty() || !job.store.empty() ||
      job.purpose == engine::Purpose::census) {
    return engine::Refusal{"it gives the outcome of a partisan or misère sum"};
  }
  const std::shared_ptr<const eval::Instance> item = item_instance_of(*job.instance, *job.budget);
  if (!item) return engine::Refusal{"the position is no list of independent items"};
  std::optional<double> seconds = seconds_for_forms(item, job.starts.front(), *job.budget);
  if (kind == EngineKind::misere && misere::may_have_period(*item, *job.budget)) seconds = seconds_for_a_quotient;
  if (!seconds) return engine::Refusal{"an item has too many moves"};
  return engine::Plan{.seconds = seconds, .start = [item, memo = job.memo, budget = job.budget] {
                        return std::make_unique<ItemSumEngine>(item, memo, *budget);
                      }};
} catch (const Error& error) {
  if (error.fault != Fault::rules) throw;
  return engine::Refusal{"an item has no value alone: " + error.message};
}

}  // namespace backsolve::solver
