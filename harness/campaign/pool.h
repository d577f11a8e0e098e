// Runs work units in worker processes, and restarts a worker that a target killed or stalled.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace castcheck {

struct PoolOptions {
  unsigned jobs = 1;
  double timeout_seconds = 0;  // for one guarded call, unless it asks for more; 0 for no limit
  bool fresh_workers = false;  // each unit gets a new process
  // Runs in this process before a unit is started again, so that its workers inherit the result.
  std::function<void(std::size_t)> before_retry;
  // Whether the second of two neighbouring units costs less in the worker that did the first.
  std::function<bool(std::size_t, std::size_t)> share_work;
};

// `work` runs in a worker, and must make the same guarded calls each time it is given a unit.
// `done` runs in this process, in no fixed order. An exception in either ends the pool and is
// thrown here. Returns false if SIGINT or SIGTERM stopped it before every unit was done.
bool run_in_workers(std::span<const std::size_t> units, const PoolOptions& options,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, std::string)>& done);

}  // namespace castcheck
