#include "reduce/items/zips.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "reduce/algebra/simplify.hpp"
#include "reduce/analysis/order.hpp"
#include "reduce/draft.hpp"
#include "reduce/items/bag.hpp"
#include "reduce/items/classes.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_columns = 4;

// One list, as a digit of the items of the zipped one.
struct Column {
  Expr list;
  Int low = 0;
  Int base = 0;  // 0 for the leading digit, if it has many values
  Int weight = 1;
  bool is_assumed = false;  // its type admits more than its digit does

  Expr digit_of(const Expr& item) const {
    Expr digit = weight == 1 ? item : make_node(Op::divide, item, weight);
    return make_simple(Op::add, base == 0 ? digit : make_node(Op::modulo, digit, base), low);
  }
  Expr share_of(const Expr& value) const {
    return make_simple(Op::multiply, make_simple(Op::subtract, value, low), weight);
  }
  Expr holds(const Expr& value) const {
    return simplify(make_ordered(make_number(low), value, make_number(low + base - 1)));
  }
};

// The flat lists that one index reads, where there are several and moves change one.
Slots lists_side_by_side(const Rules& rules) {
  std::vector<std::pair<const Expr*, Slots>> by_index;
  for_each_node(rules, [&](const Expr& node) {
    if ((node.op != Op::index && node.op != Op::remove) || node.operands[1].op == Op::number) return;
    const Expr &list = node.operands[0], &index = node.operands[1];
    if (list.op != Op::variable || list.slot >= rules.first_local || list.shape.depth != 1) return;
    auto same = std::ranges::find_if(by_index, [&](const auto& entry) { return *entry.first == index; });
    (same != by_index.end() ? *same : by_index.emplace_back(&index, Slots{})).second.insert(list.slot);
  });
  const Slots assigned = assigned_slots(rules);
  Slots all;
  for (const auto& [index, lists] : by_index) {
    const bool changes = std::ranges::any_of(lists, [&](Slot slot) { return assigned.contains(slot); });
    if (lists.size() > 1 && changes) all.insert(lists.begin(), lists.end());
  }
  return all;
}

// Lowest digit first. Empty unless all but one list have few values in a row. With `may_assume`, a parameter has only
// those that its default or the `contest` block gives it.
std::vector<Column> columns_of(const Rules& rules, const Slots& lists, bool may_assume) {
  std::vector<Column> columns;
  for (const Slot slot : lists) {
    const lang::Type& type = rules.variables[slot].type;
    const bool is_state = slot >= rules.first_state;
    std::vector<Int> values = values_of(type);
    const bool is_assumed = may_assume && values.empty() && !is_state;
    if (is_assumed) {
      const Interval range = starting_items(rules, slot);
      values = values_of(integer_type(make_number(range.low), make_number(range.high)));
    }
    const std::optional<Expr>& low = type.items.low;
    if (!values.empty() && values.back() - values.front() < std::ssize(values)) {
      columns.push_back({make_variable(rules, slot), values.front(), std::ssize(values), 1, is_assumed});
    } else if (!is_state || (type.choices.empty() && !type.items.high && (!low || low->op == Op::number))) {
      columns.push_back({make_variable(rules, slot), low && low->op == Op::number ? low->number : 0});
    } else {
      return {};
    }
  }
  std::ranges::stable_partition(columns, [](const Column& column) { return column.base > 0; });
  for (std::size_t at = 1; at < columns.size(); ++at)
    columns[at].weight = columns[at - 1].weight * columns[at - 1].base;
  return columns.back().weight > 0 ? columns : std::vector<Column>{};
}

class ZipWriter {
 public:
  ZipWriter(const Rules& rules, std::vector<Column> columns)
      : old_(rules), columns_(std::move(columns)), draft_(rules) {
    declare();
  }

