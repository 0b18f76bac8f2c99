#include "formula/answer/moves.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/arithmetic.hpp"
#include "formula/answer/binder_solver.hpp"
#include "formula/learn/sums.hpp"
#include "formula/symbolic.hpp"
#include "formula/syntax.hpp"
#include "ir/algebra.hpp"
#include "ir/lower/lower.hpp"
#include "proof/decide/goal.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::formula {
namespace {

constexpr Slice::Checks trying_effort{200};
constexpr int bisected_pieces = 64;

// Puts the position's numbers in place of the model's variables, in `terms`: the model's own, or a copy.
ir::Substitution substitution_at(const eval::Position& position, const ir::Model& model, ir::Terms& terms) {
  std::vector<Int> values;
  ir::flatten(model, position, values);
  ir::Substitution here(terms);
  for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
    here.set(model.cells[cell].term, terms.constant(values[cell]));
  }
  here.set(model.turn, terms.constant(static_cast<Int>(position.turn)));
  return here;
}

std::vector<std::vector<Int>> solve_at(ir::Substitution& here, ir::Term condition, const ir::Transition& transition,
                                       BinderSolver& solver) {
  std::vector<ir::Term> arguments;
  for (const ir::Term argument : transition.arguments) arguments.push_back(here(argument));
  return solver.solve(here(condition), transition, arguments);
}

// How many arguments of a move of the list come before the index, which the move of one item lacks.
std::size_t place_of_index(const lang::Move& whole, const lang::Move& item) {
  std::size_t place = 0;
  for (std::size_t at = 0; at < item.binders.size() && item.binders[at].binds == whole.binders[at].binds; ++at) {
    place += item.binders[at].binds.size();
  }
  return place;
}

// The arguments of the moves of one kind, by the order in which they are offered.
using Offered = std::map<std::vector<Int>, std::vector<Value>>;

class MoveFinder {
 public:
  // Looks for the moves that leave the Grundy value `target`, or without one for those that keep the label.
  MoveFinder(FormulaLabeller& labeller, eval::Interpreter& interpreter, const eval::Position& position,
             Quantity quantity, std::optional<Int> target, std::size_t most, Budget& budget)
      : labeller_(labeller),
        interpreter_(interpreter),
        position_(position),
        point_(point_of(interpreter.instance(), position)),
        quantity_(quantity),
        label_(labeller.label(point_, quantity).value()),
        mover_(interpreter.mover(position)),
        target_(target),
        most_(most),
        budget_(budget) {}

  // False where the effort ran out first.
  bool try_each() {
    return within_effort(budget_, trying_effort, [&] {
      list.complete = true;
      interpreter_.for_each_move(position_, [&](const eval::Successor& successor) {
        const std::optional<bool> is_kept = keeps(successor);
        if (is_kept == true) list.moves.push_back(successor);
        list.complete = is_kept.has_value() && list.moves.size() < most_;
        return list.complete;
      });
    });
  }

  // Keeps what `try_each` found where that is more.
  void solve(const CertificateTree& certificate) {
    list.complete = false;
    if (solve_by_items(certificate)) return;
    auto lowered = ir::lower(interpreter_.instance(), {.like = position_, .paired_divisors = true}, budget_);
    auto* model = std::get_if<ir::Model>(&lowered);
    const std::optional<SymbolicCertificate> symbolic =
        model ? SymbolicCertificate::of(*model, certificate, budget_) : std::nullopt;
    if (!symbolic) return;
    BinderSolver solver(model->terms, most_, budget_);
    adopt([&](std::size_t move) { return arguments_of(move, *model, *symbolic, solver); });
  }

  // Adds moves that may have others before them. A winning argument often makes the two sides of an equation of the
  // formula meet, which bisection finds however hard the equation is to solve.
  void add_crossings(const CertificateTree& certificate) {
    const lang::Rules& rules = interpreter_.rules();
    std::vector<Expression> sides;
    for_each_node(*certificate.formula.parts().at(0), [&](const lang::Expr& node) {
      if (node.op != lang::Op::equal && node.op != lang::Op::not_equal) return;
      sides.emplace_back(rules, make_operation(lang::Op::less, node.operands));
    });
    for (std::size_t move = list.moves.empty() ? 0 : list.moves.back().move + 1; move < rules.moves.size(); ++move) {
      std::set<Int> arguments;
      for (Expression& side : sides) find_crossings(move, side, arguments);
      for (const Int argument : arguments) {
        std::optional<eval::Successor> successor = interpreter_.try_move(position_, move, {argument});
        if (successor && keeps(*successor) == true && list.moves.size() < most_) {
          list.moves.push_back(std::move(*successor));
        }
      }
    }
  }

  MoveList list;

