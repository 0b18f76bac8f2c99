// The engine for canonical forms: the value of a position from those of all its options, whoever is to move.
#pragma once

#include <any>
#include <memory>
#include <vector>

#include "engines/partisan/forms/forms.hpp"
#include "engines/search/core/kernel.hpp"

namespace backsolve::partisan {

class FormTable;

// In a sum a player may move twice running in one part, so a map keeps values only if it ignores the turn.
eval::Maps maps_that_keep_forms(const lang::Rules& rules);

enum class MoveMethod : std::uint8_t { interpreted, compiled, as_needed };

// For one instance of a game that has canonical forms.
class Engine {
 public:
  Engine(std::shared_ptr<const eval::Instance> instance, eval::Maps maps, MoveMethod method, Forms& forms);
  ~Engine();

  // Of a legal position. Its turn does not matter.
  Form value_of(const eval::Position& position);

 private:
  class CompiledTable;

  std::any memo_;
  search::KernelOptions options_;
  MoveMethod method_;
  Forms& forms_;
  std::unique_ptr<FormTable> interpreted_;
  std::int64_t steps_interpreted_ = 0;                    // since the rules were last compiled
  std::vector<std::unique_ptr<CompiledTable>> compiled_;  // one for each length of a list
};

}  // namespace backsolve::partisan
