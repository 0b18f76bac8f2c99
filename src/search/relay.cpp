#include "search/relay.hpp"

#include <bit>
#include <mutex>
#include <vector>

#include "cluster/patience.hpp"

namespace backsolve::search {
namespace {

// A parcel stays within the cache, unless each rank's part of it would then be too small to repay a message.
constexpr std::size_t cached_parcel_words = 1 << 13;
constexpr std::size_t least_message_words = 1 << 11;
constexpr std::size_t largest_parcel_words = 1 << 16;
constexpr unsigned workers_a_thread = 4;
constexpr std::size_t copies_in_messages = 4;  // of a parcel: keys and notes, here and there

// The first word of a message. Keys and then their notes follow a request, and replies an answer.
struct Envelope {
  enum class Subject : std::uint8_t { request, answer, all_answered };

  std::uint32_t worker = 0;  // whose parcel it is about
  Subject subject = Subject::request;
  bool has_setback = false;  // so nothing more is worth sending
  std::uint16_t unused = 0;
};
static_assert(sizeof(Envelope) == sizeof(Word));

void append(cluster::Bytes& message, const Word* words, std::size_t count) {
  const auto bytes = std::as_bytes(std::span(words, count));
  message.insert(message.end(), bytes.begin(), bytes.end());
}

Envelope envelope_of(const cluster::Bytes& message) {
  Envelope envelope;
  std::memcpy(&envelope, message.data(), sizeof envelope);
  return envelope;
}

std::span<Word> contents_of(cluster::Bytes& message) {
  return std::span(reinterpret_cast<Word*>(message.data()), message.size() / sizeof(Word)).subspan(1);
}

}  // namespace

// One delivery among several ranks. No rank waits for another while it has anything to send or to answer. Every request
// is answered, if only with an envelope, which bounds what is on its way.
class Relay::Traffic {
 public:
  Traffic(Relay& relay, const Delivery& delivery)
      : relay_(relay),
        world_(relay.world_),
        delivery_(delivery),
        words_(delivery.form == Delivery::Form::addressed ? 1 : relay.words_),
        has_notes_(delivery.form != Delivery::Form::keys),
        shifts_(relay.crew_.size()),
        is_done_(world_.size()) {}

  void run() {
    relay_.crew_.repeat(delivery_.tasks, [this](unsigned thread) { return step(thread); });
    const Word setback = world_.max(setback_);
    if (setback > 0) throw static_cast<Setback>(setback - 1);
  }

 private:
  using Subject = Envelope::Subject;

  struct Request {
    unsigned rank = 0;
    cluster::Bytes message;
  };

  // What one thread is doing.
  struct alignas(64) Shift {
    bool has_begun = false;
    std::deque<unsigned> ready;  // its workers that may have more to send
    std::deque<unsigned> away;   // and those that await replies, oldest first
    cluster::Patience patience;
  };

  bool step(unsigned thread) {
    Shift& shift = shifts_[thread];
    if (!std::exchange(shift.has_begun, true)) begin(shift, thread);
    if (std::optional<Request> request = next_request()) {
      answer(*request, thread);
    } else if (!shift.away.empty() && relay_.outboxes_[shift.away.front()].awaited == 0) {
      finish(shift.away.front());
      shift.ready.push_front(shift.away.front());
      shift.away.pop_front();
    } else if (!shift.ready.empty()) {
      if (dispatch(shift.ready.front())) shift.away.push_back(shift.ready.front());
      shift.ready.pop_front();
      if (shift.ready.empty() && shift.away.empty()) end_shift();
    } else {
      shift.patience.wait();
      return ranks_done_ < world_.size();
    }
    shift.patience = {};
    return true;
  }

  void begin(Shift& shift, unsigned thread) {
    const std::lock_guard lock(mutex_);
    if (is_done_[world_.rank()]) return;
    ++senders_;
    for (unsigned worker = thread; worker < relay_.workers(); worker += relay_.crew_.size()) {
      shift.ready.push_back(worker);
    }
  }

  void end_shift() {
    const std::lock_guard lock(mutex_);
    if (--senders_ > 0) return;
    for (unsigned rank = 0; rank < world_.size(); ++rank) {
      if (rank != world_.rank()) world_.post(rank, message_for(0, Subject::all_answered, 0));
    }
    is_done_[world_.rank()] = true;
    ++ranks_done_;
  }

  // With room for that many words.
  cluster::Bytes message_for(unsigned worker, Subject subject, std::size_t words) const {
    const auto envelope = std::bit_cast<Word>(Envelope{worker, subject, is_futile_});
    cluster::Bytes message;
    message.reserve((1 + words) * sizeof(Word));
    append(message, &envelope, 1);
    return message;
  }

  void post(unsigned rank, cluster::Bytes message) {
    const std::lock_guard lock(mutex_);
    world_.post(rank, std::move(message));
  }

  // Takes in what has come. Once two ranks are both done, what follows between them belongs to the next delivery.
  std::optional<Request> next_request() {
    const std::lock_guard lock(mutex_);
    for (unsigned tried = 0; tried < world_.size(); ++tried) {
      const unsigned rank = polled_ = (polled_ + 1) % world_.size();
      while (rank != world_.rank() && !(is_done_[rank] && is_done_[world_.rank()])) {
        std::optional<cluster::Bytes> message = world_.poll(rank);
        if (!message) break;
        const Envelope envelope = envelope_of(*message);
        if (envelope.has_setback) is_futile_ = true;
        if (envelope.subject == Subject::request) return Request{rank, std::move(*message)};
        if (envelope.subject == Subject::answer) {
          take_answer(rank, relay_.outboxes_[envelope.worker], contents_of(*message));
        } else {
          is_done_[rank] = true;
          ++ranks_done_;
        }
      }
    }
    return std::nullopt;
  }

