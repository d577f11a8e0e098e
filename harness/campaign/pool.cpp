#include "harness/campaign/pool.h"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>

#include "harness/campaign/worker.h"
#include "harness/os/interrupt.h"

namespace castcheck {
namespace {

constexpr int kTickMilliseconds = 50;

class Pool {
 public:
  Pool(std::span<const std::size_t> units, const PoolOptions& options,
       const std::function<std::string(std::size_t)>& work,
       const std::function<void(std::size_t, std::string)>& done)
      : waiting_(units), options_(options), work_(work), done_(done) {}

  bool run() {
    while (workers_.size() < options_.jobs && !waiting_.empty()) {
      workers_.push_back(std::make_unique<Worker>(work_, next_unit(), FatalCalls{}));
    }
    while (!workers_.empty() && !interrupt_.requested()) {
      std::vector<pollfd> channels;
      for (const auto& worker : workers_) channels.push_back({worker->channel(), POLLIN, 0});
      ::poll(channels.data(), channels.size(), kTickMilliseconds);
      const double elapsed = seconds_since_last_tick();
      for (std::size_t i = 0; i < workers_.size() && !interrupt_.requested(); ++i) {
        attend(workers_[i], channels[i].revents != 0, elapsed);
      }
      std::erase(workers_, nullptr);
    }
    return workers_.empty();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t next_unit() {
    const std::size_t unit = waiting_.front();
    waiting_ = waiting_.subspan(1);
    return unit;
  }

  // Capped, so that time spent suspended does not read as a hang.
  double seconds_since_last_tick() {
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(last_tick_, now);
    return std::min(elapsed.count(), 4e-3 * kTickMilliseconds);
  }

  void attend(std::unique_ptr<Worker>& worker, bool readable, double elapsed) {
    if (readable) {
      if (auto result = worker->receive()) return finish(worker, std::move(*result));
      return replace(worker, Fault::crash);
    }
    // A child of the target can keep the channel open after the worker has died.
    if (worker->has_exited()) return replace(worker, Fault::crash);
    const double waited = worker->seconds_in_call(elapsed);
    if (options_.timeout_seconds > 0 && waited > options_.timeout_seconds) {
      replace(worker, Fault::hang);
    }
  }

  void finish(std::unique_ptr<Worker>& worker, std::string result) {
    const std::size_t unit = worker->unit();
    fatal_calls_.erase(unit);
    if (waiting_.empty()) {
      worker.reset();
    } else {
      worker->assign(next_unit());
    }
    done_(unit, std::move(result));
  }

  void replace(std::unique_ptr<Worker>& worker, Fault fault) {
    const std::size_t unit = worker->unit();
    const int status = worker->stop();
    // A batch scheduler signals every process of a job; that is no fault of the target's.
    const bool terminated = WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
    if (terminated) ::poll(nullptr, 0, 4 * kTickMilliseconds);
    if (interrupt_.requested()) return;

    const std::string what = fault == Fault::hang
                                 ? fmt::format("no answer in {} s", options_.timeout_seconds)
                                 : describe_exit(status);
    if (const auto call = worker->call_in_flight()) {
      fatal_calls_[unit].emplace(*call, TargetFailure(fault, what));
    } else if (!retried_.insert(unit).second) {
      throw std::runtime_error("a worker died twice outside the target's calls (" + what +
                               "); the target may have corrupted its memory");
    }
    worker = std::make_unique<Worker>(work_, unit, fatal_calls_[unit]);
  }

  InterruptScope interrupt_;
  std::span<const std::size_t> waiting_;
  const PoolOptions& options_;
  const std::function<std::string(std::size_t)>& work_;
  const std::function<void(std::size_t, std::string)>& done_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::map<std::size_t, FatalCalls> fatal_calls_;
  std::set<std::size_t> retried_;
  Clock::time_point last_tick_ = Clock::now();
};

}  // namespace

bool run_in_workers(std::span<const std::size_t> units, const PoolOptions& options,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, std::string)>& done) {
  return Pool(units, options, work, done).run();
}

std::string run_in_worker(double timeout_seconds, const std::function<std::string()>& work) {
  const std::array<std::size_t, 1> only = {0};
  std::string result;
  const bool finished = run_in_workers(
      only, {1, timeout_seconds}, [&](std::size_t /*unit*/) { return work(); },
      [&](std::size_t /*unit*/, std::string text) { result = std::move(text); });
  if (!finished) throw std::runtime_error("interrupted");
  return result;
}

unsigned available_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace castcheck
