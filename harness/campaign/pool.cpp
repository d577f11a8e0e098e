#include "harness/campaign/pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <thread>

#include "harness/campaign/worker.h"
#include "harness/os/clock.h"
#include "harness/os/interrupt.h"

namespace castcheck {
namespace {

// Gives a worker the units that share work with its last one, unless another would be idle.
class UnitQueue {
 public:
  UnitQueue(std::span<const std::size_t> units, const PoolOptions& options)
      : unclaimed_(units), claimed_(options.jobs), options_(options) {}

  std::optional<std::size_t> next_for(std::size_t worker) {
    Units& own = claimed_[worker];
    if (own.empty()) own = unclaimed_.empty() ? half_of_the_longest_claim() : next_group();
    if (own.empty()) return std::nullopt;
    return std::exchange(own, own.subspan(1)).front();
  }

 private:
  using Units = std::span<const std::size_t>;

  Units next_group() {
    std::size_t size = 1;
    while (size < unclaimed_.size() && options_.share_work &&
           options_.share_work(unclaimed_[size - 1], unclaimed_[size]))
      ++size;
    return std::exchange(unclaimed_, unclaimed_.subspan(size)).first(size);
  }

  Units half_of_the_longest_claim() {
    Units& longest = *std::max_element(claimed_.begin(), claimed_.end(),
                                       [](Units a, Units b) { return a.size() < b.size(); });
    const std::size_t kept = longest.size() / 2;
    return std::exchange(longest, longest.first(kept)).subspan(kept);
  }

  Units unclaimed_;
  std::vector<Units> claimed_;  // by worker
  const PoolOptions& options_;
};

class Pool {
 public:
  Pool(std::span<const std::size_t> units, const PoolOptions& options,
       const std::function<std::string(std::size_t)>& work,
       const std::function<void(std::size_t, std::string)>& done)
      : waiting_(units, options), options_(options), work_(work), done_(done) {}

  bool run() {
    while (workers_.size() < options_.jobs) {
      const std::optional<std::size_t> unit = waiting_.next_for(workers_.size());
      if (!unit) break;
      workers_.emplace(workers_.size(), std::make_unique<Worker>(work_, *unit));
    }
    while (!workers_.empty() && !interrupt_.requested()) {
      std::vector<int> channels;
      for (const auto& entry : workers_) channels.push_back(entry.second->channel());
      const std::vector<bool> readable = wait_for_input(channels, kTick.count());
      const double elapsed = watch_.waking_lap();
      std::size_t channel = 0;
      for (auto& [number, worker] : workers_) {
        if (!interrupt_.requested()) attend(number, worker, readable[channel++], elapsed);
      }
      std::erase_if(workers_, [](const auto& entry) { return entry.second == nullptr; });
    }
    return workers_.empty();
  }

 private:
  void attend(std::size_t number, std::unique_ptr<Worker>& worker, bool readable, double elapsed) {
    if (readable) {
      std::string result;
      const Worker::News news = worker->receive(result);
      if (news == Worker::News::result) finish(number, worker, std::move(result));
      if (news == Worker::News::death) replace(worker, Fault::crash);
      return;
    }
    // A child of the target can keep the channel open after the worker has died.
    if (worker->process().exit()) return replace(worker, Fault::crash);
    const double waited = worker->seconds_in_call(elapsed);
    if (options_.timeout_seconds > 0 && waited > limit_of(*worker)) replace(worker, Fault::hang);
  }

  double limit_of(const Worker& worker) const {
    const CallNotes& notes = worker.notes();
    return Allowance{notes.timeouts, notes.least_seconds}.seconds(options_.timeout_seconds);
  }

  TargetFailure failure_of(const Worker& worker, Fault fault, const Exit& exit) const {
    if (fault == Fault::hang)
      return {fault, fmt::format("no answer in {:g} s; {}", limit_of(worker), kTimeoutAdvice)};
    const Overrun& overrun = worker.notes().overrun;
    if (overrun.verb == nullptr) return {fault, exit.text()};
    return {Fault::overrun,
            fmt::format("{} {} of its {}", overrun.verb, overrun.side, overrun.buffer)};
  }

  void finish(std::size_t number, std::unique_ptr<Worker>& worker, std::string result) {
    const std::size_t unit = worker->unit();
    const std::optional<std::size_t> next = waiting_.next_for(number);
    if (!next) {
      worker.reset();
    } else if (options_.fresh_workers) {
      worker.reset();
      worker = std::make_unique<Worker>(work_, *next);
    } else {
      worker->assign(*next);
    }
    done_(unit, std::move(result));
  }

  void replace(std::unique_ptr<Worker>& worker, Fault fault) {
    const std::size_t unit = worker->unit();
    const Exit exit = worker->process().stop();
    // Our own signal may be about to come, and then this is no fault of the target's.
    if (exit.was_terminated()) std::this_thread::sleep_for(4 * kTick);
    if (interrupt_.requested()) return;

    if (const auto call = worker->call_in_flight()) {
      worker->legacy().fatal_calls.emplace(*call, failure_of(*worker, fault, exit));
    } else if (!retried_.insert(unit).second) {
      throw std::runtime_error("a worker died twice outside the target's calls (" + exit.text() +
                               "); the target may have corrupted its memory");
    }
    if (options_.before_retry) options_.before_retry(unit);
    worker = std::make_unique<Worker>(work_, unit, std::move(worker->legacy()));
  }

  InterruptScope interrupt_;
  UnitQueue waiting_;
  const PoolOptions& options_;
  const std::function<std::string(std::size_t)>& work_;
  const std::function<void(std::size_t, std::string)>& done_;
  std::map<std::size_t, std::unique_ptr<Worker>> workers_;
  std::set<std::size_t> retried_;
  Stopwatch watch_;
};

}  // namespace

bool run_in_workers(std::span<const std::size_t> units, const PoolOptions& options,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, std::string)>& done) {
  return Pool(units, options, work, done).run();
}

}  // namespace castcheck
