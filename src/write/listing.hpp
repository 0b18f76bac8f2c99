// What the notations share: the functions that a formula becomes.
#pragma once

#include <string>
#include <vector>

#include "lang/rules.hpp"

namespace backsolve::formula {

struct Listing {
  struct Function {
    std::string name;         // `wins`, `drawn`, `grundy` or `score`
    std::string subject;      // in words, such as "Bob wins"
    std::string description;  // a sentence
    bool is_condition = false;
    lang::Expr expr;
  };
  struct Argument {
    lang::Slot slot = 0;
    std::string name;
  };

  const lang::Rules& rules;
  std::vector<Value> constants;  // by slot
  std::vector<Argument> arguments;
  std::vector<Function> functions;
};

std::string latex_of(const Listing& listing);

}  // namespace backsolve::formula
