#include "solver/values/sum_values.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/effort.hpp"
#include "engines/misere/misere.hpp"
#include "engines/partisan/partisan.hpp"
#include "eval/context.hpp"
#include "eval/maps.hpp"
#include "formula/answer/answerer.hpp"
#include "reduce/passes/passes.hpp"
#include "solver/schedule/item_sums.hpp"
#include "solver/schedule/schedule.hpp"
#include "symmetry/symmetry.hpp"
#include "verify/verify.hpp"
#include "verify/walk.hpp"

namespace backsolve::solver {
namespace {

using partisan::Form;

// Where a theorem gave the label, the moves may be far too many to try.
constexpr Slice::Checks effort_for_moves{20'000};

constexpr Slice::Checks effort_for_moves_by_formula = steps_in(8);

std::uint64_t magnitude_of(const Value& value) {
  if (!value.is_list()) return static_cast<std::uint64_t>(std::max<Wide>(value.number(), -Wide{value.number()}));
  std::uint64_t greatest = 0;
  for (std::size_t i = 0; i < value.size(); ++i) greatest = std::max(greatest, magnitude_of(value.at(i)));
  return greatest;
}

std::vector<Step> steps_for_form(const lang::Rules& rules, const eval::Position& position, const Options& options) {
  if (options.engine != EngineKind::automatic) return {};
  std::uint64_t magnitude = 0;
  for (std::size_t i = 0; i < position.state.size() && !options.verify; ++i) {
    if (rules.variables[rules.first_state + i].shape.flavour != lang::Flavour::integer) continue;
    magnitude = std::max(magnitude, magnitude_of(position.state[i]));
  }
  return schedule_for_form(magnitude);
}

EngineKind own_engine(const eval::ValueDomain& domain) {
  return domain == eval::canonical_forms ? EngineKind::partisan : EngineKind::misere;
}

Error engine_refusal(EngineKind engine, const std::string& reason, std::string_view flag = "--engine") {
  return {Fault::usage, fmt::format("the {} engine cannot do this job: {}", name_of(engine), reason),
          fmt::format("leave out {}", flag)};
}

std::vector<eval::Position> positions_of(std::span<const Component> sum) {
  std::vector<eval::Position> positions;
  for (const Component& term : sum) positions.push_back(term.position);
  return positions;
}

}  // namespace

// What is kept for one instance.
struct SumValues::Tables {
  Tables(SumValues& values, std::shared_ptr<const eval::Instance> of)
      : owner(values),
        instance(std::move(of)),
        inspector(instance, owner.budget_),
        prover(instance->rules, owner.budget_) {}

  eval::Maps maps_at(const eval::Position& position) {
    if (wanted_maps == eval::Maps::none || (proved_maps && !prover.depends_on_position())) {
      return proved_maps.value_or(eval::Maps::none);
    }
    const symmetry::Verdict verdict = prover.verdict(inspector, position, wanted_maps);
    const bool is_proved = eval::includes(verdict.proved, wanted_maps);
    trusts_maps |= !is_proved && owner.options_.trust_symmetry;
    if (!is_proved) {
      owner.budget_.warn(trusts_maps ? verdict.doubt + "; it is used on trust, and the answer is wrong if it is false"
                                     : "no symmetry is used without --trust-symmetry, since " + verdict.doubt);
    }
    return *(proved_maps = is_proved || trusts_maps ? wanted_maps : eval::Maps::none);
  }

