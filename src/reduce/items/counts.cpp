#include "reduce/items/counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"
#include "reduce/items/forgetting.hpp"
#include "reduce/items/tally.hpp"

namespace backsolve::reduce {
namespace {

constexpr std::size_t most_counted_moves = 400;
constexpr std::size_t most_paths = 2000;  // through the bodies of all moves

// One way that the marks can stand.
struct MarkCase {
  Expr condition;
  Tally tally;
};

// The statements that are still to run, the next one last.
using Pending = std::vector<const Statement*>;

Pending with_block(Pending pending, const Block& block) {
  for (auto it = block.rbegin(); it != block.rend(); ++it) pending.push_back(&*it);
  return pending;
}

Expr both(Expr left, Expr right) { return make_simple(Op::logical_and, {std::move(left), std::move(right)}); }

bool is_refused(const Block& block) {
  const auto refuses = [](const Statement& it) { return it.action == Action::require && is_number(it.values[0], 0); };
  return std::ranges::any_of(block, refuses);
}

class CountWriter {
 public:
  CountWriter(const Rules& rules, const Unordered& list, const std::vector<Int>& values)
      : old_(rules), list_(list), values_(values), whole_(make_variable(rules, list.list)), draft_(rules) {
    declare();
    reader_.emplace(list, values, marks_.empty() ? std::nullopt : std::optional(marks_[0]));
  }

  PassResult write() && {
    Slots changed(list_.marks.begin(), list_.marks.end());
    changed.insert(list_.list);
    if (!draft_.drop_hints_about(changed)) return {};
    Rules& rules = draft_.rules;
    for (Expr& condition : rules.legal) condition = by_cases(condition);
    if (rules.mover) rules.mover = by_cases(*rules.mover);
    for (lang::Ending& ending : rules.endings) {
      ending.condition = by_cases(ending.condition);
      ending.value = by_cases(ending.value);
    }
    rules.moves.clear();
    for (std::size_t move = 0; move < old_.moves.size(); ++move) add_moves(move);
    add_conditions();
    draft_.remove_unread_parameters();
    Reduction reduction = std::move(draft_).finish(summary());
    reduction.condition = marks_are_valid(old_, list_);
    if (has_origins_) reduction.origins = std::move(origins_);
    return reduction;
  }

 private:
  // A move under construction.
  struct Way {
    Move move;
    Tally tally;
    MoveOrigin origin;
  };

  std::string summary() const {
    std::string text = fmt::format("`{}` is held as the count of each value", old_.variables[list_.list].name);
    for (const Slot mark : list_.marks)
      text += fmt::format(", and `{}` as its item's value", old_.variables[mark].name);
    return text;
  }

  Int code_for_first_mark() const { return std::ssize(values_) + 1; }
  Expr value_at(std::size_t place) const { return make_number(values_[place], whole_.shape.flavour); }

  // The place of an item's value among the values, from 1.
  Expr code_of(const Expr& value) const {
    if (values_.back() - values_.front() < std::ssize(values_)) return make_simple(Op::subtract, value, values_[0] - 1);
    Expr code = make_number(0);
    for (const Int each : values_) code = make_simple(Op::add, {code, make_simple(Op::greater_equal, value, each)});
    return code;
  }

  void declare() {
    const lang::Variable& list = old_.variables[list_.list];
    for (std::size_t place = 0; place < values_.size(); ++place) {
      const auto has_value = [&](const Expr& item) { return make_node(Op::equal, item, value_at(place)); };
      const std::string name =
          fmt::format("{}_{}{}", list.name, values_[place] < 0 ? "minus_" : "", std::abs(values_[place]));
      counts_.push_back(draft_.add_state(name, integer_type(make_number(0), std::nullopt),
                                         make_node(Op::count, make_comprehension(whole_, has_value))));
    }
    draft_.remove(list_.list);
    for (const Slot mark : list_.marks) {
      const Expr index = index_in(old_, list_, mark);
      Expr code = code_of(make_node(Op::index, whole_, index));
      if (!marks_.empty()) {
        const Expr is_first = make_node(Op::equal, index, index_in(old_, list_, list_.marks[0]));
        code = make_node(Op::choose, is_first, make_number(code_for_first_mark()), code);
      }
      const lang::Type type =
          integer_type(make_number(needs_item(mark) ? 1 : 0), make_number(std::ssize(values_) + std::ssize(marks_)));
      marks_.push_back(draft_.add_state(old_.variables[mark].name + "_item", type,
                                        make_node(Op::choose, make_simple(Op::less, index, 0), 0, code)));
      draft_.remove(mark);
    }
  }

