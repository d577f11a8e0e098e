// The data that report.html's scripts draw from.
#pragma once

#include "reports/groups.h"

namespace castcheck {

struct PageData {
  std::string json;  // safe inside a script element
  std::size_t findings = 0;
};

// Every count is there. Findings are added by prominence while they fit into `bytes`.
PageData page_data(const Results& results, const std::vector<FindingGroup>& groups,
                   std::size_t bytes);

// Valid UTF-8 of bounded length, with no control character but newline.
std::string page_text(std::string_view text);

}  // namespace castcheck
