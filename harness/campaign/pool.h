// Runs work units in worker processes, and restarts a worker that a target killed or stalled.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace castcheck {

inline constexpr double kDefaultTimeoutSeconds = 10;

struct PoolOptions {
  unsigned jobs = 1;
  double timeout_seconds = kDefaultTimeoutSeconds;  // for one guarded call; 0 for no limit
};

// `work` runs in a worker, and must make the same guarded calls each time it is given a unit.
// `done` runs in this process, in no fixed order. An exception in either ends the pool and is
// thrown here. Returns false if SIGINT or SIGTERM stopped it before every unit was done.
bool run_in_workers(std::span<const std::size_t> units, const PoolOptions& options,
                    const std::function<std::string(std::size_t)>& work,
                    const std::function<void(std::size_t, std::string)>& done);

// One piece of work in one worker. Throws if it is interrupted.
std::string run_in_worker(double timeout_seconds, const std::function<std::string()>& work);

// The cores that this process may use.
unsigned available_cores();

}  // namespace castcheck
