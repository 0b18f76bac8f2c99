#include "formula/learn/words/generator.hpp"

#include <algorithm>
#include <iterator>

#include "formula/syntax.hpp"

namespace backsolve::formula {
namespace {

constexpr Int largest_constant = 64;
constexpr std::size_t most_bounds = 3;
constexpr std::size_t most_symbols = 4;
constexpr std::size_t most_words = 6000;
constexpr std::size_t most_values = 6'000'000;  // of all the words at all the rows
constexpr int dearest_combined = 2;
constexpr int dearest_plain_half = 5;

// Of the numbers less `origin`.
std::uint64_t hash_of(const auto& numbers, Int origin = 0) {
  std::uint64_t hash = 1;
  for (const auto number : numbers) {
    hash += static_cast<std::uint64_t>(number) - static_cast<std::uint64_t>(origin);
    hash = std::rotl(hash * 0x9e3779b97f4a7c15, 29);
  }
  return hash;
}

std::vector<Int> constants_in(const lang::Rules& rules, const Scope& scope, std::vector<Value> fixed) {
  for (const lang::Slot slot : scope.free) {
    if (slot < fixed.size()) fixed[slot] = Value::empty_list();
  }
  std::vector<Int> numbers = literals_of(rules, lang::Flavour::integer, fixed);
  std::erase_if(numbers, [](Int number) { return number <= 0 || number > largest_constant; });
  return numbers;
}

// Those that a free list may hold, if they are few, and else those that the rules name.
std::vector<Tree> characters_in(const lang::Rules& rules, const Scope& scope) {
  std::vector<Int> codes;
  for (const lang::Slot slot : free_lists(rules, scope)) {
    if (codes.empty()) codes = rules.variables[slot].type.choices;
  }
  if (codes.empty() || codes.size() > most_symbols) codes = literals_of(rules, lang::Flavour::character, {});
  codes.resize(std::min(codes.size(), most_symbols));
  std::vector<Tree> symbols(codes.begin(), codes.end());
  for (Tree& symbol : symbols) symbol.expr.shape.flavour = lang::Flavour::character;
  return symbols;
}

// Whether the rules index a list by the variable, or ask if it equals something that they do index by.
bool is_mark(const lang::Rules& rules, lang::Slot slot) {
  std::set<lang::Slot> indices;
  std::vector<lang::Slot> peers{slot};
  for_each_node(rules, [&](const lang::Expr& node) {
    if (node.operands.size() != 2) return;
    const lang::Expr& left = node.operands[0];
    const lang::Expr& right = node.operands[1];
    if (right.op != lang::Op::variable) return;
    if (node.op == lang::Op::index || node.op == lang::Op::remove) indices.insert(right.slot);
    if ((node.op != lang::Op::equal && node.op != lang::Op::not_equal) || left.op != lang::Op::variable) return;
    if (left.slot == slot || right.slot == slot) peers.push_back(left.slot == slot ? right.slot : left.slot);
  });
  return std::ranges::any_of(peers, [&](lang::Slot peer) { return indices.contains(peer); });
}

}  // namespace

WordGenerator::WordGenerator(const Context& context, const Scope& scope, std::vector<const Start*> rows,
                             Vocabulary vocabulary)
    : budget_(context.budget),
      rows_(std::move(rows)),
      game_{*context.rules, scope, constants_in(*context.rules, scope, rows_[0]->instance->fixed),
            characters_in(*context.rules, scope)},
      vocabulary_(vocabulary),
      memory_(budget_, "the words of a formula"),
      words_{.constants = game_.constants, .held = rows_.size() / 4} {
  for (const lang::Slot slot : scope.free) {
    if (slot == lang::turn_slot) {
      add_scalar({make_variable(game_.rules, slot), 1});
    } else if (game_.rules.variables[slot].shape.depth == 0) {
      add_integer(slot);
    }
  }
  scalars_ = scalars(game_);
  pending_ = source_views(game_);
}

void WordGenerator::add_integer(lang::Slot slot) {
  const Tree variable = make_variable(game_.rules, slot);
  const lang::Bounds& bounds = game_.rules.variables[slot].type.items;
  const bool is_index = bounds.high && !literal_of(*bounds.high);
  const bool is_node = game_.scope.tree && is_index &&
                       literal_of(bounds.low.value_or(lang::make_number(-1))) == game_.scope.tree_form.first_node;
  const bool marks = !game_.scope.tree && slot >= game_.rules.first_state && is_mark(game_.rules, slot);
  add_scalar({variable, 1, !is_node && !marks}, slot < game_.rules.first_state);
  if (marks) game_.marks.push_back(variable);
  if (game_.scope.tree ? is_node : is_index) game_.indices.push_back(variable);
  if (!is_node && !marks && std::ranges::count(length_setters(game_.rules), slot) == 0 &&
      game_.bounds.size() < most_bounds) {
    game_.bounds.push_back(variable);
  }
}

bool WordGenerator::is_full() const {
  return words_.features.size() >= std::min(most_words, most_values / rows_.size());
}

learn::Examples& WordGenerator::words_up_to(int cost) {
  while (cost_ < cost && !is_full()) {
    ++cost_;
    for (const Scalar& scalar : scalars_) {
      if (scalar.cost == cost_) add_scalar(scalar);
    }
    if (cost_ == 2 * dearest_combined && game_.rules.scored) add_extremes();
    if (game_.rules.scored) add_halves();
    for (const OpenView& view : views_) add_words(view);
    for (; derived_from_ < views_.size() && !is_full(); ++derived_from_) {
      std::ranges::move(views_of(views_[derived_from_].view, game_), std::back_inserter(pending_));
    }
    // The cheapest fold costs 1.
    for (View& view : std::exchange(pending_, {})) {
      if (view.cost >= cost_) {
        pending_.push_back(std::move(view));
      } else if (!is_full() && open(view)) {
        add_words(views_.back());
      }
    }
  }
  return words_;
}

// The greater and the lesser of two sizes. A weighted sum cannot make those of its own.
void WordGenerator::add_extremes() {
  const std::size_t count = words_.features.size();
  for (std::size_t right = 0; right < count; ++right) {
    for (std::size_t left = 0; left < right && words_.features[right].combines; ++left) {
      for (const lang::Op op : {lang::Op::max, lang::Op::min}) {
        if (!words_.features[left].combines) break;
        std::vector<Int> column = words_.columns[left];
        for (std::size_t row = 0; row < column.size(); ++row) {
          apply_checked(op, column[row], words_.columns[right][row], column[row]);
        }
        add(std::move(column),
            [&] { return Scalar{call(op, {words_.features[left].expr, words_.features[right].expr}), cost_}; });
      }
    }
  }
}

// Where the players take turns at what a cheap word counts, the first gets the larger half.
void WordGenerator::add_halves() {
  for (std::size_t word = 0, count = words_.features.size(); word < count; ++word) {
    const int cost = words_.features[word].cost;
    if (cost + (cost < dearest_plain_half ? 1 : 2) != cost_ || words_.features[word].expr.op != lang::Op::count)
      continue;
    std::vector<Int> column = words_.columns[word];
    for (Int& number : column) number = (number + 1) / 2;
    add(std::move(column), [&] { return Scalar{(Tree(words_.features[word].expr) + 1) / 2, cost_}; });
  }
}

bool WordGenerator::open(const View& view) {
  if (!admits(view.list)) return false;
  Lists lists;
  for (const Start* row : rows_) {
    if (lists.ends.size() % 64 == 0) budget_.check();
    const std::optional<Value> list = evaluate_exactly(game_.rules, view.list.expr, row->point(), budget_);
    if (!list) return false;
    for (std::size_t index = 0; index < list->size(); ++index) lists.items.push_back(list->at(index).number());
    lists.ends.push_back(lists.items.size());
  }
  if (!seen_views_.insert(hash_of(lists.items) + 3 * hash_of(lists.ends)).second) return false;
  memory_.resize(memory_.bytes() + (lists.items.size() + rows_.size()) * sizeof(Int));
  views_.push_back({view, std::move(lists), item_maps(view, game_)});
  return true;
}

void WordGenerator::add_words(const OpenView& open) {
  for (const ItemMap& map : open.maps) {
    if (!is_full()) add_words(open, map);
  }
}

// Those of the present cost.
void WordGenerator::add_words(const OpenView& open, const ItemMap& map) {
  // Few formulas both rearrange a list and change its items.
  const int cost = open.view.cost + map.cost + (map.cost > 0 && open.view.step != ViewStep::source ? 1 : 0);
  const auto is_due = [&](const Fold& fold) { return fold.of == map.kind && cost + fold.cost == cost_; };
  std::vector<Int> items;
  if (std::ranges::none_of(folds(), is_due) || !map_items(map.value, open.lists, items)) return;
  budget_.check();
  for (const Fold& fold : folds()) {
    if (!is_due(fold) || (!fold.suits_proofs && vocabulary_ == Vocabulary::provable)) continue;
    std::vector<Int> column;
    column.reserve(rows_.size());
    std::size_t begin = 0;
    for (const std::size_t end : open.lists.ends) {
      const std::optional<Int> value = fold.value(std::span(items).subspan(begin, end - begin));
      if (!value) break;
      column.push_back(*value);
      begin = end;
    }
    add(std::move(column), [&]() -> std::optional<Scalar> {
      const auto apply = [&](const Tree& item) { return map.value.applied(item); };
      const Tree list = map.value.expr.op == lang::Op::variable ? open.view.list : mapped(open.view.list, apply);
      const std::optional<Tree> word =
          fold.callee.empty() ? fold.tree(list) : prelude_call(game_.rules, fold.callee, {fold.tree(list)});
      if (!word) return std::nullopt;
      return Scalar{*word, cost_, fold.is_size && cost_ <= dearest_combined};
    });
  }
}

// One operator at a time over all the items. False where some value is undefined, or too large for a fold to be safe.
bool WordGenerator::map_items(const Tree& map, const Lists& lists, std::vector<Int>& values) const {
  const std::vector<lang::Expr>& operands = map.expr.operands;
  if (map.expr.op == lang::Op::number) {
    values.assign(lists.items.size(), map.expr.number);
  } else if (!map.reads_item()) {
    const std::optional<std::vector<Int>> column = column_of(map.expr);
    if (!column) return false;
    for (std::size_t row = 0; row < rows_.size(); ++row) values.resize(lists.ends[row], (*column)[row]);
  } else if (operands.empty()) {
    values = lists.items;
  } else {
    std::vector<Int> right;
    if (!map_items(operands[0], lists, values)) return false;
    if (operands.size() > 1 && !map_items(operands[1], lists, right)) return false;
    right.resize(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!apply_checked(map.expr.op, values[at], right[at], values[at])) return false;
    }
  }
  return std::ranges::all_of(values, [](Int value) { return value == static_cast<std::int32_t>(value); });
}