  // A formula is sought once. It then answers wherever it can, and the table elsewhere.
  Form form_of(const eval::Position& position) {
    const Options& options = owner.options_;
    const eval::Given given;
    const formula::Question question{*instance, position, given, Quantity::canonical, false};
    for (const Step& step : formulas ? std::vector<Step>() : steps_for_form(*instance->rules, position, options)) {
      if (step.approach == Approach::cached_formula) {
        formulas.emplace(instance->rules,
                         formula::AnswererOptions{options.cache_directory, options.trust_checked, &owner.budget_});
        if (formulas->recall(question)) break;
      } else if (step.approach == Approach::new_formula) {
        within_effort(owner.budget_, step.effort.value(), [&] { formulas.value().find(question); });
      } else if (Form form{};
                 step.effort && within_effort(owner.budget_, *step.effort, [&] { form = tabled_form_of(position); })) {
        return form;
      }
    }
    const std::optional<formula::Fraction> number = formulas ? formulas->number(*instance, position) : std::nullopt;
    if (!number) return tabled_form_of(position);
    if (owner.method_ && owner.method_->status != Status::checked) {
      owner.method_->engine = EngineKind::formula;
      owner.method_->status = formulas->status();
    }
    return owner.forms().number(mpq_class(std::to_string(number->numerator)) /
                                mpq_class(std::to_string(number->denominator)));
  }

  void look_for_items() {
    if (auto item = item_instance_of(*instance, owner.budget_))
      items = std::make_unique<Tables>(owner, std::move(item));
    may_reduce = !items && owner.options_.engine == EngineKind::automatic && !owner.options_.verify;
  }

  // Reduced rules are taken only where they are a list of independent items. Their passes keep every move.
  std::optional<eval::Position> image_of(const eval::Position& position) {
    if (std::exchange(may_reduce, false)) {
      chain = reduce::Pipeline(reduce::all_passes())
                  .chain_for(instance, {&position, 1}, Quantity::canonical, reduce::Consumer::heaps, owner.budget_);
      if (!chain.empty()) reduced = std::make_unique<Tables>(owner, chain.back()->instance());
      if (reduced) reduced->look_for_items();
    }
    auto images = reduced && reduced->items ? reduce::images_of(chain, {&position, 1}) : std::nullopt;
    return images ? std::optional(std::move(images->front())) : std::nullopt;
  }

  // The maps are proved for a position that is asked about, and so for all that it reaches.
  Form tabled_form_of(const eval::Position& position) {
    if (const std::optional<eval::Position> image = image_of(position)) return reduced->tabled_form_of(*image);
    if (items) {
      Form sum = Form::zero;
      for (const eval::Position& item : items_of(position)) sum = owner.forms().add(sum, items->tabled_form_of(item));
      return sum;
    }
    const eval::Maps maps = maps_at(position);
    std::optional<partisan::Engine>& engine = partisan[maps != eval::Maps::none];
    const partisan::MoveMethod moves =
        owner.options_.engine == EngineKind::interpreter ? partisan::MoveMethod::interpreted
        : owner.options_.engine == EngineKind::partisan  ? partisan::MoveMethod::compiled
                                                         : partisan::MoveMethod::as_needed;
    if (!engine) engine.emplace(instance, maps, moves, owner.forms());
    return engine->value_of(position);
  }

  misere::Engine& misere_engine() {
    if (!misere) misere.emplace(instance, owner.options_.engine != EngineKind::interpreter, owner.budget_);
    return *misere;
  }

  SumValues& owner;
  std::shared_ptr<const eval::Instance> instance;
  eval::Interpreter inspector;
  symmetry::MapProver prover;
  eval::Maps wanted_maps =
      owner.options_.symmetry ? partisan::maps_that_keep_forms(*instance->rules) : eval::Maps::none;
  std::optional<eval::Maps> proved_maps;  // at the latest position
  bool trusts_maps = false;
  std::array<std::optional<partisan::Engine>, 2> partisan;  // without the maps, and with them
  std::optional<misere::Engine> misere;
  std::optional<formula::Answerer> formulas;  // once one has been looked for
  std::unique_ptr<Tables> items;              // where the position is a list of independent ones
  bool may_reduce = false;                    // until that has been tried
  reduce::Chain chain;
  std::unique_ptr<Tables> reduced;
};

class SumValues::MoveLister {
 public:
  MoveLister(SumValues& values, std::span<const Component> sum, Player mover, const eval::ValueDomain& domain,
             std::size_t most, bool all)
      : values_(values), sum_(sum), mover_(mover), is_misere_(domain == eval::misere_sums), most_(most) {
    analysis_.label = values.label(sum, mover, domain);
    only_winning_ = !all && analysis_.label.winner == win_for(mover);
    if (is_misere_) parts_ = positions_of(sum);
  }