  std::optional<Reduction> write() && {
    Slots changed;
    std::vector<std::string> names;
    for (const Column& column : columns_) {
      names.push_back(quoted_name(old_, column.list.slot));
      if (column.list.slot < old_.first_state) continue;
      changed.insert(column.list.slot);
      draft_.remove(column.list.slot);
    }
    if (!draft_.drop_hints_about(changed)) return std::nullopt;
    for (Move& move : draft_.rules.moves) {
      if (!rewrite(move.body, move)) return std::nullopt;
    }
    edit_each_rule(draft_.rules, [&](Expr& expr) {
      for (const Column& column : columns_) {
        const auto digit = [&](const Expr& item) { return column.digit_of(item); };
        expr = substitute(std::move(expr), column.list.slot, make_comprehension(zipped_, digit));
      }
      expr = simplify(std::move(expr));
    });
    draft_.remove_unread_parameters();
    Reduction reduction = std::move(draft_).finish(join(names, " and ") + " are held as one list");
    reduction.condition = condition();
    reduction.origins = same_moves_over_ranges(old_);
    return reduction;
  }

 private:
  const lang::Dimension* dimension_of(const Column& column) const {
    const std::vector<lang::Dimension>& dimensions = old_.variables[column.list.slot].type.dimensions;
    return dimensions.empty() ? nullptr : dimensions.data();
  }

  void declare() {
    const Column& top = columns_.back();
    const lang::Variable& leading = old_.variables[top.list.slot];
    lang::Type type{.dimensions = {lang::Dimension{}}, .span = leading.type.span};
    if (top.base > 0) type.items.high = make_number(top.weight * top.base - 1);
    if (top.base > 0 || (leading.type.items.low && leading.type.items.low->op == Op::number)) {
      type.items.low = make_number(0);
    }
    for (const Column& column : columns_) {
      const lang::Dimension* const own = dimension_of(column);
      if (own != nullptr && own->exact && !reads_column(*own->length.low)) type.dimensions[0] = *own;
    }
    const auto item_at = [&](const Expr& place) {
      Expr item = make_number(0);
      for (const Column& column : columns_) {
        item = make_simple(Op::add, {item, column.share_of(make_node(Op::index, column.list, place))});
      }
      return item;
    };
    zipped_ = draft_.add_state(leading.name + "_zipped", std::move(type),
                               make_comprehension(make_indices(top.list), item_at));
  }

  Expr condition() const {
    std::vector<Expr> conditions;
    const lang::Dimension* const top = dimension_of(columns_.back());
    for (const Column& column : columns_) {
      const lang::Dimension* const own = dimension_of(column);
      const bool are_typed = own != nullptr && top != nullptr && own->exact && top->exact;
      if (!are_typed || *own->length.low != *top->length.low) {
        conditions.push_back(
            make_simple(Op::equal, {make_node(Op::len, column.list), make_node(Op::len, columns_.back().list)}));
      }
      const auto fits = [&](const Expr& item) { return column.holds(item); };
      if (column.is_assumed) conditions.push_back(make_node(Op::all, make_comprehension(column.list, fits)));
    }
    return conjoin(conditions);
  }

  bool reads_column(const Expr& expr) const {
    return std::ranges::any_of(columns_, [&](const Column& column) { return reads(expr, column.list.slot); });
  }

  const Column* column_of(const Expr& target) const {
    const auto found = std::ranges::find(columns_, root_of(target), &Column::list);
    return found != columns_.end() ? &*found : nullptr;
  }

  // How many statements from the first on do nothing but remove one place from every list; 0 if they do not.
  std::size_t removals_at(std::span<const Statement> statements) const {
    Slots shortened;
    const Expr& first = statements[0].values[0];
    for (std::size_t count = 0; first.op == Op::remove && count < statements.size();) {
      const Statement& statement = statements[count++];
      if (!is_paired_assignment(statement)) break;
      for (std::size_t at = 0; at < statement.targets.size(); ++at) {
        const Expr& list = statement.targets[at];
        const lang::Dimension* const own = column_of(list) != nullptr ? dimension_of(*column_of(list)) : nullptr;
        if (own == nullptr || !admits_any_length(*own) || list.op != Op::variable || reads_column(first.operands[1]) ||
            statement.values[at] != make_node(Op::remove, list, first.operands[1]) ||
            !shortened.insert(list.slot).second) {
          return 0;
        }
      }
      if (shortened.size() == columns_.size()) return count;
    }
    return 0;
  }

