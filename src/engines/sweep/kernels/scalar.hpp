// Labels one position at a time, by a loop over its moves: for moves of any shape, and for every kind.
#pragma once

#include <vector>

#include "engines/sweep/kernels/frame.hpp"
#include "engines/sweep/kernels/kernel.hpp"

namespace backsolve::sweep {

// Another position for each value of the binders where the guard holds. All terms here are in coordinates.
struct Link {
  std::size_t layer = 0;
  std::vector<ir::Binder> binders;
  ir::Term guard = ir::one;
  ir::Term round = ir::zero;
  ir::Term cell = ir::zero;
  ir::Term gain = ir::zero;
  ir::Term filter = ir::one;  // must hold too. It reads the last binder alone, whose range is short enough to list
};

// As `analysis::Plane`, but the result of a verdict is a key.
struct PlaneLoop {
  ir::Term legal = ir::one;
  ir::Term maximises = ir::one;
  analysis::PlaneEndings at_once;
  analysis::PlaneEndings stuck;
  analysis::PlaneEndings moving;
  std::vector<analysis::Hazard> hazards;
  std::vector<Link> moves;

  // In an impartial game a loss has tried every move, while few positions are losses. So in place of some moves, each
  // loss marks as won the positions that reach it.
  std::vector<Link> marks;
};

class Scalar final : public SweepProgram {
 public:
  std::unique_ptr<RowKernel> interpret(const KernelContext& context) const override;
  std::unique_ptr<RowKernel> compile(const KernelContext& context) const override;

  std::vector<PlaneLoop> plane_loops;  // by plane, which is also the layer
  bool has_faults = false;
  bool has_marks = false;
  Int greatest_grundy = 0;

  // A win needs no look at the other moves.
  bool stops_early() const { return grid.coding.kind == KeyKind::outcome && !has_faults; }
};

// The kernel that `make` gives for the same loops without filters.
using KernelMaker = FunctionRef<std::unique_ptr<RowKernel>(const Scalar&, const KernelContext&)>;
std::unique_ptr<RowKernel> with_sieves(const Scalar& scalar, const KernelContext& context, KernelMaker make);

// Null if a score may leave 64 bits, or if marks are asked for and no move can be turned into them.
std::unique_ptr<Scalar> plan_loops(Frame& frame, KeyKind kind, bool with_marks);

}  // namespace backsolve::sweep
