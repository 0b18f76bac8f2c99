#include "reduce/sums/items.hpp"

#include <algorithm>
#include <utility>

#include "reduce/algebra/effects.hpp"
#include "reduce/algebra/simplify.hpp"

namespace backsolve::reduce {
namespace {

// Thrown where the items may depend on each other.
struct Coupled {
  lang::Span span;
};

Expr number(Int value, lang::Span span) { return {.number = value, .span = span}; }
Expr variable(Slot slot, lang::Span span, lang::Shape shape = {}) {
  return {.op = Op::variable, .shape = shape, .slot = slot, .span = span};
}

Statement assignment(Slot slot, const Expr& value) {
  return {.targets = {variable(slot, value.span, value.shape)}, .values = {value}, .span = value.span};
}

// Whether a condition holds only where every item of a list of natural numbers is 0.
bool says_all_zero(const Expr& written, Slot list) {
  const Expr& condition = without_def(written);
  const auto is_total = [list](const Expr& expr) {
    const bool adds_up = expr.op == Op::sum || expr.op == Op::list_max || expr.op == Op::count;
    return (adds_up || expr.op == Op::any) && is_variable(expr.operands[0], list);
  };
  if (condition.op == Op::logical_not) return is_total(without_def(condition.operands[0]));
  if (condition.op == Op::equal || condition.op == Op::less_equal) {
    const Expr& subject = without_def(condition.operands[0]);
    const bool is_length = subject.op == Op::len && is_variable(subject.operands[0], list);
    return (is_total(subject) || is_length) && is_number(condition.operands[1], 0);
  }
  if (condition.op != Op::all || condition.operands[0].op != Op::comprehension) return false;
  const std::vector<Expr>& clauses = condition.operands[0].operands;
  return clauses.size() == 2 && is_variable(clauses[0].operands[0], list) && clauses[1].op == Op::equal &&
         is_variable(clauses[1].operands[0], clauses[0].binds[0]) && is_number(clauses[1].operands[1], 0);
}

// What its type says of a list's length, with `len` of another list followed up.
Expr length_by_type(const Rules& rules, Slot list) {
  const lang::Dimension& dimension = rules.variables[list].type.dimensions.front();
  if (!dimension.exact) return make_node(Op::len, make_variable(rules, list));
  const Expr& length = without_def(*dimension.length.low);
  const bool follows = length.op == Op::len && length.operands[0].op == Op::variable &&
                       length.operands[0].slot >= rules.first_parameter && length.operands[0].slot < list;
  return follows ? length_by_type(rules, length.operands[0].slot) : length;
}

// Rewrites one move of the list as a move of the item that it picks. With `columns`, every state variable is such a
// list, and so are the parameters that it adds there.
class ItemMove {
 public:
  ItemMove(const Rules& whole, Rules& item, Slots* columns = nullptr)
      : whole_(whole), rules_(item), list_(whole.first_state), columns_(columns) {
    const lang::Dimension& dimension = whole.variables[list_].type.dimensions.front();
    if (dimension.exact) exact_length_ = &*dimension.length.low;
    is_length_free_ = admits_any_length(dimension) && whole.first_local == list_ + 1;
  }

  const Slots& parameters_read_whole() const { return read_whole_; }

  bool picks_an_item(const Move& move) const {
    return std::ranges::any_of(move.binders,
                               [this](const Expr& each) { return is_every_index(without_def(each.operands[0])); });
  }

  void rewrite(Move& move) {
    const auto picks = std::find_if(move.binders.begin(), move.binders.end(),
                                    [this](const Expr& each) { return is_every_index(without_def(each.operands[0])); });
    if (picks == move.binders.end() || move.splits) throw Coupled{move.span};
    indices_ = {picks->binds.front()};
    move.binders.erase(picks);
    edit_head(move, 0, [this](Expr& expr) { rewrite(expr); });
    rewrite(move.body, false);
    if (!stays_) return;
    move.body.insert(move.body.begin(), assignment(*stays_, number(1, move.span)));
    const Statement rest{.action = Action::part, .span = move.span};
    move.body.push_back(
        {.action = Action::branch, .values = {variable(*stays_, move.span)}, .body = {rest}, .span = move.span});
    move.splits = rules_.has_parts = true;
  }

