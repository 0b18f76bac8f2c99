#include "engines/search/sums/local_moves.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "engines/search/boards/model_reading.hpp"
#include "ir/algebra.hpp"

namespace backsolve::search {
namespace {

using ir::Term;

constexpr std::size_t most_local_moves = 8192;
constexpr std::size_t most_cases_tried = 60'000;
constexpr Int most_values_of_a_binder = 256;

struct NotLocal {};

std::vector<Int> few_values_of(const ir::Terms& terms, Term variable) {
  const ir::Variable& declared = terms.variables()[terms.variable_index(variable)];
  const bool is_wide = Wide{declared.range.high} - declared.range.low >= most_values_of_a_binder;
  if (is_wide && declared.choices.empty()) throw NotLocal{};
  return values_of(declared);
}

// Tries every value of each variable that a transition reads, until its guard and its effect are constants.
class CaseSplitter {
 public:
  CaseSplitter(const ir::Model& model, LocalMoves& found, Budget& budget)
      : model_(model), terms_(model.terms), found_(found), budget_(budget), fixed_(model.cells.size()) {}

  void add(const ir::Transition& transition) {
    if (transition.splits) throw NotLocal{};
    Term is_inside = ir::one;
    for (const ir::Binder& binder : transition.binders) {
      is_inside = terms_.both(is_inside, terms_.both(terms_.less_equal(binder.low, binder.variable),
                                                     terms_.less_equal(binder.variable, binder.high)));
    }
    const Term fails = terms_.either(transition.faults.error, transition.faults.overflow);
    const Case whole{terms_.both(is_inside, transition.guard), terms_.both(is_inside, fails), transition.next};
    for (const Player player : {Player::first, Player::second}) {
      player_ = player;
      split(whole, model_.turn, {static_cast<Int>(player)});
    }
  }

 private:
  struct Case {
    Term is_offered;
    Term fails;
    std::vector<Term> next;
  };

  void split(const Case& whole, Term variable, const std::vector<Int>& values) {
    const std::size_t index = terms_.variable_index(variable);
    for (const Int value : values) {
      if (++tried_ > most_cases_tried) throw NotLocal{};
      if (tried_ % 16 == 0) budget_.check();
      ir::Substitution fix(terms_);
      fix.set(variable, terms_.constant(value));
      Case part{fix(whole.is_offered), fix(whole.fails), {}};
      if (part.is_offered == ir::zero && part.fails == ir::zero) continue;
      for (const Term cell : whole.next) part.next.push_back(fix(cell));
      if (index < fixed_.size()) fixed_[index] = value;
      settle(part);
    }
    if (index < fixed_.size()) fixed_[index].reset();
  }

  // Binders come after the cells among the variables, and are fixed first, since they say which cells are read.
  void settle(const Case& open) {
    std::vector<Term> roots{open.is_offered, open.fails};
    for (std::size_t cell = 0; cell < fixed_.size(); ++cell) {
      if (open.next[cell] != model_.cells[cell].term) roots.push_back(open.next[cell]);
    }
    std::vector<Term> read = ir::variables_in(terms_, roots);
    for (std::size_t cell = 0; read.empty() && cell < fixed_.size(); ++cell) {
      if (!fixed_[cell] && open.next[cell] != model_.cells[cell].term) read.push_back(model_.cells[cell].term);
    }
    if (read.empty()) return record(open);
    const std::vector<Term> in_guard = ir::variables_in(terms_, {&open.is_offered, 1});
    const Term variable = read.back() > model_.turn || in_guard.empty() ? read.back() : in_guard.back();
    split(open, variable, few_values_of(terms_, variable));
  }

  void record(const Case& settled) {
    if (settled.fails != ir::zero || found_.moves.size() == most_local_moves) throw NotLocal{};
    std::vector<Int> before(fixed_.size()), after(fixed_.size());
    LocalMove move{.player = player_};
    for (std::size_t cell = 0; cell < fixed_.size(); ++cell) {
      before[cell] = fixed_[cell].value_or(found_.values[cell][0]);
      after[cell] = fixed_[cell] ? terms_.constant_of(settled.next[cell]).value() : before[cell];
      if (!std::ranges::binary_search(found_.values[cell], after[cell])) throw NotLocal{};
      for (std::size_t value = 0; fixed_[cell] && value < found_.values[cell].size(); ++value) {
        move.read_cells.add(found_.firsts[cell] + value);
        if (after[cell] != before[cell]) move.changed_cells.add(found_.firsts[cell] + value);
      }
    }
    if (move.changed_cells.is_empty()) throw NotLocal{};
    move.needs = found_.contents_at(before) & move.read_cells;
    move.leaves = found_.contents_at(after) & move.changed_cells;
    found_.moves.push_back(move);
  }

  const ir::Model& model_;
  ir::Terms terms_;
  LocalMoves& found_;
  Budget& budget_;
  std::vector<std::optional<Int>> fixed_;  // by cell
  Player player_ = Player::first;
  std::size_t tried_ = 0;
};

}  // namespace

std::optional<LocalMoves> LocalMoves::of(const ir::Model& model, Budget& budget) try {
  const auto is_plain = [&](const ir::Ending& ending) {
    return ending.faults.none() && (ending.condition == model.stuck || ending.condition == ir::zero);
  };
  if (!std::ranges::all_of(model.endings, is_plain)) return std::nullopt;
  LocalMoves found;
  std::size_t contents = 0;
  for (const ir::Cell& cell : model.cells) {
    found.firsts.push_back(contents);
    contents += found.values.emplace_back(few_values_of(model.terms, cell.term)).size();
    if (contents > 64 * Contents::words) return std::nullopt;
  }
  CaseSplitter splitter(model, found, budget);
  for (const ir::Transition& transition : model.transitions) splitter.add(transition);
  return found;
} catch (const NotLocal&) {
  return std::nullopt;
}

// Each pass moves what it has found to the front.
std::vector<Region> regions_of(const Contents& board, MoveList moves) {
  const auto gather = [](auto from, auto end, const auto& joins) {
    for (auto last = end; std::exchange(last, from) != from;) {
      for (auto move = from; move != end; ++move) {
        if (joins(**move)) std::iter_swap(from++, move);
      }
    }
    return from;
  };
  Contents possible = board;
  const auto live_end = gather(moves.begin(), moves.end(), [&](const LocalMove& move) {
    if (!possible.includes(move.needs)) return false;
    possible = possible | move.leaves;
    return true;
  });
  std::vector<Region> regions;
  for (auto begin = moves.begin(); begin != live_end;) {
    Contents read = (*begin)->read_cells;
    Contents changed = (*begin)->changed_cells;
    const auto end = gather(begin + 1, live_end, [&](const LocalMove& move) {
      if (((move.read_cells & changed) | (move.changed_cells & read)).is_empty()) return false;
      read = read | move.read_cells;
      changed = changed | move.changed_cells;
      return true;
    });
    regions.push_back({board & read, {std::exchange(begin, end), end}});
  }
  return regions;
}

Contents LocalMoves::contents_at(std::span<const Int> cells) const {
  Contents contents;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    contents.add(firsts[cell] +
                 static_cast<std::size_t>(std::ranges::lower_bound(values[cell], cells[cell]) - values[cell].begin()));
  }
  return contents;
}

}  // namespace backsolve::search
