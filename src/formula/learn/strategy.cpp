#include "formula/learn/strategy.hpp"

#include <algorithm>
#include <map>

#include "base/random.hpp"
#include "formula/learn/decision_list.hpp"
#include "formula/learn/strategy_words.hpp"
#include "formula/learn/sums.hpp"
#include "formula/symbolic.hpp"
#include "formula/syntax.hpp"
#include "ir/algebra.hpp"
#include "ir/evaluator.hpp"
#include "print/printer.hpp"
#include "proof/decide/goal.hpp"

namespace backsolve::formula {
namespace {

using lang::Expr;
using lang::Op;
using proof::Assignment;

constexpr Slice::Checks strategy_effort = steps_in(1.5);
constexpr int strategy_rounds = 12;
constexpr std::size_t most_transitions = 64;
constexpr std::size_t most_actions = 800;

// The position is covered, and play goes on if there is a move.
ir::Term is_in_play(ir::Model& model, const SymbolicCertificate& symbolic) {
  ir::Terms& terms = model.terms;
  ir::Term all = terms.both(symbolic.invariant(), terms.both(model.legal.value, model.assumption));
  for (const ir::Ending& ending : model.endings) {
    if (!ending.reads_stuck) all = terms.both(all, terms.negation(ending.condition));
  }
  return all;
}

// Whether neither player can leave the covered positions. Those of a formula that a table proved are only its starts.
bool is_closed(ir::Model& model, const SymbolicCertificate& symbolic, Budget& budget) {
  ir::Terms& terms = model.terms;
  ir::Term leaves = ir::zero;
  for (const ir::Transition& transition : model.transitions) {
    const ir::Term offered = terms.both(proof::within_bounds(terms, transition), transition.guard);
    leaves = terms.either(leaves, terms.both(offered, symbolic.leaves_invariant(transition)));
  }
  const ir::Term statement = terms.negation(terms.both(is_in_play(model, symbolic), leaves));
  return proof::decide(terms, statement, budget, proof::Effort::brief).status == Status::proved;
}

// The move is offered with those arguments, and `of` holds of its transition.
ir::Term played_with(ir::Model& model, std::size_t move, const std::vector<ir::Term>& arguments,
                     FunctionRef<ir::Term(const ir::Transition&)> of) {
  ir::Terms& terms = model.terms;
  ir::Term holds = ir::zero;
  for (const ir::Transition& transition : model.transitions) {
    if (transition.move != move || transition.guard == ir::zero) continue;
    ir::Term own = terms.both(of(transition), proof::within_bounds(terms, transition));
    ir::Term admitted = ir::one;
    ir::Substitution substitution(terms);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const ir::Term written = transition.arguments[at];
      const bool is_binder = std::ranges::count(transition.binders, written, &ir::Binder::variable) > 0;
      // Terms were simplified for a binder inside its own range, so that is stated apart.
      if (is_binder) admitted = terms.both(admitted, proof::admits(terms, written, arguments[at]));
      if (is_binder) substitution.set(written, arguments[at]);
      if (!is_binder) own = terms.both(own, terms.equal(written, arguments[at]));
    }
    holds = terms.either(holds, terms.both(admitted, substitution(own)));
  }
  return holds;
}

std::size_t arity_of(const lang::Move& move) { return argument_slots(move).size(); }

// Whether its arguments are integers, among which each binder of its transitions stands once.
bool can_be_named(const ir::Model& model, std::size_t move) {
  const lang::Rules& rules = *model.rules;
  const auto is_list = [&](lang::Slot slot) { return rules.variables[slot].shape.depth > 0; };
  if (std::ranges::any_of(argument_slots(rules.moves[move]), is_list)) return false;
  return std::ranges::all_of(model.transitions, [&](const ir::Transition& transition) {
    return transition.move != move || transition.guard == ir::zero ||
           std::ranges::all_of(transition.binders, [&](const ir::Binder& it) {
             return std::ranges::count(transition.arguments, it.variable) == 1;
           });
  });
}

std::optional<ir::Model> small_model_of(const Context& context, const Scope& scope) {
  std::optional<ir::Model> model = model_of(context, scope);
  return model && model->transitions.size() <= most_transitions ? std::move(model) : std::nullopt;
}

// Guesses rules that fit a sample, and adds each position at which the prover finds them wrong.
class StrategySearch {
 public:
  StrategySearch(ir::Model& model, const SymbolicCertificate& symbolic, const StrategyWords& words, Budget& budget)
      : model_(model), terms_(model.terms), symbolic_(symbolic), budget_(budget) {
    for (const Expr& word : words.amounts) add_word(word, false, amounts_);
    for (const Expr& word : words.conditions) add_word(word, true, conditions_);
    const std::size_t formulas = amounts_.size();
    for (std::size_t move = 0; move < model.rules->moves.size(); ++move) {
      if (can_be_named(model, move)) add_actions(move, formulas);
    }
    std::vector<ir::Term> roots;
    for (const auto* list : {&amounts_, &conditions_}) {
      for (const Word& word : *list) roots.push_back(word.term);
    }
    words_ = ir::Evaluator(terms_, roots);
  }

