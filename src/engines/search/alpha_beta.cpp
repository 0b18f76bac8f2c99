#include "engines/search/alpha_beta.hpp"

#include <algorithm>
#include <bit>

#include "engines/graph/cycle.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t most_options = 48;
constexpr unsigned narrow_searches = 7;
constexpr unsigned most_guesses = 4;
constexpr std::size_t surveys_for_a_look = 3;  // expected below a position, for each move that is looked ahead at
constexpr std::size_t work_between_checks = 1 << 14;
constexpr std::int64_t steps_between_checks = 20;

// A slot's value holds the stack flag, the count of searches, the work, and the bounds, unless those are so wide as
// to take a word each. Bounds are held as distances from the extremes, so that a new slot knows nothing.
constexpr unsigned searches_shift = 1;
constexpr unsigned work_shift = 4;
constexpr unsigned bounds_shift = 7;

// In place of the work, for an entry that is never forgotten.
constexpr unsigned pinned = 7;

constexpr unsigned wide = 64;

// Thrown when a score does not fit in the table.
struct NarrowBounds {};

// Scores are taken to be small. They get what the key leaves of its last word, or else share one more word.
unsigned first_bound_bits(ValueKind kind, KeyShape shape) {
  constexpr unsigned least = 10;
  constexpr unsigned spare = 63 - bounds_shift;
  if (kind != ValueKind::score) return kind == ValueKind::outcome ? 2 : wide;
  return (shape.last_bits + 2 * least <= spare ? spare - shape.last_bits : spare) / 2;
}

}  // namespace

AlphaBeta::AlphaBeta(const MoveKernel& kernel, const lang::Rules& rules, ValueEncoding encoding, Budget& budget,
                     Options options)
    : kernel_(kernel),
      rules_(rules),
      encoding_(encoding),
      budget_(budget),
      cuts_(options.cuts && encoding.kind != ValueKind::grundy),
      evictions_left_(cuts_ ? options.evictions : 0),
      most_depth_(options.most_depth),
      words_(kernel.shape().words),
      expander_(kernel.expander()),
      moves_(budget),
      results_(budget),
      seen_(budget),
      frames_(budget, "the search's stack"),
      options_(budget, "the search's stack"),
      keys_(budget, "the search's stack"),
      learned_(kernel.shape()),
      lookahead_(kernel, budget) {
  moves_.wants_tags = true;
  make_table(first_bound_bits(encoding.kind, kernel.shape()));
}

void AlphaBeta::make_table(unsigned bound_bits) {
  bound_bits_ = bound_bits;
  extreme_ = static_cast<Int>(low_bits(bound_bits - 1));
  using Layout = TranspositionTable::Options;
  table_.emplace(budget_, kernel_.shape(),
                 bound_bits == wide ? Layout{.value_bits = bounds_shift, .extra_words = 2}
                                    : Layout{.value_bits = bounds_shift + 2 * bound_bits});
}

// How far a lower bound is above the least that the table holds, which stands for the least value.
Word AlphaBeta::code_of(Int low) const {
  if (std::abs(low) == encoding_.top) {
    low = low < 0 ? -extreme_ : extreme_;
  } else if (std::abs(low) >= extreme_) {
    throw NarrowBounds{};
  }
  return static_cast<Word>(low) + static_cast<Word>(extreme_);
}

Int AlphaBeta::bound_of(Word code) const {
  const auto low = static_cast<Int>(code - static_cast<Word>(extreme_));
  return low == -extreme_ ? -encoding_.top : low == extreme_ ? encoding_.top : low;
}

AlphaBeta::Entry AlphaBeta::read(const Word* key) const {
  const Int top = encoding_.top;
  const Word* const slot = table_->slot_of(key);
  if (slot == nullptr) return {{-top, top}};
  const Word value = table_->value_in(slot);
  const bool is_narrow = bound_bits_ < wide;
  const Word above = is_narrow ? value >> bounds_shift & low_bits(bound_bits_) : slot[table_->first_extra()];
  const Word below = is_narrow ? value >> (bounds_shift + bound_bits_) : slot[table_->first_extra() + 1];
  return {{bound_of(above), -bound_of(below)},
          static_cast<unsigned>(value >> searches_shift & narrow_searches),
          (value & 1) != 0,
          static_cast<unsigned>(value >> work_shift & pinned)};
}

