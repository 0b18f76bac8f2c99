#include "engines/partisan/partisan.hpp"

#include <algorithm>

#include "base/effort.hpp"
#include "engines/partisan/form_table.hpp"
#include "engines/partisan/local_forms.hpp"
#include "engines/partisan/region_forms.hpp"
#include "engines/search/keys/packed.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::partisan {
namespace {

constexpr Slice::Checks before_compiling = steps_in(0.04);

bool reads_turn(const lang::Symmetry& map) {
  bool does = false;
  const auto look = [&does](const lang::Expr& expr) {
    reduce::for_each_node(
        expr, [&does](const lang::Expr& node) { does |= node.op == lang::Op::turn || node.op == lang::Op::opponent; });
  };
  std::ranges::for_each(map.binders, look);
  reduce::for_each_expr(map.body, look);
  return does;
}

}  // namespace

eval::Maps maps_that_keep_forms(const lang::Rules& rules) {
  eval::Maps maps = eval::Maps::none;
  for (const lang::Symmetry& map : rules.symmetries) {
    if (map.assigns_turn) continue;
    if (reads_turn(map)) return eval::Maps::none;
    maps = eval::Maps::keeping_turn;
  }
  return maps;
}

// For positions whose lists have the lengths of one that is given, or for all if the rules cannot be unrolled.
class Engine::CompiledTable {
 public:
  CompiledTable(const search::KernelOptions& options, const eval::Position& like, Forms& forms)
      : options_(options), forms_(forms) {
    auto lowered = search::model_for(options, like);
    if (ir::Model* const model = std::get_if<ir::Model>(&lowered)) {
      model_ = std::make_shared<const ir::Model>(std::move(*model));
      regions_ = RegionForms::of(model_, forms);
      if (!regions_) local_ = LocalForms::of(model_, like, forms);
    }
  }

  std::optional<Form> value_of(const eval::Position& position) {
    if (regions_) return regions_->value_of(position);
    try {
      if (local_) return local_->value_of(position);
    } catch (const LocalForms::TooDeep&) {
      local_.reset();
    }
    if (std::vector<Int> variables; model_ && !ir::flatten(*model_, position, variables)) return std::nullopt;
    while (true) {
      try {
        if (!table_) table_.emplace(options_.instance, compiled_options(options_, model_), forms_);
        return table_->value_of(position);
      } catch (search::RestartReason) {
        options_.words = 2 * table_->words();
        table_.reset();
      }
    }
  }

 private:
  search::KernelOptions options_;
  Forms& forms_;
  std::shared_ptr<const ir::Model> model_;
  std::unique_ptr<RegionForms> regions_;
  std::unique_ptr<LocalForms> local_;
  std::optional<FormTable> table_;
};

Engine::Engine(std::shared_ptr<const eval::Instance> instance, eval::Maps maps, MoveMethod method, Forms& forms)
    : options_{.instance = std::move(instance), .maps = maps, .budget = &forms.budget(), .memo = &memo_},
      method_(method),
      forms_(forms),
      interpreted_(std::make_unique<FormTable>(options_.instance, interpreted_options(options_), forms)) {}

Engine::~Engine() = default;

Form Engine::value_of(const eval::Position& position) {
  if (method_ == MoveMethod::interpreted) return interpreted_->value_of(position);
  for (const std::unique_ptr<CompiledTable>& table : compiled_) {
    if (const std::optional<Form> value = table->value_of(position)) return *value;
  }
  if (method_ == MoveMethod::as_needed) {
    Budget& budget = forms_.budget();
    const std::int64_t began = budget.steps_spent();
    const Slice::Checks effort{before_compiling.count - steps_interpreted_};
    Form value{};
    const bool is_done = within_effort(budget, effort, [&] { value = interpreted_->value_of(position); });
    steps_interpreted_ = is_done ? steps_interpreted_ + budget.steps_spent() - began : 0;
    if (is_done) return value;
  }
  return compiled_.emplace_back(std::make_unique<CompiledTable>(options_, position, forms_))
      ->value_of(position)
      .value();
}

}  // namespace backsolve::partisan
