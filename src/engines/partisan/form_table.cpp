#include "engines/partisan/form_table.hpp"

#include "engines/graph/cycle.hpp"

namespace backsolve::partisan {
namespace {

using search::KeyMap;

// Entries that are no forms.
constexpr KeyMap::Entry abandoned = KeyMap::missing - 1;
constexpr KeyMap::Entry on_path = KeyMap::missing - 2;

constexpr std::size_t moves_a_step = 4096;
constexpr std::string_view path_memory = "the positions on the way";

}  // namespace

FormTable::FormTable(std::shared_ptr<const eval::Instance> instance, std::unique_ptr<OptionSource> source, Forms& forms)
    : instance_(std::move(instance)),
      source_(std::move(source)),
      forms_(forms),
      budget_(forms.budget()),
      work_(budget_, moves_a_step),
      words_(source_->words()),
      values_(words_, budget_, "the values of positions"),
      moves_(budget_),
      frames_(budget_, path_memory),
      slots_(budget_, path_memory),
      keys_(budget_, path_memory) {}

void FormTable::open(std::size_t slot) {
  source_->expand(key_at(slot), moves_);
  const std::size_t begin = slots_.size();
  const std::size_t count = moves_.successors();
  work_.add(count + 8, "positions", values_.size());
  keys_.append(moves_.keys.data(), count * words_);
  Slot* const added = slots_.extend(count);
  for (std::size_t move = 0; move < count; ++move) {
    values_.prefetch(key_at(begin + move));
    added[move].is_joined = (moves_.links[move] & search::Moves::joined) != 0;
  }
  const auto leaves_nothing = [this](std::size_t side) { return (moves_.marks[side] & search::Moves::empties) != 0; };
  frames_.push_back({slot, begin, begin + moves_.ends[0], begin, {leaves_nothing(0), leaves_nothing(1)}});
  values_.set(key_at(slot), on_path);
}

void FormTable::close() {
  const Frame frame = frames_.back();
  for (const std::size_t side : {0, 1}) {
    std::vector<Form>& list = options_[side];
    list.assign(frame.leaves_nothing[side] ? 1 : 0, Form::zero);
    const std::size_t end = side == 0 ? frame.rights : slots_.size();
    for (std::size_t slot = side == 0 ? frame.begin : frame.rights; slot < end; ++slot) {
      if (slots_[slot].is_joined) {
        list.back() = forms_.add(list.back(), slots_[slot].value);
      } else if (list.size() > 1 && list.back() == list[list.size() - 2]) {
        list.back() = slots_[slot].value;  // runs of equal options are common, and costly to sort
      } else {
        list.push_back(slots_[slot].value);
      }
    }
  }
  const Form value = slots_[frame.own].value = forms_.make(options_);
  values_.set(key_at(frame.own), static_cast<KeyMap::Entry>(value));
  slots_.resize(frame.begin);
  keys_.resize(frame.begin * words_);
  frames_.resize(frames_.size() - 1);
}

void FormTable::walk() {
  for (open(0); !frames_.empty();) {
    Frame& frame = frames_.back();
    KeyMap::Entry entry = 0;
    for (; frame.next < slots_.size() && (entry = values_.find(key_at(frame.next))) < on_path; ++frame.next) {
      slots_[frame.next].value = Form{entry};
    }
    if (frame.next == slots_.size()) {
      close();
    } else if (entry == on_path) {
      throw_cycle(frame.next);
    } else {
      open(frame.next++);
    }
  }
}

// The error is at the move that closes the cycle.
void FormTable::throw_cycle(std::size_t repeated) {
  const auto is_repeated = [&](const Word* key) { return search::same_key(key, key_at(repeated), words_); };
  std::vector<eval::Position> cycle;
  for (const Frame& frame : frames_) {
    if (cycle.empty() && !is_repeated(key_at(frame.own))) continue;
    budget_.check(0);
    cycle.push_back(source_->unpack(key_at(frame.own)));
    cycle.back().turn =
        frame.next - (&frame == &frames_.back() ? 0 : 1) < frame.rights ? Player::first : Player::second;
  }
  Error error = graph::cycle_error(*instance_->rules, cycle, {}, "canonical forms");
  std::vector<Word> key(words_);
  eval::Interpreter(instance_, budget_).for_each_move(cycle.back(), [&](const eval::Successor& move) {
    for (const eval::Position& next : move.splits ? std::span(move.parts) : std::span(&move.position, 1)) {
      source_->pack(next, key.data());
      if (is_repeated(key.data())) error.place = lang::place_of(instance_->rules->moves[move.move].span);
    }
    return !error.place;
  });
  throw error;
}

Form FormTable::value_of(const eval::Position& position) {
  source_->pack(position, keys_.resize(words_));
  if (const KeyMap::Entry entry = values_.find(key_at(0)); entry < on_path) return Form{entry};
  slots_.assign(1, {});
  try {
    walk();
  } catch (...) {
    for (const Frame& frame : frames_) {
      if (values_.find(key_at(frame.own)) == on_path) values_.set(key_at(frame.own), abandoned);
    }
    frames_.clear();
    throw;
  }
  return slots_[0].value;
}

}  // namespace backsolve::partisan
