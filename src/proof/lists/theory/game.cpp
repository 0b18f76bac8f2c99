#include "proof/lists/theory/game.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lang/build.hpp"

namespace backsolve::proof::lists {
namespace {

using lang::Expr;
using lang::Slot;

constexpr Int widest_row = 4;

bool reads_turn(const Expr& expr) {
  return expr.op == Op::turn || expr.op == Op::opponent || std::ranges::any_of(expr.operands, reads_turn);
}

bool takes_subset(const Expr& binder) {
  return binder.operands[0].callee == "subsets" || binder.operands[0].callee == "combinations";
}

// An empty range would make everything about its variable true.
ir::Interval unless_empty(ir::Interval range) { return range.low <= range.high ? range : ir::Interval{}; }

}  // namespace

Game::Game(const std::shared_ptr<const lang::Rules>& played, const Starts& starts, Theory& theory, Budget& budget,
           bool has_unknown_state)
    : rules(*played),
      starts_(starts),
      theory_(theory),
      terms_(theory.terms),
      algebra_(theory),
      constants_(eval::constants_of(played, budget)) {
  if (rules.has_parts) throw Unsupported{"`part`"};
  constants_.resize(rules.first_parameter);
  for (Slot slot = rules.first_parameter; slot < (has_unknown_state ? rules.first_local : rules.first_state); ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    const bool is_state = slot >= rules.first_state;
    if (is_state || std::ranges::count(starts.free, slot) > 0) unknowns[slot] = unknown_of(variable);
    if (is_state) continue;
    const Symbolic value = initial_value(slot, parameters_);
    has_parameters_ = terms_.both(has_parameters_, translator_at(parameters_).fits(value, variable.type));
    parameters_.frame[slot] = value;
  }
}

Unknown Game::unknown_list(const UnknownList& items, std::optional<Int> width) {
  Unknown unknown{.number = items.length};
  for (Int column = 0; column < width.value_or(1); ++column) {
    unknown.columns.push_back(theory_.lists.size());
    theory_.lists.push_back(items);
    if (width) theory_.lists.back().name += std::to_string(column);
  }
  unknown.value = algebra_.tabulated(items.length, [&](Term place) {
    std::vector<Symbolic> row;
    for (const std::size_t column : unknown.columns) row.push_back({theory_.item(column, place)});
    return width ? algebra_.written(row, 1) : row[0];
  });
  return unknown;
}

// The rows have the one width of `cells`, unless they have `widths`.
Unknown Game::unknown_rows(UnknownList cells, std::optional<ir::Interval> widths) {
  const auto add = [&](UnknownList list) {
    theory_.lists.push_back(std::move(list));
    return theory_.lists.size() - 1;
  };
  cells.has_rows = true;
  if (widths) cells.widths = add({"len_" + cells.name, cells.length, *widths});
  Unknown unknown{.number = cells.length, .cells = add(cells), .keys = add({"key_" + cells.name, cells.length})};
  const std::size_t list = *unknown.cells;
  unknown.value = algebra_.tabulated(cells.length, [&](Term row) {
    Symbolic items = algebra_.tabulated(theory_.width_of(list, row),
                                        [&](Term column) { return Symbolic{theory_.cell(list, row, column)}; });
    items.key = theory_.item(unknown.keys, row);
    return items;
  });
  return unknown;
}

// The part of `range` that the bounds may allow, whatever the parameters are.
ir::Interval Game::range_of(const lang::Bounds& bounds, ir::Interval range) {
  if (bounds.low) range.low = std::max(range.low, terms_.range(number(*bounds.low, parameters_).value).low);
  if (bounds.high) range.high = terms_.range(number(*bounds.high, parameters_).value).high;
  return unless_empty(range);
}

UnknownList Game::items_of(const lang::Type& type) {
  const std::set<Int> choices(type.choices.begin(), type.choices.end());
  return {.range = range_of(type.items, {}), .choices = {choices.begin(), choices.end()}};
}

Unknown Game::unknown_of(const lang::Variable& variable) {
  const lang::Type& type = variable.type;
  UnknownList items = items_of(type);
  items.name = variable.name;
  if (type.dimensions.empty()) {
    const Term integer = terms_.variable(items.name, items.range, items.choices);
    return {{integer}, integer};
  }
  if (type.dimensions.size() > 2) throw Unsupported{"a list of lists of lists"};
  const lang::Dimension& dimension = type.dimensions[0];
  items.length = dimension.exact ? number(*dimension.length.low, parameters_).value
                                 : terms_.variable("len_" + variable.name, range_of(dimension.length, {.low = 0}));
  if (type.dimensions.size() == 1) return unknown_list(items, std::nullopt);
  const lang::Dimension& row = type.dimensions[1];
  const ir::Interval widths = range_of(row.length, {.low = 0});
  if (widths.low == widths.high && widths.high <= widest_row) return unknown_list(items, widths.low);
  if (row.exact) items.width = number(*row.length.low, parameters_).value;
  return unknown_rows(std::move(items), row.exact ? std::nullopt : std::optional(widths));
}

Symbolic Game::initial_value(Slot slot, const Position& position) {
  const lang::Variable& variable = rules.variables[slot];
  if (std::ranges::count(starts_.free, slot) > 0) return unknowns.at(slot).value;
  const std::vector<std::optional<Value>>& fixed = starts_.fixed.values;
  if (slot < fixed.size() && fixed[slot]) return algebra_.constant(*fixed[slot], variable.shape.depth);
  if (!variable.initial) throw Unsupported{"a variable that has no value yet"};
  return translator_at(position).value(*variable.initial);
}

Checked Game::number(const Expr& expr, const Position& position) {
  Translator translator = translator_at(position);
  const Term value = translator.number(expr);
  return {value, translator.fault};
}

Checked Game::truth(const Expr& expr, const Position& position) {
  const Checked found = number(expr, position);
  return {terms_.truth(found.value), found.fault};
}

void Game::work_out_turn(Position& position) {
  if (!rules.mover) return;
  Translator translator = translator_at({position.frame});
  position.turn = terms_.truth(translator.player(*rules.mover));
  position.turn_fault = translator.fault;
}

// What has not changed since `before` is in its type.
Checked Game::legality(const Position& position, const Position& before) {
  Translator translator = translator_at(position);
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const Symbolic& value = position.frame.at(slot);
    if (const auto old = before.frame.find(slot); old != before.frame.end() && old->second == value) continue;
    // The bounds were worked out with the parameters, so they raise no error here.
    translator.require(translator_at(parameters_).fits(value, rules.variables[slot].type));
  }
  for (const Expr& rule : rules.legal) translator.require(translator.truth(rule));
  return {translator.path, translator.fault};
}

