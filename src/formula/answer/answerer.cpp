#include "formula/answer/answerer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "engines/heaps/heaps.hpp"
#include "formula/answer/cache.hpp"
#include "formula/answer/moves.hpp"
#include "formula/answer/questions.hpp"
#include "formula/formula_labeller.hpp"
#include "formula/learn/finder.hpp"
#include "formula/learn/opening.hpp"
#include "formula/syntax.hpp"
#include "print/printer.hpp"
#include "reduce/algebra/expressions.hpp"
#include "reduce/passes/composite.hpp"
#include "reduce/sums/items.hpp"

namespace backsolve::formula {
namespace {

constexpr double most_built_items = 50'000;
constexpr Slice::Checks effort_to_spare_building = steps_in(8);

// Whether some state variable's default is a list that can be built only from parameters and integers that are given.
// Of such a list, another default may read the length.
bool has_growing_default(const lang::Rules& rules) {
  bool grows = false;
  for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    if (!variable.initial) continue;
    lang::Expr initial = *variable.initial;
    for (lang::Slot list = rules.first_state; list < slot; ++list) {
      if (rules.variables[list].shape.depth == 0 || !rules.variables[list].initial) continue;
      const lang::Expr length = make_operation(lang::Op::len, {make_variable(rules, list)});
      initial = reduce::with_part_replaced(std::move(initial), length, lang::make_number(0));
    }
    for (const lang::Slot read : reduce::free_slots(initial)) {
      if (read >= rules.first_state && (read >= rules.first_local || rules.variables[read].initial)) return false;
      grows |= variable.shape.depth > 0 && read >= rules.first_parameter;
    }
  }
  return grows;
}

// Heaps that split, which the heap engine is on its way to solving. No proof would get there sooner, and no guess
// either where a period may turn up.
bool awaits_heaps(const Question& question, bool takes_guesses, Budget& budget) {
  const lang::Rules& rules = *question.instance.rules;
  const auto item = reduce::item_rules(rules);
  if (rules.no_grundy) return false;
  if (!rules.has_parts && (item.index() != 0 || !std::get<0>(item)->has_parts)) return false;
  const engine::Job job{.instance = std::make_shared<eval::Instance>(question.instance),
                        .quantity = question.quantity,
                        .starts = {question.position},
                        .budget = &budget};
  const engine::Offer offer = heaps::offer(job);
  const auto* plan = std::get_if<engine::Plan>(&offer);
  return plan != nullptr && !plan->seconds && (!takes_guesses || heaps::may_have_period(job));
}

// On one line, and with whose win or score it gives.
std::string one_line_of(const lang::Rules& rules, const ClosedForm& form) {
  const FormulaTree& formula = form.formula;
  if (formula.value) {
    const std::string name = form.scope.quantity == Quantity::score
                                 ? "score for " + rules.players[0]
                                 : name_of_value(form.scope.quantity, formula.denominator);
    return name + " = " + print::expression_text(rules, *formula.value);
  }
  return fmt::format("{} wins iff {}{}", rules.name_of(win_for(formula.player)),
                     print::condition_text(rules, *formula.when),
                     formula.draw ? "; draw iff " + print::condition_text(rules, *formula.draw) : "");
}

}  // namespace

struct Answerer::State {
  struct Held {
    ClosedForm form;
    FormulaLabeller labeller;
    bool has_sought_opening = false;
    std::optional<Opening> opening;
  };

  State(std::shared_ptr<const lang::Rules> rules, const AnswererOptions& options)
      : context{std::move(rules), *options.budget},
        trust_checked(options.trust_checked),
        cache(options.cache_directory, *context.rules),
        chooser(context) {
    const lang::Rules& game = *context.rules;
    if (!has_growing_default(game)) return;
    std::vector<lang::Slot> given = chooser.plain_scope(Quantity::outcome).free;
    for (lang::Slot slot = game.first_parameter; slot < game.first_state; ++slot) given.push_back(slot);
    lang::Expr is_legal = reduce::is_legal_start(game, {}, given);
    const bool is_quick = !reduce::builds_lists(is_legal) && !game.mover;
    if (is_quick || (trust_checked && game.legal.empty())) {
      is_legal_unbuilt.emplace(game, is_quick ? std::move(is_legal) : lang::make_truth(true));
    }
  }

