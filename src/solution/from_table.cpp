// Chooses the table that a program fills: of which game, by which technique, and for which queries at once.
#include <algorithm>

#include "solution/plan.hpp"
#include "solution/trials.hpp"

namespace backsolve::solution {
namespace {

// Those that can answer every query, the plainest first.
std::vector<Technique> techniques_for(const Problem& problem, const Subject& subject, bool is_tried) {
  const lang::Rules& rules = *subject.rules;
  std::vector<Technique> techniques;
  if (!problem.asks(Op::remoteness) && !problem.asks(Op::endless)) {
    if (!is_tried) techniques.push_back(Technique::loops);
    if (is_tried && !rules.no_grundy && !subject.is_item) techniques.push_back(Technique::splitting);
    techniques.push_back(Technique::memoised_search);
  }
  if (is_tried && rules.scored && rules.endless_winner && !problem.asks(Op::remoteness))
    techniques.push_back(Technique::dijkstra);
  if (!rules.scored && !rules.has_parts && !subject.is_item && !problem.asks(Op::grundy))
    techniques.push_back(Technique::retrograde_analysis);
  return techniques;
}

// Trials take the first that fits, and are spared those that would do the same work again.
std::vector<Sharing> sharings_for(const Problem& problem, const TablePlan& table, const Starts& starts, bool is_tried) {
  std::vector sharings{Sharing::parameters, Sharing::none};
  if (is_tried && table.is_hashed) std::ranges::reverse(sharings);
  if (is_tried && starts.count <= static_cast<Real>(problem.queries.size())) sharings = {Sharing::none};
  if (problem.queries.size() > 1 && !table.subject.is_item)
    sharings.insert(is_tried ? sharings.begin() : sharings.end(), Sharing::position);
  return sharings;
}

// The same game, with its moves offered from the last to the first.
Subject with_moves_reversed(Subject subject) {
  auto rules = std::make_shared<lang::Rules>(*subject.rules);
  std::ranges::reverse(rules->moves);
  for (lang::Move& move : rules->moves) {
    for (Expr& binder : move.binders) binder.operands[0] = make_operation(Op::reverse, {binder.operands[0]});
  }
  subject.rules = std::move(rules);
  return subject;
}

// Tries each technique and each way to share its tables, and remembers the most telling reason for a refusal.
class TableChooser {
 public:
  TableChooser(const Problem& problem, Trials* trials, Real largest_box)
      : problem_(problem), trials_(trials), largest_box_(largest_box) {
    if (problem.rules->has_parts && problem.rules->no_grundy)
      throw Unfit{"none is written for partisan or misère sums"};
    if (problem.asks(Op::endless) && may_draw(*problem.rules) && !problem.rules->endless_winner)
      throw Unfit{"`endless` has no answer where both `draw if` and endless play draw"};
  }

  std::optional<Plan> plan_for(const Subject& subject, const Starts& starts) {
    std::optional<TablePlan> table, too_deep;
    is_costed_ = false;
    for (const Technique technique : techniques_for(problem_, subject, trials_ != nullptr)) {
      // Retrograde analysis does all the work of a search, and more.
      if (trials_ != nullptr && is_costed_ && technique == Technique::retrograde_analysis && !is_too_deep()) break;
      const bool needs_grundy = subject.is_item || problem_.asks(Op::grundy) || technique == Technique::splitting;
      const Entry entry = entry_for(*subject.rules, needs_grundy, technique == Technique::retrograde_analysis);
      try {
        if (!table || depends_on_turn(*subject.rules, table->entry) != depends_on_turn(*subject.rules, entry))
          table = {subject,
                   space_of(subject.rules, problem_.constants, entry, starts.extents,
                            {.box = trials_ == nullptr,
                             .end_of_play = technique != Technique::retrograde_analysis && !subject.rules->scored},
                            problem_.budget)};
        if (subject.is_item && !table->space.is_acyclic) throw Unfit{"an item may repeat"};
      } catch (const Unfit& unfit) {
        note(unfit);
        break;
      }
      table->entry = entry;
      table->is_hashed = table->space.positions > largest_box_ && !table->space.axes.empty();
      if (std::optional<Plan> plan = plan_for(*table, technique, starts)) return plan;
      const bool stops_at_a_win = entry == Entry::mover_wins || entry == Entry::winner;
      if (technique == Technique::memoised_search && stops_at_a_win && is_too_deep()) too_deep = table;
    }
    if (trials_ == nullptr || !too_deep || problem_.asks(Op::winning_moves)) return std::nullopt;
    // How deep it goes then depends on which moves it tries first.
    too_deep->subject = with_moves_reversed(subject);
    return plan_for(*too_deep, Technique::memoised_search, starts);
  }

  Unfit refusal{"none gives all that the block asks"};

 private:
  // The plainer way to share is taken unless it is twice as slow.
  std::optional<Plan> plan_for(TablePlan table, Technique technique, const Starts& starts) {
    std::optional<Plan> best;
    for (const Sharing sharing : sharings_for(problem_, table, starts, trials_ != nullptr)) {
      table.sharing = sharing;
      try {
        Plan plan = write_table_program(problem_, table, technique);
        trials_ != nullptr ? trials_->cost_out(plan) : cost_out(plan, problem_.budget);
        if (trials_ != nullptr) return plan;
        if (!best || plan.steps < 2 * best->steps) best = std::move(plan);
      } catch (const Unfit& unfit) {
        note(unfit);
      }
    }
    return best;
  }

  bool is_too_deep() const { return refusal.cause == Unfit::Cause::depth; }

  // A cost tells more than any refusal that follows it.
  void note(const Unfit& unfit) {
    if (!is_costed_) refusal = unfit;
    is_costed_ |= unfit.cause != Unfit::Cause::other;
  }

  const Problem& problem_;
  Trials* trials_;  // null where costs must be bounded
  Real largest_box_;
  bool is_costed_ = false;
};

}  // namespace

// A reduction makes a program harder to read, so it is used only where the rules before it do not fit.
Plan plan_from_table(const Problem& problem) {
  TableChooser chooser(problem, nullptr, code::infinity);
  for (const Subject& subject : subjects_of(problem)) {
    const std::optional<Starts> starts = starts_of(problem, subject);
    if (std::optional<Plan> plan = starts ? chooser.plan_for(subject, *starts) : std::nullopt) return std::move(*plan);
  }
  throw Unfit{chooser.refusal};
}

// Trials take seconds, so only the smallest form of the game gets them.
Plan plan_by_trial(const Problem& problem, const Game& game, Real largest_box) {
  Trials trials(game, problem.budget);
  TableChooser chooser(problem, &trials, largest_box);
  const std::vector<Subject> subjects = subjects_of(problem);
  for (auto subject = subjects.rbegin(); subject != subjects.rend(); ++subject) {
    const std::optional<Starts> starts = starts_of(problem, *subject);
    if (!starts) continue;
    if (std::optional<Plan> plan = chooser.plan_for(*subject, *starts)) return std::move(*plan);
    break;
  }
  throw Unfit{chooser.refusal};
}

}  // namespace backsolve::solution