  bool needs_item(Slot mark) const {
    const std::optional<Expr>& low = old_.variables[mark].type.items.low;
    return low && low->number > no_index;
  }

  Tally unmarked() const {
    Tally tally;
    for (std::size_t place = 0; place < values_.size(); ++place) {
      tally.bags[list_.list].push_back({value_at(place), counts_[place]});
    }
    return tally;
  }

  std::vector<MarkCase> named_cases() const {
    std::vector<MarkCase> cases{{make_truth(true), unmarked()}};
    for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
      for (const MarkCase& outer : std::exchange(cases, {})) {
        const bool may_share = mark > 0 && outer.tally.names > 0;
        for (Int code = needs_item(list_.marks[mark]) ? 1 : 0; code < code_for_first_mark() + (may_share ? 1 : 0);
             ++code) {
          MarkCase& added =
              cases.emplace_back(both(outer.condition, make_node(Op::equal, marks_[mark], code)), outer.tally);
          ItemName& name = added.tally.indices[list_.marks[mark]] = code == 0 ? no_item : 0;
          if (code == 0 || code == code_for_first_mark()) continue;
          Bag& groups = added.tally.bags[list_.list];
          const auto place = static_cast<std::size_t>(code - 1);
          groups[place].size = make_simple(Op::subtract, groups[place].size, 1);
          groups.push_back({value_at(place), make_number(1), name = added.tally.names++});
        }
      }
    }
    return cases;
  }

  // A lone mark is first left without a name, which takes fewer cases.
  void for_mark_cases(FunctionRef<void(const std::vector<MarkCase>&)> work) const {
    if (marks_.size() != 1) return work(named_cases());
    try {
      MarkCase any{make_truth(true), unmarked()};
      any.tally.indices[list_.marks[0]] = unnamed_mark;
      work({any});
    } catch (const MarkNeedsName&) {
      work(named_cases());
    }
  }

  Expr by_cases(const Expr& expr) {
    if (!reader_->is_affected(expr)) return expr;
    if (std::ranges::none_of(list_.marks, [&](Slot mark) { return reads(expr, mark); })) {
      return reader_->number(expr, unmarked());
    }
    Expr result;
    for_mark_cases([&](const std::vector<MarkCase>& cases) {
      result = reader_->number(expr, cases.back().tally);
      for (auto it = cases.rbegin() + 1; it != cases.rend(); ++it) {
        result = make_simple(Op::choose, {it->condition, reader_->number(expr, it->tally), std::move(result)});
      }
    });
    return result;
  }

  void add_moves(std::size_t index) {
    const Move& old = old_.moves[index];
    const auto known = static_cast<std::ptrdiff_t>(origins_.size());
    for_mark_cases([&](const std::vector<MarkCase>& cases) {
      draft_.rules.moves.erase(draft_.rules.moves.begin() + known, draft_.rules.moves.end());
      origins_.erase(origins_.begin() + known, origins_.end());
      for (const MarkCase& marks : cases) {
        Move move{.name = old.name, .guard = marks.condition, .splits = old.splits, .span = old.span};
        bind_from(0, {std::move(move), marks.tally, {index}});
      }
    });
  }

  // Which indices of the old position a choice for a move's first binder stands for.
  Expr test_for(Slot binder, const Choice& choice) const {
    const Expr index = make_simple(Op::subtract, make_local(argument_slot), list_.offsets.at(binder));
    Expr test = make_truth(true);
    if (choice.value) test = make_node(Op::equal, make_node(Op::index, whole_, index), *choice.value);
    for (const Slot mark : list_.marks) {
      const bool is_marked = choice.tally.indices.at(mark) == choice.tally.indices.at(binder);
      test = both(test, make_node(is_marked ? Op::equal : Op::not_equal, index, index_in(old_, list_, mark)));
    }
    return test;
  }