  void hold(ClosedForm form) {
    FormulaLabeller labeller(*context.rules, form, context.budget);
    const auto place = form.evidence.status == Status::proved ? held.begin() : held.end();
    held.insert(place, std::make_unique<Held>(Held{std::move(form), std::move(labeller)}));
  }

  void note_use(const ClosedForm& form) {
    if (form.evidence.status == Status::proved || status == Status::checked) return;
    status = Status::checked;
    context.budget.warn(fmt::format("the answer rests on a formula that is not proved, but matches {} positions: {}",
                                    format_count(static_cast<double>(form.evidence.positions)),
                                    one_line_of(*context.rules, form)));
  }

  Held* covering(const Environment& point, Quantity quantity) {
    for (const std::unique_ptr<Held>& each : held) {
      if (each->labeller.label(point, quantity)) return each.get();
    }
    return nullptr;
  }

  void load(const Scope& scope) {
    if (!looked_up.insert(key_of(*context.rules, scope)).second) return;
    if (std::optional<ClosedForm> form = cache.load(scope)) hold(std::move(*form));
  }

  // The reason, unless a new formula is now held.
  std::optional<std::string> search(const Scope& scope) {
    const std::string key = key_of(*context.rules, scope);
    if (const auto known = searched.find(key); known != searched.end()) return known->second;
    ClosedForm form;
    try {
      form = find_closed_form(context, scope, trust_checked ? Aim::answers : Aim::proved_answers);
    } catch (const Error& error) {
      // A fault at a start that nobody asked about must not fail the job.
      if (error.fault == Fault::cancelled) throw;
      context.budget.check();
      return searched[key] = error.message;
    }
    if (!form.is_found()) return searched[key] = form.evidence.reason;
    if (form.evidence.status == Status::checked && !trust_checked) {
      untrusted.push_back({form, FormulaLabeller(*context.rules, form, context.budget)});
      return searched[key] = "the one that fits is not proved, and does not cover this position";
    }
    searched[key] = "the formula that was found does not cover this position";
    cache.store(form);
    hold(std::move(form));
    return std::nullopt;
  }

  // Unless a checked formula may answer, a table is the other way, and it must get its turn.
  void search_briefly(const Scope& scope) {
    if (!searched_briefly.insert(key_of(*context.rules, scope)).second) return;
    within_effort(context.budget, trust_checked ? Slice::Checks::unlimited() : effort_to_spare_building,
                  [&] { search(scope); });
  }

  // The state of a legal start, with nothing for the variables that have defaults. Only those may be left out.
  std::optional<std::vector<Value>> unbuilt_state(const eval::Instance& instance, const eval::Given& given) {
    if (!is_legal_unbuilt) return std::nullopt;
    const lang::Rules& rules = *instance.rules;
    std::vector<Value> state(rules.first_local - rules.first_state);
    for (std::size_t index = 0; index < state.size(); ++index) {
      const std::size_t slot = rules.first_state + index;
      const bool is_given = slot < given.values.size() && given.values[slot];
      if (is_given == rules.variables[slot].initial.has_value()) return std::nullopt;
      if (is_given && !instance.domains[index].contains(*given.values[slot])) return std::nullopt;
      if (is_given) state[index] = *given.values[slot];
      if (!is_given && rules.variables[slot].shape.depth > 0) state[index] = Value::empty_list();
    }
    const Environment point{instance.fixed, state, given.turn.value_or(Player::first)};
    return is_legal_unbuilt->holds(point, context.budget) ? std::optional(std::move(state)) : std::nullopt;
  }