  std::optional<std::vector<PlayRule>> run(std::optional<Player> player) {
    const ir::Term is_his =
        player ? terms_.equal(model_.mover.value, terms_.constant(static_cast<Int>(*player))) : ir::one;
    const ir::Term won = terms_.both(is_his, terms_.both(is_in_play(model_, symbolic_), symbolic_.mover_wins()));
    draw_sample(won);
    for (int round = 0; round < strategy_rounds; ++round) {
      const auto decisions = fit_decisions(~Positions() >> (most_strategy_samples - sampled_), merits_, holds_);
      if (!decisions) break;
      const ir::Term statement =
          terms_.either(terms_.negation(terms_.both(won, has_move(model_))), wins_by(*decisions));
      const proof::Result result = proof::decide(terms_, statement, budget_, proof::Effort::brief);
      if (result.status == Status::proved) return rules_of(*decisions, player);
      if (!result.counterexample || !add_sample(*result.counterexample)) break;
    }
    return std::nullopt;
  }

 private:
  struct Word {
    Expr expr;
    ir::Term term;
  };
  struct Action {
    std::size_t move = 0;
    std::vector<std::size_t> amounts;
  };
  // Whether a move is offered, and whether it wins, with a variable for each argument.
  struct MoveTest {
    std::vector<std::size_t> variables;
    ir::Evaluator evaluator;
  };

  void add_word(const Expr& word, bool is_condition, std::vector<Word>& words) {
    const std::optional<ir::Term> term = term_of(model_, word, budget_);
    if (!term || terms_.constant_of(*term) || std::ranges::count(words, *term, &Word::term) > 0) return;
    words.push_back({word, is_condition ? terms_.truth(*term) : *term});
  }

  std::size_t amount_for(Int number) {
    const ir::Term term = terms_.constant(number);
    const auto known = std::ranges::find(amounts_, term, &Word::term);
    if (known != amounts_.end()) return static_cast<std::size_t>(known - amounts_.begin());
    amounts_.push_back({lang::make_number(number), term});
    return amounts_.size() - 1;
  }