 private:
  bool is_list(const Expr& expr) const {
    return expr.op == Op::variable && expr.slot >= list_ && expr.slot < whole_.first_local;
  }

  bool may_be_column(const Expr& expr) const {
    return columns_ != nullptr && expr.op == Op::variable && expr.slot >= whole_.first_parameter && expr.slot < list_;
  }

  bool is_index(const Expr& expr) const {
    return expr.op == Op::variable && std::find(indices_.begin(), indices_.end(), expr.slot) != indices_.end();
  }

  bool is_length(const Expr& written) const {
    const Expr& expr = without_def(written);
    if (expr.op == Op::len && may_be_column(expr.operands[0])) {
      return length_by_type(whole_, expr.operands[0].slot) == length_by_type(whole_, list_);
    }
    if (expr.op == Op::len) return is_list(expr.operands[0]);
    return exact_length_ != nullptr &&
           (expr.op == Op::number ? is_number(*exact_length_, expr.number)
                                  : expr.op == Op::variable && is_variable(*exact_length_, expr.slot));
  }

  bool is_every_index(const Expr& source) const {
    if (!is_range(source) || !is_number(source.operands[0], 0)) return false;
    const Expr& end = source.operands[1];
    if (source.op == Op::range_below) return is_length(end);
    return end.op == Op::subtract && is_length(end.operands[0]) && is_number(end.operands[1], 1);
  }

  // Once the item has been taken out, the index names another.
  void rewrite(Expr& expr) {
    if (expr.op == Op::index && is_index(expr.operands[1]) && !is_taken_out_ &&
        (is_list(expr.operands[0]) || may_be_column(expr.operands[0]))) {
      expr = {.op = Op::variable, .shape = expr.shape, .slot = expr.operands[0].slot, .span = expr.span};
      if (columns_ != nullptr) columns_->insert(expr.slot);
      return;
    }
    if (may_be_column(expr)) read_whole_.insert(expr.slot);
    if (is_list(expr) || is_index(expr)) throw Coupled{expr.span};
    if (expr.op == Op::let) return rewrite_call(expr);
    for (Expr& operand : expr.operands) rewrite(operand);
  }

  void rewrite_call(Expr& let) {
    std::vector<Slot> inner = indices_;
    for (std::size_t i = 0; i < let.binds.size(); ++i) {
      if (is_index(let.operands[i])) {
        inner.push_back(let.binds[i]);
        let.operands[i] = number(0, let.span);
      }
      rewrite(let.operands[i]);
    }
    std::swap(inner, indices_);
    rewrite(let.operands.back());
    std::swap(inner, indices_);
  }

  void rewrite(Block& block, bool in_loop) {
    Block rewritten;
    for (Statement& statement : block) {
      if (statement.targets.size() == 1 && is_list(statement.targets[0])) {
        resize(statement, in_loop, rewritten);
        continue;
      }
      for (Expr& expr : statement.targets) rewrite(expr);
      for (Expr& expr : statement.values) rewrite(expr);
      const bool before = is_taken_out_;
      rewrite(statement.body, in_loop || statement.action == Action::loop);
      const bool after_body = std::exchange(is_taken_out_, before);
      rewrite(statement.otherwise, in_loop);
      is_taken_out_ = is_taken_out_ || after_body;
      rewritten.push_back(std::move(statement));
    }
    block = std::move(rewritten);
  }

  // Removes the first piece that passes the test, if there is one.
  template <typename Test>
  static bool take(std::vector<Expr>& pieces, const Test& test) {
    const auto piece = std::find_if(pieces.begin(), pieces.end(), test);
    if (piece == pieces.end()) return false;
    pieces.erase(piece);
    return true;
  }

