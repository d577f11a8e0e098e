#include "harness/campaign/worker.h"

#include <cstdio>

namespace castcheck {
namespace {

struct MessageHeader {
  enum Kind : std::uint64_t { result, error, part };

  Kind kind = result;
  std::uint64_t size = 0;
  std::uint64_t clock = 0;
};

// Inside a worker.
const Legacy* own_legacy = nullptr;
std::function<bool(MessageHeader::Kind, const std::string&)> send_to_parent;

}  // namespace

const Legacy* current_legacy() {
  return own_legacy != nullptr && !own_legacy->fatal_calls.empty() ? own_legacy : nullptr;
}

void save_part(const std::string& part) { send_to_parent(MessageHeader::part, part); }

Worker::Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit, Legacy legacy)
    : unit_(unit), legacy_(std::move(legacy)), process_([&] { serve(work); }) {
  ends_[1] = Descriptor();
}

void Worker::serve(const std::function<std::string(std::size_t)>& work) {
  own_legacy = &legacy_;
  send_to_parent = [this](MessageHeader::Kind kind, const std::string& message) {
    const MessageHeader header{kind, message.size(), clock()};
    return ends_[1].write_fully(&header, sizeof header) &&
           ends_[1].write_fully(message.data(), message.size());
  };
  do {
    MessageHeader::Kind kind = MessageHeader::result;
    std::string message;
    begin_guarded_work(clock(), legacy_.fatal_calls, &shared().notes);
    clock() = legacy_.clock;
    try {
      message = work(unit_);
    } catch (const std::exception& error) {
      message = error.what();
      kind = MessageHeader::error;
    }
    legacy_ = {};
    std::fflush(nullptr);
    if (!send_to_parent(kind, message)) break;
  } while (ends_[1].read_fully(&unit_, sizeof unit_) == sizeof unit_);
}

void Worker::assign(std::size_t unit) {
  unit_ = unit;
  legacy_ = {};
  seconds_at_reading_ = 0;
  // A worker that has died shows itself at the next receive.
  ends_[0].send(&unit, sizeof unit);
}

Worker::News Worker::receive(std::string& result) {
  MessageHeader header;
  if (ends_[0].read_fully(&header, sizeof header) != sizeof header) return News::death;
  result.assign(header.size, '\0');
  if (ends_[0].read_fully(result.data(), header.size) != std::ssize(result)) return News::death;
  if (header.kind == MessageHeader::error) throw std::runtime_error(result);
  if (header.kind == MessageHeader::result) return News::result;
  legacy_.parts.push_back(std::move(result));
  legacy_.clock = header.clock;
  return News::part;
}

double Worker::seconds_in_call(double elapsed) {
  const std::uint64_t reading = clock();
  seconds_at_reading_ = reading == last_reading_ ? seconds_at_reading_ + elapsed : 0;
  last_reading_ = reading;
  return reading % 2 == 1 ? seconds_at_reading_ : 0;
}

std::optional<std::uint64_t> Worker::call_in_flight() const {
  const std::uint64_t reading = clock();
  return reading % 2 == 1 ? std::optional(reading) : std::nullopt;
}

}  // namespace castcheck