  // A scope that frees a variable with a default would read what is not built.
  std::optional<Label> label_unbuilt(Held& formula, const Environment& point, Quantity quantity) const {
    const auto is_built = [&](lang::Slot slot) {
      return slot < context.rules->first_state || !context.rules->variables[slot].initial;
    };
    if (!std::ranges::all_of(formula.form.scope.free, is_built)) return std::nullopt;
    return formula.labeller.label_unbuilt(point, quantity);
  }

  std::optional<Label> read_unbuilt(const Environment& point, Quantity quantity, bool takes_checked) {
    for (const std::unique_ptr<Held>& each : held) {
      if (!takes_checked && each->form.evidence.status != Status::proved) break;
      if (const std::optional<Label> label = label_unbuilt(*each, point, quantity)) {
        note_use(each->form);
        return label;
      }
    }
    return std::nullopt;
  }

  Context context;
  bool trust_checked;
  std::optional<Expression> is_legal_unbuilt;  // nothing where the lists of a start must be built
  Cache cache;
  ScopeChooser chooser;
  std::vector<std::unique_ptr<Held>> held;      // the proved ones first
  std::vector<Held> untrusted;                  // the checked ones, where they may not answer
  std::set<std::string> looked_up;              // by key of scope
  std::set<std::string> searched_briefly;       // likewise
  std::map<std::string, std::string> searched;  // and why searching again would not help
  Status status = Status::proved;
};

Answerer::Answerer(std::shared_ptr<const lang::Rules> rules, AnswererOptions options)
    : state_(std::make_unique<State>(std::move(rules), options)) {}

Answerer::~Answerer() = default;

bool Answerer::recall(const Question& question) {
  const Environment point = point_of(question.instance, question.position);
  if (!has_formulas(*question.instance.rules, question.quantity)) return false;
  if (state_->covering(point, question.quantity)) return true;
  state_->load(state_->chooser.plain_scope(question.quantity));
  for (const Scope& scope :
       state_->chooser.scopes_for(point, question.given, question.quantity, question.from_contest, true)) {
    state_->load(scope);
  }
  return state_->covering(point, question.quantity) != nullptr;
}

std::optional<engine::Refusal> Answerer::find(const Question& question) {
  if (!has_formulas(*question.instance.rules, question.quantity)) {
    const eval::ValueDomain& domain = eval::working_domain(*question.instance.rules, question.quantity);
    return engine::Refusal{"formulas give no " + std::string(domain.noun)};
  }
  const Environment point = point_of(question.instance, question.position);
  if (awaits_heaps(question, state_->trust_checked, state_->context.budget)) {
    return engine::Refusal{"none is sought while the heap engine may yet answer"};
  }
  std::optional<std::string> first_reason;
  for (const Scope& scope :
       state_->chooser.scopes_for(point, question.given, question.quantity, question.from_contest, true)) {
    const std::optional<std::string> reason = state_->search(scope);
    if (!reason && state_->covering(point, question.quantity)) return std::nullopt;
    if (!first_reason) first_reason = reason;
  }
  for (State::Held& held : state_->untrusted) {
    if (held.labeller.label(point, question.quantity)) {
      const std::string& obstacle = held.form.evidence.reason;
      return engine::Refusal{"one fits but is not proved" + (obstacle.empty() ? "" : ", since " + obstacle) +
                             "; --trust-checked lets it answer: " + one_line_of(*state_->context.rules, held.form)};
    }
  }
  return engine::Refusal{first_reason.value_or("the formula that was found does not cover this position")};
}

std::optional<Label> Answerer::label(const eval::Instance& instance, const eval::Position& position,
                                     Quantity quantity) {
  if (quantity == Quantity::canonical) return std::nullopt;
  const Environment point = point_of(instance, position);
  for (const std::unique_ptr<State::Held>& held : state_->held) {
    if (const std::optional<Label> label = held->labeller.label(point, quantity)) {
      state_->note_use(held->form);
      return Label{label->winner, label->number};  // a copy of the whole would wait for the narrow stores that made it
    }
  }
  return std::nullopt;
}

