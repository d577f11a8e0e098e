#include "reports/cause_ids.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <sstream>

namespace castcheck {
namespace {

enum class Setting : std::uint8_t { round, saturation, profile, none };

Setting setting_of(std::string_view id) {
  if (id.starts_with("round:")) return Setting::round;
  if (id.starts_with("sat:") || id == "wraps") return Setting::saturation;
  return id.starts_with("profile:") ? Setting::profile : Setting::none;
}

}  // namespace

std::vector<std::string> single_ids(std::string_view joined) {
  std::istringstream text{std::string(joined)};
  std::vector<std::string> ids;
  for (std::string id; std::getline(text, id, '+');) ids.push_back(id);
  return ids;
}

std::string joined_id(const std::vector<std::string>& ids) {
  std::vector<std::string> all;
  for (const std::string& joined : ids) {
    for (const std::string& id : single_ids(joined)) {
      if (std::count(all.begin(), all.end(), id) == 0) all.push_back(id);
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const std::string& a, const std::string& b) {
    return setting_of(a) < setting_of(b);
  });
  return fmt::format("{}", fmt::join(all, "+"));
}

std::string profile_cause_id(Profile profile) {
  std::string id = "profile:" + std::string(name(profile));
  std::replace(id.begin(), id.end(), '+', '/');
  return id;
}

bool names_a_cell(std::string_view id) {
  const std::vector<std::string> ids = single_ids(id);
  const auto is_repeat = [](const std::string& a, const std::string& b) {
    return setting_of(a) == setting_of(b);
  };
  return !ids.empty() && std::adjacent_find(ids.begin(), ids.end(), is_repeat) == ids.end() &&
         std::none_of(ids.begin(), ids.end(),
                      [](const std::string& one) { return setting_of(one) == Setting::none; });
}

}  // namespace castcheck
