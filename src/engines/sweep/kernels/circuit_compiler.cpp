// Compiles a circuit to one loop along each row, with every gate in vector registers.
#include <numeric>

#include "backsolve/error.hpp"
#include "engines/sweep/kernels/circuit.hpp"
#include "engines/sweep/kernels/compiled.hpp"

namespace backsolve::sweep {
namespace {

using jit::Operand;

class RowWriter {
 public:
  RowWriter(const Circuit& circuit, const std::vector<std::vector<Word>>& patterns, const RowCode& row)
      : grid_(circuit.grid),
        gates_(circuit.netlist.gates),
        order_(circuit.orders[row.group]),
        patterns_(patterns),
        row_(row),
        code_(row.code),
        words_(std::min<Int>(code_.module().processor().vector_bits, grid_.row_cells()) / 64),
        vector_(jit::i64.with_lanes(static_cast<unsigned>(words_))),
        setups_(gates_.size()),
        signals_(gates_.size()) {}

  void write() {
    for (const Wire wire : order_) setups_[wire] = set_up(gates_[wire]);
    const Operand first_word = shift_right(row_.first, 6) & -words_;
    code_.for_range(first_word, shift_right(row_.last, 6) + 1, words_, [&](Operand word) {
      first_lanes_ = spread(word * 64) + counting(jit::i64, words_, 64);
      for (const Wire wire : order_) signals_[wire] = signal_of(gates_[wire], setups_[wire], word);
    });
  }

 private:
  // What a gate needs that is the same all along the row.
  struct Setup {
    Operand address;
    Operand value;
  };

  Operand spread(Operand scalar) const { return splat(scalar, vector_.lanes); }

  Operand counting(jit::MachineType lane, Int count, Int step) const {
    std::vector<Int> numbers;
    for (Int index = 0; index < count; ++index) numbers.push_back(index * step);
    return count == 1 ? code_.constant(lane, 0) : code_.constants(lane, numbers);
  }

  Setup bits_at(Operand words, Operand bit) const {
    return {advance(words, jit::i64, shift_right_signed(bit, 6)), spread(bit & 63)};
  }

  Setup set_up(const Gate& gate) const {
    switch (gate.kind) {
      case GateKind::uniform:
        return {{}, spread(resize_signed(row_.emitter.condition(gate.term), 64))};
      case GateKind::from_lane:
        return {{}, spread(jit::min(jit::max(row_.emitter.integer(gate.term), 0), grid_.row_cells()))};
      case GateKind::pattern:
        return bits_at(code_.address(patterns_[gate.source].data()), row_.emitter.integer(gate.term));
      case GateKind::read:
      case GateKind::write: {
        const bool is_ring = row_.context.window.ring(gate.source).mask >= 0;
        const Operand round = row_.round + gate.shift[0];
        const Operand slab = row_.slab(gate.source, is_ring || gate.shift[0] == 0 ? round : jit::max(round, 0));
        return bits_at(advance(slab, jit::i8, shift_right(row_.cell, 3)),
                       code_.constant(jit::i64, grid_.cell_of(gate.shift)));
      }
      case GateKind::each_lane:
      case GateKind::choose:
      case GateKind::negation:
      case GateKind::both:
      case GateKind::either:
        break;
    }
    return {};
  }

  // The counts lie well inside 32 bits, so each half of a word can be clamped alone, which more processors can do.
  Operand from_lane(Operand first) const {
    const Operand halves = reinterpret(first - first_lanes_, jit::i32.with_lanes(2U * vector_.lanes));
    const Operand count = reinterpret(jit::max(halves, 0), vector_);
    return select(below(count, 64), code_.constant(vector_, -1) << count, 0);
  }

  Operand each_lane(ir::Term condition, Operand word) const {
    constexpr unsigned batch = 16;
    const unsigned bits = jit::bits_for({0, grid_.row_cells()});
    const Operand buffer = code_.scratch(jit::i64, vector_.lanes);
    code_.for_range(code_.constant(jit::i64, 0), words_ * 64 / batch, 1, [&](Operand index) {
      const jit::Emitter::Scope scope(row_.emitter);
      const Operand lanes = resize(word * 64 + index * batch, bits) + counting(jit::i8.with_bits(bits), batch, 1);
      row_.emitter.bind(row_.context.axes.back(), lanes);
      jit::store(reinterpret(splat(row_.emitter.condition(condition), batch), jit::i16), buffer, index);
    });
    return load(vector_, buffer);
  }

  Operand signal_of(const Gate& gate, const Setup& setup, Operand word) const {
    switch (gate.kind) {
      case GateKind::uniform:
        return setup.value;
      case GateKind::from_lane:
        return from_lane(setup.value);
      case GateKind::each_lane:
        return each_lane(gate.term, word);
      case GateKind::pattern:
      case GateKind::read: {
        const Operand low = load(vector_, setup.address, word);
        return setup.value.is(0) ? low : funnel_right(load(vector_, setup.address, word + 1), low, setup.value);
      }
      case GateKind::negation:
        return ~signals_[gate.left];
      case GateKind::both:
        return signals_[gate.left] & signals_[gate.right];
      case GateKind::either:
        return signals_[gate.left] | signals_[gate.right];
      case GateKind::write:
        jit::store(signals_[gate.left], setup.address, word);
        return {};
      case GateKind::choose:
        break;
    }
    throw Error(Fault::system, "a circuit with a choice from lists cannot be compiled");
  }

  const Grid& grid_;
  const std::vector<Gate>& gates_;
  const std::vector<Wire>& order_;
  const std::vector<std::vector<Word>>& patterns_;
  const RowCode& row_;
  jit::Builder& code_;
  Int words_;
  jit::MachineType vector_;
  std::vector<Setup> setups_;
  std::vector<Operand> signals_;
  Operand first_lanes_;  // of each word of the vector
};

class CompiledCircuit final : public CompiledKernel {
 public:
  CompiledCircuit(const Circuit& circuit, const KernelContext& context) : CompiledKernel(context, 0) {
    for (const BitPattern& it : circuit.netlist.patterns) patterns_.push_back(it.bits(context.terms, context.budget));
    compile([&](const RowCode& row) { RowWriter(circuit, patterns_, row).write(); });
  }

 private:
  std::vector<std::vector<Word>> patterns_;
};

}  // namespace

std::unique_ptr<RowKernel> Circuit::compile(const KernelContext& context) const {
  return std::make_unique<CompiledCircuit>(*this, context);
}

}  // namespace backsolve::sweep