  void bind_from(std::size_t binder, Way way) {
    const Move& old = old_.moves[way.origin.move];
    if (is_number(*way.move.guard, 0)) return;
    if (binder == old.binders.size()) return complete(std::move(way));
    const Expr& each = old.binders[binder];
    const bool picks = list_.indices.contains(each.binds[0]);
    if (!picks && !reader_->is_bag(each.operands[0])) {
      way.move.binders.push_back(reader_->number(each, way.tally));
      return bind_from(binder + 1, std::move(way));
    }
    has_origins_ &= picks && binder == 0;
    for (Choice& choice : reader_->choices(each, way.tally)) {
      Way next{way.move, choice.tally, way.origin};
      next.move.guard = both(*way.move.guard, make_simple(Op::greater, choice.ways, 0));
      if (picks) next.origin.test = test_for(each.binds[0], choice);
      // The body may change what the value reads.
      if (!picks && next.tally.numbers.at(each.binds[0]).op != Op::number) TallyReader::block(each.operands[0]);
      bind_from(binder + 1, std::move(next));
    }
  }

  void complete(Way way) {
    const Move& old = old_.moves[way.origin.move];
    if (old.by) way.move.by = reader_->number(*old.by, way.tally);
    if (old.guard) way.move.guard = both(*way.move.guard, reader_->number(*old.guard, way.tally));
    if (is_number(*way.move.guard, 0)) return;
    way.move.body = follow(with_block({}, old.body), way.tally, !old.splits);
    if (is_refused(way.move.body)) return;
    if (origins_.size() == most_counted_moves) throw Obstacle{"it takes too many cases to say in counts", old.span};
    draft_.rules.moves.push_back(std::move(way.move));
    origins_.push_back(std::move(way.origin));
  }

  bool changes_tally(const Block& block) const {
    return std::ranges::any_of(assigned_slots(block), [this](Slot slot) { return reader_->lacks(slot); });
  }

  // Where a branch changes the tally, each side gets its own copy of all that follows.
  Block follow(Pending pending, Tally tally, bool arrives) {
    if (++paths_ > most_paths) throw Obstacle{"its moves take too many cases to say in counts", {}};
    Block written;
    while (!pending.empty()) {
      const Statement& statement = *pending.back();
      pending.pop_back();
      if (const std::optional<Statement> branch = as_branch(statement)) {
        pending.push_back(&*branch);
        std::ranges::move(follow(pending, tally, arrives), std::back_inserter(written));
        return written;
      }
      if (!statement.targets.empty()) {
        assign(statement, tally, written);
        continue;
      }
      Statement copy{.action = statement.action, .span = statement.span};
      for (const Expr& value : statement.values) copy.values.push_back(reader_->number(value, tally));
      if (statement.action == Action::branch && copy.values[0].op == Op::number) {
        pending = with_block(pending, copy.values[0].number != 0 ? statement.body : statement.otherwise);
        continue;
      }
      const bool forks =
          statement.action != Action::part && (changes_tally(statement.body) || changes_tally(statement.otherwise));
      if (forks && statement.action != Action::branch) TallyReader::block(statement.values[0].operands[0]);
      const Pending rest = forks ? pending : Pending{};
      const bool ends = statement.action == Action::part || (forks && arrives);
      if (!statement.body.empty() || ends || forks) copy.body = follow(with_block(rest, statement.body), tally, ends);
      if (statement.action == Action::branch)
        copy.otherwise = follow(with_block(rest, statement.otherwise), tally, ends);
      written.push_back(std::move(copy));
      if (forks) return written;
    }
    if (arrives) arrive(tally, written);
    return written;
  }

  // `last = c ? i : last` as an `if`.
  std::optional<Statement> as_branch(const Statement& statement) const {
    if (!is_paired_assignment(statement)) return std::nullopt;
    for (std::size_t at = 0; at < statement.targets.size(); ++at) {
      const Expr &target = statement.targets[at], &value = statement.values[at];
      if (value.op != Op::choose || target.op != Op::variable || !reader_->is_affected(target)) continue;
      Statement branch = make_branch(value.operands[0], {statement}, {statement});
      branch.body[0].values[at] = value.operands[1];
      branch.otherwise[0].values[at] = value.operands[2];
      return branch;
    }
    return std::nullopt;
  }

