#include "proof/lists/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "proof/lists/derivation.hpp"

namespace backsolve::proof::lists {

// The winner leaves only *balanced* boards: each is its own image, and keeps what was used once he had opened. The
// other player cannot win at one, and each of his moves has a reply that balances the board again. That uses up a cell,
// so play ends.
class MirrorProver::Steps {
 public:
  Steps(std::shared_ptr<const lang::Rules> rules, Starts starts, Budget& budget)
      : rules_(std::move(rules)),
        starts_(std::move(starts)),
        budget_(budget),
        theory_(budget),
        terms_(theory_.terms),
        algebra_(theory_),
        evaluator_(theory_, budget),
        deriver(theory_, evaluator_, budget) {}

  // False too where the rules cannot be said as terms.
  bool show(const lang::Expr& sizes, const MirrorStrategy* strategy) {
    const std::size_t known = deriver.size();
    bool is_shown = false;
    try {
      if (!game_) prepare();
      const Checked is_meant = game_->truth(sizes, start_);
      premise_ = terms_.both(is_start_, is_meant.value);
      strategy_ = strategy;
      halve_sides(is_meant.value);
      is_shown = is_meant.fault == ir::zero &&
                 (strategy == nullptr ? holds("No start has these sizes.", ir::one, ir::zero) : opens() && answers());
    } catch (const Unsupported&) {
    }
    if (!is_shown) deriver.forget_after(known);
    return is_shown;
  }

 private:
  using Cell = std::vector<Term>;  // its coordinates

  void prepare() {
    Game game(rules_, starts_, theory_, budget_, false);
    std::tie(start_, is_start_) = game.start(Player::first);
    const lang::Type& type = rules_->variables[rules_->first_state].type;
    std::vector<Term> sides;
    for (const lang::Dimension& dimension : type.dimensions) {
      sides.push_back(game.number(*dimension.length.low, start_).value);
      any_cell_.resize(sides.size());
      any_cell_.back() = terms_.variable(sides.size() == 1 ? "row" : "column", {.low = 0});
    }
    sides_ = sides;
    UnknownList cells = game.items_of(type);
    cells.name = "cell";
    cells_ = theory_.lists.size();
    theory_.lists.push_back(std::move(cells));
    theory_.lists.push_back({.name = "row_begins"});
    game_.emplace(std::move(game));
  }

  // Where the sizes fix a side's parity, it is written as twice its half, and no solver has to round that.
  void halve_sides(Term is_meant) {
    halved_.clear();
    for (const auto& [slot, unknown] : game_->unknowns) {
      const Term side = unknown.number;
      const ir::Interval range = terms_.range(side);
      if (!range.has_low() || range.low >= range.high) continue;
      const auto with_parity = [&](Int parity) {
        const Term half = terms_.variable("half_" + rules_->variables[slot].name,
                                          {floor_divide<Int>(range.low + 1 - parity, 2),
                                           range.has_high() ? floor_divide<Int>(range.high - parity, 2) : range.high});
        return theory_.shifted(terms_.add(half, half), parity);
      };
      const std::array forms{with_parity(0), with_parity(1)};
      for (const std::size_t parity : {0, 1}) {
        if (theory_.at(is_meant, side, forms[1 - parity]) == ir::zero) halved_.emplace(side, forms[parity]);
      }
    }
  }

  bool holds(std::string meaning, Term premise, Term conclusion) {
    Lemma lemma{std::move(meaning), terms_.both(premise_, premise), conclusion};
    for (const auto& [side, form] : halved_) {
      for (Term* term : {&lemma.premise, &lemma.conclusion}) *term = theory_.at(*term, side, form);
    }
    return deriver.show(lemma, {});
  }

  Term is_inside(const Cell& cell) {
    Term inside = ir::one;
    for (std::size_t axis = 0; axis < cell.size(); ++axis) {
      inside = terms_.both(inside, theory_.contains({.high = sides_[axis]}, cell[axis]));
    }
    return inside;
  }

  Term content(const Position& position, const Cell& cell) {
    Symbolic item = position.frame.at(rules_->first_state);
    for (const Term index : cell) item = algebra_.at(item, index);
    return item.number;
  }

  Cell image_of(const Cell& cell) {
    Position at = start_;
    for (std::size_t axis = 0; axis < cell.size(); ++axis) at.frame[coordinate_slot(*rules_, axis)] = {cell[axis]};
    Cell image;
    for (std::size_t axis = 0; axis < cell.size(); ++axis)
      image.push_back(game_->number(strategy_->image.at(axis), at).value);
    return image;
  }

  Term reflected(Term item) {
    const Term one = terms_.constant(strategy_->exchanged[0]);
    const Term other = terms_.constant(strategy_->exchanged[1]);
    if (one == other) return item;
    return terms_.select(terms_.equal(item, one), other, terms_.select(terms_.equal(item, other), one, item));
  }

