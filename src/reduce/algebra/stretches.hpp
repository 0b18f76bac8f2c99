// Reads a new value for a list as that list with items dropped, or merged into their sum, at its ends.
#pragma once

#include <optional>

#include "reduce/algebra/names.hpp"

namespace backsolve::reduce {

struct EndChanges {
  bool drops = false;
  bool merges = false;

  bool any() const { return drops || merges; }
};

struct ListChanges {
  EndChanges front, back;

  bool merges() const { return front.merges || back.merges; }
};

// The places in the old list that the new one keeps. A merged item has the innermost place of those that it replaces.
struct Stretch {
  Expr from, to;
  Expr fits;  // where this is false, the value is an error or is no such list
};

// Adds to `changes` what it meets, whether or not the value is a stretch.
std::optional<Stretch> stretch_of(const Expr& value, const Expr& list, ListChanges& changes);

}  // namespace backsolve::reduce
