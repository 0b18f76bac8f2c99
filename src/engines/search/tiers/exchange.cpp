#include "engines/search/tiers/exchange.hpp"

#include <bit>
#include <mutex>
#include <vector>

#include "cluster/backoff.hpp"

namespace backsolve::search {
namespace {

// A packet stays within the cache, unless each rank's part of it would then be too small to repay a message.
constexpr std::size_t cached_packet_words = 1 << 13;
constexpr std::size_t least_message_words = 1 << 11;
constexpr std::size_t largest_packet_words = 1 << 16;
constexpr unsigned workers_a_thread = 4;
constexpr std::size_t copies_in_messages = 4;  // of a packet: keys and notes, here and there

// The first word of a message. Keys and then their notes follow a request, and replies an answer.
struct MessageHeader {
  enum class Subject : std::uint8_t { request, answer, all_answered };

  std::uint32_t worker = 0;  // whose packet it is about
  Subject subject = Subject::request;
  bool must_restart = false;  // so nothing more is worth sending
  std::uint16_t unused = 0;
};
static_assert(sizeof(MessageHeader) == sizeof(Word));

void append(cluster::Bytes& message, const Word* words, std::size_t count) {
  const auto bytes = std::as_bytes(std::span(words, count));
  message.insert(message.end(), bytes.begin(), bytes.end());
}

MessageHeader header_of(const cluster::Bytes& message) {
  MessageHeader header;
  std::memcpy(&header, message.data(), sizeof header);
  return header;
}

std::span<Word> contents_of(cluster::Bytes& message) {
  return std::span(reinterpret_cast<Word*>(message.data()), message.size() / sizeof(Word)).subspan(1);
}

}  // namespace

// One round of exchange among several ranks. No rank waits for another while it has anything to send or to answer.
// Every request is answered, if only with a header, which bounds what is on its way.
class Exchange::Traffic {
 public:
  Traffic(Exchange& exchange, const ExchangeRound& round)
      : exchange_(exchange),
        world_(exchange.world_),
        round_(round),
        words_(round.form == ExchangeRound::Form::addressed ? 1 : exchange.words_),
        has_notes_(round.form != ExchangeRound::Form::keys),
        threads_(exchange.pool_.size()),
        is_done_(world_.size()) {}

  void run() {
    exchange_.pool_.repeat(round_.tasks, [this](unsigned thread) { return step(thread); });
    const Word restart = world_.max(restart_);
    if (restart > 0) throw static_cast<RestartReason>(restart - 1);
  }

 private:
  using Subject = MessageHeader::Subject;

  struct Request {
    unsigned rank = 0;
    cluster::Bytes message;
  };

  // What one thread is doing.
  struct alignas(64) ThreadState {
    bool has_begun = false;
    std::deque<unsigned> ready;  // its workers that may have more to send
    std::deque<unsigned> away;   // and those that await replies, oldest first
    cluster::Backoff backoff;
  };

  bool step(unsigned thread) {
    ThreadState& state = threads_[thread];
    if (!std::exchange(state.has_begun, true)) begin(state, thread);
    if (std::optional<Request> request = next_request()) {
      answer(*request, thread);
    } else if (!state.away.empty() && exchange_.outboxes_[state.away.front()].awaited == 0) {
      finish(state.away.front());
      state.ready.push_front(state.away.front());
      state.away.pop_front();
    } else if (!state.ready.empty()) {
      if (dispatch(state.ready.front())) state.away.push_back(state.ready.front());
      state.ready.pop_front();
      if (state.ready.empty() && state.away.empty()) end_sending();
    } else {
      state.backoff.wait();
      return ranks_done_ < world_.size();
    }
    state.backoff = {};
    return true;
  }

  void begin(ThreadState& state, unsigned thread) {
    const std::lock_guard lock(mutex_);
    if (is_done_[world_.rank()]) return;
    ++senders_;
    for (unsigned worker = thread; worker < exchange_.workers(); worker += exchange_.pool_.size()) {
      state.ready.push_back(worker);
    }
  }

  void end_sending() {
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
    const auto header = std::bit_cast<Word>(MessageHeader{worker, subject, must_restart_});
    cluster::Bytes message;
    message.reserve((1 + words) * sizeof(Word));
    append(message, &header, 1);
    return message;
  }

  void post(unsigned rank, cluster::Bytes message) {
    const std::lock_guard lock(mutex_);
    world_.post(rank, std::move(message));
  }