  // A digit cannot hold what is outside its type, so that must rule the move out whatever follows.
  bool is_final(const Column& column, const Move& move) const {
    return changes_to(move.body, column.list.slot).size() == 1 && !has_action(move.body, Action::loop) &&
           !has_action(move.body, Action::part);
  }

  bool store(const Expr& target, const Expr& value, const Move& move, Block& written) const {
    const Column* const column = column_of(target);
    if (column == nullptr) {
      written.push_back(make_assignment(target, value));
      return true;
    }
    if (target.op != Op::index) return false;
    const Expr fits = column->base > 0 ? column->holds(value) : make_truth(true);
    if (!is_true(fits) && !is_final(*column, move)) return false;
    if (!is_true(fits)) written.push_back(make_requirement(fits));
    const Expr item = make_node(Op::index, zipped_, target.operands[1]);
    Expr next = column->share_of(value);
    if (column->weight > 1) next = make_node(Op::add, next, make_node(Op::modulo, item, column->weight));
    if (const Int above = column->weight * column->base; column != &columns_.back()) {
      next = make_node(Op::add, make_node(Op::multiply, make_node(Op::divide, item, above), above), next);
    }
    written.push_back(make_assignment(item, std::move(next)));
    return true;
  }

  bool rewrite(Block& block, const Move& move) {
    Block written;
    for (std::size_t at = 0; at < block.size(); ++at) {
      Statement statement = block[at];
      const auto is_column = [this](const Expr& target) { return column_of(target) != nullptr; };
      if (std::ranges::none_of(statement.targets, is_column)) {
        if (!rewrite(statement.body, move) || !rewrite(statement.otherwise, move)) return false;
        written.push_back(std::move(statement));
      } else if (const std::size_t count = removals_at(std::span(block).subspan(at))) {
        written.push_back(make_assignment(zipped_, make_node(Op::remove, zipped_, statement.values[0].operands[1])));
        at += count - 1;
      } else {
        if (!is_paired_assignment(statement)) return false;
        for (Expr& value : statement.values) {
          if (statement.values.size() == 1) break;
          const Expr held = draft_.add_local("held", value.shape);
          written.push_back(make_assignment(held, std::exchange(value, held)));
        }
        for (std::size_t place = 0; place < statement.values.size(); ++place) {
          if (!store(statement.targets[place], statement.values[place], move, written)) return false;
        }
      }
    }
    block = std::move(written);
    return true;
  }

  const Rules& old_;
  std::vector<Column> columns_;
  Draft draft_;
  Expr zipped_;
};

// How many counts the last state variable comes to, by way of its classes; 0 if it does not.
std::size_t counts_for_last(const Rules& rules) {
  const PassResult classes = classes_pass(rules);
  Rules small =
      simplified_rules(std::holds_alternative<Reduction>(classes) ? *std::get<Reduction>(classes).rules : rules);
  const Slot list = small.first_local - 1;
  const std::size_t values = values_of(small.variables[list].type).size();
  return values > 0 && !is_blocked(show_unordered(small, list)) ? values : 0;
}

}  // namespace

PassResult zip_pass(const Rules& old) {
  const Slots lists = lists_side_by_side(old);
  if (lists.empty() || lists.size() > most_columns) return {};
  Rules rules = simplified_rules(old);
  for (const bool may_assume : {false, true}) {
    const std::vector<Column> columns = columns_of(rules, lists, may_assume);
    std::optional<Reduction> reduction = columns.empty() ? std::nullopt : ZipWriter(rules, columns).write();
    const std::size_t counts = reduction ? counts_for_last(*reduction->rules) : 0;
    if (counts == 0) continue;
    reduction->saves_work = make_node(Op::greater_equal, make_node(Op::len, columns[0].list), counts);
    return std::move(*reduction);
  }
  return {};
}

}  // namespace backsolve::reduce