std::pair<Position, Term> Game::with_mover(Position position, Player mover, Term premise) {
  work_out_turn(position);
  premise = terms_.both(premise, terms_.equal(position.turn, term_for(mover)));
  position.turn = term_for(mover);
  const Term is_legal = legality(position, {}).value;
  return {position, terms_.both(terms_.both(has_parameters_, is_legal), premise)};
}

std::pair<Position, Term> Game::any_position(Player mover) {
  Position position{parameters_.frame, term_for(mover)};
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) position.frame[slot] = unknowns.at(slot).value;
  return with_mover(std::move(position), mover, ir::one);
}

std::pair<Position, Term> Game::start(Player mover) {
  const bool has_turn = rules.mover || std::ranges::count(starts_.free, lang::turn_slot) > 0 ||
                        starts_.fixed.turn.value_or(Player::first) == mover;
  Position position{parameters_.frame, term_for(mover)};
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const std::optional<Expr>& initial = rules.variables[slot].initial;
    if (rules.mover && initial && reads_turn(*initial)) throw Unsupported{"a default that reads the mover"};
    const Symbolic value = initial_value(slot, position);
    position.frame[slot] = value;
  }
  auto [made, premise] = with_mover(std::move(position), mover, has_turn ? ir::one : ir::zero);
  return {made, terms_.both(premise, assumed(starts_.given, made))};
}

