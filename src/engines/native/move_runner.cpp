#include "engines/native/move_runner.hpp"

#include <algorithm>
#include <utility>

namespace backsolve::native {
namespace {

// A step costs a nanosecond or a few, and a run cannot be interrupted.
constexpr Int fuel_for_a_run = Int{1} << 27;
constexpr Int work_between_checks = Int{1} << 16;
constexpr Int work_to_pack_an_item = 12;  // of a successor that the interpreter has made

constexpr std::size_t first_spare_words = 4096;
constexpr std::size_t most_spare_words = std::size_t{1} << 24;  // and more for each word of the position

// Members of a class are found by a linear search.
constexpr std::size_t most_members = 512;

Int items_in(const Value& value) {
  if (!value.is_list()) return 1;
  auto items = static_cast<Int>(value.size());
  for (std::size_t at = 0; value.holds_lists() && at < value.size(); ++at) items += items_in(value.list_at(at));
  return items;
}

// Either may end in zeros. The shared words settle it, since no position is the start of another.
bool is_same(Packed left, Packed right) {
  std::size_t word = std::min(left.size(), right.size());
  while (word > 0 && left[word - 1] == right[word - 1]) --word;
  return word == 0;
}

}  // namespace

MoveRunner::MoveRunner(std::shared_ptr<const CompiledRules> program, Budget& budget)
    : program_(std::move(program)),
      rules_(*program_->instance->rules),
      budget_(budget),
      interpreter_(program_->instance, budget),
      inspector_(program_->instance, budget),
      memory_(budget, "the lists of compiled rules", (program_->words.size() + first_spare_words) * sizeof(Int)),
      words_(program_->words.size() + first_spare_words),
      heap_{.codec = &program_->codec},
      successors_(budget),
      steps_(budget),
      members_(budget),
      images_(budget),
      least_state_(rules_.first_local - rules_.first_state),
      other_state_(least_state_) {
  std::copy(program_->words.begin(), program_->words.end(), words_.begin());
}

// Runs `work` on an empty heap, and again on a larger one for as long as it needs more. False if it stops.
template <typename Work>
bool MoveRunner::try_with_heap(Packed position, const Work& work) {
  do {
    if (unchecked_work_ > work_between_checks) budget_.check(std::exchange(unchecked_work_, 0) / work_between_checks);
    heap_.words = words_.data();
    heap_.offered = heap_.words + offered_start(rules_);
    heap_.top = static_cast<Int>(program_->words.size());
    heap_.limit = static_cast<Int>(words_.size());
    heap_.fuel = fuel_for_a_run;
    heap_.stop = Stop::none;
    try {
      work();
    } catch (const Stop& stop) {
      heap_.stop = stop;
    }
    unchecked_work_ += fuel_for_a_run - heap_.fuel + 64;
  } while (heap_.stop == Stop::heap_full && grow_heap(position.size()));
  return heap_.stop == Stop::none;
}

bool MoveRunner::run(EntryPoint* entry, Packed position, PackedSteps& steps) {
  return entry != nullptr && try_with_heap(position, [&] {
           steps.clear();
           heap_.steps = &steps;
           heap_.ending = -1;
           entry(&heap_, heap_.words, program_->codec.unpack(heap_, position, heap_.words + rules_.first_state));
         });
}

bool MoveRunner::grow_heap(std::size_t position_words) {
  const std::size_t spare = 4 * (words_.size() - program_->words.size());
  const std::size_t size = program_->words.size() + spare;
  if (spare > most_spare_words + 1024 * position_words || size > most_heap_words ||
      size * sizeof(Int) > budget_.memory_left() / 4) {
    return false;
  }
  memory_.resize(size * sizeof(Int));
  words_.resize(size);
  return true;
}

std::optional<eval::Outcome> MoveRunner::expand(Packed position) {
  if (!run(program_->expand, position, program_->gives_classes ? steps_ : successors_)) return interpret(position);
  if (heap_.ending < 0) {
    if (!program_->gives_classes) classify();
    return std::nullopt;
  }
  const lang::Verdict verdict = rules_.endings[static_cast<std::size_t>(heap_.ending)].verdict;
  if (verdict == lang::Verdict::draw) return eval::Outcome{};
  if (verdict == lang::Verdict::win) return eval::Outcome{win_for(static_cast<Player>(heap_.result))};
  return eval::Outcome{eval::winner_by_score(heap_.result), heap_.result};
}

std::optional<eval::Outcome> MoveRunner::interpret(Packed packed) {
  ++handed_over_;
  const eval::Position position = program_->codec.unpack(packed);
  if (const std::optional<eval::Outcome> outcome = interpreter_.ending(position)) return outcome;
  heap_.mover = static_cast<Int>(interpreter_.mover(position));
  successors_.clear();
  const Codec& codec = program_->codec;
  Int items = 0;
  for (const Value& value : position.state) items += items_in(value);
  interpreter_.for_each_move(position, [&](const eval::Successor& successor) {
    unchecked_work_ += work_to_pack_an_item * items;
    if (unchecked_work_ > work_between_checks) budget_.check(std::exchange(unchecked_work_, 0) / work_between_checks);
    inspector_.check_measure(position, successor);
    if (!successor.splits) successors_.add(codec.pack(successor.position), {.gain = successor.gain});
    for (const eval::Position& part : successor.parts) successors_.add(codec.pack(part), {.ends_move = false});
    if (successor.splits) successors_.end_sum(true);
    return true;
  });
  classify();
  return std::nullopt;
}

void MoveRunner::classify() {
  steps_.clear();
  for (std::size_t index = 0; index < successors_.size(); ++index) {
    const Packed position = successors_.position(index);
    const Class found = position.empty() ? Class{} : representative(position);
    PackedStep step = successors_[index];
    step.swapped = found.swapped;
    steps_.add(found.position, step);
  }
}

MoveRunner::Class MoveRunner::representative(Packed position) {
  if (program_->maps == eval::Maps::none) return {position};
  if (gather_class(position)) {
    const std::optional<Packed> least = least_of_sink(find_sink());
    if (least) return {*least, turn_of(*least) != turn_of(position)};
  }
  ++handed_over_;
  const Codec& codec = program_->codec;
  const eval::Representative found = interpreter_.representative(codec.unpack(position), program_->maps);
  images_.clear();
  images_.add(codec.pack(found.position));
  return {images_.position(0), found.swapped};
}

bool MoveRunner::gather_class(Packed position) {
  members_.clear();
  members_.add(position);
  links_.clear();
  visits_.clear();
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    if (!run(program_->images, members_.position(member), images_)) return false;
    const std::size_t first_link = links_.size();
    for (std::size_t index = 0; index < images_.size(); ++index) {
      const Packed image = images_.position(index);
      std::uint32_t same = 0;
      while (same < members_.size() && !is_same(members_.position(same), image)) ++same;
      if (same == most_members) return false;
      if (same == members_.size()) members_.add(image);
      if (same != member) links_.push_back(same);
    }
    visits_.push_back({first_link, links_.size()});
  }
  return true;
}

