#include "formula/learn/lists/rivals.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formula/learn/check/start_labeller.hpp"
#include "formula/learn/words/words.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;

constexpr int dearest_rival_fold = 2;
constexpr std::size_t most_originals = 300;
constexpr int edited_starts = 3000;
constexpr Int most_edits = 3;
constexpr Int most_copies = 3;
constexpr std::size_t longest_repeated_whole = 4;
constexpr Int largest_edited = 16;
constexpr std::size_t starts_for_a_rival = 4;
constexpr Slice::Checks effort_for_an_edited_start{40};
constexpr Slice::Checks effort_for_edited_starts{5000};
constexpr Slice::Checks effort_for_a_contrast{1000};

std::vector<Expr> changed_at_top(const Expr& expr) {
  std::vector<Expr> changed;
  const auto add_with = [&](std::initializer_list<Op> ops) {
    for (const Op op : ops) {
      if (op != expr.op) changed.push_back(make_operation(op, expr.operands));
    }
  };
  if (expr.op == Op::number && expr.shape.flavour == lang::Flavour::integer) {
    changed = {lang::make_number(expr.number - 1), lang::make_number(expr.number + 1)};
  } else if (expr.op == Op::count || expr.op == Op::any) {
    add_with({Op::count, Op::any});
  } else if (is_comparison(expr.op)) {
    add_with({Op::equal, Op::not_equal, Op::less, Op::less_equal, Op::greater, Op::greater_equal});
  } else if (family_of(expr.op) == lang::Family::aggregate && expr.op != Op::len && expr.operands[0].shape.depth == 1) {
    for (const Fold& fold : folds()) {
      if (fold.of != ItemKind::number || fold.cost > dearest_rival_fold) continue;
      if (Tree other = fold.tree(expr.operands[0]); other.expr != expr) changed.push_back(std::move(other.expr));
    }
  }
  return changed;
}

// What a list is made of stays as it is.
std::vector<Expr> rivals_of(const Expr& expr) {
  std::vector<Expr> rivals = changed_at_top(expr);
  for (std::size_t at = 0; at < expr.operands.size() && expr.binds.empty(); ++at) {
    if (expr.operands[at].shape.depth > 0) continue;
    for (Expr& operand : rivals_of(expr.operands[at])) rivals.emplace_back(expr).operands[at] = std::move(operand);
  }
  return rivals;
}

class Contraster {
 public:
  Contraster(const Context& context, const Scope& scope, const std::vector<Start>& training,
             const std::vector<Start>& others)
      : context_(context), scope_(scope), training_(training), others_(others), labeller_(context, scope) {}

  Contrast run(const FormulaTree& formula) {
    edit_starts();
    within_effort(context_.budget, effort_for_edited_starts, [&] {
      for (const Start& start : edited_) labeller_.add(start, effort_for_an_edited_start, found_.starts);
    });
    std::ranges::sort(edited_, is_smaller);
    for (const Expr* part : formula.parts()) {
      Expression own(*context_.rules, *part);
      for (Expr& changed : rivals_of(*part)) {
        Expression rival(*context_.rules, std::move(changed));
        const auto differs = [&](const Start& start) {
          if (++evaluated_ % 16 == 0) context_.budget.check();
          const std::optional<Int> said = rival.value(start.point(), context_.budget);
          return said && *said != own.value(start.point(), context_.budget).value_or(*said);
        };
        if (std::ranges::any_of(training_, differs) || std::ranges::any_of(others_, differs)) continue;
        if (std::ranges::none_of(found_.starts, differs)) label_where(differs);
      }
    }
    std::ranges::sort(found_.starts, is_smaller);
    return std::move(found_);
  }

 private:
  void label_where(FunctionRef<bool(const Start&)> differs) {
    const std::size_t before = found_.starts.size();
    std::size_t tried = 0;
    for (const Start& start : edited_) {
      if (tried == starts_for_a_rival || !differs(start)) continue;
      if (labeller_.add(start, effort_for_a_contrast, found_.starts) != StartLabeller::Added::unplayable) ++tried;
    }
    found_.is_undecided |= tried > 0 && found_.starts.size() == before;
  }

