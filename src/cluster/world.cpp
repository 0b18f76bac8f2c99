#include "cluster/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <numeric>
#include <utility>

#include "cluster/backoff.hpp"
#include "cluster/record.hpp"
#include "cluster/transport.hpp"

namespace backsolve::cluster {
namespace {

std::string pack(const Error& error) {
  RecordWriter record;
  record.number(static_cast<std::uint64_t>(error.fault)).text(error.message).text(error.help);
  record.number(static_cast<std::uint64_t>(error.cause)).number(error.notes.size());
  for (const std::string& note : error.notes) record.text(note);
  if (const std::optional<Place>& place = error.place) {
    record.text(place->file).number(place->line).number(place->column).number(place->length);
    record.text(place->excerpt).number(place->excerpt_column);
  }
  return record.bytes();
}

Error unpack(const Bytes& bytes) {
  RecordReader record({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  Error error(static_cast<Fault>(record.number()), "");
  error.message = record.text();
  error.help = record.text();
  error.cause = static_cast<Error::Cause>(record.number());
  error.notes.resize(record.number());
  for (std::string& note : error.notes) note = record.text();
  if (!record.at_end()) {
    error.place =
        Place{record.text(), record.number(), record.number(), record.number(), record.text(), record.number()};
  }
  return error;
}

Error current_error(unsigned rank) {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Fault::limit, fmt::format("rank {} ran out of memory", rank), "use more ranks, or a lower `--memory`"};
  } catch (const std::exception& error) {
    return {Fault::system, fmt::format("rank {} failed: {}", rank, error.what())};
  } catch (...) {
    return {Fault::system, fmt::format("rank {} broke off its part of the job", rank)};
  }
}

Error out_of_step() {
  return {Fault::system, "the ranks are not doing the same job", "give every rank the same program, rules and options"};
}

}  // namespace

World::World() = default;
World::~World() = default;

World::World(std::unique_ptr<Transport> transport)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

void World::run(const std::function<void()>& job) {
  if (size_ == 1 || running_) return job();
  running_ = true;
  settled_ = false;
  failure_.reset();
  closings_.assign(size_, std::nullopt);
  pieces_.assign(size_, {});
  std::optional<Error> own;
  try {
    job();
  } catch (...) {
    own = current_error(rank_);
  }
  if (!settled_) settle(own);
  running_ = false;
  if (failure_) throw Error(*failure_);
}

// Sends every rank a closing message and reads each channel up to its own. So no send is left waiting, every rank
// learns of every failure, and the channels are empty for the next run.
void World::settle(const std::optional<Error>& own) {
  settled_ = true;
  const std::string packed = own ? pack(*own) : "";
  const ByteSpan closing = std::as_bytes(std::span(packed));
  closings_[rank_].emplace(closing.begin(), closing.end());
  for (unsigned peer = 0; peer < size_; ++peer) {
    if (peer != rank_) transport_->send(peer, MessageKind::closing, *closings_[rank_]);
  }
  Bytes message;
  for (Backoff backoff; std::count(closings_.begin(), closings_.end(), std::nullopt) > 0 || !transport_->all_sent();
       backoff.wait()) {
    for (unsigned peer = 0; peer < size_; ++peer) {
      message.clear();
      if (!closings_[peer] && transport_->try_receive(peer, message) == MessageKind::closing) closings_[peer] = message;
    }
  }
  const auto first =
      std::find_if(closings_.begin(), closings_.end(), [](const auto& bytes) { return !bytes->empty(); });
  if (first != closings_.end()) failure_ = unpack(**first);
}

void World::require_running() const {
  if (!running_) throw Error(Fault::system, "ranks may talk only while they run a job");
  if (settled_) throw Error(*failure_);
}

void World::post(unsigned peer, Bytes message) {
  require_running();
  const std::size_t most = transport_->longest_message();
  if (message.size() <= most) return transport_->send(peer, MessageKind::whole, std::move(message));
  for (ByteSpan rest = message; !rest.empty();) {
    const ByteSpan piece = rest.first(std::min(most, rest.size()));
    rest = rest.subspan(piece.size());
    transport_->send(peer, rest.empty() ? MessageKind::whole : MessageKind::piece, Bytes(piece.begin(), piece.end()));
  }
}

std::optional<Bytes> World::poll(unsigned peer) {
  require_running();
  std::optional<MessageKind> kind = MessageKind::piece;
  while (kind == MessageKind::piece) kind = transport_->try_receive(peer, pieces_[peer]);
  if (!kind) return std::nullopt;
  Bytes message = std::exchange(pieces_[peer], {});
  if (kind == MessageKind::whole) return message;
  closings_[peer] = message;  // a rank sends all the pieces of a message before it can leave
  settle(message.empty() ? out_of_step() : unpack(message));
  throw Error(*failure_);
}

Bytes World::receive(unsigned peer) {
  for (Backoff backoff;; backoff.wait()) {
    if (std::optional<Bytes> message = poll(peer)) return std::move(*message);
  }
}

std::vector<Bytes> World::gather(ByteSpan bytes) {
  std::vector<Bytes> all(size_);
  all[rank_].assign(bytes.begin(), bytes.end());
  for (unsigned peer = 0; peer < size_; ++peer) {
    if (peer != rank_) post(peer, all[rank_]);
  }
  for (unsigned peer = 0; peer < size_; ++peer) {
    if (peer != rank_) all[peer] = receive(peer);
  }
  // A transport may move bytes only while it is called, and the next call may be long in coming.
  for (Backoff backoff; size_ > 1 && !transport_->all_sent();) backoff.wait();
  return all;
}

void World::barrier() { gather(ByteSpan()); }

std::vector<std::uint64_t> World::gather(std::uint64_t number) {
  std::vector<std::uint64_t> numbers;
  for (const Bytes& bytes : gather(std::as_bytes(std::span(&number, 1)))) {
    if (bytes.size() != sizeof number) throw out_of_step();
    std::memcpy(&numbers.emplace_back(), bytes.data(), sizeof number);
  }
  return numbers;
}

std::uint64_t World::sum(std::uint64_t number) {
  const std::vector<std::uint64_t> numbers = gather(number);
  return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0});
}

std::uint64_t World::min(std::uint64_t number) { return ~max(~number); }

std::uint64_t World::max(std::uint64_t number) {
  const std::vector<std::uint64_t> numbers = gather(number);
  return *std::max_element(numbers.begin(), numbers.end());
}

}  // namespace backsolve::cluster