  Term is_used(Term item) {
    const Term is_marked = terms_.equal(item, terms_.constant(strategy_->mark));
    return strategy_->is_mark_used ? is_marked : terms_.negation(is_marked);
  }

  // Rows begin anywhere in one long list, which makes every board and needs no product.
  Term unknown_content(const Cell& cell) {
    return theory_.item(cells_, cell.size() == 1 ? cell[0] : terms_.add(theory_.item(cells_ + 1, cell[0]), cell[1]));
  }

  // Every balanced board is one of these: the later of a cell and its image is read off the earlier.
  Symbolic balanced_board(Cell cell = {}) {
    if (cell.size() < sides_.size()) {
      cell.emplace_back();
      return algebra_.tabulated(sides_[cell.size() - 1], [&](Term index) {
        cell.back() = index;
        return balanced_board(cell);
      });
    }
    const Cell image = image_of(cell);
    Term is_earlier = ir::one;
    for (std::size_t axis = cell.size(); axis-- > 0;) {
      is_earlier = terms_.either(terms_.less(cell[axis], image[axis]),
                                 terms_.both(terms_.less_equal(cell[axis], image[axis]), is_earlier));
    }
    const Term own = unknown_content(cell);
    const Term open = terms_.select(is_earlier, own, reflected(unknown_content(image)));
    const Term opened = content(opened_, cell);
    return {terms_.select(is_used(opened), opened, open)};
  }

  Term is_balanced_at(const Position& position, const Cell& cell) {
    const Term item = content(position, cell);
    const Term opened = content(opened_, cell);
    const Term is_kept = implication(terms_, is_used(opened), terms_.equal(item, opened));
    return terms_.both(is_kept, terms_.equal(content(position, image_of(cell)), reflected(item)));
  }

  // That one of the cells which the moves name has been used up. `cell` has its first coordinates.
  Term uses_a_cell(const Position& before, const Position& after, Cell cell = {}) {
    if (cell.size() == sides_.size()) {
      const Term was_used = is_used(content(before, cell));
      return conjunction(terms_, {is_inside(cell), terms_.negation(was_used), is_used(content(after, cell))});
    }
    const std::size_t axis = cell.size();
    Cell open = cell;
    while (open.size() < sides_.size()) open.push_back(theory_.new_place());
    Term uses = ir::zero;
    cell.emplace_back();
    for (const Theory::Breakpoint& named : theory_.breakpoints(content(after, open), open[axis])) {
      if (named.test != Theory::Breakpoint::Test::equal || theory_.is_open(named.point)) continue;
      cell.back() = named.point;
      uses = terms_.either(uses, uses_a_cell(before, after, cell));
    }
    return uses;
  }

  // That an ending which holds is the winner's, whether or not there is a move.
  Term ends_well(const Position& position) {
    Term is_well = ir::one;
    for (const bool is_stuck : {false, true}) {
      const Ending ending = game_->ending(position, is_stuck);
      const Term is_won = terms_.equal(ending.winner, term_for(strategy_->winner));
      is_well =
          conjunction(terms_, {is_well, terms_.negation(ending.fault), implication(terms_, ending.holds, is_won)});
    }
    return is_well;
  }

  // The position after a move of the winner, and that he can make it. Its arguments read `scope`.
  std::pair<Position, Term> play(const Position& position, const MirrorMove& move, const Position& scope) {
    std::vector<Symbolic> arguments;
    for (const lang::Expr& argument : move.arguments) arguments.push_back({game_->number(argument, scope).value});
    Step step = game_->play(position, move.move, arguments);
    const Term is_next = terms_.equal(std::exchange(step.after.turn, term_for(other(strategy_->winner))),
                                      term_for(other(strategy_->winner)));
    const Ending ending = game_->ending(position, false);
    const Term is_stopped = terms_.either(terms_.either(ending.holds, ending.fault), step.fault);
    return {step.after, conjunction(terms_, {terms_.negation(is_stopped), step.offered, is_next})};
  }

  bool opens() {
    if (strategy_->opening.has_value() != (strategy_->winner == Player::first)) return false;
    Term is_made = ir::one;
    opened_ = start_;
    if (strategy_->opening) std::tie(opened_, is_made) = play(start_, *strategy_->opening, start_);
    return holds("The opening move is offered.", ir::one, is_made) &&
           holds("The image of a cell is on the board.", is_inside(any_cell_), is_inside(image_of(any_cell_))) &&
           holds("The board is balanced when the loser first moves.", is_inside(any_cell_),
                 is_balanced_at(opened_, any_cell_));
  }

