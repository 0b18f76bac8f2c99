// Evaluates expressions about an unordered list of few values, from how many items have each value.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "reduce/analysis/order.hpp"

namespace backsolve::reduce {

// An item that an index stands for. Such items are numbered from 0.
using ItemName = int;
inline constexpr ItemName no_item = -1;
inline constexpr ItemName unnamed_mark = -2;  // whatever the one mark stands for: no item, or one that has no name yet

// A list, up to order, as groups of equal items. An item with a name is a group of its own.
struct Group {
  Expr value;  // may fault where the size is 0
  Expr size;
  ItemName name = no_item;
};
using Bag = std::vector<Group>;

// What is known, along one way through a rule, of the variables that the reduced rules lack.
struct Tally {
  std::map<Slot, Bag> bags;
  std::map<Slot, ItemName> indices;
  std::map<Slot, Expr> numbers;  // locals that stand for their value
  ItemName names = 0;            // how many are in use

  bool has_unnamed_mark() const;
};

// One way to bind a clause, and how many of its values are of that kind.
struct Choice {
  Tally tally;
  Expr ways;
  ItemName name = no_item;   // of the item that it takes, if that had one before
  std::optional<Int> value;  // of that item, where it had no name and is not the marked one
};

// Thrown where an `unnamed_mark` must be told from other items. The caller starts again, with a case for each value.
struct MarkNeedsName {};

// Throws a Obstacle where an expression cannot be said in counts.
class TallyReader {
 public:
  // `mark` reads the variable that holds 0 for no item, and else the place of the item's value in `values`, from 1.
  TallyReader(const Unordered& list, std::vector<Int> values, std::optional<Expr> mark);

  bool lacks(Slot slot) const { return list_.bags.contains(slot) || list_.indices.contains(slot); }
  // Whether it reads a variable that the reduced rules lack.
  bool is_affected(const Expr& expr) const;
  bool is_bag(const Expr& expr) const;

  Expr number(const Expr& expr, const Tally& tally);  // or a list that does not depend on the order
  Bag bag(const Expr& expr, const Tally& tally);
  ItemName item(const Expr& index, const Tally& tally);

  // The source of the clause is a bag, or all the indices.
  std::vector<Choice> choices(const Expr& each, const Tally& tally);

  [[noreturn]] static void block(const Expr& expr);

 private:
  std::vector<Choice> picks(Slot local, const Tally& tally) const;
  void gather(const Expr& comprehension, std::size_t clause, const Choice& so_far, Bag& groups);
  Bag plain_bag(const Expr& expr, const Tally& tally);
  Expr comparison(const Expr& expr, const Tally& tally);
  std::optional<Tally> inside_def(const Expr& def, const Tally& tally);
  void spend(const Expr& expr);

  const Unordered& list_;
  std::vector<Int> values_;
  std::optional<Expr> mark_;
  std::size_t work_ = 0;
};

// How many items have that value.
Expr count_in(const Bag& bag, const Expr& value);

// `value`, or 0 for a group with no items if it could fault there.
Expr guarded(const Group& group, Expr value);

}  // namespace backsolve::reduce
