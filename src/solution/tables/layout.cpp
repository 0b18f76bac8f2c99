#include "solution/tables/layout.hpp"

#include <algorithm>
#include <utility>

namespace backsolve::solution {
namespace {

constexpr Real short_row = 4;

}  // namespace

Expr add_numbering(code::Program& program) {
  Expr numbering = program.add("numbers");
  program[numbering].storage = code::Storage::numbering;
  program[numbering].promised = code::Extent{{0, most_keys}};
  return numbering;
}

code::Statement declare_numbering(const Expr& numbering, const std::vector<lang::Shape>& key) {
  code::Statement statement{.kind = code::Kind::table, .target = numbering};
  for (const lang::Shape shape : key)
    statement.values.push_back(shape.depth > 0 ? code::empty_list(shape) : code::number(0));
  return statement;
}

bool has_only_integers(const Space& space) {
  return std::ranges::all_of(space.axes, [](const Axis& it) { return it.extent.lengths.empty(); });
}

TableLayout::TableLayout(const TableJob& job, const std::string& name, code::Interval range, bool keeps_two_rows)
    : space_(&job.space), start_(job.position), has_start_(job.has_start), is_hashed_(job.is_hashed) {
  if (is_hashed_) {
    table_ = add_numbering(start_.program());
    return;
  }
  for (const Axis& axis : job.space.axes) dimensions_.push_back(dimension_of(axis));
  if (keeps_two_rows) dimensions_[0].is_rolling = true;
  // A row costs some bytes of its own, so the short ones are outermost.
  std::ranges::stable_partition(dimensions_,
                                [](const Dimension& it) { return it.is_rolling || it.axis.count() <= short_row; });
  code::Program& program = start_.program();
  const std::size_t depth = std::max<std::size_t>(dimensions_.size(), 1);
  table_ = program.add(name, {.depth = static_cast<std::uint8_t>(depth)});
  program[table_].storage = range.is_within({-128, 127}) ? code::Storage::byte_table : code::Storage::integer_table;
  program[table_].promised = code::Extent{range, std::vector(depth, code::any_length)};
}

// No move passes an end of the type, nor one of the box, nor the start on a side that it never moves to.
TableLayout::Dimension TableLayout::dimension_of(const Axis& axis) const {
  const auto [low, high] = axis.extent.items;
  Dimension dimension{axis, code::number(static_cast<Int>(low)), code::number(static_cast<Int>(high))};
  dimension.offset = low >= 0 && low <= 2 && axis.extent.lengths.empty() ? 0 : static_cast<Int>(low);
  if (axis.slot == lang::turn_slot || !axis.extent.lengths.empty()) return dimension;
  Position position = start_;
  const lang::Bounds type = position(position.rules().variables[axis.slot].type).items;
  const code::Facts facts = facts_at(position, *space_);
  const auto tighten = [&](Expr& end, const std::optional<Expr>& bound, Op relation, Op tighter) {
    if (bound) end = facts.shows(make_operation(relation, {*bound, end})) ? *bound : code::make(tighter, {*bound, end});
  };
  tighten(dimension.low, type.low, Op::greater_equal, Op::max);
  tighten(dimension.high, type.high, Op::less_equal, Op::min);
  if (has_start_ && axis.never_falls) dimension.low = start_.values.at(axis.slot);
  if (has_start_ && axis.never_rises) dimension.high = start_.values.at(axis.slot);
  return dimension;
}

code::Statement TableLayout::declare(Expr blank) const {
  if (is_hashed_) {
    std::vector<lang::Shape> key;
    for (const Axis& axis : space_->axes) key.push_back(make_variable(start_.rules(), axis.slot).shape);
    return declare_numbering(table_, key);
  }
  code::Statement statement{.kind = code::Kind::table, .target = table_};
  for (const Dimension& dimension : dimensions_) {
    statement.values.push_back(dimension.is_rolling ? code::number(2)
                               : dimension.axis.extent.lengths.empty()
                                   ? code::make(Op::add, {dimension.high, code::number(1 - dimension.offset)})
                                   : code::number(static_cast<Int>(dimension.axis.count())));
  }
  if (dimensions_.empty()) statement.values.push_back(code::number(1));
  statement.values.push_back(std::move(blank));
  return statement;
}

// A list is a number, with a digit for each of its integers.
Expr TableLayout::index_in(const Dimension& dimension, const Position& position) const {
  Expr value = position.values.at(dimension.axis.slot);
  if (dimension.is_rolling) return code::make(Op::bit_and, {value, code::number(1)});
  if (value.shape.depth == 0) return code::make(Op::subtract, {value, code::number(dimension.offset)});
  code::Program& program = position.program();
  std::vector<Expr> clauses;
  while (value.shape.depth > 0) {
    const Expr item = program.add(value.shape.depth > 1 ? "row" : "item", code::item_shape(value.shape));
    clauses.push_back(code::make_each(item, std::exchange(value, item)));
  }
  if (clauses.size() > 1) {
    clauses.push_back(std::exchange(value, program.add("digit")));
    clauses = {code::make_each(value, make_operation(Op::comprehension, clauses))};
  }
  const Expr total = program.add("code");
  program[total].promised = code::Extent{{0, dimension.axis.count()}};
  const Expr digit =
      code::make(Op::subtract, {value, code::number(dimension.offset - (dimension.axis.has_one_length ? 0 : 1))});
  const Expr shifted = make_operation(Op::multiply, total, static_cast<Int>(dimension.axis.extent.items.count()));
  return {.op = Op::fold,
          .operands = {code::number(0), clauses[0], make_operation(Op::add, {shifted, digit})},
          .binds = {total.slot}};
}

Expr TableLayout::cell(const Position& position) const {
  if (is_hashed_) return code::make_call(table_, values_at(position));
  Expr cell = table_;
  for (const Dimension& dimension : dimensions_)
    cell = make_operation(Op::index, {cell, index_in(dimension, position)});
  return dimensions_.empty() ? make_operation(Op::index, cell, 0) : cell;
}

Expr TableLayout::cell(const Position& position, Block& before) const {
  Expr whole = cell(position);
  if (is_hashed_) return before.emplace_back(code::assign(position.program().add("place"), whole)).target;
  for (Expr* part = &whole; part->op == Op::index; part = part->operands.data()) {
    if (!code::is_costly(part->operands[1])) continue;
    const Expr variable = position.program().add("code");
    before.push_back(code::assign(variable, std::exchange(part->operands[1], variable)));
  }
  return whole;
}

Position TableLayout::any_position() const {
  Position position = start_;
  position.values[lang::turn_slot] = code::player(0);
  for (const Axis& axis : space_->axes) position.program()[position.rename(axis.slot)].promised = axis.extent;
  return position;
}

std::vector<Expr> TableLayout::values_at(const Position& position) const {
  std::vector<Expr> values;
  for (const Axis& axis : space_->axes) values.push_back(position.values.at(axis.slot));
  return values;
}

Block TableLayout::at_each(const Position& position, Block body) const {
  for (std::size_t at = space_->axes.size(); at-- > 0;) {
    const Slot slot = space_->axes[at].slot;
    const Dimension& dimension =
        *std::ranges::find(dimensions_, slot, [](const Dimension& it) { return it.axis.slot; });
    const Expr range = make_operation(Op::range, {dimension.low, dimension.high});
    body = {code::loop(position.values.at(slot), space_->rises[at] ? make_operation(Op::reverse, {range}) : range,
                       std::move(body))};
  }
  return body;
}

}  // namespace backsolve::solution
