// The shards of a campaign, as one report.
#pragma once

#include <map>

#include "reports/report.h"

namespace castcheck {

// Takes the shards one at a time, in any order. Refusals are std::runtime_error, and name the
// shard.
class ShardMerger {
 public:
  // `source` is where the report came from.
  void add(const std::string& source, Report shard);

  // The findings still have their evidence, and need describing.
  Report finish();

 private:
  std::optional<Report> whole_;
  std::map<std::uint64_t, std::string> sources_;  // by shard index
};

// Work shared between machines has been checked only on what each of them has.
void keep_common_variants(TargetDescription& target, const std::vector<std::string>& others);

}  // namespace castcheck
