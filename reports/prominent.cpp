#include "reports/prominent.h"

#include <tuple>

namespace castcheck {

std::vector<const FindingEntry*> by_prominence(const std::vector<FindingGroup>& groups) {
  std::map<std::tuple<Format, Format, std::string_view>, std::size_t> turns;
  std::multimap<std::size_t, const FindingEntry*> by_turn;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const FindingEntry* entry : groups[i]) {
      const FindingKey& key = entry->first;
      const std::size_t turn = ++turns[{key.cell.from, key.cell.to, key.check}];
      by_turn.emplace(i < kLeadingGroups && entry == groups[i].front() ? 0 : turn, entry);
    }
  }
  std::vector<const FindingEntry*> order;
  order.reserve(by_turn.size());
  for (const auto& entry : by_turn) order.push_back(entry.second);
  return order;
}

}  // namespace castcheck