  // Counts and marks change only on arrival. What reads anything else is kept in a local, as later statements may
  // change that.
  Expr kept(Expr value, Block& written) {
    const auto may_change = [this](Slot slot) { return slot >= old_.first_state && slot < old_.variables.size(); };
    const bool is_stable = !may_fault(value) && std::ranges::none_of(free_slots(value), may_change);
    if (is_stable && (value.operands.empty() || split_offset(value).core->operands.empty())) return value;
    Expr local = draft_.add_local("held", value.shape);
    written.push_back(make_assignment(local, std::move(value)));
    return local;
  }

  Bag kept(Bag groups, Block& written) {
    for (Group& group : groups) {
      group.size = kept(std::move(group.size), written);
      group.value = kept(guarded(group, group.value), written);
    }
    return groups;
  }

  void assign(const Statement& statement, Tally& tally, Block& written) {
    const std::vector<Expr>& targets = statement.targets;
    if (std::ranges::none_of(targets, [&](const Expr& it) { return reader_->is_affected(root_of(it)); })) {
      Statement& copy = written.emplace_back(statement);
      for (Expr& target : copy.targets) target = target_of(target, tally);
      for (Expr& value : copy.values) value = reader_->number(value, tally);
      return;
    }
    if (!is_paired_assignment(statement)) TallyReader::block(targets[0]);
    Tally values;
    for (Slot at = 0; at < targets.size(); ++at) {
      const Expr& value = statement.values[at];
      if (targets[at].op == Op::variable && list_.indices.contains(targets[at].slot)) {
        values.indices[at] = reader_->item(value, tally);
      } else if (targets[at].op == Op::variable && list_.bags.contains(targets[at].slot)) {
        values.bags[at] = kept(reader_->bag(value, tally), written);
      } else {
        values.numbers[at] = kept(reader_->number(value, tally), written);
      }
    }
    for (Slot at = 0; at < targets.size(); ++at) {
      const Expr& target = targets[at];
      if (values.indices.contains(at)) tally.indices[target.slot] = values.indices[at];
      if (values.bags.contains(at)) store(target, std::move(values.bags[at]), tally);
      if (values.numbers.contains(at)) store(target, std::move(values.numbers[at]), tally, written);
    }
  }

  Expr target_of(Expr target, const Tally& tally) {
    if (target.op != Op::index) return target;
    target.operands = {target_of(target.operands[0], tally), reader_->number(target.operands[1], tally)};
    return target;
  }

  void store(const Expr& target, Bag groups, Tally& tally) const {
    if (target.slot == list_.list && !marks_.empty() && tally.has_unnamed_mark()) throw MarkNeedsName{};
    tally.bags[target.slot] = std::move(groups);
  }

  void store(const Expr& target, Expr value, Tally& tally, Block& written) {
    if (!reader_->is_affected(root_of(target))) {
      return written.push_back(make_assignment(target_of(target, tally), std::move(value)));
    }
    const ItemName name = reader_->item(target.operands[1], tally);
    if (name == unnamed_mark) throw MarkNeedsName{};
    if (name == no_item) return written.push_back(make_requirement(make_fault()));
    for (Group& group : tally.bags[list_.list]) {
      if (group.name == name) group.value = value;
    }
  }

