// The data that report.html's scripts draw from.
#pragma once

#include "reports/groups.h"

namespace castcheck {

struct PageData {
  std::string json;  // safe inside a script element
  std::size_t findings = 0;
};

// Every count is there. While they fit into `bytes`, the first `causes` groups get an example each,
// and then findings are added by prominence.
PageData page_data(const Report& report, const std::vector<FindingGroup>& groups,
                   std::size_t causes, std::size_t bytes);

}  // namespace castcheck
