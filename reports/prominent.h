// Which findings get the room, where there is not room for all.
#pragma once

#include "reports/groups.h"

namespace castcheck {

// Every finding: the clearest of each of the widest groups, then one for each pair of formats or
// each check in turn, so that a cut leaves each of them something to show.
std::vector<FindingEntry> by_prominence(const std::vector<FindingGroup>& groups);

// As cases: the first finding of each group, then the second of each, and so on up to a limit.
std::vector<FindingKey> findings_to_save(const Results& results);

}  // namespace castcheck