  // Takes in what has come. Once two ranks are both done, what follows between them belongs to the next round.
  std::optional<Request> next_request() {
    const std::lock_guard lock(mutex_);
    for (unsigned tried = 0; tried < world_.size(); ++tried) {
      const unsigned rank = polled_ = (polled_ + 1) % world_.size();
      while (rank != world_.rank() && !(is_done_[rank] && is_done_[world_.rank()])) {
        std::optional<cluster::Bytes> message = world_.poll(rank);
        if (!message) break;
        const MessageHeader header = header_of(*message);
        if (header.must_restart) must_restart_ = true;
        if (header.subject == Subject::request) return Request{rank, std::move(*message)};
        if (header.subject == Subject::answer) {
          take_answer(rank, exchange_.outboxes_[header.worker], contents_of(*message));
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

  // False if the search must restart.
  template <typename Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (RestartReason restart) {
      restart_ = 1 + static_cast<Word>(restart);
      must_restart_ = true;
      return false;
    }
  }

  void answer(Request& request, unsigned thread) {
    const std::span<const Word> contents = contents_of(request.message);
    const std::size_t count = contents.size() / (words_ + has_notes_);
    const std::size_t replies = round_.finish ? count : 0;
    cluster::Bytes message = message_for(header_of(request.message).worker, Subject::answer, replies);
    message.resize((1 + replies) * sizeof(Word));
    const Packet packet{contents.data(), has_notes_ ? contents.data() + count * words_ : nullptr, count};
    attempt([&] { round_.serve(packet, contents_of(message).data(), thread); });
    post(request.rank, std::move(message));
  }

  void sort_out(const Packet& packet, Outbox& box) const {
    const unsigned ranks = world_.size();
    if (round_.form == ExchangeRound::Form::addressed) {
      box.grouping.plan(packet.count, ranks,
                        [notes = packet.notes](std::size_t at) { return notes[at] >> rank_shift; });
    } else {
      with_width(words_, [&, keys = packet.keys, partition = round_.partition](auto words) {
        box.grouping.plan(packet.count, ranks,
                          [=](std::size_t at) { return partition.owner_of(keys + at * words, words, ranks); });
      });
    }
    box.grouping.arrange(packet.keys, words_, box.keys);
    if (has_notes_) box.grouping.arrange(packet.notes, 1, box.notes);
    box.grouped_replies.resize(box.grouping.extent());
  }

  Packet part_for(unsigned rank, const Outbox& box) const {
    const std::size_t first = box.grouping.begin(rank);
    return {box.keys.data() + first * words_, has_notes_ ? box.notes.data() + first : nullptr, box.grouping.size(rank)};
  }

  // False if the worker has no more to send.
  bool dispatch(unsigned worker) {
    exchange_.budget_.check();
    Packet whole;
    bool has_more = false;
    if (must_restart_ || !attempt([&] { has_more = round_.send(whole, worker); }) || !has_more) return false;
    Outbox& box = exchange_.outboxes_[worker];
    sort_out(whole, box);
    box.awaited = 0;
    for (unsigned rank = 0; rank < world_.size(); ++rank) {
      const Packet part = part_for(rank, box);
      if (rank == world_.rank() || part.count == 0) continue;
      cluster::Bytes message = message_for(worker, Subject::request, part.count * (words_ + has_notes_));
      append(message, part.keys, part.count * words_);
      if (has_notes_) append(message, part.notes, part.count);
      ++box.awaited;
      post(rank, std::move(message));
    }
    Word* const replies = box.grouped_replies.data() + box.grouping.begin(world_.rank());
    attempt([&] { round_.serve(part_for(world_.rank(), box), replies, worker); });
    return true;
  }

  void finish(unsigned worker) {
    if (!round_.finish) return;
    Outbox& box = exchange_.outboxes_[worker];
    box.grouping.restore(box.grouped_replies.data(), box.replies.resize(box.grouping.records()));
    (*round_.finish)(box.replies.data(), worker);
  }

  Exchange& exchange_;
  cluster::World& world_;
  const ExchangeRound& round_;
  const unsigned words_;
  const bool has_notes_;
  std::vector<ThreadState> threads_;  // by thread
  std::atomic<Word> restart_ = 0;     // 1 more than this rank's RestartReason
  std::atomic<bool> must_restart_ = false;
  std::atomic<unsigned> ranks_done_ = 0;

  std::mutex mutex_;           // guards the world, and the rest
  std::vector<bool> is_done_;  // by rank: all its packets have been answered
  unsigned senders_ = 0;       // threads that have begun, and may send more
  unsigned polled_ = 0;
};

Exchange::Outbox::Outbox(Budget& budget)
    : grouping(budget), keys(budget), notes(budget), grouped_replies(budget), replies(budget) {}

Exchange::Exchange(cluster::World& world, ThreadPool& pool, unsigned words, Budget& budget)
    : world_(world),
      pool_(pool),
      words_(words),
      budget_(budget),
      packet_words_(std::clamp(least_message_words * world.size(), cached_packet_words, largest_packet_words)),
      message_memory_(budget, "messages between ranks") {
  const bool is_alone = world.size() == 1;
  while (workers() < pool.size() * (is_alone ? 1 : workers_a_thread)) outboxes_.emplace_back(budget);
  if (!is_alone) message_memory_.resize(copies_in_messages * workers() * packet_words_ * sizeof(Word));
}

void Exchange::run(const ExchangeRound& round) {
  if (world_.size() == 1) return run_alone(round);
  Traffic(*this, round).run();
}

void Exchange::run_alone(const ExchangeRound& round) {
  pool_.repeat(round.tasks, [&](unsigned worker) {
    Packet packet;
    if (!round.send(packet, worker)) return false;
    budget_.check();
    Word* const replies = round.finish ? outboxes_[worker].replies.resize(packet.count) : nullptr;
    round.serve(packet, replies, worker);
    if (round.finish) (*round.finish)(replies, worker);
    return true;
  });
}

}  // namespace backsolve::search
