// How many workers run.
#pragma once

#include "harness/campaign/pool.h"
#include "harness/cli/target_options.h"

namespace castcheck::cli {

inline Options jobs_options() {
  return {{"--jobs", "N", "Worker processes; one for each core by default"}};
}

inline PoolOptions read_pool_options(const Arguments& arguments) {
  constexpr std::uint64_t kMostJobs = 1000;
  return {
      static_cast<unsigned>(arguments.number("--jobs", 1, kMostJobs).value_or(available_cores())),
      read_timeout(arguments)};
}

}  // namespace castcheck::cli