  bool take_other_items(std::vector<Expr>& pieces) const {
    const auto of_list = [this](const Expr& piece, Op op, std::size_t operands) {
      return piece.op == op && piece.operands.size() == operands && is_list(piece.operands[0]);
    };
    const auto is_rest = [&](const Expr& piece) {
      return of_list(piece, Op::remove, 2) && is_index(piece.operands[1]);
    };
    const auto is_before = [&](const Expr& piece) {
      return of_list(piece, Op::slice, 3) && is_number(piece.operands[1], 0) && is_index(piece.operands[2]);
    };
    const auto is_after = [&](const Expr& piece) {
      if (!of_list(piece, Op::slice, 2) || piece.operands[1].op != Op::add) return false;
      return is_index(piece.operands[1].operands[0]) && is_number(piece.operands[1].operands[1], 1);
    };
    return take(pieces, is_rest) || (take(pieces, is_before) && take(pieces, is_after));
  }

  // An assignment to the whole list must keep every other item. Each item that it adds becomes a part.
  void resize(const Statement& statement, bool in_loop, Block& block) {
    const lang::Span span = statement.span;
    const bool appends = statement.action == Action::update && statement.op == Op::join;
    if (!is_length_free_ || (!appends && statement.action != Action::assign)) throw Coupled{span};
    std::vector<Expr> pieces;
    for (const Expr* piece : joined_pieces(statement.values[0])) pieces.push_back(*piece);
    const bool keeps_item = appends || is_list(pieces.front());
    if (keeps_item && !appends) pieces.erase(pieces.begin());
    if (!keeps_item && (in_loop || is_taken_out_ || !take_other_items(pieces))) throw Coupled{span};
    if (!stays_) stays_ = add_local(rules_, "_").slot;
    for (Expr& piece : pieces) {
      rewrite(piece);
      const lang::Shape shape = rules_.variables[list_].shape;
      const Slot added = add_local(rules_, "_", shape).slot;
      const Expr each{.op = Op::each, .shape = piece.shape, .operands = {piece}, .binds = {added}, .span = span};
      const Statement part{
          .action = Action::part, .body = {assignment(list_, variable(added, span, shape))}, .span = span};
      block.push_back({.action = Action::loop, .values = {each}, .body = {part}, .span = span});
    }
    if (!keeps_item) block.push_back(assignment(*stays_, number(0, span)));
    is_taken_out_ = is_taken_out_ || !keeps_item;
  }

