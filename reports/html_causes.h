// The list of causes in report.html, as it reads without scripts.
#pragma once

#include "reports/groups.h"

namespace castcheck {

struct CauseList {
  std::string html;
  std::size_t listed = 0;  // the first so many groups; the page says if there are more
};

CauseList list_causes(const Results& results, const std::vector<FindingGroup>& groups);

}  // namespace castcheck
