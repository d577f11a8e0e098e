#include "reports/prominent.h"

#include <algorithm>
#include <tuple>

namespace castcheck {

std::vector<FindingEntry> by_prominence(const std::vector<FindingGroup>& groups) {
  constexpr std::size_t kLeadingGroups = 500;
  std::map<std::tuple<Format, Format, std::string_view>, std::size_t> turns;
  std::multimap<std::size_t, const FindingEntry*> by_turn;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const FindingEntry& entry : groups[i]) {
      const FindingKey& key = entry.key;
      const std::size_t turn = ++turns[{key.cell.from, key.cell.to, key.check}];
      by_turn.emplace(i < kLeadingGroups && &entry == groups[i].data() ? 0 : turn, &entry);
    }
  }
  std::vector<FindingEntry> order;
  order.reserve(by_turn.size());
  for (const auto& entry : by_turn) order.push_back(*entry.second);
  return order;
}

std::vector<FindingKey> findings_to_save(const Results& results) {
  constexpr std::size_t kMostSavedCases = 1000;
  std::vector<FindingGroup> groups = group_findings(results);
  std::vector<FindingKey> keys;
  for (std::size_t place = 0; !groups.empty() && keys.size() < kMostSavedCases; ++place) {
    std::erase_if(groups, [&](const FindingGroup& group) { return group.size() <= place; });
    for (const FindingGroup& group : groups) keys.push_back(group[place].key);
  }
  keys.resize(std::min(keys.size(), kMostSavedCases));
  return keys;
}

}  // namespace castcheck
