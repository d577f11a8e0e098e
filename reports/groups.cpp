#include "reports/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "model/names.h"
#include "reports/text.h"

namespace castcheck {
namespace {

// The pair of formats, or the operation that a check is named after.
std::string family_of(const FindingKey& key) {
  if (key.suite != Suite::conversion) return key.check.substr(0, key.check.find(' '));
  return pair_of(key.cell);
}

std::string story_of(const FindingKey& key, const Finding& finding) {
  if (finding.cause.fits()) return finding.cause.id;
  return fmt::format("{} {} {}", family_of(key), name(key.fault), name(key.case_class));
}

// A wrong value of ordinary size is easier to read than a wrong flag or an extreme.
bool is_clearer(const FindingEntry* a, const FindingEntry* b) {
  const auto rank = [](const FindingEntry* entry) {
    return std::tuple(entry->first.fault, entry->first.case_class < CaseClass::tie,
                      entry->second.witness.script.size());
  };
  return rank(a) < rank(b);
}

}  // namespace

std::vector<FindingGroup> group_findings(const Results& results) {
  std::map<std::string, std::size_t> by_story;
  std::vector<FindingGroup> groups;
  for (const FindingEntry& entry : results.findings) {
    const auto [known, is_new] =
        by_story.try_emplace(story_of(entry.first, entry.second), groups.size());
    if (is_new) groups.emplace_back();
    groups[known->second].push_back(&entry);
  }
  for (FindingGroup& group : groups) std::stable_sort(group.begin(), group.end(), is_clearer);
  const auto width = [](const FindingGroup& group) {
    std::uint64_t wrong = 0;
    for (const FindingEntry* entry : group) wrong += entry->second.count;
    return std::pair(group.size(), wrong);
  };
  std::stable_sort(groups.begin(), groups.end(), [&](const FindingGroup& a, const FindingGroup& b) {
    return width(a) > width(b);
  });
  return groups;
}

std::string pair_of(const Conversion& cell) {
  return fmt::format("{} -> {}", name(cell.from), name(cell.to));
}

std::string subject_of(const FindingKey& key) {
  return key.suite == Suite::conversion ? describe(key.cell) : key.check;
}

std::string signature(const FindingKey& key) {
  std::string words = subject_of(key) + ' ';
  if (key.suite == Suite::conversion) words.append(name(key.case_class)) += ' ';
  words += name(key.fault);
  std::string text;
  for (const char c : words) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      text += c;
    } else if (!text.ends_with('-')) {
      text += '-';
    }
  }
  return text;
}

std::string cause_text(const FindingKey& key, const Cause& cause) {
  if (cause.mismatches == 0) return cause.text;
  if (cause.id.empty())
    return fmt::format("unknown: no explanation fits the {} sampled", cause.mismatches);
  const char* const unit = key.suite == Suite::conversion ? "" : " scenarios";
  if (cause.fits()) {
    return fmt::format("{} (explains {} {} wrong and {} right{} sampled)", cause.text,
                       cause.mismatches == 1 ? "the" : "all", cause.mismatches,
                       with_commas(cause.matches), unit);
  }
  return fmt::format(
      "unknown: the best try, \"{}\", explains {} of {} wrong and {} of {} right{} sampled",
      cause.text, cause.mismatches_explained, cause.mismatches,
      with_commas(cause.matches_explained), with_commas(cause.matches), unit);
}

std::string rest_of_group_text(const FindingGroup& group) {
  constexpr std::size_t kFamiliesShown = 6;
  if (group.size() < 2) return "";
  std::set<std::string> subjects;
  std::vector<std::string> families;
  for (const FindingEntry* entry : group) {
    subjects.insert(subject_of(entry->first));
    const std::string family = family_of(entry->first);
    if (std::find(families.begin(), families.end(), family) == families.end())
      families.push_back(family);
  }
  const char* const unit = group[0]->first.suite == Suite::conversion ? "cell" : "check";
  std::string text = counted(group.size() - 1, "more finding");
  if (subjects.size() == 1) return fmt::format("{} in this {}", text, unit);
  text += fmt::format("; {} affected: ", counted(subjects.size(), unit));
  for (std::size_t i = 0; i < std::min(families.size(), kFamiliesShown); ++i) {
    text += (i > 0 ? ", " : "") + families[i];
  }
  if (families.size() > kFamiliesShown)
    text += fmt::format(" and {} more", families.size() - kFamiliesShown);
  return text;
}

}  // namespace castcheck
