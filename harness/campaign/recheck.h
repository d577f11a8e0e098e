// Runs a few of a journal's finished units again. A target's digest sees its own files, but not
// what they import or load.
#pragma once

#include "harness/campaign/pool.h"
#include "reports/results.h"

namespace castcheck {

class Recheck {
 public:
  // Keeps a few of them, from all over the plan.
  void offer(std::size_t unit, const Results& results);

  // Returns how many ran. Throws if one gives other answers now.
  std::size_t run(const PoolOptions& options, const std::function<std::string(std::size_t)>& work,
                  const std::string& folder) const;

 private:
  std::map<std::uint64_t, std::pair<std::size_t, Results>> kept_;  // by a hash of the unit
};

}  // namespace castcheck
