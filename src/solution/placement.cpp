#include "solution/placement.hpp"

#include <algorithm>

namespace backsolve::solution {
namespace {

bool is_sure_to_read(const Expr& expr, Slot slot) {
  return is_variable(expr, slot) || code::is_call_of(expr, slot) ||
         std::ranges::any_of(code::sure_operands(expr), [slot](const Expr& it) { return is_sure_to_read(it, slot); });
}

bool is_sure_to_read(const code::Statement& statement, Slot slot, code::Meter& ranges) {
  if (std::ranges::any_of(statement.values, [slot](const Expr& it) { return is_sure_to_read(it, slot); })) return true;
  if (statement.kind != code::Kind::loop) return false;
  const Expr& source = statement.values[0].operands[0];
  const Expr has_a_round = is_range(source)
                               ? make_operation(source.op == Op::range ? Op::less_equal : Op::less, source.operands)
                               : make_operation(Op::greater, code::length_of(source), 0);
  bool may_stop = false;
  code::for_each_statement(statement.body, [&](const code::Statement& it) { may_stop |= it.kind == code::Kind::give; });
  return !may_stop && ranges.measure(has_a_round).items.low > 0 &&
         std::ranges::any_of(statement.body,
                             [&](const code::Statement& it) { return is_sure_to_read(it, slot, ranges); });
}

}  // namespace

bool place_setup(Block& block, const Block& setup, Slot marker, const std::set<Slot>& inputs, code::Meter& ranges) {
  const auto is_input = [&](Slot slot) { return inputs.contains(slot); };
  Block result;
  bool is_ready = false, is_always_used = true;
  for (code::Statement& statement : block) {
    std::set<Slot> written = code::slots_written(statement);
    const bool changes = std::ranges::any_of(written, is_input);
    const bool asks_in_head = mentions_in_head(statement, marker);
    const bool is_branch = statement.kind == code::Kind::branch;
    const bool is_simple = statement.body.empty() && statement.otherwise.empty();
    if (is_simple) written.erase(lang::root_of(statement.target).slot);
    if (asks_in_head && !is_branch && std::ranges::any_of(written, is_input))
      throw Unfit{"each query has its own parameters"};
    const bool asks = mentions(statement, marker);
    if (asks && !is_ready && (asks_in_head || (!changes && !is_branch))) {
      code::extend(result, setup);
      is_ready = true;
      is_always_used &= is_sure_to_read(statement, marker, ranges);
    }
    if (asks && (!is_ready || changes)) {
      is_always_used &= place_setup(statement.body, setup, marker, inputs, ranges);
      is_always_used &= place_setup(statement.otherwise, setup, marker, inputs, ranges);
    }
    is_ready &= !changes;
    result.push_back(std::move(statement));
  }
  block = std::move(result);
  return is_always_used;
}

}  // namespace backsolve::solution
