// Turns terms into decision diagrams, one for each bit.
//
// What it cannot spell out, such as a comparison of unbounded numbers, becomes a free variable of its own. So a
// condition whose diagram is `never` holds nowhere, while an assignment may stand for no position.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/terms.hpp"
#include "symmetry/bdd.hpp"

namespace backsolve::symmetry {

class BitBlaster {
 public:
  // With `abstracted`, an `and` or `or` over many variables is a free variable too: the same one for the same set of
  // operands. That compares the lines of a large board with their images, where one diagram would not fit.
  enum class Connectives : std::uint8_t { abstracted, exact };

  BitBlaster(const ir::Terms& terms, BddManager& manager, Connectives connectives, bool has_few_cells)
      : terms_(terms), manager_(manager), connectives_(connectives), has_few_cells_(has_few_cells) {}

  Bdd condition(ir::Term term);  // where it is not 0

  // Sets the variables of `point` that have been spelt out.
  void read(const Minterm& assignment, std::vector<Int>& point) const;

  bool abstracted_connectives() const { return !by_operands_.empty(); }
  bool abstracted_arithmetic() const { return abstracted_arithmetic_; }

 private:
  // Two's complement, lowest bit first; the last repeats for ever. Empty for a number that is not spelt out.
  using Bits = std::vector<Bdd>;
  using Cases = std::vector<std::pair<Int, Bdd>>;  // each value, and where it is taken

  struct Blasted {
    Bits bits;
    std::vector<ir::Term> support;  // its variables, as far as the first that makes them many
  };

  std::vector<ir::Term> operands_of(ir::Term term) const;
  void blast(ir::Term term, const std::vector<ir::Term>& operands);
  Bits of_variable(ir::Term term);
  Bits of_connective(ir::Op op, const std::vector<ir::Term>& operands, bool is_wide);
  Bits of_operation(const ir::Node& node, const std::vector<Bits>& operands);
  Bits by_constant(const ir::Node& node, const Bits& left, Int right);
  Bits by_cases(const ir::Node& node, const std::vector<Bits>& operands);
  Bits unknown(ir::Interval range);

  Bits add(const Bits& left, const Bits& right, bool subtracts = false);
  Bits select(Bdd condition, const Bits& then, const Bits& otherwise);
  Bits bitwise(ir::Op op, const Bits& left, const Bits& right);
  Bdd is_less(const Bits& left, const Bits& right);
  Bdd is_equal(const Bits& left, const Bits& right);
  std::optional<Cases> cases_of(const Bits& bits);

  const ir::Terms& terms_;
  BddManager& manager_;
  Connectives connectives_;
  bool has_few_cells_;  // which decides the order of the variables' bits
  std::unordered_map<ir::Term, Blasted> blasted_;
  std::map<std::vector<Bdd>, Bdd> by_operands_;
  std::uint32_t free_levels_ = 0;
  bool abstracted_arithmetic_ = false;
};

}  // namespace backsolve::symmetry