  static void take_answer(unsigned rank, Outbox& box, std::span<const Word> replies) {
    if (!replies.empty()) std::copy(replies.begin(), replies.end(), &box.grouped_replies[box.grouping.begin(rank)]);
    --box.awaited;
  }

  // False if there was a setback.
  template <typename Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (Setback setback) {
      setback_ = 1 + static_cast<Word>(setback);
      is_futile_ = true;
      return false;
    }
  }

  void answer(Request& request, unsigned thread) {
    const std::span<const Word> contents = contents_of(request.message);
    const std::size_t count = contents.size() / (words_ + has_notes_);
    const std::size_t replies = delivery_.finish ? count : 0;
    cluster::Bytes message = message_for(envelope_of(request.message).worker, Subject::answer, replies);
    message.resize((1 + replies) * sizeof(Word));
    const Parcel parcel{contents.data(), has_notes_ ? contents.data() + count * words_ : nullptr, count};
    attempt([&] { delivery_.serve(parcel, contents_of(message).data(), thread); });
    post(request.rank, std::move(message));
  }

  void sort_out(const Parcel& parcel, Outbox& box) const {
    const unsigned ranks = world_.size();
    if (delivery_.form == Delivery::Form::addressed) {
      box.grouping.plan(parcel.count, ranks,
                        [notes = parcel.notes](std::size_t at) { return notes[at] >> rank_shift; });
    } else {
      with_width(words_, [&, keys = parcel.keys, sharing = delivery_.sharing](auto words) {
        box.grouping.plan(parcel.count, ranks,
                          [=](std::size_t at) { return sharing.owner_of(keys + at * words, words, ranks); });
      });
    }
    box.grouping.arrange(parcel.keys, words_, box.keys);
    if (has_notes_) box.grouping.arrange(parcel.notes, 1, box.notes);
    box.grouped_replies.resize(box.grouping.extent());
  }

  Parcel part_for(unsigned rank, const Outbox& box) const {
    const std::size_t first = box.grouping.begin(rank);
    return {box.keys.data() + first * words_, has_notes_ ? box.notes.data() + first : nullptr, box.grouping.size(rank)};
  }

  // False if the worker has no more to send.
  bool dispatch(unsigned worker) {
    relay_.budget_.check();
    Parcel whole;
    bool has_more = false;
    if (is_futile_ || !attempt([&] { has_more = delivery_.send(whole, worker); }) || !has_more) return false;
    Outbox& box = relay_.outboxes_[worker];
    sort_out(whole, box);
    box.awaited = 0;
    for (unsigned rank = 0; rank < world_.size(); ++rank) {
      const Parcel part = part_for(rank, box);
      if (rank == world_.rank() || part.count == 0) continue;
      cluster::Bytes message = message_for(worker, Subject::request, part.count * (words_ + has_notes_));
      append(message, part.keys, part.count * words_);
      if (has_notes_) append(message, part.notes, part.count);
      ++box.awaited;
      post(rank, std::move(message));
    }
    Word* const replies = box.grouped_replies.data() + box.grouping.begin(world_.rank());
    attempt([&] { delivery_.serve(part_for(world_.rank(), box), replies, worker); });
    return true;
  }

  void finish(unsigned worker) {
    if (!delivery_.finish) return;
    Outbox& box = relay_.outboxes_[worker];
    box.grouping.restore(box.grouped_replies.data(), box.replies.resize(box.grouping.records()));
    (*delivery_.finish)(box.replies.data(), worker);
  }

  Relay& relay_;
  cluster::World& world_;
  const Delivery& delivery_;
  const unsigned words_;
  const bool has_notes_;
  std::vector<Shift> shifts_;      // by thread
  std::atomic<Word> setback_ = 0;  // 1 more than this rank's Setback
  std::atomic<bool> is_futile_ = false;
  std::atomic<unsigned> ranks_done_ = 0;

  std::mutex mutex_;           // guards the world, and the rest
  std::vector<bool> is_done_;  // by rank: all its parcels have been answered
  unsigned senders_ = 0;       // threads that have begun, and may send more
  unsigned polled_ = 0;
};

Relay::Outbox::Outbox(Budget& budget)
    : grouping(budget), keys(budget), notes(budget), grouped_replies(budget), replies(budget) {}

Relay::Relay(cluster::World& world, Crew& crew, unsigned words, Budget& budget)
    : world_(world),
      crew_(crew),
      words_(words),
      budget_(budget),
      parcel_words_(std::clamp(least_message_words * world.size(), cached_parcel_words, largest_parcel_words)),
      message_memory_(budget, "messages between ranks") {
  const bool is_alone = world.size() == 1;
  while (workers() < crew.size() * (is_alone ? 1 : workers_a_thread)) outboxes_.emplace_back(budget);
  if (!is_alone) message_memory_.resize(copies_in_messages * workers() * parcel_words_ * sizeof(Word));
}

void Relay::run(const Delivery& delivery) {
  if (world_.size() == 1) return run_alone(delivery);
  Traffic(*this, delivery).run();
}

void Relay::run_alone(const Delivery& delivery) {
  crew_.repeat(delivery.tasks, [&](unsigned worker) {
    Parcel parcel;
    if (!delivery.send(parcel, worker)) return false;
    budget_.check();
    Word* const replies = delivery.finish ? outboxes_[worker].replies.resize(parcel.count) : nullptr;
    delivery.serve(parcel, replies, worker);
    if (delivery.finish) (*delivery.finish)(replies, worker);
    return true;
  });
}

}  // namespace backsolve::search
