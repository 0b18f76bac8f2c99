// The rules of one instance as machine code. Unlike `ir`, it takes every game: lists keep their varying lengths and
// loops stay loops.
#pragma once

#include <any>
#include <memory>
#include <vector>

#include "base/budget.hpp"
#include "engines/native/codec.hpp"
#include "eval/interpreter.hpp"
#include "jit/jit.hpp"

namespace backsolve::native {

using EntryPoint = void(Heap* heap, Int* words, Int turn);

// Never changes, so threads may share it.
struct CompiledRules {
  std::shared_ptr<const eval::Instance> instance;
  eval::Maps maps = eval::Maps::none;  // `none` where no map is in use
  Codec codec;
  jit::Code code;
  EntryPoint* expand = nullptr;  // both are null without LLVM, and for rules too long to compile within the memory
  EntryPoint* images = nullptr;
  bool gives_classes = false;  // each successor from `expand` stands for its class already
  std::vector<Int> words;      // what a heap starts with
};

// The variable, where the statement is just `a = sort(a)`.
std::optional<lang::Slot> slot_sorted_by(const lang::Statement& statement);

// The first instance has its integer parameters folded into the code. If `memo` is given and they later differ, the
// rules are compiled once more, for any parameters.
std::shared_ptr<const CompiledRules> compile(std::shared_ptr<const eval::Instance> instance, eval::Maps maps,
                                             std::any* memo, Budget& budget);

}  // namespace backsolve::native
