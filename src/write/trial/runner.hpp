// The interpreter of programs behind `run_trial`. It prints nothing.
#pragma once

#include <map>
#include <queue>
#include <unordered_map>

#include "write/code/meter.hpp"
#include "write/trial/trial.hpp"

namespace backsolve::code {

class Runner {
 public:
  Runner(const Program& program, std::string_view input, TrialLimits limits, Budget& budget);

  Trial run() &&;

 private:
  enum class Flow : std::uint8_t { goes_on, leaves, returns };
  using Visit = FunctionRef<bool(const Value&)>;  // false ends the walk

  struct Stopped {
    std::string failure;  // empty where enough tests have run
    bool is_too_deep = false;
  };
  struct Function {
    const Statement* statement = nullptr;
    std::vector<Slot> locals;
  };

  Int integer(const Expr& expr) {
    ++work_;
    return expr.op == Op::variable ? frame_[expr.slot].number() : expr.op == Op::number ? expr.number : compute(expr);
  }
  Value value(const Expr& expr);
  const Value& borrow(const Expr& list, Value& spare);
  Int compute(const Expr& expr);
  Int arithmetic(const Expr& expr);
  Value bind(const Expr& expr);
  Value aggregate(const Expr& expr);
  Value build(const Expr& expr);
  Value rearrange(const Expr& expr);
  Value product(const Value& factors);
  bool walk(const Expr& source, Visit visit);
  bool walk(std::span<const Expr> clauses, Visit visit);
  std::size_t place(const Expr& index, std::size_t count);

  Value call(const Expr& expr);
  Value call(const Function& function, const Expr& expr);
  Value call(Library function, const Expr& expr);
  Value read(Library function);
  Int number_of(const Expr& call);

  Flow run(const Block& block);
  Flow run(const Statement& statement);
  Flow run_loop(const Statement& statement);
  void store(const Statement& statement);
  Value& cell(const Expr& list);
  void declare(const Statement& statement);

  void charge_copy(const Value& list);
  void hold(Real bytes);
  void poll();

  const Program& program_;
  std::string_view input_;
  std::size_t consumed_ = 0;
  TrialLimits limits_;
  Budget& budget_;

  std::vector<Value> frame_;
  std::vector<Value> saved_;  // the locals of the calls that are open
  std::map<Slot, Function> functions_;
  std::set<const Statement*> test_loops_;
  Value result_;
  int depth_ = 0;
  int nesting_ = 0;
  int rounds_ = 0;  // of a loop that runs until the input ends

  // A program has one table at a time.
  std::unordered_map<std::string, Int> numbers_;
  std::priority_queue<Value, std::vector<Value>, std::greater<>> heap_;
  int tables_ = 0;

  std::int64_t work_ = 0;
  std::int64_t next_poll_ = 0;
  double extra_steps_ = 0;  // beyond one for each node
  Real bytes_ = 0;
  Real most_bytes_ = 0;
};

}  // namespace backsolve::code