// To leave out a part that cannot be said only adds starts.
Term Game::assumed(const Expr& condition, const Position& position) try {
  if (condition.op != Op::logical_and) return truth(condition, position).value;
  const Term left = assumed(condition.operands[0], position);
  return terms_.both(left, assumed(condition.operands[1], position));
} catch (const Unsupported&) {
  return ir::one;
}

Ending Game::first_ending(const Position& position, std::size_t count, bool is_stuck) {
  Translator translator = translator_at(position);
  translator.stuck = is_stuck;
  Ending found;
  for (const lang::Ending& ending : std::span(rules.endings).first(count)) {
    translator.path = terms_.negation(found.holds);
    const Term holds = translator.truth(ending.condition);
    translator.require(holds);
    const Term winner = ending.verdict == lang::Verdict::win ? translator.player(ending.value)
                                                             : terms_.constant(static_cast<Int>(Winner::draw));
    const Term payoff = ending.verdict == lang::Verdict::payoff ? translator.number(ending.value) : ir::zero;
    found = {terms_.either(found.holds, holds), terms_.select(found.holds, found.winner, winner),
             terms_.select(found.holds, found.payoff, payoff), translator.fault};
  }
  return found;
}

Ending Game::ending(const Position& position, bool is_stuck) {
  return first_ending(position, rules.endings.size(), is_stuck);
}

Ending Game::early_ending(const Position& position) {
  const auto late = std::ranges::find(rules.endings, true, &lang::Ending::reads_stuck);
  return first_ending(position, static_cast<std::size_t>(late - rules.endings.begin()), false);
}

// The argument is a flag for each place. Unpacked items of a range are the arguments themselves.
void Game::bind_subset(const Expr& binder, Translator& translator, Step& step) {
  const Expr& call = binder.operands[0];
  Sequence some = algebra_.in_order(*translator.value(call.operands[0]).list);
  const std::optional<Term> size =
      call.callee == "combinations" ? std::optional(translator.number(call.operands[1])) : std::nullopt;
  const bool can_unpack = size == terms_.constant(std::ssize(binder.binds)) && algebra_.offset_of(some);
  if (some.order != Order::by_place || some.item.list || (binder.unpack && !can_unpack)) {
    throw Unsupported{fmt::format("`{}` of this list", call.callee)};
  }
  const std::vector<Symbolic> parts(step.arguments.end() - std::ssize(binder.binds), step.arguments.end());
  step.domains.resize(step.arguments.size(), list_of(some));
  step.are_flags.resize(step.arguments.size(), !binder.unpack);
  if (binder.unpack) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      translator.require(algebra_.contains(list_of(some), parts[i]));
      if (i > 0) translator.require(terms_.less(parts[i - 1].number, parts[i].number));
    }
    return translator.bind(binder, algebra_.written(parts, 1));
  }
  some.keeps = terms_.both(some.keeps, terms_.truth(algebra_.at(parts[0], some.places.place).number));
  if (size) translator.require(terms_.equal(algebra_.length(list_of(some)), *size));
  translator.bind(binder, list_of(std::move(some)));
}

void Game::bind_item(const Expr& binder, Translator& translator, Step& step) {
  const Expr& list = binder.operands[0];
  const std::vector<Symbolic> parts(step.arguments.end() - std::ssize(binder.binds), step.arguments.end());
  const Symbolic item = binder.unpack ? algebra_.written(parts, list.shape.depth - 1) : parts[0];
  step.domains.resize(step.arguments.size(),
                      binder.unpack || list.op == Op::product ? Symbolic{} : translator.value(list));
  step.are_flags.resize(step.arguments.size());
  // A row of another length would be an error, and not merely no move.
  if (binder.unpack && (list.op == Op::product ||
                        terms_.constant_of(algebra_.length(translator.value(list).list->item)) != std::ssize(parts))) {
    throw Unsupported{"unpacking lists whose lengths vary"};
  }
  translator.require(translator.is_member(item, list));
  translator.bind(binder, item);
}