  // The end of a move or a part: the items must fit their type, and the counts and marks take their new values.
  void arrive(const Tally& tally, Block& written) const {
    const Bag& groups = tally.bags.at(list_.list);
    for (const Group& group : groups) {
      const Expr is_empty = make_simple(Op::less_equal, group.size, 0);
      const Expr fits = make_simple(Op::logical_or, {is_empty, admits(group.value)});
      if (!is_true(fits)) written.push_back(make_requirement(fits));
    }
    Statement all;
    const auto set = [&](const Expr& variable, Expr value) {
      if (is_variable(value, variable.slot)) return;
      all.targets.push_back(variable);
      all.values.push_back(std::move(value));
    };
    for (std::size_t place = 0; place < values_.size(); ++place) set(counts_[place], count_in(groups, value_at(place)));
    for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
      const ItemName name = tally.indices.at(list_.marks[mark]);
      if (name == unnamed_mark) continue;
      const bool is_shared = mark > 0 && name == tally.indices.at(list_.marks[0]);
      set(marks_[mark], name == no_item ? make_number(0)
                        : is_shared     ? make_number(code_for_first_mark())
                                        : code_of(std::ranges::find(groups, name, &Group::name)->value));
    }
    if (!all.targets.empty()) written.push_back(std::move(all));
  }

  Expr admits(const Expr& value) const {
    if (values_.back() - values_.front() >= std::ssize(values_))
      return make_simple(Op::contains, {value, lang::make_list(values_)});
    return both(make_simple(Op::greater_equal, value, values_.front()),
                make_simple(Op::less_equal, value, values_.back()));
  }

  // The bounds on the length, and that a marked item is among those counted. They come first, as types do. Only the
  // counts that something reads are kept.
  void add_conditions() {
    const lang::Bounds& bounds = old_.variables[list_.list].type.dimensions[0].length;
    const Expr length = reader_->number(make_node(Op::len, whole_), unmarked());
    std::vector<Expr>& legal = draft_.rules.legal;
    const bool is_resized = is_ever_rebuilt(old_, list_.list);
    if (is_resized && bounds.high) legal.insert(legal.begin(), make_node(Op::less_equal, length, *bounds.high));
    const bool has_least = bounds.low && !is_number(*bounds.low, 0);
    if (is_resized && has_least) legal.insert(legal.begin(), make_node(Op::greater_equal, length, *bounds.low));
    Slots counts;
    for (const Expr& count : counts_) counts.insert(count.slot);
    const Slots unread = forget_unread(draft_, counts);
    std::vector<Expr> implied;
    if (!is_resized && has_least && unread.empty()) {
      const bool is_number = bounds.low->op == Op::number;
      if (is_number) implied.push_back(make_node(Op::greater_equal, length, *bounds.low));
    }
    for (std::size_t place = 0; place < values_.size() && !marks_.empty(); ++place) {
      Expr marked = make_number(0);
      for (const Expr& mark : marks_)
        marked = make_simple(Op::add, {marked, make_node(Op::equal, mark, static_cast<Int>(place) + 1)});
      if (!unread.contains(counts_[place].slot))
        implied.push_back(make_node(Op::greater_equal, counts_[place], marked));
    }
    if (marks_.size() > 1) {
      implied.push_back(make_node(Op::logical_or, make_node(Op::greater, marks_[0], 0),
                                  make_node(Op::less, marks_[1], code_for_first_mark())));
    }
    legal.insert(legal.begin(), implied.begin(), implied.end());
  }

  const Rules& old_;
  const Unordered& list_;
  const std::vector<Int>& values_;
  Expr whole_;
  Draft draft_;
  std::vector<Expr> counts_, marks_;
  std::optional<TallyReader> reader_;
  std::vector<MoveOrigin> origins_;
  bool has_origins_ = list_.keeps_arguments;
  std::size_t paths_ = 0;
};

}  // namespace

PassResult count_values(const Rules& rules, const Unordered& list, const std::vector<Int>& values) {
  return attempt([&] { return CountWriter(rules, list, values).write(); });
}

Expr index_in(const Rules& rules, const Unordered& list, Slot mark) {
  return make_simple(Op::subtract, make_variable(rules, mark), list.offsets.at(mark));
}

Expr marks_are_valid(const Rules& rules, const Unordered& list) {
  Expr all = make_truth(true);
  for (const Slot mark : list.marks) {
    const Expr index = index_in(rules, list, mark);
    const Expr indices = make_indices(make_variable(rules, list.list));
    all = both(all, make_node(Op::logical_or, make_simple(Op::equal, index, no_index),
                              make_node(Op::contains, index, indices)));
  }
  return all;
}

}  // namespace backsolve::reduce
