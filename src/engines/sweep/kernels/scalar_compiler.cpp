// Compiles each plane's moves to nested loops.
#include <limits>

#include "engines/sweep/kernels/compiled.hpp"
#include "engines/sweep/kernels/scalar.hpp"

namespace backsolve::sweep {
namespace {

using jit::i64;
using jit::Operand;

constexpr Int no_move = std::numeric_limits<Int>::min();

// Word 0 of the scratch counts positions, and word 1 + g is that count where a move leads to the Grundy value g.
class PositionWriter {
 public:
  PositionWriter(const Scalar& scalar, const RowCode& row, std::size_t plane, Operand lane)
      : scalar_(scalar),
        coding_(scalar.grid.coding),
        plane_loop_(scalar.plane_loops[plane]),
        row_(row),
        code_(row.code),
        emitter_(row.emitter),
        cell_type_(jit::i8.with_bits(static_cast<unsigned>(coding_.cell_bits))),
        place_(advance(row.slab(plane, row.round), cell_type_, row.cell + lane)),
        key_(code_.variable(i64)),
        best_(code_.variable(i64)),
        is_tainted_(code_.variable(jit::i1)),
        decided_(code_.target()) {}

  void write() {
    code_.when(emitter_.condition(plane_loop_.legal), [&] {
      {
        const jit::Emitter::Scope scope(emitter_);
        decide();
      }
      code_.place(decided_);
      jit::store(resize(key_.get(), cell_type_.bits), place_);
      if (!plane_loop_.marks.empty()) code_.when(less(key_.get(), 0), [&] { mark(); });
    });
  }

 private:
  Operand number(Int value) const { return code_.constant(i64, value); }

  void decide_if(Operand condition, Operand key) {
    code_.when(condition, [&] {
      key_.set(key);
      code_.jump(decided_);
    });
  }

  void apply(const analysis::PlaneEndings& verdict) {
    decide_if(emitter_.condition(verdict.fault), number(coding_.taint()));
    if (verdict.ends != ir::zero) decide_if(emitter_.condition(verdict.ends), emitter_.integer(verdict.result));
  }

  void for_each(std::span<const ir::Binder> binders, const jit::Builder::Body& body) {
    if (binders.empty()) return body();
    emitter_.for_each(binders.front(), [&] { for_each(binders.subspan(1), body); });
  }

  void for_each(const Link& link, const std::function<void(Operand)>& visit) {
    for_each(link.binders, [&] {
      code_.when(emitter_.condition(link.guard), [&] {
        const jit::Emitter::Scope scope(emitter_);
        visit(advance(row_.slab(link.layer, emitter_.integer(link.round)), cell_type_, emitter_.integer(link.cell)));
      });
    });
  }

  void try_move(const Link& link, Operand sign, Operand stamp, jit::JumpTarget tried) {
    for_each(link, [&](Operand place) {
      const Operand key = resize_signed(load(cell_type_, place), 64);
      if (scalar_.has_faults) {
        code_.when(equal(key, coding_.taint()), [&] {
          is_tainted_.set(code_.constant(jit::i1, 1));
          best_.set(number(0));
          code_.jump(tried);
        });
      }
      if (coding_.kind == KeyKind::grundy) {
        jit::store(stamp, row_.scratch(), key + 1);
        return best_.set(number(0));
      }
      const Operand worth = sign * (coding_.swaps ? -key : key + emitter_.integer(link.gain));
      best_.set(jit::max(best_.get(), worth));
      if (scalar_.stops_early() && !link.binders.empty()) code_.jump_if(less(0, worth), tried);
    });
  }

  Operand conclusion(Operand sign, Operand stamp) {
    if (coding_.kind == KeyKind::grundy) {
      const jit::LocalVariable least = code_.variable(number(0));
      code_.while_loop([&] { return equal(load(i64, row_.scratch(), least.get() + 1), stamp); },
                       [&] { least.set(least.get() + 1); });
      return least.get();
    }
    const Operand key = sign * best_.get();
    return coding_.kind == KeyKind::remoteness ? key - jit::max(jit::min(key, 1), -1) : key;
  }

  void decide() {
    apply(plane_loop_.at_once);
    if (scalar_.has_marks) decide_if(less(0, load(cell_type_, place_)), number(1));
    for (const analysis::Hazard& hazard : plane_loop_.hazards) {
      for_each(hazard.binders, [&] { decide_if(emitter_.condition(hazard.holds), number(coding_.taint())); });
    }
    const Operand sign = select(emitter_.condition(plane_loop_.maximises), number(1), number(-1));
    const Operand stamp = coding_.kind == KeyKind::grundy ? load(i64, row_.scratch()) + 1 : number(0);
    if (coding_.kind == KeyKind::grundy) jit::store(stamp, row_.scratch());
    best_.set(number(no_move));
    is_tainted_.set(code_.constant(jit::i1, 0));
    const jit::JumpTarget tried = code_.target();
    for (const Link& link : plane_loop_.moves) {
      const jit::Emitter::Scope scope(emitter_);
      try_move(link, sign, stamp, tried);
    }
    code_.place(tried);
    code_.when(equal(best_.get(), no_move), [&] {
      const jit::Emitter::Scope scope(emitter_);
      apply(plane_loop_.stuck);
    });
    apply(plane_loop_.moving);
    decide_if(is_tainted_.get(), number(coding_.taint()));
    key_.set(conclusion(sign, stamp));
  }

  void mark() {
    for (const Link& link : plane_loop_.marks) {
      const jit::Emitter::Scope scope(emitter_);
      for_each(link, [&](Operand place) { jit::store(code_.constant(cell_type_, 1), place); });
    }
  }

  const Scalar& scalar_;
  const Coding& coding_;
  const PlaneLoop& plane_loop_;
  const RowCode& row_;
  jit::Builder& code_;
  jit::Emitter& emitter_;
  jit::MachineType cell_type_;
  Operand place_;
  jit::LocalVariable key_;
  jit::LocalVariable best_;  // times the mover's sign
  jit::LocalVariable is_tainted_;
  jit::JumpTarget decided_;
};

class CompiledScalar final : public CompiledKernel {
 public:
  CompiledScalar(const Scalar& scalar, const KernelContext& context)
      : CompiledKernel(context, static_cast<std::size_t>(scalar.greatest_grundy) + 16) {
    compile([&](const RowCode& row) {
      for (const std::size_t plane : scalar.grid.groups[row.group].layers) {
        row.code.for_range(row.first, row.last + 1, 1, [&](Operand lane) {
          const jit::Emitter::Scope scope(row.emitter);
          row.emitter.bind(context.axes.back(), lane);
          PositionWriter(scalar, row, plane, lane).write();
        });
      }
    });
  }
};

}  // namespace

std::unique_ptr<RowKernel> Scalar::compile(const KernelContext& context) const {
  return with_sieves(*this, context, [](const Scalar& sieved, const KernelContext& own) {
    return std::make_unique<CompiledScalar>(sieved, own);
  });
}

}  // namespace backsolve::sweep