// Of the sets that the maps cannot lead out of, the interpreter's choice: the first that Tarjan's walk completes.
// Until then it has completed none, so that set is all that it has met since the set's root.
std::uint32_t MoveRunner::find_sink() {
  std::uint32_t met = 0;
  std::uint32_t at = 0;
  visits_[0].order = visits_[0].lowest = ++met;
  for (Visit* here = visits_.data(); here->next_link < here->end_link || here->lowest < here->order;
       here = &visits_[at]) {
    if (here->next_link == here->end_link) {
      at = here->parent;
      visits_[at].lowest = std::min(visits_[at].lowest, here->lowest);
    } else if (Visit& next = visits_[links_[here->next_link++]]; next.order > 0) {
      here->lowest = std::min(here->lowest, next.order);
    } else {
      next.order = next.lowest = ++met;
      next.parent = std::exchange(at, links_[here->next_link - 1]);
    }
  }
  return at;
}

// In the order of `eval::Position`.
std::optional<Packed> MoveRunner::least_of_sink(std::uint32_t root) {
  Packed least = members_.position(root);
  if (visits_[root].next_link == (root == 0 ? 0 : visits_[root - 1].end_link)) return least;
  const auto precedes = [&](Packed other) {
    for (std::size_t i = 0; i < least_state_.size(); ++i) {
      const int depth = rules_.variables[rules_.first_state + i].shape.depth;
      if (depth == 0 && other_state_[i] != least_state_[i]) return other_state_[i] < least_state_[i];
      const Int order = depth == 0 ? 0 : runtime::compare(heap_, other_state_[i], least_state_[i], depth - 1);
      if (order != 0) return order < 0;
    }
    return turn_of(other) < turn_of(least);
  };
  const auto search = [&] {
    program_->codec.unpack(heap_, least, least_state_.data());
    for (std::size_t member = 0; member < visits_.size(); ++member) {
      if (visits_[member].order <= visits_[root].order) continue;
      program_->codec.unpack(heap_, members_.position(member), other_state_.data());
      if (!precedes(members_.position(member))) continue;
      least = members_.position(member);
      least_state_.swap(other_state_);
    }
  };
  return try_with_heap(least, search) ? std::optional(least) : std::nullopt;
}

}  // namespace backsolve::native
