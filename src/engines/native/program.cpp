#include "engines/native/program.hpp"

#include <algorithm>

#include "backsolve/error.hpp"
#include "engines/native/writer.hpp"
#include "eval/maps.hpp"

namespace backsolve::native {
namespace {

// In instructions. Optimising costs about 30 microseconds for each, and the plainest code a fifth of that.
constexpr std::size_t most_to_optimise = 20'000;
constexpr std::size_t most_to_compile = 400'000;
constexpr double bytes_an_instruction = 100;  // of text

struct Compiled {
  std::shared_ptr<const lang::Rules> rules;
  eval::Maps maps;
  std::vector<std::optional<Int>> folded;
  CompiledRules program;  // with no instance, and only the literals among its words
};

bool suits(const Compiled& compiled, const eval::Instance& instance) {
  for (std::size_t slot = 0; slot < compiled.folded.size(); ++slot) {
    if (compiled.folded[slot] && *compiled.folded[slot] != instance.fixed[slot].number()) return false;
  }
  return true;
}

// The variables that the maps sort, where that is all they do and no image can be illegal. A position with those sorted
// is then the one that no map leads out of.
std::vector<lang::Slot> sorted_by_maps(const lang::Rules& rules) {
  std::vector<lang::Slot> slots;
  for (const lang::Symmetry& map : rules.symmetries) {
    if (!map.binders.empty() || !rules.legal.empty()) return {};
    for (const lang::Statement& statement : map.body) {
      const std::optional<lang::Slot> slot = slot_sorted_by(statement);
      if (!slot) return {};
      slots.push_back(*slot);
    }
  }
  return slots;
}

Compiled compile_rules(const eval::Instance& instance, eval::Maps maps, lang::Slot fold_below, Budget& budget) {
  const lang::Rules& rules = *instance.rules;
  Unit unit{rules, std::vector<std::optional<Int>>(rules.first_state), std::vector<Int>(header_words(rules))};
  for (lang::Slot slot = 0; slot < fold_below; ++slot) {
    if (!instance.fixed[slot].is_list()) unit.folded[slot] = instance.fixed[slot].number();
  }
  if (maps != eval::Maps::none) unit.sorted = sorted_by_maps(rules);
  CodeWriter(unit, "expand").write_expansion();
  const bool gives_classes = maps == eval::Maps::none || !unit.sorted.empty();
  unit.sorted.clear();
  if (maps != eval::Maps::none) CodeWriter(unit, "images").write_images(maps == eval::Maps::all);
  CompiledRules program{.maps = maps, .gives_classes = gives_classes, .words = std::move(unit.words)};
  if (const std::size_t size = unit.module.size(); size <= most_to_compile && jit::available()) {
    const jit::OptimisationLevel level =
        size <= most_to_optimise ? jit::OptimisationLevel::full : jit::OptimisationLevel::least;
    try {
      budget.require_room(bytes_an_instruction * static_cast<double>(size), "the generated code");
      program.code = jit::compile(unit.module.text(), level, budget);
    } catch (const Error& error) {
      if (error.fault != Fault::limit) throw;
      budget.check();  // if only memory is short, the interpreter does the work
      return {instance.rules, maps, std::move(unit.folded), std::move(program)};
    }
    program.expand = program.code.function<EntryPoint>("expand");
    if (maps != eval::Maps::none) program.images = program.code.function<EntryPoint>("images");
  }
  return {instance.rules, maps, std::move(unit.folded), std::move(program)};
}

}  // namespace

std::optional<lang::Slot> slot_sorted_by(const lang::Statement& statement) {
  if (statement.action != lang::Action::assign || statement.targets.size() != 1) return std::nullopt;
  const lang::Expr& target = statement.targets[0];
  const lang::Expr& value = statement.values[0];
  const bool sorts = target.op == lang::Op::variable && value.op == lang::Op::sort &&
                     lang::is_variable(value.operands[0], target.slot);
  return sorts ? std::optional(target.slot) : std::nullopt;
}

std::shared_ptr<const CompiledRules> compile(std::shared_ptr<const eval::Instance> instance, eval::Maps maps,
                                             std::any* memo, Budget& budget) {
  const lang::Rules& rules = *instance->rules;
  const auto is_in_use = [&](const lang::Symmetry& map) { return eval::includes(maps, map); };
  if (std::none_of(rules.symmetries.begin(), rules.symmetries.end(), is_in_use)) maps = eval::Maps::none;
  std::any unkept;
  std::any& slot = memo != nullptr ? *memo : unkept;
  const auto* kept = std::any_cast<Compiled>(&slot);
  const bool is_same_game = kept != nullptr && kept->rules == instance->rules && kept->maps == maps;
  if (!is_same_game || !suits(*kept, *instance)) {
    kept = &slot.emplace<Compiled>(
        compile_rules(*instance, maps, is_same_game ? rules.first_parameter : rules.first_state, budget));
  }
  auto program = std::make_shared<CompiledRules>(kept->program);
  for (std::size_t index = 0; index < rules.first_state; ++index) {
    const Int value = lay_out(instance->fixed[index], program->words);
    program->words[index] = value;
  }
  if (program->words.size() > most_heap_words / 2) program->expand = program->images = nullptr;
  program->codec = Codec(instance->domains);
  program->instance = std::move(instance);
  return program;
}

}  // namespace backsolve::native