// `choose` adds the arguments of one binder to the step.
Step Game::play(const Position& position, std::size_t move, FunctionRef<void(const Expr&, Translator&, Step&)> choose) {
  const lang::Move& rule = rules.moves[move];
  Step step{.move = move, .after = position};
  if (rule.by && rule.by->op == Op::number && rule.by->number == 1 - *terms_.constant_of(position.turn)) return step;
  Translator translator = translator_at(position);
  for (const Expr& binder : rule.binders) {
    choose(binder, translator, step);
    takes_subset(binder) ? bind_subset(binder, translator, step) : bind_item(binder, translator, step);
  }
  if (rule.by) translator.require(terms_.equal(translator.player(*rule.by), position.turn));
  if (rule.guard) translator.require(translator.truth(*rule.guard));
  translator.run(rule.body);

  step.after = {parameters_.frame, terms_.select(translator.again, position.turn, terms_.negation(position.turn))};
  for (Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    step.after.frame[slot] = translator.position.frame.at(slot);
  }
  work_out_turn(step.after);
  const Checked is_legal = legality(step.after, position);
  step.offered = terms_.both(translator.path, is_legal.value);
  step.fault = terms_.either(translator.fault, terms_.both(translator.path, is_legal.fault));
  step.gain = translator.gain;
  return step;
}

Step Game::play(const Position& position, std::size_t move, const std::vector<Symbolic>& arguments) {
  return play(position, move, [&](const Expr& binder, Translator&, Step& step) {
    for (std::size_t i = 0; i < binder.binds.size(); ++i) step.arguments.push_back(arguments.at(step.arguments.size()));
  });
}

// Between them, they can be any item of the binder's list.
std::vector<Unknown> Game::unknowns_for(const Expr& binder, Translator& translator) {
  const Expr& source = binder.operands[0];
  const bool has_flags = takes_subset(binder) && !binder.unpack;
  const bool is_product = source.op == Op::product || has_flags;
  const Sequence whole = *translator.value(is_product || takes_subset(binder) ? source.operands[0] : source).list;
  const Sequence list = has_flags ? algebra_.in_order(whole) : whole;
  const Symbolic& integer = list.item.list ? list.item.list->item : list.item;
  if (integer.list) throw Unsupported{"an argument that is a list of lists"};
  ir::Interval range = has_flags ? ir::Interval{0, 1} : terms_.range(integer.number);
  if (lang::is_range(source)) {
    range.low = terms_.range(translator.number(source.operands[0])).low;
    const Term end = theory_.shifted(translator.number(source.operands[1]), source.op == Op::range ? 0 : -1);
    range = unless_empty({range.low, terms_.range(end).high});
  }
  std::vector<Unknown> made;
  for (const Slot slot : binder.binds) {
    const std::string& name = rules.variables[slot].name;
    const auto [known, is_new] =
        arguments_.try_emplace({slot, range.low, range.high, is_product ? list.extent : ir::zero});
    if (is_new && (list.item.list || has_flags) && !binder.unpack) {
      const Term length = is_product ? list.extent : terms_.variable("len_" + name, {.low = 0});
      known->second = unknown_list({name, length, range}, std::nullopt);
      if (list.item.key && !is_product) known->second.value.key = terms_.variable("key_" + name);
    } else if (is_new) {
      known->second.value.number = known->second.number = terms_.variable(name, range);
    }
    made.push_back(known->second);
  }
  return made;
}

Step Game::play_any(const Position& position, std::size_t move, std::vector<Unknown>& arguments) {
  return play(position, move, [&](const Expr& binder, Translator& translator, Step& step) {
    for (const Unknown& unknown : unknowns_for(binder, translator)) {
      arguments.push_back(unknown);
      step.arguments.push_back(unknown.value);
    }
  });
}

Turn::Turn(Game& game, Player player) : mover(player), arguments(game.rules.moves.size()) {
  std::tie(position, is_legal) = game.any_position(mover);
  std::tie(start, is_start) = game.start(mover);
  early = game.early_ending(position);
  with_moves = game.ending(position, false);
  without_moves = game.ending(position, true);
  for (std::size_t move = 0; move < arguments.size(); ++move) {
    steps.push_back(game.play_any(position, move, arguments[move]));
  }
}

}  // namespace backsolve::proof::lists
