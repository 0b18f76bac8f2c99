#include "solution/subject.hpp"

#include <algorithm>

#include "reduce/moves/indexes.hpp"
#include "reduce/moves/prefix_sums.hpp"
#include "reduce/passes/passes.hpp"
#include "reduce/sums/items.hpp"
#include "solution/block.hpp"
#include "write/code/meter.hpp"

namespace backsolve::solution {
namespace {

using code::Library;

constexpr Real largest_running_sum = 0x1p61L;

// Nothing for a maker that may refuse a value, which no program could do.
std::optional<Library> function_for(reduce::TableMaker maker) {
  if (maker == reduce::running_sums) return Library::running_sums;
  if (maker == reduce::running_xors) return Library::running_xors;
  return maker == reduce::buckets_of ? std::optional(Library::buckets_of) : std::nullopt;
}

// What the maker of one of a reduction's tables would give.
Expr table_from(reduce::TableMaker maker, Expr source) {
  const Library function = function_for(maker).value();
  if (function != Library::buckets_of) return make_call(function, {reduce::without_copying(source)});
  return make_call(function, (source.op == Op::choose ? source.operands[1] : source).operands);
}

bool has_known_tables(const reduce::Reduction& reduction) {
  return std::ranges::all_of(reduction.tables,
                             [](const auto& table) { return function_for(table.second).has_value(); });
}

// The image is one where `condition` holds.
Position image_if(const Problem& problem, const Subject& subject, Position position, Expr& condition) {
  for (const auto& [pass, reduction] : subject.steps) {
    condition = lang::conjoin({condition, position(reduction->condition)});
    Position image(position.program(), *reduction->rules, problem.constants);
    for (Slot slot = reduction->rules->first_parameter; slot < reduction->rules->first_local; ++slot) {
      image.values[slot] = position(reduction->images[slot]);
    }
    for (const auto& [slot, maker] : reduction->tables) image.values[slot] = table_from(maker, image.values[slot]);
    image.values[lang::turn_slot] = position.values.at(lang::turn_slot);
    position = std::move(image);
  }
  Position image(position.program(), *subject.rules, problem.constants);
  image.values = std::move(position.values);
  return image;
}

// The subject's rules, with the type of each table of running totals saying how long it is.
std::shared_ptr<const lang::Rules> with_lengths_of_totals(const Problem& problem, const Subject& subject) {
  code::Program program(problem.rules->players);
  Position start(program, *problem.rules, problem.constants);
  for (Slot slot = problem.rules->first_parameter; slot < problem.rules->first_local; ++slot) start.rename(slot);
  start.rename(lang::turn_slot);
  const Position image = image_of(problem, subject, start);
  auto rules = std::make_shared<lang::Rules>(*subject.rules);
  for (Slot table = rules->first_parameter; table < rules->first_state; ++table) {
    const Expr& totals = image.values.at(table);
    if (!is_call_of(totals, Library::running_sums) && !is_call_of(totals, Library::running_xors)) continue;
    const Expr& items = totals.operands[0];
    for (Slot list = 0; list < table; ++list) {
      if (image.values.at(list) != (reduce::is_map(items) ? items.operands[0].operands[0] : items)) continue;
      const Expr length = make_operation(Op::add, code::length_of(make_variable(*rules, list)), 1);
      rules->variables[table].type.dimensions[0].length = {length, length};
    }
  }
  return rules;
}

// One that does not suit every question keeps only who wins, and the score. Programs use no symmetry.
bool keeps_answers(const Problem& problem, const lang::Rules& before, const reduce::Reduction& reduction) {
  if (reduction.suits && (problem.asks(Op::grundy) || problem.asks(Op::endless))) return false;
  return (reduction.rules->mover || !before.mover) && reduction.rules->symmetries.size() <= before.symmetries.size();
}

}  // namespace

std::vector<Subject> subjects_of(const Problem& problem) {
  std::vector<Subject> subjects{{problem.rules}};
  if (problem.asks(Op::remoteness) || problem.asks(Op::winning_moves)) return subjects;
  // One for each pass, so that each step has its name.
  const std::span<const reduce::Pass> passes = reduce::all_passes();
  std::vector<reduce::Pipeline> pipelines;
  for (const reduce::Pass& pass : passes) pipelines.emplace_back(std::span(&pass, 1));
  std::vector<Subject> items;
  const auto add_item = [&](const Subject& whole) {
    const auto item = reduce::item_rules(*whole.rules);
    if (item.index() == 0 && whole.rules->endings.size() == 1) items.push_back({std::get<0>(item), whole.steps, true});
  };
  add_item(subjects[0]);
  for (const reduce::Consumer consumer : {reduce::Consumer::sweep, reduce::Consumer::search, reduce::Consumer::heaps}) {
    Subject next{problem.rules};
    for (std::size_t at = 0; at < passes.size(); ++at) {
      for (auto& reduction : pipelines[at].reductions_of(next.rules, consumer)) {
        if (!keeps_answers(problem, *next.rules, *reduction) || !has_known_tables(*reduction)) break;
        next.rules = reduction->rules;
        next.steps.push_back({passes[at].name, std::move(reduction)});
        if (consumer == reduce::Consumer::heaps) add_item(next);
        if (consumer != reduce::Consumer::heaps && std::ranges::count(subjects, next.steps, &Subject::steps) == 0)
          subjects.push_back({with_lengths_of_totals(problem, next), next.steps});
      }
    }
  }
  subjects.insert(subjects.end(), items.begin(), items.end());
  return subjects;
}

Position image_of(const Problem& problem, const Subject& subject, Position position) {
  Expr condition = lang::make_truth(true);
  return image_if(problem, subject, std::move(position), condition);
}

// Equal items cancel in pairs.
Expr entry_of(const Subject& subject, Position image, const LookUp& look_up) {
  if (!subject.is_item) return look_up(image);
  const Slot slot = subject.rules->first_state;
  const Expr list = image.values.at(slot);
  if (list.op == Op::repeat && list.operands[0].op == Op::list && list.operands[0].operands.size() == 1) {
    image.values[slot] = list.operands[0].operands[0];
    const Expr is_odd = make_operation(Op::equal, make_operation(Op::modulo, list.operands[1], 2), 1);
    return code::make(Op::choose, {is_odd, look_up(image), code::number(0)});
  }
  const Expr item = image.values[slot] = image.program().add("heap");
  return make_operation(Op::list_xor,
                        {make_operation(Op::comprehension, {code::make_each(item, list), look_up(image)})});
}

// Runs the block on intervals, with a call in place of each query.
std::optional<Starts> starts_of(const Problem& problem, const Subject& subject) {
  const lang::Rules& rules = *subject.rules;
  code::Program program(rules.players);
  const Expr probe = program.add("probe");
  std::set<Slot> sums;
  MainWriter writer(program, *problem.rules, problem.constants);
  Block main = writer.write([&](Op query, const Position& position) {
    Expr has_image = lang::make_truth(true);
    const Expr value = entry_of(subject, image_if(problem, subject, position, has_image), [&](const Position& image) {
      std::vector<Expr> values;
      for (Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
        if (is_call_of(values.emplace_back(image.values.at(slot)), Library::running_sums)) sums.insert(slot);
      }
      values.push_back(has_image);
      return code::make_call(probe, std::move(values));
    });
    return query == Op::winning_moves
               ? make_operation(Op::repeat,
                                {lang::make_operation(Op::list, {make_operation(Op::list, {value})}), value})
               : value;
  });
  writer.finish(std::move(main));
  code::Meter meter(program, problem.budget);
  meter.run(*program.main);
  if (!meter.totals().calls.contains(probe.slot)) throw Unfit{"the block asks nothing about the game"};
  const std::vector<code::Extent> given = meter.totals().calls.at(probe.slot).arguments;
  if (given.back().items.low < 1) return std::nullopt;
  Position typed(program, rules, problem.constants);
  Extents starts;
  for (Slot slot = rules.first_parameter; slot < rules.first_local; ++slot) {
    starts[slot] = meet(given[slot - rules.first_parameter], meter.measure(typed(rules.variables[slot].type)));
    if (sums.contains(slot) && starts[slot].items.magnitude() > largest_running_sum) return std::nullopt;
    meter.set(typed.rename(slot).slot, starts[slot]);
  }
  return Starts{std::move(starts), meter.totals().calls.at(probe.slot).count};
}

}  // namespace backsolve::solution