  const Rules& whole_;
  Rules& rules_;
  Slot list_;
  Slots* columns_;
  Slots read_whole_;
  const Expr* exact_length_ = nullptr;
  bool is_length_free_ = false;
  std::vector<Slot> indices_;  // the binder, and the arguments of defs that it is passed to
  std::optional<Slot> stays_;  // in a move that resizes the list: a local that says whether the item is still in it
  bool is_taken_out_ = false;  // it may not be, by here
};

// A binder `i in 1..n` becomes `i in 0..<n`, and each use of it `i + 1`.
void count_from_zero(Move& move) {
  for (Expr& each : move.binders) {
    Expr& range = each.operands[0];
    if (range.op != Op::range || !is_number(range.operands[0], 1)) continue;
    range = make_node(Op::range_below, 0, range.operands[1]);
    const Slot slot = each.binds[0];
    const auto shift = [slot](Expr& expr) {
      expr = simplify(substitute(without_defs(std::move(expr)), slot, make_node(Op::add, make_local(slot), 1)));
    };
    edit_head(move, 0, shift);
    edit_each_expr(move.body, shift);
  }
}

// Puts an item in place of each of these lists, and leaves out what only the whole game has.
void narrow_to_items(Rules& rules, const Slots& lists) {
  for (const Slot list : lists) {
    lang::Variable& item = rules.variables[list];
    --item.shape.depth;
    item.type.dimensions.erase(item.type.dimensions.begin());
    item.type.structure = lang::Structure::plain;
    item.initial.reset();
  }
  rules.endings = {*std::ranges::find(rules.endings, Op::stuck, [](const auto& it) { return it.condition.op; })};
  rules.symmetries.clear();
  rules.measure.reset();
  rules.show.reset();
  rules.contest.reset();
}

}  // namespace

ItemRules item_rules(const Rules& rules) {
  if (rules.no_grundy) return Obstacle{"the game has no Grundy values: " + rules.no_grundy->reason};
  if (rules.first_local != rules.first_state + 1 || rules.variables[rules.first_state].shape.depth != 1) {
    return Obstacle{"the position is neither one heap nor one list of heaps"};
  }
  return rules_of_an_item(rules);
}

ItemRules rules_of_an_item(const Rules& rules) try {
  const Slot list = rules.first_state;
  if (rules.first_local != list + 1 || rules.variables[list].shape.depth == 0) {
    return Obstacle{"the position is not one list"};
  }
  if (!rules.legal.empty()) throw Coupled{rules.legal.front().span};
  auto item = std::make_shared<Rules>(rules);
  const lang::Variable& heap = rules.variables[list];
  const bool is_natural = heap.shape.depth == 1 && admits_none_below(heap.type.items, 0);
  for (const lang::Ending& ending : rules.endings) {
    if (ends_early(ending) && !(is_natural && says_all_zero(ending.condition, list))) throw Coupled{ending.span};
  }
  narrow_to_items(*item, {list});
  for (Move& move : item->moves) ItemMove(rules, *item).rewrite(move);
  return item;
} catch (const Coupled& coupled) {
  return Obstacle{"may tie the heaps to each other", coupled.span};
}

std::optional<RecordRules> record_rules(const Rules& rules) try {
  Slots columns, parameters, read_whole;
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) columns.insert(slot);
  const auto is_flat = [&](Slot slot) { return rules.variables[slot].shape.depth == 0; };
  if (rules.no_grundy || rules.moves.empty() || !rules.legal.empty() || columns.empty() ||
      std::ranges::any_of(columns, is_flat) || std::ranges::any_of(rules.endings, ends_early)) {
    return std::nullopt;
  }
  auto record = std::make_shared<Rules>(rules);
  narrow_to_items(*record, columns);
  for (Move& move : record->moves) {
    ItemMove rewriter(rules, *record, &columns);
    if (!rewriter.picks_an_item(move)) count_from_zero(move);
    rewriter.rewrite(move);
    read_whole.insert(rewriter.parameters_read_whole().begin(), rewriter.parameters_read_whole().end());
  }
  parameters.insert(columns.begin(), columns.lower_bound(rules.first_state));
  // Where the list changes its length, its items part company with a parameter's.
  if (record->has_parts && !parameters.empty()) return std::nullopt;
  narrow_to_items(*record, parameters);
  const auto note = [&](const Expr& expr) { read_whole.merge(free_slots(expr)); };
  for (Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    edit_each_bound(record->variables[slot].type, note);
    if (record->variables[slot].initial) note(*record->variables[slot].initial);
  }
  if (std::ranges::any_of(parameters, [&](Slot slot) { return read_whole.contains(slot); })) return std::nullopt;
  const auto is_as_long = [&](Slot slot) {
    return length_by_type(rules, slot) == length_by_type(rules, rules.first_state);
  };
  return RecordRules{std::move(record), {columns.begin(), columns.end()}, std::ranges::all_of(columns, is_as_long)};
} catch (const Coupled&) {
  return std::nullopt;
}

bool plays_out_one_variable(const Rules& rules) {
  return !rules.moves.empty() && rules.first_local == rules.first_state + 1 && rules.legal.empty() &&
         std::ranges::none_of(rules.endings, ends_early);
}

}  // namespace backsolve::reduce
