// The canonical form of each position that has been asked about, and of all that it reaches.
#pragma once

#include "base/step_counter.hpp"
#include "engines/partisan/forms/forms.hpp"
#include "engines/partisan/option_source.hpp"

namespace backsolve::partisan {

// Depth first, with a stack of its own. Stays usable after the budget throws, and keeps its work.
class FormTable {
 public:
  FormTable(std::shared_ptr<const eval::Instance> instance, std::unique_ptr<OptionSource> source, Forms& forms);

  unsigned words() const { return words_; }

  // Of a legal position that the source can pack. Throws Fault::rules if play can repeat a position.
  Form value_of(const eval::Position& position);

 private:
  // A position whose options are being valued. They are the slots from `begin` up to those of the next frame.
  struct Frame {
    std::size_t own = 0;  // its slot
    std::size_t begin = 0;
    std::size_t rights = 0;  // where Right's begin
    std::size_t next = 0;
    std::array<bool, 2> leaves_nothing{};
  };
  struct Slot {
    Form value = Form::zero;
    bool is_joined = false;  // a further part of the move before it
  };

  const Word* key_at(std::size_t slot) const { return &keys_[slot * words_]; }
  void open(std::size_t slot);
  void close();
  void walk();
  [[noreturn]] void throw_cycle(std::size_t repeated);

  std::shared_ptr<const eval::Instance> instance_;
  std::unique_ptr<OptionSource> source_;
  Forms& forms_;
  Budget& budget_;
  StepCounter work_;
  unsigned words_;
  search::KeyMap values_;
  search::Moves moves_;
  search::Buffer<Frame> frames_;
  search::Buffer<Slot> slots_;
  search::Buffer<Word> keys_;  // by slot
  Options options_;
};

}  // namespace backsolve::partisan