Word* AlphaBeta::claim(const Word* key) {
  try {
    return table_->claim(key);
  } catch (const Error& error) {
    if (error.fault != Fault::limit || evictions_left_ == 0) throw;
    --evictions_left_;
    const std::size_t wanted = table_->size() / 2;
    for (Word least = 1; least <= pinned && table_->size() > wanted; ++least) {
      table_->retain([least](Word value) { return (value & 1) != 0 || (value >> work_shift & pinned) >= least; });
    }
    if (table_->size() > wanted) throw;
    return table_->claim(key);
  }
}

void AlphaBeta::write(const Word* key, const Entry& entry) {
  const Word above = code_of(entry.value.low);
  const Word below = code_of(-entry.value.high);
  Word* const slot = claim(key);
  const Word flags = Word{entry.work} << work_shift | Word{entry.searches} << searches_shift | Word{entry.is_on_stack};
  if (bound_bits_ < wide) return table_->set_value(slot, (below << bound_bits_ | above) << bounds_shift | flags);
  table_->set_value(slot, flags);
  slot[table_->first_extra()] = above;
  slot[table_->first_extra() + 1] = below;
}

std::optional<Int> AlphaBeta::known(const Word* key) const {
  const Bounds value = read(key).value;
  return value.low == value.high ? std::optional(value.low) : std::nullopt;
}

AlphaBeta::Entry AlphaBeta::successor(std::size_t move) const {
  if (results_[move] == Expander::unjudged) return read(&moves_.keys[move * words_]);
  const Int value = encoding_.of_ending(results_[move]);
  return {{value, value}};
}

// What the mover gets by a move to a key with these bounds.
AlphaBeta::Bounds AlphaBeta::value_of(const Frame& frame, const Option& option, Bounds value) const {
  const auto before = [&](Int bound) {
    if (encoding_.kind != ValueKind::score) return encoding_.earlier(bound);
    return bound == encoding_.top || bound == -encoding_.top ? bound : add_scores(option.gain, bound);
  };
  value = value.negated_if(option.swapped);
  return Bounds{before(value.low), before(value.high)}.negated_if(frame.second_moves);
}

// The reverse of `value_of`. A bound that would overflow is dropped, which is always safe.
AlphaBeta::Bounds AlphaBeta::window_for(const Frame& frame, const Option& option) const {
  const Int top = encoding_.top;
  if (!cuts_) return {-top, top};
  const auto after = [&](Int bound, Int none) {
    if (encoding_.kind != ValueKind::score) return encoding_.later(bound);
    const Wide rest = Wide{bound} - option.gain;
    return bound == none || rest >= top || rest <= -top ? none : static_cast<Int>(rest);
  };
  const Bounds window =
      Bounds{std::max(frame.window.low, frame.found.low), frame.window.high}.negated_if(frame.second_moves);
  return Bounds{after(window.low, -top), after(window.high, top)}.negated_if(option.swapped);
}

bool AlphaBeta::is_cut(const Frame& frame) const {
  return cuts_ && frame.found.low >= std::min(frame.window.high, frame.ceiling);
}

// Takes in what is known of a move. False if that is not enough.
bool AlphaBeta::absorb(Frame& frame, Bounds value) const {
  frame.found.low = std::max(frame.found.low, value.low);
  const bool is_beaten = cuts_ && value.high <= std::max(frame.window.low, frame.found.low);
  if (value.low < value.high && !is_beaten) return false;
  frame.found.high = std::max(frame.found.high, value.high);
  return true;
}

// Asking whether the value is above a guess cuts more than asking what it is, and each answer moves the guess.
Int AlphaBeta::solve(const Word* key) {
  const unsigned guesses = cuts_ && encoding_.kind != ValueKind::outcome ? most_guesses : 0;
  for (unsigned round = 0;; ++round) {
    const Bounds value = read(key).value;
    if (value.low == value.high) return last_value_ = value.low;
    const Int guess = std::clamp(last_value_, value.low, value.high - 1);
    try {
      search(key, round < guesses ? Bounds{guess, guess + 1} : Bounds{-encoding_.top, encoding_.top});
    } catch (const NarrowBounds&) {
      make_table(wide);
    }
  }
}

// No move is better than the position, so one that is shown to be as good is no better.
void AlphaBeta::settle_best_moves(const Word* key) {
  const std::optional<Int> value = known(key);
  if (!value) return;
  expander_->expand(key, 1, 1, moves_);
  expander_->judge(moves_.keys.data(), moves_.successors(), results_.resize(moves_.successors()));
  const Frame frame{.second_moves = (moves_.marks[0] & Moves::second_moves) != 0};
  for (std::size_t move = 0; move < moves_.successors(); ++move) {
    const Option option{.gain = rules_.scored ? moves_.gains[move] : 0,
                        .swapped = (moves_.links[move] & Moves::swapped) != 0};
    const Bounds bounds = successor(move).value;
    if (value_of(frame, option, bounds).low < negated_if(frame.second_moves, *value)) continue;
    const Int exact = frame.second_moves == option.swapped ? bounds.low : bounds.high;
    write(&moves_.keys[move * words_], {.value = {exact, exact}, .work = pinned - 1});
  }
}