  bool answers() {
    Position balanced = opened_;
    balanced.frame[rules_->first_state] = balanced_board();
    if (!holds("An ending at a balanced board is the winner's.", ir::one, ends_well(balanced))) return false;
    for (std::size_t move = 0; move < rules_->moves.size(); ++move) {
      if (!answers(balanced, move)) return false;
    }
    return true;
  }

  bool answers(const Position& balanced, std::size_t move) {
    const lang::Move& rule = rules_->moves[move];
    const auto about = [&](std::string_view words) { return fmt::format("After `{}`: {}", rule.name, words); };
    std::vector<Unknown> arguments;
    Step step = game_->play_any(balanced, move, arguments);
    const Term goes_on = terms_.negation(game_->ending(balanced, false).holds);
    const Term winner = term_for(strategy_->winner);
    const Term passes = implication(terms_, step.offered, terms_.equal(std::exchange(step.after.turn, winner), winner));
    if (!holds(about("there was no error, and the turn passes."), goes_on,
               terms_.both(terms_.negation(step.fault), passes))) {
      return false;
    }
    if (step.offered == ir::zero) return true;
    Position scope = start_;
    auto argument = arguments.begin();
    for (const lang::Expr& binder : rule.binders) {
      for (const lang::Slot slot : binder.binds) scope.frame[slot] = (argument++)->value;
    }
    const Term has_ended = game_->ending(step.after, false).holds;
    const Term is_due = conjunction(terms_, {goes_on, step.offered, terms_.negation(has_ended)});
    const auto [next, is_made] = play(step.after, strategy_->replies.at(move), scope);
    const Term was_used = is_used(content(balanced, any_cell_));
    const Term is_kept = implication(terms_, was_used, is_used(content(next, any_cell_)));
    return holds(about("an ending is the winner's."), conjunction(terms_, {goes_on, step.offered, has_ended}),
                 ends_well(step.after)) &&
           holds(about("the reply is offered."), is_due, is_made) &&
           holds(about("the reply balances the board, and no cell is freed."),
                 conjunction(terms_, {is_due, is_made, is_inside(any_cell_)}),
                 terms_.both(is_balanced_at(next, any_cell_), is_kept)) &&
           holds(about("the two moves use up a cell."), terms_.both(is_due, is_made), uses_a_cell(balanced, next));
  }

  std::shared_ptr<const lang::Rules> rules_;
  Starts starts_;
  Budget& budget_;
  Theory theory_;
  ir::Terms& terms_;
  Algebra algebra_;
  PointEvaluator evaluator_;

  std::optional<Game> game_;
  Position start_;
  Term is_start_ = ir::zero;
  std::vector<Term> sides_;
  Cell any_cell_;
  std::size_t cells_ = 0;  // in `Theory::lists`; the next is where each row begins

  Term premise_ = ir::zero;  // these four are of the case in hand
  const MirrorStrategy* strategy_ = nullptr;
  Position opened_;
  std::map<Term, Term> halved_;  // by side

 public:
  Deriver deriver;
};

bool is_one_board(const lang::Rules& rules, const Starts& starts) {
  const lang::Slot board = rules.first_state;
  if (rules.first_local != board + 1 || rules.mover || rules.scored || rules.has_parts) return false;
  const std::vector<lang::Dimension>& sides = rules.variables[board].type.dimensions;
  const auto is_number = [&](lang::Slot slot) { return slot < board && rules.variables[slot].shape.depth == 0; };
  const auto takes_numbers = [&](const lang::Expr& binder) {
    return binder.operands[0].shape.depth == (binder.unpack ? 2 : 1);
  };
  return (sides.size() == 1 || sides.size() == 2) && std::ranges::all_of(sides, &lang::Dimension::exact) &&
         rules.variables[board].initial && (board >= starts.fixed.values.size() || !starts.fixed.values[board]) &&
         starts.fixed.turn != Player::second && std::ranges::all_of(starts.free, is_number) &&
         std::ranges::all_of(rules.moves,
                             [&](const auto& move) { return std::ranges::all_of(move.binders, takes_numbers); });
}

MirrorProver::MirrorProver(std::shared_ptr<const lang::Rules> rules, Starts starts, Budget& budget)
    : steps_(std::make_unique<Steps>(std::move(rules), std::move(starts), budget)) {}

MirrorProver::~MirrorProver() = default;

bool MirrorProver::shows_none(const lang::Expr& sizes) { return steps_->show(sizes, nullptr); }

bool MirrorProver::shows_win(const lang::Expr& sizes, const MirrorStrategy& strategy) {
  return steps_->show(sizes, &strategy);
}

std::shared_ptr<const Derivation> MirrorProver::finish(std::string summary) && {
  return std::make_shared<const Derivation>(std::move(steps_->deriver).finish(std::move(summary)));
}

}  // namespace backsolve::proof::lists