 private:
  // The arguments on both sides of each place where the condition changes, for a move with one binder over a range.
  void find_crossings(std::size_t move, Expression& condition, std::set<Int>& arguments) {
    const lang::Rules& rules = interpreter_.rules();
    const std::vector<lang::Expr>& binders = rules.moves[move].binders;
    if (binders.size() != 1 || !is_range(binders[0].operands[0]) || rules.moves[move].splits) return;
    const lang::Expr& range = binders[0].operands[0];
    const auto end = [&](std::size_t side) {
      return Wide{evaluate_exactly(rules, range.operands[side], point_, budget_).value_or(0).number()};
    };
    const Wide first = end(0);
    const Wide span = end(1) - first - (range.op == lang::Op::range ? 0 : 1);
    const auto holds_after = [&](Wide argument) {
      const auto successor = interpreter_.try_move(position_, move, {static_cast<Int>(argument)});
      return successor && condition.holds(point_of(interpreter_.instance(), successor->position), budget_);
    };
    for (int piece = 0; piece < bisected_pieces && span > 0; ++piece) {
      Wide low = first + span * piece / bisected_pieces;
      Wide high = first + span * (piece + 1) / bisected_pieces;
      const bool at_low = holds_after(low);
      if (at_low == holds_after(high)) continue;
      while (high - low > 1) (holds_after((low + high) / 2) == at_low ? low : high) = (low + high) / 2;
      arguments.insert({static_cast<Int>(low), static_cast<Int>(high)});
    }
  }

  // Nothing where the formula does not cover what the move leads to.
  std::optional<bool> keeps(const eval::Successor& successor) {
    const eval::ValueDomain& domain = eval::domain_of(quantity_);
    if (!target_ && !domain.grades_results && label_.winner == win_for(other(mover_))) return true;
    const std::optional<Label> move_label =
        label_of_move(labeller_, interpreter_.instance(), successor, quantity_, mover_);
    if (!move_label) return std::nullopt;
    if (target_) return move_label->number == *target_;
    return domain.keeps(label_, *move_label);
  }

  // Makes and checks the moves with the arguments that were solved for.
  void adopt(FunctionRef<Offered(std::size_t move)> solve_move) {
    MoveList solved;
    try {
      for (std::size_t move = 0; move < interpreter_.rules().moves.size() && solved.moves.size() < most_; ++move) {
        for (const auto& [order, arguments] : solve_move(move)) {
          if (solved.moves.size() == most_) break;
          std::optional<eval::Successor> successor = interpreter_.try_move(position_, move, arguments);
          if (!successor || keeps(*successor) != true) throw Unsettled{};
          solved.moves.push_back(std::move(*successor));
        }
      }
      solved.complete = solved.moves.size() < most_;
    } catch (const Unsettled&) {
      if (solved.moves.size() < list.moves.size()) return;
    }
    list = std::move(solved);
  }

  // Adds the solutions of one transition.
  void add_in_order(std::size_t move, const std::vector<std::vector<Int>>& solutions, Offered& found) {
    std::vector<std::vector<Int>> orders;
    for (const std::vector<Int>& solution : solutions) {
      orders.push_back(order_of(move, solution));
      found[orders.back()].assign(solution.begin(), solution.end());
    }
    // A list that was cut short must hold the first ones.
    if (solutions.size() == most_ && !std::is_sorted(orders.begin(), orders.end())) throw Unsettled{};
  }

  Offered arguments_of(std::size_t move, ir::Model& model, const SymbolicCertificate& symbolic, BinderSolver& solver) {
    ir::Terms& terms = model.terms;
    ir::Substitution here = substitution_at(position_, model, terms);
    Offered found;
    for (const ir::Transition& transition : model.transitions) {
      if (transition.move != move) continue;
      const ir::Term wanted =
          target_ ? symbolic.reaches(transition, terms.constant(*target_)) : symbolic.keeps(transition, quantity_);
      const ir::Term condition = terms.both(proof::within_bounds(terms, transition), wanted);
      add_in_order(move, solve_at(here, condition, transition, solver), found);
    }
    return found;
  }

  // In a sum of items, a move must change its own item's value by what the whole has to change by. That is solved for
  // item by item, so the list may have any length. False where the game or the formula is no such sum.
  bool solve_by_items(const CertificateTree& certificate) {
    const eval::Instance& whole = interpreter_.instance();
    const std::optional<CertificateTree> of_item = item_certificate(*whole.rules, certificate);
    const std::optional<Label> label = of_item ? labeller_.label(point_, Quantity::grundy) : std::nullopt;
    if (!label || (!target_ && label->number == 0)) return false;
    auto rules = reduce::item_rules(*whole.rules);
    if (rules.index() != 0) return false;
    eval::Instance item{std::get<0>(std::move(rules)), whole.fixed, whole.domains};
    item.domains.front().lengths.clear();
    auto lowered = ir::lower(item, {.paired_divisors = true}, budget_);
    auto* model = std::get_if<ir::Model>(&lowered);
    const std::optional<SymbolicCertificate> symbolic =
        model ? SymbolicCertificate::of(*model, *of_item, budget_) : std::nullopt;
    if (!symbolic) return false;
    ir::Terms& terms = model->terms;
    const ir::Term change = terms.constant(label->number ^ target_.value_or(0));
    const ir::Term wanted = terms.make(ir::Op::bit_xor, symbolic->value(), change);
    std::vector<ir::Term> conditions;
    for (const ir::Transition& transition : model->transitions) {
      const ir::Term inside = proof::within_bounds(terms, transition);
      conditions.push_back(terms.both(inside, symbolic->reaches(transition, wanted)));
    }
    adopt([&](std::size_t move) { return arguments_by_items(move, *model, conditions); });
    return true;
  }

