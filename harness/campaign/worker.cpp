#include "harness/campaign/worker.h"

#include <cstdio>

namespace castcheck {
namespace {

struct MessageHeader {
  std::uint64_t size = 0;
  std::uint64_t is_error = 0;
};

}  // namespace

Worker::Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit,
               const FatalCalls& fatal_calls)
    : unit_(unit), process_([&] { serve(work, fatal_calls); }) {
  ends_[1] = Descriptor();
}

void Worker::serve(const std::function<std::string(std::size_t)>& work, FatalCalls fatal_calls) {
  do {
    MessageHeader header;
    std::string message;
    begin_guarded_work(clock(), fatal_calls, &shared().notes);
    try {
      message = work(unit_);
    } catch (const std::exception& error) {
      message = error.what();
      header.is_error = 1;
    }
    fatal_calls.clear();
    std::fflush(nullptr);
    header.size = message.size();
    if (!ends_[1].write_fully(&header, sizeof header) ||
        !ends_[1].write_fully(message.data(), message.size())) {
      break;
    }
  } while (ends_[1].read_fully(&unit_, sizeof unit_) == sizeof unit_);
}

void Worker::assign(std::size_t unit) {
  unit_ = unit;
  seconds_at_reading_ = 0;
  // A worker that has died shows itself at the next receive.
  ends_[0].send(&unit, sizeof unit);
}

std::optional<std::string> Worker::receive() {
  MessageHeader header;
  if (ends_[0].read_fully(&header, sizeof header) != sizeof header) return std::nullopt;
  std::string message(header.size, '\0');
  if (ends_[0].read_fully(message.data(), header.size) != std::ssize(message)) return std::nullopt;
  if (header.is_error != 0) throw std::runtime_error(message);
  return message;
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