// Only the first formula is asked, since `label` prefers it wherever it covers.
std::size_t Answerer::label_starts(Columns starts, Winner* winners) {
  if (state_->held.empty()) return 0;
  State::Held& held = *state_->held.front();
  held.labeller.label_starts(starts, winners);
  if (starts.rows > 0) state_->note_use(held.form);
  return starts.rows;
}

std::optional<Fraction> Answerer::number(const eval::Instance& instance, const eval::Position& position) {
  for (const std::unique_ptr<State::Held>& held : state_->held) {
    const std::optional<Label> label = held->labeller.label(point_of(instance, position), Quantity::canonical);
    if (!label) continue;
    state_->note_use(held->form);
    const std::optional<CertificateTree>& certificate = held->form.certificate;
    return Fraction{label->number, (certificate ? certificate->formula : held->form.formula).denominator};
  }
  return std::nullopt;
}

std::optional<Label> Answerer::label_unbuilt(const eval::Instance& instance, const eval::Given& given,
                                             Quantity quantity, bool from_contest) {
  if (!state_->is_legal_unbuilt || quantity == Quantity::canonical) return std::nullopt;
  if (!has_formulas(*instance.rules, quantity)) return std::nullopt;
  const lang::Rules& rules = *instance.rules;
  Budget& budget = state_->context.budget;
  const std::optional<std::vector<Value>> state = state_->unbuilt_state(instance, given);
  if (!state) return std::nullopt;
  const Environment point{instance.fixed, *state, given.turn.value_or(Player::first)};
  std::optional<Label> label = state_->read_unbuilt(point, quantity, false);
  if (label || default_size(rules, point, given, budget) <= most_built_items) return label;
  state_->load(state_->chooser.plain_scope(quantity));
  label = state_->read_unbuilt(point, quantity, true);
  for (const Scope& scope : state_->chooser.scopes_for(point, given, quantity, from_contest, false)) {
    if (label) break;
    state_->load(scope);
    label = state_->read_unbuilt(point, quantity, true);
    if (label) break;
    state_->search_briefly(scope);
    label = state_->read_unbuilt(point, quantity, true);
  }
  return label;
}

std::optional<std::vector<Value>> Answerer::opening(const eval::Instance& instance, const eval::Given& given) {
  const Context& context = state_->context;
  const auto state =
      state_->trust_checked && !context.rules->mover ? state_->unbuilt_state(instance, given) : std::nullopt;
  if (!state) return std::nullopt;
  const Environment point{instance.fixed, *state, given.turn.value_or(Player::first)};
  for (const std::unique_ptr<State::Held>& held : state_->held) {
    const std::optional<Label> label = state_->label_unbuilt(*held, point, Quantity::outcome);
    if (!label || label->winner != win_for(point.turn)) continue;
    // A certificate tells what each move is worth, where the board can be built.
    if (held->form.certificate && default_size(*context.rules, point, given, context.budget) <= most_built_items)
      continue;
    if (!std::exchange(held->has_sought_opening, true)) held->opening = find_opening(context, held->form);
    if (!held->opening) continue;
    state_->status = Status::checked;
    context.budget.warn("the first winning move rests on a formula that is not proved: " + held->opening->evidence);
    return held->opening->arguments_at(context, point);
  }
  return std::nullopt;
}

MoveList Answerer::keeping_moves(eval::Interpreter& interpreter, const eval::Position& position, Quantity quantity,
                                 std::size_t most, Gaps gaps) {
  State::Held* held = state_->covering(point_of(interpreter.instance(), position), quantity);
  if (held == nullptr) return {};
  return moves_by_formula(held->form, held->labeller, interpreter, position, quantity, most, gaps,
                          state_->context.budget);
}

MoveList Answerer::moves_to_grundy(eval::Interpreter& interpreter, const eval::Position& position, Int value,
                                   std::size_t most) {
  State::Held* held = state_->covering(point_of(interpreter.instance(), position), Quantity::grundy);
  if (held == nullptr) return {};
  return moves_to_value(held->form, held->labeller, interpreter, position, value, most, state_->context.budget);
}

Status Answerer::status() const { return state_->status; }

}  // namespace backsolve::formula