  // `conditions` has one for each transition of the item's model.
  Offered arguments_by_items(std::size_t move, const ir::Model& model, const std::vector<ir::Term>& conditions) {
    const std::size_t place = place_of_index(interpreter_.rules().moves[move], model.rules->moves[move]);
    const Value& items = position_.state.front();
    Offered found;
    std::set<Int> fruitless;
    for (std::size_t index = 0; index < items.size() && (place > 0 || found.size() < most_); ++index) {
      const Int item = items.int_at(index);
      if (fruitless.contains(item)) continue;
      budget_.check();
      ir::Terms terms = model.terms;
      ir::Substitution here = substitution_at({{item}, position_.turn}, model, terms);
      BinderSolver solver(terms, most_, budget_);
      const std::size_t known = found.size();
      for (std::size_t way = 0; way < conditions.size(); ++way) {
        if (model.transitions[way].move != move) continue;
        std::vector<std::vector<Int>> solutions = solve_at(here, conditions[way], model.transitions[way], solver);
        for (std::vector<Int>& solution : solutions) {
          if (place > solution.size()) throw Unsettled{};
          solution.insert(solution.begin() + static_cast<std::ptrdiff_t>(place), static_cast<Int>(index));
        }
        add_in_order(move, solutions, found);
      }
      if (found.size() == known) fruitless.insert(item);
      while (found.size() > most_) found.erase(std::prev(found.end()));
    }
    return found;
  }

  // For each binder, a number that rises in the order in which it takes its values.
  std::vector<Int> order_of(std::size_t move, const std::vector<Int>& arguments) {
    std::vector<Int> order;
    auto next = arguments.begin();
    for (const lang::Expr& binder : interpreter_.rules().moves[move].binders) {
      const lang::Expr& source = binder.operands[0];
      if (source.shape.depth != (binder.unpack ? 2 : 1)) throw Unsettled{};
      const auto end = next + static_cast<std::ptrdiff_t>(binder.binds.size());
      const Value item = binder.unpack ? Value::list_of(std::vector<Int>(next, end)) : Value(*next);
      next = end;
      if (is_range(source) || source.op == lang::Op::divisors) {
        order.push_back(item.number());
        continue;
      }
      const std::optional<Value> items = evaluate_exactly(interpreter_.rules(), source, point_, budget_);
      if (!items) throw Unsettled{};
      std::size_t index = 0;
      while (index < items->size() && items->at(index) != item) ++index;
      order.push_back(static_cast<Int>(index));
    }
    return order;
  }

  FormulaLabeller& labeller_;
  eval::Interpreter& interpreter_;
  const eval::Position& position_;
  Environment point_;
  Quantity quantity_;
  Label label_;
  Player mover_;
  std::optional<Int> target_;
  std::size_t most_;
  Budget& budget_;
};

}  // namespace

MoveList moves_by_formula(const ClosedForm& form, FormulaLabeller& labeller, eval::Interpreter& interpreter,
                          const eval::Position& position, Quantity quantity, std::size_t most, Gaps gaps,
                          Budget& budget) {
  MoveFinder finder(labeller, interpreter, position, quantity, std::nullopt, most, budget);
  if (finder.try_each()) return std::move(finder.list);
  finder.list.complete = false;
  if (!form.certificate) return std::move(finder.list);
  finder.solve(*form.certificate);
  if (!finder.list.complete && gaps == Gaps::allowed) finder.add_crossings(*form.certificate);
  return std::move(finder.list);
}

MoveList moves_to_value(const ClosedForm& form, FormulaLabeller& labeller, eval::Interpreter& interpreter,
                        const eval::Position& position, Int grundy, std::size_t most, Budget& budget) {
  MoveFinder finder(labeller, interpreter, position, Quantity::grundy, grundy, most, budget);
  if (finder.try_each()) return std::move(finder.list);
  finder.list.complete = false;
  if (form.certificate && form.certificate->quantity == Quantity::grundy) finder.solve(*form.certificate);
  return std::move(finder.list);
}

}  // namespace backsolve::formula