  // Each winner's starts are edited as often, since a formula's rare cases lie next to those of the rarest.
  void edit_starts() {
    std::map<Winner, std::vector<const Start*>> by_winner;
    std::set<std::vector<std::optional<Value>>> seen;
    for (const Start& start : training_) {
      by_winner[start.label.winner].push_back(&start);
      seen.insert(start.given.values);
    }
    for (int count = 0; count < edited_starts && !by_winner.empty(); ++count) {
      if (count % 8 == 0) context_.budget.check();
      const auto& starts = std::next(by_winner.begin(), count % std::ssize(by_winner))->second;
      const std::size_t originals = random_.one_in(2) ? std::min(starts.size(), most_originals) : starts.size();
      eval::Given given = starts[random_.below(originals)]->given;
      for (Int edits = random_.between(1, most_edits); edits > 0; --edits) edit_lists(given);
      if (random_.one_in(2)) edit_integers(given);
      if (!seen.insert(given.values).second) continue;
      if (std::optional<Start> start = labeller_.sampler().start_at(std::move(given)))
        edited_.push_back(std::move(*start));
    }
  }

  void edit_lists(eval::Given& given) {
    if (lists_.empty()) return;
    Value& list = *given.values[lists_[random_.below(lists_.size())]];
    if (list.size() == 0) return;
    const std::size_t place = random_.below(list.size());
    const Value item = list.at(place);
    const Int copies = random_.between(1, most_copies);
    if (list.size() <= longest_repeated_whole && random_.one_in(4)) {
      for (std::size_t each = list.size(); each-- > 0;) repeat_item(given, list.size(), each, copies);
    } else if (random_.one_in(2)) {
      repeat_item(given, list.size(), place, copies);
    } else if (!item.is_list() && random_.one_in(3)) {
      list.set(place, item.number() + (random_.one_in(2) ? 1 : -1));
    } else {
      const std::size_t other = random_.below(list.size());
      list.set(place, Value(list.at(other)));
      list.set(other, item);
    }
  }

  // Lists of one length grow together, and so does a variable that sets it.
  void repeat_item(eval::Given& given, std::size_t length, std::size_t place, Int copies) {
    for (const lang::Slot slot : lists_) {
      Value& list = *given.values[slot];
      if (list.size() != length) continue;
      Value longer = list.slice(0, place);
      for (Int copy = 0; copy < copies; ++copy) longer.push_back(list.at(place));
      longer.append(list.slice(place, length));
      list = std::move(longer);
    }
    for (const lang::Slot slot : setters_) {
      const auto before = static_cast<Int>(length);
      if (given.values[slot]->number() == before) given.values[slot] = before + copies;
    }
  }

  void edit_integers(eval::Given& given) {
    for (const lang::Slot slot : scope_.free) {
      if (slot == lang::turn_slot || given.values[slot]->is_list() || std::ranges::count(setters_, slot) > 0) continue;
      if (!random_.one_in(4)) given.values[slot] = random_.between(0, largest_edited);
    }
  }

  const Context& context_;
  const Scope& scope_;
  const std::vector<Start>& training_;
  const std::vector<Start>& others_;
  std::vector<lang::Slot> lists_ = free_lists(*context_.rules, scope_);
  std::vector<lang::Slot> setters_ = free_length_setters(*context_.rules, scope_);
  StartLabeller labeller_;
  Random random_{1};
  std::vector<Start> edited_;
  std::size_t evaluated_ = 0;
  Contrast found_;
};

}  // namespace

Contrast contrast_with_rivals(const Context& context, const Scope& scope, const FormulaTree& formula,
                              const std::vector<Start>& training, const std::vector<Start>& others) {
  return Contraster(context, scope, training, others).run(formula);
}

}  // namespace backsolve::formula