void AlphaBeta::search(const Word* key, Bounds window) {
  keys_.clear();
  options_.clear();
  keys_.append(key, words_);
  try {
    for (push(0, window); !frames_.empty();) step();
  } catch (...) {
    for (const Frame& frame : frames_) {
      Entry entry = read(&keys_[frame.key]);
      if (std::exchange(entry.is_on_stack, false)) write(&keys_[frame.key], entry);
    }
    frames_.clear();
    throw;
  }
}

// Until its survey tells who moves, a frame's bounds are the first player's.
void AlphaBeta::push(std::size_t key, Bounds window) {
  Entry entry = read(&keys_[key]);
  if (entry.searches == narrow_searches) window = {-encoding_.top, encoding_.top};
  frames_.push_back({key, window, entry.value, 0, keys_.size(), options_.size(), options_.size(), surveys_});
  deepest_ = std::max(deepest_, frames_.size());
  if (frames_.size() == most_depth_) throw RestartReason::long_play;
  entry.is_on_stack = true;
  write(&keys_[key], entry);
}

void AlphaBeta::step() {
  Frame& frame = frames_.back();
  if (!frame.is_surveyed) return survey(frame);
  if (is_cut(frame)) return finish(Bounds{frame.found.low, frame.ceiling}.negated_if(frame.second_moves));
  if (frame.next_option == options_.size()) {
    if (!frame.lists_all) return survey(frame);
    return finish(frame.found.negated_if(frame.second_moves));
  }
  const Option option = options_[frame.next_option];
  const Bounds value = read(&keys_[option.key]).value;
  const bool is_enough =
      encoding_.kind == ValueKind::grundy ? value.low == value.high : absorb(frame, value_of(frame, option, value));
  if (is_cut(frame)) return reward(frame);
  if (!is_enough) return push(option.key, window_for(frame, option));
  ++frame.next_option;
}

void AlphaBeta::survey(Frame& frame) {
  expander_->expand(&keys_[frame.key], 1, 1, moves_);
  const std::size_t count = moves_.successors();
  ++surveys_;
  if ((work_ += (count + 4) * words_) >= work_between_checks) {
    const auto rounds = static_cast<std::int64_t>(work_ / work_between_checks);
    work_ = 0;
    budget_.report("positions", table_->size());
    budget_.check(rounds * steps_between_checks);
  }
  if ((moves_.marks[0] & Moves::ended) != 0) {
    const Int value = encoding_.of_ending(moves_.results[0]);
    return finish({value, value});
  }
  for (std::size_t move = 0; move < std::min(count, most_options); ++move)
    table_->prefetch(&moves_.keys[move * words_]);
  expander_->judge(moves_.keys.data(), count, results_.resize(count));
  if (!std::exchange(frame.is_surveyed, true)) {
    frame.second_moves = (moves_.marks[0] & Moves::second_moves) != 0;
    frame.window = frame.window.negated_if(frame.second_moves);
    frame.found = frame.found.negated_if(frame.second_moves);
    frame.ceiling = frame.found.high;
  }
  list_options(frame);
  if (encoding_.kind != ValueKind::grundy) return;
  frame.lists_all = false;
  if (options_.size() > frame.first_option) return;
  const Int value = least_excluded(moves_, 0, [this](std::size_t move) { return successor(move).value.low; }, seen_);
  finish({value, value});
}

void AlphaBeta::list_options(Frame& frame) {
  drop_options(frame);
  frame.next_option = frame.first_option;
  frame.found.high = -encoding_.top;
  std::optional<std::size_t> repeated;
  for (std::size_t move = 0; move < moves_.successors(); ++move) {
    if (move + most_options < moves_.successors()) table_->prefetch(&moves_.keys[(move + most_options) * words_]);
    const Entry entry = successor(move);
    const Option option{.gain = rules_.scored ? moves_.gains[move] : 0,
                        .key = move,
                        .tag = moves_.tags[move],
                        .swapped = (moves_.links[move] & Moves::swapped) != 0};
    if (entry.is_on_stack) repeated = move;
    const bool is_enough = encoding_.kind == ValueKind::grundy ? entry.value.low == entry.value.high
                                                               : absorb(frame, value_of(frame, option, entry.value));
    if (!is_enough) options_.push_back(option);
    if (is_cut(frame) && encoding_.allows_cycles()) return drop_options(frame);
  }
  if (repeated) meet_cycle(&moves_.keys[*repeated * words_]);
  order_options(frame);
}

