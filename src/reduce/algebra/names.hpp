// The names from `lang` that all of `reduce` is written in.
#pragma once

#include "lang/build.hpp"

namespace backsolve::reduce {

using lang::Action;
using lang::Block;
using lang::conjoin;
using lang::disjoin;
using lang::Expr;
using lang::make_not;
using lang::make_number;
using lang::make_truth;
using lang::Move;
using lang::Obstacle;
using lang::Op;
using lang::Rules;
using lang::Slot;
using lang::Statement;

}  // namespace backsolve::reduce
