// Writes expressions over lists with C++'s operators. The operations on lists fuse, so that a fold of a map over a view
// reads as one comprehension.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "lang/build.hpp"

namespace backsolve::formula {

struct Tree {
  Tree(lang::Expr whole) : expr(std::move(whole)) {}
  Tree(Int number) : expr(lang::make_number(number)) {}

  // Stands for an item of the list, until `applied` replaces it.
  static Tree item(const Tree& list);
  bool reads_item() const;
  Tree applied(const Tree& item) const;

  lang::Expr expr;
};
using TreeMap = FunctionRef<Tree(const Tree&)>;

Tree call(lang::Op op, std::vector<Tree> operands);

// Nothing where a `def` of the rules hides the function. The arguments read no local.
std::optional<Tree> prelude_call(const lang::Rules& rules, std::string_view name, const std::vector<Tree>& arguments);

Tree operator+(const Tree& a, const Tree& b);  // these two leave out a 0
Tree operator-(const Tree& a, const Tree& b);
Tree operator!(const Tree& a);
inline Tree operator*(const Tree& a, const Tree& b) { return call(lang::Op::multiply, {a, b}); }
inline Tree operator/(const Tree& a, const Tree& b) { return call(lang::Op::divide, {a, b}); }
inline Tree operator%(const Tree& a, const Tree& b) { return call(lang::Op::modulo, {a, b}); }
inline Tree operator==(const Tree& a, const Tree& b) { return call(lang::Op::equal, {a, b}); }
inline Tree operator!=(const Tree& a, const Tree& b) { return call(lang::Op::not_equal, {a, b}); }
inline Tree operator<(const Tree& a, const Tree& b) { return call(lang::Op::less, {a, b}); }
inline Tree operator<=(const Tree& a, const Tree& b) { return call(lang::Op::less_equal, {a, b}); }
inline Tree operator>(const Tree& a, const Tree& b) { return call(lang::Op::greater, {a, b}); }
inline Tree operator>=(const Tree& a, const Tree& b) { return call(lang::Op::greater_equal, {a, b}); }
inline Tree operator&&(const Tree& a, const Tree& b) { return call(lang::Op::logical_and, {a, b}); }
inline Tree list_of(std::vector<Tree> items) { return call(lang::Op::list, std::move(items)); }

Tree length(const Tree& list);
Tree at(const Tree& list, const Tree& index);

Tree mapped(const Tree& list, TreeMap map);
Tree filtered(const Tree& list, TreeMap keeps);
Tree tabulated(const Tree& first, const Tree& end, TreeMap item_at);
Tree by_place(const Tree& list, FunctionRef<Tree(const Tree& index, const Tree& item)> map);
Tree selected(const Tree& list, TreeMap keeps_index);
Tree places(const Tree& truths);    // the indices at which they hold
Tree flattened(const Tree& lists);  // a comprehension whose item is another

Tree first_place(const Tree& truths);

}  // namespace backsolve::formula