  SumAnalysis run() && {
    for (term_ = 0; term_ < sum_.size() && !is_full(); ++term_) {
      values_.budget_.check();
      listed_.clear();
      if (!is_misere_)
        against_ = forms().negate(forms().add(form_of(sum_.first(term_)), form_of(sum_.subspan(term_ + 1))));
      sum_[term_].instance ? list_played() : list_written();
    }
    analysis_.more |= is_full();
    if (is_full()) analysis_.moves.pop_back();
    return std::move(analysis_);
  }

 private:
  partisan::Forms& forms() { return values_.forms(); }
  Form form_of(std::span<const Component> sum) { return static_cast<Form>(values_.form_of(sum)); }
  bool is_full() const { return analysis_.moves.size() > most_; }

  Label label_after(std::span<const Component> left) {
    if (is_misere_) {
      std::vector<eval::Position> parts = parts_;
      parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(term_));
      for (const Component& part : left) parts.push_back(part.position);
      return {win_for(values_.tables_for(sum_[0].instance).misere_engine().is_won(parts) ? other(mover_) : mover_)};
    }
    const Form form = form_of(left);
    const bool wins = mover_ == Player::first ? forms().at_most(against_, form) : forms().at_most(form, against_);
    return {win_for(wins ? mover_ : other(mover_)), static_cast<Int>(form)};
  }

  void weigh(const eval::Successor& successor, std::vector<Component> left) {
    const Label label = label_after(left);
    if (only_winning_ && label.winner != win_for(mover_)) return;
    if (sum_[term_].instance && !listed_.emplace(successor.move, successor.arguments).second) return;
    analysis_.moves.push_back({term_, successor, std::move(left), label});
  }

  bool weigh_played(const eval::Successor& move) {
    std::vector<Component> left;
    for (const eval::Position& part : move.splits ? std::span(move.parts) : std::span(&move.position, 1)) {
      left.push_back({sum_[term_].instance, part});
    }
    weigh(move, std::move(left));
    return !is_full();
  }

  void list_written() {
    for (const Form option : forms().moves(static_cast<Form>(sum_[term_].form), mover_)) {
      if (!is_full()) weigh({}, {{.form = static_cast<Int>(option)}});
    }
  }

  // The winning moves of a term that decides the sum alone.
  void list_solved(formula::Answerer& formulas, eval::Interpreter& interpreter, const eval::Position& position) {
    formula::MoveList list;
    within_effort(values_.budget_, effort_for_moves_by_formula, [&] {
      list = formulas.keeping_moves(interpreter, position, Quantity::outcome, most_ + 1, formula::Gaps::allowed);
    });
    analysis_.more |= !list.complete;
    for (const eval::Successor& move : list.moves) {
      if (!weigh_played(move)) break;
    }
  }

  void list_played() {
    const Component& term = sum_[term_];
    eval::Position position{term.position.state, mover_};
    bool may_be_vast = false;
    if (is_misere_) {
      misere::Engine& engine = values_.tables_for(term.instance).misere_engine();
      parts_[term_] = position;
      if (const auto moves = engine.moves_in(parts_, term_, only_winning_, most_ + 1 - analysis_.moves.size())) {
        for (const eval::Successor& move : *moves) weigh_played(move);
        return;
      }
      may_be_vast = engine.has_used_period();
    }
    eval::Interpreter interpreter(term.instance, values_.budget_);
    if (std::optional<formula::Answerer>& formulas = values_.tables_for(term.instance).formulas) {
      may_be_vast = formulas->number(*term.instance, position).has_value();
      if (may_be_vast && only_winning_ && against_ == Form::zero) return list_solved(*formulas, interpreter, position);
    }
    const auto walk = [&] {
      if (interpreter.ending(position)) return;
      interpreter.for_each_move(position, [this](const eval::Successor& move) { return weigh_played(move); });
    };
    if (!may_be_vast) return walk();
    analysis_.more |= !within_effort(values_.budget_, effort_for_moves, walk);
  }