std::optional<std::vector<Int>> WordGenerator::column_of(const lang::Expr& expr) const {
  std::vector<Int> column;
  for (const Start* row : rows_) {
    const std::optional<Value> value = evaluate_exactly(game_.rules, expr, row->point(), budget_);
    if (!value) return std::nullopt;
    column.push_back(value->number());
  }
  return column;
}

void WordGenerator::add_scalar(const Scalar& scalar, bool is_parameter) {
  add(column_of(scalar.value.expr).value_or(std::vector<Int>{}), [&] { return scalar; }, is_parameter);
}

void WordGenerator::add(std::vector<Int> column, FunctionRef<std::optional<Scalar>()> word, bool is_parameter) {
  const bool varies = std::ranges::adjacent_find(column, std::not_equal_to()) != column.end();
  if (column.size() < rows_.size() || !varies) return;
  const std::uint64_t hash = hash_of(column, column[0]);
  if (seen_words_.contains(hash)) return;
  std::optional<Scalar> made = word();
  if (!made || !admits(made->value)) return;
  seen_words_.insert(hash);
  memory_.resize(memory_.bytes() + column.capacity() * sizeof(Int));
  words_.features.push_back({std::move(made->value.expr), made->is_size, is_parameter, made->cost});
  words_.columns.push_back(std::move(column));
}

}  // namespace backsolve::formula
