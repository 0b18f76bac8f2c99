// Positions and sums whose values are no nimbers: canonical forms in partisan games, and outcomes in misère play.
// One engine has each of those value domains, so there are no offers to weigh.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include "backsolve/solver.hpp"
#include "eval/interpreter.hpp"
#include "eval/value_domain.hpp"

namespace backsolve::partisan {
class Forms;
}

namespace backsolve::solver {

// A term of a sum. Its turn does not matter.
struct Component {
  std::shared_ptr<const eval::Instance> instance;  // null for a value that was written
  eval::Position position;
  Int form = 0;  // that value, as in `Label::number`
};

struct ComponentMove {
  std::size_t term = 0;
  eval::Successor successor;    // unless the term is a written value
  std::vector<Component> left;  // what takes the term's place
  Label label;                  // the winner of the whole sum, and the form of what is left
};

struct SumAnalysis {
  Label label;
  std::vector<ComponentMove> moves;  // term by term in the rules' order, each name once
  bool more = false;                 // there are others, or there may be

  bool has_ended() const { return moves.empty() && !more; }
};

class SumValues {
 public:
  SumValues(const Options& options, Budget& budget);
  ~SumValues();

  // The domain in which this answers the question; null if it is one for the schedule.
  const eval::ValueDomain* domain_for(const lang::Rules& rules, Quantity asked) const;
  // Throws, with the reason, unless the game has that domain and the options allow its engine.
  void require(const eval::ValueDomain& domain, const lang::Rules& rules) const;

  // Each position alone, with its own turn.
  std::vector<Label> label_each(const std::shared_ptr<const eval::Instance>& instance,
                                std::span<const eval::Position> positions, Quantity asked,
                                const eval::ValueDomain& domain);
  Label label(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain);

  // Lists at most `most` moves: those that win, unless none does or all are asked for.
  SumAnalysis analyse(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain, std::size_t most,
                      bool all = false);

  partisan::Forms& forms();
  const Options& options() const { return options_; }

  void begin_job();
  void forget_tables();
  // Adds how the job's answers from here were reached, if there were any.
  void amend(Method& method) const;
  Explanation explain(const eval::ValueDomain& domain, const lang::Rules& rules, const eval::Position& position) const;

 private:
  struct Tables;
  class MoveLister;

  EngineKind engine_for(const eval::ValueDomain& domain) const;
  Tables& tables_for(const std::shared_ptr<const eval::Instance>& instance);
  Int form_of(std::span<const Component> sum);
  Label unverified_label(std::span<const Component> sum, Player mover, const eval::ValueDomain& domain);
  void verify(const std::shared_ptr<const eval::Instance>& instance, std::span<const eval::Position> starts,
              const eval::ValueDomain& domain);

  const Options& options_;
  Budget& budget_;
  std::unique_ptr<partisan::Forms> forms_;  // made at its first use, and kept whatever the parameters
  std::list<Tables> tables_;
  std::optional<Method> method_;
};

}  // namespace backsolve::solver
