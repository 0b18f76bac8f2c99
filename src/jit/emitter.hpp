// Writes `ir` terms through a builder, for one position or for a vector of them.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/budget.hpp"
#include "ir/model.hpp"
#include "jit/builder.hpp"

namespace backsolve::jit {

// A constant list laid out flat, with one spare entry at the end of each array.
struct FlatTable {
  // The items of list i of level d are numbers `starts[d][i]` up to `starts[d][i + 1]` of the next level, and those of
  // the last level are in `items`. Level 0 is the table itself.
  std::vector<std::vector<Int>> starts;
  std::vector<std::optional<Int>> strides;  // by level: the length that all its lists share, if they do
  MachineType item;                         // the narrowest that holds every integer, with its sign
  std::vector<std::byte> items;
};

// The tables that generated code reads: it must outlive that code. Each is flattened at its first use.
class Tables {
 public:
  explicit Tables(Budget& budget) : reservation_(budget, "the tables of compiled rules") {}

  const FlatTable& flat(const ir::Terms& terms, std::size_t table);

 private:
  Reservation reservation_;
  std::map<std::size_t, FlatTable> tables_;
};

// The least of 8, 16, 32 and 64 bits that hold the interval with its sign.
unsigned bits_for(ir::Interval range);

// Each term is written once, without branches, where it is first asked for. It is a vector if anything that it reads
// is one, and then its lanes are as narrow as its interval allows; a scalar is an i64. A condition is an i1.
// A variable outside its range gives meaningless results in its own lane, but never a trap or a stray load.
class Emitter {
 public:
  // Asked about each term before its operands are; nothing leaves it to the emitter. It may use the emitter.
  using Hook = std::function<std::optional<Operand>(ir::Term)>;

  // `terms` may grow while the emitter lives.
  Emitter(Builder& code, const ir::Terms& terms, Tables& tables, Hook hook = {});

  // Says what a variable, or any other term, stands for: an i1 for 0 or 1, or else a signed number of any width.
  // If it stood for something else, all that was written is forgotten.
  void bind(ir::Term term, Operand operand);

  Operand natural(ir::Term term);                      // in whatever width it has
  Operand integer(ir::Term term, unsigned bits = 64);  // cut short if it does not fit
  Operand condition(ir::Term term);                    // an i1: it is not 0

  // Writes `body` in a scope of its own, inside a loop over the binder's values. `repeats` is a hint for the loop.
  void for_each(const ir::Binder& binder, const Builder::Body& body, BranchHint repeats = BranchHint::even);

  // Open one inside each branch or loop body: what is bound or written there is forgotten when it closes.
  class Scope {
   public:
    explicit Scope(Emitter& emitter) : emitter_(emitter), mark_(emitter.history_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Emitter& emitter_;
    std::size_t mark_;
  };

 private:
  struct Entry {
    std::optional<Operand> operand;
    bool bound = false;
  };

  const Entry& entry(ir::Term term);
  void remember(ir::Term term, Entry value);
  Operand write(const ir::Node& node);
  Operand write_division(const ir::Node& node, unsigned bits);
  Operand write_shift(const ir::Node& node, unsigned bits);
  Operand write_overflow(const ir::Node& node);
  Operand write_look_up(const ir::Node& node);
  Operand write_call(const ir::Node& node, Int (*function)(Int, Int, Int), Int op);
  unsigned lanes_of(const ir::Node& node);

  Builder& code_;
  const ir::Terms& terms_;
  Tables& tables_;
  Hook hook_;
  std::vector<Entry> entries_;                       // by term
  std::vector<std::pair<ir::Term, Entry>> history_;  // what each change replaced
};

}  // namespace backsolve::jit