// Keeps the best few, and their keys.
void AlphaBeta::order_options(Frame& frame) {
  const std::size_t open = is_cut(frame) ? 0 : options_.size() - frame.first_option;
  const bool looks_ahead = cuts_ && !rules_.scored && open > 1 && frames_.size() < subtree_sizes_.size() &&
                           subtree_sizes_[frames_.size()] > static_cast<float>(surveys_for_a_look * open);
  for (Option& option : std::span(options_.begin() + frame.first_option, open)) {
    const Word* const key = &moves_.keys[option.key * words_];
    option.promise = learned_.promise({frame.second_moves, option.swapped, option.tag, key});
    const bool is_second_next = (kernel_.turn_at(key) == Player::second) != option.swapped;
    option.moves_again = !rules_.mover && is_second_next == frame.second_moves;
    if (looks_ahead) option.outlook = lookahead_.promise(key, frame.second_moves != option.swapped);
  }
  work_ += lookahead_.take_work();
  const std::size_t listed = std::min(most_options, open);
  frame.lists_all = frame.first_option + listed == options_.size();
  Option* const first = options_.begin() + frame.first_option;
  const auto is_better = [&](const Option& left, const Option& right) {
    if (left.moves_again != right.moves_again) return left.moves_again;
    if (left.gain != right.gain) return (left.gain > right.gain) != frame.second_moves;
    if (left.outlook != right.outlook) return left.outlook > right.outlook;
    return left.promise != right.promise ? left.promise > right.promise : left.key < right.key;
  };
  if (listed > 0 && !frame.lists_all) std::nth_element(first, first + listed, options_.end(), is_better);
  std::sort(first, first + listed, is_better);
  options_.resize(frame.first_option + listed);
  for (Option* option = first; option != options_.end(); ++option) {
    keys_.append(&moves_.keys[std::exchange(option->key, keys_.size()) * words_], words_);
  }
}

void AlphaBeta::drop_options(const Frame& frame) {
  options_.resize(frame.first_option);
  keys_.resize(frame.first_key);
}

// A cut-off counts by the square root of the work that it took.
void AlphaBeta::reward(const Frame& frame) {
  const Int weight = Int{1} << (std::bit_width(surveys_ - frame.surveys_before) / 2);
  const auto add = [&](const Option& option, Int amount) {
    learned_.reward({frame.second_moves, option.swapped, option.tag, &keys_[option.key]}, amount * weight);
  };
  for (std::size_t failed = frame.first_option; failed < frame.next_option; ++failed) add(options_[failed], -1);
  add(options_[frame.next_option], 1 + static_cast<Int>(frame.next_option - frame.first_option));
}

void AlphaBeta::finish(Bounds value) {
  const Frame& frame = frames_.back();
  const Entry old = read(&keys_[frame.key]);
  // A position that lists its moves in batches relies on the table for those of earlier ones.
  const bool is_relied_on = frames_.size() > 1 && !frames_[frames_.size() - 2].lists_all;
  const auto work = std::min(pinned - 1, static_cast<unsigned>(std::bit_width(surveys_ - frame.surveys_before)) / 2);
  write(&keys_[frame.key], {{std::max(old.value.low, value.low), std::min(old.value.high, value.high)},
                            std::min(old.searches + 1, narrow_searches),
                            false,
                            is_relied_on ? pinned : std::max(old.work, work)});
  if (frames_.size() < subtree_sizes_.size()) {
    float& mean = subtree_sizes_[frames_.size()];
    mean += (static_cast<float>(surveys_ - frame.surveys_before) - mean) / 32;
  }
  drop_options(frame);
  frames_.resize(frames_.size() - 1);
}

void AlphaBeta::meet_cycle(const Word* key) const {
  if (encoding_.allows_cycles()) throw RestartReason::cycle;
  std::vector<eval::Position> cycle;
  for (const Frame& frame : frames_) {
    if (!cycle.empty() || std::equal(key, key + words_, &keys_[frame.key])) {
      cycle.push_back(kernel_.unpack(&keys_[frame.key]));
    }
  }
  throw graph::cycle_error(rules_, cycle);
}

}  // namespace backsolve::search