  // An argument is a number that it can be, or one of the first `formulas` amounts.
  void add_actions(std::size_t move, std::size_t formulas) {
    const std::size_t arity = arity_of(model_.rules->moves[move]);
    std::vector<std::vector<std::size_t>> lists{{}};
    MoveTest test;
    std::vector<ir::Term> arguments;
    for (std::size_t at = 0; at < arity; ++at) {
      std::vector<std::size_t> choices;
      bool is_open = arity == 1;
      for (const ir::Transition& transition : model_.transitions) {
        if (transition.move != move || transition.guard == ir::zero) continue;
        const std::optional<Int> constant = terms_.constant_of(transition.arguments[at]);
        is_open |= !constant;
        for (const Int number : constant ? std::vector{*constant} : std::vector<Int>{1, 2, 0}) {
          if (std::ranges::count(choices, amount_for(number)) == 0) choices.push_back(amount_for(number));
        }
      }
      for (std::size_t amount = 0; is_open && amount < formulas; ++amount) choices.push_back(amount);
      std::vector<std::vector<std::size_t>> longer;
      for (const std::size_t choice : choices) {
        for (std::size_t list = 0; list < lists.size() && longer.size() < most_actions; ++list) {
          longer.emplace_back(lists[list]).push_back(choice);
        }
      }
      lists = std::move(longer);
      arguments.push_back(terms_.variable("argument"));
      test.variables.push_back(terms_.variable_index(arguments.back()));
    }
    for (std::vector<std::size_t>& amounts : lists) actions_.push_back({move, std::move(amounts)});
    test.evaluator = ir::Evaluator(terms_, std::array{offered(move, arguments), keeps(move, arguments)});
    tests_[move] = std::move(test);
  }

  ir::Term offered(std::size_t move, const std::vector<ir::Term>& arguments) {
    return played_with(model_, move, arguments, [](const ir::Transition& it) { return it.guard; });
  }

  ir::Term keeps(std::size_t move, const std::vector<ir::Term>& arguments) {
    return played_with(model_, move, arguments,
                       [&](const ir::Transition& it) { return symbolic_.keeps(it, Quantity::outcome); });
  }

  // False where no action wins there.
  bool add_sample(Assignment point) {
    budget_.check();
    point.resize(terms_.variables().size());
    words_.run(point);
    std::map<std::vector<Int>, std::pair<bool, bool>> tried;
    bool is_won = false;
    for (std::size_t action = 0; action < actions_.size(); ++action) {
      MoveTest& test = tests_.at(actions_[action].move);
      std::vector<Int> key{static_cast<Int>(actions_[action].move)};
      for (std::size_t at = 0; at < test.variables.size(); ++at)
        key.push_back(point[test.variables[at]] = words_[actions_[action].amounts[at]]);
      const auto [result, is_new] = tried.try_emplace(std::move(key));
      if (is_new) test.evaluator.run(point);
      if (is_new) result->second = {test.evaluator[0] != 0, test.evaluator[1] != 0};
      const auto [is_offered, wins] = result->second;
      merits_[action].wins[sampled_] = wins;
      merits_[action].loses[sampled_] = is_offered && !wins;
      is_won |= wins;
    }
    for (std::size_t at = 0; at < conditions_.size(); ++at) holds_[at][sampled_] = words_[amounts_.size() + at] != 0;
    sampled_ += is_won ? 1 : 0;
    return is_won;
  }

  // Near the origin, and then further out. Room is left for the prover's positions.
  void draw_sample(ir::Term won) {
    sampled_ = 0;
    merits_.assign(actions_.size(), {});
    holds_.assign(conditions_.size(), {});
    ir::Evaluator is_won(terms_, std::array{won});
    Random random(1);
    std::vector<Assignment> seen;
    for (Int attempt = 0; attempt < 3000 && seen.size() + strategy_rounds < most_strategy_samples; ++attempt) {
      Assignment point = proof::origin(terms_);
      const Int reach = 2 + static_cast<Int>(seen.size()) / 12 + attempt / 100;
      for (const ir::Term variable : ir::variables_in(terms_, std::array{won, model_.turn}))
        draw(variable, reach, random, point);
      for (const ir::Cell& cell : model_.cells) draw(cell.term, reach, random, point);
      is_won.run(point);
      if (is_won[0] == 0 || std::ranges::count(seen, point) > 0) continue;
      seen.push_back(point);
      add_sample(std::move(point));
    }
  }