  SumValues& values_;
  std::span<const Component> sum_;
  Player mover_;
  bool is_misere_;
  std::size_t most_;
  bool only_winning_ = false;
  std::vector<eval::Position> parts_;  // of a misère sum
  std::size_t term_ = 0;
  Form against_ = Form::zero;  // the negative of the other terms
  std::set<std::pair<std::size_t, std::vector<Value>>> listed_;
  SumAnalysis analysis_;
};

SumValues::SumValues(const Options& options, Budget& budget) : options_(options), budget_(budget) {}
SumValues::~SumValues() = default;

partisan::Forms& SumValues::forms() {
  if (!forms_) forms_ = std::make_unique<partisan::Forms>(budget_);
  return *forms_;
}

void SumValues::begin_job() { method_.reset(); }

void SumValues::forget_tables() {
  if (method_) amend(*method_);
  tables_.clear();
}

SumValues::Tables& SumValues::tables_for(const std::shared_ptr<const eval::Instance>& instance) {
  for (Tables& tables : tables_) {
    const eval::Instance& kept = *tables.instance;
    if (&kept == instance.get() || (kept.rules == instance->rules && kept.fixed == instance->fixed)) return tables;
  }
  Tables& tables = tables_.emplace_back(*this, instance);
  if (options_.engine != EngineKind::interpreter && !instance->rules->no_canonical) {
    tables.look_for_items();
  }
  return tables;
}

const eval::ValueDomain* SumValues::domain_for(const lang::Rules& rules, Quantity asked) const {
  const eval::ValueDomain& working = eval::working_domain(rules, asked);
  if (working.is_among({&eval::canonical_forms, &eval::misere_sums})) return &working;
  if (options_.engine != EngineKind::partisan && options_.engine != EngineKind::misere) return nullptr;
  if (asked != Quantity::outcome) throw engine_refusal(options_.engine, eval::domain_of(asked).refusal());
  return options_.engine == EngineKind::partisan ? &eval::canonical_forms : &eval::misere_sums;
}

EngineKind SumValues::engine_for(const eval::ValueDomain& domain) const {
  return options_.engine == EngineKind::automatic ? own_engine(domain) : options_.engine;
}

void SumValues::require(const eval::ValueDomain& domain, const lang::Rules& rules) const {
  if (std::optional<Error> error = domain.obstacle(rules)) throw Error(std::move(*error));
  const EngineKind engine = engine_for(domain);
  if (engine != own_engine(domain) && engine != EngineKind::interpreter) throw engine_refusal(engine, domain.refusal());
  if (!options_.store.empty()) throw engine_refusal(engine, "it keeps no table on disk", "--store");
}

Explanation SumValues::explain(const eval::ValueDomain& domain, const lang::Rules& rules,
                               const eval::Position& position) const {
  require(domain, rules);
  Explanation explanation{engine_for(domain), "it gives " + std::string(domain.noun)};
  if (domain != eval::canonical_forms) return explanation;
  for (const Step& step : steps_for_form(rules, position, options_)) explanation.steps.push_back(step.explained());
  return explanation;
}

void SumValues::amend(Method& method) const {
  if (!method_) return;
  method.engine = method_->engine;
  method.verified = method_->verified;
  method.trusted_symmetry |= method_->trusted_symmetry;
  if (method.status == Status::exact) method.status = method_->status;
  for (const Tables& tables : tables_) {
    if (tables.misere && tables.misere->has_used_period() && method.status == Status::exact)
      method.status = Status::proved;
    method.trusted_symmetry |= tables.trusts_maps;
  }
  if (method.trusted_symmetry) method.status = Status::checked;
}

Int SumValues::form_of(std::span<const Component> sum) {
  Form total = Form::zero;
  for (const Component& term : sum) {
    total = forms().add(total, term.instance ? tables_for(term.instance).form_of(term.position) : Form(term.form));
  }
  return static_cast<Int>(total);
}

Label SumValues::unverified_label(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain) {
  if (!method_) method_ = Method{engine_for(domain)};
  if (domain == eval::canonical_forms) {
    const Int form = form_of(sum);
    return {forms().winner(static_cast<Form>(form), mover), form};
  }
  if (sum.empty()) return {win_for(mover)};
  Tables& tables = tables_for(sum.front().instance);
  if (std::ranges::any_of(sum, [&](const Component& term) { return &tables_for(term.instance) != &tables; })) {
    throw Error(Fault::usage, "the terms of a misère sum must be of one game, with the same parameters",
                "set the parameters in the first term alone");
  }
  return {win_for(tables.misere_engine().is_won(positions_of(sum)) ? mover : other(mover))};
}

Label SumValues::label(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain) {
  for (const Component& term : sum) {
    if (term.instance) require(domain, *term.instance->rules);
  }
  const Label label = unverified_label(sum, mover, domain);
  if (!options_.verify || sum.empty()) return label;
  for (const Component& term : sum) {
    if (term.instance) verify(term.instance, {&term.position, 1}, domain);
  }
  if (domain == eval::misere_sums &&
      misere::Engine(sum[0].instance, false, budget_).is_won(positions_of(sum)) != (label.winner == win_for(mover))) {
    throw Error(Fault::system, "--verify found a fault in backsolve: the quotient and a search disagree on the sum");
  }
  return label;
}

std::vector<Label> SumValues::label_each(const std::shared_ptr<const eval::Instance>& instance,
                                         std::span<const eval::Position> positions, Quantity asked,
                                         const eval::ValueDomain& domain) {
  require(domain, *instance->rules);
  std::vector<Label> labels;
  for (const eval::Position& position : positions) {
    if (labels.size() % 256 == 255) budget_.check();
    const Label label = unverified_label(std::array{Component{instance, position}}, position.turn, domain);
    labels.push_back(eval::as_asked(asked, label));
  }
  if (options_.verify) verify(instance, positions, domain);
  return labels;
}

SumAnalysis SumValues::analyse(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain,
                               std::size_t most, bool all) {
  return MoveLister(*this, sum, mover, domain, most, all).run();
}

// Every position that play reaches gets its value again, from the interpreter's moves and with no symmetry or quotient.
// Where no move splits, the verifier derives the winners too.
void SumValues::verify(const std::shared_ptr<const eval::Instance>& instance, std::span<const eval::Position> starts,
                       const eval::ValueDomain& domain) {
  const auto label_of = [&](const eval::Position& position) {
    return unverified_label(std::array{Component{instance, position}}, position.turn, domain);
  };
  eval::Interpreter interpreter(instance, budget_);
  if (!instance->rules->has_parts) {
    const auto labeller = [&](std::span<const eval::Position> positions) {
      std::vector<Label> labels;
      for (const eval::Position& position : positions) labels.push_back(label_of(position));
      return labels;
    };
    const eval::Maps declared = options_.symmetry ? eval::Maps::all : eval::Maps::none;
    verify::check(interpreter, starts, Quantity::outcome, declared, labeller, budget_);
  }
  const verify::Walk walk(interpreter, starts, eval::Maps::none, budget_);
  partisan::Engine plain_forms(instance, eval::Maps::none, partisan::MoveMethod::interpreted, forms());
  misere::Engine plain_sums(instance, false, budget_);
  for (verify::Id id = 0; id < walk.reached; ++id) {
    if (id % 256 == 255) budget_.check();
    const eval::Position position = walk.position(id);
    const Label label = label_of(position);
    if (domain == eval::canonical_forms
            ? Form(label.number) == plain_forms.value_of(position)
            : plain_sums.is_won({&position, 1}) == (label.winner == win_for(position.turn))) {
      continue;
    }
    throw Error(Fault::system, "verification failed at " + eval::describe_briefly(*instance->rules, position),
                "this is a fault in backsolve, or in a trusted map; use `--engine interpreter --no-symmetry`");
  }
  method_->verified = method_->verified.value_or(0) + walk.reached;
}

}  // namespace backsolve::solver