  void draw(ir::Term term, Int reach, Random& random, Assignment& point) const {
    if (terms_[term].op != Op::variable) return;
    const ir::Variable& variable = terms_.variables()[terms_.variable_index(term)];
    const Wide nearest = std::clamp<Int>(0, variable.range.low, variable.range.high);
    point[terms_.variable_index(term)] =
        variable.choices.empty()
            ? random.between(static_cast<Int>(std::max<Wide>(variable.range.low, nearest - reach)),
                             static_cast<Int>(std::min<Wide>(variable.range.high, nearest + reach)))
            : variable.choices[random.below(variable.choices.size())];
  }

  ir::Term wins_by(const std::vector<Decision>& decisions) {
    ir::Term wins = ir::zero;
    for (auto decision = decisions.rbegin(); decision != decisions.rend(); ++decision) {
      const Action& action = actions_[decision->action];
      std::vector<ir::Term> arguments;
      for (const std::size_t amount : action.amounts) arguments.push_back(amounts_[amount].term);
      ir::Term applies = offered(action.move, arguments);
      for (const std::size_t condition : decision->conditions)
        applies = terms_.both(applies, conditions_[condition].term);
      wins = terms_.either(terms_.both(applies, keeps(action.move, arguments)),
                           terms_.both(terms_.negation(applies), wins));
    }
    return wins;
  }

  std::vector<PlayRule> rules_of(const std::vector<Decision>& decisions, std::optional<Player> player) const {
    std::vector<PlayRule> rules;
    for (const Decision& decision : decisions) {
      PlayRule& rule = rules.emplace_back(PlayRule{.player = player, .move = actions_[decision.action].move});
      for (const std::size_t condition : decision.conditions)
        rule.when = lang::conjoin({rule.when, conditions_[condition].expr});
      for (const std::size_t amount : actions_[decision.action].amounts)
        rule.arguments.push_back(amounts_[amount].expr);
    }
    return rules;
  }

  ir::Model& model_;
  ir::Terms& terms_;
  const SymbolicCertificate& symbolic_;
  Budget& budget_;
  std::vector<Word> amounts_, conditions_;
  ir::Evaluator words_;  // of those two, in a row
  std::vector<Action> actions_;
  std::map<std::size_t, MoveTest> tests_;  // by move
  std::size_t sampled_ = 0;
  std::vector<Merit> merits_;     // by action
  std::vector<Positions> holds_;  // by condition
};

std::vector<PlayRule> strategy_over_integers(const Context& context, const ClosedForm& form) {
  const lang::Rules& rules = *context.rules;
  std::optional<ir::Model> model = small_model_of(context, form.scope);
  CertificateTree certificate = *form.certificate;
  certificate.invariant = lang::conjoin({certificate.invariant, given_of_parameters(rules, form.scope)});
  const std::optional<SymbolicCertificate> symbolic =
      model ? SymbolicCertificate::of(*model, certificate, context.budget) : std::nullopt;
  if (!symbolic || !is_closed(*model, *symbolic, context.budget)) return {};
  StrategySearch search(*model, *symbolic, strategy_words(rules, form), context.budget);
  std::vector<PlayRule> strategy;
  using Players = std::vector<std::optional<Player>>;
  for (const std::optional<Player> player :
       treats_players_alike(rules) ? Players{std::nullopt} : Players{Player::first, Player::second}) {
    const std::optional<std::vector<PlayRule>> own = search.run(player);
    if (!own) return {};
    strategy.insert(strategy.end(), own->begin(), own->end());
  }
  // Where play can go round in circles, keeping the win need not bring it about.
  if (!proof::always_ends(*model, symbolic->invariant(), context.budget, proof::Effort::brief)) return {};
  return strategy;
}

// By the Sprague-Grundy theorem, the winner takes an item whose value g falls under `^ total`, and moves it to that
// value t. The rule is for a game where `g - t`, or the item less t, is proved to be the argument that does so.
std::vector<PlayRule> strategy_for_sum(const Context& context, const ClosedForm& form, const ItemGame& game) {
  const lang::Rules& rules = *context.rules;
  const std::optional<CertificateTree> certificate = item_certificate(rules, *form.certificate);
  if (!certificate || rules.moves.size() != 1 || arity_of(rules.moves[0]) != 2 || arity_of(game.rules->moves[0]) != 1)
    return {};
  std::optional<ir::Model> model = small_model_of({game.rules, context.budget}, game.scope);
  const auto symbolic =
      model && can_be_named(*model, 0) ? SymbolicCertificate::of(*model, *certificate, context.budget) : std::nullopt;
  if (!symbolic) return {};
  ir::Terms& terms = model->terms;
  const ir::Term target = terms.variable("target", {.low = 0});
  const ir::Term asked = terms.both(is_in_play(*model, *symbolic), terms.less(target, symbolic->value()));
  const bool picks_first = rules.moves[0].binders[0].binds != game.rules->moves[0].binders[0].binds;
  const Expr index = make_variable(rules, rules.moves[0].binders[picks_first ? 0 : 1].binds[0]);
  const Expr item = make_operation(Op::index, {make_variable(rules, rules.first_state), index});
  const Expr own = substitute(*certificate->formula.value, rules.first_state, item);
  const Expr wanted = make_operation(Op::bit_xor, {own, *form.certificate->formula.value});
  for (const auto& [from, term] : {std::pair{own, symbolic->value()}, {item, model->cells[0].term}}) {
    const ir::Term reaches = played_with(*model, 0, {terms.subtract(term, target)},
                                         [&](const ir::Transition& it) { return symbolic->reaches(it, target); });
    if (proof::decide(terms, terms.either(terms.negation(asked), reaches), context.budget, proof::Effort::brief)
            .status != Status::proved)
      continue;
    const Expr amount = make_operation(Op::subtract, {from, wanted});
    return {{.when = make_operation(Op::less, {wanted, own}),
             .arguments = picks_first ? std::vector{index, amount} : std::vector{amount, index},
             .any = index.slot}};
  }
  return {};
}

// A `def` may hide a function that a rule calls.
bool prints_as_itself(const lang::Rules& rules, const PlayRule& rule) {
  const auto is_faithful = [&](const Expr& expr, bool is_condition) {
    const Expr closed = rule.any ? substitute(expr, *rule.any, lang::make_number(0)) : expr;
    const std::optional<Expr> printed =
        reduce::free_slots(closed).empty() ? closed : as_printed(rules, closed, is_condition);
    return printed == closed;
  };
  return is_faithful(rule.when, true) &&
         std::ranges::all_of(rule.arguments, [&](const Expr& it) { return is_faithful(it, false); });
}

}  // namespace

std::vector<PlayRule> find_strategy(const Context& context, const ClosedForm& form) {
  const lang::Rules& rules = *context.rules;
  if (form.evidence.status != Status::proved || !form.certificate || form.periodicity || rules.scored) return {};
  if (form.certificate->quantity == Quantity::canonical) return {};
  std::vector<PlayRule> strategy;
  within_effort(context.budget, strategy_effort, [&] {
    const std::optional<ItemGame> game = item_game(context, form.scope);
    strategy = game ? strategy_for_sum(context, form, *game) : strategy_over_integers(context, form);
  });
  if (!std::ranges::all_of(strategy, [&](const PlayRule& rule) { return prints_as_itself(rules, rule); })) return {};
  return strategy;
}

std::vector<StrategyRule> describe(const lang::Rules& rules, const std::vector<PlayRule>& strategy) {
  std::vector<StrategyRule> described;
  for (const PlayRule& rule : strategy) {
    described.push_back({rule.player, is_true(rule.when) ? "" : print::condition_text(rules, rule.when),
                         move_text(rules, rule.move, rule.arguments),
                         rule.any ? std::string(rules.name_in(*rule.any)) : ""});
  }
  return described;
}

}  // namespace backsolve::formula
